//! A bare TSTP refutation, from any prover: positives only.
//!
//! Its steps may come in any order. The clauses from which `$false` descends are the positives.
//! Their derivations and their input clauses are left out, as no negatives stand beside them.

use hashbrown::HashMap;

use super::assembly::Assembly;
use super::text::{says, statement};
use super::{Format, Log, Unusable};
use crate::logic::Bank;
use crate::syntax::{ClauseBuilder, Event, Stream, canonical};

/// The most bytes of steps.
const MAX_BYTES: usize = 64 << 20;

struct Step {
    text: Vec<u8>,
    premises: Vec<String>,
}

/// The statements of a log, or of its last `SZS output` block.
#[derive(Default)]
pub struct Refutation {
    stream: Stream,
    steps: HashMap<String, Step>,
    bytes: usize,
    /// The name of the last derived `$false`.
    root: Option<String>,
    within_block: bool,
    complete: bool,
    /// Not reported at once, since a better format may yet take over.
    fault: Option<Unusable>,
}

/// Starts at an `SZS output` block or at any statement.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    (says(line, "SZS output start") || statement(line).is_some())
        .then(|| Box::new(Refutation::default()) as _)
}

impl Refutation {
    fn read_steps(&mut self) {
        while let Some(event) = self.stream.read() {
            match event {
                Ok(Event::Statement(statement)) if !statement.is_type() => {
                    let name = canonical(statement.name()).into_owned();
                    let premises: Vec<_> =
                        statement.premises().map(|p| canonical(p).into()).collect();
                    let text = statement.text().to_vec();
                    if !premises.is_empty() && memchr::memmem::find(&text, b"$false").is_some() {
                        let mut builder = ClauseBuilder::default();
                        if let Ok([]) = builder.build(&statement, &mut Bank::default()) {
                            self.root = Some(name.clone());
                        }
                    }
                    self.bytes += size_of::<Step>() * (2 + premises.len()) + text.len();
                    self.steps.insert(name, Step { text, premises });
                }
                // Outside a block, provers print all sorts of things.
                Err(error) if self.within_block => drop(self.fault.get_or_insert(error.into())),
                _ => {}
            }
        }
    }

    /// Adds the clauses of the proof, and tells how many there are, repeats included.
    pub fn add_to(mut self, assembly: &mut Assembly) -> Result<usize, Unusable> {
        if self.bytes > MAX_BYTES {
            return Err(Unusable::TooLarge("the proof"));
        }
        if self.within_block && !self.complete {
            return Err(Unusable::CutOff);
        }
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        self.stream.finish();
        let unfinished = matches!(self.stream.read(), Some(Err(_)));
        let derived = self.steps.values().any(|step| !step.premises.is_empty());
        let mut pending = match self.root {
            Some(root) if !unfinished => vec![root],
            _ if derived && !self.complete => return Err(Unusable::CutOff),
            _ => return Err(Unusable::UnknownKind),
        };
        let mut count = 0;
        while let Some(name) = pending.pop() {
            if let Some(step) = self.steps.remove(&name) {
                count += usize::from(assembly.add_step(&step.text)?);
                pending.extend(step.premises);
            }
        }
        Ok(count)
    }
}

impl Format for Refutation {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        if self.complete && self.root.is_some() {
            return Ok(());
        }
        if says(line, "SZS output start") {
            *self = Self { within_block: true, ..Self::default() };
        } else if says(line, "SZS output end") {
            self.complete = true;
        } else if self.bytes <= MAX_BYTES {
            self.stream.feed(line);
            self.stream.feed(b"\n");
            self.read_steps();
        }
        Ok(())
    }

    fn finish(self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        assembly.begin_with_problem()?;
        let positives = self.add_to(&mut assembly)?;
        Ok(assembly.finish(positives, 0))
    }
}
