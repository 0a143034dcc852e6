//! What nature does in one row, for those who need it spelled out.

use super::bounds::MAX_CORNERS;
use super::{GreedyCorner, Part, PickedNumbers};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::Rational;

/// What nature does in one [`Part`]: a listed corner, and one of the bounds if the polytope has those.
#[derive(Clone, Default, PartialEq)]
pub struct NaturesPick {
    pub corner: usize,
    pub greedy: Option<GreedyCorner>,
}

impl NaturesPick {
    /// The successors that it gives a positive probability in `part`. A state may occur several times.
    pub fn outcomes(&self, part: &Part) -> Vec<(StateId, Rational)> {
        let Some(polytope) = &part.polytope else { return vec![(part.successors[0], Rational::ONE)] };
        let mut all = Vec::new();
        for (first, weight) in &polytope.corners[self.corner].outcomes {
            let Some(((bounds, stride), greedy)) = polytope.bounds.as_ref().zip(self.greedy.as_ref()) else {
                all.push((part.successors[*first], weight.exact.clone()));
                continue;
            };
            let taken = bounds.weights(greedy).enumerate().filter(|(_, own)| !own.exact.is_zero());
            all.extend(
                taken.map(|(branch, own)| (part.successors[first + branch * stride], &own.exact * &weight.exact)),
            );
        }
        all
    }

    /// Its numbers for each command with intervals.
    pub fn describe(&self, part: &Part) -> Vec<PickedNumbers> {
        let Some(polytope) = &part.polytope else { return Vec::new() };
        let unlisted = polytope.bounds.iter().zip(&self.greedy).map(|((bounds, _), greedy)| bounds.describe(greedy));
        polytope.corners[self.corner].labels.iter().cloned().chain(unlisted).collect()
    }
}

/// Each way to pick a corner in all of `parts`, unless there are more than `limit`, or than are ever listed.
pub fn all_picks(parts: &[Part], limit: usize) -> Result<Vec<Vec<NaturesPick>>, Stop> {
    let limit = limit.min(MAX_CORNERS);
    let too_many =
        || Stop::Limit(format!("this needs all corners of a step's intervals, and they are more than {limit}"));
    let mut all = vec![Vec::new()];
    for part in parts {
        let corners = part.polytope.as_ref().map_or(1, |own| own.corners.len());
        let greedy: Vec<_> = match part.polytope.as_ref().and_then(|own| own.bounds.as_ref()) {
            Some((bounds, _)) => bounds.all_corners().ok_or_else(too_many)?.iter().map(Some).collect(),
            None => vec![None],
        };
        if all.len() * corners * greedy.len() > limit {
            return Err(too_many());
        }
        let picks = || {
            (0..corners).flat_map(|corner| greedy.iter().map(move |own| NaturesPick { corner, greedy: own.cloned() }))
        };
        all = all.iter().flat_map(|before| picks().map(move |pick| [&before[..], &[pick]].concat())).collect();
    }
    Ok(all)
}
