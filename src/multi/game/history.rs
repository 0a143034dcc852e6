//! Value iteration over polytopes for a game that is not stopping.
//!
//! In such a game, a strategy that only maintains its target vector in expectation may put off earning it for ever, or
//! lose a little of it to rounding in each of infinitely many steps. So the iteration starts from what some memoryless
//! policies guarantee, and keeps every iterate. In each step the strategy moves to an earlier iterate, so that it comes
//! to one of those policies after finitely many steps, and then follows it.

use super::iteration::PolytopeIteration;
use super::polytope::{Polytope, best_of};
use crate::budget::Stop;
use crate::game::{RowId, StateId};
use crate::multi::controller::{Controller, ControllerMove};
use crate::multi::geometry::Coordinates;
use crate::number::Rational;

/// A memoryless policy from which the iteration starts.
pub struct BasePolicy {
    /// The row to take in each state.
    pub rows: Vec<Option<RowId>>,
    /// The vector that it guarantees from each state.
    pub guarantees: Vec<Coordinates>,
}

/// One polytope that a state has had.
struct Iterate {
    /// When it was made. It depends only on iterates with an earlier time.
    time: usize,
    polytope: Polytope,
}

pub struct IterationHistory {
    policies: Vec<BasePolicy>,
    /// The iterates of each state, oldest first. The first is the hull of what the policies guarantee.
    iterates: Vec<Vec<Iterate>>,
    time: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum HistoryMemory {
    /// Follow the base policy with this index for ever.
    Policy(usize),
    /// Aim at a vertex of one of the current state's iterates.
    Vertex { iterate: usize, vertex: usize },
}

impl IterationHistory {
    /// Resets the polytopes of `iteration` to what `policies` guarantee.
    pub fn new(iteration: &mut PolytopeIteration, policies: Vec<BasePolicy>) -> Result<Self, Stop> {
        let budget = iteration.game.budget;
        for state in iteration.game.reachable_states()? {
            budget.check()?;
            let points = || policies.iter().map(|policy| &policy.guarantees[state as usize]);
            let dimensions = policies[0].guarantees[state as usize].len();
            iteration.polytopes[state as usize] =
                Polytope::inscribed(dimensions, 0.0, budget, |weights| best_of(points(), weights).1.clone())?;
        }
        let first = |polytope: &Polytope| vec![Iterate { time: 0, polytope: polytope.clone() }];
        Ok(IterationHistory { policies, iterates: iteration.polytopes.iter().map(first).collect(), time: 0 })
    }

    /// As [`PolytopeIteration::update`], but the new polytope is kept only if it has grown by more than `rounding`.
    pub fn update(&mut self, iteration: &mut PolytopeIteration, state: StateId, rounding: f64) -> Result<f64, Stop> {
        iteration.update(state, rounding / 2.0)?;
        let (new, iterates) = (&mut iteration.polytopes[state as usize], &mut self.iterates[state as usize]);
        let old = &iterates[iterates.len() - 1].polytope;
        let growth = new.beyond(old);
        if growth <= rounding {
            new.clone_from(old);
            return Ok(0.0);
        }
        self.time += 1;
        iterates.push(Iterate { time: self.time, polytope: new.clone() });
        Ok(growth)
    }

    /// The memory that aims at a vertex. It is a base policy wherever one guarantees that very vertex.
    fn memory(&self, state: StateId, iterate: usize, vertex: usize) -> HistoryMemory {
        let point = &self.iterates[state as usize][iterate].polytope.vertices[vertex];
        let policy = self.policies.iter().position(|policy| policy.guarantees[state as usize] == *point);
        policy.map_or(HistoryMemory::Vertex { iterate, vertex }, HistoryMemory::Policy)
    }

    /// The strategy that steps back through the iterates, with one initial node for each vertex of the root's polytope.
    /// It uses `iteration` as scratch space, and leaves it as it was.
    pub fn controller(&self, iteration: &mut PolytopeIteration, rounding: f64) -> Result<Controller, Stop> {
        let (game, present) = (iteration.game.clone(), iteration.polytopes.clone());
        let latest = self.iterates[game.root as usize].len() - 1;
        let starts = (0..present[game.root as usize].vertices.len()).map(|at| self.memory(game.root, latest, at));
        let controller = Controller::explore(&game, starts, |state, memory, taken| match *memory {
            HistoryMemory::Policy(policy) => {
                let row = taken.or(self.policies[policy].rows[state as usize]).or(game.rows(state).next());
                Ok(vec![ControllerMove::product_with_machines(
                    &game,
                    Rational::ONE,
                    row.expect("a row"),
                    memory.clone(),
                )])
            }
            HistoryMemory::Vertex { iterate, vertex } => {
                // Give the successors the polytopes that they had when this iterate was made.
                let Iterate { time, polytope } = &self.iterates[state as usize][iterate];
                let before = |to: StateId| self.iterates[to as usize].partition_point(|own| own.time < *time) - 1;
                for to in game.successors(state) {
                    iteration.polytopes[to as usize].clone_from(&self.iterates[to as usize][before(to)].polytope);
                }
                let to_earlier = |ControllerMove { probability, row, memories }| {
                    let next = game.matrix().successors(row).iter().zip(memories);
                    let memories = next.map(|(&to, vertex)| self.memory(to, before(to), vertex)).collect();
                    ControllerMove { probability, row, memories }
                };
                let target = &polytope.vertices[vertex];
                let moves = iteration.moves_towards(state, target, taken, rounding, &mut Default::default())?;
                Ok(moves.into_iter().map(to_earlier).collect())
            }
        });
        iteration.polytopes = present;
        controller
    }
}
