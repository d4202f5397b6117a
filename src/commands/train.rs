//! `termspace train`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::options::{Campaign, destination};
use super::{exit_code, print_json, progress_bar, warn};
use crate::model::Model;
use crate::report::{Report, Sides};
use crate::training::{Progress, Round, Training, first_against_last, hold_out};

/// Prove problems, learn from the proofs, and repeat. After an interruption the same command resumes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termspace train problems/ --model model --time 1 --rounds 6 --hold-out 0.2"
)]
pub struct Arguments {
    /// The model's folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    /// How many times to prove and learn
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    rounds: u32,
    /// Never learn from about this share of the problems, and report the gain on them after each round
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    hold_out: f64,
    /// Where to write the HTML report [default: report.html in the model's folder]
    #[arg(long, value_name = "FILE", value_parser = destination)]
    report: Option<PathBuf>,
    /// Print a line of JSON for each round
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    campaign: Campaign,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("expected a share below 1, such as 0.2")
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (setting, cluster) =
            (self.campaign.setting(Some(&self.model))?, self.campaign.cluster());
        let (problems, mut all_well) = self.campaign.problems()?;
        let (held_out, problems) = hold_out(problems, self.hold_out);
        ensure!(
            !problems.is_empty() && (self.hold_out == 0.0 || !held_out.is_empty()),
            "there are too few problems to hold out that share"
        );
        let training = Training {
            setting: &setting,
            problems: &problems,
            held_out: &held_out,
            rounds: self.rounds,
            cluster: cluster.as_ref(),
        };
        let (progress, mut rounds) = (Progress::new(progress_bar(problems.len())), Vec::new());
        training.run(&progress, |round| {
            progress
                .bar
                .suspend(|| if self.json { print_json(&round) } else { Ok(print(&round)?) })?;
            rounds.push(round);
            let runs = Model::open(&self.model)?.store()?.runs(setting.prover.kind.name())?;
            let (comparison, sides, subject) =
                match rounds.last().and_then(|round| round.held_out.clone()) {
                    Some(comparison) => (comparison, Sides::StockAndGuided, "held-out"),
                    None => (first_against_last(&problems, &runs), Sides::FirstAndLast, "training"),
                };
            let report = Report {
                title: &format!("{} on its {subject} problems", self.model.display()),
                limit: setting.limit.as_secs_f64(),
                comparison: &comparison,
                sides,
                runs: &runs,
                rounds: &rounds,
                status: &self.campaign.builtin.status(Some(&self.model))?,
            };
            let saved =
                report.save(self.report.as_ref().unwrap_or(&self.model.join("report.html")));
            // That is no reason to stop training.
            all_well &= saved.map_err(|error| progress.bar.suspend(|| warn(&error))).is_ok();
            Ok(())
        })?;
        Ok(exit_code(all_well))
    }
}

fn print(
    Round { round, proved, ever_proved, problems, active, held_out }: &Round,
) -> io::Result<()> {
    let mut out = io::stdout();
    writeln!(
        out,
        "round {round}: proved {proved} of {problems} ({ever_proved} in any round); active map {active}"
    )?;
    let Some(comparison) = held_out else { return Ok(()) };
    let (problems, stock, guided) = (comparison.problems, comparison.stock, comparison.guided);
    writeln!(
        out,
        "  of {problems} held out: stock {stock}, guided {guided}, {}",
        comparison.show_gain()
    )?;
    super::compare::warn_if_learned(comparison);
    Ok(())
}
