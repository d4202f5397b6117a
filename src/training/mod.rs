//! Many prover runs at once: training a model by proving, and comparing it with the stock prover.

mod compare;
mod train;

use rayon::prelude::*;

pub use compare::{Comparison, Pair, Side};
pub use train::{Round, Training};

/// Maps `items` on `jobs` threads of their own, which mostly wait for provers. The first error stops them.
fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    jobs: usize,
    work: impl Fn(&I) -> anyhow::Result<T> + Sync + Send,
) -> anyhow::Result<Vec<T>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .build()?
        .install(|| items.par_iter().with_max_len(1).map(work).collect())
}
