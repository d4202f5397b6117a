//! What a model learns, keeps and answers.

mod common;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use common::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use termspace::daemon::Session;
use termspace::logic::{Evidence, Label};
use termspace::model::{Model, Oracle, ProblemKey, Record, Snapshot, fit};

fn oracle(folder: &Path) -> Arc<Oracle> {
    Arc::new(Oracle::new(Model::open(folder).unwrap().snapshot().unwrap(), false))
}

fn score(oracle: &Arc<Oracle>, problem: &str, clauses: &str) -> Vec<f32> {
    let (mut session, mut scores) = (Session::new(oracle.clone(), false), Vec::new());
    session.add_text(problem).unwrap();
    session.begin(None).unwrap();
    session.add_text(clauses).unwrap();
    session.score(&mut scores).unwrap();
    scores
}

/// The oracle of the made-up searches, with other labels.
fn relabelled(label: impl Fn(usize, usize, Label) -> Label) -> Oracle {
    let scratch = Scratch::new();
    let mut store = Model::create(&scratch.path("model")).unwrap().store().unwrap();
    for number in 0..40 {
        let mut proof = Made::new(number).proof();
        proof.labels = proof
            .labels
            .iter()
            .enumerate()
            .map(|(clause, &old)| label(number, clause, old))
            .collect();
        store.add(&Record::new(&proof, ProblemKey(number as u64)).unwrap(), "made up").unwrap();
    }
    Oracle::new(fit(&store).unwrap(), false)
}

#[test]
fn all_of_schulzs_abstractions_compete_and_the_highest_rig_answers() {
    let scratch = Scratch::new();
    let status = oracle(&scratch.model("model", 0..30)).status((0, 0));

    for name in [
        "arity",
        "identity",
        "top-1",
        "alt-top-3",
        "cs-top-4",
        "es-top-5",
        "pattern-top-2",
        "recursive-top-1",
    ] {
        assert!(status.maps.iter().any(|map| map.name == name && map.cells > 0), "{name}");
    }
    let rig = |name: &str| status.maps.iter().find(|map| map.name == name).unwrap().rig;
    assert_eq!(Some(rig(&status.active)), status.maps.iter().map(|map| map.rig).max());
    assert!(rig("trees-problem") > rig("identity"));
}

#[test]
fn maps_that_can_only_memorise_lose_to_the_constant_one() {
    let coin =
        |number, clause| termspace::logic::mix(number as u64, clause as u64).is_multiple_of(4);
    let oracle = relabelled(
        |number, clause, _| if coin(number, clause) { Label::Positive } else { Label::Negative },
    );

    assert_eq!(oracle.name(Evidence::Derivation), "constant");
}

#[test]
fn maps_that_are_always_wrong_on_held_out_problems_are_not_chosen() {
    // The problems with the 12 lowest keys are held out, and there the odd clauses are the useful ones.
    let oracle = relabelled(|number, clause, _| {
        if (clause % 2 == 1) == (number < 12) { Label::Positive } else { Label::Negative }
    });

    assert!(oracle.status((0, 0)).maps.iter().all(|map| map.rig.0 == 0.0));
    assert_eq!(oracle.name(Evidence::Derivation), "constant");
}

#[test]
fn a_query_that_lacks_evidence_gets_a_map_that_does_without() {
    let (scratch, unseen) = (Scratch::new(), Made::new(100));
    let oracle = oracle(&scratch.model("model", 0..30));
    let underived = unseen.clauses.replace(", inference(spm,[],[goal,axiom])", "");

    assert_eq!(oracle.name(Evidence::Problem), "trees-problem");
    assert!(unseen.is_ranked_by(&score(&oracle, &unseen.problem, &underived)));
    assert_eq!(score(&oracle, "", &unseen.clauses), score(&oracle, "", &underived));
}

#[test]
fn ties_go_to_the_smaller_clause() {
    let scores = score(
        &Arc::default(),
        "",
        "cnf(a,axiom,$false). cnf(b,axiom,p(a)). cnf(c,axiom,p(f(a))). cnf(d,axiom,p(f(a))|q).",
    );

    assert!(scores.is_sorted_by(|a, b| a < b), "{scores:?}");
}

