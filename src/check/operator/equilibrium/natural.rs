//! An equilibrium among natural strategies: the best stable profile, or whether a declared one is stable.

use super::EquilibriumTask;
use crate::budget::{Budget, Stop};
use crate::check::answer::{DeclaredUse, Details, FrontPoint, NamedStrategy, Number};
use crate::check::coalition::{Observation, ResolvedCoalition, require_decided_choices};
use crate::check::context::{Checked, unless_stopped};
use crate::check::operator::{OperatorAnswer, QueryValues, objective};
use crate::game::StateId;
use crate::number::{Interval, Rational};
use crate::objective::Objective;
use crate::search::{Aim, MemberSpec, Party, Sizes, StabilityOutcome, StabilityProblem, Witness};
use crate::solve::{Goal, Value};
use crate::strategy::{Classes, Strategy};

/// The query in one state.
struct Rooted<'a> {
    task: &'a EquilibriumTask<'a>,
    regret: &'a Rational,
    objectives: Vec<Objective<'a>>,
    whole: Objective<'a>,
}

fn members(coalition: &ResolvedCoalition) -> Vec<(&MemberSpec, &Classes)> {
    coalition.searched.iter().map(|(spec, Observation { classes, .. })| (spec, classes)).collect()
}

/// Whether all players follow declared strategies.
fn is_declared(task: &EquilibriumTask) -> bool {
    task.coalitions.iter().all(ResolvedCoalition::is_declared)
}

/// The `lists` of the searched members of all coalitions, with names.
fn named(task: &EquilibriumTask, mut lists: &[Strategy]) -> Vec<NamedStrategy> {
    let own = |own: &ResolvedCoalition| {
        own.named(task.context.model, lists.split_off(..own.searched.len()).unwrap_or_default())
    };
    task.coalitions.iter().flat_map(own).collect()
}

impl<'a> Rooted<'a> {
    fn new(task: &'a EquilibriumTask<'a>, regret: &'a Rational, state: StateId) -> Checked<Self> {
        let (context, mut objectives) = (&task.context, Vec::new());
        for ((written, measure), path) in task.written.objectives.iter().zip(task.written.measures()).zip(&task.paths) {
            objectives.push(objective(context, measure, (&path.ltl, &path.decided()?), &[state], written.span)?);
            require_decided_choices(context, &objectives[objectives.len() - 1], &task.deviating, task.span)?;
        }
        let endless = Goal::long_run(None);
        Ok(Rooted { task, regret, objectives, whole: Objective::new(&context.space.game, endless, &[state]) })
    }

    /// Searches within the bounds of the query, each lowered to what `limit` makes of it.
    fn search(&self, limit: impl Fn(Sizes) -> Sizes, budget: &Budget) -> Result<StabilityOutcome, Stop> {
        let Rooted { task, regret, whole, .. } = self;
        let (settings, threshold) = (task.context.settings, task.written.threshold.as_ref());
        let party = |index: usize| Party {
            objective: &self.objectives[index],
            declared: task.coalitions[index].followers(&[]),
            searched: members(&task.coalitions[index]),
            deviating: members(&task.deviating[index]),
            sizes: limit(task.deviating[index].sizes()),
        };
        let parties = &Vec::from_iter((0..task.coalitions.len()).map(party));
        let problem = StabilityProblem { parties, whole, side: task.written.side, regret, budget };
        let accuracy = settings.accuracy();
        if !is_declared(task) {
            let aim = threshold.cloned().map_or(Aim::Best(accuracy), Aim::Meet);
            return problem.search(&aim, accuracy, settings.smallest);
        }
        let Ok(standing) = problem.standing(&[], accuracy, true)? else { unreachable!("all parties were asked for") };
        let standing = problem.sharpened(&[], standing);
        let is_met = |sum: &Value| threshold.map_or(Some(false), |own| own.is_met_by(sum));
        let value =
            problem.welfare(&[], &standing, |sum| sum.bounds.is_within(settings.precision) && is_met(sum).is_some())?;
        let (satisfied, optimum) =
            (standing.is_stable && is_met(&value) == Some(true), standing.is_stable.then(|| value.clone()));
        Ok(StabilityOutcome {
            best: Some((Witness { lists: Vec::new(), value }, standing)),
            satisfied,
            optimum,
            stop: None,
        })
    }

