//! Chooses the positions and attributes worth looking at in a set of terms.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{ABSENT, Attribute, Column, Condition, Position};
use crate::abstraction::Abstraction;
use crate::logic::{Bank, Symbol, Term};

/// A position counts if one term in this many has it.
const RAREST: usize = 25;
/// How many of the most frequent positions are looked at alone, in pairs and in triples.
const ALONE: usize = 256;
const IN_PAIRS: (usize, usize) = (24, 128);
const IN_TRIPLES: usize = 10;
/// Within those bounds, the square of the positions in pairs times the terms is at most this.
const PAIR_BUDGET: usize = 1 << 25;
/// How many of a position's most frequent symbols, and how many thresholds, a condition may name.
const NAMED: usize = 128;

/// The attributes for one kind of terms.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    /// For each position, the arguments taken from the top, counted from 0. Parents come first.
    pub(super) paths: Vec<Vec<usize>>,
    /// The hashes and names of the most frequent symbols, one for each bit of a word.
    pub(super) symbols: Vec<(u64, String)>,
    attributes: Vec<Attribute>,
}

impl Vocabulary {
    /// The vocabulary for terms like these. With `background`, integers are also compared as numbers.
    pub fn new(bank: &Bank, terms: &[Term], background: bool) -> Self {
        let (mut paths, mut numeric) = (Vec::new(), Vec::new());
        for (path, subterms) in frequent_positions(bank, terms) {
            let integers = subterms.iter().filter(|&&term| integer(bank, term).is_some());
            if background && integers.count() * RAREST >= terms.len() {
                numeric.push(Position(paths.len()));
            }
            paths.push(path);
        }
        let all: Vec<_> = (0..paths.len()).map(Position).collect();
        let symbols = frequent_symbols(bank);

        let in_pairs = (PAIR_BUDGET / terms.len().max(1)).isqrt().clamp(IN_PAIRS.0, IN_PAIRS.1);
        let apart = |&(a, b): &(Position, Position)| !paths[b.0].starts_with(&paths[a.0]);
        let mut attributes: Vec<_> =
            pairs(&all, in_pairs).filter(apart).map(|(a, b)| Attribute::Equal(a, b)).collect();
        attributes.extend(pairs(&numeric, in_pairs).map(|(a, b)| Attribute::Distance(a, b)));
        attributes.extend(pairs(&numeric, in_pairs).map(|(a, b)| Attribute::Order(a, b)));
        for &middle in numeric.iter().take(IN_TRIPLES) {
            let ends = pairs(&numeric, IN_TRIPLES).filter(|&(a, b)| a != middle && b != middle);
            attributes.extend(ends.map(|(a, b)| Attribute::Between(middle, a, b)));
        }
        attributes.extend(numeric.iter().copied().map(Attribute::Integer));
        attributes.extend(all.iter().copied().map(Attribute::Arity));
        attributes.extend(all.iter().copied().map(Attribute::Symbol));
        attributes.extend((0..symbols.len()).map(Attribute::Occurs));
        attributes.extend([Attribute::Depth, Attribute::Size]);
        attributes
            .extend(Abstraction::ALL.map(Attribute::Whole).iter().take(Abstraction::IN_PAPER));
        Self { paths, symbols, attributes }
    }

    /// The attributes, relations first.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The conditions that a rule may use or negate, in families of like ones.
    pub fn conditions(&self, columns: &[Column]) -> Vec<Vec<Condition>> {
        let mut families = hashbrown::HashMap::new();
        for (number, (attribute, column)) in self.attributes.iter().zip(columns).enumerate() {
            let single = |value| (value, value);
            let ranges = match attribute {
                _ if column.distinct().len() < 2 => continue,
                Attribute::Whole(_) => continue,
                Attribute::Equal(..) | Attribute::Between(..) | Attribute::Occurs(_) => {
                    vec![(1, 1)]
                }
                Attribute::Distance(..) => vec![(0, 1), (1, 1)],
                Attribute::Order(..) => vec![(-1, -1), (1, 1)],
                Attribute::Symbol(_) => frequent_values(column).map(single).collect(),
                Attribute::Arity(_)
                | Attribute::Integer(_)
                | Attribute::Depth
                | Attribute::Size => {
                    let values: Vec<_> = column.distinct().filter(|&v| v != ABSENT).collect();
                    let limits = values.iter().step_by(values.len().div_ceil(NAMED).max(1));
                    let mut ranges: Vec<_> = limits.map(|&limit| (ABSENT + 1, limit)).collect();
                    if let Attribute::Arity(_) = attribute {
                        ranges.splice(..1, frequent_values(column).map(single));
                    }
                    ranges
                }
            };
            let family = families.entry(std::mem::discriminant(attribute)).or_insert(Vec::new());
            let condition = |range| Condition { attribute: number, range, negated: false };
            family.extend(ranges.into_iter().map(condition));
        }
        let mut families: Vec<_> = families.into_values().filter(|all| !all.is_empty()).collect();
        families.sort_by_key(|family| family[0].attribute);
        families
    }
}

/// The term's value, if it is an integer of 64 bits.
pub(super) fn integer(bank: &Bank, term: Term) -> Option<i64> {
    let name = bank.signature.name(bank.symbol(term)?);
    name.parse().ok().filter(|&value| value != ABSENT)
}

fn pairs(positions: &[Position], most: usize) -> impl Iterator<Item = (Position, Position)> {
    let positions = &positions[..positions.len().min(most)];
    (1..).zip(positions).flat_map(|(next, &a)| positions[next..].iter().map(move |&b| (a, b)))
}

/// Paths with the subterms found there: the most frequent first, and of those the shortest.
fn frequent_positions(
    bank: &Bank,
    terms: &[Term],
) -> impl Iterator<Item = (Vec<usize>, Vec<Term>)> {
    let entry =
        |path: Vec<usize>, found: Vec<Term>| (found.len(), Reverse((path.len(), path)), found);
    let mut open = BinaryHeap::from([entry(Vec::new(), terms.to_vec())]);
    let next = move || {
        let (_, Reverse((_, path)), subterms) = open.pop()?;
        for argument in 0..ALONE {
            let found = subterms.iter().filter_map(|&term| bank.arguments(term).get(argument));
            let found: Vec<_> = found.copied().collect();
            if found.is_empty() || found.len() * RAREST < terms.len() {
                break;
            }
            open.push(entry([&path[..], &[argument]].concat(), found));
        }
        Some((path, subterms))
    };
    std::iter::from_fn(next).take(ALONE)
}

fn frequent_symbols(bank: &Bank) -> Vec<(u64, String)> {
    let mut counts = vec![0usize; bank.signature.len()];
    let used = bank.terms_from(0).filter_map(|term| bank.symbol(term));
    used.for_each(|symbol| counts[symbol.index()] += 1);
    let mut symbols: Vec<_> = bank.signature.symbols().collect();
    symbols.sort_by_key(|symbol| Reverse(counts[symbol.index()]));
    let named = |symbol: Symbol| (bank.signature.hash(symbol), bank.signature.name(symbol).into());
    symbols.into_iter().take(u64::BITS as usize).map(named).collect()
}

fn frequent_values(column: &Column) -> impl Iterator<Item = i64> {
    let mut counts: Vec<_> = column.distinct().map(|value| (0usize, value)).collect();
    column.ranks().iter().for_each(|&rank| counts[rank as usize].0 += 1);
    counts.sort_by_key(|&(count, _)| Reverse(count));
    counts.into_iter().map(|(_, value)| value).take(NAMED)
}
