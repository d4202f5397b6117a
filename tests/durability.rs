//! Nothing acknowledged is lost. `TERMSPACE_KILLS` is how often each command is killed.

mod common;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::*;
use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use termspace::daemon::Client;
use termspace::model::{Model, Store};

/// Random moments within the time that `work` takes.
fn moments(work: impl FnOnce()) -> impl Iterator<Item = Duration> {
    let (started, mut random) = (Instant::now(), rand_pcg::Pcg64Mcg::seed_from_u64(7));
    work();
    let span = started.elapsed();
    (0..amount("TERMSPACE_KILLS", 8)).map(move |_| span.mul_f64(random.random()))
}

/// The whole lines that `command` had printed when it was killed.
fn kill_after(command: &mut Command, moment: Duration) -> Vec<serde_json::Value> {
    let (mut child, mut printed) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
    std::thread::sleep(moment);
    child.kill().and_then(|()| child.wait()).unwrap();
    child.stdout.unwrap().read_to_string(&mut printed).unwrap();
    json_lines(printed.rsplit_once('\n').unwrap_or_default().0)
}

/// The store of a model that opens, and of whose proofs none is half there.
fn sound(model: &Path) -> Store {
    let store = Model::create(model).unwrap().store().unwrap();
    let status = termspace("status").option("--model", model).arg("--json").json();
    let entries = store.entries().unwrap();
    assert_eq!(status["proofs"], entries.len());
    for entry in entries {
        assert_eq!(
            store.proof(entry.digest).unwrap().count(termspace::logic::Label::Positive),
            entry.positives as usize
        );
    }
    assert_eq!(
        Model::open(model).unwrap().saved_snapshot().generation,
        store.generation().unwrap()
    );
    let check = rusqlite::Connection::open(model.join("proofs.sqlite")).unwrap().query_row(
        "PRAGMA integrity_check",
        [],
        |row| row.get(0),
    );
    assert_eq!(check, Ok(String::from("ok")));
    store
}

#[test]
fn a_killed_learn_has_stored_every_log_that_it_reported() {
    let scratch = Scratch::new();
    termspace("export")
        .option("--model", scratch.model("source", 0..20))
        .option("--to", scratch.path("logs"))
        .succeed();
    let learn = |model: &Path| {
        let mut command = termspace("learn");
        command.arg(scratch.path("logs")).option("--model", model).arg("--json");
        command
    };

    for moment in moments(|| drop(learn(&scratch.path("whole")).succeed())) {
        let model = Scratch::new();
        let reported = kill_after(&mut learn(&model.path("")), moment);

        let sources = BTreeSet::from_iter(
            sound(&model.path("")).entries().unwrap().into_iter().map(|entry| entry.source),
        );
        assert!(reported.iter().all(|line| sources.contains(line["file"].as_str().unwrap())));
    }
}

#[test]
fn a_killed_daemon_has_stored_every_proof_that_it_acknowledged() {
    let report = |socket: &Path, number| {
        let (mut client, made) = (Client::connect(socket)?, Made::new(number));
        client.begin(&made.problem).and_then(|_| client.score(&made.clauses))?;
        client.report((0..Made::CLAUSES).collect(), made.used)
    };
    let acknowledged = |socket: &Path| {
        (0..60).take_while(|&number| report(socket, number).unwrap_or(false)).count()
    };
    let scratch = Scratch::new();
    let whole = Served::start(&scratch.path("model"), &[]);

    for moment in moments(|| assert_eq!(acknowledged(&whole.socket), 60)) {
        let scratch = Scratch::new();
        let daemon = Served::start(&scratch.path("model"), &[]);
        let count = std::thread::scope(|scope| {
            let client = scope.spawn(|| acknowledged(&daemon.socket));
            std::thread::sleep(moment);
            signal(&daemon.child, Signal::KILL);
            client.join().unwrap()
        });
        drop(daemon);

        let stored = sound(&scratch.path("model")).catalogue().unwrap();
        assert!((0..count).all(|number| stored.contains_key(&Made::new(number).record().problem)));
    }
}

#[test]
fn a_killed_training_has_a_proof_for_every_run_that_found_one_and_resumes() {
    let scratch = Scratch::new();
    let problems = Vec::from_iter((0..3).map(|number| {
        scratch.file(&format!("{number}.p"), EASY.replace("(c)", &format!("(c{number})")))
    }));
    let train = |model: &Path| {
        let mut command = termspace("train");
        command
            .args(&problems)
            .option("--model", model)
            .args(["--rounds", "2", "--time", "9", "--json", "--", "--auto"]);
        command
    };
    eprover();

    for moment in moments(|| drop(train(&scratch.path("whole")).succeed())) {
        let model = Scratch::new();
        let rounds = kill_after(&mut train(&model.path("")), moment).len();

        let store = sound(&model.path(""));
        let (runs, proofs) = (store.runs("e").unwrap(), store.catalogue().unwrap());
        assert!(
            runs.len() >= rounds * problems.len()
                && runs.iter().all(|run| proofs.contains_key(&run.problem))
        );
        if runs.len() < 2 * problems.len() {
            train(&model.path("")).succeed();
            assert_eq!(store.runs("e").unwrap().len(), 2 * problems.len());
        }
    }
}

#[test]
fn a_training_that_is_ended_leaves_no_prover_and_each_has_a_memory_limit() {
    let scratch = Scratch::new();
    let problem = endless(&scratch);
    eprover();

    for ending in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut child = termspace("train")
            .arg(&problem)
            .option("--model", scratch.path("model"))
            .args(["--time", "1000"])
            .spawn()
            .unwrap();
        eventually("E has limited its memory", || {
            provers_on(&problem).iter().any(|prover| {
                std::fs::read_to_string(prover.join("limits"))
                    .is_ok_and(|limits| limits.contains("8589934592"))
            })
        });
        signal(&child, ending);
        child.wait().unwrap();
        eventually("E has gone", || processes_on(&problem) == 0);
    }
}

/// A daemon of a model on a small disk that only it sees, which `mishap` then spoils.
fn on_a_small_disk(scratch: &Scratch, mishap: &str) -> Served {
    std::fs::create_dir(scratch.path("disk")).unwrap();
    let script = format!(
        r#"mount -t tmpfs -o size=2m none disk && cp model/* disk && {mishap}; exec "$0" serve "$@""#
    );
    let mut command = Command::new("unshare");
    command
        .args(["--map-root-user", "--mount", "sh", "-c", &script, env!("CARGO_BIN_EXE_termspace")])
        .current_dir(scratch.path(""));
    Served::start_by(command, &scratch.path("disk"), &[])
}

#[test]
#[ignore = "mounts a file system in a namespace of its own, which some systems forbid"]
fn a_full_or_read_only_disk_gives_a_clear_error_and_scoring_goes_on() {
    for (mishap, complaint) in
        [("cat /dev/zero >disk/filler", "disk is full"), ("mount -o remount,ro disk", "readonly")]
    {
        let (scratch, made) = (Scratch::new(), Made::new(100));
        let model = scratch.model("model", 0..30);
        let daemon = on_a_small_disk(&scratch, mishap);
        let mut client = daemon.client();
        client.begin(&made.problem).unwrap();

        let refusal = client.report(vec![0, 1], vec![0]).unwrap_err().to_string();

        assert!(
            refusal.contains("cannot write the store") && refusal.contains(complaint),
            "{refusal}"
        );
        assert_eq!(daemon.text(&made.text()), unseen_scores(&model));
        assert_eq!(daemon.client().status().unwrap().proofs, 30);
    }
}
