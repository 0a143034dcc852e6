//! Picks the engine for each state that an operator is evaluated in.

use super::constrained::SeparateQueries;
use super::joint::CombinedObjectives;
use super::objectives::common_discount;
use super::task::{MultiOperator, MultiOutcome, MultiTask};
use super::{natural, unrestricted};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context, unless_stopped};
use crate::check::operator::answer::{OperatorAnswer, has_other_starts, witness_start};
use crate::check::operator::path_formula::PathFormula;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::StateId;

/// Refuses the coalitions that several objectives are not searched for.
pub fn admit(coalition: &ResolvedCoalition, span: Span) -> Result<(), Diagnostic> {
    let (what, help) = match coalition {
        _ if coalition.replying().is_some() => ("with a search after `against`", "declare the opponents' strategies"),
        _ if coalition.has_cases() => ("with `subjective`", "ask for one objective at a time"),
        _ if coalition.has_allies() => {
            ("for searched members beside unrestricted ones", "give each member a bound or a strategy")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("several objectives are unsupported {what}")).at(span).help(help))
}

/// Answers `operator` in each of `states`; `None` where a stop leaves it open. `paths` has the evaluated operand of
/// each subquery that is no ratio or almost-sure mean.
pub fn query(
    context: &Context,
    operator: MultiOperator,
    coalition: &ResolvedCoalition,
    paths: &[Option<PathFormula>],
    states: &[StateId],
) -> Result<OperatorAnswer<Vec<Option<MultiOutcome>>>, Diagnostic> {
    let (mut answer, mut serves) = (OperatorAnswer::new(Vec::new()), vec![None; states.len()]);
    common_discount(&operator.written.subqueries)?;
    // The probabilities of coins are searched either for one objective alone, or on the product.
    let has_coins = coalition.searched.iter().any(|(member, _)| member.kind.randomised);
    let separate = SeparateQueries::of(operator).ok().filter(|_| !coalition.searched.is_empty() && !has_coins);
    let names_start = context.is_reported && has_other_starts(context, states);
    for (index, &state) in states.iter().enumerate() {
        let (context, budget) = (&context.reported_if(index == 0), &context.budget);
        let mut solve = || -> Checked<MultiOutcome> {
            budget.check()?;
            let joint = CombinedObjectives { context, operator, coalition, paths, state };
            if let Some(separate) = &separate {
                let outcome;
                (outcome, serves[index]) = separate.search(joint, names_start, &mut answer)?;
                return Ok(outcome);
            }
            let (base, induced) = &joint.product(budget)?;
            let task = MultiTask { context, operator, coalition, base, objectives: induced.as_ref().unwrap_or(base) };
            if coalition.searched.is_empty() {
                return unrestricted::solve(&task, &mut answer);
            }
            let outcome = natural::search(&task, &mut answer)?;
            if names_start && answer.has_witness() {
                serves[index] = natural::serves(&task, &answer.lists(), &outcome).ok().flatten();
            }
            Ok(outcome)
        };
        let outcome = solve();
        answer.by_state.push(unless_stopped(outcome, &mut answer.stop)?);
    }
    if names_start && (answer.has_witness() || answer.details.plan.is_some()) {
        serves[0] = answer.by_state[0].as_ref().map(|_| true);
        answer.details.start = Some(witness_start(context, states, &serves));
    }
    Ok(answer)
}
