//! `train` and `compare` on a real Slurm. `scripts/test-slurm` starts one and runs these.

mod common;

use std::path::PathBuf;
use std::process::Command;

use common::*;

fn on_slurm(name: &str, scratch: &Scratch) -> Command {
    eprover();
    let mut command = termspace(name);
    command.current_dir(scratch.path("")).args([
        "--model",
        "model",
        "--slurm",
        "odd %j $name",
        "--tasks",
        "3",
        "--json",
    ]);
    command
}

/// Three problems, and an E that notes each in `calls`. For as many calls as `failures` has lines, it kills the
/// task of the second.
fn flaky(scratch: &Scratch, failures: usize) -> Vec<PathBuf> {
    let script = r#"
        echo "${@: -1}" >>calls
        if [[ "${@: -1}" == *1.p && -s failures ]]; then sed -i 1d failures; scancel --full --signal KILL "$SLURM_JOB_ID"; sleep 60; fi
        exec "$XDG_DATA_HOME/termspace/eprover" "$@""#;
    scratch.script("flaky", script);
    scratch.file("failures", "once\n".repeat(failures));
    (0..3)
        .map(|number| {
            scratch.file(&format!("{number}.p"), EASY.replace("(c)", &format!("(c{number})")))
        })
        .collect()
}

#[test]
fn rounds_and_comparisons_on_the_cluster_give_what_they_give_here() {
    let scratch = Scratch::new();
    let steps = ["--no-builtin", "--time", "9", "--", "--auto", "-C", "400"];

    let rounds = json_lines(
        &on_slurm("train", &scratch)
            .arg(fixture("sets/train"))
            .args(["--rounds", "2"])
            .args(steps)
            .succeed(),
    );
    let there = on_slurm("compare", &scratch).arg(fixture("sets/test")).args(steps).json();

    assert!(rounds[1]["proved"].as_u64() > rounds[0]["proved"].as_u64());
    assert_eq!(stored_runs(&scratch.path("model"), "e").len(), 2 * 53);
    let here = termspace("compare")
        .arg(fixture("sets/test"))
        .option("--model", scratch.path("model"))
        .arg("--json")
        .args(steps)
        .json();
    assert!(
        ["problems", "stock", "guided", "gained", "lost"].iter().all(|key| here[key] == there[key])
    );
    assert_eq!(std::fs::read_dir(scratch.path("odd %j $name")).unwrap().count(), 0);
}

#[test]
fn a_failed_task_is_retried_and_finished_ones_are_kept() {
    let scratch = Scratch::new();
    let problems = flaky(&scratch, 4);
    let train = || {
        on_slurm("train", &scratch)
            .args(&problems)
            .args(["--rounds", "1", "--prover-path", "flaky", "--", "--auto"])
            .run()
    };

    let (first, second) = (train(), train());

    assert!(
        first.code == Some(1) && first.stderr.contains("1 of 3 tasks failed"),
        "{}",
        first.stderr
    );
    assert!(
        second.code == Some(0) && json_lines(&second.stdout)[0]["proved"] == 3,
        "{}",
        second.stderr
    );
    let calls = std::fs::read_to_string(scratch.path("calls")).unwrap();
    assert_eq!(["0.p", "1.p", "2.p"].map(|name| calls.matches(name).count()), [1, 5, 1]);
}

#[test]
fn killing_the_command_cancels_its_jobs() {
    let scratch = Scratch::new();
    let problem = endless(&scratch);
    let mut child =
        on_slurm("train", &scratch).arg(&problem).args(["--time", "1000"]).spawn().unwrap();
    eventually("E runs", || processes_on(&problem) > 0);

    child.kill().and_then(|()| child.wait()).unwrap();

    eventually("E has gone", || processes_on(&problem) == 0);
}
