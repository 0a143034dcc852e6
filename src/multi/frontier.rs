//! What is known of the set of score vectors that one strategy can secure: points inside it, each with its strategy,
//! and half-spaces around it. Both are refined only where a question needs it.

use std::sync::Arc;

use dashu_base::Abs;

use super::amounts::{dot, unit_of};
use super::controller::{Controller, WitnessStrategy};
use super::geometry::{axis, project};
use super::rests::Rests;
use super::score::{Linear, MaxObjective, SignedValue, earns, first_unbounded, stops_at};
use super::sums::Sums;
use super::weighted::optimise;
use super::{MIXED_KINDS, NOT_STOPPING, ON_THE_BOUNDARY, TurnBasedGame};
use crate::budget::Stop;
use crate::game::StateId;
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::solve::Side;

/// Relative differences below this are the noise of floats.
const NOISE: f64 = 1e-8;

pub struct Point {
    /// Lower bounds on what the strategy guarantees.
    pub at: Vec<Rational>,
    pub controller: Arc<Controller>,
    pub node: StateId,
}

/// No achievable vector has a weighted sum above `bound`.
pub struct Cut {
    pub weights: Vec<Rational>,
    pub bound: Rational,
}

/// A probability for some of the points.
pub type Mixture = Vec<(usize, Rational)>;

/// How far along a ray the achievable set reaches.
#[derive(Default)]
pub struct Reach {
    pub lower: Option<Rational>,
    pub upper: Option<Rational>,
    /// Gets as far as `lower`.
    pub mixture: Mixture,
    /// Why the bounds are no closer.
    pub stop: Option<Stop>,
}

pub struct Frontier<'a> {
    contest: TurnBasedGame<'a>,
    scores: &'a [MaxObjective],
    forms: Vec<Linear>,
    /// There without opponents.
    rests: Option<Rests<'a>>,
    sums: Option<Sums<'a>>,
    pub points: Vec<Point>,
    pub cuts: Vec<Cut>,
    pub exact: bool,
    /// Whether some weighted sum is −∞, so that no strategy keeps all scores finite.
    pub is_hopeless: bool,
    /// The finest rounding of convex sets that is worth the work.
    resolution: f64,
}

impl<'a> Frontier<'a> {
    /// `None` if no strategy keeps all scores finite.
    pub fn new(contest: &TurnBasedGame<'a>, scores: &'a [MaxObjective], resolution: f64) -> Result<Option<Self>, Stop> {
        let forms: Vec<Linear> = scores.iter().map(|score| score.linear(contest)).collect::<Result<_, _>>()?;
        let opposed = contest.opponents_have_choice()?;
        if first_unbounded(contest, scores)?.is_some() {
            let alone = "a total that is to be large can grow for ever, and is traded against other objectives";
            return Err(Stop::Limit(if opposed { NOT_STOPPING } else { alone }.into()));
        } else if opposed && scores.iter().any(|score| score.is_parity() || score.is_mean() != scores[0].is_mean()) {
            return Err(Stop::Limit(MIXED_KINDS.into()));
        }
        let rests = if opposed { None } else { Rests::new(contest, scores, &forms)? };
        if !opposed && rests.is_none() {
            return Ok(None);
        }
        let (contest, points, cuts) = (contest.clone(), Vec::new(), Vec::new());
        let mut frontier = Frontier {
            contest,
            scores,
            forms,
            rests,
            sums: None,
            points,
            cuts,
            exact: false,
            is_hopeless: false,
            resolution,
        };
        for index in 0..scores.len() {
            frontier.weigh(&axis(scores.len(), index))?;
        }
        Ok(Some(frontier))
    }

    pub fn is_opposed(&self) -> bool {
        self.rests.is_none()
    }

    /// For each score, a power of two of about its size.
    pub fn units(&self) -> Vec<Rational> {
        let unit = |j: usize| {
            let reached = self.points.iter().map(|point| &point.at[j]);
            // Where nothing but 0 is reached yet, the size is that of what may be.
            let is_blank = reached.clone().all(Rational::is_zero) && self.has_axes();
            unit_of(reached.chain(is_blank.then(|| &self.cuts[j].bound)))
        };
        (0..self.scores.len()).map(unit).collect()
    }

    /// Lowers `units`, of the first scores, to those of the points found since. A score that was 0 at every point had no
    /// size to go by.
    pub fn lower_units(&self, units: &mut [Rational]) {
        units.iter_mut().zip(self.units()).for_each(|(old, new)| *old = new.min(old.clone()));
    }

