//! Abstractions: functions that send a clause to a cell.
//!
//! Arity, identity and the four term tops are those of Schulz, "Information-Based Selection of
//! Abstraction Levels". A term is the clause of one positive atom, and on it they are exact up to
//! the renaming of variables and Skolem symbols. In a longer clause every literal is a root of one
//! shared graph, and `=` is a binary top symbol whose arguments have no order.
//!
//! Variants always share a cell, whatever their variable names, Skolem numbers, literal order and
//! sides of equations. Telling all other clauses apart is as hard as graph isomorphism, so a few
//! clauses that differ only in how like literals share names have one cell too.

mod abstractor;
mod graph;
pub mod measure;
pub mod relation;
mod show;
mod walk;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use abstractor::{Abstractor, MAX_POSITIONS};
pub use show::show_abstraction;

use crate::logic::{Literal, Term};

/// The depth of the deepest term top.
pub const MAX_DEPTH: u8 = 5;

/// Which nodes a term top of depth *i* replaces by variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Top {
    /// Each node of the tree at depth *i*, by a variable of its own.
    Plain,
    /// Each node of the tree at depth *i*, equal subterms by the same variable.
    Alternate,
    /// Each subterm that occurs at depth *i*, wherever it occurs.
    Compact,
    /// Each subterm that occurs at depth *i* and no higher, wherever it occurs.
    Extended,
}

impl Top {
    /// Every kind of top.
    pub const ALL: [Self; 4] = [Self::Plain, Self::Alternate, Self::Compact, Self::Extended];
}

/// How much of a term an abstraction keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Extent {
    /// The arity of the top symbol.
    Arity,
    /// Everything.
    Identity,
    /// A term top, of a depth from 1 to [`MAX_DEPTH`].
    Top(Top, u8),
}

/// One of Schulz's abstractions, over the symbols themselves or over their pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Abstraction {
    /// What is kept.
    pub extent: Extent,
    /// Whether symbols are renamed in order of appearance.
    pub pattern: bool,
}

impl Abstraction {
    /// How many abstractions the paper has.
    pub const IN_PAPER: usize = 2 + Top::ALL.len() * MAX_DEPTH as usize;

    /// The paper's 22, from arity through ever deeper tops to identity, then the same over patterns.
    pub const ALL: [Self; 2 * Self::IN_PAPER] = {
        let mut all = [Self::new(Extent::Arity); 2 * Self::IN_PAPER];
        let mut index = 0;
        while index < all.len() {
            let extent = match index % Self::IN_PAPER {
                0 => Extent::Arity,
                last if last == Self::IN_PAPER - 1 => Extent::Identity,
                top => Extent::Top(Top::ALL[(top - 1) % 4], top.div_ceil(4) as u8),
            };
            all[index] = Self { extent, pattern: index >= Self::IN_PAPER };
            index += 1;
        }
        all
    };

    /// The abstraction that keeps the names of symbols.
    pub const fn new(extent: Extent) -> Self {
        Self { extent, pattern: false }
    }
}

/// A short, stable name such as `top-2` or `pattern-identity`.
impl fmt::Display for Abstraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.pattern { "pattern-" } else { "" })?;
        match self.extent {
            Extent::Arity => f.write_str("arity"),
            Extent::Identity => f.write_str("identity"),
            Extent::Top(Top::Plain, depth) => write!(f, "top-{depth}"),
            Extent::Top(Top::Alternate, depth) => write!(f, "alt-top-{depth}"),
            Extent::Top(Top::Compact, depth) => write!(f, "cs-top-{depth}"),
            Extent::Top(Top::Extended, depth) => write!(f, "es-top-{depth}"),
        }
    }
}

/// The clause that stands for a term.
pub fn unit_clause(term: Term) -> [Literal; 1] {
    [Literal { positive: true, left: term, right: None }]
}
