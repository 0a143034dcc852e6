//! A saved strategy with stochastic memory update, as `nsg check --json --plans` writes it.

use std::collections::BTreeMap;

use dashu_int::UBig;
use serde_json::Value as Json;

use super::{Rng, draw};
use crate::diagnostic::Diagnostic;
use crate::explore::Choice;
use crate::number::{Rational, to_float};
use crate::program::Model;

struct Step {
    /// Among the distinct choices of the state.
    choice: usize,
    chance: Option<f64>,
    next: Vec<(usize, f64)>,
}

struct Node {
    state: Vec<i32>,
    steps: Vec<Step>,
}

pub struct Plan {
    start: Vec<(usize, f64)>,
    nodes: Vec<Node>,
}

/// The plans anywhere in `document`, in order.
fn gather<'j>(document: &'j Json, plans: &mut Vec<&'j Json>) {
    match document {
        Json::Object(fields) if fields.contains_key("nodes") => plans.push(document),
        Json::Object(fields) => fields.values().for_each(|field| gather(field, plans)),
        Json::Array(items) => items.iter().for_each(|item| gather(item, plans)),
        _ => {}
    }
}

fn list<T>(json: &Json, item: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(item).collect()
}

/// The position in `choices` of each distinct one.
fn distinct(choices: &[Choice]) -> Vec<usize> {
    let mut seen = indexmap::IndexMap::new();
    for (index, choice) in choices.iter().enumerate() {
        let mut outcomes = BTreeMap::<_, Rational>::new();
        choice.outcomes.iter().for_each(|(chance, values)| *outcomes.entry(values).or_default() += chance);
        seen.entry((&choice.event, outcomes)).or_insert(index);
    }
    seen.into_values().collect()
}

fn mismatch() -> Diagnostic {
    Diagnostic::error("the plan does not fit this model").help("use the model and the constants that it was found for")
}

impl Plan {
    /// The plan with this `number`, from 1, among those in `text`.
    pub fn read(text: &str, number: usize, model: &Model) -> Result<Self, Diagnostic> {
        let unreadable = |why: String| Diagnostic::error(why).help("`nsg check --json --plans` writes plans");
        let document: Json = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| unreadable(format!("the file of `--plan` is not JSON: {error}")))?;
        let mut plans = Vec::new();
        gather(&document, &mut plans);
        let missing = || unreadable(format!("there is no plan {number}: the file has {}", plans.len()));
        let json = plans.get(number - 1).ok_or_else(missing)?;
        if json["variables"] != model.variables.iter().map(|variable| variable.name.as_str()).collect::<Json>() {
            return Err(mismatch());
        }
        Plan::of(json).ok_or_else(|| unreadable(format!("plan {number} is damaged")))
    }

    fn of(json: &Json) -> Option<Self> {
        let count = json["nodes"].as_array()?.len();
        let chance = |json: &Json| {
            let (numerator, denominator) = json.as_str().map(|text| text.split_once('/').unwrap_or((text, "1")))?;
            let (numerator, denominator) =
                (numerator.parse().ok()?, denominator.parse().ok().filter(|whole| *whole != UBig::ZERO)?);
            Some(to_float(&Rational::from_parts(numerator, denominator))).filter(|p| (0.0..=1.0).contains(p))
        };
        let node = |json: &Json| Some(json["node"].as_u64()? as usize).filter(|&node| node < count);
        let distribution = |json: &Json| {
            list(json, |entry| node(entry).zip(chance(&entry["probability"]))).filter(|all| !all.is_empty())
        };
        let step = |json: &Json| {
            let chance = if json["probability"].is_null() { None } else { Some(chance(&json["probability"])?) };
            Some(Step { choice: json["choice"].as_u64()? as usize, chance, next: distribution(&json["next"])? })
        };
        let value = |json: &Json| json.as_bool().map(i32::from).or_else(|| json.as_i64()?.try_into().ok());
        let nodes = list(&json["nodes"], |json| {
            Some(Node { state: list(&json["state"], value)?, steps: list(&json["moves"], step)? })
        })?;
        Some(Plan { start: distribution(&json["start"])?, nodes })
    }

    /// Whether it picks the move at `node`, or at the start.
    pub fn decides(&self, node: Option<usize>) -> bool {
        self.nodes[node.unwrap_or(self.start[0].0)].steps.iter().any(|step| step.chance.is_some())
    }

    /// Makes the choice in the state `values` if it is the plan's, and else accepts the one `offered`. `node` is `None`
    /// before the first step.
    pub fn choose(
        &self,
        node: &mut Option<usize>,
        values: &[i32],
        choices: &[Choice],
        offered: usize,
        rng: &mut Rng,
    ) -> Result<usize, Diagnostic> {
        let own = &self.nodes[*node.get_or_insert_with(|| draw(self.start.iter().copied(), 1.0, rng).0)];
        if !own.steps.is_empty() && own.state != values {
            return Err(mismatch());
        } else if !self.decides(*node) {
            return Ok(offered);
        }
        let (choice, _) = draw(own.steps.iter().map(|step| (step.choice, step.chance.unwrap_or(0.0))), 1.0, rng);
        distinct(choices).get(choice).copied().ok_or_else(mismatch)
    }

    /// The node once `choice` has led from `node` to the state `next`. A node without moves is never left.
    pub fn after(
        &self,
        node: usize,
        choices: &[Choice],
        choice: usize,
        next: &[i32],
        rng: &mut Rng,
    ) -> Result<usize, Diagnostic> {
        let (steps, firsts) = (&self.nodes[node].steps, distinct(choices));
        if steps.is_empty() {
            return Ok(node);
        }
        // A choice that repeats another has its event, and the same successors.
        let is_taken = |step: &&Step| match firsts.get(step.choice) {
            Some(&first) if !firsts.contains(&choice) => choices[first].event == choices[choice].event,
            first => first == Some(&choice),
        };
        let fitting = |step: &Step| {
            step.next.iter().copied().filter(|&(node, _)| self.nodes[node].state == next).collect::<Vec<_>>()
        };
        let nodes = steps.iter().filter(is_taken).map(fitting).find(|nodes| !nodes.is_empty()).ok_or_else(mismatch)?;
        Ok(draw(nodes.into_iter(), 1.0, rng).0)
    }
}
