//! `comp(…)`: compositional strategy synthesis. Each subsystem is checked alone, and their product is never built.

mod assume_guarantee;
mod subsystems;
#[cfg(test)]
mod tests;

pub use subsystems::check_subsystems;
