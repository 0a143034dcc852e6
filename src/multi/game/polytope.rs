//! Downward-closed polytopes in plain floats, kept both as vertices and as facets.
//!
//! Every operation *rounds*: it leaves out the vertices that stick out by less than a given distance, since their
//! number would otherwise grow with each step of value iteration.

use crate::budget::{Budget, Stop};
use crate::multi::geometry::{Coordinates, HalfSpace, Polyhedron, inner};

/// No polytope gets more vertices than this.
pub const MAX_VERTICES: usize = 1000;

/// The downward closure of the convex hull of `vertices`.
#[derive(Clone)]
pub struct Polytope {
    pub vertices: Vec<Coordinates>,
    /// For each vertex, a weight vector for which it is optimal.
    pub optimal_for: Vec<Coordinates>,
    pub facets: Vec<HalfSpace>,
}

/// The first of `points` with the greatest weighted sum, and its position.
pub fn best_of<'a>(points: impl Iterator<Item = &'a Coordinates>, weights: &[f64]) -> (usize, &'a Coordinates) {
    let weighted = points.enumerate().map(|entry| (inner(entry.1, weights), entry));
    weighted.reduce(|a, b| if b.0 > a.0 { b } else { a }).expect("a point").1
}

impl Polytope {
    /// The downward closure of the zero vector.
    pub fn origin(dimensions: usize, budget: &Budget) -> Result<Self, Stop> {
        Polytope::inscribed(dimensions, 0.0, budget, |_| std::iter::repeat_n(0.0, dimensions).collect())
    }

    /// A polytope inside a convex set, and within `rounding` of it. `best` gives the set's optimal point for any
    /// weights. It is asked about the normal of each facet found so far, until none of them moves.
    pub fn inscribed(
        dimensions: usize,
        rounding: f64,
        budget: &Budget,
        best: impl Fn(&[f64]) -> Coordinates,
    ) -> Result<Self, Stop> {
        let even: Coordinates = std::iter::repeat_n(1.0, dimensions).collect();
        let (mut vertices, mut optimal_for) = (vec![best(&even)], vec![even]);
        let mut dual = Polyhedron::dual_of(&vertices[0]);
        while let Some(facet) = dual.next_vertex().filter(|_| vertices.len() < MAX_VERTICES) {
            let (weights, height) = (&facet[..dimensions], facet[dimensions]);
            // With all weights positive, a tie goes to a point that no other dominates.
            let tilted: Coordinates = weights.iter().map(|weight| weight + 1e-9).collect();
            let point = best(&tilted);
            // The optimum of a single objective is not rounded, since a threshold may ask for exactly that.
            let ignored = if weights.contains(&1.0) { 0.0 } else { rounding };
            if inner(weights, &point) > height + ignored + 1e-11 * (1.0 + height.abs()) {
                dual.add_to_hull(&point, budget)?;
                vertices.push(point);
                optimal_for.push(tilted);
            }
        }
        let mut facets: Vec<HalfSpace> = Vec::new();
        for facet in dual.vertices() {
            budget.tick(facets.len())?;
            let normal: Coordinates = facet[..dimensions].iter().map(|&w| if w < 1e-11 { 0.0 } else { w }).collect();
            if !facets.iter().any(|old| old.normal.iter().zip(&normal).all(|(a, b)| (a - b).abs() < 1e-11)) {
                facets.push(HalfSpace { normal, offset: facet[dimensions] });
            }
        }
        Ok(Polytope { vertices, optimal_for, facets })
    }

    pub fn intersection(all: &[&Polytope], rounding: f64, budget: &Budget) -> Result<Self, Stop> {
        let is_least = |own: &Polytope| all.iter().all(|other| std::ptr::eq(own, *other) || own.beyond(other) < 1e-12);
        if let Some(&least) = all.iter().find(|own| is_least(own)) {
            return Ok(least.clone());
        }
        let dimensions = all[0].dimensions();
        let coordinates = |j: usize| all.iter().flat_map(|own| &own.vertices).map(move |vertex| vertex[j]);
        let top: Coordinates = (0..dimensions).map(|j| coordinates(j).fold(f64::MIN, f64::max)).collect();
        let floor: Coordinates = (0..dimensions).map(|j| coordinates(j).fold(f64::MAX, f64::min)).collect();
        let mut common = Polyhedron::below(&top);
        all.iter().flat_map(|own| &own.facets).try_for_each(|facet| common.cut(&facet.normal, facet.offset, budget))?;
        // No true vertex lies below the floor in any coordinate, but nearly parallel facets can meet there in floats.
        let raised = |vertex: &Coordinates| vertex.iter().zip(&floor).map(|(x, floor)| x.max(*floor)).collect();
        let vertices: Vec<Coordinates> = common.vertices().map(raised).chain([floor.clone()]).collect();
        Polytope::inscribed(dimensions, rounding, budget, |weights| best_of(vertices.iter(), weights).1.clone())
    }

    pub fn dimensions(&self) -> usize {
        self.vertices[0].len()
    }

    /// How far this polytope must be lowered, in all coordinates at once, to lie inside `other`.
    pub fn beyond(&self, other: &Polytope) -> f64 {
        let excess =
            |facet: &HalfSpace| inner(best_of(self.vertices.iter(), &facet.normal).1, &facet.normal) - facet.offset;
        other.facets.iter().map(excess).fold(0.0, f64::max)
    }
}
