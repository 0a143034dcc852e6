//! Deadlines, cancellation and progress. Running out is an outcome, so "gave up" is never read as "none exists".

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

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

/// Handed to everything that can take long. The default never stops.
#[derive(Clone, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
    observer: Option<Observer>,
    spent: Arc<AtomicU64>,
}

impl Budget {
    pub fn new(cancelled: Arc<AtomicBool>, observer: Option<Observer>) -> Self {
        Budget { cancelled, observer, ..Budget::default() }
    }

    /// The same budget, ending after `time` at the latest.
    pub fn within(&self, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Budget { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    /// The same budget with a fraction of the time that is left.
    pub fn share(&self, fraction: f64) -> Self {
        self.within(self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()).mul_f64(fraction)))
    }

    /// Reads the clock, so call it every few thousand steps of a hot loop rather than on each.
    pub fn check(&self) -> Result<(), Stop> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Stop::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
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
