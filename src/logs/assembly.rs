//! Puts the clauses that a format has found into a [`Proof`].

use super::{Log, Unusable};
use crate::logic::{Derivation, Facts, Label, Proof};
use crate::syntax::{ClauseBuilder, Event, Reader, Statement};

/// A proof in the making.
pub struct Assembly<'a> {
    proof: Proof,
    builder: ClauseBuilder,
    problem: Option<&'a [u8]>,
}

impl<'a> Assembly<'a> {
    /// `problem` is the initial clauses that the user gave.
    pub fn new(problem: Option<&'a [u8]>) -> Self {
        Self { proof: Proof::default(), builder: ClauseBuilder::default(), problem }
    }

    /// Begins with the user's initial clauses, if there are any.
    pub fn begin_with_problem(&mut self) -> Result<(), Unusable> {
        let text = self.problem.unwrap_or_default();
        self.add(text, Label::Context, Some(Derivation::default()))
            .map_err(|error| Unusable::Unreadable(format!("the problem's clauses: {error}")))?;
        self.proof.search.initial = self.proof.search.len();
        Ok(())
    }

    /// Adds each clause of a TPTP text.
    pub fn add(
        &mut self,
        text: &[u8],
        label: Label,
        derivation: Option<Derivation>,
    ) -> Result<(), crate::syntax::Error> {
        let mut reader = Reader::new(text);
        while let Some(event) = reader.read() {
            if let Event::Statement(statement) = event?
                && !Statement::is_type(&statement)
            {
                let search = &mut self.proof.search;
                let clause = self.builder.build(&statement, &mut search.bank)?;
                search.push(clause, Facts { goal: statement.is_goal(), derivation });
                self.proof.labels.push(label);
            }
        }
        Ok(())
    }

    /// The log, with the counts as they were read.
    pub fn finish(self, positives: usize, negatives: usize) -> Log {
        Log { proof: self.proof, positives, negatives }
    }
}
