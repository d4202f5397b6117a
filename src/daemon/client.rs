//! A blocking client of the framed dialect.

use std::io::{BufRead, BufReader};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use anyhow::{Context, anyhow, bail};

use super::protocol::{Clauses, Reply, Request, VERSION, read_frame, write_frame};
use crate::model::Status;

/// A connection to a daemon.
///
/// ```
/// use termspace::daemon::{self, Client, Daemon, Socket};
/// use termspace::model::Model;
///
/// // This is `termspace serve`, on a thread.
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("socket");
/// let daemon = Daemon::new(Model::create(&folder.path().join("model"))?, false, true)?;
/// let serving = daemon::run(Socket::bind(&path, None)?, daemon, std::future::pending());
/// let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
/// std::thread::spawn(move || runtime.block_on(serving));
///
/// let mut client = Client::connect(&path)?;
/// client.begin("cnf(goal, negated_conjecture, ~q(c)). cnf(rule, axiom, q(X) | ~p(X)). cnf(fact, axiom, p(c)).")?;
/// let scores = client.score("cnf(c3, negated_conjecture, ~p(c), inference(resolution, [], [goal, rule])).")?;
/// assert_eq!(scores.len(), 1);
///
/// // Clauses are numbered in the order sent. These were selected, and all of them are in the proof.
/// assert!(client.report(vec![0, 1, 2, 3], vec![0, 1, 2, 3])?);
/// assert_eq!(client.status()?.proofs, 1);
/// # anyhow::Ok(())
/// ```
pub struct Client {
    stream: BufReader<UnixStream>,
    buffer: Vec<u8>,
}

impl Client {
    /// Opens the socket at `path`, for a client of either dialect. Unless there is such a file, a path that
    /// starts with `@` is in Linux's abstract namespace.
    pub fn dial(path: &Path) -> anyhow::Result<UnixStream> {
        let name = path.as_os_str().as_bytes().strip_prefix(b"@").filter(|_| !path.exists());
        name.map_or_else(|| SocketAddr::from_pathname(path), SocketAddr::from_abstract_name)
            .and_then(|address| UnixStream::connect_addr(&address))
            .with_context(|| format!("no daemon answers at {}", path.display()))
    }

    /// Connects and says hello.
    pub fn connect(path: &Path) -> anyhow::Result<Self> {
        Self::over(Self::dial(path)?)
    }

    /// Says hello on a socket that is already open.
    pub fn over(stream: UnixStream) -> anyhow::Result<Self> {
        let mut client = Self { stream: BufReader::new(stream), buffer: Vec::new() };
        // A daemon that has no room says so in text, and hangs up without reading.
        let sent = write_frame(
            client.stream.get_ref(),
            &mut client.buffer,
            &Request::Hello { version: VERSION },
        );
        if let Some(refusal) = client.stream.fill_buf()?.strip_prefix(b"% error ") {
            bail!("{}", String::from_utf8_lossy(refusal).trim());
        }
        sent.map_err(|error| anyhow!("cannot reach the daemon: {error}"))?;
        client.reply()?;
        Ok(client)
    }

    /// Sends any request. A reply that is an error becomes one.
    pub fn ask(&mut self, request: &Request) -> anyhow::Result<Reply> {
        let sent = write_frame(self.stream.get_ref(), &mut self.buffer, request);
        sent.map_err(|error| anyhow!("cannot reach the daemon: {error}"))?;
        self.reply()
    }

    fn reply(&mut self) -> anyhow::Result<Reply> {
        match read_frame(&mut self.stream, |body| rmp_serde::from_slice(body))?
            .context("the daemon hung up")??
        {
            Reply::Error(message) => bail!(message),
            reply => Ok(reply),
        }
    }

    /// Begins a search with these initial clauses, in TPTP, and returns their scores.
    pub fn begin(&mut self, problem: &str) -> anyhow::Result<Vec<f32>> {
        self.scores(&Request::Begin { clauses: Clauses::Tptp(problem), problem: None })
    }

    /// The scores of these clauses, in TPTP.
    pub fn score(&mut self, clauses: &str) -> anyhow::Result<Vec<f32>> {
        self.scores(&Request::Score(Clauses::Tptp(clauses)))
    }

    fn scores(&mut self, request: &Request) -> anyhow::Result<Vec<f32>> {
        match self.ask(request)? {
            Reply::Begun { scores, .. } | Reply::Scores(scores) => Ok(scores),
            other => bail!("expected scores, got {other:?}"),
        }
    }

    /// Reports the clauses that were selected and those in the proof, and tells whether it was stored.
    pub fn report(&mut self, selected: Vec<u32>, used: Vec<u32>) -> anyhow::Result<bool> {
        Ok(self.ask(&Request::Proof { selected, used })? == Reply::Stored(true))
    }

    /// The state of the daemon's model.
    pub fn status(&mut self) -> anyhow::Result<Status> {
        match self.ask(&Request::Status)? {
            Reply::Status(status) => Ok(status),
            other => bail!("expected a status, got {other:?}"),
        }
    }
}
