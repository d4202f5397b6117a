//! Which proofs of a store are learned from, and which problems are held out.

use super::record::ProblemKey;
use super::store::Store;

/// One problem in this many is held out, within these bounds, and never more than half.
pub const HOLD_OUT_EVERY: usize = 6;
const FEWEST_HELD_OUT: usize = 12;
const MOST_HELD_OUT: usize = 400;
/// The most problems that are learned from, besides those held out. It bounds the time of a refit.
const LEARNED: usize = 24_000;
/// The most problems whose names are remembered, besides those held out. It bounds the size of a snapshot.
pub const REMEMBERED: usize = 5000;
/// The most proofs of one problem that are learned from.
const PROOFS: usize = 5;

/// The problems of a store with the lowest keys, in order. Keys are hashes, so they are a fair sample.
pub struct Curriculum<'a> {
    pub keys: Vec<ProblemKey>,
    /// For each, the digests of its proofs. The shortest proofs have the fewest detours among their positives,
    /// and the longest came from the search with most to avoid.
    pub problems: Vec<&'a [u64]>,
}

/// How many problems a refit of `store` would learn from.
pub fn learnable(store: &Store) -> anyhow::Result<usize> {
    Curriculum::study(store, |curriculum| Ok(curriculum.problems.len()))
}

impl<'a> Curriculum<'a> {
    /// Calls `study` with the curriculum of `store`, and again if it fails because a proof was forgotten meanwhile.
    pub fn study<T>(
        store: &Store,
        mut study: impl FnMut(&Curriculum) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        loop {
            let mut catalogue = store.catalogue_of_first(MOST_HELD_OUT + LEARNED)?;
            for digests in catalogue.values_mut().filter(|digests| digests.len() > PROOFS) {
                digests.drain(PROOFS - 1..digests.len() - 1);
            }
            let (keys, problems) =
                catalogue.iter().map(|(&key, digests)| (key, &digests[..])).unzip();
            let result = study(&Curriculum { keys, problems });
            if result.is_ok() || store.holds(catalogue.values().flatten())? {
                return result;
            }
        }
    }

    /// The problems that are held out, and the others.
    pub fn split(&self) -> (&[&'a [u64]], &[&'a [u64]]) {
        let all = self.problems.len();
        self.problems
            .split_at((all / HOLD_OUT_EVERY).clamp(FEWEST_HELD_OUT, MOST_HELD_OUT).min(all / 2))
    }

    /// The problems whose names a snapshot remembers.
    pub fn remembered(&self) -> &[&'a [u64]] {
        &self.problems[..self.problems.len().min(self.split().0.len() + REMEMBERED)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Proof;
    use crate::model::{Model, Record};

    #[test]
    fn the_first_problems_are_those_with_the_lowest_keys_and_have_all_their_proofs() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Model::create(folder.path()).unwrap().store().unwrap();
        for (digest, key) in (0..).zip([u64::MAX, 7, 1 << 63, 3, 7, 9, u64::MAX]) {
            let record = Record::new(&Proof::default(), ProblemKey(key)).unwrap();
            store.add(&Record { digest, ..record }, "").unwrap();
        }

        let first = Vec::from_iter(store.catalogue_of_first(2).unwrap());

        assert_eq!(first, [(ProblemKey(3), vec![3]), (ProblemKey(7), vec![1, 4])]);
        assert_eq!(
            store.catalogue_of_first(4).unwrap().pop_last(),
            Some((ProblemKey(1 << 63), vec![2]))
        );
    }

    #[test]
    fn a_study_begins_again_if_a_proof_is_forgotten_under_it() {
        let folder = tempfile::tempdir().unwrap();
        let model = Model::create(folder.path()).unwrap();
        let records = [1, 2].map(|key| Record::new(&Proof::default(), ProblemKey(key)).unwrap());
        let mut other = model.store().unwrap();
        records.iter().for_each(|record| assert!(other.add(record, "").unwrap()));

        let store = model.store().unwrap();
        let studied = Curriculum::study(&store, |curriculum| {
            other.forget(&[records[0].digest])?;
            store.bodies(&curriculum.problems.concat()).map(|_| curriculum.keys.clone())
        });

        assert_eq!(studied.unwrap(), [ProblemKey(2)]);
    }
}
