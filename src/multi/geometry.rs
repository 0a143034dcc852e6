//! Convex sets that are closed downwards: from points to half-spaces and back, and two small linear programs.
//!
//! Both conversions are the double description method (Motzkin, Raiffa, Thompson, Thrall 1953). A corner on a new
//! facet counts as inside, as if the facet were moved out a little. Every corner thus lies on as many facets as there
//! are dimensions, and neighbours are known without any test on numbers.

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::number::{Interval, Scalar};
use crate::solve::simplex::{Field, maximise};

pub type Coordinates<T = f64> = SmallVec<[T; 4]>;

pub fn inner<T: Field>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (a, b)| sum + a.clone() * b.clone())
}

pub fn axis<T: Field>(dimensions: usize, index: usize) -> Coordinates<T> {
    (0..dimensions).map(|other| if other == index { T::ONE } else { T::ZERO }).collect()
}

#[derive(Clone)]
pub struct Corner<T> {
    pub at: Coordinates<T>,
    /// Whether it is a direction in which the polyhedron has no end.
    ray: bool,
    facets: SmallVec<[u32; 4]>,
    seen: bool,
}

pub struct Polyhedron<T> {
    corners: Vec<Corner<T>>,
    facets: u32,
}

impl<T: Field> Polyhedron<T> {
    /// Each corner lies on all facets but one.
    fn simplex(corners: impl Iterator<Item = (Coordinates<T>, bool)>, dimensions: usize) -> Self {
        let facets = dimensions as u32 + 1;
        let corner =
            |(own, (at, ray))| Corner { at, ray, facets: (0..facets).filter(|&f| f != own).collect(), seen: ray };
        Polyhedron { corners: (0..).zip(corners).map(corner).collect(), facets }
    }

    /// All that is at most `top`.
    pub fn below(top: &[T]) -> Self {
        let down = |index| (axis::<T>(top.len(), index).into_iter().map(|x| T::ZERO - x).collect(), true);
        Self::simplex((0..top.len()).map(down).chain([(top.iter().cloned().collect(), false)]), top.len())
    }

    /// The pairs of weights that sum to 1 and a height that `point` does not pass with those weights. Once other points
    /// are [covered](Self::cover), its corners are the facets of their hull.
    pub fn envelope(point: &[T]) -> Self {
        let count = point.len();
        let corner = |index: usize| (axis(count, index).into_iter().chain([point[index].clone()]).collect(), false);
        Self::simplex((0..count).map(corner).chain([(axis(count + 1, count), true)]), count)
    }

    pub fn cover(&mut self, point: &[T], budget: &Budget) -> Result<(), Stop> {
        let normal: Coordinates<T> = point.iter().cloned().chain([T::ZERO - T::ONE]).collect();
        self.cut(&normal, T::ZERO, budget)
    }

    /// Keeps the part with `normal · x <= offset`. No ray may point out of it.
    pub fn cut(&mut self, normal: &[T], offset: T, budget: &Budget) -> Result<(), Stop> {
        let excess = |corner: &Corner<T>| inner(normal, &corner.at) - if corner.ray { T::ZERO } else { offset.clone() };
        let noise = (0..6).fold(T::NOISE, |noise, _| noise.clone() + noise);
        let outside: Vec<_> = self.corners.extract_if(.., |corner| !corner.ray && excess(corner) > noise).collect();
        let mut fresh = Vec::new();
        for out in &outside {
            if self.corners.len() > 64 {
                budget.check()?;
            }
            let beyond = excess(out);
            for kept in &self.corners {
                let shared = || kept.facets.iter().copied().filter(|facet| out.facets.contains(facet));
                if shared().count() + 1 != kept.facets.len() {
                    continue;
                }
                let room = Some(T::ZERO - excess(kept)).filter(|room| *room > T::NOISE).unwrap_or(T::ZERO);
                let ray = kept.ray && room == T::ZERO;
                let at = if room == T::ZERO {
                    kept.at.clone()
                } else {
                    let share = beyond.clone() / if kept.ray { room } else { room + beyond.clone() };
                    let towards = |a: &T, b: &T| if kept.ray { b.clone() } else { b.clone() - a.clone() };
                    out.at.iter().zip(&kept.at).map(|(a, b)| a.clone() + share.clone() * towards(a, b)).collect()
                };
                fresh.push(Corner { at, ray, facets: shared().chain([self.facets]).collect(), seen: ray });
            }
        }
        self.corners.append(&mut fresh);
        self.facets += 1;
        Ok(())
    }

