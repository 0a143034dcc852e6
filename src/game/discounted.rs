//! Discounting as a chance of stopping (Shapley 1953). If play goes on after each step only with the probability of the
//! discount factor, its expected total reward is the discounted one.

use super::{Game, RowId, Rows, StateId};
use crate::budget::{Budget, Stop};
use crate::number::{NumberId, Rational};

impl Game {
    /// A copy of this game that starts in `roots`, and in which each row leads to a sink with probability `1 - factor`.
    /// States and rows keep their numbers. The sink is the last state, and its one row has the moves of the first row.
    pub fn discounted(&self, factor: &Rational, roots: &[StateId], budget: &Budget) -> Result<Game, Stop> {
        let (matrix, sink) = (self.matrix(), self.state_count() as StateId);
        let mut rows = Rows::new(matrix.numbers().clone());
        let [going_on, stopping] = [factor.clone(), Rational::ONE - factor].map(|own| rows.numbers.intern(own));
        for row in 0..matrix.row_count() as RowId {
            budget.tick(row as usize)?;
            budget.hold(rows.bytes(), "the discounted game")?;
            rows.add_scaled(matrix, row, going_on);
            rows.add(sink, stopping);
            rows.close();
        }
        rows.add(sink, NumberId::ONE);
        let first_row = [self.first_rows(), &[rows.close() + 1]].concat();
        let sources: Vec<RowId> = (0..matrix.row_count() as RowId).chain([0]).collect();
        Ok(Game::new(roots.to_vec(), first_row, rows.into_matrix(self.state_count() + 1), self.moves_of_rows(&sources)))
    }
}
