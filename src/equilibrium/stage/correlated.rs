//! The best correlated equilibrium, by linear programming over the probabilities of the cells.

use smallvec::smallvec;

use super::selection::Weights;
use super::{Lottery, Selection, StageGame};
use crate::budget::{Budget, Stop};
use crate::solve::simplex::{Field, Vector};

pub fn best<T: Field>(game: &StageGame<T>, selection: Selection, budget: &Budget) -> Result<Option<Lottery<T>>, Stop> {
    let (shape, count) = (&game.shape, game.shape.cell_count());
    let swaps: usize = shape.0.iter().map(|actions| actions * actions).sum();
    budget.hold(2 * swaps * count * size_of::<T>(), "the linear program of one state")?;
    // In each cell, what a coalition gains by taking another action whenever it is told one.
    let mut gains = Vec::new();
    for (coalition, &actions) in shape.0.iter().enumerate() {
        for (told, taken) in (0..actions * actions).map(|swap| (swap / actions, swap % actions)) {
            let mut gain: Vector<T> = smallvec![T::ZERO; count];
            for (cell, instead) in shape.cells_with(coalition, told).zip(shape.cells_with(coalition, taken)) {
                gain[cell] = game.payoff(instead, coalition) - game.payoff(cell, coalition);
            }
            gains.push(gain);
        }
    }
    let outcomes = Vec::from_iter((0..count).map(|cell| game.outcome(cell)));
    let Weights::Best(weights) = selection.best_weights(game, &outcomes, gains.into_iter(), budget)? else {
        return Ok(None);
    };
    Ok(Some(Lottery(smallvec![weights.into_iter().enumerate().filter(|(_, own)| *own > T::ZERO).collect()])))
}
