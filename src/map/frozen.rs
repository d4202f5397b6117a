//! Class counts that no longer change.
//!
//! Cells are sorted, so equal counts give equal bytes, and loading is a copy with no table to rebuild.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Counts;

/// A [`Table`](super::Table), frozen: 8 bytes a cell, and 4 for each of its classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Frozen {
    totals: Vec<u32>,
    cells: Vec<u64>,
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

/// The arrays as little-endian bytes.
#[derive(Serialize, Deserialize)]
struct Stored {
    totals: Vec<u32>,
    cells: ByteBuf,
    counts: ByteBuf,
}

impl From<Frozen> for Stored {
    fn from(Frozen { totals, cells, counts }: Frozen) -> Self {
        let cells: Vec<u8> = cells.into_iter().flat_map(u64::to_le_bytes).collect();
        let counts: Vec<u8> = counts.into_iter().flat_map(u32::to_le_bytes).collect();
        Self { totals, cells: cells.into(), counts: counts.into() }
    }
}

impl TryFrom<Stored> for Frozen {
    type Error = &'static str;

    fn try_from(Stored { totals, cells, counts }: Stored) -> Result<Self, Self::Error> {
        let cells: Vec<_> = cells.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let counts: Vec<_> = counts.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        if totals.is_empty() || counts.len() != cells.len() * totals.len() || !cells.is_sorted() {
            return Err("the map's cells and counts are damaged");
        }
        Ok(Self { totals, cells, counts })
    }
}
