//! Three ways of finding points in a convex Pareto set and half-spaces around it.

use rustc_hash::FxHashSet;

use super::amounts::{combined, dot, signed};
use super::conjunction::{Achievability, Demand};
use super::frontier::{Cut, Frontier, Mixture, Reach};
use super::geometry::axis;
use super::sandwich::Facet;
use super::staircase::with_bars;
use super::{Criterion, Disjunction, NOT_CONTROLLABLE, ON_THE_BOUNDARY, RESOLUTION, TurnBasedGame, WitnessStrategy};
use crate::budget::Stop;
use crate::game::Rewards;
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::solve::Side;

/// Where points and cuts come from.
pub trait Source {
    /// The points, the cuts, and the size of each score.
    fn known(&self) -> (Vec<&[Rational]>, &[Cut], &[Rational]);
    fn witness(&self, index: usize) -> Option<WitnessStrategy>;
    /// Works on facets that are wider than `tolerance`, or fails for good.
    fn narrow(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop>;
}

/// For scores that mixing strategies mixes.
pub struct Weighing<'a> {
    pub frontier: Frontier<'a>,
    pub units: Vec<Rational>,
    pub weighed: FxHashSet<Vec<Rational>>,
}

impl Source for Weighing<'_> {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut], &[Rational]) {
        (self.frontier.points.iter().map(|point| &point.at[..]).collect(), &self.frontier.cuts, &self.units)
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        Some(self.frontier.witness(&vec![(index, Rational::ONE)]))
    }

    fn narrow(&mut self, open: &[Facet], _: f64) -> Result<(), Stop> {
        let before = self.weighed.len();
        // Against opponents, weighted sums soon stop helping.
        for facet in open.iter().filter(|_| !self.frontier.is_opposed() || before < 16).collect::<Vec<_>>() {
            if self.weighed.insert(facet.weights.clone()) {
                self.frontier.weigh(&facet.weights)?;
            }
        }
        if self.weighed.len() == before {
            self.frontier.deepen(false, &(0..self.frontier.points.len()).collect::<Vec<_>>())?;
            self.weighed.retain(|_| self.frontier.is_opposed());
        }
        self.frontier.lower_units(&mut self.units);
        Ok(())
    }
}

/// The same for the first few scores, under bounds on the others: a slice of the achievable set.
pub struct Slicing<'a> {
    frontier: Frontier<'a>,
    demand: &'a Demand,
    /// Meets the bounds.
    start: Mixture,
    units: Vec<Rational>,
    points: Vec<(Vec<Rational>, Mixture)>,
    cuts: Vec<Cut>,
}

impl<'a> Slicing<'a> {
    /// For each of `units`, a first target of `demand` asks only for finite values. `None` if the others are out of reach.
    pub fn new(
        mut frontier: Frontier<'a>,
        demand: &'a Demand,
        units: Vec<Rational>,
        tolerance: f64,
    ) -> Result<Option<Self>, Stop> {
        let count = units.len();
        let Some(start) = demand.mixture(&mut frontier)? else { return Ok(None) };

        let mut slicing = Slicing { frontier, demand, start, units, points: Vec::new(), cuts: Vec::new() };
        for j in 0..count {
            let mut origin = vec![None; count];
            origin[j] = Some(Rational::ZERO);
            let direction: Vec<Rational> = axis::<Rational>(count, j).iter().map(|x| x * &slicing.units[j]).collect();
            let bound = slicing.follow(&origin, &direction, tolerance)? * &slicing.units[j];
            slicing.cuts.push(Cut { weights: axis(count, j).to_vec(), bound });
        }
        slicing.frontier.lower_units(&mut slicing.units);
        Ok(Some(slicing))
    }

    /// Adds the point at which a ray leaves the slice, and returns a bound on how far along the ray that is.
    fn follow(
        &mut self,
        origin: &[Option<Rational>],
        direction: &[Rational],
        tolerance: f64,
    ) -> Result<Rational, Stop> {
        let bars = &self.demand.bars()[origin.len()..];
        let (target, direction) = ([origin, bars].concat(), [direction, &vec![Rational::ZERO; bars.len()]].concat());
        let close = |reach: &Reach| {
            reach.lower.as_ref().zip(reach.upper.as_ref()).is_some_and(|(a, b)| to_float(&(b - a)) <= tolerance / 8.0)
        };
        let reach = self.frontier.reach(&target, &direction, self.start.clone(), close);
        let mixture = self.demand.keeping_strict(reach.mixture, &self.start);
        self.points.push((self.frontier.mean(&mixture)[..origin.len()].to_vec(), mixture));
        reach.stop.map_or_else(|| Ok(reach.upper.expect("the bounds are close")), Err)
    }
}

