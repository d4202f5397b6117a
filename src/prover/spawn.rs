//! Starts a child that dies with its parent, at a cost that does not grow with the parent.
//!
//! The standard library can do that only through `fork`, which copies the parent's page tables. For a
//! training process that took longer than most proofs, so this shares the parent's memory until `exec`.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use rustix::process::Pid;

struct Launch {
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    streams: [c_int; 3],
    parent: c_int,
    /// Set by the child if it fails.
    error: c_int,
}

/// Starts the program of `command`, with its arguments and environment, as the leader of a new process group.
/// `streams` become its input, output and errors. It is killed if the calling thread ends first.
pub fn spawn(command: &Command, streams: [BorrowedFd; 3]) -> io::Result<Pid> {
    let mut variables: BTreeMap<_, _> =
        std::env::vars_os().map(|(name, value)| (name, Some(value))).collect();
    variables
        .extend(command.get_envs().map(|(name, value)| (name.into(), value.map(OsStr::to_owned))));
    let variables = variables
        .into_iter()
        .filter_map(|(name, value)| Some([name.as_bytes(), b"=", value?.as_bytes()].concat()));
    let variables: Vec<CString> = variables.map(CString::new).collect::<Result<_, _>>()?;
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<CString> =
        words.map(|word| CString::new(word.as_bytes())).collect::<Result<_, _>>()?;
    let pointers = |strings: &[CString]| {
        strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
    };
    let mut launch = Launch {
        arguments: pointers(&words),
        environment: pointers(&variables),
        streams: streams.map(|stream| stream.as_raw_fd()),
        parent: std::process::id() as c_int,
        error: 0,
    };
    let mut stack = Vec::<u128>::with_capacity(4096 + words.len());
    // SAFETY: CLONE_VFORK suspends this thread until the child has left its stack, `launch` and the strings.
    let child = unsafe {
        let top = stack.as_mut_ptr().add(stack.capacity());
        libc::clone(
            start,
            top.cast(),
            libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD,
            (&raw mut launch).cast(),
        )
    };
    let child = Pid::from_raw(child.max(0)).ok_or_else(io::Error::last_os_error)?;
    if launch.error != 0 {
        rustix::process::waitpid(Some(child), rustix::process::WaitOptions::empty())?;
        return Err(io::Error::from_raw_os_error(launch.error));
    }
    Ok(child)
}

extern "C" fn start(launch: *mut c_void) -> c_int {
    // SAFETY: `launch` is the caller's, and nothing here allocates or takes a lock.
    unsafe {
        let launch = &mut *launch.cast::<Launch>();
        // E orders some things by address, so only this makes its searches repeatable.
        libc::personality(libc::ADDR_NO_RANDOMIZE as _);
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let ready = libc::setpgid(0, 0) == 0
            && libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == 0
            && libc::getppid() == launch.parent
            && (0..)
                .zip(launch.streams)
                .all(|(target, stream)| libc::dup2(stream, target) == target);
        if ready {
            libc::execvpe(
                launch.arguments[0],
                launch.arguments.as_ptr(),
                launch.environment.as_ptr(),
            );
        }
        launch.error = *libc::__errno_location();
        libc::_exit(127)
    }
}
