//! What lists of rules guarantee against the opponents' best reply.

use std::time::Duration;

use super::{Applied, Follower, apply};
use crate::budget::{Budget, Stop};
use crate::game::PlayerId;
use crate::number::{Interval, Scalar};
use crate::objective::Objective;
use crate::solve::{self, Effort, Side, Solution, Threshold, Value};

/// Float bounds would show a guarantee of 0.95 as 0.9499999999, so small games are solved again in rationals, within
/// these limits.
const EXACT_STATES: usize = 200;
const EXACT_STEPS: u32 = 100;
const EXACT_TIME: Duration = Duration::from_millis(250);

/// The time for making a guarantee exact, or `None` if `objective` is too large for that to be cheap.
pub fn exact_budget(objective: &Objective, budget: &Budget) -> Option<Budget> {
    let is_short = objective.goal.phases.iter().all(|phase| phase.steps <= EXACT_STEPS);
    (is_short && objective.game().state_count() <= EXACT_STATES).then(|| budget.within(Some(EXACT_TIME)))
}

/// Bounds on the value at the first root for a coalition, on `side`, of `followers` and `unrestricted` players.
pub fn guarantee(
    objective: &Objective,
    followers: &[Follower],
    unrestricted: &[PlayerId],
    side: Side,
    budget: &Budget,
) -> Result<Interval, Stop> {
    let objective = apply(objective, &objective.roots, followers, budget)?.objective;
    let arena = objective.coalition_game(&objective.roots, unrestricted, side, budget)?;
    Ok(solve::bounds(&arena, &objective.goal, Effort::new(budget))?[objective.roots[0] as usize])
}

/// The root of `objective` that is worst for the `unrestricted` players on `side`, by its position, and what is known
/// of the worst value. Each value is refined until it `is_precise`.
pub fn worst_value(
    objective: &Objective,
    (unrestricted, side): (&[PlayerId], Side),
    is_precise: impl Fn(&Value) -> bool,
    budget: &Budget,
) -> Result<(usize, Value), Stop> {
    let (roots, arena) = (&objective.roots, objective.coalition_game(&objective.roots, unrestricted, side, budget)?);
    let mut solution = Solution::new(&arena, &objective.goal, Effort::new(budget))?;
    let worst = |solution: &Solution| roots.iter().map(|&root| solution.at(root)).reduce(|a, b| a.worse(side, b));
    let rough = worst(&solution).expect("some root");
    let contenders = Vec::from_iter(roots.iter().copied().filter(|&root| !rough.is_worse(side, &solution.at(root))));
    solution.refine(&contenders, |value| value.exact.is_some() || is_precise(value))?;
    let value = worst(&solution).expect("some root");
    let score = |&index: &usize| side.signed(solution.at(roots[index]).bounds).upper;
    let tied = (0..roots.len()).filter(|&index| !value.is_worse(side, &solution.at(roots[index])));
    Ok((tied.min_by(|a, b| score(a).total_cmp(&score(b))).expect("some root is the worst"), value))
}

/// The position of a root of `objective` from which the `unrestricted` players miss `threshold`, if there is one.
pub fn first_miss(
    objective: &Objective,
    unrestricted: &[PlayerId],
    threshold: &Threshold,
    budget: &Budget,
) -> Result<Option<usize>, Stop> {
    let arena = objective.coalition_game(&objective.roots, unrestricted, threshold.side, budget)?;
    let (verdicts, stop) =
        Solution::new(&arena, &objective.goal, Effort::new(budget))?.verdicts(&objective.roots, threshold);
    match verdicts.iter().position(|verdict| *verdict == Some(false)) {
        None if verdicts.contains(&None) => {
            Err(stop.unwrap_or(Stop::Limit("a value is too close to the threshold to tell".into())))
        }
        missed => Ok(missed),
    }
}

/// The value of `applied` at its first root, where the opponents of `side` make all the choices that are left. `None`
/// if it contradicts the value that a search has `claimed`, or does not meet `threshold`.
pub fn confirm(
    applied: &Applied,
    side: Side,
    claimed: Interval,
    threshold: Option<&Threshold>,
    budget: &Budget,
) -> Result<Option<Value>, Stop> {
    let (objective, root) = (&applied.objective, applied.objective.roots[0]);
    let arena = objective.coalition_game(&[root], &[], side, budget)?;
    let mut solution = Solution::new(&arena, &objective.goal, Effort::new(budget))?;
    let meets = threshold.map_or(Ok(Some(true)), |threshold| solution.meets(root, threshold))?;
    let bounds = solution.at(root).bounds;
    if meets != Some(true) || bounds.compare(&claimed).is_some_and(|order| order.is_ne()) {
        return Ok(None);
    }
    let exactly = |budget| Solution::new(&arena, &objective.goal, Effort::new(&budget))?.exactly(root);
    let exact = solution.at(root).exact.or_else(|| exactly(exact_budget(objective, budget)?).ok()?.exact);
    Ok(Some(Value { bounds: bounds.meet(claimed), exact }))
}
