//! Follows a plan: an unrestricted strategy with stochastic memory update, which `nsg check --json --plans` has saved.
//!
//! The model may have been edited since, so nothing is taken by its position. Variables go by their names, and a choice
//! by its players, actions and successors. Where two choices share those, their probabilities tell them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value as Json;

use super::plan_file::{PlanGraphRecord, PlanMoveRecord, PlanOutcomeRecord, SavedValue, WeightedNodeRecord, plans_in};
use super::random::draw;
use super::starts::PartialState;
use crate::diagnostic::Diagnostic;
use crate::explore::{Choice, describe};
use crate::game::Move;
use crate::number::{Rational, to_float};
use crate::program::Model;

/// The probability of each successor state, which is given by the values of its variables.
type SuccessorDistribution = BTreeMap<Vec<i32>, Rational>;

/// A choice that the plan makes, or that it is prepared for the opponents to make.
struct SavedMove {
    /// The labels of the commands, sorted.
    actions: Vec<String>,
    /// The players who take part, sorted. A plan of nsg 0.1 has neither these nor `outcomes`.
    players: Option<Vec<String>>,
    /// This was saved only if another choice of the state had the same actions.
    outcomes: Option<SuccessorDistribution>,
    /// The position of the choice among the distinct choices of the state.
    position: usize,
    /// The probability that the plan makes this choice, or `None` where the opponents choose.
    probability: Option<f64>,
    /// The memory update, as nodes with their probabilities. Those of each successor state sum to 1.
    next: Vec<(usize, f64)>,
}

/// A state of the model together with an element of memory.
struct SavedNode {
    /// The values of the variables, in the order of the present model.
    state: Vec<i32>,
    moves: Vec<SavedMove>,
}

pub struct SavedPlan<'m> {
    model: &'m Model,
    /// The nodes that it may start in, with their probabilities. All have the same state.
    start: Vec<(usize, f64)>,
    nodes: Vec<SavedNode>,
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

fn outcomes(choice: &Choice) -> SuccessorDistribution {
    let mut outcomes = SuccessorDistribution::new();
    choice
        .outcomes
        .iter()
        .for_each(|(probability, values)| *outcomes.entry(values.clone()).or_default() += probability);
    outcomes
}

/// The indices of `choices`, without those that repeat an earlier choice. The state space merges such repeats, and the
/// position in a plan counts its rows.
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

