//! Downward-closed convex sets: from vertices to half-spaces and back, and two small linear programs.
//!
//! Both conversions are the double description method (Motzkin, Raiffa, Thompson, Thrall 1953). A generator that lies
//! on a new facet counts as inside, as if the facet were moved out a little. So every generator lies on exactly as many
//! facets as there are dimensions, and two are adjacent just if they share all but one: no test on numbers is needed.

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::number::{Interval, Rational, Scalar};
use crate::solve::simplex::{Field, maximise};

pub type Coordinates<T = f64> = SmallVec<[T; 4]>;

/// The inner product.
pub fn inner<T: Field>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (a, b)| sum + a.clone() * b.clone())
}

/// The unit vector with a 1 at `index`.
pub fn axis<T: Field>(dimensions: usize, index: usize) -> Coordinates<T> {
    (0..dimensions).map(|other| if other == index { T::ONE } else { T::ZERO }).collect()
}

/// A vertex or an extreme ray of a polyhedron.
#[derive(Clone)]
struct Generator<T> {
    at: Coordinates<T>,
    /// Whether `at` is a direction in which the polyhedron is unbounded, rather than a point.
    is_ray: bool,
    /// The numbers of the facets that it lies on.
    facets: SmallVec<[u32; 4]>,
    /// Whether [`Polyhedron::next_vertex`] is to skip it.
    is_visited: bool,
}

pub struct Polyhedron<T> {
    generators: Vec<Generator<T>>,
    facet_count: u32,
}

impl<T: Field> Polyhedron<T> {
    /// The polyhedron of `dimensions + 1` generators, each with whether it is a ray. Each lies on all facets but one.
    fn simplex(generators: impl Iterator<Item = (Coordinates<T>, bool)>, dimensions: usize) -> Self {
        let facet_count = dimensions as u32 + 1;
        let generator = |(opposite, (at, is_ray))| {
            let facets = (0..facet_count).filter(|&facet| facet != opposite).collect();
            Generator { at, is_ray, facets, is_visited: is_ray }
        };
        Polyhedron { generators: (0..).zip(generators).map(generator).collect(), facet_count }
    }

    /// The downward closure of the point `top`.
    pub fn below(top: &[T]) -> Self {
        let down = |index| (axis::<T>(top.len(), index).into_iter().map(|x| T::ZERO - x).collect(), true);
        Self::simplex((0..top.len()).map(down).chain([(top.iter().cloned().collect(), false)]), top.len())
    }

    /// The dual of the downward closure of `point`: all `(weights, height)` with weights that sum to 1 and
    /// `weights · point <= height`. Its vertices are the facets of the closure, also after [`Self::add_to_hull`].
    pub fn dual_of(point: &[T]) -> Self {
        let count = point.len();
        let vertex = |index: usize| (axis(count, index).into_iter().chain([point[index].clone()]).collect(), false);
        Self::simplex((0..count).map(vertex).chain([(axis(count + 1, count), true)]), count)
    }

    /// Adds `point` to the convex hull of which this polyhedron is the [dual](Self::dual_of).
    pub fn add_to_hull(&mut self, point: &[T], budget: &Budget) -> Result<(), Stop> {
        let normal: Coordinates<T> = point.iter().cloned().chain([T::ZERO - T::ONE]).collect();
        self.cut(&normal, T::ZERO, budget)
    }

    /// Intersects the polyhedron with `normal · x <= offset`. No ray may point out of that half-space.
    pub fn cut(&mut self, normal: &[T], offset: T, budget: &Budget) -> Result<(), Stop> {
        let excess = |own: &Generator<T>| inner(normal, &own.at) - if own.is_ray { T::ZERO } else { offset.clone() };
        let noise = (0..6).fold(T::NOISE, |noise, _| noise.clone() + noise);
        let outside: Vec<_> = self.generators.extract_if(.., |own| !own.is_ray && excess(own) > noise).collect();
        // Each edge from a vertex that is cut off to a generator that is kept gives a generator on the new facet.
        let mut fresh = Vec::new();
        for out in &outside {
            if self.generators.len() > 64 {
                budget.check()?;
            }
            let beyond = excess(out);
            for kept in &self.generators {
                let shared = || kept.facets.iter().copied().filter(|facet| out.facets.contains(facet));
                if shared().count() + 1 != kept.facets.len() {
                    continue;
                }
                let slack = Some(T::ZERO - excess(kept)).filter(|slack| *slack > T::NOISE).unwrap_or(T::ZERO);
                let is_ray = kept.is_ray && slack == T::ZERO;
                let at = if slack == T::ZERO {
                    kept.at.clone()
                } else {
                    let share = beyond.clone() / if kept.is_ray { slack } else { slack + beyond.clone() };
                    let towards = |a: &T, b: &T| if kept.is_ray { b.clone() } else { b.clone() - a.clone() };
                    out.at.iter().zip(&kept.at).map(|(a, b)| a.clone() + share.clone() * towards(a, b)).collect()
                };
                let facets = shared().chain([self.facet_count]).collect();
                fresh.push(Generator { at, is_ray, facets, is_visited: is_ray });
            }
        }
        self.generators.append(&mut fresh);
        self.facet_count += 1;
        Ok(())
    }

