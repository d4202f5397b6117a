//! First-order symbols, terms and clauses, and the record of a proof search over them.
//!
//! Everything is flat: terms are 32-bit handles into a [`Bank`], so that no depth of nesting can
//! overflow the stack when one is built, walked, printed or dropped.

mod clause;
pub mod compact;
mod search;
mod symbol;
mod term;

pub use clause::{Literal, show_clause};
pub use search::{Derivation, Evidence, Facts, Label, Proof, Rule, Search};
pub use symbol::{Signature, Symbol};
pub use term::{Bank, Mark, Term, Variable};

/// Folds `value` into `hash`. Order matters. Stored models depend on these exact bits.
#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    let wide =
        u128::from(hash.rotate_left(23) ^ value ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    wide as u64 ^ (wide >> 64) as u64
}
