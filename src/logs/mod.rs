//! Prover logs.
