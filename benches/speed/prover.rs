//! What the oracle costs E: on identical searches, and at start-up.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use termspace::model::{Model, Oracle};
use termspace::prover::{Kind, process};

use crate::{in_turns, termspace};

/// The CPU seconds of `command` and its children, and what it printed about its search.
fn time(command: &Command) -> Result<(f64, Vec<String>)> {
    let finished = process::run(command, Duration::from_secs(600), None)?;
    let output = String::from_utf8_lossy(&finished.stdout);
    let statistics = output.lines().filter(|line| line.contains("clauses  ")).map(String::from);
    Ok((finished.time.as_secs_f64(), statistics.collect()))
}

pub fn run(model: &Path, problems: &[PathBuf]) -> Result<()> {
    let prove = |problem: &Path, options: &[&str]| {
        let mut command = termspace("prove");
        command.arg(problem).arg("--model").arg(model).args(options);
        command
    };
    println!(
        "\nThe same searches, CPU seconds\n{:>6} {:>9} {:>8} {:>8} {:>6}",
        "-C", "searches", "stock", "shadow", "speed"
    );
    for steps in ["800", "8000"] {
        let (mut searches, mut totals) = (0, [0.0; 2]);
        for problem in problems {
            let run = |mode| {
                time(&prove(
                    problem,
                    &[mode, "--time", "60", "--", "--print-statistics", "-C", steps],
                ))
            };
            let (stock, shadow) = (run("--stock")?, run("--shadow")?);
            if !stock.1.is_empty() && !shadow.1.is_empty() {
                ensure!(stock.1 == shadow.1, "{}: the searches differ", problem.display());
                (searches, totals) = (searches + 1, [totals[0] + stock.0, totals[1] + shadow.0]);
            }
        }
        let [stock, shadow] = totals;
        println!(
            "{steps:>6} {searches:>9} {stock:>8.2} {shadow:>8.2} {:>5.0}%",
            100.0 * stock / shadow
        );
    }

    let trivial = tempfile::NamedTempFile::new()?;
    std::fs::write(&trivial, "fof(a, axiom, ![X]: p(X)).\nfof(goal, conjecture, p(c)).\n")?;
    let mut stock = Command::new(Kind::E.installed()?);
    stock.args(["--auto", "-s", "-p"]).arg(trivial.path());
    let commands = [stock, prove(trivial.path(), &[])];
    let [stock, guided, stock_wall, guided_wall] = in_turns(|contestant| {
        let start = Instant::now();
        let cpu = (0..20).map(|_| Ok(time(&commands[contestant % 2])?.0)).sum::<Result<f64>>()?;
        Ok(1e3 / 20.0 * if contestant < 2 { cpu } else { start.elapsed().as_secs_f64() })
    })?;
    println!(
        "\nA trivial problem, ms\n  CPU:  stock E {stock:.1}, prove {guided:.1}\n  wall: stock E {stock_wall:.1}, prove {guided_wall:.1}"
    );

    let [ready] = in_turns(|_| {
        let start = Instant::now();
        let oracle = Oracle::new(Model::open(model)?.snapshot()?, true);
        let mut daemon = termspace::daemon::PrivateDaemon::start(oracle.into(), None)?;
        let client =
            std::os::unix::net::UnixStream::connect_addr(&daemon.listener().local_addr()?)?;
        daemon.accept()?;
        termspace::daemon::Client::over(client)?.begin("cnf(a, axiom, p).")?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    println!("Loading the model, connecting and beginning a search: {ready:.1} ms");
    Ok(())
}
