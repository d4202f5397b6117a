//! `termspace check`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use crate::syntax::check_file;

/// Check the syntax of TPTP files, and count their formulae with includes resolved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace check problems/*.p")]
pub struct Arguments {
    /// Includes are sought beside the file that names them, then under $TPTP.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print a line of JSON for each file, with its formulae and its errors
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    file: String,
    formulae: Option<u64>,
    errors: Vec<String>,
}

impl Arguments {
    /// Checks every file, whatever is wrong with those before it.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mut out, mut errors) = (BufWriter::new(io::stdout()), BufWriter::new(io::stderr()));
        let mut status = ExitCode::SUCCESS;
        for file in &self.files {
            let (mut sound, mut listed) = (true, Vec::new());
            let mut complain = |error: String| {
                sound = false;
                writeln!(errors, "{error}").map(|()| listed.extend(self.json.then_some(error)))
            };
            let checked = check_file(file, |error| complain(error.to_string()));
            let count = checked.or_else(|error| complain(error.to_string()).map(|()| 0))?;
            if self.json {
                let (file, formulae) = (file.to_string_lossy().into(), sound.then_some(count));
                writeln!(
                    out,
                    "{}",
                    serde_json::to_string(&Report { file, formulae, errors: listed })?
                )?;
            } else if sound {
                writeln!(out, "{}: {count} formulae", file.display())?;
            }
            if !sound {
                status = ExitCode::FAILURE;
                out.flush()?;
                errors.flush()?;
            }
        }
        out.flush()?;
        Ok(status)
    }
}
