//! Builds Vampire from the sources in the crate `vampire-sys`, whose own build makes only a library.
//!
//! Most of the compiler's time goes to headers, so the files of a folder are compiled many at once.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::prover::install::{execute, require, survey};

const CRATE_VERSION: &str = "0.5.2";
const FILES_AT_ONCE: usize = 32;

/// Those of Vampire's release build, without Z3. Its lookahead selection reuses objects that it has destroyed, and
/// crashes unless the compiler keeps what their destructors store.
const FLAGS: &str = "-std=c++17 -O2 -w -Wfatal-errors -fno-rtti -fno-threadsafe-statics -fno-lifetime-dse \
    -DNDEBUG -DNBUILD=1 \
    -DVDEBUG=0 -DVZ3=0 -DCHECK_LEAKS=0 -DVTIME_PROFILING=0 -DABSOLUTE_SOURCE_DIR=\".\" \
    -I. -Iviras/src -Imini-gmp-6.3.0 -Icadical/src";

/// Builds the Vampire in `source`, or else the crate's, unless that has been done.
pub fn build(source: Option<&Path>, home: &Path) -> anyhow::Result<PathBuf> {
    let source = source.map_or_else(|| fetch(&home.join("sources")), |source| Ok(source.into()))?;
    let list = source.join("cmake/sources.cmake");
    ensure!(
        list.is_file(),
        "{} is not Vampire's source: it has no cmake/sources.cmake",
        source.display()
    );
    let folder =
        home.join(format!("vampire-{:016x}", survey(&source)?.1 ^ xxh3_64(FLAGS.as_bytes())));
    let binary = folder.join("vampire");
    if binary.exists() {
        return Ok(binary);
    }
    require(&["g++"])?;
    eprintln!("Building Vampire, which takes some minutes");
    // An interrupted build goes on from the objects that are there.
    let (list, work) = (fs::read_to_string(list)?, folder.join("objects"));
    fs::create_dir_all(&work)?;
    let words = list.split_once("set(SOURCES").unwrap_or_default().1.split_whitespace();
    let files = words.filter(|word| word.ends_with(".cpp") || word.ends_with(".cc"));
    let files = Vec::from_iter(BTreeSet::from_iter(files.chain(["vampire.cpp"])));
    let folders = files.chunk_by(|a, b| a.split('/').next() == b.split('/').next());
    let groups = Vec::from_iter(folders.flat_map(|files| files.chunks(FILES_AT_ONCE)));
    let objects = groups.par_iter().with_max_len(1).map(|group| compile(group, &source, &work));
    let objects = objects.collect::<anyhow::Result<Vec<_>>>()?.concat();
    fs::write(
        work.join("version.cpp"),
        r#"const char* VERSION_STRING = "Vampire, built by termspace";"#,
    )?;
    execute(
        Command::new("g++")
            .args(["-pthread", "-o", "vampire", "version.cpp"])
            .args(objects)
            .current_dir(&work),
    )?;
    fs::rename(work.join("vampire"), &binary)?;
    fs::remove_dir_all(work)?;
    Ok(binary)
}

/// Compiles `files` as one or, since the private names of some clash, in smaller groups.
fn compile(files: &[&str], source: &Path, work: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let unit = work.join(format!("{}-from-{}", files.len(), files[0].replace('/', "-")));
    let (draft, object) = (unit.with_extension("draft"), unit.with_extension("o"));
    if object.exists() {
        return Ok(vec![object]);
    }
    fs::write(&unit, String::from_iter(files.iter().map(|file| format!("#include \"{file}\"\n"))))?;
    let mut command = Command::new("g++");
    command
        .args(FLAGS.split_whitespace())
        .arg("-c")
        .arg(unit)
        .arg("-o")
        .arg(&draft)
        .current_dir(source);
    match execute(&mut command) {
        Ok(_) => Ok(fs::rename(draft, &object).map(|()| vec![object])?),
        Err(error) if files.len() == 1 => Err(error),
        Err(error) => {
            let complaint = error.to_string();
            let culprit =
                files.iter().rposition(|file| complaint.contains(file)).filter(|&at| at > 0);
            let (before, rest) = files.split_at(culprit.unwrap_or(files.len() / 2));
            Ok([compile(before, source, work)?, compile(rest, source, work)?].concat())
        }
    }
}

/// Vampire's tree under `folder`, fetched by Cargo unless it is there.
fn fetch(folder: &Path) -> anyhow::Result<PathBuf> {
    let unpacked = folder.join(format!("vampire-sys-{CRATE_VERSION}"));
    if !unpacked.exists() {
        eprintln!("Fetching the crate vampire-sys");
        fs::create_dir_all(folder)?;
        let work = tempfile::tempdir_in(folder)?;
        let manifest = format!(
            "package.name = 'fetch'\nlib.path = 'none.rs'\ndependencies.vampire-sys = '={CRATE_VERSION}'\n[workspace]\n"
        );
        fs::write(work.path().join("Cargo.toml"), manifest)?;
        execute(Command::new("cargo").args(["vendor", "--respect-source-config"]).current_dir(&work))
            .context("cannot fetch Vampire's source; install Cargo, or download Vampire and pass `--source DIR`")?;
        fs::rename(work.path().join("vendor/vampire-sys/vampire-lib"), &unpacked)?;
    }
    Ok(unpacked)
}
