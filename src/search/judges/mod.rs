//! The implementations of [`Judge`](super::judge::Judge).
//!
//! - `objective` judges one objective at one root, and `coins` is its search for probabilities.
//! - `tradeoff` judges several objectives, some bounded and some optimised.
//! - `projected` judges by a regret bound alone, and solves no game.

mod coins;
mod objective;
mod projected;
mod tradeoff;

pub use objective::ObjectiveJudge;
pub use projected::ProjectedJudge;
pub use tradeoff::TradeOffJudge;
