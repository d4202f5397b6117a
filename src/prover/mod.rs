//! Running provers: guided or stock, within a limit on the CPU time of prover and oracle together.

mod attempt;
pub mod e;
mod problem;
pub mod process;
mod schedule;
mod spawn;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub use attempt::{Attempt, Outcome, Verdict};
pub use problem::Problem;
pub use schedule::{Schedule, Slice};

/// A way for a prover to search, apart from its choice of clauses.
#[derive(Debug, PartialEq, Eq)]
pub struct Strategy {
    /// As the store and a schedule name it. A strategy whose options change needs a new name.
    pub name: &'static str,
    /// The prover's options, separated by spaces.
    pub options: &'static str,
}

/// A prover that attaches to the daemon at `$TERMSPACE_SOCKET` and prints an SZS status.
pub trait Prover: Sync {
    /// As `--prover` names it.
    fn name(&self) -> &'static str;

    /// What a guided search can run, in the order for a model that has no schedule of its own. The
    /// first is the stock search. If the user's options settle the strategy, there is only that.
    fn strategies(&self) -> &'static [Strategy];

    /// The command that searches for a proof of the problem in `file`. The caller enforces `limit`.
    fn command(&self, file: &Path, strategy: &Strategy, limit: Duration) -> Command;
}
