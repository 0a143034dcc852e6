//! The choices of one state and their successors. Once warm, a step allocates nothing.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::StateSpace;
use super::guards::{CommandId, Guards};
use super::plan::{Event, Firing, Plan, Planner, advance};
use super::update::Updates;
use crate::diagnostic::Diagnostic;
use crate::game::{ActionId, StateId};
use crate::number::{NumberId, Rational};
use crate::program::{Model, ModelKind};

pub const MAX_OUTCOMES: usize = 1 << 24;

/// Plans are forgotten when they hold this many commands in all.
const MAX_PLANNED: usize = 1 << 20;

/// What one state leads to. A successor may occur more than once in a choice.
#[derive(Default)]
pub(super) struct Fan {
    /// Each with the end of its entries. The firings of a dtmc are weighted, and make up one choice together.
    pub firings: Vec<(Firing, usize)>,
    pub successors: Vec<u64>,
    pub probabilities: Vec<NumberId>,
}

/// A choice for those who build no state space.
pub struct Choice {
    pub event: Event,
    /// Probabilities and valuations; a valuation may occur more than once.
    pub outcomes: Vec<(Rational, Vec<i32>)>,
}

pub struct Stepper<'m> {
    pub(super) planner: Planner<'m>,
    pub(super) updates: Updates<'m>,
    guards: Guards<'m>,
    /// With the probability of each firing.
    plans: IndexMap<Box<[CommandId]>, (Plan, NumberId), FxBuildHasher>,
    planned: usize,
    /// The variables, then room for their primed values.
    values: Vec<i32>,
    enabled: Vec<CommandId>,
    ranges: Vec<Range<usize>>,
    picks: Vec<usize>,
}

impl<'m> Stepper<'m> {
    pub fn new(model: &'m Model) -> Self {
        Stepper {
            planner: Planner::new(model),
            updates: Updates::new(model),
            guards: Guards::new(model),
            plans: IndexMap::default(),
            planned: 0,
            values: vec![0; 2 * model.variables.len()],
            enabled: Vec::new(),
            ranges: Vec::new(),
            picks: Vec::new(),
        }
    }

    /// The choices of the state in which the variables have `values`; a deadlock has one, which stays.
    pub fn choices(&mut self, values: &[i32]) -> Result<Vec<Choice>, Diagnostic> {
        let (mut fan, model) = (Fan::default(), self.planner.model);
        self.step(&self.updates.layout.pack(values), &mut fan)
            .map_err(|error| error.note(format!("in the state {}", super::describe(&model.variables, values))))?;
        let (layout, numbers) = (&self.updates.layout, &self.updates.arithmetic.numbers);
        let mut outcomes = (fan.probabilities.iter().zip(fan.successors.chunks(layout.words)))
            .map(|(&probability, successor)| (numbers.exact(probability).clone(), layout.values(successor)));
        let skipped = if model.kind == ModelKind::Dtmc { fan.firings.len() - 1 } else { 0 };
        let mut start = 0;
        let choice = |(firing, end): &(Firing, usize)| Choice {
            event: self.planner.events[firing.event as usize].clone(),
            outcomes: outcomes.by_ref().take(end - std::mem::replace(&mut start, *end)).collect(),
        };
        Ok(fan.firings[skipped..].iter().map(choice).collect())
    }

    /// The action of the first firing that can lead from one state of `space` to another, outside a csg.
    pub fn action_between(&mut self, space: &StateSpace, from: StateId, to: StateId) -> Option<ActionId> {
        let mut fan = Fan::default();
        self.step(space.state(from), &mut fan).ok()?;
        let entry = fan.successors.chunks(space.layout.words).position(|successor| successor == space.state(to))?;
        fan.firings.iter().find(|(_, end)| entry < *end)?.0.action
    }

    pub(super) fn step(&mut self, state: &[u64], fan: &mut Fan) -> Result<(), Box<Diagnostic>> {
        self.updates.layout.unpack(state, &mut self.values);
        self.guards.enabled(&self.values, &mut self.enabled)?;
        let index = self.plans.get_index_of(self.enabled.as_slice()).map_or_else(|| self.plan(), Ok)?;
        let Stepper { plans, updates, values, ranges, picks, planner, .. } = self;
        let (plan, weight) = &plans[index];
        updates.enter_state();
        fan.firings.clear();
        fan.successors.clear();
        fan.probabilities.clear();
        for firing in &plan.firings {
            ranges.clear();
            picks.clear();
            let mut count = 1;
            for &command in &plan.commands[firing.commands.clone()] {
                let outcomes = updates.outcomes_of(command, values)?;
                count *= outcomes.len();
                if (fan.probabilities.len() + count) * state.len() > MAX_OUTCOMES {
                    let error =
                        Diagnostic::error(format!("a state has more than {} outcomes", MAX_OUTCOMES / state.len()));
                    return Err(error.at(planner.command(command).span).label("with this command").into());
                }
                ranges.push(outcomes);
                picks.push(0);
            }
            loop {
                let picked = || ranges.iter().zip(&*picks).map(|(range, pick)| range.start + pick);
                let (base, mut probability, mut is_late) = (fan.successors.len(), *weight, false);
                for (word, &bits) in state.iter().enumerate() {
                    let changes = picked().map(|outcome| updates.changes[outcome * state.len() + word]);
                    fan.successors.push(changes.fold(bits, |bits, change| bits ^ change));
                }
                for outcome in picked().map(|outcome| updates.outcomes[outcome]) {
                    probability = updates.arithmetic.product(probability, outcome.probability);
                    is_late |= outcome.has_late_writes;
                }
                if is_late {
                    updates.finish(picked(), values, &mut fan.successors[base..])?;
                }
                fan.probabilities.push(probability);
                if !advance(picks, |place| ranges[place].len()) {
                    break;
                }
            }
            fan.firings.push((firing.clone(), fan.probabilities.len()));
        }
        Ok(())
    }

    #[cold]
    fn plan(&mut self) -> Result<usize, Diagnostic> {
        if self.planned > MAX_PLANNED {
            self.plans.clear();
            self.planned = 0;
        }
        let plan = self.planner.plan(&self.enabled)?;
        self.planned += self.enabled.len() + plan.commands.len() + 8 * plan.firings.len();
        let ways = if self.planner.model.kind == ModelKind::Dtmc { plan.firings.len() } else { 1 };
        let weight = self.updates.arithmetic.numbers.intern(Rational::ONE / Rational::from(ways));
        Ok(self.plans.insert_full(self.enabled.as_slice().into(), (plan, weight)).0)
    }
}
