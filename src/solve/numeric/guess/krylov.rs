//! The expected rewards of a large Markov chain in plain floats, by BiCGSTAB (van der Vorst 1992).
//!
//! The preconditioner is an incomplete factorisation that changes only the diagonal, and nearly keeps the sum of each
//! row (relaxed MILU; Axelsson, Lindskog 1986). With Eisenstat's trick (1981), it and the product with the matrix take
//! one pass over the terms together. The states are ordered by their distance from the exits, which on a grid takes a
//! third of the steps that the order of a depth-first search does.

use super::system::{LinearSystem, SystemBuilder};
use crate::budget::{Budget, Stop};
use crate::game::{Predecessors, StateSet};
use crate::solve::numeric::anderson::dot;

/// Smaller numbers are near underflow, and get no relative precision.
pub const LEAST_SIZE: f64 = 1e-270;
/// The share of the dropped fill-in that is made up for on the diagonal. Near 1, pivots can vanish.
const RELAXATION: f64 = 0.9;

/// The limits on the steps of one solution.
#[derive(Clone, Copy)]
pub struct StepLimits {
    pub in_all: usize,
    /// The method has stalled if so many steps do not lower the residual tenfold.
    pub to_stall: usize,
}

/// How near to the solution a guess is to come.
#[derive(Clone, Copy)]
pub struct KrylovTolerance {
    /// The factor by which the residual is to fall.
    pub reduction: f64,
    /// The share of the values below which a residual is of no interest.
    pub floor: f64,
    /// Whether each residual is measured against its own value, which must not be negative, and not the greatest.
    pub is_relative: bool,
}

/// The greatest size of an entry. It is infinite if some entry is no number.
pub fn norm(vector: &[f64]) -> f64 {
    let (chunks, rest) = vector.as_chunks::<4>();
    let (mut most, mut sums) = ([0.0f64; 4], [0.0; 4]);
    let mut meet = |lane: usize, entry: f64| {
        most[lane] = if entry.abs() > most[lane] { entry.abs() } else { most[lane] };
        sums[lane] += 0.0 * entry;
    };
    chunks.iter().for_each(|chunk| (0..4).for_each(|lane| meet(lane, chunk[lane])));
    rest.iter().for_each(|&entry| meet(0, entry));
    if sums == [0.0; 4] { most.into_iter().fold(0.0, f64::max) } else { f64::INFINITY }
}

/// Adds `factor` times `other` to `own`.
fn add(own: &mut [f64], factor: f64, other: &[f64]) {
    own.iter_mut().zip(other).for_each(|(own, other)| *own += factor * other);
}

/// The matrix `I - L - U` of a chain, with each row divided by its pivot.
struct Factors {
    lower: LinearSystem,
    upper: LinearSystem,
    inverse_pivots: Vec<f64>,
}

