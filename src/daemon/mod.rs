//! The daemon: one socket, two dialects. `docs/protocol.md` describes both.
//!
//! Each connection has a thread and blocks on its socket. A prover waits for every answer, so what counts
//! is the cost of a round trip, and that is least with no event loop in between. Tokio accepts connections
//! and handles signals.

mod client;
mod framed;
mod link;
mod meter;
mod private;
pub mod protocol;
mod relay;
mod served;
mod server;
mod session;
mod socket;
mod text;

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Instant;

pub use client::Client;
use link::Link;
pub use private::PrivateDaemon;
pub use relay::{Questions, relay};
pub use served::Daemon;
pub use server::{CONNECTIONS, run};
pub use session::Session;
pub use socket::Socket;
pub use text::{Transcript, refuse};

use crate::logic::Proof;
use crate::model::{Oracle, ProblemKey, Status};

/// What a connection needs from whoever accepted it.
pub trait Host: Send + Sync {
    /// The oracle for a search that begins now.
    fn oracle(&self) -> Arc<Oracle>;

    /// Whether reported proofs are wanted. If not, searches need not keep their clauses.
    fn learns(&self) -> bool;

    /// Takes a reported proof, of `problem` if the client named one. True once it is safely kept.
    fn learn(&self, proof: &Proof, problem: Option<ProblemKey>) -> anyhow::Result<bool>;

    /// The answer to a request for status.
    fn status(&self) -> anyhow::Result<Status>;

    /// Hears of each batch of clauses that has just been scored, and when that began.
    fn scored(&self, _clauses: usize, _since: Instant) {}
}

/// Serves one client until it hangs up.
pub fn converse(stream: &UnixStream, host: &dyn Host) -> io::Result<()> {
    let link = Link::new(stream);
    let answered = answer(BufReader::with_capacity(1 << 16, &link), &link, host);
    answered.and((&link).flush())
}

/// Answers all of `input`. Its first byte tells the dialect.
pub fn answer(mut input: impl BufRead, output: impl Write, host: &dyn Host) -> io::Result<()> {
    match input.fill_buf()?.first() {
        None => Ok(()),
        Some(0) => framed::converse(input, output, host),
        Some(_) => text::converse(input, output, host),
    }
}
