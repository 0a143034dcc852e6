//! Computes the choices of one state and their successors. This is the hot loop of exploration: once its caches and
//! buffers have grown, a step allocates nothing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::explicit::ExplicitState;
use super::guards::{CommandId, GuardIndex};
use super::plan::{Firing, FiringPlan, Planner};
use super::ranges::Ranges;
use super::updates::Updates;
use crate::diagnostic::Diagnostic;
use crate::explore::describe::describe;
use crate::explore::odometer::advance;
use crate::explore::{Event, StateSpace};
use crate::game::{ActionId, Commands, Move, PlayerId, PlayerRow, RowMoves, StateId, UncertaintySet};
use crate::number::{NumberId, Rational};
use crate::program::{ExplicitModel, Model, ModelKind, STATE_NUMBER, rounded_input};

/// A limit on the outcomes of all choices of one state, times the words of a packed state.
pub const MAX_OUTCOMES: usize = 1 << 24;

/// The cache of firing plans is emptied when it holds about this many commands in all.
const MAX_PLANNED: usize = 1 << 20;

/// The choices of some consecutive states, with their packed successors. A successor may occur more than once in a
/// choice.
#[derive(Default)]
pub struct SuccessorBatch {
    pub firings: Vec<FiringOutcomes>,
    /// The packed successors side by side, one for each entry of `probabilities`.
    pub successors: Vec<u64>,
    pub probabilities: Vec<NumberId>,
}

/// The outcomes of one firing. In a dtmc, the firings of a state make up one choice together, and their probabilities
/// are already divided by their number.
pub struct FiringOutcomes {
    pub tag: u32,
    pub action: Option<ActionId>,
    entries: Range<u32>,
    /// Whether this is the last firing of its state.
    pub is_last: bool,
    /// If its commands have intervals, what nature may do. The entries are its outcomes.
    pub polytope: Option<Arc<UncertaintySet>>,
}

impl FiringOutcomes {
    /// Its entries in `SuccessorBatch::probabilities`.
    #[inline]
    pub fn entries(&self) -> Range<usize> {
        self.entries.start as usize..self.entries.end as usize
    }
}

impl SuccessorBatch {
    /// Ends the outcomes of `firing`, which are all that came after the firing before it.
    #[inline]
    fn close(&mut self, firing: &Firing, is_last: bool, polytope: Option<Arc<UncertaintySet>>) {
        let entries = self.firings.last().map_or(0, |last| last.entries.end)..self.probabilities.len() as u32;
        self.firings.push(FiringOutcomes { tag: firing.tag, action: firing.action, entries, is_last, polytope });
    }

    pub fn clear(&mut self) {
        self.firings.clear();
        self.successors.clear();
        self.probabilities.clear();
    }
}

/// A choice with unpacked successors, for callers such as the simulator that build no state space.
pub struct Choice {
    pub event: Event,
    pub commands: Commands,
    /// Each successor's probability and valuation. A valuation may occur more than once.
    pub outcomes: Vec<(Rational, Vec<i32>)>,
}

impl Choice {
    pub fn player_row(&self, player: PlayerId) -> PlayerRow<'_> {
        RowMoves { moves: &self.event.moves, commands: &self.commands, modes: &[] }.of(player)
    }
}

/// Merges each of `choices` into an earlier one with the same event and distribution.
fn merged(choices: Vec<Choice>) -> Vec<Choice> {
    if choices.len() == 1 {
        return choices;
    }
    let mut commands = IndexMap::<_, (usize, Commands), FxBuildHasher>::default();
    for (index, choice) in choices.iter().enumerate() {
        let mut distribution = BTreeMap::<_, Rational>::new();
        choice.outcomes.iter().for_each(|(chance, values)| *distribution.entry(values).or_default() += chance);
        let (_, all) = commands.entry((&choice.event, distribution)).or_insert((index, Commands::new()));
        all.extend_from_slice(&choice.commands);
    }
    let mut kept = Vec::from_iter(commands.into_values()).into_iter().peekable();
    let with_commands = |(index, choice)| {
        let (_, mut commands) = kept.next_if(|(first, _)| *first == index)?;
        commands.sort_unstable();
        commands.dedup();
        Some(Choice { commands, ..choice })
    };
    choices.into_iter().enumerate().filter_map(with_commands).collect()
}

pub struct Stepper<'m> {
    pub(in crate::explore) planner: Planner<'m>,
    pub(in crate::explore) updates: Updates<'m>,
    guards: GuardIndex<'m>,
    /// For each set of enabled commands, its plan and the weight of each firing: 1/n among the n firings of a dtmc, and
    /// else 1.
    plans: IndexMap<Box<[CommandId]>, (FiringPlan, NumberId), FxBuildHasher>,
    /// The size of `plans`, which [`MAX_PLANNED`] limits.
    planned: usize,
    /// The values of the variables in the current state, followed by room for their primed values.
    values: Vec<i32>,
    enabled: Vec<CommandId>,
    /// For each command of the current firing, its entries in `Updates::outcomes`.
    ranges: Vec<Range<usize>>,
    /// For each command of the current firing, the branch that the current successor takes.
    picks: Vec<usize>,
}

