//! A share of a round or of a comparison, for another machine. It comes and goes through a shared folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use super::trial::{Finish, Heat};
use super::tutor::Tutor;
use super::{Progress, Setting};
use crate::model::{Model, Store};
use crate::prover::Problem;

/// What to do, and what came of it. The result is there only once the task is done.
pub const PLAN: &str = "plan";
pub const RESULT: &str = "result";

/// Relative paths start where the task was made, and it must run there.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub setting: Setting,
    pub work: Work,
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Train {
        round: u32,
        problems: Vec<PathBuf>,
    },
    /// The store's generation tells the results for one state of a model from those for another.
    Compare {
        generation: Option<u64>,
        heats: Vec<Heat>,
    },
}

impl Task {
    /// The runs and proofs of the training task in `folder`. No two machines write one store.
    pub fn outbox(folder: &Path) -> anyhow::Result<Store> {
        Model::create(folder)?.store()
    }

    /// The results of the comparing task in `folder`.
    pub fn finishes(folder: &Path) -> anyhow::Result<Vec<Finish>> {
        Ok(rmp_serde::from_slice(&fs::read(folder.join(RESULT))?)?)
    }
}

/// Does the task in `folder`. A training task that was interrupted goes on where it stopped.
pub fn perform(folder: &Path) -> anyhow::Result<()> {
    let plan = fs::read(folder.join(PLAN))
        .with_context(|| format!("{} holds no task", folder.display()))?;
    let Task { setting, work } = rmp_serde::from_slice(&plan)?;
    let finishes = match work {
        Work::Compare { heats, .. } => setting.in_parallel(&heats, |heat| heat.run(&setting))?,
        Work::Train { round, problems } => {
            let model = Model::open(setting.model.as_deref().context("a training needs a model")?)?;
            let problems: Vec<_> =
                problems.iter().map(|path| Problem::read(path)).collect::<Result<_, _>>()?;
            let tutor = Tutor::new(
                &setting,
                round,
                model.snapshot()?,
                model.store()?,
                Some(Task::outbox(folder)?),
            )?;
            tutor.teach(&problems, &Progress::new(ProgressBar::hidden()))?;
            Vec::new()
        }
    };
    let mut result = tempfile::NamedTempFile::new_in(folder)?;
    rmp_serde::encode::write(&mut result, &finishes)?;
    result.as_file().sync_data()?;
    Ok(result.persist(folder.join(RESULT)).map(drop)?)
}
