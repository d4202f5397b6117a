//! TPTP syntax.
