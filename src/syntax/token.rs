//! TPTP's tokens, as nom parsers, and the cursor that the rest of the parser moves over them.
//!
//! No token spans lines, and only quoted ones hold bytes outside ASCII, as valid UTF-8.

use std::borrow::Cow;

use memchr::{memchr2, memmem};
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, one_of};
use nom::combinator::{opt, recognize, verify};
use nom::multi::many0_count;
use nom::{IResult, Parser};

/// The byte order mark. It is a blank anywhere, since concatenation moves it into mid-file.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// Operators of more than one byte, each before those that it starts with.
const LONG_OPERATORS: [&[u8]; 20] = [
    b"<=>", b"<~>", b"-->", b"@@+", b"@@-", b"=>", b"<=", b"~|", b"~&", b"!=", b"!!", b"??", b"!>",
    b"?*", b"@+", b"@-", b"@=", b":=", b"==", b"<<",
];

const fn table(members: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < members.len() {
        table[members[index] as usize] = true;
        index += 1;
    }
    table
}

static IN_WORD: [bool; 256] =
    table(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
static MAY_START_BLANK: [bool; 256] = table(b" \t\n\r\x0b\x0c%#/\xef");

type Token<'a> = IResult<&'a [u8], &'a [u8], ()>;

/// Letters, digits and underscores, perhaps none.
#[inline(always)]
fn alphanumerics(input: &[u8]) -> Token<'_> {
    take_while(|byte| IN_WORD[usize::from(byte)])(input)
}

fn lower_word(input: &[u8]) -> Token<'_> {
    verify(alphanumerics, |word: &[u8]| word.first().is_some_and(u8::is_ascii_lowercase))
        .parse(input)
}

fn back_quoted(input: &[u8]) -> Token<'_> {
    let upper = |word: &[u8]| word.first().is_some_and(u8::is_ascii_uppercase);
    recognize((char('`'), verify(alphanumerics, upper))).parse(input)
}

/// `$word` or `$$word`, but not the keyword `$let`.
fn dollar_word(input: &[u8]) -> Token<'_> {
    verify(recognize((char('$'), opt(char('$')), lower_word)), |word: &[u8]| word != b"$let")
        .parse(input)
}

/// What may stand between two of `quote`, as far as it goes.
pub fn quotable(quote: u8, input: &[u8]) -> Token<'_> {
    let plain = take_while1(|byte: u8| byte != quote && byte != b'\\' && !byte.is_ascii_control());
    let escape = recognize((char('\\'), alt((char('\\'), char(quote.into())))));
    recognize(many0_count(alt((plain, escape)))).parse(input)
}

fn quoted(quote: u8, input: &[u8]) -> Token<'_> {
    let text = |text: &[u8]| str::from_utf8(text).is_ok() && text != b"''";
    let whole = (char(quote.into()), |input| quotable(quote, input), char(quote.into()));
    verify(recognize(whole), text).parse(input)
}

fn single_quoted(input: &[u8]) -> Token<'_> {
    quoted(b'\'', input)
}

fn positive(input: &[u8]) -> Token<'_> {
    recognize((one_of("123456789"), digit0)).parse(input)
}

fn integer(input: &[u8]) -> Token<'_> {
    recognize((opt(one_of("+-")), alt((tag("0"), positive)))).parse(input)
}

fn number(input: &[u8]) -> Token<'_> {
    let denominator = recognize((char('/'), positive));
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let real = recognize((opt((char('.'), digit1)), opt(exponent)));
    recognize((integer, alt((denominator, real)))).parse(input)
}

/// A comment, without the end of its line. A block that is never closed is none.
pub fn comment(input: &[u8]) -> Option<&[u8]> {
    let length = match input {
        [b'%' | b'#', ..] => memchr2(b'\n', b'\r', input).unwrap_or(input.len()),
        [b'/', b'*', body @ ..] => memmem::find(body, b"*/")? + 4,
        _ => return None,
    };
    Some(&input[..length])
}

/// The spelling by which a symbol or formula is known: quoted only if it has to be.
///
/// ```
/// use termspace::syntax::canonical;
///
/// assert_eq!(canonical("'p'"), "p");
/// assert_eq!(canonical("'X'"), "'X'");
/// assert_eq!(canonical("`X"), "'X'");
/// ```
pub fn canonical(name: &str) -> Cow<'_, str> {
    if let Some(word) = name.strip_prefix('`') {
        return format!("'{word}'").into();
    }
    let inner = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
    inner.filter(|word| matches!(lower_word(word.as_bytes()), Ok(([], _)))).unwrap_or(name).into()
}

/// The text of a token.
pub fn spelling(token: &[u8]) -> &str {
    str::from_utf8(token).expect("tokens are UTF-8")
}

/// Where a piece of a statement lies, in bytes from the statement's start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The piece itself.
    #[inline(always)]
    pub fn of(self, statement: &[u8]) -> &[u8] {
        &statement[self.start as usize..self.end as usize]
    }

    /// A token's bytes as an integer, if they fit and as many precede its end. No token holds a zero
    /// byte, so different tokens give different integers.
    #[inline(always)]
    pub fn packed(self, statement: &[u8]) -> Option<u64> {
        let spare = 8u32.checked_sub(self.end - self.start)?;
        Some(u64::from_le_bytes(*statement[..self.end as usize].last_chunk()?) >> (8 * spare))
    }

    /// Like [`packed`](Self::packed), for twice the length.
    #[inline(always)]
    pub fn packed_wide(self, statement: &[u8]) -> Option<u128> {
        let spare = 16u32.checked_sub(self.end - self.start)?;
        Some(u128::from_le_bytes(*statement[..self.end as usize].last_chunk()?) >> (8 * spare))
    }
}

