//! What is learned from each kind of log.

use termspace::logic::Label;
use termspace::logs::{Unusable, read};

const TRAINING: &[u8] = include_bytes!("../fixtures/logs/e26-training.log");

#[test]
fn training_examples_follow_the_initial_clauses_that_the_user_gives() {
    let log = read(TRAINING, Some(b"cnf(a, axiom, p).")).unwrap();

    assert_eq!(log.proof.search.initial, 1);
    assert_eq!(log.proof.count(Label::Positive), log.positives);
    assert!(log.positives > 0 && log.negatives > 0);
}

#[test]
fn a_log_that_lacks_announced_examples_is_cut_off() {
    assert_eq!(read(&TRAINING[..TRAINING.len() - 60], None).unwrap_err(), Unusable::CutOff);
}