    /// Whether each score alone has a finite bound. Those are then the first cuts.
    pub fn has_axes(&self) -> bool {
        let count = self.scores.len();
        !self.is_hopeless
            && (0..count).all(|j| self.cuts.get(j).is_some_and(|cut| cut.weights[..] == axis(count, j)[..]))
    }

    fn add_cut(&mut self, weights: Vec<Rational>, sum: Rational) {
        let bound = sum + dot(&weights, self.forms.iter().map(|form| &form.offset));
        self.cuts.push(Cut { weights, bound });
    }

    /// For each of `nodes`, lower bounds on all scores, if they are finite.
    fn guarantees(
        &self,
        controller: &Controller,
        nodes: &[StateId],
        exact: bool,
    ) -> Result<Vec<Option<Vec<Rational>>>, Stop> {
        let worth =
            |score| SignedValue::in_range(exact, |exact| controller.worth(score, nodes, exact, self.contest.budget));
        let worths = self.scores.iter().map(worth).collect::<Result<Vec<_>, _>>()?;
        Ok((0..nodes.len()).map(|index| worths.iter().map(|all| all[index].lower()).collect()).collect())
    }

    fn add_points(&mut self, controller: Controller, exact: bool) -> Result<(), Stop> {
        let controller = Arc::new(controller);
        let nodes = controller.process.initial();
        for (at, &node) in self.guarantees(&controller, nodes, exact)?.into_iter().zip(nodes) {
            let is_new = |at: &Vec<Rational>| !self.points.iter().any(|old| old.at.iter().zip(at).all(|(a, b)| a >= b));
            if let Some(at) = at.filter(is_new) {
                self.points.push(Point { at, controller: controller.clone(), node });
            }
        }
        Ok(())
    }

    /// Adds the cut for about these weights, and the point of the best strategy for them.
    pub fn weigh(&mut self, weights: &[Rational]) -> Result<(), Stop> {
        let simple = |weight: &Rational| match to_float(weight) {
            near if !self.exact && (1e-300..1e300).contains(&near) => {
                simplest_between(near * (1.0 - 1e-13), near * (1.0 + 1e-13))
            }
            _ => weight.clone(),
        };
        let weights: Vec<Rational> = weights.iter().map(simple).collect();
        let best = |exact| optimise(&self.contest, self.rests.as_ref(), self.scores, &self.forms, &weights, exact);
        let (mut worth, mut controller) = best(self.exact)?;
        if !self.exact && worth.is_beyond_floats() {
            (worth, controller) = best(true)?;
        }
        self.is_hopeless |= worth.infinity() == Some(Side::Min);
        if let Some(sum) = worth.upper() {
            self.add_cut(weights, sum);
        }
        self.add_points(controller, self.exact)
    }

    /// Turns to stronger means, once weighted sums bring nothing new: rationals if the bounds are `close`, else convex sets.
    pub fn deepen(&mut self, close: bool, used: &[usize]) -> Result<(), Stop> {
        if !self.exact && (close || !self.is_opposed()) {
            self.exact = true;
            for &index in used {
                let Point { controller, node, .. } = &self.points[index];
                if let Some(at) = self.guarantees(controller, &[*node], true)?.remove(0) {
                    self.points[index].at = at;
                }
            }
            return Ok(());
        }
        let spent = self.sums.as_ref().is_some_and(|sums| sums.is_enclosed && sums.rounding < self.resolution);
        if spent || !self.is_opposed() || self.scores[0].is_mean() {
            let stalls =
                spent && stops_at(&self.contest, &[self.contest.root], |row| earns(&self.forms, row))?.is_none();
            return Err(Stop::Limit(if stalls { NOT_STOPPING } else { ON_THE_BOUNDARY }.into()));
        }
        let sums = match &mut self.sums {
            Some(sums) => sums,
            none => none.insert(Sums::new(&self.contest, &self.forms)?),
        };
        // The two sides take turns, since the points alone often settle the question.
        if !sums.is_enclosed {
            sums.enclose()?.into_iter().for_each(|cut| self.add_cut(cut.weights, cut.bound));
            return Ok(());
        }
        let controller = sums.refine()?;
        self.exact = false;
        self.add_points(controller, false)
    }

    pub fn mean(&self, mixture: &Mixture) -> Vec<Rational> {
        let of = |j: usize| mixture.iter().fold(Rational::ZERO, |sum, (index, p)| sum + p * &self.points[*index].at[j]);
        (0..self.scores.len()).map(of).collect()
    }

