//! Boosted sums of trees.
