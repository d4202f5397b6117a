//! `termspace prove`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use super::exit_code;
use super::options::{Builtin, ProverOptions};
use crate::clock;
use crate::logic::Evidence;
use crate::model::{Model, Oracle};
use crate::prover::{Attempt, Problem, Schedule, Verdict};

/// Search for a proof, guided by a model, and print the prover's SZS status and proof
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace prove problem.p --model model --time 5")]
pub struct Arguments {
    /// A TPTP problem, or - for standard input
    problem: PathBuf,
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
        let prover = self.prover.prover()?;
        let problem = Problem::read(&self.problem)?;
        let model = self.model.as_deref().filter(|_| !self.stock).map(Model::open).transpose()?;
        let snapshot = model.as_ref().map(Model::saved_snapshot).unwrap_or_default();
        let mut oracle = (!self.stock).then(|| Oracle::new(snapshot, !self.builtin.no_builtin));
        oracle = oracle.filter(|oracle| self.shadow || oracle.map(Evidence::Derivation).is_some());
        let schedule = match &mut oracle {
            Some(oracle) if self.shadow => {
                oracle.shadow = true;
                Schedule::stock(&*prover)
            }
            Some(_) => Schedule::named(
                &*prover,
                &model.map(|model| model.schedule(prover.name())).unwrap_or_default(),
            ),
            None => Schedule::stock(&*prover),
        };
        let attempt = Attempt {
            prover: &*prover,
            problem: &problem,
            oracle: oracle.map(Arc::new),
            record: false,
        };
        let limit = self.prover.time;
        let outcome =
            attempt.run(&schedule.slices(limit), limit.saturating_sub(clock::this_process()))?;
        io::stderr().write_all(&outcome.stderr)?;
        io::stdout().write_all(&outcome.stdout)?;
        Ok(exit_code(outcome.verdict == Verdict::Proved))
    }
}
