//! A bad client costs only its own connection.

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use common::*;
use termspace::daemon::CONNECTIONS;
use termspace::daemon::protocol::{Clauses, FRAME_LIMIT, Request};
use termspace::syntax::STREAM_LIMIT;

const CLAUSE: &str = "cnf(a_clause_with_quite_a_long_name,axiom,p).\n";

fn connect(daemon: &Served) -> UnixStream {
    UnixStream::connect(&daemon.socket).unwrap()
}

#[test]
fn idle_clients_and_an_endless_statement_leave_the_daemon_small_and_answering() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.model("model", 0..30), &[]);
    let mut idle = Vec::from_iter((0..200).map(|_| daemon.client()));
    idle.iter_mut().for_each(|client| drop(client.begin(&Made::new(100).problem).unwrap()));

    for (start, more) in [
        ("cnf(a,axiom,", "f("),
        ("cnf(a,axiom,", "p|"),
        ("cnf(a,axiom,p(", "a,"),
        ("thf(a,axiom,", "("),
        ("cnf('", "a"),
        ("/*", "a"),
    ] {
        let (mut stream, chunk) = (connect(&daemon), more.repeat(1 << 19));
        stream.write_all(start.as_bytes()).unwrap();
        for _ in 0..STREAM_LIMIT * 3 / chunk.len() {
            stream.write_all(chunk.as_bytes()).unwrap();
        }
        let refusal = BufReader::new(&stream).lines().next().unwrap().unwrap();
        assert!(refusal.starts_with("% error") && refusal.contains("16 MiB"), "{refusal}");
        assert_eq!(idle[0].score(CLAUSE).unwrap().len(), 1);
    }
    let text = format!("cnf(a,axiom,{}", "f(".repeat(FRAME_LIMIT / 2 - 100));
    let refusal = daemon
        .client()
        .ask(&Request::Begin { clauses: Clauses::Tptp(&text), problem: None })
        .unwrap_err();
    assert!(refusal.to_string().contains("16 MiB"), "{refusal}");

    println!("peak memory: {} MiB", daemon.memory("VmHWM"));
    assert!(daemon.memory("VmHWM") < 256);
}

#[test]
fn a_client_may_write_much_before_it_reads() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let (mut stream, mut answers) = (connect(&daemon), String::new());

    stream.write_all(CLAUSE.repeat(50_000).as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();

    stream.read_to_string(&mut answers).unwrap();
    assert!(answers == daemon.text(CLAUSE).repeat(50_000));
}

#[test]
fn a_client_that_never_reads_is_dropped_but_a_pager_is_not() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let many = CLAUSE.repeat(200_000);
    let mut score = termspace("score");
    score.arg(scratch.file("many.p", &many)).option("--socket", &daemon.socket);
    let paged = score.stdout(std::process::Stdio::piped()).spawn().unwrap();

    std::thread::scope(|scope| {
        let deaf = scope.spawn(|| connect(&daemon).write_all(many.as_bytes()));
        assert_eq!(daemon.text(CLAUSE).lines().count(), 1);
        assert!(deaf.join().unwrap().is_err());
    });
    std::thread::sleep(std::time::Duration::from_secs(2));

    assert_eq!(Ran::from(paged.wait_with_output().unwrap()).stdout.lines().count(), 200_000);
}

#[test]
fn a_client_too_many_is_told_so_and_the_others_are_served() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let mut clients = vec![daemon.client()];
    eventually("the first caller has gone", || {
        clients[0].status().unwrap().live.unwrap().clients == 1
    });
    clients.extend((1..CONNECTIONS).map(|_| daemon.client()));

    assert!(daemon.text(CLAUSE).contains("limit of 500 connections"));
    let refusal = termspace("status").option("--socket", &daemon.socket).run().stderr;
    assert!(refusal.contains("limit of 500 connections"), "{refusal}");
    assert!(clients.pop().unwrap().status().is_ok());
    eventually("there is room again", || !daemon.text(CLAUSE).contains("error"));
}

#[test]
fn a_search_of_too_many_symbols_is_refused() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let names = Vec::from_iter((0..4_000_001).map(|number| format!("s{number}")));
    let symbols = names.iter().map(|name| (&**name, 0)).collect();

    let clauses =
        Clauses::Compact(termspace::logic::compact::Batch { symbols, ..Default::default() });
    let refusal = daemon.client().ask(&Request::Begin { clauses, problem: None }).unwrap_err();

    assert!(refusal.to_string().contains("limit of 4000000 symbols"), "{refusal}");
}
