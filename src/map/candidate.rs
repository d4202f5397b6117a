//! Which cells an example touches in a flat, recursive or recurrent map.
//!
//! The three schemes are those of Schulz, "Learning Search Control Knowledge for Equational
//! Deduction" (2000), as the prover E implements them. Here one table serves a whole recursive map:
//! the path to a nested map is hashed into the cells of that map.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::abstraction::{Abstraction, Abstractor, Extent, Top};

/// Where a map applies its abstraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scheme {
    /// To the whole example.
    Flat,
    /// To every subterm, each cell having a map of its own for each argument.
    Recursive,
    /// To every subterm, all in one map.
    Recurrent,
}

/// A map that counts, without its counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// Where the abstraction is applied.
    pub scheme: Scheme,
    /// What makes a cell.
    pub abstraction: Abstraction,
}

impl Candidate {
    /// The standard candidates: a flat map for each of [`Abstraction::ALL`], in that order, and then a
    /// few that map subterms.
    pub const ALL: [Self; Abstraction::ALL.len() + Self::NESTED.len()] = {
        let mut all = [Self::NESTED[0]; Abstraction::ALL.len() + Self::NESTED.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = match index.checked_sub(Abstraction::ALL.len()) {
                None => Self { scheme: Scheme::Flat, abstraction: Abstraction::ALL[index] },
                Some(nested) => Self::NESTED[nested],
            };
            index += 1;
        }
        all
    };

    // Neighbours with one abstraction share its work.
    const NESTED: [Self; 5] = [
        Self::new(Scheme::Recursive, Extent::Arity),
        Self::new(Scheme::Recursive, Extent::Top(Top::Plain, 1)),
        Self::new(Scheme::Recurrent, Extent::Top(Top::Plain, 1)),
        Self::new(Scheme::Recursive, Extent::Top(Top::Alternate, 2)),
        Self::new(Scheme::Recurrent, Extent::Top(Top::Alternate, 2)),
    ];

    /// The candidate that keeps the names of symbols.
    pub const fn new(scheme: Scheme, extent: Extent) -> Self {
        Self { scheme, abstraction: Abstraction::new(extent) }
    }

    /// Appends the cells that the clause loaded in `clause` touches. A flat map's is one.
    pub fn cells(self, clause: &mut Abstractor, cells: &mut Vec<u64>) {
        match self.scheme {
            Scheme::Flat => cells.push(clause.cell(self.abstraction)),
            Scheme::Recursive => clause.subterm_cells(self.abstraction, true, cells),
            Scheme::Recurrent => clause.subterm_cells(self.abstraction, false, cells),
        }
    }
}

/// A short, stable name such as `top-2` or `recursive-top-1`.
impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scheme = match self.scheme {
            Scheme::Flat => "",
            Scheme::Recursive => "recursive-",
            Scheme::Recurrent => "recurrent-",
        };
        write!(f, "{scheme}{}", self.abstraction)
    }
}

/// The cells of one example under each of [`Candidate::ALL`]. Reuse it to avoid allocation.
#[derive(Clone, Debug, Default)]
pub struct AllCells {
    cells: Vec<u64>,
    bounds: Vec<usize>,
}

impl AllCells {
    /// Turns to the clause loaded in `clause`.
    pub fn fill(&mut self, clause: &mut Abstractor) -> &Self {
        self.cells.clear();
        self.cells.extend(clause.all_cells());
        self.bounds.clear();
        self.bounds.extend(0..=self.cells.len());
        for candidate in Candidate::NESTED {
            candidate.cells(clause, &mut self.cells);
            self.bounds.push(self.cells.len());
        }
        self
    }

    /// The cells under each of [`Candidate::ALL`], in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.bounds.windows(2).map(|bounds| &self.cells[bounds[0]..bounds[1]])
    }
}
