//! An objective on a game without intervals, in which nature's picks are rows. It is for those who follow single plays,
//! write the game out, or weigh several objectives at once.

use super::Objective;
use crate::budget::{Budget, Stop};
use crate::game::{Game, NaturesPick, Part, RowId, Rows};

impl Objective<'_> {
    /// The same goal, where each row with intervals is split into one for each of its `picks`, with the same moves. Whoever
    /// picks the row then picks for nature too. States keep their numbers. `told` hears of each new row in turn.
    pub fn with_picks(
        &self,
        picks: impl Fn(&[Part]) -> Result<Vec<Vec<NaturesPick>>, Stop>,
        mut told: impl FnMut(&[Part], &[NaturesPick]),
        budget: &Budget,
    ) -> Result<Objective<'static>, Stop> {
        let (game, matrix) = (self.game(), self.game().matrix());
        let (mut rows, mut first_row, mut sources) =
            (Rows::new(matrix.numbers().clone()), vec![0], Vec::<RowId>::new());
        for state in game.states() {
            budget.tick(state as usize)?;
            budget.hold(rows.bytes(), "the game with the corners of its intervals")?;
            for row in game.rows(state) {
                let parts = matrix.parts(row);
                for picks in if parts.is_empty() { vec![Vec::new()] } else { picks(parts)? } {
                    if parts.is_empty() {
                        rows.add_copy(matrix, row);
                    }
                    for (part, pick) in parts.iter().zip(&picks) {
                        for (to, probability) in pick.outcomes(part) {
                            let probability = rows.numbers.intern(probability);
                            let probability = rows.numbers.product(probability, part.weight);
                            rows.add(to, probability);
                        }
                    }
                    rows.close();
                    sources.push(row);
                    told(parts, &picks);
                }
            }
            first_row.push(rows.count());
        }
        let listed = Game::new(
            self.roots.clone(),
            first_row,
            rows.into_matrix(game.state_count()),
            game.moves_of_rows(&sources),
        );
        let mut listed = self.carried_to(listed, game.states().collect(), sources);
        listed.memory = self.memory.clone();
        Ok(listed)
    }
}
