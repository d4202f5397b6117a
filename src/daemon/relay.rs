//! A client of the text dialect, which asks on one thread and takes the answers on another.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use anyhow::{anyhow, bail, ensure};

use super::{Client, refuse};
use crate::logic::Bank;
use crate::syntax::{ClauseBuilder, Error, Event};

/// The most clauses on their way. More than fit in the buffer of the request.
const UNANSWERED: usize = 1 << 14;
const BUFFER: usize = 1 << 16;
const HUNG_UP: &str = "the daemon hung up before it had answered every clause";

/// The asking side of a [`relay`].
pub struct Questions<'a> {
    request: BufWriter<&'a UnixStream>,
    /// A token for each clause on its way. The daemon drops a client with too many unread answers, as ours would be
    /// while a pager waits.
    tokens: SyncSender<()>,
    builder: ClauseBuilder,
    bank: Bank,
    in_problem: bool,
    asked: usize,
}

impl Questions<'_> {
    /// Sends the next event. The inner error is that of a bad statement, which is found here and not by the daemon,
    /// since that does not know its file and line.
    pub fn take(&mut self, event: Result<Event, Error>) -> anyhow::Result<Result<(), Error>> {
        let written = match event {
            Ok(Event::Statement(statement)) if statement.is_type() => Ok(()),
            Ok(Event::Statement(statement)) => {
                let empty = self.bank.mark();
                if let Err(error) = self.builder.build(&statement, &mut self.bank) {
                    return Ok(Err(error));
                }
                self.bank.rewind(empty);
                if !self.in_problem {
                    self.tokens.send(())?;
                    self.asked += 1;
                }
                self.request.write_all(statement.text())
            }
            Ok(Event::Include(include)) => return Ok(Err(refuse(&include))),
            Ok(marker) => {
                self.in_problem = matches!(marker, Event::BeginProblem);
                write!(
                    self.request,
                    "\n% {} problem\n",
                    if self.in_problem { "begin" } else { "end" }
                )
            }
            Err(error) => return Ok(Err(error)),
        };
        written.map(Ok).map_err(|_| anyhow!(HUNG_UP))
    }
}

/// Lets `ask` put questions to the daemon at `socket`, and calls `answer` with each line that comes back.
pub fn relay(
    socket: &Path,
    ask: impl FnOnce(&mut Questions) -> anyhow::Result<()> + Send,
    answer: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let stream = &Client::dial(socket)?;
    let (tokens, waiting) = sync_channel(UNANSWERED);
    let send = move || {
        let (request, (builder, bank)) =
            (BufWriter::with_capacity(BUFFER, stream), Default::default());
        let mut questions =
            Questions { request, tokens, builder, bank, in_problem: false, asked: 0 };
        let sent = ask(&mut questions)
            .and_then(|()| questions.request.flush().map_err(|_| anyhow!(HUNG_UP)));
        let _ = stream.shutdown(Shutdown::Write);
        sent.map(|()| questions.asked)
    };
    std::thread::scope(|scope| {
        let sender = scope.spawn(send);
        let answered = receive(stream, waiting, answer);
        let _ = stream.shutdown(Shutdown::Both);
        ensure!(answered? == sender.join().expect("the sender does not panic")?, HUNG_UP);
        Ok(())
    })
}

/// Returns how many answers came.
fn receive(
    stream: &UnixStream,
    waiting: Receiver<()>,
    mut answer: impl FnMut(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<usize> {
    let mut answered = 0;
    for line in BufReader::with_capacity(BUFFER, stream).lines() {
        let line = line? + "\n";
        if let Some(error) = line.strip_prefix("% error ") {
            bail!("the daemon says: {}", error.trim_end());
        }
        answer(line.as_bytes())?;
        let _ = waiting.try_recv();
        answered += 1;
    }
    Ok(answered)
}
