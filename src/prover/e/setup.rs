//! Builds E with the plugin, in the user's data folder.
//!
//! Each source tree is built once, in a copy named by its hash. A change to the plugin only links again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::apt;

const PLUGIN: [(&str, &str); 3] = [
    ("termspace.h", include_str!("../../../plugins/c/termspace.h")),
    ("termspace_e.c", include_str!("../../../plugins/e/termspace_e.c")),
    ("termspace.mk", include_str!("../../../plugins/e/Makefile")),
];

fn home() -> anyhow::Result<PathBuf> {
    Ok(dirs::data_dir()
        .context("there is no data folder; set HOME or XDG_DATA_HOME")?
        .join("termspace"))
}

/// The E that was set up last.
pub fn installed() -> anyhow::Result<PathBuf> {
    let path = home()?.join("eprover");
    ensure!(
        path.exists(),
        "E is not set up; run `termspace setup e`, or name a binary with --prover-path"
    );
    Ok(path)
}

/// Builds the E in `source`, or else the distribution's, unless that has been done. Returns the binary,
/// which becomes the [`installed`] one.
pub fn setup(source: Option<&Path>) -> anyhow::Result<PathBuf> {
    let home = home()?;
    fs::create_dir_all(&home).with_context(|| format!("cannot make {}", home.display()))?;
    let lock = fs::File::open(&home)?;
    lock.lock()?;
    let source = source.map_or_else(
        || apt::source("eprover", &home.join("sources")),
        |source| Ok(source.into()),
    )?;
    ensure!(
        source.join("PROVER/eprover.c").is_file(),
        "{} is not E's source: it has no PROVER/eprover.c",
        source.display()
    );
    let (files, hash) = survey(&source)?;
    let build = home.join(format!("e-{hash:016x}"));
    let (tree, binary) = (build.join("tree"), build.join("eprover"));
    let make = |folder: &Path, arguments: &[&str]| {
        let jobs = format!("-j{}", std::thread::available_parallelism().map_or(1, usize::from));
        let mut command = Command::new("make");
        command
            .env("C_INCLUDE_PATH", build.join("picosat"))
            .env("LIBRARY_PATH", build.join("picosat"));
        execute(command.arg(jobs).args(arguments).current_dir(folder))
    };

    let current = |(name, text): (&str, &str)| {
        fs::read(tree.join("PROVER").join(name)).is_ok_and(|built| built == text.as_bytes())
    };
    if !binary.exists() || !PLUGIN.into_iter().all(current) {
        for tool in ["gcc", "make"] {
            execute(Command::new(tool).arg("--version"))
                .context("run `sudo apt-get install build-essential`")?;
        }
        if binary.exists() {
            fs::remove_file(&binary)?;
        } else {
            eprintln!("Building E");
            copy(&source, &files, &build)?;
            provide_picosat(&home, &build)?;
            execute(Command::new("sh").arg("./configure").current_dir(&tree))?;
            make(&tree, &["E", "CODE=$(LIBS)"])?;
        }
        PLUGIN
            .iter()
            .try_for_each(|(name, text)| fs::write(tree.join("PROVER").join(name), text))?;
        make(&tree.join("PROVER"), &["-f", "termspace.mk"])?;
        fs::rename(tree.join("PROVER/eprover-termspace"), &binary)?;
    }
    let draft = home.join("eprover.new");
    let _ = fs::remove_file(&draft);
    std::os::unix::fs::symlink(&binary, &draft)?;
    fs::rename(draft, home.join("eprover"))?;
    Ok(binary)
}

/// The files of `source` that an earlier build did not make, and a hash of the C files among them.
fn survey(source: &Path) -> anyhow::Result<(Vec<PathBuf>, u64)> {
    let (mut files, mut hash) = (Vec::new(), Xxh3::new());
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in WalkDir::new(source).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry = entry?;
        let extension = entry.path().extension().and_then(|extension| extension.to_str());
        if entry.file_type().is_file() && !matches!(extension, Some("o" | "a" | "dependencies")) {
            if matches!(extension, Some("c" | "h" | "vars")) || entry.file_name() == "Makefile" {
                hash.update(&fs::read(entry.path())?);
            }
            files.push(entry.path().strip_prefix(source)?.into());
        }
    }
    Ok((files, hash.digest()))
}

fn copy(source: &Path, files: &[PathBuf], build: &Path) -> anyhow::Result<()> {
    if build.exists() {
        fs::remove_dir_all(build)?;
    }
    for file in files {
        let copy = build.join("tree").join(file);
        fs::create_dir_all(copy.parent().unwrap_or(build))?;
        fs::copy(source.join(file), &copy)?;
        // The build writes over some files, and the source may be read-only.
        let mode = std::os::unix::fs::PermissionsExt::mode(&fs::metadata(&copy)?.permissions());
        fs::set_permissions(copy, std::os::unix::fs::PermissionsExt::from_mode(mode | 0o200))?;
    }
    Ok(())
}

/// Debian takes PicoSAT out of E's source. Unless the system has it, this builds it beside E.
fn provide_picosat(home: &Path, build: &Path) -> anyhow::Result<()> {
    let library = execute(Command::new("gcc").arg("-print-file-name=libpicosat-trace.a"))?;
    if library.starts_with('/')
        || !fs::read_to_string(build.join("tree/Makefile.vars"))?.contains("-lpicosat")
    {
        return Ok(());
    }
    let (source, folder) = (apt::source("picosat", &home.join("sources"))?, build.join("picosat"));
    fs::create_dir_all(&folder)?;
    fs::copy(source.join("picosat.h"), folder.join("picosat.h"))?;
    execute(
        Command::new("gcc")
            .args(["-O3", "-DNDEBUG", "-DTRACE", "-c"])
            .arg(source.join("picosat.c"))
            .current_dir(&folder),
    )?;
    execute(
        Command::new("ar").args(["rcs", "libpicosat-trace.a", "picosat.o"]).current_dir(&folder),
    )
    .map(drop)
}

/// Runs a build step, and returns its output. The error has the end of what it complained of.
pub(super) fn execute(command: &mut Command) -> anyhow::Result<String> {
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
