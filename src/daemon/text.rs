//! The text dialect: TPTP clauses in, and for each a line of name, tab and score out.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::time::Instant;

use super::{Host, Session};
use crate::model::Oracle;
use crate::syntax::{Error, Event, Include, Stream};

/// The answer to an include directive in text that came from no file. Such text must never open one.
pub fn refuse(include: &Include) -> Error {
    let message = "`include` works only in files; send the included clauses themselves".into();
    Error { file: None, position: include.position, message }
}

/// Clauses that are scored together, at most. Few enough that their terms stay in the cache.
const BATCH: usize = 64;

/// Turns the events of a text into the lines that answer them, in order.
pub struct Transcript<'a> {
    oracle: &'a dyn Fn() -> Arc<Oracle>,
    session: Option<Session>,
    /// The names of the clauses that wait for their scores, each followed by a tab.
    names: Vec<u8>,
    ends: Vec<usize>,
    scores: Vec<f32>,
    /// How many clauses have been answered.
    scored: usize,
    /// The answers so far. Take them as you like.
    pub lines: Vec<u8>,
}

impl<'a> Transcript<'a> {
    /// `oracle` is asked once for each problem, and once if clauses come without one.
    pub fn new(oracle: &'a dyn Fn() -> Arc<Oracle>) -> Self {
        Self {
            oracle,
            session: None,
            names: Vec::new(),
            ends: Vec::new(),
            scores: Vec::new(),
            scored: 0,
            lines: Vec::new(),
        }
    }

    /// Takes the next event. After an error, all earlier clauses have been answered. The outer error is
    /// one after which nothing more can be.
    pub fn take(&mut self, event: Result<Event, Error>) -> anyhow::Result<Result<(), Error>> {
        let outcome = match event {
            Ok(Event::Statement(statement)) => {
                let session = match &mut self.session {
                    Some(session) => session,
                    none => {
                        let session = none.insert(Session::new((self.oracle)(), false));
                        session.begin(None)?;
                        session
                    }
                };
                let added = session.add_statement(&statement);
                if !session.has_begun() {
                    session.check_limits()?;
                } else if added == Ok(true) {
                    self.names.extend_from_slice(statement.name().as_bytes());
                    self.names.push(b'\t');
                    self.ends.push(self.names.len());
                }
                added.map(drop)
            }
            Ok(Event::BeginProblem) => {
                self.flush()?;
                self.session = Some(Session::new((self.oracle)(), false));
                Ok(())
            }
            Ok(Event::EndProblem) => {
                if let Some(session) = self.session.as_mut().filter(|session| !session.has_begun())
                {
                    session.begin(None)?;
                }
                Ok(())
            }
            Ok(Event::Include(include)) => Err(refuse(&include)),
            Err(error) => Err(error),
        };
        if outcome.is_err() || self.ends.len() == BATCH {
            self.flush()?;
        }
        Ok(outcome)
    }

    /// Answers the clauses that wait.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        let Some(session) = self.session.as_mut().filter(|_| !self.ends.is_empty()) else {
            return Ok(());
        };
        session.score(&mut self.scores)?;
        self.scored += self.ends.len();
        let mut start = 0;
        for (end, score) in self.ends.drain(..).zip(self.scores.drain(..)) {
            self.lines.extend_from_slice(&self.names[std::mem::replace(&mut start, end)..end]);
            self.lines.extend_from_slice(zmij::Buffer::new().format(score).as_bytes());
            self.lines.push(b'\n');
        }
        self.names.clear();
        Ok(())
    }

    /// Answers the clauses that wait, at the end of the text.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        self.session.iter().try_for_each(Session::check_begun)?;
        self.flush()
    }
}

pub fn converse(
    mut input: impl BufRead,
    mut output: impl Write,
    host: &dyn Host,
) -> io::Result<()> {
    let oracle = || host.oracle();
    let (mut stream, mut transcript) = (Stream::default(), Transcript::new(&oracle));
    loop {
        let chunk = input.fill_buf()?;
        let (length, since) = (chunk.len(), Instant::now());
        if length == 0 {
            stream.finish()
        } else {
            stream.feed(chunk)
        }
        input.consume(length);
        let mut answer = || {
            while let Some(event) = stream.read() {
                if let Err(error) = transcript.take(event)? {
                    writeln!(transcript.lines, "% error {error}")?;
                }
            }
            if length == 0 { transcript.finish() } else { transcript.flush() }
        };
        let answered = answer();
        if transcript.scored > 0 {
            host.scored(std::mem::take(&mut transcript.scored), since);
        }
        if let Err(error) = &answered {
            writeln!(transcript.lines, "% error {error:#}")?;
        }
        output.write_all(&transcript.lines)?;
        transcript.lines.clear();
        if length == 0 || answered.is_err() {
            return answered.map_err(io::Error::other);
        }
    }
}
