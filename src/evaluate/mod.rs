//! The value of given lists of rules: (game, goal, strategies) → value.
//!
//! Declared strategies are checked here, and so is every witness that a search finds. For that second check to mean
//! something, this layer cannot import `search`, and it applies a list in its own way: rule by rule as it is written,
//! on all of the player's classes, and always by building the product. The search merges classes and rules that act
//! alike, and mostly just masks rows.
//!
//! A search for several objectives is an exception: it scores its lists by this layer too. Its second check therefore
//! covers only the classes and the game that it was given.

mod apply;
mod gaps;
mod value;

pub use apply::{Applied, Follower, apply};
pub use gaps::nearest_gap;
pub use value::{confirm, exact_budget, first_miss, guarantee, worst_value};
