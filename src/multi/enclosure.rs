//! Half-spaces that provably hold every achievable vector of sums. They have the normals of the convex sets.
//!
//! One step of play maps sets around the true ones to sets around the true ones, so steps from above, rounded outwards,
//! are right after any number. A stopping game has a better start: if one step passes each convex set by at most some
//! error, the true sets pass them by at most the greatest expected sum of those errors.

use super::geometry::{Coordinates, HalfSpace, axis, support};
use super::score::MaxObjective;
use super::sets::{Set, Sets, settle};
use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId};
use crate::number::{Interval, Scalar, from_float};

#[derive(Clone, Default)]
pub struct Enclosure {
    top: Coordinates,
    pub spaces: Vec<HalfSpace>,
}

impl Enclosure {
    /// All that is at most `top`, with half-spaces `like` those of a set.
    fn below(top: Coordinates, like: &Set, budget: &Budget) -> Self {
        let space = |facet: &HalfSpace| HalfSpace {
            normal: facet.normal.clone(),
            offset: support(&top, &[], &facet.normal, budget).0,
        };
        Enclosure { spaces: like.facets.iter().map(space).collect(), top }
    }

    fn of(set: &Set) -> Self {
        let highest = |j: usize| set.points.iter().map(|point| point[j]).fold(f64::MIN, f64::max);
        Enclosure { top: (0..set.points[0].len()).map(highest).collect(), spaces: set.facets.clone() }
    }

    /// Moves it up by `distance` in each coordinate.
    fn raise(&mut self, distance: f64) {
        self.top.iter_mut().for_each(|top| *top = (*top + distance).next_up());
        // The sum of a normal is 1, but for rounding.
        self.spaces.iter_mut().for_each(|space| space.offset = (space.offset + distance * (1.0 + 1e-6)).next_up());
    }

    fn support(&self, weights: &[f64], budget: &Budget) -> f64 {
        match self.spaces.iter().find(|space| space.normal[..] == *weights) {
            Some(same) => same.offset,
            None => support(&self.top, &self.spaces.iter().collect::<Vec<_>>(), weights, budget).0,
        }
    }

    /// The differences between its bounds and those of `other`, which has the same normals.
    fn above<'e>(&'e self, other: &'e Enclosure) -> impl Iterator<Item = f64> {
        let offsets = self.spaces.iter().zip(&other.spaces).map(|(a, b)| a.offset - b.offset);
        self.top.iter().zip(&other.top).map(|(a, b)| a - b).chain(offsets)
    }
}

pub struct Encloser<'a> {
    pub sets: &'a Sets<'a>,
    /// By row.
    pub rewards: &'a [Vec<Interval>],
    /// By state, at least the value of each score alone.
    pub tops: &'a [Coordinates],
    /// Where something can still be earned, sinks first.
    pub components: &'a [Vec<StateId>],
    pub rounding: f64,
}

