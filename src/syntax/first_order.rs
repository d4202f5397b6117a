//! First-order terms, clauses and formulae: the hot path of the parser.
//!
//! Nesting is kept in counters and in reused stacks, never in calls. A clause is not built here but
//! noted as [`Piece`]s, so that a statement which turns out wrong, cut off or unwanted leaves no
//! trace in any bank.

use super::token::{Cursor, Head, Parsed, Span};
use super::typed::Typed;

/// What is expected where two binary connectives meet that may not.
pub const BRACKETS: &str = "brackets, as binary connectives have no precedence";

/// A step in building a clause on a stack of terms. Arguments come before what takes them.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// An occurrence of a variable.
    Variable(Span),
    /// A symbol, and how many terms it takes.
    Symbol(Span, u32),
    /// A literal made of the last term, or of the last two.
    Literal { positive: bool, equation: bool },
    /// A variable in a universal quantifier.
    Bound(Span),
}

/// Where a clause may have brackets and quantifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Brackets around the whole.
    Cnf,
    /// Brackets and typed quantifiers around the whole.
    Tcf,
    /// Brackets and quantifiers anywhere.
    Fof,
    /// Brackets and typed quantifiers anywhere.
    Tff,
}

/// The binary connective met so far within one pair of brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Connective {
    None,
    Or,
    And,
    NonAssociative,
}

/// The parser's memory. Methods note pieces only if their `KEEP` is true.
#[derive(Debug, Default)]
pub struct Grammar {
    /// The last clause.
    pub pieces: Vec<Piece>,
    /// The parser of the typed languages.
    pub typed: Typed,
    /// The closing brackets that an annotation still owes.
    pub closers: Vec<u8>,
    /// Symbols whose arguments are being read, with how many have begun.
    applications: Vec<(Span, u32)>,
    connectives: Vec<Connective>,
}

impl Grammar {
    #[inline(always)]
    fn note<const KEEP: bool>(&mut self, piece: Piece) {
        if KEEP {
            self.pieces.push(piece);
        }
    }

    /// Reads a term, and tells what it starts with.
    #[inline(always)]
    pub fn term<const KEEP: bool>(
        &mut self,
        cursor: &mut Cursor,
        expected: &'static str,
    ) -> Parsed<Head> {
        let mut depth = 0usize;
        loop {
            let Some((head, name)) = cursor.head() else {
                return cursor.fail(if depth == 0 { expected } else { "a term" });
            };
            if head == Head::Variable {
                self.note::<KEEP>(Piece::Variable(name));
            } else if head == Head::Functor && cursor.eat(b'(') {
                depth += 1;
                if KEEP {
                    self.applications.push((name, 1));
                }
                continue;
            } else {
                self.note::<KEEP>(Piece::Symbol(name, 0));
            }
            if depth == 0 {
                return Ok(head);
            }
            while cursor.peek() == b')' {
                cursor.at += 1;
                depth -= 1;
                if KEEP && let Some((name, arity)) = self.applications.pop() {
                    self.pieces.push(Piece::Symbol(name, arity));
                }
                if depth == 0 {
                    return Ok(Head::Functor);
                }
            }
            cursor.expect(b',', "`,` or `)`")?;
            if KEEP && let Some((_, arity)) = self.applications.last_mut() {
                *arity += 1;
            }
        }
    }

    /// Reads an atom, an equation or, if `inequation` allows it, an inequation.
    #[inline(always)]
    fn atom<const KEEP: bool>(
        &mut self,
        cursor: &mut Cursor,
        positive: bool,
        inequation: bool,
        expected: &'static str,
    ) -> Parsed {
        let left = self.term::<KEEP>(cursor, expected)?;
        let equal = match cursor.peek() {
            b'=' if cursor.ahead(1) != b'>' => true,
            b'!' if inequation && cursor.ahead(1) == b'=' => false,
            _ if left == Head::Functor => {
                self.note::<KEEP>(Piece::Literal { positive, equation: false });
                return Ok(());
            }
            _ if left == Head::Variable => {
                return cursor.fail("`=` or `!=`, as a variable is no atom");
            }
            _ => return cursor.fail("`=` or `!=`, as a number or distinct object is no atom"),
        };
        cursor.at += if equal { 1 } else { 2 };
        self.term::<KEEP>(cursor, "a term")?;
        self.note::<KEEP>(Piece::Literal { positive: positive == equal, equation: true });
        Ok(())
    }

