//! The settings of one solve: how precise it is to be, and how long it may iterate.

use crate::budget::Budget;

/// How hard to try with floats. Less effort gives wider bounds, and never wrong ones.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// The relative error that one Bellman step may add within a cyclic component.
    pub slack: f64,
    /// After this many sweeps over a cyclic component, its bounds are left as wide as they are.
    pub sweeps: usize,
    /// Whether graph analysis uses limit-sure winning, as the value requires, or only almost-sure winning. They differ
    /// in a concurrent game, where a probability of 1, or a reward of 0, may be a limit that no strategy attains.
    pub limit_sure: bool,
    /// Whether one Bellman step must confirm each bound, as for a certificate. Elimination is then left out, since its
    /// bounds hold each by itself.
    pub is_inductive: bool,
    pub budget: &'a Budget,
}

impl<'a> Effort<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Effort { slack: 1e-10, sweeps: 100_000, limit_sure: true, is_inductive: false, budget }
    }
}
