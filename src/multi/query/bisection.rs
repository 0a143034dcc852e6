//! The best thresholds for the free criteria, found by one achievability query after another.
//!
//! This uses only that weaker thresholds are easier to meet, so it applies where the achievable set need not be convex.
//! With one free criterion it is plain bisection. With more, each query lies just below the corner of the
//! over-approximation that is furthest from every achievable point.

use dashu_base::Abs;

use super::achievability::achievability_within;
use super::conjunctive::Achievability;
use super::disjunctive::MAX_CELLS;
use crate::budget::Stop;
use crate::multi::pareto::ParetoVertex;
use crate::multi::problem::{Criterion, Disjunction, Predicate, TurnBasedGame, oriented};
use crate::number::{Rational, from_float, to_float};

const MAX_QUERIES: usize = 200;
/// Where to split a gap: in the middle, and at the next of these shares after each query that stays undecided.
const SPLITS: [f64; 5] = [0.5, 0.25, 0.75, 0.1, 0.9];
/// For a Pareto curve, many points matter more than any one, so each query gets only this many cells of weights.
const CELLS_FOR_A_CURVE: usize = 16;

/// What the queries so far have shown, in oriented values.
pub struct ThresholdSearch {
    /// Achievable vectors, none of which dominates another.
    pub points: Vec<ParetoVertex>,
    /// The corners of the over-approximation: every achievable vector lies below one. The exception is a threshold that
    /// no strategy reaches, in a clause that holds by its other predicates.
    pub corners: Vec<Vec<Rational>>,
    /// For each free criterion, the value that counts as a distance of 1.
    units: Vec<Rational>,
    /// Why the points and the corners are no closer, if they are not as close as was asked.
    pub stop: Option<Stop>,
}

fn is_below(a: &[Rational], b: &[Rational]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b)
}

/// `clauses` with each predicate on a `free` criterion replaced by one that asks for its entry of `targets`.
pub fn with_targets<'a>(
    clauses: &[Disjunction<'a>],
    free: &[&Criterion],
    targets: &[Rational],
) -> Vec<Disjunction<'a>> {
    let replaced = |predicate: &Predicate<'a>| {
        let criterion = predicate.criterion;
        match free.iter().position(|&own| std::ptr::eq(own, criterion)) {
            Some(j) => Predicate { criterion, threshold: oriented(criterion.side, targets[j].clone()), strict: false },
            None => predicate.clone(),
        }
    };
    clauses.iter().map(|clause| clause.iter().map(replaced).collect()).collect()
}

/// For each of the `free` criteria, an oriented value that every strategy guarantees, and one that none exceeds.
pub fn ranges(game: &TurnBasedGame, clauses: &[Disjunction], free: &[&Criterion]) -> Result<Vec<[Rational; 2]>, Stop> {
    let range = |&criterion: &&Criterion| {
        // In a clause with other predicates, a criterion need meet its threshold only against some opponents.
        let is_alone = |clause: &Disjunction| matches!(&clause[..], [only] if std::ptr::eq(only.criterion, criterion));
        let best =
            criterion.expected_value(&if clauses.iter().any(is_alone) { game.clone() } else { game.cooperative() })?;
        let worst = criterion.value_in_range(&game.adversarial())?;
        let ends = worst.lower().zip(best.upper());
        ends.map(<[Rational; 2]>::from).ok_or_else(|| Stop::Limit("an objective can be infinite".into()))
    };
    free.iter().map(range).collect()
}

/// Removes from the over-approximation all that is at or above `targets`. Each corner above them gives way to one for
/// each coordinate, which is lowered to its target.
fn exclude(corners: &mut Vec<Vec<Rational>>, targets: &[Rational]) {
    let split: Vec<_> = corners.extract_if(.., |corner| is_below(targets, corner)).collect();
    for (corner, j) in split.iter().flat_map(|corner| (0..targets.len()).map(move |j| (corner, j))) {
        let mut lower = corner.clone();
        lower[j] = targets[j].clone();
        if !corners.iter().any(|other| is_below(&lower, other)) {
            corners.push(lower);
        }
    }
}

