//! A saved strategy with stochastic memory update, as `nsg check --json --plans` writes it.
//!
//! The model may have been edited since, so nothing is taken by its position. Variables go by their names, and a choice
//! by its players, actions and successors. Where two choices share those, their probabilities tell them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use dashu_int::UBig;
use serde_json::Value as Json;

use super::{Rng, Valuation, draw};
use crate::diagnostic::Diagnostic;
use crate::explore::{Choice, describe};
use crate::game::Move;
use crate::number::{Rational, to_float};
use crate::program::Model;

type Outcomes = BTreeMap<Vec<i32>, Rational>;

struct Step {
    /// Sorted.
    actions: Vec<String>,
    /// Sorted. Plans of nsg 0.1 have none, and no `outcomes` either.
    players: Option<Vec<String>>,
    /// Present where another choice had the same actions.
    outcomes: Option<Outcomes>,
    /// Among the distinct choices of the state.
    position: usize,
    chance: Option<f64>,
    next: Vec<(usize, f64)>,
}

struct Node {
    state: Vec<i32>,
    steps: Vec<Step>,
}

pub struct Plan<'m> {
    model: &'m Model,
    start: Vec<(usize, f64)>,
    nodes: Vec<Node>,
    has_used_position: AtomicBool,
}

/// The plans anywhere in `document`, in order.
fn gather<'j>(document: &'j Json, plans: &mut Vec<&'j Json>) {
    match document {
        Json::Object(_) if document["nodes"].is_array() => plans.push(document),
        Json::Object(fields) => fields.values().for_each(|field| gather(field, plans)),
        Json::Array(items) => items.iter().for_each(|item| gather(item, plans)),
        _ => {}
    }
}

