//! The MDP in which one side makes all choices, as the opponents do once the strategies of a coalition are fixed: its
//! values, and a best response.

use super::Objective;
use crate::budget::{Budget, Stop};
use crate::game::RowId;
use crate::number::Interval;
use crate::solve::{self, Arena, Effort, Side, Solution};

impl Objective<'_> {
    /// Bounds on the value of each state if `side` makes all choices.
    pub fn mdp_values(&self, side: Side, budget: &Budget) -> Result<Vec<Interval>, Stop> {
        solve::bounds(&self.coalition_game(&self.roots, &[], side.other(), budget)?, &self.goal, Effort::new(budget))
    }

    /// An optimal memoryless policy for `side` if it makes all choices, as a row for each state. `values` are its
    /// [`Self::mdp_values`].
    pub fn best_response(&self, side: Side, values: &[Interval], budget: &Budget) -> Result<Vec<RowId>, Stop> {
        let (game, goal) = (self.game(), &self.goal);
        let arena = Arena::of_mdp(game, &self.roots, side, goal, budget)?;
        let policy = Solution::from_bounds(&arena, goal, Effort::new(budget), values.to_vec()).policy(side)?;
        let policy = policy.map_err(|_| Stop::Limit("no best reply without memory was found".into()))?;
        Ok(game.states().map(|state| policy.row(&arena, state).unwrap_or(game.rows(state).start)).collect())
    }
}
