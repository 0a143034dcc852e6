//! The distributions over the outcomes of the commands that fire together.
//!
//! Nature picks for each command by itself, and the probabilities multiply. A mean is linear in each command's
//! distribution, so its extremes lie at products of corners. Those are listed, except for one command with many.

use super::bounds::{BranchBounds, GreedyCorner, PickedNumbers, Weight};
use crate::number::Rational;

/// The corners of a command are listed at once if they are at most so many.
const FEW_CORNERS: usize = 8;
/// The most probabilities in the listed corners of one polytope.
const MAX_LISTED: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Corner {
    /// The outcomes with a positive probability. If the polytope has bounds, each is the one for their first branch.
    pub outcomes: Vec<(usize, Weight)>,
    /// One for each command with intervals.
    pub labels: Vec<PickedNumbers>,
}

/// Outcomes are numbered as combinations of branches, with the last command's changing fastest.
#[derive(Clone, Debug)]
pub struct UncertaintySet {
    pub corners: Vec<Corner>,
    /// The command whose corners are not listed, and the distance between the outcomes of two of its branches.
    pub bounds: Option<(BranchBounds, usize)>,
    outcome_count: usize,
}

impl Corner {
    pub fn new(probabilities: impl IntoIterator<Item = Rational>, label: Option<PickedNumbers>) -> Self {
        let positive = probabilities.into_iter().enumerate().filter(|(_, own)| !own.is_zero());
        Corner {
            outcomes: positive.map(|(outcome, own)| (outcome, own.into())).collect(),
            labels: Vec::from_iter(label),
        }
    }
}

impl UncertaintySet {
    /// The convex hull of `corners`, over so many `outcomes`.
    pub fn hull(corners: Vec<Corner>, outcomes: usize) -> Self {
        UncertaintySet { corners, bounds: None, outcome_count: outcomes }
    }

    pub fn within(bounds: BranchBounds) -> Self {
        match bounds.corners_up_to(FEW_CORNERS) {
            Some(corners) => UncertaintySet::listing(&bounds, &corners),
            None => UncertaintySet::unlisted(bounds),
        }
    }

    fn unlisted(bounds: BranchBounds) -> Self {
        let corners = vec![Corner::new([Rational::ONE], None)];
        UncertaintySet { corners, outcome_count: bounds.branch_count(), bounds: Some((bounds, 1)) }
    }

    fn listing(bounds: &BranchBounds, corners: &[GreedyCorner]) -> Self {
        let corner = |own| Corner::new(bounds.weights(own).map(|own| own.exact.clone()), Some(bounds.describe(own)));
        UncertaintySet::hull(corners.iter().map(corner).collect(), bounds.branch_count())
    }

    /// The polytope of single `commands` that fire together. `None` if too many corners would have to be listed.
    pub fn product(commands: &[&UncertaintySet]) -> Option<Self> {
        let branches = |own: &UncertaintySet| own.bounds.as_ref().map(|(bounds, _)| bounds.branch_count());
        let widest = (0..commands.len()).max_by_key(|&index| branches(commands[index]));
        let mut product = UncertaintySet::hull(vec![Corner::new([Rational::ONE], None)], 1);
        for (index, &command) in commands.iter().enumerate() {
            product = match command.bounds.as_ref().filter(|_| Some(index) != widest) {
                Some((bounds, _)) => product.times(&UncertaintySet::listing(bounds, bounds.all_corners()?))?,
                None => product.times(command)?,
            };
        }
        Some(product)
    }

    /// At most one of the two may have bounds.
    fn times(self, other: &UncertaintySet) -> Option<Self> {
        let size = |own: &UncertaintySet| own.corners.iter().map(|corner| corner.outcomes.len()).sum::<usize>();
        let (count, pairs) =
            (other.outcome_count, self.corners.iter().flat_map(|a| other.corners.iter().map(move |b| (a, b))));
        let multiplied = |(a, b): (&Corner, &Corner)| {
            let pairs = a.outcomes.iter().flat_map(|a| b.outcomes.iter().map(move |b| (a, b)));
            let outcomes = pairs.map(|(a, b)| (a.0 * count + b.0, (&a.1.exact * &b.1.exact).into())).collect();
            Corner { outcomes, labels: [&a.labels[..], &b.labels].concat() }
        };
        let corners =
            (size(&self).saturating_mul(size(other)) <= MAX_LISTED).then(|| pairs.map(multiplied).collect())?;
        let bounds = self.bounds.map(|(bounds, stride)| (bounds, stride * count)).or_else(|| other.bounds.clone());
        Some(UncertaintySet { corners, bounds, outcome_count: self.outcome_count * count })
    }

    /// Whether some distribution leaves an outcome out.
    pub fn can_vanish(&self) -> bool {
        let branches = self.bounds.as_ref().map_or(1, |(bounds, _)| bounds.branch_count());
        self.bounds.as_ref().is_some_and(|(bounds, _)| bounds.can_vanish())
            || self.corners.iter().any(|corner| corner.outcomes.len() * branches < self.outcome_count)
    }
}
