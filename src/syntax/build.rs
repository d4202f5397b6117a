//! Puts the clause of a statement into a bank.

use super::error::{Error, excerpt};
use super::first_order::Piece;
use super::names::{Symbols, Variables};
use super::outline::Body;
use super::statement::Statement;
use crate::logic::{Bank, Literal, Term};

/// Builds clauses, without allocating once its buffers have grown. It may serve any number of banks.
#[derive(Debug, Default)]
pub struct ClauseBuilder {
    literals: Vec<Literal>,
    terms: Vec<Term>,
    variables: Variables,
    symbols: Symbols,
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
        self.variables.begin();
        let mut pieces = statement.pieces.iter();
        while let Some(&piece) = pieces.next() {
            match piece {
                Piece::Variable(name) => self.terms.push(self.variables.number(text, name).into()),
                Piece::Symbol(name, arity) => {
                    if arity == 0
                        && let [Piece::Literal { positive, equation: false }, ..] =
                            pieces.as_slice()
                        && name.of(text) == if *positive { &b"$false"[..] } else { b"$true" }
                    {
                        pieces.next();
                        continue;
                    }
                    let symbol = self.symbols.intern(text, name, arity, &mut bank.signature);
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
