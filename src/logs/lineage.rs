//! Follows the numbered steps of a log back to the clauses that they came from.
//!
//! Between an inference and the queue, a log may print a clause in many stages. They are folded into
//! one [`Derivation`], as a prover would report it. A premise counts only if it was printed before
//! the step that cites it, so every walk ends.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::Unusable;
use super::assembly::with_statement;
use super::ledger::Ledger;
use super::text::numbered;
use crate::logic::{Derivation, Rule, Search};
use crate::syntax::{excerpt, extent};

/// Puts a step's line into TPTP, with premises named `12` or `c_0_12`; `None` if it is malformed.
pub type Translate = fn(&str) -> Option<String>;

/// A set of step numbers, at little more than a bit for each.
#[derive(Default)]
pub struct Ids(BTreeMap<u32, u64>);

impl Ids {
    /// Adds `id`, and tells whether it is new.
    pub fn insert(&mut self, id: u32) -> bool {
        let (word, bit) = (self.0.entry(id / 64).or_default(), 1 << (id % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Whether `id` is in the set.
    pub fn contains(&self, id: u32) -> bool {
        self.0.get(&(id / 64)).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// The members, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|(&index, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * 64 + bit)
        })
    }
}

/// How a clause came about, with parents by step number.
#[derive(Clone, Copy, Default)]
pub struct Descent {
    rule: Rule,
    parents: [Option<u32>; 2],
    simplifications: u32,
    /// Equality resolutions that replaced the clause. E counts them towards depth and size.
    replacements: u32,
    /// The depth, if the log states it.
    depth: Option<u32>,
}

impl Descent {
    /// The derivation within `search`, where `number` finds a step's clause.
    pub fn resolve(&self, search: &Search, number: impl Fn(u32) -> Option<u32>) -> Derivation {
        let parents = self.parents.map(|parent| parent.and_then(&number));
        let (depth, size) = match self.rule {
            // The parts of a split clause start afresh.
            Rule::Other if self.parents[1].is_none() => (0, 0),
            rule => extent(rule, search, parents),
        };
        Derivation {
            rule: self.rule,
            depth: self.depth.unwrap_or(depth.saturating_add(self.replacements)),
            size: size.saturating_add(self.replacements),
            simplifications: self.simplifications,
            parents,
        }
    }
}

/// The steps of a search.
pub struct Lineage {
    /// Each step's line.
    pub lines: Ledger,
    /// The steps whose clause entered the queue.
    pub queued: Ids,
    /// The steps whose clause was selected.
    pub selected: Ids,
    translate: Translate,
    /// Steps that have been followed to their [`source`](Self::source).
    sources: HashMap<u32, Option<u32>>,
}

impl Lineage {
    /// For a log whose lines `translate` puts into TPTP.
    pub fn new(translate: Translate) -> Self {
        let (lines, queued, selected, sources) = Default::default();
        Self { lines, queued, selected, translate, sources }
    }

    /// The step as a TPTP statement.
    pub fn text(&mut self, id: u32) -> Result<Vec<u8>, Unusable> {
        let line = self.lines.get(id)?;
        let text = str::from_utf8(&line).ok().and_then(self.translate).map(String::into_bytes);
        text.ok_or_else(|| Unusable::Unreadable(format!("`{}` is no step", excerpt(&line))))
    }

    /// The step that `name` cites, if it was printed before step `id`.
    fn cited(&self, name: &str, id: u32) -> Option<u32> {
        let (premise, _) = numbered(name.trim_start_matches("c_0_").as_bytes())?;
        (self.lines.place(premise)? < self.lines.place(id)?).then_some(premise)
    }

    /// What the step's own line tells.
    fn step(&mut self, id: u32) -> Result<Option<Descent>, Unusable> {
        with_statement(&self.text(id)?, |statement| {
            Ok(statement.origin().map(|origin| Descent {
                rule: origin.rule,
                parents: origin.parents.map(|name| self.cited(name?, id)),
                simplifications: origin.simplifications,
                replacements: 0,
                depth: origin.depth,
            }))
        })
    }

    /// The step and all that it descends from.
    pub fn ancestors(&mut self, id: u32) -> Result<HashSet<u32>, Unusable> {
        let (mut found, mut pending) = (HashSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                with_statement(&self.text(id)?, |statement| {
                    pending.extend(statement.premises().filter_map(|name| self.cited(name, id)));
                    Ok(())
                })?;
            }
        }
        Ok(found)
    }

    /// The queued clause of which step `id` is a later stage. Failing that, a selected step stands
    /// for itself, and any other is no clause of the search.
    pub fn source(&mut self, id: u32) -> Result<Option<u32>, Unusable> {
        if let Some(&source) = self.sources.get(&id) {
            return Ok(source);
        }
        let mut stage = Some(id);
        while let Some(at) = stage.filter(|&at| !self.queued.contains(at)) {
            let step = self.step(at)?.filter(|step| step.rule == Rule::Simplified);
            stage = step.and_then(|step| step.parents[0]);
            // What is made of a selected clause is a new one, even if the log does not show it queued.
            stage = stage.filter(|&premise| !self.selected.contains(premise));
        }
        let source = stage.or(self.selected.contains(id).then_some(id));
        self.sources.insert(id, source);
        Ok(source)
    }

    /// The descent of these examples and of all their ancestors that are not `initial`; `None`
    /// unless the log tells every one.
    pub fn descents(
        &mut self,
        examples: &[u32],
        initial: impl Fn(u32) -> bool,
    ) -> Result<Option<HashMap<u32, Descent>>, Unusable> {
        let (mut found, mut pending) = (HashMap::new(), examples.to_vec());
        while let Some(id) = pending.pop() {
            if !initial(id) && !found.contains_key(&id) {
                let Some(descent) = self.descent(id)? else { return Ok(None) };
                pending.extend(descent.parents.iter().flatten());
                found.insert(id, descent);
            }
        }
        Ok(Some(found))
    }

    fn descent(&mut self, id: u32) -> Result<Option<Descent>, Unusable> {
        let (mut whole, mut stage) = (Descent::default(), id);
        loop {
            let Some(step) = self.step(stage)? else { return Ok(None) };
            let premise = step.parents[0];
            let selected = premise.is_some_and(|premise| self.selected.contains(premise));
            // Only selected clauses generate. An inference from any other clause replaces it.
            let replaces = u32::from(step.rule == Rule::Unary && !selected);
            whole.replacements += replaces;
            whole.simplifications =
                whole.simplifications.saturating_add(step.simplifications).saturating_add(replaces);
            whole.depth = whole.depth.or(step.depth);
            whole.rule = if replaces == 1 { Rule::Simplified } else { step.rule };
            match (whole.rule, step.parents) {
                (Rule::Simplified, [Some(premise), _])
                    if !selected && !self.queued.contains(premise) =>
                {
                    stage = premise;
                }
                (Rule::Simplified, [None, _]) | (Rule::Binary, [None, _] | [_, None]) => {
                    return Ok(None);
                }
                (_, premises) => {
                    for (parent, premise) in whole.parents.iter_mut().zip(premises) {
                        *parent = premise.map(|id| self.source(id)).transpose()?.flatten();
                    }
                    return Ok(Some(whole));
                }
            }
        }
    }
}
