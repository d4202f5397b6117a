//! From the proofs in a store to a snapshot: fits every candidate map, and ranks them by RIG.
//!
//! The problems with the lowest keys are held out, the same ones for every candidate. Once the candidates
//! have answered on those, they learn from them too. The result depends only on the set of proofs.
//!
//! The names, the trees and the counts take their turns, and each frees its large tables before the next.

use rayon::prelude::*;

use super::acquaintance::{Acquaintance, Newcomers};
use super::composite::{Composite, Rows};
use super::counted::Counted;
use super::curriculum::Curriculum;
use super::lesson::Lesson;
use super::snapshot::{Contestant, Snapshot};
use super::store::Store;
use crate::abstraction::measure::Memory;
use crate::logic::Evidence;
use crate::map::boost::{Examples, Settings};
use crate::map::{Answers, Bands, Candidate, Rig};

/// Fits the maps to the proofs that are in `store` now.
pub fn fit(store: &Store) -> anyhow::Result<Snapshot> {
    let generation = store.generation()?;
    Curriculum::study(store, |curriculum| {
        let (acquaintance, Newcomers { memory, familiar, unseen }) =
            Acquaintance::make(store, curriculum)?;
        let (trees, builtin_rigs) = fit_trees(store, curriculum, acquaintance, &unseen)?;
        let mut contestants = fit_counts(store, curriculum, &unseen)?;
        contestants.extend(trees);
        Ok(Snapshot {
            generation,
            problems: curriculum.problems.len(),
            memory,
            familiar,
            contestants,
            builtin_rigs,
        })
    })
}

/// The rows that the trees for full evidence are fitted to, those that they are tried on, and the settings
/// of the fit: for comparing with other learners.
pub fn examples(store: &Store) -> anyhow::Result<(Examples, Examples, Settings)> {
    Curriculum::study(store, |curriculum| {
        let (held_out, learned) = curriculum.split();
        let ([_, _, fitted], memory) =
            measure(store, learned, Acquaintance::make(store, curriculum)?.0)?;
        let mut tried = Composite::new(Evidence::Derivation, true, learned.len());
        let rows = |_, lesson| Rows::new(&lesson, &memory);
        Lesson::stream(store, held_out, rows, |_, rows| tried.add(&rows))?;
        Ok((fitted.examples, tried.examples, fitted.settings))
    })
}

/// The composite maps with the rows of the `learned` problems, and the memory for measuring others.
fn measure(
    store: &Store,
    learned: &[&[u64]],
    acquaintance: Acquaintance,
) -> anyhow::Result<([Composite; 3], Memory)> {
    let mut composites = Evidence::ALL
        .map(|level| Composite::new(level, acquaintance.is_main(level), learned.len()));
    let rows = |number, lesson| acquaintance.rows(number, &lesson);
    Lesson::stream(store, learned, rows, |_, rows| {
        composites.iter_mut().for_each(|composite| composite.add(&rows))
    })?;
    Ok((composites, acquaintance.memory))
}

/// Adds each candidate's ranking of a held-out problem to its sum, if that problem is `unseen`.
fn tally(sums: &mut [Bands], rankings: &[Bands], unseen: bool) {
    sums.iter_mut().zip(rankings).filter(|_| unseen).for_each(|(sum, bands)| sum.merge(bands));
}

/// The composite maps, and the RIG of the built-in ones.
fn fit_trees(
    store: &Store,
    curriculum: &Curriculum,
    acquaintance: Acquaintance,
    unseen: &[bool],
) -> anyhow::Result<(Vec<Contestant>, [Rig; 3])> {
    let (held_out, learned) = curriculum.split();
    let (mut composites, memory) = measure(store, learned, acquaintance)?;
    composites.par_iter_mut().for_each(Composite::fit);

    let forests = composites.each_ref().map(|composite| composite.forest.clone());
    let study = |_, lesson| {
        let rows = Rows::new(&lesson, &memory);
        let own = Evidence::ALL.map(|level| rows.rank(level, &forests[level as usize]));
        let builtin =
            Evidence::ALL.map(|level| rows.rank(level, Snapshot::builtin().forest(level)));
        ([own, builtin], rows)
    };
    let mut sums: [[Bands; 3]; 2] = Default::default();
    Lesson::stream(store, held_out, study, |number, (rankings, rows)| {
        tally(sums.as_flattened_mut(), rankings.as_flattened(), unseen[number]);
        composites.iter_mut().for_each(|composite| composite.add_held_out(&rows));
    })?;

    let [own, builtin] = sums.map(|sums| sums.map(|bands| bands.rig()));
    let many = held_out.len() * 4 > curriculum.problems.len();
    let trees =
        composites.into_par_iter().zip(own).map(|(composite, rig)| composite.finish(many, rig));
    Ok((trees.collect(), builtin))
}

fn fit_counts(
    store: &Store,
    curriculum: &Curriculum,
    unseen: &[bool],
) -> anyhow::Result<Vec<Contestant>> {
    let (held_out, learned) = curriculum.split();
    let counted = Counted::new(store, learned)?;
    let mut sums = vec![Bands::default(); Candidate::ALL.len()];
    let study = |_, lesson| counted.rank(&lesson);
    Lesson::stream(store, held_out, study, |number, rankings| {
        tally(&mut sums, &rankings, unseen[number])
    })?;
    counted.finish(store, held_out, sums.iter().map(Answers::rig).collect())
}
