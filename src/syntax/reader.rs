//! Reading statement after statement, from a whole text or from one that arrives in chunks.
//!
//! Both go through one engine, so events and errors do not depend on how the input is cut. The
//! engine parses at once, as most statements have arrived whole. If that fails it scans on, and
//! parses again only at a full stop, which settles the matter, or at one of the first few line ends.
//! So each statement is parsed a bounded number of times.

use std::path::Path;

use super::error::{Error, Locator, excerpt, explain};
use super::first_order::Grammar;
use super::outline::{Outline, STATEMENT, opens_statement};
use super::scan::{Scanner, Stop};
use super::statement::{Event, Include, Statement};
use super::token::{BOM, Failure, Span, canonical, comment, spelling};

/// The most bytes in one statement or comment of a [`Stream`].
pub const STREAM_LIMIT: usize = 16 << 20;
/// The same for a whole text. Offsets within a statement have 32 bits.
const TEXT_LIMIT: usize = 2 << 30;
/// How many line ends make a waiting statement be parsed again, to report an early mistake at once.
const EARLY_TRIES: u8 = 3;
/// A stream gives back its memory after holding more than this many bytes.
const ROOMY: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
enum Mode {
    #[default]
    Reading,
    /// For the rest of a statement or comment.
    Waiting(Scanner),
    /// What is left of a faulty one.
    Skipping(Scanner),
}

#[derive(Debug, Default)]
struct Engine {
    grammar: Grammar,
    locator: Locator,
    /// The offset of the first byte that is still needed.
    at: usize,
    mode: Mode,
    tries: u8,
    /// Whether text that opens no statement is taken for the rest of a faulty one.
    recovering: bool,
}

/// The input at hand.
#[derive(Clone, Copy)]
struct Input<'a> {
    text: &'a [u8],
    finished: bool,
    limit: usize,
}

impl Engine {
    #[inline]
    fn next<'a, const KEEP: bool>(
        &'a mut self,
        input: Input<'a>,
    ) -> Option<Result<Event<'a>, Error>> {
        let text = input.text;
        loop {
            if !matches!(self.mode, Mode::Reading) {
                self.resume(input)?;
            }
            while matches!(text.get(self.at)?, b' ' | b'\t'..=b'\r') {
                self.at += 1;
            }
            let start = self.at;
            let window = &text[start..text.len().min(start.saturating_add(input.limit))];
            let failure = if window[0].is_ascii_lowercase() {
                let ends =
                    if KEEP && window.len() == input.limit { self.probe(window) } else { Ok(()) };
                match ends.and_then(|()| self.grammar.statement::<KEEP>(window)) {
                    Ok((outline, length)) => {
                        (self.at, self.tries, self.recovering) = (start + length, 0, false);
                        return Some(Ok(self.event(&text[..self.at], start, outline)));
                    }
                    Err(failure) => failure,
                }
            } else if window.starts_with(BOM) {
                self.locator.pass_mark(text, start);
                self.at += BOM.len();
                continue;
            } else if let Some(comment) = comment(window)
                && (comment.len() < window.len()
                    || comment[0] == b'/'
                    || (input.finished && start + window.len() == text.len()))
            {
                (self.at, self.tries) = (start + comment.len(), 0);
                match comment.strip_prefix(b"%").map(<[u8]>::trim_ascii) {
                    Some(b"begin problem") => return Some(Ok(Event::BeginProblem)),
                    Some(b"end problem") => return Some(Ok(Event::EndProblem)),
                    _ => continue,
                }
            } else {
                Failure { at: 0, expected: STATEMENT }
            };
            if let Some(error) = self.fail(input, window, failure) {
                return Some(Err(error));
            }
        }
    }

    /// Checks a statement that may be over the limit, before memory is spent on its pieces.
    #[cold]
    fn probe(&mut self, window: &[u8]) -> Result<(), Failure> {
        self.grammar.statement::<false>(window).map(drop)
    }

    /// Goes on waiting or skipping; `None` if that takes more input.
    fn resume(&mut self, input: Input) -> Option<()> {
        match &mut self.mode {
            Mode::Reading => {}
            Mode::Waiting(_) if input.finished || input.text.len() - self.at > input.limit => {}
            Mode::Waiting(scanner) => {
                while scanner.next(input.text)? == Stop::Line && self.tries > EARLY_TRIES {}
            }
            Mode::Skipping(scanner) => {
                let stop = scanner.next(input.text);
                self.at = scanner.at;
                self.recovering = stop? != Stop::Dot { closing: true };
            }
        }
        self.mode = Mode::Reading;
        Some(())
    }

    /// Decides whether a failure in `window` stands or may be mended by more input.
    #[cold]
    fn fail(&mut self, input: Input, window: &[u8], failure: Failure) -> Option<Error> {
        let (text, start) = (input.text, self.at);
        let end = start + window.len();
        let mut scanner = Scanner::new(start, false);
        let mut stands = input.finished && end == text.len();
        while !stands && scanner.next(&text[..end]).is_some() {
            stands = scanner.at > start + failure.at;
        }
        if !stands && end == text.len() {
            self.tries = self.tries.saturating_add(1);
            self.mode = Mode::Waiting(scanner);
            return None;
        }
        let known = self.recovering && !opens_statement(window);
        (self.tries, self.recovering) = (0, true);
        if !stands {
            self.mode = Mode::Skipping(scanner);
            let (what, limit) = (excerpt(window), input.limit >> 20);
            let message =
                format!("`{what}` is over the limit of {limit} MiB for a statement or comment");
            return Some(self.locator.error(text, start, message));
        }
        self.at += failure.at;
        // Where only the end of a statement is missing, the next one begins at the failure.
        if failure.at == 0 || !opens_statement(&window[failure.at..]) {
            let closing = window[..failure.at].ends_with(b")");
            self.mode = Mode::Skipping(Scanner::new(self.at, closing));
        }
        (!known).then(|| {
            let (offset, message) = explain(window, failure);
            self.locator.error(text, start + offset, message)
        })
    }

    #[inline]
    fn event<'a>(&'a self, input: &'a [u8], start: usize, outline: Outline) -> Event<'a> {
        let locator = &self.locator;
        match outline {
            Outline::Formula(parts) => {
                let pieces = &self.grammar.pieces;
                Event::Statement(Statement { input, start, parts, pieces, locator })
            }
            Outline::Include { file, selection } => {
                let word = |span: Span| canonical(spelling(span.of(&input[start..]))).into_owned();
                Event::Include(Include {
                    file: unquote(&word(file)),
                    selection: selection.map(|names| names.into_iter().map(word).collect()),
                    position: locator.position(input, start),
                })
            }
        }
    }
}

