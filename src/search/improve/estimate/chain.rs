//! The Markov chain that one row for each state leaves of a [`FloatGame`]: its scores and its expected visits.
//!
//! Components are solved sinks first. Within one, a Gauss-Seidel sweep in depth-first postorder reads old values only
//! along back edges, so just their targets, the *loop heads*, are iterated on.

use super::game::FloatGame;
use crate::budget::{Budget, Stop};
use crate::game::{RowId, StateId};
use crate::search::tuning::improving::{estimating, work};
use crate::solve::Anderson;
use crate::solve::strongly_connected;

const OUTSIDE: u32 = u32::MAX;

/// One component as a linear system. Its unknowns are in postorder, and its self-loops are divided out.
#[derive(Default)]
struct Component {
    /// For each state, the end of its `edges`, its score from outside, and the expected length of a stay in it.
    equations: Vec<(u32, f64, f64)>,
    edges: Vec<(u32, f64)>,
    heads: Vec<u32>,
    is_head: Vec<bool>,
    is_closed: bool,
}

/// What the solution of a chain has shown of the plays from the root.
#[derive(Clone, Copy)]
pub struct ChainScore {
    pub score: f64,
    /// Whether the true score is minus infinity, or could not be computed. `score` then says how likely that is.
    pub has_failed: bool,
}

#[derive(Default)]
pub struct ChainSolver {
    /// The states that were reached, sinks first, and the end of each component among them.
    order: Vec<StateId>,
    ends: Vec<u32>,
    /// For each state, its place in the component at hand.
    place: Vec<u32>,
    component: Component,
    unknowns: Vec<f64>,
    anderson: Anderson,
    /// The relative error at which iterations stop.
    pub tolerance: f64,
    pub work: usize,
}

impl ChainSolver {
    /// The states that the last solution has reached from the root.
    pub fn reached(&self) -> &[StateId] {
        &self.order
    }

    /// Writes the score of each state that `rows` reach from `roots`, of which the game's root is the first. `guess`
    /// starts the iterations, if it is not `scores` itself.
    pub fn solve(
        &mut self,
        game: &FloatGame,
        rows: &[RowId],
        roots: &[StateId],
        (guess, scores): (Option<&[f64]>, &mut [f64]),
        budget: &Budget,
    ) -> Result<ChainScore, Stop> {
        self.order.clear();
        self.ends.clear();
        self.place.resize(rows.len(), OUTSIDE);
        let (mut has_failed, mut count) = (false, 0);
        let successors = |state: StateId| game.edges(rows[state as usize]).iter().map(|edge| edge.to);
        strongly_connected(rows.len(), roots, successors, budget, |states| {
            let is_reached = self.order.last() != Some(&game.root);
            if is_reached {
                self.order.extend_from_slice(states);
                self.ends.push(self.order.len() as u32);
            }
            count += states.len();
            if let &[state] = states
                && successors(state).all(|to| to != state)
            {
                scores[state as usize] = game.score(rows[state as usize], scores);
                return Ok(());
            }
            self.set_up(game, rows, states, scores);
            if self.component.is_closed {
                let score = game.endless_score(states.iter().map(|&state| rows[state as usize]));
                has_failed |= is_reached && score <= -game.infinity;
                states.iter().for_each(|&state| scores[state as usize] = score);
                return Ok(());
            }
            let Component { equations, edges, heads, .. } = &self.component;
            let guess = guess.unwrap_or(scores);
            let mut point = Vec::from_iter(heads.iter().map(|&head| guess[states[head as usize] as usize]));
            let unknowns = &mut self.unknowns;
            unknowns.resize(states.len(), 0.0);
            let outcome = self.anderson.iterate(&mut point, (self.tolerance, game.unit), |point| {
                heads.iter().zip(&*point).for_each(|(&head, &score)| unknowns[head as usize] = score);
                let mut start = 0;
                for (at, &(end, outside, _)) in equations.iter().enumerate() {
                    let own = &edges[std::mem::replace(&mut start, end as usize)..end as usize];
                    unknowns[at] = own.iter().fold(outside, |sum, &(to, p)| sum + p * unknowns[to as usize]);
                }
                heads.iter().zip(point).for_each(|(&head, score)| *score = unknowns[head as usize]);
            });
            has_failed |= is_reached && !outcome.has_converged;
            self.work += outcome.sweeps * work::sweep(edges.len(), heads.len());
            let finite = |score: f64| if score.is_nan() { 0.0 } else { score.clamp(-game.infinity, game.infinity) };
            states.iter().zip(&*unknowns).for_each(|(&state, &score)| scores[state as usize] = finite(score));
            Ok(())
        })?;
        self.work += work::search(rows.len(), count);
        Ok(ChainScore { score: scores[game.root as usize], has_failed })
    }

