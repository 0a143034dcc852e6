//! Approximating a convex achievable set from both sides (Forejt, Kwiatkowska, Parker 2012).
//!
//! The under-approximation is the downward closure of the hull of some points, each of which has a strategy. The
//! over-approximation is an intersection of half-spaces.
//!
//! | file | its job |
//! | --- | --- |
//! | `point` | proves what a strategy guarantees |
//! | `approximation` | holds both, and refines them along a ray, for achievability and numerical queries |
//! | `gap` | measures how far apart the two are, facet by facet |
//! | `curve` | refines them until they are close everywhere, as a Pareto query needs |
//! | `refinement` | the two ways in which `curve` refines an `approximation`: with and without constraints |

mod approximation;
mod curve;
mod gap;
mod point;
mod refinement;

pub use approximation::{Approximation, RayBounds};
pub use curve::{CurveRefiner, ParetoCurve, ParetoVertex, trace};
pub use gap::{Facet, KnownBounds};
pub use refinement::{SliceRefiner, WeightedSumRefiner};
