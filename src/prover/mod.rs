//! Running provers: guided or stock, within a limit on the CPU time of prover and oracle together.
//!
//! All that is particular to one prover is behind [`Driver`]. `docs/clients.md` tells how to add one.

mod attempt;
mod e;
mod install;
mod problem;
pub mod process;
mod schedule;
mod spawn;
mod vampire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use attempt::{Attempt, Outcome, Verdict};
pub use e::clausify;
pub use problem::{Problem, Shape};
pub use schedule::{Schedule, Slice};

/// Megabytes that each prover may use, unless the user's options say otherwise.
const MEMORY_LIMIT: u32 = 8192;

/// The provers that can be guided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Kind {
    /// E, built with the plugin
    E,
    /// Vampire, unchanged
    Vampire,
}

impl Kind {
    /// Every prover.
    pub const ALL: [Self; 2] = [Self::E, Self::Vampire];

    /// What is particular to it.
    pub fn driver(self) -> &'static dyn Driver {
        match self {
            Self::E => &e::E,
            Self::Vampire => &vampire::Vampire,
        }
    }

    /// As `--prover` names it.
    pub fn name(self) -> &'static str {
        self.driver().name()
    }
}

/// A prover that can be made to attach to the daemon at `$TERMSPACE_SOCKET`, and prints an SZS status.
pub trait Driver: Sync {
    /// As `--prover` names it.
    fn name(&self) -> &'static str;

    /// The usual name of its binary.
    fn binary(&self) -> &'static str;

    /// Builds the tree `source`, or else a published one, under `home`, unless that has been done. Returns
    /// the binary.
    fn build(&self, source: Option<&Path>, home: &Path) -> anyhow::Result<PathBuf>;

    /// What a guided search can run on problems of this shape, in the order for a model that has no schedule
    /// of its own. The first has the options of the stock search.
    fn strategies(&self, shape: Shape) -> &'static [Strategy];

    /// Whether this option of the user's settles the strategy.
    fn chooses_strategy(&self, option: &[u8]) -> bool;

    /// The command for one search.
    fn command(&self, launch: &Launch) -> anyhow::Result<Command>;

    /// The SZS status of a search that ended in good order with this output, which has none.
    fn implied_status(&self, _output: &[u8]) -> Option<&'static str> {
        None
    }
}

/// A way for a prover to search, apart from the scores of its clauses.
#[derive(Debug, PartialEq)]
pub struct Strategy {
    /// As the store and a schedule name it. A strategy that changes needs a new name.
    pub name: &'static str,
    /// The prover's options, separated by spaces.
    pub options: &'static str,
    /// How much of the trust in the map it passes on, from 0 to 1.
    pub lead: f32,
    /// Whether it gets a slice in any schedule of several, however little it added in training.
    pub insures: bool,
}

impl Strategy {
    const fn new(name: &'static str, options: &'static str) -> Self {
        Self { name, options, lead: 1.0, insures: false }
    }

    const fn led(self, lead: f32) -> Self {
        Self { lead, ..self }
    }

    const fn insuring(self) -> Self {
        Self { insures: true, ..self }
    }
}

/// What a daemon has to do with a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guidance {
    /// There is none.
    None,
    /// It hears of every clause, and the search is the prover's own.
    Watching,
    /// It takes part in the picks.
    Leading,
}

/// One search that is to be started.
pub struct Launch<'a> {
    /// Who searches.
    pub prover: &'a Prover,
    /// The problem. Its name does not start with a dash.
    pub file: &'a Path,
    /// How.
    pub strategy: &'a Strategy,
    /// With what help.
    pub guidance: Guidance,
    /// The CPU time that it has. The caller enforces it.
    pub limit: Duration,
}

/// A prover's binary, and the user's options for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prover {
    /// Which prover it is.
    pub kind: Kind,
    /// The binary.
    pub path: PathBuf,
    /// They come last, so they override ours.
    pub options: Vec<OsString>,
}

impl Prover {
    /// Its [strategies](Driver::strategies) or, if the user's options settle the strategy, only that.
    pub fn strategies(&self, shape: Shape) -> &'static [Strategy] {
        const GIVEN: &[Strategy] = &[Strategy::new("given", "")];
        let driver = self.kind.driver();
        let chosen =
            self.options.iter().any(|option| driver.chooses_strategy(option.as_encoded_bytes()));
        if chosen { GIVEN } else { driver.strategies(shape) }
    }
}