impl Encloser<'_> {
    /// At least `weights` times the reward of `row` and the mean of `after` over its successors.
    fn through(&self, row: RowId, weights: &[f64], after: impl Fn(StateId) -> f64) -> f64 {
        let matrix = self.sets.contest.game.matrix();
        let earned = self.rewards[row as usize].iter().zip(weights).map(|(r, &w)| r.times(&Interval::point(w)));
        let later = matrix.row(row).map(|(to, p)| Interval::of(&matrix.numbers, p).times(&Interval::point(after(to))));
        earned.chain(later).fold(Interval::ZERO, |sum, term| sum.plus(&term)).upper
    }

    /// Holds all that one step from `state` into `all` can give. `normals` are by row, where the opponents choose.
    fn step(&self, all: &[Enclosure], normals: &[Vec<Coordinates>], state: StateId) -> Enclosure {
        let (contest, own) = (&self.sets.contest, &all[state as usize]);
        let after =
            |row, weights: &[f64]| self.through(row, weights, |to| all[to as usize].support(weights, contest.budget));
        let highest = |j| {
            contest.rows(state).map(move |row| self.through(row, &axis(own.top.len(), j), |to| all[to as usize].top[j]))
        };
        let opposed = !contest.owns(state) && contest.rows(state).nth(1).is_some();
        let pick = if opposed { f64::min } else { f64::max };
        let top: Coordinates = (0..own.top.len()).map(|j| highest(j).reduce(pick).expect("a row")).collect();
        let of_row = |row: RowId| {
            normals[row as usize]
                .iter()
                .map(move |normal| HalfSpace { normal: normal.clone(), offset: after(row, normal) })
        };
        let limits: Vec<HalfSpace> = contest.rows(state).flat_map(of_row).collect();
        let limits: Vec<&HalfSpace> = limits.iter().collect();
        let bound = |weights: &[f64]| match opposed {
            true => support(&top, &limits, weights, contest.budget).0,
            false => contest.rows(state).map(|row| after(row, weights)).fold(f64::MIN, f64::max),
        };
        let spaces = own
            .spaces
            .iter()
            .map(|space| HalfSpace { normal: space.normal.clone(), offset: bound(&space.normal) })
            .collect();
        Enclosure { top, spaces }
    }

    fn by_errors(&self, normals: &[Vec<Coordinates>]) -> Result<Option<Vec<Enclosure>>, Stop> {
        let (contest, live) = (&self.sets.contest, self.components.concat());
        let mut all: Vec<Enclosure> = self.sets.of_state.iter().map(Enclosure::of).collect();
        let mut errors = Rewards { values: vec![Default::default(); self.rewards.len()], ..Rewards::default() };
        for &state in &live {
            contest.budget.check()?;
            let error = self.step(&all, normals, state).above(&all[state as usize]).fold(0.0, f64::max);
            let error = errors.numbers.intern(from_float(error * (1.0 + 1e-6)));
            contest.rows(state).for_each(|row| errors.values[row as usize] = error);
        }

        for (&state, sum) in
            live.iter().zip(MaxObjective::of(errors, false).worth(&contest.friendly(), &live, false)?)
        {
            if !sum.bounds.upper.is_finite() {
                return Ok(None);
            }
            all[state as usize].raise(sum.bounds.upper);
        }
        Ok(Some(all))
    }

    /// The enclosure of the root.
    pub fn enclose(&self, stopping: bool) -> Result<Enclosure, Stop> {
        let contest = &self.sets.contest;
        let (mut all, mut normals) =
            (vec![Enclosure::default(); self.tops.len()], vec![Vec::new(); self.rewards.len()]);
        for state in contest.states()? {
            contest.budget.check()?;
            all[state as usize] = Enclosure::below(
                self.tops[state as usize].clone(),
                &self.sets.of_state[state as usize],
                contest.budget,
            );
            for row in contest.rows(state).filter(|_| !contest.owns(state) && contest.rows(state).nth(1).is_some()) {
                normals[row as usize] =
                    self.sets.of_row(row, self.rounding / 2.0)?.facets.into_iter().map(|facet| facet.normal).collect();
            }
        }
        let lower = |own: &mut Enclosure, other: &Enclosure| {
            let moved = own.above(other).fold(0.0, f64::max);
            own.top.iter_mut().zip(&other.top).for_each(|(own, other)| *own = own.min(*other));
            own.spaces.iter_mut().zip(&other.spaces).for_each(|(own, other)| own.offset = own.offset.min(other.offset));
            moved
        };
        if let Some(near) = stopping.then(|| self.by_errors(&normals)).transpose()?.flatten() {
            contest.states()?.into_iter().for_each(|state| _ = lower(&mut all[state as usize], &near[state as usize]));
        }
        settle(contest, self.components, self.rounding * if stopping { 1.0 } else { 0.25 }, |state| {
            contest.budget.check()?;
            let next = self.step(&all, &normals, state);
            Ok(lower(&mut all[state as usize], &next))
        })?;
        Ok(all.swap_remove(contest.root as usize))
    }
}
