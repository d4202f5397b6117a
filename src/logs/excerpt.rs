//! The proofs that `termspace export` writes: TPTP clauses, each with its derivation facts and its label.

use std::io::{self, Write};

use super::assembly::{Assembly, with_statement};
use super::ledger::Ledger;
use super::text::{remark, role, says, statement};
use super::{Format, Log, Unusable};
use crate::logic::{Derivation, Label, Proof, Rule, show_clause};

const OPENING: &str = "termspace proof of problem ";
const CLOSING: &str = "end of proof";

/// In the order of [`Label::ALL`].
const LABELS: [&str; 4] = ["[context]).", "[unselected]).", "[negative]).", "[positive])."];

/// Writes `proof` of the problem with this key, in a form that [`read`](super::read) and `score` both take.
pub fn write(
    mut out: impl Write,
    Proof { search, labels }: &Proof,
    problem: u64,
) -> io::Result<()> {
    writeln!(out, "% {OPENING}{problem:016x}\n% begin problem")?;
    for number in 0..=search.len() {
        if number == search.initial {
            writeln!(out, "% end problem")?;
        }
        let Some(&label) = labels.get(number) else { break };
        let (facts, clause) =
            (search.facts(number), show_clause(&search.bank, search.clause(number)));
        let source = facts.derivation.map_or("unknown".into(), source);
        writeln!(
            out,
            "cnf({number}, {}, {clause}, {source}, {}",
            role(facts.goal),
            LABELS[label as usize]
        )?;
    }
    writeln!(out, "% {CLOSING}")
}

fn source(Derivation { rule, depth, size, simplifications, parents }: Derivation) -> String {
    let rule = match rule {
        Rule::Input => "input",
        Rule::Binary => "resolution",
        Rule::Unary => "factoring",
        Rule::Simplified => "copy",
        Rule::Other => "other",
    };
    let parents = Vec::from_iter(parents.iter().flatten().map(u32::to_string)).join(",");
    format!(
        "inference({rule}, [depth({depth}),size({size}),simplifications({simplifications})], [{parents}])"
    )
}

#[derive(Default)]
struct Excerpt {
    problem: u64,
    lines: Ledger,
    count: u32,
    initial: u32,
    complete: bool,
}

/// Starts at the line that names the problem.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    let key = str::from_utf8(remark(line)?.strip_prefix(OPENING.as_bytes())?).ok()?;
    Some(Box::new(Excerpt { problem: u64::from_str_radix(key, 16).ok()?, ..Excerpt::default() }))
}

impl Format for Excerpt {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        if statement(line).is_some() {
            if self.complete {
                return Err(Unusable::Unreadable("clauses follow the end of the proof".into()));
            }
            self.lines.put(self.count, line)?;
            self.count += 1;
        } else if says(line, "end problem") {
            self.initial = self.count;
        }
        self.complete |= says(line, CLOSING);
        Ok(())
    }

    fn finish(mut self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        if !self.complete {
            return Err(Unusable::CutOff);
        }
        let mut counts = [0; LABELS.len()];
        for number in 0..self.count {
            let line = self.lines.get(number)?;
            let label = LABELS.iter().position(|label| line.ends_with(label.as_bytes()));
            let label = label.ok_or(Unusable::Unreadable("a clause has no label".into()))?;
            let derivation = with_statement(&line, |statement| {
                if statement.name() != number.to_string() {
                    return Err(Unusable::Unreadable(format!("clause {number} is missing")));
                }
                let earlier = |name: &str| name.parse().ok().filter(|&parent| parent < number);
                Ok(statement.origin().map(|origin| origin.resolve(assembly.search(), earlier)))
            })?;
            assembly.add(&line, Label::ALL[label], derivation)?;
            counts[label] += 1;
            if number + 1 == self.initial {
                assembly.end_initial();
            }
        }
        let log =
            assembly.finish(counts[Label::Positive as usize], counts[Label::Negative as usize]);
        Ok(Log { problem: Some(self.problem), ..log })
    }
}
