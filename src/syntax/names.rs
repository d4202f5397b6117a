//! Turns the names in a clause into variables and symbols, quickly.
//!
//! A short name is packed into an integer and sought in one slot of a small array. Whatever misses
//! takes the general way through a hash table, so the slots change the speed and never the result.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::token::{Span, canonical, spelling};
use crate::logic::{Signature, Symbol, Variable};

/// One of 256 slots.
#[inline(always)]
fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
}

/// The variables of one clause. A name is in its slot if it came there first, or else in the table.
#[derive(Debug)]
pub struct Variables {
    slots: Box<[Local; 256]>,
    table: HashTable<(Span, Option<Variable>)>,
    hasher: DefaultHashBuilder,
    /// Slots filled for any other clause are free.
    clause: u64,
    count: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Local {
    name: u64,
    clause: u64,
    /// `None` until the name has occurred in a literal.
    number: Option<Variable>,
}

impl Default for Variables {
    fn default() -> Self {
        let (table, hasher) = Default::default();
        Self { slots: Box::new([Local::default(); 256]), table, hasher, clause: 0, count: 0 }
    }
}

impl Variables {
    /// Begins a clause.
    #[inline]
    pub fn begin(&mut self) {
        (self.clause, self.count) = (self.clause + 1, 0);
        if !self.table.is_empty() {
            self.table.clear();
            // Clearing takes time by capacity, which one huge clause must not raise for all later ones.
            self.table.shrink_to(64, |_| 0);
        }
    }

    /// The variable for an occurrence of `name`.
    #[inline(always)]
    pub fn number(&mut self, text: &[u8], name: Span) -> Variable {
        let next = Variable(self.count);
        let variable = *self.entry(text, name).0.get_or_insert(next);
        self.count += u32::from(variable == next);
        variable
    }

    /// Notes a quantified name; `None` if the clause has used it already.
    pub fn bind(&mut self, text: &[u8], name: Span) -> Option<()> {
        self.entry(text, name).1.then_some(())
    }

    /// The name's number, and whether the name is new.
    #[inline(always)]
    fn entry(&mut self, text: &[u8], name: Span) -> (&mut Option<Variable>, bool) {
        if let Some(packed) = name.packed(text) {
            let (slot, clause) = (slot(packed), self.clause);
            let new = self.slots[slot].clause != clause;
            if new {
                self.slots[slot] = Local { name: packed, clause, number: None };
            }
            if self.slots[slot].name == packed {
                return (&mut self.slots[slot].number, new);
            }
        }
        self.table_entry(text, name)
    }

    #[inline(never)]
    fn table_entry(&mut self, text: &[u8], name: Span) -> (&mut Option<Variable>, bool) {
        let hash = |name: Span| self.hasher.hash_one(name.of(text));
        let same = |(other, _): &(Span, _)| other.of(text) == name.of(text);
        let entry = self.table.entry(hash(name), same, |&(name, _)| hash(name));
        let new = matches!(entry, hashbrown::hash_table::Entry::Vacant(_));
        (&mut entry.or_insert((name, None)).into_mut().1, new)
    }
}

/// The symbols met lately. They may be of another signature, so each hit is checked by its hash.
#[derive(Debug)]
pub struct Symbols(Box<[Recent; 256]>);

#[derive(Clone, Copy, Debug, Default)]
struct Recent {
    name: u128,
    arity: u32,
    index: u32,
    hash: u64,
}

impl Default for Symbols {
    fn default() -> Self {
        Self(Box::new([Recent::default(); 256]))
    }
}

impl Symbols {
    /// The symbol of `signature` with this name and arity.
    #[inline(always)]
    pub fn intern(
        &mut self,
        text: &[u8],
        name: Span,
        arity: u32,
        signature: &mut Signature,
    ) -> Symbol {
        let Some(packed) = name.packed_wide(text) else {
            return intern(name.of(text), arity, signature);
        };
        let recent = &mut self.0[slot(packed as u64 ^ ((packed >> 64) as u64).rotate_left(5))];
        if (recent.name, recent.arity) == (packed, arity)
            && let Some(symbol) = signature.get(recent.index as usize)
            && signature.hash(symbol) == recent.hash
        {
            return symbol;
        }
        let symbol = intern(name.of(text), arity, signature);
        let (index, hash) = (symbol.index() as u32, signature.hash(symbol));
        *recent = Recent { name: packed, arity, index, hash };
        symbol
    }
}

#[inline(never)]
fn intern(name: &[u8], arity: u32, signature: &mut Signature) -> Symbol {
    signature.intern(&canonical(spelling(name)), arity as usize)
}
