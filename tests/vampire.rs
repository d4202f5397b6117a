//! The real Vampire, unchanged. Its first build takes minutes, so these run only as `scripts/test --test vampire`.

mod common;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use common::*;
use rustix::process::Signal;
use termspace::logic::{Evidence, Label};
use termspace::model::Model;
use termspace::prover::{Kind, Shape};

fn vampire() -> &'static Path {
    static BINARY: LazyLock<PathBuf> =
        LazyLock::new(|| termspace("setup").arg("vampire").succeed().trim().into());
    &BINARY
}

fn with_vampire(name: &str, problem: &Path) -> Command {
    vampire();
    let mut command = termspace(name);
    command.arg(problem).args(["--prover", "vampire"]);
    command
}

#[test]
fn training_makes_vampire_prove_more_unseen_problems_in_as_many_steps() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    let steps = ["--no-builtin", "--json", "--time", "5", "--", "-sa", "discount", "-al", "500"];

    with_vampire("train", &fixture("sets/train"))
        .option("--model", &model)
        .args(["--rounds", "2"])
        .args(steps)
        .succeed();
    let compared =
        with_vampire("compare", &fixture("sets/test")).option("--model", &model).args(steps).json();

    let count = |key: &str| compared[key].as_u64().unwrap();
    assert!(
        count("guided") >= count("stock") + 3,
        "stock {}, guided {}",
        count("stock"),
        count("guided")
    );
}

#[test]
fn every_strategy_proves_a_theorem_and_none_a_satisfiable_problem() {
    let scratch = Scratch::new();
    let (theorem, other) =
        (scratch.file("easy.p", EASY), scratch.file("sat.p", EASY.replace("q(c))", "q(d))")));

    for strategy in Kind::Vampire.driver().strategies(Shape::General) {
        let prove = |problem| {
            with_vampire("prove", problem)
                .args(["--", "--mode", "vampire"])
                .args(strategy.options.split_whitespace())
                .run()
        };
        let (proved, unproved) = (prove(&theorem), prove(&other));
        assert!(
            proved.code == Some(0) && proved.stdout.contains("SZS output end Proof"),
            "{}",
            proved.stderr
        );
        assert!(!proved.stdout.contains("[SA]") && !proved.stdout.contains("Pick a clause"));
        assert!(
            unproved.code == Some(1) && unproved.stdout.contains("SZS status"),
            "{}",
            unproved.stderr
        );
    }
}

#[test]
fn lookahead_selection_does_not_crash_in_our_build() {
    let mut prove = with_vampire("prove", &fixture("logs/relay.p"));

    let ran = prove.args(["--", "-sa", "discount", "-s", "1011"]).run();

    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
}

#[test]
fn includes_beside_the_problem_and_a_byte_order_mark_are_read() {
    let scratch = Scratch::new();
    scratch.file("easy.ax", format!("\u{feff}{}", EASY.replace('\n', "\r\n")));

    let output = with_vampire("prove", &scratch.file("-odd name", "include('easy.ax').")).succeed();

    assert!(output.contains("SZS status Theorem"));
}

#[test]
fn picks_of_clauses_that_avatar_has_withdrawn_are_passed_over() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let spy = scratch.script("spy", r#""$VAMPIRE" "$@" | tee "$0.log""#);
    // Each case is refuted at once, and leaves a clause behind that AVATAR then withdraws.
    let case = |n| {
        format!("cnf(a{n},axiom,~a{n}(X)|q(g(g(X)),c{n})). cnf(b{n},axiom,~a{n}(k)|~a{n}(f(k))).\n")
    };
    let cases = Vec::from_iter((0..20).map(|n| format!("a{n}(X{n})"))).join("|");
    let problem =
        String::from_iter((0..20).map(case)) + &format!("cnf(cases,negated_conjecture,{cases}).");
    let mut bridge = termspace("bridge");
    bridge
        .arg("vampire")
        .option("--socket", &daemon.socket)
        .option("--prover-path", &spy)
        .env("VAMPIRE", vampire());

    let output =
        bridge.args(["--", "-updr", "off"]).arg(scratch.file("cases.p", problem)).succeed();

    assert!(
        output.contains("SZS status Unsatisfiable") && !output.contains("User error"),
        "{output}"
    );
    assert!(
        std::fs::read_to_string(scratch.path("spy.log")).unwrap().contains("No clause in Passive")
    );
    let store = Model::open(&scratch.path("model")).unwrap().store().unwrap();
    let proof = store.proof(store.entries().unwrap()[0].digest).unwrap();
    assert!(proof.evidence() == Evidence::Derivation && proof.count(Label::Positive) >= 40);
}

#[test]
fn shadow_makes_the_stock_search() {
    let scratch = Scratch::new();
    let problem = endless(&scratch);
    let search = |mode: &str| {
        let options = ["--", "-sa", "discount", "-al", "300", "--statistics", "full"];
        let output = with_vampire("prove", &problem).arg(mode).args(options).run().stdout;
        assert!(output.contains("SZS status ResourceOut"), "{output}");
        Vec::from_iter(output.lines().filter(|line| line.contains(" clauses")).map(String::from))
    };

    let stock = search("--stock");

    assert!(stock.len() > 3);
    assert_eq!(search("--shadow"), stock);
}

#[test]
fn vampire_carries_on_without_a_daemon_and_dies_with_prove() {
    let scratch = Scratch::new();
    let problem = endless(&scratch);
    vampire();

    let alone = termspace("bridge")
        .arg("vampire")
        .option("--socket", scratch.path("nobody"))
        .arg("--")
        .arg(scratch.file("easy.p", EASY))
        .run();
    assert!(
        alone.stdout.contains("SZS status Theorem")
            && alone.stderr.matches("carries on alone").count() == 1
    );

    let mut child = with_vampire("prove", &problem)
        .args(["--time", "1000"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the bridge has started Vampire", || processes_on(&problem) == 2);
    signal(&child, Signal::KILL);
    child.wait().unwrap();
    eventually("both have gone", || processes_on(&problem) == 0);
}

#[test]
fn a_crash_ends_one_strategy_and_not_the_schedule() {
    let scratch = Scratch::new();
    let fragile = scratch
        .script("fragile", r#"[[ "$*" == *" -sa "* ]] || kill -SEGV $$; exec "$VAMPIRE" "$@""#);

    let output = with_vampire("prove", &scratch.file("easy.p", EASY))
        .option("--prover-path", fragile)
        .env("VAMPIRE", vampire())
        .succeed();

    assert!(output.contains("SZS status Theorem"));
}
