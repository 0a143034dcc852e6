//! What every search works on. Nothing here searches.
//!
//! The space of lists:
//! - `terms` edits conditions and regular expressions, and `pool` lists them by size, one for each meaning.
//! - `member` is a coalition member whose list is searched for, with its classes and its action distributions.
//! - `space` bounds the sizes, and `profile` holds one list for each member, with its meaning.
//!
//! The games that lists leave:
//! - `restricted` is the game under complete or partial lists.
//! - `parametric` is the game under lists whose coins have unknown probabilities.
//! - `relaxation` is the game with the members unrestricted, and `costs` sums its regrets by class and action.
//!
//! What is asked, and the best answer so far:
//! - `score` signs values so that more is better.
//! - `objective` is the problem for one objective, perhaps under a `constraint` on others, and `incumbent` holds its
//!   best lists.
//! - `pareto` is the problem for several objectives, with its undominated lists.

mod constraint;
mod costs;
mod incumbent;
mod member;
mod objective;
mod parametric;
mod pareto;
mod pool;
mod profile;
mod records;
mod relaxation;
mod restricted;
mod score;
mod space;
mod terms;

pub use constraint::{JointRefutation, ObjectiveConstraint};
pub use costs::CostTable;
pub use incumbent::{AssessedLists, Incumbent};
pub use member::{DistributionId, MemberSpec, SearchedMember, SearchedPlayer, StrategyKind, class_ids, with_modes_of};
pub use objective::{Accuracy, Aim, SearchProblem, Verifier, Witness, may_meet};
pub use parametric::{CoinId, ParameterBox, ParametricMdp, ParametricProfile};
pub use pareto::{FeasibleLists, ParetoIncumbent, TradeOffProblem};
pub use pool::{GuardsOfSize, fingerprint};
pub use profile::{ListMeaning, ListProfile, total_size};
pub use records::{Record, Records, is_tie, with_rounding_error};
pub use relaxation::Relaxation;
pub use restricted::RestrictedGame;
pub use score::{UpperScores, lower_score, upper_score};
pub use space::{SearchSpace, Sizes};
pub use terms::{BinaryOperator, Term, merged_guards, simpler_guards};
