//! The map chosen for a set of examples, ready for new terms.

use super::learner::{Model, Sheet};
use super::training::Training;
use super::{Examples, Learner, Options, show};
use crate::logic::{Bank, Term};

/// The information-optimal map of some examples.
#[derive(Debug)]
pub struct Classifier<'a> {
    training: Training<'a>,
    model: Model,
}

impl<'a> Classifier<'a> {
    /// Chooses a learner, and has it learn from all the examples, of which there must be one.
    pub fn fit(examples: &'a Examples, options: Options) -> Self {
        let training = Training::new(examples, options);
        let learner = training.learners[training.choose(&training.rows).0];
        Self::learn(training, learner)
    }

    /// Like [`fit`](Self::fit), with the choice already made.
    pub fn with_learner(examples: &'a Examples, options: Options, learner: Learner) -> Self {
        Self::learn(Training::new(examples, options), learner)
    }

    fn learn(training: Training<'a>, learner: Learner) -> Self {
        Self { model: training.fit(learner, &training.rows), training }
    }

    /// The class of each term. A call reads the whole bank, so ask for many terms at once.
    pub fn predict(&self, bank: &Bank, terms: &[Term]) -> Vec<&'a str> {
        let sheet = Sheet::new(&self.training.vocabulary, bank, terms);
        let classes = self.training.examples.classes();
        (0..terms.len()).map(|row| classes[self.model.predict(&sheet, row)].as_str()).collect()
    }

    /// The map as rules for a person to read, a line each. The first rule that applies answers, unless
    /// one of the exceptions indented below it applies too.
    pub fn rules(&self) -> String {
        show::rules(&self.training, &self.model)
    }
}
