//! `nsg synth`: a property that says nothing of natural strategies gives a ladder of them, between two baselines.
//!
//! - `request` turns the property into a query whose members are searched for.
//! - `several` makes a conjunction, or an optimum under bounds, one such query with constraints.
//! - `starts` puts declared strategies in terms of the search's atoms.
//! - `steps` confirms what the search finds, and keeps the lists that no smaller ones match.
//! - `ladder` shares the time among the baselines, the search and the confirmations, and makes the answer.

mod ladder;
mod request;
mod several;
mod starts;
mod steps;

pub use ladder::synthesise;
pub use request::{SynthesisOptions, SynthesisRequest};
pub use several::conjunction_as_multi;
