//! Abstraction refinement: solve a game that gives the searched members more freedom than they have, and take that
//! freedom away where the solution uses it.
//!
//! - `observations` refines over observation classes, and so speaks of lists of every size.

mod observations;

pub use observations::ObservationRefinement;
