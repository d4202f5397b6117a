//! What one problem teaches: the examples of its proofs, merged.
//!
//! A clause is positive if any of the proofs used it. Of the variants of a clause, one is the example:
//! a positive one if there is any, and otherwise the first.

use anyhow::Context;
use hashbrown::HashSet;
use rayon::prelude::*;

use super::record;
use super::store::Store;
use crate::abstraction::measure::{Impression, Keys, Measurer, Memory, Row, WIDTH};
use crate::logic::{Evidence, Label, Proof};

/// Clauses of more symbols than this are no examples, and are unmapped in every map that counts.
pub const LARGEST_CLAUSE: u32 = 1 << 16;

struct Part {
    /// Its place among the bodies.
    position: usize,
    proof: Proof,
    keys: Keys,
    /// For each clause that is an example, whether it is positive.
    classes: Vec<Option<bool>>,
}

pub struct Lesson {
    parts: Vec<Part>,
}

impl Lesson {
    /// The lesson of the records with these bodies.
    pub fn new(bodies: &[Vec<u8>]) -> anyhow::Result<Self> {
        let mut parts = Vec::new();
        for (position, body) in bodies.iter().enumerate() {
            let proof = record::decode(body).context("a proof in the store is damaged")?;
            parts.push(Part {
                position,
                keys: Keys::of(&proof.search.bank),
                classes: vec![None; proof.labels.len()],
                proof,
            });
        }
        // Examples go to the proofs that tell most about them.
        parts.sort_by_cached_key(|part| std::cmp::Reverse(part.proof.evidence()));
        let mut seen = HashSet::new();
        for wanted in [Label::Positive, Label::Negative, Label::Unselected] {
            for Part { proof: Proof { search, labels }, keys, classes, .. } in &mut parts {
                for number in (0..search.len()).filter(|&number| labels[number] == wanted) {
                    let clause = search.clause(number);
                    if search.bank.clause_size(clause) <= LARGEST_CLAUSE
                        && seen.insert(keys.fingerprint(clause))
                    {
                        classes[number] = Some(wanted == Label::Positive);
                    }
                }
            }
        }
        Ok(Self { parts })
    }

    /// Calls `study` on the lesson of each list of digests, in parallel, and `collect` on the results, in
    /// order. Both get the position of the list. Few lessons are in memory at once.
    pub fn stream<T: Send>(
        store: &Store,
        problems: &[&[u64]],
        study: impl Fn(usize, Self) -> T + Sync,
        mut collect: impl FnMut(usize, T),
    ) -> anyhow::Result<()> {
        const AT_ONCE: usize = 32;
        for (first, chunk) in (0..).step_by(AT_ONCE).zip(problems.chunks(AT_ONCE)) {
            let bodies: Vec<_> =
                chunk.iter().map(|digests| store.bodies(digests)).collect::<Result<_, _>>()?;
            let studied = bodies
                .par_iter()
                .enumerate()
                .map(|(offset, bodies)| Ok(study(first + offset, Self::new(bodies)?)));
            let studied: Vec<T> = studied.collect::<anyhow::Result<_>>().map_err(|error| {
                let mut digests = chunk.iter().copied().flatten();
                digests.find_map(|&digest| store.proof(digest).err()).unwrap_or(error)
            })?;
            (first..).zip(studied).for_each(|(position, result)| collect(position, result));
        }
        Ok(())
    }

    /// The examples: the search and number of each, and whether it is positive.
    pub fn examples(&self) -> impl Iterator<Item = (&Proof, usize, bool)> + Clone {
        self.parts.iter().flat_map(|part| {
            part.classes
                .iter()
                .enumerate()
                .filter_map(|(number, class)| Some((&part.proof, number, (*class)?)))
        })
    }

    /// The place among the bodies of a proof that [`examples`](Self::examples) gave.
    pub fn position(&self, proof: &Proof) -> usize {
        self.parts
            .iter()
            .find(|part| std::ptr::eq(&part.proof, proof))
            .map_or(0, |part| part.position)
    }

    /// The most that is known of any example.
    pub fn evidence(&self) -> Evidence {
        self.parts.first().map_or(Evidence::Clause, |part| part.proof.evidence())
    }

    /// Hashes that it shares with a lesson of the same problem under another key.
    pub fn marks(&self) -> Vec<u64> {
        self.parts
            .iter()
            .flat_map(|part| record::marks(&part.proof, &part.keys))
            .flatten()
            .collect()
    }

    pub fn impression(&self) -> Impression {
        let mut impression = Impression::default();
        for part in &self.parts {
            impression.add(&part.proof.search, &part.keys, |number| part.classes[number]);
        }
        impression
    }

    /// The examples that have `evidence`, measured with no more than that, and whether each is positive.
    pub fn rows(&self, evidence: Evidence, memory: &Memory) -> Vec<(Row, bool)> {
        let (mut rows, mut row) = (Vec::new(), [0; WIDTH]);
        for part in self.parts.iter().filter(|part| part.proof.evidence() >= evidence) {
            let mut measurer = Measurer::new(&part.proof.search, evidence, memory);
            for (number, class) in part.classes.iter().enumerate() {
                if class.is_some() || evidence == Evidence::Derivation {
                    measurer.next(&part.proof.search, number, memory, &mut row);
                }
                rows.extend(class.map(|positive| (row, positive)));
            }
        }
        rows
    }
}

/// All the positives of `examples`, and up to `most` evenly spaced negatives.
pub fn thin<T>(
    examples: impl Iterator<Item = T> + Clone,
    most: usize,
    positive: impl Fn(&T) -> bool + Clone,
) -> impl Iterator<Item = T> + Clone {
    let (all, mut seen) =
        (examples.clone().filter(|example| !positive(example)).count().max(most), 0);
    examples.filter(move |example| {
        seen += usize::from(!positive(example));
        positive(example) || seen * most / all > (seen - 1) * most / all
    })
}