    /// Reads the `[X, Y] :` of a quantifier.
    #[inline(always)]
    fn variables<const KEEP: bool>(&mut self, cursor: &mut Cursor, typed: bool) -> Parsed {
        cursor.expect(b'[', "`[`")?;
        loop {
            let Some(name) = cursor.variable() else { return cursor.fail("a variable") };
            self.note::<KEEP>(Piece::Bound(name));
            if typed && cursor.eat(b':') {
                cursor.at = self.typed.sort(*cursor)?;
            }
            if !cursor.eat(b',') {
                cursor.expect(b']', "`,` or `]`")?;
                return cursor.expect(b':', "`:`");
            }
        }
    }

    /// Reads a disjunction of literals, and returns the offset after it.
    pub fn clause<const KEEP: bool>(&mut self, mut cursor: Cursor, form: Form) -> Parsed<usize> {
        if KEEP {
            self.pieces.clear();
            self.applications.clear();
        }
        let loose = matches!(form, Form::Fof | Form::Tff);
        let (mut open, mut first) = (0usize, true);
        loop {
            let mut opening = std::mem::take(&mut first) || loose;
            while opening {
                if cursor.eat(b'(') {
                    open += 1;
                } else if form != Form::Cnf && cursor.eat(b'!') {
                    self.variables::<KEEP>(&mut cursor, form != Form::Fof)?;
                } else {
                    opening = false;
                }
            }
            let negated = cursor.eat(b'~');
            let bracketed = negated && cursor.eat(b'(');
            self.atom::<KEEP>(&mut cursor, !negated, loose || !negated, "a literal")?;
            if bracketed {
                cursor.expect(b')', "`)`")?;
            }
            while loose && open > 0 && cursor.eat(b')') {
                open -= 1;
            }
            if !cursor.eat(b'|') {
                (0..open).try_for_each(|_| cursor.expect(b')', "`|` or `)`"))?;
                return Ok(cursor.at);
            }
        }
    }

    /// Reads a `fof` formula or sequent, and returns the offset after it.
    pub fn fof(&mut self, mut cursor: Cursor) -> Parsed<usize> {
        if cursor.peek() != b'[' {
            return self.formula(cursor);
        }
        self.tuple(&mut cursor)?;
        if !cursor.eat_operator(b"-->") {
            return cursor.fail("`-->`");
        }
        self.tuple(&mut cursor).map(|()| cursor.at)
    }

    fn tuple(&mut self, cursor: &mut Cursor) -> Parsed {
        cursor.expect(b'[', "`[`")?;
        let mut more = cursor.peek() != b']';
        while more {
            cursor.at = self.formula(*cursor)?;
            more = cursor.eat(b',');
        }
        cursor.expect(b']', "`,` or `]`")
    }

    fn formula(&mut self, mut cursor: Cursor) -> Parsed<usize> {
        self.connectives.clear();
        let mut current = Connective::None;
        loop {
            match cursor.peek() {
                b'(' => {
                    cursor.at += 1;
                    self.connectives.push(current);
                    current = Connective::None;
                    continue;
                }
                b'~' => {
                    cursor.at += 1;
                    continue;
                }
                b'!' | b'?' => {
                    cursor.at += 1;
                    self.variables::<false>(&mut cursor, false)?;
                    continue;
                }
                _ => self.atom::<false>(&mut cursor, true, true, "a formula")?,
            }
            while cursor.peek() == b')' {
                let Some(outer) = self.connectives.pop() else { return Ok(cursor.at) };
                cursor.at += 1;
                current = outer;
            }
            let (next, length) = match cursor.rest() {
                [b'|', ..] => (Connective::Or, 1),
                [b'&', ..] => (Connective::And, 1),
                [b'<', b'=' | b'~', b'>', ..] => (Connective::NonAssociative, 3),
                [b'=', b'>', ..] | [b'<', b'=', ..] | [b'~', b'|' | b'&', ..] => {
                    (Connective::NonAssociative, 2)
                }
                _ if self.connectives.is_empty() => return Ok(cursor.at),
                _ => return cursor.fail("a connective or `)`"),
            };
            if current != Connective::None
                && (current != next || next == Connective::NonAssociative)
            {
                return cursor.fail(BRACKETS);
            }
            cursor.at += length;
            current = next;
        }
    }
}
