//! The framed dialect: each message is its length, in four big-endian bytes, and then MessagePack.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use crate::logic::compact::Batch;
use crate::model::Status;

/// The version in a hello.
pub const VERSION: u32 = 1;

/// The longest frame.
pub const FRAME_LIMIT: usize = 128 << 20;

/// New clauses. A search keeps to one form.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clauses<'a> {
    /// Whole TPTP statements.
    Tptp(&'a str),
    /// Words, with each shared term stated once.
    Compact(#[serde(borrow)] Batch<'a>),
}

/// From client to daemon. Each gets one [`Reply`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request<'a> {
    /// Must come first.
    Hello {
        /// [`VERSION`].
        version: u32,
    },
    /// Begins a search, and ends any earlier one.
    Begin {
        /// The initial clauses; none if they are unknown.
        #[serde(borrow)]
        clauses: Clauses<'a>,
        /// Any text that the searches of one problem share and others do not.
        #[serde(default)]
        problem: Option<&'a str>,
    },
    /// Asks for the scores of new clauses.
    Score(#[serde(borrow)] Clauses<'a>),
    /// Reports success. Clauses are numbered from 0 in the order sent, the initial ones included.
    Proof {
        /// The clauses that were selected.
        selected: Vec<u32>,
        /// The clauses in the proof.
        used: Vec<u32>,
    },
    /// Asks for the state of the model.
    Status,
}

/// From daemon to client.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply<Scores = Vec<f32>> {
    /// The daemon speaks this version.
    Hello {
        /// [`VERSION`].
        version: u32,
    },
    /// The search has begun.
    Begun {
        /// The share of the picks that should go to the lowest score.
        share: f32,
        /// The prover's own queues may ignore clauses that score above this.
        cutoff: f32,
        /// Of the initial clauses.
        scores: Scores,
    },
    /// One for each clause, in order.
    Scores(Scores),
    /// Whether the proof is now on disk. A frozen daemon says no.
    Stored(bool),
    /// The state of the model.
    Status(Status),
    /// What was wrong. The daemon then hangs up.
    Error(String),
}

/// Calls `handle` with the body of the next frame; `None` if the peer hung up between frames.
pub fn read_frame<T>(
    input: &mut impl BufRead,
    handle: impl FnOnce(&[u8]) -> T,
) -> io::Result<Option<T>> {
    let cut = || io::Error::new(io::ErrorKind::InvalidData, "the input ends inside a frame");
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut header = [0; 4];
    input.read_exact(&mut header).map_err(|_| cut())?;
    let length = u32::from_be_bytes(header) as usize;
    if length > FRAME_LIMIT {
        let message = format!("a frame of {length} bytes is over the limit of {FRAME_LIMIT}");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    if length > 0
        && let Some(body) = input.fill_buf()?.get(..length)
    {
        let result = handle(body);
        input.consume(length);
        return Ok(Some(result));
    }
    let mut body = Vec::new();
    input.take(length as u64).read_to_end(&mut body)?;
    if body.len() < length { Err(cut()) } else { Ok(Some(handle(&body))) }
}

/// Writes `message` as one frame, by way of `buffer`.
pub fn write_frame(
    mut output: impl Write,
    buffer: &mut Vec<u8>,
    message: &impl Serialize,
) -> io::Result<()> {
    buffer.clear();
    buffer.extend([0; 4]);
    rmp_serde::encode::write_named(buffer, message).map_err(io::Error::other)?;
    let length = buffer.len() as u32 - 4;
    buffer[..4].copy_from_slice(&length.to_be_bytes());
    output.write_all(buffer)
}
