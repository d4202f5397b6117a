//! Reading files, with their includes resolved.
//!
//! A file may be included more than once, with different selections. The work spent on repeats is
//! bounded, since a few small files that each include the next twice would take for ever.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use hashbrown::{HashMap, HashSet};

use super::error::{Error, excerpt};
use super::reader::Reader;
use super::statement::{Event, Include};
use super::token::canonical;

/// How deep includes may nest.
const MAX_DEPTH: usize = 128;
/// How many bytes may be read again, where each repeated include counts for at least [`MIN_COST`].
const REPEAT_BUDGET: u64 = 256 << 20;
const MIN_COST: u64 = 16 << 10;

/// Calls `visit` with each event and error of the file at `path`, in order, until it fails.
///
/// An include directive gives way to what it includes, so [`Event::Include`] never occurs. The file
/// is sought beside the one that names it, then under `$TPTP`. Errors name their file. If `path`
/// itself cannot be read, that is returned as an [`io::Error`] which names it.
pub fn read_file<E: From<io::Error>>(
    path: &Path,
    visit: impl FnMut(Result<Event, Error>) -> Result<(), E>,
) -> Result<(), E> {
    read_text(&contents(path)?, path, visit).map(drop)
}

/// Like [`read_file`], for `text` as the contents of `path`. Tells whether a line of it, or of a file that it
/// includes, ends in a carriage return alone.
pub fn read_text<E: From<io::Error>>(
    text: &[u8],
    path: &Path,
    visit: impl FnMut(Result<Event, Error>) -> Result<(), E>,
) -> Result<bool, E> {
    let mut includes = Includes::new(true, visit);
    includes.read(path, text).map(|()| includes.bare_returns)
}

/// Whether a line of `text` ends in a carriage return alone.
pub fn has_bare_return(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', text)
        .any(|at| text.get(at + 1).is_some_and(|next| !b"\r\n".contains(next)))
}

/// The bytes of the file at `path`, or an error that names it.
pub fn contents(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

/// Counts the formulae of the file at `path`, includes resolved, and calls `report` with each error.
pub fn check_file(path: &Path, mut report: impl FnMut(Error) -> io::Result<()>) -> io::Result<u64> {
    let mut formulae = 0;
    let count = |item: Result<Event, Error>| {
        formulae += u64::from(matches!(item, Ok(Event::Statement(_))));
        item.err().map_or(Ok(()), &mut report)
    };
    Includes::new(false, count).read(path, &contents(path)?)?;
    Ok(formulae)
}

struct Includes<V> {
    clauses: bool,
    visit: V,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    /// The selections in force, outermost first, with whether each name has been found.
    selections: Vec<HashMap<String, bool>>,
    seen: HashSet<PathBuf>,
    repeated: u64,
    bare_returns: bool,
}

impl<E: From<io::Error>, V: FnMut(Result<Event, Error>) -> Result<(), E>> Includes<V> {
    fn new(clauses: bool, visit: V) -> Self {
        let (open, selections, seen) = Default::default();
        Self { clauses, visit, open, selections, seen, repeated: 0, bare_returns: false }
    }

    fn read(&mut self, path: &Path, text: &[u8]) -> Result<(), E> {
        self.bare_returns |= self.clauses && has_bare_return(text);
        let mut reader = Reader::of_file(text, path);
        while let Some(item) = if self.clauses { reader.read() } else { reader.check() } {
            match item {
                Ok(Event::Include(include)) => self.include(path, include)?,
                Ok(Event::Statement(statement))
                    if !self.selections.is_empty() && !self.select(statement.name()) => {}
                item => (self.visit)(item)?,
            }
        }
        Ok(())
    }

    /// Whether every selection in force takes the formula.
    fn select(&mut self, name: &str) -> bool {
        let name = canonical(name);
        let mut innermost_first = self.selections.iter_mut().rev();
        innermost_first.all(|names| names.get_mut(&*name).map(|found| *found = true).is_some())
    }

    fn include(&mut self, from: &Path, include: Include) -> Result<(), E> {
        if self.repeated > REPEAT_BUDGET {
            return Ok(());
        }
        if self.open.is_empty() {
            self.open.push(fs::canonicalize(from).unwrap_or_else(|_| from.into()));
        }
        let error = |why: String| {
            let message = format!("cannot include `{}`: {why}", include.file.escape_debug());
            Err(Error { file: Some(from.into()), position: include.position, message })
        };
        let (path, identity, text) = match self.load(from, &include.file) {
            Ok(loaded) => loaded,
            Err(why) => return (self.visit)(error(why)),
        };
        let wanted = include.selection.as_deref();
        self.selections
            .extend(wanted.map(|names| names.iter().map(|n| (n.clone(), false)).collect()));
        self.open.push(identity);
        self.read(&path, &text)?;
        self.open.pop();
        if let Some(wanted) = wanted {
            let found = self.selections.pop().unwrap_or_default();
            for name in wanted.iter().filter(|&name| !found[name]) {
                (self.visit)(error(format!("it has no formula `{}`", excerpt(name.as_bytes()))))?;
            }
        }
        Ok(())
    }

    /// The included file's path as found, its canonical path and its text; or why it is refused.
    fn load(&mut self, from: &Path, name: &str) -> Result<(PathBuf, PathBuf, Vec<u8>), String> {
        let library = env::var_os("TPTP").map(PathBuf::from);
        let folders = from.parent().into_iter().chain(library.as_deref());
        let Some(path) = folders.map(|folder| folder.join(name)).find(|path| path.exists()) else {
            return Err(match library {
                Some(library) => {
                    format!("it is neither beside this file nor in {}", library.display())
                }
                None => "it is not beside this file, and TPTP is not set".into(),
            });
        };
        let identity = fs::canonicalize(&path).map_err(|error| error.to_string())?;
        let metadata = fs::metadata(&identity).map_err(|error| error.to_string())?;
        if !metadata.is_file() {
            return Err("it is not a regular file".into());
        }
        if self.open.contains(&identity) {
            return Err("it includes itself".into());
        }
        if self.open.len() > MAX_DEPTH {
            return Err(format!("includes nest more than {MAX_DEPTH} deep"));
        }
        if !self.seen.insert(identity.clone()) {
            self.repeated += metadata.len().max(MIN_COST);
            if self.repeated > REPEAT_BUDGET {
                return Err("the same files are included too often".into());
            }
        }
        let text = fs::read(&identity).map_err(|error| error.to_string())?;
        Ok((path, identity, text))
    }
}
