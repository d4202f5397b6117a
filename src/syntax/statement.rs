//! What readers yield. Everything here borrows the text that was read.

use std::fmt;

use super::error::{Error, Locator, Position};
use super::first_order::Piece;
use super::origin::{Origin, premises};
use super::outline::{Body, Parts};
use super::token::spelling;

/// One thing found in a text.
#[derive(Debug)]
pub enum Event<'a> {
    /// An annotated formula.
    Statement(Statement<'a>),
    /// An include directive. Nothing has been opened.
    Include(Include),
    /// The comment `% begin problem`, between statements.
    BeginProblem,
    /// The comment `% end problem`, between statements.
    EndProblem,
}

/// A well-formed annotated formula. A [`ClauseBuilder`](super::ClauseBuilder) makes a clause of it.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// All input at hand, up to the statement's end.
    pub(super) input: &'a [u8],
    pub(super) start: usize,
    pub(super) parts: Parts,
    pub(super) pieces: &'a [Piece],
    pub(super) locator: &'a Locator,
}

impl<'a> Statement<'a> {
    /// All of it, from keyword to full stop.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        &self.input[self.start..]
    }

    /// The name as it was written; see [`canonical`](super::canonical).
    #[inline]
    pub fn name(&self) -> &'a str {
        spelling(self.parts.name.of(self.text()))
    }

    /// The role, without any suffix.
    pub fn role(&self) -> &'a str {
        spelling(self.parts.role.of(self.text()))
    }

    /// Where in the [text](Self::text) that role is.
    pub fn role_span(&self) -> std::ops::Range<usize> {
        let start = self.role().as_ptr().addr() - self.text().as_ptr().addr();
        start..start + self.role().len()
    }

    /// Whether the role is `negated_conjecture`.
    #[inline]
    pub fn is_goal(&self) -> bool {
        self.parts.role.of(self.text()) == b"negated_conjecture"
    }

    /// Whether it declares a type, and so asserts nothing.
    #[inline]
    pub fn is_type(&self) -> bool {
        self.parts.body == Body::Type
    }

    /// The source and useful information as written; empty if there are none.
    #[inline]
    pub fn annotations(&self) -> &'a [u8] {
        self.parts.annotations.of(self.text())
    }

    /// What the annotations tell of the derivation; `None` if nothing.
    #[inline]
    pub fn origin(&self) -> Option<Origin<'a>> {
        Some(self.annotations()).filter(|text| !text.is_empty()).and_then(Origin::read)
    }

    /// The names of all formulae that its source cites, as written.
    pub fn premises(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        premises(self.annotations())
    }

    /// Where it starts.
    pub fn position(&self) -> Position {
        self.locator.position(self.input, self.start)
    }

    /// An error about this statement.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        self.locator.error(self.input, self.start, message)
    }
}

/// An include directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    /// The file's name, without quotes and escapes.
    pub file: String,
    /// The canonical names of the formulae to take; `None` for all.
    pub selection: Option<Vec<String>>,
    /// Where the directive starts.
    pub position: Position,
}
