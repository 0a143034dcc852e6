//! Builds the state space by breadth-first search. States are numbered as they are found and expanded in that order, so
//! the rows of the sparse matrix are simply appended.

use rustc_hash::FxHashMap;

use super::describe::{bracketed, describe};
use super::states::StateTable;
use super::successors::{FiringOutcomes, MAX_OUTCOMES, Ranges, Stepper, SuccessorBatch};
use super::{Counts, Failure, StateSpace, audit, initial_states};
use crate::budget::{Budget, Progress, Stop, fallibly};
use crate::diagnostic::{Diagnostic, listing};
use crate::game::{Game, JointMoves, Matrix, MoveTable, RowId, StateId, StateSet, memory_is_full};
use crate::number::NumberId;
use crate::program::{Model, ModelKind};

/// The default of `--max-states`.
pub const MAX_STATES: usize = 100_000_000;

/// Rows and transitions have 32-bit indices. The margin is for the batch that passes the limit.
const MAX_TRANSITIONS: usize = u32::MAX as usize - 2 * MAX_OUTCOMES;
const STATES_BETWEEN_REPORTS: StateId = 1 << 12;

/// How many successors are looked up in the state table together, so that their cache misses overlap.
const BATCH_SIZE: usize = 256;

/// How many steps an error shows at each end of a long path.
const SHOWN_STEPS: usize = 10;

/// The state of the search, with the game so far in compressed sparse rows.
struct Explorer<'m> {
    model: &'m Model,
    stepper: Stepper<'m>,
    states: StateTable,
    /// The number of initial states, which come first.
    initial: usize,
    /// For each expanded state its first row, and then the number of rows.
    first_row: Vec<RowId>,
    /// For each row, the index of its tag.
    tags: Vec<u32>,
    /// For each row its first entry in `successors` and `probabilities`, and then the number of entries.
    starts: Vec<u32>,
    successors: Vec<StateId>,
    probabilities: Vec<NumberId>,
    /// PRISM counts a dtmc's transitions once for each action and successor, but a row has one entry for each
    /// successor. This is the difference.
    merged: usize,
    /// Scratch space: the successors of the current batch by number, with their probabilities.
    entries: Vec<(StateId, NumberId)>,
}

/// Builds the reachable states of a model that has at most one subsystem.
pub fn explore(model: &Model, max_states: usize, budget: &Budget) -> Result<StateSpace, Failure> {
    if model.subsystems.len() > 1 {
        let error = Diagnostic::error("a model of several subsystems is unsupported here");
        return Err(error.help("`nsg check` checks them one by one, with `comp(query, …)`, or as a product").into());
    }
    let max_states = max_states.min(i32::MAX as usize);
    let mut explorer = Explorer::new(model, Ranges::declared(model));
    // Under `--widen-ranges`, a value that does not fit in a packed state makes the search start again with wider
    // fields.
    while let Err(failure) = explorer.search(max_states, budget) {
        explorer = Explorer::new(model, explorer.stepper.updates.ranges.widened().ok_or(failure)?);
    }
    let mut warnings = audit::commands(&explorer.stepper);
    let mut space = explorer.finish();
    if !space.approximate {
        let rounding = audit::rounded_rewards(&space, budget)?;
        space.approximate = rounding.is_some();
        warnings.extend(rounding);
    }
    (space.observations, space.revealing_commands) = audit::check_observation_classes(model, &space, budget)?;
    warnings.extend(audit::deadlocks(&space));
    space.warnings = warnings;
    Ok(space)
}

impl<'m> Explorer<'m> {
    fn new(model: &'m Model, ranges: Ranges<'m>) -> Self {
        let stepper = Stepper::within(model, ranges);
        Explorer {
            model,
            states: StateTable::new(stepper.updates.layout.words),
            stepper,
            initial: 0,
            first_row: vec![0],
            tags: Vec::new(),
            starts: vec![0],
            successors: Vec::new(),
            probabilities: Vec::new(),
            merged: 0,
            entries: Vec::new(),
        }
    }

    fn check_state_limit(&self, max_states: usize) -> Result<(), Failure> {
        if self.states.len() <= max_states {
            return Ok(());
        }
        let mut limit = format!("the model has more than {max_states} states; `--max-states` sets this limit");
        let out_of_range_names = self.stepper.updates.ranges.out_of_range_names();
        if !out_of_range_names.is_empty() {
            limit += &format!(". Under `--widen-ranges`, {} may grow for ever", listing(out_of_range_names, "or"));
        }
        Err(Stop::Limit(limit).into())
    }

