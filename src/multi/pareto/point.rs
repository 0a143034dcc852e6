//! The points of the under-approximation: what a strategy is proved to guarantee.

use std::sync::Arc;

use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::multi::controller::Controller;
use crate::multi::problem::{MaxObjective, Numerics};
use crate::number::Rational;

pub struct AchievedPoint {
    /// Lower bounds on what `controller` guarantees from `node`.
    pub at: Vec<Rational>,
    pub(super) controller: Arc<Controller>,
    pub(super) node: StateId,
}

pub struct Evaluator<'a> {
    pub objectives: &'a [MaxObjective],
    pub numerics: Numerics,
    pub budget: &'a Budget,
}

impl Evaluator<'_> {
    /// For each of `nodes`, lower bounds on what `controller` guarantees of all objectives, if they are finite.
    pub fn guarantees(&self, controller: &Controller, nodes: &[StateId]) -> Result<Vec<Option<Vec<Rational>>>, Stop> {
        let values = |objective| {
            self.numerics.or_rationals(|numerics| controller.values(objective, nodes, numerics, self.budget))
        };
        let values = self.objectives.iter().map(values).collect::<Result<Vec<_>, _>>()?;
        Ok((0..nodes.len()).map(|index| values.iter().map(|all| all[index].lower()).collect()).collect())
    }

    /// What `controller` guarantees from each of its initial nodes.
    pub fn points(&self, controller: Controller) -> Result<Vec<AchievedPoint>, Stop> {
        let controller = Arc::new(controller);
        let nodes = controller.mdp.initial();
        let point = |(at, &node): (Option<_>, _)| Some(AchievedPoint { at: at?, controller: controller.clone(), node });
        Ok(self.guarantees(&controller, nodes)?.into_iter().zip(nodes).filter_map(point).collect())
    }
}
