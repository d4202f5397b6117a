//! A model: a folder with a store of proofs, and a snapshot of the maps that were fitted to them.
//!
//! The store is the only thing of value. The snapshot is replaced whole, and is fitted again if it is
//! missing or damaged.

mod acquaintance;
mod apart;
mod blind;
mod composite;
mod counted;
mod curriculum;
mod explain;
mod learner;
mod lesson;
mod oracle;
mod recollection;
mod record;
mod scorer;
mod snapshot;
mod status;
mod store;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

pub(crate) use apart::fit_for_parent;
pub use blind::fit_blind;
pub(crate) use curriculum::learnable;
pub use explain::{CellEvidence, Explanation, Influence, explain};
pub use learner::{examples, fit};
pub use oracle::{Advice, Oracle};
pub use recollection::Recollection;
pub use record::{ProblemKey, Record};
pub use scorer::Scorer;
pub use snapshot::{Contestant, Map, SizeLimit, Snapshot};
pub use status::{Activity, MapStatus, Status};
pub use store::{Entry, Run, Store, source_of};

use crate::clock;

const STORE: &str = "proofs.sqlite";
const SNAPSHOT: &str = "snapshot";
const LEARNERS: &str = "learners";
/// The prover's name follows.
const SCHEDULE: &str = "schedule-";

/// The folder of a model. An empty folder is an empty model.
#[derive(Clone, Debug)]
pub struct Model {
    folder: PathBuf,
    apart: bool,
}

