//! A proof as the store keeps it: an excerpt of the search, compressed.
//!
//! The excerpt has the initial clauses, every positive, an even sample of the other examples, and the
//! ancestors of all those. So each example can be measured just as it was when it was scored.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lesson::thin;
use crate::abstraction::measure::{Keys, VARIABLES};
use crate::logic::compact::{self, Batch, Decoder};
use crate::logic::{Label, Proof, Search, mix};

/// The most examples of each negative kind that are kept of one search.
const SAMPLES: [(Label, usize); 2] = [(Label::Negative, 500), (Label::Unselected, 250)];

/// Tells problems apart, so that all the proofs of one are held out together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemKey(pub u64);

impl ProblemKey {
    /// The key of a problem that is known only by a proof: from its initial clauses, or else its examples.
    pub fn of(proof: &Proof) -> Self {
        let [examples, initial] = marks(proof, &Keys::of(&proof.search.bank));
        Self(initial.or(examples).unwrap_or(0))
    }
}

/// Hashes of the set of a proof's examples and of that of its initial clauses, where it has any.
pub fn marks(proof: &Proof, keys: &Keys) -> [Option<u64>; 2] {
    let Proof { search, labels } = proof;
    let examples = (0..search.len()).filter(|&number| labels[number] != Label::Context);
    [examples.collect(), Vec::from_iter(0..search.initial)].map(|numbers| {
        let clauses: BTreeSet<u32> =
            numbers.iter().map(|&number| keys.fingerprint(search.clause(number))).collect();
        clauses.into_iter().map(|clause| mix(0, clause.into())).reduce(mix)
    })
}

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    clauses: Batch<'a>,
    initial: usize,
    #[serde(with = "serde_bytes")]
    labels: Vec<u8>,
}

/// A proof that is ready to be stored.
pub struct Record {
    /// What it proves.
    pub problem: ProblemKey,
    /// A store keeps one proof of each digest.
    pub digest: u64,
    pub(super) positives: u32,
    pub(super) examples: u32,
    pub(super) body: Vec<u8>,
}

impl Record {
    /// Takes the excerpt of `proof`.
    pub fn new(proof: &Proof, problem: ProblemKey) -> anyhow::Result<Self> {
        let search = &proof.search;
        let mut kept: Vec<Option<Label>> =
            proof.labels.iter().map(|&label| (label == Label::Positive).then_some(label)).collect();
        for (kind, most) in SAMPLES {
            let all = (0..search.len()).filter(|&number| proof.labels[number] == kind);
            let initial = all.clone().take_while(|&number| number < search.initial);
            initial.chain(thin(all, most, |_| false)).for_each(|number| kept[number] = Some(kind));
        }
        for number in (0..search.len()).rev() {
            if number < search.initial {
                kept[number].get_or_insert(Label::Context);
            }
            if kept[number].is_some() {
                search
                    .parents(number)
                    .for_each(|parent| _ = kept[parent].get_or_insert(Label::Context));
            }
        }
        let numbers: Vec<usize> =
            (0..search.len()).filter(|&number| kept[number].is_some()).collect();
        let labels: Vec<u8> = kept.iter().flatten().map(|&label| label as u8).collect();
        let examples =
            kept.iter().flatten().filter(|&&label| label != Label::Context).count() as u32;
        let plain = rmp_serde::to_vec(&Body {
            clauses: compact::encode(search, &numbers),
            initial: search.initial,
            labels,
        })?;
        let mut body = ZlibEncoder::new(Vec::new(), Compression::fast());
        std::io::Write::write_all(&mut body, &plain)?;
        let positives = proof.count(Label::Positive) as u32;
        Ok(Self {
            problem,
            digest: mix(xxh3_64(&plain), problem.0),
            positives,
            examples,
            body: body.finish()?,
        })
    }
}

/// The excerpt in a record's body.
pub fn decode(body: &[u8]) -> anyhow::Result<Proof> {
    let mut plain = Vec::new();
    std::io::copy(&mut ZlibDecoder::new(body), &mut plain)?;
    let Body { clauses, initial, labels } = rmp_serde::from_slice(&plain)?;
    let mut search = Search::default();
    Decoder::default().decode(&clauses, &mut search, |name| Cow::Borrowed(name))?;
    search.initial = initial;
    // E leaves gaps after factoring, and the measures would take such a clause for one of many variables.
    search.close_gaps(VARIABLES as u32);
    let labels: Option<Vec<Label>> =
        labels.iter().map(|&label| Label::ALL.get(usize::from(label)).copied()).collect();
    let labels = labels.context("a label is unknown")?;
    ensure!(
        labels.len() == search.len() && initial <= search.len(),
        "labels and clauses differ in number"
    );
    Ok(Proof { search, labels })
}
