//! What a literal adds to the measures of its clause, apart from the tallies of its terms.
//!
//! A child inherits most of its literals from its parents, so the latest summaries are kept.

use super::Measurer;
use super::key::{ClauseKeys, SYMBOL, slot};
use super::lanes::{Each, count, from_fn};
use super::memory::odds;
use super::problem::{IN_GOAL, signed};
use super::table::Table;
use super::tally::{SIZE, UNLEARNED, VARIABLE, cell};
use crate::logic::Literal;

/// What is counted over the literals of a clause.
pub const LITERAL_COUNTS: [&str; 16] = [
    "literals",
    "positive literals",
    "positive equations",
    "negative equations",
    "ground positive literals",
    "ground negative literals",
    "literals in the goal",
    "literals opposed to one of the goal",
    "literals not in the input",
    "literals opposed to one of the input",
    "literals that unify with the opposite of one of the goal",
    "equations with a variable side",
    "equations with one symbol on top of both sides",
    "negative literals without a constant or function",
    "unlearned literals",
    "literals without precedent",
];
pub const LITERALS: usize = 0;
pub const POSITIVE_LITERALS: usize = 1;
pub const GOAL_LITERALS: usize = 6;
pub const OPPOSED_LITERALS: usize = 7;
pub const NEW_LITERALS: usize = 8;
pub const UNLEARNED_LITERALS: usize = 14;

/// What the greatest is taken of, over the literals of a clause.
pub const LITERAL_PEAKS: [&str; 12] = [
    "size of the largest literal",
    "size of the largest smaller side of an equation",
    "difference between the sides of an equation",
    "odds of the best literal",
    "demerit of the worst literal",
    "odds of the best literal top",
    "demerit of the worst literal top",
    "precedent of the most used literal",
    "lack of precedent for the least used literal",
    "lack of precedent for the least used literal top",
    "size of the largest goal subterm that unifies with a side",
    "variables of the literal that has most",
];
pub const WORST_LITERAL: usize = 4;
pub const MOST_VARIABLES: usize = 11;

/// Of one literal, or summed over a clause.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub keys: ClauseKeys,
    pub counts: [u8; 16],
    /// [`LITERAL_PEAKS`], padded to a whole vector.
    pub peaks: [u8; 16],
    /// The odds of literals, the odds of their tops, and their precedents.
    pub sums: [u32; 3],
}

impl Summary {
    #[inline(always)]
    fn new(measurer: &Measurer, literal: &Literal, learned: &Table) -> Self {
        let Measurer { keys, tallies, problem, precedents, .. } = measurer;
        let (positive, key) = (literal.positive, keys.literal(literal));
        let mut tally = *tallies.term(literal.left);
        let (mut smaller, mut difference, mut same_top) = (0, 0, false);
        let mut unifiable = if literal.left.index().is_some() { tally.unifiable } else { 1 };
        if let Some(right) = literal.right {
            let other = tallies.term(right);
            smaller = tally.counts[SIZE].min(other.counts[SIZE]);
            difference = tally.counts[SIZE].abs_diff(other.counts[SIZE]);
            same_top = keys.term(literal.left).exact[SYMBOL] == keys.term(right).exact[SYMBOL];
            unifiable |= if right.index().is_some() { other.unifiable } else { 1 };
            tally.add(other);
        }
        let [same, opposite] = [positive, !positive].each(
            #[inline(always)]
            |sign| problem.parts.get(signed(key.atom, sign)),
        );
        let top_known = learned.get(key.top);
        let known = learned.get_if(tally.counts[UNLEARNED] == 0, key.portable);
        let [used, top_used] = [key.portable, key.top].each(
            #[inline(always)]
            |key| precedents.get(key).min(255),
        );
        let (equation, ground) = (literal.right.is_some(), tally.counts[VARIABLE] == 0);
        let flags = [
            true,
            positive,
            positive & equation,
            !positive & equation,
            positive & ground,
            !positive & ground,
            same & IN_GOAL != 0,
            opposite & IN_GOAL != 0,
            same | opposite == 0,
            opposite != 0,
            unifiable & problem.goal_sides[usize::from(!positive)] != 0,
            equation & literal.terms().any(|term| term.index().is_none()),
            same_top,
            !positive & (tally.counts[SIZE] - tally.counts[VARIABLE] <= 1),
            known == 0,
            used == 0,
        ];
        let values = [
            cell(tally.counts[SIZE].into()),
            cell(smaller.into()),
            cell(difference.into()),
            odds(known) as u8,
            128 - odds(known) as u8,
            odds(top_known) as u8,
            128 - odds(top_known) as u8,
            used as u8,
            255 - used as u8,
            255 - top_used as u8,
            cell(problem.target_sizes[unifiable.ilog2() as usize]),
            count(tally.occurrences.each(|times| times > 0)),
            0,
            0,
            0,
            0,
        ];
        Self {
            keys: key.part,
            counts: flags.each(u8::from),
            peaks: values,
            sums: [odds(known), odds(top_known), used],
        }
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.keys.add(&other.keys);
        self.counts = from_fn(|lane| self.counts[lane].saturating_add(other.counts[lane]));
        self.peaks = from_fn(|lane| self.peaks[lane].max(other.peaks[lane]));
        self.sums = from_fn(|lane| self.sums[lane].wrapping_add(other.sums[lane]));
    }
}

const SLOTS: usize = 1024;
/// About the golden section of the slots, which spreads the right sides of equations well.
const SPREAD: usize = 626;

/// Summaries of recent literals. Each literal has one slot, which it takes from whichever was there.
#[derive(Default)]
pub struct Recent {
    slots: Vec<(Option<Literal>, Summary)>,
}

impl Recent {
    /// The sum over the literals of `clause`.
    #[inline(always)]
    pub fn sum(&mut self, measurer: &Measurer, clause: &[Literal], learned: &Table) -> Summary {
        self.slots.resize(SLOTS, Default::default());
        let mut sum = Summary::default();
        for literal in clause {
            let place = slot(literal.left) * 2
                + literal.right.map_or(0, slot) * SPREAD
                + usize::from(literal.positive);
            let (known, summary) = &mut self.slots[place % SLOTS];
            if *known != Some(*literal) {
                (*known, *summary) = (Some(*literal), Summary::new(measurer, literal, learned));
            }
            sum.add(summary);
        }
        sum
    }

    /// Forgets them all, because their terms' handles are to be used again.
    pub fn clear(&mut self) {
        self.slots.clear();
    }
}
