//! The clauses that wait to be selected, for a prover that leaves every pick to its bridge.
//!
//! The daemon's share of the picks goes to the lowest score. The rest alternate between the shortest and the
//! oldest of the clauses that are within the cutoff. Some go to the oldest of all, so that none starves.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::guide::Guide;

/// One pick in this many goes to the oldest clause, whatever its score.
const OLDEST_EVERY: u64 = 32;

/// Clauses are named by their numbers in a [`Guide`]. One that has left stays in the orders until it comes up.
#[derive(Default)]
pub struct Queue {
    waiting: Vec<bool>,
    arrived: Vec<usize>,
    by_score: BinaryHeap<Reverse<(i32, usize)>>,
    by_length: BinaryHeap<Reverse<(usize, usize)>>,
    approved: VecDeque<usize>,
    /// Those beyond the cutoff.
    withheld: Vec<usize>,
    all: VecDeque<usize>,
    picks: u64,
    own_picks: u64,
    credit: f32,
}

impl Queue {
    /// Adds a clause, which may have been here before, and need not be scored yet.
    pub fn insert(&mut self, number: usize) {
        self.waiting.resize(self.waiting.len().max(number + 1), false);
        self.waiting[number] = true;
        self.arrived.push(number);
    }

    pub fn remove(&mut self, number: usize) {
        if let Some(waiting) = self.waiting.get_mut(number) {
            *waiting = false;
        }
    }

    /// Takes out the next clause, and marks it as selected.
    pub fn pick(&mut self, guide: &mut Guide) -> Option<usize> {
        guide.score();
        let settled = self.withheld.len();
        for number in self.arrived.drain(..) {
            let clause = guide.clauses[number];
            // Floats order as these integers do.
            let bits = clause.score.to_bits() as i32;
            self.by_score.push(Reverse((if bits < 0 { bits ^ i32::MAX } else { bits }, number)));
            self.all.push_back(number);
            self.withheld.push(number);
        }
        // The cutoff changes only when the daemon is lost, and then there is none.
        let settled = if guide.advice.cutoff.is_finite() { settled } else { 0 };
        let within = |&mut number: &mut usize| guide.clauses[number].score <= guide.advice.cutoff;
        for number in self.withheld.extract_if(settled.., within) {
            self.by_length.push(Reverse((guide.clauses[number].length, number)));
            self.approved.push_back(number);
        }
        let mut take = |order: &mut dyn FnMut() -> Option<usize>| {
            std::iter::from_fn(order).find(|&number| std::mem::take(&mut self.waiting[number]))
        };
        self.picks += 1;
        self.credit += guide.advice.share;
        let picked = if self.picks.is_multiple_of(OLDEST_EVERY) {
            take(&mut || self.all.pop_front())
        } else if self.credit >= 1.0 {
            self.credit -= 1.0;
            None
        } else {
            self.own_picks += 1;
            match self.own_picks % 2 {
                0 => take(&mut || self.approved.pop_front()),
                _ => take(&mut || Some(self.by_length.pop()?.0.1)),
            }
        };
        let picked = picked.or_else(|| take(&mut || Some(self.by_score.pop()?.0.1)))?;
        guide.set_selected(picked, true);
        Some(picked)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::model::Advice;

    #[test]
    fn a_clause_that_scores_worst_is_still_picked_and_none_twice() {
        let (mut guide, mut queue) = (Guide::new(Path::new("")), Queue::default());
        guide.score();
        guide.advice = Advice { share: 1.0, cutoff: 10.0 };
        queue.insert(guide.number(0, || (String::new(), 1000)));

        let mut picks = Vec::from_iter((1..=OLDEST_EVERY).map(|id| {
            queue.insert(guide.number(id, || (String::new(), 1)));
            queue.pick(&mut guide).unwrap()
        }));

        assert_eq!(picks.last(), Some(&0));
        picks.extend(std::iter::from_fn(|| queue.pick(&mut guide)));
        picks.sort_unstable();
        assert_eq!(picks, Vec::from_iter(0..=OLDEST_EVERY as usize));
    }

    #[test]
    fn withheld_clauses_are_let_in_once_the_daemon_is_lost() {
        let (mut guide, mut queue) = (Guide::new(Path::new("")), Queue::default());
        guide.score();
        guide.advice = Advice { share: 0.0, cutoff: 10.0 };
        for (id, length) in [(0, 1000), (1, 1), (2, 2)] {
            queue.insert(guide.number(id, || (String::new(), length)));
        }
        assert_eq!([(); 2].map(|()| queue.pick(&mut guide)), [Some(1), Some(2)]);

        guide.advice = Advice::IGNORE;
        queue.insert(guide.number(3, || (String::new(), 1)));
        queue.insert(guide.number(4, || (String::new(), 1)));

        assert_eq!([(); 2].map(|()| queue.pick(&mut guide)), [Some(3), Some(0)]);
    }
}
