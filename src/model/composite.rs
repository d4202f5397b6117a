//! The composite maps: boosted trees over the measures, one forest for each level of evidence.

use super::lesson::{Lesson, thin};
use super::snapshot::{Contestant, Map, SizeLimit};
use crate::abstraction::measure::{Memory, Row, WIDTH};
use crate::logic::Evidence;
use crate::map::boost::{Examples, Forest, Settings, UNIT};
use crate::map::{Bands, Rig};

/// The most negatives of a held-out problem that the candidates answer.
pub const HELD_OUT_NEGATIVES: usize = 300;

/// Rows are bounded by taking fewer negatives of each problem, down to this many, and then fewer problems.
const FEWEST_NEGATIVES: usize = 50;
/// Trees take no more problems once they have this many positives.
const ENOUGH_POSITIVES: usize = 600_000;

/// The most negatives, the trees and the rate of learning: for maps that guide provers, and for the others.
const MAIN_EFFORT: (usize, usize, f32) = (1_200_000, 144, 0.1);
const LESSER_EFFORT: (usize, usize, f32) = (150_000, 48, 0.25);
/// The held-out problems bring one more tree for this many.
const TREES_FOR_ONE_MORE: usize = 3;
/// One positive in this many is beyond the size limit, and one in this many beyond the cutoff.
const OVERSIZED_EVERY: usize = 200;
const CUT_OFF_EVERY: usize = 10;

/// The value that all but one in `every` of the sorted `values` stay within.
fn bound<T>(values: &[T], every: usize) -> Option<&T> {
    values.get(values.len() * (every - 1) / every)
}

/// A lesson's examples as rows, for each level of evidence: none where the lesson lacks it.
pub struct Rows {
    levels: [Vec<(Row, bool)>; 3],
    /// The literals and symbols of each positive.
    extents: Vec<[u32; 2]>,
}

impl Rows {
    pub fn new(lesson: &Lesson, memory: &Memory) -> Self {
        let extents = lesson.examples().filter(|example| example.2).map(|(proof, number, _)| {
            let clause = proof.search.clause(number);
            [clause.len() as u32, proof.search.bank.clause_size(clause)]
        });
        Self {
            levels: Evidence::ALL.map(|evidence| lesson.rows(evidence, memory)),
            extents: extents.collect(),
        }
    }

    /// How `forest` ranks them. Without the evidence that it needs, a map can only tie them all.
    pub fn rank(&self, evidence: Evidence, forest: &Forest) -> Bands {
        let known = &self.levels[evidence as usize];
        let asked = thin(
            if known.is_empty() { &self.levels[0] } else { known }.iter(),
            HELD_OUT_NEGATIVES,
            |row| row.1,
        );
        let score = |row: &Row| if known.is_empty() { 0.0 } else { score(forest, row) };
        let mut bands = Bands::default();
        bands.add_search(
            &mut asked.map(|(row, positive)| (score(row), *positive)).collect::<Vec<_>>(),
        );
        bands
    }
}

fn score(forest: &Forest, row: &Row) -> f32 {
    -f32::from(forest.margin(row)) / UNIT
}

/// The trees for one level of evidence, and their rows.
pub struct Composite {
    pub evidence: Evidence,
    pub forest: Forest,
    /// The most negatives of a problem.
    negatives: usize,
    /// One problem in this many is taken, and this many have been offered.
    stride: usize,
    offered: usize,
    positives: usize,
    extents: Vec<[u32; 2]>,
    /// Of the held-out positives.
    scores: Vec<f32>,
    pub settings: Settings,
    pub examples: Examples,
}

impl Composite {
    /// The `main` trees guide provers. The others only serve queries that lack evidence, and get less effort.
    pub fn new(evidence: Evidence, main: bool, problems: usize) -> Self {
        let (rows, trees, rate) = if main { MAIN_EFFORT } else { LESSER_EFFORT };
        let settings = Settings { trees, rate, damping: 50.0, ..Settings::default() };
        // Odd, so that it does not fall in step with the problems that are measured blind.
        let stride = (problems * FEWEST_NEGATIVES).div_ceil(rows) | 1;
        let negatives = rows * stride / problems.max(1);
        Self {
            evidence,
            forest: Forest::default(),
            negatives,
            stride,
            offered: 0,
            positives: 0,
            extents: Vec::new(),
            scores: Vec::new(),
            settings,
            examples: Examples::new(WIDTH),
        }
    }

    /// Adds one problem. Its two classes weigh the same, so that the trees learn to rank within a search and
    /// not to tell easy problems from hard ones.
    pub fn add(&mut self, rows: &Rows) {
        if self.positives >= ENOUGH_POSITIVES {
            return;
        }
        self.extents.extend(&rows.extents);
        let rows = &rows.levels[self.evidence as usize];
        self.offered += 1;
        if !self.offered.is_multiple_of(self.stride) {
            return;
        }
        let positives = rows.iter().filter(|row| row.1).count();
        self.positives += positives;
        let (positives, negatives) = (positives as f32, (rows.len() - positives) as f32);
        let (mass, kept) = ((positives * negatives).sqrt(), negatives.min(self.negatives as f32));
        for (row, positive) in thin(rows.iter(), self.negatives, |row| row.1).filter(|_| mass > 0.0)
        {
            self.examples.push(row, *positive, mass / if *positive { positives } else { kept });
        }
    }

    pub fn fit(&mut self) {
        self.forest.grow(&self.examples, &self.settings);
    }

    /// Adds a problem that the trees were [fitted](Self::fit) without.
    pub fn add_held_out(&mut self, rows: &Rows) {
        let positives = rows.levels[self.evidence as usize].iter().filter(|row| row.1);
        self.scores.extend(positives.map(|(row, _)| score(&self.forest, row)));
        self.add(rows);
    }

    /// Takes in the held-out problems: with a few more trees or, if they are `many`, from the start.
    pub fn finish(mut self, many: bool, rig: Rig) -> Contestant {
        self.scores.sort_by(f32::total_cmp);
        let undone = if many { std::mem::take(&mut self.forest).trees() } else { 0 };
        self.forest.grow(
            &self.examples,
            &Settings { trees: undone + self.settings.trees / TREES_FOR_ONE_MORE, ..self.settings },
        );
        let extent = SizeLimit([0, 1].map(|which| {
            self.extents.sort_unstable_by_key(|extent| extent[which]);
            bound(&self.extents, OVERSIZED_EVERY).map_or(u32::MAX, |extent| extent[which])
        }));
        Contestant {
            name: ["trees-clause", "trees-problem", "trees-derivation"][self.evidence as usize]
                .into(),
            needs: self.evidence,
            cells: self.forest.leaves(),
            rig,
            cutoff: bound(&self.scores, CUT_OFF_EVERY).map_or(f32::INFINITY, |&score| score),
            map: Some(Map::Trees(self.forest, extent)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_of_long_proofs_stop_at_the_bound() {
        let rows = Vec::from_iter((0..=ENOUGH_POSITIVES / 4).map(|row| ([0; WIDTH], row > 0)));
        let rows = Rows { levels: [rows, Vec::new(), Vec::new()], extents: Vec::new() };
        let mut composite = Composite::new(Evidence::Clause, true, 10);

        (0..10).for_each(|_| composite.add(&rows));

        assert_eq!(composite.examples.rows().len(), ENOUGH_POSITIVES + 4);
    }
}
