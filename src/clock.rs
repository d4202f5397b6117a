//! CPU time, user and system together, as Linux counts it.

use std::fs;
use std::time::Duration;

fn read(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid. For a clock that is gone the call fails, and leaves it at zero.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Of this process, without its children.
pub fn this_process() -> Duration {
    read(libc::CLOCK_PROCESS_CPUTIME_ID)
}

/// Of the calling thread.
pub fn this_thread() -> Duration {
    read(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// Of the children of this process that have been reaped.
pub fn children() -> Duration {
    // SAFETY: zeroes are a valid `rusage`, and the pointer is valid.
    let mut usage = unsafe { std::mem::zeroed() };
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    charged(&usage)
}

pub(crate) fn charged(usage: &libc::rusage) -> Duration {
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}

/// The children that any thread of a process has started and not reaped.
pub fn children_of(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

/// Of a thread that has not been joined.
pub fn thread<T>(thread: &std::thread::JoinHandle<T>) -> Duration {
    let mut clock = 0;
    // SAFETY: the handle keeps the thread's id valid.
    let found = unsafe {
        libc::pthread_getcpuclockid(
            std::os::unix::thread::JoinHandleExt::as_pthread_t(thread),
            &mut clock,
        )
    } == 0;
    if found { read(clock) } else { Duration::ZERO }
}

/// Of a process that has not been reaped, and of all its descendants.
pub fn process_tree(root: u32) -> Duration {
    let (mut pending, mut total) = (vec![root], Duration::ZERO);
    while let Some(pid) = pending.pop() {
        let mut clock = 0;
        // SAFETY: `clock` is valid.
        if unsafe { libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) } == 0 {
            total += read(clock);
        }
        // Fields 16 and 17 are the ticks of the children that have been reaped; field 2 ends with a bracket.
        let status = fs::read_to_string(format!("/proc/{pid}/task/{pid}/stat")).unwrap_or_default();
        let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks: u64 =
            fields.skip(13).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        total +=
            Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);
        pending.extend(children_of(pid));
    }
    total
}
