//! A query with searched members: thresholds, optima, smallest witnesses, and the best value at each size.

use super::answer::{OperatorAnswer, has_other_starts, witness_start};
use super::task::{QueryValues, Task};
use super::witness::{Confirmations, Confirmed, serves};
use crate::budget::{Budget, Stop};
use crate::check::answer::{FrontPoint, Number};
use crate::check::cases::Cases;
use crate::check::context::{Checked, unless_stopped};
use crate::diagnostic::Diagnostic;
use crate::game::StateId;
use crate::number::Interval;
use crate::search::{
    Aim, ObjectiveConstraint, SearchOutcome, SearchProblem, Sizes, Witness, total_size, with_modes_of,
};
use crate::solve::{self, Effort, Ending, Threshold};

/// The unrestricted optimum of a concurrent game is added to an answer only up to this many transitions.
const CHEAP_TRANSITIONS: usize = 200_000;

/// Whether `work` came to its end without a stop.
fn is_finished(work: Checked<()>) -> Result<bool, Diagnostic> {
    Ok(unless_stopped(work, &mut None)?.is_some())
}

/// Fills in `answer`. Only a reported first state gets a witness. For an optimum each further state is searched on its
/// own; for a threshold they share refutations and witnesses.
pub fn search(task: &Task, answer: &mut OperatorAnswer<QueryValues>) -> Checked<()> {
    let Task { context, coalition, objective, .. } = *task;
    let (budget, settings) = (&context.budget, context.settings);
    let (members, sizes) = (coalition.search_space(task.plays(), budget)?, coalition.sizes());
    if context.is_reported {
        answer.details.observations = coalition.observations(context);
    }
    if sizes.range(&members).is_none() {
        answer.by_state.values.fill(Number::Nothing);
        answer.by_state.verdicts.fill(Some(false));
        answer.details.caveat = context.is_reported.then(|| "as no list of rules fits the bound".into());
        return Ok(());
    }
    let with_modes = with_modes_of(objective, &members, budget)?;
    let objective = with_modes.as_ref().unwrap_or(objective);
    let verifier = task.cases.and_then(Cases::verifier);
    let problem = task.problem(&members, budget);
    let constraints = &ObjectiveConstraint::with_modes(problem.constraints, &members, budget)?;
    let problem = SearchProblem { verifier, constraints, ..problem.on(Some(objective)) };
    let aim = match task.threshold {
        Some(threshold) => Aim::Meet(threshold.clone()),
        None => Aim::Best(settings.accuracy()),
    };
    if context.is_reported {
        let outcome = ReportedSearch { task, problem, sizes, aim: &aim }.run(answer)?;
        record(task, outcome, 0, answer);
    }
    let first = usize::from(context.is_reported);
    let others = match (task.threshold, &objective.roots[first..]) {
        (_, []) => Ok(()),
        (Some(threshold), roots) if verifier.is_none() => {
            problem.decide_all(roots, sizes, threshold, &mut answer.by_state.verdicts[first..])
        }
        (_, roots) => (first..).zip(roots).try_for_each(|(index, &root)| {
            budget.check()?;
            record(task, SearchProblem { root, ..problem }.search(sizes, &aim), index, answer);
            Ok(())
        }),
    };
    if answer.has_witness() && task.cases.is_none() && has_other_starts(context, task.states) {
        let serves = serves(task, &answer.lists(), &answer.by_state.values).unwrap_or_default();
        answer.details.start = Some(witness_start(context, task.states, &serves));
    }
    Ok(others?)
}

fn optimum(task: &Task, outcome: &SearchOutcome) -> Number {
    if task.constraints.is_some() && outcome.is_infeasible() { Number::Nothing } else { outcome.optimum.clone().into() }
}

/// Makes `outcome` the result in the state at `index`.
fn record(task: &Task, outcome: SearchOutcome, index: usize, answer: &mut OperatorAnswer<QueryValues>) {
    match task.threshold {
        Some(_) => answer.by_state.verdicts[index] = outcome.stop.is_none().then_some(outcome.satisfied),
        None => answer.by_state.values[index] = optimum(task, &outcome),
    }
    answer.note_stop(outcome.stop);
}

/// The search whose witness the user is shown.
struct ReportedSearch<'a> {
    task: &'a Task<'a>,
    problem: SearchProblem<'a>,
    sizes: Sizes,
    aim: &'a Aim,
}

