//! Builds the product for each state that an operator is evaluated in, and picks the engine.

use super::task::{MultiOperator, MultiOutcome, MultiTask};
use super::{natural, unrestricted};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context, unless_stopped};
use crate::check::operator::answer::{OperatorAnswer, has_other_starts, witness_start};
use crate::check::operator::objective::{discount, objective, undiscounted};
use crate::check::operator::path_formula::PathFormula;
use crate::diagnostic::{Diagnostic, Span};
use crate::game::StateId;
use crate::multi::{MultiObjective, SingleObjective};
use crate::number::Rational;
use crate::objective::Objective;
use crate::program::{self, Quantity};
use crate::solve::{self, Side};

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
    let factor = common_discount(&operator.written.subqueries)?;
    let names_start = context.is_reported && has_other_starts(context, states);
    for (index, &state) in states.iter().enumerate() {
        let (context, budget) = (&context.reported_if(index == 0), &context.budget);
        let mut solve = || -> Checked<MultiOutcome> {
            budget.check()?;
            let subqueries = operator.written.subqueries.iter().zip(paths).zip(&operator.form.sides);
            let singles = subqueries
                .map(|((subquery, path), &side)| single_objective(context, subquery, path.as_ref(), side, &[state]));
            let base = MultiObjective::new(&context.space.game, state, &singles.collect::<Checked<Vec<_>>>()?, budget)?;
            let base = &match factor {
                Some(factor) => base.discounted(factor, budget)?,
                None => base,
            };
            let declared = coalition.followers(&[]);
            let induced = (!declared.is_empty()).then(|| base.induced_by(&declared, budget)).transpose()?;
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

/// The discount factor of all `subqueries`, if they have one. A discount ends the play for all objectives at once, so
/// they must agree on it.
pub fn common_discount(subqueries: &[program::Subquery]) -> Result<Option<&Rational>, Diagnostic> {
    let mut factors = subqueries.iter().map(|subquery| match &subquery.quantity {
        Quantity::Single(measure) => (discount(measure), subquery.span),
        _ => (None, subquery.span),
    });
    let first = factors.next().and_then(|(factor, _)| factor);
    let Some((_, span)) = factors.find(|&(factor, _)| factor != first) else { return Ok(first) };
    let error = Diagnostic::error("a discount is unsupported among objectives that have another, or none").at(span);
    Err(error.help("give all objectives the same discount factor"))
}

/// A discounted objective is left as a plain total, since the discount is put on the product of all.
pub fn single_objective<'a>(
    context: &Context<'a>,
    subquery: &program::Subquery,
    path: Option<&PathFormula>,
    side: Side,
    roots: &[StateId],
) -> Checked<SingleObjective<'a>> {
    let (numerator, denominator) = match &subquery.quantity {
        &Quantity::Ratio { numerator, denominator } => (numerator, Some(denominator)),
        &Quantity::AlmostSure { numerator, denominator } => (numerator, denominator),
        Quantity::Single(measure) => {
            let path = path.expect("a measure has an operand");
            let atoms = path.decided()?;
            if let program::Measure::Reward { objective: program::RewardObjective::IfReached(_), .. } = measure {
                let error = Diagnostic::error("`F0` is unsupported among several objectives").at(subquery.span);
                return Err(error.help("`F` and `Fc` are supported").into());
            }
            let build = if discount(measure).is_some() { undiscounted } else { objective };
            let objective = build(context, measure, (&path.ltl, &atoms), roots, subquery.span)?;
            return Ok(SingleObjective { objective, side, denominator: None, almost_sure: false });
        }
    };
    let rewards = |structure| context.space.step_rewards(structure, &context.budget);
    let denominator = denominator.map(rewards).transpose()?;
    if denominator.as_ref().is_some_and(|rewards| rewards.any_negative()) {
        return Err(Diagnostic::error("the denominator of a ratio cannot have negative rewards")
            .at(subquery.span)
            .into());
    }
    let mean = solve::Goal::long_run(Some(rewards(numerator)?));
    Ok(SingleObjective {
        objective: Objective::new(&context.space.game, mean, roots),
        side,
        denominator,
        almost_sure: context.almost_sure_ratios || matches!(subquery.quantity, Quantity::AlmostSure { .. }),
    })
}