impl Model {
    /// The model in `folder`, which must exist, and must not be a folder of other things.
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        if !folder.is_dir() {
            bail!(
                "there is no model at {}; `train`, `learn` and `serve` make one",
                folder.display()
            );
        }
        let model = Self { folder: folder.into(), apart: false };
        let used = [STORE, SNAPSHOT, LEARNERS].iter().any(|name| folder.join(name).exists());
        let is_foreign = |entry: fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            !name.starts_with('.') && !name.starts_with(SCHEDULE)
        };
        if !used && fs::read_dir(folder)?.flatten().any(is_foreign) {
            bail!("{} is no model: it has other files, and no {STORE}", folder.display());
        }
        Ok(model)
    }

    /// The model in `folder`, which is made if need be.
    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the model {}", folder.display()))?;
        Ok(Self { folder: folder.into(), apart: false })
    }

    /// The same model, refitted by child processes. Only the `termspace` program can start those.
    pub(crate) fn fitted_apart(self) -> io::Result<Self> {
        // Each child must find the store that is open here, even once a link to the folder leads elsewhere.
        Ok(Self { folder: self.folder.canonicalize()?, apart: true })
    }

    /// A new snapshot of the proofs in its `store`.
    pub(crate) fn fit(&self, store: &Store) -> anyhow::Result<Snapshot> {
        if self.apart { apart::request(&self.folder) } else { fit(store) }
    }

    /// A clock that a refit on the calling thread advances by its CPU time.
    pub(crate) fn fitting_clock(&self) -> Duration {
        clock::this_thread() + if self.apart { clock::children() } else { Duration::ZERO }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Opens the store, which is made if need be.
    pub fn store(&self) -> anyhow::Result<Store> {
        Store::open(&self.folder.join(STORE))
    }

    /// Opens the store if there is one.
    pub fn existing_store(&self) -> anyhow::Result<Option<Store>> {
        self.folder.join(STORE).exists().then(|| self.store()).transpose()
    }

    /// The store of the model in `folder`, if there is a folder and the model has one.
    pub fn store_at(folder: Option<&Path>) -> anyhow::Result<Option<Store>> {
        folder.map_or(Ok(None), |folder| Self::open(folder)?.existing_store())
    }

    /// How many proofs and examples the store holds.
    pub fn totals(&self) -> anyhow::Result<(u64, u64)> {
        self.existing_store()?.map_or(Ok((0, 0)), |store| store.totals())
    }

    fn saved(&self) -> Option<Snapshot> {
        Snapshot::map(&fs::File::open(self.folder.join(SNAPSHOT)).ok()?)
    }

    /// The snapshot of the last finished refit or, with a warning if that is lost, an empty one. It changes nothing.
    pub fn saved_snapshot(&self) -> Snapshot {
        self.saved().unwrap_or_else(|| {
            if self.folder.join(STORE).exists() {
                tracing::warn!(
                    "{} has no sound snapshot, so it is not used; `termspace status` fits one",
                    self.folder.display()
                );
            }
            Snapshot::default()
        })
    }

    /// The snapshot of the last finished refit. The store is opened only if there is none.
    pub fn snapshot(&self) -> anyhow::Result<Snapshot> {
        if let Some(snapshot) = self.saved() {
            return Ok(snapshot);
        }
        let Some(store) = self.existing_store()? else { return Ok(Snapshot::default()) };
        if store.generation()? == 0 {
            return Ok(Snapshot::default());
        }
        tracing::warn!(
            "the snapshot of {} is missing or damaged; fitting it again",
            self.folder.display()
        );
        let snapshot = self.fit(&store)?;
        if let Err(error) = self.save(&snapshot) {
            tracing::warn!("{error:#}");
        }
        Ok(snapshot)
    }

    /// Tells other processes, until it is dropped, that this one will keep the snapshot up to date.
    pub fn enrol(&self) -> anyhow::Result<fs::File> {
        let path = self.folder.join(LEARNERS);
        let file = fs::File::create(&path).and_then(|file| file.lock_shared().map(|()| file));
        file.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Refits if a learner has stored proofs and then ended before it could, and none is at work now.
    pub fn catch_up(&self) -> anyhow::Result<()> {
        let unattended = fs::File::options()
            .write(true)
            .open(self.folder.join(LEARNERS))
            .is_ok_and(|file| file.try_lock().is_ok());
        self.existing_store()?.filter(|_| unattended).map_or(Ok(()), |store| self.refit(&store))
    }

    /// Brings the snapshot up to date with `store`, unless it is.
    pub fn refit(&self, store: &Store) -> anyhow::Result<()> {
        if self
            .saved()
            .is_some_and(|saved| store.generation().is_ok_and(|now| now == saved.generation))
        {
            return Ok(());
        }
        self.save(&self.fit(store)?)
    }

    /// Replaces the snapshot, unless another process has saved one of more proofs.
    pub fn save(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let now = self.store()?.generation()?;
        if self
            .saved()
            .is_some_and(|saved| (snapshot.generation + 1..=now).contains(&saved.generation))
        {
            return Ok(());
        }
        self.replace(SNAPSHOT, |file| snapshot.write(file))
    }

    /// The names of the strategies for `prover`, best first; none if it has not been trained here.
    pub fn schedule(&self, prover: &str) -> Vec<String> {
        let names =
            fs::read_to_string(self.folder.join(format!("{SCHEDULE}{prover}"))).unwrap_or_default();
        names.split_whitespace().map(String::from).collect()
    }

    /// Sets what [`schedule`](Self::schedule) returns.
    pub fn save_schedule(&self, prover: &str, names: &[&str]) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        self.replace(&format!("{SCHEDULE}{prover}"), |mut file| {
            writeln!(file, "{}", names.join("\n"))
        })
    }

    /// Keeps other processes from replacing files until it is dropped.
    fn lock(&self) -> anyhow::Result<fs::File> {
        let folder = fs::File::open(&self.folder).and_then(|folder| folder.lock().map(|()| folder));
        folder.with_context(|| format!("cannot lock {}", self.folder.display()))
    }

    fn replace(
        &self,
        name: &str,
        write: impl FnOnce(&fs::File) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let (draft, path) = (self.folder.join("draft"), self.folder.join(name));
        let written =
            fs::File::create(&draft).and_then(|file| write(&file).and_then(|()| file.sync_data()));
        written
            .and_then(|()| fs::rename(&draft, &path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
