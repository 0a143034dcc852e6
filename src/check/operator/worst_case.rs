//! A query whose value is that of the worst of several cases: under `subjective`, `against` or `--robust`.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::answer::{OperatorAnswer, has_other_starts, witness_start};
use super::natural;
use super::task::{QueryValues, Task};
use crate::budget::Stop;
use crate::check::answer::{Number, WorstCase};
use crate::check::cases::{Cases, Point};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, unless_stopped};
use crate::game::StateId;
use crate::strategy::{ClassId, Embedding};

/// `states`, and then all others that look like one of them to some member of `coalition`.
pub fn with_look_alikes(coalition: &ResolvedCoalition, states: &[StateId]) -> Vec<StateId> {
    let mut all = IndexSet::<StateId>::from_iter(states.iter().copied());
    for class_of in &coalition.look_alike {
        let classes = IndexSet::<ClassId>::from_iter(states.iter().map(|&state| class_of[state as usize]));
        all.extend((0..).zip(class_of).filter(|(_, class)| classes.contains(*class)).map(|(state, _)| state));
    }
    all.into_iter().collect()
}

/// Fills in `answer` for each state of `task`, whose roots stand for `starts`: those states with their look-alikes.
/// States that look alike to all members share one answer.
pub fn solve_each(task: &Task, starts: &[StateId], answer: &mut OperatorAnswer<QueryValues>) -> Checked<()> {
    let Task { context, coalition, base, states, .. } = *task;
    let embedding = &Embedding::identity(&context.space.game, context.model.actions.len());
    let root_of = FxHashMap::from_iter(starts.iter().zip(&base.roots));
    let mut groups = IndexMap::<Vec<usize>, Vec<usize>>::new();
    for (index, &state) in states.iter().enumerate() {
        let classes = coalition.look_alike.iter().map(|class_of| class_of[state as usize].index());
        groups
            .entry(classes.chain(coalition.look_alike.is_empty().then_some(index)).collect())
            .or_default()
            .push(index);
    }
    let (names_start, mut serves) =
        (context.is_reported && has_other_starts(context, states), vec![None; states.len()]);
    for group in groups.values() {
        context.budget.check()?;
        let (context, state) = (&context.reported_if(group[0] == 0), &states[group[0]..][..1]);
        let roots = with_look_alikes(coalition, state).iter().map(|start| *root_of[start]).collect();
        let cases = Cases::new(vec![Point { context, coalition, base, roots, embedding, constants: None }], task.side);
        let (task, mut own) =
            (&Task { context, states: state, ..*task }, OperatorAnswer::new(answer.by_state.at(group[0])));
        let solved = solve_worst_case(task, &cases, &mut own);
        group.iter().for_each(|&index| answer.by_state.set(index, &own.by_state));
        answer.note_stop(own.stop);
        if group[0] == 0 {
            answer.details = own.details;
        }
        if unless_stopped(solved, &mut answer.stop)?.is_some() && names_start && answer.has_witness() {
            let is_served = is_served(task, &cases, answer, group[0]).ok().flatten();
            group.iter().for_each(|&index| serves[index] = is_served);
        }
    }
    if names_start && answer.has_witness() {
        answer.details.start = Some(witness_start(context, states, &serves));
    }
    Ok(())
}

/// Whether the witness of `answer` meets the threshold in `cases`, or attains the value of the state at `index`.
fn is_served(
    task: &Task,
    cases: &Cases,
    answer: &OperatorAnswer<QueryValues>,
    index: usize,
) -> Result<Option<bool>, Stop> {
    let (lists, budget) = (&answer.lists(), &task.context.budget);
    Ok(match task.threshold {
        Some(_) if index == 0 => answer.by_state.verdicts[0],
        Some(threshold) => Some(cases.counterexample(lists, threshold, budget)?.is_none()),
        None => {
            let value = cases.worst(lists, task.accuracy(), false, budget)?.value;
            answer.by_state.values[index].is_attained_by(value.bounds, task.context.settings.precision)
        }
    })
}

/// Fills in `answer`, which has room for one state, with the worst of `cases`.
pub fn solve_worst_case(task: &Task, cases: &Cases, answer: &mut OperatorAnswer<QueryValues>) -> Checked<()> {
    let budget = &task.context.budget;
    if !task.coalition.searched.is_empty() {
        let objective = &cases.worst_of_all(budget)?;
        return natural::search(&Task { base: objective, objective, cases: Some(cases), ..*task }, answer);
    }
    if task.context.is_reported {
        answer.details.observations = task.coalition.observations(task.context);
    }
    let Some(threshold) = task.threshold else { return Ok(values(task, cases, answer)?) };
    let missed = cases.counterexample(&[], threshold, budget)?;
    answer.by_state.verdicts[0] = Some(missed.is_none());
    if task.context.is_reported {
        // The verdict stands, whatever a stop leaves of these.
        values(task, cases, answer).ok();
        if let Some(missed) = missed.filter(|_| answer.details.worst.as_ref().is_none_or(|own| !own.is_proved)) {
            let described = cases.describe(&[], &missed, &task.context.overtime).ok();
            answer.details.worst = described.map(|(case, _)| WorstCase { is_proved: false, ..case });
        }
    }
    Ok(())
}

/// Fills in the worst value for a coalition without searched members, and the best if that is wanted.
fn values(task: &Task, cases: &Cases, answer: &mut OperatorAnswer<QueryValues>) -> Result<(), Stop> {
    let (context, is_shown) = (task.context, task.threshold.is_some());
    let worst = cases.worst(&[], task.accuracy(), is_shown, &context.budget)?;
    answer.by_state.values.fill(Number::from(worst.value.clone()));
    if context.is_reported {
        let (case, gaps) = cases.describe(&[], &worst, &context.overtime)?;
        (answer.details.worst, answer.details.gaps) = (Some(case), gaps);
        answer.details.bounds = task.threshold.map(|_| worst.value.bounds);
    }
    worst.stop.map_or(Ok(()), Err)?;
    if !answer.by_state.cooperative.is_empty() {
        let best = Cases::new(cases.points.clone(), task.side.other()).worst(
            &[],
            task.accuracy(),
            is_shown,
            &context.budget,
        )?;
        answer.by_state.cooperative.fill(best.value.into());
        best.stop.map_or(Ok(()), Err)?;
    }
    Ok(())
}
