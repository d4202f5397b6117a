//! Trees evaluated on 64 rows at once, with the widest vector instructions that the processor has.

use super::{LEAVES, Tree};

/// Rows in a [`Block`].
pub const LANES: usize = 64;

/// One cell of each of [`LANES`] rows.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Column(pub [u8; LANES]);

impl Column {
    pub const ZERO: Self = Self([0; LANES]);

    /// Puts `row` in `lane` of `columns`.
    #[inline]
    pub fn set(columns: &mut [Self], lane: usize, row: &[u8]) {
        assert!(lane < LANES);
        for (column, &cell) in columns.iter_mut().zip(row) {
            column.0[lane] = cell;
        }
    }
}

/// [`LANES`] rows, stored column by column.
#[derive(Clone)]
pub struct Block {
    /// One for each value of a byte, so that no split's column needs a check.
    pub(super) columns: Box<[Column; 256]>,
}

impl Default for Block {
    fn default() -> Self {
        Self { columns: Box::new([Column::ZERO; 256]) }
    }
}

impl Block {
    /// Puts `row` in `lane`.
    #[inline]
    pub fn set(&mut self, lane: usize, row: &[u8]) {
        Column::set(&mut *self.columns, lane, row);
    }
}

/// Adds the trees' values to the margins of the block's rows.
pub(super) fn add(trees: &[Tree], block: &impl AsRef<[Column]>, margins: &mut [i16; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") {
        // SAFETY: the processor has the instructions.
        return unsafe { x86::add_avx512(trees, block, margins) };
    } else if is_x86_feature_detected!("avx2") {
        // SAFETY: likewise.
        return unsafe { x86::add_avx2(trees, block, margins) };
    }
    add_portable(trees, block, margins);
}

/// Written so that the compiler vectorises the splits for whatever instructions are enabled.
#[inline(always)]
fn add_portable(trees: &[Tree], block: &impl AsRef<[Column]>, margins: &mut [i16; LANES]) {
    for tree in trees {
        let mut leaves = [0u8; LANES];
        for (next, split) in (1..LEAVES as u8).zip(&tree.splits) {
            for (leaf, &cell) in leaves.iter_mut().zip(&block.as_ref()[usize::from(split.column)].0)
            {
                *leaf = if (*leaf == split.leaf) & (cell > split.threshold) { next } else { *leaf };
            }
        }
        for (margin, leaf) in margins.iter_mut().zip(leaves) {
            *margin = margin.saturating_add(tree.values[usize::from(leaf) % LEAVES]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Column, LANES, LEAVES, Tree};

    #[target_feature(enable = "avx2")]
    pub fn add_avx2(trees: &[Tree], block: &impl AsRef<[Column]>, margins: &mut [i16; LANES]) {
        super::add_portable(trees, block, margins);
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    pub fn add_avx512(trees: &[Tree], block: &impl AsRef<[Column]>, margins: &mut [i16; LANES]) {
        let mut sums: [__m512i; 2] = cast(*margins);
        // Each split waits for the one before it, so several trees advance side by side.
        let (groups, rest) = trees.as_chunks::<4>();
        groups.iter().for_each(|group| add_group(group, block, &mut sums));
        rest.iter().for_each(|tree| add_group(std::array::from_ref(tree), block, &mut sums));
        *margins = cast(sums);
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512bw")]
    fn add_group<const N: usize>(
        trees: &[Tree; N],
        block: &impl AsRef<[Column]>,
        sums: &mut [__m512i; 2],
    ) {
        let mut leaves = [_mm512_setzero_si512(); N];
        for number in 0..LEAVES - 1 {
            let next = _mm512_set1_epi8(number as i8 + 1);
            for (leaves, tree) in leaves.iter_mut().zip(trees) {
                let split = &tree.splits[number];
                let cells = cast(block.as_ref()[usize::from(split.column)].0);
                let above = _mm512_cmpgt_epu8_mask(cells, _mm512_set1_epi8(split.threshold as i8));
                let moved =
                    _mm512_mask_cmpeq_epi8_mask(above, *leaves, _mm512_set1_epi8(split.leaf as i8));
                *leaves = _mm512_mask_mov_epi8(*leaves, moved, next);
            }
        }
        for (leaves, tree) in leaves.into_iter().zip(trees) {
            for (sum, half) in sums.iter_mut().zip(cast::<_, [__m256i; 2]>(leaves)) {
                let values =
                    _mm512_permutexvar_epi16(_mm512_cvtepu8_epi16(half), cast(tree.values));
                *sum = _mm512_adds_epi16(*sum, values);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::super::{Forest, Split};
    use super::*;

    #[test]
    fn every_instruction_set_agrees_with_the_plain_walk() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for count in (0..200).step_by(7) {
            let mut trees = vec![Tree::LEAF; count];
            for tree in &mut trees {
                tree.values = std::array::from_fn(|_| random.random_range(-400..400));
                for number in 0..random.random_range(0..LEAVES) {
                    let leaf = random.random_range(0..=number as u8);
                    tree.splits[number] =
                        Split { leaf, column: random.random(), threshold: random.random() };
                }
            }
            let rows: [[u8; 256]; LANES] = std::array::from_fn(|_| random.random());
            let mut block = Block::default();
            rows.iter().enumerate().for_each(|(lane, row)| block.set(lane, row));
            let mut portable = [0; LANES];
            add_portable(&trees, &*block.columns, &mut portable);
            let forest = Forest { trees, ..Forest::default() };
            let plain = rows.map(|row| forest.margin(&row));

            assert_eq!(portable, plain);
            for count in [1, 20, LANES] {
                assert_eq!(
                    forest.margins(&rows[..count], 256, &mut block)[..count],
                    plain[..count]
                );
            }
        }
    }
}
