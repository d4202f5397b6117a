//! Any bytes give the same events and errors whole as in chunks, and each clause reads back as it prints.
#![no_main]

use termspace::logic::{Bank, show_clause};
use termspace::syntax::{ClauseBuilder, Error, Event, Reader, Stream};

fn clause(event: &Result<Event, Error>) -> Option<String> {
    let (Ok(Event::Statement(statement)), mut bank) = (event, Bank::default()) else { return None };
    let literals = ClauseBuilder::default().build(statement, &mut bank).ok()?.to_vec();
    Some(show_clause(&bank, &literals).to_string())
}

fn show(event: Result<Event, Error>) -> String {
    let shown = clause(&event);
    if let Some(shown) = &shown {
        let again = format!("cnf(a,axiom,{shown}).");
        assert_eq!(clause(&Reader::new(again.as_bytes()).read().unwrap()).as_ref(), Some(shown));
    }
    match event {
        Ok(Event::Statement(statement)) => format!(
            "{:?}",
            (statement.name(), statement.origin(), statement.premises().count(), shown)
        ),
        other => format!("{other:?}"),
    }
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (mut reader, mut stream, mut chunked) = (Reader::new(text), Stream::default(), Vec::new());
    let whole = Vec::from_iter(std::iter::from_fn(|| reader.read().map(show)));
    for chunk in text.chunks(text.len() % 61 + 1).map(Some).chain([None]) {
        match chunk {
            Some(chunk) => stream.feed(chunk),
            None => stream.finish(),
        }
        chunked.extend(std::iter::from_fn(|| stream.read().map(show)));
    }
    assert_eq!(whole, chunked);
});
