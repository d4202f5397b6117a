//! For each term, the counts and extremes of its subterms' properties: sums over its arguments' tallies.

use super::lanes::{Each, from_fn};

use super::key::{Keys, SYMBOL, TOP2, TOP3, VARIABLES, WHOLE, slot, step};
use super::memory::{EVEN, odds};
use super::problem::{DETAIL, IN_GOAL, Problem, edge};
use super::table::Table;
use crate::logic::{Bank, Symbol, Term};

/// What [`Tally::counts`] counts, over all subterm occurrences.
pub const COUNTS: [&str; 32] = [
    "symbols and variables",
    "variables",
    "ground subterms",
    "goal symbols",
    "tops of depth 2 in the goal",
    "tops of depth 2 not in the input",
    "subterms in the goal",
    "subterms not in the input",
    "tops of depth 3 in the goal",
    "tops of depth 3 not in the input",
    "edges in the goal",
    "edges not in the input",
    "ground subterms not in the input",
    "subterms that unify with one of the goal",
    "Skolem symbols of the goal",
    "other Skolem symbols",
    "constants",
    "symbols nested in themselves",
    "rarity of symbols in the input",
    "distance of symbols from the goal",
    "merit of tops of depth 2",
    "demerit of tops of depth 2",
    "unlearned tops of depth 2",
    "merit of tops of depth 3",
    "demerit of tops of depth 3",
    "unlearned tops of depth 3",
    "merit of subterms",
    "demerit of subterms",
    "unlearned subterms",
    "tops of depth 2 without precedent",
    "tops of depth 3 without precedent",
    "subterms without precedent",
];
pub const SIZE: usize = 0;
pub const VARIABLE: usize = 1;
pub const GOAL_SYMBOLS: usize = 3;
pub const NEW_TOPS: usize = 5;
pub const NEW_SUBTERMS: usize = 7;
pub const UNLEARNED: usize = 28;

/// What [`Tally::peaks`] holds the greatest of.
pub const PEAKS: [&str; 16] = [
    "depth",
    "rarity of the rarest symbol",
    "distance of the farthest symbol from the goal",
    "size of the largest subterm in the goal",
    "size of the largest goal subterm that unifies",
    "size of the largest subterm in the input",
    "size of the largest ground subterm",
    "depth of the part that is not in the input",
    "merit of the best top of depth 2",
    "demerit of the worst top of depth 2",
    "merit of the best top of depth 3",
    "demerit of the worst top of depth 3",
    "merit of the best subterm",
    "demerit of the worst subterm",
    "lack of precedent for the least used top of depth 2",
    "size of the largest subterm with a precedent",
];
pub const DEPTH: usize = 0;
const NEW_DEPTH: usize = 7;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub counts: [u16; 32],
    pub peaks: [u8; 16],
    /// How often each variable occurs.
    pub occurrences: [u8; VARIABLES],
    /// A bit for each symbol, by its arity and its use in the problem.
    pub symbols: u64,
    /// The targets that occur in it.
    pub contained: u64,
    /// The targets with which it would unify if no variable were repeated. Not summed.
    pub unifiable: u64,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.counts = from_fn(|lane| self.counts[lane].saturating_add(other.counts[lane]));
        self.peaks = from_fn(|lane| self.peaks[lane].max(other.peaks[lane]));
        self.occurrences =
            from_fn(|lane| self.occurrences[lane].saturating_add(other.occurrences[lane]));
        self.symbols |= other.symbols;
        self.contained |= other.contained;
    }
}

/// A count as a cell: exact up to 64, then in steps of 8.
#[inline(always)]
pub fn cell(count: u32) -> u8 {
    count.min(56 + count / 8).min(255) as u8
}

pub struct Tallies {
    terms: Vec<Tally>,
}

impl Default for Tallies {
    fn default() -> Self {
        let variable = |number: usize| Tally {
            counts: from_fn(|lane| u16::from(lane == SIZE || lane == VARIABLE)),
            occurrences: from_fn(|lane| u8::from(lane == number)),
            unifiable: u64::MAX,
            ..Tally::default()
        };
        Self { terms: (0..=VARIABLES).map(variable).collect() }
    }
}

impl Tallies {
    #[inline(always)]
    pub fn term(&self, term: Term) -> &Tally {
        &self.terms[slot(term)]
    }

    pub fn truncate(&mut self, terms: usize) {
        self.terms.truncate(terms + VARIABLES + 1);
    }