impl<'m> SavedPlan<'m> {
    /// Reads the plan with this `number`, counted from 1, among those in the JSON `text`.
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
        SavedPlan::validated(&record, model, &places).map_err(damaged)
    }

    /// Fails with the cause if `record` is no well-formed plan. `places` has, for each variable of the model, its
    /// position in a saved state.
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
        let saved_move = |saved: &PlanMoveRecord| -> Result<SavedMove, String> {
            Ok(SavedMove {
                actions: sorted(saved.actions.clone()),
                players: saved.players.clone().map(sorted),
                outcomes: saved.outcomes.as_ref().map(|all| all.iter().map(outcome).collect()).transpose()?,
                position: saved.choice,
                probability: saved.probability.as_ref().map(|probability| to_float(&probability.0)),
                next: distribution(&saved.next)?,
            })
        };
        let mut nodes = Vec::new();
        for (index, saved) in record.nodes.iter().enumerate() {
            let moves: Vec<SavedMove> = saved.moves.iter().map(saved_move).collect::<Result<_, _>>()?;
            if moves.iter().any(|own| own.probability.is_some()) {
                check_sum(moves.iter().filter_map(|own| own.probability), &format!("the moves of node {index}"))?;
            }
            nodes.push(SavedNode { state: state(&saved.state)?, moves });
        }
        let start = distribution(&record.start)?;
        check_sum(start.iter().map(|&(_, probability)| probability), "`start`")?;
        if start.iter().any(|&(node, _)| nodes[node].state != nodes[start[0].0].state) {
            return Err("the nodes of `start` have different states".into());
        }
        Ok(SavedPlan { model, start, nodes, has_used_position: AtomicBool::new(false) })
    }

    /// The state that the plan was found for.
    pub fn start(&self) -> PartialState {
        PartialState(self.nodes[self.start[0].0].state.iter().copied().enumerate().collect())
    }

    /// The error for a model in which [`Self::start`] is not an initial state.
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

    /// Whether `choice` of the present model has the actions, players and successors that were saved.
    fn fits(&self, saved: &SavedMove, choice: &Choice) -> bool {
        let Model { actions, players, .. } = self.model;
        let named = sorted(choice.event.actions().map(|action| &actions[action]).collect());
        let moving =
            || players.iter().zip(choice.event.moves.iter()).filter(|own| *own.1 != Move::Idle).map(|own| own.0);
        let successors = || choice.outcomes.iter().map(|(_, values)| values).collect::<BTreeSet<_>>();
        saved.actions.iter().eq(named)
            && saved.players.as_ref().is_none_or(|names| names.iter().eq(sorted(moving().collect())))
            && successors() == saved.next.iter().map(|&(node, _)| &self.nodes[node].state).collect()
            && saved.outcomes.as_ref().is_none_or(|own| *own == outcomes(choice))
    }

    /// The index of the choice at the saved position, if that choice fits. Only a plan of nsg 0.1 may fall back on
    /// this.
    fn by_position(&self, saved: &SavedMove, choices: &[Choice]) -> Option<usize> {
        let choice = *distinct(choices).get(saved.position).filter(|_| saved.players.is_none())?;
        self.has_used_position.store(true, Ordering::Relaxed);
        self.fits(saved, &choices[choice]).then_some(choice)
    }

    /// Whether the plan, and not the opponents, makes the choice at `node`. `None` stands for the start.
    pub fn decides(&self, node: Option<usize>) -> bool {
        self.nodes[node.unwrap_or(self.start[0].0)].moves.iter().any(|own| own.probability.is_some())
    }

    /// Gives the index of the choice that is made at `node`: one that the plan draws, or else the one that the
    /// opponents have `offered`. Before the first step `node` is `None`, and is then drawn.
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
        let (saved, _) =
            draw(self.nodes[node].moves.iter().filter_map(|saved| Some((saved, saved.probability?))), 1.0, rng);
        let fitting: Vec<usize> = (0..choices.len()).filter(|&choice| self.fits(saved, &choices[choice])).collect();
        let refusal =
            |why: &str| mismatch(format!("in {} it plays [{}], {why}", self.describe(node), saved.actions.join(",")));
        match fitting[..] {
            [] => Err(refusal("but no such choice there has the same players and outcomes")),
            [first, ref others @ ..]
                if others.iter().all(|&own| outcomes(&choices[own]) == outcomes(&choices[first])) =>
            {
                Ok(first)
            }
            _ => self.by_position(saved, choices).ok_or_else(|| refusal("which now stands for several choices")),
        }
    }

    /// Updates the memory: draws the node that follows `node`, once `choice` has led to the state `next`. A node
    /// without moves is never left, since all objectives are settled there.
    pub fn next_node(
        &self,
        node: usize,
        choices: &[Choice],
        choice: usize,
        next: &[i32],
        rng: &mut Rng,
    ) -> Result<usize, Diagnostic> {
        let (moves, taken) = (&self.nodes[node].moves, &choices[choice]);
        if moves.is_empty() {
            return Ok(node);
        }
        let mut fitting: Vec<&SavedMove> = moves.iter().filter(|saved| self.fits(saved, taken)).collect();
        if fitting.iter().any(|own| own.position != fitting[0].position) {
            let is_taken = |own: usize| outcomes(&choices[own]) == outcomes(taken);
            fitting.retain(|saved| self.by_position(saved, choices).is_some_and(is_taken));
        }
        let unforeseen = || {
            let actions: Vec<&str> = taken.event.actions().map(|own| self.model.actions[own].as_str()).collect();
            mismatch(format!("in {} it does not foresee this choice of [{}]", self.describe(node), actions.join(",")))
        };
        let nodes = fitting.first().ok_or_else(unforeseen)?.next.iter().copied();
        Ok(draw(nodes.filter(|&(node, _)| self.nodes[node].state == next), 1.0, rng).0)
    }
}
