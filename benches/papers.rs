//! Repeats the experiments of Schulz and of Muggleton et al., and prints each beside its paper's figures.
//!
//! `cargo bench --bench papers -- [TRAINING_FILE] [--write DIR]`. The papers' figures come from their
//! own data and programs, so they are for comparison only.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use plotters::prelude::*;
use rustix::time::{ClockId, clock_gettime};
use termspace::classify::tasks::{Terms, king_rook_king, memorization, symmetry, topstart};
use termspace::classify::{
    Classifier, Criterion, Evaluation, Examples, Learner, Options, Score, cross_validate, test,
};
use termspace::map::tree::Splitting;

const TERMS: usize = 20_000;
const FOLDS: usize = 10;
const PLOT: &str = "docs/classify-curve.svg";
const TREES: [Learner; 2] = [Learner::Tree(Splitting::Rig), Learner::Tree(Splitting::Gain)];

/// The maps of Schulz's tables 1 and 2, with his accuracies on Topstart and on Symmetry, each with
/// unique and with repeated terms.
const TABLES_1_AND_2: [(&str, [f64; 4]); 8] = [
    ("arity", [58.4, 56.6, 77.5, 82.7]),
    ("identity", [53.5, 60.3, 49.3, 62.0]),
    ("top-1", [58.4, 56.6, 77.5, 82.7]),
    ("alt-top-1", [58.3, 56.6, 100.0, 100.0]),
    ("top-2", [99.2, 99.7, 95.9, 96.8]),
    ("alt-top-2", [98.0, 97.7, 97.6, 97.8]),
    ("es-top-3", [72.9, 72.3, 74.0, 77.9]),
    ("alt-top-4", [60.3, 61.1, 55.9, 66.0]),
];

/// His table 3, in the order of [`Learner::all`].
const TABLE_3: [f64; 22] = [
    50.0, 50.4, 50.4, 50.4, 50.4, 53.1, 55.2, 55.3, 55.5, 76.6, 78.7, 79.4, 80.1, 91.2, 91.6, 91.9,
    92.0, 94.5, 94.5, 94.6, 94.6, 94.8,
];

/// Muggleton et al.'s figure 3, a column for each of [`EXPERIMENTS`].
const AGENTS: [(&str, [&str; 4]); 6] = [
    ("humans", ["51.2", "", "79.3", ""]),
    ("CIGOL", ["84.2", "", "77.2", ""]),
    ("C4", ["67.0", "83.4", "61.9", "99.0"]),
    ("CN2", ["69.5", "87.6", "", ""]),
    ("Assistant", ["55.7", "56.2", "71.0", "91.0"]),
    ("Duce", ["42.4", "47.8", "33.7", "37.7"]),
];

/// How many training examples, and whether with background.
const EXPERIMENTS: [(usize, bool); 4] = [(100, false), (1000, false), (100, true), (1000, true)];

