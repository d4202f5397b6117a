//! Prover runs and models, each made once and kept in a folder. Empty that folder after a change to termspace.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use termspace::model::Model;
use termspace::prover::{Problem, Verdict, process};
use termspace::training::{Comparison, Pair, Side};

/// A run for each problem.
pub type Runs = BTreeMap<PathBuf, Side>;

/// A line of a cache.
#[derive(Serialize, Deserialize)]
struct Line {
    problem: PathBuf,
    #[serde(flatten)]
    side: Side,
}

#[derive(clap::Args)]
pub struct Lab {
    /// The folder of the corpora, each with `train` and `dev`
    corpora: PathBuf,
    /// Where runs and models are kept
    #[arg(long)]
    pub work: PathBuf,
    /// Provers at once
    #[arg(long, default_value = "2")]
    jobs: usize,
}

/// A build of E.
#[derive(Clone, Copy)]
pub struct E<'a> {
    pub version: &'a str,
    pub path: &'a Path,
}

/// The problems of a corpus, and how they are run.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub corpus: &'a str,
    pub part: &'a str,
    pub e: E<'a>,
    pub seconds: u32,
}

impl Lab {
    pub fn problems(&self, course: Course) -> Result<Vec<PathBuf>> {
        Problem::find(&[self.corpora.join(course.corpus).join(course.part)])
    }

