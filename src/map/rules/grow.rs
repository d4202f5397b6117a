//! Finds the best exception to one rule, by a beam search over conjunctions as in CN2 (Clark and
//! Niblett 1989).

use super::truths::{RULE_BITS, Set, Test, Truths};
use crate::map::most_frequent;

const MAX_TESTS: usize = 10;
/// How many tests in a row may fail to pay, since some pay only together.
const PATIENCE: usize = 2;
/// The beam is as wide as this many word operations for each added test allow, within bounds.
const EFFORT: usize = 1 << 20;
const WIDTHS: (usize, usize) = (6, 24);

/// An exception, and the bits by which it shortens the description.
#[derive(Clone, Debug, Default)]
pub(super) struct Exception {
    pub saving: f64,
    pub tests: Vec<Test>,
}

struct Conjunction {
    tests: Vec<Test>,
    bits: f64,
    covered: Set,
}

/// One more test for the conjunction `from` of the beam.
struct Step {
    from: usize,
    test: Test,
    saving: f64,
    /// More than any further tests could bring the saving to.
    bound: f64,
}

struct Growth<'a> {
    truths: &'a Truths,
    /// The class counts of the rule's examples, the most frequent class, and the bits for them all.
    counts: Vec<u32>,
    class: usize,
    bits: f64,
    best: Exception,
}

/// The conjunction that most shortens the description of `examples` by giving some of them another
/// class than their most frequent. `None` if none shortens it.
pub(super) fn best_exception(truths: &Truths, examples: &Set) -> Option<Exception> {
    let counts = truths.counts(examples);
    let (class, bits) = (most_frequent(&counts, &counts), truths.class_bits(counts.clone()));
    let mut growth = Growth { truths, counts, class, bits, best: Exception::default() };
    let width = (EFFORT / (1 + truths.conditions.len() * examples.len())).clamp(WIDTHS.0, WIDTHS.1);
    let mut beam = vec![Conjunction { tests: vec![], bits: RULE_BITS, covered: examples.clone() }];
    for length in 1..=MAX_TESTS {
        let mut steps = Vec::new();
        for (from, conjunction) in beam.iter().enumerate() {
            growth.extend(from, conjunction, &mut steps);
        }
        // Until something pays, a rare class may need many tests to be cornered.
        if !growth.best.tests.is_empty() && length >= growth.best.tests.len() + PATIENCE {
            break;
        }
        steps.retain(|step| step.bound > growth.best.saving);
        beam = next_beam(truths, &beam, steps, width);
    }
    Some(growth.best).filter(|best| !best.tests.is_empty())
}

impl Growth<'_> {
    /// The bits that the classes lose when examples with these counts get a rule of their own.
    #[inline]
    fn gain(&self, taken: &[u32]) -> f64 {
        let left = self.counts.iter().zip(taken).map(|(all, taken)| all - taken);
        self.bits - self.truths.class_bits(left) - self.truths.class_bits(taken.iter().copied())
    }

    /// Tries every further test. Notes the best exception, and the steps that could lead to a better.
    fn extend(&mut self, from: usize, conjunction: &Conjunction, steps: &mut Vec<Step>) {
        let (truths, class) = (self.truths, self.class);
        let share =
            |counts: &[u32]| f64::from(counts[class]) / f64::from(counts.iter().sum::<u32>());
        let (covered, usual) = (truths.counts(&conjunction.covered), share(&self.counts));
        let mut taken = covered.clone();
        truths.count_each(&conjunction.covered, |condition, holding| {
            for test in [false, true].map(|negated| Test { condition, negated }) {
                for ((taken, &covered), &holding) in taken.iter_mut().zip(&covered).zip(holding) {
                    *taken = if test.negated { covered - holding } else { holding };
                }
                let leads_away = share(&taken) <= usual && taken != covered;
                if !leads_away {
                    continue;
                }
                let bits = conjunction.bits + truths.test_bits(test);
                let saving = self.gain(&taken) - bits;
                if saving > self.best.saving && taken.iter().any(|&count| count > taken[class]) {
                    self.best =
                        Exception { saving, tests: [&conjunction.tests[..], &[test]].concat() };
                }
                // With two classes, the most that further tests can do is to shed the rule's own.
                taken[class] = 0;
                let bound = if taken.len() == 2 { self.gain(&taken) } else { self.bits } - bits;
                if bound > self.best.saving {
                    steps.push(Step { from, test, saving, bound });
                }
            }
        });
    }
}

/// The best steps that cover different examples.
fn next_beam(
    truths: &Truths,
    beam: &[Conjunction],
    mut steps: Vec<Step>,
    width: usize,
) -> Vec<Conjunction> {
    let order = |a: &Step, b: &Step| {
        b.saving.total_cmp(&a.saving).then_with(|| (a.from, a.test).cmp(&(b.from, b.test)))
    };
    if steps.len() > 4 * width {
        steps.select_nth_unstable_by(4 * width, order);
        steps.truncate(4 * width);
    }
    steps.sort_unstable_by(order);
    let mut next: Vec<Conjunction> = Vec::new();
    for Step { from, test, .. } in steps {
        let Conjunction { tests, bits, covered } = &beam[from];
        let covered = truths.split(covered, &[test]).0;
        if next.iter().all(|other| other.covered != covered) {
            let tests = [&tests[..], &[test]].concat();
            next.push(Conjunction { tests, bits: bits + truths.test_bits(test), covered });
        }
        if next.len() == width {
            break;
        }
    }
    next
}
