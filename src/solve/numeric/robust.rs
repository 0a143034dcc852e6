//! The robust Bellman step: the mean over a row with intervals, under the distribution that nature likes best.

use std::cmp::Ordering;

use dashu_int::UBig;
use smallvec::SmallVec;

use super::mean::weighted_mean;
use crate::game::{BranchBounds, Corner, GreedyCorner, NaturesPick, Part};
use crate::number::{Exact, Interval, Numbers, Rational, Scalar};
use crate::solve::Side;

/// What intervals and rationals do each in their own way here.
pub trait RobustScalar: Scalar {
    type Probability: Clone;

    /// One of the two: a number, or the float that is nearest to it.
    fn probability(exact: &Rational, float: f64) -> Self::Probability;
    /// See [`BranchBounds::of_pivot`].
    fn of_pivot(bounds: &BranchBounds, pivot: usize, spare: UBig) -> Self::Probability;
    /// The mean of some values, each after its probability. None of those is 0.
    fn mean(terms: impl ExactSizeIterator<Item = (Self::Probability, Self)> + Clone) -> Self;
    /// Orders two numbers by their upper ends if `end` is Max, and else by their lower ones.
    fn compare_end(&self, other: &Self, end: Side) -> Ordering;
    /// A number that is known to lie between `low` and `high`. Rationals give it only if the two are equal.
    fn between(low: &Self, high: &Self) -> Option<Self>;
}

impl RobustScalar for Interval {
    type Probability = f64;

    #[inline(always)]
    fn probability(_: &Rational, float: f64) -> f64 {
        float
    }

    #[inline]
    fn of_pivot(bounds: &BranchBounds, pivot: usize, spare: UBig) -> f64 {
        bounds.float_of_pivot(pivot, spare)
    }

    #[inline(always)]
    fn mean(terms: impl ExactSizeIterator<Item = (f64, Self)> + Clone) -> Self {
        // The slack is for the further roundings of a pivot.
        weighted_mean(terms, [2.0 * f64::EPSILON; 2])
    }

    #[inline(always)]
    fn compare_end(&self, other: &Self, end: Side) -> Ordering {
        end.better_end(*self).total_cmp(&end.better_end(*other))
    }

    fn between(low: &Self, high: &Self) -> Option<Self> {
        Some(Interval::new(low.lower, high.upper))
    }
}

impl RobustScalar for Exact {
    type Probability = Rational;

    fn probability(exact: &Rational, _: f64) -> Rational {
        exact.clone()
    }

    fn of_pivot(bounds: &BranchBounds, pivot: usize, spare: UBig) -> Rational {
        bounds.of_pivot(pivot, spare)
    }

    fn mean(terms: impl ExactSizeIterator<Item = (Rational, Self)> + Clone) -> Self {
        terms.fold(Exact::ZERO, |sum, (weight, value)| sum.plus(&Exact::Finite(weight).times(&value)))
    }

    fn compare_end(&self, other: &Self, _: Side) -> Ordering {
        self.cmp(other)
    }

    fn between(low: &Self, high: &Self) -> Option<Self> {
        (low == high).then(|| low.clone())
    }
}

/// The mean of `values` over the `parts` of a row, whose weights are among `numbers`.
#[inline(never)]
pub fn expectation<S: RobustScalar>(parts: &[Part], numbers: &Numbers, values: &[S], nature: Side) -> S {
    let best = |part: &Part| {
        let Some(polytope) = &part.polytope else { return values[part.successors[0] as usize].clone() };
        let mut best = mean_at(part, &polytope.corners[0], values, nature);
        for corner in &polytope.corners[1..] {
            best = best.extreme(mean_at(part, corner, values, nature), nature.better());
        }
        best
    };
    match parts {
        [only] => best(only),
        _ => S::mean(
            parts.iter().map(|own| (S::probability(numbers.exact(own.weight), numbers.float(own.weight)), best(own))),
        ),
    }
}

/// The mean of `values` at a listed `corner` of `part`, with the best choice within its bounds if it has any.
#[inline(always)]
fn mean_at<S: RobustScalar>(part: &Part, corner: &Corner, values: &[S], nature: Side) -> S {
    match part.polytope.as_ref().and_then(|own| own.bounds.as_ref()) {
        Some((bounds, stride)) => {
            best_within(bounds, |branch| mean_from(part, corner, branch * stride, values), nature)
        }
        None => mean_from(part, corner, 0, values),
    }
}

/// The mean of `values` over the outcomes of `corner`, each moved on by `offset`.
#[inline(always)]
fn mean_from<S: RobustScalar>(part: &Part, corner: &Corner, offset: usize, values: &[S]) -> S {
    let successors = &part.successors[offset..];
    let value = |outcome: usize| values[successors[outcome] as usize].clone();
    match &corner.outcomes[..] {
        [(only, _)] => value(*only),
        all => {
            S::mean(all.iter().map(|(outcome, weight)| (S::probability(&weight.exact, weight.float), value(*outcome))))
        }
    }
}

