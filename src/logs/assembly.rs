//! Puts the clauses that a format has found into a [`Proof`]. Formats hand them over as TPTP text.

use hashbrown::HashSet;

use super::variant::variant_key;
use super::{Initial, Log, Unusable};
use crate::logic::{Bank, Derivation, Facts, Label, Literal, Proof, Search};
use crate::syntax::{ClauseBuilder, Event, Reader, Statement};

/// How many negatives a proof keeps.
pub const NEGATIVES: usize = 20_000;
/// The most symbol and variable occurrences in the clauses of one proof.
const MAX_SIZE: u64 = 1 << 24;

/// Applies `look` to the statement that `text` starts with.
pub fn with_statement<T>(
    text: &[u8],
    look: impl FnOnce(&Statement) -> Result<T, Unusable>,
) -> Result<T, Unusable> {
    match Reader::new(text).read().transpose()? {
        Some(Event::Statement(statement)) => look(&statement),
        _ => Err(Unusable::Unreadable("a clause is missing from its line".into())),
    }
}

/// A proof in the making.
pub struct Assembly<'a> {
    /// The initial clauses that the user gave.
    problem: Initial<'a>,
    proof: Proof,
    builder: ClauseBuilder,
    size: u64,
    /// How many of the first symbols came from the user.
    given_symbols: usize,
    /// The variant keys of the steps added.
    steps: HashSet<u64>,
}

impl<'a> Assembly<'a> {
    /// `problem` is the initial clauses that the user gave, if any.
    pub fn new(problem: Initial<'a>) -> Self {
        let (proof, builder, steps) = Default::default();
        Self { problem, proof, builder, size: 0, given_symbols: 0, steps }
    }

    /// The clauses so far.
    pub fn search(&self) -> &Search {
        &self.proof.search
    }

    /// Begins with the user's initial clauses, for a log that lacks its own.
    pub fn begin_with_problem(&mut self) -> Result<(), Unusable> {
        let mut reader = Reader::new((self.problem)()?);
        let blame = |error| Unusable::Unreadable(format!("the problem's clauses: {error}"));
        while let Some(event) = reader.read() {
            if let Event::Statement(statement) = event.map_err(blame)?
                && !statement.is_type()
            {
                let clause = self.builder.build(&statement, &mut self.proof.search.bank);
                let clause = clause.map_err(blame)?.to_vec();
                self.push(&clause, &statement, Label::Context, Some(Derivation::default()))?;
            }
        }
        self.end_initial();
        self.given_symbols = self.search().bank.signature.len();
        Ok(())
    }

    /// Declares the clauses so far to be the initial ones.
    pub fn end_initial(&mut self) {
        self.proof.search.initial = self.proof.search.len();
    }

    /// Adds the clause that `text` states, and returns its number.
    pub fn add(
        &mut self,
        text: &[u8],
        label: Label,
        derivation: Option<Derivation>,
    ) -> Result<u32, Unusable> {
        with_statement(text, |statement| {
            let clause = self.builder.build(statement, &mut self.proof.search.bank)?.to_vec();
            self.push(&clause, statement, label, derivation)
        })
    }

    /// Adds a step of a refutation as a positive, unless a variant is there already. Tells whether
    /// the step is a clause that a prover could have selected.
    pub fn add_step(&mut self, text: &[u8]) -> Result<bool, Unusable> {
        with_statement(text, |statement| {
            let bank = &mut self.proof.search.bank;
            let Ok(clause) = self.builder.build(statement, bank) else { return Ok(false) };
            let clause: Vec<_> = clause.iter().filter(|l| !is_marker(bank, l)).copied().collect();
            let selectable = !clause.is_empty() && statement.role() != "conjecture";
            if selectable && self.steps.insert(variant_key(bank, &clause)) {
                self.push(&clause, statement, Label::Positive, None)?;
            }
            Ok(selectable)
        })
    }

    /// Whether the clause that `text` states is a variant of a [step](Self::add_step).
    pub fn has_step(&mut self, text: &[u8]) -> Result<bool, Unusable> {
        with_statement(text, |statement| {
            let bank = &mut Bank::default();
            let clause = self.builder.build(statement, bank)?;
            Ok(self.steps.contains(&variant_key(bank, clause)))
        })
    }

    fn push(
        &mut self,
        clause: &[Literal],
        statement: &Statement,
        label: Label,
        derivation: Option<Derivation>,
    ) -> Result<u32, Unusable> {
        self.size += 1 + u64::from(self.search().bank.clause_size(clause));
        if self.size > MAX_SIZE {
            return Err(Unusable::TooLarge("the size of the examples"));
        }
        self.proof.labels.push(label);
        Ok(self.proof.search.push(clause, Facts { goal: statement.is_goal(), derivation }))
    }

    /// The log, with the counts as they were read.
    pub fn finish(mut self, positives: usize, negatives: usize) -> Log {
        if self.problem_is_foreign() {
            self.proof.search.initial = 0;
        }
        Log { proof: self.proof, positives, negatives, identity: None }
    }

    /// Whether E clausified the user's problem and another prover the log's, or the other way round.
    /// The log's Skolem symbols would then all seem to occur nowhere in the input.
    fn problem_is_foreign(&self) -> bool {
        let signature = &self.search().bank.signature;
        let by_e = |symbol| signature.name(symbol).starts_with('e');
        let mut skolems = signature.symbols().filter(|&symbol| signature.is_introduced(symbol));
        let given = skolems.next().filter(|first| first.index() < self.given_symbols);
        given.is_some_and(|given| skolems.any(|other| by_e(other) != by_e(given)))
    }
}

/// Whether the literal is `$true`, or an assumption of Vampire's AVATAR such as `spl4_26`.
fn is_marker(bank: &Bank, literal: &Literal) -> bool {
    let signature = &bank.signature;
    bank.symbol(literal.left).filter(|_| literal.right.is_none()).is_some_and(|symbol| {
        let name = signature.name(symbol);
        name == "$true" || (name.starts_with("spl") && signature.is_introduced(symbol))
    })
}
