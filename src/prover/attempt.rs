//! One search by one strategy, and a schedule of them.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use memchr::memmem;

use super::process::{self, Finished};
use super::{Guidance, Launch, Problem, Prover, Slice, Strategy};
use crate::daemon::PrivateDaemon;
use crate::model::{Oracle, Record};

const UNGUIDED: &str =
    "the prover searched unguided: it lacks the plugin, or the problem is not first-order";

/// What a search established.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// There is a proof.
    Proved,
    /// There is none.
    Refuted,
    /// Nothing: it ran out of time or gave up.
    Open,
}

impl Verdict {
    /// What the first SZS status line of `output` says; `None` if it has none.
    pub fn of(output: &[u8]) -> Option<Self> {
        const LEAD: &[u8] = b" SZS status ";
        let starts_line =
            |&at: &usize| matches!(output[..at], [b'#' | b'%'] | [.., b'\n' | b'%', b'#' | b'%']);
        let status = &output[memmem::find_iter(output, LEAD).find(starts_line)? + LEAD.len()..];
        Some(match status.split(u8::is_ascii_whitespace).next()? {
            b"Theorem" | b"Unsatisfiable" | b"ContradictoryAxioms" => Self::Proved,
            b"Satisfiable" | b"CounterSatisfiable" => Self::Refuted,
            _ => Self::Open,
        })
    }
}

/// The result of a search.
pub struct Outcome {
    /// What it established.
    pub verdict: Verdict,
    /// CPU time of prover and oracle.
    pub time: Duration,
    /// What the prover printed, with a status line added if it was stopped before it could print one.
    pub stdout: Vec<u8>,
    /// Its warnings.
    pub stderr: Vec<u8>,
    /// The proofs that were reported, if they were to be recorded.
    pub records: Vec<Record>,
}

/// A prover set to work on a problem.
pub struct Attempt<'a> {
    /// Who searches.
    pub prover: &'a Prover,
    /// For what.
    pub problem: &'a Problem,
    /// `None` for an unguided search.
    pub oracle: Option<&'a Oracle>,
    /// Whether to keep proofs for learning.
    pub record: bool,
}

impl Attempt<'_> {
    /// Runs the slices in turn until one settles the problem, within `limit` in all. Each takes its part of
    /// the time that is left.
    pub fn run(&self, slices: &[Slice], limit: Duration) -> anyhow::Result<Outcome> {
        let mut best: Option<Outcome> = None;
        let (mut spent, mut stderr) = (Duration::ZERO, Vec::new());
        for (position, slice) in slices.iter().enumerate() {
            let weights: f64 = slices[position..].iter().map(|slice| slice.weight).sum();
            let left = limit.saturating_sub(spent);
            let outcome =
                match self.search(slice.strategy, left.mul_f64(slice.weight / weights), left) {
                    Ok(outcome) => outcome,
                    Err(error) if position == 0 => return Err(error),
                    // The prover takes the problem, so it objects only to this strategy.
                    Err(error) => {
                        writeln!(stderr, "termspace: strategy {}: {error:#}", slice.strategy.name)?;
                        continue;
                    }
                };
            spent += outcome.time;
            if !stderr.ends_with(&outcome.stderr) {
                stderr.extend(&outcome.stderr);
            }
            let settled = outcome.verdict != Verdict::Open;
            if best.is_none() || !crashed(&outcome.stdout) {
                best = Some(outcome);
            }
            if settled || spent >= limit {
                break;
            }
        }
        Ok(Outcome { time: spent, stderr, ..best.context("the schedule is empty")? })
    }

    /// Runs one strategy for `share` or, if it is unguided or slow to start, for up to `limit`.
    pub fn search(
        &self,
        strategy: &Strategy,
        share: Duration,
        limit: Duration,
    ) -> anyhow::Result<Outcome> {
        if !self.problem.misleading {
            match self.launch(strategy, share, limit, self.problem.file())? {
                Ok(outcome) => return Ok(outcome),
                // Provers reject some things that editors leave in files, such as a byte order mark.
                Err(complaint) => tracing::debug!(complaint, "trying the formulae alone"),
            }
        }
        let plain = self.problem.plain()?;
        self.launch(strategy, share, limit, plain.file())?.map_err(|complaint| {
            let complaint = complaint.replace(&*plain.file().to_string_lossy(), "its formulae");
            anyhow!("{}: the prover failed: {complaint}", self.problem.path.display())
        })
    }

    /// The inner error is what a prover said that refused to search.
    fn launch(
        &self,
        strategy: &Strategy,
        share: Duration,
        limit: Duration,
        file: &Path,
    ) -> anyhow::Result<Result<Outcome, String>> {
        let problem = self.record.then_some(self.problem.key);
        let oracle = self.oracle.map(|oracle| lend(oracle, strategy.lead));
        let guidance = match &oracle {
            None => Guidance::None,
            Some(oracle) if oracle.restraint < 1.0 => Guidance::Leading,
            Some(_) => Guidance::Watching,
        };
        let mut daemon =
            oracle.map(|oracle| PrivateDaemon::start(Arc::new(oracle), problem)).transpose()?;
        let (prover, driver) = (self.prover, self.prover.kind.driver());
        let mut command = driver.command(&Launch { prover, file, strategy, guidance, limit })?;
        command.env(
            "TERMSPACE_SOCKET",
            daemon.as_ref().map(PrivateDaemon::address).unwrap_or_default(),
        );
        let finished = process::run(&command, limit, daemon.as_mut().map(|daemon| (daemon, share)));
        // A bridge does not call if its prover settles the problem without a pick.
        let bridged = command.get_program() != prover.path;
        let ignored = !bridged && daemon.as_ref().is_some_and(|daemon| !daemon.was_visited());
        let (oracle_time, records) = daemon.map(PrivateDaemon::finish).unwrap_or_default();
        let Finished { status, time, mut stdout, mut stderr } =
            finished.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        if let (None, Some(implied)) = (Verdict::of(&stdout), driver.implied_status(&stdout)) {
            stdout.extend(format!("% SZS status {implied}\n").bytes());
        }
        let verdict = match (status.map(|status| status.code()), Verdict::of(&stdout)) {
            (Some(Some(_)), Some(verdict)) => {
                if ignored && verdict != Verdict::Open {
                    writeln!(stderr, "termspace: {UNGUIDED}")?;
                }
                verdict
            }
            (Some(Some(code)), None) => {
                let said =
                    String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr });
                return Ok(Err(format!("{} (exit {code})", said.trim())));
            }
            // Output that was cut short may claim a proof that it does not hold.
            (ended, _) => {
                stdout = format!(
                    "% SZS status {}\n",
                    if ended.is_none() { "ResourceOut" } else { "Error" }
                )
                .into();
                Verdict::Open
            }
        };
        if crashed(&stdout) {
            writeln!(stderr, "termspace: the prover crashed under the strategy {}", strategy.name)?;
        }
        Ok(Ok(Outcome { verdict, time: time + oracle_time, stdout, stderr, records }))
    }
}

fn crashed(stdout: &[u8]) -> bool {
    stdout.ends_with(b"% SZS status Error\n")
}

/// `oracle`, for a strategy with this lead. One that would ignore the scores need not pay for them.
fn lend(oracle: &Oracle, lead: f32) -> Oracle {
    let mut lent = if lead > 0.0 { oracle.clone() } else { Oracle::default() };
    lent.restraint = 1.0 - (1.0 - oracle.restraint) * lead;
    lent
}
