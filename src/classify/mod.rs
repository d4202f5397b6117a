//! Term classification.