impl ThresholdSearch {
    /// Asks queries until the result `is_close` enough. It has no point if the clauses fail even with the weakest
    /// targets.
    pub fn run(
        game: &TurnBasedGame,
        clauses: &[Disjunction],
        free: &[&Criterion],
        is_close: impl Fn(&Self) -> bool,
    ) -> Result<Self, Stop> {
        let ranges = ranges(game, clauses, free)?;
        let size = |[low, high]: &[Rational; 2]| {
            Some(low.clone().abs().max(high.clone().abs())).filter(|size| !size.is_zero()).unwrap_or(Rational::ONE)
        };
        let units: Vec<Rational> = ranges.iter().map(size).collect();
        let max_cells = if free.len() > 1 { CELLS_FOR_A_CURVE } else { MAX_CELLS };
        let ask = |targets: &[Rational]| achievability_within(game, &with_targets(clauses, free, targets), max_cells);
        let (weakest, strongest): (Vec<_>, Vec<_>) = ranges.into_iter().map(|[low, high]| (low, high)).unzip();
        let mut search = ThresholdSearch { points: Vec::new(), corners: vec![strongest], units, stop: None };
        let Achievability::Achievable(witness) = ask(&weakest)? else { return Ok(search) };
        search.points.push(ParetoVertex { at: weakest, witness });
        // The corners to ask near. They also exclude the undecided queries, so that those are not asked again.
        let (mut open_corners, mut undecided) = (search.corners.clone(), 0);
        for _ in 0..MAX_QUERIES {
            if is_close(&search) {
                return Ok(ThresholdSearch { stop: None, ..search });
            }
            let ((gap, corner), split) = (search.furthest_of(&open_corners), SPLITS[undecided]);
            let lowered = |(top, unit): (&Rational, &Rational)| {
                let [low, high] = [1.0, -1.0].map(|sign| top - unit * from_float(gap * (split + sign / 64.0)));
                Rational::simplest_in(low, high)
            };
            let targets: Vec<Rational> = corner.iter().zip(&search.units).map(lowered).collect();
            match ask(&targets) {
                Ok(Achievability::Achievable(witness)) => {
                    search.points.retain(|old| !is_below(&old.at, &targets));
                    search.points.push(ParetoVertex { at: targets, witness });
                }
                Ok(Achievability::Unachievable(_)) => {
                    exclude(&mut search.corners, &targets);
                    exclude(&mut open_corners, &targets);
                }
                Err(Stop::Limit(_)) if free.len() > 1 => exclude(&mut open_corners, &targets),
                Err(stop) => {
                    undecided += 1;
                    let is_final = undecided == SPLITS.len() || !matches!(stop, Stop::Limit(_));
                    search.stop = Some(stop);
                    if is_final {
                        return Ok(search);
                    }
                }
            }
        }
        let limit = format!(
            "the achievable set need not be convex, and {MAX_QUERIES} questions did not trace it finely enough"
        );
        Ok(ThresholdSearch { stop: Some(Stop::Limit(limit)), ..search })
    }

    /// The greatest distance from a corner to its nearest point, in units.
    pub fn gap(&self) -> f64 {
        self.furthest_of(&self.corners).0
    }

    /// The one of `corners` that is furthest from its nearest point, after that distance.
    fn furthest_of<'c>(&self, corners: &'c [Vec<Rational>]) -> (f64, &'c [Rational]) {
        let distance = |corner: &[Rational], point: &[Rational]| {
            (0..corner.len()).map(|j| to_float(&((&corner[j] - &point[j]) / &self.units[j]))).fold(0.0, f64::max)
        };
        let gap =
            |corner: &[Rational]| self.points.iter().map(|point| distance(corner, &point.at)).fold(f64::MAX, f64::min);
        corners.iter().map(|corner| (gap(corner), &corner[..])).max_by(|a, b| a.0.total_cmp(&b.0)).expect("a corner")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::multi::tests::{TestGame, all_of, assert_limit, go};
    use crate::solve::Side;

    #[test]
    fn the_search_for_thresholds_has_an_end() {
        let table = TestGame::new(&[(true, vec![go([1, 0], 1), go([0, 1], 1)]), (true, vec![go([0, 0], 1)])]);
        let criteria = table.totals([Side::Max; 2]);
        let clauses = all_of(&criteria, &[Rational::ZERO, Rational::ZERO]);
        let search = ThresholdSearch::run(&table.turn_based(), &clauses, &[&criteria[0], &criteria[1]], |_| false);
        assert_limit(search.unwrap().stop, "200 questions");
    }
}
