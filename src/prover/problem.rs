//! Problem files: found, checked and identified before a prover sees them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use xxhash_rust::xxh3::Xxh3;

use crate::logic::{Bank, Literal};
use crate::model::ProblemKey;
use crate::syntax::{ClauseBuilder, Event, Statement, contents, read_text};

/// Kinds of problem that call for different strategies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any but the others.
    General,
    /// Each formula is one equation, or the negation of one.
    Equational,
}

impl Shape {
    /// Every shape, at the position of its number.
    pub const ALL: [Self; 2] = [Self::General, Self::Equational];
}

/// A problem whose syntax is right.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its file.
    pub path: PathBuf,
    /// A hash of its formulae, includes resolved, that ignores layout and comments between them.
    pub key: ProblemKey,
    /// What its formulae look like.
    pub shape: Shape,
    /// Whether provers would misread its file without a complaint, so that they must get a [plain](Self::plain) copy.
    pub(super) misleading: bool,
    /// Where any process can read it.
    file: PathBuf,
    /// A copy of what can be read only once, or only by this process. It lasts as long as it is open.
    copy: Option<Arc<File>>,
}

impl Problem {
    /// Reads the problem at `path`, which may be a pipe, or `-` for standard input.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let stdin = ["-", "/dev/stdin"].map(Path::new).contains(&path);
        // A name that starts with a dash must not become an option.
        let dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        let file = if dashed { Path::new(".").join(path) } else { path.into() };
        let mut problem = Self {
            path: path.into(),
            key: ProblemKey(0),
            shape: Shape::General,
            misleading: false,
            file,
            copy: None,
        };
        if stdin || path.metadata().is_ok_and(|file| !file.is_file()) {
            let mut copy = crate::files::anonymous_file()?;
            let copied = if stdin {
                io::copy(&mut io::stdin(), &mut copy)
            } else {
                File::open(path).and_then(|mut pipe| io::copy(&mut pipe, &mut copy))
            };
            copied.with_context(|| format!("cannot read {}", path.display()))?;
            problem = problem.copied_to(copy);
        }
        let (mut hash, mut dense) = (Xxh3::new(), Vec::new());
        let (mut builder, mut bank, mut equational) =
            (ClauseBuilder::default(), Bank::default(), true);
        let bare_returns = problem.visit(|statement| {
            equational = equational
                && matches!(
                    builder.build(statement, &mut bank),
                    Ok([Literal { right: Some(_), .. }])
                );
            dense.clear();
            dense.extend(statement.text().iter().filter(|byte| !byte.is_ascii_whitespace()));
            hash.update(&dense);
            Ok(())
        })?;
        ensure!(!dense.is_empty(), "{} has no formulae", path.display());
        let shape = if equational { Shape::Equational } else { Shape::General };
        // Provers end a comment only at a line feed, and put the file's name in a proof without escaping it.
        let misleading = bare_returns || path.to_string_lossy().contains(['\'', '\\', '\n']);
        Ok(Self { key: ProblemKey(hash.digest()), shape, misleading, ..problem })
    }

    fn copied_to(&self, copy: File) -> Self {
        let file = format!("/proc/{}/fd/{}", std::process::id(), copy.as_raw_fd()).into();
        Self { file, copy: Some(Arc::new(copy)), ..self.clone() }
    }

    /// Whether it has a file of its own, which other machines may share.
    pub fn is_stored(&self) -> bool {
        self.copy.is_none()
    }

    /// Where any process can read it, as often as it likes.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Calls `each` with its statements, includes resolved.
    pub fn each_statement(
        &self,
        each: impl FnMut(&Statement) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.visit(each).map(drop)
    }

    /// That, and whether any line ends in a carriage return alone.
    fn visit(&self, mut each: impl FnMut(&Statement) -> io::Result<()>) -> anyhow::Result<bool> {
        read_text(&contents(self.file())?, &self.path, |event| match event? {
            Event::Statement(statement) => Ok(each(&statement)?),
            _ => anyhow::Ok(()),
        })
    }

    /// A copy with its formulae alone, includes resolved, for a prover that is fussier about files than we are.
    pub fn plain(&self) -> anyhow::Result<Self> {
        let mut output = BufWriter::new(crate::files::anonymous_file()?);
        self.each_statement(|statement| {
            let mut lines = statement.text().split(|&byte| byte == b'\r');
            lines.try_for_each(|line| output.write_all(line).and_then(|()| output.write_all(b"\n")))
        })?;
        Ok(self.copied_to(output.into_inner()?))
    }

    /// The files that `paths` name, in order. A folder stands for its `.p` and `.tptp` files, at any depth,
    /// or if it has none, for its files without an extension.
    pub fn find(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in paths {
            let files = crate::files::under(path)?;
            let with = |extensions: &[&str]| -> Vec<PathBuf> {
                let wanted = |file: &&PathBuf| {
                    *file == path
                        || extensions.iter().any(|wanted| {
                            file.extension().unwrap_or_default().eq_ignore_ascii_case(wanted)
                        })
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
