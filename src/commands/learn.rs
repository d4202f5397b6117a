//! `termspace learn`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use super::options::Builtin;
use super::proved::Proved;
use super::{exit_code, print_json, progress_bar};
use crate::logs::{self, Log};
use crate::model::{Model, ProblemKey, Record, source_of};

/// Learn from provers' logs. One that holds no whole proof is skipped, with the reason
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace learn logs/ --model model --problem problems/")]
pub struct Arguments {
    /// Logs, plain or gzipped, or folders of them, or - for standard input
    #[arg(required = true, value_name = "LOG_OR_DIR")]
    paths: Vec<PathBuf>,
    /// The model's folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    /// The problem that was proved, or a folder in which each log's problem has a name that the log's contains
    #[arg(long, value_name = "FILE_OR_DIR")]
    problem: Option<PathBuf>,
    /// Print a line of JSON for each log, once it is safely stored
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
}

#[derive(Default, Serialize)]
struct Report {
    file: String,
    positives: usize,
    negatives: usize,
    /// Whether the model did not have the proof yet.
    new: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let expand = |path: &PathBuf| {
            if path == Path::new("-") { Ok(vec![path.clone()]) } else { crate::files::under(path) }
        };
        let files = self.paths.iter().map(expand).collect::<Result<Vec<_>, _>>()?.concat();
        let proved = self.problem.as_deref().map(Proved::at).transpose()?;
        let model = Model::create(&self.model)?;
        let _enrolment = model.enrol()?;
        let mut store = model.store()?;
        let progress = progress_bar(files.len());
        let (mut learned, mut new) = (0, 0);
        for file in progress.wrap_iter(files.iter()) {
            let mut report = Report { file: file.to_string_lossy().into(), ..Report::default() };
            match read(file, proved.as_ref()) {
                Ok((log, record)) => {
                    report.new = store.add(&record, &source_of(file))?;
                    (report.positives, report.negatives) = (log.positives, log.negatives);
                    learned += 1;
                    new += usize::from(report.new);
                }
                Err(reason) => report.reason = Some(format!("{reason:#}")),
            }
            progress
                .suspend(|| if self.json { print_json(&report) } else { Ok(print(&report)?) })?;
        }
        progress.set_message("refitting");
        model.refit(&store)?;
        drop(progress);
        if !self.json {
            let active =
                self.builtin.oracle(Some(&self.model))?.name(crate::logic::Evidence::Derivation);
            writeln!(
                io::stdout(),
                "learned from {learned} of {} logs; active map {active}; new proofs: {new}",
                files.len()
            )?;
        }
        Ok(exit_code(learned > 0))
    }
}

fn read(file: &Path, proved: Option<&Proved>) -> anyhow::Result<(Log, Record)> {
    let problem = proved.map(|proved| proved.by(file)).transpose()?;
    let input: Box<dyn io::Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let log = logs::read_with(input, &|| problem.map_or(Ok(&[]), |problem| problem.clauses()))?;
    let key = problem.map(|problem| problem.key_for(&log.proof)).transpose()?;
    let key = key.or(log.identity.map(|known| ProblemKey(known.problem)));
    let mut record = Record::new(&log.proof, key.unwrap_or_else(|| ProblemKey::of(&log.proof)))?;
    if let Some(known) = log.identity.filter(|known| known.problem == record.problem.0) {
        record.digest = known.digest;
    }
    Ok((log, record))
}

fn print(Report { file, positives, negatives, reason, .. }: &Report) -> io::Result<()> {
    match reason {
        Some(reason) => writeln!(io::stdout(), "{file}: skipped: {reason}"),
        None => writeln!(io::stdout(), "{file}: {positives} positives, {negatives} negatives"),
    }
}