    /// What `attempt` gives on each of `problems`, unless the cache of this `name` has it.
    pub fn runs(
        &self,
        course: Course,
        name: &str,
        problems: &[PathBuf],
        attempt: impl Fn(&Path) -> Result<Side> + Sync,
    ) -> Result<Runs> {
        let Course { corpus, part, e, seconds } = course;
        fs::create_dir_all(self.work.join("runs"))?;
        let path =
            self.work.join(format!("runs/{corpus}-{part}-e{}-{name}-{seconds}s.jsonl", e.version));
        let cache = File::options().create(true).append(true).open(&path)?;
        let lines = fs::read_to_string(path)?
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<Vec<Line>, _>>()?;
        let known = Runs::from_iter(lines.into_iter().map(|line| (line.problem, line.side)));
        let run = |path: &PathBuf| {
            let problem = PathBuf::from(path.file_name().unwrap_or_default());
            if let Some(&side) = known.get(&problem) {
                return Ok((path.clone(), side));
            }
            let side = attempt(path)?;
            (&cache)
                .write_all((serde_json::to_string(&Line { problem, side })? + "\n").as_bytes())?;
            Ok((path.clone(), side))
        };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs).build()?;
        let runs = threads
            .install(|| problems.par_iter().with_max_len(1).map(run).collect::<Result<_>>())?;
        Ok(within(runs, seconds.into()))
    }

    /// Runs `command`, and takes what the kernel charged it and its children.
    pub fn time(&self, course: Course, command: &mut Command) -> Result<Side> {
        command.env("TPTP", self.corpora.join(course.corpus));
        let finished =
            process::run(command, Duration::from_secs((course.seconds + 1).into()), None)?;
        let whole = finished.status.is_some_and(|status| status.success());
        Ok(Side {
            proved: whole && Verdict::of(&finished.stdout) == Some(Verdict::Proved),
            seconds: finished.time.as_secs_f64(),
        })
    }

    /// E by itself, in `mode`, with the options that `prove` gives it.
    pub fn e(&self, course: Course, mode: &str, problem: &Path) -> Command {
        let mut command = Command::new(course.e.path);
        command.args(["--tstp-format", "--silent", "--proof-object", "--memory-limit=8192"]);
        command.args([format!("--cpu-limit={}", course.seconds), format!("--{mode}")]).arg(problem);
        command
    }

    pub fn stock(&self, course: Course, mode: &str) -> Result<Runs> {
        self.runs(course, mode, &self.problems(course)?, |problem| {
            self.time(course, &mut self.e(course, mode, problem))
        })
    }

    /// `termspace prove`, with what `adjust` adds.
    pub fn guided(
        &self,
        course: Course,
        name: &str,
        problems: &[PathBuf],
        adjust: impl Fn(&mut Command) -> &mut Command + Sync,
    ) -> Result<Runs> {
        self.runs(course, name, problems, |problem| {
            let mut command = termspace("prove");
            command
                .arg(problem)
                .args(["--time", &course.seconds.to_string(), "--prover-path"])
                .arg(course.e.path);
            self.time(course, adjust(&mut command))
        })
    }

    /// `termspace prove` with `model` alone, which also names the cache.
    pub fn with_model(&self, course: Course, model: &Model, problems: &[PathBuf]) -> Result<Runs> {
        let name = model.folder().file_name().unwrap_or_default().to_string_lossy();
        self.guided(course, &name, problems, |prove| {
            prove.arg("--no-builtin").arg("--model").arg(model.folder())
        })
    }

    /// The model of this `name`. If there is none, `make` makes it from a copy of `parent`, or from nothing.
    pub fn model(
        &self,
        name: &str,
        parent: Option<&Model>,
        make: impl FnOnce(&Model) -> Result<()>,
    ) -> Result<Model> {
        let (path, draft) =
            (self.work.join("models").join(name), self.work.join("drafts").join(name));
        if !path.exists() {
            if let Some(parent) = parent.filter(|_| !draft.exists()) {
                fs::create_dir_all(&draft)?;
                for file in fs::read_dir(parent.folder())?.flatten() {
                    fs::copy(file.path(), draft.join(file.file_name()))?;
                }
            }
            make(&Model::create(&draft)?)?;
            fs::create_dir_all(self.work.join("models"))?;
            fs::rename(draft, &path)?;
        }
        Model::open(&path)
    }

    /// The model of the corpus after 2 rounds, or after 6.
    pub fn trained(&self, course: Course, rounds: u32) -> Result<Model> {
        let parent = (rounds > 2).then(|| self.trained(course, 2)).transpose()?;
        self.model(&format!("{}-{rounds}", course.corpus), parent.as_ref(), |model| {
            let problems = self.problems(Course { part: "train", ..course })?;
            self.train(course, model, &problems, if rounds > 2 { rounds - 2 } else { 2 })
        })
    }

    /// Gives `model` this many more rounds on `problems`.
    pub fn train(
        &self,
        course: Course,
        model: &Model,
        problems: &[PathBuf],
        rounds: u32,
    ) -> Result<()> {
        let mut train = termspace("train");
        train.env("TPTP", self.corpora.join(course.corpus)).args(problems);
        train.arg("--model").arg(model.folder()).arg("--prover-path").arg(course.e.path);
        train.args(["--no-builtin", "--time", "1", "--rounds", &rounds.to_string()]);
        ensure!(
            train.args(["--jobs", &self.jobs.to_string()]).status()?.success(),
            "the training failed"
        );
        Ok(())
    }
}

pub fn termspace(command: &str) -> Command {
    let mut termspace = Command::new(env!("CARGO_BIN_EXE_termspace"));
    termspace.arg(command);
    termspace
}

/// `runs`, with no proof that took more than `seconds`.
pub fn within(mut runs: Runs, seconds: f64) -> Runs {
    runs.values_mut().for_each(|side| side.proved &= side.seconds <= seconds);
    runs
}

pub fn proved(runs: &Runs) -> usize {
    runs.values().filter(|side| side.proved).count()
}

/// Prints the comparison on the problems of `guided`.
pub fn row(name: &str, stock: &Runs, guided: &Runs) {
    let pairs = guided.iter().map(|(problem, &guided)| Pair {
        problem: problem.clone(),
        learned: false,
        stock: stock[problem],
        guided,
    });
    let comparison = Comparison::of(pairs.collect());
    let Comparison { problems, stock, guided, lost, .. } = comparison;
    println!(
        "{name}: of {problems}, stock {stock}, guided {guided}, lost {lost}, {}",
        comparison.show_gain()
    );
}
