//! SPASS with `-DocProof`: its input clauses, its given clauses, and a proof with the same numbers.
//!
//! It does not say which clauses are the goal, and it derives a given clause from others that only
//! the proof shows. So neither goal nor derivation is taken.

use hashbrown::HashSet;

use super::assembly::Assembly;
use super::text::{disjunction, numbered};
use super::trace::Trace;
use super::{Format, Log, Unusable};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Input,
    Search,
    Proof,
    Done,
}

struct Spass {
    trace: Trace,
    stage: Stage,
    used: HashSet<u32>,
}

/// Starts at the banner.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    line.starts_with(b"--------------------------SPASS-START").then(|| {
        Box::new(Spass { trace: Trace::new(translate), stage: Stage::Input, used: HashSet::new() })
            as _
    })
}

impl Format for Spass {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        let given = line.strip_prefix(b"Given clause: ");
        let step = given.unwrap_or(line);
        let id = numbered(step).filter(|(_, rest)| rest.starts_with(b"[")).map(|(id, _)| id);
        match (self.stage, id) {
            (Stage::Done, _) => {}
            (_, Some(id)) if given.is_some() => self.trace.select(id, step)?,
            (Stage::Input, Some(id)) => self.trace.queue(id, step)?,
            (Stage::Proof, Some(id)) => {
                self.trace.steps.lines.put(id, step)?;
                self.used.insert(id);
            }
            _ if line.starts_with(b"Processed Problem") => self.stage = Stage::Search,
            _ if line.starts_with(b"Here is a proof") => self.stage = Stage::Proof,
            (Stage::Proof, _) if line.starts_with(b"Formulae used") => self.stage = Stage::Done,
            _ => {}
        }
        Ok(())
    }

    fn finish(self: Box<Self>, assembly: Assembly) -> Result<Log, Unusable> {
        match self.stage {
            Stage::Done => self.trace.finish(&self.used, assembly),
            _ => Err(Unusable::CutOff),
        }
    }
}

/// From `16[0:Res:1.0,14.0] sort(u) || p(u,v)* -> equal(f(u),v)**.`
fn translate(step: &str) -> Option<String> {
    let mut spelled = String::new();
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    for piece in step.split_once(']')?.1.strip_suffix('.')?.split_inclusive(|c| !in_word(c)) {
        let word = piece.trim_end_matches(|c| !in_word(c));
        spelled += &spell(word);
        spelled += piece[word.len()..].trim_matches(['*', '+', '|']);
    }
    let (negative, positive) = spelled.split_once("->")?;
    let sides = [(false, negative), (true, positive)].into_iter();
    let literals = sides.flat_map(|(sign, atoms)| atoms.split_whitespace().map(move |a| (sign, a)));
    Some(format!("cnf(step,plain,{}).", disjunction(literals)))
}

/// Variables are `u` to `z`, `x1`, `x2` and so on, or the same in capitals. SPASS renames any symbol
/// that looks like one, and has symbols that start with a capital.
fn spell(word: &str) -> String {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    match (word.as_bytes(), letters) {
        ([b'u'..=b'z' | b'U'..=b'Z'], _) | (_, "x" | "X") => word.to_uppercase(),
        ([b'A'..=b'Z' | b'_', ..], _) => format!("'{word}'"),
        _ => word.into(),
    }
}
