//! What checking a property gives: typed data, which reports, the library and explanations read.

mod digits;
mod equilibrium;
mod facts;
mod number;
mod pareto;
mod plan;
mod play;
mod result;
mod strategy;
mod synthesis;

pub use equilibrium::CoalitionPayoff;
pub use facts::{DeclaredUse, FrontPoint, Gap, Observations, WitnessStart, WorstCase};
pub use number::Number;
pub use pareto::{Axis, ParetoPoint, ParetoSet};
pub use plan::{Plan, PlanMove, PlanNode};
pub use play::{Play, PlayerMode, PlayerMove, Step};
pub use result::{Answer, AnsweredQuery, Details, Explainable, OperatorDetails, SubsystemAnswer, Verdict};
pub use strategy::{FOUND_PREFIX, NamedStrategy, REPLY_PREFIX, Vocabulary, spelled_distribution};
pub use synthesis::{BeliefOptimum, ConstraintValues, Synthesis};
