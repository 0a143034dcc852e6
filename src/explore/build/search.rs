//! The breadth-first search. States are numbered as they are found and expanded in that order, so the rows of the
//! sparse matrix are simply appended.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, TryRecvError};

use super::expander::{Batch, BatchExpander};
use super::path::with_path_to;
use super::workers::Workers;
use crate::budget::{Budget, Progress, Stop};
use crate::diagnostic::{Diagnostic, listing};
use crate::explore::states::StateTable;
use crate::explore::successors::Ranges;
use crate::explore::{Failure, StateSpace, audit, initial_states};
use crate::game::{StateId, set_with};
use crate::program::Model;

/// The default of `--max-states`.
pub const MAX_STATES: usize = 100_000_000;

const STATES_BETWEEN_REPORTS: usize = 1 << 12;

/// How many successors are looked up in the state table together, so that their cache misses overlap.
const LOOKUPS_AT_ONCE: usize = 256;
/// About how many successors a batch should have, and how few are not worth handing to another thread.
const BATCH_SIZE: usize = 2048;
const LEAST_JOB_SIZE: usize = 64;
/// How many batches may be expanded ahead of their turn.
const MOST_JOBS: usize = 12;
/// Each thread compiles the model anew. So others are asked only after this many successors, and as many again for each
/// hundred commands.
const SUCCESSORS_BEFORE_HELP: usize = 4096;

struct Explorer<'m> {
    model: &'m Model,
    budget: &'m Budget,
    max_states: usize,
    /// It gets states only in their turn, so it has the first error and the first case of each warning.
    expander: BatchExpander<'m>,
    /// The one for jobs that this thread takes up while it waits.
    second_expander: Option<BatchExpander<'m>>,
    states: StateTable,
    /// The number of initial states, which come first.
    initial: usize,
    /// How many states have had their successors numbered, and how many successors that were.
    expanded: usize,
    successors: usize,
}

/// Builds the reachable states of a model that has at most one subsystem.
pub fn explore(model: &Model, max_states: usize, budget: &Budget) -> Result<StateSpace, Failure> {
    if model.subsystems.len() > 1 {
        let error = Diagnostic::error("a model of several subsystems is unsupported here");
        return Err(error.help("`nsg check` checks them one by one, with `comp(query, …)`, or as a product").into());
    }
    let mut ranges = Ranges::declared(model);
    let mut space = loop {
        let workers = Workers::new(model, ranges.clone(), budget);
        let mut explorer = Explorer::new(model, ranges, max_states.min(i32::MAX as usize), budget);
        let outcome = rayon::in_place_scope(|scope| {
            let outcome = explorer.search(&workers, scope);
            workers.dismiss_helpers();
            outcome
        });
        // Under `--widen-ranges`, a value that does not fit in a packed state makes the search start again with wider
        // fields.
        match outcome {
            Ok(()) => break explorer.finish(workers)?,
            Err(failure) => ranges = explorer.expander.stepper.updates.ranges.widened().ok_or(failure)?,
        }
    };
    if !space.approximate {
        let rounding = audit::rounded_rewards(&space, budget)?;
        space.approximate = rounding.is_some();
        space.warnings.extend(rounding);
    }
    (space.observations, space.revealing_commands) = audit::check_observation_classes(model, &space, budget)?;
    space.warnings.extend(audit::deadlocks(&space));
    Ok(space)
}

impl<'m> Explorer<'m> {
    fn new(model: &'m Model, ranges: Ranges<'m>, max_states: usize, budget: &'m Budget) -> Self {
        let expander = BatchExpander::new(model, ranges, 0);
        let states = StateTable::new(expander.stepper.updates.layout.words);
        let (initial, expanded, successors) = (0, 0, 0);
        Explorer { model, budget, max_states, expander, second_expander: None, states, initial, expanded, successors }
    }

    fn check_state_limit(&self) -> Result<(), Stop> {
        if self.states.len() <= self.max_states {
            return Ok(());
        }
        let mut limit = format!("the model has more than {} states; `--max-states` sets this limit", self.max_states);
        let out_of_range_names = self.expander.stepper.updates.ranges.out_of_range_names();
        if !out_of_range_names.is_empty() {
            limit += &format!(". Under `--widen-ranges`, {} may grow for ever", listing(out_of_range_names, "or"));
        }
        Err(Stop::Limit(limit))
    }

