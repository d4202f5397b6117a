//! Many clients, new symbols in every search, and learning all the while. `TERMSPACE_CLAUSES` is how many
//! clauses are scored, and one search in `TERMSPACE_PROOF_EVERY` ends in a proof.

mod common;

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use common::*;
use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use termspace::daemon::Client;
use termspace::model::Model;

const CLIENTS: usize = 64;
const BATCHES: usize = 50;
const BATCH: usize = 100;

/// Each batch ends with the search's first clause again, which must score as it did, whatever has been learned since.
fn search(client: &mut Client, number: usize, proves: bool) {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(number as u64);
    let problem = format!(
        "cnf(goal,negated_conjecture,~p{number}(c{number}_0)). cnf(axiom,axiom,p{number}(f{number}(X,Y)))."
    );
    assert_eq!(client.begin(&problem).unwrap().len(), 2);
    let (mut first, mut first_score, mut used) = (String::new(), None, vec![0, 1]);
    for batch in 0..BATCHES {
        let mut text = String::new();
        for clause in (2 + batch * BATCH..).take(BATCH - 1) {
            let [a, b, c] = [(); 3].map(|()| random.random_range(0..30));
            let literals =
                format!("p{number}(f{number}(c{number}_{a},g{number}_{b}(X)))|~q{number}_{c}(X)");
            writeln!(text, "cnf(c{clause},plain,{literals},inference(spm,[],[goal,axiom])).")
                .unwrap();
            used.extend((a == 0 && b < 4).then_some(clause as u32));
            if first.is_empty() {
                first = text.clone();
            }
        }
        let scores = client.score(&(text + &first)).unwrap();
        assert!(scores.len() == BATCH && scores.iter().all(|score| score.is_finite()));
        assert_eq!(scores[BATCH - 1], *first_score.get_or_insert(scores[0]));
    }
    if proves {
        assert!(client.report((0..200).collect(), used).unwrap());
    }
}

#[test]
fn every_answer_comes_and_is_right_while_the_daemon_learns() {
    let (scratch, proof_every) = (Scratch::new(), amount("TERMSPACE_PROOF_EVERY", 4));
    let mut daemon = Served::start(&scratch.model("model", 0..30), &[]);
    let (searches, next) =
        (amount("TERMSPACE_CLAUSES", 500_000) / (BATCHES * BATCH), AtomicUsize::new(0));

    std::thread::scope(|scope| {
        for _ in 0..CLIENTS {
            scope.spawn(|| {
                let mut client = daemon.client();
                for number in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|&number| number < searches)
                {
                    search(&mut client, number, number.is_multiple_of(proof_every));
                    if (number + 1).is_multiple_of(searches / 10) {
                        let (now, peak) = (daemon.memory("VmRSS"), daemon.memory("VmHWM"));
                        println!(
                            "{} clauses: {now} MiB, at most {peak} MiB",
                            (number + 1) * BATCHES * BATCH
                        );
                    }
                }
            });
        }
    });

    let status = daemon.client().status().unwrap();
    assert_eq!(status.proofs as usize, 30 + searches.div_ceil(proof_every));
    assert_eq!(status.live.unwrap().clauses as usize, searches * (2 + BATCHES * BATCH));
    let model = Model::open(&scratch.path("model")).unwrap();
    let generation = model.store().unwrap().generation().unwrap();
    eventually("the daemon has learned", || {
        std::thread::sleep(std::time::Duration::from_millis(200));
        model.saved_snapshot().generation == generation
    });
    let before = unseen_scores(&scratch.model("before", 0..30));
    assert_ne!(daemon.text(&Made::new(100).text()), before);
    println!("at rest: {} MiB, at most {} MiB", daemon.memory("VmRSS"), daemon.memory("VmHWM"));
    signal(&daemon.child, Signal::TERM);
    assert_eq!(daemon.child.wait().unwrap().code(), Some(0));
}
