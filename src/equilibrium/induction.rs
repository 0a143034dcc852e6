//! Backward induction in floats. Each state plays the best equilibrium of the game that its successors' values make.
//!
//! Components are solved sinks first, and a cyclic one by iteration. Once only one goal is left, the other coalitions
//! have nothing to gain, and help with it, as they do in PRISM-games; that is an MDP.

use smallvec::SmallVec;

use super::rounding::StageSolver;
use super::stage::{Lottery, Selection};
use super::{GeneralSumGame, Profile};
use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId, StateSet, members, set_of};
use crate::number::Interval;
use crate::solve::{self, Arena, Effort, Forever, Goal, Side, Solution, strongly_connected};

/// The most sweeps over one component in one pass.
pub const SWEEPS: usize = 1000;
/// A sweep that moves no value by more than this share of its size is the last.
const CONVERGED: f64 = 1e-13;
/// The relative error of a step in the MDP of the last goal.
const SLACK: f64 = 3e-14;
/// A new start gives this in place of infinity. On a cycle infinity would uphold itself, however surely play leaves.
const HUGE: f64 = 1e30;

pub struct Induction<'a> {
    game: &'a GeneralSumGame<'a>,
    budget: &'a Budget,
    stages: StageSolver,
    /// For each coalition, what it expects in each state. A cyclic component is iterated from what is here.
    values: Vec<Vec<f64>>,
    /// For each coalition that has negative rewards, what it would expect if they were positive. Rounding errors are
    /// relative to that.
    sizes: Vec<Option<Vec<f64>>>,
    pub profile: Profile,
    /// For each coalition, the states in which its value is infinite whatever is played.
    infinite: Vec<StateSet>,
    /// The states in which several goals are running, by component, sinks first; and where each component ends.
    order: Vec<StateId>,
    ends: Vec<usize>,
}

impl<'a> Induction<'a> {
    pub fn new(game: &'a GeneralSumGame<'a>, selection: Selection, budget: &'a Budget) -> Result<Self, Stop> {
        let (matrix, count) = (game.game.matrix(), game.game.state_count());
        let contested = set_of(count, |state| game.running(state as StateId).nth(1).is_some());
        let successors = |state| {
            game.game.rows(state).flat_map(|row| matrix.successors(row)).copied().filter(|&to| contested[to as usize])
        };
        let (mut order, mut ends) = (Vec::new(), Vec::new());
        let roots = Vec::from_iter(members(&contested));
        strongly_connected(count, &roots, successors, budget, |component| {
            order.extend(component);
            ends.push(order.len());
            Ok(())
        })?;
        let start = |coalition| {
            let (ends, forever) = game.ending(coalition);
            let value =
                |state| ends.payoff::<Interval>(state).map_or(f64::from(forever == Forever::One), Interval::middle);
            game.game.states().map(value).collect()
        };
        let (values, infinite) = ((0..game.goals.len()).map(start).collect(), Vec::new());
        let (stages, profile) = (StageSolver::new(selection), Profile::new(count));
        let is_signed = |goal: &Goal| goal.rewards.as_ref().is_some_and(Rewards::any_negative);
        let sizes = game.goals.iter().map(|goal| is_signed(goal).then(|| vec![0.0; count])).collect();
        let mut induction = Induction { game, budget, stages, values, sizes, profile, infinite, order, ends };
        let cyclic = induction.cyclic_states();
        for coalition in 0..game.goals.len() {
            induction.find_infinite(coalition, &cyclic)?;
            induction.help_alone(coalition)?;
        }
        Ok(induction)
    }

