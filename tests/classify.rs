//! What the learner can learn, on the papers' tasks and on concepts from neither.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use termspace::classify::tasks::{
    Terms, is_illegal, king_rook_king, memorization, symmetry, topstart,
};
use termspace::classify::{
    Classifier, Criterion, Examples, Learner, Options, cross_validate, test,
};
use termspace::map::Rig;
use termspace::map::tree::Splitting;

const PLAIN: Options = Options { criterion: Criterion::HeldOut, background: false };
const BACKGROUND: Options = Options { background: true, ..PLAIN };
const PAPER: Options = Options { criterion: Criterion::Paper, ..PLAIN };

/// Rows made from six random digits each.
fn generate(count: usize, seed: u64, row: impl Fn([i32; 6]) -> String) -> Examples {
    let mut random = Pcg64::seed_from_u64(seed);
    let rows = (0..count).map(|_| row([(); 6].map(|()| random.random_range(0..10))) + "\n");
    Examples::parse(rows.collect::<String>()).unwrap()
}

fn accuracy(count: usize, options: Options, row: impl Fn([i32; 6]) -> String) -> f64 {
    test(&generate(count, 1, &row), &generate(1000, 2, &row), options).score.accuracy()
}

#[test]
fn the_known_number_of_chess_positions_is_legal() {
    let position = |number: u32| std::array::from_fn(|at| (number >> (3 * at) & 7) as u8);

    assert_eq!((0..1 << 18).filter(|&number| !is_illegal(position(number))).count(), 175_168);
}

#[test]
fn generators_depend_only_on_their_seed() {
    let text = |seed| symmetry(200, Terms::Unique, seed).to_string();

    assert_eq!(text(1), text(1));
    assert_ne!(text(1), text(2));
    assert_eq!(text(1).lines().collect::<std::collections::HashSet<_>>().len(), 200);
}

#[test]
fn the_papers_criterion_fails_on_repeated_symmetry_and_the_default_does_not() {
    let examples = symmetry(3000, Terms::Repeated, 1);
    let [paper, default] = [PAPER, PLAIN].map(|options| cross_validate(&examples, 2, options));

    assert_eq!((paper.chosen.to_string().as_str(), paper.maps.len()), ("arity", 22));
    assert!((0.80..0.86).contains(&paper.score.accuracy()));
    assert_eq!(default.score.accuracy(), 1.0);
}

#[test]
fn the_choice_is_as_good_as_the_best_candidate() {
    for (examples, least) in
        [(topstart(2000, Terms::Unique, 1), 0.99), (memorization(1000, 1), 0.85)]
    {
        let evaluation = cross_validate(&examples, 5, PLAIN);
        let best = evaluation.maps.iter().map(|map| map.2.accuracy()).fold(least, f64::max);

        assert!(evaluation.score.accuracy() > best - 0.01, "{}", evaluation.score);
    }
}

#[test]
fn chess_is_learned_by_the_papers_protocol() {
    let tested = king_rook_king(5000, 20);
    for (size, options, least) in [
        (100, PLAIN, 0.88),
        (1000, PLAIN, 0.905),
        (100, BACKGROUND, 0.96),
        (1000, BACKGROUND, 0.993),
    ] {
        let runs = (11..=15).map(|seed| test(&king_rook_king(size, seed), &tested, options));
        let mean = runs.map(|run| run.score.accuracy()).sum::<f64>() / 5.0;

        assert!(mean >= least, "{mean} with {size} examples and {options:?}");
    }
}

#[test]
fn chess_rules_state_their_exceptions() {
    let examples = king_rook_king(5000, 1);
    let rules = Classifier::fit(&examples, BACKGROUND).rules();
    let lines: Vec<_> = rules.lines().map(|line| line.rsplit_once("  (").unwrap().0).collect();
    let on_a_file = [
        "pos if argument 3 = argument 5",
        "  except neg if argument 1 = argument 3 and argument 2 is between argument 4 and argument 6",
    ];

    assert!(lines.windows(2).any(|pair| pair == on_a_file), "{rules}");
    assert_eq!((lines.len(), lines[6]), (7, "neg otherwise"));
}

#[test]
#[ignore = "needs the folder that TERMSPACE_SHARED names"]
fn public_chess_positions_agree_with_the_generator_and_teach_the_whole_concept() {
    let folder = std::env::var("TERMSPACE_SHARED").expect("TERMSPACE_SHARED is set");
    let text = std::fs::read(format!("{folder}/data/krk-train.tsv")).unwrap();
    let examples = Examples::parse(text).unwrap();
    for line in examples.to_string().lines() {
        let digits: Vec<_> = line.bytes().filter(u8::is_ascii_digit).map(|d| d - b'0').collect();
        assert_eq!(is_illegal(digits.try_into().unwrap()), line.starts_with("pos"), "{line}");
    }

    assert!(test(&examples, &king_rook_king(5000, 20), BACKGROUND).score.accuracy() >= 0.999);
}

