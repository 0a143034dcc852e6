//! Between floats and stage games. Payoffs that differ by rounding alone must be ties, since an equilibrium can jump at
//! a tie; and the probabilities of a profile must be rationals that sum to 1.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stage::{Lottery, Selection, Shape, StageGame};
use crate::budget::{Budget, Stop};
use crate::number::{Rational, from_float, simplest_between, to_float};

/// The relative distance up to which two payoffs are a tie.
const TIE: f64 = 1e-11;
/// An infinite payoff stands in a stage game as this many times the greatest finite one.
const INFINITE: f64 = 1e3;
/// The most numbers in the games whose solutions are kept.
const CACHED_NUMBERS: usize = 1 << 21;

/// Solves stage games in floats, and equal ones once.
pub struct StageSolver {
    selection: Selection,
    solved: FxHashMap<(Shape, Vec<u64>), Lottery<f64>>,
    cached_numbers: usize,
}

/// The game with these `outcomes`, scaled, finite, and with its ties made exact.
fn cleaned(shape: &Shape, mut outcomes: Vec<f64>, compared: SmallVec<[usize; 4]>) -> StageGame<f64> {
    let width = shape.0.len() + 1;
    let payoffs = || outcomes.chunks(width).flat_map(|outcome| &outcome[..width - 1]);
    let greatest = payoffs().filter(|own| own.is_finite()).fold(f64::MIN_POSITIVE, |most, own| most.max(own.abs()));
    for coalition in 0..width - 1 {
        let mut own = SmallVec::<[&mut f64; 32]>::from_iter(outcomes.iter_mut().skip(coalition).step_by(width));
        own.iter_mut().for_each(|payoff| **payoff = (**payoff / greatest).clamp(-INFINITE, INFINITE));
        own.sort_unstable_by(|a, b| a.total_cmp(b));
        // Where payoffs of both signs cancel, the error is relative to the largest.
        let floor = if *own[0] < 0.0 && *own[own.len() - 1] > 0.0 { own[own.len() - 1].max(-*own[0]) } else { 0.0 };
        for index in 1..own.len() {
            if *own[index] - *own[index - 1] <= TIE * own[index].abs().max(floor) {
                *own[index] = *own[index - 1];
            }
        }
    }
    StageGame { shape: shape.clone(), outcomes, compared, noise: TIE }
}

impl StageSolver {
    pub fn new(selection: Selection) -> Self {
        StageSolver { selection, solved: FxHashMap::default(), cached_numbers: 0 }
    }

    /// The best equilibrium of a [`StageGame`] whose payoffs may have any size.
    pub fn solve(
        &mut self,
        shape: &Shape,
        outcomes: Vec<f64>,
        compared: SmallVec<[usize; 4]>,
        budget: &Budget,
    ) -> Result<Lottery<f64>, Stop> {
        let game = cleaned(shape, outcomes, compared);
        if let Some(cell) = game.unbeatable_cell(self.selection) {
            return Ok(Lottery::certain(cell));
        }
        let numbers = game.outcomes.iter().map(|own| own.to_bits()).chain(game.compared.iter().map(|&own| own as u64));
        let key = (game.shape.clone(), Vec::from_iter(numbers));
        if let Some(known) = self.solved.get(&key) {
            return Ok(known.clone());
        }
        let lottery = match game.best_equilibrium(self.selection, budget)? {
            Some(lottery) => lottery,
            None => self.in_rationals(game, budget)?,
        };
        self.cached_numbers += key.1.len();
        if self.cached_numbers > CACHED_NUMBERS {
            (self.solved, self.cached_numbers) = Default::default();
        }
        self.solved.insert(key, lottery.clone());
        Ok(lottery)
    }

    fn in_rationals(&self, game: StageGame<f64>, budget: &Budget) -> Result<Lottery<f64>, Stop> {
        let outcomes = game.outcomes.into_iter().map(from_float).collect();
        let exact = StageGame { shape: game.shape, outcomes, compared: game.compared, noise: Rational::ZERO };
        let Lottery(draws) = exact.best_equilibrium(self.selection, budget)?.expect("every finite game has one");
        Ok(Lottery(draws.iter().map(|draw| draw.iter().map(|(cell, p)| (*cell, to_float(p))).collect()).collect()))
    }
}

/// `lottery` with the simplest fractions that are as good as its floats. The greatest of each draw takes the rest.
pub fn in_fractions(lottery: &Lottery<f64>) -> Lottery<Rational> {
    let rounded = |draw: &SmallVec<[(usize, f64); 2]>| {
        let greatest = (0..draw.len()).max_by(|&a, &b| draw[a].1.total_cmp(&draw[b].1)).expect("some cell");
        let simplest = |&(cell, p): &(usize, f64)| (cell, simplest_between(p * (1.0 - TIE), p * (1.0 + TIE)));
        let mut fractions = SmallVec::<[_; 2]>::from_iter(draw.iter().map(simplest));
        fractions[greatest].1 = Rational::ZERO;
        fractions[greatest].1 = fractions.iter().fold(Rational::ONE, |rest, (_, p)| rest - p);
        fractions
    };
    Lottery(lottery.0.iter().map(rounded).collect())
}
