//! The `termspace` command.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use termspace::commands::Cli;

fn main() -> ExitCode {
    // A launcher may have left it ignored, and then the status and time of every child would be lost.
    // SAFETY: no handler is set.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    Cli::parse().run().unwrap_or_else(|error| {
        // A reader such as `head` that has seen enough is not worth a message.
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            eprintln!("termspace: {error:#}");
        }
        ExitCode::FAILURE
    })
}
