//! A model's memory of names, in a form from which any one problem can be taken out.
//!
//! Training guides a problem that has been learned from as if it had not, so that its searches go wrong
//! in the ways that those of new problems will.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::curriculum::Curriculum;
use super::lesson::Lesson;
use super::{ProblemKey, Store};
use crate::abstraction::measure::{Memory, Remembered};

/// What the proofs of a store left in the memory.
pub struct Recollection {
    remembered: Remembered,
    memory: Memory,
    /// For each problem, its number in the memory and the digests of its proofs.
    problems: BTreeMap<ProblemKey, (usize, Vec<u64>)>,
}

impl Recollection {
    /// Of the proofs that are in `store` now.
    pub fn of(store: &Store) -> anyhow::Result<Self> {
        Curriculum::study(store, |curriculum| {
            let (problems, mut all) = (curriculum.remembered(), Remembered::default());
            Lesson::stream(
                store,
                problems,
                |_, lesson| lesson.impression(),
                |_, one| all.add(&one),
            )?;
            let numbered = problems.iter().map(|digests| digests.to_vec()).enumerate();
            let problems = curriculum.keys.iter().copied().zip(numbered).collect();
            Ok(Self { memory: all.freeze(), remembered: all.closed(), problems })
        })
    }

    /// The memory as it would be had `problem` never been proved; `None` if it never was. `store` is asked
    /// for only as long as it takes to read it.
    pub fn without<S: Deref<Target = Store>>(
        &self,
        store: impl FnOnce() -> S,
        problem: ProblemKey,
    ) -> anyhow::Result<Option<Memory>> {
        let Some((number, digests)) = self.problems.get(&problem) else { return Ok(None) };
        let store = store();
        // Its proofs may have been forgotten since.
        if !store.holds(digests.iter())? {
            return Ok(None);
        }
        let bodies = store.bodies(digests)?;
        drop(store);
        let own = Lesson::new(&bodies)?.impression();
        Ok(Some(self.remembered.without(&self.memory, *number, &own)))
    }
}
