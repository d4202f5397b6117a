//! The daemon over a real socket, in both dialects.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;

use common::*;
use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use termspace::daemon::protocol::{Clauses, Reply, Request, write_frame};
use termspace::logic::compact;

fn frames(requests: &[Request]) -> Vec<u8> {
    let mut bytes = Vec::new();
    requests.iter().for_each(|request| write_frame(&mut bytes, &mut Vec::new(), request).unwrap());
    bytes
}

const HELLO: Request = Request::Hello { version: 1 };

#[test]
fn every_way_of_asking_gives_the_same_scores() {
    let (scratch, made) = (Scratch::new(), Made::new(100));
    let model = scratch.model("model", 0..30);
    let daemon = Served::start(&model, &["--no-builtin"]);
    let (problem, clauses) =
        (scratch.file("problem.p", &made.problem), scratch.file("clauses.p", &made.clauses));
    let score = |option, source| {
        termspace("score")
            .arg(&clauses)
            .option("--problem", &problem)
            .option(option, source)
            .arg("--no-builtin")
            .succeed()
    };

    let text = daemon.text(&made.text());
    assert!(made.is_ranked_by(&scores(&text)), "{text}");
    assert!(text.starts_with("c2\t"));
    assert_eq!(score("--model", &model), text);
    assert_eq!(score("--socket", &daemon.socket), text);

    let mut client = daemon.client();
    client.begin(&made.problem).unwrap();
    let one_by_one: Vec<f32> =
        made.clauses.lines().flat_map(|clause| client.score(clause).unwrap()).collect();
    assert_eq!(one_by_one, scores(&text));

    // The second batch repeats the terms of the first, and then has the derived clauses.
    let search = made.proof().search;
    let (initial, all) = (
        compact::encode(&search, &[0, 1]),
        compact::encode(&search, &Vec::from_iter(0..search.len())),
    );
    let rest = compact::Batch {
        symbols: all.symbols[initial.symbols.len()..].to_vec(),
        terms: all.terms[initial.terms.len()..].into(),
        clauses: all.clauses[initial.clauses.len()..].into(),
    };
    client.ask(&Request::Begin { clauses: Clauses::Compact(initial), problem: None }).unwrap();
    assert_eq!(
        client.ask(&Request::Score(Clauses::Compact(rest))).unwrap(),
        Reply::Scores(scores(&text))
    );
}

#[test]
fn a_search_keeps_its_snapshot_while_new_ones_get_the_next() {
    let (scratch, unseen) = (Scratch::new(), Made::new(100));
    let daemon = Served::start(&scratch.path("model"), &["--no-builtin"]);
    let (mut early, mut reporter) = (daemon.client(), daemon.client());
    early.begin(&unseen.problem).unwrap();
    let before = early.score(&unseen.clauses).unwrap();
    assert_eq!(reporter.status().unwrap().active, "constant");

    assert!((0..30).all(|number| Made::new(number).report(&mut reporter)));
    eventually("the daemon has learned", || {
        unseen.is_ranked_by(&scores(&daemon.text(&unseen.text())))
    });

    assert_eq!(reporter.status().unwrap().proofs, 30);
    assert!(reporter.status().unwrap().active.starts_with("trees"));
    assert_eq!(early.score(&unseen.clauses).unwrap(), before);
}

#[test]
fn a_daemon_picks_up_what_another_process_stored() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &["--no-builtin"]);

    scratch.model("model", 0..30);

    eventually("the daemon has learned", || daemon.client().status().unwrap().active != "constant");
}

#[test]
fn a_frozen_daemon_stores_nothing() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &["--frozen"]);

    assert!(!Made::new(0).report(&mut daemon.client()));
    assert_eq!(std::fs::read_dir(scratch.path("model")).unwrap().count(), 0);
}

#[test]
fn text_is_answered_as_soon_as_a_clause_is_whole() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let stream = UnixStream::connect(&daemon.socket).unwrap();
    let mut lines = BufReader::new(&stream).lines();

    for name in ["first", "'the second'"] {
        write!(&stream, "cnf({name}, axiom, p(").unwrap();
        write!(&stream, "X)).").unwrap();
        assert!(lines.next().unwrap().unwrap().starts_with(&format!("{name}\t")));
    }
}

