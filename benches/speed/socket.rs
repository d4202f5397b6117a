//! A real daemon over its socket: the rate of the text dialect, and the round trip of the framed one.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use termspace::clock;
use termspace::daemon::Client;

use crate::{TURN_BYTES, Text, cpu_seconds, in_turns, parser, quantile, termspace};

/// `termspace serve`, killed when dropped.
pub struct Served {
    pub child: Child,
    pub socket: PathBuf,
    _folder: tempfile::TempDir,
}

impl Served {
    pub fn start(model: &Path, frozen: bool) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (socket, mut command) = (folder.path().join("socket"), termspace("serve"));
        command
            .arg("--model")
            .arg(model)
            .arg("--socket")
            .arg(&socket)
            .args(frozen.then_some("--frozen"));
        let mut served =
            Self { child: command.stderr(Stdio::null()).spawn()?, socket, _folder: folder };
        while Client::connect(&served.socket).is_err() {
            ensure!(served.child.try_wait()?.is_none(), "the daemon did not start");
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(served)
    }

    /// The daemon's CPU seconds over `work`.
    pub fn cpu_seconds(&self, work: impl FnOnce() -> Result<()>) -> Result<f64> {
        let start = clock::process_tree(self.child.id());
        work()?;
        Ok((clock::process_tree(self.child.id()) - start).as_secs_f64())
    }

    /// Sends `text`, and checks that it is answered without error.
    pub fn exchange(&self, text: &[u8]) -> Result<()> {
        let (stream, mut answer) = (UnixStream::connect(&self.socket)?, String::new());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                (&stream).write_all(text).and_then(|()| stream.shutdown(Shutdown::Write))
            });
            (&stream).read_to_string(&mut answer)
        })?;
        ensure!(
            !answer.is_empty() && !answer.contains("% error"),
            "the daemon answered {answer:.200}"
        );
        Ok(())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A search in the text dialect.
pub fn search(problem: &[u8], clauses: &[u8]) -> Vec<u8> {
    [b"% begin problem\n", problem, b"% end problem\n", clauses].concat()
}

/// The median and the 99th percentile of many trips, in microseconds.
pub fn latency(trips: usize, mut trip: impl FnMut(usize) -> Result<()>) -> Result<[f64; 2]> {
    let timed = |number| {
        let start = Instant::now();
        trip(number).map(|()| start.elapsed().as_secs_f64() * 1e6)
    };
    let mut times = (0..trips).map(timed).collect::<Result<Vec<_>>>()?;
    Ok([0.5, 0.99].map(|share| quantile(&mut times, share)))
}

/// A client that has begun the largest search of `text`, and the clauses of that search.
pub fn attached<'a>(daemon: &Served, text: &'a Text) -> Result<(Client, Vec<&'a str>)> {
    let largest = (0..text.parts.len()).max_by_key(|&part| text.parts[part].len()).unwrap_or(0);
    let mut client = Client::connect(&daemon.socket)?;
    client.begin(str::from_utf8(&text.problems[largest])?)?;
    Ok((client, str::from_utf8(&text.parts[largest])?.lines().collect()))
}

pub fn run(model: &Path, texts: &[Text]) -> Result<()> {
    let daemon = Served::start(model, true)?;
    println!("\nText in and scores out, MB for each CPU second of the daemon");
    println!("{:<28} {:>6} {:>13} {:>13}", "input", "tptp", "clauses alone", "with problem");
    for Text { name, parts, problems } in texts {
        let searches: Vec<_> =
            problems.iter().zip(parts).map(|(problem, part)| search(problem, part)).collect();
        let [alone, posed] = [parts.concat(), searches.concat()]
            .map(|text| text.repeat(TURN_BYTES.div_ceil(text.len())));
        let [peer, alone, posed] = in_turns(|contestant| {
            let text = if contestant == 2 { &posed } else { &alone };
            let seconds = if contestant == 0 {
                cpu_seconds(|| parser::peer(text))
            } else {
                daemon.cpu_seconds(|| daemon.exchange(text))?
            };
            Ok(text.len() as f64 / 1e6 / seconds)
        })?;
        println!(
            "{name:<28} {peer:>6.0} {alone:>6.0} {:>5.2}x {posed:>6.0} {:>5.2}x",
            alone / peer,
            posed / peer
        );
    }

    let (mut client, clauses) = attached(&daemon, &texts[texts.len() - 1])?;
    let (mut near, mut far) = UnixStream::pair()?;
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = far.read(&mut buffer) {
            let _ = far.write_all(&buffer[..length]);
        }
    });
    let mut buffer = vec![0; 1 << 20];
    let [echo, echo_tail, ours, our_tail] = in_turns(|contestant| {
        let times = latency(10_000, |trip| {
            let clause = clauses[trip % clauses.len()];
            if contestant >= 2 {
                return client.score(clause).map(drop);
            }
            near.write_all(clause.as_bytes())?;
            Ok(near.read_exact(&mut buffer[..clause.len()])?)
        })?;
        Ok(times[contestant % 2])
    })?;
    println!("\nRound trip for one clause, microseconds");
    println!("  median: echo {echo:.1}, daemon {ours:.1} ({:.2}x)", ours / echo);
    println!(
        "  99th percentile: echo {echo_tail:.1}, daemon {our_tail:.1} ({:.2}x)",
        our_tail / echo_tail
    );
    Ok(())
}
