//! Reads lines of class, tab, term.
//!
//! A header, blank lines, line endings, a byte-order mark, padding and a spreadsheet's quotes change
//! nothing.

use csv::StringRecord;

use super::Examples;
use crate::logic::{Bank, Literal, Term};
use crate::syntax::{ClauseBuilder, Event, Reader};

/// Memory grows with the square of the classes, and a file with its columns swapped has one a row.
const MAX_CLASSES: usize = 1000;
/// Words that head a column.
const TITLES: [&str; 7] = ["class", "classes", "label", "labels", "category", "term", "terms"];
/// Among this many rows, a first one that is unlike all others is a header whatever its words.
const MANY_ROWS: usize = 10;

/// Why a text is no list of examples.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// A row cannot be used.
    #[error("line {line}: {cause}")]
    Row {
        /// The row's line, from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// There are no rows.
    #[error("no examples: expected lines of class, tab, term")]
    Empty,
}

impl Examples {
    /// Reads at least one example, or says what is wrong with the first bad row.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, ReadError> {
        let text = text.as_ref();
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(b'\t').has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = Vec::new();
        for row in reader.from_reader(text).records() {
            let mut row =
                row.map_err(|error| at(text, error.position(), "the text is not UTF-8"))?;
            if let Some(last) = (0..row.len()).rfind(|&field| !row[field].is_empty()) {
                row.truncate(last + 1);
                rows.push(row);
            }
        }
        let header = rows.first().filter(|first| is_header(first, &rows));
        if let Some(header) = header.filter(|header| header[0].eq_ignore_ascii_case("term")) {
            return Err(at(text, header.position(), "the class must come first, then the term"));
        }
        let (mut examples, mut builder) = (Self::default(), ClauseBuilder::default());
        for row in rows.iter().filter(|&row| Some(row) != header) {
            examples
                .add_row(row, &mut builder)
                .map_err(|cause| at(text, row.position(), &cause))?;
        }
        if examples.terms().is_empty() { Err(ReadError::Empty) } else { Ok(examples) }
    }

    fn add_row(&mut self, row: &StringRecord, builder: &mut ClauseBuilder) -> Result<(), String> {
        const EXPECTED: &str = "expected a class, a tab and a term";
        match row.iter().collect::<Vec<_>>()[..] {
            ["", _] => Err("the class is empty".into()),
            [class, ..] if class.contains(['\n', '\r', '\t']) => {
                Err("the quote that opens the class is not closed in its field".into())
            }
            [class, _] if self.classes().len() == MAX_CLASSES && self.number(class).is_none() => {
                Err(format!("more than {MAX_CLASSES} classes; is the class in the first column?"))
            }
            [class, term] => {
                let term = read_term(term, builder, &mut self.bank)?;
                self.push(class, term);
                Ok(())
            }
            [_] => Err(format!("{EXPECTED}, found only one field")),
            _ => Err(format!("{EXPECTED}, found {} fields", row.len())),
        }
    }
}

/// An error in the row that starts at `position`, or after the blank lines there.
fn at(text: &[u8], position: Option<&csv::Position>, cause: &str) -> ReadError {
    let start = position.map_or(0, |position| position.byte() as usize);
    let blank = text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let line = 1 + memchr::memchr_iter(b'\n', &text[..start + blank]).count();
    ReadError::Row { line, cause: cause.into() }
}

/// A header's first field is no other row's class. It has a title, or words where all others have terms.
fn is_header(first: &StringRecord, rows: &[StringRecord]) -> bool {
    let has_title = |field: &str| {
        let mut words = field.split(|c: char| !c.is_alphabetic());
        words.any(|word| TITLES.iter().any(|title| word.eq_ignore_ascii_case(title)))
    };
    let is_words = |row: &StringRecord| {
        row.get(1).is_some_and(|term| term.starts_with(char::is_alphabetic) && !term.contains('('))
    };
    let others = || rows.iter().filter(|&row| row != first);
    let stands_out = || rows.len() >= MANY_ROWS && !others().any(is_words);
    first.len() == 2
        && others().all(|row| row[0] != first[0])
        && (has_title(&first[0]) || is_words(first) && (has_title(&first[1]) || stands_out()))
}

/// TPTP has terms only inside statements, and any term can be the side of an equation.
fn read_term(text: &str, builder: &mut ClauseBuilder, bank: &mut Bank) -> Result<Term, String> {
    let statement = format!("cnf(row,axiom,\n{text}\n=X).");
    let mut reader = Reader::new(statement.as_bytes());
    let clause = match reader.read() {
        Some(Ok(Event::Statement(read))) if read.text().len() == statement.len() => {
            builder.build(&read, bank).ok().filter(|_| read.annotations().is_empty())
        }
        Some(Err(error)) if error.position.line == 2 && is_about_terms(&error.message) => {
            return Err(error.message);
        }
        _ => None,
    };
    match clause {
        Some(&[Literal { positive: true, left, right: Some(_) }]) => Ok(left),
        _ => Err(format!(
            "expected one complete term, found `{:.60}`",
            text.escape_debug().to_string()
        )),
    }
}

/// Other messages speak of the statement around the term, which the user never wrote.
fn is_about_terms(message: &str) -> bool {
    let expected = message.strip_prefix("expected ");
    expected.is_none_or(|what| what.starts_with("a term") || what.starts_with("`,` or `)`"))
}
