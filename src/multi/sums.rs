//! Expected sums in a game: an inner and an outer approximation of what the coalition can secure.
//!
//! The inner one is the value of the strategies that the convex sets describe. The outer one takes the same steps on
//! half-spaces with the sets' normals, from above and rounding outwards, so it is right after any number of steps. In a
//! stopping game the fixpoint is unique, and the two meet.

use super::Contest;
use super::controller::Controller;
use super::geometry::{Coordinates, HalfSpace, support};
use super::score::{Linear, Score};
use super::sets::{Set, Sets};
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::number::{Interval, NumberId, Rational, Scalar, from_float};

const MAX_SWEEPS: usize = 20_000;

/// Lies around the true set of a state or a row.
#[derive(Clone, Default)]
struct Enclosure {
    top: Coordinates,
    spaces: Vec<HalfSpace>,
}

impl Enclosure {
    fn new(top: Coordinates, like: &Set) -> Self {
        let space =
            |facet: &HalfSpace| HalfSpace { normal: facet.normal.clone(), offset: support(&top, &[], &facet.normal).0 };
        Enclosure { spaces: like.facets.iter().map(space).collect(), top }
    }

    fn support(&self, weights: &[f64]) -> f64 {
        support(&self.top, &self.spaces.iter().collect::<Vec<_>>(), weights).0
    }

    /// Lowers each half-space to its `bound`, and says by how much at most.
    fn tighten(&mut self, bound: impl Fn(&[f64]) -> f64) -> f64 {
        let lower = |space: &mut HalfSpace| {
            let offset = space.offset.min(bound(&space.normal));
            std::mem::replace(&mut space.offset, offset) - offset
        };
        self.spaces.iter_mut().map(lower).fold(0.0, f64::max)
    }
}

pub struct Sums<'a> {
    sets: Sets<'a>,
    /// The parts of the game in which something can still be earned, sinks first.
    components: Vec<Vec<StateId>>,
    /// What 1 stands for in each coordinate. They are powers of two, so dividing by them is exact.
    units: Vec<f64>,
    /// By row.
    rewards: Vec<Vec<Interval>>,
    /// By state, at least the value of each score alone.
    tops: Vec<Coordinates>,
    pub rounding: f64,
}

/// Sweeps each component until `update` moves nothing by more than `enough`.
fn settle(
    contest: &Contest,
    components: &[Vec<StateId>],
    enough: f64,
    mut update: impl FnMut(StateId) -> Result<f64, Stop>,
) -> Result<(), Stop> {
    for states in components {
        let cyclic = states.len() > 1 || contest.successors(states[0]).any(|to| to == states[0]);
        for _ in 0..MAX_SWEEPS {
            let moved = states.iter().try_fold(0.0, |most: f64, &state| Ok(most.max(update(state)?)))?;
            if !cyclic || moved <= enough {
                break;
            }
        }
    }
    Ok(())
}

impl<'a> Sums<'a> {
    pub fn new(contest: &Contest<'a>, forms: &[Linear]) -> Result<Self, Stop> {
        let (game, states) = (contest.game, contest.states());
        let (mut tops, mut units) = (vec![Coordinates::new(); game.state_count()], Vec::new());
        for form in forms {
            let score = Score::of(form.rewards.clone(), false);
            let (best, worst) =
                (score.worth(contest, &states, false)?, score.worth(&contest.turned(), &states, false)?);
            let sizes = best.iter().chain(&worst).map(|worth| worth.bounds.upper.abs()).filter(|size| size.is_finite());
            let size = sizes.fold(0.0, f64::max);
            let unit = if size > 1e-100 { size.log2().ceil().exp2() } else { 1.0 };
            for (&state, worth) in states.iter().zip(&best) {
                if worth.bounds.upper == f64::INFINITY {
                    return Err(Stop::Limit("a sum has no bound, since the game is not stopping".into()));
                }
                tops[state as usize].push((worth.bounds.upper / unit).max(-1e6));
            }
            units.push(unit);
        }
        let of_row = |row: usize| {
            let scaled = |(form, unit): (&Linear, &f64)| {
                let Interval { lower, upper } = Scalar::of(&form.rewards.numbers, form.rewards.values[row]);
                Interval::new(lower / unit, upper / unit)
            };
            forms.iter().zip(&units).map(scaled).collect::<Vec<_>>()
        };
        let rewards: Vec<_> = (0..game.matrix.row_count()).map(of_row).collect();
        let live =
            contest.leading_to(|row| forms.iter().any(|form| form.rewards.values[row as usize] != NumberId::ZERO));
        let mut components = contest.components();
        components.retain(|states| live[states[0] as usize]);
        let nearest = rewards.iter().map(|row| row.iter().map(|reward| reward.middle()).collect()).collect();
        Ok(Sums { sets: Sets::new(contest.clone(), nearest, false), components, units, rewards, tops, rounding: 0.01 })
    }

