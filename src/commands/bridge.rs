//! `termspace bridge`.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::options::binary;
use crate::bridge::{iprover, vampire};
use crate::daemon::Client;
use crate::prover::Kind;

#[derive(clap::Args)]
pub struct Daemon {
    /// The socket of a running daemon
    #[arg(long, value_name = "PATH", env = "TERMSPACE_SOCKET")]
    socket: PathBuf,
}

/// Attach a prover that has no plugin to a running daemon
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  termspace bridge vampire --socket /tmp/termspace.sock -- problem.p"
)]
pub enum Arguments {
    /// Run Vampire once, with its clauses picked by the daemon's scores
    #[command(
        after_help = "Example:\n  termspace bridge vampire --socket /tmp/termspace.sock -- -sa discount problem.p"
    )]
    Vampire {
        #[command(flatten)]
        daemon: Daemon,
        /// Use this binary in place of the one that `setup` built
        #[arg(long, value_name = "FILE")]
        prover_path: Option<PathBuf>,
        /// Leave the picks to Vampire. The daemon still scores every clause and learns from the proof
        #[arg(long)]
        watch: bool,
        /// Vampire's options, and the problem
        #[arg(last = true, required = true)]
        arguments: Vec<OsString>,
    },
    /// Be iProver's external agent, on a loopback port, which is printed
    #[command(
        after_help = "Example:\n  termspace bridge iprover --socket /tmp/termspace.sock --port 12300"
    )]
    Iprover {
        #[command(flatten)]
        daemon: Daemon,
        /// The port on 127.0.0.1, or 0 for any that is free
        #[arg(long, default_value = "12300")]
        port: u16,
    },
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Vampire { daemon, prover_path, watch, arguments } => {
                let named = arguments.iter().any(|argument| Path::new(argument).exists());
                ensure!(
                    named,
                    "no argument is a problem's file; Vampire's standard input is needed for the picks"
                );
                let binary = binary(Kind::Vampire, prover_path.as_deref())?;
                let status = vampire::run(
                    &binary,
                    &arguments,
                    &daemon.socket,
                    watch,
                    BufWriter::new(io::stdout()),
                )?;
                if let Some(signal) = status.signal() {
                    // Whoever waits for us must see that the output may be cut short.
                    // SAFETY: this ends the process.
                    unsafe {
                        libc::signal(signal, libc::SIG_DFL);
                        libc::raise(signal);
                    }
                }
                Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
            }
            Self::Iprover { daemon, port } => {
                Client::connect(&daemon.socket)?;
                let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
                let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
                writeln!(io::stdout(), "{}", listener.local_addr()?)?;
                iprover::run(&listener, &daemon.socket).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}