/// Whether nature prefers `a` to `b`, by that `end` of them, as `Less`.
#[inline(always)]
fn preference<S: RobustScalar>(a: &S, b: &S, end: Side, nature: Side) -> Ordering {
    if nature == Side::Max { b.compare_end(a, end) } else { a.compare_end(b, end) }
}

/// The mean that is best for `nature` within `bounds`, if each branch has this `value`. The mean is monotone, so each of
/// its ends comes from the same end of the values, in the order of that end.
#[inline(never)]
fn best_within<S: RobustScalar>(bounds: &BranchBounds, value: impl Fn(usize) -> S, nature: Side) -> S {
    let mut branches = SmallVec::<[_; 32]>::from_iter((0..bounds.branch_count()).map(|own| (value(own), own)));
    // Branches are often written in the order of their values, or in its reverse.
    if preference(&branches[0].0, &branches[branches.len() - 1].0, Side::Min, nature).is_gt() {
        branches.reverse();
    }
    branches.sort_unstable_by(|a, b| preference(&a.0, &b.0, Side::Min, nature));
    let low = mean_in_order(bounds, &branches);
    if branches.is_sorted_by(|a, b| preference(&a.0, &b.0, Side::Max, nature).is_le()) {
        return low;
    }
    branches.sort_unstable_by(|a, b| preference(&a.0, &b.0, Side::Max, nature));
    S::between(&low, &mean_in_order(bounds, &branches)).expect("a rational has one end")
}

/// The mean if `branches`, each a value with its number, are filled up in this order.
#[inline(always)]
fn mean_in_order<S: RobustScalar>(bounds: &BranchBounds, branches: &[(S, usize)]) -> S {
    let (pivot, spare) = bounds.fill(branches.iter().map(|own| own.1));
    let has_pivot = !spare.is_zero();
    let of_pivot = S::of_pivot(bounds, branches[pivot].1, spare);
    let term = |(position, (value, branch)): (usize, &(S, usize))| {
        let end = if position < pivot { &bounds.upper[*branch] } else { &bounds.lower[*branch] };
        (if position == pivot { of_pivot.clone() } else { S::probability(&end.exact, end.float) }, value.clone())
    };
    let all = branches.iter().enumerate();
    if !bounds.can_vanish() {
        return S::mean(all.map(term));
    }
    let taken = all
        .filter(|(position, own)| *position < pivot + usize::from(has_pivot) || !bounds.lower[own.1].exact.is_zero());
    S::mean(SmallVec::<[_; 32]>::from_iter(taken.map(term)).iter().cloned())
}

/// If `part` has a command whose corners are not listed: its bounds, and the value of each of its branches.
pub fn branch_values<'p, S: RobustScalar>(
    part: &'p Part,
    corner: &Corner,
    values: &[S],
) -> Option<(&'p BranchBounds, Vec<S>)> {
    let (bounds, stride) = part.polytope.as_ref()?.bounds.as_ref()?;
    Some((bounds, (0..bounds.branch_count()).map(|branch| mean_from(part, corner, branch * stride, values)).collect()))
}

/// The corner of `bounds` that looks best to `nature`, by the values of the `branches`.
pub fn favoured<S: RobustScalar>(bounds: &BranchBounds, branches: &[S], nature: Side) -> GreedyCorner {
    let mut order = Vec::from_iter(0..branches.len());
    order.sort_by(|&a, &b| preference(&branches[a], &branches[b], nature.other(), nature));
    bounds.filled(&order)
}

pub fn mean_within<S: RobustScalar>(bounds: &BranchBounds, corner: &GreedyCorner, branches: &[S]) -> S {
    let terms = bounds.weights(corner).zip(branches).filter(|(weight, _)| !weight.exact.is_zero());
    S::mean(
        Vec::from_iter(terms.map(|(own, value)| (S::probability(&own.exact, own.float), value.clone())))
            .iter()
            .cloned(),
    )
}

/// A pick in each of `parts` that looks best to `nature` by `values`.
pub fn best_picks(parts: &[Part], values: &[Interval], nature: Side) -> Vec<NaturesPick> {
    let best = |part: &Part| {
        let corners = part.polytope.iter().flat_map(|own| own.corners.iter().enumerate());
        let scored = corners.map(|(index, own)| (nature.signed(mean_at(part, own, values, nature)).lower, index, own));
        let Some((_, index, corner)) = scored.reduce(|a, b| if b.0 > a.0 { b } else { a }) else {
            return NaturesPick::default();
        };
        let greedy = branch_values(part, corner, values).map(|(bounds, own)| favoured(bounds, &own, nature));
        NaturesPick { corner: index, greedy }
    };
    parts.iter().map(best).collect()
}
