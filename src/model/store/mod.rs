//! The proofs of a model, and the outcomes of its training runs, in an SQLite database.
//!
//! Several processes may read and write at once. A write that returns is on disk.

mod manage;
mod runs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use rusqlite::{Connection, TransactionBehavior, params};

pub use manage::{Entry, source_of};
pub use runs::Run;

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

    /// A number that changes whenever a proof is added or forgotten, and rises unless none is left.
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
        self.catalogue_of_first(usize::MAX)
    }

    /// The same, of the `most` problems with the lowest keys.
    pub(super) fn catalogue_of_first(
        &self,
        most: usize,
    ) -> anyhow::Result<BTreeMap<ProblemKey, Vec<u64>>> {
        self.read(|connection| {
            let mut catalogue = BTreeMap::<_, Vec<_>>::new();
            let mut statement = connection.prepare(
                "SELECT problem, digest FROM proofs WHERE problem BETWEEN ? AND ? ORDER BY problem, positives, digest",
            )?;
            // The higher keys are stored as negative numbers.
            for half in [[0, i64::MAX], [i64::MIN, -1]] {
                for row in statement.query_map(half, |row| <(i64, i64)>::try_from(row))? {
                    let (problem, digest) = row?;
                    catalogue.entry(ProblemKey(problem as u64)).or_default().push(digest as u64);
                    if catalogue.len() > most {
                        catalogue.pop_last();
                        return Ok(catalogue);
                    }
                }
            }
            Ok(catalogue)
        })
    }

    /// The proof with this digest, as far as it was kept.
    pub fn proof(&self, digest: u64) -> anyhow::Result<Proof> {
        super::record::decode(&self.bodies(&[digest])?[0]).with_context(|| {
            let store = self.path.display();
            format!("proof {digest:016x} in {store} is damaged; `termspace forget` removes it")
        })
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

    /// Whether there is a proof with each of these digests.
    pub(super) fn holds<'a>(&self, digests: impl Iterator<Item = &'a u64>) -> anyhow::Result<bool> {
        self.read(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT 1 FROM proofs WHERE digest = ?")?;
            let mut found = digests.map(|&digest| statement.exists([digest as i64]));
            found.try_fold(true, |all, found| Ok(all & found?))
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
    // The first id is the time, so that a store that has been emptied repeats no generation.
    let insert = "INSERT OR IGNORE INTO proofs VALUES (
        (SELECT coalesce(max(id) + 1, CAST(unixepoch('subsec') * 1e6 AS INTEGER)) FROM proofs), ?, ?, ?, ?, ?, ?)";
    Ok(connection.execute(insert, row)? > 0)
}