    /// The best sum at each bound up to that of the query. More room for deviations can make it worse.
    fn front(&self) -> Result<Vec<FrontPoint>, Stop> {
        let (task, all) = (self.task, self.task.deviating.iter().map(ResolvedCoalition::sizes));
        let varies_each = all.clone().all(|sizes| sizes.each != usize::MAX);
        let greatest =
            all.map(|sizes| sizes.each.min(sizes.total)).max().filter(|&size| size != usize::MAX).unwrap_or(0);
        let point = |size: usize| {
            let limit = |own: Sizes| {
                if varies_each { Sizes { each: own.each.min(size), ..own } } else { Sizes { total: size, ..own } }
            };
            let searched = self.search(limit, &task.context.budget.share(1.0 / (greatest + 2 - size) as f64));
            let StabilityOutcome { best, optimum, stop, .. } = searched.unwrap_or_else(StabilityOutcome::stopped);
            let strategies = best.map_or(Vec::new(), |(best, _)| named(task, &best.lists));
            task.context.budget.check()?;
            Ok(FrontPoint {
                size,
                value: optimum.map_or(Number::Nothing, Number::from),
                solved: stop.is_none(),
                strategies,
            })
        };
        (1..=greatest).map(point).collect()
    }
}

fn describe(task: &EquilibriumTask, outcome: &StabilityOutcome, details: &mut Details) {
    let (context, has_threshold) = (&task.context, task.written.threshold.is_some());
    let declared =
        task.written.coalitions.iter().flat_map(|own| &own.members).filter_map(|own| own.strategy.as_deref());
    details.declared = declared.map(DeclaredUse::of).collect();
    details.observations = task.deviating.iter().flat_map(|own| own.observations(context)).collect();
    details.bounds =
        outcome.optimum.as_ref().map(|own| own.bounds).filter(|&own| has_threshold && own != Interval::ANY);
    details.caveat = match outcome.optimum {
        None if is_declared(task) => Some("as this profile is not stable".into()),
        None if !has_threshold => Some("as no profile of total lists within the bounds is stable".into()),
        _ => None,
    };
    let is_shown = outcome.satisfied || !has_threshold || outcome.stop.is_some() || is_declared(task);
    if let Some((witness, standing)) = outcome.best.as_ref().filter(|_| is_shown) {
        let deviation = |party: usize| task.deviating[party].named(context.model, &standing.deviations[party]);
        (details.strategies, details.payoffs) =
            (named(task, &witness.lists), task.describe(&standing.payoffs, deviation));
        let is_sized = !task.deviating[0].sizes().is_unbounded();
        details.minimal =
            (context.settings.smallest && !is_declared(task)).then_some(is_sized && outcome.stop.is_none());
    }
}

pub fn solve(
    task: &EquilibriumTask,
    regret: &Rational,
    states: &[StateId],
    answer: &mut OperatorAnswer<QueryValues>,
) -> Checked<()> {
    let context = &task.context;
    for (index, &state) in states.iter().enumerate() {
        context.budget.check()?;
        let (rooted, is_reported) = (Rooted::new(task, regret, state)?, context.is_reported && index == 0);
        if is_reported && context.settings.front && task.written.threshold.is_none() {
            answer.details.best_by_size =
                unless_stopped(rooted.front(), &mut answer.stop)?.filter(|own| !own.is_empty());
        }
        let outcome = rooted.search(|sizes| sizes, &context.budget).unwrap_or_else(StabilityOutcome::stopped);
        if is_reported {
            describe(task, &outcome, &mut answer.details);
        }
        answer.by_state.verdicts[index] = outcome.stop.is_none().then_some(outcome.satisfied);
        answer.by_state.values[index] = outcome.optimum.map_or(Number::Nothing, Number::from);
        answer.note_stop(outcome.stop);
    }
    Ok(())
}
