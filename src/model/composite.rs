//! The composite maps: boosted trees over the measures, one forest for each level of evidence.

use std::collections::BTreeMap;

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
/// Once the trees have this many positives, a problem may add only one for every few negatives that it may.
const ENOUGH_POSITIVES: usize = 300_000;
const NEGATIVES_FOR_A_POSITIVE: usize = 4;

/// The most negatives, the trees and the rate of learning: for maps that guide provers, and for the others.
const MAIN_EFFORT: (usize, usize, f32) = (1_200_000, 144, 0.1);
const LESSER_EFFORT: (usize, usize, f32) = (150_000, 48, 0.25);
/// The held-out problems bring one more tree for this many.
const TREES_FOR_ONE_MORE: usize = 3;
/// One positive in this many is beyond the size limit, and one in this many beyond the cutoff.
const OVERSIZED_EVERY: usize = 200;
const CUT_OFF_EVERY: usize = 10;

/// The value that all but one in `every` of the sorted `values` stay within.
fn bound<T>(mut values: impl Iterator<Item = T> + Clone, every: usize) -> Option<T> {
    values.nth(values.clone().count() * (every - 1) / every)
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
    /// How many positives have each number of literals, and of symbols.
    extents: [BTreeMap<u32, usize>; 2],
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
            extents: Default::default(),
            scores: Vec::new(),
            settings,
            examples: Examples::new(WIDTH),
        }
    }

    /// Adds one problem. Its two classes weigh the same, so that the trees learn to rank within a search and
    /// not to tell easy problems from hard ones.
    pub fn add(&mut self, rows: &Rows) {
        for extent in &rows.extents {
            self.extents
                .iter_mut()
                .zip(extent)
                .for_each(|(counts, &size)| *counts.entry(size).or_default() += 1);
        }
        let rows = &rows.levels[self.evidence as usize];
        self.offered += 1;
        if !self.offered.is_multiple_of(self.stride) {
            return;
        }
        let positives = rows.iter().filter(|row| row.1).count();
        let negatives = rows.len() - positives;
        let room = ENOUGH_POSITIVES
            .saturating_sub(self.positives)
            .max(self.negatives / NEGATIVES_FOR_A_POSITIVE);
        let kept = [negatives.min(self.negatives), positives.min(room)];
        let mass = (positives as f32 * negatives as f32).sqrt();
        let taken = thin(thin(rows.iter(), self.negatives, |row| row.1), room, |row| !row.1);
        for (row, positive) in taken.filter(|_| mass > 0.0) {
            self.examples.push(row, *positive, mass / kept[usize::from(*positive)] as f32);
        }
        self.positives += kept[1];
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
        let extent = SizeLimit(self.extents.map(|counts| {
            let sizes = counts.iter().flat_map(|(&size, &count)| std::iter::repeat_n(size, count));
            bound(sizes, OVERSIZED_EVERY).unwrap_or(u32::MAX)
        }));
        Contestant {
            name: ["trees-clause", "trees-problem", "trees-derivation"][self.evidence as usize]
                .into(),
            needs: self.evidence,
            cells: self.forest.leaves(),
            rig,
            cutoff: bound(self.scores.iter(), CUT_OFF_EVERY).map_or(f32::INFINITY, |&score| score),
            map: Some(Map::Trees(self.forest, extent)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_proofs_are_thinned_and_every_problem_keeps_its_weight() {
        let rows = Vec::from_iter((0..1040).map(|row| ([0; WIDTH], row >= 40)));
        let rows = Rows { levels: [rows, Vec::new(), Vec::new()], extents: Vec::new() };
        let mut composite = Composite::new(Evidence::Clause, true, 10_000);

        (0..400).for_each(|_| composite.add(&rows));

        let class = |class| {
            let rows = composite.examples.rows().filter(|row| row.1 == class);
            let (count, weight) =
                rows.fold((0, 0.0), |(count, sum), row| (count + 1, sum + f64::from(row.2)));
            (count, weight.round())
        };
        assert_eq!(class(false), (400 * 40, 400.0 * 200.0));
        assert_eq!(class(true), (300 * 1000 + 100 * 30, 400.0 * 200.0));
    }
}
