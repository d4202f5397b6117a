//! Boosted sums of small trees for two classes (Friedman 2001), over rows of ordered one-byte cells.
//!
//! All sums are integers, in fitting and in evaluation. So the same rows give the same forest, and every
//! instruction set gives the same margins.

#[cfg(target_arch = "x86_64")]
mod across;
mod evaluate;
mod fit;
mod grow;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use evaluate::{Block, LANES};
pub use fit::{Examples, Settings};

/// The most leaves that a tree has: their values fill one 512-bit register.
pub const LEAVES: usize = 32;

/// A row, with room for as many cells as a split can name.
pub type Padded = [u8; 256];

/// A margin is the log-odds of the positive class in units of `1 / UNIT`.
pub const UNIT: f32 = 1024.0;

/// Split `k` of a tree moves the rows of `leaf` whose cell in `column` exceeds `threshold` to leaf `k + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Split {
    leaf: u8,
    column: u8,
    threshold: u8,
}

/// Every row starts in leaf 0 and meets every split in turn, so evaluation has no branches.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Tree {
    values: [i16; LEAVES],
    /// The last is never used; it rounds the tree up to a whole number of words.
    splits: [Split; LEAVES],
}

impl Tree {
    /// No cell exceeds the greatest threshold, so these splits move nothing.
    const LEAF: Self = Self {
        values: [0; LEAVES],
        splits: [Split { leaf: 0, column: 0, threshold: u8::MAX }; LEAVES],
    };

    /// The splits in use, with their numbers.
    fn tests(&self) -> impl DoubleEndedIterator<Item = (usize, &Split)> {
        self.splits.iter().enumerate().filter(|(_, split)| split.threshold < u8::MAX)
    }

    /// The leaf of `row`. `visit` gets the number of each split on the way, and whether it moved the row.
    fn descend(&self, row: &[u8], mut visit: impl FnMut(usize, bool)) -> usize {
        let mut leaf = 0;
        for (number, split) in self.tests() {
            if usize::from(split.leaf) == leaf {
                let moved = row[usize::from(split.column)] > split.threshold;
                visit(number, moved);
                leaf = if moved { number + 1 } else { leaf };
            }
        }
        leaf
    }
}

/// A sum of trees over rows of at most 256 cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Forest {
    #[serde(with = "crate::packed")]
    trees: Vec<Tree>,
    /// The same trees, laid out for single rows on first use.
    #[cfg(target_arch = "x86_64")]
    #[serde(skip)]
    groups: std::sync::OnceLock<Option<Vec<across::Group>>>,
}

impl PartialEq for Forest {
    fn eq(&self, other: &Self) -> bool {
        self.trees == other.trees
    }
}

impl Forest {
    /// How many trees there are.
    pub fn trees(&self) -> usize {
        self.trees.len()
    }

    /// The leaves of all trees, which are the cells of this map.
    pub fn leaves(&self) -> usize {
        self.trees.iter().map(|tree| 1 + tree.tests().count()).sum()
    }

    /// The margin of one row: the plain version of [`margins`](Self::margins).
    pub fn margin(&self, row: &[u8]) -> i16 {
        self.trees
            .iter()
            .fold(0, |sum: i16, tree| sum.saturating_add(tree.values[tree.descend(row, |_, _| ())]))
    }

    /// The margins of up to [`LANES`] rows. `block` is room to work in.
    pub fn margins(&self, rows: &[Padded], width: usize, block: &mut Block) -> [i16; LANES] {
        let mut margins = [0; LANES];
        #[cfg(target_arch = "x86_64")]
        if rows.len() < LANES / 2
            && let Some(groups) = self.groups.get_or_init(|| across::groups(&self.trees))
        {
            margins
                .iter_mut()
                .zip(rows)
                .for_each(|(margin, row)| *margin = across::margin(groups, &self.trees, row));
            return margins;
        }
        rows.iter().enumerate().for_each(|(lane, row)| block.set(lane, &row[..width]));
        evaluate::add(&self.trees, &*block.columns, &mut margins);
        margins
    }

    /// How much each column adds to the log-odds of `row`: each test on the row's way is credited with
    /// the change in the mean of the leaves that are still in reach.
    pub fn contributions(&self, row: &[u8]) -> Vec<f32> {
        let mut credit = vec![0.0; row.len()];
        for tree in &self.trees {
            // Undoing the splits, last first, gives the mean of what lies below each side of each.
            let mut means = tree.values.map(f32::from);
            let mut sides = [[0.0; 2]; LEAVES];
            for (number, split) in tree.tests().rev() {
                let leaf = usize::from(split.leaf);
                sides[number] = [means[leaf], means[number + 1]];
                means[leaf] = f32::midpoint(means[leaf], means[number + 1]);
            }
            tree.descend(row, |number, moved| {
                let [taken, other] =
                    [sides[number][usize::from(moved)], sides[number][usize::from(!moved)]];
                credit[usize::from(tree.splits[number].column)] += (taken - other) / 2.0 / UNIT;
            });
        }
        credit
    }
}
