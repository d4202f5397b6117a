//! The three experiments of Schulz, "Information-Based Selection of Abstraction Levels".
//!
//! The paper gives the signature, and says only that small terms are preferred. Here the chance of a
//! constant rises with depth, by `CONSTANT`, and symbols are otherwise uniform.

use hashbrown::{HashMap, HashSet};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::class;
use crate::classify::Examples;
use crate::logic::{Bank, Symbol, Term};

/// The arities of `f0` to `f9`.
const ARITIES: [usize; 10] = [0, 0, 0, 0, 1, 1, 1, 2, 2, 3];
/// The chance of a constant at each depth. The last holds for all deeper ones.
const CONSTANT: [f64; 4] = [0.0, 0.2, 0.65, 0.7];

/// Whether a set may hold a term twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terms {
    /// Repeats are drawn again.
    Unique,
    /// Repeats stay.
    Repeated,
}

/// Shares subterms maximally, so that equal terms are equal handles.
struct Generator {
    random: Pcg64,
    bank: Bank,
    symbols: Vec<Symbol>,
    shared: HashMap<(usize, Vec<Term>), Term>,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut bank = Bank::default();
        let intern = |(number, &arity)| bank.signature.intern(&format!("f{number}"), arity);
        let symbols = ARITIES.iter().enumerate().map(intern).collect();
        Self { random: Pcg64::seed_from_u64(seed), bank, symbols, shared: HashMap::new() }
    }

    fn apply(&mut self, symbol: usize, arguments: Vec<Term>) -> Term {
        let entry = self.shared.entry((symbol, arguments));
        *entry.or_insert_with_key(|(_, arguments)| self.bank.apply(self.symbols[symbol], arguments))
    }

    fn term(&mut self, depth: usize) -> Term {
        let constant = self.random.random_bool(CONSTANT[depth.min(CONSTANT.len() - 1)]);
        let symbol = self.random.random_range(if constant { 0..4 } else { 4..10 });
        let arguments = (0..ARITIES[symbol]).map(|_| self.term(depth + 1)).collect();
        self.apply(symbol, arguments)
    }

    /// Terms in random order. As drawn, the early ones of a unique set would be the small ones.
    fn terms(&mut self, count: usize, kind: Terms) -> Vec<Term> {
        let (drawn, mut seen) = (std::iter::repeat_with(|| self.term(0)), HashSet::new());
        let kept = drawn.filter(|&term| seen.insert(term) || kind == Terms::Repeated);
        let mut terms: Vec<_> = kept.take(count).collect();
        terms.shuffle(&mut self.random);
        terms
    }

    fn label(mut self, mut terms: Vec<Term>, positive: impl Fn(&Bank, Term) -> bool) -> Examples {
        terms.shuffle(&mut self.random);
        let mut examples = Examples::default();
        terms.into_iter().for_each(|term| examples.push(class(positive(&self.bank, term)), term));
        examples.bank = self.bank;
        examples
    }
}

/// Positive terms have a first argument that starts with a constant or a unary symbol.
pub fn topstart(count: usize, kind: Terms, seed: u64) -> Examples {
    let mut generator = Generator::new(seed);
    let terms = generator.terms(count, kind);
    generator.label(terms, |bank, term| {
        bank.arguments(term).first().is_some_and(|&first| bank.arguments(first).len() <= 1)
    })
}

/// Positive terms have two arguments, which are equal. Half of the terms are made so.
pub fn symmetry(count: usize, kind: Terms, seed: u64) -> Examples {
    let mut generator = Generator::new(seed);
    let mut terms = generator.terms(count, kind);
    for term in &mut terms[..count / 2] {
        let binary = generator.random.random_range(7..9);
        *term = generator.apply(binary, vec![*term; 2]);
    }
    generator.label(terms, |bank, term| matches!(bank.arguments(term), [a, b] if a == b))
}

/// Two copies each of `count` unique terms, a random half of which are positive.
pub fn memorization(count: usize, seed: u64) -> Examples {
    let mut generator = Generator::new(seed);
    let terms = generator.terms(count, Terms::Unique);
    let positives: HashSet<_> = terms[..count / 2].iter().copied().collect();
    generator.label(terms.repeat(2), |_, term| positives.contains(&term))
}
