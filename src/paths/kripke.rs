//! The Kripke structure on which path formulas are checked.

use crate::budget::Budget;
use crate::game::{Graph, StateSet};

/// A graph, and the states in which each atomic proposition holds.
pub struct Kripke<'a> {
    pub graph: &'a Graph,
    pub atoms: &'a [StateSet],
    pub budget: &'a Budget,
}
