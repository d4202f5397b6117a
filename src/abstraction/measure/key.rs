//! Hashes of terms, term tops, literals and clauses, computed from those of their parts.
//!
//! A term's hashes do not tell variables apart. Which occurrences are the same variable is kept beside
//! them, as a hash of the paths to each variable. Literals and clauses add the *set* of those path
//! hashes, so that variants agree without any renaming.

use super::lanes::{Each, from_fn};

use crate::logic::{Bank, Literal, Term};

/// Variables that are told apart in a clause. In one with more, none is.
pub const VARIABLES: usize = 16;

/// Positions in [`TermKeys::exact`] and [`TermKeys::portable`].
pub const SYMBOL: usize = 0;
pub const TOP2: usize = 1;
pub const TOP3: usize = 2;
pub const WHOLE: usize = 3;

/// Folds `value` into `hash`. Order matters.
#[inline(always)]
pub fn step(hash: u32, value: u32) -> u32 {
    let product = (hash.rotate_left(7) ^ value).wrapping_mul(0x9e37_79b1);
    product ^ product >> 15
}

/// Scrambles path hashes, keeping 0 for the variables that do not occur.
#[inline(always)]
fn add_paths(sum: &mut [u16; VARIABLES], paths: &[u16; VARIABLES], salt: u32) {
    *sum = from_fn(|lane| {
        let product = paths[lane].wrapping_mul(salt as u16 | 1);
        sum[lane].wrapping_add(product ^ product >> 7)
    });
}

/// A hash of the path hashes that does not depend on which variable has which.
#[inline(always)]
fn bindings(paths: &[u16; VARIABLES], crowded: bool) -> u32 {
    let sum = paths
        .iter()
        .fold(0u32, |sum, &path| sum.wrapping_add(u32::from(path) * u32::from(path ^ 0x5bd1)));
    if crowded { 0 } else { sum }
}

#[derive(Clone, Copy, Default)]
pub struct TermKeys {
    paths: [u16; VARIABLES],
    /// For comparing within one problem.
    pub exact: [u32; 4],
    /// For comparing across problems: blind to Skolem numbering.
    pub portable: [u32; 4],
    /// Blind to all names.
    pub shape: u32,
    /// Whether some variable's number is [`VARIABLES`] or more.
    pub crowded: bool,
}

pub struct LiteralKeys {
    /// Blind to sign and to which variables are the same.
    pub atom: u32,
    /// The portable hash of the signed literal's top of depth 2.
    pub top: u32,
    /// The portable hash of the signed literal.
    pub portable: u32,
    /// What it adds to the keys of a clause.
    pub part: ClauseKeys,
}

/// The keys of a clause: the sum of those of its literals.
#[derive(Clone, Copy, Default)]
pub struct ClauseKeys {
    paths: [u16; VARIABLES],
    /// Exact, portable and shape.
    sums: [u32; 3],
    pub crowded: bool,
}

impl ClauseKeys {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.paths = from_fn(|lane| self.paths[lane].wrapping_add(other.paths[lane]));
        self.sums = from_fn(|lane| self.sums[lane].wrapping_add(other.sums[lane]));
        self.crowded |= other.crowded;
    }

    /// The exact, the portable and the name-blind hash.
    #[inline(always)]
    pub fn finish(&self) -> [u32; 3] {
        let bindings = bindings(&self.paths, self.crowded);
        self.sums.each(|sum| step(step(4, sum), bindings))
    }
}

/// Where the summary of `term` is in a vector that starts with those of `VARIABLES + 1` variables.
#[inline(always)]
pub fn slot(term: Term) -> usize {
    match (term.index(), term.as_variable()) {
        (Some(index), _) => index + VARIABLES + 1,
        (_, variable) => variable.map_or(0, |variable| (variable.0 as usize).min(VARIABLES)),
    }
}

/// The hashes of every term of a bank.
pub struct Keys {
    terms: Vec<TermKeys>,
}

impl Keys {
    /// Hashes the terms of `bank`.
    pub fn of(bank: &Bank) -> Self {
        let variable = |number: usize| TermKeys {
            paths: from_fn(|lane| u16::from(lane == number)),
            crowded: number == VARIABLES,
            ..TermKeys::default()
        };
        let mut keys = Self { terms: (0..=VARIABLES).map(variable).collect() };
        keys.update(bank);
        keys
    }

