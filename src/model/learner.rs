//! From the proofs in a store to a snapshot: fits every candidate map, and ranks them by RIG.
//!
//! The problems with the lowest keys are held out, the same ones for every candidate. Once the candidates
//! have answered on those, they learn from them too. The result depends only on the set of proofs.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::composite::{Composite, Rows};
use super::counted::Counted;
use super::lesson::Lesson;
use super::record::ProblemKey;
use super::snapshot::{Contestant, Map, Snapshot};
use super::store::Store;
use crate::abstraction::measure::{Memory, Remembered};
use crate::logic::Evidence;
use crate::map::boost::{Examples, Settings};
use crate::map::{Answers, Bands, Candidate, Choice, Rig};

/// One problem in this many is held out, within these bounds, and never more than half.
const HOLD_OUT_EVERY: usize = 6;
const FEWEST_HELD_OUT: usize = 12;
const MOST_HELD_OUT: usize = 400;
/// The most problems whose names are remembered, besides those held out. It bounds the size of a snapshot.
const REMEMBERED: usize = 5000;
/// The most proofs of one problem that are learned from.
const PROOFS: usize = 5;
/// One problem in this many is measured with no memory of names, as all are in an unfamiliar field.
const BLIND_EVERY: usize = 8;

/// For each problem, the digests of the proofs that are learned from. The shortest proofs have the fewest
/// detours among their positives, and the longest came from the search with most to avoid.
pub fn curriculum(store: &Store) -> anyhow::Result<BTreeMap<ProblemKey, Vec<u64>>> {
    let mut catalogue = store.catalogue()?;
    for digests in catalogue.values_mut().filter(|digests| digests.len() > PROOFS) {
        digests.drain(PROOFS - 1..digests.len() - 1);
    }
    Ok(catalogue)
}

