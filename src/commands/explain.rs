//! `termspace explain`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde::Serialize;

use super::options::Builtin;
use super::query::Query;
use super::{exit_code, print_json};
use crate::daemon::{Session, refuse};
use crate::model::{CellEvidence, Explanation, Influence, Model, explain};
use crate::syntax::Event;

/// Show why each clause scores as it does: abstractions, cells and counts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace explain clauses.p --model model --problem problem.p")]
pub struct Arguments {
    #[command(flatten)]
    query: Query,
    /// The model's folder [default: the built-in model]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Print a line of JSON for each clause
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
}

#[derive(Serialize)]
struct Named {
    name: String,
    #[serde(flatten)]
    explanation: Explanation,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let oracle = Arc::new(self.builtin.oracle(self.model.as_deref())?);
        let store = Model::store_at(self.model.as_deref())?;
        let report = |session: &Session, names: &mut Vec<String>| {
            let explanations = if names.is_empty() {
                Vec::new()
            } else {
                explain(&oracle, store.as_ref(), session.search())?
            };
            let mut named = names
                .drain(..)
                .zip(explanations)
                .map(|(name, explanation)| Named { name, explanation });
            named.try_for_each(
                |named| if self.json { print_json(&named) } else { Ok(print(named)?) },
            )
        };
        let (mut session, mut names, mut all_well) =
            (Session::new(oracle.clone(), true), Vec::new(), true);
        session.begin(None)?;
        self.query.read(|event| {
            let taken = match event {
                Ok(Event::Statement(statement)) => session.add_statement(&statement).map(|added| {
                    names.extend((added && session.has_begun()).then(|| statement.name().into()));
                }),
                Ok(Event::BeginProblem) => {
                    report(&session, &mut names)?;
                    session = Session::new(oracle.clone(), true);
                    Ok(())
                }
                Ok(Event::EndProblem) if session.has_begun() => Ok(()),
                Ok(Event::EndProblem) => return session.begin(None).map(drop),
                Ok(Event::Include(include)) => Err(refuse(&include)),
                Err(error) => Err(error),
            };
            all_well &= taken.map_err(|error| eprintln!("{error}")).is_ok();
            Ok(())
        })?;
        session.check_begun()?;
        report(&session, &mut names)?;
        Ok(exit_code(all_well))
    }
}

fn print(
    Named { name, explanation: Explanation { score, map, influences, cells } }: Named,
) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    writeln!(out, "{name}\t{score}\tby {map}")?;
    for Influence { measure, cell, effect } in influences {
        writeln!(out, "  {effect:+.2}  {measure} = {cell}")?;
    }
    for CellEvidence { abstraction, cell, positives, negatives, proofs } in cells {
        writeln!(out, "  {abstraction} cell {cell}: {positives} positive, {negatives} negative")?;
        proofs.iter().try_for_each(|source| {
            writeln!(out, "    in a proof from {}", source.escape_debug())
        })?;
    }
    out.flush()
}
