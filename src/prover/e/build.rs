//! Builds E with the plugin.
//!
//! Each source tree is built once, in a copy named by its hash. A change to the plugin only links again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;

use super::apt;
use crate::prover::install::{execute, require, survey};

const PLUGIN: [(&str, &str); 3] = [
    ("termspace.h", include_str!("../../../plugins/c/termspace.h")),
    ("termspace_e.c", include_str!("../../../plugins/e/termspace_e.c")),
    ("termspace.mk", include_str!("../../../plugins/e/Makefile")),
];

/// Builds the E in `source`, or else the distribution's, unless that has been done.
pub fn build(source: Option<&Path>, home: &Path) -> anyhow::Result<PathBuf> {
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
        require(&["gcc", "make"])?;
        if binary.exists() {
            fs::remove_file(&binary)?;
        } else {
            eprintln!("Building E");
            copy(&source, &files, &build)?;
            provide_picosat(home, &build)?;
            execute(Command::new("sh").arg("./configure").current_dir(&tree))?;
            make(&tree, &["E", "CODE=$(LIBS)"])?;
        }
        PLUGIN
            .iter()
            .try_for_each(|(name, text)| fs::write(tree.join("PROVER").join(name), text))?;
        make(&tree.join("PROVER"), &["-f", "termspace.mk"])?;
        fs::rename(tree.join("PROVER/eprover-termspace"), &binary)?;
    }
    Ok(binary)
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
