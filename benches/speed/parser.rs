//! The parser beside the `tptp` crate, on texts in memory. Includes are not followed.

use std::hint::black_box;

use anyhow::{Result, ensure};
use termspace::logic::Bank;
use termspace::syntax::{ClauseBuilder, Event, Reader};

use crate::{TURN_BYTES, Text, cpu_seconds, in_turns};

/// Each reader gives the number of statements and includes that it got through.
const READERS: [fn(&[u8]) -> usize; 3] = [peer, check, build];

pub fn peer(text: &[u8]) -> usize {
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

pub fn run(inputs: &[Text]) -> Result<()> {
    println!(
        "\nParsing, MB for each CPU second\n{:<28} {:>9} {:>6} {:>13} {:>13}",
        "input", "bytes", "tptp", "check", "into a bank"
    );
    for Text { name, parts, .. } in inputs {
        for text in parts {
            let counts = READERS.map(|read| read(text));
            ensure!(counts == [counts[0]; 3], "{name}: the readers stop at {counts:?} statements");
        }
        let bytes: usize = parts.iter().map(Vec::len).sum();
        let repeats = TURN_BYTES.div_ceil(bytes);
        let seconds = in_turns(|reader| {
            let texts = parts.iter().cycle().take(repeats * parts.len());
            Ok(cpu_seconds(|| texts.map(|text| READERS[reader](black_box(text))).sum::<usize>()))
        })?;
        let [peer, check, build] = seconds.map(|seconds| (bytes * repeats) as f64 / 1e6 / seconds);
        println!(
            "{name:<28} {bytes:>9} {peer:>6.0} {check:>6.0} {:>5.1}x {build:>6.0} {:>5.1}x",
            check / peer,
            build / peer
        );
    }
    Ok(())
}
