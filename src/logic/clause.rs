//! Literals and clauses. A clause is a slice of literals; the empty one is false.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::{Bank, Term, Variable};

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

impl Bank {
    /// The distinct subterms of these terms: arguments before their terms, and the variables last.
    pub fn closure(&self, terms: impl Iterator<Item = Term>) -> Vec<Term> {
        let (mut pending, mut found) = (Vec::from_iter(terms), HashSet::new());
        while let Some(term) = pending.pop() {
            if found.insert(term) {
                pending.extend(self.arguments(term));
            }
        }
        pending.extend(found);
        pending.sort_unstable();
        pending
    }

    /// Gives `clause` new terms, whose variables are numbered densely from 0.
    pub fn renumber(&mut self, clause: &mut [Literal]) {
        let terms = self.closure(clause.iter().flat_map(Literal::terms));
        let variables = terms.iter().filter(|term| term.index().is_none());
        let mut new: HashMap<Term, Term> =
            variables.zip(0..).map(|(&old, number)| (old, Variable(number).into())).collect();
        for &term in &terms {
            let Some(symbol) = self.symbol(term) else { break };
            let arguments =
                Vec::from_iter(self.arguments(term).iter().map(|argument| new[argument]));
            new.insert(term, self.apply(symbol, &arguments));
        }
        for literal in clause {
            (literal.left, literal.right) =
                (new[&literal.left], literal.right.map(|right| new[&right]));
        }
    }
}
