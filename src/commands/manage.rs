//! `termspace list`, `forget`, `export` and `merge`: the proofs of a model.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::print_json;
use crate::logs::{self, Identity};
use crate::model::{Entry, Model, source_of};
use crate::prover::{Problem, Schedule};

/// Some proofs of a model.
#[derive(clap::Args)]
struct Selection {
    /// A proof's id, its problem's id, its source or a folder of sources as `list` shows them, or a problem's file
    #[arg(value_name = "WHICH")]
    which: Vec<PathBuf>,
    /// The model's folder
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
}

/// How a command tells what it did.
#[derive(clap::Args)]
struct Receipt {
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

impl Receipt {
    /// `done` names what happened to `count` proofs.
    fn print(&self, done: &str, count: usize, model: &Path) -> anyhow::Result<ExitCode> {
        let (proofs, _) = Model::open(model)?.totals()?;
        if self.json {
            print_json(&serde_json::json!({done: count, "proofs": proofs}))?;
        } else {
            writeln!(io::stdout(), "proofs {done}: {count}; in the model: {proofs}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn id(number: u64) -> String {
    format!("{number:016x}")
}

/// Whether `source` is `path` or lies under it.
fn is_under(source: &Path, path: &Path) -> bool {
    // `.` and `/` would fit every proof, and are too easily typed.
    let named = path.components().any(|part| matches!(part, Component::Normal(_)));
    named && (source.starts_with(path) || source.starts_with(source_of(path)))
}

impl Selection {
    /// All proofs, if none is named. A name that fits none is an error.
    fn entries(&self) -> anyhow::Result<Vec<Entry>> {
        let store = Model::store_at(Some(&self.model))?;
        let all = store.map(|store| store.entries()).transpose()?.unwrap_or_default();
        let mut chosen = BTreeMap::new();
        for which in &self.which {
            ensure!(!which.as_os_str().is_empty(), "an empty name fits no proof");
            let key = which
                .is_file()
                .then(|| Problem::read(which).ok())
                .flatten()
                .map(|problem| problem.key);
            let number = which
                .to_str()
                .filter(|id| id.len() == 16)
                .and_then(|id| u64::from_str_radix(id, 16).ok());
            let fits = |(_, entry): &(_, &Entry)| {
                number.is_some_and(|number| [entry.digest, entry.problem.0].contains(&number))
                    || key == Some(entry.problem)
                    || is_under(entry.source.as_ref(), which)
            };
            let mut fitting = all.iter().enumerate().filter(fits).peekable();
            ensure!(
                fitting.peek().is_some(),
                "no proof in {} fits {}",
                self.model.display(),
                which.display()
            );
            chosen.extend(fitting);
        }
        Ok(if self.which.is_empty() { all } else { chosen.into_values().cloned().collect() })
    }
}

/// List the proofs of a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace list --model model")]
pub struct List {
    #[command(flatten)]
    selection: Selection,
    /// Print a line of JSON for each proof
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    proof: String,
    problem: String,
    positives: u32,
    examples: u32,
    source: String,
}

impl List {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (entries, mut out) = (self.selection.entries()?, BufWriter::new(io::stdout()));
        if !self.json {
            writeln!(out, "{:<16}  {:<16}  positives  examples  source", "proof", "problem")?;
        }
        for Entry { digest, problem, positives, examples, source } in entries {
            let (proof, problem) = (id(digest), id(problem.0));
            if self.json {
                let row = Row { proof, problem, positives, examples, source };
                writeln!(out, "{}", serde_json::to_string(&row)?)?;
            } else {
                writeln!(
                    out,
                    "{proof}  {problem}  {positives:>9}  {examples:>8}  {}",
                    source.escape_debug()
                )?;
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Remove proofs from a model for good, and refit it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace forget logs/old --model model")]
#[command(mut_arg("which", |which| which.required(true)))]
pub struct Forget {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    receipt: Receipt,
}

impl Forget {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let digests = Vec::from_iter(self.selection.entries()?.iter().map(|entry| entry.digest));
        let model = Model::open(&self.selection.model)?;
        let (_enrolment, mut store) = (model.enrol()?, model.store()?);
        store.forget(&digests)?;
        model.refit(&store)?;
        self.receipt.print("forgotten", digests.len(), &self.selection.model)
    }
}

/// Write proofs as TPTP files of labelled clauses, which `learn` reads
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace export --model model --to proofs/")]
pub struct Export {
    #[command(flatten)]
    selection: Selection,
    /// The folder for the files, which is made if need be
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    #[command(flatten)]
    receipt: Receipt,
}

impl Export {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let entries = self.selection.entries()?;
        fs::create_dir_all(&self.to)
            .with_context(|| format!("cannot make {}", self.to.display()))?;
        if let Some(store) = Model::store_at(Some(&self.selection.model))? {
            for entry in &entries {
                let (proof, path) =
                    (store.proof(entry.digest)?, self.to.join(id(entry.digest) + ".p"));
                let written = File::create(&path).map(BufWriter::new).and_then(|mut file| {
                    logs::write(
                        &mut file,
                        &proof,
                        Identity { problem: entry.problem.0, digest: entry.digest },
                    )
                    .and_then(|()| file.flush())
                });
                written.with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        self.receipt.print("exported", entries.len(), &self.selection.model)
    }
}

/// Add the proofs of other models to one, as if it had learned them all
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace merge mine theirs --model ours")]
pub struct Merge {
    /// The models to take from, which are left unchanged
    #[arg(required = true, value_name = "MODEL")]
    others: Vec<PathBuf>,
    /// The model to add to, which is made if need be
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    #[command(flatten)]
    receipt: Receipt,
}

impl Merge {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let open = |folder: &PathBuf| {
            Model::store_at(Some(folder))?
                .with_context(|| format!("{} holds no proofs", folder.display()))
        };
        let others: Vec<_> = self.others.iter().map(open).collect::<Result<_, _>>()?;
        let model = Model::create(&self.model)?;
        let (_enrolment, mut store) = (model.enrol()?, model.store()?);
        let new: usize = others.iter().map(|other| store.merge(other)).sum::<Result<_, _>>()?;
        Schedule::save_all(&model, &store)?;
        model.refit(&store)?;
        self.receipt.print("added", new, &self.model)
    }
}
