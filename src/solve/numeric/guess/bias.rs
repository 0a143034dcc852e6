//! A guess at the *bias* of a communicating MDP: the vector that one Bellman step raises by the gain in every state.
//!
//! Under a margin that pays a state's bias so far, the values are the bias plus the error of the gain over the margin.
//! So each evaluation corrects both, the more exactly the smaller the margin is.

use super::iteration::FloatIteration;
use crate::budget::Stop;

impl FloatIteration<'_> {
    /// Brings the values nearer to the bias, in at most so many `rounds` of policy iteration. The game must keep its
    /// loops, and its margin have no bonus.
    pub fn approach_bias(&mut self, rounds: usize) -> Result<(), Stop> {
        for _ in 0..rounds {
            self.evaluate(1e-6, f64::EPSILON)?;
            let offset = self.values[0];
            self.values.iter_mut().for_each(|value| *value -= offset);
            let gain = offset * self.margin.stop;
            self.game.rows.constants.iter_mut().for_each(|reward| *reward -= gain);
            if !self.improve(true, 8.0 * f64::EPSILON, None)?.has_switched || self.solver.steps < 1.0 {
                break;
            }
        }
        Ok(())
    }
}
