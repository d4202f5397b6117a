//! Guidance changes only the order of E's search.

mod common;

use std::collections::HashMap;
use std::io::BufReader;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;

use common::*;
use termspace::daemon::protocol::{Clauses, Reply, Request, read_frame, write_frame};
use termspace::logic::compact::Decoder;
use termspace::logic::{Bank, Search, show_clause};
use termspace::syntax::{ClauseBuilder, Event, Reader, Statement};

/// Runs E under the worst advice: every pick goes to the newest clause, and the goal's clauses are withheld.
fn misled(problem: &Path) -> Ran {
    let socket = problem.with_extension("sock");
    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        let stream = listener.accept().unwrap().0;
        let (mut input, mut search, mut decoder) =
            (BufReader::new(&stream), Search::default(), Decoder::default());
        let mut scores = |clauses| {
            let (Clauses::Compact(batch), first) = (clauses, search.len()) else {
                panic!("E sends no text")
            };
            decoder.decode(&batch, &mut search, |name| name.into()).unwrap();
            Vec::from_iter(
                (first..search.len())
                    .map(|number| if search.facts(number).goal { 1e9 } else { -(number as f32) }),
            )
        };
        while let Ok(Some(body)) = read_frame(&mut input, <[u8]>::to_vec) {
            let reply = match rmp_serde::from_slice(body.leak()).unwrap() {
                Request::Hello { version } => Reply::Hello { version },
                Request::Begin { clauses, .. } => {
                    Reply::Begun { share: 1.0, cutoff: 0.0, scores: scores(clauses) }
                }
                Request::Score(clauses) => Reply::Scores(scores(clauses)),
                _ => Reply::Stored(false),
            };
            write_frame(&stream, &mut Vec::new(), &reply).unwrap();
        }
    });
    let ran = by_hand(&socket, problem).args(["-WSelectNegativeLiterals", "-C", "5000"]).run();
    assert_eq!(ran.stderr, "");
    ran
}

/// `p0(c)`, and steps from there to `p9(c)`.
fn chain() -> String {
    (0..9)
        .map(|step| format!("cnf(s{step},axiom,~p{step}(X)|p{}(X)).\n", step + 1))
        .collect::<String>()
        + "cnf(start,axiom,p0(c)).\n"
}

#[test]
fn no_clause_starves_beside_an_endless_supply_of_better_ones() {
    let scratch = Scratch::new();
    let supply = "cnf(zero,axiom,n(z)). cnf(next,axiom,~n(X)|n(s(X))).";
    let goal = "cnf(goal,negated_conjecture,~p9(c)|~n(s(s(z)))).";

    let ran = misled(&scratch.file("problem.p", chain() + supply + goal));

    assert!(ran.stdout.contains("SZS status Unsatisfiable"), "{}", ran.stdout);
}

#[test]
fn withheld_clauses_neither_make_a_theorem_nor_end_the_search_early() {
    let scratch = Scratch::new();

    for (constant, status) in [("c", "SZS status Unsatisfiable"), ("d", "SZS status Satisfiable")] {
        let goal = format!("cnf(goal,negated_conjecture,~p9({constant})|~p3(c)|~p5(X)).");
        let ran = misled(&scratch.file(&format!("{constant}.p"), chain() + &goal));
        assert!(ran.stdout.contains(status), "{}", ran.stdout);
    }
}

/// The formula of a step, closed.
fn formula(step: &Statement) -> String {
    let mut bank = Bank::default();
    if step.text().starts_with(b"cnf") {
        let clause = ClauseBuilder::default().build(step, &mut bank).unwrap().to_vec();
        let variables = Vec::from_iter((0..40).map(|number| format!("X{number}")));
        return format!("![{}]: ({})", variables.join(","), show_clause(&bank, &clause));
    }
    let rest = &step.text()[step.role_span().end..];
    let end = memchr::memmem::rfind(rest, step.annotations()).unwrap();
    String::from_utf8_lossy(&rest[..end]).trim_matches([',', ' ']).into()
}

/// Has stock E prove each step of `proof` from its premises, but for negating the conjecture and Skolemising.
fn confirm(proof: &str, scratch: &Scratch) -> usize {
    let steps = Vec::from_iter(proof.lines().filter(|line| !line.starts_with('#'))).join("\n");
    let (mut reader, mut formulae, mut confirmed) =
        (Reader::new(steps.as_bytes()), HashMap::new(), 0);
    while let Some(Event::Statement(step)) = reader.read().transpose().unwrap() {
        formulae.insert(step.name().to_owned(), formula(&step));
        let source = String::from_utf8_lossy(step.annotations());
        if source.starts_with("inference")
            && !source.contains("status(esa)")
            && !source.contains("status(cth)")
        {
            let premises = step
                .premises()
                .enumerate()
                .map(|(number, name)| format!("fof(p{number},axiom,{}).\n", formulae[name]));
            let problem = String::from_iter(premises)
                + &format!("fof(step,conjecture,{}).", formulae[step.name()]);
            let ran = Command::new(eprover())
                .env_remove("TERMSPACE_SOCKET")
                .args(["--auto", "-s", "--cpu-limit=20"])
                .arg(scratch.file("step.p", &problem))
                .run();
            assert_eq!(ran.code, Some(0), "{problem}\n{}{}", ran.stdout, ran.stderr);
            confirmed += 1;
        }
    }
    assert!(formulae.values().any(|formula| formula.ends_with("($false)")));
    confirmed
}

/// `TERMSPACE_PROBLEMS` may name other problems.
#[test]
fn stock_e_confirms_guided_proofs_step_by_step() {
    let scratch = Scratch::new();
    let folder = std::env::var_os("TERMSPACE_PROBLEMS").map_or(fixture("sets/test"), Into::into);
    let problems = termspace::prover::Problem::find(&[folder]).unwrap();
    let sample = problems.iter().step_by(problems.len().div_ceil(amount("TERMSPACE_SAMPLE", 6)));

    let proofs = sample
        .map(|problem| prove(problem).args(["--time", "1"]).run())
        .filter(|ran| ran.code == Some(0));
    let steps = Vec::from_iter(proofs.map(|ran| confirm(&ran.stdout, &scratch)));

    println!("confirmed {} steps of {} proofs", steps.iter().sum::<usize>(), steps.len());
    assert!(steps.iter().sum::<usize>() > 10);
}
