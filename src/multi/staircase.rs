//! The best bounds for some criteria under a claim, found by asking about one vector of bounds after another.
//!
//! This uses only that weaker bounds are easier to meet, so it serves where the achievable set need not be convex. With
//! one criterion it is bisection.

use dashu_base::Abs;

use super::amounts::signed;
use super::claim::{MAX_CELLS, decide_within};
use super::conjunction::Achievability;
use super::controller::WitnessStrategy;
use super::score::SignedValue;
use super::{Criterion, Disjunction, Predicate, TurnBasedGame};
use crate::budget::Stop;

use crate::number::{Rational, from_float, to_float};

const MAX_QUESTIONS: usize = 200;
/// Where in a gap to ask: in the middle, and off it after each question that lies on the boundary.
const SHARES: [f64; 5] = [0.5, 0.25, 0.75, 0.1, 0.9];
/// Of a set, many points matter more than any one, so each question gets only this many simplices of weights.
const FEW_CELLS: usize = 16;

/// In scores, of which more is better.
pub struct Staircase {
    /// None is above another.
    pub points: Vec<(Vec<Rational>, Option<WitnessStrategy>)>,
    /// Every achievable vector lies below one of these, unless play can never meet it and it holds by default.
    pub corners: Vec<Vec<Rational>>,
    /// The size of each score.
    units: Vec<Rational>,
    /// Why the two are no closer.
    pub stop: Option<Stop>,
}

fn is_below(a: &[Rational], b: &[Rational]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b)
}

/// `claim` with the bars of the `free` criteria set to `scores`.
pub fn with_bars<'a>(claim: &[Disjunction<'a>], free: &[&Criterion], scores: &[Rational]) -> Vec<Disjunction<'a>> {
    let set = |bound: &Predicate<'a>| match free.iter().position(|&criterion| std::ptr::eq(criterion, bound.criterion))
    {
        Some(j) => Predicate {
            criterion: bound.criterion,
            bar: signed(bound.criterion.side, scores[j].clone()),
            strict: false,
        },
        None => bound.clone(),
    };
    claim.iter().map(|clause| clause.iter().map(set).collect()).collect()
}

/// The least and the greatest score that is worth asking for.
pub fn range(contest: &TurnBasedGame, claim: &[Disjunction], criterion: &Criterion) -> Result<[Rational; 2], Stop> {
    let needed = claim.iter().any(|clause| matches!(&clause[..], [only] if std::ptr::eq(only.criterion, criterion)));
    let best = criterion.ceiling(&if needed { contest.clone() } else { contest.friendly() })?;
    let worst = SignedValue::in_range(false, |exact| Ok(vec![criterion.worth(&contest.helpless(), exact)?]))?;
    let ends = worst[0].lower().zip(best.upper());
    ends.map(|(low, high)| [low, high]).ok_or_else(|| Stop::Limit("an objective can be infinite".into()))
}

/// Nothing at or above `scores` is achievable.
fn exclude(corners: &mut Vec<Vec<Rational>>, scores: &[Rational]) {
    let split: Vec<_> = corners.extract_if(.., |corner| is_below(scores, corner)).collect();
    for (corner, j) in split.iter().flat_map(|corner| (0..scores.len()).map(move |j| (corner, j))) {
        let mut lower = corner.clone();
        lower[j] = scores[j].clone();
        if !corners.iter().any(|other| is_below(&lower, other)) {
            corners.push(lower);
        }
    }
}

impl Staircase {
    /// Asks until the two sides are `close`. There is no point if the claim fails with the weakest bars.
    pub fn climb(
        contest: &TurnBasedGame,
        claim: &[Disjunction],
        free: &[&Criterion],
        close: impl Fn(&Self) -> bool,
    ) -> Result<Self, Stop> {
        let ranges = free.iter().map(|criterion| range(contest, claim, criterion)).collect::<Result<Vec<_>, _>>()?;
        let size = |[low, high]: &[Rational; 2]| {
            Some(low.clone().abs().max(high.clone().abs())).filter(|size| !size.is_zero()).unwrap_or(Rational::ONE)
        };
        let units: Vec<Rational> = ranges.iter().map(size).collect();
        let cells = if free.len() > 1 { FEW_CELLS } else { MAX_CELLS };
        let ask = |scores: &[Rational]| decide_within(contest, &with_bars(claim, free, scores), cells);
        let floor: Vec<Rational> = ranges.iter().map(|range| range[0].clone()).collect();
        let corners = vec![ranges.into_iter().map(|[_, high]| high).collect()];
        let mut stairs = Staircase { points: Vec::new(), corners, units, stop: None };
        let Achievability::Achievable(witness) = ask(&floor)? else { return Ok(stairs) };
        stairs.points.push((floor, witness));
        // As the corners, but with undecided questions counted as missed, so that they are not asked again.
        let (mut hopes, mut undecided) = (stairs.corners.clone(), 0);
        for _ in 0..MAX_QUESTIONS {
            if close(&stairs) {
                return Ok(Staircase { stop: None, ..stairs });
            }

            let ((gap, corner), share) = (stairs.widest_of(&hopes), SHARES[undecided]);
            let lowered = |(top, unit): (&Rational, &Rational)| {
                let [low, high] = [1.0, -1.0].map(|sign| top - unit * from_float(gap * (share + sign / 64.0)));
                Rational::simplest_in(low, high)
            };
            let scores: Vec<Rational> = corner.iter().zip(&stairs.units).map(lowered).collect();
            match ask(&scores) {
                Ok(Achievability::Achievable(witness)) => {
                    stairs.points.retain(|(old, _)| !is_below(old, &scores));
                    stairs.points.push((scores, witness));
                }
                Ok(Achievability::Unachievable(_)) => {
                    [&mut stairs.corners, &mut hopes].into_iter().for_each(|all| exclude(all, &scores))
                }
                Err(Stop::Limit(_)) if free.len() > 1 => exclude(&mut hopes, &scores),
                Err(stop) => {
                    undecided += 1;
                    let last = undecided == SHARES.len() || !matches!(stop, Stop::Limit(_));
                    stairs.stop = Some(stop);
                    if last {
                        return Ok(stairs);
                    }
                }
            }
        }
        let limit = format!(
            "the achievable set need not be convex, and {MAX_QUESTIONS} questions did not trace it finely enough"
        );
        Ok(Staircase { stop: Some(Stop::Limit(limit)), ..stairs })
    }

    /// The corner that is furthest from all points, and how far in units.
    pub fn widest(&self) -> (f64, &[Rational]) {
        self.widest_of(&self.corners)
    }

    fn widest_of<'c>(&self, corners: &'c [Vec<Rational>]) -> (f64, &'c [Rational]) {
        let apart = |corner: &[Rational], point: &[Rational]| {
            (0..corner.len()).map(|j| to_float(&((&corner[j] - &point[j]) / &self.units[j]))).fold(0.0, f64::max)
        };
        let gap =
            |corner: &[Rational]| self.points.iter().map(|point| apart(corner, &point.0)).fold(f64::MAX, f64::min);
        corners.iter().map(|corner| (gap(corner), &corner[..])).max_by(|a, b| a.0.total_cmp(&b.0)).expect("a corner")
    }
}