    pub fn witness(&self, mixture: &Mixture) -> WitnessStrategy {
        let start = |(index, p): &(usize, Rational)| {
            (p.clone(), self.points[*index].controller.clone(), self.points[*index].node)
        };
        WitnessStrategy { starts: mixture.iter().map(start).collect() }
    }

    /// Moves `reach` to the best mixture of the points in hand, and returns the weights that stop it there.
    fn mix(&self, reach: &mut Reach, target: &[Option<Rational>], direction: &[Rational]) -> Option<Vec<Rational>> {
        if reach.mixture.is_empty() {
            reach.mixture.push((self.points.len().checked_sub(1)?, Rational::ONE));
        }
        let asked =
            |all: &[Rational]| Vec::from_iter(all.iter().zip(target).filter(|x| x.1.is_some()).map(|x| x.0.clone()));
        let points: Vec<Vec<Rational>> = self.points.iter().map(|point| asked(&point.at)).collect();
        let points: Vec<&[Rational]> = points.iter().map(Vec::as_slice).collect();
        let (base, bars) = (asked(&self.mean(&reach.mixture)), Vec::from_iter(target.iter().flatten().cloned()));
        let mut projection = project(&points, &base, &bars, &asked(direction), self.contest.budget)?;
        let rest = projection.shares.iter().fold(Rational::ONE, |rest, share| rest - share);
        reach.mixture.iter().for_each(|(index, p)| projection.shares[*index] += p * &rest);
        reach.mixture = projection.shares.into_iter().enumerate().filter(|(_, share)| !share.is_zero()).collect();
        reach.lower = Some(projection.distance);
        let mut weights = projection.weights.into_iter();
        Some(target.iter().map(|bar| bar.as_ref().and_then(|_| weights.next()).unwrap_or_default()).collect())
    }

    /// Bounds on the greatest `distance` for which `target + distance · direction` is achievable, refined until they
    /// are `enough`. Where `direction` is 0, the mixture `start` must meet the target. A score without a target need
    /// only be finite.
    pub fn reach(
        &mut self,
        target: &[Option<Rational>],
        direction: &[Rational],
        start: Mixture,
        enough: impl Fn(&Reach) -> bool,
    ) -> Reach {
        let mut reach = Reach { mixture: start, ..Reach::default() };
        let mut weighed: Option<Vec<Rational>> = None;
        loop {
            let before = reach.lower.clone();
            let weights = self.mix(&mut reach, target, direction);
            let limit = |cut: &Cut| {
                let pace = Some(dot(&cut.weights, direction)).filter(|pace| !pace.is_zero())?;
                let term = |(weight, bar): (&Rational, &Option<Rational>)| match bar {
                    Some(bar) => Some(weight * bar),
                    None => weight.is_zero().then_some(Rational::ZERO),
                };
                let room = cut.weights.iter().zip(target).try_fold(cut.bound.clone(), |room, x| Some(room - term(x)?));
                Some(room? / pace)
            };
            reach.upper = self.cuts.iter().filter_map(limit).min();
            if enough(&reach) || self.is_hopeless {
                return reach;
            }
            let size = weights.as_ref().map_or(Rational::ZERO, |weights| dot(weights, &self.units()));
            let apart = |a: &Option<Rational>, b: &Option<Rational>, noise: f64| {
                a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| (a - b).abs() > from_float(noise) * &size)
            };
            // A new point may change the weights without gaining ground, so only the same weights twice are a halt.
            let same = weights.as_ref().zip(weighed.as_ref()).is_some_and(|(new, old)| {
                let near = |(a, b, unit): (&Rational, &Rational, Rational)| {
                    ((a - b) * unit).abs() <= from_float(NOISE) * &size
                };
                new == old
                    || !self.exact && new.iter().zip(old).zip(self.units()).all(|((a, b), unit)| near((a, b, unit)))
            });
            let close = !apart(&reach.lower, &reach.upper, 10.0 * NOISE);
            let halted = same && !apart(&before, &reach.lower, NOISE) || close && !self.exact;
            let step = match weights.filter(|_| !halted) {
                Some(weights) => self.weigh(weighed.insert(weights)),
                None => {
                    weighed = None;
                    self.deepen(close, &reach.mixture.iter().map(|entry| entry.0).collect::<Vec<_>>())
                }
            };
            if let Err(stop) = step.and_then(|()| self.contest.budget.check()) {
                return Reach { stop: Some(stop), ..reach };
            }
        }
    }
}
