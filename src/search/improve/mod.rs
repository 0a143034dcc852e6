//! Policy improvement within memoryless lists: the local search for models whose mistakes do not cost at once. It works
//! on floats and proves nothing, so the judge solves what it finds.
//!
//! - `estimate` solves lists on a float copy of the game.
//! - `advantages` predicts from one solution what any change would gain. `splits` finds the test that gains most, and
//!   `changes` proposes rules with it.
//! - A `position` in the `space` moves between lists. `walk` anneals it, `polish` simplifies it, and `rounds` runs the
//!   walks. Under constraints it solves each objective, and `penalties` weighs them into one score.

mod advantages;
mod changes;
mod estimate;
mod penalties;
mod polish;
mod position;
mod rounds;
mod space;
mod splits;
mod walk;

pub use estimate::{Action, AppliedList, Chooser, Decisions, FloatGame, GAP, move_action, moves};
pub use rounds::PolicyImprovement;
pub use space::WalkSpace;
