//! E's `--training-examples`: selected clauses as they were queued, labelled by E itself.
//!
//! The proof beside them derives the positives only, so no derivation is taken from it.

use super::assembly::Assembly;
use super::outcome::remark;
use super::sample::Sample;
use super::{Format, Log, Unusable};
use crate::logic::Label;

/// The examples of one class.
struct Class {
    announced: usize,
    read: usize,
    sample: Sample,
}

struct Training([Class; 2]);

/// Starts at `Training examples: 25 positive, 96 negative`.
pub fn recognise(line: &[u8]) -> Option<Box<dyn Format>> {
    let counts = str::from_utf8(remark(line)?.strip_prefix(b"Training examples: ")?).ok()?;
    let (positives, negatives) = counts.strip_suffix(" negative")?.split_once(" positive, ")?;
    let class = |count: &str| {
        Some(Class { announced: count.parse().ok()?, read: 0, sample: Sample::new(50_000) })
    };
    Some(Box::new(Training([class(positives)?, class(negatives)?])))
}

impl Format for Training {
    fn line(&mut self, line: &[u8]) -> Result<(), Unusable> {
        for (class, tag) in self.0.iter_mut().zip([b"trainpos", b"trainneg"]) {
            if line.ends_with(tag) {
                class.sample.offer(class.read, line);
                class.read += 1;
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, mut assembly: Assembly) -> Result<Log, Unusable> {
        let [positives, negatives] = self.0.each_ref().map(|class| class.read);
        if self.0.iter().any(|class| class.read < class.announced) {
            return Err(Unusable::CutOff);
        }
        assembly.begin_with_problem()?;
        for (class, label) in self.0.into_iter().zip([Label::Positive, Label::Negative]) {
            for text in class.sample.into_texts().values() {
                assembly.add(text, label, None)?;
            }
        }
        Ok(assembly.finish(positives, negatives))
    }
}
