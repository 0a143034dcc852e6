//! The induced MDP: what is left of the game once a coalition's lists are fixed, whether they were declared or found.
//! Explanations, simulations and exports all start from it.
//!
//! - `profile` gets the lists, searching for them if need be;
//! - `multi` does that for several objectives;
//! - `lists` hands them out by themselves;
//! - `mdp` is the induced MDP, with the rule that decides in each state;
//! - `solved` adds its values, for following plays;
//! - `export`, `question` and `if_reached` turn it into something that another tool can check;
//! - `policy_table` is for members that follow no list: it tabulates an optimal policy of theirs;
//! - `equilibrium` and `profile_table` do the same jobs for the profile of an equilibrium query.

mod equilibrium;
mod export;
mod exported;
mod if_reached;
mod lists;
mod mdp;
mod multi;
mod policy_table;
mod profile;
mod profile_table;
mod question;
mod solved;

pub use equilibrium::{PlayedProfile, RowChances};
pub use export::export;
pub use exported::{ExportedMdp, ExportedMeasure, ExportedQuery, ExportedRewards};
pub use lists::{named_lists, observation_of, satisfying};
pub use mdp::InducedMdp;
pub use multi::subquery_as_query;
pub use policy_table::{ChoiceName, PolicyEntry, PolicyTable};
pub use profile::{StrategyProfile, objective_of};
pub use profile_table::{ProfileTable, Situation};
pub use solved::SolvedMdp;
