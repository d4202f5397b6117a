//! Puts the clause of a statement into a bank.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::error::{Error, excerpt};
use super::first_order::Piece;
use super::outline::Body;
use super::statement::Statement;
use super::token::{Span, canonical, spelling};
use crate::logic::{Bank, Literal, Term, Variable};

/// Builds clauses, without allocating once its buffers have grown. It may serve any number of banks.
#[derive(Debug, Default)]
pub struct ClauseBuilder {
    literals: Vec<Literal>,
    terms: Vec<Term>,
    variables: Variables,
}

impl ClauseBuilder {
    /// The literals of a statement that is a first-order clause, with their terms added to `bank`.
    ///
    /// Variables are numbered from 0 as they first occur, and sorts are dropped. So are the literals
    /// `$false` and `~$true`. Any other statement, a type declaration too, is an error that says so.
    pub fn build(&mut self, statement: &Statement, bank: &mut Bank) -> Result<&[Literal], Error> {
        let mark = bank.mark();
        if statement.parts.body == Body::Clause && self.assemble(statement, bank).is_some() {
            return Ok(&self.literals);
        }
        bank.rewind(mark);
        let name = excerpt(statement.name().as_bytes());
        Err(statement.error(format_args!("{name} is not a first-order clause")))
    }

    /// `None` if one name is quantified twice, and so may stand for two variables.
    #[inline]
    fn assemble(&mut self, statement: &Statement, bank: &mut Bank) -> Option<()> {
        let text = statement.text();
        self.literals.clear();
        self.terms.clear();
        self.variables.clear();
        let mut pieces = statement.pieces.iter();
        while let Some(&piece) = pieces.next() {
            match piece {
                Piece::Variable(name) => self.terms.push(self.variables.number(text, name).into()),
                Piece::Symbol(name, arity) => {
                    let name = name.of(text);
                    if name[0] == b'$'
                        && let [Piece::Literal { positive, equation: false }, ..] =
                            pieces.as_slice()
                        && (name, arity) == (if *positive { &b"$false"[..] } else { b"$true" }, 0)
                    {
                        pieces.next();
                        continue;
                    }
                    let symbol = bank.signature.intern(&canonical(spelling(name)), arity as usize);
                    let first = self.terms.len() - arity as usize;
                    let term = bank.apply(symbol, &self.terms[first..]);
                    self.terms.truncate(first);
                    self.terms.push(term);
                }
                Piece::Literal { positive, equation } => {
                    let right = equation.then(|| self.terms[1]);
                    self.literals.push(Literal { positive, left: self.terms[0], right });
                    self.terms.clear();
                }
                Piece::Bound(name) => self.variables.bind(text, name)?,
            }
        }
        Some(())
    }
}

/// The variables of one clause.
#[derive(Debug, Default)]
struct Variables {
    /// Each name met, with its number once it has occurred in a literal.
    names: HashTable<(Span, Option<Variable>)>,
    hasher: DefaultHashBuilder,
    count: u32,
}

impl Variables {
    fn clear(&mut self) {
        self.names.clear();
        // Clearing takes time by capacity, which one huge clause must not raise for all later ones.
        self.names.shrink_to(64, |_| 0);
        self.count = 0;
    }

    /// The name's number, and whether the name is new.
    fn entry(&mut self, text: &[u8], name: Span) -> (&mut Option<Variable>, bool) {
        let hash = |name: Span| self.hasher.hash_one(name.of(text));
        let same = |(other, _): &(Span, _)| other.of(text) == name.of(text);
        let entry = self.names.entry(hash(name), same, |&(name, _)| hash(name));
        let new = matches!(entry, hashbrown::hash_table::Entry::Vacant(_));
        (&mut entry.or_insert((name, None)).into_mut().1, new)
    }

    fn number(&mut self, text: &[u8], name: Span) -> Variable {
        let next = Variable(self.count);
        let variable = *self.entry(text, name).0.get_or_insert(next);
        self.count += u32::from(variable == next);
        variable
    }

    fn bind(&mut self, text: &[u8], name: Span) -> Option<()> {
        self.entry(text, name).1.then_some(())
    }
}
