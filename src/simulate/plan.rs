//! A saved strategy with stochastic memory update, as `nsg check --json --plans` writes it.
//!
//! The model may have been edited since, so nothing is taken by its position. Variables go by their names, and a choice
//! by its players, actions and successors. Where two choices share those, their probabilities tell them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::Value as Json;

use super::plan_file::{PlanGraphRecord, PlanMoveRecord, PlanOutcomeRecord, SavedValue, WeightedNodeRecord, plans_in};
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

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}

/// Checks that the probabilities of `what` sum to 1.
fn check_sum(probabilities: impl Iterator<Item = f64>, what: &str) -> Result<(), String> {
    let is_distribution = (probabilities.sum::<f64>() - 1.0).abs() < 1e-6;
    if is_distribution { Ok(()) } else { Err(format!("the probabilities of {what} do not sum to 1")) }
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
        let plans = plans_in(&document);
        let missing = || unreadable(format!("there is no plan {number}: the file has {}", plans.len()));
        let damaged = |cause: String| unreadable(format!("plan {number} is damaged")).note(cause);
        let record = PlanGraphRecord::deserialize(*plans.get(number - 1).ok_or_else(missing)?)
            .map_err(|error| damaged(error.to_string()))?;
        let saved = &record.variables;
        let places: Option<Vec<usize>> =
            model.variables.iter().map(|variable| saved.iter().position(|name| *name == variable.name)).collect();
        let other_variables = || mismatch(format!("its variables are {}", saved.join(", ")));
        let places = places.filter(|all| all.len() == saved.len()).ok_or_else(other_variables)?;
        Plan::validated(&record, model, &places).map_err(damaged)
    }

    /// Fails with the cause if `record` is no well-formed plan. `places` has, for each variable of the model, its position
    /// in a saved state.
    fn validated(record: &PlanGraphRecord, model: &'m Model, places: &[usize]) -> Result<Self, String> {
        let distribution = |entries: &[WeightedNodeRecord]| match entries.iter().map(|entry| entry.node).max() {
            None => Err("a list of nodes is empty".to_string()),
            Some(node) if node >= record.nodes.len() => Err(format!("there is no node {node}")),
            Some(_) => Ok(entries.iter().map(|entry| (entry.node, to_float(&entry.probability.0))).collect::<Vec<_>>()),
        };
        let state = |saved: &[SavedValue]| match saved.len() == places.len() {
            true => Ok(places.iter().map(|&place| i32::from(saved[place])).collect::<Vec<_>>()),
            false => Err("a state does not have one value for each variable".to_string()),
        };
        let outcome = |saved: &PlanOutcomeRecord| state(&saved.state).map(|to| (to, saved.probability.0.clone()));
        let step = |saved: &PlanMoveRecord| -> Result<Step, String> {
            Ok(Step {
                actions: sorted(saved.actions.clone()),
                players: saved.players.clone().map(sorted),
                outcomes: saved.outcomes.as_ref().map(|all| all.iter().map(outcome).collect()).transpose()?,
                position: saved.choice,
                chance: saved.probability.as_ref().map(|probability| to_float(&probability.0)),
                next: distribution(&saved.next)?,
            })
        };
        let mut nodes = Vec::new();
        for (index, saved) in record.nodes.iter().enumerate() {
            let steps: Vec<Step> = saved.moves.iter().map(step).collect::<Result<_, _>>()?;
            if steps.iter().any(|step| step.chance.is_some()) {
                check_sum(steps.iter().filter_map(|step| step.chance), &format!("the moves of node {index}"))?;
            }
            nodes.push(Node { state: state(&saved.state)?, steps });
        }
        let start = distribution(&record.start)?;
        check_sum(start.iter().map(|&(_, probability)| probability), "`start`")?;
        if start.iter().any(|&(node, _)| nodes[node].state != nodes[start[0].0].state) {
            return Err("the nodes of `start` have different states".into());
        }
        Ok(Plan { model, start, nodes, has_used_position: AtomicBool::new(false) })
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