impl ReportedSearch<'_> {
    /// Fills in the details of `answer`.
    fn run(&self, answer: &mut OperatorAnswer<QueryValues>) -> Checked<SearchOutcome> {
        let (Task { context, coalition, threshold, side, .. }, details) = (*self.task, &mut answer.details);
        let (settings, mut confirmations) = (context.settings, Confirmations::new(self.task));
        let outcome = if settings.front && threshold.is_none() {
            let (points, outcome) = self.front(&mut confirmations)?;
            details.best_by_size = Some(points);
            outcome
        } else {
            self.problem.search_from(None, self.sizes, self.aim, &mut |best| confirmations.confirm_if_due(best))
        };
        details.bounds = threshold.map(|_| outcome.optimum.bounds);
        details.holds_at_any_size = !self.sizes.is_unbounded() && self.problem.holds_at_any_size(&outcome, self.aim);
        let is_answered =
            outcome.satisfied || threshold.is_none() && outcome.optimum.bounds.is_within(settings.precision);
        let mut confirmed = Ok(());
        if let Some(witness) = outcome.best.as_ref().filter(|_| is_answered || outcome.stop.is_some()) {
            confirmed = confirmations.confirm(witness, threshold.filter(|_| outcome.satisfied));
            if is_answered && confirmed.is_ok() && settings.smallest {
                details.minimal = Some(self.minimise(witness.clone(), &mut confirmations)?);
            }
            if let Some(Confirmed { lists, value, gaps, worst, guarantees, .. }) = confirmations.last {
                details.objective_guarantees = guarantees.values;
                (details.strategies, details.gaps) = (coalition.named(context.model, &lists), gaps);
                (details.guarantee, details.worst) = (Some((side, value.into())), worst);
            }
        }
        // An answer stands only with its own witness. Without an answer, lists that were confirmed earlier will do.
        if is_answered {
            confirmed?
        } else {
            is_finished(confirmed).map(drop)?
        }
        if threshold.is_none() && outcome.stop.is_none() && !self.task.cases.is_some_and(Cases::has_replies) {
            details.unrestricted = unrestricted_optimum(self.task);
        }
        Ok(outcome)
    }

    /// Confirms the smallest lists that do as well as `witness`, and says whether they are proved to be the smallest.
    fn minimise(&self, mut witness: Witness, confirmations: &mut Confirmations) -> Result<bool, Diagnostic> {
        let ReportedSearch { task, problem, sizes, .. } = *self;
        let attained = || Ok(Threshold { side: task.side, strict: false, value: problem.exact_value(&witness.lists)? });
        let threshold = task.threshold.cloned().map_or_else(attained, Ok);
        let is_smallest = threshold.and_then(|threshold| problem.minimise(sizes, threshold, &mut witness)).is_ok();
        let is_confirmed = confirmations.has(&witness) || is_finished(confirmations.confirm(&witness, task.threshold))?;
        Ok(is_smallest && is_confirmed)
    }

    /// The best value at each size bound, and the outcome at the largest. Each search starts from the witness of the
    /// one before, and gets an equal share of the time that is left.
    fn front(&self, confirmations: &mut Confirmations) -> Result<(Vec<FrontPoint>, SearchOutcome), Diagnostic> {
        let Task { context, coalition, .. } = *self.task;
        // Without a size bound, the front ends with the size of the best lists that half the time finds.
        let unbounded = self
            .sizes
            .is_unbounded()
            .then(|| SearchProblem { budget: &context.budget.share(0.5), ..self.problem }.search(self.sizes, self.aim));
        let best = unbounded.as_ref().map(|outcome| outcome.best.as_ref().map_or(0, |best| total_size(&best.lists)));
        let rising = Sizes { total: best.unwrap_or(self.sizes.total), ..self.sizes }.rising(self.problem.members);
        let is_unfinished = unbounded.as_ref().is_some_and(|outcome| outcome.stop == Some(Stop::Timeout));
        let (mut points, mut previous) = (Vec::new(), None::<SearchOutcome>);
        for (index, &(size, sizes)) in rising.iter().enumerate() {
            let budget = context.budget.share(1.0 / (rising.len() + usize::from(is_unfinished) - index) as f64);
            let (problem, seed) =
                (SearchProblem { budget: &budget, ..self.problem }, previous.and_then(|outcome| outcome.best));
            let outcome = problem.search_from(seed, sizes, self.aim, &mut |best| confirmations.confirm_if_due(best));
            let is_confirmed = is_finished(outcome.best.iter().try_for_each(|best| confirmations.confirm(best, None)))?;
            let strategies =
                coalition.named(context.model, confirmations.last.as_ref().map_or(&[], |last| &last.lists));
            let value = optimum(self.task, &outcome);
            let lacks_time = context.settings.exact && matches!(outcome.stop, Some(Stop::Timeout | Stop::Cancelled));
            let solved = is_confirmed && value.is_within(context.settings.precision) && !lacks_time;
            points.push(FrontPoint { size, solved, value, strategies });
            previous = Some(outcome);
        }
        let unbounded = unbounded.map(|first| match is_unfinished {
            true => self
                .problem
                .search_from(first.best, self.sizes, self.aim, &mut |best| confirmations.confirm_if_due(best)),
            false => first,
        });
        Ok((points, unbounded.or(previous).expect("the bound itself fits")))
    }
}

/// The value if the searched members were unrestricted, which shows what simple rules cost. `None` unless it takes only
/// about one more solution of the game.
fn unrestricted_optimum(task: &Task) -> Option<Interval> {
    let task = Some(task).filter(|task| task.constraints.is_none())?;
    let bounds = unrestricted_bounds(task, &task.objective.roots[..1], CHEAP_TRANSITIONS, &task.context.budget)?[0];
    bounds.is_within(task.context.settings.precision).then_some(bounds)
}

/// Bounds on the value in each of `roots` if the searched members were unrestricted. `None` if the budget ends first,
/// or if the game is concurrent and has more than `max_transitions` or a goal that has no solver there.
pub fn unrestricted_bounds(
    task: &Task,
    roots: &[StateId],
    max_transitions: usize,
    budget: &Budget,
) -> Option<Vec<Interval>> {
    let (objective, members) = (task.objective, Vec::from_iter(task.coalition.searched_players()));
    let arena = objective.coalition_game(roots, &members, task.side, budget).ok()?;
    let solvable = matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..));
    if arena.is_simultaneous() && (!solvable || objective.game().matrix().transition_count() > max_transitions) {
        return None;
    }
    let bounds = solve::bounds(&arena, &objective.goal, Effort { sweeps: 1000, ..Effort::new(budget) }).ok()?;
    Some(roots.iter().map(|&root| bounds[root as usize]).collect())
}
