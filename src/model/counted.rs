//! The maps that count.
//!
//! A refit counts afresh. Their tables would be most of a daemon's memory, and keeping them would save a refit little.

use rayon::prelude::*;

use super::composite::HELD_OUT_NEGATIVES;
use super::lesson::{Lesson, thin};
use super::snapshot::{Contestant, Map};
use super::store::Store;
use crate::abstraction::Abstractor;
use crate::logic::Evidence;
use crate::map::{AllCells, Bands, Candidate, Choice, Counts, Rig, Table};

/// Bounds on memory: the most problems that are counted, and the most negatives of each.
const PROBLEMS: usize = 3000;
const NEGATIVES: usize = 48;

/// A table for each of [`Candidate::ALL`], over some problems.
pub struct Counted {
    tables: Vec<Table>,
}

impl Counted {
    /// The counts of the first of `problems`.
    pub fn new(store: &Store, problems: &[&[u64]]) -> anyhow::Result<Self> {
        let mut counted = Self { tables: vec![Table::new(2); Candidate::ALL.len()] };
        counted.add(store, &problems[..problems.len().min(PROBLEMS)])?;
        Ok(counted)
    }

    fn add(&mut self, store: &Store, problems: &[&[u64]]) -> anyhow::Result<()> {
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
        Lesson::stream(store, problems, study, |_, examples| {
            self.tables.par_iter_mut().enumerate().for_each(|(candidate, table)| {
                for (cells, class) in &examples {
                    table.add(cells.iter().nth(candidate).unwrap_or_default(), *class);
                }
            });
        })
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

    /// Takes in the `held_out` problems, on which the maps had these `rigs`. Only the best map is kept.
    pub fn finish(
        mut self,
        store: &Store,
        held_out: &[&[u64]],
        rigs: Vec<Rig>,
    ) -> anyhow::Result<Vec<Contestant>> {
        let cells = Vec::from_iter(self.tables.iter().map(Table::cells));
        self.add(store, held_out)?;
        let Choice { best, rigs } = Choice::among(rigs);
        let contestant = |(number, candidate): (usize, Candidate)| Contestant {
            name: candidate.to_string(),
            needs: Evidence::Clause,
            cells: cells[number],
            rig: rigs[number],
            cutoff: f32::INFINITY,
            map: (Some(number) == best)
                .then(|| Map::Counts(candidate, self.tables[number].freeze())),
        };
        Ok(Candidate::ALL.into_iter().enumerate().map(contestant).collect())
    }
}
