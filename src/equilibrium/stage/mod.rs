//! The best equilibrium of one game in normal form, in floats or in rationals. Ties are the common case in the stage
//! games of a model, so nothing here assumes a game to be non-degenerate.
//!
//! - `game` is the game, with its dominated actions and its pure equilibria.
//! - `selection` says which equilibrium is best, and finds the best mixture under linear constraints.
//! - `correlated` is one such linear program. `nash` has one for each of the `vertices` of a best-response polyhedron.

mod correlated;
mod game;
mod nash;
mod selection;
#[cfg(test)]
mod tests;
mod vertices;

pub use game::{Draw, Lottery, Shape, StageGame};
pub use selection::Selection;

use crate::budget::{Budget, Stop};
use crate::solve::simplex::Field;

impl<T: Field> StageGame<T> {
    /// The equilibrium that `selection` prefers. It is `None` only if rounding has lost it.
    pub fn best_equilibrium(&self, selection: Selection, budget: &Budget) -> Result<Option<Lottery<T>>, Stop> {
        let (game, cells) = self.undominated();
        let lottery = match game.unbeatable_cell(selection) {
            Some(cell) => Some(Lottery::certain(cell)),
            None if selection.is_correlated => correlated::best(&game, selection, budget)?,
            None => nash::best(&game, selection, budget)?,
        };
        Ok(lottery.map(|own| own.renumbered(&cells)))
    }
}
