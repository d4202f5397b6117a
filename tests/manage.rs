//! Listing, forgetting, exporting and merging proofs.

mod common;

use std::path::Path;

use common::*;
use termspace::model::Model;

fn list(model: &Path) -> Vec<serde_json::Value> {
    json_lines(&termspace("list").option("--model", model).arg("--json").succeed())
}

fn ids(model: &Path) -> Vec<String> {
    list(model).iter().map(|proof| proof["proof"].as_str().unwrap().into()).collect()
}

#[test]
fn merged_models_are_the_model_of_all_their_proofs() {
    let scratch = Scratch::new();
    let (parts, all) =
        ([scratch.model("one", 0..20), scratch.model("two", 15..30)], scratch.model("all", 0..30));

    let told = termspace("merge")
        .args(&parts)
        .option("--model", scratch.path("merged"))
        .arg("--json")
        .succeed();

    assert_eq!(json_lines(&told), [serde_json::json!({"added": 30, "proofs": 30})]);
    assert_eq!(list(&scratch.path("merged")), list(&all));
    assert_eq!(unseen_scores(&scratch.path("merged")), unseen_scores(&all));
    assert_eq!(ids(&parts[0]).len(), 20);
}

#[test]
fn merging_again_or_with_itself_adds_no_proof_and_no_run() {
    let scratch = Scratch::new();
    std::fs::copy(fixture("format-1/proofs.sqlite"), scratch.path("proofs.sqlite")).unwrap();
    let (old, merged) = (scratch.path(""), scratch.path("merged"));

    termspace("merge").args([&old, &old]).option("--model", &merged).succeed();
    termspace("merge").args([&old, &merged]).option("--model", &merged).succeed();

    assert_eq!((list(&merged), stored_runs(&merged, "e")), (list(&old), stored_runs(&old, "e")));
}

#[test]
fn a_model_and_its_daemon_forget_as_if_they_had_never_learned() {
    let scratch = Scratch::new();
    let (model, kept) = (scratch.model("model", 0..25), scratch.model("kept", 5..30));
    let daemon = Served::start(&model, &[]);
    let answers_as = |other: &Path| {
        let expected = unseen_scores(other);
        eventually("the daemon has refitted", || daemon.text(&Made::new(100).text()) == expected);
    };
    assert!((25..30).all(|number| Made::new(number).report(&mut daemon.client())));
    answers_as(&scratch.model("all", 0..30));

    let told = termspace("forget")
        .args(ids(&scratch.model("first", 0..5)))
        .option("--model", &model)
        .succeed();

    assert_eq!(told, "proofs forgotten: 5; in the model: 25\n");
    assert_eq!(unseen_scores(&model), unseen_scores(&kept));
    answers_as(&kept);
    termspace("forget").args(["made up", "socket"]).option("--model", &model).succeed();
    answers_as(&scratch.model("empty", []));
}

#[test]
fn a_name_that_fits_no_proof_forgets_nothing() {
    let scratch = Scratch::new();
    let model = scratch.model("model", 0..3);
    let forget = |which: &[&str]| termspace("forget").args(which).option("--model", &model).run();

    assert!(forget(&["made up", "made"]).stderr.contains("fits made"));
    assert_eq!([forget(&[]).code, forget(&[""]).code], [Some(2); 2]);
    assert_eq!(ids(&model).len(), 3);
}

#[test]
fn exported_proofs_are_learned_back_whole_however_they_were_saved() {
    let scratch = Scratch::new();
    std::fs::copy(fixture("format-1/proofs.sqlite"), scratch.path("proofs.sqlite")).unwrap();
    termspace("learn").arg(fixture("logs")).option("--model", scratch.path("")).succeed();
    let contents = |model: &str| {
        let store = Model::open(&scratch.path(model)).unwrap().store().unwrap();
        let describe = |entry: &termspace::model::Entry| {
            let proof = store.proof(entry.digest).unwrap();
            let facts = Vec::from_iter((0..proof.search.len()).map(|number| {
                (
                    *proof.search.facts(number),
                    proof.search.bank.clause_size(proof.search.clause(number)),
                )
            }));
            format!(
                "{:?}",
                (entry.digest, entry.problem, proof.search.initial, &proof.labels, facts)
            )
        };
        std::collections::BTreeSet::from_iter(store.entries().unwrap().iter().map(describe))
    };

    termspace("export")
        .option("--model", scratch.path(""))
        .option("--to", scratch.path("files"))
        .succeed();
    let first = scratch.path("files").join(ids(&scratch.path(""))[0].clone() + ".p");
    termspace("check").arg(&first).succeed();
    std::fs::write(
        &first,
        format!("\u{feff}{}", std::fs::read_to_string(&first).unwrap().replace('\n', "\r\n\r\n")),
    )
    .unwrap();
    termspace("learn")
        .arg(scratch.path("files"))
        .option("--model", scratch.path("again"))
        .succeed();

    assert!(contents("again") == contents(""));
}

#[test]
fn a_damaged_proof_is_named_and_never_merged() {
    let scratch = Scratch::new();
    let (good, bad) = (scratch.model("good", 0..3), scratch.model("bad", 3..6));
    let spoil = "UPDATE proofs SET body = substr(body, 1, 40) WHERE id = (SELECT max(id) FROM proofs) RETURNING printf('%016x', digest)";
    let id: String = rusqlite::Connection::open(bad.join("proofs.sqlite"))
        .unwrap()
        .query_row(spoil, [], |row| row.get(0))
        .unwrap();
    std::fs::remove_file(bad.join("snapshot")).unwrap();

    for ran in [
        termspace("merge").arg(&bad).option("--model", &good).run(),
        termspace("status").option("--model", &bad).run(),
    ] {
        assert!(ran.code == Some(1) && ran.stderr.contains(&id), "{}", ran.stderr);
    }

    assert_eq!(ids(&good).len(), 3);
    termspace("forget").arg(id).option("--model", &bad).succeed();
}

#[test]
fn a_source_names_the_same_proofs_from_any_folder() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    termspace("learn")
        .current_dir(fixture(""))
        .arg("logs/spass.log")
        .option("--model", &model)
        .succeed();
    let forget = |which: &Path| {
        termspace("forget")
            .current_dir(scratch.path(""))
            .arg(which)
            .option("--model", &model)
            .run()
            .code
    };

    assert_eq!([forget(&scratch.path("")), forget("logs".as_ref())], [Some(1); 2]);
    assert_eq!(forget(&fixture("logs")), Some(0));
}

#[test]
fn gaps_in_the_numbers_of_variables_do_not_reach_the_learner() {
    use termspace::logic::{Facts, Label, Literal, Proof, Variable, show_clause};
    use termspace::model::{ProblemKey, Record};
    let mut proof = Proof { labels: vec![Label::Positive], ..Proof::default() };
    let symbol = proof.search.bank.signature.intern("p", 2);
    let left = proof.search.bank.apply(symbol, &[Variable(19).into(), Variable(20).into()]);
    proof.search.push(&[Literal { positive: true, left, right: None }], Facts::default());
    let (scratch, record) = (Scratch::new(), Record::new(&proof, ProblemKey(1)).unwrap());
    let mut store = Model::create(&scratch.path("")).unwrap().store().unwrap();

    store.add(&record, "").unwrap();

    let search = store.proof(record.digest).unwrap().search;
    assert_eq!(show_clause(&search.bank, search.clause(0)).to_string(), "p(X0,X1)");
}
