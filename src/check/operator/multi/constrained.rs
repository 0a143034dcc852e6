//! A conjunction, or one optimum under bounds, as a search for one objective under constraints. So it gets all the
//! searches that one objective has, and needs no product of all objectives.
//!
//! The *main* objective is the one whose optimum is asked for, and in a conjunction the first.

use std::sync::OnceLock;

use super::joint::CombinedObjectives;
use super::subqueries::label;
use super::task::{MultiOperator, MultiOutcome, infeasible};
use crate::budget::{Budget, Stop};
use crate::check::answer::{Details, Number};
use crate::check::context::Checked;
use crate::check::operator::answer::OperatorAnswer;
use crate::check::operator::constraints::Constraints;
use crate::check::operator::natural;
use crate::check::operator::objective::objective;
use crate::check::operator::query::{side_and_threshold, unanswered};
use crate::check::operator::task::Task;
use crate::check::operator::witness::{confirmed, serves};
use crate::diagnostic::Span;
use crate::game::{StateId, set_of};
use crate::multi::TurnBasedGame;
use crate::objective::Objective;
use crate::program::{Measure, Quantity, Query, Question, RewardObjective, Subquery};
use crate::search::{ObjectiveConstraint, Witness};
use crate::solve::{Comparison, Ends, Forever, Goal, Side};
use crate::strategy::Strategy;

/// The subqueries of an operator, each as a query of its own that asks what the coalition wants of it.
pub struct SeparateQueries {
    pub all: Vec<Query>,
    main: usize,
}

/// The part of an operator that keeps it from being one objective under bounds on others.
pub struct Inseparable {
    pub what: &'static str,
    pub span: Span,
}

impl SeparateQueries {
    pub fn of(operator: MultiOperator) -> Result<Self, Inseparable> {
        let MultiOperator { written, span, form, wants_set } = operator;
        if wants_set || form.free.len() > 1 {
            return Err(Inseparable { what: "a Pareto set", span });
        } else if form.clauses.iter().any(|clause| clause.len() != 1) {
            return Err(Inseparable { what: "a disjunction", span });
        }
        let query = |(index, subquery): (usize, &Subquery)| {
            let measure = match &subquery.quantity {
                Quantity::Single(Measure::Reward { objective: RewardObjective::IfReached(_), .. }) => {
                    Err("`F0` among several objectives")
                }
                Quantity::Single(measure) => Ok(measure.clone()),
                _ => Err("a ratio or `R(path)`"),
            };
            let measure = measure.map_err(|what| Inseparable { what, span: subquery.span })?;
            let question = form.clauses.iter().flatten().find(|own| own.index == index).map(|own| {
                let comparison = match (form.sides[index], own.strict) {
                    (Side::Max, true) => Comparison::Greater,
                    (Side::Max, false) => Comparison::AtLeast,
                    (Side::Min, true) => Comparison::Less,
                    (Side::Min, false) => Comparison::AtMost,
                };
                Question::Threshold(comparison, own.threshold.clone())
            });
            let question = question.unwrap_or_else(|| subquery.question.clone());
            Ok(Query { coalition: written.coalition.clone(), measure, question, rounded: None })
        };
        let all = written.subqueries.iter().enumerate().map(query).collect::<Result<_, _>>()?;
        Ok(SeparateQueries { all, main: form.free.first().copied().unwrap_or(0) })
    }

    pub fn main(&self) -> &Query {
        &self.all[self.main]
    }

