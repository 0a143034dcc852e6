//! Solves the Markov chain of a pair of strategies, one strongly connected part at a time. Those parts are often far
//! smaller than the game's.
//!
//! Elimination is not slowed by rare exits or long walks, but fills the matrix of a grid. A Krylov method is the other
//! way round. So elimination comes first, with little work. It gets more only where the Krylov method stalls.

use super::krylov::{KrylovTolerance, StepLimits};
use super::system::{LinearSystem, SystemBuilder};
use crate::budget::{Budget, Stop};
use crate::solve::graph::numbered_components;
use crate::solve::numeric::elimination::{self, Equation};

/// The updates of a coefficient that elimination always gets: for a part, and for each of its terms.
const LEAST_WORK: usize = 20_000;
const WORK_FOR_A_TERM: usize = 8;
/// The Krylov steps for all chains of a game, at the least patience. About 300 are usual.
const STEPS: usize = 2000;
/// A large part gets one more for each thousand states.
const STEPS_TO_STALL: usize = 50;
/// How much more work elimination gets after a stall.
const STALL_FACTOR: usize = 4;

/// What the chains of one game have shown so far.
pub struct SparseSolver {
    /// The size of a part that elimination has given up on.
    too_large: usize,
    least_work: usize,
    work_for_a_term: usize,
    /// A factor on all limits.
    pub patience: usize,
    /// The Krylov steps that are left, for parts of the whole chain's size. There are none once both methods have
    /// failed.
    pub steps: f64,
}

impl SparseSolver {
    pub fn new(patience: usize) -> Self {
        SparseSolver {
            too_large: usize::MAX,
            least_work: LEAST_WORK,
            work_for_a_term: WORK_FOR_A_TERM,
            patience,
            steps: (STEPS * patience) as f64,
        }
    }

    /// Moves `values` to the solution of `chain`, or toward it. The chain must have no loops, and be left almost
    /// surely.
    pub fn solve(
        &mut self,
        chain: &LinearSystem,
        values: &mut [f64],
        tolerance: KrylovTolerance,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let count = values.len();
        budget.spend(10 * chain.work());
        let successors = |state| chain.successors(state).iter().copied();
        let solved = numbered_components(count, 0..count as u32, successors, budget, |part, positions| {
            if let &[state] = part {
                values[state as usize] = chain.right_side(state, values);
                return Ok(());
            }
            let mut system = SystemBuilder::with_capacity(part.len(), 2 * part.len());
            for &state in part {
                let (mut constant, mut exit) = (chain.constants[state as usize], chain.exits[state as usize]);
                for (to, p) in chain.terms_of(state) {
                    match positions.within(part, to) {
                        Some(position) => system.pending.push((position, p)),
                        None => (constant, exit) = (constant + p * values[to as usize], exit + p),
                    }
                }
                system.close(constant, exit, None);
            }
            let mut own = Vec::from_iter(part.iter().map(|&state| values[state as usize]));
            let share = part.len() as f64 / count as f64;
            self.solve_part(&system.finish(part.len()), &mut own, share, tolerance, budget)?;
            part.iter().zip(own).for_each(|(&state, value)| values[state as usize] = value);
            Ok(())
        });
        solved.map(drop)
    }

    fn solve_part(
        &mut self,
        system: &LinearSystem,
        values: &mut Vec<f64>,
        share: f64,
        tolerance: KrylovTolerance,
        budget: &Budget,
    ) -> Result<(), Stop> {
        // A large part with long rows would fill at once.
        let is_sparse = system.terms.nnz() < 16 * values.len() + LEAST_WORK / 8;
        if is_sparse && values.len() < self.too_large / 2 && self.eliminate(system, values, budget)? || self.steps < 1.0
        {
            return Ok(());
        }
        let to_stall = (STEPS_TO_STALL + values.len() / 1000) * self.patience;
        let limits = StepLimits { in_all: (self.steps / share) as usize, to_stall };
        let (steps, has_stalled) = system.approach(values, tolerance, limits, budget)?;
        self.steps -= steps as f64 * share;
        if has_stalled {
            let factor = STALL_FACTOR * self.patience;
            (self.least_work, self.work_for_a_term) = (16 * factor * LEAST_WORK, factor * WORK_FOR_A_TERM);
            self.too_large = usize::MAX;
            if !self.eliminate(system, values, budget)? {
                self.steps = 0.0;
            }
        }
        Ok(())
    }

    fn eliminate(&mut self, system: &LinearSystem, values: &mut Vec<f64>, budget: &Budget) -> Result<bool, Stop> {
        let equation = |state: u32| Equation {
            terms: system.terms_of(state).collect(),
            exit: system.exits[state as usize],
            constant: system.constants[state as usize],
        };
        let (equations, work) =
            ((0..values.len() as u32).map(equation).collect(), self.work_for_a_term * system.terms.nnz());
        budget.spend(40 * system.work());
        let Some(solution) = elimination::solve(equations, self.least_work + work, budget)? else {
            self.too_large = values.len();
            return Ok(false);
        };
        *values = solution;
        Ok(true)
    }
}
