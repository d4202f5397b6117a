//! Vampire: the `[SA]` lines of its search, and its proof in native or TPTP syntax.
//!
//! The two are matched by clause number. Examples come from the search lines alone, since the proof
//! tells more about the positives than is known of the others. With no search lines, the clauses of
//! a native proof are positives.

use hashbrown::HashSet;

use super::assembly::Assembly;
use super::ledger::Ledger;
use super::text::{numbered, role, says, statement};
use super::trace::Trace;
use super::{Format, Log, Unusable};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Search,
    Proof,
    Done,
}

struct Vampire {
    trace: Trace,
    stage: Stage,
    searched: bool,
    used: HashSet<u32>,
    proof: Ledger,
}

impl Vampire {
    fn new(stage: Stage) -> Self {
        let (used, proof) = Default::default();
        Self { trace: Trace::new(translate), stage, searched: false, used, proof }
    }
}

/// Starts at an active, passive or new clause, or at an input formula of a native proof.
pub(super) fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    let stage = match search_line(line) {
        Some(_) => Stage::Search,
        None if id(line).is_some() && memchr::memmem::find(line, b" [input").is_some() => {
            Stage::Proof
        }
        None => return None,
    };
    Some(Box::new(Vampire::new(stage)))
}

fn id(step: &[u8]) -> Option<u32> {
    numbered(step).filter(|(_, rest)| rest.starts_with(b". ")).map(|(id, _)| id)
}

/// The number of the step that a line of a proof starts, in native or TPTP syntax.
pub fn proof_step(line: &[u8]) -> Option<u32> {
    id(line).or_else(|| Some(numbered(statement(line)?.strip_prefix(b"f")?)?.0))
}

/// What happens to a clause, its number, and its step.
pub fn search_line(line: &[u8]) -> Option<(&'static str, u32, &[u8])> {
    let rest = line.strip_prefix(b"[SA] ")?;
    ["active", "passive", "new"].into_iter().find_map(|event| {
        let step = rest.strip_prefix(event.as_bytes())?.strip_prefix(b": ")?;
        Some((event, id(step)?, step))
    })
}

impl Format for Vampire {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        match (self.stage, search_line(line)) {
            (Stage::Search, Some(("active", id, step))) => {
                self.searched = true;
                self.trace.select(id, step)?;
            }
            (Stage::Search, Some(("passive", id, step))) => self.trace.queue(id, step)?,
            (Stage::Search, Some((_, id, step))) => self.trace.steps.lines.put(id, step)?,
            (Stage::Search, _) if says(line, "SZS output start Proof") => self.stage = Stage::Proof,
            // A strategy of a portfolio has failed, and the next numbers its clauses anew.
            (Stage::Search, _) if says(line, "Termination reason") => {
                *self = Self::new(Stage::Search)
            }
            (Stage::Proof, _) if says(line, "SZS output end") => self.stage = Stage::Done,
            (Stage::Proof, _) => {
                if let Some(id) = proof_step(line) {
                    self.proof.put(id, line)?;
                    self.used.insert(id);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        if self.stage != Stage::Done {
            return Err(Unusable::CutOff);
        }
        if self.searched {
            return self.trace.finish(&self.used, assembly);
        }
        assembly.begin_with_problem()?;
        let mut ids: Vec<_> = self.used.into_iter().collect();
        ids.sort_unstable();
        let mut positives = 0;
        for id in ids {
            let text = str::from_utf8(&self.proof.get(id)?).ok().and_then(translate);
            match assembly.add_step(text.unwrap_or_default().as_bytes()) {
                // AVATAR's own steps, such as `1 | ~2`, are no TPTP and no clauses of the search.
                Err(Unusable::Unreadable(_)) => {}
                added => positives += usize::from(added?),
            }
        }
        Ok(assembly.finish(positives, 0))
    }
}

/// TPTP from `76. ![X0:$i]: p(X0) | q <- (~1, 4) [resolution 75,3] {a:1,w:5,goal:1}`.
pub fn translate(step: &str) -> Option<String> {
    let (step, extras) = match step.strip_suffix('}') {
        Some(step) => step.rsplit_once(" {")?,
        None => (step, ""),
    };
    let extra = |key| extras.split(',').find_map(|pair: &str| pair.strip_prefix(key));
    let (id, step) = step.split_once(". ")?;
    let (formula, inference) = step.strip_suffix(']')?.rsplit_once(" [")?;
    let is_split = |c: char| c.is_ascii_digit() || "~, )".contains(c);
    let unconditional = formula.rsplit_once(" <- (").filter(|(_, rest)| rest.chars().all(is_split));
    let formula = unconditional.map_or(formula, |(formula, _)| formula);

    let is_list = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == ',');
    let cited = inference.rsplit_once(' ').filter(|(_, last)| is_list(last));
    let (rule, premises) = cited.unwrap_or((inference, ""));
    let rule =
        if rule.starts_with("input") { "input".into() } else { rule.replace([' ', '\''], "_") };
    // Only `--proof_extra` marks every clause that descends from the goal.
    let role = match inference.starts_with("input(conjecture") {
        true => "conjecture",
        false => role(extra("goal:") == Some("1")),
    };
    let depth = extra("a:").map_or(String::new(), |age| format!("depth({age})"));
    Some(format!("tff({id},{role},{formula},inference('{rule}',[{depth}],[{premises}]))."))
}
