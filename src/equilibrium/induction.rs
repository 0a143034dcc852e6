//! Backward induction in floats. Each state plays the best equilibrium of the game that its successors' values make.
//!
//! Components are solved sinks first, and a cyclic one by iteration. Once only one goal is left, the other coalitions
//! have nothing to gain, and help with it, as they do in PRISM-games; that is an MDP.

use smallvec::SmallVec;

use super::rounding::{StageSolver, in_fractions};
use super::stage::{Lottery, Selection};
use super::{GeneralSumGame, Profile};
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId, StateSet, members, set_of};
use crate::number::Interval;
use crate::solve::{self, Arena, Effort, Forever, Side, Solution, strongly_connected};

/// The most sweeps over one component in one pass.
pub const SWEEPS: usize = 1000;
/// A sweep that moves no value by more than this share of the greatest is the last.
const CONVERGED: f64 = 1e-13;

pub struct Induction<'a> {
    game: &'a GeneralSumGame<'a>,
    budget: &'a Budget,
    stages: StageSolver,
    /// For each coalition, what it expects in each state. A cyclic component is iterated from what is here.
    pub values: Vec<Vec<f64>>,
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
        let mut induction = Induction { game, budget, stages, values, profile, infinite, order, ends };
        let cyclic = induction.cyclic_states();
        for coalition in 0..game.goals.len() {
            induction.find_infinite(coalition, &cyclic)?;
            induction.help_alone(coalition)?;
        }
        Ok(induction)
    }

    /// The MDP from `roots` in which all coalitions work together on the goal of one, for `side`.
    fn cooperation(&self, coalition: usize, roots: &[StateId], side: Side) -> Result<Arena<'a>, Stop> {
        let (game, ends) = (self.game.game, self.game.ending(coalition).0);
        Arena::explore(game, roots, side, false, self.budget, |state, choices| {
            game.rows(state).filter(|_| !ends.contains(state)).for_each(|row| choices.group([row]));
        })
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
            (self.cooperation(coalition, &alone, side)?, Effort { slack: 3e-14, ..Effort::new(self.budget) });
        let mut solution = Solution::new(&arena, self.game.goals[coalition], effort)?;
        let policy = solution.policy(side)?.map_err(|_| Stop::Limit("no policy for the last goal was found".into()))?;
        for state in alone {
            self.values[coalition][state as usize] = solution.bounds[state as usize].middle();
            let is_taken = |&cell: &usize| policy.row(&arena, state) == Some(self.game.row(state, cell));
            self.profile.set_cell(state, (0..game.rows(state).len()).find(is_taken).expect("the goal is running"));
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

    /// What `coalition` expects of `row`.
    fn expected(&self, coalition: usize, row: RowId) -> f64 {
        let (matrix, values) = (self.game.game.matrix(), &self.values[coalition]);
        let rewards = self.game.goals[coalition].rewards.as_ref();
        let earned = rewards.map_or(0.0, |rewards| rewards.numbers.float(rewards.values[row as usize]));
        let chance = |id| matrix.numbers().float(id).max(f64::MIN_POSITIVE);
        matrix.row(row).fold(earned, |sum, (to, p)| sum + chance(p) * values[to as usize])
    }

    /// The coalitions whose values in `state` depend on what is played.
    fn concerned(&self, state: StateId) -> SmallVec<[usize; 4]> {
        self.game.running(state).filter(|&coalition| !self.infinite[coalition][state as usize]).collect()
    }

    /// The best equilibrium in `state`. Among those with the same payoffs, it has the most `progress`.
    fn stage(&mut self, state: StateId, progress: impl Fn(RowId) -> f64) -> Result<Lottery<f64>, Stop> {
        let (shape, mut concerned) = (self.game.shape(state), self.concerned(state));
        concerned.retain(|own| !self.game.paying[*own].contains(state as usize));
        if shape.cell_count() == 1 {
            return Ok(Lottery::certain(0));
        }
        let mut outcomes = vec![0.0; shape.cell_count() * (shape.0.len() + 1)];
        for (cell, outcome) in outcomes.chunks_mut(shape.0.len() + 1).enumerate() {
            let row = self.game.row(state, cell);
            concerned.iter().for_each(|&own| outcome[own] = self.game.side.sign() * self.expected(own, row) + 0.0);
            outcome[shape.0.len()] = progress(row);
        }
        self.stages.solve(shape, outcomes, concerned, self.budget)
    }

    /// Gives `state` the values of `lottery`, and `moved` each coalition's old and new one.
    fn update(&mut self, state: StateId, lottery: &Lottery<f64>, mut moved: impl FnMut(usize, f64, f64)) {
        let cells = lottery.cells();
        for own in self.concerned(state) {
            let value = cells.iter().map(|&(cell, p)| p * self.expected(own, self.game.row(state, cell))).sum();
            moved(own, std::mem::replace(&mut self.values[own][state as usize], value), value);
        }
    }

    fn play(&mut self, state: StateId, lottery: &Lottery<f64>) {
        match lottery.cells()[..] {
            [(cell, _)] => self.profile.set_cell(state, cell),
            _ => self.profile.set(state, &in_fractions(lottery)),
        }
    }

    /// Solves every state in which several goals are running. The result is a state whose values kept moving, if any did.
    pub fn pass(&mut self) -> Result<Option<StateId>, Stop> {
        let (mut restless, mut pending) = (None, StateSet::with_capacity(self.game.game.state_count()));
        for index in 0..self.ends.len() {
            self.budget.tick(index)?;
            let places = index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index];
            let component = SmallVec::<[StateId; 1]>::from_slice(&self.order[places]);
            if self.is_cyclic(&component) {
                restless = restless.or(self.iterate(&component)?);
                self.play_toward_exits(component.into_vec(), &mut pending)?;
            } else {
                let lottery = self.stage(component[0], |_| 0.0)?;
                self.update(component[0], &lottery, |_, _, _| ());
                self.play(component[0], &lottery);
            }
        }
        Ok(restless)
    }

    /// Iterates the values of `component`. The result is the state that moved most in the end, unless they converged.
    fn iterate(&mut self, component: &[StateId]) -> Result<Option<StateId>, Stop> {
        let mut restless = None;
        for _ in 0..SWEEPS {
            // For each coalition: its greatest value, and its greatest change with the state of that.
            let mut extremes = SmallVec::<[_; 4]>::from_elem((0.0f64, 0.0, 0), self.values.len());
            for (step, &state) in component.iter().enumerate() {
                self.budget.tick(step)?;
                let lottery = self.stage(state, |_| 0.0)?;
                self.update(state, &lottery, |coalition, old, new| {
                    let (size, change, place) = &mut extremes[coalition];
                    *size = if new.is_finite() { size.max(new.abs()) } else { *size };
                    if (new - old).abs() > *change {
                        (*change, *place) = ((new - old).abs(), state);
                    }
                });
            }
            restless = extremes.iter().find(|(size, change, _)| *change > CONVERGED * size).map(|own| own.2);
            if restless.is_none() {
                break;
            }
        }
        Ok(restless)
    }

    /// Picks the equilibria of the `states` of a component. At a fixed point, waiting for ever looks as good as what is
    /// waited for. So, as in an attractor, each state takes one that may lead out of the states that are still `pending`.
    fn play_toward_exits(&mut self, mut states: Vec<StateId>, pending: &mut StateSet) -> Result<(), Stop> {
        let (game, matrix) = (self.game, self.game.game.matrix());
        pending.extend(states.iter().map(|&state| state as usize));
        let mut is_stuck = false;
        while !states.is_empty() {
            for (step, &state) in states.iter().enumerate() {
                self.budget.tick(step)?;
                let leaves = |row| matrix.successors(row).iter().any(|&to| !pending[to as usize]);
                if is_stuck || game.game.rows(state).any(leaves) {
                    let lottery = self.stage(state, |row| f64::from(leaves(row)))?;
                    if is_stuck || lottery.cells().iter().any(|&(cell, _)| leaves(game.row(state, cell))) {
                        self.play(state, &lottery);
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
