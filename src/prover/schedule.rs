//! Which base strategies to run, and for how long.
//!
//! A search that has not succeeded soon seldom succeeds later, so several short searches by different
//! strategies beat one long one. Training learns an order in which each strategy adds most to those
//! before it; the time limit decides how many of them run.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Kind, Shape, Strategy};
use crate::model::{Model, Run, Store};

/// How many strategies share one second. Their number grows with the square root of the time.
const SLICES: f64 = 5.0;

/// A strategy, with its part of the time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    /// What to run.
    pub strategy: &'static Strategy,
    /// In proportion to the weights of the other slices.
    pub weight: f64,
}

/// Strategies of a prover, most useful first.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule(pub Vec<&'static Strategy>);

impl Schedule {
    /// Those of `strategies` that have these names, and then the others.
    pub fn named(strategies: &'static [Strategy], names: &[String]) -> Self {
        let mut strategies: Vec<_> = strategies.iter().collect();
        strategies.sort_by_key(|strategy| {
            names.iter().position(|name| name == strategy.name).unwrap_or(usize::MAX)
        });
        Self(strategies)
    }

    /// Saves in `model` the order that the runs in its `store` give each prover's strategies.
    pub fn save_all(model: &Model, store: &Store) -> anyhow::Result<()> {
        for kind in Kind::ALL {
            let runs = store.runs(kind.name())?;
            let mut families = Shape::ALL.map(|shape| kind.driver().strategies(shape)).to_vec();
            families.dedup();
            let order = families.into_iter().flat_map(|family| Self::learn(family, &runs).0);
            let names: Vec<_> = order.map(|strategy| strategy.name).collect();
            if runs.iter().any(|run| names.contains(&&*run.strategy)) {
                model.save_schedule(kind.name(), &names)?;
            }
        }
        Ok(())
    }

    /// The greedy cover of the problems in `runs`.
    ///
    /// Not every strategy has met every problem. The chance that it proves one is its record there, drawn
    /// towards what the ease of the problem and the strength of the strategy suggest.
    pub fn learn(strategies: &'static [Strategy], runs: &[Run]) -> Self {
        let mut left = Vec::from_iter(strategies);
        let mut records: BTreeMap<_, Vec<[f64; 2]>> = BTreeMap::new();
        for run in runs {
            if let Some(strategy) = left.iter().position(|strategy| strategy.name == run.strategy) {
                let record = &mut records
                    .entry(run.problem)
                    .or_insert_with(|| vec![[0.0; 2]; left.len()])[strategy];
                let weight = if run.guided { 1.0 } else { 0.3 };
                *record = [record[0] + weight * f64::from(run.proved), record[1] + weight];
            }
        }
        let rate = |record: &[[f64; 2]]| {
            record.iter().map(|r| r[0]).sum::<f64>() / record.iter().map(|r| r[1]).sum::<f64>()
        };
        let problems: Vec<_> = records
            .into_values()
            .map(|record| (rate(&record), record))
            .filter(|(ease, _)| *ease > 0.0)
            .collect();
        let chances = |strategy: usize| -> Vec<f64> {
            // Odds of success against those that the ease of its problems gives, from a prior of even.
            let (mut wins, mut losses) = (3.0, 3.0);
            for (ease, record) in &problems {
                let [proved, tried] = record[strategy];
                wins += proved * (1.0 - ease);
                losses += (tried - proved) * ease;
            }
            let strength = wins / losses;
            let chance = |(ease, record): &(f64, Vec<[f64; 2]>)| {
                let expected = ease * strength / (ease * strength + 1.0 - ease);
                (record[strategy][0] + expected) / (record[strategy][1] + 1.0)
            };
            problems.iter().map(chance).collect()
        };
        let mut chances: Vec<Vec<f64>> = (0..left.len()).map(chances).collect();
        let (mut open, mut order) = (vec![1.0; problems.len()], Vec::new());
        // The prior order counts for a few problems, so that a little evidence changes little.
        let gain = |open: &[f64], chances: &[f64], rank: usize| {
            open.iter().zip(chances).map(|(open, chance)| open * chance).sum::<f64>()
                + 1.0 / (rank + 1) as f64
        };
        while let Some(best) = (0..left.len())
            .max_by(|&a, &b| gain(&open, &chances[a], a).total_cmp(&gain(&open, &chances[b], b)))
        {
            open.iter_mut()
                .zip(chances.remove(best))
                .for_each(|(open, chance)| *open *= 1.0 - chance);
            order.push(left.remove(best));
        }
        Self(order)
    }

    /// The slices for a search of `limit`.
    pub fn slices(&self, limit: Duration) -> Vec<Slice> {
        let count = (SLICES * limit.as_secs_f64().sqrt()).round().max(1.0) as usize;
        let slice =
            |(rank, &strategy): (usize, _)| Slice { strategy, weight: 1.0 / (rank as f64 + 3.0) };
        let insurance = self.0.iter().skip(count).filter(|strategy| strategy.insures && count > 1);
        self.0.iter().take(count).chain(insurance).enumerate().map(slice).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stock_search_of_unit_equations_runs_once_wherever_training_has_put_it() {
        let strategies = Kind::E.driver().strategies(Shape::Equational);
        let stock_slices = |schedule: Schedule| {
            let slices = schedule.slices(Duration::from_secs(1));
            slices.iter().filter(|slice| slice.strategy.name == "unit-stock").count()
        };

        assert_eq!(stock_slices(Schedule(strategies.iter().collect())), 1);
        assert_eq!(stock_slices(Schedule(strategies.iter().rev().collect())), 1);
    }
}
