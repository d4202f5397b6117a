//! `termspace prove`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::ensure;

use super::options::{Builtin, ProverOptions};
use super::{drop_in, exit_code};
use crate::clock;
use crate::logic::Evidence;
use crate::model::{Model, Oracle};
use crate::prover::{Attempt, Problem, Schedule, Verdict};

const USUAL_LIMIT: Duration = Duration::from_secs(10);

/// Search for a proof, guided by a model, and print the prover's SZS status and proof
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termspace prove problem.p --model model --time 5\n  termspace prove -- --auto --cpu-limit=30 problem.p"
)]
pub struct Arguments {
    /// A TPTP problem, or - for standard input [default: the file among the prover's options, or standard input]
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
        if self.problem.is_none() && drop_in::asks_about_prover(&prover.options) {
            let status = Command::new(&prover.path).args(&prover.options).status()?;
            return Ok(exit_code(status.success()));
        }
        let path = self.problem.unwrap_or_else(|| drop_in::take_problem(&mut prover.options));
        ensure!(
            path != Path::new("-") || !io::stdin().is_terminal(),
            "name a problem, or pipe one in"
        );
        let limit = self.prover.time.or_else(|| drop_in::cpu_limit(&prover.options));
        let (problem, limit) = (Problem::read(&path)?, limit.unwrap_or(USUAL_LIMIT));

        let model = self.model.as_deref().filter(|_| !self.stock).map(Model::open).transpose()?;
        let snapshot = model.as_ref().map(Model::saved_snapshot).unwrap_or_default();
        let mut oracle = (!self.stock).then(|| Oracle::new(snapshot, !self.builtin.no_builtin));
        oracle = oracle.filter(|oracle| self.shadow || oracle.map(Evidence::Derivation).is_some());
        let mut strategies = prover.strategies(problem.shape);
        if self.shadow || oracle.is_none() {
            strategies = &strategies[..1];
            oracle.iter_mut().for_each(|oracle| oracle.restraint = 1.0);
        }
        let order = model.map(|model| model.schedule(prover.kind.name())).unwrap_or_default();
        let slices = Schedule::named(strategies, &order).slices(limit);

        let attempt =
            Attempt { prover: &prover, problem: &problem, oracle: oracle.as_ref(), record: false };
        let outcome = attempt.run(&slices, limit.saturating_sub(clock::this_process()))?;
        io::stderr().write_all(&outcome.stderr)?;
        io::stdout().write_all(&outcome.stdout)?;
        Ok(exit_code(outcome.verdict == Verdict::Proved))
    }
}
