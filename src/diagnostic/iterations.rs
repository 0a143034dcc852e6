//! The iterations of `for` loops. A loop's text is compiled once for each, so a [`Span`](super::Span) says which one it
//! means, and a diagnostic can name the values of the indices.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// One pass through a loop, within one pass through each loop around it. It is an entry of the file's [`Iterations`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Iteration(u32);

impl Iteration {
    /// The text as it is written, and whatever stands outside all loops.
    pub const NONE: Iteration = Iteration(0);
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct LoopPass {
    outer: Iteration,
    /// The copies that a range makes of a list's item have no variable.
    variable: Option<Box<str>>,
    value: i64,
}

/// The iterations of one file. Its tree adds to them at each point of a sweep, on any thread, and its
/// [`Sources`](super::Sources) read them.
#[derive(Debug, Default)]
pub struct Iterations(Mutex<IndexSet<LoopPass, FxBuildHasher>>);

impl Iterations {
    fn passes(&self) -> MutexGuard<'_, IndexSet<LoopPass, FxBuildHasher>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The iteration within `outer` in which `variable` has this `value`.
    pub fn enter(&self, outer: Iteration, variable: Option<&str>, value: i64) -> Iteration {
        Iteration(self.passes().insert_full(LoopPass { outer, variable: variable.map(Box::from), value }).0 as u32 + 1)
    }

    /// The variables of the loops with their values in `iteration`, the outermost first.
    pub fn values(&self, mut iteration: Iteration) -> Vec<(String, i64)> {
        let (passes, mut values) = (self.passes(), Vec::new());
        while let Some(pass) = iteration.0.checked_sub(1).and_then(|index| passes.get_index(index as usize)) {
            values.extend(pass.variable.as_deref().map(|variable| (variable.to_owned(), pass.value)));
            iteration = pass.outer;
        }
        values.reverse();
        values
    }
}
