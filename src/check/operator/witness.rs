//! The second check of a search's witness, by `evaluate`, which shares none of the search's shortcuts.

use std::time::{Duration, Instant};

use super::constraints::Guarantees;
use super::task::Task;
use crate::budget::{Budget, Stop};
use crate::check::answer::{Gap, Number, WorstCase};
use crate::check::cases::Cases;
use crate::check::context::Checked;
use crate::diagnostic::{Diagnostic, Span};
use crate::evaluate::{self, apply};
use crate::number::Scalar;
use crate::search::Witness;
use crate::solve::{Effort, Solution, Threshold, Value};
use crate::strategy::Strategy;

/// The usual time between two confirmations during a search, and so the most work that a stop can lose.
const INTERVAL: Duration = Duration::from_secs(10);
/// The time until the first. A shorter search confirms only its last witness.
const FIRST_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Confirmed {
    pub lists: Vec<Strategy>,
    pub value: Value,
    pub gaps: Vec<Gap>,
    pub worst: Option<WorstCase>,
    /// Whether they are proved to meet the threshold of the query, if it has one.
    pub meets_threshold: bool,
    /// It is empty unless the task has constraints.
    pub guarantees: Guarantees,
}

/// Confirms the witnesses of one search, and keeps the last.
///
/// Only a confirmed witness is shown. On a large game a stop leaves too little time to confirm one, so the incumbent is
/// confirmed now and then while the search goes on.
pub struct Confirmations<'a> {
    task: &'a Task<'a>,
    pub last: Option<Confirmed>,
    /// When the last confirmation ended, and how long it took.
    ended: Instant,
    cost: Duration,
}

/// The error for a witness that fails its second check.
pub fn unconfirmed(span: Span) -> Diagnostic {
    let error = Diagnostic::error("internal error: a strategy that was found does not have the value claimed for it");
    error.at(span).note("this is a bug in nsg; please report it with the model")
}

impl<'a> Confirmations<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        Confirmations { task, last: None, ended: Instant::now(), cost: Duration::ZERO }
    }

    pub fn has(&self, witness: &Witness) -> bool {
        self.last.as_ref().is_some_and(|last| last.lists == witness.lists)
    }

    /// Confirms `witness` if that is due. Confirming takes a tenth of the time at most, or a third when the deadline is
    /// near.
    pub fn confirm_if_due(&mut self, witness: &Witness) {
        let interval = if self.cost.is_zero() { FIRST_INTERVAL } else { INTERVAL };
        let interval = interval.max(10 * self.cost).min(self.task.context.budget.time_left().unwrap_or(Duration::MAX));
        if self.ended.elapsed() > interval.max(2 * self.cost) {
            // A witness that fails here fails again at the end, where that is reported.
            self.confirm(witness, None).ok();
        }
    }

    /// Keeps `witness`. Fails unless it has the value that the search claims, and meets `threshold`.
    pub fn confirm(&mut self, witness: &Witness, threshold: Option<&Threshold>) -> Checked<()> {
        if threshold.is_some() || !self.has(witness) {
            let start = Instant::now();
            let confirmed = confirmed(self.task, witness, threshold, &self.task.context.overtime);
            (self.ended, self.cost) = (Instant::now(), start.elapsed());
            self.last = Some(confirmed?);
        }
        Ok(())
    }
}

/// Evaluates `witness` in the first state of `task`. Fails unless it has the value that is claimed for it, and meets
/// `threshold`.
pub fn confirmed(task: &Task, witness: &Witness, threshold: Option<&Threshold>, budget: &Budget) -> Checked<Confirmed> {
    let (Task { context, coalition, base, side, span, .. }, lists) = (*task, witness.lists.clone());
    budget.check()?;
    if let Some(cases) = task.cases {
        return confirmed_in_all(task, cases, witness, threshold, budget);
    }
    let applied = apply(base, &base.roots[..1], &coalition.followers(&lists), budget)?;
    let value = evaluate::confirm(&applied, side, witness.value.bounds, threshold, budget)?;
    let value = value.ok_or_else(|| unconfirmed(span))?;
    let value = value.exact.clone().map_or(value, Value::exactly);
    let admits = |own: &Threshold| own.admits(&value, &base.goal) == Some(true);
    let meets_threshold = threshold.is_some() || task.threshold.is_some_and(admits);
    let (mut gaps, main) = (coalition.gaps(context, &applied, &lists), (&applied, side, value.clone()));
    let guarantees = task.constraints.map(|own| own.evaluate((context, coalition), &lists, main, &mut gaps, budget));
    let guarantees = guarantees.transpose()?.unwrap_or_default();
    if guarantees.misses_a_constraint && witness.is_solved() {
        return Err(unconfirmed(span).into());
    }
    Ok(Confirmed { value, gaps, worst: None, lists, meets_threshold, guarantees })
}

/// As [`confirmed`], in the worst of `cases`.
fn confirmed_in_all(
    task: &Task,
    cases: &Cases,
    Witness { lists, value: claimed }: &Witness,
    threshold: Option<&Threshold>,
    budget: &Budget,
) -> Checked<Confirmed> {
    // A verifier has just proved the threshold against all replies.
    let is_missed = |own| Ok::<_, Stop>(!cases.has_replies() && cases.counterexample(lists, own, budget)?.is_some());
    let worst = cases.worst(lists, task.accuracy(), threshold.is_some(), budget)?;
    if threshold.map_or(Ok(false), is_missed)?
        || worst.value.bounds.compare(&claimed.bounds).is_some_and(|order| order.is_ne())
    {
        return Err(unconfirmed(task.span).into());
    }
    let value =
        worst.value.exact.clone().map_or(Value::within(worst.value.bounds.meet(claimed.bounds)), Value::exactly);
    let admits = |own: &Threshold| !cases.has_replies() && own.admits(&value, &task.base.goal) == Some(true);
    let meets_threshold = threshold.is_some() || task.threshold.is_some_and(admits);
    let (case, gaps) = cases.describe(lists, &worst, &budget.with_grace())?;
    Ok(Confirmed {
        lists: lists.clone(),
        value,
        gaps,
        worst: Some(case),
        meets_threshold,
        guarantees: Guarantees::default(),
    })
}

/// For each state of `task`, whether `lists` meet the threshold there, or attain its entry of `optima`.
pub fn serves(task: &Task, lists: &[Strategy], optima: &[Number]) -> Result<Vec<Option<bool>>, Stop> {
    let (budget, precision) = (&task.context.overtime, task.context.settings.precision);
    let objective = apply(task.base, &task.base.roots, &task.coalition.followers(lists), budget)?.objective;
    let arena = objective.coalition_game(&objective.roots, &[], task.side, budget)?;
    let mut solution = Solution::new(&arena, &objective.goal, Effort::new(budget))?;
    if let Some(threshold) = task.threshold {
        return Ok(solution.verdicts(&objective.roots, threshold).0);
    }
    solution.refine(&objective.roots, |value| value.exact.is_some() || value.bounds.is_within(precision))?;
    let attains = |(&root, optimum): (_, &Number)| optimum.is_attained_by(solution.at(root).bounds, precision);
    Ok(objective.roots.iter().zip(optima).map(attains).collect())
}
