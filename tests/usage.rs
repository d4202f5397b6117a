//! Help, completions, the manual page and JSON output.

mod common;

use clap::CommandFactory;
use common::*;
use termspace::commands::Cli;

fn commands(parent: &clap::Command) -> Vec<clap::Command> {
    let visible = parent.get_subcommands().filter(|command| !command.is_hide_set());
    visible.flat_map(commands).chain([parent.clone()]).collect()
}

#[test]
fn every_help_has_an_example_that_parses() {
    for command in commands(&Cli::command()) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let calls = help.lines().flat_map(|line| line.split(['&', '>'])).map(str::trim);
        let calls = Vec::from_iter(calls.filter(|call| call.starts_with("termspace ")));

        assert!(!calls.is_empty(), "{}", command.get_name());
        for call in calls {
            assert!(Cli::command().try_get_matches_from(call.split(' ')).is_ok(), "{call}");
        }
    }
}

#[test]
fn completions_and_the_manual_cover_every_command() {
    for file in ["bash", "zsh", "fish", "man"] {
        let text = termspace("generate").arg(file).succeed();

        assert!(
            commands(&Cli::command()).iter().all(|command| text.contains(command.get_name())),
            "{file}"
        );
        assert!(text.contains("rounds"), "{file}");
    }
    assert!(
        termspace("generate")
            .arg("systemd")
            .succeed()
            .contains(concat!(env!("CARGO_BIN_EXE_termspace"), "\" serve"))
    );
}

#[test]
fn check_and_score_say_the_same_in_json() {
    let scratch = Scratch::new();
    let (good, bad) =
        (scratch.file("good.p", r#"cnf('a "b\\', axiom, p)."#), scratch.file("bad.p", "cnf("));
    let score = || {
        let mut command = termspace("score");
        command.arg(&good);
        command
    };

    let checked = json_lines(&termspace("check").args([&good, &bad]).arg("--json").run().stdout);
    let scored = score().arg("--json").json();

    assert_eq!((&checked[0]["formulae"], checked[1]["formulae"].is_null()), (&1.into(), true));
    assert!(checked[1]["errors"][0].as_str().unwrap().contains("bad.p:1:5"));
    assert_eq!(
        format!("{}\t{}\n", scored["name"].as_str().unwrap(), scored["score"]),
        score().succeed()
    );
}

#[test]
fn a_missing_compiler_gets_the_command_that_mends_it() {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("e/PROVER")).unwrap();
    scratch.file("e/PROVER/eprover.c", "");
    let setup = || {
        let mut command = termspace("setup");
        command.arg("e").env("PATH", "").env("XDG_DATA_HOME", scratch.path("data"));
        command
    };

    assert!(
        setup()
            .option("--source", scratch.path("e"))
            .run()
            .stderr
            .contains("apt-get install build-essential")
    );
    assert!(setup().run().stderr.contains("apt-get install build-essential dpkg-dev"));
}

#[test]
fn score_and_explain_both_refuse_a_problem_that_never_ends() {
    let scratch = Scratch::new();
    let file = scratch.file("open.p", "% begin problem\ncnf(a, axiom, p).\n");

    for command in ["score", "explain"] {
        assert!(termspace(command).arg(&file).run().stderr.contains("has no `% end problem`"));
    }
}
