//! One round's searches of each problem.
//!
//! A problem gets a few short searches, by strategies that it has seldom met. That yields more proofs, and more
//! different ones, than one long search, and shows which strategies complement each other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::{HashMap, HashSet};
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::{Progress, Setting};
use crate::logic::{Evidence, mix};
use crate::model::{Oracle, ProblemKey, Recollection, Run, Snapshot, Store, source_of};
use crate::prover::{Attempt, Problem, Schedule, Shape, Strategy, Verdict};

/// Searches for each problem in a round.
const SEARCHES: usize = 5;
/// While a problem resists, one round in this many gives it fewer and longer ones, by the best strategies.
const LONG_EVERY: usize = 3;
const LONG_SEARCHES: usize = 2;

pub struct Tutor<'a> {
    setting: &'a Setting,
    round: u32,
    store: Mutex<Store>,
    /// Where the runs go, if not into `store`.
    outbox: Option<Mutex<Store>>,
    /// For each shape.
    schedules: [Schedule; Shape::ALL.len()],
    history: HashMap<ProblemKey, Vec<Run>>,
    oracle: Oracle,
    recollection: Recollection,
}

fn lock(store: &Mutex<Store>) -> MutexGuard<'_, Store> {
    store.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Tutor<'a> {
    /// Guides by `snapshot`, which was fitted to `store`.
    pub fn new(
        setting: &'a Setting,
        round: u32,
        snapshot: Snapshot,
        store: Store,
        outbox: Option<Store>,
    ) -> anyhow::Result<Self> {
        let name = setting.prover.kind.name();
        let mut runs = store.runs(name)?;
        let schedules =
            Shape::ALL.map(|shape| Schedule::learn(setting.prover.strategies(shape), &runs));
        runs.extend(
            outbox.as_ref().map(|outbox| outbox.runs(name)).transpose()?.unwrap_or_default(),
        );
        let mut history: HashMap<_, Vec<_>> = HashMap::new();
        runs.into_iter().for_each(|run| history.entry(run.problem).or_default().push(run));
        let (oracle, recollection) =
            (Oracle::new(snapshot, setting.builtin), Recollection::of(&store)?);
        let (store, outbox) = (Mutex::new(store), outbox.map(Mutex::new));
        Ok(Self { setting, round, store, outbox, schedules, history, oracle, recollection })
    }

    /// How many problems the snapshot has learned from.
    pub fn learned(&self) -> usize {
        self.oracle.snapshot().problems
    }

    fn history(&self, problem: &Problem) -> &[Run] {
        self.history.get(&problem.key).map_or(&[], Vec::as_slice)
    }

    /// Gives its turn to each of `problems` that has not had one in this round.
    pub fn teach(&self, problems: &[Problem], progress: &Progress) -> anyhow::Result<()> {
        let turn = |problem: &Problem| {
            if self.history(problem).iter().all(|run| run.round != self.round) {
                self.turn(problem, progress)?;
            }
            progress.bar.inc(1);
            Ok(())
        };
        self.setting.in_parallel(problems, turn).map(drop)
    }

    /// Runs the searches of one problem, and stores them all or none.
    fn turn(&self, problem: &Problem, progress: &Progress) -> anyhow::Result<()> {
        let Setting { prover, limit, .. } = self.setting;
        let mut oracle = self.oracle.clone();
        oracle.memory = self.recollection.without(|| lock(&self.store), problem.key)?.map(Arc::new);
        let guided = oracle.map(Evidence::Derivation).is_some();
        let attempt = Attempt { prover, problem, oracle: Some(&oracle), record: true };
        let (strategies, mut left) = (self.explore(problem), *limit);
        let (mut runs, mut records) = (Vec::new(), Vec::new());
        for strategy in &strategies {
            let searched = attempt.search(strategy, *limit / strategies.len() as u32, left);
            let Ok(outcome) = searched.map_err(|error| progress.warn(error)) else { break };
            progress.pass_on(&String::from_utf8_lossy(&outcome.stderr));
            left = left.saturating_sub(outcome.time);
            runs.push(Run {
                problem: problem.key,
                round: self.round,
                strategy: strategy.name.into(),
                guided,
                seconds: outcome.time.as_secs_f64(),
                proved: outcome.verdict == Verdict::Proved,
            });
            records.extend(outcome.records);
            if outcome.verdict == Verdict::Refuted || left.is_zero() {
                break;
            }
        }
        let mut store = lock(self.outbox.as_ref().unwrap_or(&self.store));
        store.add_runs(prover.kind.name(), &runs, &records, &source_of(&problem.path))
    }

    /// Draws the strategies for one problem, favouring those early in the schedule and those not yet tried on it.
    fn explore(&self, problem: &Problem) -> Vec<&'static Strategy> {
        let history = self.history(problem);
        let rounds = HashSet::<_>::from_iter(history.iter().map(|run| run.round)).len();
        let long = (rounds + 1).is_multiple_of(LONG_EVERY) && history.iter().all(|run| !run.proved);
        let weigh = |(rank, &strategy): (usize, &&'static Strategy)| {
            let tries =
                history.iter().filter(|run| run.guided && run.strategy == strategy.name).count();
            let penalty = if long { rank + 1 } else { (tries + 1).pow(2) };
            (strategy, 1.0 / (rank as f64 + 3.0) / penalty as f64)
        };
        let weighted =
            Vec::from_iter(self.schedules[problem.shape as usize].0.iter().enumerate().map(weigh));
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(mix(problem.key.0, self.round.into()));
        let drawn = weighted.sample_weighted(
            &mut random,
            if long { LONG_SEARCHES } else { SEARCHES },
            |choice| choice.1,
        );
        drawn.expect("the weights are positive").map(|choice| choice.0).collect()
    }
}
