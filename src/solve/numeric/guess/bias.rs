//! A guess at the *bias* of a long-run average: the vector that one Bellman step raises by the gain in every state. If
//! the gain differs between states there is none, but the strategies are still those that are best under a weak
//! discount.
//!
//! Under a margin that pays a state's bias so far, the values are the bias plus the error of the gain over the margin.
//! So each evaluation corrects both, the more exactly the smaller the margin is.

use super::component::{FloatComponent, Loops};
use super::iteration::{FloatIteration, Margin};
use crate::budget::Stop;
use crate::number::Interval;
use crate::solve::graph::{ComponentPositions, Subarena};
use crate::solve::{Bellman, Effort, Side};

/// The limit on the rounds of strategy iteration under one margin.
const ROUNDS: usize = 100;
const PATIENCE: usize = 8;

impl<'a> FloatIteration<'a> {
    /// The iteration for the long-run average of `bellman`, from the guess `bias`. Its states are the arena's in
    /// ascending order, and all must have rows.
    pub fn for_bias(bellman: &Bellman<Interval>, bias: &[f64], effort: Effort<'a>) -> Result<Self, Stop> {
        let (arena, budget) = (bellman.arena, effort.budget);
        let mut states = arena.states().to_vec();
        states.sort_unstable();
        let positions = ComponentPositions::of(&states, arena.capacity());
        let subarena = Subarena::new(arena, &states, &positions, budget);
        let game = FloatComponent::new(bellman, &subarena, &[], Side::Max, Loops::Kept)?;
        let start = states.iter().map(|&state| bias[state as usize]).collect();
        FloatIteration::new(game, start, Margin { stop: 0.0, bonus: 0.0, signed: true }, PATIENCE, budget)
    }

    /// The moves in the state with this `number`: the place of the first side's group among the state's, and for each
    /// group the place of the second side's row in it.
    pub fn moves(&self, number: u32) -> (usize, impl Iterator<Item = usize>) {
        let groups = self.game.groups(number);
        let reply = |group: u32| (self.replies[group as usize] - self.game.rows_of(group).start) as usize;
        ((self.picks[number as usize] - groups.start) as usize, groups.map(reply))
    }

    /// Brings the values nearer to the bias, under the margin `stop`, and says whether the linear systems could be
    /// solved. That leaves of the error about the product of the margin and the time that the game takes to mix.
    pub fn approach_bias(&mut self, stop: f64) -> Result<bool, Stop> {
        self.margin.stop = stop;
        for _ in 0..ROUNDS {
            self.evaluate(1e-6, f64::EPSILON)?;
            let offset = self.values[0];
            self.values.iter_mut().for_each(|value| *value -= offset);
            let gain = offset * self.margin.stop;
            self.game.rows.constants.iter_mut().for_each(|reward| *reward -= gain);
            // The first side switches only against a best reply.
            let mut switches = |first| self.improve(first, 8.0 * f64::EPSILON, None).map(|change| change.has_switched);
            if !(switches(false)? || switches(true)?) || self.solver.steps < 1.0 {
                break;
            }
        }
        Ok(self.solver.steps >= 1.0)
    }
}
