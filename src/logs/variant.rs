//! A hash that a clause shares with its variants.
//!
//! Provers rename variables, reorder literals and turn equations between two printings of a clause.
//! So a variable is known only by a colour, which is refined from the places where it occurs.

use hashbrown::HashMap;

use crate::logic::{Bank, Literal, Term, mix};

/// Rounds of refinement. Clauses that differ only beyond these are taken for variants.
const ROUNDS: usize = 3;

/// The hash of a clause that shares no subterms.
pub fn variant_key(bank: &Bank, clause: &[Literal]) -> u64 {
    // A variable's hash is its colour.
    let mut hashes = HashMap::<Term, u64>::new();
    let mut key = 0u64;
    for _ in 0..ROUNDS {
        let mut colours = HashMap::<Term, u64>::new();
        key = 0;
        for literal in clause {
            let sides = literal.terms().map(|side| mix(0, hash_term(bank, side, &mut hashes)));
            let hash = mix(literal.positive.into(), sides.fold(0, u64::wrapping_add));
            key = key.wrapping_add(hash);
            let place = |side| (side, mix(hash, hashes.get(&side).copied().unwrap_or(0)));
            let mut places: Vec<_> = literal.terms().map(place).collect();
            while let Some((term, place)) = places.pop() {
                if term.as_variable().is_some() {
                    let colour = colours.entry(term).or_default();
                    *colour = colour.wrapping_add(place);
                }
                places
                    .extend(bank.arguments(term).iter().zip(0..).map(|(&t, n)| (t, mix(place, n))));
            }
        }
        hashes = colours;
    }
    key
}

fn hash_term(bank: &Bank, term: Term, hashes: &mut HashMap<Term, u64>) -> u64 {
    let hash = bank.subterms(term).fold(0, |hash, subterm| {
        let colour = || hashes.get(&subterm).copied().unwrap_or(0);
        mix(hash, bank.symbol(subterm).map_or_else(colour, |symbol| bank.signature.hash(symbol)))
    });
    if term.as_variable().is_none() {
        hashes.insert(term, hash);
    }
    hash
}
