//! The real E, over a real socket.

mod common;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use common::*;
use rustix::process::Signal;
use termspace::prover::{Attempt, Kind, Problem, Prover, Shape, Verdict};

/// The statistics that tell one search from another.
fn search(output: &str) -> Vec<&str> {
    let lines: Vec<_> = output
        .lines()
        .filter(|line| line.contains("clauses  ") || line.contains("insertions"))
        .collect();
    assert!(lines.len() > 3, "{output}");
    lines
}

#[test]
fn setup_builds_nothing_the_second_time() {
    let built = std::fs::metadata(eprover()).unwrap().modified().unwrap();
    let source = std::env::var_os("TERMSPACE_E_SOURCE").map(|source| ["--source".into(), source]);

    let again = termspace("setup").arg("e").args(source.into_iter().flatten()).succeed();

    assert_eq!(std::fs::metadata(again.trim()).unwrap().modified().unwrap(), built);
}

#[test]
fn a_live_daemon_changes_its_map_and_scores_after_e_reports_proofs() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &["--no-builtin"]);
    let query =
        "cnf(a,plain,in(esk1_0,esk2_0)).\ncnf(b,plain,in(X,pair(Y,X))|~subset(Y,flatten(X))).\n";
    let before = daemon.text(query);
    assert_eq!(daemon.client().status().unwrap().active, "constant");

    let problems = Problem::find(&[fixture("sets/train")]).unwrap();
    let proved = problems.iter().filter(|problem| {
        by_hand(&daemon.socket, problem).args(["--auto", "-C", "2000"]).run().code == Some(0)
    });

    assert_eq!(proved.count() as u64, daemon.client().status().unwrap().proofs);
    eventually("another map is active", || daemon.client().status().unwrap().active != "constant");
    assert_ne!(daemon.text(query), before);
}

#[test]
fn training_makes_e_prove_more_unseen_problems_in_as_many_steps() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    // Steps, not seconds, so that the result does not depend on the machine.
    let steps = ["--no-builtin", "--time", "5", "--", "--auto", "-C", "1500"];
    eprover();

    let rounds = termspace("train")
        .arg(fixture("sets/train"))
        .option("--model", &model)
        .args(["--rounds", "2"])
        .args(steps)
        .succeed();
    let compared = termspace("compare")
        .arg(fixture("sets/test"))
        .option("--model", &model)
        .arg("--json")
        .args(steps)
        .json();

    assert_eq!(rounds.lines().count(), 2);
    let count = |key: &str| compared[key].as_u64().unwrap();
    assert!(
        count("guided") >= count("stock") + 3,
        "stock {}, guided {}",
        count("stock"),
        count("guided")
    );
    assert_eq!(count("guided") + count("lost"), count("stock") + count("gained"));
    assert_eq!((count("problems"), count("learned")), (30, 0));
}

#[test]
fn shadow_and_an_empty_model_make_the_stock_search_and_guidance_another() {
    let scratch = Scratch::new();
    let (problem, model) = (endless(&scratch), scratch.model("model", 0..30));
    let run = |options: &[&str], model: &Path| {
        prove(&problem)
            .option("--model", model)
            .args(options)
            .args(["--", "--auto", "-C", "1500", "--print-statistics"])
            .run()
            .stdout
    };
    let snapshot = std::fs::read(model.join("snapshot")).unwrap();

    let stock = run(&["--stock"], &model);

    assert_eq!(search(&run(&["--shadow"], &model)), search(&stock));
    assert_eq!(search(&run(&["--no-builtin"], &scratch.model("empty", []))), search(&stock));
    assert_ne!(search(&run(&["--no-builtin"], &model)), search(&stock));
    assert!(std::fs::read(model.join("snapshot")).unwrap() == snapshot);
}

