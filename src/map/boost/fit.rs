//! Boosting: each tree is a Newton step on the weighted logistic loss of the trees before it.
//!
//! A tree sees a sample of the rows, drawn in proportion to their gradients (minimal variance sampling;
//! Ibragimov and Gusev 2019), so the many rows that are already ranked well cost almost nothing.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::evaluate::{self, Column};
use super::grow::{BINS, Grower, Sums};
use super::{Forest, LANES, Tree, UNIT};

/// Weighted rows of equal width, each positive or negative.
#[derive(Clone)]
pub struct Examples {
    width: usize,
    /// Each has `width` columns.
    blocks: Vec<Box<[Column]>>,
    /// Negated for negative rows.
    weights: Vec<f32>,
}

impl Examples {
    /// No rows yet. `width` is from 1 to 256.
    pub fn new(width: usize) -> Self {
        assert!((1..=256).contains(&width));
        Self { width, blocks: Vec::new(), weights: Vec::new() }
    }

    /// Adds a row. Weights should be about 1 on average.
    pub fn push(&mut self, row: &[u8], positive: bool, weight: f32) {
        assert_eq!(row.len(), self.width);
        let number = self.weights.len();
        self.blocks.resize_with(number / LANES + 1, || vec![Column::ZERO; self.width].into());
        Column::set(&mut self.blocks[number / LANES], number % LANES, row);
        self.weights.push(if positive { weight } else { -weight });
    }

    /// The cells of each row, whether it is positive, and its weight.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (impl Iterator<Item = u8>, bool, f32)> {
        self.weights
            .iter()
            .enumerate()
            .map(|(number, &weight)| (self.row(number), weight > 0.0, weight.abs()))
    }

    fn row(&self, number: usize) -> impl Iterator<Item = u8> {
        self.blocks[number / LANES].iter().map(move |column| column.0[number % LANES])
    }

    /// Fills `bins` with those of `rows` in `columns`, row after row, and numbers the rows by their place there.
    fn bin(
        &self,
        rows: &mut [(u32, Sums)],
        columns: &[u8],
        bin_of: &[[u8; 256]],
        bins: &mut Vec<u8>,
    ) {
        let bin_of = Vec::from_iter(columns.iter().map(|&column| bin_of[usize::from(column)]));
        bins.resize(rows.len() * columns.len(), 0);
        for (place, ((row, _), bins)) in
            (0..).zip(rows.iter_mut().zip(bins.chunks_mut(columns.len())))
        {
            let number = std::mem::replace(row, place) as usize;
            let block = &self.blocks[number / LANES];
            for ((bin, &column), bin_of) in bins.iter_mut().zip(columns).zip(&bin_of) {
                *bin = bin_of[usize::from(block[usize::from(column)].0[number % LANES])];
            }
        }
    }

    /// For each column, up to `BINS - 1` thresholds that cut the rows into about equal parts.
    fn thresholds(&self) -> Vec<Vec<u8>> {
        let mut counts = vec![[0usize; 256]; self.width];
        for number in (0..self.weights.len()).step_by(self.weights.len() / 50_000 + 1) {
            counts
                .iter_mut()
                .zip(self.row(number))
                .for_each(|(counts, cell)| counts[usize::from(cell)] += 1);
        }
        let cut = |counts: &[usize; 256]| {
            let (mut thresholds, mut left, mut filled) =
                (Vec::new(), counts.iter().sum::<usize>(), 0);
            let mut values = counts.iter().filter(|&&count| count > 0).count();
            for (cell, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                let bins = BINS - thresholds.len();
                (filled, values) = (filled + count, values - 1);
                if values > 0 && bins > 1 && (values < bins || filled * bins >= left) {
                    thresholds.push(cell as u8);
                    (left, filled) = (left - filled, 0);
                }
            }
            thresholds
        };
        counts.iter().map(cut).collect()
    }
}

/// How to fit.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Trees to add.
    pub trees: usize,
    /// The share of each Newton step that is taken.
    pub rate: f32,
    /// Added to the curvature of every leaf, which shrinks the values of light ones.
    pub damping: f32,
    /// About how many rows each tree sees.
    pub sample: usize,
    /// The share of the columns that each tree sees.
    pub columns: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { trees: 200, rate: 0.1, damping: 20.0, sample: 40_000, columns: 0.5 }
    }
}

