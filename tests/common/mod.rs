//! What the tests of the commands share: the binary, a real daemon, a real E and small made-up proofs.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use termspace::daemon::{Client, Session};
use termspace::logic::Proof;
use termspace::model::{Model, ProblemKey, Record};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The command, with a data folder that the tests share and the user does not.
pub fn termspace(name: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_termspace"));
    command
        .arg(name)
        .env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR"))
        .env_remove("TERMSPACE_SOCKET");
    command
}

/// E with the plugin, built on first use. `TERMSPACE_E_SOURCE` may name a source tree.
pub fn eprover() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let source =
            std::env::var_os("TERMSPACE_E_SOURCE").map(|source| ["--source".into(), source]);
        termspace("setup").arg("e").args(source.into_iter().flatten()).succeed().trim().into()
    });
    &BINARY
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

pub trait Run {
    fn run(&mut self) -> Ran;

    /// Its output, after checking that it exits with 0.
    #[track_caller]
    fn succeed(&mut self) -> String {
        let ran = self.run();
        assert_eq!(ran.code, Some(0), "{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    #[track_caller]
    fn json(&mut self) -> serde_json::Value {
        serde_json::from_str(&self.succeed()).unwrap()
    }

    fn option(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self;
}

impl Run for Command {
    fn run(&mut self) -> Ran {
        self.output().unwrap().into()
    }

    fn option(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.arg(name).arg(value)
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// A folder for a model and other files.
pub struct Scratch(pub TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// A Bash script that can be run. Another process writes it, since a file that any of our children has open cannot be.
    pub fn script(&self, name: &str, lines: &str) -> PathBuf {
        let source = self.file("script", format!("#!/bin/bash\n{lines}\n"));
        Command::new("install").arg(source).arg(self.path(name)).succeed();
        self.path(name)
    }

    /// A model of the made-up proofs with these numbers, stored in this order.
    pub fn model(&self, name: &str, proofs: impl IntoIterator<Item = usize>) -> PathBuf {
        let model = Model::create(&self.path(name)).unwrap();
        let mut store = model.store().unwrap();
        for number in proofs {
            store.add(&Made::new(number).record(), "made up").unwrap();
        }
        model.refit(&store).unwrap();
        self.path(name)
    }
}

/// A line of the kernel's account of a process's memory, such as `VmRSS`, in MiB. `None` once it has ended.
pub fn memory(process: u32, kind: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(kind))?;
    Some(line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() >> 10)
}

/// `termspace serve`, killed when dropped.
pub struct Served {
    pub child: Child,
    pub socket: PathBuf,
}

impl Served {
    pub fn start(model: &Path, options: &[&str]) -> Self {
        Self::start_by(termspace("serve"), model, options)
    }

    /// With `command` in place of `termspace serve`.
    pub fn start_by(mut command: Command, model: &Path, options: &[&str]) -> Self {
        let socket = model.with_extension("sock");
        command
            .option("--model", model)
            .option("--socket", &socket)
            .args(options)
            .stderr(Stdio::null());
        let served = Self { child: command.spawn().unwrap(), socket };
        eventually("the daemon listens", || UnixStream::connect(&served.socket).is_ok());
        served
    }

    pub fn memory(&self, kind: &str) -> u64 {
        memory(self.child.id(), kind).unwrap()
    }

    /// The process of the refit that is going on.
    pub fn refit(&self) -> Option<u32> {
        // Until it has its name, a child may still share the daemon's memory.
        let name = |child: &u32| std::fs::read_to_string(format!("/proc/{child}/comm"));
        let children = termspace::clock::children_of(self.child.id());
        children.into_iter().find(|child| name(child).is_ok_and(|name| name == "termspace-fit\n"))
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.socket).unwrap()
    }

    /// All that the daemon answers to these bytes.
    pub fn exchange(&self, bytes: &[u8]) -> Vec<u8> {
        let (stream, mut answer) = (UnixStream::connect(&self.socket).unwrap(), Vec::new());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                (&stream).write_all(bytes).and_then(|()| stream.shutdown(Shutdown::Write))
            });
            // A daemon that hangs up on unread input resets the connection after its last answer.
            let _ = (&stream).read_to_end(&mut answer);
        });
        answer
    }

    pub fn text(&self, text: &str) -> String {
        String::from_utf8(self.exchange(text.as_bytes())).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The scores in the lines that `score` prints.
pub fn scores(lines: &str) -> Vec<f32> {
    lines.lines().map(|line| line.split_once('\t').expect(line).1.parse().unwrap()).collect()
}

/// A made-up search. Its useful clauses are about the goal's constant and its useless ones about another,
/// and both constants are its own. So only a map that knows the problem can tell them apart.
pub struct Made {
    pub problem: String,
    pub clauses: String,
    pub used: Vec<u32>,
}

impl Made {
    pub const CLAUSES: u32 = 42;

    pub fn new(number: usize) -> Self {
        let [near, far] = [format!("near{number}"), format!("far{number}")];
        let problem = format!(
            "cnf(goal, negated_conjecture, ~p({near})).\ncnf(axiom, axiom, q({far}) | p(f(X,Y))).\n"
        );
        let (mut clauses, mut used) = (String::new(), vec![0, 1]);
        for clause in 2..Self::CLAUSES {
            let useful = (clause as usize + number).is_multiple_of(4);
            let (constant, depth) = (if useful { &near } else { &far }, clause as usize / 2);
            let term = format!("{}{constant}{}", "g(".repeat(depth), ")".repeat(depth));
            clauses += &format!(
                "cnf(c{clause}, plain, r{}({term}), inference(spm,[],[goal,axiom])).\n",
                clause % 2
            );
            used.extend(useful.then_some(clause));
        }
        Self { problem, clauses, used }
    }

    pub fn text(&self) -> String {
        format!("% begin problem\n{}% end problem\n{}", self.problem, self.clauses)
    }

    pub fn report(&self, client: &mut Client) -> bool {
        client.begin(&self.problem).unwrap();
        client.score(&self.clauses).unwrap();
        client.report((0..Self::CLAUSES).collect(), self.used.clone()).unwrap()
    }

    pub fn proof(&self) -> Proof {
        let mut session = Session::new(Default::default(), true);
        session.add_text(&self.problem).unwrap();
        session.begin(None).unwrap();
        session.add_text(&self.clauses).unwrap();
        session.into_proof(&Vec::from_iter(0..Self::CLAUSES), &self.used).unwrap().unwrap()
    }

    pub fn record(&self) -> Record {
        let proof = self.proof();
        Record::new(&proof, ProblemKey::of(&proof)).unwrap()
    }

    /// Whether `scores`, one for each derived clause, put every useful one first.
    pub fn is_ranked_by(&self, scores: &[f32]) -> bool {
        let of = |useful| {
            (2..)
                .zip(scores)
                .filter(move |(clause, _)| self.used.contains(clause) == useful)
                .map(|(_, &score)| score)
        };
        of(true).fold(f32::MIN, f32::max) < of(false).fold(f32::MAX, f32::min)
    }
}

pub const EASY: &str =
    "fof(a, axiom, ![X]: (p(X) => q(X))).\nfof(b, axiom, p(c)).\nfof(goal, conjecture, q(c)).\n";

/// No theorem, and E never runs out of clauses to try.
pub fn endless(scratch: &Scratch) -> PathBuf {
    let axioms = std::fs::read_to_string(fixture("sets/sets.ax")).unwrap();
    scratch.file(
        "endless.p",
        axioms + "fof(goal, conjecture, ![A,B]: subset(union(A,B), power(meet(A,B)))).",
    )
}

pub fn by_hand(socket: &Path, problem: &Path) -> Command {
    let mut command = Command::new(eprover());
    command.env("TERMSPACE_SOCKET", socket).arg("-s").arg(problem);
    command
}

pub fn prove(problem: &Path) -> Command {
    eprover();
    let mut command = termspace("prove");
    command.arg(problem);
    command
}

/// The folders in `/proc` of the provers and bridges whose command line names `file`.
pub fn provers_on(file: &Path) -> Vec<PathBuf> {
    let names = |folder: &PathBuf| {
        let line = std::fs::read_to_string(folder.join("cmdline")).unwrap_or_default();
        line.contains("limit") && line.contains(file.to_str().unwrap())
    };
    std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(names).collect()
}

pub fn processes_on(file: &Path) -> usize {
    provers_on(file).len()
}

/// How much a long test does: what the variable `name` says, or else the `usual` amount.
pub fn amount(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |amount| amount.parse().unwrap())
}

/// What `score` says of a made-up search that no test learns from.
pub fn unseen_scores(model: &Path) -> String {
    let query = model.with_extension("query");
    std::fs::write(&query, Made::new(100).text()).unwrap();
    termspace("score").arg(&query).option("--model", model).succeed()
}

pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn stored_runs(model: &Path, prover: &str) -> Vec<termspace::model::Run> {
    Model::create(model).unwrap().store().unwrap().runs(prover).unwrap()
}
