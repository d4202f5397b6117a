//! Stock against guided, problem by problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize, Serializer};

use crate::model::Run;
use crate::prover::Problem;

const RESAMPLES: usize = 2000;

/// One run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Side {
    /// Whether it found a proof within the limit.
    pub proved: bool,
    /// Its CPU time.
    pub seconds: f64,
}

/// Both runs on one problem.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// The problem's file.
    #[serde(serialize_with = "lossily")]
    pub problem: PathBuf,
    /// Whether the model holds a proof of it, which makes the comparison unfair.
    pub learned: bool,
    /// The unguided run.
    pub stock: Side,
    /// The guided one.
    pub guided: Side,
}

/// The runs, and what they add up to.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// How many were tried.
    pub problems: usize,
    /// Problems that the stock prover proved.
    pub stock: usize,
    /// Problems that the guided one proved.
    pub guided: usize,
    /// Proved only with guidance.
    pub gained: usize,
    /// Proved only without.
    pub lost: usize,
    /// `guided / stock - 1`; `None` if stock proved nothing.
    pub gain: Option<f64>,
    /// A 95% interval for the gain, from a bootstrap over the problems with their runs kept in pairs.
    pub interval: Option<[f64; 2]>,
    /// CPU time of all stock runs.
    pub stock_seconds: f64,
    /// CPU time of all guided runs.
    pub guided_seconds: f64,
    /// Problems that the model has learned from.
    pub learned: usize,
    /// Every problem's runs.
    pub runs: Vec<Pair>,
}

impl Comparison {
    /// Sums up `runs`.
    pub fn of(runs: Vec<Pair>) -> Self {
        let count = |test: fn(&Pair) -> bool| runs.iter().filter(|pair| test(pair)).count();
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let resampled = (0..RESAMPLES)
            .filter_map(|_| gain(runs.iter().filter_map(|_| runs.choose(&mut random))));
        let mut gains: Vec<f64> = resampled.collect();
        gains.sort_by(f64::total_cmp);
        Self {
            problems: runs.len(),
            stock: count(|pair| pair.stock.proved),
            guided: count(|pair| pair.guided.proved),
            gained: count(|pair| pair.guided.proved && !pair.stock.proved),
            lost: count(|pair| pair.stock.proved && !pair.guided.proved),
            gain: gain(runs.iter()),
            interval: (!gains.is_empty())
                .then(|| [gains[gains.len() / 40], gains[gains.len() - 1 - gains.len() / 40]]),
            stock_seconds: runs.iter().map(|pair| pair.stock.seconds).sum(),
            guided_seconds: runs.iter().map(|pair| pair.guided.seconds).sum(),
            learned: count(|pair| pair.learned),
            runs,
        }
    }

    /// The gain and its interval, in words.
    pub fn show_gain(&self) -> String {
        let Some((gain, [low, high])) = self.gain.zip(self.interval) else {
            return "gain undefined: stock proved nothing".into();
        };
        let [gain, low, high] = [gain, low, high].map(|share| share * 100.0);
        format!("gain {gain:+.1}% (95% confidence interval {low:+.1}% to {high:+.1}%)")
    }
}

/// Each problem's first round in `runs` as the stock side, and its last as the guided one. The time of a round is
/// that of its quickest proof.
pub fn first_against_last(problems: &[Problem], runs: &[Run]) -> Comparison {
    let mut quickest = BTreeMap::<_, BTreeMap<_, Side>>::new();
    for &Run { problem, round, seconds, proved, .. } in runs {
        let side = quickest.entry(problem).or_default().entry(round).or_default();
        if proved && (!side.proved || seconds < side.seconds) {
            *side = Side { proved, seconds };
        }
    }
    let pairs = problems.iter().filter_map(|problem| {
        let rounds = quickest.get(&problem.key)?;
        let (stock, guided) = (*rounds.first_key_value()?.1, *rounds.last_key_value()?.1);
        Some(Pair { problem: problem.path.clone(), learned: false, stock, guided })
    });
    Comparison::of(pairs.collect())
}

fn lossily<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

fn gain<'a>(runs: impl Iterator<Item = &'a Pair>) -> Option<f64> {
    let (stock, guided) = runs.fold((0.0, 0.0), |(stock, guided), pair| {
        (stock + f64::from(pair.stock.proved), guided + f64::from(pair.guided.proved))
    });
    (stock > 0.0).then(|| guided / stock - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comparison(both: usize, gained: usize, lost: usize) -> Comparison {
        let side = |proved| Side { proved, seconds: 1.0 };
        let kinds = [(both, true, true), (gained, false, true), (lost, true, false)];
        let pair = |stock, guided| Pair {
            problem: "p".into(),
            learned: false,
            stock: side(stock),
            guided: side(guided),
        };
        Comparison::of(
            kinds
                .into_iter()
                .flat_map(|(count, stock, guided)| vec![pair(stock, guided); count])
                .collect(),
        )
    }

    #[test]
    fn the_interval_is_paired() {
        assert_eq!(comparison(100, 0, 0).interval, Some([0.0, 0.0]));

        let [low, high] = comparison(100, 20, 20).interval.unwrap();
        assert!(low < -0.05 && high > 0.05);

        let clear = comparison(200, 50, 0);
        assert_eq!(clear.gain, Some(0.25));
        assert!(clear.interval.unwrap()[0] > 0.15);
    }

    #[test]
    fn there_is_no_gain_over_nothing() {
        assert_eq!(comparison(0, 5, 0).gain, None);
    }
}
