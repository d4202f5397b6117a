//! Term space maps.

pub mod boost;
