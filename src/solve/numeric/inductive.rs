//! Bounds on a component that value iteration would take too long for: each is guessed in plain floats, and then proved
//! by one Bellman step.
//!
//! - The *optimistic* bound, for the side that must make progress, is a vector that a step does not improve for it. The
//!   value is the fixpoint that is worst for that side, so it is no better than such a vector (Knaster–Tarski).
//! - The *pessimistic* bound is a vector that a step improves strictly, in every state. It is then no better than any
//!   fixpoint: in the state where it exceeded one by most, a step could not improve it.
//! - If every row may leave the component, as under a discount, the operator is a contraction. It has one fixpoint, so no
//!   step need be strict, and a guess that fails can be shifted until it passes. Only there are matrix games taken.

use rayon::prelude::*;

use super::guess::{FloatGame, FloatIteration, LEAST_SIZE, Loops, Margin, norm};
use super::mean::SumOfProducts;
use super::topological::OpenComponent;
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::number::{Interval, Scalar};
use crate::solve::{Forever, Side};

/// A shifted bound is off by the rounding error over the chance of leaving, so a smaller chance proves too little.
const LEAST_EXIT: f64 = 1e-11;
/// How often a bound is guessed anew with a wider margin, if its proof fails.
const ATTEMPTS: i32 = 3;
/// How many states one thread checks at a time.
const CHUNK: usize = 4096;

/// How far [`InductiveBounds::solve`] has got.
#[derive(Clone, Copy, PartialEq)]
pub enum Proved {
    /// The bounds are as tight as the effort asks and the exits allow.
    Tight,
    /// Both bounds are proved, but play takes so many steps that their margins add up. Iteration would do no better.
    Wide,
    /// Some bound is missing, or far off.
    Partly,
}

pub struct InductiveBounds<'a> {
    component: &'a OpenComponent<'a, Interval>,
    /// The least probability with which a row leaves the component, or 0 unless that makes it a contraction.
    exit: f64,
    /// The greatest width of the bounds on an exit or a reward: relative, unless rewards may be negative.
    width: f64,
    longest_row: usize,
}

/// The end of `bounds` that is better for `side`.
fn end(bounds: Interval, side: Side) -> f64 {
    side.other().worse_end(bounds)
}

impl<'a> InductiveBounds<'a> {
    /// `None` if `component` has matrix games, and is no contraction with finite exits.
    pub fn new(component: &'a OpenComponent<'a, Interval>, values: &[Interval]) -> Option<Self> {
        let OpenComponent { bellman, subarena, signed, .. } = *component;
        let (matrix, mut least_exit, mut width, mut longest_row) = (bellman.arena.matrix(), 1.0f64, 0.0f64, 0);
        for row in subarena.states().iter().flat_map(|&state| bellman.arena.all_rows(state)) {
            let mut exit = 0.0;
            let mut meet = |Interval { lower, upper }| {
                least_exit = if (upper - lower).is_finite() { least_exit } else { 0.0 };
                width = width.max((upper - lower) / if signed { 1.0 } else { lower + LEAST_SIZE });
            };
            bellman.reward(row).into_iter().for_each(|&reward| meet(reward));
            for (to, p) in matrix.row(row) {
                if subarena.position(to).is_none() {
                    exit += matrix.numbers().float(p);
                    meet(values[to as usize]);
                }
            }
            least_exit = least_exit.min(exit);
            longest_row = longest_row.max(matrix.successors(row).len());
        }
        let exit = if least_exit >= LEAST_EXIT { least_exit } else { 0.0 };
        (exit > 0.0 || !component.has_matrix_game()).then_some(InductiveBounds { component, exit, width, longest_row })
    }

