//! `termspace learn` on logs that E printed.

mod common;

use common::*;

#[test]
fn whole_logs_are_learned_once_and_the_others_are_skipped_with_a_reason() {
    let scratch = Scratch::new();
    let logs = ["e26-training.log", "e26-limit.log", "e32-training.log"]
        .map(|log| fixture("logs").join(log));
    let learn = || {
        termspace("learn")
            .args(&logs)
            .option("--model", scratch.path("model"))
            .arg("--json")
            .succeed()
    };
    let status =
        || termspace("status").option("--model", scratch.path("model")).arg("--json").json();

    let lines: Vec<serde_json::Value> =
        learn().lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    let text = std::fs::read_to_string(&logs[0]).unwrap();
    assert_eq!(lines[0]["file"], logs[0].to_str().unwrap());
    assert_eq!(lines[0]["positives"], text.matches("trainpos").count());
    assert_eq!(lines[0]["negatives"], text.matches("trainneg").count());
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| line.get("reason").is_some())),
        [false, true, false]
    );
    let once = status();
    assert_ne!(once["proofs"], 0);
    assert!(lines[0]["new"] == true && json_lines(&learn())[0]["new"] == false);
    assert_eq!(status(), once);
}

#[test]
fn a_named_problem_gives_the_initial_clauses_that_a_log_lacks() {
    use termspace::logic::Evidence;
    let scratch = Scratch::new();
    eprover();
    let evidence = |name: &str, options: &[&std::path::Path]| {
        termspace("learn")
            .arg(fixture("logs/e26-training.log"))
            .option("--model", scratch.path(name))
            .args(options)
            .succeed();
        let store = termspace::model::Model::open(&scratch.path(name)).unwrap().store().unwrap();
        store.proof(store.catalogue().unwrap().pop_first().unwrap().1[0]).unwrap().evidence()
    };

    assert_eq!(evidence("without", &[]), Evidence::Clause);
    assert_eq!(
        evidence("with", &["--problem".as_ref(), &fixture("logs/relay.p")]),
        Evidence::Problem
    );
}

#[test]
fn nothing_to_learn_is_a_failure() {
    let scratch = Scratch::new();

    let ran = termspace("learn")
        .arg(fixture("logs/e26-saturation.log"))
        .option("--model", scratch.path("model"))
        .run();

    assert!(ran.code == Some(1) && ran.stdout.contains("skipped"), "{}", ran.stdout);
}

#[test]
fn a_log_learned_with_and_without_its_problem_does_not_test_itself() {
    let scratch = Scratch::new();
    eprover();
    for options in [vec![], vec!["--problem".into(), fixture("logs/relay.p")]] {
        termspace("learn")
            .arg(fixture("logs/e26-training.log"))
            .option("--model", scratch.path("model"))
            .args(options)
            .succeed();
    }

    let status = termspace("status").option("--model", scratch.path("model")).arg("--json").json();

    assert_eq!(
        (status["proofs"].as_u64(), status["active"].as_str()),
        (Some(2), Some("builtin-derivation"))
    );
}

#[test]
fn a_mistyped_path_is_named_with_the_cause() {
    let ran = termspace("learn").args(["nowhere", "--model", "unmade"]).run();

    assert!(ran.code == Some(1) && ran.stderr.contains("nowhere: No such file"), "{}", ran.stderr);
}

#[test]
fn a_log_is_never_filed_under_another_problem() {
    let scratch = Scratch::new();
    let problem = std::fs::read(fixture("logs/relay.p")).unwrap();
    for folder in ["problems/a", "problems/b"] {
        std::fs::create_dir_all(scratch.path(folder)).unwrap();
    }
    for name in ["set1.p", "a/twin.p", "b/twin.p"] {
        scratch.file(&format!("problems/{name}"), &problem);
    }
    scratch.file("problems/other.p", EASY);
    // The log has its own initial clauses, so no prover is needed.
    let learn = |name: &str| {
        let log = scratch.file(name, std::fs::read(fixture("logs/e26-tstp.log")).unwrap());
        let mut command = termspace("learn");
        command
            .arg(log)
            .option("--model", scratch.path("model"))
            .env("XDG_DATA_HOME", scratch.path(""));
        command.option("--problem", scratch.path("problems")).run().stdout
    };

    assert!(learn("e.set1.log").contains("learned from 1"));
    assert!(learn("set10.log").contains("no problem in"));
    assert!(learn("twin.log").contains("fits both"));
    assert!(learn("other.log").contains("do not occur in"));
}

#[test]
fn a_file_that_hides_its_log_is_skipped_with_the_cause() {
    let scratch = Scratch::new();
    let log = std::fs::read_to_string(fixture("logs/e26-training.log")).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes));

    for (contents, cause) in [
        (log.repeat(2).into_bytes(), "several runs"),
        (log.replace('\n', "\r").into_bytes(), "carriage return"),
        (wide, "UTF-16"),
        (b"\xfd7zXZ\0".into(), "compressed"),
    ] {
        let ran = termspace("learn")
            .arg(scratch.file("log", contents))
            .option("--model", scratch.path("model"))
            .run();
        assert!(ran.stdout.contains(cause), "{}", ran.stdout);
    }
}

/// `TERMSPACE_LOG_MB` is its size.
#[test]
fn a_huge_protocol_is_learned_in_little_memory() {
    use std::io::{BufWriter, Write};
    use std::process::Stdio;
    let scratch = Scratch::new();
    let log = std::fs::read_to_string(fixture("logs/e26-tstp.log")).unwrap();
    let (before, after) = log.split_at(log.find("cnf(c_0_122,").unwrap());
    let mut learn = termspace("learn");
    learn
        .arg("-")
        .option("--model", scratch.path("model"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    #[expect(clippy::zombie_processes, reason = "wait4 reaps it, and tells its memory")]
    let mut child = learn.spawn().unwrap();

    let mut input = BufWriter::new(child.stdin.take().unwrap());
    input.write_all(before.as_bytes()).unwrap();
    let (mut id, mut left) = (200, amount("TERMSPACE_LOG_MB", 30) * 1_000_000);
    while left > 0 {
        let clause = format!(
            "plain, (reaches(X1,c{})|~link(X1,backup(backup(X2)))|~link(X2,mast)|~link(south,X3))",
            id % 997
        );
        let mut steps =
            format!("cnf(c_0_{id}, {clause},inference(spm,[status(thm)],[c_0_77,c_0_71])).\n");
        for (step, tag) in
            (id + 1..).zip(["eval", "new_given"]).take(if id % 100 == 0 { 2 } else { 1 })
        {
            steps += &format!("cnf(c_0_{step}, {clause}, c_0_{},['{tag}']).\n", step - 1);
        }
        input.write_all(steps.as_bytes()).unwrap();
        (id, left) = (id + 3, left.saturating_sub(steps.len()));
    }
    input.write_all(after.as_bytes()).unwrap();
    drop(input);

    // SAFETY: zeroes are a valid `rusage`, and both pointers are valid.
    let (mut status, mut usage) = (-1, unsafe { std::mem::zeroed::<libc::rusage>() });
    unsafe { libc::wait4(child.id() as i32, &mut status, 0, &mut usage) };
    let memory = usage.ru_maxrss >> 10;
    println!("{memory} MiB");
    assert!(status == 0 && memory < 200, "status {status}, {memory} MiB");
}
