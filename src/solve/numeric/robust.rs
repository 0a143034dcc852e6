//! The robust Bellman step: the mean over a row with intervals, under the distribution that nature likes best.

use smallvec::SmallVec;

use super::bellman::BellmanScalar;
use crate::game::{BranchBounds, Corner, GreedyCorner, NaturesPick, Part};
use crate::number::{Interval, Numbers};
use crate::solve::Side;

type BranchValues<S> = SmallVec<[S; 32]>;

/// The mean of `values` over the `parts` of a row, whose weights are among `numbers`.
#[inline(never)]
pub fn expectation<S: BellmanScalar>(parts: &[Part], numbers: &Numbers, values: &[S], nature: Side) -> S {
    let best = |part: &Part| {
        let Some(polytope) = &part.polytope else { return values[part.successors[0] as usize].clone() };
        let means = polytope.corners.iter().map(|corner| mean_at(part, corner, values, nature));
        means.reduce(|a, b| a.extreme(b, nature.better())).expect("a corner")
    };
    S::mean(parts.iter().map(|part| (numbers.exact(part.weight), numbers.float(part.weight), best(part))))
}

/// The mean of `values` at a listed `corner` of `part`, with the best choice within its bounds if it has any.
fn mean_at<S: BellmanScalar>(part: &Part, corner: &Corner, values: &[S], nature: Side) -> S {
    let Some((bounds, branches)) = branch_values(part, corner, values) else {
        return mean_from(part, corner, 0, values);
    };
    // The step is monotone, so each end of the result comes from the same end of the values, in the order of that end.
    let [by_lower, by_upper] = [Side::Min, Side::Max].map(|end| favoured(bounds, &branches, end, nature));
    let low = mean_within(bounds, &by_lower, &branches);
    if by_lower == by_upper {
        return low;
    }
    S::between(&low, &mean_within(bounds, &by_upper, &branches)).expect("a rational has one end")
}

/// The mean of `values` over the outcomes of `corner`, each moved on by `offset`.
fn mean_from<S: BellmanScalar>(part: &Part, corner: &Corner, offset: usize, values: &[S]) -> S {
    let value = |outcome: usize| values[part.successors[outcome + offset] as usize].clone();
    S::mean(corner.outcomes.iter().map(|(outcome, weight)| (&weight.exact, weight.float, value(*outcome))))
}

/// If `part` has a command whose corners are not listed: its bounds, and the value of each of its branches.
pub fn branch_values<'p, S: BellmanScalar>(
    part: &'p Part,
    corner: &Corner,
    values: &[S],
) -> Option<(&'p BranchBounds, BranchValues<S>)> {
    let (bounds, stride) = part.polytope.as_ref()?.bounds.as_ref()?;
    Some((bounds, (0..bounds.branch_count()).map(|branch| mean_from(part, corner, branch * stride, values)).collect()))
}

/// The corner of `bounds` that is best for `nature`, by that `end` of the values of the `branches`.
pub fn favoured<S: BellmanScalar>(bounds: &BranchBounds, branches: &[S], end: Side, nature: Side) -> GreedyCorner {
    let mut order = SmallVec::<[usize; 32]>::from_iter(0..branches.len());
    order.sort_by(|&a, &b| {
        let order = branches[a].compare_end(&branches[b], end);
        if nature == Side::Max { order.reverse() } else { order }
    });
    bounds.filled(&order)
}

pub fn mean_within<S: BellmanScalar>(bounds: &BranchBounds, corner: &GreedyCorner, branches: &[S]) -> S {
    let terms = bounds.weights(corner).zip(branches).filter(|(weight, _)| !weight.exact.is_zero());
    S::mean(terms.map(|(weight, value)| (&weight.exact, weight.float, value.clone())))
}

/// A pick in each of `parts` that looks best to `nature` by `values`.
pub fn best_picks(parts: &[Part], values: &[Interval], nature: Side) -> Vec<NaturesPick> {
    let best = |part: &Part| {
        let corners = part.polytope.iter().flat_map(|own| own.corners.iter().enumerate());
        let scored =
            corners.map(|(index, corner)| (nature.signed(mean_at(part, corner, values, nature)).lower, index, corner));
        let Some((_, index, corner)) = scored.reduce(|a, b| if b.0 > a.0 { b } else { a }) else {
            return NaturesPick::default();
        };
        let greedy =
            branch_values(part, corner, values).map(|(bounds, own)| favoured(bounds, &own, nature.other(), nature));
        NaturesPick { corner: index, greedy }
    };
    parts.iter().map(best).collect()
}
