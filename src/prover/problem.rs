//! Problem files: found, checked and identified before a prover sees them.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use xxhash_rust::xxh3::Xxh3;

use crate::model::ProblemKey;
use crate::syntax::{Error, Event, Statement, read_file};

/// A problem whose syntax is right.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its file.
    pub path: PathBuf,
    /// A hash of its formulae, includes resolved, that ignores layout and comments between them.
    pub key: ProblemKey,
    /// A copy of what can be read only once, or only by this process, and a name that other processes can open.
    copy: Option<Arc<(File, PathBuf)>>,
}

impl Problem {
    /// Reads the problem at `path`, which may be a pipe, or `-` for standard input.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let stdin = ["-", "/dev/stdin"].map(Path::new).contains(&path);
        let mut problem = Self { path: path.into(), key: ProblemKey(0), copy: None };
        if stdin || path.metadata().is_ok_and(|file| !file.is_file()) {
            let mut copy = super::process::anonymous_file()?;
            let copied = if stdin {
                io::copy(&mut io::stdin(), &mut copy)
            } else {
                File::open(path).and_then(|mut pipe| io::copy(&mut pipe, &mut copy))
            };
            copied.with_context(|| format!("cannot read {}", path.display()))?;
            let name = format!("/proc/{}/fd/{}", std::process::id(), copy.as_raw_fd());
            problem.copy = Some(Arc::new((copy, name.into())));
        }
        let (mut hash, mut dense) = (Xxh3::new(), Vec::new());
        problem.each_statement(|statement| {
            dense.clear();
            dense.extend(statement.text().iter().filter(|byte| !byte.is_ascii_whitespace()));
            hash.update(&dense);
            Ok(())
        })?;
        Ok(Self { key: ProblemKey(hash.digest()), ..problem })
    }

    /// Where any process can read it, as often as it likes.
    pub fn file(&self) -> &Path {
        self.copy.as_ref().map_or(&self.path, |copy| &copy.1)
    }

    /// Calls `each` with its statements, includes resolved.
    pub fn each_statement(
        &self,
        mut each: impl FnMut(&Statement) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        read_file(self.file(), |event| match event {
            Ok(Event::Statement(statement)) => Ok(each(&statement)?),
            Ok(_) => anyhow::Ok(()),
            Err(error) if error.file.as_deref() == Some(self.file()) => {
                bail!(Error { file: Some(self.path.clone()), ..error })
            }
            Err(error) => bail!(error),
        })
    }

    /// A file of its formulae alone, includes resolved, for a prover that is fussier about files than we are.
    pub fn plain(&self) -> anyhow::Result<File> {
        let mut output = BufWriter::new(super::process::anonymous_file()?);
        self.each_statement(|statement| {
            output.write_all(statement.text()).and_then(|()| output.write_all(b"\n"))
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
