//! Many clients, new symbols in every search, and learning all the while. `TERMSPACE_CLAUSES` is how many
//! clauses are scored, one search in `TERMSPACE_PROOF_EVERY` ends in a proof, and a client waits
//! `TERMSPACE_PAUSE_MS` after each batch, which leaves the learner time for more refits.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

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
    let pause = Duration::from_millis(amount("TERMSPACE_PAUSE_MS", 0) as u64);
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
        std::thread::sleep(pause);
    }
    if proves {
        assert!(client.report((0..200).collect(), used).unwrap());
    }
}

/// The most memory that the daemon and its refits had in a stretch of time, in MiB.
#[derive(Default)]
struct Peaks {
    daemon: u64,
    refit: u64,
    refits: BTreeSet<u32>,
}

impl Peaks {
    /// Watches `daemon` until the stretch is `over`.
    fn until(name: &str, daemon: &Served, mut over: impl FnMut() -> bool) -> Self {
        let mut peaks = Self::default();
        loop {
            peaks.daemon = peaks.daemon.max(daemon.memory("VmRSS"));
            if let Some(refit) = daemon.refit() {
                peaks.refit = peaks.refit.max(memory(refit, "VmHWM").unwrap_or(0));
                peaks.refits.insert(refit);
            }
            if over() {
                let (Self { daemon, refit, .. }, refits) = (&peaks, peaks.refits.len());
                println!(
                    "{name}: the daemon up to {daemon} MiB, and {refits} refits up to {refit} MiB"
                );
                assert!(*refit < 768);
                return peaks;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

#[test]
fn every_answer_comes_and_is_right_while_the_daemon_learns() {
    let (scratch, proof_every) = (Scratch::new(), amount("TERMSPACE_PROOF_EVERY", 4));
    let mut daemon = Served::start(&scratch.model("model", 0..30), &[]);
    let (searches, next) =
        (amount("TERMSPACE_CLAUSES", 500_000) / (BATCHES * BATCH), AtomicUsize::new(0));

    let start = std::sync::Barrier::new(CLIENTS);
    let tenths = std::thread::scope(|scope| {
        let client = || {
            let mut client = daemon.client();
            start.wait();
            for number in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&number| number < searches)
            {
                search(&mut client, number, number.is_multiple_of(proof_every));
                // Most provers hang up after a search.
                if number % 4 > 0 {
                    client = daemon.client();
                }
            }
        };
        let clients = [(); CLIENTS].map(|()| scope.spawn(client));
        let tenth = |tenth: usize| {
            // Each client takes its next search when it has finished one.
            let finished = || next.load(Ordering::Relaxed).saturating_sub(CLIENTS);
            Peaks::until(&format!("tenth {tenth}"), &daemon, || {
                finished() * 10 >= searches * tenth
                    || clients.iter().all(|client| client.is_finished())
            })
        };
        Vec::from_iter((1..=10).map(tenth))
    });

    let [first, last] = [&tenths[..5], &tenths[5..]]
        .map(|half| half.iter().map(|peaks| peaks.daemon).max().unwrap());
    assert!(last <= first + 48, "the daemon grew from {first} to {last} MiB");
    let status = daemon.client().status().unwrap();
    assert_eq!(status.proofs as usize, 30 + searches.div_ceil(proof_every));
    assert_eq!(status.live.unwrap().clauses as usize, searches * (2 + BATCHES * BATCH));
    let model = Model::open(&scratch.path("model")).unwrap();
    let generation = model.store().unwrap().generation().unwrap();
    let deadline = Instant::now() + Duration::from_secs(600);
    Peaks::until("learning the rest", &daemon, || {
        assert!(Instant::now() < deadline, "the daemon has not learned");
        daemon.refit().is_none() && model.saved_snapshot().generation == generation
    });
    let before = unseen_scores(&scratch.model("before", 0..30));
    assert_ne!(daemon.text(&Made::new(100).text()), before);
    println!(
        "at rest: {} MiB; the daemon never had more than {} MiB",
        daemon.memory("VmRSS"),
        daemon.memory("VmHWM")
    );
    signal(&daemon.child, Signal::TERM);
    assert_eq!(daemon.child.wait().unwrap().code(), Some(0));
}
