//! The answers of a map that counts, whether it is still learning or frozen.
//!
//! An example's estimate is the mean over the cells that it touches. A cell that no example has
//! touched is ⊥, and answers with the frequencies of the classes among all examples.

/// How many examples' worth of the prior each cell starts from in [`Counts::log_odds`].
const PRIOR_WEIGHT: f64 = 2.0;

/// Class counts for each cell. Classes are numbered from 0.
pub trait Counts {
    /// How many examples each class has.
    fn totals(&self) -> &[u32];

    /// How often each class has touched the cell; `None` for ⊥.
    fn counts(&self, cell: u64) -> Option<&[u32]>;

    /// How many cells are mapped.
    fn cells(&self) -> usize;

    /// The most frequent class in an example's cells.
    fn predict(&self, cells: &[u64]) -> usize {
        let counts = |cell| self.counts(cell).unwrap_or(self.totals());
        if let &[cell] = cells {
            return most_frequent(counts(cell), self.totals());
        }
        let mut shares = vec![0.0; self.totals().len()];
        for counts in cells.iter().map(|&cell| counts(cell)) {
            let sum = counts.iter().map(|&count| f64::from(count)).sum::<f64>().max(1.0);
            for (share, &count) in shares.iter_mut().zip(counts) {
                *share += f64::from(count) / sum;
            }
        }
        most_frequent(&shares, self.totals())
    }

    /// The smoothed log-odds of class 1 against class 0: always finite, and *higher* for class 1.
    fn log_odds(&self, cells: &[u64]) -> f32 {
        let [negative, positive] = [0, 1].map(|class| f64::from(self.totals()[class]) + 1.0);
        let prior = [negative, positive].map(|count| PRIOR_WEIGHT * count / (negative + positive));
        let base = (positive / negative).ln();
        // Summing differences from the prior makes all unmapped examples tie exactly.
        let mapped = cells.iter().filter_map(|&cell| self.counts(cell));
        let odds = mapped.map(|n| (f64::from(n[1]) + prior[1]) / (f64::from(n[0]) + prior[0]));
        let evidence: f64 = odds.map(|odds| odds.ln() - base).sum();
        (base + evidence / cells.len().max(1) as f64) as f32
    }
}

/// The class with the highest count. Ties go to the higher of `totals`, then to the first class.
pub fn most_frequent<T: PartialOrd + Copy>(counts: &[T], totals: &[u32]) -> usize {
    let key = |class: usize| (counts[class], totals[class]);
    (1..counts.len()).fold(0, |best, class| if key(class) > key(best) { class } else { best })
}
