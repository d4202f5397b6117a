//! `termspace learn`.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;

use super::options::Builtin;
use super::query::initial_clauses;
use super::{exit_code, print_json, progress_bar};
use crate::logs::{self, Log};
use crate::model::{Model, ProblemKey, Record};
use crate::prover::Problem;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let expand = |path: &PathBuf| {
            if path == Path::new("-") { Ok(vec![path.clone()]) } else { crate::files_under(path) }
        };
        let files = self.paths.iter().map(expand).collect::<Result<Vec<_>, _>>()?.concat();
        let paths = self
            .problem
            .as_ref()
            .map(|path| Problem::find(std::slice::from_ref(path)))
            .transpose()?;
        let problems =
            Vec::from_iter(paths.into_iter().flatten().map(|path| (path, OnceCell::new())));
        let model = Model::create(&self.model)?;
        let _enrolment = model.enrol()?;
        let (mut store, progress, mut learned) = (model.store()?, progress_bar(files.len()), 0);
        for file in progress.wrap_iter(files.iter()) {
            let mut report = Report { file: file.to_string_lossy().into(), ..Report::default() };
            match self.read(file, &problems) {
                Ok((log, record)) => {
                    store.add(&record, &report.file)?;
                    (report.positives, report.negatives, learned) =
                        (log.positives, log.negatives, learned + 1);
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
                "learned from {learned} of {} logs; active map {active}",
                files.len()
            )?;
        }
        Ok(exit_code(learned > 0))
    }

    /// `problems` holds each problem once it has been read, which a pipe allows only once.
    fn read(
        &self,
        file: &Path,
        problems: &[(PathBuf, OnceCell<Problem>)],
    ) -> anyhow::Result<(Log, Record)> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let stem =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let named = match &self.problem {
            Some(folder) if folder.is_dir() => {
                let matching = problems.iter().filter(|(path, _)| name.contains(&stem(path)));
                let missing = || {
                    format!(
                        "no problem in {} has a name that is part of this one",
                        folder.display()
                    )
                };
                Some(matching.max_by_key(|(path, _)| stem(path).len()).with_context(missing)?)
            }
            _ => problems.first(),
        };
        let problem = match named {
            Some((path, cell)) if cell.get().is_none() => {
                Problem::read(path).map(|problem| Some(cell.get_or_init(|| problem)))?
            }
            _ => named.and_then(|(_, cell)| cell.get()),
        };
        let initial = problem.map(initial_clauses).transpose()?;
        let input: Box<dyn io::Read> = if file == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(file)?)
        };
        let log = logs::read(input, initial.as_deref())?;
        let key = problem
            .map(|problem| problem.key)
            .or(log.identity.map(|known| ProblemKey(known.problem)));
        let mut record =
            Record::new(&log.proof, key.unwrap_or_else(|| ProblemKey::of(&log.proof)))?;
        record.digest = log
            .identity
            .filter(|known| known.problem == record.problem.0)
            .map_or(record.digest, |known| known.digest);
        Ok((log, record))
    }
}

fn print(Report { file, positives, negatives, reason }: &Report) -> io::Result<()> {
    match reason {
        Some(reason) => writeln!(io::stdout(), "{file}: skipped: {reason}"),
        None => writeln!(io::stdout(), "{file}: {positives} positives, {negatives} negatives"),
    }
}
