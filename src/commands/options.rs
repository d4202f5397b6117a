//! Options that several commands share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::ensure;

use crate::model::{Model, Oracle};
use crate::prover::e::{self, E};
use crate::prover::{Problem, Prover};

/// The provers that can be guided.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ProverKind {
    E,
}

#[derive(clap::Args)]
pub struct ProverOptions {
    /// CPU seconds for each problem, of prover and oracle together
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    pub time: Duration,
    /// The prover
    #[arg(long, value_enum, default_value = "e")]
    prover: ProverKind,
    /// Use this binary in place of the one that `setup` built
    #[arg(long, value_name = "FILE")]
    prover_path: Option<PathBuf>,
    /// Options for the prover. With one that picks a strategy, such as --auto-schedule, only that strategy runs
    #[arg(last = true, value_name = "PROVER_OPTIONS")]
    options: Vec<OsString>,
}

impl ProverOptions {
    fn path(&self) -> anyhow::Result<PathBuf> {
        let Some(path) = &self.prover_path else { return e::installed() };
        // A bare name that is no file here is sought on the PATH.
        ensure!(
            path.is_file() || path.components().count() == 1,
            "there is no prover at {}",
            path.display()
        );
        Ok(if path.is_file() { Path::new(".").join(path) } else { path.clone() })
    }

    pub fn prover(&self) -> anyhow::Result<Box<dyn Prover>> {
        match self.prover {
            ProverKind::E => Ok(Box::new(E { path: self.path()?, options: self.options.clone() })),
        }
    }

    /// The same options, as the last arguments of another command.
    pub fn arguments(&self) -> anyhow::Result<Vec<OsString>> {
        let (time, name) = (self.time.as_secs_f64().to_string(), self.prover()?.name());
        let own = ["--time", &time, "--prover", name, "--prover-path"].map(OsString::from);
        Ok(own
            .into_iter()
            .chain([self.path()?.into(), "--".into()])
            .chain(self.options.clone())
            .collect())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.001 to 10000000")
}

#[derive(clap::Args)]
pub struct Builtin {
    /// Leave out the built-in model, so that an empty model is the stock search
    #[arg(long)]
    pub no_builtin: bool,
}

impl Builtin {
    /// The oracle of all the proofs in the model in `folder`, unless a learner is still taking them in.
    pub fn oracle(&self, folder: Option<&Path>) -> anyhow::Result<Oracle> {
        let model = folder.map(Model::open).transpose()?;
        let snapshot =
            model.map(|model| model.catch_up().and_then(|()| model.snapshot())).transpose()?;
        Ok(Oracle::new(snapshot.unwrap_or_default(), !self.no_builtin))
    }
}

/// The problems of a command that runs many. One that cannot be read is reported and left out, and fails the command at its end.
#[derive(clap::Args)]
pub struct Problems {
    /// TPTP problems, or folders of them
    #[arg(required = true, value_name = "PROBLEM_OR_DIR")]
    paths: Vec<PathBuf>,
    /// Provers at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZero<usize>>,
    #[arg(skip)]
    failed: AtomicBool,
}

impl Problems {
    pub fn read(&self) -> anyhow::Result<Vec<Problem>> {
        let paths = Problem::find(&self.paths)?;
        let problems: Vec<_> = paths
            .iter()
            .filter_map(|path| Problem::read(path).map_err(|error| self.fail(&error)).ok())
            .collect();
        ensure!(!problems.is_empty(), "none of the problems can be read");
        Ok(problems)
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    fn fail(&self, error: &anyhow::Error) {
        super::warn(error);
        self.failed.store(true, Ordering::Relaxed);
    }

    pub fn all_well(&self) -> bool {
        !self.failed.load(Ordering::Relaxed)
    }
}

/// A model, or the daemon that serves one.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Source {
    /// The model's folder
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// The socket of a running daemon
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
}