    /// Makes the linear system of `states`. The states that they lead to have `scores`.
    fn set_up(&mut self, game: &FloatGame, rows: &[RowId], states: &[StateId], scores: &[f64]) {
        let Component { equations, edges, heads, is_head, is_closed } = &mut self.component;
        (0..).zip(states).for_each(|(at, &state)| self.place[state as usize] = at);
        equations.clear();
        edges.clear();
        heads.clear();
        is_head.clear();
        is_head.resize(states.len(), false);
        *is_closed = true;
        for (at, &state) in (0..).zip(states) {
            let (row, start) = (rows[state as usize], edges.len());
            let (mut outside, mut leaving) = (game.row(row).score, game.row(row).ending);
            *is_closed &= leaving == 0.0;
            for edge in game.edges(row).iter().filter(|edge| edge.to != state) {
                leaving += edge.probability;
                match self.place[edge.to as usize] {
                    OUTSIDE => (outside, *is_closed) = (outside + edge.probability * scores[edge.to as usize], false),
                    to => {
                        edges.push((to, edge.probability));
                        if to > at && !std::mem::replace(&mut is_head[to as usize], true) {
                            heads.push(to);
                        }
                    }
                }
            }
            let stay = 1.0 / leaving.max(f64::MIN_POSITIVE);
            edges[start..].iter_mut().for_each(|edge| edge.1 *= stay);
            equations.push((edges.len() as u32, outside * stay, stay));
        }
        states.iter().for_each(|&state| self.place[state as usize] = OUTSIDE);
        self.work += work::linear_system(states.len());
    }

    /// Writes the expected number of visits to each state, in the chain that was last solved. A play that
    /// circles for very long is cut off, so that every number is finite.
    pub fn visits(&mut self, game: &FloatGame, rows: &[RowId], visits: &mut [f64]) {
        visits.fill(0.0);
        visits[game.root as usize] = 1.0;
        let (order, ends) = (std::mem::take(&mut self.order), std::mem::take(&mut self.ends));
        for (index, &end) in ends.iter().enumerate().rev() {
            let states = &order[index.checked_sub(1).map_or(0, |before| ends[before] as usize)..end as usize];
            let edges_of = |state: StateId| game.edges(rows[state as usize]).iter();
            if let &[state] = states
                && edges_of(state).all(|edge| edge.to != state)
            {
                edges_of(state).for_each(|edge| visits[edge.to as usize] += edge.probability * visits[state as usize]);
                continue;
            }
            self.set_up(game, rows, states, visits);
            let Component { equations, edges, heads, is_closed, .. } = &self.component;
            let survival = if *is_closed { estimating::TRAPPED_SURVIVAL } else { estimating::SURVIVAL };
            // `arriving` has what the sweep has sent to each state so far. What is left there came by a back edge.
            let (entries, mut arriving) = (&mut self.unknowns, vec![0.0; states.len()]);
            entries.resize(states.len(), 0.0);
            let mut point = vec![0.0; heads.len()];
            let inflow: f64 = states.iter().map(|&state| visits[state as usize]).sum();
            let outcome = self.anderson.iterate(&mut point, (estimating::VISITS_TOLERANCE, inflow * 1e-3), |point| {
                heads.iter().zip(&*point).for_each(|(&head, &mass)| arriving[head as usize] = mass);
                for at in (0..states.len()).rev() {
                    entries[at] = std::mem::take(&mut arriving[at]) + visits[states[at] as usize];
                    let start = at.checked_sub(1).map_or(0, |before| equations[before].0);
                    let own = &edges[start as usize..equations[at].0 as usize];
                    own.iter().for_each(|&(to, p)| arriving[to as usize] += p * entries[at]);
                }
                heads.iter().zip(point).for_each(|(&head, mass)| *mass = survival * arriving[head as usize]);
            });
            self.work += outcome.sweeps * work::sweep(edges.len(), heads.len());
            let count = |at: usize| entries[at].max(0.0) * equations[at].2.min(1.0 / (1.0 - survival));
            for (at, &state) in states.iter().enumerate() {
                edges_of(state).for_each(|edge| visits[edge.to as usize] += edge.probability * count(at));
            }
            states.iter().enumerate().for_each(|(at, &state)| visits[state as usize] = count(at));
        }
        self.work += work::search(rows.len(), order.len()) / 2;
        (self.order, self.ends) = (order, ends);
    }
}
