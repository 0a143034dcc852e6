//! Several objectives against opponents who have a choice.
//!
//! Weighted sums still give half-spaces around the achievable set, but no longer describe it: the opponents may answer
//! each objective with a different strategy. The set is then computed by value iteration over polytopes.
//!
//! | file | its job |
//! | --- | --- |
//! | `weighted` | the optimal weighted sum, and a memoryless strategy that aims at it |
//! | `polytope` | downward-closed polytopes in floats |
//! | `iteration` | the Bellman operator on polytopes, and the strategy that they describe |
//! | `history` | the same for a game that is not stopping, where the strategy must make progress |
//! | `over_approximation` | proven half-spaces around the achievable total rewards |
//! | `total_reward` | refines both approximations for expected total rewards |
//! | `mean_payoff` | decides conjunctions of almost-sure mean payoffs |

mod history;
mod iteration;
mod mean_payoff;
mod over_approximation;
mod polytope;
mod total_reward;
mod weighted;

pub use mean_payoff::{MeanPayoffVerdict, decide_mean_payoffs};
pub use total_reward::TotalRewardGame;
pub use weighted::optimise_against_opponents;