    fn search<'s>(&mut self, workers: &'s Workers<'m>, scope: &rayon::Scope<'s>) -> Result<(), Failure> {
        initial_states(self.model, self.budget, |values| {
            self.states.reserve(1, self.budget)?;
            self.states.insert(&self.expander.stepper.updates.layout.pack(values));
            Ok(self.check_state_limit()?)
        })?;
        self.initial = self.states.len();
        // The jobs under way, each with the end of its states.
        let (mut jobs, mut reported) = (VecDeque::<(usize, Receiver<Batch>)>::new(), 0);
        while self.expanded < self.states.len() {
            self.budget.check()?;
            while let Some(count) = self.job_size().filter(|_| jobs.len() < MOST_JOBS)
                && let start = jobs.back().map_or(self.expanded, |job| job.0)
                && start + count <= self.states.len()
            {
                jobs.push_back((start + count, workers.expand(self.states.packed(start..start + count).into(), scope)));
            }
            match jobs.pop_front() {
                Some((end, job)) => self.finish_job(end, &job, workers)?,
                None => self.expand_in_turn(usize::MAX, workers)?,
            }
            if self.expanded - reported > STATES_BETWEEN_REPORTS {
                reported = self.expanded;
                self.budget.report(Progress::Exploring { states: self.states.len() });
            }
        }
        Ok(())
    }

    /// How many states a job should have, if handing out any would pay. A narrow frontier is cut into smaller jobs.
    fn job_size(&self) -> Option<usize> {
        let is_worth_help = self.successors > SUCCESSORS_BEFORE_HELP * (1 + self.model.commands.len() / 100);
        let (per_state, frontier) = (self.successors.div_ceil(self.expanded.max(1)), self.states.len() - self.expanded);
        let count = (frontier / 4).min(BATCH_SIZE.div_ceil(per_state.max(1)));
        (is_worth_help && count * per_state >= LEAST_JOB_SIZE && rayon::current_num_threads() > 1).then_some(count)
    }

    /// Numbers the successors of the states up to `end`, which were handed out as `job`.
    fn finish_job(&mut self, end: usize, job: &Receiver<Batch>, workers: &Workers<'m>) -> Result<(), Failure> {
        loop {
            match job.try_recv() {
                Ok(mut batch) => {
                    self.number(&mut batch)?;
                    self.expanded = end;
                    return Ok(workers.record(batch)?);
                }
                Err(TryRecvError::Empty) => _ = workers.work(&mut self.second_expander),
                Err(TryRecvError::Disconnected) if self.expanded < end => self.expand_in_turn(end, workers)?,
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }

    /// Expands and numbers one batch of the next states before `end`.
    fn expand_in_turn(&mut self, end: usize, workers: &Workers<'m>) -> Result<(), Failure> {
        let (mut batch, mut error) = (workers.empty_batch(), None);
        while error.is_none() && batch.targets.len() < BATCH_SIZE && self.expanded < end.min(self.states.len()) {
            let (outcomes, full) = (&mut batch.outcomes, batch.targets.len() + LOOKUPS_AT_ONCE);
            while error.is_none() && outcomes.probabilities.len() < full && self.expanded < end.min(self.states.len()) {
                self.budget.tick(self.expanded)?;
                error = self.expander.stepper.step(self.states.get(self.expanded as StateId), outcomes).err();
                self.expanded += usize::from(error.is_none());
            }
            self.number(&mut batch)?;
        }
        self.expander.sign(&mut batch);
        workers.record(batch)?;
        let Some(error) = error else { return Ok(()) };
        let values = |state| self.expander.stepper.updates.layout.values(self.states.get(state));
        let (state, recorder) = (self.expanded as StateId, workers.recorder()?);
        Err(with_path_to(*error, state, self.model, &recorder, self.initial, values).into())
    }

    /// Numbers the successors in `batch` that have no number yet.
    fn number(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        let words = self.expander.stepper.updates.layout.words;
        for successors in batch.outcomes.successors[batch.targets.len() * words..].chunks(LOOKUPS_AT_ONCE * words) {
            self.states.reserve(successors.len() / words, self.budget)?;
            self.states.insert_all(successors, &mut batch.targets);
            self.successors += successors.len() / words;
        }
        self.check_state_limit()
    }

    fn finish(self, workers: Workers<'m>) -> Result<StateSpace, Stop> {
        let (model, mut stepper, packed) = (self.model, self.expander.stepper, self.states.into_packed());
        let (recorder, others) = workers.finish()?;
        for other in others.iter().chain(&self.second_expander) {
            stepper.planner.ever_enabled.union_with(&other.stepper.planner.ever_enabled);
        }
        let (game, events, deadlocks, counts) = recorder.finish(self.initial);
        Ok(StateSpace {
            game,
            deadlocks: set_with(counts.states, deadlocks),
            warnings: audit::commands(&stepper),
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
        })
    }
}
