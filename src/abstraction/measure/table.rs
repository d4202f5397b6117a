//! A read-only map from hashes to small numbers, whose look-up does not branch on hit or miss.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

const VALUE_BITS: u32 = 10;
const SLOTS: usize = 8;

/// Aligned, so that a look-up touches one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
struct Bucket([u32; SLOTS]);

/// The high bits of a key choose a bucket; an entry holds the low bits above the value. An entry of 0 is
/// free, and a full bucket spills into the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    #[serde(with = "crate::packed")]
    buckets: Vec<Bucket>,
}

impl Default for Table {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl Table {
    /// Values are from 1 to 1023. Those of equal keys are united bit by bit.
    pub fn new(mut entries: Vec<(u32, u32)>) -> Self {
        entries.sort_unstable();
        entries.dedup_by(|later, kept| {
            kept.1 |= if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
        let mut table = Self { buckets: vec![Bucket::zeroed(); entries.len() / 3 + 1] };
        for (key, value) in entries {
            debug_assert!((1..1 << VALUE_BITS).contains(&value));
            let mut bucket = table.home(key);
            loop {
                if let Some(free) = table.buckets[bucket].0.iter_mut().find(|entry| **entry == 0) {
                    *free = key << VALUE_BITS | value;
                    break;
                }
                bucket = (bucket + 1) % table.buckets.len();
            }
        }
        table
    }

    #[inline(always)]
    fn home(&self, key: u32) -> usize {
        ((u64::from(key) * self.buckets.len() as u64) >> 32) as usize
    }

    /// Changes the value of `key`, if it has one. 0 hides it.
    pub fn replace(&mut self, key: u32, value: u32) {
        let (old, first) = (self.get(key), self.home(key) * SLOTS);
        let (earlier, later) =
            bytemuck::cast_slice_mut::<_, u32>(&mut self.buckets).split_at_mut(first);
        let mut entries = later.iter_mut().chain(earlier);
        if old != 0
            && let Some(entry) = entries.find(|entry| **entry == key << VALUE_BITS | old)
        {
            *entry = key << VALUE_BITS | value;
        }
    }

    /// Like [`get`](Self::get), given whether the key can be there. A whole cannot if one of its parts is
    /// not, and knowing that saves a cache miss.
    #[inline(always)]
    pub fn get_if(&self, possible: bool, key: u32) -> u32 {
        self.get(key * u32::from(possible)) * u32::from(possible)
    }

    /// The value of `key`, or 0.
    #[inline(always)]
    pub fn get(&self, key: u32) -> u32 {
        let mut bucket = self.home(key);
        loop {
            let entries = &self.buckets[bucket].0;
            let least =
                entries.iter().fold(u32::MAX, |least, entry| least.min(entry ^ key << VALUE_BITS));
            let value = if least < 1 << VALUE_BITS { least } else { 0 };
            if (entries[SLOTS - 1] == 0) | (value != 0) {
                return value;
            }
            bucket = (bucket + 1) % self.buckets.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_crowd_one_bucket_are_all_found() {
        let table = Table::new((1..500).map(|key| (key, key)).collect());

        assert!((1..500).all(|key| table.get(key) == key));
        assert_eq!(table.get(500), 0);
    }
}