    #[inline(always)]
    pub fn update(
        &mut self,
        bank: &Bank,
        keys: &Keys,
        problem: &Problem,
        learned: &Table,
        precedents: &Table,
    ) {
        for term in bank.terms_from(self.terms.len() - VARIABLES - 1) {
            let Some(symbol) = bank.symbol(term) else { continue };
            let (own, arguments) = (keys.term(term), bank.arguments(term));
            let used = [TOP2, TOP3, WHOLE].each(
                #[inline(always)]
                |top| precedents.get(own.portable[top]),
            );
            let [top2, top3, whole] = [TOP2, TOP3, WHOLE].each(
                #[inline(always)]
                |top| problem.parts.get(own.exact[top]),
            );
            let (mut tally, mut goal_edges, mut new_edges) = (Tally::default(), 0, 0);
            for (position, &argument) in arguments.iter().enumerate() {
                tally.add(self.term(argument));
                if argument.index().is_some() {
                    let place = problem.parts.get(edge(
                        own.exact[SYMBOL],
                        position,
                        keys.term(argument).exact[SYMBOL],
                    ));
                    goal_edges += u32::from(place & IN_GOAL != 0);
                    new_edges += u32::from(place == 0);
                }
            }
            let learned = [
                learned.get(own.portable[TOP2]),
                learned.get(own.portable[TOP3]),
                learned.get_if(tally.counts[UNLEARNED] == 0, own.portable[WHOLE]),
            ];
            let unifiable = self.unifiable(problem, symbol, arguments);
            let (usage, size) = (problem.symbol(symbol), u32::from(cell(bank.size(term))));
            let (compound, ground) = (!arguments.is_empty(), tally.counts[VARIABLE] == 0);
            let (skolem, in_goal) = (bank.signature.is_introduced(symbol), usage.distance == 0);
            let bit = 1 << (step(usage.profile, arguments.len() as u32) % 64);
            let merit = learned.each(|value| odds(value).saturating_sub(EVEN));
            let demerit = learned.each(|value| EVEN.saturating_sub(odds(value)));
            let counts = [
                1,
                0,
                u32::from(compound & ground),
                u32::from(in_goal),
                u32::from(compound & (top2 & IN_GOAL != 0)),
                u32::from(top2 == 0),
                u32::from(compound & (whole & IN_GOAL != 0)),
                u32::from(whole == 0),
                u32::from(compound & (top3 & IN_GOAL != 0)),
                u32::from(top3 == 0),
                goal_edges,
                new_edges,
                u32::from(ground & (whole == 0)),
                u32::from(compound & (unifiable > 1)),
                u32::from(skolem & in_goal),
                u32::from(skolem & !in_goal),
                u32::from(!compound),
                u32::from(tally.symbols & bit != 0),
                4u32.saturating_sub((usage.frequency | 1).ilog2()),
                u32::from(usage.distance.min(4)),
                merit[0] / 4,
                demerit[0] / 4,
                u32::from(learned[0] == 0),
                merit[1] / 4,
                demerit[1] / 4,
                u32::from(learned[1] == 0),
                merit[2] / 4,
                demerit[2] / 4,
                u32::from(learned[2] == 0),
                u32::from(used[0] == 0),
                u32::from(used[1] == 0),
                u32::from(used[2] == 0),
            ];
            let peaks = [
                u32::from(tally.peaks[DEPTH].saturating_add(1)),
                255 - usage.frequency.min(255),
                u32::from(usage.distance),
                size * u32::from(whole & IN_GOAL != 0),
                u32::from(cell(problem.target_sizes[unifiable.ilog2() as usize])),
                size * u32::from(whole != 0),
                size * u32::from(ground),
                u32::from(tally.peaks[NEW_DEPTH].saturating_add(u8::from(whole == 0))),
                merit[0],
                demerit[0],
                merit[1],
                demerit[1],
                merit[2],
                demerit[2],
                255 - used[0].min(255),
                size * u32::from(used[2] != 0),
            ];
            tally.counts = from_fn(|lane| tally.counts[lane].saturating_add(counts[lane] as u16));
            tally.peaks = from_fn(|lane| tally.peaks[lane].max(peaks[lane] as u8));
            tally.symbols |= bit;
            tally.contained |= 1 << (whole >> DETAIL & 63) & !1;
            self.terms.push(Tally { unifiable, ..tally });
        }
    }

    #[inline(always)]
    fn unifiable(&self, problem: &Problem, symbol: Symbol, arguments: &[Term]) -> u64 {
        problem.symbol(symbol).targets.iter().fold(1, |set, (target, wanted)| {
            let fits = arguments
                .iter()
                .zip(wanted)
                .fold(1, |fits, (&argument, bit)| fits & self.term(argument).unifiable >> bit);
            set | fits << target
        })
    }
}
