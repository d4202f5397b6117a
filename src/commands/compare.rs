//! `termspace compare`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::options::{Builtin, Problems, ProverOptions};
use super::{exit_code, print_json, progress_bar, warn};
use crate::model::Model;
use crate::prover::Problem;
use crate::training::Comparison;

/// Run the stock prover and the guided one on each problem, in equal CPU time, and compare
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace compare unseen/ --model model --time 1")]
#[command(mut_arg("time", |time| time.default_value("1")))]
pub struct Arguments {
    #[command(flatten)]
    problems: Problems,
    /// The model's folder [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Print JSON, with every run
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
    #[command(flatten)]
    prover: ProverOptions,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // A damaged model fails here, or is mended here, and not in every run.
        self.builtin.oracle(self.model.as_deref())?;
        let store = self
            .model
            .as_deref()
            .map(|model| Model::open(model)?.existing_store())
            .transpose()?
            .flatten();
        let learned = store.map(|store| store.catalogue()).transpose()?.unwrap_or_default();
        let problems: Vec<_> = self
            .problems
            .read()?
            .into_iter()
            .map(|problem| (problem.clone(), learned.contains_key(&problem.key)))
            .collect();
        let (program, last) = (std::env::current_exe()?, self.prover.arguments()?);
        let command = |problem: &Problem, stock: bool| {
            let mut command = Command::new(&program);
            command.arg("prove").arg(Path::new(".").join(problem.file()));
            command
                .args(stock.then_some("--stock"))
                .args(self.builtin.no_builtin.then_some("--no-builtin"));
            command
                .args(
                    self.model
                        .iter()
                        .flat_map(|model| ["--model".into(), Path::new(".").join(model)]),
                )
                .args(&last);
            command
        };
        let progress = progress_bar(problems.len());
        let failed = |error| progress.suspend(|| warn(&error));
        let comparison = Comparison::run(
            &problems,
            self.prover.time,
            self.problems.jobs(),
            command,
            &progress,
            failed,
        )?;
        drop(progress);
        if self.json {
            print_json(&comparison)?
        } else {
            print(&comparison, self.prover.time.as_secs_f64())?
        }
        if comparison.learned > 0 {
            eprintln!(
                "termspace: the model has learned from {} of these problems, so the gain flatters it",
                comparison.learned
            );
        }
        Ok(exit_code(self.problems.all_well()))
    }
}

fn print(comparison: &Comparison, limit: f64) -> io::Result<()> {
    let Comparison { problems, stock, guided, gained, lost, stock_seconds, guided_seconds, .. } =
        comparison;
    let mut out = io::stdout();
    writeln!(out, "{problems} problems, {limit} s of CPU time each")?;
    writeln!(out, "stock   proved {stock:>5} in {stock_seconds:.1} s")?;
    writeln!(out, "guided  proved {guided:>5} in {guided_seconds:.1} s")?;
    writeln!(out, "gained {gained}, lost {lost}")?;
    match comparison.gain.zip(comparison.interval) {
        Some((gain, [low, high])) => {
            let [gain, low, high] = [gain, low, high].map(|share| share * 100.0);
            writeln!(out, "gain {gain:+.1}% (95% confidence interval {low:+.1}% to {high:+.1}%)")
        }
        None => writeln!(out, "gain undefined: stock proved nothing"),
    }
}
