//! The model of a long-running daemon: stores the clients' proofs, and refits in the background.
//!
//! A refit publishes its oracle with one atomic swap. Searches that have begun keep the one they have.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use tracing::{error, info};

use super::Host;
use super::meter::Meter;
use crate::logic::{Evidence, Proof};
use crate::model::{Model, Oracle, ProblemKey, Record, Status, Store};

/// How often the store is checked for new proofs, which other processes may have added.
const POLL: Duration = Duration::from_millis(50);
/// The least time from a failed refit to the next.
const RETRY: Duration = Duration::from_secs(10);
/// A refit and the rest after it last this many times its CPU time, so that it takes a bounded share of a core.
const STRETCH: u32 = 4;
/// Provers go first, but on a machine that they fill the learner still gets a quarter of a core.
const NICENESS: i32 = 5;

/// A model that is being served.
pub struct Daemon {
    model: Model,
    oracle: ArcSwap<Oracle>,
    builtin: bool,
    /// `None` if frozen.
    store: Option<Mutex<Store>>,
    pub(super) meter: Meter,
}

impl Daemon {
    /// Loads `model`. Unless it is `frozen`, starts to follow its store, for as long as the daemon lives.
    pub fn new(model: Model, frozen: bool, builtin: bool) -> anyhow::Result<Arc<Self>> {
        if frozen {
            model.catch_up()?;
        }
        let store = (!frozen).then(|| model.store()).transpose()?.map(Mutex::new);
        let snapshot = model.snapshot()?.detached()?;
        let oracle = ArcSwap::from_pointee(Oracle::new(snapshot, builtin));
        let daemon = Arc::new(Self { model, oracle, builtin, store, meter: Meter::new() });
        if !frozen {
            let (follower, store) = (Arc::downgrade(&daemon), daemon.model.store()?);
            let enrolment =
                daemon.model.enrol().inspect_err(|problem| error!("{problem:#}; scoring goes on"));
            std::thread::spawn(move || {
                follow(&follower, store);
                drop(enrolment);
            });
        }
        Ok(daemon)
    }

    /// Refits if the store has proofs that the oracle lacks, and saves the snapshot unless that has been done.
    fn catch_up(&self, store: &mut Store, unsaved: &mut bool) -> anyhow::Result<()> {
        if store.generation()? != self.oracle.load().snapshot().generation {
            let oracle = Oracle::new(self.model.fit(store)?, self.builtin);
            let (problems, active) =
                (oracle.snapshot().problems, oracle.name(Evidence::Derivation));
            self.oracle.store(Arc::new(oracle));
            info!(problems, active, "refitted");
            *unsaved = true;
            // A child reads the file that has the name now, which may be a restored one.
            *store = self.model.store()?;
        }
        if *unsaved {
            self.model.save(self.oracle.load_full().snapshot())?;
            *unsaved = false;
        }
        Ok(())
    }
}

fn follow(daemon: &Weak<Daemon>, mut store: Store) {
    // On Linux this affects only the calling thread, and the threads and processes that it starts.
    let _ = rustix::process::nice(NICENESS);
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()
    else {
        return;
    };
    let mut unsaved = false;
    while let Some(daemon) = daemon.upgrade() {
        let (started, spent) = (Instant::now(), daemon.model.fitting_clock());
        let outcome = daemon.catch_up(&mut store, &mut unsaved);
        let least = outcome.inspect_err(|problem| error!("{problem:#}")).map_or(RETRY, |()| POLL);
        let share = (daemon.model.fitting_clock() - spent) * STRETCH;
        drop(daemon);
        std::thread::sleep(share.saturating_sub(started.elapsed()).max(least));
    }
    drop(pool);
}

impl Host for Daemon {
    fn oracle(&self) -> Arc<Oracle> {
        self.oracle.load_full()
    }

    fn learns(&self) -> bool {
        self.store.is_some()
    }

    fn learn(&self, proof: &Proof, problem: Option<ProblemKey>) -> anyhow::Result<bool> {
        let Some(store) = &self.store else { return Ok(false) };
        let record = Record::new(proof, problem.unwrap_or_else(|| ProblemKey::of(proof)))?;
        let added = store.lock().unwrap_or_else(PoisonError::into_inner).add(&record, "socket");
        let new = added.inspect_err(|problem| error!("{problem:#}"))?;
        info!(clauses = proof.search.len(), new, "stored a proof");
        Ok(true)
    }

    fn status(&self) -> anyhow::Result<Status> {
        Ok(Status {
            live: Some(self.meter.read()),
            ..self.oracle.load().status(self.model.totals()?)
        })
    }

    fn scored(&self, clauses: usize, since: Instant) {
        self.meter.note(clauses, since);
    }
}
