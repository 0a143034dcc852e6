//! The steps that every task takes before it checks anything: load, compile and build, under the user's limits.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::threads;
use crate::budget::{Budget, Cancellation, MEGABYTES, ProgressCallback, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, MAX_STATES, Spaces};
use crate::input::{Input, Log};
use crate::program::{Constants, Model};

/// What the user allows a session.
#[derive(Clone, Copy)]
pub struct SessionLimits {
    /// The time limit. A task applies it to each of its steps, or to all together.
    pub timeout: Option<Duration>,
    pub max_states: usize,
    /// The memory for one product, automaton or search.
    pub megabytes: usize,
    /// Whether a variable may leave its declared range, with a warning in place of the error.
    pub widen_ranges: bool,
}

impl Default for SessionLimits {
    fn default() -> Self {
        SessionLimits { timeout: None, max_states: MAX_STATES, megabytes: MEGABYTES, widen_ranges: false }
    }
}

/// Why nothing was loaded.
pub enum LoadFailure {
    /// The input has errors, which are in the log.
    Invalid,
    Stopped(Stop),
}

/// Which state spaces of a model with several subsystems are built.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BuildExtent {
    /// Only those of the subsystems, which is enough for `comp(…)`.
    Subsystems,
    /// Their product too.
    Whole,
}

/// The limits, the cancellation and the progress reports that all steps of a task share. Clones share them too.
#[derive(Clone)]
pub struct Session {
    limits: SessionLimits,
    /// It has no deadline. [`Session::start_clock`] adds one.
    budget: Budget,
}

impl Session {
    pub fn new(limits: SessionLimits, cancellation: Cancellation, on_progress: Option<ProgressCallback>) -> Self {
        Session { limits, budget: Budget::new(cancellation, limits.megabytes, on_progress) }
    }

    pub(super) fn limits(&self) -> SessionLimits {
        self.limits
    }

    /// A budget whose timeout counts from now.
    pub(super) fn start_clock(&self) -> Budget {
        self.budget.within(self.limits.timeout)
    }

    /// A budget that only a cancellation ends.
    pub(super) fn untimed(&self) -> &Budget {
        &self.budget
    }

    /// Runs `work`, which polls no budget, and abandons it if it outlasts the timeout. Without a timeout it runs on the
    /// calling thread, which must have a large stack.
    pub(super) fn within_timeout<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Stop> {
        match self.limits.timeout {
            Some(timeout) => threads::run_or_abandon(&Budget::default().within(Some(timeout)), work),
            None => Ok(work()),
        }
    }

    /// Runs the first step of a task within the timeout. Abandoned work cannot borrow `log`, so it fills a new one,
    /// which then replaces `log`. Nothing must have been logged before.
    pub(super) fn load_with<T: Send + 'static>(
        &self,
        log: &mut Log,
        work: impl FnOnce(&mut Log) -> Option<T> + Send + 'static,
    ) -> Result<T, LoadFailure> {
        let logged = || {
            let mut log = Log::default();
            (work(&mut log), log)
        };
        let loaded;
        (loaded, *log) = self.within_timeout(logged).map_err(|stop| {
            log.warn(format!("the files were not read: {stop}"));
            LoadFailure::Stopped(stop)
        })?;
        loaded.ok_or(LoadFailure::Invalid)
    }

    /// Reads and parses `files` and the properties in `texts`, as [`Input::read`] does, within the timeout.
    pub fn load(&self, files: Vec<PathBuf>, texts: Vec<String>, log: &mut Log) -> Result<Arc<Input>, LoadFailure> {
        self.load_with(log, move |log| Input::read(&files, &texts, log).map(Arc::new))
    }

    /// Compiles the model with these values of its constants. The model holds its own warnings.
    pub(super) fn compile(&self, input: &Input, constants: &Constants) -> Result<Model, Vec<Diagnostic>> {
        let mut model = Model::compile(&input.model, constants)?;
        model.widens_ranges = self.limits.widen_ranges;
        Ok(model)
    }

    /// Explores the reachable states, and logs the warnings about them.
    pub(super) fn build(
        &self,
        model: &Model,
        extent: BuildExtent,
        budget: &Budget,
        log: &mut Log,
    ) -> Result<Spaces, Failure> {
        let spaces = Spaces::new(model, extent == BuildExtent::Whole, self.limits.max_states, budget)?;
        log.diagnostics.extend(spaces.warnings());
        Ok(spaces)
    }
}