    /// The MDP from `roots` in which all coalitions work together on the goal of one, for `side`.
    fn cooperation(&self, coalition: usize, roots: &[StateId], side: Side) -> Result<Arena<'a>, Stop> {
        Arena::of_mdp(self.game.game, roots, side, self.game.goals[coalition], self.budget)
    }

    /// Marks the `cyclic` states in which a reward is infinite under every profile. Iteration would never get there.
    fn find_infinite(&mut self, coalition: usize, cyclic: &[StateId]) -> Result<(), Stop> {
        let (goal, mut infinite) = (self.game.goals[coalition], StateSet::with_capacity(self.game.game.state_count()));
        if !goal.is_probability() && !cyclic.is_empty() {
            let arena = self.cooperation(coalition, cyclic, Side::Min)?;
            let least = solve::bounds(&arena, goal, Effort { sweeps: 0, ..Effort::new(self.budget) })?;
            infinite.extend(cyclic.iter().map(|&own| own as usize).filter(|&own| least[own].lower == f64::INFINITY));
        }
        infinite.ones().for_each(|state| self.values[coalition][state] = f64::INFINITY);
        self.infinite.push(infinite);
        Ok(())
    }

    /// Solves the states in which only the goal of `coalition` is running.
    fn help_alone(&mut self, coalition: usize) -> Result<(), Stop> {
        let GeneralSumGame { game, side, .. } = *self.game;
        let alone = Vec::from_iter(game.states().filter(|&state| self.game.running(state).eq([coalition])));
        if alone.is_empty() {
            return Ok(());
        }
        let (arena, effort) =
            (self.cooperation(coalition, &alone, side)?, Effort { slack: SLACK, ..Effort::new(self.budget) });
        let mut solution = Solution::new(&arena, self.game.goals[coalition], effort)?;
        let policy = solution.policy(side)?.map_err(|_| Stop::Limit("no policy for the last goal was found".into()))?;
        for state in alone {
            self.values[coalition][state as usize] = solution.bounds[state as usize].middle();
            let is_taken = |&cell: &usize| policy.row(&arena, state) == Some(self.game.row(state, cell));
            self.profile.set_cell(state, (0..game.rows(state).len()).find(is_taken).expect("the goal is running"));
            let bounds = solution.bounds[state as usize];
            self.sizes[coalition]
                .iter_mut()
                .for_each(|own| own[state as usize] = bounds.middle().abs() + (bounds.upper - bounds.lower) / SLACK);
        }
        Ok(())
    }

    fn components(&self) -> impl Iterator<Item = &[StateId]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.order[std::mem::replace(start, end)..end]))
    }

    fn is_cyclic(&self, component: &[StateId]) -> bool {
        let game = self.game.game;
        component.len() > 1 || game.rows(component[0]).any(|row| game.matrix().successors(row).contains(&component[0]))
    }

    /// The states whose values come from iteration.
    pub fn cyclic_states(&self) -> Vec<StateId> {
        self.components().filter(|own| self.is_cyclic(own)).flatten().copied().collect()
    }

    fn earned(&self, coalition: usize, row: RowId) -> f64 {
        self.game.goals[coalition].rewards.as_ref().map_or(0.0, |own| own.numbers.float(own.values[row as usize]))
    }

    /// What `coalition` expects of `row`, and the size of the terms of that.
    fn expected(&self, coalition: usize, row: RowId) -> (f64, f64) {
        let (matrix, earned) = (self.game.game.matrix(), self.earned(coalition, row));
        let chance = |id| matrix.numbers().float(id).max(f64::MIN_POSITIVE);
        let mean = |values: &Vec<f64>| matrix.row(row).map(|(to, p)| chance(p) * values[to as usize]).sum::<f64>();
        let value = earned + mean(&self.values[coalition]);
        (value, self.sizes[coalition].as_ref().map_or(value, |sizes| earned.abs() + mean(sizes)))
    }

    /// What `coalition` expects in `state`, and the size of the terms of that.
    pub fn value(&self, coalition: usize, state: StateId) -> (f64, f64) {
        let value = self.values[coalition][state as usize];
        (value, self.sizes[coalition].as_ref().map_or(value, |sizes| sizes[state as usize]))
    }

    /// Whether a value stands for infinity, or for a fair chance of it.
    pub fn is_huge(value: f64) -> bool {
        value > HUGE * 1e-12
    }

    /// Makes the next pass start from these `values` in `state`.
    pub fn restart(&mut self, state: StateId, values: impl Iterator<Item = f64>) {
        for (coalition, value) in values.enumerate().filter(|&(own, _)| !self.infinite[own][state as usize]) {
            self.values[coalition][state as usize] = if value == f64::INFINITY { HUGE } else { value };
        }
    }

    /// The coalitions whose values in `state` depend on what is played.
    fn concerned(&self, state: StateId) -> SmallVec<[usize; 4]> {
        self.game.running(state).filter(|&coalition| !self.infinite[coalition][state as usize]).collect()
    }

    /// The best equilibrium in `state`. Among those with the same payoffs, it has the most `progress`.
    fn stage(&mut self, state: StateId, progress: impl Fn(&Self, RowId) -> f64) -> Result<Lottery<f64>, Stop> {
        let (shape, mut concerned) = (self.game.shape(state), self.concerned(state));
        concerned.retain(|own| !self.game.paying[*own].contains(state as usize));
        if shape.cell_count() == 1 {
            return Ok(Lottery::certain(0));
        }
        let mut outcomes = vec![(0.0, 0.0); shape.cell_count() * (shape.0.len() + 1)];
        for (cell, outcome) in outcomes.chunks_mut(shape.0.len() + 1).enumerate() {
            let row = self.game.row(state, cell);
            for &own in &concerned {
                let (value, size) = self.expected(own, row);
                outcome[own] = (self.game.side.sign() * value + 0.0, size);
            }
            outcome[shape.0.len()].0 = progress(self, row);
        }
        self.stages.solve(shape, &outcomes, concerned, self.budget)
    }

    /// Gives `state` the values of `lottery`, and `moved` each coalition's change with the size of its value.
    fn update(&mut self, state: StateId, lottery: &Lottery<f64>, mut moved: impl FnMut(f64, f64)) {
        let cells = lottery.cells();
        for own in self.concerned(state) {
            let (value, size) = cells.iter().fold((0.0, 0.0), |sum, &(cell, p)| {
                let (value, size) = self.expected(own, self.game.row(state, cell));
                (sum.0 + p * value, sum.1 + p * size)
            });
            self.sizes[own].iter_mut().for_each(|sizes| sizes[state as usize] = size);
            moved((value - std::mem::replace(&mut self.values[own][state as usize], value)).abs(), size);
        }
    }

    /// Solves every state in which several goals are running. The result is a state that kept moving, if any did.
    pub fn pass(&mut self) -> Result<Option<StateId>, Stop> {
        let (mut restless, mut pending) = (None, StateSet::with_capacity(self.game.game.state_count()));
        for index in 0..self.ends.len() {
            self.budget.tick(index)?;
            let places = index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index];
            let component = SmallVec::<[StateId; 1]>::from_slice(&self.order[places.clone()]);
            if self.is_cyclic(&component) {
                restless = restless.or(self.iterate(&component)?);
                // Another order may come to rest where this one does not.
                self.order[places].reverse();
                self.play_toward_exits(component.into_vec(), &mut pending)?;
            } else {
                let lottery = self.stage(component[0], |_, _| 0.0)?;
                self.update(component[0], &lottery, |_, _| ());
                self.profile.set(component[0], &lottery);
            }
        }
        Ok(restless)
    }

    /// Iterates the values of `component`. The result is a state that still moved in the end, if any did.
    fn iterate(&mut self, component: &[StateId]) -> Result<Option<StateId>, Stop> {
        let mut restless = None;
        for _ in 0..SWEEPS {
            restless = None;
            for (step, &state) in component.iter().enumerate() {
                self.budget.tick(step)?;
                let lottery = self.stage(state, |_, _| 0.0)?;
                self.update(state, &lottery, |change, size| {
                    restless = restless.or((change > CONVERGED * size).then_some(state))
                });
            }
            if restless.is_none() {
                break;
            }
        }
        Ok(restless)
    }

    /// Whether `row` of `state` earns toward a sum that is to be infinite.
    fn earns_for_ever(&self, state: StateId, row: RowId) -> bool {
        let is_wanted = |own: usize| Self::is_huge(self.values[own][state as usize]) && self.earned(own, row) > 0.0;
        self.game.side == Side::Max && self.game.running(state).any(is_wanted)
    }

    /// Picks the equilibria of the `states` of a component. At a fixed point, waiting for ever looks as good as what is
    /// waited for. So, as in an attractor, each state takes one that may lead out of the `pending` states.
    fn play_toward_exits(&mut self, mut states: Vec<StateId>, pending: &mut StateSet) -> Result<(), Stop> {
        let (game, matrix) = (self.game, self.game.game.matrix());
        pending.extend(states.iter().map(|&state| state as usize));
        let mut is_stuck = false;
        while !states.is_empty() {
            for (step, &state) in states.iter().enumerate() {
                self.budget.tick(step)?;
                let leaves = |row| matrix.successors(row).iter().any(|&to| !pending[to as usize]);
                let progress =
                    |own: &Self, row| 2.0 * f64::from(leaves(row)) + f64::from(own.earns_for_ever(state, row));
                if is_stuck || game.game.rows(state).any(|row| progress(self, row) > 0.0) {
                    let lottery = self.stage(state, progress)?;
                    if is_stuck || lottery.cells().iter().any(|&(cell, _)| progress(self, game.row(state, cell)) > 0.0)
                    {
                        self.profile.set(state, &lottery);
                        pending.remove(state as usize);
                    }
                }
            }
            let before = states.len();
            states.retain(|&state| pending[state as usize]);
            states.reverse();
            is_stuck = states.len() == before;
        }
        Ok(())
    }
}
