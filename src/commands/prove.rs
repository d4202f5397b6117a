//! `termspace prove`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use super::exit_code;
use super::options::{Builtin, ProverOptions, seconds};
use crate::clock;
use crate::logic::Evidence;
use crate::model::{Model, Oracle};
use crate::prover::{Attempt, Problem, Schedule, Verdict};

/// Search for a proof, guided by a model, and print the prover's SZS status and proof
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termspace prove problem.p --model model --time 5\n  termspace prove -- --auto --cpu-limit=30 problem.p"
)]
pub struct Arguments {
    /// A TPTP problem, or - for standard input [default: the file among the prover's options, or standard input]
    #[arg(required_unless_present = "options")]
    problem: Option<PathBuf>,
    /// The model's folder, which is left unchanged [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Search without guidance
    #[arg(long)]
    stock: bool,
    /// Make the stock search, but score every clause as a guided one would
    #[arg(long, conflicts_with = "stock")]
    shadow: bool,
    #[command(flatten)]
    builtin: Builtin,
    #[command(flatten)]
    prover: ProverOptions,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut prover = self.prover.prover()?;
        // Programs that call a prover often ask it first what it is.
        if self.problem.is_none()
            && prover
                .options
                .iter()
                .any(|option| ["--version", "-V", "--help", "-h"].iter().any(|asks| option == asks))
        {
            return Ok(exit_code(
                Command::new(&prover.path).args(&prover.options).status()?.success(),
            ));
        }
        let problem =
            Problem::read(&self.problem.unwrap_or_else(|| take_problem(&mut prover.options)))?;
        let model = self.model.as_deref().filter(|_| !self.stock).map(Model::open).transpose()?;
        let snapshot = model.as_ref().map(Model::saved_snapshot).unwrap_or_default();
        let mut oracle = (!self.stock).then(|| Oracle::new(snapshot, !self.builtin.no_builtin));
        oracle = oracle.filter(|oracle| self.shadow || oracle.map(Evidence::Derivation).is_some());
        let (strategies, names) = (
            prover.strategies(problem.shape),
            model.map(|model| model.schedule(prover.kind.name())),
        );
        let guided = oracle.is_some() && !self.shadow;
        let schedule = Schedule::named(
            if guided { strategies } else { &strategies[..1] },
            &names.unwrap_or_default(),
        );
        oracle.iter_mut().for_each(|oracle| oracle.restraint = self.shadow.into());
        let attempt =
            Attempt { prover: &prover, problem: &problem, oracle: oracle.as_ref(), record: false };
        let limit = self
            .prover
            .time
            .or_else(|| cpu_limit(&prover.options))
            .unwrap_or(Duration::from_secs(10));
        let outcome =
            attempt.run(&schedule.slices(limit), limit.saturating_sub(clock::this_process()))?;
        io::stderr().write_all(&outcome.stderr)?;
        io::stdout().write_all(&outcome.stdout)?;
        Ok(exit_code(outcome.verdict == Verdict::Proved))
    }
}

/// Takes the problem out of a command line that was written for the prover.
fn take_problem(options: &mut Vec<OsString>) -> PathBuf {
    let is_problem = |option: &OsString| {
        let named = Path::new(option)
            .extension()
            .is_some_and(|extension| extension == "p" || extension == "tptp");
        option == "-"
            || (!option.as_encoded_bytes().starts_with(b"-")
                && (named || Path::new(option).exists()))
    };
    options.iter().rposition(is_problem).map_or("-".into(), |at| options.remove(at).into())
}

/// The time that E's own options allow.
fn cpu_limit(options: &[OsString]) -> Option<Duration> {
    let limit = |option: &OsString| {
        let (name, value) = option.to_str()?.split_once('=')?;
        seconds(value).ok().filter(|_| matches!(name, "--cpu-limit" | "--soft-cpu-limit"))
    };
    options.iter().filter_map(limit).max()
}
