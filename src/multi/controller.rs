//! Strategies with finite memory that is updated at random, kept as the decision process that they leave the opponents.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::score::{MaxObjective, SignedValue};
use super::{Criterion, TurnBasedGame};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, RowId, Rows, StateId};
use crate::number::{NumberId, Rational};

/// With probability `chance`, take `row`, and remember `memories[i]` at its `i`th successor.
pub struct Branch<M> {
    pub chance: Rational,
    pub row: RowId,
    pub memories: Vec<M>,
}

impl<M: Clone> Branch<M> {
    pub fn keeping(game: &Game, chance: Rational, row: RowId, memory: M) -> Self {
        Branch { chance, row, memories: vec![memory; game.matrix().successors(row).len()] }
    }
}

/// The states of `process` are *nodes*: a state of the contest with a memory. A node of the coalition has one row, which
/// mixes rows of the contest; a node of the opponents has all of its rows. The opponents see the memory.
pub struct Controller {
    /// Its initial states are the starts.
    pub process: Game,
    /// By node.
    pub states: Vec<StateId>,
    /// By row of the process, the rows that it mixes, with probabilities from the process's numbers.
    pub mixes: Vec<SmallVec<[(RowId, NumberId); 1]>>,
}

/// A strategy that first draws a controller and a node of it.
#[derive(Clone, Default)]
pub struct WitnessStrategy {
    pub starts: Vec<(Rational, Arc<Controller>, StateId)>,
}

impl WitnessStrategy {
    pub fn of(controller: Arc<Controller>, node: StateId) -> Self {
        WitnessStrategy { starts: vec![(Rational::ONE, controller, node)] }
    }

    /// A score of `criterion` that it secures from each of its starts.
    pub fn guarantee(&self, criterion: &Criterion, budget: &Budget) -> Option<Rational> {
        let from = |(_, controller, node): &(Rational, Arc<Controller>, StateId)| {
            let per = criterion.per.as_ref().map(|per| controller.rewards(per));
            let carried = Criterion { goal: controller.carry(&criterion.score()).goal, per, ..*criterion };
            carried.worth(&TurnBasedGame::without_coalition(&controller.process, *node, budget), false).ok()?.lower()
        };
        self.starts.iter().map(from).min().flatten()
    }
}

impl Controller {
    /// The nodes that play reaches from the root with the memories `starts`. `play` gives a distribution of branches:
    /// over all rows where the coalition chooses, and else over those with the row that the opponents took.
    pub fn explore<M: Hash + Eq + Clone>(
        contest: &TurnBasedGame,
        starts: impl IntoIterator<Item = M>,
        mut play: impl FnMut(StateId, &M, Option<RowId>) -> Result<Vec<Branch<M>>, Stop>,
    ) -> Result<Self, Stop> {
        let matrix = contest.game.matrix();
        let mut nodes = IndexSet::<_, FxBuildHasher>::default();
        let initial = starts.into_iter().map(|memory| nodes.insert_full((contest.root, memory)).0 as StateId).collect();
        let (mut rows, mut first_row, mut mixes) = (Rows::new(matrix.numbers.clone()), vec![0], Vec::new());
        while let Some((state, memory)) = nodes.get_index(first_row.len() - 1).cloned() {
            contest.budget.tick(first_row.len())?;
            let taken: SmallVec<[_; 4]> = if contest.owns(state) {
                [None].into_iter().collect()
            } else {
                contest.rows(state).map(Some).collect()
            };
            for taken in taken {
                let mut mix = SmallVec::new();
                for Branch { chance, row, memories } in play(state, &memory, taken)? {
                    let certain = chance == Rational::ONE;
                    for ((to, p), memory) in matrix.row(row).zip(memories) {
                        let p = if certain { p } else { rows.numbers.intern(matrix.numbers.exact(p) * &chance) };
                        rows.add(nodes.insert_full((to, memory)).0 as StateId, p);
                    }
                    mix.push((row, if certain { NumberId::ONE } else { rows.numbers.intern(chance) }));
                }
                rows.close();
                mixes.push(mix);
            }
            first_row.push(rows.count());
        }
        let process = Game::without_players(initial, first_row, rows.into_matrix(nodes.len()));
        Ok(Controller { process, states: nodes.iter().map(|node| node.0).collect(), mixes })
    }

    /// The nodes that play can reach from `start`, which is the first.
    pub fn nodes_from(&self, start: StateId) -> IndexSet<StateId, FxBuildHasher> {
        let (mut nodes, mut next): (IndexSet<_, _>, _) = ([start].into_iter().collect(), 0);
        while let Some(&node) = nodes.get_index(next) {
            nodes.extend(self.process.rows(node).flat_map(|row| self.process.matrix().successors(row)));
            next += 1;
        }
        nodes
    }

    /// The expected reward of each row of the process.
    pub fn rewards(&self, rewards: &Rewards) -> Rewards {
        let (chances, mut numbers) = (&self.process.matrix().numbers, rewards.numbers.clone());
        let mut mean = |mix: &[(RowId, NumberId)]| match mix {
            [(row, _)] => rewards.values[*row as usize],
            _ => numbers
                .intern(mix.iter().fold(Rational::ZERO, |sum, &(row, p)| sum + chances.exact(p) * rewards.exact(row))),
        };
        Rewards { values: self.mixes.iter().map(|mix| mean(mix)).collect(), numbers }
    }

    /// The same score on the process.
    pub fn carry(&self, score: &MaxObjective) -> MaxObjective {
        let mut goal = score.goal.lifted(&self.states, &[]);
        goal.rewards = score.goal.rewards.as_ref().map(|rewards| self.rewards(rewards));
        MaxObjective { goal, side: score.side, surely: score.surely }
    }

    /// What it guarantees from each of `nodes`, whatever the opponents do.
    pub fn worth(
        &self,
        score: &MaxObjective,
        nodes: &[StateId],
        exact: bool,
        budget: &Budget,
    ) -> Result<Vec<SignedValue>, Stop> {
        self.carry(score).worth(&TurnBasedGame::without_coalition(&self.process, nodes[0], budget), nodes, exact)
    }
}