impl Forest {
    /// Adds trees that fit `examples`.
    pub fn grow(&mut self, examples: &Examples, settings: &Settings) {
        let Examples { width, blocks, weights } = examples;
        let thresholds = examples.thresholds();
        let mut columns: Vec<u8> = (0..=u8::MAX).take(*width).collect();
        columns.retain(|&column| !thresholds[usize::from(column)].is_empty());
        if columns.is_empty() {
            return;
        }
        let seen_columns =
            ((columns.len() as f32 * settings.columns).ceil() as usize).clamp(1, columns.len());
        let bin_of = |cuts: &Vec<u8>| {
            std::array::from_fn(|cell| cuts.partition_point(|&cut| usize::from(cut) < cell) as u8)
        };
        let bin_of: Vec<[u8; 256]> = thresholds.iter().map(bin_of).collect();
        let mut trees = std::mem::take(self).trees;
        let mut margins = vec![[0; LANES]; blocks.len()];
        let add = |trees: &[Tree], margins: &mut [[i16; LANES]]| {
            blocks
                .iter()
                .zip(margins)
                .for_each(|(block, margins)| evaluate::add(trees, block, margins))
        };
        add(&trees, &mut margins);

        let mut random = Pcg64Mcg::seed_from_u64(trees.len() as u64);
        let mut sampler = Sampler::new(weights.len());
        let mut grower = Grower::new(&thresholds, settings);
        let mut bins = Vec::new();
        for _ in 0..settings.trees {
            let scale = sampler.draw(margins.as_flattened(), weights, settings.sample, &mut random);
            columns.shuffle(&mut random);
            columns[..seen_columns].sort_unstable();
            let seen = &columns[..seen_columns];
            examples.bin(&mut sampler.rows, seen, &bin_of, &mut bins);
            let tree = grower.grow(&mut sampler.rows, &bins, seen, scale);
            add(&[tree], &mut margins);
            trees.push(tree);
        }
        self.trees = trees;
    }
}

struct Sampler {
    /// The logistic function, by the top 12 bits of a margin.
    chance: Box<[f32; 4096]>,
    /// Gradient and curvature of each row's loss.
    slopes: Vec<[f32; 2]>,
    rows: Vec<(u32, Sums)>,
}

impl Sampler {
    fn new(rows: usize) -> Self {
        let chance = |top: usize| 1.0 / (1.0 + (-f32::from((top << 4 | 8) as i16) / UNIT).exp());
        Self {
            chance: Box::new(std::array::from_fn(chance)),
            slopes: vec![[0.0; 2]; rows],
            rows: Vec::new(),
        }
    }

    /// Fills `rows`, and returns the integer that stands for 1 in their sums.
    fn draw(
        &mut self,
        margins: &[i16],
        weights: &[f32],
        wanted: usize,
        random: &mut Pcg64Mcg,
    ) -> f32 {
        let mut total = 0.0f64;
        for ((slope, &margin), &weight) in self.slopes.iter_mut().zip(margins).zip(weights) {
            let chance = self.chance[usize::from(margin as u16 >> 4)];
            let gradient = (f32::from(weight > 0.0) - chance) * weight.abs();
            *slope = [gradient, chance * (1.0 - chance) * weight.abs()];
            total += f64::from(gradient.abs());
        }
        // Curvature never exceeds the gradient's size, so no sum can pass this bound.
        let step = if weights.len() > wanted { (total / wanted as f64) as f32 } else { 0.0 };
        let scale = (f64::from(1 << 29) / total.max(1e-9)) as f32;
        self.rows.clear();
        // Systematic sampling: a row is taken each time that the running sum of gradients passes a step.
        let mut ahead = random.random::<f32>() * step;
        for (row, &[gradient, curvature]) in self.slopes.iter().enumerate() {
            let size = gradient.abs();
            ahead -= size.min(step);
            if ahead <= 0.0 && size > 0.0 {
                ahead += step;
                let boost = scale * (step / size).max(1.0);
                self.rows.push((row as u32, Sums::new(gradient * boost, curvature * boost)));
            }
        }
        scale
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forest_learns_a_concept_that_no_single_cell_gives() {
        let mut random = Pcg64Mcg::seed_from_u64(7);
        let concept = |row: &[u8; 6]| (row[1] > 100) != (row[4] > 180);
        let mut examples = Examples::new(6);
        for _ in 0..20_000 {
            let row: [u8; 6] = random.random();
            examples.push(&row[..], concept(&row), 1.0);
        }
        let mut forest = Forest::default();
        forest.grow(
            &examples,
            &Settings { trees: 40, sample: 5000, columns: 1.0, ..Settings::default() },
        );

        let unseen = (0..2000).map(|_| random.random::<[u8; 6]>());
        assert!(unseen.filter(|row| (forest.margin(row) > 0) == concept(row)).count() > 1920);
    }
}
