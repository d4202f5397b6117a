//! Training: prove, learn, repeat.

use anyhow::{Context, ensure};
use hashbrown::HashSet;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::task::{Task, Work};
use super::tutor::Tutor;
use super::{Comparison, Progress, Setting, Slurm, Trial};
use crate::logic::{Evidence, mix};
use crate::model::{self, Model, Oracle, Run, Snapshot, Store};
use crate::prover::{Problem, Schedule};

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
    /// How the model then does on the problems that are held out, if any are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<Comparison>,
}

/// Parts `problems` into about this share of them, and the others. A problem's side depends only on its formulae,
/// so one that is held out of a training stays out of the next.
pub fn hold_out(problems: Vec<Problem>, share: f64) -> (Vec<Problem>, Vec<Problem>) {
    problems
        .into_iter()
        .partition(|problem| (mix(problem.key.0, 1) as f64) < share * u64::MAX as f64)
}

/// What to train, and how.
pub struct Training<'a> {
    /// It must name a model.
    pub setting: &'a Setting,
    /// What to prove and learn from.
    pub problems: &'a [Problem],
    /// What to measure the model on after each round, and never to learn from.
    pub held_out: &'a [Problem],
    /// How many rounds to run.
    pub rounds: u32,
    /// Where, if not on this machine.
    pub cluster: Option<&'a Slurm>,
}

/// The model in training.
struct Pupil {
    model: Model,
    store: Store,
    /// Of the last refit.
    snapshot: Snapshot,
}

impl Pupil {
    fn refit(&mut self) -> anyhow::Result<()> {
        if self.store.generation()? != self.snapshot.generation {
            self.snapshot = model::fit(&self.store)?;
            self.model.save(&self.snapshot)?;
        }
        Ok(())
    }
}

impl Training<'_> {
    /// Runs the rounds, or what is left of them if the same training was interrupted. `finished` hears of each.
    pub fn run(
        &self,
        progress: &Progress,
        mut finished: impl FnMut(Round) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Setting { prover, model, builtin, limit, .. } = self.setting;
        let settings =
            [limit.as_micros() as u64, self.rounds.into(), xxh3_64(prover.kind.name().as_bytes())];
        let options = prover.options.iter().map(|option| xxh3_64(option.as_encoded_bytes()));
        let settings = settings.into_iter().chain(options).chain((!builtin).then_some(0));
        let training =
            self.problems.iter().map(|problem| problem.key.0).chain(settings).fold(0, mix);
        let model = Model::create(model.as_deref().context("a training needs a model")?)?;
        let _enrolment = model.enrol()?;
        let mut pupil = Pupil { store: model.store()?, snapshot: model.snapshot()?, model };
        pupil.refit()?;
        let mut problems = self.problems.to_vec();
        problems.sort_by_key(|problem| mix(problem.key.0, 0));
        problems.dedup_by_key(|problem| problem.key);
        let (rounds, mut held_out) = (pupil.store.resume(training, self.rounds)?, None);
        for round in rounds.clone() {
            progress.begin(format!("round {round}"), problems.len());
            match self.cluster {
                Some(cluster) => {
                    self.on_cluster(cluster, round, &problems, &mut pupil.store, progress)?
                }
                None => self.here(round, &problems, &mut pupil, progress)?,
            }
            pupil.refit()?;
            let runs = pupil.store.runs(prover.kind.name())?;
            ensure!(
                runs.iter().any(|run| run.round == round),
                "the prover failed on every problem"
            );
            Schedule::save_all(&pupil.model, &pupil.store)?;
            if !self.held_out.is_empty() {
                let trial =
                    Trial { setting: self.setting, problems: self.held_out, cluster: self.cluster };
                held_out = Some(trial.run(held_out.as_ref(), progress)?);
            }
            pupil.store.advance(training, round + 1..rounds.end)?;
            finished(Round {
                round,
                proved: self.proved(runs.iter().filter(|run| run.round == round)),
                ever_proved: self.proved(runs.iter()),
                problems: self.problems.len(),
                active: Oracle::new(pupil.snapshot.clone(), *builtin).name(Evidence::Derivation),
                held_out: held_out.clone(),
            })?;
        }
        Ok(())
    }

    fn proved<'r>(&self, runs: impl Iterator<Item = &'r Run>) -> usize {
        let keys: HashSet<_> = runs.filter(|run| run.proved).map(|run| run.problem).collect();
        self.problems.iter().filter(|problem| keys.contains(&problem.key)).count()
    }

    fn here(
        &self,
        round: u32,
        problems: &[Problem],
        pupil: &mut Pupil,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let tutor = |pupil: &Pupil| {
            Tutor::new(self.setting, round, pupil.snapshot.clone(), pupil.model.store()?, None)
        };
        let mut current = tutor(pupil)?;
        for stage in problems.chunks(STAGE * self.setting.jobs()) {
            // A young model gains much from each new proof, and should not wait for the round to end.
            if model::learnable(&pupil.store)? * 2 > current.learned() * 3 {
                pupil.refit()?;
                current = tutor(pupil)?;
            }
            current.teach(stage, progress)?;
        }
        Ok(())
    }

    fn on_cluster(
        &self,
        cluster: &Slurm,
        round: u32,
        problems: &[Problem],
        store: &mut Store,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let tasks = cluster.divide(problems).map(|problems| Task {
            setting: self.setting.clone(),
            work: Work::Train {
                round,
                problems: problems.iter().map(|problem| problem.path.clone()).collect(),
            },
        });
        cluster
            .run(&Vec::from_iter(tasks), progress, |folder| store.merge(&Task::outbox(folder)?))
            .map(drop)
    }
}