impl Factors {
    /// For the states of `system` in `order`, each measured in its unit.
    fn new(system: &LinearSystem, order: &[u32], units: &[f64]) -> Self {
        let mut places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &state)| places[state as usize] = place);
        let [mut lower, mut upper] =
            [(); 2].map(|()| SystemBuilder::with_capacity(order.len(), system.terms.nnz() / 2));
        let (mut inverse_pivots, mut upper_sums) = (Vec::with_capacity(order.len()), Vec::with_capacity(order.len()));
        for (place, &state) in (0..).zip(order) {
            let (mut fill_in, mut upper_sum, unit) = (0.0, 0.0, units[state as usize]);
            for (to, p) in system.terms_of(state) {
                let term = (places[to as usize], p * (units[to as usize] / unit));
                if term.0 < place {
                    fill_in += p * upper_sums[term.0 as usize];
                    lower.pending.push(term);
                } else {
                    upper_sum += p;
                    upper.pending.push(term);
                }
            }
            let inverse = 1.0 / (1.0f64 - RELAXATION * fill_in);
            for factor in [&mut lower, &mut upper] {
                factor.pending.iter_mut().for_each(|term| term.1 *= inverse);
                factor.close(0.0, 0.0, None);
            }
            inverse_pivots.push(inverse);
            upper_sums.push(upper_sum * inverse);
        }
        Factors { lower: lower.finish(order.len()), upper: upper.finish(order.len()), inverse_pivots }
    }

    fn solve_lower(&self, vector: &mut [f64]) {
        (0..vector.len()).for_each(|at| vector[at] = self.lower.sum(at as u32, vector[at], vector));
    }

    fn solve_upper(&self, vector: &mut [f64]) {
        (0..vector.len()).rev().for_each(|at| vector[at] = self.upper.sum(at as u32, vector[at], vector));
    }

    /// Writes the product of the preconditioned matrix and `vector` into `product`.
    fn multiply(&self, vector: &[f64], scratch: &mut [f64], product: &mut [f64]) {
        scratch.copy_from_slice(vector);
        self.solve_upper(scratch);
        for (((product, own), scratch), inverse) in
            product.iter_mut().zip(vector).zip(&*scratch).zip(&self.inverse_pivots)
        {
            *product = own + (inverse - 2.0) * scratch;
        }
        self.solve_lower(product);
        add(product, 1.0, scratch);
    }

    /// Replaces `residual` by the correction that makes it `reduction` times as large, or by the best one that the
    /// `steps` find. Gives the number of steps taken, and whether it has stalled.
    fn correct(
        &self,
        residual: &mut Vec<f64>,
        reduction: f64,
        steps: StepLimits,
        budget: &Budget,
    ) -> Result<(usize, bool), Stop> {
        residual.iter_mut().zip(&self.inverse_pivots).for_each(|(own, inverse)| *own *= inverse);
        self.solve_lower(residual);
        let [mut along, mut across, mut scratch, mut current] = [(); 4].map(|()| vec![0.0; residual.len()]);
        let (mut least, mut best) = (norm(residual), current.clone());
        let (first, enough) = (least, reduction * least);
        // The shadow residual is arbitrary. The usual one, the first residual, is often sparse here and breaks down.
        let mut rng = fastrand::Rng::with_seed(0);
        let shadow: Vec<f64> = residual.iter().map(|_| rng.f64() - 0.5).collect();
        let (mut direction, mut rho, mut taken) = (residual.clone(), dot(&shadow, residual), 0);
        let (mut milestone, mut stalls_at) = (f64::INFINITY, 0);
        while taken < steps.in_all && least > enough {
            if least <= milestone / 10.0 {
                (milestone, stalls_at) = (least, taken + steps.to_stall);
            } else if taken == stalls_at {
                break;
            }
            taken += 1;
            budget.check()?;
            budget.spend(2 * (self.lower.work() + self.upper.work()));
            self.multiply(&direction, &mut scratch, &mut along);
            let alpha = rho / dot(&shadow, &along);
            add(residual, -alpha, &along);
            self.multiply(residual, &mut scratch, &mut across);
            let omega = Some(dot(&across, residual) / dot(&across, &across)).filter(|omega| omega.is_finite());
            let omega = omega.unwrap_or(0.0);
            add(&mut current, alpha, &direction);
            add(&mut current, omega, residual);
            add(residual, -omega, &across);
            // The residual does not fall steadily, so the best correction is kept.
            let size = norm(residual);
            if size < least {
                least = size;
                best.copy_from_slice(&current);
            } else if size == f64::INFINITY {
                break;
            }
            let before = std::mem::replace(&mut rho, dot(&shadow, residual));
            let beta = rho / before * alpha / omega;
            for ((direction, residual), along) in direction.iter_mut().zip(&*residual).zip(&along) {
                *direction = residual + beta * (*direction - omega * along);
            }
        }
        self.solve_upper(&mut best);
        *residual = best;
        // A breakdown after some progress needs only a restart.
        Ok((taken, least > enough && taken < steps.in_all && least > first / 1e3))
    }
}

impl LinearSystem {
    /// The states of a strongly connected chain, by their distance from those that leave it more than others do.
    fn by_distance_from_exits(&self) -> Result<Vec<u32>, Stop> {
        let (states, least) = (0..self.exits.len() as u32, self.exits.iter().copied().fold(1.0, f64::min));
        let predecessors = Predecessors::new(states.len(), |edges| {
            states.clone().for_each(|state| self.successors(state).iter().for_each(|&to| edges.add(to, state)));
            Ok(())
        })?;
        let mut order = Vec::from_iter(states.clone().filter(|&state| self.exits[state as usize] > 2.0 * least + 1e-9));
        order.resize(order.len().max(1), 0);
        let (mut seen, mut next) = (StateSet::with_capacity(states.len()), 0);
        seen.extend(order.iter().map(|&state| state as usize));
        while let Some(&state) = order.get(next) {
            order.extend(predecessors.of(state).iter().filter(|&&from| !seen.put(from as usize)));
            next += 1;
        }
        Ok(order)
    }

    /// Moves `values` toward the solution, within the `steps`, and gives what [`Factors::correct`] does. The chain must
    /// be strongly connected.
    pub(super) fn approach(
        &self,
        values: &mut [f64],
        tolerance: KrylovTolerance,
        steps: StepLimits,
        budget: &Budget,
    ) -> Result<(usize, bool), Stop> {
        let (order, scale) = (self.by_distance_from_exits()?, norm(values).max(norm(&self.constants)));
        // A Gauss–Seidel sweep gives each value about its size.
        for &state in order.iter().chain(order.iter().rev()).filter(|_| tolerance.is_relative) {
            values[state as usize] = self.right_side(state, values);
        }
        let units = Vec::from_iter(
            values.iter().map(|&value| if tolerance.is_relative { value } else { scale }.max(LEAST_SIZE)),
        );
        let residual = |&state: &u32| (self.right_side(state, values) - values[state as usize]) / units[state as usize];
        let mut change = Vec::from_iter(order.iter().map(residual));
        budget.spend(20 * self.work());
        let reduction = tolerance.reduction.max(tolerance.floor / norm(&change));
        if reduction >= 1.0 {
            return Ok((0, false));
        }
        let outcome = Factors::new(self, &order, &units).correct(&mut change, reduction, steps, budget)?;
        order.iter().zip(change).for_each(|(&state, change)| values[state as usize] += change * units[state as usize]);
        Ok(outcome)
    }
}
