//! Equilibrium queries. `task` is what both engines are given: one for `unrestricted` strategies, and one for `natural`
//! ones.

pub mod natural;
mod task;
pub mod unrestricted;

pub use task::EquilibriumTask;

use super::answer::{OperatorAnswer, has_other_starts, witness_start};
use super::task::QueryValues;
use crate::check::answer::Number;
use crate::check::context::unless_stopped;
use crate::diagnostic::Diagnostic;
use crate::game::StateId;
use crate::number::Interval;
use crate::program::Concept;

/// Answers `task` in each of `states`: with verdicts if it has a threshold, and else with values.
pub fn query(task: &EquilibriumTask, states: &[StateId]) -> Result<OperatorAnswer<QueryValues>, Diagnostic> {
    let (values, verdicts) = (vec![Number::Within(Interval::ANY); states.len()], vec![None; states.len()]);
    let mut answer = OperatorAnswer::new(QueryValues { values, cooperative: Vec::new(), verdicts });
    let solved = match &task.written.concept {
        Concept::SubgamePerfect(selection) => unrestricted::solve(task, *selection, states, &mut answer),
        Concept::Natural { regret, .. } => natural::solve(task, regret, states, &mut answer),
    };
    unless_stopped(solved, &mut answer.stop)?;
    if !answer.details.payoffs.is_empty() && has_other_starts(&task.context, states) {
        answer.details.start = Some(witness_start(&task.context, states, &[]));
    }
    Ok(answer)
}
