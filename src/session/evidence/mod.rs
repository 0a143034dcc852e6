//! Evidence: a folder with which somebody else can check the guarantees, without trusting the solver.
//!
//! - `claims` states each guarantee as a threshold for declared strategies.
//! - `manifest` names and hashes the files.
//! - `bounds` builds the game, and goes through the bounds that the claims consist of.
//! - `collect` makes the files, for `--evidence`. `verify` checks them, for `nsg verify`.

mod bounds;
mod claims;
mod collect;
mod manifest;
mod verify;

pub use claims::claim_of;
pub use collect::{EvidenceFiles, admit_evidence};
pub use verify::{ClaimReport, ClaimStatus};
