//! Why a log teaches nothing, and the lines in which provers say how a search ended.

use std::io;

use memchr::memmem;

use super::text::{remark, says};
use crate::syntax;

/// Why nothing can be learned from a log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    /// The prover ran out of time, or of another resource.
    #[error("time-out: the prover reached a limit before it found a proof")]
    TimeOut,
    /// The prover ran out of clauses.
    #[error("saturation: the search ended without a proof")]
    Saturation,
    /// The prover stopped for a reason of its own.
    #[error("the prover gave up without a proof")]
    GaveUp,
    /// The log stops before its proof or its examples are complete.
    #[error("cut off: the log ends before its proof or its examples do")]
    CutOff,
    /// The prover claims a proof, and was not asked to print it in a form that can be read.
    #[error("the log reports a proof but does not print it in a known form")]
    ProofNotShown,
    /// The input failed, or holds what its prover never prints.
    #[error("unreadable: {0}")]
    Unreadable(String),
    /// This part of the log is beyond the reader's bounds on memory.
    #[error("too large: {0} is beyond the limit on memory")]
    TooLarge(&'static str),
    /// No format recognises any line.
    #[error("no known kind of proof log")]
    UnknownKind,
}

impl From<io::Error> for Unusable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutOff,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl From<syntax::Error> for Unusable {
    fn from(error: syntax::Error) -> Self {
        Self::Unreadable(error.message)
    }
}

/// What the prover last said of its result.
#[derive(Debug, Default)]
pub struct Outcome {
    said: Option<Unusable>,
    printing: bool,
    refutations: u32,
}

impl Outcome {
    /// Notes the line if it states a result. Fails at a second proof, which would be taken for part of the first.
    pub fn watch(&mut self, line: &[u8]) -> Result<(), Unusable> {
        let by_spass = line.starts_with(b"Here is a proof");
        if by_spass || says(line, "SZS output start") {
            let names = |kind: &str| memmem::find(line, kind.as_bytes()).is_some();
            self.printing = true;
            self.refutations += u32::from(by_spass || names("Refutation") || names("start Proof"));
            if self.refutations > 1 {
                return Err(Unusable::Unreadable(
                    "it holds several runs; give each a file of its own".into(),
                ));
            }
        }
        self.note_result(line);
        Ok(())
    }

    fn note_result(&mut self, line: &[u8]) {
        let Some(text) = remark(line).or_else(|| line.strip_prefix(b"SPASS ")) else { return };
        let leads: [&[u8]; 3] = [b"SZS status ", b"Termination reason: ", b"beiseite: "];
        let Some(result) = leads.iter().find_map(|lead| text.strip_prefix(*lead)) else { return };
        let mut words = result.split(|byte| !byte.is_ascii_alphabetic());
        self.said = Some(match (words.next().unwrap_or_default(), words.next()) {
            (b"Refutation", Some(b"not")) => Unusable::GaveUp,
            (b"Theorem" | b"Unsatisfiable" | b"ContradictoryAxioms", _)
            | (b"Refutation" | b"Proof", _) => Unusable::ProofNotShown,
            (b"Satisfiable" | b"CounterSatisfiable" | b"Completion", _) => Unusable::Saturation,
            (b"ResourceOut" | b"Timeout" | b"MemoryOut" | b"Ran" | b"Maximal", _)
            | (_, Some(b"limit")) => Unusable::TimeOut,
            _ => Unusable::GaveUp,
        });
    }

    /// The prover's own account of a missing proof, or else `why`.
    pub fn explain(self, why: Unusable) -> Unusable {
        match (self.said, why) {
            (Some(Unusable::ProofNotShown), why @ Unusable::CutOff) if self.printing => why,
            (Some(said), Unusable::CutOff | Unusable::UnknownKind) => said,
            (_, why) => why,
        }
    }
}
