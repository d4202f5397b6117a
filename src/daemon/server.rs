//! Accepts clients, gives each a thread, and lets them finish when it is told to stop.

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use dashmap::DashMap;
use tokio::task::JoinSet;
use tracing::{debug, warn};

use super::{Daemon, Socket, converse};

/// The most clients at once.
pub const CONNECTIONS: usize = 500;
/// How long clients have to take their last answers once the daemon is told to stop.
const GRACE: Duration = Duration::from_secs(2);

/// Serves `socket` until `shutdown` completes, and then answers what clients have already sent.
pub async fn run(
    socket: Socket,
    daemon: Arc<Daemon>,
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
                    tokio::time::sleep(Duration::from_millis(50)).await;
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
        daemon.meter.clients.fetch_add(1, Ordering::Relaxed);
        let registration = Registration { daemon: daemon.clone(), open: open.clone(), number };
        clients.spawn_blocking(move || {
            let client = registration;
            match converse(&stream, &*client.daemon) {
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
    daemon: Arc<Daemon>,
    open: Arc<DashMap<u64, Arc<UnixStream>>>,
    number: u64,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.open.remove(&self.number);
        self.daemon.meter.clients.fetch_sub(1, Ordering::Relaxed);
    }
}
