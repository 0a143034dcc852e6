//! The vertices of a best-response polyhedron: of the mixtures of one coalition, each with a payoff that no reply of the
//! other exceeds. They come by the double description method (Motzkin et al. 1953; Fukuda and Prodon 1996), which cuts
//! a cone by one reply after another, and needs no general position.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::selection::sum;
use crate::budget::{Budget, Stop};
use crate::solve::simplex::{Field, Vector};

pub struct Vertex<T> {
    /// The actions with a positive probability.
    pub support: SmallVec<[(usize, T); 4]>,
    /// The best replies.
    pub replies: SmallVec<[usize; 4]>,
}

/// An extreme ray of the cone. The one that points straight up has no weight on any action.
struct Ray<T> {
    weights: Vector<T>,
    payoff: T,
    /// The actions without weight, and after all actions the replies that attain the payoff.
    tight: FixedBitSet,
}

/// The vertices for so many `actions` and `replies`, where a reply to an action has `earned` a payoff.
pub fn vertices<T: Field>(
    (actions, replies): (usize, usize),
    earned: impl Fn(usize, usize) -> T,
    noise: &T,
    budget: &Budget,
) -> Result<Vec<Vertex<T>>, Stop> {
    // Payoffs are stretched to lie from 0 to 1, so that the noise means the same in every game.
    let all = || (0..actions * replies).map(|index| earned(index / replies, index % replies));
    let least = all().reduce(|a, b| if b < a { b } else { a }).expect("some payoff");
    let range = all().fold(least.clone(), |a, b| if b > a { b } else { a }) - least.clone();
    let range = if range > T::ZERO { range } else { T::ONE };
    let earned = |action, reply| (earned(action, reply) - least.clone()) / range.clone();
    let axis = |axis: usize| {
        let mut tight = FixedBitSet::with_capacity(actions + replies);
        tight.extend((0..=actions).filter(|&other| other != axis));
        let weights = (0..actions).map(|action| if action == axis { T::ONE } else { T::ZERO }).collect();
        Ray { weights, payoff: if axis < actions { earned(axis, 0) } else { T::ONE }, tight }
    };
    let mut rays = Vec::from_iter((0..=actions).map(axis));
    for reply in 1..replies {
        rays = cut(rays, &Vec::from_iter((0..actions).map(|action| earned(action, reply))), reply, noise, budget)?;
    }
    let vertex = |Ray { weights, tight, .. }: Ray<T>| Vertex {
        support: weights.into_iter().enumerate().filter(|(action, _)| !tight[*action]).collect(),
        replies: (0..replies).filter(|reply| tight[actions + reply]).collect(),
    };
    Ok(rays.into_iter().map(vertex).filter(|vertex| !vertex.support.is_empty()).collect())
}

/// The extreme rays that are left of `rays` if the payoff must be at least what `reply` has `earned`.
fn cut<T: Field>(
    rays: Vec<Ray<T>>,
    earned: &[T],
    reply: usize,
    noise: &T,
    budget: &Budget,
) -> Result<Vec<Ray<T>>, Stop> {
    let paid = |ray: &Ray<T>| sum(ray.weights.iter().zip(earned).map(|(p, own)| p.clone() * own.clone()));
    let slacks = Vec::from_iter(rays.iter().map(|ray| ray.payoff.clone() - paid(ray)));
    let (is_inside, is_outside) = (|slack: &T| slack > noise, |slack: &T| slack.clone() + noise.clone() < T::ZERO);
    let (label, mut fresh) = (earned.len() + reply, Vec::new());
    for (outside, below) in rays.iter().zip(&slacks).filter(|(_, slack)| is_outside(slack)) {
        budget.check()?;
        budget.hold(2 * (rays.len() + fresh.len()) * (200 + size_of_val(earned)), "the equilibria of one state")?;
        for (inside, above) in rays.iter().zip(&slacks).filter(|(_, slack)| is_inside(slack)) {
            // Two rays span an edge if no third is tight wherever both are.
            if inside.tight.intersection_count(&outside.tight) + 1 < earned.len() {
                continue;
            }
            let mut tight = &inside.tight & &outside.tight;
            if rays.iter().filter(|ray| tight.is_subset(&ray.tight)).nth(2).is_none() {
                let between = |inner: &T, outer: &T| above.clone() * outer.clone() - below.clone() * inner.clone();
                let weights =
                    Vector::from_iter(inside.weights.iter().zip(&outside.weights).map(|(a, b)| between(a, b)));
                let total = sum(weights.iter().cloned());
                tight.insert(label);
                let payoff = between(&inside.payoff, &outside.payoff) / total.clone();
                fresh.push(Ray {
                    weights: weights.into_iter().map(|own| own / total.clone()).collect(),
                    payoff,
                    tight,
                });
            }
        }
    }
    let kept = rays.into_iter().zip(slacks).filter(|(_, slack)| !is_outside(slack)).map(|(mut ray, slack)| {
        ray.tight.set(label, !is_inside(&slack));
        ray
    });
    Ok(kept.chain(fresh).collect())
}
