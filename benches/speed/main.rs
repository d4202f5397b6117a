//! Each speed of termspace beside its peer, in one run. `docs/speed.md` has the method and the figures.
//!
//! `cargo bench --bench speed -- --model DIR PROBLEM_OR_DIR...`

mod growth;
mod parser;
mod prover;
mod socket;
mod trees;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Parser;
use termspace::clock;
use termspace::prover::{Kind, Problem};

/// Contestants take this many turns each, and the median counts.
const TURNS: usize = 5;
/// A small input is used again and again, up to this many bytes in a turn.
const TURN_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Prover,
    Parser,
    Socket,
    Trees,
    Growth,
}

#[derive(Parser)]
struct Arguments {
    /// Problems that the model has not seen
    #[arg(required = true)]
    problems: Vec<PathBuf>,
    /// A trained model
    #[arg(long)]
    model: PathBuf,
    /// Use only this many of the problems, evenly spaced
    #[arg(long, default_value = "24")]
    sample: usize,
    /// Run only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// A Python that has the packages in benches/requirements.txt
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// TPTP input.
struct Text {
    name: &'static str,
    parts: Vec<Vec<u8>>,
    /// If the parts are clauses, the initial clauses for each.
    problems: Vec<Vec<u8>>,
}

fn termspace(command: &str) -> Command {
    let mut termspace = Command::new(env!("CARGO_BIN_EXE_termspace"));
    termspace.arg(command);
    termspace
}

fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = clock::this_thread();
    black_box(work());
    (clock::this_thread() - start).as_secs_f64()
}

/// The value that this share of `values` does not exceed.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    *values.select_nth_unstable_by(((values.len() - 1) as f64 * share) as usize, f64::total_cmp).1
}

/// The median of what `measure` gives for each of `N` contestants, who take turns.
fn in_turns<const N: usize>(mut measure: impl FnMut(usize) -> Result<f64>) -> Result<[f64; N]> {
    let mut results = [[0.0; TURNS]; N];
    for turn in 0..TURNS {
        for (contestant, results) in results.iter_mut().enumerate() {
            results[turn] = measure(contestant)?;
        }
    }
    Ok(results.map(|mut results| quantile(&mut results, 0.5)))
}

/// The clauses that E holds after `steps` selections, and the initial ones.
fn saturated(name: &'static str, problems: &[PathBuf], steps: u32) -> Result<Text> {
    let clauses = |problem: &Path, steps: u32| {
        let limits =
            ["--auto", "-s", "--print-saturated", "--soft-cpu-limit=1", &format!("-C{steps}")];
        let output = Command::new(Kind::E.installed()?).args(limits).arg(problem).output()?.stdout;
        let lines =
            output.split_inclusive(|&byte| byte == b'\n').filter(|line| line.starts_with(b"cnf("));
        anyhow::Ok(lines.flatten().copied().collect::<Vec<u8>>())
    };
    let mut text = Text { name, parts: Vec::new(), problems: Vec::new() };
    for problem in problems {
        let part = clauses(problem, steps)?;
        if !part.is_empty() {
            text.parts.push(part);
            text.problems.push(clauses(problem, 0)?);
        }
    }
    Ok(text)
}

fn main() -> Result<()> {
    let Arguments { problems, model, sample, only, python, .. } = Arguments::parse();
    let problems = Problem::find(&problems)?;
    let problems: Vec<_> =
        problems.iter().step_by(problems.len().div_ceil(sample)).cloned().collect();
    let wanted = |part| only.is_empty() || only.contains(&part);
    let files = problems.iter().map(std::fs::read).collect::<Result<_, _>>()?;
    let texts = [
        Text { name: "the problem files", parts: files, problems: Vec::new() },
        saturated("clauses after 10 steps", &problems, 10)?,
        saturated("clauses after 2,000 steps", &problems, 2000)?,
    ];
    if wanted(Part::Prover) {
        prover::run(&model, &problems)?;
    }
    if wanted(Part::Parser) {
        parser::run(&texts)?;
    }
    if wanted(Part::Socket) {
        socket::run(&model, &texts[1..])?;
    }
    if wanted(Part::Trees) {
        trees::run(&model, &python)?;
    }
    if wanted(Part::Growth) {
        growth::run(&model, &texts[2])?;
    }
    Ok(())
}
