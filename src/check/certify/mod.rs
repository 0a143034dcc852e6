//! Between properties and `certificate`.
//!
//! - `claims` turns a property into claims about a game. `nsg verify` trusts it, so it solves nothing.
//! - `prover` has the solver find a certificate for a claim. Nothing trusts it.

mod claims;
mod prover;

pub use claims::bounds_of;
pub use prover::certificate_for;
