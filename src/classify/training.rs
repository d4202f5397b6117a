//! Learning from some rows of a set of examples, and choosing the learner from those rows alone.

use std::sync::OnceLock;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::learner::{Model, Sheet};
use super::{Criterion, Examples, Learner, Options};
use crate::abstraction::relation::Vocabulary;
use crate::map::rules::Truths;
use crate::map::tree::Tree;
use crate::map::{Choice, Confusion, Information, Rig, Table, choose};

/// The choice holds out each of this many parts of its rows in turn.
const PARTS: usize = 10;
/// It stops early once each candidate has given this many answers.
const ENOUGH_ANSWERS: usize = 3000;

/// Examples in the forms that the learners read. Nothing here depends on more than one example's class.
#[derive(Debug)]
pub(super) struct Training<'a> {
    pub examples: &'a Examples,
    pub vocabulary: Vocabulary,
    pub sheet: Sheet,
    pub learners: Vec<Learner>,
    /// All rows, class by class, and within a class shuffled by a fixed seed.
    pub rows: Vec<usize>,
    criterion: Criterion,
    truths: OnceLock<Truths>,
}

/// Deals `rows` round into `parts` hands, and returns all but one hand, and that one.
pub(super) fn hold_out(rows: &[usize], part: usize, parts: usize) -> (Vec<usize>, Vec<usize>) {
    let hand = |held| {
        let dealt = rows.iter().enumerate().filter(|(at, _)| (at % parts == part) == held);
        dealt.map(|(_, &row)| row).collect()
    };
    (hand(false), hand(true))
}

impl<'a> Training<'a> {
    pub fn new(examples: &'a Examples, Options { criterion, background }: Options) -> Self {
        assert!(!examples.terms().is_empty(), "learning needs an example");
        let vocabulary = Vocabulary::new(&examples.bank, examples.terms(), background);
        let sheet = Sheet::new(&vocabulary, &examples.bank, examples.terms());
        let mut rows: Vec<_> = (0..examples.terms().len()).collect();
        rows.shuffle(&mut Pcg64::seed_from_u64(0));
        rows.sort_by_key(|&row| examples.labels()[row]);
        let (learners, truths) = (Learner::all(criterion), OnceLock::new());
        Self { examples, vocabulary, sheet, learners, rows, criterion, truths }
    }

    pub fn fit(&self, learner: Learner, rows: &[usize]) -> Model {
        let (labels, classes) = (self.examples.labels(), self.examples.classes().len());
        let columns = &self.sheet.columns;
        match learner {
            Learner::Rules => {
                let prepare =
                    || Truths::new(&self.vocabulary.conditions(columns), columns, labels, classes);
                Model::Rules(self.truths.get_or_init(prepare).learn(rows))
            }
            Learner::Counting(candidate) => Model::Counting(candidate, self.count(candidate, rows)),
            Learner::Tree(by) => Model::Tree(Tree::learn(by, columns, labels, classes, rows)),
        }
    }

    fn count(&self, candidate: usize, rows: &[usize]) -> Table {
        let mut table = Table::new(self.examples.classes().len());
        for &row in rows {
            table.add(self.sheet.cells(candidate, row), self.examples.labels()[row]);
        }
        table
    }

    /// The position of the chosen learner, and the RIG of each. If none beats chance, the first.
    pub fn choose(&self, rows: &[usize]) -> (usize, Vec<Rig>) {
        let Choice { best, rigs } = match self.criterion {
            Criterion::Paper => {
                let tables =
                    (0..self.learners.len()).into_par_iter().map(|at| self.count(at, rows));
                let rig = |table: Table| Information::of(table.iter().map(|cell| cell.1)).rig();
                Choice::among(tables.map(rig).collect())
            }
            Criterion::HeldOut => {
                let parts =
                    (ENOUGH_ANSWERS * PARTS).div_ceil(rows.len()).min(PARTS).min(rows.len());
                let splits: Vec<_> = (0..parts).map(|part| hold_out(rows, part, PARTS)).collect();
                let answers =
                    self.learners.par_iter().map(|&learner| self.answers(learner, &splits));
                choose(answers.collect::<Vec<_>>())
            }
        };
        (best.unwrap_or(0), rigs)
    }

    fn answers(&self, learner: Learner, splits: &[(Vec<usize>, Vec<usize>)]) -> Confusion {
        let mut answers = Confusion::new(self.examples.classes().len());
        for (learned, held_out) in splits {
            let model = self.fit(learner, learned);
            for &row in held_out {
                answers.add(model.predict(&self.sheet, row), self.examples.labels()[row]);
            }
        }
        answers
    }
}
