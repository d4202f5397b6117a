//! E's `--training-examples`: selected clauses as they were queued, labelled by E itself.
//!
//! The proof beside them derives the positives only, so no derivation is taken from it.

use super::assembly::{Assembly, NEGATIVES};
use super::ledger::{Ledger, sample};
use super::text::remark;
use super::{Format, Log, Unusable};
use crate::logic::Label;

/// The examples of one class.
struct Class {
    announced: u32,
    read: u32,
    lines: Ledger,
}

struct Training([Class; 2]);

/// Starts at `Training examples: 25 positive, 96 negative`.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    let counts = str::from_utf8(remark(line)?.strip_prefix(b"Training examples: ")?).ok()?;
    let (positives, negatives) = counts.strip_suffix(" negative")?.split_once(" positive, ")?;
    let class = |count: &str| {
        Some(Class { announced: count.parse().ok()?, read: 0, lines: Ledger::default() })
    };
    let training = Training([class(positives)?, class(negatives)?]);
    // E 2.6 prints the line with zeros if it was not asked for examples.
    (training.0[0].announced > 0).then(|| Box::new(training) as _)
}

impl Format for Training {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        for (class, tag) in self.0.iter_mut().zip([b"trainpos", b"trainneg"]) {
            if line.ends_with(tag) && class.read < class.announced {
                class.lines.put(class.read, line)?;
                class.read += 1;
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        if self.0.iter().any(|class| class.read < class.announced) {
            return Err(Unusable::CutOff);
        }
        let [mut positives, mut negatives] = self.0;
        assembly.begin_with_problem()?;
        for number in 0..positives.read {
            assembly.add(&positives.lines.get(number)?, Label::Positive, None)?;
        }
        for number in sample(0..negatives.read, NEGATIVES) {
            assembly.add(&negatives.lines.get(number)?, Label::Negative, None)?;
        }
        Ok(assembly.finish(positives.read as usize, negatives.read as usize))
    }
}
