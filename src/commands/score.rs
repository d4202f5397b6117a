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

/// The most clauses on their way. More than fit in the buffer of the request.
const UNANSWERED: usize = 1 << 14;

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

    fn compute(&self, mut report: impl FnMut(crate::syntax::Error)) -> anyhow::Result<()> {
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

    /// Bad statements are found here and not by the daemon, which does not know their files and lines.
    fn ask(
        &self,
        socket: &Path,
        mut report: impl FnMut(crate::syntax::Error) + Send,
    ) -> anyhow::Result<()> {
        let stream = Client::dial(socket)?;
        // The daemon drops a client with too many unread answers, as ours would be while a pager waits.
        let (questions, answers) = std::sync::mpsc::sync_channel(UNANSWERED);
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
                            if !in_problem {
                                questions.send(())?;
                                asked += 1;
                            }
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
            let (mut out, mut answered, answers) = (BufWriter::new(io::stdout()), 0, answers);
            for line in BufReader::with_capacity(1 << 16, &stream).lines() {
                let line = line? + "\n";
                if let Some(error) = line.strip_prefix("% error ") {
                    bail!("the daemon says: {}", error.trim_end());
                }
                self.print(&mut out, line.as_bytes())?;
                let _ = answers.try_recv();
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
