//! `termspace status`.

use std::io::{self, Write};
use std::process::ExitCode;

use super::options::{Builtin, Source};
use super::print_json;
use crate::daemon::Client;
use crate::model::{Activity, MapStatus, Status};

/// Show what a model has learned: its candidate maps, and the one that answers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  termspace status --model model")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builtin: Builtin,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let status = match &self.source.socket {
            Some(socket) => Client::connect(socket)?.status()?,
            None => self.builtin.status(self.source.model.as_deref())?,
        };
        if self.json {
            print_json(&status)?
        } else {
            print(status)?
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print(Status { proofs, examples, active, reason, mut maps, live }: Status) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    maps.sort_by_key(|map| std::cmp::Reverse(map.rig));
    writeln!(out, "proofs    {proofs}\nexamples  {examples}\nactive    {active} ({reason})")?;
    if let Some(activity) = live {
        print_activity(&mut out, &activity)?;
    }
    writeln!(out, "\n{:<24} {:>9} {:>8}", "map", "cells", "rig")?;
    for MapStatus { name, cells, rig, .. } in maps {
        writeln!(out, "{name:<24} {cells:>9} {rig:>8.4}")?;
    }
    out.flush()
}

fn print_activity(mut out: impl Write, activity: &Activity) -> io::Result<()> {
    let Activity {
        uptime_seconds, clients, clauses, clauses_per_second, batches_per_second, ..
    } = activity;
    let (median, tail) = (activity.median_microseconds, activity.p99_microseconds);
    writeln!(out, "daemon    up {uptime_seconds} s, {clients} clients, {clauses} clauses scored")?;
    writeln!(
        out,
        "rate      {clauses_per_second:.0} clauses and {batches_per_second:.0} batches a second, in the last minute"
    )?;
    writeln!(out, "latency   median {median:.1} µs a batch, 99th percentile {tail:.1} µs")
}
