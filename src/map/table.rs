//! Class counts for each cell, updated one example at a time.
//!
//! The counts depend only on the multiset of examples, never on their order, and a cell is in the
//! table exactly while it has a count above 0. With two classes a cell takes about 24 bytes.

use hashbrown::HashTable;

use super::{Counts, Frozen};

/// The counts of a map that is learning. Cells are hashes already, and serve as their own.
#[derive(Clone, Debug)]
pub struct Table {
    totals: Vec<u32>,
    rows: HashTable<u32>,
    cells: Vec<u64>,
    counts: Vec<u32>,
}

impl Table {
    /// An empty table for this many classes, at least one.
    pub fn new(classes: usize) -> Self {
        assert!(classes > 0, "a table needs a class");
        Self { totals: vec![0; classes], rows: HashTable::new(), cells: vec![], counts: vec![] }
    }

    /// Counts an example that touches `cells`.
    #[inline]
    pub fn add(&mut self, cells: &[u64], class: usize) {
        self.totals[class] = self.totals[class].saturating_add(1);
        for &cell in cells {
            let count = &mut self.entry(cell)[class];
            *count = count.saturating_add(1);
        }
    }

    /// Undoes an [`add`](Self::add).
    pub fn retract(&mut self, cells: &[u64], class: usize) {
        self.totals[class] = self.totals[class].saturating_sub(1);
        for &cell in cells {
            let Some(row) = self.find(cell) else { continue };
            let counts = self.row_mut(row);
            counts[class] = counts[class].saturating_sub(1);
            if counts.iter().all(|&count| count == 0) {
                self.remove(row);
            }
        }
    }

    /// Adds the examples of a table with as many classes.
    pub fn merge(&mut self, other: &Self) {
        assert_eq!(self.totals.len(), other.totals.len(), "the tables have different classes");
        let add = |sums: &mut [u32], counts: &[u32]| {
            sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
        };
        add(&mut self.totals, &other.totals);
        other.iter().for_each(|(cell, counts)| add(self.entry(cell), counts));
    }

    /// Every mapped cell with its counts, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &[u32])> {
        self.cells.iter().copied().zip(self.counts.chunks_exact(self.totals.len()))
    }

    /// The same counts, in the form for storing and scoring.
    pub fn freeze(&self) -> Frozen {
        Frozen::new(&self.totals, self.iter().collect())
    }

    #[inline]
    fn find(&self, cell: u64) -> Option<usize> {
        self.rows.find(cell, |&row| self.cells[row as usize] == cell).map(|&row| row as usize)
    }

    #[inline]
    fn row_mut(&mut self, row: usize) -> &mut [u32] {
        &mut self.counts[row * self.totals.len()..][..self.totals.len()]
    }

    #[inline]
    fn entry(&mut self, cell: u64) -> &mut [u32] {
        let row = self.find(cell).unwrap_or_else(|| {
            let row = self.cells.len();
            self.cells.push(cell);
            self.counts.resize(self.counts.len() + self.totals.len(), 0);
            self.rows.insert_unique(cell, row as u32, |&row| self.cells[row as usize]);
            row
        });
        self.row_mut(row)
    }

    /// Drops a row, and moves the last one into its place.
    fn remove(&mut self, row: usize) {
        let (last, classes) = (self.cells.len() - 1, self.totals.len());
        if let Ok(entry) = self.rows.find_entry(self.cells[row], |&at| at as usize == row) {
            entry.remove();
        }
        if let Some(moved) = self.rows.find_mut(self.cells[last], |&at| at as usize == last) {
            *moved = row as u32;
        }
        self.cells.swap_remove(row);
        self.counts.copy_within(last * classes.., row * classes);
        self.counts.truncate(last * classes);
    }
}

impl Counts for Table {
    fn totals(&self) -> &[u32] {
        &self.totals
    }

    #[inline]
    fn counts(&self, cell: u64) -> Option<&[u32]> {
        self.find(cell).map(|row| &self.counts[row * self.totals.len()..][..self.totals.len()])
    }

    fn cells(&self) -> usize {
        self.cells.len()
    }
}
