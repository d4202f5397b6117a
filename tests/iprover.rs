//! The bridge for iProver, against a client that sends what iProver's source says that it sends.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use common::*;
use serde_json::{Value, json};

struct Bridge {
    child: Child,
    address: String,
}

impl Bridge {
    fn start(daemon: &Served) -> Self {
        let mut command = termspace("bridge");
        command.args(["iprover", "--port", "0"]).option("--socket", &daemon.socket);
        let (mut child, mut address) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("127.0.0.1:"));
        Self { child, address }
    }

    fn connect(&self) -> IProver {
        let stream = TcpStream::connect(self.address.trim()).unwrap();
        stream.set_nodelay(true).unwrap();
        IProver(BufReader::new(stream))
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

struct IProver(BufReader<TcpStream>);

impl IProver {
    fn send(&mut self, message: Value) {
        self.0.get_ref().write_all(format!("{message:#}\n\0\n").as_bytes()).unwrap();
    }

    /// The next line that holds anything; null if the bridge has hung up.
    fn receive(&mut self) -> Value {
        let mut lines = (&mut self.0).lines().map_while(Result::ok);
        lines
            .find(|line| !["", "\0"].contains(&&**line))
            .map_or(Value::Null, |line| serde_json::from_str(&line).unwrap())
    }

    /// Registers one clause a line, with ids from `first` on. Like iProver, it gives none the goal's role.
    fn register(&mut self, first: u32, text: &str) -> Vec<u32> {
        let clauses = (first..).zip(text.lines()).map(|(id, line)| {
            let distance = if line.contains("negated_conjecture") { 0 } else { -1 };
            let features = json!({"basic_clause_id": id, "conj_dist": distance, "born": 1, "horn": true, "epr": false});
            json!({"clause": line.replace("negated_conjecture", "plain").replacen("cnf", "tcf", 1), "clause_id": id, "clause_features": features})
        });
        self.send(json!({"tag": "register_clauses", "clauses": Vec::from_iter(clauses)}));
        (first..first + text.lines().count() as u32).collect()
    }

    fn tell(&mut self, tag: &str, component: i32, ids: &[u32]) {
        self.send(
            json!({"tag": tag, "clause_ids": ids, "component": "sup", "component_id": component}),
        );
    }

    fn answer(&mut self) -> Value {
        self.send(json!({"tag": "server_queries_start"}));
        assert_eq!(self.receive(), json!({"tag": "server_queries_end"}));
        self.receive()
    }

    fn scores(&mut self, ids: &[u32]) -> Vec<f32> {
        self.tell("scores_req", 1, ids);
        let answer = self.answer();
        let scores = answer["scores"].as_array().unwrap();
        assert!(answer["tag"] == "scores_res" && scores.iter().all(Value::is_f64));
        scores.iter().map(|score| score.as_f64().unwrap() as f32).collect()
    }

    fn given(&mut self, component: i32) -> Option<u32> {
        self.send(
            json!({"tag": "given_clause_req", "component": "sup", "component_id": component}),
        );
        let answer = self.answer();
        (!answer["passive_is_empty"].as_bool().unwrap())
            .then(|| answer["given_clause"].as_u64().unwrap() as u32)
    }
}

#[test]
fn scores_are_the_daemons_with_the_highest_first_and_the_proof_is_learned() {
    let (scratch, made) = (Scratch::new(), Made::new(100));
    let daemon = Served::start(&scratch.model("model", 0..30), &["--no-builtin"]);
    let (bridge, expected) = (Bridge::start(&daemon), scores(&daemon.text(&made.text())));
    let mut prover = bridge.connect();

    let initial = prover.register(0, &made.problem);
    prover.scores(&initial);
    let derived = prover.register(2, &made.clauses);
    assert_eq!(Vec::from_iter(prover.scores(&derived).iter().map(|score| -score)), expected);
    (0..Made::CLAUSES).for_each(|id| prover.tell("given_clause", 1, &[id]));
    prover.send(json!({"tag": "szs_result_out", "szs_status": "Theorem"}));
    let empty = prover.register(900, "cnf(c900, plain, $false).");
    prover.tell("proof_out", -1, &[made.used.clone(), empty].concat());

    eventually("the proof is stored", || daemon.client().status().unwrap().proofs == 31);
    let stored = json_lines(
        &termspace("list")
            .arg("socket")
            .option("--model", scratch.path("model"))
            .arg("--json")
            .succeed(),
    );
    assert_eq!(
        (&stored[0]["positives"], &stored[0]["examples"]),
        (&made.used.len().into(), &Made::CLAUSES.into())
    );
}

#[test]
fn each_component_is_given_its_passive_clauses_once_even_if_the_daemon_dies() {
    let (scratch, made) = (Scratch::new(), Made::new(100));
    let daemon = Served::start(&scratch.model("model", 0..30), &[]);
    let bridge = Bridge::start(&daemon);
    let mut prover = bridge.connect();
    let initial = prover.register(0, &made.problem);
    prover.tell("passive_clauses", 1, &initial);
    prover.tell("passive_clauses", 2, &[1]);
    assert_eq!([prover.given(2), prover.given(2)], [Some(1), None]);

    drop(daemon);
    let derived = prover.register(2, &made.clauses);
    prover.tell("passive_clauses", 1, &derived);
    prover.tell("simplified_clauses", 1, &[5]);

    let mut given = Vec::from_iter(std::iter::from_fn(|| prover.given(1)));
    given.sort_unstable();
    assert_eq!(given, Vec::from_iter((0..Made::CLAUSES).filter(|&id| id != 5)));
    prover.tell("moved_from_active_to_passive", 1, &[7]);
    assert_eq!(prover.given(1), Some(7));
}

#[test]
fn a_bad_message_costs_only_its_connection() {
    let scratch = Scratch::new();
    let daemon = Served::start(&scratch.path("model"), &[]);
    let bridge = Bridge::start(&daemon);
    let mut bystander = bridge.connect();

    for message in [json!("text"), json!({"tag": "scores_req", "clause_ids": [4]})] {
        let mut prover = bridge.connect();
        prover.send(message);
        assert_eq!(prover.receive(), Value::Null);
    }

    let unreadable = bystander.register(0, "cnf(a, axiom, p(X) @ q).");
    assert_eq!(bystander.scores(&unreadable).len(), 1);
}
