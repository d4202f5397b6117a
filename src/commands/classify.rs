//! `termspace classify`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        anyhow::bail!("not built yet")
    }
}
