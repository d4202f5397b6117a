//! The long-running daemon: serves many clients, stores their proofs, and refits in the background.
//!
//! A refit publishes its oracle with one atomic swap. Searches that have begun keep the one they have.

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use dashmap::DashMap;
use tokio::task::JoinSet;
use tracing::{debug, error, info, warn};

use super::{Host, Socket, converse};
use crate::logic::{Evidence, Proof};
use crate::model::{Learner, Model, Oracle, ProblemKey, Record, Snapshot, Status, Store};

/// The most clients at once.
const CONNECTIONS: usize = 500;
/// How often the store is checked for new proofs, which other processes may have added.
const POLL: Duration = Duration::from_millis(50);
/// After a refit the learner rests this many times as long, so that it takes a bounded share of a core.
const REST: u32 = 3;
/// How long clients have to take their last answers once the daemon is told to stop.
const GRACE: Duration = Duration::from_secs(2);

/// A model that is being served.
pub struct Daemon {
    model: Model,
    oracle: ArcSwap<Oracle>,
    builtin: bool,
    /// `None` if frozen.
    store: Option<Mutex<Store>>,
}

impl Daemon {
    /// Loads `model`. Unless it is `frozen`, starts to follow its store, for as long as the daemon lives.
    pub fn new(model: Model, frozen: bool, builtin: bool) -> anyhow::Result<Arc<Self>> {
        if frozen {
            model.catch_up()?;
        }
        let store = (!frozen).then(|| model.store()).transpose()?.map(Mutex::new);
        // A copy, so that nothing that happens to the mapped file can reach a daemon that lives for weeks.
        let snapshot =
            Snapshot::from_bytes(&model.snapshot()?.to_bytes()?.into()).unwrap_or_default();
        let oracle = ArcSwap::from_pointee(Oracle::new(snapshot, builtin));
        let daemon = Arc::new(Self { model, oracle, builtin, store });
        if !frozen {
            let (follower, store) = (Arc::downgrade(&daemon), daemon.model.store()?);
            let enrolment = daemon.model.enrol()?;
            std::thread::spawn(move || {
                follow(&follower, &store);
                drop(enrolment);
            });
        }
        Ok(daemon)
    }

    /// Refits if the store has proofs that the oracle lacks.
    fn catch_up(&self, learner: &mut Learner, store: &Store) -> anyhow::Result<()> {
        if store.generation()? == self.oracle.load().snapshot().generation {
            return Ok(());
        }
        let oracle = Arc::new(Oracle::new(learner.refit(store)?, self.builtin));
        self.oracle.store(oracle.clone());
        info!(
            problems = oracle.snapshot().problems,
            active = oracle.name(Evidence::Derivation),
            "refitted"
        );
        self.model.save(oracle.snapshot())
    }
}

fn follow(daemon: &Weak<Daemon>, store: &Store) {
    // On Linux this affects only the calling thread, and the threads that it starts.
    let _ = rustix::process::nice(19);
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()
    else {
        return;
    };
    let mut learner = Learner::default();
    while let Some(daemon) = daemon.upgrade() {
        let started = Instant::now();
        let rest = match daemon.catch_up(&mut learner, store) {
            Ok(()) => started.elapsed() * REST,
            Err(problem) => {
                error!("{problem:#}");
                Duration::from_secs(10)
            }
        };
        drop(daemon);
        std::thread::sleep(rest.max(POLL));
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
        let new = store.lock().unwrap_or_else(PoisonError::into_inner).add(&record, "socket")?;
        info!(clauses = proof.search.len(), new, "stored a proof");
        Ok(true)
    }

    fn status(&self) -> anyhow::Result<Status> {
        Ok(self.oracle.load().status(self.model.totals()?))
    }
}

/// Serves `socket` until `shutdown` completes, and then answers what clients have already sent.
pub async fn run(
    socket: Socket,
    host: Arc<dyn Host>,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    socket.listener.set_nonblocking(true)?;
    let listener = tokio::net::UnixListener::from_std(socket.listener.try_clone()?)?;
    let open: Arc<DashMap<u64, Arc<UnixStream>>> = Arc::default();
    let (mut clients, mut number) = (JoinSet::new(), 0u64);
    tokio::pin!(shutdown);
    loop {
        let accepted = tokio::select! {
            () = &mut shutdown => break,
            Some(_) = clients.join_next() => continue,
            accepted = listener.accept() => accepted.and_then(|(stream, _)| stream.into_std()),
        };
        let stream =
            match accepted.and_then(|stream| stream.set_nonblocking(false).map(|()| stream)) {
                Ok(stream) => Arc::new(stream),
                Err(problem) => {
                    warn!("cannot accept a client: {problem}");
                    tokio::time::sleep(POLL).await;
                    continue;
                }
            };
        if clients.len() >= CONNECTIONS {
            warn!("refused a client: {CONNECTIONS} are connected");
            let _ = writeln!(
                &*stream,
                "% error the daemon is at its limit of {CONNECTIONS} connections"
            );
            continue;
        }
        number += 1;
        open.insert(number, stream.clone());
        let (host, registration) = (host.clone(), Registration { open: open.clone(), number });
        clients.spawn_blocking(move || {
            let client = registration;
            match converse(&stream, &*host) {
                Ok(()) => debug!(client.number, "hung up"),
                Err(problem) if problem.kind() == std::io::ErrorKind::InvalidData => {
                    warn!(client.number, problem = ?problem.to_string(), "dropped")
                }
                Err(problem) => debug!(client.number, %problem, "lost"),
            }
        });
    }
    drop((listener, socket));
    for side in [Shutdown::Read, Shutdown::Both] {
        open.iter().for_each(|stream| drop(stream.shutdown(side)));
        let _ = tokio::time::timeout(GRACE, async { while clients.join_next().await.is_some() {} })
            .await;
    }
    Ok(())
}

/// Takes a client off the list of open ones, however its thread ends.
struct Registration {
    open: Arc<DashMap<u64, Arc<UnixStream>>>,
    number: u64,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.open.remove(&self.number);
    }
}
