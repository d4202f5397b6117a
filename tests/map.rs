//! Counting, relative information gain, and the choice of a map.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_bytes::Bytes;
use termspace::logic::mix;
use termspace::map::{
    Answers, Bands, Candidate, Confusion, Counts, Frozen, Information, Rig, Table, choose, entropy,
};

fn table(classes: usize, examples: &[(u64, usize)]) -> Table {
    let mut table = Table::new(classes);
    examples.iter().for_each(|&(cell, class)| table.add(&[mix(0, cell)], class));
    table
}

fn information(table: &Table) -> Information {
    Information::of(table.iter().map(|(_, counts)| counts))
}

#[test]
fn parity_beats_identity_on_even_and_odd_numbers() {
    let by = |cell: fn(u64) -> u64| {
        information(&table(2, &(1..=10).map(|n| (cell(n), n as usize % 2)).collect::<Vec<_>>()))
    };
    let (parity, identity) = (by(|n| n % 2), by(|n| n));

    assert!((parity.gain - 1.0).abs() < 1e-9 && (identity.gain - 1.0).abs() < 1e-9);
    assert_eq!(parity.rig(), Rig::INFINITE);
    assert!((identity.rig().0 - 1.0 / (10f64.log2() - 1.0)).abs() < 1e-9);
    assert_eq!(by(|_| 0).rig(), Rig::ZERO);
}

