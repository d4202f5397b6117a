//! Training: prove, learn, repeat.
//!
//! In each round every problem gets a few short searches, by strategies that it has seldom met. That yields
//! more proofs, and more different ones, than one long search, and shows which strategies complement each
//! other. A problem that has been learned from is guided as if it had not, so its searches go wrong in the
//! ways that those of new problems will.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::ensure;
use hashbrown::{HashMap, HashSet};
use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde::Serialize;

use super::in_parallel;
use crate::logic::{Evidence, mix};
use crate::model::{Learner, Model, Oracle, Run, Store};
use crate::prover::{Attempt, Problem, Prover, Schedule, Slice, Verdict};

/// Searches for each problem in a round.
const SEARCHES: usize = 5;
/// Problems for each job between two chances to refit.
const STAGE: usize = 32;

/// How a round went.
#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// Counted from 1 over the model's life.
    pub round: u32,
    /// Problems proved in this round.
    pub proved: usize,
    /// Problems proved in any round.
    pub ever_proved: usize,
    /// Problems tried.
    pub problems: usize,
    /// The map that answers after the round.
    pub active: String,
}

/// What to train, and how.
pub struct Training<'a> {
    /// Where proofs go.
    pub model: &'a Model,
    /// Who finds them.
    pub prover: &'a dyn Prover,
    /// Of what.
    pub problems: &'a [Problem],
    /// CPU time for each problem in each round.
    pub limit: Duration,
    /// How many rounds to run.
    pub rounds: u32,
    /// Provers at once.
    pub jobs: usize,
    /// Whether the built-in maps may guide.
    pub builtin: bool,
}

