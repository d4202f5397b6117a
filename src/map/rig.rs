//! Relative information gain: the useful information in a partition, over the useless.
//!
//! For classes A and a partition B, the gain is G = H(A) − H(A|B), and RIG = G / (H(B) − G). The
//! divisor is H(B|A), so RIG is +∞ where the parts are the classes. From Schulz, "Information-Based
//! Selection of Abstraction Levels".

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Fewer bits than this are rounding error.
const NEGLIGIBLE: f64 = 1e-11;

/// A relative information gain, from 0 to +∞. Serialised, +∞ is the string `"inf"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Rig(pub f64);

impl Rig {
    /// No better than chance.
    pub const ZERO: Self = Self(0.0);
    /// The parts are the classes.
    pub const INFINITE: Self = Self(f64::INFINITY);
}

impl Eq for Rig {}

impl Ord for Rig {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Rig {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rig {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stored {
    Inf,
    #[serde(untagged)]
    Finite(f64),
}

impl From<Rig> for Stored {
    fn from(rig: Rig) -> Self {
        if rig == Rig::INFINITE { Self::Inf } else { Self::Finite(rig.0) }
    }
}

impl From<Stored> for Rig {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Inf => Self::INFINITE,
            Stored::Finite(rig) => Self(rig),
        }
    }
}

/// What a partition tells about the classes, in bits for each example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Information {
    /// G, the information gain.
    pub gain: f64,
    /// H(B), the entropy of the partition.
    pub partition: f64,
}

impl Information {
    /// Measures a contingency table: for each part, its count of each class.
    pub fn of<'a, T: Copy + Into<f64> + 'a>(parts: impl IntoIterator<Item = &'a [T]>) -> Self {
        let (mut classes, mut joint, mut sizes) = (Vec::new(), 0.0, 0.0);
        for part in parts {
            classes.resize(classes.len().max(part.len()), 0.0);
            let mut size = 0.0;
            for (class, &count) in classes.iter_mut().zip(part) {
                *class += count.into();
                size += count.into();
                joint += times_log(count.into());
            }
            sizes += times_log(size);
        }
        let total: f64 = classes.iter().sum();
        if total == 0.0 {
            return Self { gain: 0.0, partition: 0.0 };
        }
        let remainder = (sizes - joint) / total;
        Self { gain: entropy(&classes) - remainder, partition: total.log2() - sizes / total }
    }

    /// The relative information gain. A partition that tells nothing has 0, even one of a single part.
    pub fn rig(self) -> Rig {
        match self.partition - self.gain {
            _ if self.gain < NEGLIGIBLE => Rig::ZERO,
            useless if useless < NEGLIGIBLE => Rig::INFINITE,
            useless => Rig(self.gain / useless),
        }
    }
}

/// The entropy, in bits, of the relative frequencies of `counts`.
pub fn entropy<T: Copy + Into<f64>>(counts: &[T]) -> f64 {
    let total: f64 = counts.iter().map(|&count| count.into()).sum();
    let parts: f64 = counts.iter().map(|&count| times_log(count.into())).sum();
    if total > 0.0 { (times_log(total) - parts) / total } else { 0.0 }
}

fn times_log(count: f64) -> f64 {
    if count > 0.0 && count != 1.0 { count * count.log2() } else { 0.0 }
}
