//! Term space maps, and the choice among them.
//!
//! A [`Candidate`] turns an example into cells, a [`Table`] counts the classes seen in each cell, and
//! [`choose`] picks the map whose answers on held-out examples have the highest relative information
//! gain. The ideas are from Schulz, "Information-Based Selection of Abstraction Levels".

pub mod boost;
mod candidate;
mod choice;
mod counts;
mod frozen;
mod rig;
pub mod rules;
mod table;
pub mod tree;

pub use candidate::{AllCells, Candidate, Scheme};
pub use choice::{Answers, Bands, Choice, Confusion, choose};
pub use counts::{Counts, most_frequent};
pub use frozen::Frozen;
pub use rig::{Information, Rig, entropy};
pub use table::Table;
