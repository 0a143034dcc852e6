//! The time and memory that a computation may use, its cancellation, and its reports of progress.
//!
//! Stopping is cooperative: long loops poll their [`Budget`] and return a [`Stop`]. That is an outcome of its own, so
//! "gave up" is never read as "none exists".

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// The memory that one product, automaton or search may take, unless the user says otherwise.
pub const MEGABYTES: usize = 2000;
/// The highest memory limit that a user may set. With more, a product could outgrow its 32-bit indices.
pub const MAX_MEGABYTES: usize = 32_000;
/// How long work may go on after a timeout or a cancellation, to make use of what was found. A stop must act within
/// a second, and this is half of it.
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
    /// `best` is the incumbent's value, no strategy does better than `bound`, and lists of `size` are being tried.
    Searching {
        best: Option<f64>,
        bound: f64,
        size: usize,
    },
}

/// Is told of progress, from whichever thread makes it.
pub type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;

thread_local! {
    static IS_FALLIBLE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `reserve`, which handles a failed allocation itself, as a caller of `try_reserve` does. Anywhere else, the
/// allocator of the `nsg` program ends the process when the memory is full.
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

/// A request to stop, which any thread can make. Clones share it. It records when it was made, since [`GRACE`] counts
/// from then.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<OnceLock<Instant>>);

impl Cancellation {
    /// Makes the request. It cannot be taken back.
    pub fn cancel(&self) {
        self.0.get_or_init(Instant::now);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.get().is_some()
    }
}

/// The limits that are handed to everything that can take long or much memory. The default has no deadline.
#[derive(Clone)]
pub struct Budget {
    deadline: Option<Instant>,
    cancellation: Cancellation,
    /// How long work may go on after the deadline or the cancellation.
    grace: Duration,
    megabytes: usize,
    on_progress: Option<ProgressCallback>,
    /// The count of [`Budget::spend`], which clones share.
    spent: Arc<AtomicU64>,
}

impl Default for Budget {
    fn default() -> Self {
        Budget::new(Cancellation::default(), MEGABYTES, None)
    }
}

impl Budget {
    pub fn new(cancellation: Cancellation, megabytes: usize, on_progress: Option<ProgressCallback>) -> Self {
        Budget { deadline: None, cancellation, grace: Duration::ZERO, megabytes, on_progress, spent: Arc::default() }
    }

    /// A budget that ends [`GRACE`] later than this one, for work that makes use of what a stopped computation has
    /// found, such as confirming a witness. It has its own count of work.
    pub fn with_grace(&self) -> Self {
        self.with_grace_of(GRACE)
    }

    /// As [`Self::with_grace`], for work that is known to take longer and is worth the wait.
    pub fn with_grace_of(&self, grace: Duration) -> Self {
        Budget { grace, ..self.counted_apart() }
    }

    /// The same budget with its own count of work, for a task that runs beside one whose schedule rests on that count.
    pub fn counted_apart(&self) -> Self {
        Budget { spent: Arc::default(), ..self.clone() }
    }

    /// The same budget for a search within a search, whose progress would be taken for that of the outer one.
    pub fn unreported(&self) -> Self {
        Budget { on_progress: None, ..self.clone() }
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

    /// Fails if the work is cancelled or its deadline has passed. Once it has failed, it always does.
    pub fn check(&self) -> Result<(), Stop> {
        let is_past = |end: &Instant| Instant::now().checked_duration_since(*end).is_some_and(|by| by >= self.grace);
        if self.cancellation.0.get().is_some_and(is_past) {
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

    /// Fails if a structure of about `bytes` is over the memory limit. `what` names the structure in the message.
    #[inline]
    pub fn hold(&self, bytes: usize, what: &str) -> Result<(), Stop> {
        let Budget { megabytes, .. } = *self;
        let limit = || Stop::Limit(format!("{what} needs more than {megabytes} MB; `--max-memory` sets this limit"));
        if bytes / 1_000_000 < megabytes { Ok(()) } else { Err(limit()) }
    }

    /// Counts work, in rough nanoseconds. Unlike the clock, the count is the same in every run, so a schedule that
    /// rests on it is repeatable.
    pub fn spend(&self, work: usize) {
        self.spent.fetch_add(work as u64, Ordering::Relaxed);
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn report(&self, progress: Progress) {
        if let Some(on_progress) = &self.on_progress {
            on_progress(progress);
        }
    }
}