impl<'m> Stepper<'m> {
    pub fn new(model: &'m Model) -> Self {
        Stepper::within(model, Ranges::widest(model))
    }

    pub(in crate::explore) fn within(model: &'m Model, ranges: Ranges<'m>) -> Self {
        Stepper {
            planner: Planner::new(model),
            guards: GuardIndex::new(model, &ranges.stored),
            updates: Updates::new(model, ranges),
            plans: IndexMap::default(),
            planned: 0,
            values: vec![0; 2 * model.variables.len()],
            enabled: Vec::new(),
            ranges: Vec::new(),
            picks: Vec::new(),
        }
    }

    /// The warnings about the steps so far: one for each variable that was outside its range, and one if a probability
    /// was rounded.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let rounding = self.updates.rounded.map(|span| rounded_input("this probability", span));
        self.updates.ranges.warnings().into_iter().chain(rounding)
    }

    /// A number that grows whenever a step meets something new to warn of.
    pub(in crate::explore) fn warning_count(&self) -> usize {
        let Updates { rescaled, rounded, ranges, .. } = &self.updates;
        self.planner.warnings.len() + rescaled.len() + usize::from(rounded.is_some()) + ranges.violation_count()
    }

    /// The choices of the state in which the variables have `values`. A deadlock has one, which is a self-loop.
    /// They are the rows that it has in the state space.
    pub fn choices(&mut self, values: &[i32]) -> Result<Vec<Choice>, Diagnostic> {
        let (mut batch, model) = (SuccessorBatch::default(), self.planner.model);
        self.step(&self.updates.layout.pack(values), &mut batch)
            .map_err(|error| error.note(format!("in the state {}", describe(&model.variables, values))))?;
        let (layout, numbers) = (&self.updates.layout, &self.updates.arithmetic.numbers);
        let mut outcomes = (batch.probabilities.iter().zip(batch.successors.chunks(layout.words)))
            .map(|(&probability, successor)| (numbers.exact(probability).clone(), layout.values(successor)));
        let skipped = if model.kind == ModelKind::Dtmc { batch.firings.len() - 1 } else { 0 };
        let mut start = 0;
        let choice = |firing: &FiringOutcomes| Choice {
            event: self.planner.tags.event_of(firing.tag).clone(),
            commands: self.planner.tags.tags[firing.tag as usize].commands.clone(),
            outcomes: outcomes
                .by_ref()
                .take(firing.entries().end - std::mem::replace(&mut start, firing.entries().end))
                .collect(),
        };
        let choices = batch.firings[skipped..].iter().map(choice).collect();
        Ok(if model.merges_equal_choices() { merged(choices) } else { choices })
    }

    /// The action of the first firing that can lead from one state of `space` to another. A trace of a dtmc needs this,
    /// since its rows mix all commands. In a csg it is `None`.
    pub fn action_between(&mut self, space: &StateSpace, from: StateId, to: StateId) -> Option<ActionId> {
        let mut batch = SuccessorBatch::default();
        let [from, to] = [from, to].map(|state| self.updates.layout.pack(&Vec::from_iter(space.values(state))));
        self.step(&from, &mut batch).ok()?;
        let entry = batch.successors.chunks(to.len()).position(|successor| successor == to)?;
        batch.firings.iter().find(|firing| firing.entries().contains(&entry))?.action
    }

    /// Appends the choices of the packed `state` to `batch`. After an error, the batch is as it was.
    #[inline]
    pub(in crate::explore) fn step(
        &mut self,
        state: &[u64],
        batch: &mut SuccessorBatch,
    ) -> Result<(), Box<Diagnostic>> {
        let (firings, entries) = (batch.firings.len(), batch.probabilities.len());
        let outcome = match (&self.planner.model.explicit, state) {
            (Some(model), _) => self.look_up(model, state, batch),
            // The usual width is a constant, so that its code has no loops over words.
            (None, &[word]) => self.fire_all(&[word], batch),
            (None, _) => self.fire_all(state, batch),
        };
        outcome.inspect_err(|_| {
            batch.firings.truncate(firings);
            batch.probabilities.truncate(entries);
            batch.successors.truncate(entries * state.len());
        })
    }

    #[inline(always)]
    fn fire_all(&mut self, state: &[u64], batch: &mut SuccessorBatch) -> Result<(), Box<Diagnostic>> {
        self.updates.layout.unpack(state, &mut self.values);
        self.guards.enabled(&self.values, &mut self.enabled)?;
        let index = self.plans.get_index_of(self.enabled.as_slice()).map_or_else(|| self.plan(), Ok)?;
        let Stepper { plans, updates, values, ranges, picks, planner, .. } = self;
        let ((plan, weight), first, words) = (&plans[index], batch.probabilities.len(), state.len());
        updates.enter_state();
        for (index, firing) in plan.firings.iter().enumerate() {
            let (start, mut has_dependent_writes) = (batch.probabilities.len(), false);
            batch.probabilities.push(*weight);
            state.iter().for_each(|&word| batch.successors.push(word));
            ranges.clear();
            for &command in &plan.commands[firing.commands.clone()] {
                let outcomes = updates.outcomes_of(command, values)?;
                if (start - first + (batch.probabilities.len() - start) * outcomes.len()) * words > MAX_OUTCOMES {
                    let error = too_many_outcomes(state).at(planner.command(command).span);
                    return Err(error.label("with this command").into());
                }
                has_dependent_writes |= updates.multiply(outcomes.clone(), batch, start, words);
                ranges.push(outcomes);
            }
            if has_dependent_writes {
                picks.clear();
                picks.resize(ranges.len(), 0);
                for successor in batch.successors[start * words..].chunks_exact_mut(words) {
                    let picked = ranges.iter().zip(&*picks).map(|(range, pick)| range.start + pick);
                    updates.apply_dependent_writes(picked, values, successor)?;
                    advance(picks, |place| ranges[place].len());
                }
            }
            let fired = &plan.commands[firing.commands.clone()];
            let polytope = if planner.model.has_intervals() { updates.polytope_of(fired)? } else { None };
            batch.close(firing, index + 1 == plan.firings.len(), polytope);
        }
        Ok(())
    }

    /// As [`Self::step`], for a model that lists its states. The choices come in the order of the file.
    #[inline(never)]
    fn look_up(
        &mut self,
        model: &ExplicitModel,
        state: &[u64],
        batch: &mut SuccessorBatch,
    ) -> Result<(), Box<Diagnostic>> {
        let number = self.updates.layout.fields[STATE_NUMBER].read(state) as usize;
        self.enabled.clear();
        self.enabled.extend(model.states.choices.get(number).iter().map(|choice| choice.command));
        self.enabled.sort_unstable();
        let index = self.plans.get_index_of(self.enabled.as_slice()).map_or_else(|| self.plan(), Ok)?;
        let (plan, first) = (&self.plans[index].0, batch.probabilities.len());
        let own = ExplicitState { model, layout: &self.updates.layout, number };
        for (position, (firing, outcomes)) in own.choices(plan).enumerate() {
            for (successor, probability) in outcomes {
                let base = batch.successors.len();
                batch.successors.extend(state);
                own.change_to(successor, &mut batch.successors[base..]);
                batch.probabilities.push(probability);
                if (batch.probabilities.len() - first) * state.len() > MAX_OUTCOMES {
                    return Err(too_many_outcomes(state).at(model.states.choices.get(number)[position].span).into());
                }
            }
            batch.close(firing, position + 1 == plan.firings.len(), None);
        }
        Ok(())
    }

    /// Makes and caches the plan for the enabled commands, and returns its index in `plans`.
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

