//! Growing one tree from histograms, always at the leaf that gains most.

use std::ops::Range;

use super::{LEAVES, Settings, Split, Tree, UNIT};

/// Bins of a histogram. Few enough that those of a whole row stay in the first-level cache.
pub const BINS: usize = 32;

/// A gradient in the high half and a curvature in the low half, so that one addition sums both.
#[derive(Clone, Copy, Default)]
pub struct Sums(i64);

impl Sums {
    pub fn new(gradient: f32, curvature: f32) -> Self {
        Self(((gradient as i64) << 32) + curvature as i64)
    }

    fn gradient(self) -> f32 {
        (self.0 >> 32) as i32 as f32
    }

    fn curvature(self) -> f32 {
        self.0 as i32 as f32
    }
}

type Histogram = [i64; BINS];

#[derive(Clone, Default)]
struct Leaf {
    rows: Range<usize>,
    sums: Sums,
    /// The best split: its gain, the position of its column among those in use, and its last low bin.
    best: (f32, usize, usize),
}

pub struct Grower<'a> {
    thresholds: &'a [Vec<u8>],
    settings: &'a Settings,
    /// For each leaf, one for each column in use.
    histograms: Vec<Vec<Histogram>>,
    moved: Vec<(u32, Sums)>,
}

impl<'a> Grower<'a> {
    pub fn new(thresholds: &'a [Vec<u8>], settings: &'a Settings) -> Self {
        Self { thresholds, settings, histograms: vec![Vec::new(); LEAVES], moved: Vec::new() }
    }

    /// A tree for `rows`, which it reorders. `bins` has one for each row and each of `columns`. In the sums,
    /// `scale` stands for 1.
    pub fn grow(
        &mut self,
        rows: &mut [(u32, Sums)],
        bins: &[u8],
        columns: &[u8],
        scale: f32,
    ) -> Tree {
        let damping = self.settings.damping * scale;
        let mut tree = Tree::LEAF;
        let bins = |row: u32| &bins[row as usize * columns.len()..][..columns.len()];
        self.count(0, rows, bins, columns.len());
        let mut leaves = vec![self.leaf(0, 0..rows.len(), damping)];
        while leaves.len() < LEAVES {
            let low = (0..leaves.len())
                .max_by(|&a, &b| leaves[a].best.0.total_cmp(&leaves[b].best.0))
                .unwrap_or(0);
            let (high, Leaf { rows: range, best: (gain, position, bin), .. }) =
                (leaves.len(), leaves[low].clone());
            if gain <= 0.0 {
                break;
            }
            let column = columns[position];
            let threshold = self.thresholds[usize::from(column)][bin];
            tree.splits[high - 1] = Split { leaf: low as u8, column, threshold };
            let above = |row| usize::from(bins(row)[position]) > bin;
            let middle = range.start + self.partition(&mut rows[range.clone()], above);

            // Only the smaller side is counted; the other is what it leaves of the parent.
            let (lows, highs) = (range.start..middle, middle..range.end);
            let low_is_smaller = lows.len() < highs.len();
            self.count(
                high,
                &rows[if low_is_smaller { lows.clone() } else { highs.clone() }],
                bins,
                columns.len(),
            );
            let (parents, children) = self.histograms.split_at_mut(high);
            for (parent, child) in
                parents[low].as_flattened_mut().iter_mut().zip(children[0].as_flattened())
            {
                *parent -= child;
            }
            if low_is_smaller {
                self.histograms.swap(low, high);
            }
            leaves[low] = self.leaf(low, lows, damping);
            leaves.push(self.leaf(high, highs, damping));
        }
        for (value, leaf) in tree.values.iter_mut().zip(&leaves) {
            let step = (leaf.sums.gradient() / (leaf.sums.curvature() + damping)).clamp(-4.0, 4.0);
            *value = (step * self.settings.rate * UNIT).round() as i16;
        }
        tree
    }

    fn count<'b>(
        &mut self,
        leaf: usize,
        rows: &[(u32, Sums)],
        bins: impl Fn(u32) -> &'b [u8],
        width: usize,
    ) {
        let histograms = &mut self.histograms[leaf];
        histograms.clear();
        histograms.resize(width, [0; BINS]);
        for &(row, sums) in rows {
            for (histogram, &bin) in histograms.iter_mut().zip(bins(row)) {
                histogram[usize::from(bin) % BINS] += sums.0;
            }
        }
    }

    /// Puts the rows that are not `above` first, in order, and returns how many they are.
    fn partition(&mut self, rows: &mut [(u32, Sums)], above: impl Fn(u32) -> bool) -> usize {
        self.moved.resize(self.moved.len().max(rows.len()), Default::default());
        let (mut low, mut high) = (0, 0);
        for position in 0..rows.len() {
            let row = rows[position];
            let above = above(row.0);
            (rows[low], self.moved[high]) = (row, row);
            (low, high) = (low + usize::from(!above), high + usize::from(above));
        }
        rows[low..].copy_from_slice(&self.moved[..high]);
        low
    }

    fn leaf(&self, leaf: usize, rows: Range<usize>, damping: f32) -> Leaf {
        let histograms = &self.histograms[leaf];
        let total: i64 = histograms[0].iter().sum();
        let worth = |sums: i64| Sums(sums).gradient().powi(2) / (Sums(sums).curvature() + damping);
        let (mut best, mut most) = ((0.0, 0, 0), worth(total));
        for (position, histogram) in histograms.iter().enumerate() {
            let mut below = 0;
            let lows = histogram.map(|sums| {
                below += sums;
                below
            });
            for (bin, split) in
                lows.map(|low| worth(low) + worth(total - low)).into_iter().enumerate()
            {
                if split > most {
                    (best, most) = ((split - worth(total), position, bin), split);
                }
            }
        }
        Leaf { rows, sums: Sums(total), best }
    }
}
