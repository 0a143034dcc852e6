//! Several objectives where no member is searched for: achievability, an optimum under bounds, or a Pareto set.

use super::plan::plan;
use super::task::{MultiOutcome, MultiTask, infeasible};
use crate::check::answer::{Number, ParetoPoint, ParetoSet};
use crate::check::context::Checked;
use crate::check::operator::answer::OperatorAnswer;
use crate::diagnostic::Diagnostic;
use crate::multi::{self, Achievability, Criterion, MultiObjective, ParetoVertex, TurnBasedGame, predicates};
use crate::number::Interval;
use crate::program::ExprValue;

/// The outcome of `task`. Its details, and the reason for any stop that the outcome survived, go to `answer`.
pub fn solve<T>(task: &MultiTask, answer: &mut OperatorAnswer<T>) -> Checked<MultiOutcome> {
    let MultiTask { context, operator, coalition, objectives, .. } = *task;
    if !coalition.unrestricted.is_empty() {
        let refusal = context.model.refuse_intervals("several objectives for unrestricted strategies are");
        refusal
            .map_err(|error| error.at(operator.span).help("search for natural ones, with `{size<=k}` after `>>`"))?;
    }
    let listed = match operator.form.free.is_empty() {
        true => objectives.with_corners_for(&operator.form.constraints(), &context.budget)?,
        false => objectives.with_corners(&context.budget)?,
    };
    let MultiObjective { product, criteria } = listed.as_ref().unwrap_or(objectives);
    let Some(game) = TurnBasedGame::for_coalition(product, &coalition.unrestricted, &context.budget)? else {
        let error =
            Diagnostic::error("several objectives are unsupported for unrestricted strategies in a concurrent game");
        return Err(error.at(operator.span).help("search for natural strategies, with `{size<=k}` after `>>`").into());
    };
    if context.is_reported && !coalition.declared.is_empty() {
        task.describe_lists(&[], &mut answer.details)?;
    }
    let free: Vec<&Criterion> = operator.form.free.iter().map(|&index| &criteria[index]).collect();
    let clauses = if operator.wants_set { operator.form.with_free() } else { operator.form.constraints() };
    let clauses = predicates(criteria, &clauses);
    let (outcome, witness, stop) = match free[..] {
        _ if operator.wants_set => {
            let found = multi::pareto(&game, &clauses, &free, task.precision())?;
            let is_exact = context.settings.exact && found.gap == 0.0;
            let number = |rational| match Interval::around(&rational) {
                near if !is_exact && near.is_within(1e-12) => Number::Within(near),
                _ => Number::Known(ExprValue::Real(rational)),
            };
            let point = |vertex: ParetoVertex| ParetoPoint {
                at: vertex.at.into_iter().map(number).collect(),
                strategies: Vec::new(),
                plan: vertex.witness.and_then(|witness| plan(task, &game, &witness)),
            };
            let (points, gap) =
                (found.vertices.into_iter().map(point).collect(), Some(found.gap).filter(|gap| gap.is_finite()));
            let set = ParetoSet { points, convex: found.convex, gap, ..operator.empty_set(context.model) };
            (MultiOutcome::Set(set), None, found.stop)
        }
        [] => match multi::achievability(&game, &clauses)? {
            Achievability::Achievable(witness) => (MultiOutcome::Truth(true), witness, None),
            Achievability::Unachievable(_) => (MultiOutcome::Truth(false), None, None),
        },
        [criterion, ..] => match multi::optimum(&game, criterion, &clauses, task.precision() / 4.0)? {
            Some(found) => (MultiOutcome::Number(found.value.into()), found.witness, found.stop),
            None => (infeasible(context, &mut answer.details), None, None),
        },
    };
    answer.note_stop(stop);
    if context.is_reported {
        answer.details.plan = witness.and_then(|witness| plan(task, &game, &witness));
    }
    Ok(outcome)
}
