//! The way to the state in which exploration has met an error.

use super::recorder::Recorder;
use crate::diagnostic::Diagnostic;
use crate::explore::describe::{bracketed, describe};
use crate::game::{RowId, StateId};
use crate::program::Model;

/// How many steps an error shows at each end of a long path.
const SHOWN_STEPS: usize = 10;

/// Adds to an error the state in which it arose, and a shortest path to that state. `recorder` must have all
/// states before it, of which so many are `initial`.
#[cold]
pub fn with_path_to(
    error: Diagnostic,
    state: StateId,
    model: &Model,
    recorder: &Recorder,
    initial: usize,
    values: impl Fn(StateId) -> Vec<i32>,
) -> Diagnostic {
    let (variables, first_row) = (&model.variables, &recorder.first_row);
    // The search found each state by the first row that leads to it, so those rows form a tree of shortest paths.
    let mut found_by = vec![RowId::MAX; state as usize + 1];
    for row in (0..first_row[state as usize]).rev() {
        let earlier = recorder.successors(row).iter().filter(|&&successor| successor <= state);
        earlier.for_each(|&successor| found_by[successor as usize] = row);
    }
    let (mut steps, mut start) = (Vec::new(), state);
    while start as usize >= initial {
        let row = found_by[start as usize];
        let source = first_row.partition_point(|&first| first <= row) as StateId - 1;
        steps.push((source, row, std::mem::replace(&mut start, source)));
    }
    if steps.is_empty() {
        return error.note(format!("in the initial state {}", describe(variables, &values(state))));
    }
    let mut path = format!("a shortest path to it, with what changes:\n  {}", describe(variables, &values(start)));
    for (index, &(source, row, target)) in steps.iter().rev().enumerate() {
        if index < SHOWN_STEPS || index + SHOWN_STEPS >= steps.len() {
            let (before, after) = (values(source), values(target));
            let changed =
                (0..variables.len()).filter(|&each| before[each] != after[each] && !variables[each].is_label());
            let changes: Vec<_> = changed.map(|each| describe(&variables[each..=each], &after[each..])).collect();
            let event = recorder.event(row);
            let actions = event.actions().filter(|_| event.alternatives.len() == 1);
            path += &format!("\n  {} {}", bracketed(model, actions), changes.join(", "));
        } else if index == SHOWN_STEPS {
            path += &format!("\n  … {} more steps …", steps.len() - 2 * SHOWN_STEPS);
        }
    }
    error.note(format!("in the state {}", describe(variables, &values(state)))).note(path)
}
