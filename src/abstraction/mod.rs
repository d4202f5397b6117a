//! Abstractions.

pub mod measure;
