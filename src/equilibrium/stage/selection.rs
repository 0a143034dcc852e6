//! Which of several equilibria is the best, in the order of PRISM-games.

use smallvec::SmallVec;

use super::StageGame;
use crate::budget::{Budget, Stop};
use crate::solve::simplex::{Field, Vector, magnitude, maximise_in_order};

/// The best equilibrium has the greatest sum of payoffs, and of those the greatest payoff for each coalition in turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Whether a mediator may draw the cell, and tell each coalition only its own action (Aumann 1974).
    pub is_correlated: bool,
    /// Whether the least distance between the payoffs comes before their sum.
    pub is_fair: bool,
}

pub type Outcome<T> = SmallVec<[T; 4]>;

/// The result of a linear program over the weights of some outcomes.
pub enum Weights<T> {
    Best(Vector<T>),
    Infeasible,
    /// Rounding has made the simplex method cycle, or miss the optimum.
    Lost,
}

pub fn sum<T: Field>(terms: impl Iterator<Item = T>) -> T {
    terms.fold(T::ZERO, |sum, term| sum + term)
}

/// The mean of some outcomes, each with its weight.
pub fn mean<'a, T: Field + 'a>(weighted: impl Iterator<Item = (&'a [T], T)>) -> Outcome<T> {
    let scaled = weighted.map(|(outcome, p)| Outcome::from_iter(outcome.iter().map(|own| own.clone() * p.clone())));
    scaled.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a + b).collect()).expect("some outcome")
}

/// The linear criterion number `index` of `outcome`: the sum of its payoffs, and then each of its numbers.
fn criterion<T: Field>(outcome: &[T], index: usize) -> T {
    index.checked_sub(1).map_or_else(|| sum(outcome[..outcome.len() - 1].iter().cloned()), |at| outcome[at].clone())
}

/// `row` with 1 as the greatest size of an entry, unless it is no constraint at all.
fn normalised<T: Field>(row: Vector<T>) -> Option<Vector<T>> {
    let greatest = row.iter().map(magnitude).reduce(|a, b| if b > a { b } else { a })?;
    row.iter().any(|own| *own > T::ZERO).then(|| row.into_iter().map(|own| own / greatest.clone()).collect())
}

impl Selection {
    /// Whether the outcome `one` of `game` is better than `other`.
    pub(super) fn prefers<T: Field>(self, game: &StageGame<T>, one: &[T], other: &[T]) -> bool {
        // Each lead comes with the size of the numbers that make it, to which the noise is relative.
        let sizes = Outcome::from_iter(one.iter().zip(other).map(|(a, b)| magnitude(a) + magnitude(b)));
        let fairness = self.is_fair.then(|| (game.spread(other) - game.spread(one), criterion(&sizes, 0)));
        let leads = (0..=one.len()).map(|at| (criterion(one, at) - criterion(other, at), criterion(&sizes, at)));
        let is_clear = |(lead, scale): &(T, T)| magnitude(lead) > scale.clone() * game.noise.clone();
        fairness.into_iter().chain(leads).find(is_clear).is_some_and(|(lead, _)| lead > T::ZERO)
    }

    /// The best distribution over `outcomes` of `game` under which no row of `gains` has a positive mean.
    pub(super) fn best_weights<T: Field>(
        self,
        game: &StageGame<T>,
        outcomes: &[&[T]],
        gains: impl Iterator<Item = Vector<T>>,
        budget: &Budget,
    ) -> Result<Weights<T>, Stop> {
        // The weights may sum to less than 1, which makes the origin feasible, and their sum is maximised first. For
        // fairness one more variable bounds the distance between any two payoffs, and is minimised next.
        let (count, gains) = (outcomes.len(), Vec::from_iter(gains.filter_map(normalised)));
        let pairs = Vec::from_iter(game.pairs().filter(|_| self.is_fair));
        let (last, minus_one) = (gains.len() + pairs.len(), T::ZERO - T::ONE);
        let entry = |row: usize, column: usize| match (gains.get(row), outcomes.get(column)) {
            (Some(gain), Some(_)) => gain[column].clone(),
            (Some(_), None) => T::ZERO,
            (None, outcome) if row == last => outcome.map_or(T::ZERO, |_| T::ONE),
            (None, None) => minus_one.clone(),
            (None, Some(own)) => own[pairs[row - gains.len()].0].clone() - own[pairs[row - gains.len()].1].clone(),
        };
        let limit = |row| if row == last { T::ONE } else { T::ZERO };
        let profit = |rank: usize, column: usize| match (rank, outcomes.get(column)) {
            (0, Some(_)) => T::ONE,
            (1, None) => minus_one.clone(),
            (2.., Some(outcome)) => criterion(outcome, rank - 2),
            _ => T::ZERO,
        };
        let counts = [last + 1, count + 1, game.coalitions() + 4];
        let Some(mut weights) = maximise_in_order(counts, entry, limit, profit, game.noise.clone(), budget)? else {
            return Ok(Weights::Lost);
        };
        weights.truncate(count);
        weights.iter_mut().filter(|own| **own <= game.noise).for_each(|own| *own = T::ZERO);
        let total = sum(weights.iter().cloned());
        let is_whole = total.clone() + total.clone() > T::ONE;
        Ok(if is_whole {
            Weights::Best(weights.into_iter().map(|own| own / total.clone()).collect())
        } else {
            Weights::Infeasible
        })
    }
}

impl<T: Field> StageGame<T> {
    /// A pure equilibrium that `selection` prefers to every mixture of cells. Most stage games have one.
    pub fn unbeatable_cell(&self, selection: Selection) -> Option<usize> {
        let (social, cells) = (Selection { is_fair: false, ..selection }, 0..self.shape.cell_count());
        let beats = |a: usize, b: usize| social.prefers(self, self.outcome(a), self.outcome(b));
        let best = cells.clone().reduce(|best, cell| if beats(cell, best) { cell } else { best })?;
        let noise = || sum(self.outcome(best)[..self.coalitions()].iter().map(magnitude)) * self.noise.clone();
        let is_fairest = !selection.is_fair || cells.len() == 1 || self.spread(self.outcome(best)) <= noise();
        cells.filter(|_| is_fairest).find(|&cell| !beats(best, cell) && self.is_pure_equilibrium(cell))
    }
}
