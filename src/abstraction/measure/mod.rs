//! Abstractions whose cells are ordered.
