//! Half-spaces that provably contain every achievable vector of total rewards. Their normals are those of the polytopes
//! from value iteration, and their offsets are computed here with outward rounding.
//!
//! The Bellman operator is monotone, so it maps over-approximations to over-approximations, and the iteration from
//! above may stop after any number of steps. A stopping game has a better start. If one step exceeds each state's
//! polytope by at most some residual, then the true sets exceed the polytopes by at most the greatest expected sum of
//! the residuals.

use super::iteration::{PolytopeIteration, sweep_until_stable};
use super::polytope::Polytope;
use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId};
use crate::multi::geometry::{Coordinates, HalfSpace, axis, support};
use crate::multi::problem::{MaxObjective, Numerics};
use crate::number::{Interval, NumberId, Numbers, Scalar, from_float};

/// The vectors that are at most `top` and lie in all of `spaces`.
#[derive(Clone, Default)]
pub struct OuterPolytope {
    top: Coordinates,
    pub spaces: Vec<HalfSpace>,
}

impl OuterPolytope {
    /// The downward closure of `top`, described with the normals of `template`.
    fn below(top: Coordinates, template: &Polytope, budget: &Budget) -> Self {
        let space = |facet: &HalfSpace| HalfSpace {
            normal: facet.normal.clone(),
            offset: support(&top, &[], &facet.normal, budget).0,
        };
        OuterPolytope { spaces: template.facets.iter().map(space).collect(), top }
    }

    fn of(polytope: &Polytope) -> Self {
        let highest = |j: usize| polytope.vertices.iter().map(|vertex| vertex[j]).fold(f64::MIN, f64::max);
        OuterPolytope { top: (0..polytope.dimensions()).map(highest).collect(), spaces: polytope.facets.clone() }
    }

    /// Moves it up by `distance` in each coordinate.
    fn raise(&mut self, distance: f64) {
        self.top.iter_mut().for_each(|top| *top = (*top + distance).next_up());
        // The coordinates of a normal sum to 1 only up to rounding, which the extra factor covers.
        self.spaces.iter_mut().for_each(|space| space.offset = (space.offset + distance * (1.0 + 1e-6)).next_up());
    }

    /// Intersects it with `other`, which has the same normals, and returns how far that moved it.
    fn lower_to(&mut self, other: &OuterPolytope) -> f64 {
        let moved = self.beyond(other);
        self.top.iter_mut().zip(&other.top).for_each(|(own, other)| *own = own.min(*other));
        self.spaces.iter_mut().zip(&other.spaces).for_each(|(own, other)| own.offset = own.offset.min(other.offset));
        moved
    }

    /// An upper bound on `weights · x` for all its vectors `x`.
    fn support(&self, weights: &[f64], budget: &Budget) -> f64 {
        match self.spaces.iter().find(|space| space.normal[..] == *weights) {
            Some(same) => same.offset,
            None => support(&self.top, &self.spaces.iter().collect::<Vec<_>>(), weights, budget).0,
        }
    }

    /// The most by which one of its bounds exceeds that of `other`, which has the same normals.
    fn beyond(&self, other: &OuterPolytope) -> f64 {
        let offsets = self.spaces.iter().zip(&other.spaces).map(|(a, b)| a.offset - b.offset);
        self.top.iter().zip(&other.top).map(|(a, b)| a - b).chain(offsets).fold(0.0, f64::max)
    }
}

/// Value iteration from above.
pub struct OuterIteration<'a> {
    /// The iteration from below, whose polytopes give the normals.
    pub inner: &'a PolytopeIteration<'a>,
    /// Bounds on the reward vector of each row.
    pub rewards: &'a [Vec<Interval>],
    /// For each state, an upper bound on the value of each objective alone.
    pub tops: &'a [Coordinates],
    /// The strongly connected components in which something can still be earned, sinks first.
    pub components: &'a [Vec<StateId>],
    pub rounding: f64,
    pub is_stopping: bool,
}

