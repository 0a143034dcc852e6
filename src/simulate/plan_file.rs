//! The graph of a plan as JSON: the one definition that `nsg check --json --plans` writes and `nsg simulate --plan`
//! reads.
//!
//! Files that any release has written must still open. So a field that is added has to be optional, and unknown fields
//! are ignored.

use dashu_int::UBig;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::number::Rational;

/// A strategy with stochastic memory update. Each node is a state of the model together with an element of memory.
#[derive(Serialize, Deserialize)]
pub struct PlanGraphRecord {
    /// The names of the variables, in the order in which a state lists their values.
    pub variables: Vec<String>,
    /// The initial distribution of the memory. All these nodes have the same state.
    pub start: Vec<WeightedNodeRecord>,
    pub nodes: Vec<PlanNodeRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct PlanNodeRecord {
    pub state: Vec<SavedValue>,
    /// There are no moves once all objectives are settled, since anything may then be played.
    pub moves: Vec<PlanMoveRecord>,
}

/// A choice that the plan makes, or that it is prepared for the opponents to make.
#[derive(Serialize, Deserialize)]
pub struct PlanMoveRecord {
    /// The position of the choice among the distinct choices of the state.
    pub choice: usize,
    pub actions: Vec<String>,
    /// The players who take part in the choice. A plan of nsg 0.1 has neither these nor `outcomes`.
    pub players: Option<Vec<String>>,
    /// The probability that the plan makes this choice, or `None` where the opponents choose.
    pub probability: Option<SavedProbability>,
    /// The memory update. For each successor state, the nodes of that state form a distribution.
    pub next: Vec<WeightedNodeRecord>,
    /// The distribution of successor states. It is saved only if another choice of the state has the same actions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcomes: Option<Vec<PlanOutcomeRecord>>,
}

#[derive(Serialize, Deserialize)]
pub struct WeightedNodeRecord {
    /// An index into the `nodes` of the plan.
    pub node: usize,
    pub probability: SavedProbability,
}

#[derive(Serialize, Deserialize)]
pub struct PlanOutcomeRecord {
    pub state: Vec<SavedValue>,
    pub probability: SavedProbability,
}

/// The value of a variable.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged, expecting = "the value of a variable is neither a truth value nor an integer of 32 bits")]
pub enum SavedValue {
    Bool(bool),
    Int(i32),
}

/// An exact probability, which is written as a string such as `"1/3"`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SavedProbability(pub Rational);

impl From<SavedValue> for i32 {
    fn from(value: SavedValue) -> i32 {
        match value {
            SavedValue::Bool(truth) => truth.into(),
            SavedValue::Int(integer) => integer,
        }
    }
}

impl From<SavedProbability> for String {
    fn from(probability: SavedProbability) -> String {
        probability.0.to_string()
    }
}

impl TryFrom<String> for SavedProbability {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (numerator, denominator) = text.split_once('/').unwrap_or((&text, "1"));
        let parts = numerator.parse().ok().zip(denominator.parse().ok().filter(|whole| *whole != UBig::ZERO));
        let fraction = parts.map(|(numerator, denominator)| Rational::from_parts(numerator, denominator));
        let probability = fraction.filter(|p| (Rational::ZERO..=Rational::ONE).contains(p));
        probability.map(SavedProbability).ok_or_else(|| format!("{text:?} is no fraction between 0 and 1"))
    }
}

/// The plans in `document`, in order and not yet read. A plan is any object with a list of `nodes`, wherever it lies: a
/// result, a subsystem and a point of a Pareto set can each have one, and a user may have cut one out.
pub fn plans_in(document: &Json) -> Vec<&Json> {
    match document {
        Json::Object(fields) if fields.get("nodes").is_some_and(Json::is_array) => vec![document],
        Json::Object(fields) => fields.values().flat_map(plans_in).collect(),
        Json::Array(items) => items.iter().flat_map(plans_in).collect(),
        _ => Vec::new(),
    }
}