    /// Bounds on the component's states, in their order, from the finite guess `start`. The `patience` multiplies
    /// the limits on the work. `values` has those of the exits. A bound that could not be proved is infinite.
    pub fn solve(
        &self,
        values: &[Interval],
        start: Vec<f64>,
        patience: usize,
    ) -> Result<(Vec<Interval>, Proved), Stop> {
        let OpenComponent { forever, signed, effort, .. } = *self.component;
        let (optimist, mut bounds) = (forever.progress_side(), vec![Interval::ANY; start.len()]);
        let stop = (self.exit.max(1e-3) * effort.slack).max((8 + 2 * self.longest_row) as f64 * f64::EPSILON);
        let margin = Margin { stop, bonus: -optimist.sign(), signed };
        let game = self.game(values, optimist.other())?;
        let mut first = FloatIteration::new(game, start, margin, patience, effort.budget)?;
        if self.exit == 0.0 {
            // Only an iteration toward a least fixpoint has climbed from the pessimistic side, where greedy moves are good.
            first.make_proper(optimist, forever == Forever::Sum && !signed)?;
        }
        let mut is_proved = false;
        for _ in 0..ATTEMPTS {
            let has_converged = first.run(self.exit, |_| false)?;
            is_proved = self.prove(values, &first.values, optimist.other(), &mut bounds)?;
            if !has_converged {
                return Ok((bounds, Proved::Partly));
            } else if is_proved {
                break;
            }
            first.margin.stop *= 16.0;
        }
        let (game, scale) = (self.game(values, optimist)?, norm(&first.values));
        let size = |value: f64| if signed { scale } else { value };
        let exit_width = |value: f64| self.width * if signed { 1.0 } else { value };
        let is_off_by = |share: f64, own: f64, other: f64| {
            (own - other)
                .abs()
                .partial_cmp(&(share * size(own) + 2.0 * exit_width(own) + LEAST_SIZE))
                .is_none_or(|order| order.is_gt())
        };
        let margin = Margin { bonus: optimist.sign(), ..first.margin };
        if self.exit > 0.0 {
            let mut second = FloatIteration::new(game, first.values, margin, patience, effort.budget)?;
            is_proved &= second.run(self.exit, |_| false)?;
            is_proved &= self.prove(values, &second.values, optimist, &mut bounds)?;
        } else if is_proved {
            is_proved = false;
            for attempt in 0..ATTEMPTS {
                let (quotient, classes) =
                    first.quotient(&game, optimist, 100.0 * margin.stop * 300f64.powi(attempt))?;
                let mut start = vec![0.0; classes.iter().max().map_or(0, |&last| last as usize + 1)];
                classes.iter().zip(&first.values).for_each(|(&class, &value)| start[class as usize] = value);
                let is_astray = |now: &[f64]| start.iter().zip(now).any(|(&old, &new)| is_off_by(0.01, old, new));
                let margin = Margin { stop: margin.stop * 4f64.powi(attempt), ..margin };
                let mut second = FloatIteration::new(quotient, start.clone(), margin, patience, effort.budget)?;
                if second.run(0.0, is_astray)? {
                    let guess = Vec::from_iter(classes.iter().map(|&class| second.values[class as usize]));
                    is_proved = self.prove(values, &guess, optimist, &mut bounds)?;
                }
                if is_proved {
                    break;
                }
            }
        }
        // That is about what value iteration gets in a thousand sweeps, unless rounding alone costs more.
        let tolerance = (1e3 * effort.slack).max(if self.exit > 0.0 { 1024.0 * f64::EPSILON / self.exit } else { 0.0 });
        let is_within = |share| bounds.iter().all(|own| !is_off_by(share, own.lower, own.upper));
        let proved = match is_proved {
            true if is_within(tolerance) => Proved::Tight,
            true if self.exit == 0.0 => Proved::Wide,
            _ => Proved::Partly,
        };
        Ok((bounds, proved))
    }

