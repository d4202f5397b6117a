//! What the initial clauses of a search contain, arranged for look-up.

use hashbrown::HashMap;

use super::key::{Keys, SYMBOL, TOP2, TOP3, WHOLE, Walker, step};
use super::table::Table;
use crate::logic::{Bank, Search, Symbol, Term};

/// Bits of a value in [`Problem::parts`]. A goal clause is an input clause too.
pub const IN_INPUT: u32 = 1;
pub const IN_GOAL: u32 = 2;
/// Above those: for a goal subterm its bit in a set of targets, for a clause its distance from the goal.
pub const DETAIL: u32 = 2;

/// The distance of whatever the goal does not reach.
pub const FAR: u8 = 9;

/// The key of `child` as argument `position` of `parent`.
#[inline(always)]
pub fn edge(parent: u32, position: usize, child: u32) -> u32 {
    step(parent.wrapping_add(position as u32), child)
}

/// The key of an atom with a sign.
#[inline(always)]
pub fn signed(atom: u32, positive: bool) -> u32 {
    step(7 + u32::from(positive), atom)
}

#[derive(Clone)]
pub struct SymbolUse {
    /// Initial clauses that have it.
    pub frequency: u32,
    /// A hash of their shapes, which tells most symbols apart without their names.
    pub profile: u32,
    /// Steps from the goal, each through a clause in which a symbol already reached is among the rarest
    /// (SInE; Hoder and Voronkov 2011).
    pub distance: u8,
    /// The targets with this symbol on top: the bit of each, and the bits of its arguments.
    pub targets: Vec<(u8, Vec<u8>)>,
}

static UNUSED: SymbolUse =
    SymbolUse { frequency: 0, profile: 0, distance: FAR, targets: Vec::new() };

/// The *targets* are the 63 smallest subterms of the goal. Each has a bit; bit 0 stands for a variable.
#[derive(Default)]
pub struct Problem {
    /// Subterms, tops, edges, literals and clauses.
    pub parts: Table,
    symbols: Vec<SymbolUse>,
    /// The size of each target, which never falls from bit to bit.
    pub target_sizes: Vec<u32>,
    /// The targets that are the atom or a side of a negative, and of a positive, goal literal.
    pub goal_sides: [u64; 2],
    pub clauses: u32,
    pub goal_clauses: u32,
    pub goal_size: u32,
    pub largest_goal: u32,
    pub mean_size: u32,
    pub units: u32,
}

impl Problem {
    pub fn new(search: &Search, initial: usize, keys: &Keys) -> Self {
        let bank = &search.bank;
        let mut problem =
            Self { symbols: vec![UNUSED.clone(); bank.signature.len()], ..Self::default() };
        let (mut parts, mut goal_terms) = (Vec::with_capacity(6 * bank.len()), Vec::new());
        let (mut symbols, mut contents, mut fingerprints) = (Vec::new(), Vec::new(), Vec::new());
        let (mut walker, mut total_size, mut places) =
            (Walker::new(bank), 0u64, vec![0; bank.len()]);
        for number in 0..initial {
            let (clause, goal) = (search.clause(number), search.facts(number).goal);
            let place = if goal { IN_INPUT | IN_GOAL } else { IN_INPUT };
            walker.walk(bank, clause, |term| {
                symbols.extend(bank.symbol(term));
                places[term.index().unwrap_or(0)] |= place;
            });
            symbols.sort_unstable();
            symbols.dedup();
            let [fingerprint, _, shape] = keys.clause(clause);
            fingerprints.push(fingerprint);
            for symbol in &symbols {
                let usage = &mut problem.symbols[symbol.index()];
                (usage.frequency, usage.profile) =
                    (usage.frequency + 1, usage.profile.wrapping_add(shape));
            }
            contents.extend(symbols.drain(..).map(|symbol| (number, symbol)));
            for literal in clause {
                parts.push((signed(keys.literal(literal).atom, literal.positive), place));
            }
            let size = bank.clause_size(clause);
            total_size += u64::from(size);
            problem.units += u32::from(clause.len() == 1);
            if goal {
                problem.goal_clauses += 1;
                problem.goal_size = problem.goal_size.saturating_add(size);
                problem.largest_goal = problem.largest_goal.max(size);
            }
        }
        for (term, place) in bank.terms_from(0).zip(places).filter(|&(_, place)| place != 0) {
            let exact = keys.term(term).exact;
            parts.extend([TOP2, TOP3, WHOLE].map(|top| (exact[top], place)));
            for (position, &argument) in bank.arguments(term).iter().enumerate() {
                parts.push((
                    edge(exact[SYMBOL], position, keys.term(argument).exact[SYMBOL]),
                    place,
                ));
            }
            goal_terms.extend((place & IN_GOAL != 0).then_some(term));
        }
        let bits = problem.aim_at(bank, keys, goal_terms);
        parts.extend(bits.iter().map(|(&key, &bit)| (key, u32::from(bit) << DETAIL)));
        let goals: Vec<usize> = (0..initial).filter(|&number| search.facts(number).goal).collect();
        for literal in goals.iter().flat_map(|&number| search.clause(number)) {
            for bit in literal.terms().filter_map(|term| bits.get(&keys.term(term).exact[WHOLE])) {
                problem.goal_sides[usize::from(literal.positive)] |= 1 << bit;
            }
        }
        let distances = problem.spread(&contents, initial, &goals);
        for (fingerprint, distance) in fingerprints.into_iter().zip(distances) {
            parts.push((fingerprint, IN_INPUT | u32::from(distance) << DETAIL));
        }
        Self {
            parts: Table::new(&parts),
            clauses: initial as u32,
            mean_size: (total_size / initial.max(1) as u64) as u32,
            ..problem
        }
    }

