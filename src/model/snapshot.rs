//! The outcome of a refit: all that scoring needs, immutable, in one file that can be made again.

use std::fs::File;
use std::io::{self, Write};
use std::sync::LazyLock;

use anyhow::Context;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::abstraction::measure::Memory;
use crate::logic::Evidence;
use crate::map::boost::Forest;
use crate::map::{Candidate, Frozen, Rig};

/// Opens the file. Change the number with the layout or with the meaning of any measure: a snapshot of
/// another number is then refitted from the store. The built-in one must be made again.
const MAGIC: &[u8] = b"termspace snapshot 1\n";

const ALIGNMENT: usize = 32;

/// A map that can answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Map {
    /// Class counts in the cells of one of Schulz's abstractions.
    Counts(Candidate, Frozen),
    /// Boosted trees over the measures.
    Trees(Forest, SizeLimit),
}

/// The literals and the symbols that nearly no positive example exceeds.
///
/// Trees are level beyond their examples. Without this, a clause that they like could breed ever larger
/// ones that they like as much, and stall the prover.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeLimit(pub [u32; 2]);

/// What a clause of twice the limit has added to its score.
const PENALTY: f32 = 8.0;

impl SizeLimit {
    /// What a clause of this many literals and symbols has added to its score.
    #[inline]
    pub fn penalty(self, actual: [u32; 2]) -> f32 {
        let excess = |which: usize| {
            actual[which].saturating_sub(self.0[which]) as f32 / self.0[which].max(1) as f32
        };
        PENALTY * (excess(0) + excess(1))
    }
}

/// A candidate map, and how it did on the held-out problems.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contestant {
    /// As `status` shows it.
    pub name: String,
    /// What a query must tell for the map to answer.
    pub needs: Evidence,
    /// Mapped cells, or the leaves of trees.
    pub cells: usize,
    /// Of its answers on the held-out problems.
    pub rig: Rig,
    /// The score that nine in ten of the held-out positives stayed below; infinite if not measured.
    pub cutoff: f32,
    /// `None` if it cannot win for any query.
    pub map: Option<Map>,
}

/// The maps of a model at one time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The store's generation when the refit began.
    pub generation: u64,
    /// How many problems it has learned from.
    pub problems: usize,
    /// What the measures know of names.
    #[serde(skip)]
    pub memory: Memory,
    /// The familiarity that nine in ten of the held-out problems reached.
    pub familiar: f32,
    /// Every learned candidate.
    pub contestants: Vec<Contestant>,
    /// For each level of evidence, the RIG of the built-in trees on the same held-out problems.
    pub builtin_rigs: [Rig; 3],
}

impl Snapshot {
    /// The model that ships with termspace, or the one in the file that `$TERMSPACE_BUILTIN` names. It is
    /// blind to symbol names.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Snapshot> = LazyLock::new(|| {
            let bytes = match std::env::var_os("TERMSPACE_BUILTIN") {
                Some(path) => std::fs::read(path).unwrap_or_default().into(),
                None => Bytes::from_static(include_bytes!("builtin.snapshot")),
            };
            Snapshot::from_bytes(&bytes).unwrap_or_else(|| {
                tracing::warn!(
                    "$TERMSPACE_BUILTIN names no sound snapshot, so there is no built-in model"
                );
                Snapshot::default()
            })
        });
        &BUILTIN
    }

    /// The trees for this level of evidence, which may be none.
    pub fn forest(&self, evidence: Evidence) -> &Forest {
        static NONE: LazyLock<Forest> = LazyLock::new(Forest::default);
        let trees = self.contestants.iter().find_map(|contestant| match &contestant.map {
            Some(Map::Trees(forest, _)) if contestant.needs == evidence => Some(forest),
            _ => None,
        });
        trees.unwrap_or(&NONE)
    }

    /// Writes the file: `MAGIC`; MessagePack of the maps and of the lengths of the memory's tables; those
    /// tables, aligned; and a checksum.
    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        let (mut head, tables, mut sum) = (MAGIC.to_vec(), self.memory.tables(), Xxh3::new());
        rmp_serde::encode::write(&mut head, &(tables.map(<[u8]>::len), self))
            .map_err(io::Error::other)?;
        for part in [&head[..]].into_iter().chain(tables.into_iter().rev()) {
            for bytes in
                [part, &[0; ALIGNMENT][..part.len().next_multiple_of(ALIGNMENT) - part.len()]]
            {
                sum.update(bytes);
                file.write_all(bytes)?;
            }
        }
        file.write_all(&sum.digest().to_le_bytes())?;
        file.flush()
    }

    /// The contents of the [file](Self::write).
    pub fn to_bytes(&self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes)?;
        Ok(bytes)
    }

    /// A copy that nothing can reach through the file. It is not on the heap, because glibc keeps far more of
    /// what searches free once it has freed a block of this size.
    pub(crate) fn detached(&self) -> anyhow::Result<Self> {
        let file = crate::files::anonymous_file()?;
        self.write(&file)?;
        Self::map(&file).context("cannot copy the snapshot")
    }

    /// Like [`from_bytes`](Self::from_bytes), of a file that termspace has written.
    pub(super) fn map(file: &File) -> Option<Self> {
        // SAFETY: termspace replaces a finished file, and never writes to it.
        let mapped = unsafe { memmap2::MmapOptions::new().populate().map(file) }.ok()?;
        Self::from_bytes(&Bytes::from_owner(mapped))
    }

    /// `None` if the file is damaged, or from another release. The memory stays in `bytes`.
    pub fn from_bytes(bytes: &Bytes) -> Option<Self> {
        let (body, _) = bytes
            .split_last_chunk()
            .filter(|&(body, &sum)| xxh3_64(body) == u64::from_le_bytes(sum))?;
        let (lengths, snapshot): ([usize; 5], Self) =
            rmp_serde::from_slice(body.strip_prefix(MAGIC)?).ok()?;
        let mut start = body.len();
        let tables = lengths.map(|length| {
            start -= length.next_multiple_of(ALIGNMENT);
            bytes.slice(start..start + length)
        });
        Some(Self { memory: Memory::from_tables(tables)?, ..snapshot })
    }
}
