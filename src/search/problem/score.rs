//! A *score* is a value with the sign that makes more better: the value itself if the coalition maximises, and its
//! negative if it minimises. The searches compare scores, so they need not tell the two cases apart.

use smallvec::SmallVec;

use crate::number::Interval;
use crate::solve::Side;

/// An upper bound on the score in each objective that a search optimises.
pub type UpperScores = SmallVec<[f64; 2]>;

/// The greatest score for `side` of a value within `bounds`.
pub fn upper_score(side: Side, bounds: Interval) -> f64 {
    if side == Side::Max { bounds.upper } else { -bounds.lower }
}

/// The least score for `side` of a value within `bounds`.
pub fn lower_score(side: Side, bounds: Interval) -> f64 {
    -upper_score(side.other(), bounds)
}
