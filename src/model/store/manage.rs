//! Listing, forgetting and merging proofs.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};

use super::{Store, insert};
use crate::model::{ProblemKey, Record};

/// A proof in the store, without its clauses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Tells it from every other proof, in any store.
    pub digest: u64,
    /// What it proves.
    pub problem: ProblemKey,
    /// Its clauses that are in the proof.
    pub positives: u32,
    /// Those, and the negatives that were kept.
    pub examples: u32,
    /// The log or the problem that it came from, or `socket`.
    pub source: String,
}

/// The source of proofs that come from the file at `path`, or from standard input.
pub fn source_of(path: &Path) -> String {
    let absolute = std::path::absolute(path).ok().filter(|_| path != Path::new("-"));
    absolute.as_deref().unwrap_or(path).to_string_lossy().into()
}

const COLUMNS: &str = "digest, problem, positives, examples, source";

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    let (digest, problem, positives, examples, source): (i64, i64, _, _, _) = row.try_into()?;
    Ok(Entry {
        digest: digest as u64,
        problem: ProblemKey(problem as u64),
        positives,
        examples,
        source,
    })
}

impl Store {
    /// Every proof, in the order of their sources.
    pub fn entries(&self) -> anyhow::Result<Vec<Entry>> {
        let query = format!("SELECT {COLUMNS} FROM proofs ORDER BY source, digest");
        self.read(|connection| connection.prepare(&query)?.query_map([], entry)?.collect())
    }

    /// Removes the proofs with these digests, all or none, and overwrites them on disk.
    pub fn forget(&mut self, digests: &[u64]) -> anyhow::Result<()> {
        self.write(|connection| {
            connection.pragma_update(None, "secure_delete", true)?;
            let next: Option<i64> =
                connection.query_row("SELECT max(id) + 1 FROM proofs", [], |row| row.get(0))?;
            for &digest in digests {
                connection.execute("DELETE FROM proofs WHERE digest = ?", [digest as i64])?;
            }
            // This raises the generation.
            connection
                .execute("UPDATE proofs SET id = ? WHERE id = (SELECT max(id) FROM proofs)", [next])
                .map(drop)
        })
    }

    /// Adds, all or none, the proofs and runs of `other` that are not here. Returns how many proofs are new.
    pub fn merge(&mut self, other: &Self) -> anyhow::Result<usize> {
        if self.path.canonicalize()? == other.path.canonicalize()? {
            return Ok(0);
        }
        // A damaged proof would stop every refit here too.
        other.entries()?.iter().try_for_each(|entry| other.proof(entry.digest).map(drop))?;
        let source = other.path.display();
        let merged = self.write(|connection| {
            // One transaction, so that no run comes without its proofs.
            let other = other.connection.unchecked_transaction()?;
            copy_runs(&other, connection)?;
            copy_proofs(&other, connection)
        });
        merged.map_err(|error| error.context(format!("cannot merge {source}")))
    }
}

/// Returns how many were new.
fn copy_proofs(from: &Connection, to: &Connection) -> rusqlite::Result<usize> {
    let mut bodies = from.prepare("SELECT body FROM proofs WHERE digest = ?")?;
    let mut new = 0;
    for entry in from.prepare(&format!("SELECT {COLUMNS} FROM proofs"))?.query_map([], entry)? {
        let Entry { digest, problem, positives, examples, source } = entry?;
        let body = bodies.query_row([digest as i64], |row| row.get(0))?;
        new += usize::from(insert(
            to,
            &Record { problem, digest, positives, examples, body },
            &source,
        )?);
    }
    Ok(new)
}

fn copy_runs(from: &Connection, to: &Connection) -> rusqlite::Result<()> {
    to.execute("CREATE TEMP TABLE theirs AS SELECT * FROM runs LIMIT 0", [])?;
    let columns =
        |row: &Row| (0..7).map(|column| row.get(column)).collect::<Result<Vec<Value>, _>>();
    for run in from.prepare("SELECT * FROM runs")?.query_map([], columns)? {
        to.prepare_cached("INSERT INTO theirs VALUES (?, ?, ?, ?, ?, ?, ?)")?
            .execute(params_from_iter(run?))?;
    }
    to.execute("INSERT INTO runs SELECT * FROM theirs EXCEPT SELECT * FROM runs", [])?;
    to.execute_batch("DROP TABLE theirs")
}