#[test]
fn a_clause_far_larger_than_any_useful_one_comes_last_however_promising() {
    let (scratch, unseen) = (Scratch::new(), Made::new(100));
    let giant = format!(
        "cnf(giant, plain, {}, inference(spm,[],[goal,axiom])).",
        ["r0(g(near100))"; 40].join("|")
    );

    let scores =
        score(&oracle(&scratch.model("model", 0..30)), &unseen.problem, &(giant + &unseen.clauses));

    assert!(scores[1..].iter().all(|&other| other < scores[0]));
}

#[test]
fn a_refit_depends_only_on_the_set_of_proofs() {
    let scratch = Scratch::new();
    let at_once = Model::open(&scratch.model("at once", 0..30)).unwrap().snapshot().unwrap();

    let mut store = Model::create(&scratch.path("reversed")).unwrap().store().unwrap();
    for number in (0..30).rev().chain(5..10) {
        store.add(&Made::new(number).record(), "made up").unwrap();
    }

    assert!(Snapshot { generation: at_once.generation, ..fit(&store).unwrap() } == at_once);
}

#[test]
fn a_missing_or_damaged_snapshot_is_fitted_again() {
    let scratch = Scratch::new();
    let model = scratch.model("model", 0..20);
    let good = fs::read(model.join("snapshot")).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;

    for bad in [&flipped[..], &good[..100], &[]] {
        fs::write(model.join("snapshot"), bad).unwrap();
        oracle(&model);
        assert!(fs::read(model.join("snapshot")).unwrap() == good);
    }
}

#[test]
fn a_damaged_or_newer_store_is_reported_and_left_as_it_is() {
    let scratch = Scratch::new();
    let (model, store) = (scratch.model("model", 0..3), scratch.path("model/proofs.sqlite"));
    let mut newer = fs::read(&store).unwrap();
    newer[63] = 77; // The low byte of SQLite's `user_version`.

    for (contents, complaint) in [(newer, "format 77"), (vec![b'x'; 5000], "not a database")] {
        fs::write(&store, &contents).unwrap();
        let ran = termspace("status").option("--model", &model).run();
        assert!(ran.code == Some(1) && ran.stderr.contains(complaint), "{}", ran.stderr);
        assert!(fs::read(&store).unwrap() == contents);
    }
}

#[test]
fn several_processes_write_one_store() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    fs::create_dir(&model).unwrap();
    let daemons = ["a", "b", "c"].map(|name| {
        std::os::unix::fs::symlink(&model, scratch.path(name)).unwrap();
        Served::start(&scratch.path(name), &[])
    });

    std::thread::scope(|scope| {
        for (first, daemon) in [0, 10, 20].into_iter().zip(&daemons) {
            scope.spawn(move || {
                assert!(
                    (first..first + 15)
                        .all(|number| Made::new(number).report(&mut daemon.client()))
                )
            });
        }
    });

    assert_eq!(Model::open(&model).unwrap().totals().unwrap(), (35, 35 * u64::from(Made::CLAUSES)));
}

#[test]
fn explain_gives_the_score_with_measures_cells_and_counts() {
    let (scratch, made) = (Scratch::new(), Made::new(2));
    let model = scratch.model("model", 0..30);
    let (problem, clause) = (
        scratch.file("problem.p", &made.problem),
        scratch.file("clause.p", made.clauses.lines().next().unwrap()),
    );
    let ask = |name| {
        let mut command = termspace(name);
        command
            .arg(&clause)
            .option("--model", &model)
            .option("--problem", &problem)
            .arg("--no-builtin");
        command
    };

    let explained = ask("explain").arg("--json").json();

    assert_eq!(explained["score"].as_f64().unwrap() as f32, scores(&ask("score").succeed())[0]);
    assert!(explained["influences"][0]["effect"].as_f64().unwrap() < 0.0);
    assert!(ask("explain").succeed().contains(
        "identity cell r0(g(near2)): 1 positive, 0 negative\n    in a proof from made up"
    ));
}