/// The problems that are held out, and the others.
fn split<'a>(all: &'a [&'a [u64]]) -> (&'a [&'a [u64]], &'a [&'a [u64]]) {
    all.split_at(
        (all.len() / HOLD_OUT_EVERY).clamp(FEWEST_HELD_OUT, MOST_HELD_OUT).min(all.len() / 2),
    )
}

/// The problems of `curriculum` whose names a snapshot remembers.
pub fn remembered(curriculum: &BTreeMap<ProblemKey, Vec<u64>>) -> Vec<&[u64]> {
    let mut all: Vec<&[u64]> = curriculum.values().map(Vec::as_slice).collect();
    all.truncate(split(&all).0.len() + REMEMBERED);
    all
}

struct Measured {
    remembered: Remembered,
    memory: Memory,
    composites: [Composite; 3],
    marks: HashSet<u64>,
}

/// Remembers `problems`, and gives their rows to the composite maps.
fn measure(store: &Store, problems: &[&[u64]]) -> anyhow::Result<Measured> {
    let (mut remembered, mut levels, mut marks) = (Remembered::default(), [0; 3], HashSet::new());
    let first = &problems[..problems.len().min(REMEMBERED)];
    let study = |_, lesson: Lesson| (lesson.impression(), lesson.evidence(), lesson.marks());
    Lesson::stream(store, first, study, |_, (impression, evidence, own)| {
        marks.extend(own);
        remembered.add(&impression);
        levels[evidence as usize] += 1;
    })?;
    let memory = remembered.freeze();
    let main = |level: Evidence| levels[level as usize] * 3 >= first.len();
    let mut composites =
        Evidence::ALL.map(|level| Composite::new(level, main(level), problems.len()));
    let study = |number: usize, lesson: Lesson| match (number + 1) % BLIND_EVERY {
        0 => Rows::new(&lesson, &Memory::default()),
        _ if number >= REMEMBERED => Rows::new(&lesson, &memory),
        _ => Rows::new(&lesson, &remembered.around(&memory, number, &lesson.impression())),
    };
    Lesson::stream(store, problems, study, |_, rows| {
        composites.iter_mut().for_each(|composite| composite.add(&rows))
    })?;
    Ok(Measured { remembered, memory, composites, marks })
}

/// The rows that the trees for full evidence are fitted to, those that they are tried on, and the settings
/// of the fit: for comparing with other learners.
pub fn examples(store: &Store) -> anyhow::Result<(Examples, Examples, Settings)> {
    let curriculum = curriculum(store)?;
    let all: Vec<&[u64]> = curriculum.values().map(Vec::as_slice).collect();
    let (held_out, learned) = split(&all);
    let Measured { memory, composites: [_, _, fitted], .. } = measure(store, learned)?;
    let mut tried = Composite::new(Evidence::Derivation, true, learned.len());
    Lesson::stream(
        store,
        held_out,
        |_, lesson| Rows::new(&lesson, &memory),
        |_, rows| tried.add(&rows),
    )?;
    Ok((fitted.examples, tried.examples, fitted.settings))
}

/// Keeps what a refit can take over from the one before.
#[derive(Default)]
pub struct Learner {
    counted: Counted,
    held_out: Counted,
}

/// How the candidates did on the held-out problems.
struct Trial {
    /// Of the maps that count, of the composite ones, and of the built-in ones.
    rigs: [Vec<Rig>; 3],
    rows: Vec<Rows>,
    /// For each problem, its likeness to the nearest of those learned from.
    familiarities: Vec<f32>,
}

impl Learner {
    /// Takes in the proofs that are in `store` now.
    pub fn refit(&mut self, store: &Store) -> anyhow::Result<Snapshot> {
        let (generation, curriculum) = (store.generation()?, curriculum(store)?);
        let all: Vec<&[u64]> = curriculum.values().map(Vec::as_slice).collect();
        let (held_out, learned) = split(&all);
        self.counted.update(store, learned)?;
        self.held_out.update(store, held_out)?;

        let mut measured = measure(store, learned)?;
        measured.composites.par_iter_mut().for_each(Composite::fit);

        let Trial { rigs: [counting, boosted, builtin], rows, mut familiarities } =
            self.try_out(store, held_out, &mut measured)?;
        let Measured { remembered, composites, .. } = measured;
        let best = Choice::among(counting.clone()).best;
        let counting = Candidate::ALL.into_iter().zip(counting).enumerate().map(
            |(number, (candidate, rig))| {
                let map = (Some(number) == best).then(|| {
                    Map::Counts(candidate, self.counted.freeze_with(&self.held_out, number))
                });
                Contestant {
                    name: candidate.to_string(),
                    needs: Evidence::Clause,
                    cells: self.counted.cells(number),
                    rig,
                    cutoff: f32::INFINITY,
                    map,
                }
            },
        );
        let mut contestants: Vec<_> = counting.collect();
        contestants.par_extend(
            composites.into_par_iter().zip(boosted).map(|(composite, rig)| {
                composite.finish(&rows, held_out.len() * 4 > all.len(), rig)
            }),
        );

        familiarities.sort_by(f32::total_cmp);
        let familiar =
            familiarities.get(familiarities.len() / 10).map_or(0.0, |&likeness| likeness);
        let builtin_rigs = std::array::from_fn(|level| builtin[level]);
        Ok(Snapshot {
            generation,
            problems: all.len(),
            memory: remembered.freeze(),
            familiar,
            contestants,
            builtin_rigs,
        })
    }

    /// Has every candidate answer on the `held_out` problems, and then remembers those.
    fn try_out(
        &self,
        store: &Store,
        held_out: &[&[u64]],
        Measured { remembered, memory, composites, marks }: &mut Measured,
    ) -> anyhow::Result<Trial> {
        let study = |_, lesson: Lesson| {
            let rows = Rows::new(&lesson, memory);
            let boosted = composites
                .iter()
                .map(|composite| rows.rank(composite.evidence, &composite.forest))
                .collect();
            let builtin = Evidence::ALL
                .map(|level| rows.rank(level, Snapshot::builtin().forest(level)))
                .to_vec();
            // A problem that came in by two ways has two keys, and its second coming tests nothing.
            let unseen = lesson.marks().iter().all(|mark| !marks.contains(mark));
            (
                unseen.then(|| [self.counted.rank(&lesson), boosted, builtin]),
                rows,
                lesson.impression(),
            )
        };
        let mut sums =
            [Candidate::ALL.len(), 3, 3].map(|candidates| vec![Bands::default(); candidates]);
        let (mut all_rows, mut familiarities) = (Vec::new(), Vec::new());
        Lesson::stream(store, held_out, study, |_, (bands, rows, impression)| {
            sums.iter_mut()
                .flatten()
                .zip(bands.iter().flatten().flatten())
                .for_each(|(sum, bands)| sum.merge(bands));
            familiarities.push(memory.familiarity(&impression));
            remembered.add(&impression);
            all_rows.push(rows);
        })?;
        Ok(Trial {
            rigs: sums.map(|sums| sums.iter().map(Answers::rig).collect()),
            rows: all_rows,
            familiarities,
        })
    }
}

/// Trees that know no names, fitted to the proofs of all `stores`. This makes the built-in model.
pub fn fit_blind(stores: &[Store]) -> anyhow::Result<Snapshot> {
    let curricula: Vec<_> = stores.iter().map(curriculum).collect::<Result<_, _>>()?;
    let problems = curricula.iter().map(BTreeMap::len).sum();
    let mut composites =
        Evidence::ALL.map(|level| Composite::new(level, level == Evidence::Derivation, problems));
    let mut held_out = Vec::new();
    for (store, curriculum) in stores.iter().zip(&curricula) {
        let all: Vec<&[u64]> = curriculum.values().map(Vec::as_slice).collect();
        Lesson::stream(
            store,
            &all,
            |_, lesson| Rows::new(&lesson, &Memory::default()),
            |number, rows| match number % HOLD_OUT_EVERY {
                0 => held_out.push(rows),
                _ => composites.iter_mut().for_each(|composite| composite.add(&rows)),
            },
        )?;
    }
    let contestants = composites.into_par_iter().map(|mut composite| {
        composite.fit();
        composite.finish(&held_out, false, Rig::ZERO)
    });
    Ok(Snapshot { problems, contestants: contestants.collect(), ..Snapshot::default() })
}
