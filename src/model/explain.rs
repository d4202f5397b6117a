//! Why a clause scores as it does: the measures that moved its score, and the stored examples like it.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::Serialize;

use super::curriculum::Curriculum;
use super::lesson::{LARGEST_CLAUSE, Lesson};
use super::{Map, Oracle, Scorer, Store};
use crate::abstraction::measure::names;
use crate::abstraction::{Abstraction, Abstractor, Extent, Top, show_abstraction};
use crate::logic::Search;

/// The most measures, and the most proofs of a cell, that are listed.
const MEASURES: usize = 8;
const SOURCES: usize = 3;

/// A measure that moved a score.
#[derive(Debug, Serialize)]
pub struct Influence {
    /// What it measures.
    pub measure: &'static str,
    /// The clause's cell. A share of 128 is the whole.
    pub cell: u8,
    /// What it adds to the score.
    pub effect: f32,
}

/// The stored examples that share a cell with a clause.
#[derive(Debug, Serialize)]
pub struct CellEvidence {
    /// The name of the abstraction.
    pub abstraction: String,
    /// What it keeps of the clause.
    pub cell: String,
    /// Examples that were in a proof.
    pub positives: u32,
    /// Examples that were not.
    pub negatives: u32,
    /// Where some of the positives came from.
    pub proofs: Vec<String>,
}

/// One clause's score, explained.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// As `score` gives it.
    pub score: f32,
    /// The map that answered.
    pub map: String,
    /// If that map is made of trees, the measures that mattered most.
    pub influences: Vec<Influence>,
    /// The abstraction of that map, if it has one, and then a few others.
    pub cells: Vec<CellEvidence>,
}

/// Explains the clauses of `search` that follow its initial ones.
pub fn explain(
    oracle: &Arc<Oracle>,
    store: Option<&Store>,
    search: &Search,
) -> anyhow::Result<Vec<Explanation>> {
    let (mut scorer, mut abstractor) = (Scorer::new(oracle.clone(), search), Abstractor::default());
    scorer.pass(search, 0..search.initial);
    let (mut explanations, mut askers) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for number in search.initial..search.len() {
        let (clause, mut scores) = (search.clause(number), Vec::new());
        scorer.score(search, number..number + 1, &mut scores);
        let (evidence, row) = scorer.last_measured();
        let mut abstractions =
            [Extent::Identity, Extent::Top(Top::Alternate, 2), Extent::Top(Top::Plain, 1)]
                .map(Abstraction::new)
                .to_vec();
        let mut influences = Vec::new();
        match oracle.map(evidence) {
            Some(Map::Counts(candidate, _)) => {
                abstractions.retain(|&other| other != candidate.abstraction);
                abstractions.insert(0, candidate.abstraction);
            }
            Some(Map::Trees(forest, extent)) => {
                let effect = extent.penalty([clause.len() as u32, search.bank.clause_size(clause)]);
                influences.extend((effect > 0.0).then_some(Influence {
                    measure: "larger than useful clauses are",
                    cell: 1,
                    effect,
                }));
                let all = names()
                    .iter()
                    .zip(row)
                    .zip(forest.contributions(row))
                    .filter(|&(_, gain)| gain != 0.0);
                influences.extend(all.map(|((measure, &cell), gain)| Influence {
                    measure,
                    cell,
                    effect: -gain,
                }));
                influences.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
                influences.truncate(MEASURES);
            }
            None => {}
        }
        abstractions.retain(|_| search.bank.clause_size(clause) <= LARGEST_CLAUSE);
        let cells = abstractions.into_iter().enumerate().map(|(position, abstraction)| {
            let cell = abstractor.load(&search.bank, clause).cell(abstraction);
            askers.entry((abstraction, cell)).or_default().push((explanations.len(), position));
            let cell = show_abstraction(&search.bank, clause, abstraction);
            CellEvidence {
                abstraction: abstraction.to_string(),
                cell,
                positives: 0,
                negatives: 0,
                proofs: Vec::new(),
            }
        });
        let explanation = Explanation {
            score: scores[0],
            map: oracle.name(evidence),
            influences,
            cells: cells.collect(),
        };
        explanations.push(explanation);
    }
    let Some(store) = store else { return Ok(explanations) };
    for (cell, Found { counts, sources }) in
        Curriculum::study(store, |curriculum| find(store, curriculum, &askers))?
    {
        for &(clause, position) in &askers[&cell] {
            let evidence = &mut explanations[clause].cells[position];
            [evidence.negatives, evidence.positives] = counts;
            evidence.proofs = sources.iter().map(|(_, source)| source.clone()).collect();
        }
    }
    Ok(explanations)
}

type Cell = (Abstraction, u64);

/// The stored examples of a cell.
#[derive(Default)]
struct Found {
    counts: [u32; 2],
    /// The digests and sources of some proofs that have a positive there.
    sources: Vec<(u64, String)>,
}

/// The examples in each of the `wanted` cells.
fn find<T: Sync>(
    store: &Store,
    curriculum: &Curriculum,
    wanted: &HashMap<Cell, T>,
) -> anyhow::Result<HashMap<Cell, Found>> {
    let abstractions = BTreeSet::from_iter(wanted.keys().map(|&(abstraction, _)| abstraction));
    let study = |problem: usize, lesson: Lesson| {
        let (mut abstractor, mut hits) = (Abstractor::default(), Vec::new());
        for (proof, number, positive) in lesson.examples() {
            let digest = curriculum.problems[problem][lesson.position(proof)];
            abstractor.load(&proof.search.bank, proof.search.clause(number));
            let cells =
                abstractions.iter().map(|&abstraction| (abstraction, abstractor.cell(abstraction)));
            hits.extend(
                cells.filter(|cell| wanted.contains_key(cell)).map(|cell| (cell, positive, digest)),
            );
        }
        hits
    };
    let mut found = HashMap::<_, Found>::new();
    Lesson::stream(store, &curriculum.problems, study, |_, hits| {
        for (cell, positive, digest) in hits {
            let Found { counts, sources } = found.entry(cell).or_default();
            counts[usize::from(positive)] += 1;
            if positive && sources.len() < SOURCES && sources.iter().all(|known| known.0 != digest)
            {
                sources.push((digest, String::new()));
            }
        }
    })?;
    for (digest, source) in found.values_mut().flat_map(|found| &mut found.sources) {
        *source = store.source(*digest)?;
    }
    Ok(found)
}
