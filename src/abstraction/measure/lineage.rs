//! What a clause hands down to its descendants.

use super::lanes::from_fn;

/// What [`Lineage::own`] holds.
pub const OWN: [&str; 8] = [
    "size",
    "literals",
    "variables",
    "subterms not in the input",
    "descent from the goal",
    "odds",
    "precedent",
    "derivation depth",
];

/// What [`Lineage::worst`] holds the greatest of, and [`Lineage::mean`] the mean of, with each
/// generation weighing as much as all before it.
pub const INHERITED: [&str; 8] = [
    "size",
    "literals",
    "tops of depth 2 not in the input",
    "symbols not in the goal",
    "demerit",
    "lack of precedent",
    "demerit of the worst literal",
    "variables",
];

/// The same over the initial clauses among the ancestors.
pub const ROOTS: [&str; 4] = ["demerit", "lack of precedent", "distance from the goal", "support"];

#[derive(Clone, Copy, Default)]
pub struct Lineage {
    pub own: [u8; 8],
    /// [`INHERITED`], then [`ROOTS`].
    pub worst: [u8; 12],
    pub mean: [u8; 12],
    /// The axioms and the goal clauses among the ancestors: a bit for each, by hash.
    pub axioms: u64,
    pub goals: u32,
}

impl Lineage {
    /// The lineage that two parents share.
    #[inline(always)]
    pub fn join(&self, other: &Self) -> Self {
        Self {
            own: self.own,
            worst: from_fn(|lane| self.worst[lane].max(other.worst[lane])),
            mean: from_fn(|lane| self.mean[lane].midpoint(other.mean[lane])),
            axioms: self.axioms | other.axioms,
            goals: self.goals | other.goals,
        }
    }

    /// The lineage of a child of this one.
    #[inline(always)]
    pub fn child(mut self, own: [u8; 8], inherited: [u8; 8]) -> Self {
        for (lane, cell) in inherited.into_iter().enumerate() {
            self.worst[lane] = self.worst[lane].max(cell);
            self.mean[lane] = self.mean[lane].midpoint(cell);
        }
        Self { own, ..self }
    }

    /// The lineage of a clause without known parents.
    #[inline(always)]
    pub fn root(own: [u8; 8], inherited: [u8; 8], roots: [u8; 4], hash: u32, goal: bool) -> Self {
        let cells = from_fn(|lane| if lane < 8 { inherited[lane] } else { roots[lane - 8] });
        Self {
            own,
            worst: cells,
            mean: cells,
            axioms: u64::from(!goal) << (hash % 64),
            goals: u32::from(goal) << (hash % 32),
        }
    }
}
