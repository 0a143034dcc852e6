//! Pareto sets.

use super::{NamedStrategy, Number, Plan};
use crate::budget::{Budget, Stop};
use crate::number::Rational;

#[derive(Clone, Debug)]
pub struct ParetoSet {
    pub axes: Vec<Axis>,
    /// No point dominates another.
    pub points: Vec<ParetoPoint>,
    /// Whether the points are the vertices of a convex set, rather than each standing for itself.
    pub convex: bool,
    /// For an approximation: no achievable vector passes the set by more than this, relative to the size of each axis.
    pub gap: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub label: String,
    /// Whether more is better.
    pub larger: bool,
}

/// What one strategy guarantees, and that strategy: natural or unrestricted.
#[derive(Clone, Debug)]
pub struct ParetoPoint {
    pub at: Vec<Number>,
    pub strategies: Vec<NamedStrategy>,
    pub plan: Option<Plan>,
}

impl ParetoPoint {
    pub fn floats(&self) -> Vec<f64> {
        self.at.iter().map(|number| number.estimate().unwrap_or(f64::NAN)).collect()
    }
}

impl ParetoSet {
    /// Drops the dominated points, and sorts the others.
    pub(in crate::check) fn remove_dominated(&mut self, budget: &Budget) -> Result<(), Stop> {
        // Fractions tell apart what is too large or too small for floats.
        type Place = Vec<(f64, Option<Rational>)>;
        let fraction = |number: &Number| match number {
            Number::Known(value) if !value.float().is_normal() => value.rational(),
            _ => None,
        };
        let mut kept: Vec<(Place, ParetoPoint)> = Vec::new();
        let covers = |a: &Place, b: &Place| {
            a.iter().zip(b).zip(&self.axes).all(|((a, b), axis)| if axis.larger { a >= b } else { a <= b })
        };
        for point in std::mem::take(&mut self.points) {
            budget.check()?;
            let at: Place = point.floats().into_iter().zip(point.at.iter().map(fraction)).collect();
            if !kept.iter().any(|(old, _)| covers(old, &at)) {
                kept.retain(|(old, _)| !covers(&at, old));
                kept.push((at, point));
            }
        }
        kept.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        self.points = kept.into_iter().map(|(_, point)| point).collect();
        Ok(())
    }
}
