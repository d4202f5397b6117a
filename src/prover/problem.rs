//! Problem files: found, checked and identified before a prover sees them.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use xxhash_rust::xxh3::Xxh3;

use crate::model::ProblemKey;
use crate::syntax::{Event, read_file};

/// A problem whose syntax is right.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its file.
    pub path: PathBuf,
    /// A hash of its formulae, includes resolved, that ignores layout and comments between them.
    pub key: ProblemKey,
}

impl Problem {
    /// Reads the problem in the file at `path`.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let (mut hash, mut dense) = (Xxh3::new(), Vec::new());
        each_statement(path, |text| {
            dense.clear();
            dense.extend(text.iter().filter(|byte| !byte.is_ascii_whitespace()));
            hash.update(&dense);
            Ok(())
        })?;
        Ok(Self { path: path.into(), key: ProblemKey(hash.digest()) })
    }

    /// A file of its formulae alone, includes resolved, for a prover that is fussier about files than we are.
    pub fn plain(&self) -> anyhow::Result<File> {
        let mut output = BufWriter::new(super::process::anonymous_file()?);
        each_statement(&self.path, |text| {
            output.write_all(text).and_then(|()| output.write_all(b"\n"))
        })?;
        output.rewind()?;
        Ok(output.into_inner()?)
    }

    /// The files that `paths` name, in order. A folder stands for its `.p` and `.tptp` files, at any depth,
    /// or if it has none, for its files without an extension.
    pub fn find(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in paths {
            let files = crate::files_under(path)?;
            let with = |extensions: &[&str]| -> Vec<PathBuf> {
                let wanted = |file: &&PathBuf| {
                    *file == path
                        || extensions
                            .iter()
                            .any(|wanted| file.extension().unwrap_or_default() == *wanted)
                };
                files.iter().filter(wanted).cloned().collect()
            };
            let problems = [with(&["p", "tptp"]), with(&[""])]
                .into_iter()
                .find(|problems| !problems.is_empty());
            found.extend(
                problems
                    .with_context(|| format!("{} holds no problem (.p) files", path.display()))?,
            );
        }
        ensure!(!found.is_empty(), "no problems were named");
        Ok(found)
    }
}

fn each_statement(
    path: &Path,
    mut each: impl FnMut(&[u8]) -> io::Result<()>,
) -> anyhow::Result<()> {
    read_file(path, |event| match event? {
        Event::Statement(statement) => Ok(each(statement.text())?),
        _ => anyhow::Ok(()),
    })
}