fn unquote(word: &str) -> String {
    let inner = word.strip_prefix('\'').and_then(|word| word.strip_suffix('\'')).unwrap_or(word);
    inner.split(r"\\").map(|part| part.replace(r"\'", "'")).collect::<Vec<_>>().join(r"\")
}

/// Reads a text that is all there.
#[derive(Debug)]
pub struct Reader<'t> {
    text: &'t [u8],
    limit: usize,
    engine: Engine,
}

impl<'t> Reader<'t> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, limit: TEXT_LIMIT, engine: Engine::default() }
    }

    /// Like [`new`](Self::new), for text from a client: statements have the limit of a [`Stream`].
    pub fn of_message(text: &'t [u8]) -> Self {
        Self { limit: STREAM_LIMIT, ..Self::new(text) }
    }

    /// Like [`new`](Self::new), with errors that name `file`.
    pub fn of_file(text: &'t [u8], file: &Path) -> Self {
        Self {
            engine: Engine { locator: Locator::of_file(file), ..Engine::default() },
            ..Self::new(text)
        }
    }

    /// The next event or error; `None` at the end. Reading goes on after an error.
    pub fn read(&mut self) -> Option<Result<Event<'_>, Error>> {
        self.engine.next::<true>(Input { text: self.text, finished: true, limit: self.limit })
    }

    /// Like [`read`](Self::read) and faster, but no clause can be built from the statement.
    pub fn check(&mut self) -> Option<Result<Event<'_>, Error>> {
        self.engine.next::<false>(Input { text: self.text, finished: true, limit: self.limit })
    }
}

/// Reads a text that arrives in chunks, cut anywhere.
///
/// If [`read`](Self::read) is called until `None` after each chunk, the stream holds no more
/// unread text than one chunk and [`STREAM_LIMIT`].
#[derive(Debug, Default)]
pub struct Stream {
    buffer: Vec<u8>,
    finished: bool,
    engine: Engine,
}

impl Stream {
    /// Adds the next chunk.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.drop_read_text();
        self.buffer.extend_from_slice(chunk);
    }

    /// Says that no more will come, which makes an unfinished statement an error.
    pub fn finish(&mut self) {
        self.finished = true;
    }

    /// The next event or error; `None` until more is fed. Reading goes on after an error.
    pub fn read(&mut self) -> Option<Result<Event<'_>, Error>> {
        if self.buffer.capacity() > ROOMY && self.engine.at == self.buffer.len() {
            self.drop_read_text();
        }
        let input = Input { text: &self.buffer, finished: self.finished, limit: STREAM_LIMIT };
        self.engine.next::<true>(input)
    }

    fn drop_read_text(&mut self) {
        let engine = &mut self.engine;
        // Moving more bytes than are dropped could take quadratic time.
        if engine.at == 0 || engine.at < self.buffer.len() / 2 {
            return;
        }
        let read = std::mem::take(&mut engine.at);
        engine.locator.forget(&self.buffer, read);
        self.buffer.drain(..read);
        if let Mode::Waiting(scanner) | Mode::Skipping(scanner) = &mut engine.mode {
            scanner.at -= read;
        }
        if self.buffer.capacity() > ROOMY {
            self.buffer.shrink_to_fit();
            engine.grammar = Grammar::default();
        }
    }
}
