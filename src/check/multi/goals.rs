//! The claim of a query in conjunctive normal form, and the names of its goals.

use super::super::Checked;
use crate::diagnostic::Diagnostic;
use crate::multi::Requirement;
use crate::number::Rational;
use crate::program::{Aim, Goal, Measure, Model, Multi, Question};
use crate::solve::Side;
use crate::strategy::Condition;

const MAX_CLAUSES: usize = 4096;

/// A goal occurs once in a claim, so the coalition wants each either large or small.
pub struct Reading {
    /// By goal.
    pub sides: Vec<Side>,
    pub clauses: Vec<Vec<Requirement>>,
    /// The goals whose values are asked for, whatever their bounds.
    pub free: Vec<usize>,
}

/// Goals, and whether each is to hold or to fail.
type Literals = Vec<Vec<(usize, bool)>>;

fn normal_form(claim: &Condition, positive: bool) -> Option<Literals> {
    let operands = match claim {
        Condition::True => return Some(if positive { Vec::new() } else { vec![Vec::new()] }),
        Condition::Atom(goal) => return Some(vec![vec![(*goal, positive)]]),
        Condition::Not(operand) => return normal_form(operand, !positive),
        Condition::And(operands) | Condition::Or(operands) => operands,
    };
    let mut parts = operands.iter().map(|operand| normal_form(operand, positive));
    if matches!(claim, Condition::And(_)) == positive {
        return Some(parts.collect::<Option<Vec<_>>>()?.concat());
    }
    parts.try_fold(vec![Vec::new()], |left: Literals, right| {
        let right = right.filter(|right| left.len() * right.len() <= MAX_CLAUSES)?;
        Some(left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], b].concat())).collect())
    })
}

/// The goals that are no assumptions: all but those that are negated within a disjunction.
pub fn guarantees(multi: &Multi) -> Vec<usize> {
    let clauses = normal_form(&multi.claim, true).unwrap_or_default();
    let assumed = |goal: usize| clauses.iter().any(|clause| clause.len() > 1 && clause.contains(&(goal, false)));
    (0..multi.goals.len()).filter(|&goal| !assumed(goal)).collect()
}

impl Reading {
    pub fn of(multi: &Multi, free: Vec<usize>) -> Checked<Self> {
        let whole = multi.goals[0].span.to(multi.goals[multi.goals.len() - 1].span);
        let too_large = || {
            Diagnostic::error(format!("this combination has more than {MAX_CLAUSES} clauses in normal form")).at(whole)
        };
        let literals = normal_form(&multi.claim, true).ok_or_else(too_large)?;
        let side = |goal: &Goal| match goal.question {
            Question::Threshold(comparison, _) => comparison.side(),
            Question::Min => Side::Min,
            Question::Max | Question::Value => Side::Max,
        };
        let mut reading = Reading { sides: multi.goals.iter().map(side).collect(), clauses: Vec::new(), free };
        for clause in &literals {
            let mut requirements = Vec::new();
            for &(index, positive) in clause {
                let goal = &multi.goals[index];
                let Question::Threshold(comparison, bar) = &goal.question else {
                    unreachable!("a claim has only bounds")
                };
                if matches!(goal.aim, Aim::AlmostSure { .. }) && (!positive || clause.len() > 1) {
                    let error = Diagnostic::error("an almost-sure bound can be combined only by `&`").at(goal.span);
                    return Err(error
                        .help("without `P>=1 [ R(path) … ]` the bound is on the expected value, and combines freely")
                        .into());
                }
                reading.sides[index] = if positive { comparison.side() } else { comparison.side().other() };
                requirements.push(Requirement { index, bar: bar.clone(), strict: comparison.is_strict() == positive });
            }
            reading.clauses.push(requirements);
        }
        Ok(reading)
    }

    /// The clauses that are not just a bound on a free goal.
    pub fn constraints(&self) -> Vec<Vec<Requirement>> {
        let is_free = |clause: &&Vec<Requirement>| matches!(&clause[..], [only] if self.free.contains(&only.index));
        self.clauses.iter().filter(|clause| !is_free(clause)).cloned().collect()
    }

    /// Clauses in which every free goal occurs, with a bar that means nothing.
    pub fn with_free(&self) -> Vec<Vec<Requirement>> {
        let constraints = self.constraints();
        let alone = self.free.iter().filter(|&&index| !constraints.iter().flatten().any(|other| other.index == index));
        let alone: Vec<_> =
            alone.map(|&index| vec![Requirement { index, bar: Rational::ZERO, strict: false }]).collect();
        [alone, constraints].concat()
    }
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
