//! Makes the circuit of an objective, with a node for each state and number of counted steps that play can reach.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Circuit, Gate, MINUS_INFINITY, Nodes, Wire};
use super::simplify::{EndlessPlay, simplified};
use crate::budget::{Budget, Stop};
use crate::game::{Coin, PlayerId, Rewards, RowId, StateId};
use crate::number::{Interval, Scalar, to_float};
use crate::objective::Objective;
use crate::solve::{Ending, Forever, Goal, Side};
use crate::strategy::mixtures;
use crate::strategy::unroll::{GoalStatus, StepCounter};

/// A circuit is given up once its edges, times the floats that a sweep keeps for each node, are more than this.
const MAX_SIZE: usize = 1 << 25;

/// A coin that is thrown in some state.
pub struct ThrownCoin<'a> {
    pub player: PlayerId,
    pub coin: &'a Coin,
    /// The first of its parameters. `None` if it keeps its probabilities.
    pub first_parameter: Option<usize>,
}

struct CircuitBuilder<'a> {
    objective: &'a Objective<'a>,
    side: Side,
    counter: StepCounter<'a>,
    nodes: Nodes,
    node_of: FxHashMap<(StateId, u64), u32>,
    /// The nodes that have no gate yet, each with its state and steps.
    pending: Vec<(u32, StateId, u64)>,
}

/// What a play without end scores. `None` if every play ends.
fn endless_play(goal: &Goal, side: Side) -> Option<EndlessPlay> {
    let Ending::Total(_, forever) = goal.ending else { return None };
    let is_signed = goal.rewards.as_ref().is_some_and(Rewards::any_negative);
    (!is_signed && (forever != Forever::One || goal.is_probability())).then(|| EndlessPlay {
        score: (side.sign() * forever.payoff::<Interval>().upper).max(MINUS_INFINITY) + 0.0,
        ceiling: match side {
            Side::Min => 0.0,
            Side::Max if goal.is_probability() && forever != Forever::Infinity => 1.0,
            Side::Max => f64::INFINITY,
        },
    })
}

/// The circuit for the score of `side` at the first root of `objective`, in which all other choices are the opponents'.
/// `None` if it would be too large, or the goal is neither step-bounded nor a total.
pub fn circuit_of<'c>(
    objective: &Objective,
    side: Side,
    parameters: usize,
    coins_at: impl Fn(StateId) -> SmallVec<[ThrownCoin<'c>; 2]>,
    budget: &Budget,
) -> Result<Option<Circuit>, Stop> {
    if !matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..)) {
        return Ok(None);
    }
    let (counter, nodes) = (StepCounter::new(&objective.goal), Nodes::default());
    let mut builder =
        CircuitBuilder { objective, side, counter, nodes, node_of: FxHashMap::default(), pending: vec![] };
    [0.0, side.sign()].into_iter().for_each(|payoff| _ = builder.nodes.push(Gate::Sum(payoff), &[]));
    let (root, mut done) = (builder.state(objective.roots[0], 0), 0);
    while let Some((node, state, steps)) = builder.pending.pop() {
        done += 1;
        budget.tick(done)?;
        builder.expand(node as usize, state, steps, &coins_at(state))?;
        let CircuitBuilder { nodes, .. } = &builder;
        let bytes = 3 * nodes.bytes() + nodes.count() * (parameters + 8) * size_of::<f64>();
        if nodes.edge_count() * (parameters + 4) > MAX_SIZE || budget.hold(bytes, "a circuit").is_err() {
            return Ok(None);
        }
    }
    budget.spend(100 * builder.nodes.edge_count());
    simplified(&builder.nodes, root, parameters, endless_play(&objective.goal, side), budget).map(Some)
}

impl CircuitBuilder<'_> {
    /// The node for `state` after `steps`. The first two nodes are for the plays that have ended.
    fn state(&mut self, state: StateId, steps: u64) -> u32 {
        match self.counter.status(state, steps) {
            GoalStatus::EndedWithZero => 0,
            GoalStatus::EndedWithOne => 1,
            GoalStatus::Running => *self.node_of.entry((state, steps)).or_insert_with(|| {
                let node = self.nodes.push(Gate::Reply, &[]);
                self.pending.push((node, state, steps));
                node
            }),
        }
    }

    fn earning(&self, rewards: Option<&Rewards>, index: u32) -> Gate {
        let reward = rewards.map_or(Interval::ZERO, |own| Interval::of(&own.numbers, own.values[index as usize]));
        Gate::Sum(if self.side == Side::Max { reward } else { reward.negated() }.upper)
    }

    fn row(&mut self, row: RowId, steps: u64) -> u32 {
        let (objective, steps) = (self.objective, self.counter.horizon().min(steps + 1));
        let matrix = objective.game().matrix();
        let edge = |(to, p)| Wire { to: self.state(to, steps), weight: matrix.numbers().float(p) };
        let inputs: SmallVec<[Wire; 16]> = matrix.row(row).map(edge).collect();
        self.nodes.push(self.earning(objective.goal.rewards.as_ref(), row), &inputs)
    }

    /// The node that throws `coins`. `outcomes` has a node for each way in which they can fall, in lexicographic order.
    fn throw(&mut self, coins: &[ThrownCoin], outcomes: &[u32]) -> u32 {
        let [ThrownCoin { coin, first_parameter, .. }, later @ ..] = coins else { return outcomes[0] };
        let sides = outcomes.chunks(outcomes.len() / coin.len());
        let sides: SmallVec<[u32; 8]> = sides.map(|outcomes| self.throw(later, outcomes)).collect();
        let Some(first) = first_parameter else {
            let inputs = sides.iter().zip(*coin).map(|(&to, entry)| Wire { to, weight: to_float(&entry.1) });
            return self.nodes.push(Gate::Sum(0.0), &Vec::from_iter(inputs));
        };
        let (&last, others) = sides.split_last().expect("an action");
        let flip = |rest, (index, &own)| self.nodes.push(Gate::Flip(first + index), &[own, rest].map(Wire::unweighted));
        others.iter().enumerate().rfold(last, flip)
    }

    fn expand(&mut self, node: usize, state: StateId, steps: u64, coins: &[ThrownCoin]) -> Result<(), Stop> {
        if let Some(payoff) = self.counter.extra_reward(steps) {
            self.nodes.set(node, self.earning(Some(payoff), state), &[]);
            return Ok(());
        }
        let rows = self.objective.game().rows(state);
        let of_row: SmallVec<[u32; 16]> = rows.clone().map(|row| self.row(row, steps)).collect();
        let mut replies = of_row.clone();
        if !coins.is_empty() {
            let thrown: SmallVec<[_; 2]> = coins.iter().map(|own| (own.player, own.coin)).collect();
            replies.clear();
            for mixture in mixtures(self.objective.game(), state, &thrown)? {
                let outcomes = mixture.iter().map(|(row, _)| of_row[(row - rows.start) as usize]);
                replies.push(self.throw(coins, &SmallVec::<[u32; 8]>::from_iter(outcomes)));
            }
        }
        match replies[..] {
            [only] => self.nodes.copy(node, only as usize),
            _ => self.nodes.set(node, Gate::Reply, &Vec::from_iter(replies.into_iter().map(Wire::unweighted))),
        }
        Ok(())
    }
}
