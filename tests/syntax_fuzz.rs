//! Seeded damage to real files: the parser and the log readers must keep their promises on any bytes.
//!
//! `TERMSPACE_CASES` sets how many mutants are tried.

use std::{env, fs};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use termspace::logic::{Bank, Label, show_clause};
use termspace::logs;
use termspace::syntax::{ClauseBuilder, Error, Event, Reader, Stream};

const SPLINTERS: &str = "( ) ). . , [ ] ' \" \\ % # /* */ \n \r \u{feff} é \0 | ~ = : - 0 1.5 $ X \
                         cnf( -> || 4294967295 99999999999999999999";

/// Damaged copies of the files in `folder`, each with random numbers of its own.
fn mutants(folder: &str) -> impl Iterator<Item = (Vec<u8>, Pcg64)> {
    let files = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let files: Vec<_> = files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    let splinters: Vec<_> = SPLINTERS.split(' ').map(str::as_bytes).collect();
    let cases = env::var("TERMSPACE_CASES").map_or(2000, |cases| cases.parse().unwrap());
    (0..cases).map(move |seed| {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut text = files.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(0..5) {
            let [at, from] = [0, 1].map(|_| random.random_range(0..=text.len()));
            let end = text.len().min(at + [0, 1, 3, 100].choose(&mut random).unwrap());
            let patch = match random.random_range(0..4) {
                0 => vec![random.random()],
                1 => text[from..].iter().take(random.random_range(0..200)).copied().collect(),
                _ => splinters.choose(&mut random).unwrap().to_vec(),
            };
            text.splice(at..end, patch);
        }
        if random.random_bool(0.1) {
            text.truncate(random.random_range(0..=text.len()));
        }
        (text, random)
    })
}

/// All that can be asked of an event.
fn describe(event: Result<Event, Error>) -> String {
    let Ok(Event::Statement(statement)) = event else { return format!("{event:?}") };
    let (mut builder, mut bank) = (ClauseBuilder::default(), Bank::default());
    let clause = builder.build(&statement, &mut bank).map(|c| show_clause(&bank, c).to_string());
    let (name, role) = (statement.name(), statement.role());
    format!("{} {name} {role} {clause:?} {:?}", statement.position(), statement.origin())
}

#[test]
fn a_stream_cut_anywhere_reads_as_the_whole_text_does() {
    for (text, mut random) in mutants("fixtures/syntax") {
        let mut reader = Reader::new(&text);
        let whole: Vec<_> = std::iter::from_fn(|| reader.read().map(describe)).collect();

        let (mut stream, mut chunked, mut rest) = (Stream::default(), Vec::new(), &text[..]);
        let longest = *[1, 5, 200].choose(&mut random).unwrap();
        while !rest.is_empty() {
            let length = random.random_range(1..=rest.len().min(longest));
            stream.feed(rest.split_off(..length).unwrap());
            chunked.extend(std::iter::from_fn(|| stream.read().map(describe)));
        }
        stream.finish();
        chunked.extend(std::iter::from_fn(|| stream.read().map(describe)));

        assert_eq!(chunked, whole, "{}", text.escape_ascii());
    }
}

#[test]
fn a_damaged_log_is_refused_or_gives_a_sound_proof() {
    let (mut used, mut refused) = (0, 0);
    for (text, _) in mutants("fixtures/logs") {
        let Ok(log) = logs::read(&text[..], None) else {
            refused += 1;
            continue;
        };
        used += 1;
        let search = &log.proof.search;
        assert_eq!(log.proof.labels.len(), search.len());
        assert!(search.initial <= search.len());
        assert!(log.proof.count(Label::Negative) <= log.negatives);
        for number in 0..search.len() {
            let parents = search.facts(number).derivation.unwrap_or_default().parents;
            assert!(parents.iter().flatten().all(|&parent| (parent as usize) < number));
        }
    }
    assert!(used > 0 && refused > 0);
}
