//! Learned clause selection for saturating theorem provers.

pub mod abstraction;
pub mod classify;
pub mod commands;
pub mod logic;
pub mod logs;
pub mod map;
mod packed;
pub mod syntax;
