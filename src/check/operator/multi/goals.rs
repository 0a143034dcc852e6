//! What is read off single goals: their reward structures, and their names in a report.

use crate::program::{Aim, Goal, Measure, Model, Multi, Question};

/// The indices of the goals that ask for a value.
pub fn questions(multi: &Multi) -> Vec<usize> {
    (0..multi.goals.len()).filter(|&index| !matches!(multi.goals[index].question, Question::Threshold(..))).collect()
}

/// The reward structures that a goal reads.
pub fn structures(goal: &Goal) -> Vec<usize> {
    match goal.aim {
        Aim::Single(Measure::Reward { structure, .. }) => vec![structure],
        Aim::Single(_) => Vec::new(),
        Aim::Ratio { numerator, denominator } => vec![numerator, denominator],
        Aim::AlmostSure { numerator, denominator } => [numerator].into_iter().chain(denominator).collect(),
    }
}

/// The goal with `bound` in place of its own question, as in `R{"fuel"}<=3 [ C ]`.
pub fn label(model: &Model, goal: &Goal, bound: &str) -> String {
    let name = |structure: usize| match &model.rewards[structure].name {
        Some(name) => format!("{{\"{name}\"}}"),
        None => format!("{{{}}}", structure + 1),
    };
    let names = structures(goal).into_iter().map(name).collect::<Vec<_>>().join("/");
    let operand =
        goal.text.split_once('[').and_then(|(_, rest)| rest.rsplit_once(']')).map_or("", |(operand, _)| operand.trim());
    match goal.aim {
        Aim::AlmostSure { .. } => format!("P>=1 [ R(path){names}{bound} [ S ] ]"),
        Aim::Single(Measure::Probability(_)) => format!("P{bound} [ {operand} ]"),
        Aim::Single(Measure::SteadyState(_)) => format!("S{bound} [ {operand} ]"),
        _ => format!("R{names}{bound} [ {operand} ]"),
    }
}
