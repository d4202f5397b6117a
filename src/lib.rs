//! Learned clause selection for saturating theorem provers.

pub mod commands;
pub mod logic;
