//! What is read off single subqueries: their reward structures, and their names in a report.

use crate::check::answer::Number;
use crate::program::{ExprValue, Measure, Model, Multi, Quantity, Question, RewardObjective, Subquery};

/// The indices of the subqueries that ask for a value.
pub fn questions(multi: &Multi) -> Vec<usize> {
    (0..multi.subqueries.len())
        .filter(|&index| !matches!(multi.subqueries[index].question, Question::Threshold(..)))
        .collect()
}

/// The reward structures that a subquery reads.
pub fn structures(subquery: &Subquery) -> Vec<usize> {
    match subquery.quantity {
        Quantity::Single(Measure::Reward { structure, .. } | Measure::RewardBounded { structure, .. }) => {
            vec![structure]
        }
        Quantity::Single(_) => Vec::new(),
        Quantity::Ratio { numerator, denominator } => vec![numerator, denominator],
        Quantity::AlmostSure { numerator, denominator } => [numerator].into_iter().chain(denominator).collect(),
    }
}

/// The subquery with `bound` in place of its own question, as in `R{"fuel"}<=3 [ C ]`.
pub fn label(model: &Model, subquery: &Subquery, bound: &str) -> String {
    let name = |structure: usize| match &model.rewards[structure].name {
        Some(name) => format!("{{\"{name}\"}}"),
        None => format!("{{{}}}", structure + 1),
    };
    let names = structures(subquery).into_iter().map(name).collect::<Vec<_>>().join("/");
    let operand = subquery
        .text
        .split_once('[')
        .and_then(|(_, rest)| rest.rsplit_once(']'))
        .map_or("", |(operand, _)| operand.trim());
    match subquery.quantity {
        Quantity::AlmostSure { .. } => format!("P>=1 [ R(path){names}{bound} [ S ] ]"),
        Quantity::Single(Measure::Probability(_) | Measure::RewardBounded { .. }) => format!("P{bound} [ {operand} ]"),
        Quantity::Single(Measure::Sure(_)) => unreachable!("`A` is never one of several objectives"),
        Quantity::Single(Measure::Steps(_)) => format!("T{bound} [ {operand} ]"),
        // The factor may have stood in the braces, which are written anew.
        Quantity::Single(Measure::Reward { objective: RewardObjective::Discounted(ref factor), .. }) => {
            format!("R{names}{bound} [ Cdiscount={} ]", Number::Known(ExprValue::Real(factor.clone())))
        }
        Quantity::Single(Measure::SteadyState(_)) => format!("S{bound} [ {operand} ]"),
        _ => format!("R{names}{bound} [ {operand} ]"),
    }
}