#[derive(Parser)]
struct Arguments {
    /// Positions to train on for the last column of the chess table, instead of 10,000 generated ones.
    training: Option<PathBuf>,
    /// Only write the generated data into this folder, as files for `termspace classify`.
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// One of Schulz's tasks, with his accuracies for the random guesser, the naive learner and his choice.
struct Task {
    name: &'static str,
    examples: Examples,
    paper: [&'static str; 3],
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let tasks = [
        ("topstart-unique", topstart(TERMS, Terms::Unique, 1), ["50.2", "53.5", "99.2"]),
        ("topstart-repeated", topstart(TERMS, Terms::Repeated, 2), ["50.1", "51.6", "99.7"]),
        ("symmetry-unique", symmetry(TERMS, Terms::Unique, 3), ["50-51", "50-51", "100.0"]),
        ("symmetry-repeated", symmetry(TERMS, Terms::Repeated, 4), ["50-51", "50-51", "82.7"]),
        ("memorization", memorization(TERMS, 5), ["50.0", "50.0", "94.8"]),
    ]
    .map(|(name, examples, paper)| Task { name, examples, paper });
    let large = match &arguments.training {
        Some(path) => {
            let context = || path.display().to_string();
            Examples::parse(fs::read(path).with_context(context)?).with_context(context)?
        }
        None => king_rook_king(10_000, 10),
    };
    // Five test sets of 1,000, end to end: accuracy on all is the mean of the five.
    let tested = king_rook_king(5 * 1000, 20);

    if let Some(folder) = arguments.write {
        fs::create_dir_all(&folder)?;
        let chess = [("krk-train", &large), ("krk-test", &tested)];
        for (name, examples) in tasks.iter().map(|task| (task.name, &task.examples)).chain(chess) {
            fs::write(folder.join(name).with_extension("tsv"), examples.to_string())?;
        }
        return Ok(());
    }

    let selected = |first: usize| {
        TABLES_1_AND_2.map(|(map, paper)| (map.to_owned(), paper[first..][..2].to_vec())).to_vec()
    };
    let all = Learner::all(Criterion::Paper).into_iter().zip(TABLE_3);
    let all = all.map(|(learner, paper)| (learner.to_string(), vec![paper])).collect();
    let mut trees = timed("Topstart", || schulz_table(&tasks[..2], selected(0)));
    trees.extend(timed("Symmetry", || schulz_table(&tasks[2..4], selected(2))));
    trees.extend(timed("Memorization", || schulz_table(&tasks[4..], all)));
    trees.extend(timed("King and rook against king", || chess_table(&large, &tested)));
    println!("\n## Trees\n");
    header(["data", "split by RIG", "rules", "split by gain", "rules"].map(String::from));
    trees.iter().for_each(|cells| println!("| {} |", cells.join(" | ")));
    timed("Learning curve", || learning_curve(&tested))
}

fn timed<T>(title: &str, table: impl FnOnce() -> T) -> T {
    let seconds = || {
        let time = clock_gettime(ClockId::ProcessCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    println!("\n## {title}\n");
    let (start, result) = (seconds(), table());
    println!("\n{:.1} s of CPU", seconds() - start);
    result
}

fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn header(cells: impl IntoIterator<Item = String>) {
    let cells: Vec<_> = cells.into_iter().collect();
    println!("| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()));
}

fn score<'a>(evaluation: &'a Evaluation, name: &str) -> &'a Score {
    let map = evaluation.maps.iter().find(|(learner, ..)| learner.to_string() == name);
    &map.expect("the tables name only candidates").2
}

/// A row of the table of trees: for each way to split, its accuracy and how many rules it prints.
fn tree_row(
    name: String,
    examples: &Examples,
    options: Options,
    accuracy: impl Fn(&str) -> String,
) -> Vec<String> {
    let cells = TREES.into_iter().flat_map(|tree| {
        let rules = Classifier::with_learner(examples, options, tree).rules().lines().count();
        [accuracy(&tree.to_string()), rules.to_string()]
    });
    [name].into_iter().chain(cells).collect()
}

/// Prints a column for each task, with the paper's beside it. Returns rows for the table of trees.
fn schulz_table(tasks: &[Task], maps: Vec<(String, Vec<f64>)>) -> Vec<Vec<String>> {
    let run = |criterion| -> Vec<_> {
        let options = Options { criterion, background: false };
        tasks.iter().map(|task| cross_validate(&task.examples, FOLDS, options)).collect()
    };
    let (as_in_paper, by_default) = (run(Criterion::Paper), run(Criterion::HeldOut));
    let line = |name: &str, cells: &dyn Fn(usize) -> [String; 2]| {
        row(name, (0..tasks.len()).flat_map(cells));
    };
    let shares = |at: usize| {
        let examples = &tasks[at].examples;
        examples.counts().into_iter().map(|count| f64::from(count) / examples.terms().len() as f64)
    };
    let baseline = |at: usize, share: f64, figure: usize| {
        [format!("{:.2}%", 100.0 * share), tasks[at].paper[figure].to_owned()]
    };
    let choice = |run: &Evaluation| format!("{} ({})", run.score, run.chosen);

    let names = tasks.iter().flat_map(|task| [task.name, "paper"]);
    header(["map"].into_iter().chain(names).map(String::from));
    line("random guesser", &|at| baseline(at, shares(at).map(|share| share * share).sum(), 0));
    line("naive learner", &|at| baseline(at, shares(at).fold(0.0, f64::max), 1));
    for (name, paper) in maps {
        line(&name, &|at| [score(&by_default[at], &name).to_string(), format!("{:.1}", paper[at])]);
    }
    line("`--criterion paper`", &|at| [choice(&as_in_paper[at]), tasks[at].paper[2].into()]);
    line("**default**", &|at| [choice(&by_default[at]), String::new()]);
    line("most accurate candidate", &|at| {
        let maps = by_default[at].maps.iter().rev();
        let best = maps.max_by(|a, b| a.2.accuracy().total_cmp(&b.2.accuracy()));
        [
            best.map(|(name, _, score)| format!("{score} ({name})")).unwrap_or_default(),
            String::new(),
        ]
    });

    let trees = tasks.iter().zip(&by_default).map(|(task, run)| {
        let accuracy = |tree: &str| score(run, tree).to_string();
        tree_row(task.name.into(), &task.examples, Options::default(), accuracy)
    });
    trees.collect()
}

fn training_sets(size: usize) -> Vec<Examples> {
    (11..=15).map(|seed| king_rook_king(size, seed)).collect()
}

fn chess_runs(sets: &[Examples], tested: &Examples, background: bool) -> Vec<Evaluation> {
    sets.iter().map(|set| test(set, tested, Options { background, ..Options::default() })).collect()
}

fn mean_percent<'a>(scores: impl ExactSizeIterator<Item = &'a Score>) -> f64 {
    100.0 / scores.len() as f64 * scores.map(Score::accuracy).sum::<f64>()
}

/// Prints the paper's table with our row. Returns rows for the table of trees.
fn chess_table(large: &Examples, tested: &Examples) -> Vec<Vec<String>> {
    let experiments = EXPERIMENTS.map(|(size, background)| (training_sets(size), background));
    let (mut names, mut ours, mut trees) = (vec!["learner".to_owned()], Vec::new(), Vec::new());
    for (sets, background) in experiments.into_iter().chain([(vec![large.clone()], true)]) {
        let runs = chess_runs(&sets, tested, background);
        let name =
            format!("{}{}", sets[0].terms().len(), if background { ", background" } else { "" });
        ours.push(format!("**{:.2}**", mean_percent(runs.iter().map(|run| &run.score))));
        let accuracy =
            |tree: &str| format!("{:.2}%", mean_percent(runs.iter().map(|run| score(run, tree))));
        let options = Options { background, ..Options::default() };
        trees.push(tree_row(format!("chess, {name}"), &sets[0], options, accuracy));
        names.push(name);
    }
    header(names);
    for (agent, figures) in AGENTS {
        row(agent, figures.into_iter().chain([""]).map(String::from));
    }
    row("**termspace**", ours);
    trees
}

fn learning_curve(tested: &Examples) -> Result<()> {
    let sizes = (10..=100).step_by(10);
    let canvas = SVGBackend::new(PLOT, (720, 420)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption("King and rook against king", ("sans-serif", 22))
        .margin(18)
        .x_label_area_size(44)
        .y_label_area_size(54)
        .build_cartesian_2d(0.0..100.0, 50.0..100.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("training examples").y_desc("accuracy (%)").label_style(("sans-serif", 16));
    let whole = |number: &f64| format!("{number:.0}");
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).max_light_lines(0).draw()?;

    header(["examples".into()].into_iter().chain(sizes.clone().map(|size| size.to_string())));
    let (blue, orange) = (RGBColor(0, 114, 178), RGBColor(213, 94, 0));
    for (name, background, colour) in [("with background", true, blue), ("without", false, orange)]
    {
        let point = |size| {
            let runs = chess_runs(&training_sets(size), tested, background);
            (size as f64, mean_percent(runs.iter().map(|run| &run.score)))
        };
        let points: Vec<_> = sizes.clone().map(point).collect();
        row(name, points.iter().map(|(_, percent)| format!("{percent:.1}")));
        let style = colour.filled().stroke_width(2);
        let line = chart.draw_series(LineSeries::new(points, style).point_size(3))?;
        line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let best = chart.draw_series([Circle::new((100.0, 84.2), 5, BLACK.filled())])?;
    best.label("best in the paper (CIGOL)")
        .legend(|(x, y)| Circle::new((x + 10, y), 5, BLACK.filled()));
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::LowerRight).label_font(("sans-serif", 16));
    legend.background_style(WHITE).border_style(BLACK).draw()?;
    Ok(canvas.present()?)
}
