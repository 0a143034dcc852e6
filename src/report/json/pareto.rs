//! A Pareto set in JSON.

use serde::Serialize;

use super::number::JsonScalar;
use super::plan::PlanRecord;
use super::strategy::StrategyRecord;
use crate::check::{ParetoPoint, ParetoSet};

#[derive(Serialize)]
pub struct ParetoRecord {
    axes: Vec<AxisRecord>,
    convex: bool,
    /// For an approximation, how far an achievable point can lie beyond the set, relative to the size of each
    /// objective.
    gap: Option<f64>,
    points: Vec<ParetoPointRecord>,
}

#[derive(Serialize)]
struct AxisRecord {
    objective: String,
    /// `max` or `min`.
    sense: &'static str,
}

/// An achievable point, with the natural strategies or the plan that achieve it.
#[derive(Serialize)]
struct ParetoPointRecord {
    value: Vec<Option<JsonScalar>>,
    strategies: Vec<StrategyRecord>,
    plan: Option<PlanRecord>,
}

impl ParetoRecord {
    pub fn new(set: &ParetoSet) -> Self {
        let axes = (set.axes.iter())
            .map(|axis| AxisRecord { objective: axis.label.clone(), sense: if axis.larger { "max" } else { "min" } });
        let point = |point: &ParetoPoint| ParetoPointRecord {
            value: point.at.iter().map(JsonScalar::estimate).collect(),
            strategies: StrategyRecord::all(&point.strategies),
            plan: point.plan.as_ref().map(PlanRecord::new),
        };
        let points = set.points.iter().map(point).collect();
        ParetoRecord { axes: axes.collect(), convex: set.convex, gap: set.gap, points }
    }

    /// For each point, its value in each objective.
    pub fn coordinates(&self) -> Vec<Vec<Option<JsonScalar>>> {
        self.points.iter().map(|point| point.value.clone()).collect()
    }
}
