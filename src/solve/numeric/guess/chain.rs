//! Solves the Markov chain of a pair of strategies, one strongly connected part at a time. Those parts are often far
//! smaller than the game's.
//!
//! Elimination is not slowed by rare exits or long walks, but fills the matrix of a grid. A Krylov method is the other
//! way round. So elimination comes first, with a limit on its work that grows whenever the Krylov method falls short.

use super::krylov::Accuracy;
use super::system::{LinearSystem, SystemBuilder};
use crate::budget::{Budget, Stop};
use crate::solve::numeric::elimination::{self, Equation};
use crate::solve::strongly_connected;

/// The updates of a coefficient that elimination always gets: for a part, and for each of its terms.
const LEAST_WORK: usize = 20_000;
const WORK_FOR_A_TERM: usize = 8;
/// The limit on the Krylov steps for one part. About 50 are usual.
const MOST_STEPS: usize = 1000;

/// What the chains of one game have shown so far.
pub struct ChainSolver {
    /// The size of a part that elimination has given up on.
    too_large: usize,
    /// The work that elimination gets because the Krylov method has fallen short.
    extra_work: usize,
    /// The Krylov steps that are left, for parts of the whole chain's size.
    pub steps: f64,
}

impl ChainSolver {
    pub fn new(steps: usize) -> Self {
        ChainSolver { too_large: usize::MAX, extra_work: 0, steps: steps as f64 }
    }

    /// Moves `values` to the solution of `chain`, or toward it. The chain must have no loops, and be left almost surely.
    pub fn solve(
        &mut self,
        chain: &LinearSystem,
        values: &mut [f64],
        accuracy: Accuracy,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (states, mut positions) = (Vec::from_iter(0..values.len() as u32), vec![0; values.len()]);
        budget.spend(10 * chain.work());
        let successors = |state| chain.successors(state).iter().copied();
        strongly_connected(states.len(), &states, successors, budget, |part| {
            if let &[state] = part {
                values[state as usize] = chain.right_side(state, values);
                return Ok(());
            }
            (0..).zip(part).for_each(|(position, &state)| positions[state as usize] = position);
            let mut system = SystemBuilder::with_capacity(part.len(), 2 * part.len());
            for &state in part {
                let (mut constant, mut exit) = (chain.constants[state as usize], chain.exits[state as usize]);
                for (to, p) in chain.terms_of(state) {
                    match positions[to as usize] {
                        position if part.get(position as usize) == Some(&to) => system.pending.push((position, p)),
                        _ => (constant, exit) = (constant + p * values[to as usize], exit + p),
                    }
                }
                system.close(constant, exit, None);
            }
            let mut own = Vec::from_iter(part.iter().map(|&state| values[state as usize]));
            let share = part.len() as f64 / states.len() as f64;
            self.solve_part(system.finish(part.len()), &mut own, share, accuracy, budget)?;
            part.iter().zip(own).for_each(|(&state, value)| values[state as usize] = value);
            Ok(())
        })
    }

    fn solve_part(
        &mut self,
        system: LinearSystem,
        values: &mut Vec<f64>,
        share: f64,
        accuracy: Accuracy,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let least_work = LEAST_WORK + WORK_FOR_A_TERM * system.terms.nnz();
        if values.len() < self.too_large / 2 {
            let equation = |state: u32| Equation {
                terms: system.terms_of(state).collect(),
                exit: system.exits[state as usize],
                constant: system.constants[state as usize],
            };
            let equations = (0..values.len() as u32).map(equation).collect();
            budget.spend(40 * system.work());
            if let Some(solution) = elimination::solve(equations, least_work + self.extra_work, budget)? {
                *values = solution;
                return Ok(());
            }
            self.too_large = values.len();
        }
        let (work, most) = (system.work(), MOST_STEPS.min((self.steps / share) as usize));
        let steps = system.approach(values, accuracy, most, budget)?;
        self.steps -= steps as f64 * share;
        if steps == MOST_STEPS {
            (self.too_large, self.extra_work) = (usize::MAX, self.extra_work + steps * work / 4);
        }
        Ok(())
    }
}
