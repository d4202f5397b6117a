//! Many prover runs at once: training a model by proving, and comparing it with the stock prover.

mod compare;
mod slurm;
mod task;
mod train;
mod trial;
mod tutor;

use std::path::PathBuf;
use std::time::Duration;

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use compare::{Comparison, Pair, Side};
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
#[derive(Clone)]
pub struct Progress(pub ProgressBar);

impl Progress {
    fn begin(&self, message: String, length: usize) {
        self.0.reset();
        self.0.set_message(message);
        self.0.set_length(length as u64);
    }

    /// Reports a run that failed, and counts as no proof.
    fn warn(&self, complaint: impl std::fmt::Display) {
        self.0.suspend(|| eprintln!("termspace: {complaint:#}"));
    }
}
