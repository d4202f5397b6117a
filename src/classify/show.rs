//! Any learned map as rules in words.

use std::cmp::Reverse;
use std::collections::VecDeque;

use hashbrown::HashSet;

use super::learner::Model;
use super::training::Training;
use crate::abstraction::relation::{Condition, path_name};
use crate::abstraction::{Extent, show_abstraction, unit_clause};
use crate::logic::{Bank, Term};
use crate::map::rules::Rule;
use crate::map::{Candidate, Counts, Scheme, Table, most_frequent};

pub(super) fn rules(training: &Training, model: &Model) -> String {
    let examples = training.examples;
    let describe = |&condition: &Condition| {
        let witness = training.sheet.columns[condition.attribute].witness(condition.range.1);
        let witness = examples.terms()[witness.unwrap_or(0)];
        training.vocabulary.describe(condition, &examples.bank, witness)
    };
    let (rule, votes) = match model {
        Model::Rules(rule) => (rule.map(&describe), false),
        Model::Tree(tree) => (tree.rules().map(&describe), false),
        Model::Counting(at, table) => {
            (cells_as_rules(training, *at, table), Candidate::ALL[*at].scheme != Scheme::Flat)
        }
    };
    let mut text = String::new();
    if votes {
        text += "Each subterm votes for the classes, in the shares that its rule has counted.\n";
    }
    write_exceptions(&mut text, &rule, examples.classes(), 0);
    let (class, counts) = (&examples.classes()[rule.class], tally(&rule, examples.classes()));
    text + &format!(
        "{class} {}  ({counts})\n",
        if rule.exceptions.is_empty() { "always" } else { "otherwise" }
    )
}

fn write_exceptions(text: &mut String, rule: &Rule<String>, classes: &[String], depth: usize) {
    let lead = if depth == 0 { String::new() } else { "  ".repeat(depth) + "except " };
    for exception in &rule.exceptions {
        let (class, conditions) = (&classes[exception.class], exception.conditions.join(" and "));
        *text += &format!("{lead}{class} if {conditions}  ({})\n", tally(exception, classes));
        write_exceptions(text, exception, classes, depth + 1);
    }
}

fn tally(rule: &Rule<String>, classes: &[String]) -> String {
    let counted = rule.counts.iter().zip(classes).filter(|&(&count, _)| count > 0);
    let counted: Vec<_> = counted.map(|(count, class)| format!("{count} {class}")).collect();
    if counted.is_empty() { "no examples".into() } else { counted.join(", ") }
}

/// A rule for each cell, the fullest first. A flat map's cells that agree with ⊥ are left unsaid.
fn cells_as_rules(training: &Training, candidate: usize, table: &Table) -> Rule<String> {
    let (bank, totals) = (&training.examples.bank, table.totals());
    let Candidate { scheme, abstraction } = Candidate::ALL[candidate];
    let show = |term| match abstraction.extent {
        Extent::Arity => format!("arity {}", bank.arguments(term).len()),
        Extent::Identity if !abstraction.pattern => format!("the form {}", bank.show(term)),
        _ => {
            format!("the {abstraction} {}", show_abstraction(bank, &unit_clause(term), abstraction))
        }
    };
    let rule = |conditions, counts: &[u32]| Rule {
        conditions,
        class: most_frequent(counts, totals),
        counts: counts.to_vec(),
        exceptions: Vec::new(),
    };
    let (mut unmapped, mut seen) = (rule(Vec::new(), totals), HashSet::new());
    for (row, &term) in training.examples.terms().iter().enumerate() {
        for (&cell, path) in training.sheet.cells(candidate, row).iter().zip(paths(bank, term)) {
            let Some(counts) = table.counts(cell).filter(|_| seen.insert(cell)) else { continue };
            let mut subterms = vec![term];
            path.iter()
                .for_each(|&at| subterms.push(bank.arguments(subterms[subterms.len() - 1])[at]));
            let has = |(depth, &term)| format!("{} has {}", path_name(&path[..depth]), show(term));
            let conditions = match scheme {
                Scheme::Recurrent => vec![format!("a subterm has {}", show(subterms[path.len()]))],
                _ => subterms.iter().enumerate().map(has).collect(),
            };
            let rule = rule(conditions, counts);
            if scheme != Scheme::Flat || rule.class != unmapped.class {
                unmapped.exceptions.push(rule);
            }
        }
    }
    if scheme == Scheme::Flat {
        unmapped.discount_exceptions();
    }
    unmapped.exceptions.sort_by_key(|rule| Reverse(rule.counts.iter().sum::<u32>()));
    unmapped
}

/// The paths to a term's subterms level by level, which is the order of a nested map's cells.
fn paths(bank: &Bank, term: Term) -> impl Iterator<Item = Vec<usize>> {
    let mut queue = VecDeque::from([(term, Vec::new())]);
    std::iter::from_fn(move || {
        let (term, path) = queue.pop_front()?;
        let below = bank.arguments(term).iter().zip(0..);
        queue.extend(below.map(|(&argument, at)| (argument, [&path[..], &[at]].concat())));
        Some(path)
    })
}
