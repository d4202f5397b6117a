//! `termspace setup`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::prover::Kind;

/// Build a prover in your data folder, and print its path
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace setup e")]
pub struct Arguments {
    /// The prover
    #[arg(value_enum)]
    prover: Kind,
    /// Build this source tree, which is left unchanged, in place of the distribution's E or the Vampire of the crate vampire-sys
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let binary = self.prover.setup(self.source.as_deref())?;
        writeln!(std::io::stdout(), "{}", binary.display())?;
        Ok(ExitCode::SUCCESS)
    }
}
