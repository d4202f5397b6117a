//! `termspace status`.

use std::io::{self, Write};
use std::process::ExitCode;

use super::options::{Builtin, Source};
use super::print_json;
use crate::daemon::Client;
use crate::model::{MapStatus, Model, Status};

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
        let status = match self.source.model {
            Some(model) => {
                self.builtin.oracle(Some(&model))?.status(Model::open(&model)?.totals()?)
            }
            None => Client::connect(&self.source.socket.unwrap_or_default())?.status()?,
        };
        if self.json {
            print_json(&status)?
        } else {
            print(status)?
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print(Status { proofs, examples, active, mut maps }: Status) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    maps.sort_by_key(|map| std::cmp::Reverse(map.rig));
    let reason = match maps.first() {
        Some(best) if best.rig.0 > 0.0 => "it has the highest RIG on the held-out problems",
        _ => "no map has beaten chance on held-out problems yet",
    };
    writeln!(out, "proofs    {proofs}\nexamples  {examples}\nactive    {active} ({reason})\n")?;
    writeln!(out, "{:<24} {:>9} {:>8}", "map", "cells", "rig")?;
    for MapStatus { name, cells, rig, .. } in maps {
        writeln!(out, "{name:<24} {cells:>9} {rig:>8.4}")?;
    }
    out.flush()
}
