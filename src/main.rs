//! The `termspace` command.

use std::process::ExitCode;

use clap::Parser;
use termspace::commands::Cli;

fn main() -> ExitCode {
    Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("termspace: {error:#}");
        ExitCode::FAILURE
    })
}
