//! Unfolds an objective into a *template*, with a node for each state and number of counted steps that play can reach.
//!
//! A template leaves open what the lists do, so one serves all memoryless lists. A *decision* is what the lists can
//! know of a state: the cells of their machines, and the moves of its rows.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Circuit, Gate, MINUS_INFINITY, Nodes, Wire};
use super::simplify::{EndlessPlay, Simplifier};
use crate::budget::{Budget, Stop};
use crate::game::{Rewards, RowId, StateId};
use crate::number::{Interval, NarrowSlice, Scalar};
use crate::objective::{Allies, Objective};
use crate::solve::{Ending, Forever, Goal, Side};
use crate::strategy::Cells;
use crate::strategy::unroll::{GoalStatus, StepCounter};

/// A circuit is given up once its edges, times the floats that a sweep keeps for each node, are more than this.
const MAX_SIZE: usize = 1 << 25;

pub struct Template {
    /// Each of its flips stands for the decision with that number, and has an input for each row. Each of its sums has
    /// all its inputs or none.
    pub(super) circuit: Circuit,
    /// For each decision, one of its states and the cells there.
    pub(super) decisions: Vec<(StateId, Cells)>,
    pub(super) endless: Option<EndlessPlay>,
}

struct CircuitBuilder<'a> {
    objective: &'a Objective<'a>,
    side: Side,
    counter: StepCounter<'a>,
    nodes: Nodes,
    node_of: FxHashMap<(StateId, u64), u32>,
    decision_of: FxHashMap<(Cells, NarrowSlice<'a, u32>), usize>,
    decisions: Vec<(StateId, Cells)>,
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

/// Whether `nodes` are few enough to be swept with so many `parameters`.
pub(super) fn fits(nodes: &Nodes, parameters: usize, budget: &Budget) -> bool {
    let bytes = 3 * nodes.bytes() + nodes.count() * (parameters + 8) * size_of::<f64>();
    nodes.edge_count() * (parameters + 4) <= MAX_SIZE && budget.hold(bytes, "a circuit").is_ok()
}

impl Template {
    /// The template for the score of `side` at `root`. `None` if it would be too large, or the goal is neither
    /// step-bounded nor a total.
    pub fn new(
        objective: &Objective,
        root: StateId,
        side: Side,
        cells: impl Fn(StateId) -> Cells,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        if !matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..))
            || objective.allies != Allies::Nobody
            || objective.game().matrix().has_intervals()
        {
            return Ok(None);
        }
        let mut builder = CircuitBuilder {
            objective,
            side,
            counter: StepCounter::new(&objective.goal),
            nodes: Nodes::default(),
            node_of: FxHashMap::default(),
            decision_of: FxHashMap::default(),
            decisions: Vec::new(),
            pending: Vec::new(),
        };
        [0.0, side.sign()].into_iter().for_each(|payoff| _ = builder.nodes.push(Gate::Sum(payoff), &[]));
        let (root, mut done) = (builder.state(root, 0), 0);
        while let Some((node, state, steps)) = builder.pending.pop() {
            done += 1;
            budget.tick(done)?;
            builder.expand(node as usize, state, steps, &cells);
            if !fits(&builder.nodes, 0, budget) {
                return Ok(None);
            }
        }
        budget.spend(100 * builder.nodes.edge_count());
        let endless = endless_play(&objective.goal, side);
        let circuit = Simplifier::new(&builder.nodes, endless, None).circuit(root, 0, budget)?;
        Ok(Some(Template { circuit, decisions: builder.decisions, endless }))
    }

    /// The cells of each decision.
    pub fn cells(&self) -> impl Iterator<Item = &Cells> {
        self.decisions.iter().map(|(_, cells)| cells)
    }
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
        Gate::Sum(self.side.signed(reward).upper)
    }

    fn row(&mut self, row: RowId, steps: u64) -> u32 {
        let (objective, steps) = (self.objective, self.counter.horizon().min(steps + 1));
        let matrix = objective.game().matrix();
        let edge = |(to, p)| Wire { to: self.state(to, steps), weight: matrix.numbers().float(p) };
        let inputs: SmallVec<[Wire; 16]> = matrix.row(row).map(edge).collect();
        self.nodes.push(self.earning(objective.goal.rewards.as_ref(), row), &inputs)
    }

    fn expand(&mut self, node: usize, state: StateId, steps: u64, cells: impl Fn(StateId) -> Cells) {
        if let Some(payoff) = self.counter.extra_reward(steps) {
            return self.nodes.set(node, self.earning(Some(payoff), state), &[]);
        }
        let game = self.objective.game();
        let rows: SmallVec<[Wire; 16]> = game.rows(state).map(|row| Wire::unweighted(self.row(row, steps))).collect();
        if let [only] = rows[..] {
            return self.nodes.copy(node, only.to as usize);
        } else if self.objective.intermediate.contains(state as usize) {
            return self.nodes.set(node, Gate::Reply, &rows);
        }
        let decision = self.decision_of.entry((cells(state), game.tags(state))).or_insert_with_key(|(cells, _)| {
            self.decisions.push((state, cells.clone()));
            self.decisions.len() - 1
        });
        self.nodes.set(node, Gate::Flip(*decision), &rows);
    }
}