    /// A hash of the clause that its variants share within one problem.
    pub fn fingerprint(&self, clause: &[Literal]) -> u32 {
        self.clause(clause)[0]
    }

    pub(super) fn clause(&self, clause: &[Literal]) -> [u32; 3] {
        let mut keys = ClauseKeys::default();
        for literal in clause {
            keys.add(&self.literal(literal).part);
        }
        keys.finish()
    }

    #[inline(always)]
    pub(super) fn literal(&self, literal: &Literal) -> LiteralKeys {
        let (mut paths, mut sums, mut crowded) = ([0; VARIABLES], [0u32; 4], false);
        for side in literal.terms().map(|term| self.term(term)) {
            add_paths(&mut paths, &side.paths, side.shape);
            let parts = [side.exact[WHOLE], side.portable[WHOLE], side.shape, side.portable[TOP2]];
            sums = from_fn(|lane| sums[lane].wrapping_add(step(1, parts[lane])));
            crowded |= side.crowded;
        }
        let [exact, portable, shape, top] =
            sums.each(|sum| step(2 + u32::from(literal.positive), sum));
        let mut part =
            ClauseKeys { paths: [0; VARIABLES], sums: [exact, portable, shape], crowded };
        add_paths(&mut part.paths, &paths, shape);
        LiteralKeys {
            atom: sums[0],
            top,
            portable: step(portable, bindings(&paths, crowded)),
            part,
        }
    }

    #[inline(always)]
    pub(super) fn term(&self, term: Term) -> &TermKeys {
        &self.terms[slot(term)]
    }

    #[inline(always)]
    pub(super) fn update(&mut self, bank: &Bank) {
        for term in bank.terms_from(self.terms.len() - VARIABLES - 1) {
            let Some(symbol) = bank.symbol(term) else { continue };
            let names =
                [bank.signature.hash(symbol) as u32, bank.signature.portable_hash(symbol) as u32];
            let arguments = bank.arguments(term);
            let mut keys =
                TermKeys { shape: step(5, arguments.len() as u32), ..TermKeys::default() };
            let mut hashes: [u32; 8] = from_fn(|lane| step(lane as u32 % 4, names[lane / 4]));
            let symbols = [hashes[SYMBOL], hashes[4 + SYMBOL]];
            for (position, &argument) in arguments.iter().enumerate() {
                let below @ TermKeys { exact: e, portable: p, .. } = self.term(argument);
                let parts = [0, e[SYMBOL], e[TOP2], e[WHOLE], 0, p[SYMBOL], p[TOP2], p[WHOLE]];
                hashes = from_fn(|lane| step(hashes[lane], parts[lane]));
                add_paths(&mut keys.paths, &below.paths, step(6, position as u32));
                keys.shape = step(keys.shape, below.shape);
                keys.crowded |= below.crowded;
            }
            [hashes[SYMBOL], hashes[4 + SYMBOL]] = symbols;
            [keys.exact, keys.portable] = bytemuck::cast(hashes);
            self.terms.push(keys);
        }
    }

    pub(super) fn truncate(&mut self, terms: usize) {
        self.terms.truncate(terms + VARIABLES + 1);
    }
}

/// Visits the subterms of clauses, each once a clause however often it is shared.
pub struct Walker {
    visits: Vec<u32>,
    visit: u32,
    pending: Vec<Term>,
}

impl Walker {
    pub fn new(bank: &Bank) -> Self {
        Self { visits: vec![0; bank.len()], visit: 0, pending: Vec::new() }
    }

    /// Calls `each` for the subterms of `clause` that are not variables.
    pub fn walk(&mut self, bank: &Bank, clause: &[Literal], mut each: impl FnMut(Term)) {
        self.visit += 1;
        self.pending.extend(clause.iter().flat_map(Literal::terms));
        while let Some(term) = self.pending.pop() {
            if term.index().is_some_and(|index| {
                std::mem::replace(&mut self.visits[index], self.visit) != self.visit
            }) {
                each(term);
                self.pending.extend(bank.arguments(term));
            }
        }
    }
}
