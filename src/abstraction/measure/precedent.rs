//! The learned problems that are most like the one at hand, and the parts that their proofs used.
//!
//! Likeness is the cosine of two sets of traits, each weighted by its rarity, as in nearest-neighbour
//! premise selection (Kaliszyk and Urban 2013).

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::key::{Keys, SYMBOL, TOP2, TOP3, WHOLE, Walker, step};
use super::table::Table;
use crate::logic::Search;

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Precedents {
    /// Sorted pairs of a trait and a problem that has it.
    #[serde(with = "crate::packed")]
    postings: Vec<[u32; 2]>,
    /// For each problem, the sum of its traits' weights.
    #[serde(with = "crate::packed")]
    weights: Vec<f32>,
    /// The parts that proofs used, problem after problem, and where those of each end.
    #[serde(with = "crate::packed")]
    used: Vec<u32>,
    #[serde(with = "crate::packed")]
    ends: Vec<u32>,
}

impl Precedents {
    /// From the traits and the used parts of each problem.
    pub fn new(problems: &[[Vec<u32>; 2]]) -> Self {
        let mut all = Self { weights: vec![0.0; problems.len()], ..Self::default() };
        for (number, [traits, used]) in (0..).zip(problems) {
            all.postings.extend(traits.iter().map(|&key| [key, number]));
            all.used.extend(used);
            all.ends.push(all.used.len() as u32);
        }
        all.postings.sort_unstable();
        for sharers in all.postings.chunk_by(|a, b| a[0] == b[0]) {
            let weight = weight(sharers.len(), problems.len());
            sharers.iter().for_each(|&[_, number]| all.weights[number as usize] += weight);
        }
        all
    }

    /// For each part, the share of the nearest problems that used it, up to 255; and the greatest likeness.
    pub fn nearest(&self, traits: &[u32], skipped: Option<usize>) -> (Table, f32) {
        let problems = self.weights.len();
        let (mut shared, mut own) = (vec![0.0f32; problems], 0.0);
        for &key in traits {
            let later = &self.postings[self.postings.partition_point(|posting| posting[0] < key)..];
            let sharers = &later[..later.partition_point(|posting| posting[0] == key)];
            // The problem at hand counts among the sharers, whether it was learned from or not.
            let weight = weight(sharers.len() + usize::from(skipped.is_none()), problems);
            own += weight;
            sharers.iter().for_each(|&[_, number]| shared[number as usize] += weight);
        }
        let mut nearest: Vec<(usize, f32)> = (0..problems)
            .filter(|&number| shared[number] > 0.0 && Some(number) != skipped)
            .map(|number| (number, (shared[number] / (own * self.weights[number]).sqrt()).min(1.0)))
            .collect();
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        nearest.truncate(NEIGHBOURS);
        let total: f32 = nearest.iter().map(|(_, likeness)| likeness * likeness).sum();
        let mut votes: HashMap<u32, f32> = HashMap::new();
        for &(number, likeness) in &nearest {
            let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous]);
            for &key in &self.used[start as usize..self.ends[number] as usize] {
                *votes.entry(key).or_default() += likeness * likeness / total;
            }
        }
        let votes =
            votes.into_iter().map(|(key, vote)| (key, ((vote * 255.0) as u32).clamp(1, 255)));
        (Table::new(votes.collect()), nearest.first().map_or(0.0, |&(_, likeness)| likeness))
    }
}

fn weight(sharers: usize, problems: usize) -> f32 {
    ((problems + 2) as f32 / sharers.max(1) as f32).ln().powi(2)
}
