//! Natural equilibria: the best profile of lists from which no coalition gains by changing to other lists.
//!
//! The search is guided by counterexamples. It goes through the profiles by branch and bound on the sum of their
//! payoffs, and drops those that a kept deviation beats. For any other, a search for one objective looks for each
//! coalition's best response, which either proves the profile stable or is kept too.
//!
//! - `problem` has the coalitions, and `standing` their payoffs and best responses under given lists.
//! - `deviations` keeps those responses, and `judge` prunes by them.
//! - `run` lets the enumeration, or the refinement over observations, propose profiles to that judge.

mod deviations;
mod judge;
mod problem;
mod run;
mod standing;

pub use problem::{Party, StabilityProblem};
pub use run::StabilityOutcome;
