//! Serves iProver's external-agent protocol: JSON over TCP, with iProver as the client.
//!
//! This follows the source of iProver's 2022 release. It has not met the real prover.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;

use anyhow::{Context, ensure};
use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::json;

use super::guide::{Guide, Id};
use super::queue::Queue;
use crate::daemon::CONNECTIONS;
use crate::daemon::protocol::FRAME_LIMIT;
use crate::syntax::{Event, Reader};

/// Greater distances from the conjecture, and negative ones, stand for none.
const FARTHEST: i64 = 1 << 20;

#[derive(Deserialize)]
struct Message {
    tag: String,
    #[serde(default)]
    clauses: Vec<Registration>,
    #[serde(default)]
    clause_ids: Vec<Id>,
    #[serde(default)]
    component_id: i64,
}

#[derive(Deserialize)]
struct Registration {
    clause_id: Id,
    clause: String,
    #[serde(default)]
    clause_features: Features,
}

#[derive(Default, Deserialize)]
struct Features {
    conj_dist: Option<i64>,
}

/// Serves each iProver of this user that connects to `listener`, with scores from the daemon at `socket`.
pub fn run(listener: &TcpListener, socket: &Path) -> anyhow::Result<()> {
    std::thread::scope(|scope| {
        let mut provers: Vec<std::thread::ScopedJoinHandle<()>> = Vec::new();
        for stream in listener.incoming().flatten() {
            provers.retain(|prover| !prover.is_finished());
            if provers.len() == CONNECTIONS {
                tracing::warn!(
                    "refused a prover: the bridge is at its limit of {CONNECTIONS} connections"
                );
                continue;
            }
            provers.push(scope.spawn(move || {
                if let Err(error) = admit(&stream).and_then(|()| serve(&stream, socket)) {
                    tracing::warn!(problem = ?format!("{error:#}"), "dropped a prover");
                }
            }));
        }
        Ok(())
    })
}

/// Any user can reach a loopback port, so the owner of the other end is looked up.
fn admit(stream: &TcpStream) -> anyhow::Result<()> {
    let port = |address: SocketAddr| format!(":{:04X}", address.port());
    let (theirs, ours) = (port(stream.peer_addr()?), port(stream.local_addr()?));
    let table = std::fs::read_to_string("/proc/net/tcp")?;
    let rows = table.lines().map(|row| Vec::from_iter(row.split_whitespace()));
    // Columns 1 and 2 are the two ends, and 7 is the owner.
    let mut rows = rows
        .filter(|row| row.len() > 7 && row[1].ends_with(&theirs) && row[2].ends_with(&ours))
        .peekable();
    let user = rustix::process::geteuid().as_raw().to_string();
    ensure!(rows.peek().is_some() && rows.all(|row| row[7] == user), "it is not this user's");
    Ok(stream.set_nodelay(true)?)
}

fn serve(mut stream: &TcpStream, socket: &Path) -> anyhow::Result<()> {
    let mut agent = Agent {
        guide: Guide::new(socket),
        registered: HashMap::new(),
        queues: HashMap::new(),
        answer: None,
    };
    let (mut input, mut text) = (BufReader::new(stream), Vec::new());
    loop {
        text.clear();
        let length = input.by_ref().take(FRAME_LIMIT as u64).read_until(0, &mut text)?;
        ensure!(length < FRAME_LIMIT, "a message is over the limit of {FRAME_LIMIT} bytes");
        let Some(message) = text.strip_suffix(b"\0").map(<[u8]>::trim_ascii) else { return Ok(()) };
        if message.is_empty() {
            continue;
        }
        if let Some(reply) =
            agent.take(serde_json::from_slice(message).context("a message is not iProver's")?)?
        {
            stream.write_all(reply.as_bytes())?;
        }
    }
}

struct Agent<'a> {
    guide: Guide<'a>,
    /// The clauses that have not been queued yet. Some never are, but are registered to tell the proof.
    registered: HashMap<Id, (String, usize)>,
    /// For each of iProver's components.
    queues: HashMap<i64, Queue>,
    /// To the last request. It is sent once iProver has offered to answer queries.
    answer: Option<serde_json::Value>,
}

impl Agent<'_> {
    fn take(
        &mut self,
        Message { tag, clauses, clause_ids, component_id }: Message,
    ) -> anyhow::Result<Option<String>> {
        match &*tag {
            "register_clauses" => {
                for registration in &clauses {
                    self.registered.insert(registration.clause_id, describe(registration));
                }
            }
            "passive_clauses" | "moved_from_active_to_passive" => {
                let numbers = self.numbers(&clause_ids)?;
                let queue = self.queues.entry(component_id).or_default();
                numbers.into_iter().for_each(|number| queue.insert(number));
            }
            "given_clause" | "simplified_clauses" => {
                for number in
                    Vec::from_iter(clause_ids.iter().filter_map(|&id| self.guide.find(id)))
                {
                    self.queues.entry(component_id).or_default().remove(number);
                    if tag == "given_clause" {
                        self.guide.set_selected(number, true);
                    }
                }
            }
            "scores_req" => {
                let numbers = self.numbers(&clause_ids)?;
                self.guide.score();
                // iProver selects the highest score first.
                let scores = Vec::from_iter(
                    numbers.into_iter().map(|number| -self.guide.clauses[number].score),
                );
                self.answer = Some(json!({"tag": "scores_res", "scores": scores}));
            }
            "given_clause_req" => {
                let picked = self.queues.entry(component_id).or_default().pick(&mut self.guide);
                let mut answer =
                    json!({"tag": "given_clause_res", "passive_is_empty": picked.is_none()});
                if let Some(number) = picked {
                    answer["given_clause"] = self.guide.clauses[number].id.into();
                }
                self.answer = Some(answer);
            }
            "server_queries_start" => {
                let replies =
                    [json!({"tag": "server_queries_end"})].into_iter().chain(self.answer.take());
                return Ok(Some(replies.map(|reply| format!("{reply}\n\0\n")).collect()));
            }
            "proof_out" => self.guide.report(clause_ids),
            _ => {}
        }
        Ok(None)
    }

    /// All that is registered before the first request counts as the problem.
    fn numbers(&mut self, ids: &[Id]) -> anyhow::Result<Vec<usize>> {
        let mut new = if self.guide.has_begun() {
            ids.to_vec()
        } else {
            self.registered.keys().copied().collect()
        };
        // Parents first.
        new.sort_unstable();
        for id in new {
            if let Some(description) = self.registered.remove(&id) {
                self.guide.number(id, || description);
            }
        }
        ids.iter()
            .map(|&id| {
                self.guide.find(id).with_context(|| format!("clause {id} is not registered"))
            })
            .collect()
    }
}

/// iProver tells descent from the goal beside the clause, and the daemon wants it as the role.
fn describe(Registration { clause, clause_features, .. }: &Registration) -> (String, usize) {
    let mut reader = Reader::of_message(clause.as_bytes());
    // What cannot be read goes as it is, and the daemon's complaint names it.
    let Some(Ok(Event::Statement(statement))) = reader.read() else {
        return (clause.clone(), clause.len());
    };
    let mut text = String::from_utf8_lossy(statement.text()).into_owned();
    let length = text.len() - statement.annotations().len();
    if clause_features.conj_dist.is_some_and(|distance| (0..FARTHEST).contains(&distance)) {
        text.replace_range(statement.role_span(), "negated_conjecture");
    }
    (text, length)
}
