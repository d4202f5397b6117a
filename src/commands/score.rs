//! `termspace score`.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::exit_code;
use super::options::{Builtin, Source};
use super::query::Query;
use crate::daemon::{Questions, Transcript, relay};
use crate::syntax::Error;

/// Print a line for each clause: name, tab, score. Lower is selected sooner
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace score clauses.p --model model --problem problem.p")]
pub struct Arguments {
    #[command(flatten)]
    query: Query,
    #[command(flatten)]
    source: Source,
    /// Print a line of JSON for each clause
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut all_well = true;
        let report = |error| {
            eprintln!("{error}");
            all_well = false;
        };
        match &self.source.socket {
            Some(socket) => self.ask(socket, report)?,
            None => self.compute(report)?,
        }
        Ok(exit_code(all_well))
    }

    /// Prints whole lines of the text dialect.
    fn print(&self, mut out: impl Write, lines: &[u8]) -> anyhow::Result<()> {
        if !self.json {
            return Ok(out.write_all(lines)?);
        }
        for (name, score) in
            String::from_utf8_lossy(lines).lines().filter_map(|line| line.rsplit_once('\t'))
        {
            writeln!(out, r#"{{"name":{},"score":{score}}}"#, serde_json::to_string(name)?)?;
        }
        Ok(())
    }

    fn compute(&self, mut report: impl FnMut(Error)) -> anyhow::Result<()> {
        let oracle = Arc::new(self.builtin.oracle(self.source.model.as_deref())?);
        let oracle = || oracle.clone();
        let (mut transcript, mut out) = (Transcript::new(&oracle), BufWriter::new(io::stdout()));
        self.query.read(|event| {
            transcript.take(event)?.unwrap_or_else(&mut report);
            if transcript.lines.len() > 1 << 16 {
                self.print(&mut out, &transcript.lines)?;
                transcript.lines.clear();
            }
            Ok(())
        })?;
        let finished = transcript.finish();
        self.print(&mut out, &transcript.lines)?;
        out.flush()?;
        finished
    }

    fn ask(&self, socket: &Path, mut report: impl FnMut(Error) + Send) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout());
        let ask = |questions: &mut Questions| {
            self.query
                .read(|event| questions.take(event).map(|taken| taken.unwrap_or_else(&mut report)))
        };
        relay(socket, ask, |line| self.print(&mut out, line))?;
        Ok(out.flush()?)
    }
}
