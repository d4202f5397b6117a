//! Computes every attribute of a vocabulary on many terms, in time linear in their bank.

use super::vocabulary::integer;
use super::{ABSENT, Attribute, Column, Position, Vocabulary};
use crate::abstraction::{Abstraction, Abstractor, unit_clause};
use crate::logic::{Bank, Term, mix};

/// What is known of a subterm from its symbol and arguments.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// Equal for equal subterms, variables and Skolem symbols told apart.
    hash: u64,
    symbol: u64,
    arity: u32,
    depth: u32,
    integer: Option<i64>,
    /// Bit *i* says that the vocabulary's symbol *i* occurs.
    occurring: u64,
}

struct Summaries(Vec<Summary>);

impl Summaries {
    fn new(vocabulary: &Vocabulary, bank: &Bank) -> Self {
        let bits: hashbrown::HashMap<_, _> =
            vocabulary.symbols.iter().zip(0..).map(|((hash, _), bit)| (*hash, 1 << bit)).collect();
        let mut all = Self(Vec::with_capacity(bank.len()));
        for term in bank.terms_from(0) {
            let symbol = bank.symbol(term).map_or(0, |symbol| bank.signature.hash(symbol));
            let occurring = bits.get(&symbol).copied().unwrap_or(0);
            let integer = integer(bank, term);
            let mut own = Summary { hash: symbol, symbol, integer, occurring, arity: 0, depth: 0 };
            for argument in bank.arguments(term).iter().map(|&argument| all.of(argument)) {
                own.hash = mix(own.hash, argument.hash);
                own.arity += 1;
                own.depth = own.depth.max(argument.depth + 1);
                own.occurring |= argument.occurring;
            }
            all.0.push(own);
        }
        all
    }

    #[inline]
    fn of(&self, term: Term) -> Summary {
        match term.as_variable() {
            Some(variable) => Summary { hash: mix(0, variable.0.into()), ..Summary::default() },
            None => term.index().map(|index| self.0[index]).unwrap_or_default(),
        }
    }
}

impl Vocabulary {
    /// A column for each of the [attributes](Self::attributes), with a row for each term.
    pub fn columns(&self, bank: &Bank, terms: &[Term]) -> Vec<Column> {
        let summaries = Summaries::new(self, bank);
        let descend = |term, &argument: &usize| bank.arguments(term).get(argument).copied();
        let subterms: Vec<Vec<_>> = (self.paths.iter())
            .map(|path| terms.iter().map(|&term| path.iter().try_fold(term, descend)).collect())
            .collect();
        let mut abstractor = Abstractor::default();
        let cells: Vec<_> = terms
            .iter()
            .map(|&term| abstractor.load(bank, &unit_clause(term)).all_cells())
            .collect();

        let value = |attribute: Attribute, row: usize| {
            let at = |position: Position| Some(summaries.of(subterms[position.0][row]?));
            let number = |position| at(position)?.integer;
            Some(match attribute {
                Attribute::Equal(a, b) => (at(a)?.hash == at(b)?.hash).into(),
                Attribute::Distance(a, b) => number(a)?.abs_diff(number(b)?).min(2) as i64,
                Attribute::Order(a, b) => number(a)?.cmp(&number(b)?) as i64,
                Attribute::Between(middle, a, b) => {
                    let (middle, a, b) = (number(middle)?, number(a)?, number(b)?);
                    (a.min(b) < middle && middle < a.max(b)).into()
                }
                Attribute::Integer(position) => number(position)?,
                Attribute::Arity(position) => at(position)?.arity.into(),
                Attribute::Symbol(position) => at(position)?.symbol as i64,
                Attribute::Occurs(bit) => (summaries.of(terms[row]).occurring >> bit & 1) as i64,
                Attribute::Depth => summaries.of(terms[row]).depth.into(),
                Attribute::Size => bank.size(terms[row]).into(),
                Attribute::Whole(abstraction) => {
                    cells[row][Abstraction::ALL.iter().position(|&a| a == abstraction)?] as i64
                }
            })
        };
        let column = |&attribute| {
            (0..terms.len()).map(|row| value(attribute, row).unwrap_or(ABSENT)).collect()
        };
        self.attributes().iter().map(column).collect()
    }
}
