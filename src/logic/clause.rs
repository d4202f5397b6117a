//! Literals and clauses. A clause is a slice of literals; the empty one is false.

use std::fmt;

use super::{Bank, Term};

/// An atom or an equation, or the negation of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// False if negated.
    pub positive: bool,
    /// The atom, or the left side of the equation.
    pub left: Term,
    /// The right side of the equation; `None` for an atom.
    pub right: Option<Term>,
}

impl Literal {
    /// The atom, or both sides of the equation.
    #[inline]
    pub fn terms(&self) -> impl Iterator<Item = Term> + use<> {
        std::iter::once(self.left).chain(self.right)
    }
}

impl Bank {
    /// The sum of the [sizes](Bank::size) of the clause's terms, saturating.
    #[inline]
    pub fn clause_size(&self, clause: &[Literal]) -> u32 {
        clause
            .iter()
            .flat_map(Literal::terms)
            .fold(0, |sum, term| sum.saturating_add(self.size(term)))
    }
}

/// The clause as the body of a TPTP `cnf` statement.
pub fn show_clause(bank: &Bank, clause: &[Literal]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        if clause.is_empty() {
            return f.write_str("$false");
        }
        for (position, literal) in clause.iter().enumerate() {
            let (bar, left) = (if position > 0 { " | " } else { "" }, bank.show(literal.left));
            match (literal.positive, literal.right.map(|right| bank.show(right))) {
                (true, None) => write!(f, "{bar}{left}")?,
                (false, None) => write!(f, "{bar}~{left}")?,
                (true, Some(right)) => write!(f, "{bar}{left} = {right}")?,
                (false, Some(right)) => write!(f, "{bar}{left} != {right}")?,
            }
        }
        Ok(())
    })
}
