//! Relational abstractions of terms: what stands at a position, and how two positions compare.
//!
//! Muggleton, Bain, Hayes-Michie and Michie, in "An Experimental Comparison of Human and Machine
//! Learning Formalisms" (1989), found that relations between arguments decide what can be learned.
//! A [`Vocabulary`] is chosen from terms alone, never from their classes, and its size is bounded.

mod column;
mod describe;
mod evaluate;
mod vocabulary;

pub use column::Column;
pub use describe::path_name;
pub use vocabulary::Vocabulary;

use super::Abstraction;

/// The value of an attribute on a term that lacks a position, or an integer, that it speaks of.
pub const ABSENT: i64 = i64::MIN;

/// A path from the top of a term to a subterm, by its number in a [`Vocabulary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(usize);

/// An abstraction whose cells are numbers. One that is true or false gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// Whether two subterms are equal.
    Equal(Position, Position),
    /// 0 for equal integers, 1 for adjacent ones and 2 for all others.
    Distance(Position, Position),
    /// −1, 0 or 1, as the first integer is less than, equal to or greater than the second.
    Order(Position, Position),
    /// Whether the first integer is greater than one of the others and less than the other.
    Between(Position, Position, Position),
    /// The integer itself.
    Integer(Position),
    /// The arity of the symbol.
    Arity(Position),
    /// A hash of the symbol, or 0 for a variable.
    Symbol(Position),
    /// Whether the vocabulary's symbol with this number occurs anywhere in the term.
    Occurs(usize),
    /// The length of the term's longest path.
    Depth,
    /// How many symbol and variable occurrences the term has.
    Size,
    /// The term's cell.
    Whole(Abstraction),
}

/// A claim about a term: that an attribute lies in a range, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The attribute's number in its [`Vocabulary`].
    pub attribute: usize,
    /// The least and the greatest value in the range.
    pub range: (i64, i64),
    /// Whether the claim is that the value lies outside.
    pub negated: bool,
}

impl Condition {
    /// The claim that the attribute has this value.
    pub fn is(attribute: usize, value: i64) -> Self {
        Self { attribute, range: (value, value), negated: false }
    }

    /// Whether the claim is true where the attribute has this value.
    #[inline]
    pub fn accepts(&self, value: i64) -> bool {
        (self.range.0..=self.range.1).contains(&value) != self.negated
    }
}
