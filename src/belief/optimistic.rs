//! Upper bounds on the score of a belief, from telling the player more than it sees (Hauskrecht, "Value-Function
//! Approximations for Partially Observable Markov Decision Processes", 2000).

use super::cache::{CachedItem, CutoffCache, LearningTime};
use super::mean::UNDERFLOW;
use super::pomdp::{ClassPosition, Pomdp};
use super::unfolding::{Belief, BeliefId, Unfolding};
use crate::budget::{Budget, Stop};
use crate::number::{Interval, Scalar};
use crate::solve::{Effort, simplex};

/// A smaller probability is too near to underflow for the quotient of two to be trusted.
const LEAST_PROBABILITY: f64 = 1e-280;
/// A belief over more states is compared with one point at a time, since a linear program would cost too much.
const MAX_SUPPORT_TO_MIX: usize = 12;

/// A belief that is proved to score at least `loss` less than it would if its state were revealed.
struct InterpolationPoint {
    belief: BeliefId,
    loss: f64,
}

pub struct OptimisticCutoff {
    /// By class and position: the score of the state in the fully observed MDP.
    revealed: Vec<Vec<f64>>,
    /// By class, action and position: the score if the state is revealed after that action.
    pub after_action: Vec<Vec<Vec<f64>>>,
    points: Vec<CutoffCache<InterpolationPoint>>,
    /// Scratch space: [`Interpolation::index_of`]. It is all `None` between uses.
    index_of: Vec<Option<usize>>,
}

impl OptimisticCutoff {
    pub fn new(pomdp: &Pomdp, effort: Effort) -> Result<Self, Stop> {
        let scores = pomdp.scores_in(pomdp.game(), pomdp.goal(), effort)?;
        let revealed: Vec<Vec<f64>> = scores.iter().map(|own| own.iter().map(|own| own.upper).collect()).collect();
        let future = |place: ClassPosition| revealed[place.class as usize][place.position as usize];
        let mut after_action = Vec::new();
        for class in &pomdp.classes {
            let scores = |action| {
                effort.budget.check()?;
                Ok(class.states.iter().map(|&s| pomdp.score_of_row(pomdp.row(s, action), future).upper).collect())
            };
            after_action.push((0..class.labels.len()).map(scores).collect::<Result<_, Stop>>()?);
        }
        let index_of = vec![None; revealed.iter().map(Vec::len).max().unwrap_or(0)];
        let points = revealed.iter().map(|_| CutoffCache::default()).collect();
        Ok(OptimisticCutoff { revealed, after_action, points, index_of })
    }

    /// The bound of QMDP: the player takes one action, and then sees the state for ever.
    pub fn first_bound(&self, belief: &Belief) -> f64 {
        let by_action = self.after_action[belief.class as usize].iter().map(|scores| belief.mean(scores).upper);
        by_action.fold(f64::NEG_INFINITY, f64::max).min(belief.mean(&self.revealed[belief.class as usize]).upper)
    }

    /// The bound from the points, if any were learnt after the first of the two times. If a belief is a mixture of
    /// points and some rest, the player may be told which of them holds, and in the rest the state. So it loses at
    /// least the same mixture of what the points lose.
    pub fn learnt_bound(
        &mut self,
        unfolding: &Unfolding,
        id: BeliefId,
        [since, now]: [LearningTime; 2],
        budget: &Budget,
    ) -> Result<f64, Stop> {
        let belief = unfolding.belief(id);
        let (cache, is_small) = (&self.points[belief.class as usize], belief.support.len() <= MAX_SUPPORT_TO_MIX);
        if cache.since(since).is_empty() {
            return Ok(f64::INFINITY);
        }
        let trusted = belief.support.iter().filter(|own| own.1 >= LEAST_PROBABILITY);
        let trusted = trusted.enumerate().map(|(index, &(position, probability))| {
            self.index_of[position as usize] = Some(index);
            probability
        });
        let interpolation = Interpolation { limits: trusted.collect(), index_of: &self.index_of, unfolding, budget };
        let points = cache.since(if is_small { 0 } else { since });
        let shares = if is_small { interpolation.best_mixture(points) } else { Ok(interpolation.best_point(points)) };
        let loss = shares.map(|shares| {
            shares.iter().for_each(|&(point, _)| points[point].used.set(now));
            interpolation.proved_loss(points, &shares)
        });
        belief.support.iter().for_each(|&(position, _)| self.index_of[position as usize] = None);
        Ok(belief.mean(&self.revealed[belief.class as usize]).minus(&Interval::point(loss?)).upper)
    }

