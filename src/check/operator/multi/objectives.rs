//! Subqueries as objectives, each on a game of its own, before their product is built.

use crate::check::context::{Checked, Context};
use crate::check::operator::objective::{discount, objective, undiscounted};
use crate::check::operator::path_formula::PathFormula;
use crate::diagnostic::Diagnostic;
use crate::game::StateId;
use crate::multi::SingleObjective;
use crate::number::Rational;
use crate::objective::Objective;
use crate::program::{self, Quantity};
use crate::solve::{self, Side};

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
