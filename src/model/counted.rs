//! The maps that count, kept current as proofs arrive.
//!
//! A problem whose proofs have changed is retracted and counted anew, so the counts are always those of
//! the present proofs, in whatever order they came.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::composite::HELD_OUT_NEGATIVES;
use super::lesson::{Lesson, thin};
use super::store::Store;
use crate::abstraction::Abstractor;
use crate::map::{AllCells, Bands, Candidate, Counts, Frozen, Table};

/// Bounds on memory: the most problems that are counted, and the most negatives of each.
const PROBLEMS: usize = 3000;
const NEGATIVES: usize = 48;

/// A table for each of [`Candidate::ALL`], over some problems.
pub struct Counted {
    tables: Vec<Table>,
    /// The digests of each problem's proofs.
    problems: BTreeSet<Vec<u64>>,
}

impl Default for Counted {
    fn default() -> Self {
        Self { tables: vec![Table::new(2); Candidate::ALL.len()], problems: BTreeSet::new() }
    }
}

impl Counted {
    /// Makes the counts those of `problems`.
    pub fn update(&mut self, store: &Store, problems: &[&[u64]]) -> anyhow::Result<()> {
        let wanted: BTreeSet<Vec<u64>> =
            problems.iter().take(PROBLEMS).map(|digests| digests.to_vec()).collect();
        // After an error the counts are of no set of problems, so they are put back only at the end.
        let mut before = std::mem::take(self);
        // A proof that has been forgotten cannot be retracted.
        if !store.holds(before.problems.difference(&wanted).flatten())? {
            before = Self::default();
        }
        let Self { mut tables, problems: counted } = before;
        let changed: Vec<&[u64]> =
            counted.symmetric_difference(&wanted).map(Vec::as_slice).collect();
        let study = |_, lesson: Lesson| {
            let mut abstractor = Abstractor::default();
            let examples = thin(lesson.examples(), NEGATIVES, |example| example.2).map(
                |(proof, number, positive)| {
                    let mut cells = AllCells::default();
                    cells.fill(abstractor.load(&proof.search.bank, proof.search.clause(number)));
                    (cells, usize::from(positive))
                },
            );
            examples.collect::<Vec<_>>()
        };
        Lesson::stream(store, &changed, study, |position, examples| {
            let change =
                if wanted.contains(changed[position]) { Table::add } else { Table::retract };
            tables.par_iter_mut().enumerate().for_each(|(candidate, table)| {
                for (cells, class) in &examples {
                    change(table, cells.iter().nth(candidate).unwrap_or_default(), *class);
                }
            });
        })?;
        *self = Self { tables, problems: wanted };
        Ok(())
    }

    /// Each map's ranking of a held-out lesson.
    pub fn rank(&self, lesson: &Lesson) -> Vec<Bands> {
        let (mut abstractor, mut cells) = (Abstractor::default(), AllCells::default());
        let mut answers = vec![Vec::new(); self.tables.len()];
        for (proof, number, positive) in
            thin(lesson.examples(), HELD_OUT_NEGATIVES, |example| example.2)
        {
            let cells =
                cells.fill(abstractor.load(&proof.search.bank, proof.search.clause(number)));
            for ((answers, table), cells) in answers.iter_mut().zip(&self.tables).zip(cells.iter())
            {
                answers.push((-table.log_odds(cells), positive));
            }
        }
        let bands = |mut answers: Vec<_>| {
            let mut bands = Bands::default();
            bands.add_search(&mut answers);
            bands
        };
        answers.into_iter().map(bands).collect()
    }

    pub fn cells(&self, candidate: usize) -> usize {
        self.tables[candidate].cells()
    }

    /// One map over the problems of both `self` and `other`.
    pub fn freeze_with(&self, other: &Self, candidate: usize) -> Frozen {
        let mut table = self.tables[candidate].clone();
        table.merge(&other.tables[candidate]);
        table.freeze()
    }
}
