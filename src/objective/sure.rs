//! Sure winning: a path formula must hold on every path, whatever chance does.
//!
//! That is probability 1 in the game where the opponents pick the outcome of each row and of each coin. No chance is
//! left there, so its values are 0 and 1, and the coalition gains nothing by hiding its move. The opponents see it, as
//! in ATL (Alur, Henzinger, Kupferman 2002).

use super::Objective;
use crate::budget::{Budget, Stop};
use crate::game::{PlayerId, StateId};

impl Objective<'_> {
    /// The same goal, which must be a probability, with chance on the side of the opponents. States keep their numbers.
    pub fn surely(&self, budget: &Budget) -> Result<Objective<'static>, Stop> {
        let (game, parent_rows) = self.game().with_a_row_for_each_outcome(&self.roots, budget)?;
        let mut sure = self.carried_to(game, self.game().states().collect(), parent_rows);
        (sure.is_sure, sure.memory) = (true, self.memory.clone());
        Ok(sure)
    }

    /// As [`Game::choice_count`](crate::game::Game::choice_count), but the outcomes of a choice count once.
    pub fn choice_count(&self, player: PlayerId, state: StateId) -> usize {
        match self.game() {
            game if self.is_sure && game.moves_alone(player, state) => game.choices(state).count(),
            game => game.choice_count(player, state),
        }
    }
}
