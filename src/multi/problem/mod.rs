//! What a multi-objective query is about, and the value of each of its objectives alone.
//!
//! A query's objectives are put on one product (`product`), on which the coalition and its opponents move in turn
//! (`turn_based`). There each is a [`Criterion`]: a value or a ratio, to be maximised or minimised. The algorithms see
//! only [`MaxObjective`]s, which are no ratios and are all maximised, and a [`Conjunction`] of targets for them.
//! `value` and `rewards` hold the arithmetic.
//!
//! Throughout `multi`, a value is *oriented* if it is negated where its criterion is minimised, so that more is better.
//! A *threshold* is a bound as the user wrote it, and a *target* is an oriented one.

mod conjunction;
mod criterion;
mod max_objective;
mod product;
mod rewards;
mod turn_based;
mod value;

pub use conjunction::Conjunction;
pub use criterion::{Criterion, Disjunction, Predicate, Requirement, predicates};
pub use max_objective::{MaxObjective, RewardForm, first_unbounded, has_reward};
pub use product::{MultiObjective, ObjectiveState, ProductMemory, SingleObjective};
pub use rewards::{combined, dot, magnitude, oriented, unit_of};
pub use turn_based::TurnBasedGame;
pub use value::{Numerics, SignedValue, solve_at};
