//! Terms with their classes.

use std::fmt;

use hashbrown::HashMap;

use crate::logic::{Bank, Term};

/// Classified terms, in the order in which they were added. They print as lines of class, tab, term.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// Where the terms live.
    pub bank: Bank,
    terms: Vec<Term>,
    labels: Vec<usize>,
    classes: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Examples {
    /// Adds a term of [`bank`](Self::bank).
    pub fn push(&mut self, class: &str, term: Term) {
        let label = self.number(class).unwrap_or_else(|| {
            self.numbers.insert(class.into(), self.classes.len());
            self.classes.push(class.into());
            self.classes.len() - 1
        });
        self.labels.push(label);
        self.terms.push(term);
    }

    /// The term of each example.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The class of each example, as a position in [`classes`](Self::classes).
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The names of the classes, in order of appearance.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Where a class stands in [`classes`](Self::classes).
    pub fn number(&self, class: &str) -> Option<usize> {
        self.numbers.get(class).copied()
    }

    /// How many examples each class has.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.labels.iter().for_each(|&label| counts[label] += 1);
        counts
    }
}

impl fmt::Display for Examples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.labels.iter().zip(&self.terms).try_for_each(|(&label, &term)| {
            writeln!(f, "{}\t{}", self.classes[label], self.bank.show(term))
        })
    }
}
