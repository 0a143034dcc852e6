//! The gap between an under-approximation by points and an over-approximation by half-spaces.
//!
//! The gap is widest in the direction of some facet of the points' hull, so it is measured facet by facet. The facets
//! are exact, and the over-approximation is rounded outwards, so each gap is a proven upper bound.

use rustc_hash::FxHashSet;

use crate::budget::{Budget, Stop};
use crate::multi::geometry::{Coordinates, Cut, HalfSpace, Polyhedron, inner, shoot_ray, support};
use crate::multi::limits::TOO_UNEQUAL;
use crate::multi::problem::dot;
use crate::number::{Interval, Rational, from_float, to_float};

/// A facet of the under-approximation.
pub struct Facet {
    /// Its normal, for values as they are rather than in units.
    pub weights: Vec<Rational>,
    /// How far the over-approximation extends beyond it, in units.
    pub gap: f64,
    /// The point of the over-approximation that is furthest beyond it, in units.
    pub peak: Coordinates,
}

/// Both approximations, in oriented values.
pub struct KnownBounds<'a> {
    pub points: Vec<&'a [Rational]>,
    /// The first cuts bound the single objectives, in order.
    pub cuts: &'a [Cut],
    /// For each objective, the value that counts as a distance of 1.
    pub units: &'a [Rational],
}

impl KnownBounds<'_> {
    fn in_units(&self, index: usize) -> Vec<Rational> {
        self.points[index].iter().zip(self.units).map(|(x, unit)| x / unit).collect()
    }

    /// The indices of a few points whose hull is within about `slack` of the hull of all. A `slack` of 0 is exact.
    pub fn essential_points(&self, slack: f64, budget: &Budget) -> Result<Vec<usize>, Stop> {
        let mut kept: Vec<usize> = (0..self.points.len()).collect();
        let near: Vec<Vec<f64>> = kept.iter().map(|&at| self.in_units(at).iter().map(to_float).collect()).collect();
        let mut order = kept.clone();
        order.sort_by(|&a, &b| near[a].iter().sum::<f64>().total_cmp(&near[b].iter().sum()));
        // The points that were dropped although they stuck out a little. Later drops must not uncover them.
        let mut barely_covered = Vec::new();
        for candidate in order {
            budget.check()?;
            let others = || kept.iter().copied().filter(|&index| index != candidate);
            let others_cover = |index: usize, slack: f64| {
                if slack == 0.0 {
                    let points: Vec<&[Rational]> = others().map(|other| self.points[other]).collect();
                    let exit = points
                        .first()
                        .and_then(|base| shoot_ray(&points, base, self.points[index], self.units, budget));
                    return exit.is_some_and(|exit| exit.distance >= Rational::ZERO);
                }
                let points: Vec<&[f64]> = others().map(|other| &near[other][..]).collect();
                let ones = vec![1.0; self.units.len()];
                let exit = points.first().and_then(|base| shoot_ray(&points, base, &near[index], &ones, budget));
                exit.is_some_and(|exit| exit.distance >= -slack)
            };
            if !others_cover(candidate, slack) {
                continue;
            }
            let sticks_out = !others_cover(candidate, slack / 1024.0);
            if !sticks_out || barely_covered.iter().all(|&index| others_cover(index, slack)) {
                barely_covered.extend(sticks_out.then_some(candidate));
                kept.retain(|&index| index != candidate);
            }
        }
        Ok(kept)
    }

    /// `cut` in units and in floats. It contains every point of `cut` that is at most `top`.
    fn rounded_outwards(&self, cut: &Cut, top: &[Rational]) -> HalfSpace {
        let exact: Vec<Rational> = cut.weights.iter().zip(self.units).map(|(w, unit)| w * unit).collect();
        let sum = exact.iter().fold(Rational::ZERO, |sum, w| sum + w);
        // The cut says that `normal · (top - x) >= depth`. No `top - x` is negative, so a larger normal keeps that
        // true.
        let normal: Coordinates = exact.iter().map(|w| Interval::around(&(w / &sum)).upper).collect();
        let depth = (dot(&exact, top) - &cut.bound) / sum;
        let offset = dot(&normal.iter().map(|&w| from_float(w)).collect::<Vec<_>>(), top) - depth;
        HalfSpace { normal, offset: Interval::around(&offset).upper }
    }

    /// The facets of the hull of the points with the indices `kept`, the one with the widest gap first.
    pub fn facets(&self, kept: &[usize], budget: &Budget) -> Result<Vec<Facet>, Stop> {
        let Some((&first, others)) = kept.split_first() else { return Ok(Vec::new()) };
        let count = self.units.len();
        let mut dual = Polyhedron::dual_of(&self.in_units(first));
        others.iter().try_for_each(|&index| dual.add_to_hull(&self.in_units(index), budget))?;
        let top: Coordinates =
            (0..count).map(|j| Interval::around(&(&self.cuts[j].bound / &self.units[j])).upper).collect();
        let in_range = |x: f64| x.abs() < 1e100;
        let coordinates = kept.iter().flat_map(|&index| self.in_units(index));
        if !top.iter().copied().chain(coordinates.map(|x| to_float(&x))).all(in_range) {
            return Err(Stop::Limit(TOO_UNEQUAL.into()));
        }
        let exact_top: Vec<Rational> = top.iter().map(|&x| from_float(x)).collect();
        let rounded = self.cuts.iter().map(|cut| self.rounded_outwards(cut, &exact_top));
        let spaces: Vec<HalfSpace> = rounded.filter(|space| in_range(space.offset)).collect();
        let spaces: Vec<&HalfSpace> = spaces.iter().collect();
        let facet = |dual_vertex: &Coordinates<Rational>| {
            let (normal, height) = (&dual_vertex[..count], &dual_vertex[count]);
            let weights: Vec<Rational> = normal.iter().zip(self.units).map(|(w, unit)| w / unit).collect();
            let near: Coordinates = normal.iter().map(|w| Interval::around(w).lower.max(0.0)).collect();
            let bound = support(&top, &spaces, &near, budget).0;
            // A weight of 0 would leave that coordinate of the peak undetermined.
            let peak = support(&top, &spaces, &near.iter().map(|w| w + 1e-7).collect::<Vec<_>>(), budget).1;
            let rounding = 4.0 * f64::EPSILON * (1.0 + inner(&top, &top).sqrt() + bound.abs());
            // A cut with the very same weights gives the gap without rounding errors, and so can show that it is 0.
            let direct =
                self.cuts.iter().filter(|cut| cut.weights == weights).map(|cut| to_float(&(&cut.bound - height)));
            Facet { gap: direct.fold(bound - to_float(height) + rounding, f64::min).max(0.0), weights, peak }
        };
        let distinct: FxHashSet<_> = dual.vertices().collect();
        let mut facets: Vec<Facet> =
            distinct.into_iter().map(|vertex| budget.check().map(|()| facet(vertex))).collect::<Result<_, _>>()?;
        facets.sort_by(|a, b| b.gap.total_cmp(&a.gap).then_with(|| a.weights.cmp(&b.weights)));
        Ok(facets)
    }
}
