//! `termspace score`.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::net::Shutdown;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{bail, ensure};

use super::exit_code;
use super::options::{Builtin, Source};
use super::query::Query;
use crate::daemon::{Client, Transcript};
use crate::logic::Bank;
use crate::syntax::{ClauseBuilder, Event};

/// Print a line for each clause: name, tab, score. Lower is selected sooner
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace score clauses.p --model model --problem problem.p")]
pub struct Arguments {
    #[command(flatten)]
    query: Query,
    #[command(flatten)]
    source: Source,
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

    fn compute(&self, mut report: impl FnMut(crate::syntax::Error)) -> anyhow::Result<()> {
        let oracle = Arc::new(self.builtin.oracle(self.source.model.as_deref())?);
        let oracle = || oracle.clone();
        let (mut transcript, mut out) = (Transcript::new(&oracle), io::stdout());
        self.query.read(|event| {
            transcript.take(event)?.unwrap_or_else(&mut report);
            if transcript.lines.len() > 1 << 16 {
                out.write_all(&transcript.lines)?;
                transcript.lines.clear();
            }
            Ok(())
        })?;
        let finished = transcript.finish();
        out.write_all(&transcript.lines)?;
        finished
    }

    /// Bad statements are found here and not by the daemon, which does not know their files and lines.
    fn ask(
        &self,
        socket: &Path,
        mut report: impl FnMut(crate::syntax::Error) + Send,
    ) -> anyhow::Result<()> {
        let stream = Client::dial(socket)?;
        let send = || {
            let (mut request, mut builder, mut bank) = (
                BufWriter::with_capacity(1 << 16, &stream),
                ClauseBuilder::default(),
                Bank::default(),
            );
            let (empty, mut in_problem, mut asked) = (bank.mark(), false, 0);
            self.query.read(|event| {
                match event {
                    Ok(Event::Statement(statement)) if statement.is_type() => {}
                    Ok(Event::Statement(statement)) => match builder.build(&statement, &mut bank) {
                        Ok(_) => {
                            asked += usize::from(!in_problem);
                            request.write_all(statement.text())?;
                        }
                        Err(error) => report(error),
                    },
                    Ok(Event::Include(include)) => report(crate::daemon::refuse(&include)),
                    Ok(marker) => {
                        in_problem = matches!(marker, Event::BeginProblem);
                        write!(
                            request,
                            "\n% {} problem\n",
                            if in_problem { "begin" } else { "end" }
                        )?;
                    }
                    Err(error) => report(error),
                }
                bank.rewind(empty);
                Ok(())
            })?;
            request.flush()?;
            anyhow::Ok(asked)
        };
        let receive = || {
            let (mut out, mut answered) = (BufWriter::new(io::stdout()), 0);
            for line in BufReader::with_capacity(1 << 16, &stream).lines() {
                let line = line?;
                if let Some(error) = line.strip_prefix("% error ") {
                    bail!("the daemon says: {error}");
                }
                writeln!(out, "{line}")?;
                answered += 1;
            }
            out.flush()?;
            Ok(answered)
        };
        let (asked, answered) = std::thread::scope(|scope| {
            let sender = scope.spawn(|| ({ send }(), stream.shutdown(Shutdown::Write)).0);
            let answered = (receive(), stream.shutdown(Shutdown::Both)).0;
            (sender.join().expect("the sender does not panic"), answered)
        });
        ensure!(answered? == asked?, "the daemon hung up before it had answered every clause");
        Ok(())
    }
}
