//! The lines of a log that may matter later, by number.
//!
//! Only the end of a log tells which lines matter, and it cannot be read twice. So they are spooled,
//! to a nameless temporary file once they are many, and memory holds eight bytes for each.

use std::collections::{BTreeMap, BinaryHeap};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use super::Unusable;
use crate::logic::mix;
use crate::syntax::STREAM_LIMIT;

/// The most lines. Their index then takes 256 MiB.
pub const MAX_LINES: usize = 1 << 25;
/// How many bytes are spooled in memory.
const IN_MEMORY: usize = 8 << 20;
/// Numbers are mostly consecutive, so the index is made of pages of this many.
const PAGE: u32 = 64;
/// An entry is a line's offset times this, plus its length. No line is empty, so 0 is no entry.
const LENGTHS: u64 = STREAM_LIMIT as u64;

/// Numbered lines.
pub struct Ledger {
    spool: BufWriter<SpooledTempFile>,
    length: u64,
    pages: BTreeMap<u32, Box<[u64; PAGE as usize]>>,
}

impl Default for Ledger {
    fn default() -> Self {
        let spool = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(IN_MEMORY));
        Self { spool, length: 0, pages: BTreeMap::new() }
    }
}

impl Ledger {
    /// Keeps the line, unless there is one with this number. All lines are put before any is got.
    pub fn put(&mut self, number: u32, line: &[u8]) -> Result<(), Unusable> {
        if self.pages.len() * PAGE as usize > MAX_LINES || self.length >= u64::MAX / LENGTHS {
            return Err(Unusable::TooLarge("the number of steps"));
        }
        let page = self.pages.entry(number / PAGE).or_insert_with(|| Box::new([0; _]));
        if let entry @ 0 = &mut page[(number % PAGE) as usize]
            && !line.is_empty()
        {
            *entry = self.length * LENGTHS + line.len() as u64;
            self.length += line.len() as u64;
            self.spool.write_all(line).map_err(spooling)?;
        }
        Ok(())
    }

    /// A key that orders lines as they were put; `None` if no line has this number.
    pub fn place(&self, number: u32) -> Option<u64> {
        Some(self.pages.get(&(number / PAGE))?[(number % PAGE) as usize]).filter(|&entry| entry > 0)
    }

    /// The line with this number; empty if there is none.
    pub fn get(&mut self, number: u32) -> Result<Vec<u8>, Unusable> {
        let entry = self.place(number).unwrap_or(0);
        let mut line = vec![0; (entry % LENGTHS) as usize];
        self.spool.seek(SeekFrom::Start(entry / LENGTHS)).map_err(spooling)?;
        self.spool.get_mut().read_exact(&mut line).map_err(spooling)?;
        Ok(line)
    }
}

fn spooling(error: io::Error) -> Unusable {
    Unusable::Unreadable(format!("a large log needs room for a temporary file: {error}"))
}

/// At most `size` of `numbers`, in ascending order. Each draws a lot by its value and the lowest
/// lots win, so the sample is uniform and the same log always gives the same one.
pub fn sample(numbers: impl IntoIterator<Item = u32>, size: usize) -> Vec<u32> {
    let mut lowest = BinaryHeap::new();
    for number in numbers {
        lowest.push((mix(mix(0, number.into()), 0), number));
        if lowest.len() > size {
            lowest.pop();
        }
    }
    let mut chosen: Vec<_> = lowest.into_iter().map(|(_, number)| number).collect();
    chosen.sort_unstable();
    chosen
}
