//! The proofs of a model, and the outcomes of its training runs, in an SQLite database.
//!
//! Several processes may read and write at once. A write that returns is on disk.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use rusqlite::{Connection, TransactionBehavior, params};

use super::record::{ProblemKey, Record};
use crate::logic::Proof;

/// The version of the layout below and of the records in it.
const VERSION: u32 = 1;

const LAYOUT: &str = "
    CREATE TABLE proofs (
        id INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE, problem INTEGER NOT NULL,
        positives INTEGER NOT NULL, examples INTEGER NOT NULL, source TEXT NOT NULL, body BLOB NOT NULL);
    CREATE INDEX proofs_by_problem ON proofs (problem, positives, digest, examples);
    CREATE TABLE runs (
        problem INTEGER NOT NULL, prover TEXT NOT NULL, round INTEGER NOT NULL, strategy TEXT NOT NULL,
        guided INTEGER NOT NULL, seconds REAL NOT NULL, proved INTEGER NOT NULL);
    CREATE TABLE trainings (hash INTEGER PRIMARY KEY, next INTEGER NOT NULL, stop INTEGER NOT NULL);";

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

/// An open database.
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens the database at `path`, or makes it.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let open = || {
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(60))?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            let version = |connection: &Connection| {
                connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
            };
            if version(&connection)? == 0 {
                let transaction =
                    connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
                if version(&transaction)? == 0 {
                    if transaction.query_row(
                        "SELECT count(*) > 0 FROM sqlite_schema",
                        [],
                        |row| row.get(0),
                    )? {
                        bail!("it is a database of some other program");
                    }
                    transaction.execute_batch(LAYOUT)?;
                    transaction.pragma_update(None, "user_version", VERSION)?;
                }
                transaction.commit()?;
            }
            match version(&connection)? {
                VERSION => Ok(connection),
                newer => bail!(
                    "it has format {newer}, and this termspace reads format {VERSION}; upgrade termspace"
                ),
            }
        };
        let connection =
            open().with_context(|| format!("cannot open the store {}", path.display()))?;
        Ok(Self { connection, path: path.into() })
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        query(&self.connection)
            .with_context(|| format!("cannot read the store {}", self.path.display()))
    }

    fn write<T>(
        &mut self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> anyhow::Result<T> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate);
        let written = transaction.and_then(|transaction| {
            let result = change(&transaction)?;
            transaction.commit().map(|()| result)
        });
        written.with_context(|| format!("cannot write the store {}", self.path.display()))
    }

    /// Adds a proof that came from `source`. False if it was there already.
    pub fn add(&mut self, record: &Record, source: &str) -> anyhow::Result<bool> {
        self.write(|connection| insert(connection, record, source))
    }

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
            let query = "SELECT problem, round, strategy, guided, seconds, proved FROM runs WHERE prover = ? ORDER BY 1, 2, 3";
            let run = |row: &rusqlite::Row| {
                let (problem, round, strategy, guided, seconds, proved): (i64, _, _, _, _, _) = row.try_into()?;
                Ok(Run { problem: ProblemKey(problem as u64), round, strategy, guided, seconds, proved })
            };
            connection.prepare(query)?.query_map([prover], run)?.collect()
        })
    }

    /// The rounds that the training with this hash has still to run: those left from an interruption, or else
    /// `count` new ones.
    pub fn resume(&mut self, training: u64, count: u32) -> anyhow::Result<Range<u32>> {
        self.write(|connection| {
            let begin = "INSERT OR IGNORE INTO trainings SELECT ?1, next, next + ?2
                FROM (SELECT max((SELECT coalesce(max(round), 0) + 1 FROM runs), coalesce(max(stop), 0)) AS next FROM trainings)";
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

    /// A number that changes whenever a proof is added.
    pub fn generation(&self) -> anyhow::Result<u64> {
        let query = "SELECT coalesce(max(id), 0) FROM proofs";
        self.read(|connection| connection.query_row(query, [], |row| row.get::<_, i64>(0)))
            .map(|id| id as u64)
    }

    /// How many proofs and examples there are.
    pub fn totals(&self) -> anyhow::Result<(u64, u64)> {
        let query =
            "SELECT count(*), coalesce(sum(examples), 0) FROM proofs INDEXED BY proofs_by_problem";
        let (proofs, examples): (i64, i64) =
            self.read(|connection| connection.query_row(query, [], |row| row.try_into()))?;
        Ok((proofs as u64, examples as u64))
    }

    /// The digests of each problem's proofs, shortest proof first.
    pub fn catalogue(&self) -> anyhow::Result<BTreeMap<ProblemKey, Vec<u64>>> {
        self.read(|connection| {
            let mut catalogue = BTreeMap::<_, Vec<_>>::new();
            let mut statement = connection.prepare(
                "SELECT problem, digest FROM proofs ORDER BY problem, positives, digest",
            )?;
            for row in statement.query_map([], |row| <(i64, i64)>::try_from(row))? {
                let (problem, digest) = row?;
                catalogue.entry(ProblemKey(problem as u64)).or_default().push(digest as u64);
            }
            Ok(catalogue)
        })
    }

    /// The proof with this digest, as far as it was kept.
    pub fn proof(&self, digest: u64) -> anyhow::Result<Proof> {
        super::record::decode(&self.bodies(&[digest])?[0])
    }

    /// Where the proof with this digest came from.
    pub(super) fn source(&self, digest: u64) -> anyhow::Result<String> {
        self.read(|connection| {
            connection.query_row(
                "SELECT source FROM proofs WHERE digest = ?",
                [digest as i64],
                |row| row.get(0),
            )
        })
    }

    /// The bodies of the records with these digests.
    pub(super) fn bodies(&self, digests: &[u64]) -> anyhow::Result<Vec<Vec<u8>>> {
        self.read(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT body FROM proofs WHERE digest = ?")?;
            digests
                .iter()
                .map(|&digest| statement.query_row([digest as i64], |row| row.get(0)))
                .collect()
        })
    }
}

fn insert(connection: &Connection, record: &Record, source: &str) -> rusqlite::Result<bool> {
    let row = params![
        record.digest as i64,
        record.problem.0 as i64,
        record.positives,
        record.examples,
        source,
        record.body
    ];
    Ok(connection.execute("INSERT OR IGNORE INTO proofs VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)? > 0)
}
