//! Conditions in words.

use super::{ABSENT, Attribute, Condition, Position, Vocabulary};
use crate::abstraction::{show_abstraction, unit_clause};
use crate::logic::{Bank, Term};

/// The name of the subterm reached by taking these arguments, counted from 0: `argument 2.1` is the
/// first argument of the second.
pub fn path_name(path: &[usize]) -> String {
    let steps: Vec<_> = path.iter().map(|argument| (argument + 1).to_string()).collect();
    if path.is_empty() { "the term".into() } else { format!("argument {}", steps.join(".")) }
}

impl Vocabulary {
    /// The condition in words, such as `argument 3 = argument 5`. Symbols and cells are known only by
    /// their hashes, so they are read from `witness`, a term whose value is in the condition's range.
    pub fn describe(&self, condition: Condition, bank: &Bank, witness: Term) -> String {
        let Condition { attribute, range: (low, high), negated } = condition;
        let attribute = self.attributes()[attribute];
        let name = |position: Position| path_name(&self.paths[position.0]);
        let either = |yes, no| if negated { no } else { yes };
        let is = either("is", "is not");
        let is_true = if (high == 1) != negated { "is" } else { "is not" };
        let amount = match low == high {
            true => format!("{is} {high}"),
            false => format!("{is} at most {high}"),
        };
        match (attribute, high) {
            (Attribute::Arity(a) | Attribute::Symbol(a), ABSENT) => {
                format!("{} {is} missing", name(a))
            }
            (Attribute::Equal(a, b), ABSENT) => format!("{} or {} is missing", name(a), name(b)),
            (Attribute::Integer(a), ABSENT) => format!("{} is no integer", name(a)),
            (Attribute::Distance(a, b) | Attribute::Order(a, b), ABSENT) => {
                format!("{} or {} is no integer", name(a), name(b))
            }
            (Attribute::Between(a, b, c), ABSENT) => {
                format!("{}, {} or {} is no integer", name(a), name(b), name(c))
            }
            (Attribute::Equal(a, b), _) => {
                let sign = if (high == 1) != negated { "=" } else { "!=" };
                format!("{} {sign} {}", name(a), name(b))
            }
            (Attribute::Distance(a, b) | Attribute::Order(a, b), _) => {
                let relation = match (attribute, low, high) {
                    (_, 0, 0) => "equal to",
                    (Attribute::Order(..), -1, _) => "less than",
                    (Attribute::Order(..), ..) => "greater than",
                    (_, 0, _) => "within 1 of",
                    (_, 1, _) => "adjacent to",
                    _ => "more than 1 from",
                };
                format!("{} {is} {relation} {}", name(a), name(b))
            }
            (Attribute::Between(a, b, c), _) => {
                format!("{} {is_true} between {} and {}", name(a), name(b), name(c))
            }
            (Attribute::Integer(a), _) => format!("{} {amount}", name(a)),
            (Attribute::Arity(a), _) => format!("the arity of {} {amount}", name(a)),
            (Attribute::Symbol(a), _) => {
                let subterm = self.paths[a.0].iter().fold(witness, |t, &at| bank.arguments(t)[at]);
                let symbol = bank.symbol(subterm).map_or("a variable", |s| bank.signature.name(s));
                let blanks = vec!["_"; bank.arguments(subterm).len()].join(",");
                match blanks.is_empty() {
                    true => format!("{} {is} {symbol}", name(a)),
                    false => format!("{} {is} {symbol}({blanks})", name(a)),
                }
            }
            (Attribute::Occurs(symbol), _) => {
                format!("{} {is_true} in the term", self.symbols[symbol].1)
            }
            (Attribute::Depth, _) => format!("the depth {amount}"),
            (Attribute::Size, _) => format!("the size {amount}"),
            (Attribute::Whole(abstraction), _) => {
                let cell = show_abstraction(bank, &unit_clause(witness), abstraction);
                format!("the {abstraction} {is} {cell}")
            }
        }
    }
}
