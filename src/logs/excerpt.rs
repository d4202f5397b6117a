//! The proofs that `termspace export` writes: TPTP clauses, each with its derivation facts and its label.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;

use super::assembly::{Assembly, with_statement};
use super::ledger::Ledger;
use super::text::{remark, role, says, statement};
use super::{Format, Log, Unusable};
use crate::logic::{Derivation, Label, Proof, Rule, show_clause};

const OPENING: &str = "termspace proof of problem ";
/// The seal is the proof's digest, crossed with a hash of its lines. So the proof keeps its digest unless it is edited.
const CLOSING: &str = "end of proof, seal ";

/// The numbers by which a store knows a proof.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity {
    /// The key of its problem.
    pub problem: u64,
    /// Its own.
    pub digest: u64,
}

/// In the order of [`Label::ALL`].
const LABELS: [&str; 4] = ["[context]).", "[unselected]).", "[negative]).", "[positive])."];

/// Writes `proof` in a form that [`read`](super::read) and `score` both take.
pub fn write(
    mut out: impl Write,
    Proof { search, labels }: &Proof,
    Identity { problem, digest }: Identity,
) -> io::Result<()> {
    writeln!(out, "% {OPENING}{problem:016x}\n% begin problem")?;
    let mut hash = Xxh3::new();
    for number in 0..=search.len() {
        if number == search.initial {
            writeln!(out, "% end problem")?;
        }
        let Some(&label) = labels.get(number) else { break };
        let (facts, clause) =
            (search.facts(number), show_clause(&search.bank, search.clause(number)));
        let source = facts.derivation.map_or("unknown".into(), source);
        let line = format!(
            "cnf({number}, {}, {clause}, {source}, {}",
            role(facts.goal),
            LABELS[label as usize]
        );
        hash.update(line.as_bytes());
        writeln!(out, "{line}")?;
    }
    writeln!(out, "% {CLOSING}{:016x}", digest ^ hash.digest())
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
    seal: Option<u64>,
}

fn number_after(line: &[u8], words: &str) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(remark(line)?.strip_prefix(words.as_bytes())?).ok()?, 16)
        .ok()
}

/// Starts at the line that names the problem.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    Some(Box::new(Excerpt { problem: number_after(line, OPENING)?, ..Excerpt::default() }))
}

impl Format for Excerpt {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        if statement(line).is_some() {
            if self.seal.is_some() {
                return Err(Unusable::Unreadable("clauses follow the end of the proof".into()));
            }
            self.lines.put(self.count, line)?;
            self.count += 1;
        } else if says(line, "end problem") {
            self.initial = self.count;
        }
        self.seal = self.seal.or(number_after(line, CLOSING));
        Ok(())
    }

    fn finish(mut self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        let seal = self.seal.ok_or(Unusable::CutOff)?;
        let (mut counts, mut hash) = ([0; LABELS.len()], Xxh3::new());
        for number in 0..self.count {
            let line = self.lines.get(number)?;
            hash.update(&line);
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
        Ok(Log {
            identity: Some(Identity { problem: self.problem, digest: seal ^ hash.digest() }),
            ..log
        })
    }
}
