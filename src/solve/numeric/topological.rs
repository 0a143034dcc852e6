//! Topological solving of reachability, safety and total reward: one strongly connected component at a time, each after
//! those that it can reach. A single state is solved in closed form. In a larger component, graph analysis finds the
//! values 0, 1 and infinity, and an iteration scheme the rest.

use super::bellman::{Bellman, BellmanScalar};
use super::compact::CompactComponent;
use crate::budget::Stop;
use crate::game::{RowId, StateId, complement};
use crate::number::{Interval, Scalar};
use crate::solve::graph::{Subarena, Winning};
use crate::solve::{ArenaRows, Effort, Ends, Forever, strongly_connected};

/// The states of a cyclic component whose values graph analysis leaves open, with all that is needed to solve them.
pub struct OpenComponent<'a, S> {
    pub bellman: &'a Bellman<'a, S>,
    pub subarena: &'a Subarena<'a>,
    pub forever: Forever,
    /// Whether some reward is negative.
    pub signed: bool,
    pub effort: Effort<'a>,
    /// Bounds that are known to hold, for each state of the arena.
    pub seed: Option<&'a [Interval]>,
}

impl<S: BellmanScalar> OpenComponent<'_, S> {
    pub fn has_matrix_game(&self) -> bool {
        self.subarena.states().iter().any(|&state| self.bellman.arena.is_matrix_game(state))
    }
}

/// Writes the values of the states of a component into a vector that has those of its exits.
pub type ComponentSolver<S> = fn(&OpenComponent<S>, &mut [S]) -> Result<(), Stop>;

/// The value of each state, with `solve_component` as the scheme for cyclic components. A `seed` must enclose the
/// values.
pub fn solve<S: BellmanScalar>(
    bellman: &Bellman<S>,
    ends: &Ends,
    forever: Forever,
    effort: Effort,
    seed: Option<&[Interval]>,
    solve_component: ComponentSolver<S>,
) -> Result<Vec<S>, Stop> {
    let (arena, budget) = (bellman.arena, effort.budget);
    let signed = bellman.is_signed();
    let mut values = vec![S::ZERO; arena.capacity()];
    // Scratch space for cyclic components. An acyclic arena never needs it.
    let mut positions = Vec::new();

    let successors = |state| {
        let rows = if ends.contains(state) { ArenaRows::default() } else { arena.all_rows(state) };
        rows.flat_map(|row| arena.matrix().successors(row)).copied()
    };
    let cyclic = |bellman: &Bellman<S>, states: &[_], seed: Option<&[_]>, positions: &mut [_], values: &mut [S]| {
        let mut subarena = Subarena::new(bellman.arena, states, positions, budget)?;
        if !signed {
            precompute(bellman, &mut subarena, forever, effort, values)?;
        }
        if subarena.states().is_empty() {
            return Ok(());
        }
        solve_component(&OpenComponent { bellman, subarena: &subarena, forever, signed, effort, seed }, values)
    };
    strongly_connected(arena.capacity(), arena.states(), successors, budget, |component| {
        if let &[state] = component {
            let direct = if ends.contains(state) {
                ends.payoff(state)
            } else if arena.is_matrix_game(state) {
                arena
                    .successors(state)
                    .all(|to| to != state)
                    .then(|| bellman.state(state, &values, budget))
                    .transpose()?
            } else {
                Some(bellman.one_step(state, budget, |row| until_leaving(bellman, state, row, forever, &values))?)
            };
            if let Some(value) = direct {
                values[state as usize] = value;
                return Ok(());
            }
        }
        positions.resize(arena.capacity(), 0);
        let Some(copy) = CompactComponent::new(bellman, component, &mut positions, budget)? else {
            return cyclic(bellman, component, seed, &mut positions, &mut values);
        };
        let (arena, mut own) = (copy.arena(arena, budget)?, copy.select(&values));
        let seed = seed.map(|seed| copy.select(seed));
        cyclic(&copy.bellman(&arena, bellman), &copy.members, seed.as_deref(), &mut positions, &mut own)?;
        component.iter().zip(own).for_each(|(&state, value)| values[state as usize] = value);
        Ok(())
    })?;
    Ok(values)
}

/// The value of taking `row` again and again until play leaves `state`.
#[inline]
fn until_leaving<S: BellmanScalar>(
    bellman: &Bellman<S>,
    state: StateId,
    row: RowId,
    forever: Forever,
    values: &[S],
) -> S {
    let matrix = bellman.arena.matrix();
    if !matrix.successors(row).contains(&state) {
        return bellman.row(row, values);
    }
    let exits = matrix.row(row).filter(|&(to, _)| to != state);
    let exits = exits.map(|(to, p)| (S::of(matrix.numbers(), p), &values[to as usize]));
    let Some((_, first)) = exits.clone().next() else {
        return if bellman.reward(row).is_some() { S::INFINITY } else { forever.payoff() };
    };
    if bellman.reward(row).is_none() && exits.clone().all(|(_, value)| value == first) {
        return first.clone();
    }
    if exits.clone().any(|(_, value)| *value == S::INFINITY) {
        return S::INFINITY;
    }
    let (mass, sum) =
        exits.clone().fold((S::ZERO, S::ZERO), |(mass, sum), (p, value)| (mass.plus(&p), sum.plus(&p.times(value))));
    // Rounding must not carry a bound past 0 or 1, where graph analysis would no longer recognise those values.
    bellman.with_reward(row, sum).over(&mass).inside(|| {
        let mean = exits.fold(first.bounds(), |hull, (_, value)| hull.hull(value.bounds()));
        bellman.reward(row).map_or(mean, |reward| mean.plus(&reward.bounds().times(&Interval::new(1.0, f64::INFINITY))))
    })
}

/// The qualitative precomputation: takes out of `subarena` the states whose value is 0, 1 or infinite, which iteration
/// would only approach, and writes those values.
fn precompute<S: BellmanScalar>(
    bellman: &Bellman<S>,
    subarena: &mut Subarena,
    forever: Forever,
    effort: Effort,
    values: &mut [S],
) -> Result<(), Stop> {
    let side = forever.progress_side();
    let earns = |row| bellman.reward(row).is_some();
    // First the states in which the side that must make progress cannot do better than a play without end or reward.
    let worst: S = forever.payoff();
    let better_than_worst = if forever == Forever::Infinity {
        subarena.almost_surely(side, |to| values[to as usize] != worst, |_| true, |_| false, Winning::AlmostSure)?
    } else {
        subarena.positively(side, |to| values[to as usize] != worst, earns)?
    };
    subarena.take_out(&complement(&better_than_worst), |state| values[state as usize] = worst.clone());

    // Then those in which it gets the best payoff that there is.
    let best = match forever {
        Forever::Sum if bellman.has_rewards() => S::INFINITY,
        Forever::Sum => S::ONE,
        Forever::One | Forever::Infinity => S::ZERO,
    };
    let is_best = |to: StateId| values[to as usize] == best;
    let won = if best == S::INFINITY {
        subarena.positively_for_ever(side, is_best, earns)?
    } else {
        let infinite = |to: StateId| values[to as usize] == S::INFINITY;
        let winning = if effort.limit_sure { Winning::LimitSure } else { Winning::AlmostSure };
        subarena.almost_surely(side, is_best, |row| !earns(row), infinite, winning)?
    };
    subarena.take_out(&won, |state| values[state as usize] = best.clone());
    Ok(())
}
