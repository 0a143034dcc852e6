//! Exact rationals, and floats that carry proven bounds. Algorithms are written once, over [`Scalar`], and run on both.
//!
//! - `rational` converts between rationals and floats, and `table` interns the rationals of a model. `narrow`
//!   stores indices into such a table.
//! - `interval` is the bounds, and `arithmetic` computes with them, rounding outwards.
//! - `scalar` is the trait, and `exact` its instance for rationals with +∞.
//! - `decimal` rounds a number to significant digits, and `display` says how each kind of number is shown to a reader.
//! - `range_index` finds the rows of a long table that some integers fall in.

mod arithmetic;
mod decimal;
mod display;
mod exact;
mod interval;
pub mod literal;
mod narrow;
mod range_index;
mod rational;
mod scalar;
mod table;
#[cfg(test)]
pub mod tests;

pub use decimal::Rounding;
pub use display::{DIGITS, four_digits, order_of_magnitude, proved_digits, rounded_bound, significant, tick_label};
pub use exact::Exact;
pub use interval::Interval;
pub use narrow::{NarrowSlice, NarrowVec};
pub use range_index::{RangeIndex, RangeTest};
pub use rational::{Rational, from_float, simplest_between, to_float};
pub use scalar::Scalar;
pub use table::{NumberId, Numbers};
