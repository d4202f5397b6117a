//! Counts a daemon's work without a lock. Threads that start a new period at once may lose a few counts.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::model::Activity;

/// Rates and latencies cover the present period and those just before it: about a minute.
const PERIOD_SECONDS: u64 = 10;
const PERIODS: usize = 6;
/// Latencies are counted in bins, this many to each doubling of the nanoseconds.
const STEPS: f32 = 8.0;
const BINS: usize = 36 * STEPS as usize;

struct Period {
    number: AtomicU64,
    clauses: AtomicU64,
    batches: [AtomicU64; BINS],
}

pub struct Meter {
    started: Instant,
    pub clients: AtomicU64,
    clauses: AtomicU64,
    periods: [Period; PERIODS],
}

impl Meter {
    pub fn new() -> Self {
        let zero = AtomicU64::default;
        let period =
            |_| Period { number: zero(), clauses: zero(), batches: [(); BINS].map(|()| zero()) };
        Self {
            started: Instant::now(),
            clients: zero(),
            clauses: zero(),
            periods: std::array::from_fn(period),
        }
    }

    /// Notes a batch of `clauses` whose scoring began at `since` and has just ended.
    pub fn note(&self, clauses: usize, since: Instant) {
        let number = (since - self.started).as_secs() / PERIOD_SECONDS;
        let period = &self.periods[number as usize % PERIODS];
        if period.number.load(Relaxed) < number && period.number.swap(number, Relaxed) < number {
            period
                .batches
                .iter()
                .chain([&period.clauses])
                .for_each(|count| count.store(0, Relaxed));
        }
        let bin = ((since.elapsed().as_secs_f32() * 1e9).log2() * STEPS) as usize;
        period.batches[bin.min(BINS - 1)].fetch_add(1, Relaxed);
        period.clauses.fetch_add(clauses as u64, Relaxed);
        self.clauses.fetch_add(clauses as u64, Relaxed);
    }

    pub fn read(&self) -> Activity {
        let uptime = self.started.elapsed();
        let first = (uptime.as_secs() / PERIOD_SECONDS).saturating_sub(PERIODS as u64 - 1);
        let recent = || self.periods.iter().filter(|period| period.number.load(Relaxed) >= first);
        let rate = |count: u64| {
            count as f64 / (uptime - Duration::from_secs(first * PERIOD_SECONDS)).as_secs_f64()
        };
        let mut batches = 0;
        let quicker: [u64; BINS] = std::array::from_fn(|bin| {
            batches += recent().map(|period| period.batches[bin].load(Relaxed)).sum::<u64>();
            batches
        });
        let latency = |percent: u64| {
            let bin = quicker.partition_point(|&count| count * 100 < batches * percent);
            if batches == 0 { 0.0 } else { ((bin as f64 + 0.5) / f64::from(STEPS)).exp2() / 1e3 }
        };
        Activity {
            uptime_seconds: uptime.as_secs(),
            clients: self.clients.load(Relaxed),
            clauses: self.clauses.load(Relaxed),
            clauses_per_second: rate(recent().map(|period| period.clauses.load(Relaxed)).sum()),
            batches_per_second: rate(batches),
            median_microseconds: latency(50),
            p99_microseconds: latency(99),
        }
    }
}
