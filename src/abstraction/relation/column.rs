//! The values of one attribute on many terms, numbered densely so that counting them needs no hashing.

use hashbrown::HashMap;

/// One value for each row.
#[derive(Clone, Debug)]
pub struct Column {
    /// The distinct values in ascending order, each with the first row that has it.
    distinct: Vec<(i64, usize)>,
    ranks: Vec<u32>,
}

impl Column {
    /// The distinct values, in ascending order.
    pub fn distinct(&self) -> impl ExactSizeIterator<Item = i64> {
        self.distinct.iter().map(|&(value, _)| value)
    }

    /// For each row, where its value stands among the [distinct](Self::distinct) ones.
    pub fn ranks(&self) -> &[u32] {
        &self.ranks
    }

    /// The value of a row.
    #[inline]
    pub fn value(&self, row: usize) -> i64 {
        self.distinct[self.ranks[row] as usize].0
    }

    /// The first row with this value.
    pub fn witness(&self, value: i64) -> Option<usize> {
        let rank = self.distinct.binary_search_by_key(&value, |&(value, _)| value).ok()?;
        Some(self.distinct[rank].1)
    }
}

impl FromIterator<i64> for Column {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let mut first_rows = HashMap::new();
        let first = |(row, value)| *first_rows.entry(value).or_insert(row) as u32;
        let mut ranks: Vec<u32> = values.into_iter().enumerate().map(first).collect();
        let mut distinct: Vec<_> = first_rows.into_iter().collect();
        distinct.sort_unstable();
        let mut rank_by_first_row = vec![0; ranks.len()];
        distinct.iter().zip(0..).for_each(|(&(_, row), rank)| rank_by_first_row[row] = rank);
        ranks.iter_mut().for_each(|rank| *rank = rank_by_first_row[*rank as usize]);
        Self { distinct, ranks }
    }
}