    /// Carries on with finer rounding. Returns a strategy with a start for each vertex at the root, and half-spaces
    /// (weights and bound) that hold all achievable sums.
    pub fn refine(&mut self) -> Result<(Controller, Vec<(Vec<Rational>, Rational)>), Stop> {
        self.rounding /= 4.0;
        let (contest, rounding) = (self.sets.contest.clone(), self.rounding);
        // Each step rounds anew, so the sets never come to rest.
        settle(&contest, &self.components, 2.0 * rounding, |state| self.sets.update(state, rounding / 2.0))?;
        let root = contest.root as usize;
        let controller = self.sets.controller(0..self.sets.of_state[root].points.len(), rounding)?;
        let unscaled = |space: &HalfSpace| {
            let weights = space.normal.iter().zip(&self.units).map(|(w, unit)| from_float(*w) / from_float(*unit));
            (weights.collect(), from_float(space.offset))
        };
        Ok((controller, self.enclose()?[root].spaces.iter().map(unscaled).collect()))
    }

    /// At least `weights` times the reward of `row` and the mean of `after` over its successors.
    fn through(&self, row: RowId, weights: &[f64], after: impl Fn(StateId) -> f64) -> f64 {
        let matrix = &self.sets.contest.game.matrix;
        let earned = self.rewards[row as usize].iter().zip(weights).map(|(r, &w)| r.times(&Interval::point(w)));
        let later = matrix.row(row).map(|(to, p)| Interval::of(&matrix.numbers, p).times(&Interval::point(after(to))));
        earned.chain(later).fold(Interval::ZERO, |sum, term| sum.plus(&term)).upper
    }

    fn enclose(&self) -> Result<Vec<Enclosure>, Stop> {
        let (contest, dimensions) = (&self.sets.contest, self.units.len());
        let mut of_state = vec![Enclosure::default(); self.tops.len()];
        let mut of_row = vec![Enclosure::default(); self.rewards.len()];
        let opposed = |state| !contest.owns(state) && contest.rows(state).nth(1).is_some();
        for state in contest.states() {
            of_state[state as usize] =
                Enclosure::new(self.tops[state as usize].clone(), &self.sets.of_state[state as usize]);
            for row in contest.rows(state).filter(|_| opposed(state)) {
                let top = |j| self.through(row, &super::geometry::axis(dimensions, j), |to| self.tops[to as usize][j]);
                of_row[row as usize] =
                    Enclosure::new((0..dimensions).map(top).collect(), &self.sets.of_row(row, self.rounding / 2.0));
            }
        }
        settle(contest, &self.components, self.rounding / 4.0, |state| {
            contest.budget.check()?;
            let after = |row, weights: &[f64]| self.through(row, weights, |to| of_state[to as usize].support(weights));
            let mut own = of_state[state as usize].clone();
            let moved = if opposed(state) {
                contest.rows(state).for_each(|row| _ = of_row[row as usize].tighten(|weights| after(row, weights)));
                let spaces: Vec<&HalfSpace> =
                    contest.rows(state).flat_map(|row| &of_row[row as usize].spaces).collect();
                own.tighten(|weights| support(&self.tops[state as usize], &spaces, weights).0)
            } else {
                own.tighten(|weights| contest.rows(state).map(|row| after(row, weights)).fold(f64::MIN, f64::max))
            };
            of_state[state as usize] = own;
            Ok(moved)
        })?;
        Ok(of_state)
    }
}