impl Source for Slicing<'_> {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut], &[Rational]) {
        (self.points.iter().map(|point| &point.0[..]).collect(), &self.cuts, &self.units)
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        Some(self.frontier.witness(&self.points[index].1))
    }

    fn narrow(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop> {
        let (count, units) = (self.units.len(), self.units.clone());
        for facet in open {
            let peak: Vec<_> = facet.peak.iter().zip(&units).map(|(&x, unit)| Some(from_float(x) * unit)).collect();
            self.follow(&peak, &units, tolerance)?;
        }
        let sliced = |cut: &Cut| Cut {
            weights: cut.weights[..count].to_vec(),
            bound: &cut.bound - dot(&cut.weights[count..], &self.demand.targets[count..]),
        };
        self.frontier.lower_units(&mut self.units);
        self.cuts.truncate(count);
        self.cuts.extend(
            self.frontier.cuts.iter().map(sliced).filter(|cut| cut.weights.iter().any(|weight| !weight.is_zero())),
        );
        Ok(())
    }
}

/// For means and ratios with one denominator, whose weighted sum is again such a ratio.
pub struct Asking<'a> {
    pub contest: &'a TurnBasedGame<'a>,
    pub claim: &'a [Disjunction<'a>],
    pub criteria: &'a [&'a Criterion],
    pub units: &'a [Rational],
    pub points: Vec<(Vec<Rational>, Option<WitnessStrategy>)>,
    pub cuts: Vec<Cut>,
}

impl Asking<'_> {
    /// Whether the cut is a new one.
    pub fn cut(&mut self, weights: &[Rational]) -> Result<bool, Stop> {
        if self.cuts.iter().any(|cut| cut.weights == weights) {
            return Ok(false);
        }
        let signs: Vec<Rational> = self.criteria.iter().zip(weights).map(|(c, w)| signed(c.side, w.clone())).collect();
        let parts: Vec<&Rewards> = self.criteria.iter().flat_map(|criterion| &criterion.goal.rewards).collect();
        let mut sum = Criterion { side: Side::Max, ..self.criteria[0].clone() };
        sum.goal.rewards = Some(combined(&parts, |amounts| dot(&signs, amounts.iter().copied())));
        let bound = sum.ceiling(self.contest)?.upper().ok_or_else(|| Stop::Limit("a mean has no bound".into()))?;
        self.cuts.push(Cut { weights: weights.to_vec(), bound });
        Ok(true)
    }
}

impl Source for Asking<'_> {
    fn known(&self) -> (Vec<&[Rational]>, &[Cut], &[Rational]) {
        (self.points.iter().map(|point| &point.0[..]).collect(), &self.cuts, self.units)
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        self.points[index].1.clone()
    }

    fn narrow(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop> {
        let widest = &open[0];
        if self.cut(&widest.weights)? {
            return Ok(());
        }
        let inside =
            |(peak, unit): (&f64, &Rational)| simplest_between(peak - tolerance * 0.4, peak - tolerance * 0.3) * unit;
        let scores: Vec<Rational> = widest.peak.iter().zip(self.units).map(inside).collect();
        let claim = with_bars(self.claim, self.criteria, &scores);
        match Demand::of(claim.iter().flatten()).decide(self.contest, RESOLUTION)? {
            // Taking turns with a strategy that is not in hand cannot be checked.
            Achievability::Achievable(None)
                if self.criteria.len() > 1 && self.criteria[0].surely && self.contest.coalition_has_choice()? =>
            {
                return Err(Stop::Limit(ON_THE_BOUNDARY.into()));
            }
            Achievability::Achievable(witness) => {
                // The strategy may well do better than was asked.
                let best = |(asked, criterion): (Rational, &&Criterion)| {
                    let found = witness.as_ref().and_then(|witness| witness.guarantee(criterion, self.contest.budget));
                    found.into_iter().fold(asked, Rational::max)
                };
                self.points.push((scores.into_iter().zip(self.criteria).map(best).collect(), witness));
            }
            Achievability::Unachievable(Some(weights)) if self.cut(&weights)? => {}
            Achievability::Unachievable(_) => return Err(Stop::Limit(NOT_CONTROLLABLE.into())),
        }
        Ok(())
    }
}