impl OuterIteration<'_> {
    /// An upper bound on the weighted reward of `row` plus the expectation of `after` over its successors.
    fn through(&self, row: RowId, weights: &[f64], after: impl Fn(StateId) -> f64) -> f64 {
        let matrix = self.inner.game.matrix();
        let earned = self.rewards[row as usize].iter().zip(weights).map(|(r, &w)| r.times(&Interval::point(w)));
        let later = matrix.row(row).map(|(to, p)| Interval::of(matrix.numbers(), p).times(&Interval::point(after(to))));
        earned.chain(later).fold(Interval::ZERO, |sum, term| sum.plus(&term)).upper
    }

    /// An over-approximation of the Bellman operator at `state`, applied to the polytopes `all`. For each row that the
    /// opponents can choose, `normals` has those of the half-spaces with which its polytope enters the intersection.
    fn step(&self, all: &[OuterPolytope], normals: &[Vec<Coordinates>], state: StateId) -> OuterPolytope {
        let (game, own) = (&self.inner.game, &all[state as usize]);
        let after =
            |row, weights: &[f64]| self.through(row, weights, |to| all[to as usize].support(weights, game.budget));
        let highest = |j| {
            game.rows(state).map(move |row| self.through(row, &axis(own.top.len(), j), |to| all[to as usize].top[j]))
        };
        let is_intersection = game.opponents_choose_at(state);
        let pick = if is_intersection { f64::min } else { f64::max };
        let top: Coordinates = (0..own.top.len()).map(|j| highest(j).reduce(pick).expect("a row")).collect();
        let spaces_of = |row: RowId| {
            let space = move |normal: &Coordinates| HalfSpace { normal: normal.clone(), offset: after(row, normal) };
            normals[row as usize].iter().map(space)
        };
        let row_spaces: Vec<HalfSpace> = game.rows(state).flat_map(spaces_of).collect();
        let row_spaces: Vec<&HalfSpace> = row_spaces.iter().collect();
        let bound = |weights: &[f64]| match is_intersection {
            true => support(&top, &row_spaces, weights, game.budget).0,
            false => game.rows(state).map(|row| after(row, weights)).fold(f64::MIN, f64::max),
        };
        let moved = |space: &HalfSpace| HalfSpace { normal: space.normal.clone(), offset: bound(&space.normal) };
        OuterPolytope { spaces: own.spaces.iter().map(moved).collect(), top }
    }

    /// For a stopping game: the inner polytopes, each raised by the greatest expected sum of the Bellman residuals.
    /// It is `None` if such a sum has no finite bound.
    fn raised_by_residuals(&self, normals: &[Vec<Coordinates>]) -> Result<Option<Vec<OuterPolytope>>, Stop> {
        let (game, live) = (&self.inner.game, self.components.concat());
        let mut all: Vec<OuterPolytope> = self.inner.polytopes.iter().map(OuterPolytope::of).collect();
        let (mut residuals, mut numbers) = (vec![NumberId::ZERO; self.rewards.len()], Numbers::default());
        for &state in &live {
            game.budget.check()?;
            let residual = self.step(&all, normals, state).beyond(&all[state as usize]);
            let residual = numbers.intern(from_float(residual * (1.0 + 1e-6)));
            game.rows(state).for_each(|row| residuals[row as usize] = residual);
        }
        let residuals = Rewards { values: residuals.into(), numbers };
        let sums = MaxObjective::total(residuals).values(&game.cooperative(), &live, Numerics::Floats)?;
        for (&state, sum) in live.iter().zip(sums) {
            if !sum.bounds.upper.is_finite() {
                return Ok(None);
            }
            all[state as usize].raise(sum.bounds.upper);
        }
        Ok(Some(all))
    }

    /// An over-approximation of what is achievable from the root.
    pub fn at_root(&self) -> Result<OuterPolytope, Stop> {
        let (game, states) = (&self.inner.game, self.inner.game.reachable_states()?);
        let mut all = vec![OuterPolytope::default(); self.tops.len()];
        let mut normals = vec![Vec::new(); self.rewards.len()];
        for &state in &states {
            game.budget.check()?;
            let (top, template) = (self.tops[state as usize].clone(), &self.inner.polytopes[state as usize]);
            all[state as usize] = OuterPolytope::below(top, template, game.budget);
            for row in game.rows(state).filter(|_| game.opponents_choose_at(state)) {
                let facets = self.inner.row_polytope(row, self.rounding / 2.0)?.facets;
                normals[row as usize] = facets.into_iter().map(|facet| facet.normal).collect();
            }
        }
        if self.is_stopping
            && let Some(raised) = self.raised_by_residuals(&normals)?
        {
            states.iter().for_each(|&state| _ = all[state as usize].lower_to(&raised[state as usize]));
        }
        sweep_until_stable(
            game,
            self.components,
            self.rounding * if self.is_stopping { 1.0 } else { 0.25 },
            |state| {
                game.budget.check()?;
                let next = self.step(&all, &normals, state);
                Ok(all[state as usize].lower_to(&next))
            },
        )?;
        Ok(all.swap_remove(game.root as usize))
    }
}
