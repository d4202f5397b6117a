//! From the proofs in a store to a snapshot: fits every candidate map, and ranks them by RIG.
//!
//! The problems with the lowest keys are held out, the same ones for every candidate. Once the candidates
//! have answered on those, they learn from them too. The result depends only on the set of proofs.

use hashbrown::HashSet;
use rayon::prelude::*;

use super::composite::{Composite, Rows};
use super::counted::Counted;
use super::curriculum::{Curriculum, REMEMBERED};
use super::lesson::Lesson;
use super::snapshot::{Contestant, Map, Snapshot};
use super::store::Store;
use crate::abstraction::measure::{Memory, Remembered};
use crate::logic::Evidence;
use crate::map::boost::{Examples, Settings};
use crate::map::{Answers, Bands, Candidate, Choice, Rig};

/// One problem in this many is measured with no memory of names, as all are in an unfamiliar field.
const BLIND_EVERY: usize = 8;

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
    Curriculum::study(store, |curriculum| {
        let (held_out, learned) = curriculum.split();
        let Measured { memory, composites: [_, _, fitted], .. } = measure(store, learned)?;
        let mut tried = Composite::new(Evidence::Derivation, true, learned.len());
        let rows = |_, lesson| Rows::new(&lesson, &memory);
        Lesson::stream(store, held_out, rows, |_, rows| tried.add(&rows))?;
        Ok((fitted.examples, tried.examples, fitted.settings))
    })
}

/// Keeps what a refit can take over from the one before.
#[derive(Default)]
pub struct Learner {
    counted: Counted,
    held_out: Counted,
}

/// How the candidates did on the held-out problems.
struct Results {
    /// Of the maps that count, of the composite ones, and of the built-in ones.
    rigs: [Vec<Rig>; 3],
    rows: Vec<Rows>,
    /// For each problem, its likeness to the nearest of those learned from.
    familiarities: Vec<f32>,
}

impl Learner {
    /// Takes in the proofs that are in `store` now.
    pub fn refit(&mut self, store: &Store) -> anyhow::Result<Snapshot> {
        let generation = store.generation()?;
        let snapshot = Curriculum::study(store, |curriculum| {
            self.fit(store, curriculum).inspect_err(|_| *self = Self::default())
        })?;
        Ok(Snapshot { generation, ..snapshot })
    }

    fn fit(&mut self, store: &Store, curriculum: &Curriculum) -> anyhow::Result<Snapshot> {
        let (held_out, learned) = curriculum.split();
        let problems = curriculum.problems.len();
        self.counted.update(store, learned)?;
        self.held_out.update(store, held_out)?;

        let mut measured = measure(store, learned)?;
        measured.composites.par_iter_mut().for_each(Composite::fit);

        let Results { rigs: [counting, boosted, builtin], rows, mut familiarities } =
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
                composite.finish(&rows, held_out.len() * 4 > problems, rig)
            }),
        );

        familiarities.sort_by(f32::total_cmp);
        let familiar =
            familiarities.get(familiarities.len() / 10).map_or(0.0, |&likeness| likeness);
        let builtin_rigs = std::array::from_fn(|level| builtin[level]);
        Ok(Snapshot {
            generation: 0,
            problems,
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
    ) -> anyhow::Result<Results> {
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
        Ok(Results {
            rigs: sums.map(|sums| sums.iter().map(Answers::rig).collect()),
            rows: all_rows,
            familiarities,
        })
    }
}
