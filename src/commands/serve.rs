//! `termspace serve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

use super::options::Builtin;
use crate::daemon::{self, Daemon, Socket};
use crate::model::Model;

/// Score clauses for provers over a Unix socket, and learn from the proofs that they report
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  termspace serve --model model --socket /tmp/termspace.sock &\n  \
                        TERMSPACE_SOCKET=/tmp/termspace.sock ~/.local/share/termspace/eprover --auto problem.p"
)]
pub struct Arguments {
    /// The model's folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    /// Where to listen. Only you can connect, unless --group is given
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    /// Let the members of this group connect too. They can then add proofs to the model
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Learn nothing, and keep the maps as they are now
    #[arg(long)]
    frozen: bool,
    #[command(flatten)]
    builtin: Builtin,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let model = Model::create(&self.model)?.fitted_apart()?;
        let daemon = Daemon::new(model, self.frozen, !self.builtin.no_builtin)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(self.serve(daemon));
        // A client's thread may be waiting for the store, with a proof that has not been acknowledged.
        runtime.shutdown_background();
        served.map(|()| ExitCode::SUCCESS)
    }

    async fn serve(&self, daemon: Arc<Daemon>) -> anyhow::Result<()> {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let socket = Socket::bind(&self.socket, self.group.as_deref())?;
        tracing::info!(socket = ?self.socket, model = ?self.model, frozen = self.frozen, "listening");
        let shutdown = async {
            tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () }
            tracing::info!("stopping");
        };
        daemon::run(socket, daemon, shutdown).await
    }
}