/// A random problem and clauses. `disguise` decides all names and orders.
fn random_search(seed: u64, disguise: u64) -> (String, String) {
    fn term(random: &mut impl rand::Rng, depth: usize, names: &[usize]) -> String {
        match random.random_range(0..if depth == 0 { 3 } else { 7 }) {
            0 => format!("V{}", names[random.random_range(0..names.len())]),
            1 => format!("esk{}_0", names[random.random_range(0..3)]),
            2 => format!("a{}", names[random.random_range(0..9)]),
            3 => {
                format!("g{}({})", names[random.random_range(0..9)], term(random, depth - 1, names))
            }
            _ => {
                format!("f({},{})", term(random, depth - 1, names), term(random, depth - 1, names))
            }
        }
    }
    let [mut random, mut disguise] = [seed, disguise].map(rand_pcg::Pcg64Mcg::seed_from_u64);
    let mut names: Vec<usize> = (0..30).collect();
    names.shuffle(&mut disguise);
    let mut clause = |number: usize, role: &str, source: String| {
        let mut literals: Vec<String> = (0..random.random_range(1..12))
            .map(|_| {
                let mut sides = [(); 2].map(|()| term(&mut random, 3, &names));
                let (sign, atom) =
                    (["", "~"][random.random_range(0..2)], format!("p({})", sides[0]));
                sides.shuffle(&mut disguise);
                format!("{sign}{}", if random.random() { atom } else { sides.join(" = ") })
            })
            .collect();
        literals.shuffle(&mut disguise);
        format!("cnf(c{number}, {role}, {}{source}).\n", literals.join(" | "))
    };
    let problem = (0..4)
        .map(|number| clause(number, ["negated_conjecture", "axiom"][number % 2], String::new()))
        .collect();
    (
        problem,
        (4..12)
            .map(|number| {
                clause(
                    number,
                    "plain",
                    format!(", inference(spm,[],[c{},c{}])", number - 1, number / 3),
                )
            })
            .collect(),
    )
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn without_a_memory_no_measure_depends_on_names_or_order(seed: u64, disguises: [u64; 2]) {
        use termspace::abstraction::measure::{Measurer, Memory, WIDTH};
        let [first, second] = disguises.map(|disguise| {
            let (problem, clauses) = random_search(seed, disguise);
            let mut session = Session::new(Arc::default(), true);
            session.add_text(&problem).unwrap();
            session.begin(None).unwrap();
            session.add_text(&clauses).unwrap();
            let (search, memory) = (session.search(), Memory::default());
            let (mut measurer, mut row) = (Measurer::new(search, Evidence::Derivation, &memory), [0; WIDTH]);
            (0..search.len()).map(|number| (measurer.next(search, number, &memory, &mut row), row).1).collect::<Vec<_>>()
        });

        for (first, second) in first.iter().zip(&second) {
            for (name, cells) in termspace::abstraction::measure::names().iter().zip(first.iter().zip(second)) {
                prop_assert_eq!(cells.0, cells.1, "{}", name);
            }
        }
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let scratch = Scratch::new();
    fs::copy(fixture("format-1/proofs.sqlite"), scratch.path("proofs.sqlite")).unwrap();
    let store = Model::open(scratch.0.path()).unwrap().store().unwrap();

    let digests = store.catalogue().unwrap().into_values().flatten();
    let proofs: Vec<_> = digests.map(|digest| store.proof(digest).unwrap()).collect();

    let count = |label| proofs.iter().map(|proof| proof.count(label)).sum::<usize>();
    assert_eq!((proofs.len(), Label::ALL.map(count)), (5, [0, 1039, 896, 59]));
    assert!(proofs.iter().all(|proof| proof.evidence() == Evidence::Derivation));
    assert_eq!(store.runs("e").unwrap().len(), 9);
    assert_eq!(fit(&store).unwrap().problems, proofs.len());
}

#[test]
fn the_built_in_model_answers_until_a_learned_map_beats_it_and_knows_no_names() {
    let (scratch, made) = (Scratch::new(), Made::new(100));
    let status = |model| termspace("status").option("--model", model).arg("--json").json();
    let builtin = Arc::new(Oracle::new(Default::default(), true));
    let renamed = |text: &str| text.replace("near100", "m1_subset_1").replace("g(", "k1_zfmisc_1(");

    assert_eq!(status(scratch.model("young", 0..1))["active"], "builtin-derivation");
    assert_eq!(status(scratch.model("grown", 0..30))["active"], "trees-problem");
    assert_eq!(
        score(&builtin, &made.problem, &made.clauses),
        score(&builtin, &renamed(&made.problem), &renamed(&made.clauses))
    );
}
