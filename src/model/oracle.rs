//! A snapshot put to use: which of its maps answers, and how far a prover should follow it.

use std::sync::Arc;

use super::snapshot::{Contestant, Map, Snapshot};
use super::status::{MapStatus, Status, reason};
use crate::abstraction::measure::Memory;
use crate::logic::Evidence;
use crate::map::{Choice, Rig};

/// The share of the picks for a map that is trusted in full.
const FULL_SHARE: f32 = 0.75;
/// From this many problems on, and from this RIG on, neither lowers the trust in a learned map.
const TRUSTED_PROBLEMS: f32 = 40.0;
const TRUSTED_RIG: f32 = 0.08;
/// Most new clauses are unmapped in a map that only counts.
const COUNTING_TRUST: f32 = 0.3;
const LEAST_TRUST: f32 = 0.15;
const BUILTIN_TRUST: f32 = 0.6;
/// Below this trust there is no cutoff. Above it, the cutoff rises by this much for all the trust that is lacking.
const TRUST_FOR_CUTOFF: f32 = 0.5;
const LENIENCY: f32 = 6.0;

/// What a prover is advised to do with the scores of a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// The share of the picks that should go to the lowest score.
    pub share: f32,
    /// The prover's own queues may ignore clauses that score above this.
    pub cutoff: f32,
}

impl Advice {
    /// Search as if there were no scores.
    pub const IGNORE: Self = Self { share: 0.0, cutoff: f32::INFINITY };
}

/// The name of the map with one cell, which answers when no other beats chance.
pub const CONSTANT: &str = "constant";

/// Answers queries from one snapshot.
#[derive(Clone, Debug, Default)]
pub struct Oracle {
    snapshot: Arc<Snapshot>,
    /// The built-in maps, if they compete.
    builtin: &'static [Contestant],
    /// For each level of evidence, the position of the information-optimal map among all contestants.
    chosen: [Option<usize>; 3],
    /// The part of the trust in the map that is held back. At 1, provers are advised to ignore the scores.
    pub restraint: f32,
    /// To use in place of the snapshot's.
    pub memory: Option<Arc<Memory>>,
}

impl Oracle {
    /// The oracle of `snapshot`, with or without the built-in maps. While no map has beaten chance on the
    /// model's own problems, the best-informed of the built-in ones answers.
    pub fn new(snapshot: Snapshot, builtin: bool) -> Self {
        let builtin = if builtin { &Snapshot::builtin().contestants[..] } else { &[] };
        let mut oracle = Self { snapshot: Arc::new(snapshot), builtin, ..Self::default() };
        oracle.chosen = Evidence::ALL.map(|evidence| {
            let rigs =
                oracle.maps().map(|map| if map.needs <= evidence { map.rig } else { Rig::ZERO });
            Choice::among(rigs.collect())
                .best
                .or_else(|| builtin.iter().rposition(|map| map.needs <= evidence))
        });
        oracle
    }

    /// The learned maps.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub(super) fn memory(&self) -> &Memory {
        self.memory.as_deref().unwrap_or(&self.snapshot.memory)
    }

    /// All contestants: the built-in ones, then the learned ones.
    fn maps(&self) -> impl Iterator<Item = MapStatus> {
        let status = |map: &Contestant, name, rig| MapStatus {
            name,
            needs: map.needs,
            cells: map.cells,
            rig,
        };
        let rig = |map: &Contestant| self.snapshot.builtin_rigs[map.needs as usize];
        let builtin = self
            .builtin
            .iter()
            .map(move |map| status(map, map.name.replace("trees", "builtin"), rig(map)));
        builtin.chain(
            self.snapshot.contestants.iter().map(move |map| status(map, map.name.clone(), map.rig)),
        )
    }

    #[inline]
    fn contestant(&self, evidence: Evidence) -> Option<&Contestant> {
        self.builtin.iter().chain(&self.snapshot.contestants).nth(self.chosen[evidence as usize]?)
    }

    /// The map that answers queries with this evidence; `None` for the constant one.
    #[inline]
    pub fn map(&self, evidence: Evidence) -> Option<&Map> {
        self.contestant(evidence)?.map.as_ref()
    }

    /// The name of that map.
    pub fn name(&self, evidence: Evidence) -> String {
        self.chosen[evidence as usize]
            .and_then(|chosen| self.maps().nth(chosen))
            .map_or(CONSTANT.into(), |map| map.name)
    }

    /// The advice for a search whose problem has this familiarity.
    ///
    /// A learned map is trusted in full only if it has learned from many problems, ranks well on those
    /// held out, and finds this problem as familiar as it found them. Less trust means fewer picks and a
    /// more lenient cutoff, so that an ignorant map leaves the prover's own search nearly as it is.
    pub(super) fn advice(&self, familiarity: f32) -> Advice {
        let Some(map) = self.contestant(Evidence::Derivation).filter(|_| self.restraint < 1.0)
        else {
            return Advice::IGNORE;
        };
        let builtin =
            self.chosen[Evidence::Derivation as usize].is_some_and(|at| at < self.builtin.len());
        let trust = if builtin {
            BUILTIN_TRUST
        } else {
            let Snapshot { problems, familiar, .. } = *self.snapshot;
            let factors = [
                problems as f32 / TRUSTED_PROBLEMS,
                map.rig.0 as f32 / TRUSTED_RIG,
                familiarity / familiar,
                if matches!(map.map, Some(Map::Trees(..))) { 1.0 } else { COUNTING_TRUST },
            ];
            // `min` also turns the 0/0 of a model that knows no problems into 1.
            factors.into_iter().map(|factor| factor.min(1.0)).product::<f32>().max(LEAST_TRUST)
        };
        let trust = trust * (1.0 - self.restraint);
        tracing::debug!(
            familiarity,
            familiar = self.snapshot.familiar,
            trust,
            cutoff = map.cutoff,
            "advised"
        );
        let leniency =
            if trust < TRUST_FOR_CUTOFF { f32::INFINITY } else { LENIENCY * (1.0 - trust) };
        Advice { share: FULL_SHARE * trust, cutoff: map.cutoff + leniency }
    }

    /// The status, given the store's totals.
    pub fn status(&self, (proofs, examples): (u64, u64)) -> Status {
        let constant =
            MapStatus { name: CONSTANT.into(), needs: Evidence::Clause, cells: 1, rig: Rig::ZERO };
        let maps: Vec<_> = [constant].into_iter().chain(self.maps()).collect();
        let active = self.name(Evidence::Derivation);
        Status { proofs, examples, reason: reason(&active, &maps), active, maps, live: None }
    }
}
