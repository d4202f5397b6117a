//! Rules with exceptions, over relational abstractions.
//!
//! The form is that of Compton and Jansen's ripple-down rules: an exception is itself a rule, and
//! speaks only of what its parent covers. The rules learned are the shortest description of the
//! training classes that a local search finds (Rissanen's principle), so noise is left unexplained.

mod grow;
mod search;
mod truths;

pub use truths::Truths;

use crate::abstraction::relation::{Column, Condition};

/// A class for the examples that meet some conditions. The outermost rule has no conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule<C = Condition> {
    /// What must all hold.
    pub conditions: Vec<C>,
    /// The answer, unless an exception applies.
    pub class: usize,
    /// For each class, the training examples that this rule answers for itself.
    pub counts: Vec<u32>,
    /// The first of these that applies answers instead.
    pub exceptions: Vec<Rule<C>>,
}

impl Rule {
    /// The class of a row.
    pub fn predict(&self, columns: &[Column], row: usize) -> usize {
        let holds = |c: &Condition| c.accepts(columns[c.attribute].value(row));
        let exception = self.exceptions.iter().find(|rule| rule.conditions.iter().all(holds));
        exception.map_or(self.class, |rule| rule.predict(columns, row))
    }
}

impl<C> Rule<C> {
    /// Takes out of this rule's counts the examples that its exceptions answer for.
    pub fn discount_exceptions(&mut self) {
        let mut pending: Vec<_> = self.exceptions.iter().collect();
        while let Some(rule) = pending.pop() {
            self.counts.iter_mut().zip(&rule.counts).for_each(|(count, taken)| *count -= taken);
            pending.extend(&rule.exceptions);
        }
    }

    /// The same rules, with each condition in another form.
    pub fn map<D>(&self, convert: &impl Fn(&C) -> D) -> Rule<D> {
        Rule {
            conditions: self.conditions.iter().map(convert).collect(),
            class: self.class,
            counts: self.counts.clone(),
            exceptions: self.exceptions.iter().map(|rule| rule.map(convert)).collect(),
        }
    }
}
