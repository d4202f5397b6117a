//! Terms, as handles into an append-only bank.
//!
//! A term's arguments always precede it, so one pass in order visits children first. Subterms may be
//! shared but need not be: equal handles mean equal terms, and unequal handles mean nothing.

use std::fmt;

use super::{Signature, Symbol};

/// A variable. Its number means something only within one clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub u32);

/// A variable, or a symbol applied to arguments in some [`Bank`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    const VARIABLE: u32 = 1 << 31;

    /// The variable that this term is, if it is one.
    #[inline]
    pub fn as_variable(self) -> Option<Variable> {
        (self.0 & Self::VARIABLE != 0).then_some(Variable(self.0 & !Self::VARIABLE))
    }

    /// The term's position in its bank; `None` for a variable.
    #[inline]
    pub fn index(self) -> Option<usize> {
        (self.0 & Self::VARIABLE == 0).then_some(self.0 as usize)
    }
}

impl From<Variable> for Term {
    #[inline]
    fn from(variable: Variable) -> Self {
        Self(variable.0 | Self::VARIABLE)
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    symbol: Symbol,
    start: u32,
    end: u32,
    size: u32,
}

/// How many terms a bank that shares can recognise.
const RECENT: usize = 1 << 13;

/// A state of a [`Bank`] to go back to.
#[derive(Clone, Copy, Debug)]
pub struct Mark(usize);

impl Mark {
    /// How many terms the bank held.
    pub fn terms(self) -> usize {
        self.0
    }
}

/// Owns terms and their symbols.
#[derive(Clone, Debug, Default)]
pub struct Bank {
    /// The symbols that the terms use.
    pub signature: Signature,
    nodes: Vec<Node>,
    arguments: Vec<Term>,
    /// By hash, terms that were added lately or have been rewound. Empty unless the bank shares.
    recent: Vec<Term>,
}

impl Bank {
    /// From now on, [`apply`](Self::apply) returns a recent term if it is the same, and adds nothing.
    pub fn share(&mut self) {
        self.recent.resize(RECENT, Variable(0).into());
    }

    /// Adds `symbol(arguments)`.
    #[inline]
    pub fn apply(&mut self, symbol: Symbol, arguments: &[Term]) -> Term {
        debug_assert_eq!(self.signature.arity(symbol), arguments.len());
        if !self.recent.is_empty() {
            let step =
                |hash: u32, word: u32| (hash.rotate_left(9) ^ word).wrapping_mul(0x9e37_79b1);
            let hash = arguments
                .iter()
                .fold(step(0, symbol.index() as u32), |hash, argument| step(hash, argument.0));
            let place = (hash >> (32 - RECENT.ilog2())) as usize;
            let known = self.recent[place];
            let same = |node: &Node| {
                node.symbol == symbol
                    && self.arguments[node.start as usize..]
                        .iter()
                        .zip(arguments)
                        .all(|(a, b)| a == b)
            };
            if self.nodes.get(known.0 as usize).is_some_and(same) {
                return known;
            }
            self.recent[place] = Term(self.nodes.len() as u32);
        }
        let (start, mut size) = (self.arguments.len() as u32, 1u32);
        for &argument in arguments {
            size = size.saturating_add(self.size(argument));
            self.arguments.push(argument);
        }
        self.nodes.push(Node { symbol, start, end: self.arguments.len() as u32, size });
        Term(self.nodes.len() as u32 - 1)
    }

    /// How many terms the bank holds. Variables take no room.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the bank holds no terms.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The term with this [index](Term::index).
    #[inline]
    pub fn get(&self, index: usize) -> Option<Term> {
        (index < self.len()).then_some(Term(index as u32))
    }

    /// The terms from index `first` on, arguments first.
    pub fn terms_from(
        &self,
        first: usize,
    ) -> impl ExactSizeIterator<Item = Term> + DoubleEndedIterator + use<> {
        (first as u32..self.len() as u32).map(Term)
    }

    /// The top symbol; `None` for a variable.
    #[inline]
    pub fn symbol(&self, term: Term) -> Option<Symbol> {
        term.index().map(|index| self.nodes[index].symbol)
    }

    /// The arguments, of which variables and constants have none.
    #[inline]
    pub fn arguments(&self, term: Term) -> &[Term] {
        term.index().map_or(&[], |index| {
            let node = &self.nodes[index];
            &self.arguments[node.start as usize..node.end as usize]
        })
    }

    /// Symbol and variable occurrences in the term as a tree, saturating. With sharing this can be
    /// exponential in the size of the bank.
    #[inline]
    pub fn size(&self, term: Term) -> u32 {
        term.index().map_or(1, |index| self.nodes[index].size)
    }

    /// Every subterm occurrence, in prefix order.
    pub fn subterms(&self, term: Term) -> impl Iterator<Item = Term> {
        let mut pending = vec![term];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(self.arguments(term).iter().rev());
            Some(term)
        })
    }

    /// The present state, for [`rewind`](Self::rewind).
    pub fn mark(&self) -> Mark {
        Mark(self.len())
    }

    /// Drops the terms added since `mark`. Symbols stay.
    pub fn rewind(&mut self, mark: Mark) {
        self.nodes.truncate(mark.0);
        self.arguments.truncate(self.nodes.last().map_or(0, |node| node.end as usize));
    }

    /// The term as TPTP text.
    pub fn show(&self, term: Term) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            // For each open bracket, how many arguments are still to come.
            let mut open: Vec<usize> = Vec::new();
            for subterm in self.subterms(term) {
                match self.symbol(subterm) {
                    Some(symbol) => f.write_str(self.signature.name(symbol))?,
                    None => write!(f, "X{}", subterm.0 & !Term::VARIABLE)?,
                }
                if let arity @ 1.. = self.arguments(subterm).len() {
                    open.push(arity);
                    f.write_str("(")?;
                    continue;
                }
                while let Some(left) = open.pop() {
                    if left > 1 {
                        open.push(left - 1);
                        f.write_str(",")?;
                        break;
                    }
                    f.write_str(")")?;
                }
            }
            Ok(())
        })
    }
}