    fn search(&mut self, max_states: usize, budget: &Budget) -> Result<(), Failure> {
        initial_states(self.model, budget, |values| {
            self.reserve(1, budget)?;
            self.states.insert(&self.stepper.updates.layout.pack(values));
            self.check_state_limit(max_states)
        })?;
        self.initial = self.states.len();
        let (mut batch, mut next, mut reported) = (SuccessorBatch::default(), 0, 0);
        while next < self.states.len() as StateId {
            budget.check()?;
            batch.clear();
            while next < self.states.len() as StateId && batch.probabilities.len() < BATCH_SIZE {
                budget.tick(next as usize)?;
                self.stepper
                    .step(self.states.get(next), &mut batch)
                    .map_err(|error| self.with_path_to(*error, next))?;
                next += 1;
            }
            self.reserve(batch.probabilities.len(), budget)?;
            self.record(&batch);
            self.check_state_limit(max_states)?;
            if self.successors.len() > MAX_TRANSITIONS {
                return Err(Stop::Limit(format!("the model has more than {MAX_TRANSITIONS} transitions")).into());
            }
            if next - reported > STATES_BETWEEN_REPORTS {
                reported = next;
                budget.report(Progress::Exploring { states: self.states.len() });
            }
        }
        Ok(())
    }

    /// Makes room for `more` entries in every vector, so that a model too large for the memory is refused with a
    /// reason.
    fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Stop> {
        let lists = [&mut self.first_row, &mut self.tags, &mut self.starts, &mut self.successors];
        let reserve = || {
            lists.into_iter().try_for_each(|list| list.try_reserve(more))?;
            self.probabilities.try_reserve(more)
        };
        fallibly(reserve).map_err(|_| memory_is_full(self.states.len()))?;
        self.states.reserve(more, budget)
    }

    /// Numbers the successors of a batch, and appends the rows of its states.
    fn record(&mut self, batch: &SuccessorBatch) {
        let words = self.stepper.updates.layout.words;
        self.states.prefetch(&batch.successors);
        self.entries.clear();
        for (successor, &probability) in batch.successors.chunks_exact(words).zip(&batch.probabilities) {
            self.entries.push((self.states.insert(successor), probability));
        }
        for firings in batch.firings.split_inclusive(|firing| firing.is_last) {
            let first = self.tags.len();
            if self.model.kind == ModelKind::Dtmc && firings.len() > 1 {
                self.push_mixture(firings);
            } else {
                firings.iter().for_each(|firing| self.push_row(firing.tag, firing.entries.clone()));
            }
            if self.model.merges_equal_choices() && self.may_repeat(first) {
                self.merge_repeats(first);
            }
            self.first_row.push(self.tags.len() as RowId);
        }
    }

    /// Appends the one row of a dtmc's state in which several firings are enabled.
    fn push_mixture(&mut self, firings: &[FiringOutcomes]) {
        let mut labelled = Vec::new();
        for firing in firings {
            labelled
                .extend(self.entries[firing.entries.clone()].iter().map(|&(successor, _)| (firing.action, successor)));
        }
        labelled.sort_unstable();
        labelled.dedup();
        self.push_row(firings[0].tag, firings[0].entries.start..firings[firings.len() - 1].entries.end);
        self.merged += labelled.len() - self.row(self.tags.len() - 1).len();
    }

    #[inline]
    fn push_row(&mut self, tag: u32, entries: std::ops::Range<usize>) {
        let entries = &mut self.entries[entries];
        entries.sort_unstable_by_key(|&(successor, _)| successor);
        for run in entries.chunk_by(|a, b| a.0 == b.0) {
            let arithmetic = &mut self.stepper.updates.arithmetic;
            self.successors.push(run[0].0);
            self.probabilities.push(run[1..].iter().fold(run[0].1, |sum, entry| arithmetic.sum(sum, entry.1)));
        }
        self.tags.push(tag);
        self.starts.push(self.successors.len() as u32);
    }