#[test]
fn what_is_no_clause_gets_an_error_in_its_place() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let included = scratch.file("axioms.ax", "cnf(secret, axiom, p).");

    let answer = daemon.text(&format!(
        "\u{feff}cnf(a,axiom,p).\r\nfof(b,axiom,p => q).\nthf(c,axiom,p @ a).\ntff(t,type,p: $o).\n\
         cnf(d,axiom,p |).\ninclude('{}').\ncnf(e,axiom,q).\ncnf(f,",
        included.display()
    ));

    let starts = [
        "a\t",
        "% error 2:1: b is not a first-order clause",
        "% error 3:1: c is not",
        "% error 5:",
        "% error 6:1",
        "e\t",
        "% error 8:",
    ];
    assert_eq!(answer.lines().count(), starts.len(), "{answer}");
    assert!(answer.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{answer}");
}

#[test]
fn many_clients_at_once_get_the_answers_that_one_would() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.model("model", 0..30), &["--frozen"]);
    let texts: Vec<String> = (100..164).map(|number| Made::new(number).text()).collect();
    let alone: Vec<String> = texts.iter().map(|text| daemon.text(text)).collect();

    let together: Vec<String> = std::thread::scope(|scope| {
        let clients: Vec<_> = texts.iter().map(|text| scope.spawn(|| daemon.text(text))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });

    assert_eq!(together, alone);
}

#[test]
fn a_bad_request_is_told_why_and_costs_only_its_connection() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let mut bystander = daemon.client();
    let begin = || Request::Begin { clauses: Clauses::Tptp("cnf(a,axiom,p)."), problem: None };
    let unknown_term = compact::Batch {
        symbols: vec![("f", 1)],
        terms: [0, 0, 0, 0, 7, 0, 0, 0].as_slice().into(),
        ..Default::default()
    };

    for (bytes, complaint) in [
        (frames(&[Request::Hello { version: 9 }]), "version 9"),
        (frames(&[Request::Status]), "must be a hello"),
        (frames(&[HELLO, Request::Score(Clauses::Tptp(""))]), "no search has begun"),
        (
            frames(&[HELLO, begin(), Request::Score(Clauses::Tptp("fof(b,axiom,p & q)."))]),
            "not a first-order clause",
        ),
        (
            frames(&[HELLO, begin(), Request::Score(Clauses::Compact(Default::default()))]),
            "cannot mix",
        ),
        (
            frames(&[HELLO, begin(), Request::Proof { selected: vec![], used: vec![1] }]),
            "names clause 1",
        ),
        (
            frames(&[
                HELLO,
                Request::Begin { clauses: Clauses::Compact(unknown_term), problem: None },
            ]),
            "term 7",
        ),
        ([frames(&[HELLO]), vec![0xff; 4]].concat(), "over the limit"),
        (frames(&[HELLO])[..9].to_vec(), "ends inside a frame"),
        (vec![0, 0, 0, 1, 0xc1], "no request"),
    ] {
        let answer = String::from_utf8_lossy(&daemon.exchange(&bytes)).into_owned();
        assert!(answer.contains(complaint), "{answer:?} lacks {complaint:?}");
    }

    assert_eq!(bystander.status().unwrap().proofs, 0);
}

#[test]
fn damaged_frames_never_bring_the_daemon_down() {
    let scratch = Scratch::new();
    let mut daemon = Served::start(&scratch.model("model", 0..30), &[]);
    let search = Made::new(100).proof().search;
    let clauses = Clauses::Compact(compact::encode(&search, &Vec::from_iter(0..12)));
    let good = frames(&[
        HELLO,
        Request::Begin { clauses, problem: None },
        Request::Proof { selected: vec![0, 3], used: vec![4] },
        Request::Status,
    ]);
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(3);

    for _ in 0..400 {
        let mut bytes = good.clone();
        for _ in 0..random.random_range(1..4) {
            bytes[random.random_range(1..good.len())] =
                [0, 1, 0x7f, 0x80, 0xff, random.random()][random.random_range(0..6)];
        }
        // A panic would end the conversation with neither the last answer nor an error.
        let answer = String::from_utf8_lossy(&daemon.exchange(&bytes)).into_owned();
        assert!(answer.contains("error") || answer.contains("active"), "{bytes:?} gave {answer:?}");
    }

    assert!(daemon.child.try_wait().unwrap().is_none());
}

