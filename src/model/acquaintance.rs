//! The first stage of a refit: the memory of names, against which the trees' rows are then measured.

use hashbrown::HashSet;

use super::composite::Rows;
use super::curriculum::{Curriculum, REMEMBERED};
use super::lesson::Lesson;
use super::store::Store;
use crate::abstraction::measure::{Memory, Remembered};
use crate::logic::Evidence;

/// One problem in this many is measured with no memory of names, as all are in an unfamiliar field.
const BLIND_EVERY: usize = 8;

/// What is known of the problems that are not held out.
pub struct Acquaintance {
    remembered: Remembered,
    pub memory: Memory,
    /// For each level of evidence, whether it is that of a third of them.
    main: [bool; 3],
}

/// What the held-out problems add to that.
pub struct Newcomers {
    /// The memory with them in it.
    pub memory: Memory,
    /// The likeness to the nearest learned problem that nine in ten of them reach.
    pub familiar: f32,
    /// Whether each is new. A problem that came in by two ways has two keys, and its second coming tests nothing.
    pub unseen: Vec<bool>,
}

impl Acquaintance {
    pub fn make(store: &Store, curriculum: &Curriculum) -> anyhow::Result<(Self, Newcomers)> {
        let (held_out, learned) = curriculum.split();
        let first = &learned[..learned.len().min(REMEMBERED)];
        let study = |_, lesson: Lesson| (lesson.impression(), lesson.evidence(), lesson.marks());
        let (mut all, mut levels, mut marks) = (Remembered::default(), [0; 3], HashSet::new());
        Lesson::stream(store, first, study, |_, (impression, evidence, own)| {
            marks.extend(own);
            all.add(&impression);
            levels[evidence as usize] += 1;
        })?;
        let (remembered, main) = (all.closed(), levels.map(|count| count * 3 >= first.len()));
        let memory = remembered.freeze();

        let (mut familiarities, mut unseen) = (Vec::new(), Vec::new());
        Lesson::stream(store, held_out, study, |_, (impression, _, own)| {
            unseen.push(own.iter().all(|mark| !marks.contains(mark)));
            familiarities.push(memory.familiarity(&impression));
            all.add(&impression);
        })?;
        familiarities.sort_by(f32::total_cmp);
        let familiar =
            familiarities.get(familiarities.len() / 10).map_or(0.0, |&likeness| likeness);
        Ok((
            Self { remembered, memory, main },
            Newcomers { memory: all.freeze(), familiar, unseen },
        ))
    }

    /// Whether the trees for this level of evidence are those that guide provers.
    pub fn is_main(&self, level: Evidence) -> bool {
        self.main[level as usize]
    }

    /// The rows of the learned problem with this number, measured as if it were new.
    pub fn rows(&self, number: usize, lesson: &Lesson) -> Rows {
        match (number + 1) % BLIND_EVERY {
            0 => Rows::new(lesson, &Memory::default()),
            _ if number >= REMEMBERED => Rows::new(lesson, &self.memory),
            _ => Rows::new(
                lesson,
                &self.remembered.around(&self.memory, number, &lesson.impression()),
            ),
        }
    }
}
