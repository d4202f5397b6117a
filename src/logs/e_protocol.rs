//! E's full protocol (`-l6`), in TSTP or PCL: every step, with tags for queueing and selection.
//!
//! The proof is the step tagged `proof` and its ancestors. Clausification comes before the first
//! queued clause, and is passed over.

use super::assembly::Assembly;
use super::text::{disjunction, numbered, remark, role, split_outside, statement};
use super::trace::Trace;
use super::{Format, Log, Unusable};

struct Protocol {
    trace: Trace,
    proof: Option<u32>,
}

impl Default for Protocol {
    fn default() -> Self {
        Self { trace: Trace::new(translate), proof: None }
    }
}

/// Starts at the first step tagged `eval`.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    (tag(line)? == b"eval" && id(line).is_some()).then(|| Box::new(Protocol::default()) as _)
}

/// Whether E begins a search here. Under a schedule, the searches before it have failed.
pub fn starts_search(line: &[u8]) -> bool {
    remark(line) == Some(b"Initializing proof state")
}

fn id(line: &[u8]) -> Option<u32> {
    match statement(line) {
        Some(name) => numbered(name.strip_prefix(b"c_0_")?),
        None => numbered(line).filter(|(_, rest)| rest.starts_with(b" : ")),
    }
    .map(|(id, _)| id)
}

fn tag(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_suffix(b"']).").or(line.strip_suffix(b"'"))?;
    rest.rsplit(|&byte| byte == b'\'').next()
}

impl Format for Protocol {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        if self.proof.is_some() {
            return Ok(());
        }
        if starts_search(line) {
            *self = Self::default();
        }
        let Some(id) = id(line) else { return Ok(()) };
        match tag(line) {
            Some(b"eval" | b"move_eval") => self.trace.queue(id, line),
            Some(b"new_given") => self.trace.select(id, line),
            tag => {
                self.proof = (tag == Some(b"proof")).then_some(id);
                self.trace.steps.lines.put(id, line)
            }
        }
    }

    fn finish(mut self: Box<Self>, assembly: Assembly) -> Result<Log, Unusable> {
        let used = self.trace.steps.ancestors(self.proof.ok_or(Unusable::CutOff)?)?;
        self.trace.finish(&used, assembly)
    }
}

fn translate(line: &str) -> Option<String> {
    if statement(line.as_bytes()).is_none() {
        return translate_pcl(line);
    }
    // Clauses of a `cnf` problem cite parents such as `c_0_-9223372036854775797`, which is no name.
    Some(line.replace("c_0_-", "input_"))
}

/// From `30 : neg:[++p(X1),--equal(X1, a)] : rw(25,24) : 'tag'`.
fn translate_pcl(line: &str) -> Option<String> {
    let line = if line.ends_with('\'') { line.rsplit_once(" : ")?.0 } else { line };
    let (rest, justification) = line.split_once(" : ")?.1.rsplit_once(" : ")?;
    let (kind, formula) = rest.split_once(':')?;
    let clause = match formula.strip_prefix('[') {
        Some(literals) => {
            let signed = split_outside(literals.strip_suffix(']')?, ',')
                .map(|literal| Some((literal.starts_with("++"), literal.get(2..)?)));
            disjunction(signed.collect::<Option<Vec<_>>>()?.into_iter())
        }
        // The definition of a split. It is cited, but never queued.
        None => "$true".into(),
    };
    let mut source = String::new();
    for piece in justification.split_inclusive(['(', ',', ')']) {
        match piece.strip_suffix('(') {
            Some(rule) => source += &format!("inference({rule},[],["),
            None => source += &piece.replace(')', "])"),
        }
    }
    Some(format!("cnf(step,{},{clause},{source}).", role(kind.contains("neg"))))
}
