//! The prover E, built with the plugin in `plugins/e`.

mod apt;
mod setup;
mod strategies;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;

pub use setup::{installed, setup};

use super::{Problem, Prover, Strategy, process};

const CLAUSIFICATION_LIMIT: Duration = Duration::from_secs(60);

/// Megabytes that each E may use, unless the user's options say otherwise.
const MEMORY_LIMIT: u32 = 8192;

/// An E binary, and the user's options for it.
pub struct E {
    /// The binary.
    pub path: PathBuf,
    /// They come last, so they override ours.
    pub options: Vec<OsString>,
}

impl E {
    /// The clause normal form of `problem`, as TPTP text.
    pub fn clausify(&self, problem: &Problem) -> anyhow::Result<Vec<u8>> {
        let mut command = Command::new(&self.path);
        command.args(["--tstp-format", "--silent", "--cnf"]).env_remove("TERMSPACE_SOCKET");
        let finished = process::run(&command, Some(problem.plain()?), CLAUSIFICATION_LIMIT, None)?;
        let complaint = String::from_utf8_lossy(&finished.stderr);
        ensure!(
            finished.status.is_some_and(|status| status.success()),
            "E cannot clausify {}: {}",
            problem.path.display(),
            complaint.trim()
        );
        Ok(finished.stdout)
    }
}

impl Prover for E {
    fn name(&self) -> &'static str {
        "e"
    }

    fn strategies(&self) -> &'static [Strategy] {
        let choosers = [
            "--auto",
            "--satauto",
            "-H",
            "--define-heuristic",
            "-x",
            "--expert-heuristic",
            "--select-strategy",
            "--parse-strategy",
        ];
        let chosen = self.options.iter().any(|option| {
            choosers.iter().any(|chooser| option.as_encoded_bytes().starts_with(chooser.as_bytes()))
        });
        if chosen { &[Strategy { name: "given", options: "" }] } else { strategies::ALL }
    }

    fn command(&self, file: &Path, strategy: &Strategy, limit: Duration) -> Command {
        let mut command = Command::new(&self.path);
        command.args([
            "--tstp-format",
            "--silent",
            "--proof-object",
            &format!("--memory-limit={MEMORY_LIMIT}"),
        ]);
        // E's schedules divide this up. It takes whole seconds only.
        command.arg(format!("--cpu-limit={}", limit.as_secs_f64().ceil().max(1.0)));
        command.args(strategy.options.split_whitespace());
        // A name that starts with a dash must not become an option.
        let dashed =
            file != Path::new("-") && file.as_os_str().as_encoded_bytes().starts_with(b"-");
        command.args(&self.options).arg(if dashed {
            Path::new(".").join(file)
        } else {
            file.into()
        });
        command
    }
}
