//! Class counts that no longer change.
//!
//! Cells are sorted, so equal counts give equal bytes, and loading is a copy with no table to rebuild.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Counts;

/// A [`Table`](super::Table), frozen: 8 bytes a cell, and 4 for each of its classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Frozen {
    totals: Vec<u32>,
    #[serde(with = "crate::packed")]
    cells: Vec<u64>,
    #[serde(with = "crate::packed")]
    counts: Vec<u32>,
}

impl Frozen {
    pub(super) fn new(totals: &[u32], mut rows: Vec<(u64, &[u32])>) -> Self {
        rows.sort_unstable_by_key(|&(cell, _)| cell);
        Self {
            totals: totals.to_vec(),
            cells: rows.iter().map(|&(cell, _)| cell).collect(),
            counts: rows.iter().flat_map(|&(_, counts)| counts).copied().collect(),
        }
    }
}

impl Counts for Frozen {
    fn totals(&self) -> &[u32] {
        &self.totals
    }

    #[inline]
    fn counts(&self, cell: u64) -> Option<&[u32]> {
        let row = self.cells.binary_search(&cell).ok()?;
        Some(&self.counts[row * self.totals.len()..][..self.totals.len()])
    }

    fn cells(&self) -> usize {
        self.cells.len()
    }
}

impl Serialize for Frozen {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Checks what lookups rely on.
impl<'de> Deserialize<'de> for Frozen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let map = Self::deserialize(deserializer)?;
        let classes = map.totals.len();
        if classes == 0 || map.counts.len() != map.cells.len() * classes || !map.cells.is_sorted() {
            return Err(D::Error::custom("the map's cells and counts are damaged"));
        }
        Ok(map)
    }
}
