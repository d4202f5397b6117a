//! A blocking client of the framed dialect.

use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Context, bail};

use super::protocol::{Clauses, Reply, Request, VERSION, read_frame, write_frame};
use crate::model::Status;

/// A connection to a daemon.
pub struct Client {
    stream: BufReader<UnixStream>,
    buffer: Vec<u8>,
}

impl Client {
    /// Opens the socket at `path`, for a client of either dialect.
    pub fn dial(path: &Path) -> anyhow::Result<UnixStream> {
        UnixStream::connect(path)
            .with_context(|| format!("no daemon answers at {}", path.display()))
    }

    /// Connects and says hello.
    pub fn connect(path: &Path) -> anyhow::Result<Self> {
        Self::over(Self::dial(path)?)
    }

    /// Says hello on a socket that is already open.
    pub fn over(stream: UnixStream) -> anyhow::Result<Self> {
        let mut client = Self { stream: BufReader::new(stream), buffer: Vec::new() };
        client.ask(&Request::Hello { version: VERSION })?;
        Ok(client)
    }

    /// Sends any request. A reply that is an error becomes one.
    pub fn ask(&mut self, request: &Request) -> anyhow::Result<Reply> {
        write_frame(self.stream.get_ref(), &mut self.buffer, request)?;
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
