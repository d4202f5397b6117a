//! A daemon's refits are processes of their own.

mod common;

use std::process::Command;
use std::time::{Duration, Instant};

use common::*;
use rustix::process::{Pid, Signal, kill_process};

const PROGRAM: &str = env!("CARGO_BIN_EXE_termspace");

/// Enough that a refit lasts long enough to be seen.
const PROOFS: std::ops::Range<usize> = 200..500;

/// Gives `daemon` one more proof, and returns the process that then refits.
fn refitting(daemon: &Served) -> u32 {
    assert!(Made::new(PROOFS.end).report(&mut daemon.client()));
    let mut refit = None;
    eventually("a refit has begun", || {
        refit = daemon.refit();
        refit.is_some()
    });
    refit.unwrap()
}

#[test]
fn a_killed_refit_costs_no_answer_and_is_made_again() {
    let (scratch, query) = (Scratch::new(), Made::new(100).text());
    let daemon = Served::start(&scratch.model("model", PROOFS), &[]);
    let before = daemon.text(&query);

    kill_process(Pid::from_raw(refitting(&daemon) as i32).unwrap(), Signal::KILL).unwrap();

    assert_eq!(daemon.text(&query), before);
    let after = unseen_scores(&scratch.model("whole", PROOFS.start..=PROOFS.end));
    assert_ne!(after, before);
    eventually("the daemon has learned", || daemon.text(&query) == after);
}

#[test]
fn a_refit_ends_with_its_daemon() {
    for ending in [Signal::TERM, Signal::KILL] {
        let scratch = Scratch::new();
        let model = scratch.model("model", PROOFS);
        let mut daemon = Served::start(&model, &[]);
        let refit = refitting(&daemon);
        // Left alone, the refit would now wait a minute for the store.
        let store = rusqlite::Connection::open(model.join("proofs.sqlite")).unwrap();
        store.execute_batch("BEGIN EXCLUSIVE").unwrap();
        let patience = Instant::now() + Duration::from_secs(30);

        signal(&daemon.child, ending);

        assert_eq!(daemon.child.wait().unwrap().success(), ending == Signal::TERM);
        eventually("the refit has gone", || memory(refit, "VmRSS").is_none());
        assert!(Instant::now() < patience);
    }
}

/// Checks that a daemon of the proofs up to 30 learns one more.
fn learns(daemon: &Served, scratch: &Scratch) {
    let (query, after) = (Made::new(100).text(), unseen_scores(&scratch.model("whole", 0..31)));
    assert_ne!(daemon.text(&query), after);
    assert!(Made::new(30).report(&mut daemon.client()));
    eventually("the daemon has learned", || daemon.text(&query) == after);
}

#[test]
fn a_daemon_learns_on_after_its_program_has_been_replaced() {
    let scratch = Scratch::new();
    Command::new("install").arg(PROGRAM).arg(scratch.path("termspace")).succeed();
    let mut serve = Command::new(scratch.path("termspace"));
    serve.arg("serve");
    let daemon = Served::start_by(serve, &scratch.model("model", 0..30), &[]);

    scratch.script("termspace", "exit 1");

    learns(&daemon, &scratch);
}

#[test]
fn a_daemon_keeps_to_its_model_when_a_link_to_it_is_changed() {
    let scratch = Scratch::new();
    let link =
        |model| Command::new("ln").arg("-sfn").arg(model).arg(scratch.path("link")).succeed();
    link(scratch.model("model", 0..30));
    let daemon = Served::start(&scratch.path("link"), &[]);

    link(scratch.model("other", 40..45));

    learns(&daemon, &scratch);
}

#[test]
fn a_daemon_learns_though_its_launcher_ignores_children() {
    let scratch = Scratch::new();
    let mut serve = Command::new("env");
    serve.args(["--ignore-signal=CHLD", PROGRAM, "serve"]);

    learns(&Served::start_by(serve, &scratch.model("model", 0..30), &[]), &scratch);
}

#[test]
fn what_a_refit_finds_wrong_reaches_the_user() {
    let scratch = Scratch::new();
    let model = scratch.model("model", 0..5);
    std::fs::remove_file(model.join("snapshot")).unwrap();
    let store = rusqlite::Connection::open(model.join("proofs.sqlite")).unwrap();
    store.execute_batch("UPDATE proofs SET body = x'00'").unwrap();

    let ran = termspace("serve")
        .option("--model", model)
        .option("--socket", scratch.path("socket"))
        .run();

    assert!(ran.stderr.contains("is damaged; `termspace forget` removes it"), "{}", ran.stderr);
    assert_eq!(ran.stderr.matches("termspace: ").count(), 1);
}
