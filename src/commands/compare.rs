//! `termspace compare`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::{Campaign, destination};
use super::{exit_code, print_json, progress_bar};
use crate::model::Model;
use crate::report::{Report, Sides};
use crate::training::{Comparison, Progress, Trial};

/// Run the stock prover and the guided one on each problem, in equal CPU time, and compare
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termspace compare unseen/ --model model --time 1 --report unseen.html"
)]
pub struct Arguments {
    /// The model's folder [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Also write an HTML report
    #[arg(long, value_name = "FILE", value_parser = destination)]
    report: Option<PathBuf>,
    /// Print JSON, with every run
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    campaign: Campaign,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let model = self.model.as_deref();
        // A damaged model fails here, or is mended here, and not in every run.
        let status = self.campaign.builtin.status(model)?;
        let setting = self.campaign.setting(model)?;
        let limit = setting.limit.as_secs_f64();
        let (problems, all_read) = self.campaign.problems()?;
        let cluster = self.campaign.cluster();
        let trial = Trial { setting: &setting, problems: &problems, cluster: cluster.as_ref() };
        let comparison = trial.run(None, &Progress::new(progress_bar(problems.len())))?;
        if self.json {
            print_json(&comparison)?
        } else {
            print(&comparison, limit)?
        }
        warn_if_learned(&comparison);
        if let Some(path) = &self.report {
            let store = Model::store_at(model)?;
            let runs = store.map(|store| store.runs(setting.prover.kind.name())).transpose()?;
            let name =
                model.map_or("The built-in model".into(), |model| model.display().to_string());
            let report = Report {
                title: &format!("{name} against the stock prover"),
                limit,
                comparison: &comparison,
                sides: Sides::StockAndGuided,
                runs: &runs.unwrap_or_default(),
                rounds: &[],
                status: &status,
            };
            report.save(path)?;
        }
        Ok(exit_code(all_read))
    }
}

pub fn warn_if_learned(Comparison { learned, .. }: &Comparison) {
    if *learned > 0 {
        eprintln!(
            "termspace: the model has learned from {learned} of these problems, so the gain flatters it"
        );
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
    writeln!(out, "{}", comparison.show_gain())
}
