//! Bounds on a component that value iteration would take too long for: each is guessed in plain floats, and then proved
//! by one Bellman step.
//!
//! - The *optimistic* bound, for the side that must make progress, is a vector that a step does not improve for it. The
//!   value is the fixpoint that is worst for that side, so it is no better than such a vector (Knaster–Tarski).
//! - The *pessimistic* bound is a vector that a step improves strictly, in every state. It is then no better than any
//!   fixpoint: in the state where it exceeded one by most, a step could not improve it.
//! - If every row may leave the component, as under a discount, the operator is a contraction. It has one fixpoint, so
//!   no step need be strict, and a guess that fails can be shifted until it passes. Only there are matrix games taken.

use rayon::prelude::*;

use super::guess::{FloatComponent, FloatIteration, LEAST_SIZE, Loops, Margin, norm};
use super::mean::SumOfProducts;
use super::topological::OpenComponent;
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::number::{Interval, Scalar};
use crate::solve::{Effort, Forever, Side};

/// A shifted bound is off by the rounding error over the chance of leaving, so a smaller chance proves too little.
const LEAST_EXIT: f64 = 1e-11;
/// How often the pessimistic bound is guessed, with ever wider margins, while its proof fails.
const ATTEMPTS: i32 = 3;
/// The differences, in margins, within which values count as one plateau: one for each attempt. The pessimistic margin
/// tilts a plateau, by more the longer play takes to cross it. But a set that is rarely left only looks like one.
const TIES: [f64; 4] = [100.0, 0.0, 3e4, 1e7];
/// How many states one thread checks at a time.
const CHUNK: usize = 4096;

/// How far [`InductiveBounds::solve`] has got.
#[derive(Clone, Copy, PartialEq)]
pub enum Proved {
    /// The bounds are as tight as the effort asks and the exits allow.
    Tight,
    /// Both bounds are proved, but play takes so many steps that their margins add up. Iteration would do no better.
    Wide,
    /// The pessimistic bound is as good as floats make it, but the other is missing.
    Pessimistic,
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
    /// A factor on the limits of the work.
    patience: usize,
}

impl<'a> InductiveBounds<'a> {
    /// `None` if `component` has matrix games, and is no contraction with finite exits.
    pub fn new(component: &'a OpenComponent<'a, Interval>, values: &[Interval], patience: usize) -> Option<Self> {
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
        (exit > 0.0 || !component.has_matrix_game()).then_some(InductiveBounds {
            component,
            exit,
            width,
            longest_row,
            patience,
        })
    }

    /// Bounds on the component's states, in their order, from the finite guess `start`. `values` has those of the
    /// exits. A bound that could not be proved is infinite.
    pub fn solve(&self, values: &[Interval], start: Vec<f64>) -> Result<(Vec<Interval>, Proved), Stop> {
        let OpenComponent { forever, signed, effort, .. } = *self.component;
        let (optimist, count) = (forever.progress_side(), start.len());
        let (game, margin) = (self.game(values, optimist.other())?, self.margin(optimist.other()));
        let mut iteration = FloatIteration::new(game, start, margin, self.patience, effort.budget)?;
        if self.exit == 0.0 {
            // Greedy moves are good only for values that have come from the pessimistic side.
            iteration.make_proper(optimist, forever == Forever::Sum && !signed)?;
        }
        let mut has_converged = iteration.run(self.exit, |_| false)?;
        let worse = || self.prove(values, &iteration.values, optimist.other());
        let better = || if has_converged || self.exit > 0.0 { self.optimistic(values, &iteration) } else { Ok(None) };
        let (pessimistic, optimistic) = if count > CHUNK { rayon::join(worse, better) } else { (worse(), better()) };
        let (mut pessimistic, optimistic) = (pessimistic?, optimistic?);
        for _ in 1..ATTEMPTS {
            if pessimistic.is_none() && has_converged {
                iteration.margin.stop *= 16.0;
                has_converged = iteration.run(self.exit, |_| false)?;
                pessimistic = self.prove(values, &iteration.values, optimist.other())?;
            }
        }

        let (is_settled, has_both) =
            (pessimistic.is_some() && has_converged, pessimistic.is_some() && optimistic.is_some());
        let (lower, upper) = if optimist == Side::Max { (pessimistic, optimistic) } else { (optimistic, pessimistic) };
        let at = |ends: &Option<Vec<f64>>, index: usize, side: Side| {
            ends.as_ref().map_or(side.better_end(Interval::ANY), |own| own[index])
        };
        let bounds = Vec::from_iter(
            (0..count).map(|index| Interval::new(at(&lower, index, Side::Min), at(&upper, index, Side::Max))),
        );
        // That is about what value iteration gets in a thousand sweeps, unless rounding alone costs more.
        let tolerance = (1e3 * effort.slack).max(if self.exit > 0.0 { 1024.0 * f64::EPSILON / self.exit } else { 0.0 });
        let scale = norm(&iteration.values);
        let proved = match has_both {
            true if bounds.iter().all(|own| self.is_near(own.lower, own.upper, tolerance, scale)) => Proved::Tight,
            true if self.exit == 0.0 => Proved::Wide,
            false if is_settled && self.exit == 0.0 => Proved::Pessimistic,
            _ => Proved::Partly,
        };
        Ok((bounds, proved))
    }

