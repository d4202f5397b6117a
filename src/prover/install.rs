//! The provers in the user's data folder, and the steps that their builds share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::Kind;
use crate::files::is_visible;

fn home() -> anyhow::Result<PathBuf> {
    Ok(dirs::data_dir()
        .context("there is no data folder; set HOME or XDG_DATA_HOME")?
        .join("termspace"))
}

impl Kind {
    /// The binary that was set up last.
    pub fn installed(self) -> anyhow::Result<PathBuf> {
        let (binary, name) = (self.driver().binary(), self.name());
        let path = home()?.join(binary);
        ensure!(path.exists(), "{binary} is not set up; run `termspace setup {name}`");
        Ok(path)
    }

    /// [Builds](super::Driver::build) the prover, and makes that binary the [installed](Self::installed) one.
    pub fn setup(self, source: Option<&Path>) -> anyhow::Result<PathBuf> {
        let home = home()?;
        fs::create_dir_all(&home).with_context(|| format!("cannot make {}", home.display()))?;
        let lock = fs::File::open(&home)?;
        lock.lock()?;
        let (binary, draft) = (self.driver().build(source, &home)?, home.join("draft"));
        let _ = fs::remove_file(&draft);
        std::os::unix::fs::symlink(&binary, &draft)?;
        fs::rename(draft, home.join(self.driver().binary()))?;
        Ok(binary)
    }
}

/// Fails, with the command that mends it, unless these compilers and build tools run.
pub fn require(tools: &[&str]) -> anyhow::Result<()> {
    let checked =
        tools.iter().try_for_each(|tool| execute(Command::new(tool).arg("--version")).map(drop));
    checked.context("run `sudo apt-get install build-essential`")
}

/// The files of `source` that an earlier build did not make, and a hash of the C and C++ files among them.
pub fn survey(source: &Path) -> anyhow::Result<(Vec<PathBuf>, u64)> {
    let (mut files, mut hash) = (Vec::new(), Xxh3::new());
    for entry in WalkDir::new(source).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry?;
        let extension = entry.path().extension().and_then(|extension| extension.to_str());
        if entry.file_type().is_file() && !matches!(extension, Some("o" | "a" | "dependencies")) {
            if matches!(extension, Some("c" | "h" | "vars" | "cpp" | "hpp"))
                || entry.file_name() == "Makefile"
            {
                hash.update(&fs::read(entry.path())?);
            }
            files.push(entry.path().strip_prefix(source)?.into());
        }
    }
    Ok((files, hash.digest()))
}

/// Runs a build step, and returns its output. The error has the end of what it complained of.
pub fn execute(command: &mut Command) -> anyhow::Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = complaints.lines().collect();
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        lines[lines.len().saturating_sub(15)..].join("\n")
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
