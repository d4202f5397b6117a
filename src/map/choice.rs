//! Chooses the information-optimal map, by its answers on examples that it has not learned from.
//!
//! Information alone cannot tell right answers from wrong ones, and a small sample always seems to
//! hold some. So answers have a RIG above 0 only if they agree with the classes significantly more
//! than they would with the classes shuffled.
//!
//! RIG also rewards saying less: a map that tells only groups of classes apart, and never errs on the
//! group, has RIG +∞. So a map that is significantly less accurate than another is not chosen.

use super::{Information, Rig};

/// How many bands of rank a search is cut into.
const BANDS: usize = 4;

/// Standard deviations by which agreement must beat chance: one-sided, 1%.
const SIGNIFICANT: f64 = 2.33;

/// A map's answers on held-out examples, as a partition of those examples.
pub trait Answers {
    /// The RIG of the partition; 0 if the answers are no better than chance.
    fn rig(&self) -> Rig;

    /// Whether these answers are right significantly less often than `other`. Bands are equally full,
    /// so they cannot say less, and never are.
    fn is_outclassed_by(&self, _other: &Self) -> bool {
        false
    }
}

impl<A: Answers> Answers for &A {
    fn rig(&self) -> Rig {
        A::rig(self)
    }

    fn is_outclassed_by(&self, other: &Self) -> bool {
        A::is_outclassed_by(self, other)
    }
}

/// The outcome of [`choose`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The position of the information-optimal candidate; `None` if none beats chance.
    pub best: Option<usize>,
    /// The RIG of each candidate.
    pub rigs: Vec<Rig>,
}

impl Choice {
    /// The highest of `rigs`, and of equals the first.
    pub fn among(rigs: Vec<Rig>) -> Self {
        let useful = (0..rigs.len()).filter(|&candidate| rigs[candidate] > Rig::ZERO);
        Self { best: useful.rev().max_by_key(|&candidate| rigs[candidate]), rigs }
    }
}

/// Chooses among candidates that answered the same examples. Ties go to the first.
pub fn choose(candidates: impl IntoIterator<Item = impl Answers>) -> Choice {
    let all: Vec<_> = candidates.into_iter().collect();
    let rigs: Vec<_> = all.iter().map(Answers::rig).collect();
    let outclassed = |at: usize| {
        all.iter()
            .zip(&rigs)
            .any(|(other, &rig)| rig > Rig::ZERO && all[at].is_outclassed_by(other))
    };
    let eligible = (0..all.len()).map(|at| if outclassed(at) { Rig::ZERO } else { rigs[at] });
    Choice { best: Choice::among(eligible.collect()).best, rigs }
}

fn rig_if_significant(excess: f64, variance: f64, information: Information) -> Rig {
    let significant = variance > 1e-12 && excess > SIGNIFICANT * variance.sqrt();
    if significant { information.rig() } else { Rig::ZERO }
}

/// Examples partitioned by the class predicted for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<u32>,
}

impl Confusion {
    /// No answers yet, for this many classes, at least one.
    pub fn new(classes: usize) -> Self {
        Self { classes, counts: vec![0; classes * classes] }
    }

    /// Records an answer.
    pub fn add(&mut self, predicted: usize, actual: usize) {
        self.counts[predicted * self.classes + actual] += 1;
    }

    /// Undoes an [`add`](Self::add).
    pub fn retract(&mut self, predicted: usize, actual: usize) {
        self.counts[predicted * self.classes + actual] -= 1;
    }

    /// The share of right answers; 0 if there are none.
    pub fn accuracy(&self) -> f64 {
        sum(self.counts.iter().step_by(self.classes + 1)) / sum(&self.counts).max(1.0)
    }
}

fn sum<'a>(counts: impl IntoIterator<Item = &'a u32>) -> f64 {
    counts.into_iter().fold(0.0, |sum, &count| sum + f64::from(count))
}

impl Answers for Confusion {
    /// Agreement is Cohen's: the accuracy beyond what the two marginals give by chance.
    fn rig(&self) -> Rig {
        let (total, rows) = (sum(&self.counts).max(2.0), self.counts.chunks(self.classes));
        let (mut chance, mut skew) = (0.0, 0.0);
        for (class, row) in rows.clone().enumerate() {
            let predicted = sum(row) / total;
            let actual = sum(self.counts[class..].iter().step_by(self.classes)) / total;
            chance += predicted * actual;
            skew += predicted * actual * (predicted + actual);
        }
        let variance = (chance + chance * chance - skew) / (total - 1.0);
        rig_if_significant(self.accuracy() - chance, variance, Information::of(rows))
    }

    fn is_outclassed_by(&self, other: &Self) -> bool {
        let [own, others] = [self.accuracy(), other.accuracy()];
        let variance = (own * (1.0 - own) + others * (1.0 - others)) / sum(&self.counts).max(1.0);
        others - own > SIGNIFICANT * variance.sqrt()
    }
}

/// Examples partitioned into four equally full bands of rank within each search.
///
/// Positives are rare, and any fair map would get them all into the first band. So negatives are given
/// less weight, until the positives would just fill that band. Then only a perfect ranking has the highest
/// RIG, 0.68, and that is the same for every prover and field.
///
/// Tied examples are spread over their ranks as breaking ties at random would on average. That takes
/// no seed and adds no noise: a map that ties everything has a gain of exactly 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bands {
    /// Negatives and positives in each band.
    counts: [[f64; 2]; BANDS],
    /// By how much positives rank sooner than chance, and the variance of that under shuffling:
    /// Wilcoxon's statistic, summed over searches as van Elteren does.
    excess: f64,
    variance: f64,
}

impl Bands {
    /// Records the examples of one search, each a score and whether it is positive, and sorts them.
    /// Lower scores are selected sooner.
    pub fn add_search(&mut self, examples: &mut [(f32, bool)]) {
        examples.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total = examples.len() as f64;
        let positives = examples.iter().filter(|example| example.1).count() as f64;
        let room = positives * (BANDS - 1) as f64;
        let weight = if total - positives > room { room / (total - positives) } else { 1.0 };
        let band_mass = (positives + weight * (total - positives)) / BANDS as f64;
        let (mut before, mut from, mut spread) = (0.0, 0.0, 0.0);
        for tied in examples.chunk_by(|a, b| a.0 == b.0).filter(|_| positives > 0.0) {
            let size = tied.len() as f64;
            let positive = tied.iter().filter(|example| example.1).count() as f64;
            let negative = weight * (size - positive);
            let to = from + (positive + negative) / band_mass;
            for band in from as usize..BANDS.min(f64::ceil(to) as usize) {
                let share = (to.min(band as f64 + 1.0) - f64::max(from, band as f64)) / (to - from);
                self.counts[band][0] += share * negative;
                self.counts[band][1] += share * positive;
            }
            from = to;
            let lead = 0.5 - (before + size / 2.0) / total;
            self.excess += positive * lead;
            spread += size * lead * lead;
            before += size;
        }
        if total > 1.0 {
            self.variance += spread * positives * (total - positives) / (total * (total - 1.0));
        }
    }

    /// Adds the searches of `other`.
    pub fn merge(&mut self, other: &Self) {
        let counts = self.counts.as_flattened_mut().iter_mut();
        counts.zip(other.counts.as_flattened()).for_each(|(sum, count)| *sum += count);
        self.excess += other.excess;
        self.variance += other.variance;
    }
}

impl Answers for Bands {
    fn rig(&self) -> Rig {
        let information = Information::of(self.counts.iter().map(|band| &band[..]));
        rig_if_significant(self.excess, self.variance, information)
    }
}