    /// Learns that `belief`, whose number is `id`, scores at most `upper`.
    pub fn learn(&mut self, id: BeliefId, belief: &Belief, upper: f64, now: LearningTime) {
        let revealed = belief.mean(&self.revealed[belief.class as usize]);
        if upper.is_finite() && revealed.lower.is_finite() && upper < revealed.lower {
            let point = InterpolationPoint { belief: id, loss: revealed.minus(&Interval::point(upper)).lower };
            self.points[belief.class as usize].add(point, now, |new, old| new.belief == old.belief);
        }
    }
}

/// Finds shares of points that together give no state more probability than one belief does.
struct Interpolation<'a> {
    /// The probabilities of that belief, and the index among them of each position.
    limits: Vec<f64>,
    index_of: &'a [Option<usize>],
    unfolding: &'a Unfolding<'a>,
    budget: &'a Budget,
}

/// Some points, by their index, each with its share.
type PointShares = Vec<(usize, f64)>;

impl Interpolation<'_> {
    /// Each probability of `point`, after the index of its limit if it has one.
    fn entries(&self, point: &CachedItem<InterpolationPoint>) -> impl Iterator<Item = (Option<usize>, f64)> {
        let support = self.unfolding.belief(point.item.belief).support.iter();
        support.map(|&(position, probability)| (self.index_of[position as usize], probability))
    }

    /// The best single point: the sawtooth bound.
    fn best_point(&self, points: &[CachedItem<InterpolationPoint>]) -> PointShares {
        let (mut loss, mut best, mut work) = (0.0, None, 10 * (self.limits.len() + points.len()));
        for (index, point) in points.iter().enumerate() {
            let share = self.entries(point).try_fold(1f64, |share, (limit, probability)| {
                work += 5;
                Some(share.min(self.limits[limit?] / probability)).filter(|own| own * point.item.loss > loss)
            });
            if let Some(share) = share {
                (loss, best) = (share * point.item.loss, Some((index, share)));
            }
        }
        self.budget.spend(work);
        best.into_iter().collect()
    }

    /// The best mixture, by a linear program. Its error shrinks with the square of the distance between the points.
    fn best_mixture(&self, points: &[CachedItem<InterpolationPoint>]) -> Result<PointShares, Stop> {
        let fits = |&index: &usize| self.entries(&points[index]).all(|(limit, _)| limit.is_some());
        let (fitting, rows) = (Vec::from_iter((0..points.len()).filter(fits)), self.limits.len());
        let mut table = vec![0.0; rows * fitting.len()];
        for (column, &index) in table.chunks_mut(rows).zip(&fitting) {
            self.entries(&points[index]).for_each(|(row, probability)| column[row.expect("it fits")] = probability);
        }
        self.budget.spend(300 + 10 * points.len() + table.len() * (15 + 3 * rows));
        let loss = |column: usize| points[fitting[column]].item.loss;
        let scale = (0..fitting.len()).map(loss).fold(f64::MIN_POSITIVE, f64::max);
        let (entry, limit) = (|row, column| table[column * rows + row], |row| self.limits[row]);
        let best = simplex::maximise(rows, fitting.len(), entry, limit, |own| loss(own) / scale, 1e-12, self.budget)?;
        let shares = best.into_iter().flat_map(|[shares, _]| fitting.iter().copied().zip(shares));
        Ok(shares.filter(|own| own.1 > 0.0).map(|(index, share)| (index, share.min(1.0))).collect())
    }

    /// A lower bound on the loss of the belief. The `shares` are only a candidate, and are scaled down until they fit.
    fn proved_loss(&self, points: &[CachedItem<InterpolationPoint>], shares: &PointShares) -> f64 {
        let (mut taken, mut loss) = (vec![0.0; self.limits.len()], 0.0);
        for &(index, share) in shares {
            loss += share * points[index].item.loss;
            self.entries(&points[index]).for_each(|(limit, own)| taken[limit.expect("it fits")] += share * own);
        }
        let scale = self.limits.iter().zip(taken).map(|(limit, taken)| limit / taken).fold(1.0, f64::min);
        // This makes up for the errors of the probabilities, and for each rounding since.
        loss.min(f64::MAX) * scale * (1.0 - (8 + 2 * shares.len()) as f64 * f64::EPSILON) - UNDERFLOW
    }
}
