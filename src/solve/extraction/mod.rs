//! The policy extractor: from bounds on the values to an optimal memoryless policy, for either side.
//!
//! Floats cannot tell a move that keeps the value from one that loses very little, so all that is found is only a
//! candidate. It is returned if the MDP that it leaves to the other side, solved afresh, has the value of the game.
//!
//! - `turn_based` finds and checks a candidate where the sides move in turn.
//! - `mixed` fixes a mixed move in each matrix game, which leaves a game of that kind.
//! - `request` is [`Solution::policy`](super::Solution::policy), which picks between them.

mod mixed;
mod request;
mod turn_based;

pub use mixed::optimal_rows;
