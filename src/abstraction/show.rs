//! An abstraction of a clause as text.

use hashbrown::HashMap;

use super::graph::{Graph, Head};
use super::{Abstraction, Extent, Top};
use crate::logic::{Bank, Literal, Term, Variable, show_clause};

/// What the abstraction keeps of the clause, such as `~p(f(X0),X0) | X1 = a`. Variables are numbered
/// in order of appearance, as are a pattern's symbols (`f0`, `f1`); arity shows each symbol as `_`.
pub fn show_abstraction(bank: &Bank, clause: &[Literal], abstraction: Abstraction) -> String {
    let (mut graph, mut roots) = (Graph::default(), Vec::new());
    graph.load(bank, clause, &mut roots);
    graph.mark_levels(&roots);
    let (mut shown, mut variables, mut symbols) = (Bank::default(), HashMap::new(), HashMap::new());
    let mut build = |top: u32, depth: u32| {
        let (mut pending, mut prefix) = (vec![(top, depth)], Vec::new());
        while let Some((index, depth)) = pending.pop() {
            let node = &graph.nodes[index as usize];
            let cut = node.is_cut(abstraction.extent, depth);
            if let (false, Head::Symbol(symbol)) = (cut, node.head) {
                let (arguments, next) = (graph.arguments(index), symbols.len());
                let name = match abstraction {
                    Abstraction { extent: Extent::Arity, .. } => "_",
                    Abstraction { pattern: false, .. } => bank.signature.name(symbol),
                    _ => symbols.entry(symbol).or_insert_with(|| format!("f{next}")),
                };
                prefix.push(Head::Symbol(shown.signature.intern(name, arguments.len())));
                pending.extend(arguments.iter().rev().map(|&argument| (argument, depth + 1)));
                continue;
            }
            let next = variables.len() as u32;
            let name = match abstraction.extent {
                Extent::Arity | Extent::Top(Top::Plain, _) if cut => (None, next),
                Extent::Top(Top::Alternate, _) => (Some(cut), index),
                _ => (Some(false), index),
            };
            prefix.push(Head::Variable(Variable(*variables.entry(name).or_insert(next)).into()));
        }
        assemble(&mut shown, &prefix)
    };
    let literals: Vec<_> = (roots.iter())
        .map(|root| Literal {
            positive: root.positive,
            left: build(root.left, root.depth()),
            right: root.right.map(|right| build(right, root.depth())),
        })
        .collect();
    show_clause(&shown, &literals).to_string()
}

/// The term with these heads in prefix order.
fn assemble(bank: &mut Bank, prefix: &[Head]) -> Term {
    let mut terms = Vec::new();
    for &head in prefix.iter().rev() {
        let term = match head {
            Head::Variable(variable) => variable,
            Head::Symbol(symbol) => {
                let first = terms.len() - bank.signature.arity(symbol);
                let arguments: Vec<_> = terms.drain(first..).rev().collect();
                bank.apply(symbol, &arguments)
            }
        };
        terms.push(term);
    }
    terms[0]
}
