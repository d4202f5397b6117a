//! Many prover runs at once: training a model by proving, and comparing it with the stock prover.
//!
//! Comparisons and Slurm tasks start the running program again, so that must be `termspace`.

mod compare;
mod slurm;
mod task;
mod train;
mod trial;
mod tutor;

use std::path::PathBuf;
use std::time::Duration;

use dashmap::DashSet;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use compare::{Comparison, Pair, Side, first_against_last};
pub use slurm::Slurm;
pub use task::perform;
pub use train::{Round, Training, hold_out};
pub use trial::Trial;

use crate::prover::Prover;

/// What all the runs of a training or a comparison share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    /// Who searches.
    pub prover: Prover,
    /// The folder of the model that guides.
    pub model: Option<PathBuf>,
    /// Whether the built-in maps may guide.
    pub builtin: bool,
    /// CPU time for each problem.
    pub limit: Duration,
    /// Provers at once on a machine; `None` for one on each core.
    pub jobs: Option<usize>,
}

impl Setting {
    fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Maps `items` on threads of their own, which mostly wait for provers. The first error stops them.
    fn in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> anyhow::Result<T> + Sync + Send,
    ) -> anyhow::Result<Vec<T>> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs()).build()?;
        threads.install(|| items.par_iter().with_max_len(1).map(work).collect())
    }
}

/// Tells the user how runs are going.
pub struct Progress {
    /// Of the runs that are under way.
    pub bar: ProgressBar,
    said: DashSet<String>,
}

impl Progress {
    /// Shows it on `bar`, and warns on stderr.
    pub fn new(bar: ProgressBar) -> Self {
        Self { bar, said: DashSet::new() }
    }

    fn begin(&self, message: String, length: usize) {
        self.bar.reset();
        self.bar.set_message(message);
        self.bar.set_length(length as u64);
    }

    /// Reports what went wrong with a run, unless the same has been reported.
    fn warn(&self, complaint: impl std::fmt::Display) {
        if self.said.insert(format!("{complaint:#}")) {
            self.bar.suspend(|| eprintln!("termspace: {complaint:#}"));
        }
    }

    /// Reports our own lines among those that a run which gave a status wrote to stderr.
    fn pass_on(&self, stderr: &str) {
        stderr
            .lines()
            .filter_map(|line| line.strip_prefix("termspace: "))
            .for_each(|line| self.warn(line));
    }
}
