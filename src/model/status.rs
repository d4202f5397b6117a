//! What `status` tells of a model and of the daemon that serves it.

use serde::{Deserialize, Serialize};

use crate::logic::Evidence;
use crate::map::Rig;

/// The state of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Proofs in the store.
    pub proofs: u64,
    /// Their labelled clauses.
    pub examples: u64,
    /// The map that answers a query with full evidence.
    pub active: String,
    /// Why that one.
    #[serde(default)]
    pub reason: String,
    /// Every candidate.
    pub maps: Vec<MapStatus>,
    /// What the daemon is doing, if one was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<Activity>,
}

/// One candidate in a [`Status`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapStatus {
    /// Such as `top-2`, `trees-derivation` or `builtin-problem`.
    pub name: String,
    /// What a query must tell for the map to answer.
    pub needs: Evidence,
    /// Mapped cells, or the leaves of trees.
    pub cells: usize,
    /// Of its answers on the held-out problems.
    pub rig: Rig,
}

/// A daemon's work. Rates and latencies are those of the last minute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Since it started.
    pub uptime_seconds: u64,
    /// Clients that are connected.
    pub clients: u64,
    /// Clauses scored since it started.
    pub clauses: u64,
    /// Clauses scored.
    pub clauses_per_second: f64,
    /// Batches answered.
    pub batches_per_second: f64,
    /// The median time from having a batch to having its scores; 0 without any batch.
    pub median_microseconds: f64,
    /// The 99th percentile of that.
    pub p99_microseconds: f64,
}

/// Why `active` is the one of `maps` that answers.
pub fn reason(active: &str, maps: &[MapStatus]) -> String {
    let (winner, rivals): (Vec<_>, Vec<_>) = maps.iter().partition(|map| map.name == active);
    match (winner.first(), rivals.into_iter().max_by_key(|map| map.rig)) {
        (Some(winner), Some(rival)) if winner.rig > Rig::ZERO => format!(
            "it has the highest RIG on the held-out problems: {:.4}, and {} has {:.4}",
            winner.rig, rival.name, rival.rig
        ),
        _ => "no map has beaten chance on held-out problems yet".into(),
    }
}
