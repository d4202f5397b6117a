//! The files that a user means by naming a folder, and files with no name.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use rustix::fs::{MemfdFlags, memfd_create};
use walkdir::{DirEntry, WalkDir};

/// A file with no name, in memory.
pub fn anonymous_file() -> io::Result<File> {
    Ok(memfd_create("termspace", MemfdFlags::CLOEXEC)?.into())
}

/// Whether a walk takes this entry: it is the one that was named, or is not hidden.
pub fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// The file at `path`, or the files under the folder there that are not hidden, in order of name. What cannot be
/// reached within the folder, such as a stale link, is left out with a warning.
pub fn under(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) if error.depth() == 0 => return Err(describe(&error)),
            Err(error) => tracing::warn!("{}; it is left out", describe(&error)),
        }
    }
    Ok(files)
}

fn describe(error: &walkdir::Error) -> anyhow::Error {
    match (error.path(), error.io_error()) {
        (Some(path), Some(cause)) => anyhow!("{}: {cause}", path.display()),
        _ => anyhow!("{error}"),
    }
}
