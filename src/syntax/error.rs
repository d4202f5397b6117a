//! Errors: where they are, and how they quote the user's text.

use std::cell::Cell;
use std::fmt;
use std::path::{Path, PathBuf};

use memchr::{memchr_iter, memrchr};

use super::token::{BOM, Cursor, Failure, quotable};

/// The most bytes of the user's text that a message quotes in one piece.
const EXCERPT: usize = 40;

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: u64,
    /// The column.
    pub column: u64,
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 1, column: 1 }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Input that cannot be used. It prints as `FILE:LINE:COLUMN: message`, less any unknown file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file, if the text came from one.
    pub file: Option<PathBuf>,
    /// The first token that cannot be right.
    pub position: Position,
    /// One line, free of control characters.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}:", file.display())?;
        }
        write!(f, "{}: {}", self.position, self.message)
    }
}

/// Turns offsets into positions, on demand. Offsets never go back, so no byte is counted twice.
#[derive(Debug, Default)]
pub struct Locator {
    file: Option<PathBuf>,
    known: Cell<(usize, Position)>,
}

impl Locator {
    /// For the text of `file`.
    pub fn of_file(file: &Path) -> Self {
        Self { file: Some(file.into()), ..Self::default() }
    }

    /// The position of `text[offset]`.
    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let (from, mut position) = self.known.get();
        let mut passed = &text[from..offset];
        if let Some(last) = memrchr(b'\n', passed) {
            position.line += memchr_iter(b'\n', passed).count() as u64;
            position.column = 1;
            passed = &passed[last + 1..];
        }
        position.column += passed.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        self.known.set((offset, position));
        position
    }

    /// Takes `offset` to be 0 from now on, as the text before it is about to be dropped.
    pub fn forget(&mut self, text: &[u8], offset: usize) {
        self.known.set((0, self.position(text, offset)));
    }

    /// Passes the byte order mark at `offset`, which no editor shows as a column.
    pub fn pass_mark(&self, text: &[u8], offset: usize) {
        self.known.set((offset + BOM.len(), self.position(text, offset)));
    }

    /// An error at `text[offset]`.
    pub fn error(&self, text: &[u8], offset: usize, message: impl fmt::Display) -> Error {
        let mut printable = String::new();
        for c in message.to_string().chars() {
            match c {
                '\t' => printable.push(' '),
                ' ' | '\'' | '"' | '\\' => printable.push(c),
                _ => printable.extend(c.escape_debug()),
            }
        }
        Error { file: self.file.clone(), position: self.position(text, offset), message: printable }
    }
}

/// The offset to blame for a failure in `statement`, and what to say. Nothing is quoted from beyond
/// the token at fault, so the message is the same however much more has arrived.
pub fn explain(statement: &[u8], Failure { at, expected }: Failure) -> (usize, String) {
    let (before, rest) = statement.split_at(at);
    let mut cursor = Cursor::new(rest);
    let length = match rest {
        [] => {
            let end = statement.trim_ascii_end().len();
            return (end, format!("expected {expected}, found the end of the input"));
        }
        [b'/', b'*', ..] => return (at, "the comment that `/*` opens is never closed".into()),
        _ if cursor.head().is_some() => cursor.at,
        [quote @ (b'\'' | b'"'), inside @ ..] => return (at, bad_quote(*quote, inside, rest)),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return (at, "the text is UTF-16; save it as UTF-8".into());
        }
        [0x1f, 0x8b, ..] => {
            return (at, "the file is gzipped; unpack it, or pipe it through zcat".into());
        }
        [b'$' | b'_' | b'`', tail @ ..] => {
            1 + tail.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
        }
        [0x80..=0xff, ..] => rest.iter().take(EXCERPT).take_while(|byte| !byte.is_ascii()).count(),
        _ => cursor.operator().len().max(1),
    };
    let mut message = format!("expected {expected}, found `{}`", excerpt(&rest[..length]));
    let context = before.trim_ascii_end();
    let context = &context[context.len().saturating_sub(EXCERPT)..];
    let context = context[memrchr(b'\n', context).unwrap_or(0)..].trim_ascii_start();
    if !context.is_empty() {
        message += &format!(" after `{}`", String::from_utf8_lossy(context));
    }
    (at, message)
}

/// Says what is wrong with the quoted token that `whole` starts with.
fn bad_quote(quote: u8, inside: &[u8], whole: &[u8]) -> String {
    let rest = quotable(quote, inside).map_or(inside, |(rest, _)| rest);
    let text = excerpt(&whole[..whole.len() - rest.len()]);
    match rest {
        [] | [b'\\'] | [b'\n' | b'\r', ..] => format!("the quote in `{text}` is never closed"),
        [b'\\', ..] => format!("after `{text}`, a backslash may escape only itself or the quote"),
        [byte, ..] if *byte != quote => format!("after `{text}`, quotes hold a control character"),
        _ if rest.len() == inside.len() => "`''` is an empty name".into(),
        _ => format!("the quoted text `{text}` is not UTF-8"),
    }
}

/// The start of `text`, for a message.
pub fn excerpt(text: &[u8]) -> String {
    let dots = if text.len() > EXCERPT { "..." } else { "" };
    format!("{}{dots}", String::from_utf8_lossy(&text[..text.len().min(EXCERPT)]))
}
