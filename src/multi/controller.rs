//! Finite-memory strategies with stochastic memory update, which are the witnesses of multi-objective queries.
//!
//! A strategy is kept as the MDP that it induces, in which only the opponents choose. What it guarantees is then the
//! value of that MDP, whatever approximations went into making the strategy.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::problem::{Criterion, MaxObjective, Numerics, SignedValue, TurnBasedGame};
use crate::budget::{Budget, Stop};
use crate::game::{Game, ProductStates, Rewards, RowId, Rows, StateId};
use crate::number::{NumberId, Rational};
use crate::solve::Goal;

/// With this `probability`, take `row`, and on arriving at its `i`th successor set the memory to `memories[i]`.
pub struct ControllerMove<M> {
    pub probability: Rational,
    pub row: RowId,
    pub memories: Vec<M>,
}

impl<M: Clone> ControllerMove<M> {
    /// A move that sets the same `memory` at every successor.
    pub fn product_with_machines(game: &TurnBasedGame, probability: Rational, row: RowId, memory: M) -> Self {
        ControllerMove { probability, row, memories: vec![memory; game.matrix().successors(row).len()] }
    }
}

/// A finite-state controller for the coalition. Its *nodes* are pairs of a state of the game and a memory.
pub struct Controller {
    /// The induced MDP, whose states are the nodes and whose initial states are the nodes to start in. A node of the
    /// coalition has one row, which mixes rows of the game. A node of the opponents has a row for each of the game's,
    /// so they see the memory.
    pub mdp: Game,
    /// For each node, its state of the game.
    pub states: Vec<StateId>,
    /// For each row of the induced MDP, the game's rows that it mixes. Their probabilities index the MDP's numbers.
    pub mixes: Vec<SmallVec<[(RowId, NumberId); 1]>>,
}

/// A strategy that draws a controller and one of its nodes at the start, and then follows that controller.
#[derive(Clone, Default)]
pub struct WitnessStrategy {
    /// The probability of each controller and node.
    pub starts: Vec<(Rational, Arc<Controller>, StateId)>,
}

impl WitnessStrategy {
    pub fn of(controller: Arc<Controller>, node: StateId) -> Self {
        WitnessStrategy { starts: vec![(Rational::ONE, controller, node)] }
    }

    /// A value of `criterion`, negated if it is minimised, that the strategy guarantees whichever start is drawn, if
    /// one can be proved.
    pub fn guarantee(&self, criterion: &Criterion, budget: &Budget) -> Option<Rational> {
        let from = |(_, controller, node): &(Rational, Arc<Controller>, StateId)| {
            let denominator = criterion.denominator.as_ref().map(|rewards| controller.lift_rewards(rewards));
            let lifted = Criterion { goal: controller.lift_goal(&criterion.goal), denominator, ..*criterion };
            lifted.value(&controller.induced_from(*node, budget), Numerics::Floats).ok()?.lower()
        };
        self.starts.iter().map(from).min().flatten()
    }
}

impl Controller {
    /// Builds the nodes that are reachable from the root with each of the memories `starts`.
    ///
    /// `moves(state, memory, taken)` gives a distribution of moves. In the coalition's states `taken` is `None`. In the
    /// others it is the row that the opponents took, and the moves differ only in how they update the memory.
    pub fn explore<M: Hash + Eq + Clone>(
        game: &TurnBasedGame,
        starts: impl IntoIterator<Item = M>,
        mut moves: impl FnMut(StateId, &M, Option<RowId>) -> Result<Vec<ControllerMove<M>>, Stop>,
    ) -> Result<Self, Stop> {
        let matrix = game.matrix();
        let mut nodes = ProductStates::new(game.state_count());
        let initial = starts
            .into_iter()
            .map(|memory| nodes.insert((game.root, memory), game.budget))
            .collect::<Result<_, _>>()?;
        let (mut rows, mut first_row, mut mixes) = (Rows::new(matrix.numbers().clone()), vec![0], Vec::new());
        while let Some((state, memory)) = nodes.all.get(first_row.len() - 1).cloned() {
            game.budget.tick(first_row.len())?;
            let opponents_rows: SmallVec<[_; 4]> =
                if game.owns(state) { [None].into_iter().collect() } else { game.rows(state).map(Some).collect() };
            for taken in opponents_rows {
                let mut mix = SmallVec::new();
                for ControllerMove { probability, row, memories } in moves(state, &memory, taken)? {
                    let is_certain = probability == Rational::ONE;
                    for ((to, p), memory) in matrix.row(row).zip(memories) {
                        let p =
                            if is_certain { p } else { rows.numbers.intern(matrix.numbers().exact(p) * &probability) };
                        rows.add(nodes.insert((to, memory), game.budget)?, p);
                    }
                    mix.push((row, if is_certain { NumberId::ONE } else { rows.numbers.intern(probability) }));
                }
                rows.close();
                mixes.push(mix);
            }
            first_row.push(rows.count());
        }
        let induced = Game::without_players(initial, first_row, rows.into_matrix(nodes.all.len()));
        Ok(Controller { mdp: induced, states: nodes.all.iter().map(|node| node.0).collect(), mixes })
    }

    /// The nodes that are reachable from `start`, which comes first.
    pub fn nodes_from(&self, start: StateId) -> IndexSet<StateId, FxBuildHasher> {
        let (mut nodes, mut next): (IndexSet<_, _>, _) = ([start].into_iter().collect(), 0);
        while let Some(&node) = nodes.get_index(next) {
            nodes.extend(self.mdp.rows(node).flat_map(|row| self.mdp.matrix().successors(row)));
            next += 1;
        }
        nodes
    }

    /// The induced MDP, rooted at `node`.
    pub fn induced_from<'a>(&'a self, node: StateId, budget: &'a Budget) -> TurnBasedGame<'a> {
        TurnBasedGame::without_coalition(&self.mdp, node, budget)
    }

    /// For each row of the induced MDP, the expectation of `rewards` over the rows that it mixes.
    fn lift_rewards(&self, rewards: &Rewards) -> Rewards {
        let (probabilities, mut numbers) = (self.mdp.matrix().numbers(), rewards.numbers.clone());
        let term = |&(row, p): &(RowId, NumberId)| probabilities.exact(p) * rewards.exact(row);
        let mut expected = |mix: &[(RowId, NumberId)]| match mix {
            [(row, _)] => rewards.values[*row as usize],
            _ => numbers.intern(mix.iter().fold(Rational::ZERO, |sum, entry| sum + term(entry))),
        };
        Rewards { values: self.mixes.iter().map(|mix| expected(mix)).collect(), numbers }
    }

    fn lift_goal(&self, goal: &Goal) -> Goal {
        Goal {
            rewards: goal.rewards.as_ref().map(|rewards| self.lift_rewards(rewards)),
            ..goal.lifted(&self.states, &[])
        }
    }

    /// The same objective on the induced MDP.
    pub fn lift(&self, objective: &MaxObjective) -> MaxObjective {
        MaxObjective { goal: self.lift_goal(&objective.goal), ..*objective }
    }

    /// What the controller guarantees of `objective` from each of `nodes`, whatever the opponents do.
    pub fn values(
        &self,
        objective: &MaxObjective,
        nodes: &[StateId],
        numerics: Numerics,
        budget: &Budget,
    ) -> Result<Vec<SignedValue>, Stop> {
        self.lift(objective).values(&self.induced_from(nodes[0], budget), nodes, numerics)
    }
}
