//! Seeded generators for the experiments of the two papers. The learner uses nothing from here.

mod chess;
mod schulz;

pub use chess::{is_illegal, king_rook_king};
pub use schulz::{Terms, memorization, symmetry, topstart};

fn class(positive: bool) -> &'static str {
    if positive { "pos" } else { "neg" }
}
