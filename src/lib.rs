//! Learned clause selection for saturating theorem provers.

pub mod abstraction;
pub mod classify;
pub mod clock;
pub mod commands;
pub mod daemon;
pub mod logic;
pub mod logs;
pub mod map;
pub mod model;
mod packed;
pub mod prover;
pub mod syntax;
pub mod training;

/// The file at `path`, or the files under the folder there that are not hidden, in order of name.
fn files_under(path: &std::path::Path) -> anyhow::Result<Vec<std::path::PathBuf>> {
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let files =
        visible.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    let describe = |error: walkdir::Error| match (error.path(), error.io_error()) {
        (Some(path), Some(cause)) => anyhow::anyhow!("{}: {cause}", path.display()),
        _ => anyhow::anyhow!("{error}"),
    };
    files.map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(describe)).collect()
}
