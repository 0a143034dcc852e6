//! A query on a pomdp whose player follows no list of rules. It sees the observables, and remembers all of them.

use super::answer::OperatorAnswer;
use super::task::{QueryValues, Task};
use crate::belief::{BeliefQuestion, ControllerNode, is_met, wins_surely};
use crate::budget::Budget;
use crate::check::answer::BeliefOptimum;
use crate::check::coalition::Observation;
use crate::check::context::{Checked, Context};
use crate::diagnostic::Diagnostic;
use crate::program::{Model, ModelKind, Query};
use crate::solve::{Ending, Side, Threshold, Value};

/// The work after which a query without a time limit gives up. It stands for ten seconds, and may take thirty.
const WORK: u64 = 10_000_000_000;
/// The most work for the baseline of a ladder.
const BASELINE_WORK: u64 = 1_000_000_000;
/// The policy from which a ladder's search takes hints has at most this many nodes beyond one for each observation.
const CONTROLLER_NODES: usize = 200;

/// Whether `query` is about the strategies of a pomdp that remember everything. Under `<<>>` it is not: the player is
/// an opponent there, and sees the whole state.
pub fn is_about_beliefs(model: &Model, query: &Query) -> bool {
    model.kind == ModelKind::Pomdp && (query.coalition.as_ref()).is_none_or(|own| own.unrestricted().next().is_some())
}

fn question<'a>(task: &Task<'a>, side: Side, work: u64) -> BeliefQuestion<'a> {
    BeliefQuestion { objective: task.objective, side, observations: &task.context.space.observations, work }
}

/// The name of the kind of objective, if beliefs do not decide it.
fn unsupported(task: &Task) -> Option<&'static str> {
    match task.objective.goal.ending {
        Ending::Total(..) | Ending::Payoff(_) => None,
        Ending::LongRun => Some("a long-run average"),
        Ending::Parity(_) => Some("LTL beyond safe and co-safe formulas"),
        Ending::IfReached(_) => Some("`F0`"),
    }
}

pub fn solve(task: &Task, answer: &mut OperatorAnswer<QueryValues>) -> Checked<()> {
    let refusal = task.context.model.refuse_intervals("an unrestricted strategy on a pomdp is");
    refusal
        .map_err(|error| error.at(task.span).help("search for a natural one, with `<<1>>{size<=k}` or `nsg synth`"))?;
    if let Some(what) = unsupported(task) {
        let error = Diagnostic::error(format!("{what} is unsupported for unrestricted strategies on a pomdp"));
        let help = "search for a natural strategy, with `<<1>>{size<=k}` before the operator";
        return Err(error.at(task.span).help(help).into());
    }
    let (budget, settings) = (&task.context.budget, task.context.settings);
    if task.objective.is_sure {
        let wins = wins_surely(task.objective, &task.context.space.observations, budget)?;
        answer.by_state.verdicts = wins.into_iter().map(Some).collect();
        return Ok(());
    }
    // A threshold holds for all strategies if none meets its opposite.
    let is_for_all = task.coalition.unrestricted.is_empty();
    let side = if is_for_all { task.side.other() } else { task.side };
    let threshold = task.threshold.map(|own| Threshold { side, strict: own.strict != is_for_all, ..own.clone() });
    let enough = |value: &Value| match &threshold {
        _ if value.exact.is_some() => true,
        Some(threshold) => is_met(threshold, value).is_some(),
        None => !settings.exact && value.bounds.is_within(settings.precision / 4.0),
    };
    let work = if budget.time_left().is_some() { u64::MAX } else { WORK };
    let (values, stop) = question(task, side, work).values(enough, budget);
    if let Some(threshold) = &threshold {
        answer.details.bounds = values.first().filter(|_| task.context.is_reported).map(|own| own.bounds);
        answer.by_state.verdicts = values.iter().map(|own| Some(is_met(threshold, own)? != is_for_all)).collect();
    } else {
        answer.by_state.values = values.into_iter().map(Into::into).collect();
    }
    stop.map_or(Ok(()), |stop| Err(stop.into()))
}

/// On a pomdp, the optimum in the first state of `task` if its searched member remembered all that the observables
/// show, as far as a little work bounds it, and the best policy that was found. `None` on other models, and for
/// objectives that beliefs do not decide.
pub fn belief_optimum(task: &Task, budget: &Budget) -> Option<(BeliefOptimum, Vec<ControllerNode>)> {
    let Context { model, space, settings, .. } = task.context;
    if model.kind != ModelKind::Pomdp || unsupported(task).is_some() || model.has_intervals() {
        return None;
    }
    let mut first = task.objective.clone();
    first.roots.truncate(1);
    let enough = |value: &Value| value.exact.is_some() || value.bounds.is_within(settings.precision / 4.0);
    // The work must end in time to leave a policy. It goes by halves, so that the clock rarely changes it.
    let affordable = budget.time_left().map_or(u128::MAX, |time| time.as_nanos() / 4);
    let work = (0..u64::BITS).map(|halvings| BASELINE_WORK >> halvings).find(|&work| u128::from(work) <= affordable)?;
    let question = BeliefQuestion { objective: &first, ..question(task, task.side, work) };
    let sees_no_more = |(_, own): &(_, Observation)| {
        let class_of = &own.classes.class_of;
        space.observations.iter().enumerate().all(|(state, &alike)| class_of[state] == class_of[alike as usize])
    };
    let (value, controller) = question.controller(CONTROLLER_NODES, enough, budget);
    Some((
        BeliefOptimum { value: value.into(), is_ceiling: task.coalition.searched.iter().all(sees_no_more) },
        controller,
    ))
}
