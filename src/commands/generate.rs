//! `termspace generate`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// Completions for Bash
    Bash,
    /// Completions for Zsh
    Zsh,
    /// Completions for Fish
    Fish,
    /// The manual page
    Man,
    /// A systemd user unit that runs the daemon
    Systemd,
}

/// Print shell completions, the manual page or a systemd unit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace generate bash >> ~/.bash_completion")]
pub struct Arguments {
    /// What to print
    #[arg(value_enum)]
    file: File,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mut cli, mut text) = (Cli::command().disable_help_subcommand(true), Vec::new());
        let mut complete =
            |shell: Shell| clap_complete::generate(shell, &mut cli, "termspace", &mut text);
        match self.file {
            File::Bash => complete(Shell::Bash),
            File::Zsh => complete(Shell::Zsh),
            File::Fish => complete(Shell::Fish),
            File::Man => {
                cli.build();
                let page = Man::new(cli.clone());
                for section in
                    [Man::render_title, Man::render_name_section, Man::render_synopsis_section]
                {
                    section(&page, &mut text)?;
                }
                describe_commands(&cli, &mut text)?;
                text.extend(include_bytes!("closing.man"));
            }
            File::Systemd => {
                // Within quotes, systemd gives a meaning to these.
                let program = std::env::current_exe()?.display().to_string();
                let program = program.replace('\\', r"\\").replace('"', r#"\""#).replace('%', "%%");
                text = include_str!("termspace.service").replace("PROGRAM", &program).into();
            }
        }
        io::stdout().write_all(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A section for each command under `parent`, so that the manual is one page.
fn describe_commands(parent: &Command, text: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (page, mut own) = (Man::new(command.clone()), Vec::new());
        for section in [
            Man::render_description_section,
            Man::render_options_section,
            Man::render_extra_section,
        ] {
            section(&page, &mut own)?;
        }
        writeln!(text, ".SH {}", command.get_bin_name().unwrap_or_default().to_uppercase())?;
        let usage = command.clone().render_usage().to_string();
        writeln!(text, "{}", usage.replace('-', r"\-"))?;
        for line in String::from_utf8_lossy(&own).lines() {
            writeln!(text, "{}", if line.starts_with(".SH ") { ".PP" } else { line })?;
        }
        describe_commands(command, text)?;
    }
    Ok(())
}
