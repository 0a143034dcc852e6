//! Orders the nodes of a circuit so that inputs come first, folds constants, and merges equal nodes outside cycles
//! (hash consing). States that differ only in what no longer matters thus become one node.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Circuit, Gate, HUGE, MINUS_INFINITY, Nodes, Stage, Wire};
use crate::budget::{Budget, Stop};
use crate::number::{Interval, Scalar};
use crate::solve::strongly_connected;

const UNPLACED: u32 = u32::MAX;
/// The constant for an endless play, if there is one, is the first new node.
const ENDLESS: u32 = 0;

type Inputs = SmallVec<[Wire; 16]>;

/// A play without end and without reward.
#[derive(Clone, Copy)]
pub struct EndlessPlay {
    pub score: f64,
    /// The most that any play scores. If that is more than `score`, no play scores less.
    pub ceiling: f64,
}

pub struct Simplifier<'a> {
    old: &'a Nodes,
    endless: Option<EndlessPlay>,
    /// The relative error that the old weights have from an earlier simplification. Without one the result is a
    /// template, in which the weights of a sum must still add up to 1.
    earlier_rounding: Option<f64>,
    new: Nodes,
    stages: Vec<Stage>,
    /// The new node for each old one.
    place: Vec<u32>,
    known: FxHashMap<SmallVec<[u64; 6]>, u32>,
}

impl<'a> Simplifier<'a> {
    pub fn new(old: &'a Nodes, endless: Option<EndlessPlay>, earlier_rounding: Option<f64>) -> Self {
        let (place, known) = (vec![UNPLACED; old.count()], FxHashMap::default());
        let mut own =
            Simplifier { old, endless, earlier_rounding, new: Nodes::default(), stages: vec![], place, known };
        endless.into_iter().for_each(|play| _ = own.intern(Gate::Sum(play.score), &[]));
        own
    }

    pub fn circuit(mut self, root: u32, parameters: usize, budget: &Budget) -> Result<Circuit, Stop> {
        let Simplifier { old, endless, earlier_rounding, .. } = self;
        let inputs = |node: u32| old.get(node as usize).1.iter().map(|edge| edge.to);
        strongly_connected(old.count(), &[root], inputs, budget, |component| self.add(component, budget))?;
        self.end_stage(Vec::new());
        // A weight is a sum of rounded weights, and is then used in a sum of as many terms, or of one for each
        // parameter.
        let terms = (0..old.count()).map(|node| old.get(node).1.len()).max().unwrap_or(0) + parameters + 8;
        let score = endless.map_or(0.0, |play| play.score);
        Ok(Circuit {
            nodes: self.new,
            stages: self.stages,
            root: self.place[root as usize] as usize,
            parameters,
            start: if score.abs() <= 1.0 { score } else { 0.0 },
            ceiling: endless.map_or(f64::INFINITY, |play| play.ceiling),
            may_stay_at_ceiling: endless.is_some_and(|play| play.score == play.ceiling),
            rounding: 2.0 * terms as f64 * f64::EPSILON + earlier_rounding.unwrap_or(0.0),
        })
    }

    /// Makes a stage of the nodes that are in none.
    fn end_stage(&mut self, heads: Vec<usize>) {
        let nodes = self.stages.last().map_or(0, |last| last.nodes.end)..self.new.count();
        self.stages.extend((!nodes.is_empty()).then_some(Stage { nodes, heads }));
    }

    /// Places a strongly connected `component`, all of whose other inputs are placed.
    fn add(&mut self, component: &[u32], budget: &Budget) -> Result<(), Stop> {
        self.settle_endless(component, budget)?;
        let open: SmallVec<[u32; 4]> =
            component.iter().copied().filter(|&node| self.place[node as usize] == UNPLACED).collect();
        if let [node] = open[..]
            && self.old.get(node as usize).1.iter().all(|edge| edge.to != node)
        {
            let (gate, inputs) = self.folded(node);
            self.place[node as usize] = self.intern(gate, &inputs);
        } else if !open.is_empty() {
            self.end_stage(Vec::new());
            open.iter().zip(self.new.count()..).for_each(|(&node, place)| self.place[node as usize] = place as u32);
            let mut heads = Vec::new();
            for &node in &open {
                let (gate, inputs) = self.folded(node);
                heads.extend(inputs.iter().map(|edge| edge.to as usize).filter(|&to| to >= self.new.count()));
                self.new.push(gate, &inputs);
            }
            heads.sort_unstable();
            heads.dedup();
            self.end_stage(heads);
        }
        Ok(())
    }

