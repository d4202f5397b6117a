//! Models that know less than the usual one: of other articles or corpora, of five proofs, of logs, or of nothing yet.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use termspace::clock;
use termspace::daemon::Client;
use termspace::model::{Model, fit_blind};
use termspace::prover::process;

use crate::lab::{Course, Lab, row, termspace, within};
use crate::{CORPORA, ROUNDS, baseline};

/// The usual model with only five proofs, each of another problem, and without its schedule.
fn five(lab: &Lab, course: Course) -> Result<Model> {
    lab.model(&format!("{}-five", course.corpus), Some(&lab.trained(course, ROUNDS)?), |model| {
        let (mut store, mut known) = (model.store()?, BTreeSet::new());
        let mut others = store.entries()?;
        others.sort_by_key(|entry| entry.digest);
        others.retain(|entry| known.len() == 5 || !known.insert(entry.problem));
        store.forget(&Vec::from_iter(others.iter().map(|entry| entry.digest)))?;
        fs::remove_file(model.folder().join("schedule-e"))?;
        model.refit(&store)
    })
}

fn others<'a>(lab: &Lab, course: Course<'a>) -> Result<Vec<Model>> {
    let corpora = CORPORA.into_iter().filter(|&corpus| corpus != course.corpus);
    corpora.map(|corpus| lab.trained(Course { corpus, ..course }, ROUNDS)).collect()
}

/// Every third article, by name, is held out of a training of two rounds.
pub fn articles(lab: &Lab, course: Course) -> Result<()> {
    let article = |problem: &Path| {
        problem.file_name()?.to_str()?.split_once("__").map(|(article, _)| article.to_owned())
    };
    let mut problems = lab.problems(course)?;
    let held_out = BTreeSet::from_iter(
        BTreeSet::from_iter(problems.iter().map(|problem| article(problem))).into_iter().step_by(3),
    );
    problems.retain(|problem| held_out.contains(&article(problem)));
    let model = lab.model("other-articles", None, |model| {
        let mut known = lab.problems(Course { part: "train", ..course })?;
        known.retain(|problem| !held_out.contains(&article(problem)));
        lab.train(course, model, &known, 2)
    })?;
    let stock = baseline(lab, course)?;
    row(
        &format!("{} articles held out", held_out.len()),
        &stock,
        &lab.with_model(course, &model, &problems)?,
    );
    row("the same, known", &stock, &lab.with_model(course, &lab.trained(course, 2)?, &problems)?);
    Ok(())
}

/// Failures take most of the time, so only 40 or so of stock E's are tried. That can only understate the gain.
pub fn strangers(lab: &Lab, course: Course) -> Result<()> {
    let stock = baseline(lab, course)?;
    let (mut problems, open): (Vec<_>, Vec<_>) =
        stock.keys().cloned().partition(|problem| stock[problem].proved);
    problems.extend(open.iter().step_by(open.len().div_ceil(40).max(1)).cloned());
    for model in others(lab, course)?.into_iter().chain([five(lab, course)?]) {
        row(
            &model.folder().display().to_string(),
            &stock,
            &lab.with_model(course, &model, &problems)?,
        );
    }
    Ok(())
}

pub fn builtin(lab: &Lab, course: Course) -> Result<()> {
    let path = lab.work.join(format!("builtin-without-{}", course.corpus));
    if !path.exists() {
        let stores: Vec<_> =
            others(lab, course)?.iter().map(Model::store).collect::<Result<_, _>>()?;
        fs::write(&path, fit_blind(&stores)?.to_bytes()?)?;
    }
    let guided = lab.guided(course, "builtin", &lab.problems(course)?, |prove| {
        prove.env("TERMSPACE_BUILTIN", &path)
    })?;
    row("built-in model of the other corpora", &baseline(lab, course)?, &guided);
    Ok(())
}

/// One pass with a daemon that starts from nothing. All its CPU time, refits too, is shared out in proportion to E's.
pub fn online(lab: &Lab, course: Course) -> Result<()> {
    let (problems, stock) = (lab.problems(course)?, lab.stock(course, "auto")?);
    let socket = lab.work.join("socket");
    let pass = || {
        lab.runs(course, "online", &problems, |problem| {
            lab.time(course, lab.e(course, "auto", problem).env("TERMSPACE_SOCKET", &socket))
        })
    };
    let model = lab.model("online", None, |model| {
        let mut serve = termspace("serve");
        serve.arg("--no-builtin").arg("--model").arg(model.folder()).arg("--socket").arg(&socket);
        let mut daemon = serve.stderr(Stdio::null()).spawn()?;
        while Client::connect(&socket).is_err() {
            ensure!(daemon.try_wait()?.is_none(), "the daemon did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        let passed = pass();
        fs::write(
            model.folder().join("seconds"),
            clock::process_tree(daemon.id()).as_secs_f64().to_string(),
        )?;
        daemon.kill().and_then(|()| daemon.wait())?;
        passed.map(drop)
    })?;
    let (guided, daemon): (_, f64) =
        (pass()?, fs::read_to_string(model.folder().join("seconds"))?.parse()?);
    let [before, own] =
        [&stock, &guided].map(|runs| runs.values().map(|side| side.seconds).sum::<f64>());
    let name = format!("online (stock {before:.0} s; E {own:.0} s and the daemon {daemon:.0} s)");
    row(&name, &stock, &within(guided, own / (own + daemon)));
    Ok(())
}

/// A model of the full protocols of the training problems that stock E proves in 1 s.
pub fn logs(lab: &Lab, course: Course) -> Result<()> {
    let model = lab.model("logs", None, |model| {
        let logs = tempfile::tempdir_in(&lab.work)?;
        for (problem, _) in lab
            .stock(Course { part: "train", ..course }, "auto")?
            .iter()
            .filter(|(_, side)| side.proved)
        {
            let mut e = std::process::Command::new(course.e.path);
            let log = process::run(
                e.args(["--auto", "-l6", "--tstp-format"]).arg(problem),
                Duration::from_secs(10),
                None,
            )?;
            fs::write(logs.path().join(problem.file_name().unwrap_or_default()), log.stdout)?;
        }
        let learned =
            termspace("learn").arg(logs.path()).arg("--model").arg(model.folder()).output()?;
        ensure!(learned.status.success(), "no log was learned from");
        println!("{}", String::from_utf8_lossy(&learned.stdout).lines().last().unwrap_or_default());
        Ok(())
    })?;
    row(
        "stock logs",
        &baseline(lab, course)?,
        &lab.with_model(course, &model, &lab.problems(course)?)?,
    );
    Ok(())
}
