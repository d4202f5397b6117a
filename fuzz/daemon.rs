//! Any bytes from a client are answered or refused, and any proof among them can be stored.
#![no_main]

use std::sync::Arc;

use termspace::daemon::{Host, answer};
use termspace::logic::Proof;
use termspace::model::{Oracle, ProblemKey, Record, Status};

struct Builtin;

impl Host for Builtin {
    fn oracle(&self) -> Arc<Oracle> {
        Arc::new(Oracle::new(Default::default(), true))
    }

    fn learns(&self) -> bool {
        true
    }

    fn learn(&self, proof: &Proof, _: Option<ProblemKey>) -> anyhow::Result<bool> {
        Record::new(proof, ProblemKey::of(proof)).unwrap();
        Ok(true)
    }

    fn status(&self) -> anyhow::Result<Status> {
        Ok(self.oracle().status((0, 0)))
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(answer(bytes, std::io::sink(), &Builtin)));
