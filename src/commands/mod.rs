//! The command line: one module a command, each of which reads its arguments, calls the library and reports.
//!
//! Results go to stdout and errors to stderr. Exit 1 is bad input or no proof; 2 is bad usage.

mod check;
mod classify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Learns from proofs, and guides the clause selection of saturating theorem provers.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Classify(classify::Arguments),
}

impl Cli {
    /// Runs the command.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Check(arguments) => arguments.run(),
            Command::Classify(arguments) => arguments.run(),
        }
    }
}
