//! A plan: an unrestricted strategy with finite memory that is updated at random. It is a graph whose nodes are states
//! of the model, each with some memory.

use crate::number::Rational;
use crate::program::ExprValue;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The number of nodes. The other fields are filled only if the plan is to be saved.
    pub size: usize,
    pub variables: Vec<String>,
    /// The probability of starting in each of some nodes.
    pub start: Vec<(usize, Rational)>,
    pub nodes: Vec<PlanNode>,
}

#[derive(Clone, Debug)]
pub struct PlanNode {
    pub state: Vec<ExprValue>,
    /// Empty where all objectives are settled, and anything may be played.
    pub moves: Vec<PlanMove>,
}

#[derive(Clone, Debug)]
pub struct PlanMove {
    /// The position of the choice among those of its state.
    pub choice: usize,
    pub actions: Vec<String>,
    /// The players who are not idle in it.
    pub players: Vec<String>,
    /// Its successors with their probabilities, if another choice of the state has the same actions.
    pub outcomes: Option<Vec<(Vec<ExprValue>, Rational)>>,
    /// The probability that the coalition takes it; `None` where the opponents choose.
    pub probability: Option<Rational>,
    /// The memory update: each next node, with its probability given that play has come to its state.
    pub next: Vec<(usize, Rational)>,
}
