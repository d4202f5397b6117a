//! Answers a client in the framed dialect.

use std::io::{self, BufRead, Write};
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::protocol::{Clauses, Reply, Request, VERSION, read_frame, write_frame};
use super::{Host, Session};
use crate::model::{Advice, ProblemKey};

struct Conversation<'h> {
    host: &'h dyn Host,
    greeted: bool,
    session: Option<Session>,
    problem: Option<ProblemKey>,
    scores: Vec<f32>,
}

pub fn converse(
    mut input: impl BufRead,
    mut output: impl Write,
    host: &dyn Host,
) -> io::Result<()> {
    let mut conversation =
        Conversation { host, greeted: false, session: None, problem: None, scores: Vec::new() };
    let mut buffer = Vec::new();
    let problem = loop {
        let answered = read_frame(&mut input, |body| {
            conversation.answer(body).map(|reply| write_frame(&mut output, &mut buffer, &reply))
        });
        match answered {
            Ok(None) => return Ok(()),
            Ok(Some(Ok(written))) => written?,
            Ok(Some(Err(error))) => break format!("{error:#}"),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => break error.to_string(),
            Err(error) => return Err(error),
        }
    };
    write_frame(output, &mut buffer, &<Reply>::Error(problem.clone()))?;
    Err(io::Error::new(io::ErrorKind::InvalidData, problem))
}

impl Conversation<'_> {
    fn answer(&mut self, body: &[u8]) -> anyhow::Result<Reply<&[f32]>> {
        let since = Instant::now();
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(body);
        deserializer.set_max_depth(16);
        let request: Request = serde::Deserialize::deserialize(&mut deserializer)
            .context("the frame is no request")?;
        self.scores.clear();
        Ok(match request {
            Request::Hello { version } => {
                ensure!(
                    version == VERSION,
                    "the client speaks version {version}, and this daemon version {VERSION}"
                );
                self.greeted = true;
                Reply::Hello { version }
            }
            _ if !self.greeted => bail!("the first request must be a hello"),
            Request::Begin { clauses, problem } => {
                self.problem = problem.map(|name| ProblemKey(xxh3_64(name.as_bytes())));
                let session =
                    self.session.insert(Session::new(self.host.oracle(), self.host.learns()));
                add(session, &clauses)?;
                let Advice { share, cutoff } = session.begin(Some(&mut self.scores))?;
                self.host.scored(self.scores.len(), since);
                Reply::Begun { share, cutoff, scores: &self.scores[..] }
            }
            Request::Score(clauses) => {
                let session = self.session.as_mut().context("no search has begun")?;
                add(session, &clauses)?;
                session.score(&mut self.scores)?;
                self.host.scored(self.scores.len(), since);
                Reply::Scores(&self.scores[..])
            }
            Request::Proof { selected, used } => {
                let proof = self
                    .session
                    .take()
                    .context("no search has begun")?
                    .into_proof(&selected, &used)?;
                Reply::Stored(match proof.filter(|_| self.host.learns()) {
                    Some(proof) => self.host.learn(&proof, self.problem)?,
                    None => false,
                })
            }
            Request::Status => Reply::Status(self.host.status()?),
        })
    }
}

fn add(session: &mut Session, clauses: &Clauses) -> anyhow::Result<()> {
    match clauses {
        Clauses::Compact(batch) => session.add_compact(batch),
        Clauses::Tptp(text) => session.add_text(text),
    }
}
