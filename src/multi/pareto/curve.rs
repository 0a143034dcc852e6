//! Approximating a convex Pareto curve to a given tolerance.
//!
//! Each facet of the under-approximation is compared with the over-approximation, and where the two are apart, one of
//! them is refined (Forejt, Kwiatkowska, Parker 2012).

use super::gap::{Facet, KnownBounds};
use crate::budget::{Budget, Stop};
use crate::multi::controller::WitnessStrategy;
use crate::number::Rational;

const MAX_ROUNDS: usize = 200;

pub struct ParetoVertex {
    /// A value of each free criterion that is guaranteed together with the others.
    pub at: Vec<Rational>,
    pub witness: Option<WitnessStrategy>,
}

pub struct ParetoCurve {
    pub vertices: Vec<ParetoVertex>,
    /// Whether the convex hull of the vertices is achievable, rather than only each vertex by itself.
    pub convex: bool,
    /// No achievable vector exceeds the curve by more than this in all criteria, relative to the size of each.
    pub gap: f64,
    /// Why the gap is wider than was asked, if it is.
    pub stop: Option<Stop>,
}

/// A way of finding more points in a convex achievable set, and more half-spaces around it.
pub trait CurveRefiner {
    fn known(&self) -> KnownBounds<'_>;

    /// The strategy for the known point with this index.
    fn witness(&self, index: usize) -> Option<WitnessStrategy>;

    /// Works on the `open` facets, whose gaps are wider than `tolerance`, widest first. An error ends the refinement.
    fn refine(&mut self, open: &[Facet], tolerance: f64) -> Result<(), Stop>;
}

/// Refines until the gap is at most `tolerance(n)` for a curve with `n` vertices. If it has to stop earlier, it returns
/// the curve found so far, with the reason. The vertices are in oriented values.
pub fn trace(refiner: &mut dyn CurveRefiner, tolerance: impl Fn(usize) -> f64, budget: &Budget) -> ParetoCurve {
    let mut curve = ParetoCurve { vertices: Vec::new(), convex: true, gap: f64::INFINITY, stop: None };
    let mut wanted = tolerance(0);
    // What was found just before a timeout is still measured, so that it can be reported.
    let grace = &budget.with_grace();
    for round in 0.. {
        let known = refiner.known();
        let measured =
            known.essential_points(wanted / 2.0, grace).and_then(|kept| Ok((known.facets(&kept, grace)?, kept)));
        let (mut facets, kept) = match measured {
            Ok(measured) => measured,
            Err(stop) => return ParetoCurve { stop: Some(stop), ..curve },
        };
        let vertex =
            |&index: &usize| ParetoVertex { at: known.points[index].to_vec(), witness: refiner.witness(index) };
        curve.vertices = kept.iter().map(vertex).collect();
        curve.gap = facets.first().map_or(f64::INFINITY, |widest| widest.gap);
        wanted = wanted.max(tolerance(kept.len()));
        if curve.gap <= wanted || curve.stop.is_some() {
            curve.stop.take_if(|_| curve.gap <= wanted);
            return curve;
        }
        facets.retain(|facet| facet.gap > wanted);
        let out_of_rounds =
            (round == MAX_ROUNDS).then(|| Stop::Limit(format!("the set was not traced in {MAX_ROUNDS} rounds")));
        curve.stop = budget.check().and_then(|()| refiner.refine(&facets, wanted)).err().or(out_of_rounds);
    }
    unreachable!("the rounds are limited")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::multi::geometry::Cut;
    use crate::multi::tests::assert_limit;

    /// It has one point and one cut, and never finds more.
    struct Idle(Vec<Rational>, Vec<Cut>);

    impl CurveRefiner for Idle {
        fn known(&self) -> KnownBounds<'_> {
            KnownBounds { points: vec![&self.0], cuts: &self.1, units: &self.1[0].weights }
        }

        fn witness(&self, _: usize) -> Option<WitnessStrategy> {
            None
        }

        fn refine(&mut self, _: &[Facet], _: f64) -> Result<(), Stop> {
            Ok(())
        }
    }

    #[test]
    fn tracing_a_curve_has_an_end() {
        let mut idle = Idle(vec![Rational::ZERO], vec![Cut { weights: vec![Rational::ONE], bound: Rational::ONE }]);
        assert_limit(trace(&mut idle, |_| 1e-3, &Budget::default()).stop, "200 rounds");
    }
}
