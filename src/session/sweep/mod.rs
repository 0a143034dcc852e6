//! The task of `nsg check` and `nsg synth`: compile and build at each point of a sweep, and answer each property there.
//!
//! Each compilation, each build and each property has the whole timeout to itself. An error in one property or at one
//! point does not stop the others. Under `--robust` all points of the model make one run.
//!
//! - `request` has what a front end asks and is told.
//! - `property` answers one property, and `points` goes through the points.

mod points;
mod property;
mod request;

pub use request::{SweepListener, SweepRequest, SweepResults, SynthesisWanted};
