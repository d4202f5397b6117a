//! `termspace check`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::syntax::check_file;

/// Check the syntax of TPTP files, and count their formulae with includes resolved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace check fixtures/syntax/dialects.p")]
pub struct Arguments {
    /// Includes are sought beside the file that names them, then under $TPTP.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Arguments {
    /// Checks every file, whatever is wrong with those before it.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mut out, mut errors) = (BufWriter::new(io::stdout()), BufWriter::new(io::stderr()));
        let mut status = ExitCode::SUCCESS;
        for file in &self.files {
            let mut sound = true;
            let checked = check_file(file, |error| {
                sound = false;
                writeln!(errors, "{error}")
            });
            match checked {
                Ok(count) if sound => {
                    writeln!(out, "{}: {count} formulae", file.display())?;
                    continue;
                }
                Ok(_) => {}
                Err(error) => writeln!(errors, "{error}")?,
            }
            status = ExitCode::FAILURE;
            out.flush()?;
            errors.flush()?;
        }
        out.flush()?;
        Ok(status)
    }
}
