//! Decision trees with a branch for each value of an abstraction, split and pruned by RIG.
//!
//! Schulz proposes them in the conclusion of "Information-Based Selection of Abstraction Levels". A
//! tree grows while some split gains more than chance would. Then each example is answered as if it
//! had not been counted, and a split is pruned unless it raises the RIG of the whole tree's answers,
//! or the tree would be significantly less accurate without it.

use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use super::rules::Rule;
use super::{Answers, Confusion, Information, entropy, most_frequent};
use crate::abstraction::relation::{Column, Condition};

const MAX_DEPTH: usize = 48;

/// What a split maximises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Splitting {
    /// Relative information gain.
    Rig,
    /// Information gain, as in Quinlan's ID3.
    Gain,
}

/// A tree over the attributes of a vocabulary. A value without a branch gets its node's class.
#[derive(Clone, Debug)]
pub struct Tree {
    class: usize,
    counts: Vec<u32>,
    attribute: usize,
    branches: BTreeMap<i64, Tree>,
}

impl Tree {
    /// Learns a tree from these rows. `labels` has each row's class, below `classes`.
    pub fn learn(
        splitting: Splitting,
        columns: &[Column],
        labels: &[usize],
        classes: usize,
        rows: &[usize],
    ) -> Self {
        let mut learner = Learner { splitting, columns, labels, classes, parts: Vec::new() };
        let mut tree = learner.grow(rows, &vec![0; classes], 0);
        let mut answers = Confusion::new(classes);
        for &row in rows {
            answers.add(learner.answer_without(row, &tree), labels[row]);
        }
        learner.prune(&mut tree, rows, &mut answers.clone(), &answers);
        tree
    }

    /// The class of a row.
    pub fn predict(&self, columns: &[Column], row: usize) -> usize {
        let branch = self.branches.get(&columns[self.attribute].value(row));
        branch.map_or(self.class, |branch| branch.predict(columns, row))
    }

    /// The node's class, had it counted one example of `class` fewer.
    fn class_without(&self, class: usize) -> usize {
        let mut counts = self.counts.clone();
        counts[class] -= 1;
        most_frequent(&counts, &self.counts)
    }

    /// Rules that give the same answers. Branches that agree with their node are left unsaid.
    pub fn rules(&self) -> Rule {
        let (counts, mut exceptions) = (self.counts.clone(), Vec::new());
        for (&value, branch) in &self.branches {
            let rule = branch.rules();
            let agrees = rule.class == self.class;
            for mut rule in if agrees { rule.exceptions } else { vec![rule] } {
                rule.conditions.insert(0, Condition::is(self.attribute, value));
                exceptions.push(rule);
            }
        }
        let mut rule = Rule { conditions: Vec::new(), class: self.class, counts, exceptions };
        rule.discount_exceptions();
        rule
    }
}

struct Learner<'a> {
    splitting: Splitting,
    columns: &'a [Column],
    labels: &'a [usize],
    classes: usize,
    /// Class counts for each value of a column; all 0 between uses.
    parts: Vec<u32>,
}

impl Learner<'_> {
    fn leaf(&self, rows: &[usize], above: &[u32]) -> Tree {
        let mut counts = vec![0; self.classes];
        rows.iter().for_each(|&row| counts[self.labels[row]] += 1);
        Tree {
            class: most_frequent(&counts, above),
            counts,
            attribute: 0,
            branches: BTreeMap::new(),
        }
    }

    fn partition(&self, attribute: usize, rows: &[usize]) -> BTreeMap<i64, Vec<usize>> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &row in rows {
            parts.entry(self.columns[attribute].value(row)).or_default().push(row);
        }
        parts
    }

    fn grow(&mut self, rows: &[usize], above: &[u32], depth: usize) -> Tree {
        let mut tree = self.leaf(rows, above);
        if let Some(attribute) = self.best_split(rows, &tree.counts).filter(|_| depth < MAX_DEPTH) {
            tree.attribute = attribute;
            for (value, rows) in self.partition(attribute, rows) {
                tree.branches.insert(value, self.grow(&rows, &tree.counts, depth + 1));
            }
        }
        tree
    }

    /// Of the splits that gain more than they would by chance, the best, and of equals the first.
    fn best_split(&mut self, rows: &[usize], counts: &[u32]) -> Option<usize> {
        let free = counts.iter().filter(|&&count| count > 0).count().saturating_sub(1) as f64;
        // A split must pay for its choice among the attributes, and for its counts: 1 for each that is
        // free, as in Akaike's criterion, or if that is less, the naming of each that is not 0.
        let chance = |parts: usize, filled: usize| {
            let counts = ((parts - 1) as f64 * free).min(filled as f64 * (free + 1.0).ln());
            ((self.columns.len() as f64).ln() + counts) / (rows.len() as f64 * LN_2)
        };
        let most = entropy(counts);
        if most <= chance(2, 2) {
            return None;
        }
        let (mut best, mut seen) = (None, Vec::new());
        for (attribute, column) in self.columns.iter().enumerate() {
            self.parts.resize(self.parts.len().max(column.distinct().len() * self.classes), 0);
            let mut filled = 0;
            for &row in rows {
                let start = column.ranks()[row] as usize * self.classes;
                let part = &mut self.parts[start..start + self.classes];
                if part[self.labels[row]] == 0 {
                    filled += 1;
                    if part.iter().all(|&count| count == 0) {
                        seen.push(start..start + self.classes);
                    }
                }
                part[self.labels[row]] += 1;
            }
            let chance = chance(seen.len(), filled);
            if seen.len() > 1 && most > chance {
                let information =
                    Information::of(seen.iter().map(|part| &self.parts[part.clone()]));
                let merit = match self.splitting {
                    Splitting::Rig => information.rig().0,
                    Splitting::Gain => information.gain,
                };
                let better = best.is_none_or(|(_, best)| merit > best + 1e-9);
                if better && information.gain > chance {
                    best = Some((attribute, merit));
                }
            }
            seen.drain(..).for_each(|part| self.parts[part].fill(0));
        }
        best.map(|(attribute, _)| attribute)
    }

    /// The answer for a row that reaches `tree`, had that row not been counted.
    fn answer_without(&self, row: usize, tree: &Tree) -> usize {
        match tree.branches.get(&self.columns[tree.attribute].value(row)) {
            Some(branch) if branch.counts.iter().sum::<u32>() > 1 => {
                self.answer_without(row, branch)
            }
            _ => tree.class_without(self.labels[row]),
        }
    }

    /// Prunes from the leaves up. `answers` are the whole tree's, and `rows` those that reach `tree`.
    fn prune(
        &self,
        tree: &mut Tree,
        rows: &[usize],
        answers: &mut Confusion,
        unpruned: &Confusion,
    ) {
        if tree.branches.is_empty() {
            return;
        }
        let parts = self.partition(tree.attribute, rows);
        for (branch, rows) in tree.branches.values_mut().zip(parts.values()) {
            self.prune(branch, rows, answers, unpruned);
        }
        let mut pruned = answers.clone();
        for &row in rows {
            pruned.retract(self.answer_without(row, tree), self.labels[row]);
            pruned.add(tree.class_without(self.labels[row]), self.labels[row]);
        }
        if pruned.rig() >= answers.rig() && !pruned.is_outclassed_by(unpruned) {
            tree.branches.clear();
            *answers = pruned;
        }
    }
}
