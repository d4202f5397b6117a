//! Runs a command under a limit on CPU time, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, PidfdFlags, Signal};

use super::spawn::spawn;
use crate::clock;
use crate::daemon::PrivateDaemon;
use crate::files::anonymous_file;

/// The longest time between looks at the clock. A command on several cores overshoots by that much.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// A slice lasts at least this many times as long as its start-up.
const STRETCH: u32 = 4;

/// A prover and its daemon that get less than this share of a core are crowded there.
const FAIR_SHARE: f32 = 0.7;

/// How a command ended.
pub struct Finished {
    /// `None` if it was killed at the limit.
    pub status: Option<ExitStatus>,
    /// The CPU time of all its processes.
    pub time: Duration,
    /// What it printed.
    pub stdout: Vec<u8>,
    /// Likewise.
    pub stderr: Vec<u8>,
}

/// Runs `command` until it ends, or until it and its daemon together have used `limit`.
///
/// With the daemon comes a shorter limit for one slice of a schedule. Each slice reads and clausifies the
/// problem anew, so that limit holds only once the prover has connected, and stretches if that took long.
pub fn run(
    command: &Command,
    limit: Duration,
    guidance: Option<(&mut PrivateDaemon, Duration)>,
) -> io::Result<Finished> {
    let [input, stdout, stderr] = [anonymous_file()?, anonymous_file()?, anonymous_file()?];
    // Orphans come to us, so that we can wait for them and count their time.
    process::set_child_subreaper(Some(process::getpid()))?;
    let group = spawn(command, [input.as_fd(), stdout.as_fd(), stderr.as_fd()])?;
    let ended = watch(group, limit, guidance);
    let _ = process::kill_process_group(group, Signal::KILL);
    let (status, time) = reap(group);
    let contents = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Finished {
        status: ended?.then_some(status),
        time,
        stdout: contents(stdout)?,
        stderr: contents(stderr)?,
    })
}

/// Lets the prover's calls in, and tells whether the leader of `group` ended within the limit.
fn watch(
    group: Pid,
    mut limit: Duration,
    guidance: Option<(&mut PrivateDaemon, Duration)>,
) -> io::Result<bool> {
    let (mut daemon, mut slice) = guidance.unzip();
    let exit = process::pidfd_open(group, PidfdFlags::empty())?;
    let mut used = Duration::ZERO;
    while used < limit {
        let (started, left) = (Instant::now(), limit - used);
        let listener = daemon.as_ref().map(|daemon| daemon.listener().as_fd());
        let watched = [Some(exit.as_fd()), listener].into_iter().flatten();
        let mut watched: Vec<_> =
            watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let wait = Timespec::try_from(left.clamp(Duration::from_micros(500), LONGEST_WAIT))
            .map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| poll(&mut watched, Some(&wait)))?;
        if !watched[0].revents().is_empty() {
            return Ok(true);
        }
        let called = watched.get(1).is_some_and(|listener| !listener.revents().is_empty());
        if let Some(daemon) = daemon.as_mut().filter(|_| called) {
            daemon.accept()?;
        }
        let oracle = daemon.as_mut().map_or(Duration::ZERO, |daemon| daemon.spent());
        let now = clock::process_tree(group.as_raw_nonzero().get() as u32) + oracle;
        if let Some(slice) = slice.take_if(|_| called) {
            limit = limit.min(slice.max(now * STRETCH));
        }
        let crowded = !called && now.saturating_sub(used) < started.elapsed().mul_f32(FAIR_SHARE);
        used = now;
        if let Some(daemon) = daemon.as_ref().filter(|_| crowded) {
            daemon.release()?;
        }
    }
    Ok(false)
}

/// Waits for every process of a group. Returns the status of its leader and the CPU time of all.
fn reap(group: Pid) -> (ExitStatus, Duration) {
    let (leader, mut outcome) =
        (group.as_raw_nonzero().get(), (ExitStatus::default(), Duration::ZERO));
    loop {
        // SAFETY: zeroes are a valid `rusage`, and both pointers are valid.
        let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
        match unsafe { libc::wait4(-leader, &mut status, 0, &mut usage) } {
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => continue,
            -1 => return outcome,
            pid if pid == leader => outcome.0 = ExitStatus::from_raw(status),
            _ => {}
        }
        outcome.1 += clock::charged(&usage);
    }
}
