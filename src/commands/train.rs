//! `termspace train`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::{Builtin, Problems, ProverOptions};
use super::{exit_code, print_json, progress_bar, warn};
use crate::model::Model;
use crate::training::{Round, Training};

/// Prove problems, learn from the proofs, and repeat. After an interruption the same command resumes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace train problems/ --model model --time 1 --rounds 6")]
#[command(mut_arg("time", |time| time.default_value("1")))]
pub struct Arguments {
    #[command(flatten)]
    problems: Problems,
    /// The model's folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    /// How many times to prove and learn
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    rounds: u32,
    /// Print a line of JSON for each round
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
    #[command(flatten)]
    prover: ProverOptions,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (prover, problems) = (self.prover.prover()?, self.problems.read()?);
        let training = Training {
            model: &Model::create(&self.model)?,
            prover: &*prover,
            problems: &problems,
            limit: self.prover.time,
            rounds: self.rounds,
            jobs: self.problems.jobs(),
            builtin: !self.builtin.no_builtin,
        };
        let progress = progress_bar(problems.len());
        let report = |summary: Round| {
            let Round { round, proved, ever_proved, problems, active } = &summary;
            let line = format!(
                "round {round}: proved {proved} of {problems} ({ever_proved} in any round); active map {active}"
            );
            if self.json {
                print_json(&summary)
            } else {
                Ok(writeln!(std::io::stdout(), "{line}")?)
            }
        };
        training.run(
            &progress,
            |error| progress.suspend(|| warn(&error)),
            |round| progress.suspend(|| report(round)),
        )?;
        Ok(exit_code(self.problems.all_well()))
    }
}
