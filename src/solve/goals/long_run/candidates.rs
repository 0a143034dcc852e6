//! Heuristics that suggest optimal policies for a long-run average: value iteration, and strategy iteration under a
//! discount. None proves anything.

use crate::budget::{Budget, Stop};
use crate::game::RowId;
use crate::solve::numeric::bellman::{Bellman, BellmanScalar};
use crate::solve::numeric::elimination::{self, Equation};
use crate::solve::numeric::guess::FloatIteration;
use crate::solve::numeric::strategy_iteration::best;
use crate::solve::{Arena, Policy};

/// A policy for each side.
#[derive(Clone, PartialEq)]
pub struct PolicyPair {
    pub first: Policy,
    pub second: Policy,
}

/// A row's reward and the mean of `bias` after it, in plain floats.
fn estimate<S: BellmanScalar>(bellman: &Bellman<S>, row: RowId, bias: &[f64]) -> f64 {
    let matrix = bellman.arena.matrix();
    let future: f64 = matrix.row(row).map(|(to, p)| matrix.numbers().float(p) * bias[to as usize]).sum();
    future + bellman.reward(row).map_or(0.0, |reward| reward.bounds().middle())
}

impl PolicyPair {
    /// The policies that take the first move everywhere.
    pub fn new(arena: &Arena, budget: &Budget) -> Result<Self, Stop> {
        let any = |side| Policy::preferring(arena, side, budget, |_, _| true);
        Ok(PolicyPair { first: any(arena.first())?, second: any(arena.first().other())? })
    }

    /// Advances `bias` by `sweeps` steps of value iteration, and makes both policies greedy as in the last step.
    pub fn iterate_values<S: BellmanScalar>(
        &mut self,
        bellman: &Bellman<S>,
        bias: &mut [f64],
        sweeps: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (arena, picks, replies) = (bellman.arena, &mut self.first.choices, &mut self.second.choices);
        for _ in 0..sweeps {
            budget.check()?;
            let before = bias.to_vec();
            let value = |&row: &RowId| estimate(bellman, row, &before);
            for (step, &state) in arena.states().iter().enumerate() {
                budget.tick(step)?;
                for group in arena.groups(state) {
                    replies[group as usize] = best(arena.first().other(), arena.rows(group), value);
                }
                let pick = best(arena.first(), arena.groups(state), |&group| value(&replies[group as usize]));
                picks[state as usize] = pick;
                // Staying put half of the time removes periodicity, and does not change which policies are best.
                bias[state as usize] = (before[state as usize] + value(&replies[pick as usize])) / 2.0;
            }
        }
        Ok(())
    }

    /// Takes the moves of `iteration`, which was made for the bias of `arena`.
    pub fn copy(&mut self, arena: &Arena, iteration: &FloatIteration) {
        let mut states = arena.states().to_vec();
        states.sort_unstable();
        for (number, state) in (0..).zip(states) {
            let (pick, replies) = iteration.moves(number);
            self.first.choices[state as usize] = arena.groups(state).start + pick as u32;
            arena
                .groups(state)
                .zip(replies)
                .for_each(|(group, at)| self.second.choices[group as usize] = arena.row(group, at));
        }
    }

    /// Strategy iteration (Hoffman, Karp 1966) for the discounted reward, where play ends at each step with the
    /// probability `stop`. It gives up after about `work` updates of a coefficient.
    pub fn iterate_discounted<S: BellmanScalar>(
        &mut self,
        bellman: &Bellman<S>,
        stop: &S,
        work: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (arena, picks, replies) = (bellman.arena, &mut self.first.choices, &mut self.second.choices);
        let (matrix, discount) = (arena.matrix(), S::ONE.minus(stop));
        for _ in 0..work / (4 * arena.states().len()) {
            let mut equations = vec![Equation { terms: Vec::new(), exit: S::ONE, constant: S::ZERO }; arena.capacity()];
            for (step, &state) in arena.states().iter().enumerate() {
                budget.tick(step)?;
                let row = replies[picks[state as usize] as usize];
                // The first reward is discounted too, so that rows compare as they do without a discount.
                equations[state as usize] = Equation {
                    terms: matrix.row(row).map(|(to, p)| (to, discount.times(&S::of(matrix.numbers(), p)))).collect(),
                    exit: stop.clone(),
                    constant: discount.times(&bellman.with_reward(row, S::ZERO)),
                };
            }
            let Some(values) = elimination::solve(equations, work, budget)? else { break };
            let beats = |new: RowId, old: RowId, order| {
                new != old && bellman.row(new, &values).compare(&bellman.row(old, &values)) == Some(order)
            };
            let mut changed = false;
            for &state in arena.states() {
                budget.check()?;
                for group in arena.groups(state) {
                    for row in arena.rows(group) {
                        if beats(row, replies[group as usize], arena.first().other().better()) {
                            replies[group as usize] = row;
                            changed |= group == picks[state as usize];
                        }
                    }
                }
            }
            // The first side switches only against a best reply.
            if changed {
                continue;
            }
            for &state in arena.states() {
                budget.check()?;
                let pick = &mut picks[state as usize];
                for group in arena.groups(state) {
                    if beats(replies[group as usize], replies[*pick as usize], arena.first().better()) {
                        (*pick, changed) = (group, true);
                    }
                }
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }
}
