//! What the user is told of each operator that no other one encloses.

use std::mem::take;
use std::time::Duration;

use super::{Checked, Checker, Details, Operator, Start};
use crate::budget::Budget;
use crate::diagnostic::Span;
use crate::game::{StateId, set_with};
use crate::objective::Objective;
use crate::program::{Formula, FormulaKind};

/// How many served states, and how many others, are named.
const NAMED_STATES: usize = 20;

/// A float bound on 0.95 is shown as 0.9499999999, so a guarantee is solved in rationals up to this size and time.
const EXACT_STATES: usize = 200;
const EXACT_STEPS: u32 = 100;
const EXACT_TIME: Duration = Duration::from_millis(250);

/// The time for making a guarantee exact, if that is cheap.
pub(super) fn exact_budget(objective: &Objective, budget: &Budget) -> Option<Budget> {
    let is_short = objective.goal.phases.iter().all(|phase| phase.steps <= EXACT_STEPS);
    (is_short && objective.game().state_count() <= EXACT_STATES).then(|| budget.within(Some(EXACT_TIME)))
}

impl Details {
    fn is_worth_showing(&self) -> bool {
        let has_witness = !self.strategies.is_empty() || !self.secured.is_empty() || self.plan.is_some();
        has_witness || self.ends.is_some() || self.front.is_some() || !self.gaps.is_empty()
    }
}

impl Checker<'_> {
    /// Evaluates `operator` in `states` by `work`, and files the details that it leaves. An operator is known by its
    /// address, since the instances of a quantifier share one span.
    pub(super) fn filed<O, T>(
        &mut self,
        operator: &O,
        span: Span,
        states: &[StateId],
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if self.nested {
            return work(self);
        }
        let (key, first) = (std::ptr::from_ref(operator).addr(), states[0]);
        let is_outermost = first == self.space.game.initial()[0] && *self.outermost.get_or_insert(key) == key;
        let earlier = (take(&mut self.lists), self.subject.take());
        let result = work(self);
        if !is_outermost {
            (self.lists, self.subject) = earlier;
        }
        // A second evaluation, in rationals, may be about fewer states.
        let (text, details) = (self.properties.text(span).spelling(span), take(&mut self.details));
        if self.operators.get(&key).is_none_or(|(own, _)| *own == states) {
            self.operators.insert(key, (states.to_vec(), Operator { text, details }));
        }
        result
    }

    /// Does `work` whose details the user is not to be shown.
    pub(super) fn unreported<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let nested = std::mem::replace(&mut self.nested, true);
        let result = work(self);
        self.nested = nested;
        result
    }

    /// Makes the outermost operator's details the property's. All operators are listed if that would lose or mislead.
    pub(super) fn gather(&mut self, formula: Option<&Formula>) -> Details {
        let outermost = self.outermost.and_then(|key| self.operators.get(&key));
        let outermost = outermost.map(|(_, own)| own.details.clone()).unwrap_or_default();
        let is_whole = formula.is_none_or(|own| matches!(own.kind, FormulaKind::Query(_)));
        self.operators.retain(|_, (_, own)| own.details.is_worth_showing());
        let has_others = self.operators.keys().any(|&key| Some(key) != self.outermost);
        if !has_others && (is_whole || outermost.ends.is_none()) {
            self.operators.clear();
        }
        Details {
            operators: take(&mut self.operators).into_values().map(|(_, own)| own).collect(),
            printed: take(&mut self.printed).into_values().flatten().collect(),
            notes: take(&mut self.notes).into_iter().collect(),
            trace: self.details.trace.take(),
            explanation: self.details.explanation.take(),
            ..outermost
        }
    }

    /// Whether a witness for the first of `states` could be taken to hold elsewhere.
    pub(super) fn has_other_starts(&self, states: &[StateId]) -> bool {
        self.space.game.initial().len() > 1 || states != self.space.game.initial()
    }

    /// `serves` says, as far as that is known, whether the witness for the first of `states` does as well in each.
    pub(super) fn start(&self, states: &[StateId], serves: &[Option<bool>]) -> Start {
        let initial = set_with(self.state_count(), self.space.game.initial().iter().copied());
        let [served, missed] = [true, false].map(|wanted| {
            let own = || states.iter().zip(serves).filter(|entry| *entry.1 == Some(wanted));
            (own().count(), own().take(NAMED_STATES).map(|(&state, _)| self.space.describe(state)).collect())
        });
        let are_initial = states.iter().all(|&state| initial[state as usize]);
        Start { state: self.space.describe(states[0]), are_initial, count: states.len(), served, missed }
    }
}
