//! Pareto sets, as plain data.

use super::Plan;
use crate::check::{Found, Number};

#[derive(Clone, Debug)]
pub struct ParetoSet {
    pub axes: Vec<Axis>,
    /// None dominates another.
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
    pub strategies: Vec<Found>,
    pub plan: Option<Plan>,
}

impl ParetoPoint {
    pub fn floats(&self) -> Vec<f64> {
        self.at.iter().map(|number| number.estimate().unwrap_or(f64::NAN)).collect()
    }
}

impl ParetoSet {
    /// Drops the points that another is as good as, and sorts the rest.
    pub(super) fn tidy(&mut self) {
        let scores = |point: &ParetoPoint| -> Vec<f64> {
            point.floats().into_iter().zip(&self.axes).map(|(x, axis)| if axis.larger { x } else { -x }).collect()
        };
        let covers = |a: &ParetoPoint, b: &ParetoPoint| scores(a).into_iter().zip(scores(b)).all(|(a, b)| a >= b);
        for point in std::mem::take(&mut self.points) {
            if !self.points.iter().any(|old| covers(old, &point)) {
                self.points.retain(|old| !covers(&point, old));
                self.points.push(point);
            }
        }
        self.points.sort_by(|a, b| a.floats().partial_cmp(&b.floats()).unwrap_or(std::cmp::Ordering::Equal));
    }
}
