//! The steps of a ladder, each confirmed by `evaluate`.
//!
//! On a large game a stop leaves no time to confirm many lists, so they are confirmed now and then during the search.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::budget::{Budget, GRACE, Stop};
use crate::check::context::{Checked, unless_stopped};
use crate::check::operator::{Confirmed, Task, confirmed};
use crate::diagnostic::Diagnostic;
use crate::search::{Ladder, Witness, total_size};
use crate::strategy::Strategy;

/// Between two confirmations, the search runs at least so long, and so many times as long as the first one took.
const MIN_PAUSE: Duration = Duration::from_millis(500);
const PAUSE_FACTOR: u32 = 15;
/// The longest that the best step may delay the end after a stop, beyond the usual grace.
const MAX_DELAY: Duration = Duration::from_secs(5);

/// Confirms the lists of one run, and keeps them.
pub struct Confirmer<'a> {
    task: &'a Task<'a>,
    /// The lists that do not come from the search: random play and the starts.
    given: Vec<Confirmed>,
    /// The lists that were confirmed while the search went on.
    interim: Vec<Confirmed>,
    /// The longest that a confirmation has taken.
    pub cost: Duration,
    next_due: Instant,
}

impl<'a> Confirmer<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        Confirmer {
            task,
            given: Vec::new(),
            interim: Vec::new(),
            cost: Duration::ZERO,
            next_due: Instant::now() + MIN_PAUSE,
        }
    }

    /// Evaluates `lists`, of which nothing is claimed.
    pub fn evaluate(&mut self, lists: Vec<Strategy>, budget: &Budget) -> Checked<Confirmed> {
        self.confirm(&Witness::unsolved(lists), budget)
    }

    fn confirm(&mut self, witness: &Witness, budget: &Budget) -> Checked<Confirmed> {
        let start = Instant::now();
        let outcome = confirmed(self.task, witness, None, budget);
        self.cost = self.cost.max(start.elapsed());
        outcome
    }

    /// Makes `lists` a step, unless the search finds some that are as good and no larger.
    pub fn offer(&mut self, lists: Confirmed) {
        self.given.push(lists);
    }

    fn known(&self, witness: &Witness) -> Option<&Confirmed> {
        self.interim.iter().find(|own| own.lists == witness.lists)
    }

    /// Confirms the best of `steps` that is not confirmed yet, if that is due.
    pub fn watch(&mut self, steps: &[Witness]) {
        let start = Instant::now();
        let Some(witness) = steps.iter().rfind(|step| start >= self.next_due && self.known(step).is_none()) else {
            return;
        };
        // A witness that fails here fails again at the end, where that is reported.
        let outcome = self.confirm(witness, &self.task.context.overtime).ok();
        self.interim.extend(outcome);
        self.next_due = Instant::now() + MIN_PAUSE.max(start.elapsed() * PAUSE_FACTOR);
    }

    /// Confirms the steps of `ladder`, the best first, for as long as there is time. Gives all confirmed lists that no
    /// smaller ones match, by rising size, and the `stop` that has left a step out.
    pub fn finish(mut self, ladder: &Ladder, stop: &mut Option<Stop>) -> Result<Vec<Confirmed>, Diagnostic> {
        let (task, mut candidates) = (self.task, Vec::new());
        // Without any step so far, nothing tells how long one takes, and there is nothing else to show.
        let has_step = !self.interim.is_empty() || !self.given.is_empty();
        let delay = if has_step { (3 * self.cost).min(MAX_DELAY) } else { MAX_DELAY };
        let for_best = task.context.budget.with_grace_of(GRACE + delay);
        let confirm = |(rank, witness): (usize, &Witness)| {
            let threshold = task.threshold.filter(|_| rank == 0 && ladder.satisfied);
            let budget = if rank == 0 { &for_best } else { &task.context.overtime };
            match self.known(witness) {
                Some(known) if threshold.is_none() => Ok(known.clone()),
                _ => confirmed(task, witness, threshold, budget),
            }
        };
        for outcome in ladder.steps.par_iter().rev().enumerate().map(confirm).collect::<Vec<_>>() {
            candidates.extend(unless_stopped(outcome, stop)?);
        }
        // Which lists were confirmed on the way depends on the clock, so they only stand in for what is missing.
        if stop.is_some() {
            candidates.append(&mut self.interim);
        }
        candidates.append(&mut self.given);
        Ok(self.undominated(candidates))
    }

    /// Of lists that are equally large and good, it keeps those with the fewest gaps, and then the earlier.
    /// It ends with the first that meet the threshold. Under constraints, it keeps only those that meet all bounds.
    fn undominated(&self, mut candidates: Vec<Confirmed>) -> Vec<Confirmed> {
        let is_conjunction = self.task.constraints.is_some() && self.task.threshold.is_some();
        candidates.retain(|own| !own.guarantees.misses_a_constraint && (own.meets_threshold || !is_conjunction));
        candidates.sort_by_key(|candidate| (total_size(&candidate.lists), candidate.gaps.len()));
        let mut steps: Vec<Confirmed> = Vec::new();
        for candidate in candidates {
            let improves = |last: &Confirmed| {
                let is_better = candidate.value.compare(&last.value) == Some(self.task.side.better());
                !last.meets_threshold && (is_better || candidate.meets_threshold)
            };
            if steps.last().is_none_or(improves) {
                steps.pop_if(|last| total_size(&last.lists) == total_size(&candidate.lists));
                steps.push(candidate);
            }
        }
        steps
    }
}
