//! The answers of the operators that no other operator encloses, kept for the user.

use indexmap::IndexMap;

use crate::check::answer::{AnsweredQuery, Details, OperatorDetails};
use crate::game::StateId;

/// An operator is known by its address, since the instances of a quantifier share one span.
#[derive(Default)]
pub struct ReportedOperators {
    /// Each with the states that it was evaluated in.
    operators: IndexMap<usize, (Vec<StateId>, OperatorDetails)>,
    /// The first of them that was evaluated in the first initial state. Its details are the property's.
    main: Option<usize>,
    /// That operator, if it is a `P`, `R` or `S` with one objective.
    pub main_query: Option<AnsweredQuery>,
}

fn is_worth_showing(details: &Details) -> bool {
    let has_witness =
        !details.strategies.is_empty() || !details.objective_guarantees.is_empty() || details.plan.is_some();
    has_witness
        || !details.payoffs.is_empty()
        || details.worst.is_some()
        || details.opponent_range.is_some()
        || details.best_by_size.is_some()
        || !details.gaps.is_empty()
}

impl ReportedOperators {
    /// Adds the operator at `address`, which was evaluated in `states`. `start` is the first initial state.
    pub(super) fn add(
        &mut self,
        address: usize,
        states: &[StateId],
        start: StateId,
        operator: OperatorDetails,
        query: Option<AnsweredQuery>,
    ) {
        if states[0] == start && *self.main.get_or_insert(address) == address {
            self.main_query = query;
        }
        // A second evaluation, in rationals, replaces the first unless it is about fewer states.
        if self.operators.get(&address).is_none_or(|(own, _)| own == states) {
            self.operators.insert(address, (states.to_vec(), operator));
        }
    }

    /// The details of the main operator. They list all operators if they would otherwise lose a witness, or if the ends
    /// of the main one could be taken for those of a property that `is_one_operator` says is more than that.
    pub fn into_details(mut self, is_one_operator: bool) -> Details {
        let main = self.main.and_then(|address| self.operators.get(&address));
        let main = main.map(|(_, own)| own.details.clone()).unwrap_or_default();
        self.operators.retain(|_, (_, own)| is_worth_showing(&own.details));
        let has_others = self.operators.keys().any(|&address| Some(address) != self.main);
        if !has_others && (is_one_operator || main.opponent_range.is_none()) {
            return main;
        }
        Details { operators: self.operators.into_values().map(|(_, own)| own).collect(), ..main }
    }
}