    #[inline(always)]
    pub fn symbol(&self, symbol: Symbol) -> &SymbolUse {
        self.symbols.get(symbol.index()).unwrap_or(&UNUSED)
    }

    /// Chooses the targets, and returns their bits by key.
    fn aim_at(&mut self, bank: &Bank, keys: &Keys, mut goal_terms: Vec<Term>) -> HashMap<u32, u8> {
        let key = |term: Term| keys.term(term).exact[WHOLE];
        let rank = |term: Term| (bank.size(term), keys.term(term).shape);
        goal_terms.sort_unstable_by_key(|&term| (rank(term), key(term)));
        goal_terms.dedup_by_key(|term| key(*term));
        // Terms that differ only in names are all in or all out.
        if let Some(first_out) = goal_terms.get(63).map(|&term| rank(term)) {
            goal_terms.retain(|&term| rank(term) < first_out);
        }
        let mut bits = HashMap::new();
        self.target_sizes.push(0);
        for (bit, term) in (1..).zip(goal_terms) {
            let Some(symbol) = bank.symbol(term) else { continue };
            let arguments = bank
                .arguments(term)
                .iter()
                .map(|&argument| bits.get(&key(argument)).map_or(0, |&bit| bit));
            self.symbols[symbol.index()].targets.push((bit, arguments.collect()));
            self.target_sizes.push(bank.size(term));
            bits.insert(key(term), bit);
        }
        bits
    }

    /// Sets the symbols' distances from the goal, and returns those of the clauses. `contents` has the symbols
    /// of one clause after another.
    fn spread(&mut self, contents: &[(usize, Symbol)], clauses: usize, goals: &[usize]) -> Vec<u8> {
        let mut triggers = Vec::with_capacity(contents.len());
        for clause in contents.chunk_by(|a, b| a.0 == b.0) {
            let frequency = |(_, symbol): &(_, Symbol)| self.symbols[symbol.index()].frequency;
            let rarest = clause.iter().map(frequency).min().unwrap_or(0);
            triggers.extend(clause.iter().filter(|pair| frequency(pair) * 2 <= rarest * 3));
        }
        let mut distances = vec![FAR; clauses];
        goals.iter().for_each(|&number| distances[number] = 0);
        for distance in 0..FAR {
            for &(number, symbol) in contents {
                let known = &mut self.symbols[symbol.index()].distance;
                *known = distances[number].min(*known);
            }
            let mut grew = false;
            for &(number, symbol) in &triggers {
                if distances[number] == FAR && self.symbols[symbol.index()].distance == distance {
                    (distances[number], grew) = (distance + 1, true);
                }
            }
            if !grew {
                break;
            }
        }
        distances
    }
}