#[test]
fn the_socket_is_private_and_replaces_only_a_dead_one() {
    let scratch = Scratch::new();
    let serve = |socket| {
        termspace("serve").option("--model", scratch.path("other")).option("--socket", socket).run()
    };
    let first = Served::start(&scratch.path("model"), &[]);
    assert_eq!(std::fs::metadata(&first.socket).unwrap().permissions().mode() & 0o777, 0o600);

    assert!(serve(first.socket.clone()).stderr.contains("already listening"));
    assert!(serve(scratch.file("notes", "mine")).stderr.contains("not a socket"));
    assert_eq!(std::fs::read_to_string(scratch.path("notes")).unwrap(), "mine");

    drop(first);
    assert!(scratch.path("model.sock").exists());
    assert_eq!(Served::start(&scratch.path("model"), &[]).client().status().unwrap().proofs, 0);
}

#[test]
fn sigterm_ends_the_daemon_cleanly_with_clients_attached() {
    let scratch = Scratch::new();
    let mut daemon = Served::start(&scratch.path("model"), &[]);
    let mut client = daemon.client();
    assert!(Made::new(0).report(&mut client));

    signal(&daemon.child, Signal::TERM);

    assert_eq!(daemon.child.wait().unwrap().code(), Some(0));
    assert!(!daemon.socket.exists());
    assert_eq!(
        termspace("status").option("--model", scratch.path("model")).arg("--json").json()["proofs"],
        1
    );
}

#[test]
fn proofs_that_a_killed_daemon_acknowledged_give_the_scores_that_they_always_do() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let mut client = daemon.client();
    assert!((0..30).all(|number| Made::new(number).report(&mut client)));

    drop(daemon);

    assert_eq!(
        unseen_scores(&scratch.path("model")),
        unseen_scores(&scratch.model("unhurried", 0..30))
    );
}

#[test]
fn a_group_gets_in_only_if_it_is_named() {
    use std::os::unix::fs::MetadataExt;
    let scratch = Scratch::new();
    let group = rustix::process::getegid().as_raw();

    let daemon = Served::start(&scratch.path("model"), &["--group", &group.to_string()]);
    daemon.client();

    let socket = std::fs::metadata(&daemon.socket).unwrap();
    assert_eq!((socket.mode() & 0o777, socket.gid()), (0o660, group));
    let unknown = termspace("serve")
        .option("--model", scratch.path("model"))
        .option("--socket", scratch.path("other"))
        .args(["--group", "no such"])
        .run();
    assert!(
        unknown.stderr.contains("no group") && !scratch.path("other").exists(),
        "{}",
        unknown.stderr
    );
}

#[test]
fn a_live_daemon_tells_its_rates_and_latencies() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let mut client = daemon.client();
    Made::new(0).report(&mut client);
    daemon.text("cnf(a,axiom,p).");

    let live =
        termspace("status").option("--socket", &daemon.socket).arg("--json").json()["live"].take();

    let number = |name: &str| live[name].as_f64().unwrap();
    assert_eq!(live["clauses"], Made::CLAUSES + 1);
    assert!(
        number("clients") >= 2.0 && number("clauses_per_second") > number("batches_per_second")
    );
    assert!(
        0.0 < number("median_microseconds")
            && number("median_microseconds") <= number("p99_microseconds")
    );
}

#[test]
fn the_c_client_is_enough_to_attach_a_program() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let mut gcc = std::process::Command::new("gcc");
    gcc.args([
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover",
    ]);
    gcc.arg("plugins/c/example.c").option("-o", scratch.path("example")).succeed();

    let printed = std::process::Command::new(scratch.path("example")).arg(&daemon.socket).succeed();

    let text = "% begin problem\ncnf(g,negated_conjecture,~p(c)). cnf(a,axiom,p(X)).\n% end problem\n\
                cnf(empty,negated_conjecture,$false,inference(resolution,[],[g,a])).";
    assert_eq!(scores(&printed), scores(&daemon.text(text)));
    assert_eq!(daemon.client().status().unwrap().proofs, 1);
}
