//! What earlier proofs made of each subterm, top, literal and clause: flat maps whose answers are measures.
//!
//! A tree that tests such a measure must learn how far to trust it on a *new* problem. So the examples of
//! a problem are measured against a memory from which that problem's own share has been taken out.

use bytes::Bytes;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::key::{ClauseKeys, Keys, TOP2, TOP3, WHOLE, Walker};
use super::precedent::{Precedents, traits};
use super::table::Table;
use crate::logic::{Literal, Search};
use crate::packed::Shared;

/// The odds of a part that is as common in proofs as outside them. A step is a sixteenth of a nat.
pub const EVEN: u32 = 64;

/// The odds in a value of the table; those of an unknown part are even.
#[inline(always)]
pub fn odds(value: u32) -> u32 {
    if value == 0 { EVEN } else { value & 127 }
}

/// How many problems had the part, on a scale from 0 (unknown) to 7.
#[inline(always)]
pub fn support(value: u32) -> u32 {
    value >> 7
}

/// The whole of one problem's examples of one class.
const WHOLE_SHARE: u32 = 1 << 14;

#[derive(Clone, Copy, Default)]
struct Mass {
    /// The shares of the negatives and of the positives that have the part, summed over problems.
    shares: [u32; 2],
    problems: u32,
}

impl Mass {
    /// `None` for what only ever failed in one or two problems: most parts, and of little use.
    fn value(self) -> Option<u32> {
        let [negative, positive] =
            self.shares.map(|share| share as f32 / WHOLE_SHARE as f32 + 0.02);
        let odds = (EVEN as f32 + 16.0 * (positive / negative).ln()).clamp(1.0, 127.0) as u32;
        let support =
            [1, 2, 3, 5, 9, 25, 100].partition_point(|&least| least <= self.problems) as u32;
        (self.shares[1] > 0 || self.problems > 2).then_some(support << 7 | odds)
    }
}

/// Calls `each` with the portable key of every part of `clause`, some more than once.
fn parts(
    search: &Search,
    keys: &Keys,
    walker: &mut Walker,
    clause: &[Literal],
    mut each: impl FnMut(u32),
) {
    walker.walk(&search.bank, clause, |term| {
        [TOP2, TOP3, WHOLE].into_iter().for_each(|top| each(keys.term(term).portable[top]))
    });
    let mut whole = ClauseKeys::default();
    for literal in clause {
        let literal = keys.literal(literal);
        whole.add(&literal.part);
        each(literal.top);
        each(literal.portable);
    }
    whole.finish()[1..].iter().copied().for_each(each);
}

/// One problem's share of a memory.
#[derive(Default)]
pub struct Impression {
    /// For every part of any clause: how many negatives and positives have it, and the last that did.
    parts: HashMap<u32, ([u32; 2], u32)>,
    examples: [u32; 2],
    traits: Vec<u32>,
}

impl Impression {
    /// Adds a search of the problem. `class` tells whether a clause is positive, or `None` if it is no example.
    pub fn add(&mut self, search: &Search, keys: &Keys, class: impl Fn(usize) -> Option<bool>) {
        let mut walker = Walker::new(&search.bank);
        if self.traits.is_empty() {
            self.traits = traits(search, search.initial, keys);
        }
        for number in 0..search.len() {
            let class = class(number).map(usize::from);
            class.inspect(|&class| self.examples[class] += 1);
            let example = self.examples.iter().sum();
            parts(search, keys, &mut walker, search.clause(number), |key| {
                let (counts, last) = self.parts.entry(key).or_default();
                if let Some(class) = class.filter(|_| *last != example) {
                    (counts[class], *last) = (counts[class] + 1, example);
                }
            });
        }
    }

    fn masses(&self) -> impl Iterator<Item = (u32, Mass)> {
        self.parts.iter().map(|(&key, (counts, _))| {
            let share = |class: usize| {
                (u64::from(counts[class]) * u64::from(WHOLE_SHARE))
                    .div_ceil(self.examples[class].max(1).into()) as u32
            };
            (key, Mass { shares: [share(0), share(1)], problems: u32::from(*counts != [0, 0]) })
        })
    }
}

/// The impressions of many problems, summed.
#[derive(Default)]
pub struct Remembered {
    masses: HashMap<u32, Mass>,
    /// The parts that have only failed, in one problem, with their shares. They are most parts, so each takes
    /// just six bytes.
    strays: HashMap<[u8; 4], u16>,
    /// For each problem, its traits and the parts of its positives.
    precedents: Vec<[Vec<u32>; 2]>,
}

