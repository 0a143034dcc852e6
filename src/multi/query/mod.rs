//! The queries, each of which picks the method that fits its objectives and its game.
//!
//! Constraints come as clauses of predicates, in conjunctive normal form. The criteria whose values are asked for are
//! called *free*. As in PRISM and Storm, a query with no free criterion is an achievability query, one with one is a
//! numerical query, and one with more is a Pareto query.
//!
//! | file | its job |
//! | --- | --- |
//! | `conjunctive` | achievability of a conjunction, on which all the others are built |
//! | `disjunctive` | reduces clauses with several predicates to conjunctions, by searching for weights |
//! | `achievability` | achievability of any clauses, and whether they hold when the coalition has no choice |
//! | `bisection` | the best thresholds by achievability queries alone, where the achievable set need not be convex |
//! | `numerical` | numerical queries |
//! | `long_run` | the convex Pareto curve of mean payoffs, or of ratios with one denominator |
//! | `pareto` | Pareto queries |
//! | `evaluate` | what given lists of rules guarantee |

mod achievability;
mod bisection;
mod conjunctive;
mod disjunctive;
mod evaluate;
mod long_run;
mod numerical;
mod pareto;

pub use achievability::achievability;
pub use conjunctive::Achievability;
pub use evaluate::MultiQuery;
pub use numerical::optimum;
pub use pareto::pareto;
