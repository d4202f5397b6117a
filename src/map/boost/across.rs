//! One row evaluated on 64 trees at once, which beats a block that is mostly empty.
//!
//! It needs a byte shuffle across a whole row, which only AVX-512 VBMI has.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{LANES, LEAVES, Padded, Tree};

/// For each split, its column, threshold and leaf in each of 64 trees.
#[derive(Clone, Debug)]
pub struct Group([[__m512i; 3]; LEAVES - 1]);

/// `None` if the processor lacks the instructions.
pub fn groups(trees: &[Tree]) -> Option<Vec<Group>> {
    let group = |trees: &[Tree]| {
        Group(std::array::from_fn(|number| {
            let splits: [_; LANES] =
                std::array::from_fn(|lane| trees.get(lane).unwrap_or(&Tree::LEAF).splits[number]);
            [
                splits.map(|split| split.column),
                splits.map(|split| split.threshold),
                splits.map(|split| split.leaf),
            ]
            .map(cast)
        }))
    };
    (is_x86_feature_detected!("avx512vbmi") && is_x86_feature_detected!("avx512bw"))
        .then(|| trees.chunks(LANES).map(group).collect())
}

/// The margin of `row`. `groups` are those of `trees`.
pub fn margin(groups: &[Group], trees: &[Tree], row: &Padded) -> i16 {
    if groups.is_empty() {
        return 0;
    }
    // SAFETY: a group is made only on a processor that has the instructions.
    unsafe { sum(groups, trees, row) }.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
fn sum(groups: &[Group], trees: &[Tree], row: &Padded) -> i32 {
    let (row, mut sum): ([__m512i; 4], i32) = (cast(*row), 0);
    for (group, trees) in groups.iter().zip(trees.chunks(LANES)) {
        let mut leaves = _mm512_setzero_si512();
        for (next, &[columns, thresholds, from]) in (1..).zip(&group.0) {
            let low = _mm512_permutex2var_epi8(row[0], columns, row[1]);
            let high = _mm512_permutex2var_epi8(row[2], columns, row[3]);
            let cells = _mm512_mask_blend_epi8(_mm512_movepi8_mask(columns), low, high);
            let moved = _mm512_mask_cmpeq_epi8_mask(
                _mm512_cmpgt_epu8_mask(cells, thresholds),
                leaves,
                from,
            );
            leaves = _mm512_mask_mov_epi8(leaves, moved, _mm512_set1_epi8(next));
        }
        for (tree, leaf) in trees.iter().zip(cast::<_, [u8; LANES]>(leaves)) {
            sum += i32::from(tree.values[usize::from(leaf) % LEAVES]);
        }
    }
    sum
}