impl Remembered {
    /// Adds a problem. Problems are numbered from 0 in this order.
    pub fn add(&mut self, impression: &Impression) {
        let mut used = Vec::new();
        for (key, own) in impression.masses().filter(|(_, own)| own.problems > 0) {
            let mass = match self.masses.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => match self.strays.entry(key.to_ne_bytes()) {
                    Entry::Occupied(stray) => {
                        new.insert(Mass { shares: [stray.remove().into(), 0], problems: 1 })
                    }
                    Entry::Vacant(_) if own.shares[1] > 0 => new.insert(Mass::default()),
                    Entry::Vacant(stray) => {
                        stray.insert(own.shares[0] as u16);
                        continue;
                    }
                },
            };
            mass.shares = [0, 1].map(|class| mass.shares[class].saturating_add(own.shares[class]));
            mass.problems += 1;
            used.extend((own.shares[1] > 0).then_some(key));
        }
        used.sort_unstable();
        self.precedents.push([impression.traits.clone(), used]);
    }

    /// A smaller copy that answers the same, but to which no problem may be added.
    pub fn closed(&self) -> Self {
        let valued = self.masses.iter().filter(|(_, mass)| mass.value().is_some());
        Self {
            masses: valued.map(|(&key, &mass)| (key, mass)).collect(),
            strays: HashMap::new(),
            precedents: self.precedents.clone(),
        }
    }

    /// The form that measuring uses.
    pub fn freeze(&self) -> Memory {
        let mut odds: Vec<_> =
            self.masses.iter().filter_map(|(&key, mass)| Some((key, mass.value()?))).collect();
        odds.sort_unstable();
        Memory {
            odds: Table::new(&odds),
            precedents: Precedents::new(&self.precedents),
            skipped: None,
        }
    }

    /// The values that the parts of `own` would have, had it never been added.
    fn less(&self, own: &Impression) -> impl Iterator<Item = (u32, Option<u32>)> {
        own.masses().filter_map(|(key, own)| {
            let all = self.masses.get(&key)?;
            let shares = [0, 1].map(|class| all.shares[class].saturating_sub(own.shares[class]));
            Some((key, Mass { shares, problems: all.problems - own.problems }.value()))
        })
    }

    /// `memory`, frozen from `self`, as it would be without problem `number`.
    pub fn without(&self, memory: &Memory, number: usize, own: &Impression) -> Memory {
        let odds =
            memory.odds.changed(self.less(own).map(|(key, value)| (key, value.unwrap_or(0))));
        Memory { odds, precedents: memory.precedents.clone(), skipped: Some(number) }
    }

    /// Like [`without`](Self::without) and much smaller, but good only for the clauses of `own`.
    pub fn around(&self, memory: &Memory, number: usize, own: &Impression) -> Memory {
        let mut odds: Vec<_> =
            self.less(own).filter_map(|(key, value)| Some((key, value?))).collect();
        odds.sort_unstable();
        Memory {
            odds: Table::new(&odds),
            precedents: memory.precedents.clone(),
            skipped: Some(number),
        }
    }
}

/// All that measures know of names. The default is blind to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub(super) odds: Table,
    pub(super) precedents: Precedents,
    /// A problem that is not to serve as a precedent.
    pub(super) skipped: Option<usize>,
}

impl Default for Memory {
    fn default() -> Self {
        Remembered::default().freeze()
    }
}

impl Memory {
    /// The likeness of a problem to the most similar one that is remembered, from 0 to 1.
    pub fn familiarity(&self, problem: &Impression) -> f32 {
        self.precedents.nearest(&problem.traits, self.skipped).1
    }

    /// The bytes of its tables.
    pub fn tables(&self) -> [&[u8]; 5] {
        let Precedents { postings, weights, used, ends } = &self.precedents;
        [self.odds.buckets.bytes(), postings.bytes(), weights.bytes(), used.bytes(), ends.bytes()]
    }

    /// The inverse of [`tables`](Self::tables). Those that are aligned to 32 bytes are used in place.
    pub fn from_tables([odds, postings, weights, used, ends]: [Bytes; 5]) -> Option<Self> {
        let precedents = Precedents {
            postings: Shared::new(postings)?,
            weights: Shared::new(weights)?,
            used: Shared::new(used)?,
            ends: Shared::new(ends)?,
        };
        Some(Self { odds: Table { buckets: Shared::new(odds)? }, precedents, skipped: None })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The value of each part of `problems`, from plain sums.
    fn plain<'a>(problems: impl Iterator<Item = &'a Impression>) -> Vec<(u32, u32)> {
        let mut sums = std::collections::BTreeMap::<u32, Mass>::new();
        for (key, own) in problems.flat_map(Impression::masses) {
            let sum = sums.entry(key).or_default();
            sum.shares = [0, 1].map(|class| sum.shares[class] + own.shares[class]);
            sum.problems += own.problems;
        }
        sums.into_iter().filter_map(|(key, sum)| Some((key, sum.value()?))).collect()
    }

    #[test]
    fn setting_rare_parts_aside_changes_no_value() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let mut part = |_| {
            let counts = [random.random_range(0..=5), u32::from(random.random_bool(0.1))];
            (random.random_range(1..400), (counts, 0))
        };
        let problem = |_| Impression {
            parts: (0..40).map(&mut part).collect(),
            examples: [5, 2],
            traits: Vec::new(),
        };
        let (problems, mut all) = (Vec::from_iter((0..20).map(problem)), Remembered::default());
        problems.iter().for_each(|problem| all.add(problem));

        let closed = all.closed();

        assert!(!all.strays.is_empty() && closed.masses.len() < all.masses.len());
        assert_eq!(closed.freeze().odds, Table::new(&plain(problems.iter())));
        for own in &problems {
            let mut expected = plain(problems.iter().filter(|&other| !std::ptr::eq(other, own)));
            expected.retain(|(key, _)| own.parts.contains_key(key));
            assert_eq!(closed.around(&Memory::default(), 0, own).odds, Table::new(&expected));
        }
    }
}