    /// The margin for the bound that is better for `side`.
    fn margin(&self, side: Side) -> Margin {
        let OpenComponent { signed, effort: Effort { slack, .. }, .. } = *self.component;
        let rounding = (8 + 2 * self.longest_row) as f64 * f64::EPSILON;
        let (stop, bonus) = match self.exit > 0.0 {
            // A margin would be relative to the greatest value. A shift is only as large as rounding demands.
            true if signed => (f64::EPSILON, 0.0),
            true => ((self.exit * slack).max(rounding).max(128.0 * f64::EPSILON), side.sign()),
            false => ((1e-3 * slack).max(rounding), side.sign()),
        };
        Margin { stop, bonus, signed }
    }

    /// Whether `other` differs from `own` by no more than the width of the exits and this `share` of its size. `scale`
    /// is the size of the greatest value.
    fn is_near(&self, own: f64, other: f64, share: f64, scale: f64) -> bool {
        let allowed =
            if self.component.signed { share * scale + 2.0 * self.width } else { (share + 2.0 * self.width) * own };
        (own - other).abs() <= allowed + LEAST_SIZE
    }

    /// The optimistic bound, guessed from the `pessimistic` one.
    fn optimistic(&self, values: &[Interval], pessimistic: &FloatIteration) -> Result<Option<Vec<f64>>, Stop> {
        let (side, budget) = (self.component.forever.progress_side(), self.component.effort.budget);
        let (game, margin) = (self.game(values, side)?, self.margin(side));
        if self.exit > 0.0 {
            let mut iteration = FloatIteration::new(game, pessimistic.values.clone(), margin, self.patience, budget)?;
            iteration.run(self.exit, |_| false)?;
            return self.prove(values, &iteration.values, side);
        }
        let scale = norm(&pessimistic.values);
        let ties = if pessimistic.has_choice(side) { TIES } else { [0.0; TIES.len()] };
        for (attempt, tie) in (0..).zip(ties) {
            let (quotient, classes) = pessimistic.quotient(&game, side, tie * margin.stop)?;
            let mut start = vec![0.0; quotient.states().len()];
            classes.iter().zip(&pessimistic.values).for_each(|(&class, &value)| start[class as usize] = value);
            let is_astray =
                |now: &[f64]| start.iter().zip(now).any(|(&old, &new)| !self.is_near(old, new, 0.01, scale));
            let margin = Margin { stop: margin.stop * 2f64.powi(attempt), ..margin };
            let mut iteration = FloatIteration::new(quotient, start.clone(), margin, self.patience, budget)?;
            if iteration.run(0.0, is_astray)?
                && let guess = Vec::from_iter(classes.iter().map(|&class| iteration.values[class as usize]))
                && let Some(bound) = self.prove(values, &guess, side)?
            {
                return Ok(Some(bound));
            }
        }
        Ok(None)
    }

    fn game(&self, values: &[Interval], side: Side) -> Result<FloatComponent, Stop> {
        let OpenComponent { bellman, subarena, forever, signed, .. } = *self.component;
        let idle = if signed { f64::NEG_INFINITY } else { forever.payoff::<Interval>().lower };
        FloatComponent::new(bellman, subarena, values, side, Loops::DividedOut(idle))
    }

    /// `guess`, perhaps shifted, if that can be proved to be no worse for `side` than the values.
    fn prove(&self, values: &[Interval], guess: &[f64], side: Side) -> Result<Option<Vec<f64>>, Stop> {
        let (subarena, range) = (self.component.subarena, self.component.range());
        if !norm(guess).is_finite() {
            return Ok(None);
        }
        let mut by_position = vec![0.0; subarena.capacity()];
        let clamped = || guess.iter().map(|value| value.clamp(range.lower, range.upper));
        subarena.everything().ones().zip(clamped()).for_each(|(position, value)| by_position[position] = value);
        let shift_of = |states: &[StateId]| self.inductive_shift(states, values, &by_position, side);
        let shifts: Vec<Option<f64>> = match subarena.states() {
            states if states.len() <= CHUNK => vec![shift_of(states)?],
            states => states.par_chunks(CHUNK).map(shift_of).collect::<Result<_, _>>()?,
        };
        let shift = shifts.into_iter().try_fold(0.0, |most, shift| Some(shift?.max(most)));
        let shifted =
            |shift: f64, value| side.better_end(Interval::point(value).plus(&Interval::point(side.sign() * shift)));
        Ok(shift.map(|shift| clamped().map(|value| shifted(shift, value)).collect()))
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
            while own != side.better_end(range) {
                // Differences from the state's own value are small where play mixes slowly, and so is their rounding.
                let excess_of = |row: RowId| {
                    let mut sum = SumOfProducts::default();
                    bellman.reward(row).into_iter().for_each(|&reward| sum.add(1.0, side.better_end(reward)));
                    for (to, p) in matrix.row(row).map(|(to, p)| (to, matrix.numbers().float(p))) {
                        match (subarena.position(to), || side.better_end(values[to as usize])) {
                            (Some(position), _) => sum.add(p, guess[position] - own),
                            (None, exit) if exit() == f64::INFINITY => return Interval::INFINITY,
                            (None, exit) => {
                                [exit() - own, -side.sign() * shift].into_iter().for_each(|part| sum.add(p, part))
                            }
                        }
                    }
                    Interval::point(side.better_end(sum.bounds()))
                };
                let excess = side.sign() * side.better_end(bellman.one_step(state, effort.budget, excess_of)?);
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
