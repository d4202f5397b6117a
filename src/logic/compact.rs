//! Clauses as 32-bit words, each shared term stated once: how provers send them and the store keeps them.
//!
//! `docs/protocol.md` has the layout. Symbols, terms and clauses are each numbered from 0 across all the
//! batches of a search, and whatever is named must have come before.

use std::borrow::Cow;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Derivation, Facts, Literal, Rule, Search, Symbol, Term, Variable};

const VARIABLE: u32 = 1 << 31;
const NONE: u32 = u32::MAX;

/// New symbols, terms and clauses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch<'a> {
    /// Names and arities.
    #[serde(borrow)]
    pub symbols: Vec<(&'a str, u32)>,
    /// For each term, its symbol and its arguments.
    #[serde(borrow, with = "serde_bytes")]
    pub terms: Cow<'a, [u8]>,
    /// For each clause, seven words and then three for each literal.
    #[serde(borrow, with = "serde_bytes")]
    pub clauses: Cow<'a, [u8]>,
}

/// A batch that does not follow the layout.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    /// It stops too soon.
    #[error("compact clauses end inside a {0}")]
    Cut(&'static str),
    /// It names what has not come.
    #[error("compact clauses name {0} {1}, which is unknown")]
    Unknown(&'static str, u32),
}

/// Reads the batches of one search, whose terms must all come this way.
#[derive(Default)]
pub struct Decoder {
    symbols: Vec<Symbol>,
    arguments: Vec<Term>,
    literals: Vec<Literal>,
}

impl Decoder {
    /// Adds the batch to `search`. `canonical` respells the names of symbols.
    #[inline]
    pub fn decode(
        &mut self,
        batch: &Batch,
        search: &mut Search,
        canonical: fn(&str) -> Cow<str>,
    ) -> Result<(), Malformed> {
        let signature = &mut search.bank.signature;
        self.symbols.extend(
            batch
                .symbols
                .iter()
                .map(|&(name, arity)| signature.intern(&canonical(name), arity as usize)),
        );
        let term = |search: &Search, word: u32| match word & VARIABLE {
            0 => search.bank.get(word as usize).ok_or(Malformed::Unknown("term", word)),
            _ => Ok(Variable(word & !VARIABLE).into()),
        };
        let mut rest = &*batch.terms;
        while !rest.is_empty() {
            let [number] = take(&mut rest, "term")?;
            let &symbol =
                self.symbols.get(number as usize).ok_or(Malformed::Unknown("symbol", number))?;
            self.arguments.clear();
            for _ in 0..search.bank.signature.arity(symbol) {
                let [argument] = take(&mut rest, "term")?;
                self.arguments.push(term(search, argument)?);
            }
            search.bank.apply(symbol, &self.arguments);
        }
        let mut rest = &*batch.clauses;
        while !rest.is_empty() {
            let [literals, flags, depth, size, simplifications, first, second] =
                take(&mut rest, "clause")?;
            let parents = [first, second].map(|parent| (parent != NONE).then_some(parent));
            if let Some(&late) =
                parents.iter().flatten().find(|&&parent| parent as usize >= search.len())
            {
                return Err(Malformed::Unknown("parent", late));
            }
            let rule = |number: u32| {
                Rule::ALL.get(number as usize).ok_or(Malformed::Unknown("rule", number + 1))
            };
            let rule = (flags >> 1).checked_sub(1).map(rule).transpose()?;
            let derivation =
                rule.map(|&rule| Derivation { rule, depth, size, simplifications, parents });
            self.literals.clear();
            for _ in 0..literals {
                let [sign, left, right] = take(&mut rest, "clause")?;
                let right = if right == NONE { None } else { Some(term(search, right)?) };
                self.literals.push(Literal {
                    positive: sign != 0,
                    left: term(search, left)?,
                    right,
                });
            }
            search.push(&self.literals, Facts { goal: flags & 1 != 0, derivation });
        }
        Ok(())
    }
}

#[inline(always)]
fn take<const N: usize>(rest: &mut &[u8], inside: &'static str) -> Result<[u32; N], Malformed> {
    let bytes = rest.split_off(..4 * N).ok_or(Malformed::Cut(inside))?;
    Ok(std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word])))
}

/// One batch of the clauses numbered `kept`, in ascending order, with equal terms merged. Parents that
/// are not kept become unknown.
pub fn encode<'a>(search: &'a Search, kept: &[usize]) -> Batch<'a> {
    let bank = &search.bank;
    let needed = bank
        .closure(kept.iter().flat_map(|&number| search.clause(number)).flat_map(Literal::terms));
    let variables =
        needed.iter().filter_map(|&term| Some((term, term.as_variable()?.0 | VARIABLE)));
    let mut words: HashMap<Term, u32> = variables.collect();

    let (mut batch, mut symbols, mut shared) = (Batch::default(), HashMap::new(), HashMap::new());
    let put = |bytes: &mut Cow<[u8]>, words: &[u32]| {
        bytes.to_mut().extend(words.iter().flat_map(|word| word.to_le_bytes()))
    };
    for term in needed {
        let Some(symbol) = bank.symbol(term) else { break };
        let symbol = *symbols.entry(symbol).or_insert_with(|| {
            batch.symbols.push((bank.signature.name(symbol), bank.signature.arity(symbol) as u32));
            batch.symbols.len() as u32 - 1
        });
        let record: Vec<u32> = [symbol]
            .into_iter()
            .chain(bank.arguments(term).iter().map(|argument| words[argument]))
            .collect();
        let next = shared.len() as u32;
        let word = *shared.entry(record).or_insert_with_key(|record| {
            put(&mut batch.terms, record);
            next
        });
        words.insert(term, word);
    }
    for &number in kept {
        let (clause, Facts { goal, derivation }) = (search.clause(number), search.facts(number));
        let Derivation { depth, size, simplifications, parents, .. } =
            derivation.unwrap_or_default();
        let flags =
            u32::from(*goal) | derivation.map_or(0, |derivation| derivation.rule as u32 + 1) << 1;
        let renumbered = |parent: u32| {
            kept.binary_search(&(parent as usize)).ok().map(|position| position as u32)
        };
        let [first, second] = parents.map(|parent| parent.and_then(renumbered).unwrap_or(NONE));
        put(
            &mut batch.clauses,
            &[clause.len() as u32, flags, depth, size, simplifications, first, second],
        );
        for literal in clause {
            let right = literal.right.map_or(NONE, |right| words[&right]);
            put(&mut batch.clauses, &[literal.positive.into(), words[&literal.left], right]);
        }
    }
    batch
}
