//! The nodes of a circuit.

use std::ops::Range;

use crate::budget::{Budget, Stop};

/// A score above this counts as infinite, so that no sweep overflows.
pub const HUGE: f64 = 1e100;
/// Stands for the score −∞, which it bounds from above.
pub const MINUS_INFINITY: f64 = -1e30;

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    /// This constant plus the weighted sum of the inputs. Without inputs, play has ended.
    Sum(f64),
    /// The first of two inputs with the probability that this parameter gives, and else the second.
    Flip(usize),
    /// The least of the inputs: the opponents' reply.
    Reply,
}

#[derive(Clone, Copy)]
pub struct Wire {
    pub to: u32,
    /// Only a sum has use for it.
    pub weight: f64,
}

/// Gates with their inputs.
#[derive(Clone, Default)]
pub struct Nodes {
    gates: Vec<(Gate, Range<u32>)>,
    edges: Vec<Wire>,
}

/// A run of nodes. Every cycle among them passes one of the `heads`, which alone are inputs of earlier nodes.
pub struct Stage {
    pub nodes: Range<usize>,
    pub heads: Vec<usize>,
}

pub struct Circuit {
    pub nodes: Nodes,
    /// All nodes in order. Their inputs lie in their own stage or an earlier one.
    pub stages: Vec<Stage>,
    pub root: usize,
    pub parameters: usize,
    /// The score of a play without end and without reward if that is finite, and else 0. Iteration starts there.
    pub start: f64,
    /// No node scores more.
    pub ceiling: f64,
    /// Whether a play without end scores that much.
    pub may_stay_at_ceiling: bool,
    /// The error of computing one node in floats is at most this share of the absolute sum of its terms.
    pub rounding: f64,
}

impl Wire {
    pub fn unweighted(to: u32) -> Self {
        Wire { to, weight: 1.0 }
    }
}

impl Circuit {
    /// Whether play can stay on a cycle for ever without reward, if the opponents help and each flip takes an end of
    /// its range. The equations of such a cycle have many solutions.
    pub fn has_end_component(&self, ranges: &[[f64; 2]], budget: &Budget) -> Result<bool, Stop> {
        for Stage { nodes, .. } in self.stages.iter().filter(|stage| !stage.heads.is_empty()) {
            let (mut stays, mut has_changed) = (vec![true; nodes.len()], true);
            while std::mem::take(&mut has_changed) {
                budget.check()?;
                for node in nodes.clone() {
                    let inside = |edge: &Wire| (edge.to as usize).checked_sub(nodes.start).is_some_and(|at| stays[at]);
                    let goes_on = match self.nodes.get(node) {
                        (Gate::Sum(constant), inputs) => {
                            let share =
                                || inputs.iter().filter(|edge| inside(edge)).map(|edge| edge.weight).sum::<f64>();
                            constant == 0.0 && share() >= 1.0 - self.rounding
                        }
                        (Gate::Flip(own), inputs) => {
                            let (first, second, [low, high]) = (inside(&inputs[0]), inside(&inputs[1]), ranges[own]);
                            first && (second || high == 1.0) || second && low == 0.0
                        }
                        (Gate::Reply, inputs) => inputs.iter().any(inside),
                    };
                    has_changed |= std::mem::replace(&mut stays[node - nodes.start], goes_on) != goes_on;
                }
            }
            if stays.contains(&true) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Nodes {
    pub fn count(&self) -> usize {
        self.gates.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.gates[..]) + size_of_val(&self.edges[..])
    }

    #[inline]
    pub fn get(&self, node: usize) -> (Gate, &[Wire]) {
        let (gate, inputs) = &self.gates[node];
        (*gate, &self.edges[inputs.start as usize..inputs.end as usize])
    }

    /// The score of `node`, if it has no inputs.
    pub fn constant(&self, node: usize) -> Option<f64> {
        if let (Gate::Sum(constant), []) = self.get(node) { Some(constant) } else { None }
    }

    pub fn push(&mut self, gate: Gate, inputs: &[Wire]) -> u32 {
        self.gates.push((gate, 0..0));
        self.set(self.count() - 1, gate, inputs);
        self.count() as u32 - 1
    }

    pub fn set(&mut self, node: usize, gate: Gate, inputs: &[Wire]) {
        self.gates[node] = (gate, self.edges.len() as u32..(self.edges.len() + inputs.len()) as u32);
        self.edges.extend_from_slice(inputs);
    }

    /// Makes `node` do what `other` does.
    pub fn copy(&mut self, node: usize, other: usize) {
        self.gates[node] = self.gates[other].clone();
    }
}
