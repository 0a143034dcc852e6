//! Time, memory, cancellation and progress. Running out is an outcome, so "gave up" is never read as "none exists".

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// What one product, automaton or search may take, unless the user says otherwise.
pub const MEGABYTES: usize = 2000;
/// With more, a product could outgrow its 32-bit indices.
pub const MAX_MEGABYTES: usize = 32_000;
/// Half of the second within which a stop must act.
pub const GRACE: Duration = Duration::from_millis(500);

/// Why work ended before it had an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Timeout,
    Cancelled,
    /// A stated limit was met; the text names it.
    Limit(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Timeout => f.write_str("the time limit was reached"),
            Stop::Cancelled => f.write_str("interrupted"),
            Stop::Limit(limit) => f.write_str(limit),
        }
    }
}

impl std::error::Error for Stop {}

/// What a long computation has reached so far.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Exploring {
        states: usize,
    },
    /// `best` is guaranteed by a strategy in hand, no strategy passes `bound`, and lists of `size` are being tried.
    Searching {
        best: Option<f64>,
        bound: f64,
        size: usize,
    },
}

pub type Observer = Arc<dyn Fn(Progress) + Send + Sync>;

thread_local! {
    static IS_FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `reserve`, which copes with a full memory by itself.
pub fn fallibly<T>(reserve: impl FnOnce() -> T) -> T {
    IS_FALLIBLE.set(true);
    let outcome = reserve();
    IS_FALLIBLE.set(false);
    outcome
}

/// Whether this thread is within [`fallibly`].
pub fn is_fallible() -> bool {
    IS_FALLIBLE.get()
}

/// When the user asked for work to end.
pub type Cancellation = Arc<OnceLock<Instant>>;

/// Handed to everything that can take long or much memory. The default has no deadline.
#[derive(Clone)]
pub struct Budget {
    deadline: Option<Instant>,
    cancelled: Cancellation,
    /// How long work may go on after either.
    grace: Duration,
    megabytes: usize,
    observer: Option<Observer>,
    spent: Arc<AtomicU64>,
}

impl Default for Budget {
    fn default() -> Self {
        Budget::new(Cancellation::default(), MEGABYTES, None)
    }
}

impl Budget {
    pub fn new(cancelled: Cancellation, megabytes: usize, observer: Option<Observer>) -> Self {
        Budget { deadline: None, cancelled, grace: Duration::ZERO, megabytes, observer, spent: Arc::default() }
    }

    /// For work that makes use of what a stopped computation has found. It ends a moment later, and is counted apart.
    pub fn with_grace(&self) -> Self {
        Budget { grace: GRACE, spent: Arc::default(), ..self.clone() }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The same budget, ending after `time` at the latest.
    pub fn within(&self, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Budget { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    /// The same budget with a fraction of the time that is left.
    pub fn share(&self, fraction: f64) -> Self {
        self.within(self.time_left().map(|time| time.mul_f64(fraction)))
    }

    /// Once it fails, it always does.
    pub fn check(&self) -> Result<(), Stop> {
        let is_past = |end: &Instant| Instant::now().checked_duration_since(*end).is_some_and(|by| by >= self.grace);
        if self.cancelled.get().is_some_and(is_past) {
            Err(Stop::Cancelled)
        } else if self.deadline.as_ref().is_some_and(is_past) {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
    }

    /// [`Self::check`] for step number `step` of a hot loop, which cannot read the clock each time.
    #[inline]
    pub fn tick(&self, step: usize) -> Result<(), Stop> {
        if step % 128 == 127 { self.check() } else { Ok(()) }
    }

    /// Refuses a structure, named by `what`, that has grown to about `bytes`.
    #[inline]
    pub fn hold(&self, bytes: usize, what: &str) -> Result<(), Stop> {
        let Budget { megabytes, .. } = *self;
        let limit = || Stop::Limit(format!("{what} needs more than {megabytes} MB; `--max-memory` sets this limit"));
        if bytes / 1_000_000 < megabytes { Ok(()) } else { Err(limit()) }
    }

    /// Counts work, in rough nanoseconds. Unlike the clock, the count is the same in every run.
    pub fn spend(&self, work: usize) {
        self.spent.fetch_add(work as u64, Ordering::Relaxed);
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn report(&self, progress: Progress) {
        if let Some(observer) = &self.observer {
            observer(progress);
        }
    }
}
