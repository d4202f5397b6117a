//! The runs of a comparison.
//!
//! Each is a `prove` process of its own, and its time is what the kernel charged that process and all its
//! children. So the oracle's start-up is counted, and nothing can be left out by mistake.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::task::{Task, Work};
use super::{Comparison, Pair, Progress, Setting, Side, Slurm};
use crate::model::Model;
use crate::prover::{Problem, Verdict, process};

/// One run that is to be made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heat {
    problem: PathBuf,
    stock: bool,
}

/// What became of a run.
#[derive(Serialize, Deserialize)]
pub struct Finish {
    side: Side,
    /// Whether it gave a status.
    answered: bool,
    stderr: String,
}

impl Heat {
    pub fn run(
        &self,
        Setting { prover, model, builtin, limit, .. }: &Setting,
    ) -> anyhow::Result<Finish> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("prove").arg(&self.problem).args(["--time", &limit.as_secs_f64().to_string()]);
        command.args(self.stock.then_some("--stock")).args((!builtin).then_some("--no-builtin"));
        command.args(model.iter().flat_map(|model| ["--model".into(), Path::new(".").join(model)]));
        command.args(["--prover", prover.kind.name(), "--prover-path"]).arg(&prover.path);
        command.arg("--").args(&prover.options);
        // The command keeps to the limit itself; this one only guards against its failing to.
        let finished = process::run(&command, *limit * 2 + Duration::from_secs(5), None)?;
        let (verdict, stderr) =
            (Verdict::of(&finished.stdout), String::from_utf8_lossy(&finished.stderr).into());
        let proved = verdict == Some(Verdict::Proved) && finished.time <= *limit;
        Ok(Finish {
            side: Side { proved, seconds: finished.time.as_secs_f64() },
            answered: verdict.is_some(),
            stderr,
        })
    }
}

/// Compares the stock prover with the guided one.
pub struct Trial<'a> {
    /// With what.
    pub setting: &'a Setting,
    /// On which problems.
    pub problems: &'a [Problem],
    /// Where, if not on this machine.
    pub cluster: Option<&'a Slurm>,
}

impl Trial<'_> {
    /// Makes the runs. The stock ones are taken from an `earlier` comparison of the same trial, if there is one.
    pub fn run(
        &self,
        earlier: Option<&Comparison>,
        progress: &Progress,
    ) -> anyhow::Result<Comparison> {
        let store = Model::store_at(self.setting.model.as_deref())?;
        let learned =
            store.as_ref().map(|store| store.catalogue()).transpose()?.unwrap_or_default();
        // For each run of a problem, whether it is the stock one. The guided one comes first.
        let sides: &[bool] = if earlier.is_some() { &[false] } else { &[false, true] };
        let heats = self.problems.iter().flat_map(|problem| {
            sides.iter().map(|&stock| Heat { problem: problem.file().into(), stock })
        });
        let heats: Vec<_> = heats.collect();
        progress.begin("comparing".into(), heats.len());
        let announce = |finish: Finish| {
            if finish.answered {
                progress.pass_on(&finish.stderr);
            } else {
                progress.warn(finish.stderr.trim().trim_start_matches("termspace: "));
            }
            progress.bar.inc(1);
            finish
        };
        let finishes = match self.cluster {
            None => {
                self.setting.in_parallel(&heats, |heat| heat.run(self.setting).map(announce))?
            }
            Some(cluster) => {
                let generation = store.map(|store| store.generation()).transpose()?;
                // A problem's two runs stay together, so that they meet the same machine.
                let groups = Vec::from_iter(heats.chunks(sides.len()));
                let tasks = cluster.divide(&groups).map(|groups| Task {
                    setting: self.setting.clone(),
                    work: Work::Compare { generation, heats: groups.concat() },
                });
                cluster
                    .run(&Vec::from_iter(tasks), progress, Task::finishes)?
                    .into_iter()
                    .flatten()
                    .map(announce)
                    .collect()
            }
        };
        ensure!(
            finishes.iter().any(|finish| finish.answered),
            "the prover failed on every problem"
        );
        let pairs = self.problems.iter().zip(finishes.chunks(sides.len())).enumerate().map(
            |(number, (problem, finishes))| Pair {
                problem: problem.path.clone(),
                learned: learned.contains_key(&problem.key),
                stock: earlier
                    .map_or_else(|| finishes[1].side, |earlier| earlier.runs[number].stock),
                guided: finishes[0].side,
            },
        );
        Ok(Comparison::of(pairs.collect()))
    }
}
