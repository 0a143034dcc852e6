//! An objective on the game in which the opponents pick among the corners of intervals as they do among rows.

use super::Objective;
use crate::budget::{Budget, Stop};
use crate::game::{NaturesPick, Part, RowId};

impl Objective<'_> {
    /// As [`Game::with_a_row_for_each_pick`](crate::game::Game::with_a_row_for_each_pick). The opponents must make all
    /// other choices too, since the rows of one choice are no longer told apart from the others.
    pub fn with_picks(
        &self,
        picks: impl Fn(&[Part]) -> Result<Vec<Vec<NaturesPick>>, Stop>,
        told: impl FnMut(RowId, &[Part], &[NaturesPick]),
        budget: &Budget,
    ) -> Result<Objective<'static>, Stop> {
        let (game, parent_rows) = self.game().with_a_row_for_each_pick(&self.roots, picks, told, budget)?;
        let mut listed = self.carried_to(game, self.game().states().collect(), parent_rows);
        listed.memory = self.memory.clone();
        Ok(listed)
    }

    /// As [`Self::with_picks`], with all corners.
    pub fn with_all_corners(&self, budget: &Budget) -> Result<Objective<'static>, Stop> {
        self.with_picks(|parts| crate::game::all_picks(parts, usize::MAX), |_, _, _| {}, budget)
    }
}
