//! Queries with searched members: thresholds, optima, smallest witnesses and fronts.

use super::query::{Results, Task};
use super::{Checker, FrontPoint, Number};
use crate::explore::Failure;
use crate::number::Interval;
use crate::search::{Aim, Outcome, Problem, Sizes, Witness};
use crate::solve::{self, Effort, Ending, Threshold};

/// The unrestricted optimum of a concurrent game is added only up to this many transitions.
const CHEAP_TRANSITIONS: usize = 200_000;

impl Checker<'_> {
    pub(super) fn search(&mut self, task: &Task, results: &mut Results) -> Result<(), Failure> {
        let (objective, budget) = (task.objective, self.budget.clone());
        let seats = task.team.seats(&[objective])?;
        let sizes = task.team.sizes();
        if task.reported {
            self.details.atoms = self.atoms_of(task.team);
        }
        if sizes.range(&seats).is_none() {
            results.numbers.fill(Number::Nothing);
            results.verdicts.fill(Some(false));
            if task.reported {
                self.details.reading = Some("as no list of rules fits the bound".into());
            }
            return Ok(());
        }
        let problem = Problem { objective, root: objective.roots[0], side: task.side, seats: &seats, budget: &budget };
        let aim = match task.threshold {
            Some(threshold) => Aim::Meet(threshold.clone()),
            None => Aim::Best { precision: self.settings.precision, exact: self.settings.exact },
        };
        let first = usize::from(task.reported);
        if task.reported {
            let outcome = self.search_for_user(task, problem, sizes, &aim)?;
            results
                .verdicts
                .iter_mut()
                .take(1)
                .for_each(|verdict| *verdict = outcome.stop.is_none().then_some(outcome.satisfied));
            results.numbers.iter_mut().take(1).for_each(|number| *number = outcome.optimum.clone().into());
            self.stop = self.stop.take().or(outcome.stop);
        }
        match (task.threshold, &objective.roots[first..]) {
            (_, []) => {}
            (Some(threshold), roots) => problem.decide_all(roots, sizes, threshold, &mut results.verdicts[first..])?,
            (None, roots) => {
                for (&root, number) in roots.iter().zip(&mut results.numbers[first..]) {
                    budget.check()?;
                    let outcome = Problem { root, ..problem }.search(sizes, &aim, None);
                    *number = outcome.optimum.into();
                    self.stop = self.stop.take().or(outcome.stop);
                }
            }
        }
        Ok(())
    }

    fn search_for_user(&mut self, task: &Task, problem: Problem, sizes: Sizes, aim: &Aim) -> Result<Outcome, Failure> {
        let mut outcome = match aim {
            Aim::Best { .. } if self.settings.front => self.front(task, problem, sizes, aim)?,
            _ => problem.search(sizes, aim, None),
        };
        let answered =
            outcome.satisfied || task.threshold.is_none() && outcome.optimum.bounds.is_within(self.settings.precision);
        if let Some(witness) = outcome.best.as_mut().filter(|_| answered && self.settings.smallest) {
            let attained = |witness: &Witness| {
                Ok(Threshold { side: task.side, strict: false, bar: problem.exact_value(&witness.lists)? })
            };
            let threshold = task.threshold.cloned().map_or_else(|| attained(witness), Ok);
            self.details.minimal =
                Some(threshold.and_then(|threshold| problem.minimise(sizes, threshold, witness)).is_ok());
        }
        if task.threshold.is_some() {
            self.details.bounds = Some(outcome.optimum.bounds);
        } else if outcome.stop.is_none() {
            self.details.unrestricted = self.unrestricted(task);
        }
        if let Some(witness) = outcome.best.as_ref().filter(|_| answered || outcome.stop.is_some()) {
            let confirmed = self.confirm(task, witness, task.threshold.filter(|_| outcome.satisfied))?;
            (self.details.strategies, self.details.gaps) = (confirmed.strategies, confirmed.gaps);
            self.details.guarantee = Some(confirmed.value);
            self.lists = witness.lists.clone();
        }
        Ok(outcome)
    }

    /// Searches each bound from the least up, each starting from the last one's witness, and returns the last outcome.
    fn front(&mut self, task: &Task, problem: Problem, sizes: Sizes, aim: &Aim) -> Result<Outcome, Failure> {
        let rising = sizes.rising(problem.seats);
        let (mut points, mut previous) = (Vec::<FrontPoint>::new(), None::<Outcome>);
        for (index, &(size, sizes)) in rising.iter().enumerate() {
            let budget = problem.budget.share(1.0 / (rising.len() - index) as f64);
            let seed = previous.and_then(|outcome| outcome.best);
            let outcome = Problem { budget: &budget, ..problem }.search(sizes, aim, seed.clone());
            let strategies = match (&outcome.best, seed.zip(points.last())) {
                (Some(best), Some((seed, point))) if best.lists == seed.lists => point.strategies.clone(),
                (Some(best), _) => self.confirm(task, best, None)?.strategies,
                (None, _) => Vec::new(),
            };
            let value = Number::from(outcome.optimum.clone());
            points.push(FrontPoint { size, solved: value.is_within(self.settings.precision), value, strategies });
            previous = Some(outcome);
        }
        self.details.front = Some(points);
        Ok(previous.expect("the bound itself fits"))
    }

    /// The price of simplicity, where it costs about one more solution of the game.
    fn unrestricted(&self, task: &Task) -> Option<Interval> {
        let (objective, root) = (task.objective, task.objective.roots[0]);
        let members: Vec<_> = task.team.searched.iter().map(|(member, _)| member.player).collect();
        let arena = objective.contest(&[root], &members, task.side);
        let solvable = matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..));
        if arena.simultaneous && (!solvable || arena.matrix.transition_count() > CHEAP_TRANSITIONS) {
            return None;
        }
        let bounds =
            solve::bounds(&arena, &objective.goal, Effort { sweeps: 1000, ..Effort::new(&self.budget) }).ok()?;
        Some(bounds[root as usize]).filter(|bounds| bounds.is_within(self.settings.precision))
    }
}
