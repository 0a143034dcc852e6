//! What the engines for one objective are given, and what they fill in.

use crate::check::answer::Number;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::diagnostic::Span;
use crate::game::StateId;
use crate::objective::Objective;
use crate::solve::{Side, Threshold};

/// A query under one labelling of its atoms.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub context: &'a Context<'a>,
    pub coalition: &'a ResolvedCoalition,
    /// The states of the model that the roots of the objectives stand for.
    pub states: &'a [StateId],
    /// Whether the coalition maximises or minimises.
    pub side: Side,
    pub threshold: Option<&'a Threshold>,
    /// The objective before any member's list is fixed.
    pub base: &'a Objective<'a>,
    /// The objective on the game that the declared members leave.
    pub objective: &'a Objective<'a>,
    pub span: Span,
}

/// Each list has an entry for each state, as far as it is known, or is empty if it is not wanted.
pub struct QueryValues {
    /// What the coalition can guarantee.
    pub values: Vec<Number>,
    /// The values if the opponents helped the declared strategies instead.
    pub cooperative: Vec<Number>,
    /// Whether the threshold is met.
    pub verdicts: Vec<Option<bool>>,
}
