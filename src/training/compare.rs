//! Stock against guided, problem by problem.
//!
//! Each run is a process of its own, and its time is what the kernel charged that process and all its
//! children. So the oracle's start-up is counted, and nothing can be left out by mistake.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::in_parallel;
use crate::prover::{Problem, Verdict, process};

const RESAMPLES: usize = 2000;

/// One run.
#[derive(Clone, Copy, Debug, Serialize)]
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
    /// Runs `command(problem, stock)` both ways on each problem. `failed` hears of each run that ends
    /// without a status, which counts as no proof.
    pub fn run(
        problems: &[(Problem, bool)],
        limit: Duration,
        jobs: usize,
        command: impl Fn(&Problem, bool) -> Command + Sync + Send,
        progress: &ProgressBar,
        failed: impl Fn(anyhow::Error) + Sync + Send,
    ) -> anyhow::Result<Self> {
        let answered = AtomicBool::new(false);
        let side = |problem: &Problem, stock: bool| {
            // The command keeps to the limit itself; this one only guards against its failing to.
            let finished = process::run(
                &command(problem, stock),
                None,
                limit * 2 + Duration::from_secs(5),
                None,
            )?;
            let verdict = Verdict::of(&finished.stdout);
            answered.fetch_or(verdict.is_some(), Ordering::Relaxed);
            if verdict.is_none() {
                failed(anyhow!(
                    "{}",
                    String::from_utf8_lossy(&finished.stderr)
                        .trim()
                        .trim_start_matches("termspace: ")
                ));
            }
            anyhow::Ok(Side {
                proved: verdict == Some(Verdict::Proved) && finished.time <= limit,
                seconds: finished.time.as_secs_f64(),
            })
        };
        progress.set_length(problems.len() as u64);
        let pairs = in_parallel(problems, jobs, |(problem, learned)| {
            let pair = Pair {
                problem: problem.path.clone(),
                learned: *learned,
                stock: side(problem, true)?,
                guided: side(problem, false)?,
            };
            progress.inc(1);
            Ok(pair)
        })?;
        ensure!(answered.into_inner(), "the prover failed on every problem");
        Ok(Self::of(pairs))
    }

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
