//! Local search for the shortest rules. Every accepted change shortens the description, so it ends.

use hashbrown::HashMap;

use super::Rule;
use super::grow::{Exception, best_exception};
use super::truths::{RULE_BITS, Set, Test, Truths};
use crate::abstraction::relation::Condition;
use crate::map::most_frequent;

/// More rules than this are a table, which other maps learn better.
const MAX_RULES: usize = 48;
/// A change must save more bits than rounding could.
const LEAST_SAVING: f64 = 1e-6;

/// A rule in a list in prefix order: its exceptions are the deeper entries that follow it.
#[derive(Clone, Debug)]
struct Entry {
    depth: usize,
    tests: Vec<Test>,
}

/// The position just past a rule's exceptions.
fn end(rules: &[Entry], rule: usize) -> usize {
    rule + 1 + rules[rule + 1..].iter().take_while(|next| next.depth > rules[rule].depth).count()
}

fn parent(rules: &[Entry], rule: usize) -> usize {
    rules[..rule].iter().rposition(|other| other.depth < rules[rule].depth).unwrap_or(0)
}

fn without(rules: &[Entry], rule: usize) -> Vec<Entry> {
    [&rules[..rule], &rules[end(rules, rule)..]].concat()
}

struct Search<'a> {
    truths: &'a Truths,
    examples: Set,
    rules: Vec<Entry>,
    bits: f64,
    grown: HashMap<Set, Option<Exception>>,
}

impl Truths {
    /// Learns rules from these rows.
    pub fn learn(&self, rows: &[usize]) -> Rule {
        let (examples, grown) = (self.set_of(rows), HashMap::new());
        let mut search = Search { truths: self, examples, rules: vec![], bits: f64::MAX, grown };
        search.adopt(vec![Entry { depth: 0, tests: Vec::new() }]);
        for _ in 0..4 * MAX_RULES {
            if !search.add_exception() && !search.regrow() {
                break;
            }
            while search.simplify() {}
        }
        search.rule(0, &search.answered(&search.rules))
    }
}

impl Search<'_> {
    /// For each rule, the examples that it answers for itself.
    fn answered(&self, rules: &[Entry]) -> Vec<Set> {
        let mut sets = vec![self.examples.clone()];
        for rule in 1..rules.len() {
            let parent = parent(rules, rule);
            let (taken, left) = self.truths.split(&sets[parent], &rules[rule].tests);
            sets[parent] = left;
            sets.push(taken);
        }
        sets
    }

    /// Changes to `rules` if that shortens the description.
    fn adopt(&mut self, rules: Vec<Entry>) -> bool {
        let truths = self.truths;
        let mut bits = RULE_BITS * rules.len() as f64;
        for (rule, examples) in rules.iter().zip(self.answered(&rules)) {
            bits += rule.tests.iter().map(|&test| truths.test_bits(test)).sum::<f64>();
            bits += truths.class_bits(truths.counts(&examples));
        }
        let shorter = bits < self.bits - LEAST_SAVING;
        if shorter {
            (self.rules, self.bits) = (rules, bits);
        }
        shorter
    }

    fn grow(&mut self, examples: Set) -> Option<Exception> {
        let grown = self.grown.entry(examples);
        grown.or_insert_with_key(|examples| best_exception(self.truths, examples)).clone()
    }

    /// Adds the best new exception to any rule.
    fn add_exception(&mut self) -> bool {
        if self.rules.len() >= MAX_RULES {
            return false;
        }
        let answered = self.answered(&self.rules).into_iter().enumerate();
        let grown = answered.filter_map(|(rule, examples)| Some((rule, self.grow(examples)?)));
        let Some((rule, Exception { tests, .. })) =
            grown.max_by(|a, b| a.1.saving.total_cmp(&b.1.saving))
        else {
            return false;
        };
        let mut rules = self.rules.clone();
        rules.insert(end(&rules, rule), Entry { depth: rules[rule].depth + 1, tests });
        self.adopt(rules)
    }

    /// Learns one rule afresh, now that the later ones explain what was noise to it.
    fn regrow(&mut self) -> bool {
        (1..self.rules.len()).any(|rule| {
            let mut others = without(&self.rules, rule);
            let examples = self.answered(&others).swap_remove(parent(&self.rules, rule));
            let Some(Exception { tests, .. }) = self.grow(examples) else { return false };
            let mut replaced = self.rules.clone();
            replaced[rule].tests = tests;
            others.insert(rule, replaced[rule].clone());
            self.adopt(others) | self.adopt(replaced)
        })
    }

    /// Drops rules and tests, and moves rules ahead of their siblings, wherever that pays.
    fn simplify(&mut self) -> bool {
        let (before, mut rule) = (self.bits, 1);
        while rule < self.rules.len() {
            let rules = self.rules.clone();
            let fewer_tests = (0..rules[rule].tests.len()).map(|test| {
                let mut rules = rules.clone();
                rules[rule].tests.remove(test);
                rules
            });
            let mut moved = rules.clone();
            let first = parent(&rules, rule) + 1;
            moved[first..end(&rules, rule)].rotate_left(rule - first);
            let fewer_tests = fewer_tests.filter(|rules| !rules[rule].tests.is_empty());
            for change in fewer_tests.chain([without(&rules, rule), moved]) {
                self.adopt(change);
            }
            rule += 1;
        }
        self.bits < before
    }

    fn rule(&self, rule: usize, answered: &[Set]) -> Rule {
        let mut tests = self.rules[rule].tests.clone();
        tests.sort_unstable();
        let condition = |Test { condition, negated }| Condition {
            negated,
            ..self.truths.conditions[condition]
        };
        let counts = self.truths.counts(&answered[rule]);
        let exceptions = (rule + 1..end(&self.rules, rule))
            .filter(|&other| parent(&self.rules, other) == rule)
            .map(|exception| self.rule(exception, answered));
        Rule {
            conditions: tests.into_iter().map(condition).collect(),
            class: most_frequent(&counts, &self.truths.counts(&self.examples)),
            counts,
            exceptions: exceptions.collect(),
        }
    }
}