#[test]
fn equal_subterms_are_found_at_any_depth_among_several_classes() {
    let row = |[a, b, c, d, e, _]: [i32; 6]| {
        let class = if a == d {
            "outer"
        } else if b == c {
            "inner"
        } else {
            "neither"
        };
        format!("{class}\tp(f(s({a}),g(s({b}))),h(s({c}),{e},g(g(s({d})))))")
    };

    assert_eq!(accuracy(300, PLAIN, row), 1.0);
}

#[test]
fn order_needs_background_to_carry_to_new_numbers() {
    let row = |offset: i32| {
        move |[a, b, c, ..]: [i32; 6]| {
            format!("{}\tt({},{},{})", a < b && b < c, a + offset, b + offset, c + offset)
        }
    };
    let (examples, tested) = (generate(300, 1, row(0)), generate(300, 2, row(-500)));

    assert_eq!(test(&examples, &tested, BACKGROUND).score.accuracy(), 1.0);
    assert!(test(&examples, &tested, PLAIN).score.accuracy() < 0.95);
}

#[test]
fn relations_that_tell_nothing_alone_are_learned_together() {
    let row = |digits: [i32; 6]| {
        let [a, b, c, d, e, f] = digits;
        format!("{}\tt({a},{b},{c},{d},{e},{f})", (a < b) != (c < d))
    };

    assert_eq!(accuracy(400, BACKGROUND, row), 1.0);
}

#[test]
fn wrong_labels_are_left_unexplained() {
    let examples = generate(1000, 1, |[a, b, c, d, e, noise]| {
        format!("{}\tt({a},{b},{c},{d},{e})", (a == c) != (noise == 0))
    });
    let rules = Classifier::with_learner(&examples, PLAIN, Learner::Rules).rules();

    assert!(rules.starts_with("true if argument 1 = argument 3  ("), "{rules}");
    assert_eq!(rules.lines().count(), 2, "{rules}");
}

#[test]
fn random_classes_are_not_learned_from_the_test_rows() {
    let examples =
        generate(600, 1, |[a, b, c, d, e, f]| format!("{}\tt({a},{b},{c},{d},{e})", f % 2));
    let evaluation = cross_validate(&examples, 3, PLAIN);

    assert!(evaluation.score.accuracy() < 0.56);
    assert!(evaluation.maps.iter().all(|map| map.1 < Rig(0.02)));
}

#[test]
fn a_tree_branches_many_ways_at_once() {
    let examples = generate(400, 1, |[a, b, c, ..]| format!("c{}\tt({b},k{a},{c})", a / 2));
    let rules = Classifier::with_learner(&examples, PLAIN, Learner::Tree(Splitting::Rig)).rules();

    assert_eq!(rules.matches(" if argument 2 is k").count(), 8, "{rules}");
    assert!(!rules.contains(" and ") && !rules.contains("except"), "{rules}");
}

#[test]
fn the_rules_of_every_map_account_for_every_example() {
    let examples = topstart(300, Terms::Repeated, 1);
    for learner in Learner::all(Criterion::HeldOut) {
        let rules = Classifier::with_learner(&examples, PLAIN, learner).rules();
        let tallies = rules.lines().filter_map(|line| Some(line.rsplit_once("  (")?.1));
        let counted =
            tallies.flat_map(|tally| tally.split(' ')).filter_map(|n| n.parse::<u32>().ok());
        let subterms: u32 = examples.terms().iter().map(|&term| examples.bank.size(term)).sum();
        let votes = rules.starts_with("Each subterm votes");

        assert_eq!(counted.sum::<u32>(), if votes { subterms + 300 } else { 300 }, "{learner}");
    }
}

#[test]
fn one_example_one_class_or_a_very_deep_term_is_enough() {
    let deep = format!("a\t{}X{}\nb\tc\n", "s(".repeat(20_000), ")".repeat(20_000));
    for (text, expected) in [("a\tX", 1.0), ("a\tf(b)\na\t7\na\t\"text\"", 1.0), (&deep, 0.5)] {
        let examples = Examples::parse(text).unwrap();

        assert!(test(&examples, &examples, BACKGROUND).score.accuracy() >= expected);
    }
}
