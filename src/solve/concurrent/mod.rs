//! What only concurrent games need. Their values can be irrational, or limits that no strategy attains. Value iteration
//! approaches such limits too slowly, and cannot prove them.
//!
//! - `finite` removes infinite entries from a matrix game.
//! - `newton` estimates values and strategies, and `stationary` turns strategies into proven bounds.
//! - `rational` proves exact values.
//! - `attained` decides whether some strategy attains a value.

mod attained;
mod finite;
mod newton;
mod rational;
mod stationary;

pub use attained::attained;
pub use rational::{confirm_simplest, rational_values};
pub use stationary::narrow_by_stationary_strategies;
