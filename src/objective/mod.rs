//! A path formula or a reward as something that `solve` can take: a game, which may be a product, and a goal on it.
//!
//! - `carrier` has the [`Objective`] itself, and its products.
//! - `path` translates LTL formulas, and `rewards` discounts and reward bounds. `cache` keeps a formula's product.
//! - `sure` leaves the outcomes of chance to the opponents, and `intervals` the corners of uncertain probabilities.
//! - `sides` sorts the players into the two sides of an arena.
//! - `response` solves the MDP in which one side makes all choices.

mod cache;
mod carrier;
mod intervals;
mod path;
mod response;
mod rewards;
mod sides;
mod sure;

pub use cache::ProductCache;
pub use carrier::{Allies, MemoryKind, Objective, ObjectiveMemory};
pub use path::states_where;
pub use rewards::RewardBound;
pub use sides::{Order, Role};
