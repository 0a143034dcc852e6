//! The expected rewards of a large Markov chain in plain floats, by BiCGSTAB (van der Vorst 1992) with a symmetric
//! Gauss–Seidel sweep as its preconditioner. The result is a guess: its user must prove what it needs.

use super::system::LinearSystem;
use crate::budget::{Budget, Stop};
use crate::solve::numeric::anderson::dot;

/// Smaller numbers are near underflow, and get no relative precision.
pub const LEAST_SIZE: f64 = 1e-270;

/// How near to the solution a guess is to come.
#[derive(Clone, Copy)]
pub struct Accuracy {
    /// The factor by which the change that a sweep makes is to fall.
    pub reduction: f64,
    /// The share of the values below which that change is of no interest.
    pub floor: f64,
    /// Whether each change is measured against its own value, which must not be negative, and not the greatest.
    pub is_relative: bool,
}

/// Adds `factor` times `other` to `own`.
fn add(own: &mut [f64], factor: f64, other: &[f64]) {
    own.iter_mut().zip(other).for_each(|(own, other)| *own += factor * other);
}

/// The greatest size of an entry. It is infinite if some entry is no number.
pub fn norm(vector: &[f64]) -> f64 {
    // Without their signs, floats have the order of their bits, and a NaN comes after infinity.
    let most = vector.iter().map(|entry| entry.abs().to_bits()).max().unwrap_or(0);
    f64::from_bits(most.min(f64::INFINITY.to_bits()))
}

impl LinearSystem {
    /// Updates `values` forwards and then backwards, with the constants taken `share` times.
    fn sweep(&self, values: &mut [f64], share: f64) {
        let count = values.len();
        let mut update = |state: usize| values[state] = self.sum(state as u32, share * self.constants[state], values);
        (0..count).for_each(&mut update);
        (0..count).rev().for_each(update);
    }

    /// Writes into `change` what a sweep takes away from `values`.
    fn loss(&self, values: &[f64], share: f64, change: &mut [f64]) {
        change.copy_from_slice(values);
        self.sweep(change, share);
        change.iter_mut().zip(values).for_each(|(change, value)| *change = value - *change);
    }

    /// Moves `values` toward the solution, for at most `steps` steps. Gives the number of steps taken.
    pub(super) fn approach(
        mut self,
        values: &mut [f64],
        accuracy: Accuracy,
        steps: usize,
        budget: &Budget,
    ) -> Result<usize, Stop> {
        if !accuracy.is_relative {
            return self.bicgstab(values, accuracy, steps, budget);
        }
        self.sweep(values, 1.0);
        let units = Vec::from_iter(values.iter().map(|value| value.max(LEAST_SIZE)));
        for (state, (mut terms, unit)) in self.terms.outer_iterator_mut().zip(&units).enumerate() {
            terms.iter_mut().for_each(|(to, p)| *p *= units[to] / unit);
            self.constants[state] /= unit;
            values[state] /= unit;
        }
        let taken = self.bicgstab(values, accuracy, steps, budget)?;
        values.iter_mut().zip(units).for_each(|(value, unit)| *value = value.max(0.0) * unit);
        Ok(taken)
    }

    fn bicgstab(&self, values: &mut [f64], accuracy: Accuracy, steps: usize, budget: &Budget) -> Result<usize, Stop> {
        let zeros = || vec![0.0; values.len()];
        let (mut residual, mut along, mut across) = (zeros(), zeros(), zeros());
        self.loss(values, 1.0, &mut residual);
        let (mut least, mut current) = (norm(&residual), values.to_vec());
        let enough = (accuracy.reduction * least).max(accuracy.floor * norm(values));
        // The shadow residual is arbitrary. The usual one, the first residual, is often sparse here and breaks down.
        let mut rng = fastrand::Rng::with_seed(0);
        let shadow: Vec<f64> = values.iter().map(|_| rng.f64()).collect();
        let (mut direction, mut rho, mut taken) = (residual.clone(), dot(&shadow, &residual), 0);
        while taken < steps && least > enough {
            taken += 1;
            budget.check()?;
            budget.spend(4 * self.work());
            self.loss(&direction, 0.0, &mut along);
            let alpha = rho / dot(&shadow, &along);
            add(&mut residual, -alpha, &along);
            self.loss(&residual, 0.0, &mut across);
            let omega = Some(dot(&across, &residual) / dot(&across, &across)).filter(|omega| omega.is_finite());
            let omega = omega.unwrap_or(0.0);
            add(&mut current, -alpha, &direction);
            add(&mut current, -omega, &residual);
            add(&mut residual, -omega, &across);
            // The residual does not fall steadily, so the best values are kept.
            let size = norm(&residual);
            if size < least {
                least = size;
                values.copy_from_slice(&current);
            } else if size == f64::INFINITY {
                break;
            }
            let before = std::mem::replace(&mut rho, dot(&shadow, &residual));
            let beta = rho / before * alpha / omega;
            for ((direction, residual), along) in direction.iter_mut().zip(&residual).zip(&along) {
                *direction = residual + beta * (*direction - omega * along);
            }
        }
        self.sweep(values, 1.0);
        Ok(taken)
    }
}
