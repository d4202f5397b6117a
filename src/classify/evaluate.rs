//! Measures every candidate, and the choice among them, on examples that took no part in learning.

use std::cmp::Reverse;
use std::fmt;

use rayon::prelude::*;

use super::learner::Sheet;
use super::training::{Training, hold_out};
use super::{Examples, Learner, Options};
use crate::map::Rig;

/// How one map, or the choice of a map, fared.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// For each fold, the right answers and all answers.
    folds: Vec<(usize, usize)>,
}

impl Score {
    /// The share of right answers, from 0 to 1.
    pub fn accuracy(&self) -> f64 {
        let (right, all) = self.folds.iter().fold((0, 0), |sum, n| (sum.0 + n.0, sum.1 + n.1));
        right as f64 / all.max(1) as f64
    }

    /// The sample standard deviation of the folds' accuracies; 0 for a single fold.
    pub fn deviation(&self) -> f64 {
        let mean = self.accuracy();
        let squares =
            self.folds.iter().map(|&(right, all)| (right as f64 / all as f64 - mean).powi(2));
        (squares.sum::<f64>() / (self.folds.len().max(2) - 1) as f64).sqrt()
    }
}

/// The accuracy in percent and, if there are several folds, its deviation.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2}%", 100.0 * self.accuracy())?;
        if self.folds.len() > 1 { write!(f, " ± {:.2}", 100.0 * self.deviation()) } else { Ok(()) }
    }
}

/// The outcome of [`cross_validate`] or [`test()`].
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The learner chosen most often.
    pub chosen: Learner,
    /// How the choice fared, made anew in each fold.
    pub score: Score,
    /// Each candidate, with the RIG by which it was judged (the median of the folds) and how it fared.
    pub maps: Vec<(Learner, Rig, Score)>,
    /// The class given to each tested example, as a position in the training examples' classes.
    pub predictions: Vec<usize>,
}

/// Tests each example once, with maps learned and chosen on the other folds. Each fold has its share
/// of every class. There must be at least two folds, and no more than there are examples.
pub fn cross_validate(examples: &Examples, folds: usize, options: Options) -> Evaluation {
    assert!((2..=examples.terms().len()).contains(&folds), "a fold would be empty");
    let training = Training::new(examples, options);
    let labels: Vec<_> = examples.labels().iter().copied().map(Some).collect();
    let splits = (0..folds).map(|fold| hold_out(&training.rows, fold, folds));
    evaluate(&training, &training.sheet, &labels, splits)
}

/// Learns and chooses on `examples`, of which there must be one, and tests on `tested`. A tested
/// example of a class that was never seen counts as a wrong answer.
pub fn test(examples: &Examples, tested: &Examples, options: Options) -> Evaluation {
    let training = Training::new(examples, options);
    let sheet = Sheet::new(&training.vocabulary, &tested.bank, tested.terms());
    let labels: Vec<_> =
        tested.labels().iter().map(|&label| examples.number(&tested.classes()[label])).collect();
    evaluate(&training, &sheet, &labels, [(training.rows.clone(), (0..labels.len()).collect())])
}

/// Each split is some rows of `training` to learn from, and some of `sheet` to test.
fn evaluate(
    training: &Training,
    sheet: &Sheet,
    labels: &[Option<usize>],
    splits: impl IntoIterator<Item = (Vec<usize>, Vec<usize>)>,
) -> Evaluation {
    let learners = &training.learners;
    let mut maps = vec![(Vec::new(), Score::default()); learners.len()];
    let (mut score, mut wins) = (Score::default(), vec![0; learners.len()]);
    let mut predictions = vec![0; labels.len()];
    for (learned, tested) in splits {
        let (chosen, rigs) = training.choose(&learned);
        let answer = |&learner| {
            let model = training.fit(learner, &learned);
            tested.iter().map(|&row| model.predict(sheet, row)).collect()
        };
        let answers: Vec<Vec<usize>> = learners.par_iter().map(answer).collect();
        let tally = |answers: &[usize]| {
            let right =
                tested.iter().zip(answers).filter(|&(&row, &class)| labels[row] == Some(class));
            (right.count(), tested.len())
        };
        for ((map, rig), answers) in maps.iter_mut().zip(rigs).zip(&answers) {
            map.0.push(rig);
            map.1.folds.push(tally(answers));
        }
        wins[chosen] += 1;
        score.folds.push(tally(&answers[chosen]));
        tested.iter().zip(&answers[chosen]).for_each(|(&row, &class)| predictions[row] = class);
    }
    let chosen = (0..learners.len()).min_by_key(|&at| Reverse(wins[at])).unwrap_or(0);
    let maps = learners.iter().zip(maps).map(|(&learner, (mut rigs, score))| {
        rigs.sort_unstable();
        (learner, rigs[(rigs.len() - 1) / 2], score)
    });
    Evaluation { chosen: learners[chosen], score, maps: maps.collect(), predictions }
}