#[test]
fn every_strategy_proves_a_theorem_and_none_a_satisfiable_problem() {
    let scratch = Scratch::new();
    let snapshot =
        termspace::model::Model::open(&scratch.model("model", 0..30)).unwrap().snapshot().unwrap();
    let oracle = termspace::model::Oracle::new(snapshot, false);
    let prover = Prover { kind: Kind::E, path: eprover().into(), options: Vec::new() };
    let verdict = |text: &str, strategy| {
        let problem = Problem::read(&scratch.file("problem.p", text)).unwrap();
        let attempt =
            Attempt { prover: &prover, problem: &problem, oracle: Some(&oracle), record: false };
        attempt.search(strategy, Duration::from_secs(10), Duration::from_secs(10)).unwrap().verdict
    };

    for strategy in Shape::ALL.into_iter().flat_map(|shape| prover.strategies(shape)) {
        assert_eq!(verdict(EASY, strategy), Verdict::Proved, "{}", strategy.name);
        assert_ne!(
            verdict(&EASY.replace("q(c))", "q(d))"), strategy),
            Verdict::Proved,
            "{}",
            strategy.name
        );
    }
}

#[test]
fn prove_prints_status_and_proof_however_the_file_was_saved() {
    let scratch = Scratch::new();
    scratch.file("marked.ax", format!("\u{feff}{EASY}"));
    scratch
        .file("returns.ax", format!("cnf(z,axiom,z).\r% the rest\r{}", EASY.replace('\n', "\r")));

    for text in [
        EASY.into(),
        format!("\u{feff}% caf\u{e9}\r\n\r\n{}", EASY.replace('\n', "\r\n")),
        "include('marked.ax').".into(),
        format!("cnf(z,axiom,z).\r% the rest\r{}", EASY.replace('\n', "\r")),
        "include('returns.ax').".into(),
    ] {
        let output = prove(&scratch.file("-odd name;.p", text)).succeed();
        assert!(
            output.contains("SZS status Theorem")
                && output.contains("SZS output end CNFRefutation"),
            "{output}"
        );
    }
    for file in ["marked.ax", "-odd name;.p"] {
        let input = std::fs::File::open(scratch.path(file)).unwrap();
        let piped = termspace("prove").current_dir(scratch.path("")).stdin(input).succeed();
        assert!(piped.contains("SZS status Theorem"));
    }
    let proof = prove(&scratch.file("it's.p", EASY)).succeed();
    termspace("check").arg(scratch.file("proof.p", proof)).succeed();
}

#[test]
fn no_proof_and_bad_input_exit_with_1_and_bad_usage_with_2() {
    let scratch = Scratch::new();

    let satisfiable = prove(&scratch.file("sat.p", EASY.replace("q(c))", "q(d))"))).run();
    assert!(
        satisfiable.code == Some(1) && satisfiable.stdout.contains("SZS status CounterSatisfiable")
    );
    let broken = prove(&scratch.file("bad.p", "cnf(a,axiom,p).\n/* never closed")).run();
    assert!(broken.code == Some(1) && broken.stderr.contains("bad.p:2:1:"), "{}", broken.stderr);
    let unknown = prove(&scratch.path("sat.p")).args(["--", "--no-such-option"]).run();
    assert!(
        unknown.code == Some(1) && unknown.stderr.contains("no-such-option"),
        "{}",
        unknown.stderr
    );
    assert_eq!(prove(&scratch.path("sat.p")).args(["--time", "0"]).run().code, Some(2));
}

#[test]
fn prove_leaves_no_process_behind_however_it_ends() {
    let scratch = Scratch::new();
    let problem = endless(&scratch);

    let timed_out = prove(&problem).args(["--time", "0.3"]).run();
    assert!(timed_out.code == Some(1) && timed_out.stdout.contains("SZS status ResourceOut"));
    assert_eq!(processes_on(&problem), 0);

    for ending in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut child = prove(&problem)
            .args(["--time", "1000", "--", "--auto-schedule"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("E has forked", || processes_on(&problem) > 1);
        signal(&child, ending);
        child.wait().unwrap();
        eventually("E has gone", || processes_on(&problem) == 0);
    }
}

#[test]
fn a_schedule_of_e_attaches_after_it_forks() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);

    by_hand(&daemon.socket, &scratch.file("easy.p", EASY))
        .args(["--auto-schedule", "--cpu-limit=100"])
        .succeed();

    assert_eq!(daemon.client().status().unwrap().proofs, 1);
}

