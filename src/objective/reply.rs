//! An optimal policy for a side that makes all choices: the opponents' best reply to fixed strategies.
//!
//! Rows that keep the value are not enough, since they may circle for ever. Each state gets one that also leads a step
//! nearer to where the side wants to be. The chain that results is solved, and must have the value of the MDP.

use super::Objective;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, members};
use crate::number::{Interval, Scalar};
use crate::solve::{self, Arena, Bellman, Effort, Ending, Forever, Side, Sources, end_components};

const TOLERANCE: f64 = 1e-6;

struct Policy<'a> {
    arena: &'a Arena<'a>,
    budget: &'a Budget,
    rows: Vec<RowId>,
    decided: StateSet,
    sources: Sources,
}

impl Policy<'_> {
    /// Decides the states that can reach `targets` through `usable` rows.
    fn attract(
        &mut self,
        targets: impl Iterator<Item = StateId>,
        usable: impl Fn(StateId, RowId) -> bool,
    ) -> Result<(), Stop> {
        let mut queue: std::collections::VecDeque<StateId> = targets.collect();
        queue.iter().for_each(|&state| self.decided.insert(state as usize));
        let mut steps = 0;
        while let Some(target) = queue.pop_front() {
            steps += 1;
            self.budget.tick(steps)?;
            for &(state, row) in self.sources.of(target) {
                if usable(state, row) && !self.decided.put(state as usize) {
                    self.rows[state as usize] = row;
                    queue.push_back(state);
                }
            }
        }
        Ok(())
    }

    /// Makes play stay in each end component of `allowed` states that has a `wanted` row, and take that row for ever.
    fn settle(
        &mut self,
        allowed: impl Fn(StateId) -> bool,
        wanted: impl Fn(StateId, RowId) -> bool,
    ) -> Result<(), Stop> {
        let arena = self.arena.restricted(self.arena.states(), self.budget, |state, _, _| allowed(state))?;
        let (components, stays) = end_components(&arena, self.budget)?;
        for component in components {
            let rows = component.iter().flat_map(|&state| arena.all_rows(state).map(move |row| (state, row)));
            let anchor = rows.filter(|&(_, row)| stays[row as usize]).find(|&(state, row)| wanted(state, row));
            if let Some((state, row)) = anchor.filter(|&(state, _)| !self.decided[state as usize]) {
                self.rows[state as usize] = row;
                self.attract([state].into_iter(), |_, row| stays[row as usize])?;
            }
        }
        Ok(())
    }
}

impl Objective<'_> {
    /// Bounds on the value of each state if `side` makes all choices.
    pub fn values_for(&self, side: Side, budget: &Budget) -> Result<Vec<Interval>, Stop> {
        solve::bounds(&self.contest(&self.roots, &[], side.other(), budget)?, &self.goal, Effort::new(budget))
    }

    /// For each state that play can reach, the row to take. The goal counts no steps, and `values` are those for `side`.
    pub fn best_rows(&self, side: Side, values: &[Interval], budget: &Budget) -> Result<Vec<RowId>, Stop> {
        let (game, goal, effort) = (self.game(), &self.goal, Effort::new(budget));
        let arena = Arena::explore(game.matrix(), &self.roots, side, false, budget, |state, choices| {
            game.rows(state).filter(|_| !goal.ends_at(state)).for_each(|row| choices.group([row]));
        })?;
        let bellman = Bellman::<Interval>::new(&arena, goal.rewards.as_ref());
        let rows = match goal.ending {
            Ending::LongRun => {
                let groups = solve::long_run_with_policy(&bellman, effort)?.1;
                groups.iter().map(|&group| arena.row(group, 0)).collect()
            }
            _ => self.progressing(&bellman, values, budget)?,
        };
        let chain = arena.restricted(&self.roots, budget, |state, _, row| rows[state as usize] == row)?;
        let reached = solve::bounds(&chain, goal, effort)?;
        let falls_short = |&root: &StateId| {
            let (reached, best) = (reached[root as usize], values[root as usize]);
            reached.compare(&best).is_some_and(|order| order.is_ne()) && !reached.hull(best).is_within(TOLERANCE)
        };
        if self.roots.iter().any(falls_short) {
            return Err(Stop::Limit("no best reply without memory was found".into()));
        }
        Ok(rows)
    }

    fn progressing(
        &self,
        bellman: &Bellman<Interval>,
        values: &[Interval],
        budget: &Budget,
    ) -> Result<Vec<RowId>, Stop> {
        let (arena, goal, side) = (bellman.arena, &self.goal, bellman.arena.first);
        let keeps = |state: StateId, row| {
            bellman.row(row, values).compare(&values[state as usize]) != Some(side.other().better())
        };
        let (mut rows, sources) = (vec![0; arena.capacity()], Sources::new(arena, budget)?);
        for (step, &state) in arena.states().iter().enumerate() {
            budget.tick(step)?;
            let mut own = arena.all_rows(state);

            rows[state as usize] = own.find(|&row| keeps(state, row)).unwrap_or(self.game().rows(state).start);
        }
        let mut policy = Policy { arena, budget, rows, decided: StateSet::with_capacity(arena.capacity()), sources };
        let states = || arena.states().iter().copied();
        match (&goal.ending, side) {
            (Ending::Total(_, Forever::Infinity), Side::Max) => policy.settle(|_| true, |_, _| true)?,
            (Ending::Total(_, Forever::Sum), Side::Max) if bellman.has_rewards() => {
                policy.settle(|_| true, |_, row| bellman.reward(row).is_some())?;
            }
            (Ending::Parity(priorities), _) => {
                let priority = |state: StateId| priorities[state as usize];
                let own = states().map(priority).filter(|least| (least % 2 == 0) == (side == Side::Max));
                for least in own.collect::<std::collections::BTreeSet<_>>() {
                    policy.settle(|state| priority(state) >= least, |state, _| priority(state) == least)?;
                }
            }
            _ => {}
        }
        let settled = policy.decided.clone();
        policy.attract(members(&settled), keeps)?;
        let may_rest = side == Side::Max && !bellman.is_signed();
        let is_spent = |state: StateId| may_rest && values[state as usize] == Interval::ZERO;
        policy.attract(states().filter(|&state| goal.ends_at(state) || is_spent(state)), keeps)?;
        Ok(policy.rows)
    }
}