fn list<T>(json: &Json, item: impl Fn(&Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(item).collect()
}

/// `Some(None)` for a null, and `None` if it cannot be read.
fn optional<T>(json: &Json, read: impl Fn(&Json) -> Option<T>) -> Option<Option<T>> {
    if json.is_null() { Some(None) } else { read(json).map(Some) }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}

fn names(json: &Json) -> Option<Vec<String>> {
    list(json, |name| name.as_str().map(String::from))
}

fn probability(json: &Json) -> Option<Rational> {
    let (numerator, denominator) = json.as_str().map(|text| text.split_once('/').unwrap_or((text, "1")))?;
    let (numerator, denominator) =
        (numerator.parse().ok()?, denominator.parse().ok().filter(|whole| *whole != UBig::ZERO)?);
    Some(Rational::from_parts(numerator, denominator)).filter(|p| (Rational::ZERO..=Rational::ONE).contains(p))
}

fn is_distribution(chances: impl Iterator<Item = f64>) -> bool {
    (chances.sum::<f64>() - 1.0).abs() < 1e-6
}

fn outcomes(choice: &Choice) -> Outcomes {
    let mut outcomes = Outcomes::new();
    choice.outcomes.iter().for_each(|(chance, values)| *outcomes.entry(values.clone()).or_default() += chance);
    outcomes
}

/// The index in `choices` of each distinct one.
fn distinct(choices: &[Choice]) -> Vec<usize> {
    let mut seen = indexmap::IndexMap::new();
    for (index, choice) in choices.iter().enumerate() {
        seen.entry((&choice.event, outcomes(choice))).or_insert(index);
    }
    seen.into_values().collect()
}

fn mismatch(why: String) -> Diagnostic {
    let error = Diagnostic::error("the plan does not fit this model").note(why);
    error.help("use the model and the constants that it was found for, or find a new plan")
}

impl<'m> Plan<'m> {
    /// The plan with this `number`, from 1, among those in `text`.
    pub fn read(text: &str, number: usize, model: &'m Model) -> Result<Self, Diagnostic> {
        let unreadable = |why: String| Diagnostic::error(why).help("`nsg check --json --plans` writes plans");
        let document: Json = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| unreadable(format!("the file of `--plan` is not JSON: {error}")))?;
        let mut plans = Vec::new();
        gather(&document, &mut plans);
        let missing = || unreadable(format!("there is no plan {number}: the file has {}", plans.len()));
        let damaged = || unreadable(format!("plan {number} is damaged"));
        let json = plans.get(number - 1).ok_or_else(missing)?;
        let saved = names(&json["variables"]).ok_or_else(damaged)?;
        let places: Option<Vec<usize>> =
            model.variables.iter().map(|variable| saved.iter().position(|name| *name == variable.name)).collect();
        let other = || mismatch(format!("its variables are {}", saved.join(", ")));
        Plan::of(json, model, &places.filter(|all| all.len() == saved.len()).ok_or_else(other)?).ok_or_else(damaged)
    }

    /// `places` has, for each variable of the model, its place in a saved state.
    fn of(json: &Json, model: &'m Model, places: &[usize]) -> Option<Self> {
        let count = json["nodes"].as_array()?.len();
        let chance = |json: &Json| probability(json).map(|exact| to_float(&exact));
        let node = |json: &Json| Some(json["node"].as_u64()? as usize).filter(|&node| node < count);
        let distribution = |json: &Json| {
            list(json, |entry| node(entry).zip(chance(&entry["probability"]))).filter(|all| !all.is_empty())
        };
        let state = |json: &Json| {
            let value = |json: &Json| json.as_bool().map(i32::from).or_else(|| json.as_i64()?.try_into().ok());
            let saved = list(json, value).filter(|all| all.len() == places.len())?;
            Some(places.iter().map(|&place| saved[place]).collect::<Vec<_>>())
        };
        let outcome = |json: &Json| state(&json["state"]).zip(probability(&json["probability"]));
        let step = |json: &Json| {
            Some(Step {
                actions: sorted(names(&json["actions"])?),
                players: optional(&json["players"], names)?.map(sorted),
                outcomes: optional(&json["outcomes"], |all| list(all, outcome))?.map(Outcomes::from_iter),
                position: json["choice"].as_u64()? as usize,
                chance: optional(&json["probability"], chance)?,
                next: distribution(&json["next"])?,
            })
        };
        let nodes = list(&json["nodes"], |json| {
            let node = Node { state: state(&json["state"])?, steps: list(&json["moves"], step)? };
            let chances = || node.steps.iter().filter_map(|step| step.chance);
            (chances().next().is_none() || is_distribution(chances())).then_some(node)
        })?;
        let start = distribution(&json["start"]).filter(|all| is_distribution(all.iter().map(|entry| entry.1)))?;
        let is_one_state = start.iter().all(|entry| nodes[entry.0].state == nodes[start[0].0].state);
        is_one_state.then_some(Plan { model, start, nodes, has_used_position: AtomicBool::new(false) })
    }

    /// The state that it was found for.
    pub fn start(&self) -> Valuation {
        Valuation(self.nodes[self.start[0].0].state.iter().copied().enumerate().collect())
    }

    /// For a model in which that state is no initial one.
    pub fn starts_elsewhere(&self) -> Diagnostic {
        mismatch(format!("it starts in {}, which is no initial state", self.describe(self.start[0].0)))
    }

    /// Whether it has had to tell two choices apart by their order, as a plan of nsg 0.1 may.
    pub fn has_used_position(&self) -> bool {
        self.has_used_position.load(Ordering::Relaxed)
    }

    fn describe(&self, node: usize) -> String {
        describe(&self.model.variables, &self.nodes[node].state)
    }

    fn fits(&self, step: &Step, choice: &Choice) -> bool {
        let Model { actions, players, .. } = self.model;
        let named = sorted(choice.event.actions().map(|action| &actions[action]).collect());
        let moving =
            || players.iter().zip(choice.event.moves.iter()).filter(|own| *own.1 != Move::Idle).map(|own| own.0);
        let successors = || choice.outcomes.iter().map(|(_, values)| values).collect::<BTreeSet<_>>();
        step.actions.iter().eq(named)
            && step.players.as_ref().is_none_or(|saved| saved.iter().eq(sorted(moving().collect())))
            && successors() == step.next.iter().map(|&(node, _)| &self.nodes[node].state).collect()
            && step.outcomes.as_ref().is_none_or(|saved| *saved == outcomes(choice))
    }

    /// The choice at the position of `step`, which only a plan without `players` relies on.
    fn by_position(&self, step: &Step, choices: &[Choice]) -> Option<usize> {
        let choice = *distinct(choices).get(step.position).filter(|_| step.players.is_none())?;
        self.has_used_position.store(true, Ordering::Relaxed);
        self.fits(step, &choices[choice]).then_some(choice)
    }

    /// Whether it picks the move at `node`, or at the start.
    pub fn decides(&self, node: Option<usize>) -> bool {
        self.nodes[node.unwrap_or(self.start[0].0)].steps.iter().any(|step| step.chance.is_some())
    }

    /// Makes the choice if it is the plan's, and else accepts the one `offered`. `node` is `None` before the first step.
    pub fn choose(
        &self,
        node: &mut Option<usize>,
        choices: &[Choice],
        offered: usize,
        rng: &mut Rng,
    ) -> Result<usize, Diagnostic> {
        let node = *node.get_or_insert_with(|| draw(self.start.iter().copied(), 1.0, rng).0);
        if !self.decides(Some(node)) {
            return Ok(offered);
        }
        let (step, _) = draw(self.nodes[node].steps.iter().filter_map(|step| Some((step, step.chance?))), 1.0, rng);
        let fitting: Vec<usize> = (0..choices.len()).filter(|&choice| self.fits(step, &choices[choice])).collect();
        let refusal =
            |why: &str| mismatch(format!("in {} it plays [{}], {why}", self.describe(node), step.actions.join(",")));
        match fitting[..] {
            [] => Err(refusal("but no such choice there has the same players and outcomes")),
            [first, ref others @ ..]
                if others.iter().all(|&own| outcomes(&choices[own]) == outcomes(&choices[first])) =>
            {
                Ok(first)
            }
            _ => self.by_position(step, choices).ok_or_else(|| refusal("which now stands for several choices")),
        }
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
        let (steps, taken) = (&self.nodes[node].steps, &choices[choice]);
        if steps.is_empty() {
            return Ok(node);
        }
        let mut fitting: Vec<&Step> = steps.iter().filter(|step| self.fits(step, taken)).collect();
        if fitting.iter().any(|step| step.position != fitting[0].position) {
            let is_taken = |own: usize| outcomes(&choices[own]) == outcomes(taken);
            fitting.retain(|step| self.by_position(step, choices).is_some_and(is_taken));
        }
        let unforeseen = || {
            let actions: Vec<&str> = taken.event.actions().map(|own| self.model.actions[own].as_str()).collect();
            mismatch(format!("in {} it does not foresee this choice of [{}]", self.describe(node), actions.join(",")))
        };
        let nodes = fitting.first().ok_or_else(unforeseen)?.next.iter().copied();
        Ok(draw(nodes.filter(|&(node, _)| self.nodes[node].state == next), 1.0, rng).0)
    }
}
