//! The solution of an arena for a goal. It starts as float bounds, and does more only on request: finer floats, then
//! rationals, as far as a question needs them, and an optimal policy.

use super::goals::{self, seeded_bounds};
use super::{Arena, Bellman, Effort, Ending, Goal, Value, concurrent, seed};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Exact, Interval, Scalar};

/// Up to this many states, rationals are cheaper than a second pass with floats, unless the sides move at once.
const MAX_STATES_TO_SKIP_FINER_FLOATS: usize = 64;

/// What is known of the values of an arena's states. If the goal counts steps, only the roots have values.
pub struct Solution<'a> {
    pub(super) arena: &'a Arena<'a>,
    pub(super) goal: &'a Goal,
    pub(super) effort: Effort<'a>,
    /// Proven bounds on the value of each state.
    pub bounds: Vec<Interval>,
    /// The exact value of each state for which one was asked and found. It is empty until then.
    exact: Vec<Option<Exact>>,
    has_finest_bounds: bool,
}

impl<'a> Solution<'a> {
    pub fn new(arena: &'a Arena<'a>, goal: &'a Goal, effort: Effort<'a>) -> Result<Self, Stop> {
        Ok(Solution::from_bounds(arena, goal, effort, goals::bounds(arena, goal, effort)?))
    }

    /// As [`Self::new`], with a warm start from the bounds of `parent`.
    ///
    /// Any parent is sound. It is of use if it has this very goal, without step bounds, and `arena` differs from its
    /// arena only to the disadvantage of one side: then its optimistic bound for that side carries over.
    pub fn seeded(arena: &'a Arena<'a>, goal: &'a Goal, effort: Effort<'a>, parent: &Solution) -> Result<Self, Stop> {
        let is_comparable = std::ptr::eq(goal, parent.goal) && goal.phases.is_empty();
        let seed = is_comparable.then(|| seed::inherited(parent.arena, &parent.bounds, arena, effort.budget));
        let bounds = seeded_bounds(arena, goal, effort, seed.transpose()?.flatten().as_deref())?;
        Ok(Solution::from_bounds(arena, goal, effort, bounds))
    }

    /// Takes up a solution whose `bounds` were computed earlier, for this goal and an arena with the same values.
    pub fn from_bounds(arena: &'a Arena<'a>, goal: &'a Goal, effort: Effort<'a>, bounds: Vec<Interval>) -> Self {
        Solution { arena, goal, effort, bounds, exact: Vec::new(), has_finest_bounds: false }
    }

    pub fn arena(&self) -> &'a Arena<'a> {
        self.arena
    }

    pub fn at(&self, state: StateId) -> Value {
        match self.exact.get(state as usize) {
            Some(Some(exact)) => Value::exactly(exact.clone()),
            _ => Value::within(self.bounds[state as usize]),
        }
    }

    /// The best bounds on the value of each state, including what exact values tell.
    pub fn all_bounds(&self) -> Vec<Interval> {
        let exact = |state: usize| Some(self.exact.get(state)?.as_ref()?.bounds());
        self.bounds.iter().enumerate().map(|(state, &bounds)| exact(state).unwrap_or(bounds)).collect()
    }

    /// Refines the values of `states` until each passes `enough`. An exact value must pass it.
    pub fn refine(&mut self, states: &[StateId], enough: impl Fn(&Value) -> bool) -> Result<(), Stop> {
        let too_rough = |own: &Self| states.iter().copied().filter(|&s| !enough(&own.at(s))).collect::<Vec<_>>();
        let mut open = too_rough(self);
        let can_be_finer = |&state: &StateId| !self.bounds[state as usize].is_within(1e-12);
        let prefers_floats =
            self.arena.states().len() > MAX_STATES_TO_SKIP_FINER_FLOATS || self.arena.is_simultaneous();
        if !self.has_finest_bounds && prefers_floats && open.iter().any(can_be_finer) {
            self.has_finest_bounds = true;
            let effort = Effort { slack: 3e-14, ..self.effort };
            // A concurrent game starts cold. From a seed, iteration would end before it tries stationary strategies,
            // which give much tighter bounds; and here rationals often cannot make up for that.
            let finer = match self.arena.is_simultaneous() {
                true => Solution::new(self.arena, self.goal, effort)?,
                false => Solution::seeded(self.arena, self.goal, effort, self)?,
            };
            self.bounds.iter_mut().zip(finer.bounds).for_each(|(bounds, finer)| *bounds = bounds.meet(finer));
            open = too_rough(self);
        }
        if open.is_empty() {
            return Ok(());
        }
        let arena = self.arena.rooted_at(&open, self.effort.budget)?;
        self.exact.resize(self.bounds.len(), None);
        match goals::exact(&arena, self.goal, self.effort, &self.bounds) {
            Ok(exact) => {
                open.iter().for_each(|&state| self.exact[state as usize] = Some(exact[state as usize].clone()))
            }
            Err(stop) => {
                let values = self.partly_exact(&arena, self.goal, &self.bounds, stop.clone())?;
                open.iter().for_each(|&state| self.exact[state as usize] = values[state as usize].exact.clone());
                if !too_rough(self).is_empty() {
                    return Err(stop);
                }
            }
        }
        Ok(())
    }

    /// The fallback after `stop` has ended an exact solve. In a concurrent game some values may be provably rational
    /// although others are not. In any other case `stop` is passed on.
    pub(super) fn partly_exact(
        &self,
        arena: &Arena,
        goal: &Goal,
        bounds: &[Interval],
        stop: Stop,
    ) -> Result<Vec<Value>, Stop> {
        match (&goal.ending, &stop) {
            (&Ending::Total(_, forever), Stop::Limit(_))
                if arena.is_simultaneous() && goal.phases.is_empty() && !arena.matrix().has_intervals() =>
            {
                let bellman = Bellman::new(arena, goal.rewards.as_ref());
                concurrent::rational_values(&bellman, forever, bounds, self.effort.budget)?.ok_or(stop)
            }
            _ => Err(stop),
        }
    }

    pub fn exactly(&mut self, state: StateId) -> Result<Value, Stop> {
        self.refine(&[state], |value| value.exact.is_some())?;
        Ok(self.at(state))
    }
}
