//! Reading provers' logs into proofs to learn from.
//!
//! A log is read once, a line at a time, and its kind is told from its content. Evidence is passed
//! on only if the log has it for positives and negatives alike.

mod assembly;
mod e_given;
mod e_protocol;
mod e_training;
mod excerpt;
mod ledger;
mod lineage;
mod outcome;
mod refutation;
mod spass;
mod text;
mod trace;
pub(crate) mod vampire;
mod variant;

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::logic::Proof;
use crate::syntax::{STREAM_LIMIT, has_bare_return};
use assembly::Assembly;
pub use excerpt::{Identity, write};
use outcome::Outcome;
pub use outcome::Unusable;

/// What a log teaches.
#[derive(Clone, Debug)]
pub struct Log {
    /// The examples. Of very many negatives, and of clauses never selected, it holds a sample.
    pub proof: Proof,
    /// How many selected clauses the log shows to be in the proof.
    pub positives: usize,
    /// How many other selections it shows.
    pub negatives: usize,
    /// What it was in the store that it was exported from, if it was.
    pub identity: Option<Identity>,
}

/// The reader of one kind of log.
trait Format {
    /// Takes the next line, without the blanks around it. The first is the one that was recognised.
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable>;

    /// Adds the examples to `assembly`, or fails with [`Unusable::CutOff`] if no whole proof was read.
    fn finish(self: Box<Self>, assembly: Assembly) -> Result<Log, Unusable>;
}

/// Starts a reader if the line is the mark of its kind of log.
type Recogniser = fn(&[u8]) -> Option<Box<dyn Format>>;

/// Every kind, the most telling first. One that is recognised takes over from any later in the list.
const FORMATS: &[Recogniser] = &[
    excerpt::recognise,
    e_protocol::recognise,
    e_training::recognise,
    e_given::recognise,
    vampire::recognise,
    spass::recognise,
    refutation::recognise,
];

/// Reads a log, which may be compressed with gzip.
///
/// `initial` is the problem's initial clauses in TPTP syntax. They serve where the log lacks its own.
pub fn read(input: impl Read, initial: Option<&[u8]>) -> Result<Log, Unusable> {
    read_with(input, &|| Ok(initial.unwrap_or_default()))
}

/// Gives the initial clauses of a log's problem in TPTP syntax, or none.
pub type Initial<'a> = &'a dyn Fn() -> Result<&'a [u8], Unusable>;

/// Like [`read`], and asks for the initial clauses only if the log lacks them.
pub fn read_with(input: impl Read, initial: Initial) -> Result<Log, Unusable> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut magic = Vec::new();
    input.by_ref().take(2).read_to_end(&mut magic)?;
    let whole = magic.as_slice().chain(input);
    if magic == [0x1f, 0x8b] {
        read_lines(BufReader::with_capacity(1 << 16, MultiGzDecoder::new(whole)), initial)
    } else {
        read_lines(whole, initial)
    }
}

fn read_lines(mut input: impl BufRead, initial: Initial) -> Result<Log, Unusable> {
    let (mut better, mut format) = (FORMATS, None);
    let (mut outcome, mut buffer) = (Outcome::default(), Vec::new());
    let mut first = true;
    loop {
        buffer.clear();
        match input.by_ref().take(STREAM_LIMIT as u64).read_until(b'\n', &mut buffer)? {
            0 => break,
            STREAM_LIMIT => return Err(Unusable::TooLarge("a line")),
            _ => {}
        }
        if std::mem::take(&mut first) {
            check_form(&buffer)?;
        }
        let line = buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&buffer).trim_ascii();
        outcome.watch(line)?;
        let found = better.iter().enumerate().find_map(|(rank, start)| Some((rank, start(line)?)));
        if let Some((rank, reader)) = found {
            (better, format) = (&better[..rank], Some(reader));
        }
        if let Some(format) = &mut format {
            format.line(line)?;
        }
    }
    let log = format.ok_or(Unusable::UnknownKind);
    log.and_then(|format| format.finish(Assembly::new(initial))).map_err(|why| outcome.explain(why))
}

/// Tells from its first line whether a file was saved in a form that hides the log in it.
fn check_form(line: &[u8]) -> Result<(), Unusable> {
    let why = match line {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16; save it as UTF-8",
        [0xfd, b'7', b'z', b'X', ..]
        | [b'B', b'Z', b'h', _, b'1', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [b'P', b'K', 3, 4, ..] => "it is compressed, and not by gzip",
        _ if !line.ends_with(b"\n") && has_bare_return(line) => {
            "its lines end in a carriage return alone"
        }
        _ => return Ok(()),
    };
    Err(Unusable::Unreadable(why.into()))
}
