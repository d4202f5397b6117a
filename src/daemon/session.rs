//! One search as a client presents it. Both dialects and `score` go through here, so their scores agree.

use std::sync::Arc;

use anyhow::{bail, ensure};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::logic::compact::{Batch, Decoder};
use crate::logic::{Derivation, Facts, Label, Mark, Proof, Search};
use crate::model::{Advice, Oracle, Scorer};
use crate::syntax::{self, ClauseBuilder, Event, Reader, Statement, canonical};

/// The most that one search may hold. E needs more memory than most machines have to reach them.
const MOST_SYMBOLS: usize = 4_000_000;
const MOST_TERMS: usize = 50_000_000;
const MOST_CLAUSES: usize = 50_000_000;

/// The terms of scored statements stay until they are this many, for later statements to share.
const SHARED_TERMS: usize = 1 << 13;

/// The clauses of a search so far, and their scorer.
pub struct Session {
    oracle: Arc<Oracle>,
    search: Search,
    /// `None` until the initial clauses are complete.
    scorer: Option<Scorer>,
    /// Whether clauses stay in `search` once they are scored.
    keep: bool,
    /// How many of the clauses in `search` are scored.
    scored: usize,
    decoder: Option<Decoder>,
    text: Option<Names>,
}

/// What reading TPTP adds.
struct Names {
    builder: ClauseBuilder,
    /// A clause's number, by the hash of its name.
    clauses: HashMap<u64, u32>,
    /// The bank as the initial clauses left it.
    mark: Mark,
}

impl Session {
    /// An empty search. Only one that is to `keep` its clauses can become a proof.
    pub fn new(oracle: Arc<Oracle>, keep: bool) -> Self {
        let (search, decoder) = Default::default();
        Self { oracle, search, scorer: None, keep, scored: 0, decoder, text: None }
    }

    /// Adds compact clauses.
    pub fn add_compact(&mut self, batch: &Batch) -> anyhow::Result<()> {
        ensure!(self.text.is_none(), "a search cannot mix TPTP and compact clauses");
        Ok(self.decoder.get_or_insert_default().decode(batch, &mut self.search, canonical)?)
    }

    /// Adds the clauses of whole TPTP statements.
    pub fn add_text(&mut self, text: &str) -> anyhow::Result<()> {
        ensure!(self.decoder.is_none(), "a search cannot mix TPTP and compact clauses");
        let mut reader = Reader::of_message(text.as_bytes());
        while let Some(event) = reader.read() {
            match event? {
                Event::Statement(statement) => drop(self.add_statement(&statement)?),
                Event::Include(include) => bail!(super::refuse(&include)),
                Event::BeginProblem | Event::EndProblem => {}
            }
            self.check_limits()?;
        }
        Ok(())
    }

    /// Adds the clause of a statement. False for a type declaration, which has none.
    pub fn add_statement(&mut self, statement: &Statement) -> Result<bool, syntax::Error> {
        if statement.is_type() {
            return Ok(false);
        }
        let search = &mut self.search;
        let names = self.text.get_or_insert_with(|| {
            search.bank.share();
            Names {
                builder: ClauseBuilder::default(),
                clauses: HashMap::new(),
                mark: search.bank.mark(),
            }
        });
        let clause = names.builder.build(statement, &mut search.bank)?;
        let key = |name: &str| xxh3_64(canonical(name).as_bytes());
        // Without the problem no map looks at derivations, so names need not be kept.
        let derivation = match (&self.scorer, search.initial) {
            (None, _) => Some(Derivation::default()),
            (Some(_), 0) => None,
            (Some(_), _) => statement.origin().map(|origin| {
                origin.resolve(search, |name| names.clauses.get(&key(name)).copied())
            }),
        };
        let number = search.push(clause, Facts { goal: statement.is_goal(), derivation });
        if self.scorer.is_none() || search.initial > 0 {
            names.clauses.insert(key(statement.name()), number);
        }
        Ok(true)
    }

    /// Whether the initial clauses are complete.
    pub fn has_begun(&self) -> bool {
        self.scorer.is_some()
    }

    /// Fails if a text has ended among the initial clauses.
    pub fn check_begun(&self) -> anyhow::Result<()> {
        ensure!(self.has_begun(), "`% begin problem` has no `% end problem`");
        Ok(())
    }

    /// Takes the clauses so far as the problem, and appends their `scores` if those are wanted.
    pub fn begin(&mut self, scores: Option<&mut Vec<f32>>) -> anyhow::Result<Advice> {
        self.check_limits()?;
        let search = &mut self.search;
        (search.initial, self.scored) = (search.len(), search.len());
        if let Some(names) = &mut self.text {
            names.mark = search.bank.mark();
        }
        let scorer = self.scorer.insert(Scorer::new(self.oracle.clone(), search));
        match scores {
            Some(scores) => scorer.score(search, 0..search.initial, scores),
            None => scorer.pass(search, 0..search.initial),
        }
        if !self.keep {
            search.forget(0);
        }
        Ok(scorer.advice())
    }

    /// Appends the scores of the clauses that have been added since the last call.
    pub fn score(&mut self, scores: &mut Vec<f32>) -> anyhow::Result<()> {
        self.check_limits()?;
        let Some(scorer) = &mut self.scorer else { bail!("no search has begun") };
        let search = &mut self.search;
        scorer.score(search, self.scored..search.len(), scores);
        if !self.keep {
            if search.initial == 0 && self.text.is_some() {
                search.truncate(0)
            } else {
                search.forget(self.scored)
            }
            if let Some(Names { mark, .. }) = &self.text
                && search.bank.len() > mark.terms() + SHARED_TERMS
            {
                search.bank.rewind(*mark);
                scorer.rewind(mark.terms());
            }
        }
        self.scored = search.len();
        Ok(())
    }

    /// Fails if the search has outgrown its bounds.
    pub fn check_limits(&self) -> anyhow::Result<()> {
        let search = &self.search;
        let sizes = [
            (search.bank.signature.len(), MOST_SYMBOLS, "symbols"),
            (search.bank.len(), MOST_TERMS, "terms"),
            (search.len(), MOST_CLAUSES, "clauses"),
        ];
        match sizes.into_iter().find(|(size, most, _)| size > most) {
            Some((_, most, what)) => {
                bail!("the search is over the limit of {most} {what}; begin a new one")
            }
            None => Ok(()),
        }
    }

    /// The search so far.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The proof in which these clauses were selected and used; `None` if clauses were not kept. The
    /// parents of a clause that was used were used too.
    pub fn into_proof(self, selected: &[u32], used: &[u32]) -> anyhow::Result<Option<Proof>> {
        let clauses = self.search.len();
        if !self.keep {
            return Ok(None);
        }
        if let Some(unknown) =
            selected.iter().chain(used).find(|&&number| number as usize >= clauses)
        {
            bail!(
                "the proof names clause {unknown}, but the search has only {clauses}, numbered from 0"
            );
        }
        if used.is_empty() {
            return Ok(None);
        }
        let mut labels = vec![Label::Unselected; clauses];
        selected.iter().for_each(|&number| labels[number as usize] = Label::Negative);
        used.iter().for_each(|&number| labels[number as usize] = Label::Positive);
        for number in (0..clauses).rev() {
            if labels[number] == Label::Positive {
                self.search.parents(number).for_each(|parent| labels[parent] = Label::Positive);
            }
        }
        Ok(Some(Proof { search: self.search, labels }))
    }
}