#[test]
fn e_says_so_once_and_carries_on_if_the_daemon_is_absent_killed_or_stalled() {
    let scratch = Scratch::new();
    let (problem, model) = (endless(&scratch), scratch.model("model", 0..30));
    let alone = |ran: Ran, status: &str| {
        assert_eq!(ran.stderr.matches("carries on alone").count(), 1, "{}", ran.stderr);
        assert!(ran.stdout.contains(status), "{}", ran.stdout);
    };

    alone(
        by_hand(&scratch.path("nobody"), &scratch.file("easy.p", EASY)).arg("--auto").run(),
        "SZS status Theorem",
    );
    for mishap in [Signal::KILL, Signal::STOP] {
        let daemon = Served::start(&model, &["--no-builtin"]);
        let mut command = by_hand(&daemon.socket, &problem);
        let child = command
            .args(["--auto", "--output-level=1", "-C", "3000"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = child.spawn().unwrap();
        // E prints each given clause, so it is in mid-search now, and cannot finish until we read on.
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 20_000]).unwrap();
        signal(&daemon.child, mishap);
        alone(child.wait_with_output().unwrap().into(), "SZS status ResourceOut");
    }
}

#[test]
fn an_interrupted_training_resumes_without_repeating_runs() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    let runs = || stored_runs(&model, "e");
    let train = || {
        let mut command = termspace("train");
        command
            .arg(fixture("sets/train"))
            .option("--model", &model)
            .args(["--rounds", "1", "--jobs", "1", "--", "--auto", "-C", "300"]);
        command
    };
    eprover();
    let mut first = train().stdout(Stdio::null()).spawn().unwrap();
    eventually("some runs are stored", || runs().len() >= 3);
    first.kill().unwrap();
    first.wait().unwrap();

    train().succeed();

    assert_eq!(runs().len(), 53);
    assert!(runs().iter().all(|run| run.round == 1));
}

#[test]
fn a_slice_is_not_over_before_the_prover_has_started() {
    let scratch = Scratch::new();
    let axioms: String =
        (0..3000).map(|n| format!("fof(a{n}, axiom, ![X]: (p{n}(X) => q{n}(X))).\n")).collect();
    let problem =
        Problem::read(&scratch.file("large.p", axioms + "cnf(a, axiom, $false).")).unwrap();
    let prover = Prover { kind: Kind::E, path: eprover().into(), options: Vec::new() };
    let attempt = Attempt {
        prover: &prover,
        problem: &problem,
        oracle: Some(&Default::default()),
        record: false,
    };

    let outcome = attempt.search(
        &prover.strategies(Shape::General)[1],
        Duration::from_micros(1),
        Duration::from_secs(60),
    );

    assert_eq!(outcome.unwrap().verdict, Verdict::Proved);
}

