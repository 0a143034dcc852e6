//! A bound on a box of probabilities whose error falls with the square of its width. Parameter lifting alone would need
//! a million boxes to see that a value is the same all along a ridge.
//!
//! Fix the opponents' best reply at one point, with values h. At any point p, the value is then at most h plus the sum
//! over states of visits(p) times gain(p), what one step adds to h. The gains are affine in each coordinate, so the
//! worst corner of the box bounds them, and the visits have bounds that hold on the whole box.

use super::Problem;
use super::coins::{CoinId, Family};
use super::relaxed::{guarantee, hope};
use crate::budget::Stop;
use crate::game::{ActionId, RowId, StateId};
use crate::number::{Interval, Scalar};
use crate::solve::{Ending, Values};
use crate::strategy::mixtures;

const MAX_DIMENSIONS: usize = 6;
const SWEEPS: usize = 300;

/// A state under the opponents' reply.
struct Link {
    state: StateId,
    /// By corner.
    gains: Vec<Interval>,
    /// Each successor and its chance anywhere in the box; one may occur twice.
    edges: Vec<(StateId, Interval)>,
}

impl Family {
    /// The chance of an action at a corner of a box.
    fn chance(&self, ranges: &[[f64; 2]], corner: usize, id: CoinId, action: ActionId) -> Interval {
        let play = self.play(id);
        let place = play.iter().position(|entry| entry.0 == action).expect("an action of the coin");
        if !self.free.contains(&id) {
            return Interval::around(&play[place].1);
        }
        let first: usize =
            self.free.iter().take_while(|&&other| other != id).map(|&other| self.play(other).len() - 1).sum();
        let at = |index: usize| Interval::point(ranges[first + index][corner >> (first + index) & 1]);
        let own = if place + 1 < play.len() { at(place) } else { Interval::ONE };
        (0..place).fold(own, |chance, before| chance.times(&Interval::ONE.minus(&at(before))))
    }

    /// No point of the box scores more. `values` are those of the family at any one point, best from within the box.
    pub fn bound_by_slope(&self, problem: &Problem, ranges: &[[f64; 2]], values: &Values) -> Result<f64, Stop> {
        let (game, goal, side) = (self.product.game(), &self.product.goal, problem.side);
        let signed = goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
        if ranges.len() > MAX_DIMENSIONS || !goal.phases.is_empty() || !matches!(goal.ending, Ending::Total(..)) {
            return Ok(f64::INFINITY);
        }
        let height = |state: StateId| Interval::point(values.bounds[state as usize].middle());
        // These values depend on the supports alone.
        let is_settled = |state: StateId| match values.bounds[state as usize] {
            Interval::ZERO => !signed || goal.ends_at(state),
            bounds => bounds == Interval::INFINITY || goal.is_probability() && bounds == Interval::ONE,
        };
        let worth = |row: RowId| {
            let reward = goal
                .rewards
                .as_ref()
                .map_or(Interval::ZERO, |own| Interval::of(&own.numbers, own.values[row as usize]));
            game.matrix()
                .row(row)
                .fold(reward, |sum, (to, p)| sum.plus(&Interval::of(&game.matrix().numbers, p).times(&height(to))))
        };
        let (root, corners) = (self.product.roots[0], 0..1usize << ranges.len());
        let mut links = Vec::new();
        for &state in values.arena.states().iter().filter(|&&state| !is_settled(state)) {
            let coins: Vec<CoinId> = self.coins_at(state).collect();
            let players: Vec<_> = coins.iter().map(|&id| Family::player(problem, id)).collect();
            let link = |mixture: Vec<(RowId, Vec<ActionId>)>| {
                let mut link = Link { state, gains: vec![height(state).negated(); corners.len()], edges: Vec::new() };
                for (row, thrown) in mixture {
                    let chances = |corner| {
                        coins.iter().zip(&thrown).map(move |(&id, &action)| self.chance(ranges, corner, id, action))
                    };
                    let weights: Vec<_> =
                        corners.clone().map(|c| chances(c).fold(Interval::ONE, |all, own| all.times(&own))).collect();
                    let worth = worth(row);
                    link.gains
                        .iter_mut()
                        .zip(&weights)
                        .for_each(|(gain, weight)| *gain = gain.plus(&weight.times(&worth)));
                    let weight = weights.into_iter().reduce(Interval::hull).expect("a corner");
                    link.edges.extend(
                        game.matrix()
                            .row(row)
                            .map(|(to, p)| (to, weight.times(&Interval::of(&game.matrix().numbers, p)))),
                    );
                }
                link
            };
            let mean = |link: &Link| link.gains.iter().map(|&gain| hope(side, gain)).sum::<f64>();
            links.extend(
                mixtures(game, state, &players)?.into_iter().map(link).min_by(|a, b| mean(a).total_cmp(&mean(b))),
            );
        }
        let Some(visits) = visits(&links, root, game.state_count()) else { return Ok(f64::INFINITY) };
        let at = |corner: usize| {
            let gained = links.iter().map(|link| visits[link.state as usize].times(&link.gains[corner]));
            gained.fold(height(root), |sum, gain| sum.plus(&gain))
        };
        let scores: Vec<Interval> = corners.map(at).collect();
        let is_number = |&score: &Interval| guarantee(side, score).is_finite() && hope(side, score).is_finite();
        let most = scores.iter().map(|&score| hope(side, score)).fold(f64::NEG_INFINITY, f64::max);
        Ok(if scores.iter().all(is_number) { most } else { f64::INFINITY })
    }
}

/// Bounds on the visits to each state. Finite upper ones also prove that play comes to a settled state.
fn visits(links: &[Link], root: StateId, states: usize) -> Option<Vec<Interval>> {
    let mut inflow = vec![Vec::new(); states];
    links.iter().for_each(|link| link.edges.iter().for_each(|&(to, p)| inflow[to as usize].push((link.state, p))));
    let mut visits = vec![Interval::ZERO; states];
    for _ in 0..SWEEPS {
        let mut holds = true;
        for &Link { state, .. } in links {
            let start = if state == root { Interval::ONE } else { Interval::ZERO };
            let new =
                inflow[state as usize].iter().fold(start, |sum, (from, p)| sum.plus(&visits[*from as usize].times(p)));
            let own = &mut visits[state as usize];
            own.lower = new.lower;
            // Upper bounds overshoot a little, and are right once a sweep raises none.
            if new.upper > own.upper {
                (own.upper, holds) = (new.upper * (1.0 + 1e-6), false);
            }
        }
        if holds {
            return Some(visits);
        }
    }
    None
}