    fn game(&self, values: &[Interval], side: Side) -> Result<FloatGame, Stop> {
        let OpenComponent { bellman, subarena, forever, signed, .. } = *self.component;
        let idle = if signed { f64::NEG_INFINITY } else { forever.payoff::<Interval>().lower };
        FloatGame::new(bellman, subarena, values, side, Loops::DividedOut(idle))
    }

    /// If `guess` can be proved to be no worse for `side` than the values, writes it into that end of `bounds`.
    fn prove(&self, values: &[Interval], guess: &[f64], side: Side, bounds: &mut [Interval]) -> Result<bool, Stop> {
        let (subarena, range) = (self.component.subarena, self.component.range());
        if !norm(guess).is_finite() {
            return Ok(false);
        }
        let mut by_position = vec![0.0; subarena.capacity()];
        let clamped = || guess.iter().map(|value| value.clamp(range.lower, range.upper));
        subarena.everything().ones().zip(clamped()).for_each(|(position, value)| by_position[position] = value);
        let shift_of = |states: &[StateId]| self.inductive_shift(states, values, &by_position, side);
        let shifts: Vec<Option<f64>> = match subarena.states() {
            states if states.len() <= CHUNK => vec![shift_of(states)?],
            states => states.par_chunks(CHUNK).map(shift_of).collect::<Result<_, _>>()?,
        };
        let Some(shift) = shifts.into_iter().try_fold(0.0, |most, shift| Some(shift?.max(most))) else {
            return Ok(false);
        };
        for (bounds, value) in bounds.iter_mut().zip(clamped()) {
            let bound = end(Interval::point(value).plus(&Interval::point(side.sign() * shift)), side);
            *if side == Side::Max { &mut bounds.upper } else { &mut bounds.lower } = bound;
        }
        Ok(true)
    }

    /// A number such that `guess`, moved by it in favour of `side` in all states of the component, is not moved further
    /// by a Bellman step in `states`. It is 0 unless the component is a contraction.
    ///
    /// Compared with the shifted value of its state, a row falls behind by the shift times its chance of leaving. So
    /// what suffices for a state still does when the shift grows for another.
    fn inductive_shift(
        &self,
        states: &[StateId],
        values: &[Interval],
        guess: &[f64],
        side: Side,
    ) -> Result<Option<f64>, Stop> {
        let OpenComponent { bellman, subarena, forever, effort, .. } = *self.component;
        let (matrix, range, mut shift) = (bellman.arena.matrix(), self.component.range(), 0.0f64);
        let is_strict = self.exit == 0.0 && side != forever.progress_side();
        for (step, &state) in states.iter().enumerate() {
            effort.budget.tick(step)?;
            let own = guess[subarena.position_of_member(state)];
            // The end of the range needs no proof.
            while own != end(range, side) {
                // Differences from the state's own value are small where play mixes slowly, and so is their rounding.
                let excess_of = |row: RowId| {
                    let mut sum = SumOfProducts::default();
                    bellman.reward(row).into_iter().for_each(|&reward| sum.add(1.0, end(reward, side)));
                    for (to, p) in matrix.row(row).map(|(to, p)| (to, matrix.numbers().float(p))) {
                        match (subarena.position(to), || end(values[to as usize], side)) {
                            (Some(position), _) => sum.add(p, guess[position] - own),
                            (None, exit) if exit() == f64::INFINITY => return Interval::INFINITY,
                            (None, exit) => {
                                [exit() - own, -side.sign() * shift].into_iter().for_each(|part| sum.add(p, part))
                            }
                        }
                    }
                    Interval::point(end(sum.bounds(), side))
                };
                let excess = side.sign() * end(bellman.one_step(state, effort.budget, excess_of)?, side);
                if excess < 0.0 || excess == 0.0 && !is_strict {
                    break;
                } else if self.exit == 0.0 || !excess.is_finite() || shift > f64::MAX / 4.0 {
                    return Ok(None);
                }
                shift = (1.5 * shift).max(excess);
            }
        }
        Ok(Some(shift))
    }
}
