//! The mean of the promises after one row. Within intervals it is the least that they allow, or the greatest.

use crate::game::{BranchBounds, Corner, Matrix, Part, RowId, StateId};
use crate::number::Rational;

/// What a distribution gives the claimant. Its order is by score first, so the least of several makes progress only if
/// all with that score do. `None` stands for a successor without a promise, and is less than any.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prospect {
    pub score: Rational,
    pub may_progress: bool,
}

fn mean<'w>(terms: impl Iterator<Item = (&'w Rational, Option<Prospect>)>) -> Option<Prospect> {
    terms.filter(|term| !term.0.is_zero()).try_fold(Prospect::default(), |sum, (weight, own)| {
        let own = own?;
        Some(Prospect { score: sum.score + weight * own.score, may_progress: sum.may_progress || own.may_progress })
    })
}

/// With `is_greatest`, the claimant picks within the intervals.
pub fn row_mean(
    matrix: &Matrix,
    row: RowId,
    of: &impl Fn(StateId) -> Option<Prospect>,
    is_greatest: bool,
) -> Option<Prospect> {
    let numbers = matrix.numbers();
    match matrix.parts(row) {
        [] => mean(matrix.row(row).map(|(to, weight)| (numbers.exact(weight), of(to)))),
        parts => mean(parts.iter().map(|part| (numbers.exact(part.weight), part_mean(part, of, is_greatest)))),
    }
}

fn part_mean(part: &Part, of: &impl Fn(StateId) -> Option<Prospect>, is_greatest: bool) -> Option<Prospect> {
    let Some(polytope) = &part.polytope else { return of(part.successors[0]) };
    let at = |corner: &Corner, offset: usize| {
        mean(corner.outcomes.iter().map(|(outcome, weight)| (&weight.exact, of(part.successors[outcome + offset]))))
    };
    let means = polytope.corners.iter().map(|corner| match &polytope.bounds {
        Some((bounds, stride)) => {
            within(bounds, (0..bounds.lower.len()).map(|own| at(corner, own * stride)), is_greatest)
        }
        None => at(corner, 0),
    });
    if is_greatest { means.max()? } else { means.min()? }
}

/// Each branch gets its least probability, and the rest goes to the `branches` in the order of the one who picks.
fn within(
    bounds: &BranchBounds,
    branches: impl Iterator<Item = Option<Prospect>>,
    is_greatest: bool,
) -> Option<Prospect> {
    let mut terms = Vec::from_iter(branches.zip(bounds.lower.iter().zip(&bounds.upper)));
    terms.sort_by(|a, b| if is_greatest { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) });
    let mut rest = bounds.lower.iter().fold(Rational::ONE, |rest, own| rest - &own.exact);
    let weights = Vec::from_iter(terms.iter().map(|(_, (lower, upper))| {
        let added = (&upper.exact - &lower.exact).min(rest.clone());
        rest -= &added;
        added + &lower.exact
    }));
    mean(weights.iter().zip(terms.into_iter().map(|term| term.0)))
}