impl Training<'_> {
    /// Runs the rounds, or what is left of them if the same training was interrupted. `failed` hears of each
    /// problem that the prover refuses, and `finished` of each round.
    pub fn run(
        &self,
        progress: &ProgressBar,
        failed: impl Fn(anyhow::Error) + Sync,
        mut finished: impl FnMut(Round) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let settings = [
            self.limit.as_micros() as u64,
            self.rounds.into(),
            xxhash_rust::xxh3::xxh3_64(self.prover.name().as_bytes()),
        ];
        let task = self.problems.iter().map(|problem| problem.key.0).chain(settings).fold(0, mix);
        let _enrolment = self.model.enrol()?;
        let mut pupil = Pupil {
            store: Mutex::new(self.model.store()?),
            learner: Learner::default(),
            oracle: Oracle::default(),
        };
        self.refit(&mut pupil)?;
        let rounds = pupil.store().resume(task, self.rounds)?;
        for round in rounds.clone() {
            progress.set_message(format!("round {round}"));
            self.round(round, &mut pupil, progress, &failed)?;
            self.refit(&mut pupil)?;
            let runs = pupil.store().runs(self.prover.name())?;
            ensure!(
                runs.iter().any(|run| run.round == round),
                "the prover failed on every problem"
            );
            let schedule = Schedule::learn(self.prover, &runs).names();
            if schedule.len() > 1 {
                self.model.save_schedule(self.prover.name(), &schedule)?;
            }
            pupil.store().advance(task, round + 1..rounds.end)?;
            let proved = |since: u32| {
                let keys: HashSet<_> = runs
                    .iter()
                    .filter(|run| run.proved && run.round >= since)
                    .map(|run| run.problem)
                    .collect();
                self.problems.iter().filter(|problem| keys.contains(&problem.key)).count()
            };
            let (problems, active) = (self.problems.len(), pupil.oracle.name(Evidence::Derivation));
            finished(Round {
                round,
                proved: proved(round),
                ever_proved: proved(0),
                problems,
                active,
            })?;
        }
        Ok(())
    }

    fn refit(&self, pupil: &mut Pupil) -> anyhow::Result<()> {
        let store = pupil.store.get_mut().unwrap_or_else(PoisonError::into_inner);
        pupil.oracle = Oracle::new(pupil.learner.refit(store)?, self.builtin);
        self.model.save(pupil.oracle.snapshot())
    }

    /// Gives its turn to each problem that has not had one in this round.
    fn round(
        &self,
        round: u32,
        pupil: &mut Pupil,
        progress: &ProgressBar,
        failed: &(impl Fn(anyhow::Error) + Sync),
    ) -> anyhow::Result<()> {
        let runs = pupil.store().runs(self.prover.name())?;
        let schedule = Schedule::learn(self.prover, &runs);
        let mut history: HashMap<_, Vec<&Run>> = HashMap::new();
        runs.iter().for_each(|run| history.entry(run.problem).or_default().push(run));
        let history = |problem: &Problem| history.get(&problem.key).map_or(&[][..], Vec::as_slice);
        let mut due: Vec<_> = self
            .problems
            .iter()
            .filter(|problem| history(problem).iter().all(|run| run.round != round))
            .collect();
        due.sort_by_key(|problem| mix(problem.key.0, 0));
        progress.reset();
        progress.set_length(due.len() as u64);
        let mut stages = due.chunks(STAGE * self.jobs).peekable();
        while let Some(stage) = stages.next() {
            in_parallel(stage, self.jobs, |&problem| {
                let slices = explore(&schedule, history(problem), mix(problem.key.0, round.into()));
                self.turn(round, pupil, problem, &slices, failed).map(|()| progress.inc(1))
            })?;
            // A young model gains much from each new proof, and should not wait for the round to end.
            if stages.peek().is_some()
                && pupil.store().catalogue()?.len() * 2 > pupil.oracle.snapshot().problems * 3
            {
                self.refit(pupil)?;
            }
        }
        Ok(())
    }

    /// Runs the searches of one problem, and stores them.
    fn turn(
        &self,
        round: u32,
        pupil: &Pupil,
        problem: &Problem,
        slices: &[Slice],
        failed: &impl Fn(anyhow::Error),
    ) -> anyhow::Result<()> {
        let mut oracle = pupil.oracle.clone();
        oracle.memory = pupil
            .learner
            .memory_without(|| pupil.store(), oracle.snapshot(), problem.key)?
            .map(Arc::new);
        let guided = oracle.map(Evidence::Derivation).is_some();
        let attempt =
            Attempt { prover: self.prover, problem, oracle: Some(Arc::new(oracle)), record: true };
        let (mut runs, mut records) = (Vec::new(), Vec::new());
        let mut left = self.limit;
        for slice in slices {
            let share = self.limit / slices.len() as u32;
            let Ok(outcome) = attempt.search(slice.strategy, share, left).map_err(failed) else {
                break;
            };
            left = left.saturating_sub(outcome.time);
            let (strategy, proved) =
                (slice.strategy.name.into(), outcome.verdict == Verdict::Proved);
            runs.push(Run {
                problem: problem.key,
                round,
                strategy,
                guided,
                seconds: outcome.time.as_secs_f64(),
                proved,
            });
            records.extend(outcome.records);
            if outcome.verdict == Verdict::Refuted || left.is_zero() {
                break;
            }
        }
        pupil.store().add_runs(self.prover.name(), &runs, &records, &problem.path.to_string_lossy())
    }
}

/// The model in training.
struct Pupil {
    store: Mutex<Store>,
    learner: Learner,
    /// Of the learner's last refit.
    oracle: Oracle,
}

impl Pupil {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Draws the strategies for one problem, favouring those early in the schedule and those not yet tried on it.
fn explore(schedule: &Schedule, history: &[&Run], seed: u64) -> Vec<Slice> {
    let weighted = schedule.0.iter().enumerate().map(|(rank, &strategy)| {
        let tries =
            history.iter().filter(|run| run.guided && run.strategy == strategy.name).count();
        Slice { strategy, weight: 1.0 / (rank as f64 + 3.0) / (tries as f64 + 1.0).powi(2) }
    });
    let (weighted, mut random) =
        (weighted.collect::<Vec<_>>(), rand_pcg::Pcg64Mcg::seed_from_u64(seed));
    weighted
        .sample_weighted(&mut random, SEARCHES, |slice| slice.weight)
        .expect("the weights are positive")
        .copied()
        .collect()
}
