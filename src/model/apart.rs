//! A refit in a process of its own, for a program that must outlive it.
//!
//! All its memory goes back to the system when it ends, and if memory runs out, it is what the kernel kills.

use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use rustix::process::{Signal, set_parent_process_death_signal};

use super::{Model, Snapshot, fit};
use crate::files::anonymous_file;

/// Runs `termspace fit`, on as many threads as the caller would use, and waits for its snapshot.
pub fn request(folder: &Path) -> anyhow::Result<Snapshot> {
    let file = anonymous_file()?;
    // This path names the running program even after an upgrade has replaced its file.
    let output = Command::new("/proc/self/exe")
        .arg0("termspace")
        .args(["fit", "--", &std::process::id().to_string()])
        .arg(folder)
        .env("RAYON_NUM_THREADS", rayon::current_num_threads().to_string())
        .process_group(0)
        .stdout(file.try_clone()?)
        .output()
        .context("cannot run /proc/self/exe for a refit")?;
    if output.status.signal() == Some(libc::SIGKILL) {
        bail!("the refit was killed, perhaps for lack of memory");
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.trim().trim_start_matches("termspace: ");
    ensure!(output.status.success(), "the refit failed ({}): {complaint}", output.status);
    Snapshot::map(&file).context("the refit gave no sound snapshot")
}

/// Does `termspace fit`: writes the snapshot of the model in `folder` to stdout.
pub fn fit_for_parent(parent: u32, folder: &Path) -> anyhow::Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    ensure!(parent_id() == parent, "the daemon has ended");
    rustix::thread::set_name(c"termspace-fit")?;
    // Some containers forbid it, and a refit is still worth having there.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let store = Model::store_at(Some(folder))?.context("the store is gone")?;
    Ok(fit(&store)?.write(std::io::stdout().lock())?)
}
