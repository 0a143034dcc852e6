//! Model checking: a property and a state space give an [`Answer`].
//!
//! From the bottom up:
//!
//! - `answer`: what a check gives, as typed data that any report can be written from;
//! - `coalition`: the members of a coalition sorted by how they play, and what each observes;
//! - `cases`: the worst of the starts, points and replies that one profile of lists must all serve;
//! - `operator`: one `P`, `R`, `S` or multi-objective operator, as a function from evaluated operands to its answer;
//! - `formula`: the recursion over a state formula, which evaluates those operands and collects the answers;
//! - `property` and `compose`: a whole property, on the whole model or on its subsystems;
//! - `robust`: one operator at all points of a sweep;
//! - `synthesis`: a ladder of small strategies for a property that asks for none, as `nsg synth` gives it;
//! - `certify`: a property as claims for `certificate`, and the certificates that prove them;
//! - `induced`: the MDP that a coalition's lists leave, for explanations, simulations and exports.
//!
//! Running out of time is no error here. It leaves states undecided, and those spoil only what depends on them.

mod answer;
mod cases;
mod certify;
mod coalition;
mod compose;
mod context;
mod formula;
mod induced;
mod job;
mod operator;
mod property;
mod robust;
mod synthesis;
mod truth;

pub use answer::*;
pub use cases::worst_guarantee;
pub use certify::{bounds_of, certificate_for};
pub use coalition::{Observation, ResolvedCoalition};
pub use context::{Context, Job, PointProperty, Settings};
pub use induced::{
    ChoiceName, ExportedMdp, ExportedMeasure, ExportedQuery, ExportedRewards, InducedMdp, PlayedProfile, PolicyEntry,
    PolicyTable, ProfileTable, RowChances, Situation, SolvedMdp, StrategyProfile, export, named_lists, objective_of,
    observation_of, satisfying, subquery_as_query,
};
pub use job::check;
pub use operator::{side_and_threshold, with_look_alikes};
pub use robust::check_robust;
pub use synthesis::{SynthesisOptions, SynthesisRequest, conjunction_as_multi, synthesise};
