//! The prover Vampire, unchanged. A guided search runs it behind `termspace bridge vampire`, so the running
//! program must be `termspace`.

mod build;

use std::path::{Path, PathBuf};
use std::process::Command;

use memchr::memmem::find;

use super::{Driver, Guidance, Launch, MEMORY_LIMIT, Shape, Strategy};

/// Saturation algorithms, literal selection and preprocessing that succeed on different problems.
const STRATEGIES: &[Strategy] = &[
    Strategy::new("default", ""),
    Strategy::new("discount", "-sa discount"),
    Strategy::new("lookahead", "-sa discount -s 1011 -av off -sp frequency"),
    Strategy::new("sine", "-sa otter -s 1010 -ss axioms -sd 2 -st 2.0"),
    Strategy::new("negative", "-sa discount -s 1002 -fde none -nm 0"),
    Strategy::new("whole", "-sa otter -av off -fde none -sp arity"),
    Strategy::new("support", "-sa discount -s 1010 -sos all"),
    Strategy::new("lpo", "-sa otter -to lpo -sp reverse_frequency -s 11"),
    Strategy::new("named", "-sa discount -s 2 -nm 2 -newcnf on -fsr off"),
    Strategy::new("unit", "-sa otter -s 1011 -urr on -ss axioms -st 5.0 -bd all"),
];

pub struct Vampire;

impl Driver for Vampire {
    fn name(&self) -> &'static str {
        "vampire"
    }

    fn binary(&self) -> &'static str {
        "vampire"
    }

    fn build(&self, source: Option<&Path>, home: &Path) -> anyhow::Result<PathBuf> {
        build::build(source, home)
    }

    fn strategies(&self, _: Shape) -> &'static [Strategy] {
        STRATEGIES
    }

    fn chooses_strategy(&self, option: &[u8]) -> bool {
        matches!(option, b"--mode" | b"--decode" | b"-sa" | b"--saturation_algorithm")
    }

    fn command(
        &self,
        Launch { prover, file, strategy, guidance, limit }: &Launch,
    ) -> anyhow::Result<Command> {
        let mut command = Command::new(&prover.path);
        if *guidance != Guidance::None {
            command = Command::new(std::env::current_exe()?);
            command
                .args(["bridge", "vampire"])
                .args((*guidance == Guidance::Watching).then_some("--watch"));
            command.arg("--prover-path").arg(&prover.path).arg("--");
        }
        command.args(["--input_syntax", "tptp", "--proof", "tptp", "--output_axiom_names", "on"]);
        command.args(["--memory_limit", &MEMORY_LIMIT.to_string()]);
        // Vampire's own limit is on the wall clock, so it gets none. Its default mode plans by the second one.
        command.args([
            "--time_limit",
            "0",
            "--simulated_time_limit",
            &format!("{:.3}", limit.as_secs_f64()),
        ]);
        command.args(["--bad_option", "off"]);
        // Vampire does not look beside the problem for what it includes.
        command.arg("--include").arg(Path::new(".").join(file.parent().unwrap_or(file)));
        command.args(strategy.options.split_whitespace()).args(&prover.options).arg(file);
        Ok(command)
    }

    fn implied_status(&self, output: &[u8]) -> Option<&'static str> {
        if find(output, b"Aborted by signal").is_some() {
            return Some("Error");
        }
        let reason = &output[find(output, b"% Termination reason: ")?..];
        let reason = reason.split(|&byte| byte == b'\n').next()?;
        Some(if find(reason, b"limit").is_some() { "ResourceOut" } else { "GaveUp" })
    }
}
