//! E at its default verbosity, with `-p`: each selected clause as a comment, and then the proof.
//!
//! The proof renames its clauses, so they are matched by content. Both classes are taken from the
//! comments, where a clause stands as it was after being simplified on selection.

use super::assembly::{Assembly, NEGATIVES};
use super::e_protocol::starts_search;
use super::ledger::{Ledger, sample};
use super::refutation::Refutation;
use super::text::{remark, statement};
use super::{Format, Log, Unusable};
use crate::logic::Label;

#[derive(Default)]
struct Given {
    lines: Ledger,
    count: u32,
    proof: Refutation,
}

/// Starts at `#cnf(i_0_2, ...`.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    given(line).map(|_| Box::new(Given::default()) as _)
}

fn given(line: &[u8]) -> Option<&[u8]> {
    remark(line).filter(|text| matches!(statement(text), Some([b'i' | b'c', b'_', b'0', b'_', ..])))
}

impl Format for Given {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        if starts_search(line) {
            *self = Self::default();
        }
        let Some(clause) = given(line) else { return self.proof.line(line) };
        self.count += 1;
        self.lines.put(self.count, clause)
    }

    fn finish(self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        let Self { mut lines, count, proof } = *self;
        let mut steps = Assembly::new(&|| Ok(&[]));
        proof.add_to(&mut steps).map_err(|why| match why {
            Unusable::UnknownKind => Unusable::CutOff,
            why => why,
        })?;
        assembly.begin_with_problem()?;
        let mut negatives = Vec::new();
        for number in 1..=count {
            let text = lines.get(number)?;
            if steps.has_step(&text)? {
                assembly.add(&text, Label::Positive, None)?;
            } else {
                negatives.push(number);
            }
        }
        for number in sample(negatives.iter().copied(), NEGATIVES) {
            assembly.add(&lines.get(number)?, Label::Negative, None)?;
        }
        Ok(assembly.finish(count as usize - negatives.len(), negatives.len()))
    }
}
