//! A search told in numbered steps, as E's protocols, Vampire and SPASS print it.
//!
//! A format says which steps were queued, selected and used, and how to put a step's line into TPTP.
//! An example is a clause in the form in which it was queued, where the log shows that form. Lines
//! are translated and parsed only if they turn out to matter.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::assembly::{Assembly, NEGATIVES};
use super::ledger::{MAX_LINES, sample};
use super::lineage::{Lineage, Translate};
use super::{Log, Unusable};
use crate::logic::{Derivation, Label};

/// How many never-selected clauses a proof keeps.
const UNSELECTED: usize = 2_000;
/// The most selections in one search.
const MAX_SELECTIONS: usize = MAX_LINES / 16;

/// What a log has told of its search so far.
pub struct Trace {
    /// The steps.
    pub steps: Lineage,
    /// What was queued before anything was selected.
    initial: Vec<u32>,
    /// In order, with repeats.
    selections: Vec<u32>,
}

impl Trace {
    /// For a log whose lines `translate` puts into TPTP.
    pub fn new(translate: Translate) -> Self {
        Self { steps: Lineage::new(translate), initial: Vec::new(), selections: Vec::new() }
    }

    /// Notes a step whose clause enters the queue.
    pub fn queue(&mut self, id: u32, line: &[u8]) -> Result<(), Unusable> {
        self.steps.lines.put(id, line)?;
        if self.steps.queued.insert(id) && self.selections.is_empty() {
            self.initial.push(id);
        }
        Ok(())
    }

    /// Notes a step whose clause is selected.
    pub fn select(&mut self, id: u32, line: &[u8]) -> Result<(), Unusable> {
        if self.selections.len() == MAX_SELECTIONS {
            return Err(Unusable::TooLarge("the number of selections"));
        }
        self.selections.push(id);
        self.steps.selected.insert(id);
        self.steps.lines.put(id, line)
    }

    /// The examples, given the steps of the proof.
    pub fn finish(mut self, used: &HashSet<u32>, mut assembly: Assembly) -> Result<Log, Unusable> {
        let positives = used.iter().filter(|&&id| self.steps.selected.contains(id)).count();
        let negatives = self.selections.len() - positives;
        let labels = self.labels(used)?;
        let label = |id| labels.get(&id).copied().unwrap_or(Label::Context);

        let mut numbers = HashMap::new();
        for &id in &self.initial {
            let text = self.steps.text(id)?;
            numbers.insert(id, assembly.add(&text, label(id), Some(Derivation::default()))?);
        }
        match self.initial.len() {
            0 => assembly.begin_with_problem()?,
            _ => assembly.end_initial(),
        }

        let mut later: Vec<_> =
            labels.keys().copied().filter(|id| !numbers.contains_key(id)).collect();
        let descents = self.steps.descents(&later, |id| numbers.contains_key(&id))?;
        if let Some(descents) = &descents {
            later = descents.keys().copied().collect();
        }
        later.sort_by_key(|&id| self.steps.lines.place(id));
        for id in later {
            let derivation = descents.as_ref().map(|descents| {
                descents[&id].resolve(assembly.search(), |parent| numbers.get(&parent).copied())
            });
            numbers.insert(id, assembly.add(&self.steps.text(id)?, label(id), derivation)?);
        }
        Ok(assembly.finish(positives, negatives))
    }

    /// Every positive, and samples of the other examples.
    fn labels(&mut self, used: &HashSet<u32>) -> Result<BTreeMap<u32, Label>, Unusable> {
        let steps = &mut self.steps;
        let mut positives: HashSet<_> =
            used.iter().copied().filter(|&id| steps.queued.contains(id)).collect();
        let mut negatives = HashSet::new();
        for &id in &self.selections {
            let class = if used.contains(&id) { &mut positives } else { &mut negatives };
            class.extend(steps.source(id)?);
        }
        let untouched = |id: &u32| !positives.contains(id) && !negatives.contains(id);
        let classes = [
            (sample(steps.queued.iter().filter(untouched), UNSELECTED), Label::Unselected),
            (sample(negatives.difference(&positives).copied(), NEGATIVES), Label::Negative),
            (positives.into_iter().collect(), Label::Positive),
        ];
        Ok(classes.iter().flat_map(|(ids, label)| ids.iter().map(|&id| (id, *label))).collect())
    }
}
