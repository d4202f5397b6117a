//! A bounded sample of a stream of clauses.
//!
//! Each clause draws a lot by its position, and the lowest lots stay. So the sample is uniform, and
//! the same log always gives the same one.

use std::collections::BTreeMap;

use crate::logic::mix;

/// The most bytes of text in a sample.
const BYTES: usize = 32 << 20;

/// Texts, each with a position in its stream.
#[derive(Debug)]
pub struct Sample {
    by_lot: BTreeMap<(u64, usize), Box<[u8]>>,
    capacity: usize,
    bytes: usize,
    /// The lowest lot that has been dropped.
    cut: u64,
}

impl Sample {
    /// Keeps at most `capacity` texts.
    pub fn new(capacity: usize) -> Self {
        Self { by_lot: BTreeMap::new(), capacity, bytes: 0, cut: u64::MAX }
    }

    /// Keeps `text` if its lot is among the lowest so far.
    pub fn offer(&mut self, position: usize, text: &[u8]) {
        let lot = mix(mix(0, position as u64), 0);
        if lot < self.cut {
            self.bytes += text.len();
            self.by_lot.insert((lot, position), text.into());
        }
        while (self.by_lot.len() > self.capacity || self.bytes > BYTES)
            && let Some(((lot, _), text)) = self.by_lot.pop_last()
        {
            (self.cut, self.bytes) = (lot, self.bytes - text.len());
        }
    }

    /// The sample, by position.
    pub fn into_texts(self) -> BTreeMap<usize, Box<[u8]>> {
        self.by_lot.into_iter().map(|((_, position), text)| (position, text)).collect()
    }
}
