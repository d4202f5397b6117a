//! One search of a bridged prover, as the daemon gets to know it.

use std::path::Path;
use std::time::Duration;

use anyhow::{bail, ensure};
use hashbrown::HashMap;

use crate::daemon::Client;
use crate::daemon::protocol::{Clauses, Reply, Request};
use crate::model::Advice;

/// How long the daemon may take over one request before it counts as stalled.
const PATIENCE: Duration = Duration::from_secs(5);

/// The prover's number for a clause.
pub type Id = u64;

/// What is known of a clause.
#[derive(Clone, Copy)]
pub struct Known {
    pub id: Id,
    /// The length of its text, which grows with its size.
    pub length: usize,
    /// The daemon's. Without one, shorter clauses score lower.
    pub score: f32,
    selected: bool,
}

pub struct Guide<'a> {
    socket: &'a Path,
    /// `None` before the first batch, and once the daemon is lost.
    client: Option<Client>,
    begun: bool,
    pub advice: Advice,
    /// By the daemon's number.
    pub clauses: Vec<Known>,
    numbers: HashMap<Id, usize>,
    /// The text of the clauses from number `scored` on.
    batch: String,
    scored: usize,
}

impl<'a> Guide<'a> {
    pub fn new(socket: &'a Path) -> Self {
        let (client, clauses, numbers, batch) = Default::default();
        Self {
            socket,
            client,
            begun: false,
            advice: Advice::IGNORE,
            clauses,
            numbers,
            batch,
            scored: 0,
        }
    }

    /// The number of clause `id`. If it is new, `describe` gives its TPTP statement and the length of its literals.
    pub fn number(&mut self, id: Id, describe: impl FnOnce() -> (String, usize)) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            let (statement, length) = describe();
            self.batch += &statement;
            self.clauses.push(Known { id, length, score: length as f32, selected: false });
            self.clauses.len() - 1
        })
    }

    /// The number of clause `id`, if it has one.
    pub fn find(&self, id: Id) -> Option<usize> {
        self.numbers.get(&id).copied()
    }

    pub fn set_selected(&mut self, number: usize, selected: bool) {
        self.clauses[number].selected = selected;
    }

    pub fn has_begun(&self) -> bool {
        self.begun
    }

    /// Has the new clauses scored. The first batch is the initial clauses.
    pub fn score(&mut self) {
        if let Err(error) = self.exchange() {
            self.give_up(&error);
        }
        (self.scored, self.begun) = (self.clauses.len(), true);
        self.batch.clear();
    }

    fn exchange(&mut self) -> anyhow::Result<()> {
        let clauses = Clauses::Tptp(&self.batch);
        let reply = match &mut self.client {
            None if !self.begun => {
                let stream = Client::dial(self.socket)?;
                stream.set_read_timeout(Some(PATIENCE))?;
                stream.set_write_timeout(Some(PATIENCE))?;
                self.client
                    .insert(Client::over(stream)?)
                    .ask(&Request::Begin { clauses, problem: None })?
            }
            Some(client) if self.scored < self.clauses.len() => {
                client.ask(&Request::Score(clauses))?
            }
            _ => return Ok(()),
        };
        let scores = match reply {
            Reply::Begun { share, cutoff, scores } => {
                self.advice = Advice { share, cutoff };
                scores
            }
            Reply::Scores(scores) => scores,
            other => bail!("expected scores, got {other:?}"),
        };
        let new = &mut self.clauses[self.scored..];
        ensure!(scores.len() == new.len(), "{} clauses got {} scores", new.len(), scores.len());
        new.iter_mut().zip(scores).for_each(|(clause, score)| clause.score = score);
        Ok(())
    }

    fn give_up(&mut self, error: &anyhow::Error) {
        eprintln!("termspace: {error:#}; the prover carries on alone");
        (self.client, self.advice) = (None, Advice::IGNORE);
    }

    /// Reports the proof that consists of these clauses, and of others that were never queued.
    pub fn report(&mut self, proof: impl IntoIterator<Item = Id>) {
        self.score();
        let used = proof.into_iter().filter_map(|id| Some(self.find(id)? as u32)).collect();
        let selected = (0..).zip(&self.clauses).filter(|(_, clause)| clause.selected);
        let selected = selected.map(|(number, _)| number).collect();
        if let Some(Err(error)) = self.client.take().map(|mut client| client.report(selected, used))
        {
            self.give_up(&error);
        }
    }
}
