//! Which conditions are true of which examples, as bit sets, and what it costs to describe either.
//!
//! Every word of a set holds examples of one class, so counting classes is counting bits.

use crate::abstraction::relation::{Column, Condition};

/// The Dirichlet prior on a rule's classes, summed over them. Below 1, it expects pure rules.
const CONCENTRATION: f64 = 0.5;
/// Bits to say that there is one more rule.
pub(super) const RULE_BITS: f64 = 1.0;
/// The prior chance that a test is negated. Concepts are mostly made of what is the case.
const NEGATED: f64 = 0.2;

/// A set of examples: the words that are not 0, each with its number, in order.
pub(super) type Set = Vec<(u32, u64)>;

/// A condition of [`Truths`] by its number, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Test {
    pub condition: usize,
    pub negated: bool,
}

/// Labelled examples prepared for learning rules from any subset of them.
#[derive(Clone, Debug)]
pub struct Truths {
    pub(super) classes: usize,
    pub(super) conditions: Vec<Condition>,
    /// For each condition, the bits that name it.
    costs: Vec<f64>,
    /// For each condition, all words of the set where it holds.
    holds: Vec<Vec<u64>>,
    bit_of_row: Vec<usize>,
    class_of_word: Vec<u32>,
    /// Logarithms of the rising factorials of one class's prior weight, and of all classes'.
    rising: [Vec<f64>; 2],
}

impl Truths {
    /// Evaluates families of conditions, the likeliest family first, on every row. `labels` has each
    /// row's class, below `classes`.
    pub fn new(
        families: &[Vec<Condition>],
        columns: &[Column],
        labels: &[usize],
        classes: usize,
    ) -> Self {
        // Like rows side by side make for sets with few words.
        let mut order: Vec<_> = (0..labels.len()).collect();
        let ranks = |row: usize| columns.iter().map(move |column| column.ranks()[row]);
        order.sort_by(|&a, &b| labels[a].cmp(&labels[b]).then_with(|| ranks(a).cmp(ranks(b))));
        let (mut bit_of_row, mut class_of_word) = (vec![0; labels.len()], Vec::new());
        for word in order.chunk_by(|&a, &b| labels[a] == labels[b]).flat_map(|rows| rows.chunks(64))
        {
            word.iter()
                .zip(64 * class_of_word.len()..)
                .for_each(|(&row, bit)| bit_of_row[row] = bit);
            class_of_word.push(labels[word[0]] as u32);
        }

        let conditions = families.concat();
        let holds = conditions.iter().map(|condition| {
            let (column, mut words) = (&columns[condition.attribute], vec![0; class_of_word.len()]);
            for (row, bit) in bit_of_row.iter().enumerate() {
                words[bit / 64] |= u64::from(condition.accepts(column.value(row))) << (bit % 64);
            }
            words
        });
        // The family of rank r has the chance 1 / r(r + 1), and its members share that evenly.
        let costs = families.iter().zip(1..).flat_map(|(family, rank): (_, usize)| {
            let bits = ((rank * (rank + 1) * family.len()) as f64).log2();
            std::iter::repeat_n(bits, family.len())
        });
        let rising = [CONCENTRATION / classes as f64, CONCENTRATION].map(|weight| {
            let sums = (0..=labels.len()).scan(0.0, |sum, seen| {
                Some(std::mem::replace(sum, *sum + (weight + seen as f64).log2()))
            });
            sums.collect()
        });
        let (holds, costs) = (holds.collect(), costs.collect());
        Self { classes, conditions, costs, holds, bit_of_row, class_of_word, rising }
    }

    pub(super) fn set_of(&self, rows: &[usize]) -> Set {
        let mut words = vec![0; self.class_of_word.len()];
        rows.iter()
            .map(|&row| self.bit_of_row[row])
            .for_each(|bit| words[bit / 64] |= 1 << (bit % 64));
        (0..).zip(words).filter(|&(_, word)| word != 0).collect()
    }

    /// The examples that pass all the tests, and the others.
    pub(super) fn split(&self, set: &Set, tests: &[Test]) -> (Set, Set) {
        let (mut passed, mut failed) = (Set::new(), Set::new());
        for &(at, word) in set {
            let passing = tests.iter().fold(word, |word, test| {
                let holds = self.holds[test.condition][at as usize];
                word & if test.negated { !holds } else { holds }
            });
            passed.extend((passing != 0).then_some((at, passing)));
            failed.extend((passing != word).then_some((at, word & !passing)));
        }
        (passed, failed)
    }

    pub(super) fn counts(&self, set: &Set) -> Vec<u32> {
        let mut counts = vec![0; self.classes];
        for &(at, word) in set {
            counts[self.class_of_word[at as usize] as usize] += word.count_ones();
        }
        counts
    }

    /// Calls `visit` with each condition, and the class counts of the examples where it holds.
    pub(super) fn count_each(&self, set: &Set, mut visit: impl FnMut(usize, &[u32])) {
        let class = |&(at, _): &(u32, u64)| self.class_of_word[at as usize] as usize;
        let runs: Vec<_> = set.chunk_by(|a, b| class(a) == class(b)).collect();
        let mut counts = vec![0; self.classes];
        for (condition, holds) in self.holds.iter().enumerate() {
            for run in &runs {
                let bits = run.iter().map(|&(at, word)| (word & holds[at as usize]).count_ones());
                counts[class(&run[0])] = bits.sum();
            }
            visit(condition, &counts);
        }
    }

    /// The bits that name a test.
    pub(super) fn test_bits(&self, test: Test) -> f64 {
        self.costs[test.condition]
            - if test.negated { NEGATED.log2() } else { (1.0 - NEGATED).log2() }
    }

    /// The bits that give the classes of one rule's examples, in an adaptive code.
    #[inline]
    pub(super) fn class_bits(&self, counts: impl IntoIterator<Item = u32>) -> f64 {
        let (total, known) = counts.into_iter().fold((0, 0.0), |(total, known), count| {
            (total + count as usize, known + self.rising[0][count as usize])
        });
        self.rising[1][total] - known
    }
}
