//! Topological solving of reachability, safety and total reward: one strongly connected component at a time, each after
//! those that it can reach. A single state is solved in closed form. In a larger component, graph analysis finds the
//! values 0, 1 and infinity, and an iteration scheme the rest.

use rayon::prelude::*;

use super::bellman::{Bellman, BellmanScalar};
use super::compact::CompactComponent;
use super::waves::{Wave, Waves};
use crate::budget::Stop;
use crate::game::{RowId, StateId, complement};
use crate::number::{Interval, Scalar};
use crate::solve::graph::{ComponentPositions, Subarena, Winning, numbered_components};
use crate::solve::{ArenaRows, Effort, Ends, Forever};

/// On a larger game memory is scarcer than time, so one component is copied at a time.
const MOST_STATES_FOR_WAVES: usize = 1 << 25;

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
    /// Bounds that hold for every state.
    pub fn range(&self) -> Interval {
        match (self.signed, self.bellman.has_rewards()) {
            (true, _) => Interval::ANY,
            (false, true) => Interval::new(0.0, f64::INFINITY),
            (false, false) => Interval::UNIT,
        }
    }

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
    // Where an invariant holds, no play ends with anything but the payoff of going on for ever.
    let is_alike = |&state: &StateId| ends.payoff::<S>(state).is_none_or(|payoff| payoff == forever.payoff());
    if !bellman.has_rewards() && arena.states().iter().all(is_alike) {
        let mut values = vec![S::ZERO; arena.capacity()];
        arena.states().iter().for_each(|&state| values[state as usize] = forever.payoff());
        return Ok(values);
    }
    let solver =
        TopologicalSolver { bellman, ends, forever, signed: bellman.is_signed(), effort, seed, solve_component };
    let (mut values, mut waves) = (vec![S::ZERO; arena.capacity()], Waves::default());
    let successors = |state| {
        let rows = if ends.contains(state) { ArenaRows::default() } else { arena.all_rows(state) };
        rows.successors(arena.matrix())
    };
    // From the farthest states first, the search stays shallow and reads memory nearly in order.
    let roots = arena.states().iter().rev().copied();
    let positions = numbered_components(arena.capacity(), roots, successors, budget, |component, positions| {
        if waves.are_due() {
            solver.solve_waves(waves.take(), positions, &mut values)?;
        }
        // One that has most of the states would have little company.
        let is_large = CompactComponent::pays(bellman, component)
            && 3 * component.len() < 2 * arena.states().len()
            && arena.capacity() <= MOST_STATES_FOR_WAVES
            && rayon::current_num_threads() > 1;
        match waves.put_off(component, is_large, arena.capacity(), successors) {
            true => Ok(()),
            false => solver.solve(component, positions, &mut values),
        }
    })?;
    solver.solve_waves(waves.take(), &positions, &mut values)?;
    Ok(values)
}

struct TopologicalSolver<'a, S> {
    bellman: &'a Bellman<'a, S>,
    ends: &'a Ends,
    forever: Forever,
    signed: bool,
    effort: Effort<'a>,
    seed: Option<&'a [Interval]>,
    solve_component: ComponentSolver<S>,
}

impl<S: BellmanScalar> TopologicalSolver<'_, S> {
    /// Writes the values of the states of `component` into `values`, which has those of its exits.
    #[inline]
    fn solve(&self, component: &[StateId], positions: &ComponentPositions, values: &mut [S]) -> Result<(), Stop> {
        if let &[state] = component
            && let Some(value) = self.in_closed_form(state, values)?
        {
            values[state as usize] = value;
        } else if CompactComponent::pays(self.bellman, component) {
            let own = self.solve_copy(component, positions, values)?;
            component.iter().zip(own).for_each(|(&state, value)| values[state as usize] = value);
        } else {
            self.solve_cyclic(self.bellman, component, self.seed, positions, values)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn solve_waves(&self, waves: Vec<Wave>, positions: &ComponentPositions, values: &mut [S]) -> Result<(), Stop> {
        for wave in waves {
            let solved = wave.large.par_iter().map(|component| self.solve_copy(component, positions, values));
            for (component, own) in wave.large.iter().zip(solved.collect::<Vec<_>>()) {
                component.iter().zip(own?).for_each(|(&state, value)| values[state as usize] = value);
            }
            for (step, component) in wave.small().enumerate() {
                self.effort.budget.tick(step)?;
                self.solve(component, positions, values)?;
            }
        }
        Ok(())
    }

    /// The value of a `state` that is a component by itself, unless it is a matrix game with a loop.
    #[inline]
    fn in_closed_form(&self, state: StateId, values: &[S]) -> Result<Option<S>, Stop> {
        let TopologicalSolver { bellman, ends, forever, effort: Effort { budget, .. }, .. } = *self;
        if ends.contains(state) {
            Ok(ends.payoff(state))
        } else if bellman.arena.is_matrix_game(state) {
            bellman
                .arena
                .successors(state)
                .all(|to| to != state)
                .then(|| bellman.state(state, values, budget))
                .transpose()
        } else {
            bellman.one_step(state, budget, |row| until_leaving(bellman, state, row, forever, values)).map(Some)
        }
    }

    /// The values of the states of a large `component`.
    fn solve_copy(&self, component: &[StateId], positions: &ComponentPositions, values: &[S]) -> Result<Vec<S>, Stop> {
        let TopologicalSolver { bellman, effort: Effort { budget, .. }, .. } = *self;
        let copy = CompactComponent::new(bellman, component, positions, budget)?;
        let (arena, mut own, seed) =
            (copy.arena(bellman.arena, budget)?, copy.select(values), self.seed.map(|seed| copy.select(seed)));
        let (bellman, positions) = (copy.bellman(&arena, bellman), &ComponentPositions::of(&copy.members, own.len()));
        self.solve_cyclic(&bellman, &copy.members, seed.as_deref(), positions, &mut own)?;
        Ok(own)
    }

    fn solve_cyclic(
        &self,
        bellman: &Bellman<S>,
        states: &[StateId],
        seed: Option<&[Interval]>,
        positions: &ComponentPositions,
        values: &mut [S],
    ) -> Result<(), Stop> {
        let TopologicalSolver { forever, signed, effort, .. } = *self;
        let mut subarena = Subarena::new(bellman.arena, states, positions, effort.budget);
        if !signed {
            precompute(bellman, &mut subarena, forever, effort, values)?;
        }
        if subarena.states().is_empty() {
            return Ok(());
        }
        (self.solve_component)(&OpenComponent { bellman, subarena: &subarena, forever, signed, effort, seed }, values)
    }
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
