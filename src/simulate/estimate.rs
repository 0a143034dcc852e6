//! Sample means over many plays, with 95% confidence intervals. Unlike the bounds of the model checker, these are not
//! proved.

use fastrand::Rng;
use rayon::prelude::*;

use crate::explore::Failure;
use crate::number::Interval;

/// The 97.5% quantile of the standard normal distribution, which gives two-sided intervals of 95%.
const Z: f64 = 1.959_963_984_540_054;
/// The number of plays in a batch. Each batch has a seed of its own, so the result does not depend on the number of
/// threads.
const BATCH: u64 = 1024;
/// The number of batches that are sampled in parallel before their tallies are merged, which bounds the memory.
const ROUND: usize = 1024;

pub struct Estimates {
    pub runs: u64,
    /// The number of plays that were cut off before their outcome was known.
    pub unfinished: u64,
    pub list: Vec<Estimate>,
}

pub struct Estimate {
    /// What is estimated, as it is shown to the user.
    pub of: String,
    pub mean: f64,
    /// The 95% confidence interval.
    pub interval: Interval,
}

/// What the mean and the variance of a sample are computed from.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    count: f64,
    pub sum: f64,
    /// The sum of the squared deviations from the mean.
    squares: f64,
}

/// The score interval for a probability, from `hits` successes in `count` trials (Wilson 1927). Unlike the normal
/// approximation, it does not shrink to a point when all trials agree.
pub fn wilson(hits: f64, count: f64) -> Interval {
    let spread = Z * (hits * (count - hits) / count + Z * Z / 4.0).sqrt();
    let end = |spread: f64| (hits + Z * Z / 2.0 + spread) / (count + Z * Z);
    Interval::new(if hits == 0.0 { 0.0 } else { end(-spread) }, if hits == count { 1.0 } else { end(spread) })
}

impl Tally {
    pub fn add(&mut self, value: f64) {
        self.merge(Tally { count: 1.0, sum: value, squares: 0.0 });
    }

    /// Adds the values of `other`, by the pairwise update of Chan, Golub and LeVeque (1979). A plain sum of squares
    /// would lose the variance to cancellation when the mean is large.
    fn merge(&mut self, other: Tally) {
        let (count, apart) = (self.count + other.count, self.sum / self.count - other.sum / other.count);
        let between = if apart.is_finite() { apart * apart * self.count * other.count / count } else { 0.0 };
        *self = Tally { count, sum: self.sum + other.sum, squares: self.squares + other.squares + between };
    }

    /// The estimate from values that are all 0 or 1.
    pub fn probability(self, of: String) -> Estimate {
        Estimate { of, mean: self.sum / self.count, interval: wilson(self.sum, self.count) }
    }

    /// The estimate from any values. Its interval is the normal approximation, by the central limit theorem.
    pub fn mean(self, of: String) -> Estimate {
        let mean = self.sum / self.count;
        let error = Z * (self.squares / self.count / (self.count - 1.0)).sqrt();
        let interval = match () {
            _ if mean.is_infinite() => Interval::point(mean),
            _ if self.count < 2.0 => Interval::ANY,
            _ => Interval::new(mean - error, mean + error),
        };
        Estimate { of, mean, interval }
    }
}

/// Samples `runs` plays in parallel, and gives a tally for each of the `width` quantities that a play is measured by.
/// `batch(count, rng, tallies)` must sample `count` plays and add them to `tallies`.
pub fn sample(
    runs: u64,
    width: usize,
    rng: &mut Rng,
    batch: impl Fn(u64, &mut Rng, &mut [Tally]) -> Result<(), Failure> + Sync,
) -> Result<Vec<Tally>, Failure> {
    let sample_batch = |(count, mut rng): (u64, Rng)| {
        let mut own = vec![Tally::default(); width];
        batch(count, &mut rng, &mut own).map(|()| own)
    };
    let mut batches = (0..runs.div_ceil(BATCH)).map(|index| (BATCH.min(runs - index * BATCH), rng.fork())).peekable();
    let mut all = vec![Tally::default(); width];
    while batches.peek().is_some() {
        let round: Vec<_> = batches.by_ref().take(ROUND).collect();
        for own in round.into_par_iter().map(sample_batch).collect::<Result<Vec<_>, _>>()? {
            all.iter_mut().zip(own).for_each(|(sum, tally)| sum.merge(tally));
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_mean_leaves_the_interval_as_wide() {
        let width = |offset: f64| {
            let mut tally = Tally::default();
            (0..100).for_each(|index| tally.add(offset + f64::from(index % 2)));
            let Interval { lower, upper } = tally.mean(String::new()).interval;
            upper - lower
        };
        for offset in [0.0, 1e9] {
            assert!((width(offset) - Z / 99f64.sqrt()).abs() < 1e-6);
        }
    }

    #[test]
    fn the_interval_of_a_share_has_its_ends_where_the_score_is_z() {
        let Interval { lower, upper } = wilson(30.0, 100.0);
        for end in [lower, upper] {
            assert!(((0.3 - end).abs() / (end * (1.0 - end) / 100.0).sqrt() - Z).abs() < 1e-9);
        }
        assert!(wilson(0.0, 10.0).lower == 0.0 && wilson(10.0, 10.0).upper == 1.0);
    }
}
