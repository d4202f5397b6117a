//! What `train` and `compare` tell of unseen problems, and the page that they write.

mod common;

use common::*;

#[test]
fn held_out_problems_are_measured_and_never_learned() {
    let scratch = Scratch::new();
    let (model, options) =
        (scratch.path("model"), ["--json", "--time", "5", "--", "--auto", "-C", "300"]);
    eprover();

    let rounds = termspace("train")
        .arg(fixture("sets/train"))
        .option("--model", &model)
        .args(["--rounds", "2", "--hold-out", "0.3"])
        .args(options)
        .succeed();

    let rounds = json_lines(&rounds);
    let held_out = rounds[1]["held_out"]["runs"].as_array().unwrap();
    assert!((8..25).contains(&held_out.len()));
    assert_eq!(rounds[1]["problems"], 53 - held_out.len());
    assert_eq!(rounds[0]["held_out"]["stock"], rounds[1]["held_out"]["stock"]);
    let compared = termspace("compare")
        .arg(fixture("sets/train"))
        .option("--model", &model)
        .args(options)
        .run();
    assert!(compared.stderr.contains("has learned from"));
    for run in json_lines(&compared.stdout)[0]["runs"].as_array().unwrap() {
        assert!(
            run["learned"] == false
                || held_out.iter().all(|held| held["problem"] != run["problem"])
        );
    }
    let page = std::fs::read_to_string(model.join("report.html")).unwrap();
    assert!(
        ["<svg", "On the held-out problems", "trees-derivation", "Gained", "Lost"]
            .iter()
            .all(|part| page.contains(part))
    );
}

#[test]
fn names_stay_text_and_the_page_needs_no_other_file() {
    use termspace::report::{Report, Sides};
    use termspace::training::{Comparison, Pair, Side};
    let scratch = Scratch::new();
    let (name, guided) = ("<script>alert(1)</script>", Side { proved: true, seconds: 0.5 });
    let pair = Pair { problem: name.into(), learned: false, stock: Side::default(), guided };
    let (comparison, status) =
        (Comparison::of(vec![pair]), termspace::model::Oracle::default().status((0, 0)));
    let report = Report {
        title: name,
        limit: 1.0,
        comparison: &comparison,
        sides: Sides::StockAndGuided,
        runs: &[],
        rounds: &[],
        status: &status,
    };

    report.save(&scratch.path("page.html")).unwrap();

    let page = std::fs::read_to_string(scratch.path("page.html")).unwrap();
    assert!(page.contains("<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>"));
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("url("));
}

#[test]
fn a_problem_that_joins_a_later_round_is_no_gain() {
    let scratch = Scratch::new();
    let problems = ["c", "d"]
        .map(|name| scratch.file(&format!("{name}.p"), EASY.replace("(c)", &format!("({name})"))));
    eprover();

    for count in [1, 2] {
        termspace("train")
            .args(&problems[..count])
            .option("--model", scratch.path("model"))
            .args(["--rounds", "1"])
            .succeed();
    }

    assert!(
        std::fs::read_to_string(scratch.path("model/report.html")).unwrap().contains("Gained: 0")
    );
}

#[test]
fn a_prover_that_searches_unguided_is_reported_once() {
    let scratch = Scratch::new();
    let problems = ["c", "d"]
        .map(|name| scratch.file(&format!("{name}.p"), EASY.replace("(c)", &format!("({name})"))));
    let deaf = scratch.script("deaf", "TERMSPACE_SOCKET= exec \"$PROVER\" \"$@\"");

    for name in ["train", "compare"] {
        let ran = termspace(name)
            .args(&problems)
            .option("--model", scratch.path("model"))
            .option("--prover-path", &deaf)
            .env("PROVER", eprover())
            .run();
        assert_eq!(ran.stderr.matches("searched unguided").count(), 1, "{}", ran.stderr);
    }
}
