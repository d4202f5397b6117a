//! Scores the clauses of one search. This is the hot path: it takes no lock, and allocates only to grow.
//!
//! A score is minus the log-odds that the clause is in the proof, in steps of 1/1024, plus less than one
//! step that grows with the clause's size. So lower is better, and ties go to the smaller clause.

use std::ops::Range;
use std::sync::Arc;

use super::lesson::LARGEST_CLAUSE;
use super::oracle::{Advice, Oracle};
use super::snapshot::Map;
use crate::abstraction::Abstractor;
use crate::abstraction::measure::{Measurer, WIDTH};
use crate::logic::{Evidence, Search};
use crate::map::Counts;
use crate::map::boost::{Block, LANES, Padded, UNIT};

/// Holds one oracle from the start of a search to its end, so that its scores stay comparable.
pub struct Scorer {
    oracle: Arc<Oracle>,
    work: Work,
}

struct Work {
    measurer: Measurer,
    /// Rows that wait for the trees, and the last one's position and evidence.
    rows: Box<[Padded; LANES]>,
    last: usize,
    evidence: Evidence,
    block: Block,
    abstractor: Abstractor,
    cells: Vec<u64>,
}

impl Scorer {
    /// Takes in the initial clauses of `search`, which may be none.
    pub fn new(oracle: Arc<Oracle>, search: &Search) -> Self {
        let measurer = Measurer::new(search, Evidence::Derivation, oracle.memory());
        let (block, abstractor, cells) = Default::default();
        Self {
            oracle,
            work: Work {
                measurer,
                rows: Box::new([[0; 256]; LANES]),
                last: 0,
                evidence: Evidence::Clause,
                block,
                abstractor,
                cells,
            },
        }
    }

    /// What the prover should do with the scores.
    pub fn advice(&self) -> Advice {
        self.oracle.advice(self.work.measurer.familiarity())
    }

    /// Appends the scores of these clauses of `search`. Every clause, the initial ones too, must be scored
    /// once and in order, because children inherit measures from their parents.
    pub fn score(&mut self, search: &Search, clauses: Range<usize>, scores: &mut Vec<f32>) {
        let maps = Evidence::ALL.map(|evidence| self.oracle.map(evidence));
        score(&mut self.work, &self.oracle, maps, search, clauses, scores);
    }

    /// Like [`score`](Self::score), for clauses that matter only as parents.
    pub fn pass(&mut self, search: &Search, clauses: Range<usize>) {
        score(&mut self.work, &self.oracle, [None; 3], search, clauses, &mut Vec::new());
    }

    /// The evidence for the last clause that was scored, and its measures.
    pub(super) fn last_measured(&self) -> (Evidence, &[u8]) {
        (self.work.evidence, &self.work.rows[self.work.last][..WIDTH])
    }

    /// Forgets all but the first `terms` terms, after the bank was rewound to as many.
    pub fn rewind(&mut self, terms: usize) {
        self.work.measurer.rewind(terms);
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn score(
    work: &mut Work,
    oracle: &Oracle,
    maps: [Option<&Map>; 3],
    search: &Search,
    clauses: Range<usize>,
    scores: &mut Vec<f32>,
) {
    for first in clauses.clone().step_by(LANES) {
        let (start, mut levels) = (scores.len(), [Evidence::Clause; LANES]);
        for (lane, position) in (first..clauses.end.min(first + LANES)).enumerate() {
            let row = work.rows[lane].first_chunk_mut().expect("a row has at most 256 cells");
            levels[lane] = work.measurer.next(search, position, oracle.memory(), row);
            (work.last, work.evidence) = (lane, levels[lane]);
            let clause = search.clause(position);
            let size = search.bank.clause_size(clause);
            let mut score = size as f32 / (size as f32 + 64.0) / UNIT;
            match maps[levels[lane] as usize] {
                Some(Map::Counts(candidate, counts)) => {
                    work.cells.clear();
                    if size <= LARGEST_CLAUSE {
                        candidate
                            .cells(work.abstractor.load(&search.bank, clause), &mut work.cells);
                    }
                    score -= (counts.log_odds(&work.cells) * UNIT).round() / UNIT;
                }
                Some(Map::Trees(_, extent)) => score += extent.penalty([clause.len() as u32, size]),
                None => {}
            }
            scores.push(score);
        }
        let (scores, mut lane) = (&mut scores[start..], 0);
        for alike in levels[..scores.len()].chunk_by(|a, b| a == b) {
            let lanes = lane..lane + alike.len();
            lane = lanes.end;
            if let Some(Map::Trees(forest, _)) = maps[alike[0] as usize] {
                let margins = forest.margins(&work.rows[lanes.clone()], WIDTH, &mut work.block);
                scores[lanes]
                    .iter_mut()
                    .zip(margins)
                    .for_each(|(score, margin)| *score -= f32::from(margin) / UNIT);
            }
        }
    }
}
