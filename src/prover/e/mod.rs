//! The prover E, built with the plugin in `plugins/e`.

mod apt;
mod build;
mod strategies;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::ensure;

use super::{Driver, Kind, Launch, MEMORY_LIMIT, Problem, Shape, Strategy, process};

const CLAUSIFICATION_LIMIT: Duration = Duration::from_secs(60);

/// The clause normal form that the installed E gives `problem`, as TPTP text.
pub fn clausify(problem: &Problem) -> anyhow::Result<Vec<u8>> {
    let (mut command, plain) = (Command::new(Kind::E.installed()?), problem.plain()?);
    command
        .args(["--tstp-format", "--silent", "--cnf"])
        .arg(plain.file())
        .env_remove("TERMSPACE_SOCKET");
    let finished = process::run(&command, CLAUSIFICATION_LIMIT, None)?;
    let complaint = String::from_utf8_lossy(&finished.stderr);
    ensure!(
        finished.status.is_some_and(|status| status.success()),
        "E cannot clausify {}: {}",
        problem.path.display(),
        complaint.trim()
    );
    Ok(finished.stdout)
}

/// The seconds of E's soft limit, if `option` sets it. E refuses one that is not below the hard limit.
fn soft_limit(option: &OsStr) -> Option<u64> {
    match option.to_str()?.strip_prefix("--soft-cpu-limit")? {
        "" => Some(290),
        value => value.strip_prefix('=')?.parse::<u32>().ok().map(u64::from),
    }
}

pub struct E;

impl Driver for E {
    fn name(&self) -> &'static str {
        "e"
    }

    fn binary(&self) -> &'static str {
        "eprover"
    }

    fn build(&self, source: Option<&Path>, home: &Path) -> anyhow::Result<PathBuf> {
        build::build(source, home)
    }

    fn strategies(&self, shape: Shape) -> &'static [Strategy] {
        match shape {
            Shape::General => strategies::GENERAL,
            Shape::Equational => strategies::EQUATIONAL,
        }
    }

    fn chooses_strategy(&self, option: &[u8]) -> bool {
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
        choosers.iter().any(|chooser| option.starts_with(chooser.as_bytes()))
    }

    fn command(
        &self,
        Launch { prover, file, strategy, limit, .. }: &Launch,
    ) -> anyhow::Result<Command> {
        let mut command = Command::new(&prover.path);
        command.args(["--tstp-format", "--silent", "--proof-object"]);
        command.arg(format!("--memory-limit={MEMORY_LIMIT}"));
        // E's schedules divide this up. It takes whole seconds only.
        let above_soft = prover.options.iter().filter_map(|option| Some(soft_limit(option)? + 1));
        let seconds = above_soft.fold(limit.as_secs_f64().ceil().max(1.0) as u64, u64::max);
        command.arg(format!("--cpu-limit={seconds}"));
        command.args(strategy.options.split_whitespace()).args(&prover.options).arg(file);
        Ok(command)
    }
}
