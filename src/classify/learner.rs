//! The candidates for classifying, and what each of them learns.

use std::fmt;

use super::Criterion;
use crate::abstraction::relation::{Column, Vocabulary};
use crate::abstraction::{Abstraction, Abstractor, unit_clause};
use crate::logic::{Bank, Term};
use crate::map::rules::Rule;
use crate::map::tree::{Splitting, Tree};
use crate::map::{AllCells, Candidate, Counts, Table};

/// A way to learn a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learner {
    /// Rules with exceptions, over relations between subterms.
    Rules,
    /// Counts for the cells of the candidate at this position in [`Candidate::ALL`].
    Counting(usize),
    /// A tree with multi-way splits.
    Tree(Splitting),
}

impl Learner {
    /// The candidates under a criterion. Where they tie, the earlier is the simpler.
    pub fn all(criterion: Criterion) -> Vec<Self> {
        let counting = (0..Candidate::ALL.len()).map(Self::Counting);
        let trees = [Splitting::Rig, Splitting::Gain].map(Self::Tree);
        match criterion {
            Criterion::Paper => counting.take(Abstraction::IN_PAPER).collect(),
            Criterion::HeldOut => [Self::Rules].into_iter().chain(counting).chain(trees).collect(),
        }
    }
}

/// A short, stable name.
impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rules => f.write_str("rules"),
            Self::Counting(candidate) => Candidate::ALL[*candidate].fmt(f),
            Self::Tree(Splitting::Rig) => f.write_str("tree-rig"),
            Self::Tree(Splitting::Gain) => f.write_str("tree-gain"),
        }
    }
}

/// Terms as every candidate sees them, a row each.
#[derive(Debug)]
pub(super) struct Sheet {
    pub columns: Vec<Column>,
    /// For each of [`Candidate::ALL`], the cells of all rows, and where each row's begin and end.
    cells: Vec<(Vec<u64>, Vec<u32>)>,
}

impl Sheet {
    pub fn new(vocabulary: &Vocabulary, bank: &Bank, terms: &[Term]) -> Self {
        let (mut abstractor, mut all) = (Abstractor::default(), AllCells::default());
        let mut cells = vec![(Vec::new(), vec![0]); Candidate::ALL.len()];
        for &term in terms {
            all.fill(abstractor.load(bank, &unit_clause(term)));
            for ((cells, bounds), own) in cells.iter_mut().zip(all.iter()) {
                cells.extend_from_slice(own);
                bounds.push(cells.len() as u32);
            }
        }
        Self { columns: vocabulary.columns(bank, terms), cells }
    }

    pub fn cells(&self, candidate: usize, row: usize) -> &[u64] {
        let (cells, bounds) = &self.cells[candidate];
        &cells[bounds[row] as usize..bounds[row + 1] as usize]
    }
}

/// What a [`Learner`] has learned.
#[derive(Debug)]
pub(super) enum Model {
    Rules(Rule),
    Counting(usize, Table),
    Tree(Tree),
}

impl Model {
    pub fn predict(&self, sheet: &Sheet, row: usize) -> usize {
        match self {
            Self::Rules(rule) => rule.predict(&sheet.columns, row),
            Self::Counting(candidate, table) => table.predict(sheet.cells(*candidate, row)),
            Self::Tree(tree) => tree.predict(&sheet.columns, row),
        }
    }
}
