//! Between floats and stage games. Payoffs that differ by rounding alone must be ties, since an equilibrium can jump at
//! a tie; and the probabilities of a profile must be rationals that sum to 1.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stage::{Draw, Lottery, Selection, Shape, StageGame};
use crate::budget::{Budget, Stop};
use crate::number::{Rational, from_float, simplest_between, to_float};

/// The relative distance up to which two payoffs are a tie.
const TIE: f64 = 1e-11;
/// The error of a sum whose terms cancel, relative to the size of those terms.
const CANCELLATION: f64 = 1e-14;
/// Floats solve a game only if the payoffs of its equilibrium are at least this share of its greatest.
const RESOLUTION: f64 = 1e-4;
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

/// The game with these `outcomes`, scaled, finite, and with its ties made exact. Each number comes with the size of the
/// terms that it is the sum of.
fn cleaned(shape: &Shape, outcomes: &[(f64, f64)], compared: SmallVec<[usize; 4]>) -> StageGame<f64> {
    let (width, mut clean) = (shape.0.len() + 1, Vec::from_iter(outcomes.iter().map(|own| own.0)));
    let payoffs = clean.chunks(width).flat_map(|outcome| &outcome[..width - 1]);
    let greatest = payoffs.filter(|own| own.is_finite()).fold(f64::MIN_POSITIVE, |most, own| most.max(own.abs()));
    for coalition in 0..width - 1 {
        let mut places = SmallVec::<[usize; 32]>::from_iter((coalition..outcomes.len()).step_by(width));
        places.sort_unstable_by(|&a, &b| outcomes[a].0.total_cmp(&outcomes[b].0));
        let error = |(payoff, size): (f64, f64)| (TIE * payoff.abs()).max(CANCELLATION * size);
        // A run of ties takes the payoff that is known best.
        let is_tie = |&a: &usize, &b: &usize| {
            let gap = outcomes[b].0 - outcomes[a].0;
            gap.is_finite() && gap <= error(outcomes[a]).max(error(outcomes[b]))
        };
        for run in places.chunk_by(is_tie) {
            let (payoff, size) =
                run.iter().map(|&at| outcomes[at]).min_by(|a, b| a.1.total_cmp(&b.1)).expect("a payoff");
            let payoff = if payoff.is_finite() && payoff.abs() <= CANCELLATION * size { 0.0 } else { payoff };
            run.iter().for_each(|&at| clean[at] = (payoff / greatest).clamp(-INFINITE, INFINITE));
        }
    }
    StageGame { shape: shape.clone(), outcomes: clean, compared, noise: TIE }
}

/// The size of the payoffs that matter if `lottery` is played: the least that a coalition gets, other than nothing.
fn relevant_size(game: &StageGame<f64>, lottery: &Lottery<f64>) -> f64 {
    let cells = lottery.cells();
    let size = |coalition| cells.iter().map(|&(cell, p)| p * game.payoff(cell, coalition).abs()).sum::<f64>();
    let least = |sizes: &mut dyn Iterator<Item = f64>| sizes.filter(|&size| size > 0.0).reduce(f64::min);
    least(&mut (0..game.coalitions()).map(size))
        .or_else(|| least(&mut game.outcomes.iter().map(|own| own.abs())))
        .unwrap_or(1.0)
}

impl StageSolver {
    pub fn new(selection: Selection) -> Self {
        StageSolver { selection, solved: FxHashMap::default(), cached_numbers: 0 }
    }

    /// The best equilibrium of a [`StageGame`] whose `outcomes` are yet to be [`cleaned`].
    pub fn solve(
        &mut self,
        shape: &Shape,
        outcomes: &[(f64, f64)],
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
        let lottery = match game.best_equilibrium(self.selection, budget)?.map(|own| (relevant_size(&game, &own), own))
        {
            Some((size, lottery)) if size >= RESOLUTION => lottery,
            rough => self.in_rationals(game, rough.map_or(RESOLUTION, |(size, _)| size), budget)?,
        };
        self.cached_numbers += key.1.len();
        if self.cached_numbers > CACHED_NUMBERS {
            (self.solved, self.cached_numbers) = Default::default();
        }
        self.solved.insert(key, lottery.clone());
        Ok(lottery)
    }

    /// For a game that floats fail on, or whose relevant payoffs are of so small a `size` that floats blur them.
    fn in_rationals(&self, game: StageGame<f64>, size: f64, budget: &Budget) -> Result<Lottery<f64>, Stop> {
        let (outcomes, noise) = (game.outcomes.into_iter().map(from_float).collect(), from_float(TIE * size));
        let exact = StageGame { shape: game.shape, outcomes, compared: game.compared, noise };
        let Lottery(draws) = match exact.best_equilibrium(self.selection, budget)? {
            Some(lottery) => lottery,
            None => StageGame { noise: Rational::ZERO, ..exact }
                .best_equilibrium(self.selection, budget)?
                .expect("every finite game has one"),
        };
        Ok(Lottery(draws.iter().map(|draw| draw.iter().map(|(cell, p)| (*cell, to_float(p))).collect()).collect()))
    }
}

/// `lottery` with the simplest fractions that are as good as its floats. The greatest of each draw takes the rest.
pub fn in_fractions(lottery: &Lottery<f64>) -> Lottery<Rational> {
    let rounded = |draw: &Draw<f64>| {
        let greatest = (0..draw.len()).max_by(|&a, &b| draw[a].1.total_cmp(&draw[b].1)).expect("some cell");
        let simplest = |&(cell, p): &(usize, f64)| (cell, simplest_between(p * (1.0 - TIE), p * (1.0 + TIE)));
        let mut fractions = Draw::from_iter(draw.iter().map(simplest));
        fractions[greatest].1 = Rational::ZERO;
        fractions[greatest].1 = fractions.iter().fold(Rational::ONE, |rest, (_, p)| rest - p);
        fractions
    };
    Lottery(lottery.0.iter().map(rounded).collect())
}

/// Whether some of these `fractions` may only be near the probability that it stands for. Every float has a fraction
/// within [`TIE`], but one with a small denominator is no accident.
pub fn may_be_rounded(fractions: &Lottery<Rational>) -> bool {
    fractions.0.iter().flatten().any(|(_, probability)| *probability.denominator() > 10_000u32.into())
}
