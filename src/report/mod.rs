//! One self-contained HTML page on a training or a comparison. It has no script, and every name stays text.

mod plot;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Context;
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use plot::{Curve, proofs_against_time};

use crate::model::{Run, Status};
use crate::training::{Comparison, Pair, Round, Side};

/// What the page tells.
pub struct Report<'a> {
    /// Its heading.
    pub title: &'a str,
    /// CPU seconds for each problem.
    pub limit: f64,
    /// Two ways to prove the same problems.
    pub comparison: &'a Comparison,
    /// Which two.
    pub sides: Sides,
    /// All the training runs of the model.
    pub runs: &'a [Run],
    /// The rounds that have just been run.
    pub rounds: &'a [Round],
    /// Of the model.
    pub status: &'a Status,
}

/// What is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// The stock prover and the guided one.
    StockAndGuided,
    /// The sides of [`first_against_last`](crate::training::first_against_last). Their difference says nothing of unseen problems.
    FirstAndLast,
}

impl Report<'_> {
    /// Writes the page to `path`.
    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        std::fs::write(path, self.page()?.0)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn page(&self) -> anyhow::Result<Markup> {
        let Comparison { problems, stock, guided, learned, runs, .. } = self.comparison;
        let names = match self.sides {
            Sides::StockAndGuided => ["stock", "guided"],
            Sides::FirstAndLast => ["their first round", "their last round"],
        };
        let curve = |name, side: fn(&Pair) -> Side| Curve {
            name,
            seconds: runs
                .iter()
                .map(side)
                .filter(|side| side.proved)
                .map(|side| side.seconds)
                .collect(),
        };
        let curves = [curve(names[0], |pair| pair.stock), curve(names[1], |pair| pair.guided)];
        Ok(html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (self.title) }
                style { (PreEscaped(include_str!("style.css"))) }
                h1 { (self.title) }
                p {
                    "Of " (problems) " problems, with " (self.limit) " s of CPU time each: "
                    (names[0]) " proved " b { (stock) } " and " (names[1]) " proved " b { (guided) }
                    @if self.sides == Sides::StockAndGuided { ", " (self.comparison.show_gain()) }
                    "."
                }
                @if *learned > 0 {
                    p.warning { "The model has learned from " (learned) " of these problems, so the gain flatters it." }
                }
                h2 { "Proofs against time" }
                (PreEscaped(proofs_against_time(&curves, self.limit)?))
                (self.round_table())
                (self.map_table())
                (self.problem_table("Gained", |pair| (pair.guided, pair.stock)))
                (self.problem_table("Lost", |pair| (pair.stock, pair.guided)))
            }
        })
    }

    fn round_table(&self) -> Markup {
        let mut proved = BTreeMap::<_, BTreeSet<_>>::new();
        for run in self.runs {
            proved.entry(run.round).or_default().extend(run.proved.then_some(run.problem));
        }
        let mut ever = BTreeSet::new();
        let held_out =
            |round| self.rounds.iter().find(|other| other.round == round)?.held_out.as_ref();
        let measured = self.rounds.iter().any(|round| round.held_out.is_some());
        html! {
            @if !proved.is_empty() {
                h2 { "Rounds of training" }
                table {
                    tr { th { "Round" } th { "Proved" } th { "For the first time" } @if measured { th { "On the held-out problems" } } }
                    @for (&round, problems) in &proved {
                        tr {
                            td { (round) }
                            td { (problems.len()) }
                            td { (problems.iter().filter(|&problem| ever.insert(problem)).count()) }
                            @if measured { td { @if let Some(comparison) = held_out(round) { (comparison.show_gain()) } } }
                        }
                    }
                }
            }
        }
    }

    fn map_table(&self) -> Markup {
        let Status { proofs, examples, active, reason, maps, .. } = self.status;
        let mut maps = Vec::from_iter(maps);
        maps.sort_by_key(|map| std::cmp::Reverse(map.rig));
        let highest = maps.first().map_or(0.0, |map| map.rig.0).clamp(f64::MIN_POSITIVE, 1.0);
        html! {
            h2 { "Maps" }
            p { "From " (proofs) " proofs with " (examples) " examples, " b { (active) } " answers: " (reason) "." }
            div.long { table {
                tr { th { "Map" } th { "Cells" } th { "RIG" } th {} }
                @for map in maps {
                    tr {
                        td { (map.name) }
                        td { (map.cells) }
                        td { (format!("{:.4}", map.rig)) }
                        td { meter value=(format!("{:.3}", (map.rig.0 / highest).min(1.0))) {} }
                    }
                }
            } }
        }
    }

    /// The problems that the first of `sides` proved and the second did not.
    fn problem_table(&self, heading: &str, sides: fn(&Pair) -> (Side, Side)) -> Markup {
        let pairs = Vec::from_iter(
            self.comparison
                .runs
                .iter()
                .filter(|pair| sides(pair).0.proved && !sides(pair).1.proved),
        );
        html! {
            h2 { (heading) ": " (pairs.len()) }
            @if !pairs.is_empty() {
                div.long { table {
                    tr { th { "Problem" } th { "CPU seconds" } }
                    @for pair in pairs {
                        tr { td { (pair.problem.display()) } td { (format!("{:.2}", sides(pair).0.seconds)) } }
                    }
                } }
            }
        }
    }
}
