//! Each thing that can grow, at a usual size and at ten times that.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use termspace::clock;
use termspace::logic::{Label, Proof, Search};
use termspace::model::{Model, ProblemKey, Record};

use crate::socket::{Served, attached, latency, search};
use crate::{Text, in_turns, termspace};

/// Examples in a proof, on average, of the stores that are made here.
const EXAMPLES: u64 = 250;

fn row(what: &str, sizes: [usize; 2], mut measure: impl FnMut(usize) -> Result<f64>) -> Result<()> {
    let [small, large] = [measure(sizes[0])?, measure(sizes[1])?];
    println!("{what:<52} {:>8} {small:>9.2} {:>8} {large:>9.2}", sizes[0], sizes[1]);
    Ok(())
}

/// CPU seconds and peak megabytes of a command.
fn cost(command: &mut Command) -> Result<[f64; 2]> {
    let spent = clock::children();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // The peak that `wait4` gives is at least that of the parent, so it is read while the child lives.
    let peak = || {
        std::thread::sleep(Duration::from_millis(2));
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    let kilobytes = std::iter::from_fn(peak).last().unwrap_or(0.0);
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok([(clock::children() - spent).as_secs_f64(), kilobytes / 1024.0])
}

/// `proof` with half of its symbols renamed for `copy`, so that it is a new problem in a known field.
fn disguised(proof: &Proof, copy: u64) -> Proof {
    let (old, mut search, mut terms) = (&proof.search, Search::default(), Vec::new());
    let renumber =
        |terms: &[_], term: termspace::logic::Term| term.index().map_or(term, |index| terms[index]);
    for (term, symbol) in
        old.bank.terms_from(0).filter_map(|term| Some((term, old.bank.symbol(term)?)))
    {
        let name = old.bank.signature.name(symbol);
        let name = if old.bank.signature.hash(symbol).is_multiple_of(2) {
            name.into()
        } else {
            format!("{name}_{copy}")
        };
        let arguments: Vec<_> =
            old.bank.arguments(term).iter().map(|&argument| renumber(&terms, argument)).collect();
        let symbol = search.bank.signature.intern(&name, arguments.len());
        terms.push(search.bank.apply(symbol, &arguments));
    }
    for number in 0..old.len() {
        let mut clause = old.clause(number).to_vec();
        for literal in &mut clause {
            (literal.left, literal.right) = (
                renumber(&terms, literal.left),
                literal.right.map(|right| renumber(&terms, right)),
            );
        }
        search.push(&clause, *old.facts(number));
    }
    search.initial = old.initial;
    Proof { search, labels: proof.labels.clone() }
}

fn scoring(model: &Path, text: &Text) -> Result<()> {
    let daemon = Served::start(model, true)?;
    let each = |count: usize, request: &[u8]| {
        let [seconds] = in_turns(|_| daemon.cpu_seconds(|| daemon.exchange(request)))?;
        Ok(seconds * 1e6 / count as f64)
    };
    let all = text.parts.concat();
    let clauses = |count| {
        all.split_inclusive(|&byte| byte == b'\n')
            .cycle()
            .take(count)
            .flatten()
            .copied()
            .collect::<Vec<_>>()
    };
    row("clauses in a search: microseconds each", [100_000, 1_000_000], |count| {
        each(count, &search(&text.problems[0], &clauses(count)))
    })?;
    row("initial clauses: microseconds each", [10_000, 100_000], |count| {
        each(count, &search(&clauses(count), &clauses(1)))
    })?;
    row("symbols in a clause: microseconds each", [20_000, 200_000], |size| {
        each(
            size,
            format!("cnf(deep, axiom, p({}a{})).", "f(X,".repeat(size / 2), ")".repeat(size / 2))
                .as_bytes(),
        )
    })?;
    row("provers at once: microseconds a batch of one", [6, 64], |provers| {
        let prove = || {
            let (mut client, clauses) = attached(&daemon, text)?;
            clauses.iter().cycle().take(2000).try_for_each(|clause| client.score(clause).map(drop))
        };
        let all = || {
            std::thread::scope(|scope| {
                let threads: Vec<_> = (0..provers).map(|_| scope.spawn(prove)).collect();
                threads
                    .into_iter()
                    .try_for_each(|thread| thread.join().expect("a client does not panic"))
            })
        };
        Ok(daemon.cpu_seconds(all)? * 1e6 / (provers * 2000) as f64)
    })
}

fn learning(model: &Path, text: &Text) -> Result<()> {
    let (source, folder) = (Model::open(model)?.store()?, tempfile::tempdir()?);
    let digests: Vec<u64> = source.catalogue()?.into_values().flatten().collect();
    let (grown, log) = (
        folder.path().join("model"),
        concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/logs/e26-tstp.log"),
    );
    let (mut store, mut proofs, mut examples, mut figures) =
        (Model::create(&grown)?.store()?, 0, 0, Vec::new());
    let query = folder.path().join("clause.p");
    fs::write(&query, text.parts[0].split(|&byte| byte == b'\n').next().unwrap_or_default())?;
    let sizes = [2000, 20_000];
    let mut candidates = digests.iter().cycle();
    for size in sizes {
        let mut adding = Duration::ZERO;
        while proofs < size as u64
            && let Some(&digest) = candidates.next()
        {
            let proof = source.proof(digest)?;
            let own = (proof.labels.len() - proof.count(Label::Context)) as u64;
            if own >= EXAMPLES || examples + own >= (proofs + 1) * EXAMPLES {
                let (proof, start) = (disguised(&proof, proofs / 1000), Instant::now());
                store.add(
                    &Record::new(&proof, ProblemKey(termspace::logic::mix(0, proofs)))?,
                    "copy",
                )?;
                (proofs, examples) = (proofs + 1, examples + own);
                adding += if proofs + 500 > size as u64 { start.elapsed() } else { Duration::ZERO };
            }
        }
        let run = |name: &str, file: &[&Path]| {
            cost(termspace(name).args(file).arg("--model").arg(&grown))
        };
        let [learn, memory] = run("learn", &[log.as_ref()])?;
        let [status, explain] = [run("status", &[])?[0], run("explain", &[&query])?[0]];
        figures.push([
            examples as f64 / 1e6,
            adding.as_secs_f64() * 2.0,
            learn,
            memory,
            status * 1e3,
            explain,
        ]);
    }
    let names = [
        "millions of examples",
        "ms to store one more",
        "learn and refit, CPU s",
        "learn and refit, peak MiB",
        "status, CPU ms",
        "explain, CPU s",
    ];
    for (figure, name) in names.iter().enumerate() {
        row(&format!("proofs in the store: {name}"), sizes, |size| {
            Ok(figures[usize::from(size == sizes[1])][figure])
        })?;
    }

    let daemon = Served::start(&grown, false)?;
    let (mut client, clauses) = attached(&daemon, text)?;
    let mut tail = || {
        in_turns(|_| {
            Ok(latency(40_000, |trip| client.score(clauses[trip % clauses.len()]).map(drop))?[1])
        })
    };
    let [idle] = tail()?;
    store.add(&Record::new(&source.proof(digests[0])?, ProblemKey(0))?, "copy")?;
    std::thread::sleep(Duration::from_millis(500));
    let [busy] = tail()?;
    println!(
        "99th percentile of scoring, microseconds: {idle:.1} at rest, {busy:.1} during a refit"
    );
    Ok(())
}

pub fn run(model: &Path, text: &Text) -> Result<()> {
    println!("\n{:<52} {:>8} {:>9} {:>8} {:>9}", "Growth", "size", "cost", "size", "cost");
    scoring(model, text)?;
    learning(model, text)
}
