//! A plan in JSON: an unrestricted strategy with stochastic memory update, which `nsg simulate --plan` reads again.

use serde::Serialize;

use crate::check::{Plan, PlanMove};
use crate::number::Rational;
use crate::program::ExprValue;
use crate::simulate::{
    PlanGraphRecord, PlanMoveRecord, PlanNodeRecord, PlanOutcomeRecord, SavedProbability, SavedValue,
    WeightedNodeRecord,
};

#[derive(Serialize)]
pub struct PlanRecord {
    /// The number of nodes.
    size: usize,
    /// The graph is written only under `--plans`.
    #[serde(flatten)]
    graph: Option<PlanGraphRecord>,
}

impl PlanRecord {
    pub fn new(plan: &Plan) -> Self {
        let nodes = (plan.nodes.iter()).map(|node| PlanNodeRecord {
            state: state(&node.state),
            moves: node.moves.iter().map(plan_move).collect(),
        });
        let graph = (!plan.nodes.is_empty()).then(|| PlanGraphRecord {
            variables: plan.variables.clone(),
            start: distribution(&plan.start),
            nodes: nodes.collect(),
        });
        PlanRecord { size: plan.size, graph }
    }
}

fn state(values: &[ExprValue]) -> Vec<SavedValue> {
    let saved = |value: &ExprValue| match *value {
        ExprValue::Bool(truth) => SavedValue::Bool(truth),
        ExprValue::Int(integer) => SavedValue::Int(integer.try_into().expect("a variable has 32 bits")),
        _ => unreachable!("a variable is a truth value or an integer"),
    };
    values.iter().map(saved).collect()
}

fn distribution(nodes: &[(usize, Rational)]) -> Vec<WeightedNodeRecord> {
    nodes.iter().map(|(node, p)| WeightedNodeRecord { node: *node, probability: SavedProbability(p.clone()) }).collect()
}

fn plan_move(own: &PlanMove) -> PlanMoveRecord {
    let outcome = |(to, p): &(Vec<ExprValue>, Rational)| PlanOutcomeRecord {
        state: state(to),
        probability: SavedProbability(p.clone()),
    };
    PlanMoveRecord {
        choice: own.choice,
        actions: own.actions.clone(),
        players: Some(own.players.clone()),
        probability: own.probability.clone().map(SavedProbability),
        next: distribution(&own.next),
        outcomes: own.outcomes.as_ref().map(|outcomes| outcomes.iter().map(outcome).collect()),
    }
}
