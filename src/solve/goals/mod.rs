//! A solver for each kind of [`Goal`](super::Goal).
//!
//! - `total`: reachability, safety and expected total reward.
//! - `horizon`: step bounds.
//! - `long_run`: long-run average reward (mean payoff).
//! - `parity`: parity conditions, for LTL.
//! - `if_reached`: rewards that count only if a target is reached (`F0`).
//! - `dispatch` picks among them.

mod dispatch;
mod horizon;
mod if_reached;
mod long_run;
mod parity;
mod total;

pub use dispatch::{bounds, exact, seeded_bounds};
pub use if_reached::RewardMemory;
pub use long_run::optimal_means;
