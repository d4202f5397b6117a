//! Options that several commands share.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, ensure};

use crate::model::{Model, Oracle, Status};
use crate::prover::{Kind, Problem, Prover};
use crate::training::{Setting, Slurm};

#[derive(clap::Args)]
pub struct ProverOptions {
    /// CPU seconds for each problem, of prover and oracle together [default: 10 for prove, otherwise 1]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub time: Option<Duration>,
    /// The prover
    #[arg(long, value_enum, default_value = "e")]
    prover: Kind,
    /// Use this binary in place of the one that `setup` built
    #[arg(long, value_name = "FILE")]
    prover_path: Option<PathBuf>,
    /// Options for the prover. With one that picks a strategy, such as --auto, only that strategy runs
    #[arg(last = true, value_name = "PROVER_OPTIONS")]
    pub options: Vec<OsString>,
}

impl ProverOptions {
    pub fn prover(&self) -> anyhow::Result<Prover> {
        let redirects = |option: &OsString| {
            option == "-o" || option.as_encoded_bytes().starts_with(b"--output-file")
        };
        ensure!(
            !self.options.iter().any(redirects),
            "termspace must see the prover's output; redirect standard output in place of --output-file"
        );
        let path = binary(self.prover, self.prover_path.as_deref())?;
        Ok(Prover { kind: self.prover, path, options: self.options.clone() })
    }
}

/// The binary at `path`, or else the one that `setup` built. A bare name that is no file here is sought on the PATH.
pub fn binary(kind: Kind, path: Option<&Path>) -> anyhow::Result<PathBuf> {
    let Some(path) = path else {
        return kind
            .installed()
            .map_err(|error| anyhow!("{error}, or name a binary with --prover-path"));
    };
    ensure!(
        path.is_file() || path.components().count() == 1,
        "there is no prover at {}",
        path.display()
    );
    Ok(if path.is_file() { Path::new(".").join(path) } else { path.into() })
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, from 0.001 to 10000000")
}

/// A file that is written only after a long run, by when a mistake would be costly.
pub fn destination(text: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(".").join(text);
    let fits = !path.is_dir() && path.parent().is_some_and(Path::is_dir);
    fits.then(|| text.into()).ok_or("expected a file in a folder that exists")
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

    /// The status of that oracle.
    pub fn status(&self, folder: Option<&Path>) -> anyhow::Result<Status> {
        let totals = folder.map(|folder| Model::open(folder)?.totals()).transpose()?;
        Ok(self.oracle(folder)?.status(totals.unwrap_or_default()))
    }
}

/// The runs of a command that makes many. A problem that cannot be read is reported and left out, and fails the
/// command at its end.
#[derive(clap::Args)]
pub struct Campaign {
    /// TPTP problems, or folders of .p and .tptp files
    #[arg(required = true, value_name = "PROBLEM_OR_DIR")]
    paths: Vec<PathBuf>,
    /// Provers at once, on each machine [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Run on Slurm, and pass work through this folder. The nodes must see it, the model, the problems and the binaries
    #[arg(long, value_name = "DIR")]
    slurm: Option<PathBuf>,
    /// The most tasks in a job array
    #[arg(long, value_name = "N", default_value = "16", requires = "slurm")]
    tasks: NonZero<usize>,
    /// An option for sbatch, such as --sbatch=--cpus-per-task=8. May be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "slurm")]
    sbatch: Vec<OsString>,
    #[command(flatten)]
    pub builtin: Builtin,
    #[command(flatten)]
    prover: ProverOptions,
}

impl Campaign {
    /// The problems, and whether all could be read.
    pub fn problems(&self) -> anyhow::Result<(Vec<Problem>, bool)> {
        let paths = Problem::find(&self.paths)?;
        let read = |path: &PathBuf| Problem::read(path).map_err(|error| super::warn(&error)).ok();
        let problems: Vec<_> = paths.iter().filter_map(read).collect();
        ensure!(!problems.is_empty(), "none of the problems can be read");
        ensure!(
            self.slurm.is_none() || problems.iter().all(Problem::is_stored),
            "on Slurm, each problem must be a file"
        );
        let all = problems.len() == paths.len();
        Ok((problems, all))
    }

    pub fn setting(&self, model: Option<&Path>) -> anyhow::Result<Setting> {
        Ok(Setting {
            prover: self.prover.prover()?,
            model: model.map(PathBuf::from),
            builtin: !self.builtin.no_builtin,
            limit: self.prover.time.unwrap_or(Duration::from_secs(1)),
            jobs: self.jobs.map(usize::from),
        })
    }

    pub fn cluster(&self) -> Option<Slurm> {
        let folder = self.slurm.clone()?;
        Some(Slurm { folder, tasks: self.tasks.get(), options: self.sbatch.clone() })
    }
}

/// A model, or the daemon that serves one.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Source {
    /// The model's folder [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// The socket of a running daemon
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
}
