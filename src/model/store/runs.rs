//! The outcomes of training runs, and the trainings that are under way.

use std::ops::Range;

use rusqlite::params;

use super::{Store, insert};
use crate::model::{ProblemKey, Record};

/// One search of a training round.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// What was to be proved.
    pub problem: ProblemKey,
    /// The round, counted from 1 over the model's life.
    pub round: u32,
    /// The name of the base strategy.
    pub strategy: String,
    /// Whether a map guided it.
    pub guided: bool,
    /// CPU time, the oracle's included.
    pub seconds: f64,
    /// Whether it found a proof.
    pub proved: bool,
}

impl Store {
    /// Adds, all or none, the runs of `prover` on one problem and the proofs that they found.
    pub fn add_runs(
        &mut self,
        prover: &str,
        runs: &[Run],
        records: &[Record],
        source: &str,
    ) -> anyhow::Result<()> {
        self.write(|connection| {
            for Run { problem, round, strategy, guided, seconds, proved } in runs {
                let row =
                    params![problem.0 as i64, prover, round, strategy, guided, seconds, proved];
                connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
            }
            records.iter().try_for_each(|record| insert(connection, record, source).map(drop))
        })
    }

    /// The runs of `prover`, in an order that does not depend on when they were added.
    pub fn runs(&self, prover: &str) -> anyhow::Result<Vec<Run>> {
        self.read(|connection| {
            let query = "SELECT problem, round, strategy, guided, seconds, proved
                FROM runs WHERE prover = ? ORDER BY 1, 2, 3";
            let run = |row: &rusqlite::Row| {
                let (problem, round, strategy, guided, seconds, proved): (i64, _, _, _, _, _) =
                    row.try_into()?;
                Ok(Run {
                    problem: ProblemKey(problem as u64),
                    round,
                    strategy,
                    guided,
                    seconds,
                    proved,
                })
            };
            connection.prepare(query)?.query_map([prover], run)?.collect()
        })
    }

    /// The rounds that the training with this hash has still to run: those left from an interruption, or else
    /// `count` new ones.
    pub fn resume(&mut self, training: u64, count: u32) -> anyhow::Result<Range<u32>> {
        self.write(|connection| {
            let begin = "INSERT OR IGNORE INTO trainings SELECT ?1, next, next + ?2 FROM (
                SELECT max((SELECT coalesce(max(round), 0) + 1 FROM runs), coalesce(max(stop), 0))
                AS next FROM trainings)";
            connection.execute(begin, params![training as i64, count])?;
            let query = "SELECT next, stop FROM trainings WHERE hash = ?";
            connection.query_row(query, [training as i64], |row| Ok(row.get(0)?..row.get(1)?))
        })
    }

    /// Notes that only these rounds of a training are left.
    pub fn advance(&mut self, training: u64, left: Range<u32>) -> anyhow::Result<()> {
        self.write(|connection| {
            connection.execute(
                "UPDATE trainings SET next = ? WHERE hash = ?",
                params![left.start, training as i64],
            )?;
            connection.execute("DELETE FROM trainings WHERE next >= stop", []).map(drop)
        })
    }
}
