//! What the engines for one objective are given, and what they fill in.

use super::constraints::Constraints;
use crate::budget::Budget;
use crate::check::answer::Number;
use crate::check::cases::Cases;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::diagnostic::Span;
use crate::game::StateId;
use crate::objective::Objective;
use crate::search::{Accuracy, SearchProblem, SearchedMember};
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
    /// If the lists must serve several cases. Both objectives then have one root, in which the opponents pick one.
    pub cases: Option<&'a Cases<'a>>,
    /// If the lists must also meet bounds on other objectives. There is then one state, and no cases.
    pub constraints: Option<&'a Constraints<'a>>,
    pub span: Span,
}

impl<'a> Task<'a> {
    /// A task on `base` itself, without cases or constraints.
    pub fn new(
        context: &'a Context<'a>,
        coalition: &'a ResolvedCoalition,
        states: &'a [StateId],
        (side, threshold): (Side, Option<&'a Threshold>),
        base: &'a Objective<'a>,
        span: Span,
    ) -> Self {
        Task {
            context,
            coalition,
            states,
            side,
            threshold,
            base,
            objective: base,
            cases: None,
            constraints: None,
            span,
        }
    }

    /// The objective whose plays say which classes matter to a search.
    pub fn plays(&self) -> &'a Objective<'a> {
        self.constraints.map_or(self.objective, |own| &own.plays)
    }

    /// The problem of finding lists for `members`, whose modes it does not hold yet.
    pub fn problem(&self, members: &'a [SearchedMember], budget: &'a Budget) -> SearchProblem<'a> {
        SearchProblem {
            constraints: self.constraints.map_or(&[], |own| &own.left),
            joint_refutation: self.constraints.and_then(|own| own.joint_refutation.as_deref()),
            ..SearchProblem::new(self.objective, self.side, members, budget)
        }
    }

    /// How precisely the user wants a value.
    pub fn accuracy(&self) -> Accuracy {
        Accuracy { precision: self.context.settings.precision / 4.0, exact: self.context.settings.exact }
    }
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

impl QueryValues {
    /// What is known in the state at `index`, by itself.
    pub fn at(&self, index: usize) -> QueryValues {
        QueryValues {
            values: Vec::from_iter(self.values.get(index).cloned()),
            cooperative: Vec::from_iter(self.cooperative.get(index).cloned()),
            verdicts: Vec::from_iter(self.verdicts.get(index).copied()),
        }
    }

    /// Gives the state at `index` the results of the `one` state.
    pub fn set(&mut self, index: usize, one: &QueryValues) {
        one.values.iter().for_each(|own| self.values[index] = own.clone());
        one.cooperative.iter().for_each(|own| self.cooperative[index] = own.clone());
        one.verdicts.iter().for_each(|&own| self.verdicts[index] = own);
    }
}
