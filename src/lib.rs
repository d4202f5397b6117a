//! Learned clause selection for saturating theorem provers.
//!
//! To ask a running daemon for scores and report proofs to it, use [`daemon::Client`]. To score in your own
//! process, without a socket, use a [`daemon::Session`]:
//!
//! ```
//! use std::sync::Arc;
//! use termspace::daemon::Session;
//! use termspace::model::{Model, Oracle};
//!
//! # let folder = tempfile::tempdir()?;
//! // An empty model, so the built-in maps answer.
//! let oracle = Oracle::new(Model::create(folder.path())?.snapshot()?, true);
//! let (mut session, mut scores) = (Session::new(Arc::new(oracle), false), Vec::new());
//!
//! session.add_text("cnf(goal, negated_conjecture, ~q(c)). cnf(rule, axiom, q(X) | ~p(X)).")?;
//! session.begin(None)?;
//! session.add_text("cnf(near, plain, ~p(c)). cnf(far, plain, r(f(f(f(X))), g(Y)) | s(Z) | ~t(g(g(Z)))).")?;
//! session.score(&mut scores)?;
//!
//! // Lower is selected sooner.
//! assert!(scores[0] < scores[1]);
//! # anyhow::Ok(())
//! ```
//!
//! [`logs::read`] turns a prover's log into a proof, [`model::Store`] keeps proofs, and [`model::Model::refit`] fits
//! the maps to them. [`syntax`] is a TPTP parser.

pub mod abstraction;
pub mod bridge;
pub mod classify;
pub mod clock;
pub mod commands;
pub mod daemon;
mod files;
pub mod logic;
pub mod logs;
pub mod map;
pub mod model;
mod packed;
pub mod prover;
pub mod report;
pub mod syntax;
pub mod training;
