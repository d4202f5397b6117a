//! Bridges: clients of the daemon on behalf of provers that have no plugin, but a protocol of their own.
//!
//! A bridge that loses the daemon says so once, and answers its prover from then on without scores.

mod guide;
pub mod iprover;
mod queue;
pub mod vampire;
