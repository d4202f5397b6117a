//! Measures: abstractions whose cells are ordered, so that a tree can test them against a threshold.
//!
//! They tell a clause's shape, how its subterms and term tops relate to the goal and the input, what
//! earlier proofs made of those tops, and how the clause was derived. None depends on variable names,
//! literal order, the sides of an equation or Skolem numbering.
//!
//! All that concerns a term is summed up once, when the term enters the bank. A clause then costs
//! only its literals and its new terms, however large it is.

mod key;
mod lanes;
mod lineage;
mod literal;
mod memory;
mod precedent;
mod problem;
mod row;
mod table;
mod tally;

pub use key::{Keys, VARIABLES};
use lineage::Lineage;
use literal::Recent;
pub use memory::{Impression, Memory, Remembered};
use problem::Problem;
pub use row::{Row, WIDTH, names};
use table::Table;
use tally::Tallies;

use crate::logic::{Evidence, Search};

/// Measures the clauses of one search, in order.
pub struct Measurer {
    keys: Keys,
    tallies: Tallies,
    recent: Recent,
    problem: Problem,
    /// What the proofs of the most similar problems used.
    precedents: Table,
    familiarity: f32,
    lineages: Vec<Lineage>,
    evidence: Evidence,
}

impl Measurer {
    /// Takes in the initial clauses of `search`. Evidence beyond `evidence` will be ignored.
    pub fn new(search: &Search, evidence: Evidence, memory: &Memory) -> Self {
        let evidence = if search.initial == 0 { Evidence::Clause } else { evidence };
        let initial = if evidence == Evidence::Clause { 0 } else { search.initial };
        let keys = Keys::of(&search.bank);
        let (precedents, familiarity) =
            memory.precedents.nearest(&precedent::traits(search, initial, &keys), memory.skipped);
        let problem = Problem::new(search, initial, &keys);
        Self {
            keys,
            tallies: Tallies::default(),
            recent: Recent::default(),
            problem,
            precedents,
            familiarity,
            lineages: Vec::new(),
            evidence,
        }
    }

    /// The likeness of the problem to the most similar one that was learned from, from 0 to 1.
    pub fn familiarity(&self) -> f32 {
        self.familiarity
    }

    /// Measures clause `position` of `search`, and tells what evidence there was for it. Parents are
    /// numbered in the order of these calls.
    #[inline(always)]
    pub fn next(
        &mut self,
        search: &Search,
        position: usize,
        memory: &Memory,
        row: &mut Row,
    ) -> Evidence {
        self.keys.update(&search.bank);
        self.tallies.update(
            &search.bank,
            &self.keys,
            &self.problem,
            &memory.odds,
            &self.precedents,
        );
        let mut facts = *search.facts(position);
        facts.goal &= self.evidence >= Evidence::Problem;
        facts.derivation = facts.derivation.filter(|_| self.evidence == Evidence::Derivation);
        let (clause, mut recent) = (search.clause(position), std::mem::take(&mut self.recent));
        let summary = recent.sum(self, clause, &memory.odds);
        self.recent = recent;
        let lineage = row::fill(self, clause, &summary, &facts, &memory.odds, row);
        if self.evidence == Evidence::Derivation {
            self.lineages.push(lineage);
        }
        if facts.derivation.is_some() {
            Evidence::Derivation
        } else {
            self.evidence.min(Evidence::Problem)
        }
    }

    /// Forgets all but the first `terms` terms, after the bank was rewound to as many.
    pub fn rewind(&mut self, terms: usize) {
        self.keys.truncate(terms);
        self.tallies.truncate(terms);
        self.recent.clear();
    }
}
