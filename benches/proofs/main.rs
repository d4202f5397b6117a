//! Every figure of `docs/results.md`, which has the method.
//!
//! `cargo bench --bench proofs -- CORPORA --work DIR --newer-e FILE`

mod ingredients;
mod lab;
mod transfer;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use lab::{Course, E, Lab, Runs, proved, row, within};
use termspace::prover::Kind;
use termspace::report::{Curve, proofs_against_time};

const CORPORA: [&str; 3] = ["mptp2078", "hol4", "tptp-ueq"];
const ROUNDS: u32 = 6;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Main,
    Newer,
    Long,
    Portfolio,
    Alone,
    Ingredients,
    Articles,
    Strangers,
    Builtin,
    Online,
    Logs,
}

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    lab: Lab,
    /// E 3.2.5, from `termspace setup e --source`. The E that was set up last must be 2.6
    #[arg(long)]
    newer_e: PathBuf,
    /// Run only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// Measure only on these corpora
    #[arg(long, value_delimiter = ',', default_values = CORPORA)]
    corpus: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// The runs of E's modes `--auto` and `--auto-schedule`.
fn modes(lab: &Lab, course: Course) -> Result<[Runs; 2]> {
    // A search by `--auto` does not depend on its limit, so the long runs serve for short limits too.
    let long = (course.corpus, course.e.version) == (CORPORA[0], "2.6");
    let auto =
        lab.stock(Course { seconds: if long { 10 } else { course.seconds }, ..course }, "auto")?;
    Ok([within(auto, course.seconds.into()), lab.stock(course, "auto-schedule")?])
}

/// The runs of the better mode.
fn baseline(lab: &Lab, course: Course) -> Result<Runs> {
    Ok(modes(lab, course)?.into_iter().rev().max_by_key(proved).unwrap_or_default())
}

fn headline(lab: &Lab, course: Course, trained: Course) -> Result<Runs> {
    let guided = lab.with_model(course, &lab.trained(trained, ROUNDS)?, &lab.problems(course)?)?;
    let [auto, schedule] = modes(lab, course)?.each_ref().map(proved);
    let name = format!(
        "E {}, {} s (--auto {auto}, --auto-schedule {schedule})",
        course.e.version, course.seconds
    );
    row(&name, &baseline(lab, course)?, &guided);
    Ok(guided)
}

fn long(lab: &Lab, short: Course) -> Result<()> {
    let course = Course { seconds: 10, ..short };
    let (guided, [auto, schedule]) = (headline(lab, course, short)?, modes(lab, course)?);
    let curves =
        [("E --auto", auto), ("E with termspace", guided), ("E --auto-schedule", schedule)].map(
            |(name, runs)| Curve {
                name,
                seconds: runs
                    .values()
                    .filter(|side| side.proved)
                    .map(|side| side.seconds)
                    .collect(),
            },
        );
    Ok(std::fs::write(lab.work.join("results.svg"), proofs_against_time(&curves, 10.0)?)?)
}

/// Guided E after two rounds, against Vampire's portfolio. Its slices do not depend on the limit, so one run serves for both.
fn portfolio(lab: &Lab, short: Course) -> Result<()> {
    let (long, problems) = (Course { seconds: 10, ..short }, lab.problems(short)?);
    let vampire = Kind::Vampire.installed()?;
    let runs = lab.runs(long, "vampire-casc", &problems, |problem| {
        // Its own limit is on the wall clock, and must not strike first.
        let options = ["--mode", "casc", "--cores", "1", "--time_limit", "20"];
        lab.time(long, Command::new(&vampire).args(options).arg(problem))
    })?;
    for course in [short, long] {
        row(
            &format!("against Vampire's portfolio, {} s", course.seconds),
            &within(runs.clone(), course.seconds.into()),
            &lab.with_model(course, &lab.trained(short, 2)?, &problems)?,
        );
    }
    Ok(())
}

fn alone(lab: &Lab, course: Course) -> Result<()> {
    let model = lab.trained(course, ROUNDS)?;
    let guided = lab.guided(course, "alone", &lab.problems(course)?, |prove| {
        prove.arg("--model").arg(model.folder()).args(["--no-builtin", "--", "--auto"])
    })?;
    row("scoring alone", &baseline(lab, course)?, &guided);
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { lab, newer_e, only, corpus, .. } = Arguments::parse();
    let (lab, installed) = (&lab, Kind::E.installed()?);
    for corpus in &corpus {
        println!("{corpus}");
        let course =
            Course { corpus, part: "dev", e: E { version: "2.6", path: &installed }, seconds: 1 };
        for part in if only.is_empty() { Part::value_variants() } else { &only } {
            match part {
                Part::Main => drop(headline(lab, course, course)?),
                Part::Newer => drop(headline(
                    lab,
                    Course { e: E { version: "3.2.5", path: &newer_e }, ..course },
                    course,
                )?),
                Part::Alone => alone(lab, course)?,
                Part::Strangers => transfer::strangers(lab, course)?,
                Part::Builtin => transfer::builtin(lab, course)?,
                _ if corpus != CORPORA[0] => {}
                Part::Long => long(lab, course)?,
                Part::Portfolio => portfolio(lab, course)?,
                Part::Ingredients => ingredients::run(lab, course)?,
                Part::Articles => transfer::articles(lab, course)?,
                Part::Online => transfer::online(lab, Course { part: "train", ..course })?,
                Part::Logs => transfer::logs(lab, course)?,
            }
        }
    }
    Ok(())
}
