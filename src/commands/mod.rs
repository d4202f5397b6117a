//! The command line: one module a command, each of which reads its arguments, calls the library and reports.
//!
//! Results go to stdout and errors to stderr. Exit 1 is bad input or no proof; 2 is bad usage.

mod bridge;
mod check;
mod classify;
mod compare;
mod drop_in;
mod explain;
mod generate;
mod learn;
mod manage;
mod options;
mod prove;
mod proved;
mod query;
mod score;
mod serve;
mod setup;
mod status;
mod train;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing::level_filters::LevelFilter;

/// Learns from proofs, and guides the clause selection of saturating theorem provers.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  termspace setup e && termspace prove problem.p")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// What to log to stderr: off, error, warn, info or debug [default: info for serve, otherwise warn]
    #[arg(long, global = true, env = "TERMSPACE_LOG", value_name = "LEVEL")]
    log: Option<LevelFilter>,
}

#[derive(Subcommand)]
enum Command {
    Setup(setup::Arguments),
    Prove(prove::Arguments),
    Train(train::Arguments),
    Compare(compare::Arguments),
    Learn(learn::Arguments),
    Serve(serve::Arguments),
    Score(score::Arguments),
    Status(status::Arguments),
    Explain(explain::Arguments),
    Check(check::Arguments),
    Classify(classify::Arguments),
    List(manage::List),
    Forget(manage::Forget),
    Export(manage::Export),
    Merge(manage::Merge),
    #[command(subcommand)]
    Bridge(bridge::Arguments),
    Generate(generate::Arguments),
    /// Do one task of a Slurm job array
    #[command(hide = true)]
    Task {
        folder: std::path::PathBuf,
    },
    /// Do one refit for a daemon
    #[command(hide = true)]
    Fit {
        parent: u32,
        folder: std::path::PathBuf,
    },
}

impl Cli {
    /// Runs the command.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
        match self.command {
            Command::Serve(_) => log.with_max_level(self.log.unwrap_or(LevelFilter::INFO)).init(),
            _ => log.with_max_level(self.log.unwrap_or(LevelFilter::WARN)).without_time().init(),
        }
        match self.command {
            Command::Setup(arguments) => arguments.run(),
            Command::Prove(arguments) => arguments.run(),
            Command::Train(arguments) => arguments.run(),
            Command::Compare(arguments) => arguments.run(),
            Command::Learn(arguments) => arguments.run(),
            Command::Serve(arguments) => arguments.run(),
            Command::Score(arguments) => arguments.run(),
            Command::Status(arguments) => arguments.run(),
            Command::Explain(arguments) => arguments.run(),
            Command::Check(arguments) => arguments.run(),
            Command::Classify(arguments) => arguments.run(),
            Command::List(arguments) => arguments.run(),
            Command::Forget(arguments) => arguments.run(),
            Command::Export(arguments) => arguments.run(),
            Command::Merge(arguments) => arguments.run(),
            Command::Bridge(arguments) => arguments.run(),
            Command::Generate(arguments) => arguments.run(),
            Command::Fit { parent, folder } => {
                crate::model::fit_for_parent(parent, &folder).map(|()| ExitCode::SUCCESS)
            }
            Command::Task { folder } => {
                crate::training::perform(&folder).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Reports an error that does not stop the command.
fn warn(error: &anyhow::Error) {
    eprintln!("termspace: {error:#}");
}

/// Prints `value` as one line of JSON.
fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// A bar on stderr, if that is a terminal.
fn progress_bar(length: usize) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is valid");
    indicatif::ProgressBar::new(length as u64)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear)
}
