//! `termspace classify`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde_json::json;

use crate::classify::{Classifier, Criterion, Evaluation, Examples, Options, cross_validate, test};

/// Learn to classify terms, and measure how well each map does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace classify terms.tsv --folds 10 --rules")]
#[command(group = clap::ArgGroup::new("tested").required(true))]
pub struct Arguments {
    /// Lines of class, tab, term.
    data: PathBuf,
    /// Cross-validate with K folds.
    #[arg(long, value_name = "K", group = "tested", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// Learn from all of DATA, and test on this file.
    #[arg(long, value_name = "DATA", group = "tested")]
    test: Option<PathBuf>,
    /// How the map is chosen.
    #[arg(long, value_enum, default_value_t)]
    criterion: Criterion,
    /// Also compare integers as numbers: adjacent, less, between.
    #[arg(long)]
    background: bool,
    /// Write the class given to each tested row, a line each.
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Also print the chosen map as rules, learned from all of DATA.
    #[arg(long)]
    rules: bool,
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

impl Arguments {
    /// Runs the command.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let options = Options { criterion: self.criterion, background: self.background };
        let examples = read(&self.data)?;
        warn_of_lone_classes(&self.data, &examples);
        let evaluation = match &self.test {
            Some(path) => test(&examples, &read_tested(path, &examples)?, options),
            None => {
                let (folds, rows) = (self.folds.unwrap_or(2) as usize, examples.terms().len());
                let data = self.data.display();
                ensure!(folds <= rows, "{data}: {folds} folds need as many examples, found {rows}");
                cross_validate(&examples, folds, options)
            }
        };
        if let Some(path) = &self.predictions {
            let line = |&class: &usize| format!("{}\n", examples.classes()[class]);
            fs::write(path, evaluation.predictions.iter().map(line).collect::<String>())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let rules = self
            .rules
            .then(|| Classifier::with_learner(&examples, options, evaluation.chosen).rules());
        let report =
            if self.json { as_json(&evaluation, rules) } else { as_text(&evaluation, rules) };
        std::io::stdout().write_all(report.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn read(path: &Path) -> anyhow::Result<Examples> {
    let text = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Examples::parse(text).with_context(|| path.display().to_string())
}

/// Such a class is mostly a slip of the keyboard, or a header that was taken for a row.
fn warn_of_lone_classes(path: &Path, examples: &Examples) {
    let counted = examples.classes().iter().zip(examples.counts());
    let lone: Vec<_> = counted.filter(|&(_, count)| count == 1).collect();
    if let [(class, _), others @ ..] = &lone[..] {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(", as do {} more", others.len())
        };
        eprintln!("termspace: {}: the class `{class}` has only one example{more}", path.display());
    }
}

fn read_tested(path: &Path, examples: &Examples) -> anyhow::Result<Examples> {
    let tested = read(path)?;
    if let Some(class) = tested.classes().iter().find(|class| examples.number(class).is_none()) {
        let path = path.display();
        eprintln!(
            "termspace: {path}: no training example has the class `{class}`; its rows count as wrong"
        );
    }
    Ok(tested)
}

fn as_json(evaluation: &Evaluation, rules: Option<String>) -> String {
    let maps = evaluation.maps.iter().map(|(learner, rig, score)| {
        json!({"name": learner.to_string(), "rig": rig, "accuracy": score.accuracy()})
    });
    let mut report = json!({
        "chosen": evaluation.chosen.to_string(),
        "accuracy": evaluation.score.accuracy(),
        "maps": maps.collect::<Vec<_>>(),
    });
    if let Some(rules) = rules {
        report["rules"] = rules.lines().collect();
    }
    format!("{report}\n")
}

fn as_text(evaluation: &Evaluation, rules: Option<String>) -> String {
    let mut maps: Vec<_> = evaluation.maps.iter().collect();
    maps.sort_by_key(|&&(_, rig, _)| std::cmp::Reverse(rig));
    let mut text = format!("{:<22}{:>9}  accuracy\n", "map", "RIG");
    for (learner, rig, score) in maps {
        text += &format!("{:<22}{rig:>9.4}  {score}\n", learner.to_string());
    }
    text += &format!("\nchosen: {}\naccuracy: {}\n", evaluation.chosen, evaluation.score);
    text + &rules.map_or(String::new(), |rules| format!("\n{rules}"))
}