    /// Makes constants of the nodes of `component` that score like an endless play whatever the parameters are. They
    /// are a greatest fixpoint, and no iteration could prove their score.
    fn settle_endless(&mut self, component: &[u32], budget: &Budget) -> Result<(), Stop> {
        let Some(EndlessPlay { score, ceiling }) = self.endless else { return Ok(()) };
        component.iter().for_each(|&node| self.place[node as usize] = ENDLESS);
        let ignores_rewards = score == f64::INFINITY || score == MINUS_INFINITY;
        loop {
            let mut has_changed = false;
            for &node in component {
                let (gate, inputs) = self.old.get(node as usize);
                let is_settled = |edge: &Wire| self.place[edge.to as usize] == ENDLESS;
                let stays = match gate {
                    Gate::Sum(constant) if inputs.is_empty() => constant == score,
                    Gate::Sum(reward) if reward != 0.0 && !ignores_rewards => false,
                    Gate::Reply if score < ceiling => inputs.iter().any(is_settled),
                    _ => inputs.iter().all(is_settled),
                };
                if !stays && self.place[node as usize] == ENDLESS {
                    (self.place[node as usize], has_changed) = (UNPLACED, true);
                }
            }
            if !has_changed || component.len() == 1 {
                return Ok(());
            }
            budget.check()?;
        }
    }

    /// The old `node` on new inputs, of which equal ones are merged and constant ones folded.
    fn folded(&self, node: u32) -> (Gate, Inputs) {
        let (gate, old) = self.old.get(node as usize);
        let mut inputs: Inputs = old.iter().map(|edge| Wire { to: self.place[edge.to as usize], ..*edge }).collect();
        let constant = |edge: &Wire| self.new.constant(Some(edge.to as usize).filter(|&to| to < self.new.count())?);
        let only = |to| (Gate::Sum(0.0), Inputs::from_slice(&[Wire::unweighted(to)]));
        if !inputs.is_empty() && inputs.iter().all(|edge| edge.to == inputs[0].to) {
            // Weights sum to exactly 1, which their floats need not.
            (_, inputs) = only(inputs[0].to);
            if !matches!(gate, Gate::Sum(reward) if reward != 0.0) {
                return only(inputs[0].to);
            }
        }
        if matches!(gate, Gate::Flip(_)) {
            return (gate, inputs);
        }
        inputs.sort_by_key(|edge| edge.to);
        inputs.dedup_by(|next, kept| (next.to == kept.to).then(|| kept.weight += next.weight).is_some());
        let Gate::Sum(reward) = gate else {
            let least = inputs.iter().filter_map(constant).fold(f64::INFINITY, f64::min);
            inputs.retain(|edge| constant(edge).is_none_or(|own| own == least));
            inputs.iter_mut().for_each(|edge| edge.weight = 1.0);
            return if inputs.len() == 1 { only(inputs[0].to) } else { (gate, inputs) };
        };
        let constants = inputs.iter().filter(|edge| constant(edge).is_some()).count();
        if !old.is_empty() && (constants == 0 || constants < inputs.len() && self.earlier_rounding.is_none()) {
            return (gate, inputs);
        }
        let error = self.earlier_rounding.unwrap_or(0.0);
        let (mut sum, widening) = (Interval::point(reward), Interval::new(1.0 - error, 1.0 + error));
        for edge in old {
            let Some(own) = constant(&Wire::unweighted(self.place[edge.to as usize])) else { continue };
            sum = sum.plus(&Interval::point(edge.weight).outwards().times(&widening).times(&Interval::point(own)));
        }
        inputs.retain(|edge| constant(edge).is_none());
        (Gate::Sum(if sum.upper <= HUGE { sum.upper.max(MINUS_INFINITY) } else { f64::INFINITY }), inputs)
    }

    fn intern(&mut self, gate: Gate, inputs: &[Wire]) -> u32 {
        let head = match (gate, inputs) {
            (Gate::Sum(0.0), &[Wire { to, weight: 1.0 }]) => return to,
            (Gate::Sum(constant), _) => [0, (constant + 0.0).to_bits()],
            (Gate::Flip(parameter), _) => [1, parameter as u64],
            (Gate::Reply, _) => [2, 0],
        };
        let key = head.into_iter().chain(inputs.iter().flat_map(|edge| [edge.to.into(), edge.weight.to_bits()]));
        *self.known.entry(key.collect()).or_insert_with(|| self.new.push(gate, inputs))
    }
}
