//! Refining a Pareto curve through an [`Approximation`], with and without constraints on further objectives.
//!
//! Both need objectives that are expectations. Drawing one of two strategies at the start then guarantees the convex
//! combination of what they guarantee, so the hull of the points is achievable.

use rustc_hash::FxHashSet;

use super::approximation::{Approximation, PointMixture, RayBounds};
use super::curve::CurveRefiner;
use super::gap::{Facet, KnownBounds};
use crate::budget::Stop;
use crate::multi::controller::WitnessStrategy;
use crate::multi::geometry::{Cut, axis};
use crate::multi::problem::dot;
use crate::number::{Rational, from_float, to_float};

/// Against opponents, weighted sums soon stop helping, so no more are tried after this many.
const WEIGHTS_AGAINST_OPPONENTS: usize = 16;

const LEAST_WEIGHTS_IN_A_ROUND: usize = 8;

/// For a query without constraints: optimises the weighted sum for the normal of each open facet.
pub struct WeightedSumRefiner<'a> {
    approximation: Approximation<'a>,
    units: Vec<Rational>,
    /// The weight vectors for which optimising again would bring nothing new.
    tried: FxHashSet<Vec<Rational>>,
}

impl<'a> WeightedSumRefiner<'a> {
    pub fn new(approximation: Approximation<'a>) -> Self {
        WeightedSumRefiner { units: approximation.units(), approximation, tried: FxHashSet::default() }
    }
}

impl CurveRefiner for WeightedSumRefiner<'_> {
    fn known(&self) -> KnownBounds<'_> {
        let points = self.approximation.points.iter().map(|point| &point.at[..]).collect();
        KnownBounds { points, cuts: &self.approximation.cuts, units: &self.units }
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        Some(self.approximation.witness(&vec![(index, Rational::ONE)]))
    }

    fn refine(&mut self, open: &[Facet], _: f64) -> Result<(), Stop> {
        let (tried_before, has_opponents) = (self.tried.len(), self.approximation.has_opponents());
        let count = open.len();
        let open = open.iter().filter(|_| !has_opponents || tried_before < WEIGHTS_AGAINST_OPPONENTS);
        let untried = open.map(|facet| &facet.weights[..]).filter(|weights| self.tried.insert(weights.to_vec()));
        // The widest gaps come first. What is found for them may close the others, or widen the tolerance.
        let share = if has_opponents { count } else { count.div_ceil(3).max(LEAST_WEIGHTS_IN_A_ROUND) };
        self.approximation.optimise(&Vec::from_iter(untried.take(share)))?;
        if self.tried.len() == tried_before {
            self.approximation.escalate(&Vec::from_iter(0..self.approximation.points.len()))?;
            // An MDP is now solved in rationals, so the same weights can give tighter cuts.
            if !has_opponents {
                self.tried.clear();
            }
        }
        self.approximation.lower_units(&mut self.units);
        Ok(())
    }
}

/// For a query with constraints, whose curve is that of a *slice* of the achievable set: the values of the free
/// objectives where the others meet their targets. It follows a ray from the peak of each open facet to the slice's
/// boundary.
pub struct SliceRefiner<'a> {
    approximation: Approximation<'a>,
    /// A mixture that meets the constraints.
    feasible: PointMixture,
    /// The units, the points and the cuts have coordinates for the free objectives only.
    units: Vec<Rational>,
    points: Vec<(Vec<Rational>, PointMixture)>,
    cuts: Vec<Cut>,
}

impl<'a> SliceRefiner<'a> {
    /// Starts with the optimum of each free objective under the constraints. It is `None` if those are unachievable.
    pub fn new(mut approximation: Approximation<'a>, tolerance: f64) -> Result<Option<Self>, Stop> {
        let count = approximation.conjunction().free_count;
        let units = approximation.units()[..count].to_vec();
        let Some(feasible) = approximation.meet_targets()? else { return Ok(None) };
        let mut slice = SliceRefiner { approximation, feasible, units, points: Vec::new(), cuts: Vec::new() };
        for j in 0..count {
            let mut origin = vec![None; count];
            origin[j] = Some(Rational::ZERO);
            let direction: Vec<Rational> = axis::<Rational>(count, j).iter().map(|x| x * &slice.units[j]).collect();
            let bound = slice.follow_ray(&origin, &direction, tolerance)? * &slice.units[j];
            slice.cuts.push(Cut { weights: axis(count, j).to_vec(), bound });
        }
        slice.approximation.lower_units(&mut slice.units);
        Ok(Some(slice))
    }

    /// Adds the point at which a ray leaves the slice, and returns an upper bound on how far along the ray that is.
    fn follow_ray(
        &mut self,
        origin: &[Option<Rational>],
        direction: &[Rational],
        tolerance: f64,
    ) -> Result<Rational, Stop> {
        let (count, targets) = (origin.len(), self.approximation.conjunction().binding_targets());
        let origin = [origin, &targets[count..]].concat();
        let direction = [direction, &vec![Rational::ZERO; targets.len() - count]].concat();
        let is_close = |ray: &RayBounds| {
            ray.lower.as_ref().zip(ray.upper.as_ref()).is_some_and(|(a, b)| to_float(&(b - a)) <= tolerance / 8.0)
        };
        let ray = self.approximation.along_ray(&origin, &direction, self.feasible.clone(), is_close);
        let mixture = self.approximation.keeping_strict(ray.mixture, &self.feasible);
        self.points.push((self.approximation.value_of(&mixture)[..count].to_vec(), mixture));
        ray.stop.map_or_else(|| Ok(ray.upper.expect("the bounds are close")), Err)
    }
}

impl CurveRefiner for SliceRefiner<'_> {
    fn known(&self) -> KnownBounds<'_> {
        KnownBounds {
            points: self.points.iter().map(|(at, _)| &at[..]).collect(),
            cuts: &self.cuts,
            units: &self.units,
        }
    }

    fn witness(&self, index: usize) -> Option<WitnessStrategy> {
        Some(self.approximation.witness(&self.points[index].1))
    }

    fn refine(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop> {
        let (count, units) = (self.units.len(), self.units.clone());
        for facet in open {
            let peak: Vec<_> = facet.peak.iter().zip(&units).map(|(&x, unit)| Some(from_float(x) * unit)).collect();
            self.follow_ray(&peak, &units, tolerance)?;
        }
        self.approximation.lower_units(&mut self.units);
        // A cut of the whole set becomes one of the slice when the constrained objectives are set to their targets.
        let targets = &self.approximation.conjunction().targets[count..];
        let sliced = |cut: &Cut| Cut {
            weights: cut.weights[..count].to_vec(),
            bound: &cut.bound - dot(&cut.weights[count..], targets),
        };
        let weighs_free = |cut: &Cut| cut.weights.iter().any(|weight| !weight.is_zero());
        self.cuts.truncate(count);
        self.cuts.extend(self.approximation.cuts.iter().map(sliced).filter(weighs_free));
        Ok(())
    }
}
