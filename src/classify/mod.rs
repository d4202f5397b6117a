//! Term classification, with the learner that guides provers.
//!
//! Every [`Learner`] is a candidate, and the one whose answers on held-out examples have the highest
//! relative information gain is chosen. A test example never takes part in that choice.
//!
//! ```
//! use termspace::classify::{Classifier, Examples, Options};
//!
//! let row = |a, b| format!("{}\tpair({a},{b})\n", if a == b { "same" } else { "different" });
//! let rows: String = (0..10).flat_map(|a| (0..10).map(move |b| row(a, b))).collect();
//! let (training, unseen) = (Examples::parse(&rows)?, Examples::parse("?\tpair(f(c),f(c))")?);
//! let classifier = Classifier::fit(&training, Options::default());
//!
//! assert_eq!(classifier.predict(&unseen.bank, unseen.terms()), ["same"]);
//! assert!(classifier.rules().starts_with("same if argument 1 = argument 2"));
//! # Ok::<(), termspace::classify::ReadError>(())
//! ```

mod classifier;
mod evaluate;
mod examples;
mod learner;
mod read;
mod show;
pub mod tasks;
mod training;

pub use classifier::Classifier;
pub use evaluate::{Evaluation, Score, cross_validate, test};
pub use examples::Examples;
pub use learner::Learner;
pub use read::ReadError;

/// How a map is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Criterion {
    /// Among all candidates, by the RIG of the classes predicted for held-out examples.
    #[default]
    HeldOut,
    /// Among Schulz's 22 flat maps, by the RIG of their cells on the training examples.
    Paper,
}

/// What a user decides about learning.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How the map is chosen.
    pub criterion: Criterion,
    /// Whether integers are also compared as numbers: adjacent, less, between.
    pub background: bool,
}
