//! Anderson acceleration of a fixed-point iteration (Anderson 1965). On a linear map it acts like GMRES (Walker and Ni
//! 2011), so a slowly mixing chain takes tens of sweeps where plain iteration takes thousands. It proves nothing.

/// How many past steps a new guess is made from.
const WINDOW: usize = 6;
const MAX_SWEEPS: usize = 150;

/// The buffers of the iteration, which are kept from one use to the next.
#[derive(Default)]
pub struct Anderson {
    image: Vec<f64>,
    residual: Vec<f64>,
    /// The differences between successive images, and between successive residuals, each as a ring.
    image_steps: [Vec<f64>; WINDOW],
    residual_steps: [Vec<f64>; WINDOW],
}

/// How an iteration has ended.
pub struct Convergence {
    pub sweeps: usize,
    pub has_converged: bool,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four separate sums, which the processor can add side by side.
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<4>(), b.as_chunks::<4>(), [0.0; 4]);
    a.iter().zip(b).for_each(|(a, b)| (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]));
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
}

/// Replaces `right` by the solution of the normal equations with the matrix `gram`. A step that nearly depends on the
/// others gets the weight 0.
fn least_squares(gram: &[[f64; WINDOW]; WINDOW], right: &mut [f64]) {
    let (mut matrix, count) = (*gram, right.len());
    for pivot in 0..count {
        if matrix[pivot][pivot] <= 1e-13 * gram[pivot][pivot] {
            matrix[pivot][pivot] = f64::INFINITY;
        }
        for row in pivot + 1..count {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            (pivot + 1..count).for_each(|column| matrix[row][column] -= factor * matrix[pivot][column]);
            right[row] -= factor * right[pivot];
        }
    }
    for row in (0..count).rev() {
        right[row] = (right[row] - dot(&matrix[row][row + 1..count], &right[row + 1..])) / matrix[row][row];
    }
}

impl Anderson {
    /// Seeks a fixed point of `sweep`, which maps a vector in place, from the guess `point`. It stops once no entry
    /// moves by more than `tolerance` of its size plus `unit`. The last sweep is then at the fixed point.
    pub fn iterate(
        &mut self,
        point: &mut [f64],
        (tolerance, unit): (f64, f64),
        mut sweep: impl FnMut(&mut [f64]),
    ) -> Convergence {
        let (mut gram, mut before) = ([[0.0; WINDOW]; WINDOW], point.to_vec());
        for sweeps in 0..MAX_SWEEPS {
            sweep(point);
            let (slot, count) = ((sweeps + WINDOW - 1) % WINDOW, sweeps.min(WINDOW));
            let residual = point.iter().zip(&before).map(|(image, before)| image - before);
            self.residual_steps[slot].clear();
            self.residual_steps[slot].extend(residual.clone().zip(&self.residual).map(|(new, old)| new - old));
            self.image_steps[slot].clear();
            self.image_steps[slot].extend(point.iter().zip(&self.image).map(|(new, old)| new - old));
            self.residual.clear();
            self.residual.extend(residual);
            self.image.clear();
            self.image.extend_from_slice(point);

            let mut weights = [0.0; WINDOW];
            for (other, step) in self.residual_steps[..count].iter().enumerate() {
                gram[slot][other] = dot(step, &self.residual_steps[slot]);
                gram[other][slot] = gram[slot][other];
                weights[other] = dot(step, &self.residual);
            }
            least_squares(&gram, &mut weights[..count]);
            for (weight, step) in weights[..count].iter().zip(&self.image_steps) {
                point.iter_mut().zip(step).for_each(|(entry, step)| *entry -= weight * step);
            }
            // A small residual alone says little if the chain mixes slowly, but the accelerated step measures that.
            let tolerance = if sweeps == 0 { 1e-15 } else { tolerance };
            if point.iter().zip(&before).all(|(new, old)| (new - old).abs() <= tolerance * (old.abs() + unit)) {
                return Convergence { sweeps: sweeps + 1, has_converged: true };
            }
            before.copy_from_slice(point);
        }
        Convergence { sweeps: MAX_SWEEPS, has_converged: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_is_almost_never_left_is_not_taken_for_converged() {
        let mut point = [0.5];
        let outcome = Anderson::default().iterate(&mut point, (1e-6, 1.0), |x| x[0] += 1e-7 * (0.9 - x[0]));
        assert!(outcome.has_converged && (point[0] - 0.9).abs() < 1e-5, "{point:?}");
    }

    #[test]
    fn a_random_walk_takes_fewer_sweeps_than_it_has_steps() {
        let mut point = [0.0; 19];
        let sweep = |x: &mut [f64]| {
            for at in 0..x.len() {
                x[at] = (x.get(at.wrapping_sub(1)).unwrap_or(&0.0) + x.get(at + 1).unwrap_or(&1.0)) / 2.0;
            }
        };
        let outcome = Anderson::default().iterate(&mut point, (1e-8, 1.0), sweep);
        assert!(outcome.has_converged && outcome.sweeps < 100, "{}", outcome.sweeps);
        assert!(point.iter().zip(1..).all(|(value, at)| (value - f64::from(at) / 20.0).abs() < 1e-6), "{point:?}");
    }
}
