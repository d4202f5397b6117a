//! The hot path allocates only when its tables double, never for each clause or batch.

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

use common::*;
use termspace::daemon::Session;
use termspace::logic::compact;
use termspace::model::{Model, Oracle};

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: it only forwards.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_hundred_thousand_clauses_take_fewer_than_two_hundred_allocations() {
    let scratch = Scratch::new();
    let snapshot = Model::open(&scratch.model("model", 0..30)).unwrap().snapshot().unwrap();
    let search = Made::new(100).proof().search;
    let mut batch = compact::encode(&search, &Vec::from_iter(0..search.len()));
    let (mut session, mut scores) =
        (Session::new(Arc::new(Oracle::new(snapshot, false)), true), Vec::new());
    session.add_compact(&batch).unwrap();
    session.begin(Some(&mut scores)).unwrap();
    batch.symbols.clear();

    let before = ALLOCATIONS.get();
    while session.search().len() < 100_000 {
        scores.clear();
        session.add_compact(&batch).unwrap();
        session.score(&mut scores).unwrap();
    }

    assert!(ALLOCATIONS.get() - before < 200, "{} allocations", ALLOCATIONS.get() - before);
}
