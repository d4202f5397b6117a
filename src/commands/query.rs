//! The clauses that `score` and `explain` are asked about, and their problem.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::logic::Bank;
use crate::prover::{Problem, clausify};
use crate::syntax::{ClauseBuilder, Error, Event, Reader, read_file};

#[derive(clap::Args)]
pub struct Query {
    /// TPTP clauses, or - for standard input
    file: PathBuf,
    /// The problem that they come from. Unless it is in clause form, E clausifies it
    #[arg(long, value_name = "FILE")]
    problem: Option<PathBuf>,
}

impl Query {
    /// Calls `take` with the events of the problem, between their markers, and then with those of the file.
    pub fn read(
        &self,
        mut take: impl FnMut(Result<Event, Error>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if let Some(problem) = &self.problem {
            let clauses = initial_clauses(&Problem::read(problem)?)?;
            take(Ok(Event::BeginProblem))?;
            read_text(&clauses, problem, &mut take)?;
            take(Ok(Event::EndProblem))?;
        }
        if self.file != Path::new("-") {
            return read_file(&self.file, take);
        }
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text)?;
        read_text(&text, &self.file, take)
    }
}

fn read_text(
    text: &[u8],
    name: &Path,
    mut take: impl FnMut(Result<Event, Error>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut reader = Reader::of_file(text, name);
    while let Some(event) = reader.read() {
        take(event)?;
    }
    Ok(())
}

/// `problem` in clause form, as TPTP text.
pub fn initial_clauses(problem: &Problem) -> anyhow::Result<Vec<u8>> {
    let (mut builder, mut bank, mut text, mut clausal) =
        (ClauseBuilder::default(), Bank::default(), Vec::new(), true);
    problem.each_statement(|statement| {
        if !statement.is_type() {
            clausal &=
                statement.role() != "conjecture" && builder.build(statement, &mut bank).is_ok();
            text.extend_from_slice(statement.text());
        }
        Ok(())
    })?;
    if clausal {
        return Ok(text);
    }
    clausify(problem).with_context(|| {
        format!("{} is not in clause form, so E must clausify it", problem.path.display())
    })
}