    fn row(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    fn event(&self, row: usize) -> u32 {
        self.stepper.planner.tags[self.tags[row] as usize].joint_move
    }

    fn content(&self, row: usize) -> (u32, &[StateId], &[NumberId]) {
        (self.event(row), &self.successors[self.row(row)], &self.probabilities[self.row(row)])
    }

    /// A quick test of whether two of the rows from `first` on may be equal. Most states have so few rows that this is
    /// cheaper than hashing them.
    fn may_repeat(&self, first: usize) -> bool {
        let first_successor = |row: usize| self.successors[self.starts[row] as usize];
        let may_equal = |a, b| first_successor(a) == first_successor(b) && self.event(a) == self.event(b);
        let end = self.tags.len();
        end - first > 16 || (first + 1..end).any(|row| (first..row).any(|earlier| may_equal(earlier, row)))
    }

    /// Merges each row from `first` on into an earlier one with the same event and distribution, as PRISM does.
    fn merge_repeats(&mut self, first: usize) {
        let mut seen = FxHashMap::default();
        let rows = first..self.tags.len();
        let originals: Vec<usize> = rows.clone().map(|row| *seen.entry(self.content(row)).or_insert(row)).collect();
        let pairs = rows.zip(originals);
        for (row, original) in pairs.clone().filter(|(row, original)| row != original) {
            self.tags[original] = self.stepper.planner.merged_tag(self.tags[original], self.tags[row]);
        }
        let kept = pairs.filter(|(row, original)| row == original);
        let kept: Vec<_> = kept.map(|(row, _)| (self.tags[row], self.row(row))).collect();
        self.tags.truncate(first);
        self.starts.truncate(first + 1);
        let mut end = self.starts[first] as usize;
        for (tag, entries) in kept {
            self.successors.copy_within(entries.clone(), end);
            self.probabilities.copy_within(entries.clone(), end);
            end += entries.len();
            self.tags.push(tag);
            self.starts.push(end as u32);
        }
        self.successors.truncate(end);
        self.probabilities.truncate(end);
    }

    /// Adds to an error the state in which it arose, and a shortest path to that state.
    #[cold]
    fn with_path_to(&self, error: Diagnostic, state: StateId) -> Diagnostic {
        let values = |state| self.stepper.updates.layout.values(self.states.get(state));
        let variables = &self.model.variables;
        // The search found each state by the first row that leads to it, so those rows form a tree of shortest paths.
        let mut found_by = vec![RowId::MAX; self.states.len()];
        for row in (0..self.tags.len()).rev() {
            self.successors[self.row(row)].iter().for_each(|&successor| found_by[successor as usize] = row as RowId);
        }
        let (mut steps, mut start) = (Vec::new(), state);
        while start as usize >= self.initial {
            let row = found_by[start as usize];
            let source = self.first_row.partition_point(|&first| first <= row) as StateId - 1;
            steps.push((source, row, std::mem::replace(&mut start, source)));
        }
        if steps.is_empty() {
            return error.note(format!("in the initial state {}", describe(variables, &values(state))));
        }
        let mut path = format!("a shortest path to it, with what changes:\n  {}", describe(variables, &values(start)));
        for (index, &(source, row, target)) in steps.iter().rev().enumerate() {
            if index < SHOWN_STEPS || index + SHOWN_STEPS >= steps.len() {
                let (before, after) = (values(source), values(target));
                let changed =
                    (0..variables.len()).filter(|&each| before[each] != after[each] && !variables[each].is_label());
                let changes: Vec<_> = changed.map(|each| describe(&variables[each..=each], &after[each..])).collect();
                let event = self.stepper.planner.event_of(self.tags[row as usize]);
                let actions = event.actions().filter(|_| event.alternatives.len() == 1);
                path += &format!("\n  {} {}", bracketed(self.model, actions), changes.join(", "));
            } else if index == SHOWN_STEPS {
                path += &format!("\n  … {} more steps …", steps.len() - 2 * SHOWN_STEPS);
            }
        }
        error.note(format!("in the state {}", describe(variables, &values(state)))).note(path)
    }

    fn finish(self) -> StateSpace {
        let Explorer { model, stepper, states, first_row, starts, successors, probabilities, .. } = self;
        let (count, packed) = (states.len(), states.into_packed());
        let mut deadlocks = StateSet::with_capacity(count);
        let is_deadlock = |&state: &usize| stepper.planner.event_of(self.tags[first_row[state] as usize]).is_deadlock();
        deadlocks.extend((0..count).filter(is_deadlock));
        let (events, tags) = (Vec::from_iter(stepper.planner.events), Vec::from_iter(stepper.planner.tags));
        let counts = Counts { states: count, choices: self.tags.len(), transitions: successors.len() + self.merged };
        let matrix = Matrix::new(count, starts, successors, probabilities, stepper.updates.arithmetic.numbers);
        let table = MoveTable::new(events.iter().map(|event| event.moves.clone()).collect(), tags);
        let moves = JointMoves { players: model.players.len(), of_row: self.tags, table };
        let game = Game::new((0..self.initial as StateId).collect(), first_row, matrix, moves);
        StateSpace {
            game,
            deadlocks,
            warnings: Vec::new(),
            counts,
            approximate: stepper.updates.rounded.is_some(),
            events,
            observations: Vec::new(),
            revealing_commands: Default::default(),
            packed,
            layout: stepper.updates.layout,
            kind: model.kind,
            variables: model.variables.clone(),
            rewards: model.rewards.clone(),
        }
    }
}