impl Updates<'_> {
    /// Replaces each successor of `batch` from `start` on by one for each of a command's `outcomes`, and says whether
    /// those have dependent writes. It goes backwards, so that nothing is overwritten before it is read.
    #[inline(always)]
    fn multiply(&mut self, outcomes: Range<usize>, batch: &mut SuccessorBatch, start: usize, words: usize) -> bool {
        let SuccessorBatch { successors, probabilities, .. } = batch;
        let (before, effects) = (probabilities.len() - start, &self.outcomes[outcomes.clone()]);
        let changes = &self.changes[outcomes.start * words..outcomes.end * words];
        if effects.len() > 1 {
            probabilities.resize(start + before * effects.len(), NumberId::ZERO);
            successors.resize(probabilities.len() * words, 0);
        }
        for old in (0..before).rev() {
            let (source, weight) = (start + old, probabilities[start + old]);
            for (index, effect) in effects.iter().enumerate().rev() {
                let target = start + old * effects.len() + index;
                probabilities[target] = self.arithmetic.product(weight, effect.probability);
                for word in 0..words {
                    successors[target * words + word] =
                        successors[source * words + word] ^ changes[index * words + word];
                }
            }
        }
        effects.iter().any(|effect| effect.has_dependent_writes)
    }
}

fn too_many_outcomes(state: &[u64]) -> Diagnostic {
    Diagnostic::error(format!("a state has more than {} outcomes", MAX_OUTCOMES / state.len()))
}

impl Planner<'_> {
    /// The plan for these `enabled` commands, by the rules of the model type. A deadlock gets one choice in which
    /// nothing fires.
    fn plan(&mut self, enabled: &[CommandId]) -> Result<FiringPlan, Diagnostic> {
        self.ever_enabled.extend(enabled.iter().map(|&command| command as usize));
        let mut plan =
            if self.model.kind == ModelKind::Csg { self.concurrent(enabled) } else { self.interleaved(enabled) }?;
        if plan.firings.is_empty() {
            let idle = self.model.players.iter().map(|_| Move::Idle).collect();
            plan.push(self.tags.without_commands(idle, Vec::new()), None, []);
        }
        Ok(plan)
    }
}
