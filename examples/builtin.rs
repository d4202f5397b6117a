//! Makes the built-in model from the proofs of trained models. `docs/learning.md` has the whole recipe.
//!
//! `cargo run --release --example builtin -- src/model/builtin.snapshot MODEL...`

use std::path::PathBuf;

use anyhow::Context;
use termspace::model::{Model, fit_blind};

fn main() -> anyhow::Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let output = paths.next().context("usage: builtin OUTPUT MODEL...")?;
    let stores: Vec<_> =
        paths.map(|model| Model::open(&model)?.store()).collect::<Result<_, _>>()?;
    Ok(std::fs::write(output, fit_blind(&stores)?.to_bytes()?)?)
}
