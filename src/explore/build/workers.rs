//! The work that the search leaves to whichever thread is free: expanding states ahead of their turn, and recording the
//! batches that it has numbered.
//!
//! The search never waits for a helper to start, since it takes up the same work itself.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::expander::{Batch, BatchExpander};
use super::recorder::Recorder;
use crate::budget::{Budget, Stop};
use crate::explore::successors::{MAX_OUTCOMES, Ranges};
use crate::program::Model;

/// Numbering is a third of the work or so, and one thread does it. So more helpers would only wait.
const MOST_HELPERS: usize = 5;
/// A helper gives its thread back after it has looked for work this often in a row. A batch takes less time than waking
/// a thread does, so it does not sleep in between.
const MOST_IDLE_TURNS: usize = 2000;
/// The search records batches itself once this many wait.
const MOST_NUMBERED: usize = 8;
/// Rows and transitions have 32-bit indices. The margin is for the batch that passes the limit.
const MAX_TRANSITIONS: usize = u32::MAX as usize - 2 * MAX_OUTCOMES;

/// Packed states to expand. If that is given up, the sender is dropped.
type ExpansionJob = (Vec<u64>, SyncSender<Batch>);

pub struct Workers<'m> {
    model: &'m Model,
    budget: &'m Budget,
    ranges: Mutex<Ranges<'m>>,
    /// Both queues are in the order of their states. So each expander's batches are recorded in the order in which it
    /// made them.
    jobs: Mutex<VecDeque<ExpansionJob>>,
    numbered: Mutex<VecDeque<Batch>>,
    recorder: Mutex<Recorder<'m>>,
    /// Why recording has ended, if it has.
    stop: OnceLock<Stop>,
    /// What is kept for its next use.
    empty_batches: Mutex<Vec<Batch>>,
    idle_expanders: Mutex<Vec<BatchExpander<'m>>>,
    expander_count: AtomicUsize,
    helper_count: AtomicUsize,
    is_over: AtomicBool,
}

/// A panic in another thread is passed on when its scope ends.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'m> Workers<'m> {
    /// The index 0 is left for the search's own expander.
    pub fn new(model: &'m Model, ranges: Ranges<'m>, budget: &'m Budget) -> Self {
        Workers {
            model,
            budget,
            ranges: Mutex::new(ranges),
            jobs: Mutex::default(),
            numbered: Mutex::default(),
            recorder: Mutex::new(Recorder::new(model)),
            stop: OnceLock::new(),
            empty_batches: Mutex::default(),
            idle_expanders: Mutex::default(),
            expander_count: AtomicUsize::new(1),
            helper_count: AtomicUsize::new(0),
            is_over: AtomicBool::new(false),
        }
    }

    pub fn empty_batch(&self) -> Batch {
        lock(&self.empty_batches).pop().unwrap_or_default()
    }

    /// Has the packed `states` expanded, and starts a helper if a thread is left for one.
    pub fn expand<'s>(&'s self, states: Vec<u64>, scope: &rayon::Scope<'s>) -> Receiver<Batch> {
        let (sender, receiver) = sync_channel(1);
        lock(&self.jobs).push_back((states, sender));
        if self.helper_count.load(Ordering::Relaxed) < MOST_HELPERS.min(rayon::current_num_threads() - 1) {
            self.helper_count.fetch_add(1, Ordering::Relaxed);
            scope.spawn(|_| self.help());
        }
        receiver
    }

    fn help(&self) {
        let (mut expander, mut idle_turns) = (None, 0);
        while idle_turns < MOST_IDLE_TURNS && !self.is_over.load(Ordering::Relaxed) {
            idle_turns = if self.work(&mut expander) { 0 } else { idle_turns + 1 };
        }
        lock(&self.idle_expanders).extend(expander);
        self.helper_count.fetch_sub(1, Ordering::Relaxed);
    }

    /// Does one piece of work if there is any, and says so. The calling thread keeps its `expander`, once it has one.
    pub fn work(&self, expander: &mut Option<BatchExpander<'m>>) -> bool {
        let has_recorded = self.recorder.try_lock().is_ok_and(|mut recorder| self.record_all(&mut recorder));
        if has_recorded {
            return true;
        }
        // The expander comes first: one that was idle may not get a job that is older than its last.
        let expander = expander.get_or_insert_with(|| {
            let idle = lock(&self.idle_expanders).pop();
            idle.unwrap_or_else(|| {
                let ranges = lock(&self.ranges).clone();
                BatchExpander::new(self.model, ranges, self.expander_count.fetch_add(1, Ordering::Relaxed))
            })
        });
        let Some((states, sender)) = lock(&self.jobs).pop_front() else {
            std::thread::yield_now();
            return false;
        };
        if let Some(batch) = expander.ahead(&states, self.empty_batch(), self.budget) {
            // Nobody receives it if the search has failed.
            sender.send(batch).ok();
        }
        true
    }

    /// Records the batches that wait, and says whether there were any.
    fn record_all(&self, recorder: &mut Recorder) -> bool {
        let waiting = std::iter::from_fn(|| lock(&self.numbered).pop_front());
        let mut any = false;
        for mut batch in waiting.take_while(|_| self.stop.get().is_none()) {
            let within_limit = |count| match count > MAX_TRANSITIONS {
                true => Err(Stop::Limit(format!("the model has more than {MAX_TRANSITIONS} transitions"))),
                false => Ok(()),
            };
            match recorder.record(&mut batch).and_then(|()| within_limit(recorder.transition_count())) {
                Ok(()) => lock(&self.empty_batches).push(batch),
                Err(stop) => drop(self.stop.set(stop)),
            }
            any = true;
        }
        any
    }

    /// Has a numbered `batch` recorded. It fails if this or an earlier one could not be.
    pub fn record(&self, batch: Batch) -> Result<(), Stop> {
        let waiting = {
            let mut numbered = lock(&self.numbered);
            numbered.push_back(batch);
            numbered.len()
        };
        if waiting >= MOST_NUMBERED || self.helper_count.load(Ordering::Relaxed) == 0 {
            return self.recorder().map(drop);
        }
        Ok(())
    }

    /// The recorder, once it has recorded all batches.
    pub fn recorder(&self) -> Result<MutexGuard<'_, Recorder<'m>>, Stop> {
        let mut recorder = lock(&self.recorder);
        self.record_all(&mut recorder);
        self.stop.get().cloned().map_or(Ok(recorder), Err)
    }

    pub fn dismiss_helpers(&self) {
        self.is_over.store(true, Ordering::Relaxed);
    }

    /// The full recorder, and the helpers' expanders.
    pub fn finish(self) -> Result<(Recorder<'m>, Vec<BatchExpander<'m>>), Stop> {
        drop(self.recorder()?);
        let expanders = std::mem::take(&mut *lock(&self.idle_expanders));
        Ok((self.recorder.into_inner().unwrap_or_else(PoisonError::into_inner), expanders))
    }
}
