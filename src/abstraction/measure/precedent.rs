//! The learned problems that are most like the one at hand, and the parts that their proofs used.
//!
//! Likeness is the cosine of two sets of traits, each weighted by its rarity, as in nearest-neighbour
//! premise selection (Kaliszyk and Urban 2013).

use super::key::{Keys, SYMBOL, TOP2, TOP3, WHOLE, Walker, step};
use super::table::{Draft, Table};
use crate::logic::Search;
use crate::packed::Shared;

const NEIGHBOURS: usize = 12;

/// What tells a problem from others, sorted: its clauses, and the symbols, tops and subterms of its goal.
pub fn traits(search: &Search, initial: usize, keys: &Keys) -> Vec<u32> {
    let (mut traits, mut walker) = (Vec::new(), Walker::new(&search.bank));
    for number in 0..initial {
        let goal = search.facts(number).goal;
        traits.push(step(goal.into(), keys.clause(search.clause(number))[1]));
        if goal {
            walker.walk(&search.bank, search.clause(number), |term| {
                traits.extend([SYMBOL, TOP2, TOP3, WHOLE].map(|top| keys.term(term).portable[top]));
            });
        }
    }
    traits.sort_unstable();
    traits.dedup();
    traits
}

#[derive(Clone, Debug, PartialEq)]
pub struct Precedents {
    /// Sorted pairs of a trait and a problem that has it.
    pub postings: Shared<[u32; 2]>,
    /// For each problem, the sum of its traits' weights.
    pub weights: Shared<f32>,
    /// The parts that proofs used, problem after problem, and where those of each end.
    pub used: Shared<u32>,
    pub ends: Shared<u32>,
}

impl Precedents {
    /// From the traits and the used parts of each problem.
    pub fn new(problems: &[[Vec<u32>; 2]]) -> Self {
        let (mut postings, mut weights, mut used, mut ends) =
            (Vec::new(), vec![0.0; problems.len()], Vec::new(), Vec::new());
        for (number, [traits, parts]) in (0..).zip(problems) {
            postings.extend(traits.iter().map(|&key| [key, number]));
            used.extend(parts);
            ends.push(used.len() as u32);
        }
        postings.sort_unstable();
        for sharers in postings.chunk_by(|a, b| a[0] == b[0]) {
            let weight = weight(sharers.len(), problems.len());
            sharers.iter().for_each(|&[_, number]| weights[number as usize] += weight);
        }
        Self {
            postings: postings.into(),
            weights: weights.into(),
            used: used.into(),
            ends: ends.into(),
        }
    }

    /// The postings of each trait. The binary searches take their steps together, so their cache misses overlap.
    fn sharers(&self, traits: &[u32]) -> impl Iterator<Item = &[[u32; 2]]> {
        let (postings, mut ranges) = (&*self.postings, vec![[0; 2]; traits.len()]);
        let mut left = postings.len();
        while left > 0 {
            let step = left.div_ceil(2);
            for ([start, end], &key) in ranges.iter_mut().zip(traits) {
                *start += step * usize::from(postings[*start + step - 1][0] < key);
                *end += step * usize::from(postings[*end + step - 1][0] <= key);
            }
            left -= step;
        }
        ranges.into_iter().map(|[start, end]| &postings[start..end])
    }

    /// For each part, the share of the nearest problems that used it, up to 255; and the greatest likeness.
    pub fn nearest(&self, traits: &[u32], skipped: Option<usize>) -> (Table, f32) {
        let problems = self.weights.len();
        let (mut shared, mut own) = (vec![0.0f32; problems], 0.0);
        for sharers in self.sharers(traits) {
            // The problem at hand counts among the sharers, whether it was learned from or not.
            let weight = weight(sharers.len() + usize::from(skipped.is_none()), problems);
            own += weight;
            sharers.iter().for_each(|&[_, number]| shared[number as usize] += weight);
        }
        let mut nearest: Vec<(usize, f32)> = (0..problems)
            .filter(|&number| shared[number] > 0.0 && Some(number) != skipped)
            .map(|number| (number, (shared[number] / (own * self.weights[number]).sqrt()).min(1.0)))
            .collect();
        let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if nearest.len() > NEIGHBOURS {
            nearest.select_nth_unstable_by(NEIGHBOURS, order);
            nearest.truncate(NEIGHBOURS);
        }
        nearest.sort_unstable_by(order);
        let total: f32 = nearest.iter().map(|(_, likeness)| likeness * likeness).sum();
        let used = |number: usize| {
            let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous]);
            &self.used[start as usize..self.ends[number] as usize]
        };
        let ballots = nearest.iter().map(|&(number, likeness)| {
            (used(number), ((255.0 * likeness * likeness / total) as u32).max(1))
        });
        (count(&Vec::from_iter(ballots)), nearest.first().map_or(0.0, |&(_, likeness)| likeness))
    }
}

/// For each key, the sum of the votes of the ballots that have it.
fn count(ballots: &[(&[u32], u32)]) -> Table {
    let mut table = Draft::new(ballots.iter().map(|(keys, _)| keys.len()).sum());
    for &(keys, vote) in ballots {
        for &key in keys {
            table.update(key, |sum| (sum + vote).min(255));
        }
    }
    table.finish()
}

fn weight(sharers: usize, problems: usize) -> f32 {
    ((problems + 2) as f32 / sharers.max(1) as f32).ln().powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sharers_of_a_trait_are_the_problems_that_have_it() {
        for count in 0..20 {
            let traits =
                |number: u32| Vec::from_iter((1..9).filter(|key| number.is_multiple_of(*key)));
            let problems = Vec::from_iter((0..count).map(|number| [traits(number), Vec::new()]));
            let (precedents, keys) = (Precedents::new(&problems), Vec::from_iter(0..10));

            for (sharers, key) in precedents.sharers(&keys).zip(0..) {
                let expected = (0..count).filter(|&number| traits(number).contains(&key));
                assert_eq!(sharers, Vec::from_iter(expected.map(|number| [key, number])));
            }
        }
    }
}
