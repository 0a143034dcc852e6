//! From a sample to a list: climbs to a local optimum, and rounds it to simple fractions. Nothing here is a proof,
//! since the judge solves the list afresh.
//!
//! The climb is sequential linear programming in a trust region. Each step takes the cuts on a small box, so unlike
//! gradient ascent it follows the ridges on which replies tie.

use rustc_hash::FxHashMap;

use super::planes::Sample;
use super::sweep::CircuitSolver;
use crate::budget::Stop;
use crate::number::{Rational, from_float, simplest_between, to_float};
use crate::search::problem::{ParameterBox, ParametricProfile, SearchedMember};
use crate::search::tuning::{boxes, climbing};

pub struct Climber<'a> {
    solver: CircuitSolver<'a>,
    parametric: &'a ParametricProfile,
    members: &'a [SearchedMember],
    /// How far a point keeps from a face on which the rules would mean something else.
    clearance: f64,
    /// For each face that was asked about, by its parameters that are 0 or 1, whether the rules keep their meaning.
    faces: FxHashMap<Vec<Option<bool>>, bool>,
}

impl<'a> Climber<'a> {
    pub fn new(
        solver: CircuitSolver<'a>,
        parametric: &'a ParametricProfile,
        members: &'a [SearchedMember],
        clearance: f64,
    ) -> Self {
        Climber { solver, parametric, members, clearance, faces: FxHashMap::default() }
    }

    fn score(&self, point: &[f64]) -> Result<f64, Stop> {
        Ok(self.solver.estimate(point)?.constant(self.solver.circuit.root))
    }

    /// Whether some lists have the probabilities of `point`.
    fn has_lists_at(&mut self, point: &[f64]) -> bool {
        let face = Vec::from_iter(point.iter().map(|&own| (own == 0.0 || own == 1.0).then_some(own == 1.0)));
        if let Some(&known) = self.faces.get(&face) {
            return known;
        }
        let half = Rational::ONE / Rational::from(2);
        let parameters = face.iter().map(|end| end.map_or(half.clone(), |is_one| Rational::from(u8::from(is_one))));
        let coins = self.parametric.coins_for(&Vec::from_iter(parameters));
        let mut each = self.parametric.free.iter().zip(&coins);
        let has_lists = each.all(|(&id, coin)| self.parametric.may_shrink(id, coin, self.members));
        self.faces.insert(face, has_lists);
        has_lists
    }

    /// `sample`, moved away from the faces on which there are no lists.
    pub fn realised(&mut self, sample: Sample) -> Result<Sample, Stop> {
        let clear = |own: &f64| own.clamp(self.clearance, 1.0 - self.clearance);
        let mut point = Vec::from_iter(sample.point.iter().map(clear));
        for (index, &own) in sample.point.iter().enumerate() {
            let clear = std::mem::replace(&mut point[index], own.round());
            point[index] = if clear == own || self.has_lists_at(&point) { own } else { clear };
        }
        Ok(if point == sample.point { sample } else { Sample { score: self.score(&point)?.min(sample.score), point } })
    }

    /// Climbs from `best` by steps of about `radius`, until the gain in sight is below `tolerance`, or hopeless for
    /// reaching the score `wanted`.
    pub fn climb(&mut self, mut best: Sample, radius: f64, tolerance: f64, wanted: f64) -> Result<Sample, Stop> {
        let mut strides = vec![(radius.min(climbing::MAX_RADIUS), 0.0); best.point.len()];
        // The share of its distance from each face that a step must keep.
        let mut kept = 0.0;
        let mut gain = radius * radius * self.solver.unit;
        for _ in 0..climbing::STEPS {
            let range = |(&own, &(radius, _)): (&f64, &(f64, f64))| {
                [(own - radius).max(own * kept), (own + radius).min(1.0 - (1.0 - own) * kept)]
            };
            let ranges = best.point.iter().zip(&strides).map(range).collect();
            let mut region = ParameterBox { ranges, focus: best.point.clone(), split: None };
            let solver = CircuitSolver { margin: boxes::margin(gain / self.solver.unit, 1000), ..self.solver };
            let bounds = solver.bound_box(&mut region, best.score, boxes::cuts(strides.len()))?;
            if !bounds.converges && kept == 0.0 {
                kept = climbing::KEPT_FROM_FACES;
                continue;
            }
            let next =
                bounds.best.filter(|next| next.score > best.score).map(|next| self.realised(next)).transpose()?;
            gain = bounds.upper - best.score;
            match next.filter(|next| next.score > best.score) {
                Some(next) => {
                    for ((radius, last), (new, old)) in strides.iter_mut().zip(next.point.iter().zip(&best.point)) {
                        *radius = climbing::next_radius(*radius, new - old, std::mem::replace(last, new - old));
                    }
                    best = next;
                }
                None => strides.iter_mut().for_each(|(radius, _)| *radius /= 4.0),
            }
            let is_narrow = strides.iter().all(|&(radius, _)| radius < climbing::MIN_RADIUS);
            if is_narrow || gain <= tolerance.max(climbing::HOPELESS_SHARE * (wanted - best.score)) {
                break;
            }
        }
        Ok(best)
    }

    /// Simple fractions near `point` that still score at least `least`. Each parameter takes the first that does, from
    /// ever smaller neighbourhoods.
    pub fn round(&mut self, mut point: Vec<f64>, least: f64) -> Result<Vec<Rational>, Stop> {
        let mut rounded: Vec<Option<Rational>> = vec![None; point.len()];
        let mut tried = vec![f64::NAN; point.len()];
        for radius in (1..climbing::ROUNDING_BITS).map(|bits| 0.5f64.powi(bits)) {
            for index in 0..point.len() {
                if rounded[index].is_some() {
                    continue;
                }
                let own = point[index];
                let (low, high) = ((own - radius).max(0.0), (own + radius).min(1.0));
                let inside = Rational::simplest_in(from_float(low), from_float(high));
                let closed =
                    if low == 0.0 || high == 1.0 { from_float(own.round()) } else { simplest_between(low, high) };
                for fraction in [closed, inside] {
                    point[index] = to_float(&fraction);
                    let is_new = std::mem::replace(&mut tried[index], point[index]) != point[index];
                    if is_new && self.has_lists_at(&point) && self.score(&point)? >= least {
                        rounded[index] = Some(fraction);
                        break;
                    }
                    point[index] = own;
                }
            }
        }
        Ok(rounded.into_iter().zip(point).map(|(fraction, own)| fraction.unwrap_or_else(|| from_float(own))).collect())
    }
}
