//! A read-only map from hashes to small numbers, whose look-up does not branch on hit or miss.

use bytemuck::{Pod, Zeroable};
use wide::u32x8;

use crate::packed::Shared;

const VALUE_BITS: u32 = 10;
const SLOTS: usize = 8;

/// Aligned, so that a look-up touches one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Bucket([u32; SLOTS]);

/// The high bits of a key choose a bucket; an entry holds the low bits above the value. An entry of 0 is
/// free. The last entry of a bucket is taken last, and a full bucket spills into the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub buckets: Shared<Bucket>,
}

impl Default for Table {
    fn default() -> Self {
        Self::new(&[])
    }
}

#[inline(always)]
fn home(key: u32, buckets: &[Bucket]) -> usize {
    ((u64::from(key) * buckets.len() as u64) >> 32) as usize
}

/// The entry of `key`, or else a free one that it may take.
fn entry(key: u32, buckets: &mut [Bucket]) -> &mut u32 {
    let mut bucket = home(key, buckets);
    loop {
        let (entries, none) = (u32x8::from_array(buckets[bucket].0), u32x8::ZERO);
        let same = ((entries ^ u32x8::splat(key << VALUE_BITS)) >> VALUE_BITS).simd_eq(none);
        let free = entries.simd_eq(none).to_bitmask();
        let places = same.to_bitmask() & !free | free << SLOTS;
        if places != 0 {
            return &mut buckets[bucket].0[places.trailing_zeros() as usize % SLOTS];
        }
        bucket = (bucket + 1) % buckets.len();
    }
}

/// A table that is being filled.
pub struct Draft(Vec<Bucket>);

impl Draft {
    /// With room for `count` keys.
    pub fn new(count: usize) -> Self {
        Self(vec![Bucket::zeroed(); count / 4 + 1])
    }

    /// `change` gets the value that `key` has so far, or 0.
    #[inline(always)]
    pub fn update(&mut self, key: u32, change: impl Fn(u32) -> u32) {
        // Each key has a favourite slot, which saves most searches of a bucket. It is never the last.
        let (bucket, slot) = (home(key, &self.0), (key as u8 as usize * (SLOTS - 1)) >> 8);
        let there = self.0[bucket].0[slot];
        // One comparison for "free or its own", because a branch between those two cannot be predicted.
        let entry = if there.min(there ^ key << VALUE_BITS) < 1 << VALUE_BITS {
            &mut self.0[bucket].0[slot]
        } else {
            entry(key, &mut self.0)
        };
        *entry = key << VALUE_BITS | change(*entry % (1 << VALUE_BITS));
    }

    pub fn finish(self) -> Table {
        Table { buckets: self.0.into() }
    }
}

impl Table {
    /// Values are from 1 to 1023. Those of equal keys are united bit by bit.
    pub fn new(entries: &[(u32, u32)]) -> Self {
        let mut draft = Draft::new(entries.len());
        entries.iter().for_each(|&(key, value)| draft.update(key, |old| old | value));
        draft.finish()
    }

    /// A copy with other values for some of its keys. A value of 0 hides the key.
    pub fn changed(&self, changes: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut buckets = self.buckets.to_vec();
        for (key, value) in changes {
            let entry = entry(key, &mut buckets);
            *entry = if *entry == 0 { 0 } else { key << VALUE_BITS | value };
        }
        Self { buckets: buckets.into() }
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
        let buckets = &*self.buckets;
        let mut bucket = home(key, buckets);
        loop {
            let entries = &buckets[bucket].0;
            let least =
                entries.iter().fold(u32::MAX, |least, entry| least.min(entry ^ key << VALUE_BITS));
            let value = if least < 1 << VALUE_BITS { least } else { 0 };
            if (entries[SLOTS - 1] == 0) | (value != 0) {
                return value;
            }
            bucket = (bucket + 1) % buckets.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_crowd_one_bucket_are_all_found() {
        let table = Table::new(&Vec::from_iter((1..500).map(|key| (key, key))));
        assert!((1..500).all(|key| table.get(key) == key));
        assert_eq!(table.get(500), 0);

        let changed = table.changed([(8, 0), (9, 1), (600, 1)].into_iter());
        assert_eq!([8, 9, 499, 600].map(|key| changed.get(key)), [0, 1, 499, 0]);
    }
}
