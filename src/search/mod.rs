//! Finding natural strategies: a witness, or the proof that there is none. `docs/search.md` tells how the parts fit.
//!
//! Each part uses only those before it:
//! - `tuning` holds the schedule and the pruners' switches.
//! - `circuit` is a game with unknown probabilities, in floats.
//! - `problem` holds the lists that are searched, the games that they leave, and the incumbents.
//! - `symmetry` turns members who follow one list into one member.
//! - `tables` holds lists of every size as tables, and families of those.
//! - `prune` rules lists out without solving them.
//! - `judge` is the one interface through which a search sees its question.
//! - `enumerate` is the complete search, `local` fits lists to the optimal policy, `improve` improves them by their own
//!   values, `parametric` finds the probabilities of coins, and `tidy` shortens a witness. `refine` refutes whole
//!   families of tables or of lists. Each takes any judge.
//! - `judges` implements the interface, for one objective and for several.
//! - `turns`, `provers`, `local_searches` and `portfolio` let the searches for one objective take turns. `queries`
//!   answers the checker's questions with them, and `ladder` gives the best lists of each size. All of them take
//!   constraints on further objectives. `tradeoff` serves the other queries with several objectives.
//!   `counterexamples` repeats a search until its lists serve every case.
//! - `stability` finds natural equilibria, with a judge of its own.

mod circuit;
mod counterexamples;
mod enumerate;
mod findings;
mod improve;
mod judge;
mod judges;
mod ladder;
mod local;
mod local_searches;
mod parametric;
mod portfolio;
mod problem;
mod provers;
mod prune;
mod queries;
mod refine;
mod stability;
mod symmetry;
mod tables;
#[cfg(test)]
mod tests;
mod tidy;
mod tradeoff;
mod tuning;
mod turns;

pub use ladder::{Guidance, Ladder};
pub use problem::{
    Accuracy, Aim, FeasibleLists, JointRefutation, MemberSpec, ObjectiveConstraint, SearchProblem, SearchedMember,
    Sizes, StrategyKind, TradeOffProblem, Verifier, Witness, total_size, with_modes_of,
};
pub use queries::SearchOutcome;
pub use stability::{Party, StabilityOutcome, StabilityProblem};
pub use tradeoff::{TradeOffOutcome, is_unachievable};
