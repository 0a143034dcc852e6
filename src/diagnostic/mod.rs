//! Errors and warnings as data, with the places in the input that they are about.
//!
//! `span` has the places, `message` the [`Diagnostic`] itself, `suggest` its "did you mean", and `sources` renders it
//! against the texts that were read. `iterations` tells the passes through a loop apart, and `distinct` keeps a
//! diagnostic from being shown for each.

mod distinct;
mod iterations;
mod message;
mod sources;
mod span;
mod suggest;

pub use distinct::Diagnostics;
pub use iterations::{Iteration, Iterations};
pub use message::{Diagnostic, Severity};
pub use sources::Sources;
pub use span::{FileId, Span, line_starts};
pub use suggest::listing;
