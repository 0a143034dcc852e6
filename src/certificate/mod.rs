//! The checker behind `nsg verify`. It takes a claim about a game and a certificate, and looks at each transition once
//! for each vector, in rationals. It neither searches nor iterates, and imports only `number` and `game`.
//!
//! The certificates are those of Chatterjee, Quatmann, Schäffeler, Weininger, Winkler and Zilken ("Fixed Point
//! Certificates for Reachability and Expected Rewards in MDPs", TACAS 2025), for games and for intervals.
//! `docs/soundness.md` has the argument.
//!
//! - `claim` says what is to be proved, and `format` reads and writes the file.
//! - `checker` has the conditions, and `mean` the one sum that they need.

mod checker;
mod claim;
mod format;
mod mean;

pub use claim::{Claim, Layer, Rejection, Terminals};
pub use format::{CertificateWriter, WrittenValue};
