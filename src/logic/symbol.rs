//! Function and predicate symbols, interned for one search and freed with it.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::mix;

/// A name with an arity: its position in a [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// Symbols are numbered from 0 in the order in which they were interned.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
struct Entry {
    name: Box<str>,
    arity: u32,
    introduced: bool,
    hash: u64,
}

/// The symbols of a [`Bank`](super::Bank).
#[derive(Clone, Debug, Default)]
pub struct Signature {
    entries: Vec<Entry>,
    table: HashTable<Symbol>,
}

impl Signature {
    /// The symbol `name/arity`. `name` is TPTP text, with quotes only where it needs them.
    #[inline]
    pub fn intern(&mut self, name: &str, arity: usize) -> Symbol {
        let hash = xxh3_64_with_seed(name.as_bytes(), 0).wrapping_add(mix(0, arity as u64));
        let entries = &mut self.entries;
        let same = |symbol: &Symbol| {
            let entry = &entries[symbol.index()];
            entry.hash == hash && *entry.name == *name
        };
        if let Some(&symbol) = self.table.find(hash, same) {
            return symbol;
        }
        let symbol = Symbol(entries.len() as u32);
        entries.push(Entry {
            name: name.into(),
            arity: arity as u32,
            introduced: is_introduced(name),
            hash,
        });
        self.table.insert_unique(hash, symbol, |symbol| entries[symbol.index()].hash);
        symbol
    }

    /// How many symbols there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no symbols.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The symbol with this [index](Symbol::index).
    pub fn get(&self, index: usize) -> Option<Symbol> {
        (index < self.len()).then_some(Symbol(index as u32))
    }

    /// Every symbol, in order.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol> + use<> {
        (0..self.len() as u32).map(Symbol)
    }

    /// The symbol's TPTP text.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.entries[symbol.index()].name
    }

    /// How many arguments the symbol takes.
    pub fn arity(&self, symbol: Symbol) -> usize {
        self.entries[symbol.index()].arity as usize
    }

    /// Whether a prover made the symbol up, so that its number means nothing in another problem.
    pub fn is_introduced(&self, symbol: Symbol) -> bool {
        self.entries[symbol.index()].introduced
    }

    /// A hash of name and arity, the same in every signature.
    pub fn hash(&self, symbol: Symbol) -> u64 {
        self.entries[symbol.index()].hash
    }

    /// Like [`hash`](Self::hash), but all introduced symbols of one arity share a value.
    pub fn portable_hash(&self, symbol: Symbol) -> u64 {
        let entry = &self.entries[symbol.index()];
        if entry.introduced { mix(1, entry.arity.into()) } else { entry.hash }
    }
}

/// Skolem symbols and defined names, as E, Vampire, iProver and SPASS spell them.
fn is_introduced(name: &str) -> bool {
    ["esk", "epred", "sK", "sP", "sF", "spl", "skc", "skf", "SkP", "SkC"].iter().any(|prefix| {
        name.trim_matches('\'').strip_prefix(prefix).is_some_and(|number| {
            let number = number.strip_suffix("_iProver_split").unwrap_or(number);
            number.starts_with(|c: char| c.is_ascii_digit())
                && number.bytes().all(|b| b.is_ascii_digit() || b == b'_')
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_at_two_arities_is_two_symbols() {
        let mut signature = Signature::default();
        let unary = signature.intern("f", 1);

        assert_ne!(signature.intern("f", 2), unary);
        assert_eq!(signature.intern("f", 1), unary);
    }

    #[test]
    fn only_skolem_numbering_is_forgotten() {
        let mut signature = Signature::default();
        let mut hash = |name| {
            let symbol = signature.intern(name, 0);
            signature.portable_hash(symbol)
        };

        assert_eq!(hash("esk1_0"), hash("sK27"));
        assert_ne!(hash("eskimo"), hash("esk1_0"));
    }
}
