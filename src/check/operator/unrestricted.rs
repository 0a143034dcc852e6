//! A query in which no member is searched for: a zero-sum game between the unrestricted members, if there are any, and
//! the opponents.

use super::answer::OperatorAnswer;
use super::task::{QueryValues, Task};
use crate::budget::Stop;
use crate::check::answer::Number;
use crate::solve::{Effort, Solution, Value};

/// From this many states on, a value that is exactly a float is not turned into a rational, which would cost far more
/// memory. An operand is evaluated in every state.
const MANY_STATES: usize = 1000;

pub fn solve(task: &Task, answer: &mut OperatorAnswer<QueryValues>) -> Result<(), Stop> {
    let (objective, roots, budget) = (task.objective, &task.objective.roots, &task.context.budget);
    let arena = objective.coalition_game(roots, &task.coalition.unrestricted, task.side, budget)?;
    let (mut solution, own) = (Solution::new(&arena, &objective.goal, Effort::new(budget))?, &mut answer.by_state);
    let Some(threshold) = task.threshold else { return read(task, &mut solution, &mut own.values) };
    let stop;
    (own.verdicts, stop) = solution.verdicts(roots, threshold);
    answer.details.bounds = task.context.is_reported.then(|| solution.at(roots[0]).bounds);
    if !own.values.is_empty() {
        // The verdict stands, however wide a stop leaves these.
        read(task, &mut solution, &mut own.values).ok();
    }
    stop.map_or(Ok(()), Err)
}

/// Fills in the values if the opponents were on the coalition's side, if those are wanted.
pub fn solve_cooperative(
    task: &Task,
    QueryValues { values, cooperative: numbers, .. }: &mut QueryValues,
) -> Result<(), Stop> {
    let (objective, matrix, budget) = (task.objective, task.objective.game().matrix(), &task.context.budget);
    if numbers.is_empty() {
        return Ok(());
    } else if matrix.row_count() == matrix.state_count() && !matrix.has_intervals() {
        numbers.clone_from(values);
        return Ok(());
    }
    let arena = objective.coalition_game(&objective.roots, &[], task.side.other(), budget)?;
    read(task, &mut Solution::new(&arena, &objective.goal, Effort::new(budget))?, numbers)
}

/// Fills in `numbers` to the precision that was asked for, or as far as a stop allows.
fn read(task: &Task, solution: &mut Solution, numbers: &mut Vec<Number>) -> Result<(), Stop> {
    let (roots, settings) = (&task.objective.roots, task.context.settings);
    let (precision, exact) = (settings.precision / 4.0, settings.exact);
    let refined = solution.refine(roots, |value| value.exact.is_some() || !exact && value.bounds.is_within(precision));
    let number =
        |value: Value| if exact || roots.len() < MANY_STATES { value.into() } else { Number::Within(value.bounds) };
    *numbers = roots.iter().map(|&root| number(solution.at(root))).collect();
    refined
}
