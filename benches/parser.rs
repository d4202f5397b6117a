//! The parser beside the `tptp` crate, on the same bytes in the same run.
//!
//! `cargo bench --bench parser -- PATH...`, where a folder stands for all files below it. Files are
//! read into memory first, and includes are not followed. The readers take turns, and each figure is
//! the median over the turns, in megabytes for each second of this thread's CPU time.

use std::hint::black_box;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, ensure};
use rustix::time::{ClockId, clock_gettime};
use termspace::logic::Bank;
use termspace::syntax::{ClauseBuilder, Event, Reader};
use walkdir::WalkDir;

const TURNS: usize = 7;
/// A small input is read again and again, up to this many bytes in a turn.
const TURN_BYTES: usize = 8 << 20;

/// Each reader gives the number of statements and includes that it got through.
const READERS: [fn(&[u8]) -> usize; 3] = [peer, check, build];

fn peer(text: &[u8]) -> usize {
    tptp::TPTPIterator::<()>::new(text).map_while(Result::ok).map(black_box).count()
}

fn check(text: &[u8]) -> usize {
    let (mut reader, mut count) = (Reader::new(text), 0);
    while let Some(Ok(_)) = black_box(reader.check()) {
        count += 1;
    }
    count
}

/// Keeps every clause in one bank, as a search does.
fn build(text: &[u8]) -> usize {
    let (mut reader, mut count) = (Reader::new(text), 0);
    let (mut builder, mut bank) = (ClauseBuilder::default(), Bank::default());
    while let Some(Ok(event)) = reader.read() {
        if let Event::Statement(statement) = event {
            black_box(builder.build(&statement, &mut bank).is_ok());
        }
        count += 1;
    }
    count
}

fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ThreadCPUTime).try_into()?)
}

fn measure(path: &str) -> Result<()> {
    let mut texts = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let text = fs::read(entry.path())?;
            let (file, counts) = (entry.path().display(), READERS.map(|read| read(&text)));
            ensure!(counts == [counts[0]; 3], "{file}: the readers stop at {counts:?} statements");
            texts.push(text);
        }
    }
    let bytes: usize = texts.iter().map(Vec::len).sum();
    ensure!(bytes > 0, "{path}: nothing to read");
    let repeats = TURN_BYTES.div_ceil(bytes);
    let mut rates = READERS.map(|_| Vec::new());
    for _ in 0..TURNS {
        for (read, rates) in READERS.iter().zip(&mut rates) {
            let start = cpu_time()?;
            for text in texts.iter().cycle().take(repeats * texts.len()) {
                black_box(read(black_box(text)));
            }
            rates.push((bytes * repeats) as f64 / 1e6 / (cpu_time()? - start).as_secs_f64());
        }
    }
    let [peer, check, build] =
        rates.map(|mut rates| *rates.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1);
    let (checking, building) = (check / peer, build / peer);
    println!(
        "{bytes:>10} {peer:>6.0} {check:>6.0} {checking:>5.1}x {build:>6.0} {building:>5.1}x  {path}"
    );
    Ok(())
}

fn main() -> Result<()> {
    let mut paths: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    if paths.is_empty() {
        paths.push("fixtures/logs/relay.p".into());
    }
    println!("{:>10} {:>6} {:>6} {:>13}", "bytes", "tptp", "check", "bank");
    paths.iter().try_for_each(|path| measure(path))
}
