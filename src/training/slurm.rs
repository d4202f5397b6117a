//! Runs tasks as a Slurm job array. Slurm does all the scheduling.
//!
//! An array's folder is named by a hash of its tasks. So the same command, run again after an interruption,
//! finds those that are done.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use xxhash_rust::xxh3::xxh3_64;

use super::Progress;
use super::task::{PLAN, RESULT, Task};

/// How often a task is submitted before its failure ends the command.
const ATTEMPTS: usize = 3;

/// Paths come as arguments, so that none is ever read as shell code.
const SCRIPT: &str = "#!/bin/sh\nexec \"$1\" task \"$2/$SLURM_ARRAY_TASK_ID\"\n";

/// A cluster, and how to use it.
pub struct Slurm {
    /// On a file system that the nodes share.
    pub folder: PathBuf,
    /// The most tasks in an array.
    pub tasks: usize,
    /// For `sbatch`.
    pub options: Vec<OsString>,
}

impl Slurm {
    /// `items`, in a part for each task.
    pub(super) fn divide<'a, T>(&self, items: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        items.chunks(items.len().div_ceil(self.tasks).max(1))
    }

    /// Has every task done, and then calls `collect` with the folder of each.
    pub(super) fn run<T>(
        &self,
        tasks: &[Task],
        progress: &Progress,
        mut collect: impl FnMut(&Path) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let array = self.prepare(tasks)?;
        let folders = Vec::from_iter((0..tasks.len()).map(|number| array.join(number.to_string())));
        let log = |task: usize| fs::read_to_string(folders[task].join("log")).unwrap_or_default();
        let open = || Vec::from_iter((0..tasks.len()).filter(|&task| !is_done(&folders[task])));
        let mut left = open();
        for attempt in 1..=ATTEMPTS {
            let complaint = if left.is_empty() { break } else { self.submit(&array, &left)? };
            left = open();
            let Some(cause) = left.first().map(|&task| log(task) + &complaint) else { break };
            let failure =
                format!("{} of {} tasks failed: {}", left.len(), tasks.len(), cause.trim());
            if attempt == ATTEMPTS {
                // What can be taken now is then kept even if the next command differs.
                folders.iter().for_each(|folder| drop(collect(folder)));
                bail!("{failure}\nThe same command goes on from {}", array.display());
            }
            progress.warn(format!("{failure}; trying again"));
        }
        (0..tasks.len()).for_each(|task| progress.pass_on(&log(task)));
        let results: Result<_, _> = folders.iter().map(PathBuf::as_path).map(collect).collect();
        results.and_then(|results| Ok(fs::remove_dir_all(array).map(|()| results)?))
    }

    /// Makes the folder of an array, with the script and a folder for each task.
    fn prepare(&self, tasks: &[Task]) -> anyhow::Result<PathBuf> {
        let plans: Vec<_> = tasks.iter().map(rmp_serde::to_vec).collect::<Result<_, _>>()?;
        let here = std::env::current_dir()?;
        let hash = xxh3_64(&[here.as_os_str().as_encoded_bytes(), &plans.concat()].concat());
        let array = here.join(&self.folder).join(format!("termspace-{hash:016x}"));
        let write = |(number, plan): (usize, _)| {
            let folder = array.join(number.to_string());
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(PLAN), plan))
        };
        let written = plans.iter().enumerate().try_for_each(write);
        let written = written.and_then(|()| fs::write(array.join("job"), SCRIPT));
        written.with_context(|| format!("cannot write to {}", array.display()))?;
        Ok(array)
    }

    /// Waits until these tasks have ended, well or not. Returns any complaint of `sbatch`.
    fn submit(&self, array: &Path, tasks: &[usize]) -> anyhow::Result<String> {
        let name = format!("termspace-{:016x}", rand::random::<u64>());
        // Jobs outlive `sbatch`. This cancels them when its input closes, which it does however we end.
        let mut guard = Command::new("sh");
        guard.args(["-c", r#"read -r _; exec scancel --name "$0""#, &name]).process_group(0);
        let mut guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut sbatch = Command::new("sbatch");
        sbatch.args(&self.options).args(["--wait", "--quiet", "--job-name", &name]);
        sbatch.arg("--array").arg(Vec::from_iter(tasks.iter().map(usize::to_string)).join(","));
        sbatch.arg("--output").arg(array.to_string_lossy().replace('%', "%%") + "/%a/log");
        let ended = sbatch.arg(array.join("job")).arg(std::env::current_exe()?).arg(array).output();
        guard.wait()?;
        Ok(String::from_utf8_lossy(&ended.context("cannot run sbatch")?.stderr).into())
    }
}

/// Listing the folder makes a network file system show what other machines have just written.
fn is_done(task: &Path) -> bool {
    fs::read_dir(task).is_ok_and(|files| files.flatten().any(|file| file.file_name() == RESULT))
}