#[test]
fn infinite_rig_is_a_string_in_json() {
    let rigs = [Rig::INFINITE, Rig(0.25)];

    assert_eq!(serde_json::to_string(&rigs).unwrap(), r#"["inf",0.25]"#);
    assert_eq!(serde_json::from_str::<[Rig; 2]>(r#"["inf",0.25]"#).unwrap(), rigs);
}

#[test]
fn candidates_have_distinct_names() {
    let names: std::collections::HashSet<_> = Candidate::ALL.map(|c| c.to_string()).into();

    assert_eq!(names.len(), Candidate::ALL.len());
    assert!(["top-2", "pattern-identity", "recursive-top-1"].iter().all(|&n| names.contains(n)));
}

#[test]
fn unmapped_examples_get_the_prior() {
    let table = table(3, &[(1, 0), (2, 1), (2, 1), (3, 1), (4, 2)]);
    let cell = |cell| [mix(0, cell)];

    assert_eq!([1, 4, 9].map(|n| table.predict(&cell(n))), [0, 2, 1]);
    assert_eq!(table.log_odds(&cell(9)), 2f32.ln());
    assert_eq!(table.log_odds(&[7, 8, 9]), 2f32.ln());
    assert!([1, 9, 3, 2].map(|n| table.log_odds(&cell(n))).is_sorted_by(|a, b| a < b));
}

#[test]
fn damaged_counts_do_not_load() {
    let stored = rmp_serde::to_vec(&([1, 1], Bytes::new(&[0; 8]), Bytes::new(&[0; 4]))).unwrap();

    assert!(rmp_serde::from_slice::<Frozen>(&stored).unwrap_err().to_string().contains("damaged"));
}

fn examples() -> impl Strategy<Value = Vec<(u64, usize)>> {
    prop::collection::vec((0..20u64, 0..3usize), 1..60)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn counts_depend_only_on_the_examples_that_remain(first in examples(), second in examples()) {
        let mut sum = table(3, &first);
        sum.merge(&table(3, &second));
        prop_assert_eq!(sum.freeze(), table(3, &[&second[..], &first].concat()).freeze());

        first.iter().for_each(|&(cell, class)| sum.retract(&[mix(0, cell)], class));
        prop_assert_eq!(sum.freeze(), table(3, &second).freeze());
    }

    #[test]
    fn a_stored_map_has_the_counts_of_its_table(examples in examples()) {
        let table = table(3, &examples);
        let loaded: Frozen = rmp_serde::from_slice(&rmp_serde::to_vec(&table.freeze())?)?;

        for cell in (0..21).map(|cell| mix(0, cell)) {
            prop_assert_eq!(loaded.counts(cell), table.counts(cell));
        }
    }

    #[test]
    fn gain_is_the_mutual_information_of_cell_and_class(examples in examples()) {
        let share = |same: &dyn Fn(&(u64, usize)) -> bool| {
            examples.iter().filter(|example| same(example)).count() as f64 / examples.len() as f64
        };
        let (mut gain, mut partition) = (0.0, 0.0);
        for example in &examples {
            let cell = share(&|other| other.0 == example.0);
            let both = share(&|other| other == example);
            gain += (both / cell / share(&|other| other.1 == example.1)).log2();
            partition -= cell.log2();
        }
        let measured = information(&table(3, &examples));

        prop_assert!((measured.gain - gain / examples.len() as f64).abs() < 1e-9);
        prop_assert!((measured.partition - partition / examples.len() as f64).abs() < 1e-9);
    }
}

/// The held-out answers of four maps: one that memorises, a constant one, one that is always wrong,
/// and one that is right three times in four.
fn four_maps(seed: u64, held_out: u64) -> [(Confusion, Bands); 4] {
    let mut random = Pcg64::seed_from_u64(seed);
    let memory = table(2, &(0..500).map(|n| (n, usize::from(n % 5 == 0))).collect::<Vec<_>>());
    let classes: Vec<_> = (0..held_out).map(|_| random.random_bool(0.2)).collect();
    let mut maps: [&mut dyn FnMut(u64, bool) -> f32; 4] = [
        &mut |n, _| -memory.log_odds(&[mix(0, 500 + n)]),
        &mut |_, _| 1.0,
        &mut |_, positive| if positive { 1.0 } else { -1.0 },
        &mut |_, positive| if positive == random.random_bool(0.75) { -1.0 } else { 1.0 },
    ];
    maps.each_mut().map(|score| {
        let mut scored: Vec<_> = (0..).zip(&classes).map(|(n, &is)| (score(n, is), is)).collect();
        let (mut confusion, mut bands) = (Confusion::new(2), Bands::default());
        scored.iter().for_each(|&(score, is)| confusion.add((score < 0.0).into(), is.into()));
        scored.chunks_mut(37).for_each(|search| bands.add_search(search));
        (confusion, bands)
    })
}

#[test]
fn choice_is_not_fooled_by_memory_constancy_or_being_always_wrong() {
    let maps = four_maps(1, 400);

    for choice in [choose(maps.iter().map(|map| &map.0)), choose(maps.iter().map(|map| &map.1))] {
        assert_eq!(choice.rigs[..3], [Rig::ZERO; 3]);
        assert_eq!(choice.best, Some(3));
    }
}

#[test]
fn telling_only_groups_of_classes_apart_does_not_win() {
    let (mut coarse, mut fine) = (Confusion::new(4), Confusion::new(4));
    for n in 0..400 {
        coarse.add(n % 4 / 2 * 2, n % 4);
        fine.add(if n % 9 == 0 { 0 } else { n % 4 }, n % 4);
    }
    let choice = choose([coarse, fine]);

    assert_eq!((choice.rigs[0], choice.best), (Rig::INFINITE, Some(1)));
}

#[test]
fn no_small_sample_gives_a_useless_map_any_rig() {
    for seed in 0..200 {
        let useless = &four_maps(seed, seed % 40)[..3];

        assert_eq!(choose(useless.iter().map(|map| &map.0)).best, None);
        assert_eq!(choose(useless.iter().map(|map| &map.1)).best, None);
    }
}

#[test]
fn random_scores_seldom_seem_informative() {
    let mut random = Pcg64::seed_from_u64(1);
    let informative = (0..1000).filter(|_| {
        let mut bands = Bands::default();
        bands.add_search(&mut [(); 30].map(|()| (random.random(), random.random_bool(0.2))));
        bands.rig() > Rig::ZERO
    });

    assert!(informative.count() < 25);
}

#[test]
fn only_ranks_within_a_search_count() {
    let search = |offset: f32| {
        let mut bands = Bands::default();
        bands.add_search(&mut (0..40).map(|n| (offset + n as f32, n < 10)).collect::<Vec<_>>());
        bands
    };
    let mut bands = search(0.0);
    bands.merge(&search(1000.0));
    let gain = entropy(&[1, 3]);

    assert!((bands.rig().0 - gain / (2.0 - gain)).abs() < 1e-9);
}
