//! `termspace prove`.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::exit_code;
use super::options::{Builtin, ProverOptions};
use crate::clock;
use crate::logic::Evidence;
use crate::model::Model;
use crate::prover::{Attempt, Problem, Schedule, Verdict, process};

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
        // Each search of a schedule reads the problem again, which a pipe does not allow.
        let mut copy = process::anonymous_file()?;
        let copied = PathBuf::from(format!("/proc/{}/fd/{}", std::process::id(), copy.as_raw_fd()));
        let problem = if self.problem == Path::new("-") {
            io::copy(&mut io::stdin(), &mut copy)?;
            Problem::read(&copied)
                .map_err(|error| {
                    anyhow::anyhow!("{error:#}")
                        .to_string()
                        .replace(&*copied.to_string_lossy(), "-")
                })
                .map_err(anyhow::Error::msg)?
        } else {
            Problem::read(&self.problem)?
        };

        let mut oracle =
            (!self.stock).then(|| self.builtin.saved_oracle(self.model.as_deref())).transpose()?;
        oracle = oracle.filter(|oracle| self.shadow || oracle.map(Evidence::Derivation).is_some());
        let schedule = match &mut oracle {
            Some(oracle) if self.shadow => {
                oracle.shadow = true;
                Schedule::stock(&*prover)
            }
            Some(_) => {
                let model = self.model.as_deref().map(Model::open).transpose()?;
                Schedule::named(
                    &*prover,
                    &model.map(|model| model.schedule(prover.name())).unwrap_or_default(),
                )
            }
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