#[test]
fn a_problem_may_come_through_a_pipe() {
    let scratch = Scratch::new();
    let (problem, clause) =
        (scratch.file("easy.p", EASY), scratch.file("clause.p", "cnf(a, plain, ~p(c))."));
    eprover();
    let shell = |line: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-c", line, env!("CARGO_BIN_EXE_termspace")]).args([&problem, &clause]);
        bash.env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR")).succeed()
    };

    assert!(shell(r#""$0" prove <(cat "$1")"#).contains("SZS status Theorem"));
    assert!(shell(r#""$0" prove /dev/stdin <"$1""#).contains("SZS status Theorem"));
    assert_eq!(
        shell(r#""$0" score "$2" --problem <(cat "$1")"#),
        shell(r#""$0" score "$2" --problem "$1""#)
    );
}

#[test]
fn prove_does_without_a_lost_snapshot_and_writes_none() {
    let scratch = Scratch::new();
    let model = scratch.model("model", 0..5);
    std::fs::remove_file(model.join("snapshot")).unwrap();

    let ran = prove(&scratch.file("easy.p", EASY)).option("--model", &model).run();

    assert!(ran.code == Some(0) && ran.stderr.contains("no sound snapshot"), "{}", ran.stderr);
    assert!(!model.join("snapshot").exists());
}

#[test]
fn training_keeps_its_schedule_under_a_given_strategy_and_fails_if_the_prover_always_does() {
    let scratch = Scratch::new();
    let (problem, model) = (scratch.file("easy.p", EASY), scratch.path("model"));
    eprover();
    let run = |name, options: &[&str]| {
        termspace(name).arg(&problem).option("--model", &model).args(options).run().code
    };
    assert_eq!(run("train", &["--rounds", "1"]), Some(0));
    let schedule = std::fs::read_to_string(model.join("schedule-e")).unwrap();

    assert_eq!(run("train", &["--rounds", "1", "--", "--auto"]), Some(0));

    assert_eq!(std::fs::read_to_string(model.join("schedule-e")).unwrap(), schedule);
    assert_eq!(
        [run("train", &["--", "--bogus"]), run("compare", &["--", "--bogus"])],
        [Some(1); 2]
    );
}

#[test]
fn a_command_line_for_e_works_after_two_dashes() {
    let scratch = Scratch::new();
    let easy = scratch.file("easy.p", EASY);
    eprover();
    let as_e = || {
        let mut command = termspace("prove");
        command.args(["--", "--auto", "-C", "500"]);
        command
    };

    assert!(as_e().arg(&easy).arg("-s").succeed().contains("# SZS status Theorem"));
    assert!(
        as_e()
            .stdin(std::fs::File::open(&easy).unwrap())
            .succeed()
            .contains("# SZS status Theorem")
    );
    assert!(as_e().arg("--version").succeed().starts_with("E "));
    assert!(as_e().arg("mistyped.p").run().stderr.contains("mistyped.p"));
    assert!(as_e().run().stderr.contains("has no formulae"));
    assert!(as_e().arg("--soft-cpu-limit=5").arg(&easy).succeed().contains("SZS status Theorem"));
    assert!(as_e().arg("--output-file=out").arg(&easy).run().stderr.contains("redirect"));
}

#[test]
fn unit_equations_get_strategies_of_their_own() {
    let scratch = Scratch::new();
    let group = "cnf(a,axiom,m(m(X,Y),Z)=m(X,m(Y,Z))). cnf(b,axiom,m(e,X)=X). cnf(c,axiom,m(i(X),X)=e).\n\
                 cnf(goal,negated_conjecture,m(a,i(a))!=e).";
    let problems = [scratch.file("group.p", group), scratch.file("easy.p", EASY)];
    eprover();

    termspace("train")
        .args(&problems)
        .option("--model", scratch.path("model"))
        .args(["--rounds", "1"])
        .succeed();

    let unit = Problem::read(&problems[0]).unwrap().key;
    let runs = stored_runs(&scratch.path("model"), "e");
    assert_eq!(runs.len(), 10);
    assert!(runs.iter().all(|run| run.strategy.starts_with("unit-") == (run.problem == unit)));
}

#[test]
fn a_strategy_that_crashes_or_is_refused_is_named_and_the_schedule_goes_on() {
    let scratch = Scratch::new();
    let lines = r#"case "$*" in
        *--auto*) echo '# SZS status GaveUp' ;;
        *-Garity*) kill -SEGV $$ ;;
        *-Ginvfreqconjmax*) exit 3 ;;
        *) exec "$E" "$@" ;;
    esac"#;
    let mut command = prove(&scratch.file("easy.p", EASY));

    let ran =
        command.option("--prover-path", scratch.script("fragile", lines)).env("E", eprover()).run();

    assert!(ran.stdout.contains("SZS status Theorem"), "{}", ran.stderr);
    assert!(ran.stderr.contains("crashed under the strategy negative"), "{}", ran.stderr);
    assert!(ran.stderr.contains("strategy unique-split: "), "{}", ran.stderr);
}

#[test]
fn a_comparison_survives_a_stale_link_and_a_name_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    std::fs::write(scratch.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.p")), EASY).unwrap();
    std::os::unix::fs::symlink("gone", scratch.path("latest")).unwrap();
    eprover();
    let compare = || {
        let mut command = termspace("compare");
        command.arg(scratch.path(""));
        command
    };

    assert_eq!(compare().arg("--json").json()["guided"], 1);
    assert_eq!(compare().args(["--report", "nowhere/report.html"]).run().code, Some(2));
    assert!(compare().option("--model", scratch.path("")).run().stderr.contains("is no model"));
}
