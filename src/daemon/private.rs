//! A daemon for one prover run, inside the process that starts the prover.
//!
//! Its socket is in Linux's abstract namespace, so nothing is left behind however the process ends. That
//! namespace has no permissions, so each client's user is checked instead.

use std::io;
use std::net::Shutdown;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::thread::JoinHandleExt;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::net::sockopt::socket_peercred;
use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::{Host, converse};
use crate::clock;
use crate::logic::Proof;
use crate::model::{Oracle, ProblemKey, Record, Status};

struct Private {
    oracle: Arc<Oracle>,
    /// What is being proved, if its proofs are wanted.
    problem: Option<ProblemKey>,
    records: Mutex<Vec<Record>>,
}

impl Host for Private {
    fn oracle(&self) -> Arc<Oracle> {
        self.oracle.clone()
    }

    fn learns(&self) -> bool {
        self.problem.is_some()
    }

    fn learn(&self, proof: &Proof, _: Option<ProblemKey>) -> anyhow::Result<bool> {
        let record = self.problem.map(|problem| Record::new(proof, problem)).transpose()?;
        self.records.lock().unwrap_or_else(PoisonError::into_inner).extend(record);
        Ok(false)
    }

    fn status(&self) -> anyhow::Result<Status> {
        Ok(self.oracle.status((0, 0)))
    }
}

struct Client {
    stream: Arc<UnixStream>,
    process: Pid,
    /// It returns the CPU time that it took.
    thread: JoinHandle<Duration>,
}

impl Client {
    /// Keeps the prover and its thread on these cores. It only saves time, so a failure does not matter.
    fn confine(&self, cores: &CpuSet) {
        let _ = sched_setaffinity(Some(self.process), cores);
        // SAFETY: the handle keeps the thread's id valid, and a `CpuSet` is a `cpu_set_t`.
        unsafe {
            libc::pthread_setaffinity_np(
                self.thread.as_pthread_t(),
                size_of::<CpuSet>(),
                std::ptr::from_ref(cores).cast(),
            )
        };
    }
}

/// Listens for one prover and its child processes. The owner polls [`listener`](Self::listener).
pub struct PrivateDaemon {
    listener: UnixListener,
    name: String,
    host: Arc<Private>,
    clients: Vec<Client>,
    spent: Duration,
    visited: bool,
}

impl PrivateDaemon {
    /// Answers from `oracle`. Given a `problem`, keeps the proofs that are reported.
    pub fn start(oracle: Arc<Oracle>, problem: Option<ProblemKey>) -> io::Result<Self> {
        let name = format!("termspace-{:032x}", rand::random::<u128>());
        let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
        let host = Arc::new(Private { oracle, problem, records: Mutex::default() });
        Ok(Self {
            listener,
            name,
            host,
            clients: Vec::new(),
            spent: Duration::ZERO,
            visited: false,
        })
    }

    /// The value for `TERMSPACE_SOCKET`.
    pub fn address(&self) -> String {
        format!("@{}", self.name)
    }

    /// Readable when [`accept`](Self::accept) will not block.
    pub fn listener(&self) -> &UnixListener {
        &self.listener
    }

    /// Starts to serve the next client.
    ///
    /// A prover and its thread never run at once, and waking another core costs more than scoring a batch.
    /// So both are kept on the present core, until [`release`](Self::release).
    pub fn accept(&mut self) -> io::Result<()> {
        let stream = Arc::new(self.listener.accept()?.0);
        let peer = socket_peercred(&*stream)?;
        if peer.uid == rustix::process::geteuid() {
            let (host, own) = (self.host.clone(), stream.clone());
            let serve = move || {
                // The prover says so if it loses the daemon, and is usually killed in mid-request.
                let _ = converse(&own, &*host);
                let _ = own.shutdown(Shutdown::Both);
                clock::this_thread()
            };
            let client =
                Client { stream, process: peer.pid, thread: thread::Builder::new().spawn(serve)? };
            let mut here = CpuSet::new();
            here.set(sched_getcpu());
            client.confine(&here);
            self.clients.push(client);
            self.visited = true;
        }
        Ok(())
    }

    /// Whether any client has come.
    pub fn was_visited(&self) -> bool {
        self.visited
    }

    /// Lets the clients move to other cores, because they have to share theirs.
    pub fn release(&self) -> io::Result<()> {
        let cores = sched_getaffinity(None)?;
        self.clients
            .iter()
            .filter(|client| !client.thread.is_finished())
            .for_each(|client| client.confine(&cores));
        Ok(())
    }

    /// The CPU time that serving has taken so far.
    pub fn spent(&mut self) -> Duration {
        let finished = self.clients.extract_if(.., |client| client.thread.is_finished());
        self.spent += finished.filter_map(|client| client.thread.join().ok()).sum::<Duration>();
        self.spent
            + self.clients.iter().map(|client| clock::thread(&client.thread)).sum::<Duration>()
    }

    /// Waits for the threads, and returns their CPU time and the proofs that were kept.
    pub fn finish(mut self) -> (Duration, Vec<Record>) {
        for Client { stream, thread, .. } in self.clients {
            let _ = stream.shutdown(Shutdown::Both);
            self.spent += thread.join().unwrap_or_default();
        }
        (
            self.spent,
            std::mem::take(&mut self.host.records.lock().unwrap_or_else(PoisonError::into_inner)),
        )
    }
}