    pub fn vertices(&self) -> impl Iterator<Item = &Coordinates<T>> {
        self.generators.iter().filter(|generator| !generator.is_ray).map(|generator| &generator.at)
    }

    /// The oldest vertex that this method has not returned before.
    pub fn next_vertex(&mut self) -> Option<Coordinates<T>> {
        let generator = self.generators.iter_mut().find(|generator| !generator.is_visited)?;
        generator.is_visited = true;
        Some(generator.at.clone())
    }
}

/// Where a ray leaves the downward closure of the convex hull of some points.
pub struct RayExit<T> {
    pub distance: T,
    /// The coefficient of each point in the convex combination that gets there. The base has the remainder.
    pub shares: Vec<T>,
    /// The normal of a hyperplane that supports the hull there: no point has a greater weighted sum.
    pub weights: Vec<T>,
}

/// The greatest `distance` such that a convex combination of `base` and `points` is at least
/// `target + distance · direction`, by a linear program. In the coordinates where `direction` is 0, `base` must be at
/// least `target`. It is `None` if the simplex method fails or the budget runs out.
pub fn shoot_ray<T: Field>(
    points: &[&[T]],
    base: &[T],
    target: &[T],
    direction: &[T],
    budget: &Budget,
) -> Option<RayExit<T>> {
    let (count, dimensions) = (points.len(), base.len());
    let slack = |j: usize| base[j].clone() - target[j].clone();
    // The base alone gets as far as `start`. Measuring from there makes 0 a feasible solution.
    let reached = (0..dimensions).filter(|&j| direction[j] > T::ZERO).map(|j| slack(j) / direction[j].clone());
    let start = reached.reduce(|a, b| if b < a { b } else { a })?;
    // The variables are the shares and then the distance. The last constraint keeps the sum of the shares at most 1.
    let entry = |j: usize, i: usize| match (j < dimensions, i < count) {
        (true, true) => base[j].clone() - points[i][j].clone(),
        (true, false) => direction[j].clone(),
        (false, true) => T::ONE,
        (false, false) => T::ZERO,
    };
    let limit = |j: usize| {
        let limit = if j < dimensions { slack(j) - start.clone() * direction[j].clone() } else { T::ONE };
        if limit > T::ZERO { limit } else { T::ZERO }
    };
    let profit = |i: usize| if i == count { T::ONE } else { T::ZERO };
    let noise = (0..10).fold(T::NOISE, |noise, _| noise.clone() + noise);
    let [primal, dual] = maximise(dimensions + 1, count + 1, entry, limit, profit, noise, budget).ok()??;
    let distance = start + primal[count].clone();
    Some(RayExit { distance, shares: primal[..count].to_vec(), weights: dual[..dimensions].to_vec() })
}

/// An exact half-space that contains the achievable set: no achievable vector has a weighted sum above `bound`.
pub struct Cut {
    pub weights: Vec<Rational>,
    pub bound: Rational,
}

/// The half-space `normal · x <= offset` in floats. No coordinate of the normal is negative.
#[derive(Clone)]
pub struct HalfSpace {
    pub normal: Coordinates,
    pub offset: f64,
}

/// The support function: a proven upper bound on `weights · x` for all `x` that are at most `top` and lie in `spaces`,
/// and a point at which the bound is nearly attained.
///
/// By weak duality, any multipliers under which the normals sum to at most `weights` give a bound. So the floats of the
/// linear program need not be trusted: its multipliers are shrunk until that provably holds (Neumaier, Shcherbina
/// 2004).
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