/// The first token that cannot be right. No later token may bear on that, because a stream may not have it yet.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// Its offset.
    pub at: usize,
    /// What could have stood there.
    pub expected: &'static str,
}

/// The outcome of parsing a piece.
pub type Parsed<T = ()> = Result<T, Failure>;

/// What kind of token a term starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// An upper-case word.
    Variable,
    /// A symbol that may take arguments.
    Functor,
    /// A number or a distinct object.
    Value,
}

/// A place between tokens. A method that does not find its token moves past blanks only.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a [u8],
    /// The offset of the next byte.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// The start of `text`, which must be shorter than 4 GiB.
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// Another place in the same text.
    pub fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// The text not yet read.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The byte at this distance ahead; 0 past the end.
    #[inline(always)]
    pub fn ahead(&self, distance: usize) -> u8 {
        self.text.get(self.at + distance).copied().unwrap_or(0)
    }

    /// Moves past blanks and comments, and returns the next token's first byte; 0 at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            let byte = self.ahead(0);
            if !MAY_START_BLANK[usize::from(byte)] {
                return byte;
            }
            self.at += match byte {
                ..=b' ' => 1,
                _ => match long_blank(self.rest()) {
                    Some(length) => length,
                    None => return byte,
                },
            };
        }
    }

    /// Takes a one-byte token if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: u8) -> bool {
        let found = self.ahead(0) == token || self.peek() == token;
        if found {
            self.at += 1;
        }
        found
    }

    /// Takes a one-byte token, or fails saying what was `expected`.
    #[inline(always)]
    pub fn expect(&mut self, token: u8, expected: &'static str) -> Parsed {
        if self.eat(token) { Ok(()) } else { self.fail(expected) }
    }

    /// Fails at the next token.
    #[inline(always)]
    pub fn fail<T>(&self, expected: &'static str) -> Parsed<T> {
        Err(Failure { at: { *self }.next_token(), expected })
    }

    #[cold]
    fn next_token(mut self) -> usize {
        self.peek();
        self.at
    }

    /// From the offset `start` to here.
    #[inline(always)]
    pub fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    #[inline(always)]
    fn take(&mut self, token: impl Fn(&'a [u8]) -> Token<'a>) -> Option<Span> {
        let start = self.at;
        self.at += token(self.rest()).ok()?.1.len();
        Some(self.since(start))
    }

    /// Takes a word that starts in lower case.
    #[inline(always)]
    pub fn lower_word(&mut self) -> Option<Span> {
        if self.peek().is_ascii_lowercase() { self.take(alphanumerics) } else { None }
    }

    /// Takes a variable.
    #[inline(always)]
    pub fn variable(&mut self) -> Option<Span> {
        if self.peek().is_ascii_uppercase() { self.take(alphanumerics) } else { None }
    }

    /// Takes a word in lower case or in quotes.
    #[inline(always)]
    pub fn atomic_word(&mut self) -> Option<Span> {
        match self.peek() {
            b'\'' => self.take(single_quoted),
            b'`' => self.take(back_quoted),
            _ => self.lower_word(),
        }
    }

    /// Takes the name of a formula.
    #[inline(always)]
    pub fn name(&mut self) -> Option<Span> {
        self.atomic_word().or_else(|| self.take(integer))
    }

    /// Takes the token that a term starts with.
    #[inline(always)]
    pub fn head(&mut self) -> Option<(Head, Span)> {
        let first = self.peek();
        if first.is_ascii_alphabetic() {
            let head = if first.is_ascii_uppercase() { Head::Variable } else { Head::Functor };
            return Some((head, self.take(alphanumerics)?));
        }
        let (head, length) = rare_head(self.rest())?;
        self.at += length;
        Some((head, self.since(self.at - length)))
    }

    /// Takes `keyword` if it is the next token.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.peek();
        let found = self.rest().starts_with(keyword.as_bytes())
            && !IN_WORD[usize::from(self.ahead(keyword.len()))];
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    /// The next token if it is an operator or a bracket, or else nothing. It is not taken.
    pub fn operator(&mut self) -> &'a [u8] {
        let (first, rest) = (self.peek(), self.rest());
        let length = match first {
            b'(' | b')' | b'[' | b']' | b',' | b'|' | b'&' => 1,
            b'+' | b'-' if self.ahead(1).is_ascii_digit() => 0,
            b'_' | b'$' | b'\'' | b'"' | b'`' => 0,
            _ if !first.is_ascii_punctuation() => 0,
            _ if !self.ahead(1).is_ascii_punctuation() => 1,
            _ => LONG_OPERATORS.iter().find(|long| rest.starts_with(long)).map_or(1, |op| op.len()),
        };
        &rest[..length]
    }

    /// Takes `operator` if it is the next token.
    pub fn eat_operator(&mut self, operator: &[u8]) -> bool {
        let found = self.operator() == operator;
        self.at += if found { operator.len() } else { 0 };
        found
    }
}

#[inline(never)]
fn long_blank(input: &[u8]) -> Option<usize> {
    if input.starts_with(BOM) { Some(BOM.len()) } else { comment(input).map(<[u8]>::len) }
}

#[inline(never)]
fn rare_head(input: &[u8]) -> Option<(Head, usize)> {
    let (head, token) = match input.first()? {
        b'$' => (Head::Functor, dollar_word(input)),
        b'\'' => (Head::Functor, single_quoted(input)),
        b'`' => (Head::Functor, back_quoted(input)),
        b'"' => (Head::Value, quoted(b'"', input)),
        _ => (Head::Value, number(input)),
    };
    Some((head, token.ok()?.1.len()))
}
