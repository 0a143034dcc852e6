//! One operator, whose operands are already evaluated. Each is a function that picks an engine and returns an
//! [`OperatorAnswer`].
//!
//! - `query`: `P`, `R` and `S` with one objective. Declared members are fixed first. What is left is solved as a game
//!   (`unrestricted`) or searched (`natural`), and each witness of a search is checked again (`witness`). On a
//!   pomdp, a player without a list gets the value of its `beliefs`. With several starts or replies to serve, a value is
//!   that of the `worst_case`. A search may have `constraints` on further objectives.
//! - `sure`: what `A` adds to that, after a coalition.
//! - `multi`: several objectives. `equilibrium`: several coalitions, each with its own.

mod answer;
mod beliefs;
mod constraints;
pub mod equilibrium;
pub mod multi;
mod natural;
mod objective;
mod path_formula;
mod query;
mod sure;
mod task;
mod unrestricted;
mod witness;
mod worst_case;

pub use answer::{OperatorAnswer, witness_start};
pub use beliefs::{belief_optimum, is_about_beliefs};
pub use natural::unrestricted_bounds;
pub use objective::{discount, objective};
pub use path_formula::PathFormula;
pub use query::{describe, objective_for, query, side_and_threshold, unanswered, widen, with_harder_threshold};
pub use sure::{counterexample, drop_numbers, worst_path};
pub use task::{QueryValues, Task};
pub use witness::{Confirmed, confirmed, serves};
pub use worst_case::{solve_worst_case, with_look_alikes};
