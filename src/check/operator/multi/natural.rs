//! Several objectives with searched members, on their product: Pareto sets, disjunctions, ratios and searched coins.

use super::task::{MultiOutcome, MultiTask, infeasible};
use crate::budget::{Budget, Stop};
use crate::check::answer::{FrontPoint, NamedStrategy, Number, ParetoPoint};
use crate::check::context::{Checked, unless_stopped};
use crate::check::operator::answer::OperatorAnswer;
use crate::check::operator::witness::unconfirmed;
use crate::diagnostic::Diagnostic;
use crate::multi::{MultiQuery, SignedValue};
use crate::number::{Interval, Scalar};
use crate::search::{FeasibleLists, Sizes, TradeOffOutcome, TradeOffProblem, total_size};
use crate::strategy::Strategy;

/// The outcome of `task`. Its details, its witness, and the reason for any stop that the outcome survived go to
/// `answer`.
pub fn search<T>(task: &MultiTask, answer: &mut OperatorAnswer<T>) -> Checked<MultiOutcome> {
    let MultiTask { context, operator, coalition, objectives, .. } = *task;
    let (free, clauses, budget) = (&operator.form.free, operator.form.constraints(), &context.budget);
    let refusal = |message: &str, help: &str| Err(Diagnostic::error(message).at(operator.span).help(help).into());
    if operator.wants_set && coalition.searched.iter().any(|(member, _)| member.kind.randomised) {
        let help = "leave out `randomised`, or optimise one objective under bounds on the others with `multi(…)`";
        return refusal("the Pareto set of randomised rules is unsupported: it is no list of points", help);
    } else if clauses.iter().flatten().any(|bound| free.contains(&bound.index)) {
        let help = "join the objectives by `&`";
        return refusal("the Pareto set of a disjunction is unsupported for natural strategies", help);
    }
    let (members, mut sizes) = (coalition.search_space(&objectives.product, budget)?, coalition.sizes());
    let problem = TradeOffProblem::new(
        MultiQuery { objectives, clauses: &clauses, free, precision: task.precision(), budget },
        &members,
    );
    // These two options need sizes, which the lists that are found without a bound give.
    if sizes.is_unbounded() && context.is_reported && (context.settings.front || context.settings.smallest) {
        let outcome = problem.search(sizes);
        let largest = outcome.front.iter().map(|found| total_size(&found.lists)).max();
        sizes.total = largest.filter(|_| outcome.stop.is_none()).unwrap_or(sizes.total);
    }
    if context.is_reported {
        answer.details.observations = coalition.observations(context);
        let wants_front = context.settings.front && !operator.wants_set && free.len() == 1 && !sizes.is_unbounded();
        answer.details.best_by_size = wants_front.then(|| front(task, problem, sizes)).transpose()?;
    }
    let outcome = problem.search(sizes);
    answer.note_stop(outcome.stop.clone());
    if operator.wants_set {
        let mut set = operator.empty_set(context.model);
        for found in &outcome.front {
            let Some(strategies) = unless_stopped(confirm(task, found), &mut answer.stop)? else { break };
            let coordinate = |(value, &subquery): (&SignedValue, &usize)| {
                value.clone().oriented(operator.form.sides[subquery]).into()
            };
            set.points.push(ParetoPoint {
                at: found.scores.iter().zip(free).map(coordinate).collect(),
                strategies,
                plan: None,
            });
        }
        // This needs no deadline: the search keeps few points, and each took longer to confirm than this takes.
        set.remove_dominated(&Budget::default())?;
        return Ok(MultiOutcome::Set(set));
    }
    if let Some(best) = outcome.front.first().filter(|_| context.is_reported) {
        answer.details.strategies = confirm(task, best)?;
        answer.details.minimal = context.settings.smallest.then_some(outcome.is_minimal);
        task.describe_lists(&best.lists, &mut answer.details)?;
    }
    Ok(match &outcome.stop {
        Some(stop) if free.is_empty() => return Err(stop.clone().into()),
        None if free.is_empty() => MultiOutcome::Truth(!outcome.front.is_empty()),
        None if outcome.front.is_empty() => infeasible(context, &mut answer.details),
        _ => MultiOutcome::Number(optimum(task, &outcome)),
    })
}

/// What is proved of the best value of the one free subquery.
fn optimum(task: &MultiTask, outcome: &TradeOffOutcome) -> Number {
    let best = match outcome.front.first().map(|best| &best.scores[0]) {
        None if outcome.stop.is_none() => return Number::Nothing,
        Some(best) if task.context.settings.exact && outcome.stop.is_none() => best.clone(),
        best => {
            let least = best.map_or(f64::NEG_INFINITY, |best| best.bounds.lower);
            SignedValue::within(Interval::new(least, outcome.upper_scores[0].max(least)))
        }
    };
    let form = task.operator.form;
    best.oriented(form.sides[form.free[0]]).into()
}

/// The best value at each size bound. Each gets an equal share of the time, and one share is left for the main search.
fn front(task: &MultiTask, problem: TradeOffProblem, sizes: Sizes) -> Checked<Vec<FrontPoint>> {
    let (mut points, rising) = (Vec::new(), sizes.rising(problem.members));
    for (index, &(size, sizes)) in rising.iter().enumerate() {
        let budget = task.context.budget.share(1.0 / (rising.len() + 1 - index) as f64);
        let outcome =
            TradeOffProblem { query: MultiQuery { budget: &budget, ..problem.query }, ..problem }.search(sizes);
        let strategies = outcome.front.first().map_or(Ok(Vec::new()), |best| confirm(task, best))?;
        points.push(FrontPoint { size, value: optimum(task, &outcome), solved: outcome.stop.is_none(), strategies });
    }
    Ok(points)
}

/// What the declared members and the searched members' `lists` guarantee of the free subqueries, found without the
/// search. `None` if they miss one of the other subqueries.
fn evaluate(task: &MultiTask, lists: &[Strategy], precision: f64) -> Result<Option<Vec<SignedValue>>, Stop> {
    let (form, budget) = (task.operator.form, &task.context.overtime);
    let query = MultiQuery { objectives: task.base, clauses: &form.constraints(), free: &form.free, precision, budget };
    query.evaluate(&task.coalition.followers(lists))
}

/// The lists of `found` with their names. Fails unless they have the values that the search claims.
fn confirm(task: &MultiTask, found: &FeasibleLists) -> Checked<Vec<NamedStrategy>> {
    let agree = |(a, b): (&SignedValue, &SignedValue)| a.bounds.compare(&b.bounds).is_none_or(|order| order.is_eq());
    if !evaluate(task, &found.lists, task.precision())?
        .is_some_and(|values| values.iter().zip(&found.scores).all(agree))
    {
        return Err(unconfirmed(task.operator.span).into());
    }
    Ok(task.coalition.named(task.context.model, &found.lists))
}

/// Whether `lists`, which were found for another state, achieve the `outcome` of this task's state, if that is known.
pub fn serves(task: &MultiTask, lists: &[Strategy], outcome: &MultiOutcome) -> Result<Option<bool>, Stop> {
    let (form, precision) = (task.operator.form, task.context.settings.precision);
    Ok(match (evaluate(task, lists, precision)?, outcome) {
        (Some(values), MultiOutcome::Number(optimum)) => {
            optimum.is_attained_by(values[0].clone().oriented(form.sides[form.free[0]]).bounds, precision)
        }
        (values, _) => Some(values.is_some()),
    })
}
