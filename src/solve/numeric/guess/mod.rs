//! Guesses at the values of a large or slowly mixing component, in plain floats. Nothing here proves anything.
//!
//! - `system`: sparse linear equations. `krylov` approaches their solution, and `chain` picks between that and
//!   elimination for each strongly connected part.
//! - `component`: a component as one such equation for each row.
//! - `iteration`: strategy iteration on it, which `proper` starts. `bias` uses it for a long-run average.
//! - `plateaus`: the quotient by states of one value, among which play could linger.

mod bias;
mod chain;
mod component;
mod iteration;
mod krylov;
mod plateaus;
mod proper;
mod system;

pub use component::{FloatComponent, Loops};
pub use iteration::{FloatIteration, Margin};
pub use krylov::{LEAST_SIZE, norm};
