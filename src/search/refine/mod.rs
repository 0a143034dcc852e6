//! Abstraction refinement: solve a game that gives the searched members more freedom than they have, and take that
//! freedom away where the solution uses it.
//!
//! - `observations` refines over observation classes, and so speaks of lists of every size.
//! - `families` refines over the lists of one size. Its workers each make a `descent` through the `steps` that extend a
//!   list. `conflicts` finds, for one list that fails, a family of lists that fail for the same reason. `refuter`
//!   asks that of each objective, and `residuals` keeps what a prefix leaves of those.

mod conflicts;
mod descent;
mod families;
mod observations;
mod refuter;
mod residuals;
mod steps;

pub use families::FamilyRefinement;
pub use observations::ObservationRefinement;