    fn objective<'q>(&self, joint: CombinedObjectives<'q>, index: usize) -> Checked<Objective<'q>> {
        let (path, span) = (
            joint.paths[index].as_ref().expect("a measure has an operand"),
            joint.operator.written.subqueries[index].span,
        );
        objective(joint.context, &self.all[index].measure, (&path.ltl, &path.decided()?), &[joint.state], span)
    }

    /// The constraints of a search for the `main` objective.
    pub fn constraints<'q>(&self, joint: CombinedObjectives<'q>, main: &Objective) -> Checked<Constraints<'q>> {
        let CombinedObjectives { context, operator, coalition, state, .. } = joint;
        let constraint = |index: usize| {
            let threshold = side_and_threshold(&self.all[index]).1.expect("only the main objective is free");
            Ok(ObjectiveConstraint { objective: self.objective(joint, index)?, threshold })
        };
        let others = (0..self.all.len()).filter(|&index| index != self.main);
        let base = others.map(constraint).collect::<Checked<Vec<_>>>()?;
        let left = |objective: &Objective<'q>| {
            let applied = coalition.apply_declared(objective, &context.budget)?;
            Ok::<_, Stop>(applied.map_or_else(|| objective.clone(), |applied| applied.objective))
        };
        // The states of a product say more than those of the model, so only a goal on the model itself ends a play
        // here.
        let game = &context.space.game;
        let is_over = |state: usize| {
            let ends = |own: &Objective| std::ptr::eq(own.game(), game) && own.goal.ends_at(state as StateId);
            ends(main) && base.iter().all(|own| ends(&own.objective))
        };
        let ends = Ends { zero: set_of(game.state_count(), is_over), ..Ends::default() };
        let plays = left(&Objective::new(game, Goal::total(ends, Forever::Sum, None), &[state]))?;
        let players = Vec::from_iter(coalition.searched_players());
        let is_turn_based = TurnBasedGame::for_coalition(&plays, &players, &context.budget)?.is_some();
        // A front or a smallest witness takes many searches, and the answer is the same for all.
        let known = OnceLock::new();
        let refutes = move |budget: &Budget| *known.get_or_init(|| joint.is_unachievable(budget));
        Ok(Constraints {
            left: base.iter().map(|own| Ok(own.on(left(&own.objective)?))).collect::<Result<_, Stop>>()?,
            plays,
            base,
            labels: operator.written.subqueries.iter().map(|own| label(context.model, own, "")).collect(),
            main: self.main,
            joint_refutation: is_turn_based.then(|| Box::new(refutes) as _),
        })
    }

    /// The outcome in the state of `joint`. Its details and the reason for any stop that it survived go to `answer`. If
    /// it `names_start`, the second result says whether the witness of `answer` achieves that outcome, if that is
    /// known.
    pub fn search<T>(
        &self,
        joint: CombinedObjectives,
        names_start: bool,
        answer: &mut OperatorAnswer<T>,
    ) -> Checked<(MultiOutcome, Option<bool>)> {
        let CombinedObjectives { context, operator: MultiOperator { span, .. }, coalition, state, .. } = joint;
        let (base, (side, threshold)) = (&self.objective(joint, self.main)?, side_and_threshold(self.main()));
        let (applied, constraints) = (coalition.apply_declared(base, &context.budget)?, self.constraints(joint, base)?);
        let (objective, threshold) = (applied.as_ref().map_or(base, |own| &own.objective), threshold.as_ref());
        let (states, constraints) = (&[state], Some(&constraints));
        let task =
            &Task { objective, constraints, ..Task::new(context, coalition, states, (side, threshold), base, span) };
        let mut own = unanswered(self.main(), false, 1);
        let searched = natural::search(task, &mut own);
        let verdict = own.by_state.verdicts.pop();
        if context.is_reported {
            answer.details = reported(own.details, verdict);
        }
        searched?;
        let outcome = match (verdict, own.by_state.values.pop()) {
            (Some(Some(holds)), _) => MultiOutcome::Truth(holds),
            (_, Some(Number::Nothing)) => infeasible(context, &mut answer.details),
            (_, Some(optimum)) => MultiOutcome::Number(optimum),
            _ => return Err(own.stop.expect("only a stop leaves a threshold open").into()),
        };
        answer.note_stop(own.stop);
        let serves = (names_start && answer.has_witness()).then(|| achieves(task, answer.lists(), &outcome));
        Ok((outcome, serves.flatten()))
    }
}

/// What is shown of the `details` of the main objective, whose threshold has this `verdict` if it has one.
fn reported(details: Details, verdict: Option<Option<bool>>) -> Details {
    let Details { caveat, observations, holds_at_any_size, .. } = details.clone();
    match verdict {
        None => Details { start: None, ..details },
        // A conjunction has no one value, and lists that miss a part of it are no witness.
        Some(Some(true)) => Details { start: None, bounds: None, guarantee: None, ..details },
        Some(_) => Details { caveat, observations, holds_at_any_size, ..Details::default() },
    }
}

/// Whether `lists`, which were found for another state, achieve the `outcome` of `task`, if that is known.
fn achieves(task: &Task, lists: Vec<Strategy>, outcome: &MultiOutcome) -> Option<bool> {
    let optimum = if let MultiOutcome::Number(optimum) = outcome { std::slice::from_ref(optimum) } else { &[] };
    let evaluated = confirmed(task, &Witness::unsolved(lists), None, &task.context.overtime).ok()?;
    if evaluated.guarantees.misses_a_constraint {
        Some(false)
    } else {
        serves(task, &evaluated.lists, optimum).ok()?[0]
    }
}
