//! What each ingredient is worth, and whether held-out RIG predicts proofs: on every second problem.

use std::time::Duration;

use anyhow::Result;
use termspace::logic::Evidence;
use termspace::map::Rig;
use termspace::model::{Map, Oracle, Snapshot};
use termspace::prover::{Attempt, Kind, Problem, Prover, Schedule, Verdict};
use termspace::training::Side;

use crate::lab::{Course, Lab, row};
use crate::{ROUNDS, baseline};

/// Takes the trees that need this evidence or more out of the contest.
fn without_trees(snapshot: &mut Snapshot, from: Evidence) {
    let trees = snapshot
        .contestants
        .iter_mut()
        .filter(|contestant| matches!(contestant.map, Some(Map::Trees(..))));
    trees
        .filter(|contestant| contestant.needs >= from)
        .for_each(|contestant| contestant.rig = Rig::ZERO);
}

type Change = fn(&mut Snapshot);

const CHANGES: [(&str, Change); 5] = [
    ("no-cutoff", |snapshot| {
        snapshot.contestants.iter_mut().for_each(|contestant| contestant.cutoff = f32::INFINITY)
    }),
    ("no-names", |snapshot| (snapshot.memory, snapshot.familiar) = Default::default()),
    ("no-derivation", |snapshot| without_trees(snapshot, Evidence::Derivation)),
    ("no-problem", |snapshot| without_trees(snapshot, Evidence::Problem)),
    ("no-trees", |snapshot| without_trees(snapshot, Evidence::Clause)),
];

pub fn run(lab: &Lab, course: Course) -> Result<()> {
    let problems = Vec::from_iter(lab.problems(course)?.into_iter().step_by(2));
    let (stock, whole) = (baseline(lab, course)?, lab.trained(course, ROUNDS)?);
    let mut models = vec![whole.clone(), lab.trained(course, 2)?];
    for (name, change) in CHANGES {
        models.push(lab.model(name, Some(&whole), |model| {
            let mut snapshot = model.snapshot()?;
            change(&mut snapshot);
            model.save(&snapshot)
        })?);
    }
    for model in &models {
        let status = Oracle::new(model.snapshot()?, false).status((0, 0));
        let rig = status
            .maps
            .iter()
            .find(|map| map.name == status.active)
            .map_or(Rig::ZERO, |map| map.rig);
        let name = format!("{} ({}, RIG {rig:.3})", model.folder().display(), status.active);
        row(&name, &stock, &lab.with_model(course, model, &problems)?);
    }

    let (prover, limit) = (
        Prover { kind: Kind::E, path: course.e.path.into(), options: Vec::new() },
        Duration::from_secs(1),
    );
    let unscored = lab.runs(course, "no-scores", &problems, |problem| {
        let (problem, oracle) = (Problem::read(problem)?, Oracle::default());
        let slices =
            Schedule::named(prover.strategies(problem.shape), &whole.schedule("e")).slices(limit);
        let outcome =
            Attempt { prover: &prover, problem: &problem, oracle: Some(&oracle), record: false }
                .run(&slices, limit);
        Ok(outcome.map_or(Side::default(), |outcome| Side {
            proved: outcome.verdict == Verdict::Proved,
            seconds: outcome.time.as_secs_f64(),
        }))
    })?;
    row("the schedule without scores", &stock, &unscored);
    Ok(())
}
