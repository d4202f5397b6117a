//! Fitting and evaluating the boosted trees beside LightGBM, on the model's own rows and one thread.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use termspace::abstraction::measure::WIDTH;
use termspace::map::boost::{Block, Examples, Forest, LANES, Padded, UNIT};
use termspace::model::{Model, examples};

use crate::{cpu_seconds, in_turns};

#[derive(serde::Deserialize)]
struct Peer {
    setting: String,
    trees: usize,
    loss: f64,
    fit_seconds: f64,
    /// Microseconds a row, in batches of 1, of 64 and of all.
    predict: [f64; 3],
}

/// The cells of all rows, and their weights, negated for negatives.
fn flatten(examples: &Examples) -> (Vec<u8>, Vec<f32>) {
    let weights =
        examples.rows().map(|(_, positive, weight)| if positive { weight } else { -weight });
    (examples.rows().flat_map(|(cells, ..)| cells).collect(), weights.collect())
}

pub fn run(model: &Path, python: &Path) -> Result<()> {
    let (fitted, tried, settings) = examples(&Model::open(model)?.store()?)?;
    let mut forest = Forest::default();
    let fit_seconds = cpu_seconds(|| forest.grow(&fitted, &settings));
    let (cells, weights) = flatten(&tried);
    let pad = |row: &[u8]| std::array::from_fn(|column| row.get(column).map_or(0, |&cell| cell));
    let (rows, mut margins): (Vec<Padded>, _) =
        (cells.chunks(WIDTH).map(pad).collect(), Vec::new());
    // The trees take at most `LANES` rows at a time, however many there are.
    let ours: [f64; 3] = in_turns(|size| {
        let mut block = Block::default();
        margins.clear();
        let seconds = cpu_seconds(|| {
            for rows in rows.chunks([1, LANES, LANES][size]) {
                margins.extend(&forest.margins(rows, WIDTH, &mut block)[..rows.len()]);
            }
        });
        Ok(seconds * 1e6 / weights.len() as f64)
    })?;
    let loss = |(&margin, &weight): (&i16, &f32)| {
        f64::from(weight.abs() * (-weight.signum() * f32::from(margin) / UNIT).exp().ln_1p())
    };
    let loss = margins.iter().zip(&weights).map(loss).sum::<f64>()
        / weights.iter().map(|weight| f64::from(weight.abs())).sum::<f64>();

    let folder = tempfile::tempdir()?;
    for (name, (cells, weights)) in [("fitted", flatten(&fitted)), ("tried", (cells, weights))] {
        std::fs::write(folder.path().join(name).with_extension("cells"), cells)?;
        std::fs::write(
            folder.path().join(name).with_extension("weights"),
            bytemuck::cast_slice(&weights),
        )?;
    }
    let mut command = Command::new(python);
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/peer.py")).arg(folder.path());
    let output = command
        .args([loss.to_string(), forest.trees().to_string()])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(
        output.status.success(),
        "LightGBM did not run; install benches/requirements.txt for --python"
    );

    println!("\nFitting {} rows of {WIDTH} measures, CPU seconds", fitted.rows().len());
    println!("  termspace: {} trees, held-out loss {loss:.4}, {fit_seconds:.1}", forest.trees());
    let mut best = [f64::INFINITY; 3];
    for peer in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
        let Peer { setting, trees, loss, fit_seconds: seconds, predict } = peer?;
        println!(
            "  LightGBM, {setting}: {trees} trees, held-out loss {loss:.4}, {seconds:.1} ({:.1}x)",
            seconds / fit_seconds
        );
        best = std::array::from_fn(|size| best[size].min(predict[size]));
    }
    println!("Evaluating {} trees, microseconds a row", forest.trees());
    for ((batch, ours), peer) in ["1", "64", "all"].iter().zip(ours).zip(best) {
        println!(
            "  batches of {batch}: termspace {ours:.3}, LightGBM {peer:.3} ({:.1}x)",
            peer / ours
        );
    }
    Ok(())
}