    pub fn vertices(&self) -> impl Iterator<Item = &Coordinates<T>> {
        self.corners.iter().filter(|corner| !corner.ray).map(|corner| &corner.at)
    }

    /// The oldest vertex that was not handed out before.
    pub fn next_vertex(&mut self) -> Option<Coordinates<T>> {
        let corner = self.corners.iter_mut().find(|corner| !corner.seen)?;
        corner.seen = true;
        Some(corner.at.clone())
    }
}

/// How far a mixture of points gets along a ray.
pub struct Projection<T> {
    pub distance: T,
    /// Of each point; the rest is the base's.
    pub shares: Vec<T>,
    /// Weights with which no point passes the mixture.
    pub weights: Vec<T>,
}

/// The greatest `distance` such that a mixture of `base` and `points` is at least `target + distance · direction`.
/// Where `direction` is 0, `base` must be at least `target`. `None` if it is not found, or not in time.
pub fn project<T: Field>(
    points: &[&[T]],
    base: &[T],
    target: &[T],
    direction: &[T],
    budget: &Budget,
) -> Option<Projection<T>> {
    let (count, dimensions) = (points.len(), base.len());
    let spare = |j: usize| base[j].clone() - target[j].clone();
    let reached = (0..dimensions).filter(|&j| direction[j] > T::ZERO).map(|j| spare(j) / direction[j].clone());
    let start = reached.reduce(|a, b| if b < a { b } else { a })?;
    let entry = |j: usize, i: usize| match (j < dimensions, i < count) {
        (true, true) => base[j].clone() - points[i][j].clone(),
        (true, false) => direction[j].clone(),
        (false, true) => T::ONE,
        (false, false) => T::ZERO,
    };
    let limit = |j: usize| {
        let limit = if j < dimensions { spare(j) - start.clone() * direction[j].clone() } else { T::ONE };
        if limit > T::ZERO { limit } else { T::ZERO }
    };
    let profit = |i: usize| if i == count { T::ONE } else { T::ZERO };
    let noise = (0..10).fold(T::NOISE, |noise, _| noise.clone() + noise);
    let [primal, dual] = maximise(dimensions + 1, count + 1, entry, limit, profit, noise, budget).ok()??;
    let distance = start + primal[count].clone();
    Some(Projection { distance, shares: primal[..count].to_vec(), weights: dual[..dimensions].to_vec() })
}

/// `normal · x <= offset`, with a normal that is nowhere negative.
#[derive(Clone)]
pub struct HalfSpace {
    pub normal: Coordinates,
    pub offset: f64,
}

/// A proven bound on `weights · x` for all `x` that are at most `top` and lie in `spaces`, and about where it is met.
///
/// Any multipliers whose normals sum to at most `weights` give a bound, so the floats of the linear program need not be
/// trusted (Neumaier, Shcherbina 2004).
pub fn support(top: &[f64], spaces: &[&HalfSpace], weights: &[f64], budget: &Budget) -> (f64, Coordinates) {
    let product = |a: f64, b: f64| Interval::point(a).times(&Interval::point(b));
    let at_top = |normal: &[f64]| normal.iter().zip(top).fold(Interval::ZERO, |sum, (&w, &x)| sum.plus(&product(w, x)));
    let usable = |space: &&&HalfSpace| space.normal.iter().zip(weights).all(|(&n, &w)| n == 0.0 || w > 0.0);
    let spaces: Vec<&HalfSpace> = spaces.iter().filter(usable).copied().collect();
    let depth = |k: usize| inner(&spaces[k].normal, top) - spaces[k].offset;
    let solution = maximise(top.len(), spaces.len(), |j, k| spaces[k].normal[j], |j| weights[j], depth, 1e-12, budget);
    let Ok(Some([multipliers, drop])) = solution else { return (at_top(weights).upper, top.into()) };
    let used = || spaces.iter().zip(&multipliers).filter(|&(_, &multiplier)| multiplier > 0.0);
    let mut shrink: f64 = 1.0;
    for (j, &weight) in weights.iter().enumerate() {
        let spent = used().fold(Interval::ZERO, |sum, (space, &m)| sum.plus(&product(m, space.normal[j]))).upper;
        if spent > weight {
            shrink = shrink.min((weight / spent).next_down().max(0.0));
        }
    }
    let gained = used().fold(Interval::ZERO, |sum, (space, &multiplier)| {
        sum.plus(&at_top(&space.normal).minus(&Interval::point(space.offset)).times(&Interval::point(multiplier)))
    });
    let bound = at_top(weights).minus(&product(gained.lower.max(0.0), shrink)).upper;
    (bound, top.iter().zip(drop).map(|(x, drop)| x - drop).collect())
}
