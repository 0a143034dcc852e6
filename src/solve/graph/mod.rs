//! What the graph of an arena tells without any number.
//!
//! - `components`: strongly connected components. `end_components`: maximal end components.
//! - `subarena`: a set of states with its predecessors, on which fixpoints are computed.
//! - `qualitative`: positive, almost-sure and limit-sure winning, which give the values 0, 1 and infinity.
//! - `attractor`: attractors, with a policy that makes progress.
//! - `parity`: almost-sure winning for parity conditions, with a winning policy.

mod attractor;
mod components;
mod end_components;
mod parity;
mod qualitative;
mod subarena;

pub use attractor::Attractor;
pub use components::{ComponentPositions, numbered_components, strongly_connected};
pub use end_components::{accepting_end_components, end_components};
pub use parity::{ParityGraph, RowLabel};
pub use qualitative::Winning;
pub use subarena::Subarena;
