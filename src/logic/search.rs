//! The clauses of one proof search, with what is known of their origin and of their use.
//!
//! Clauses are numbered from 0 in order of arrival. The initial clauses come first, and a clause's
//! parents precede it.

use serde::{Deserialize, Serialize};

use super::{Bank, Literal, Term};

/// How a clause came about, in classes that provers have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rule {
    /// An initial clause.
    #[default]
    Input,
    /// Resolution, superposition or paramodulation.
    Binary,
    /// Factoring or equality resolution.
    Unary,
    /// An earlier clause of the search, simplified and queued again.
    Simplified,
    /// Splitting, or anything else.
    Other,
}

impl Rule {
    /// Every rule, in the order of their numbers in the protocol, which start at 1.
    pub const ALL: [Self; 5] =
        [Self::Input, Self::Binary, Self::Unary, Self::Simplified, Self::Other];
}

/// The last inference of a clause and the extent of its derivation. The default is an initial clause's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Derivation {
    /// The inference.
    pub rule: Rule,
    /// Generating inferences on the longest path to an initial clause.
    pub depth: u32,
    /// Generating inferences in the derivation, counted as a tree.
    pub size: u32,
    /// Simplification steps between the inference and the clause as it stands.
    pub simplifications: u32,
    /// The numbers of the main premises. Clauses that only served to simplify are not among them.
    pub parents: [Option<u32>; 2],
}

/// What is known of a clause besides its literals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Whether it is, or descends from, the negated conjecture.
    pub goal: bool,
    /// `None` if the source does not tell.
    pub derivation: Option<Derivation>,
}

/// How much a query or a proof tells about its clauses. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The literals alone.
    Clause,
    /// Also the initial clauses, and which clauses descend from the goal.
    Problem,
    /// Also the derivation.
    Derivation,
}

impl Evidence {
    /// Every level, least first.
    pub const ALL: [Self; 3] = [Self::Clause, Self::Problem, Self::Derivation];
}

/// The clauses of one search.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The terms of the clauses.
    pub bank: Bank,
    /// How many of the first clauses are the problem; 0 if the problem is unknown.
    pub initial: usize,
    literals: Vec<Literal>,
    ends: Vec<u32>,
    facts: Vec<Facts>,
}

impl Search {
    /// Adds a clause whose terms are in [`bank`](Self::bank), and returns its number.
    #[inline]
    pub fn push(&mut self, clause: &[Literal], facts: Facts) -> u32 {
        self.literals.extend_from_slice(clause);
        self.ends.push(self.literals.len() as u32);
        self.facts.push(facts);
        self.ends.len() as u32 - 1
    }

    /// How many clauses there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no clauses.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The literals of a clause.
    #[inline]
    pub fn clause(&self, number: usize) -> &[Literal] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.literals[start as usize..self.ends[number] as usize]
    }

    /// The facts of a clause.
    #[inline]
    pub fn facts(&self, number: usize) -> &Facts {
        &self.facts[number]
    }

    /// The known parents of a clause.
    pub fn parents(&self, number: usize) -> impl Iterator<Item = usize> + use<> {
        let parents = self.facts[number].derivation.unwrap_or_default().parents;
        parents.into_iter().flatten().map(|parent| parent as usize)
    }

    /// Numbers the variables densely from 0 in each clause that has a variable of number `bound` or more.
    pub fn close_gaps(&mut self, bound: u32) {
        let mut high = Vec::with_capacity(self.bank.len());
        let is_high = |high: &[bool], term: Term| match term.index() {
            Some(index) => high[index],
            None => term.as_variable().is_some_and(|variable| variable.0 >= bound),
        };
        for term in self.bank.terms_from(0) {
            high.push(self.bank.arguments(term).iter().any(|&argument| is_high(&high, argument)));
        }
        let mut start = 0;
        for &end in &self.ends {
            let clause =
                &mut self.literals[std::mem::replace(&mut start, end as usize)..end as usize];
            if clause.iter().flat_map(Literal::terms).any(|term| is_high(&high, term)) {
                self.bank.renumber(clause);
            }
        }
    }

    /// Drops the literals of the clauses from number `first` on, which keep their numbers and facts.
    pub fn forget(&mut self, first: usize) {
        let start = first.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.ends[first..].fill(start);
        self.literals.truncate(start as usize);
    }

    /// Drops the clauses from number `len` on. Their terms stay.
    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.facts.truncate(len);
        self.literals.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }
}

/// What became of a clause in a search that found a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// No example: it is there as an initial clause or as an ancestor.
    Context,
    /// Queued, never selected, and not in the proof.
    Unselected,
    /// Selected, and not in the proof.
    Negative,
    /// In the proof.
    Positive,
}

impl Label {
    /// Every label, at the position of its number in the store.
    pub const ALL: [Self; 4] = [Self::Context, Self::Unselected, Self::Negative, Self::Positive];
}

/// A search that succeeded.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// The clauses.
    pub search: Search,
    /// One for each clause.
    pub labels: Vec<Label>,
}

impl Proof {
    /// What is known of every example. Evidence that some example lacks counts for none, or a map
    /// could tell the classes apart by what their source happened to print.
    pub fn evidence(&self) -> Evidence {
        let search = &self.search;
        let derived =
            |(number, &label)| label == Label::Context || search.facts(number).derivation.is_some();
        match search.initial {
            0 => Evidence::Clause,
            _ if self.labels.iter().enumerate().all(derived) => Evidence::Derivation,
            _ => Evidence::Problem,
        }
    }

    /// How many clauses have this label.
    pub fn count(&self, label: Label) -> usize {
        self.labels.iter().filter(|&&other| other == label).count()
    }
}
