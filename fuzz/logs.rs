//! Any bytes are refused as a log, or give a proof that can be stored, exported and read again.
#![no_main]

use termspace::logs;
use termspace::model::{ProblemKey, Record};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(log) = logs::read(text, None) else { return };
    Record::new(&log.proof, ProblemKey::of(&log.proof)).unwrap();
    let mut exported = Vec::new();
    logs::write(&mut exported, &log.proof, Default::default()).unwrap();
    assert_eq!(logs::read(&exported[..], None).unwrap().proof.labels, log.proof.labels);
});
