//! Goals without a step bound, solved one strongly connected component at a time, sinks first.

use super::bellman::{Bellman, BellmanScalar};
use super::compact::CompactComponent;
use crate::budget::Stop;
use crate::game::{RowId, StateId, complement};
use crate::number::{Interval, Scalar};
use crate::solve::graph::{Subarena, Winning};
use crate::solve::{ArenaRows, Effort, Ends, Forever, strongly_connected};

/// The states of a component that graph analysis leaves open.
pub struct OpenComponent<'a, S> {
    pub bellman: &'a Bellman<'a, S>,
    pub region: &'a Subarena<'a>,
    pub forever: Forever,
    pub signed: bool,
    pub effort: Effort<'a>,
    pub near: Option<&'a [Interval]>,
}

impl<S: BellmanScalar> OpenComponent<'_, S> {
    pub fn has_matrix_game(&self) -> bool {
        self.region.states().iter().any(|&state| self.bellman.arena.is_matrix_game(state))
    }
}

/// Writes the values of the states of a component into a vector that has those of its exits.
pub type ComponentSolver<S> = fn(&OpenComponent<S>, &mut [S]) -> Result<(), Stop>;

/// The value of each state. A `seed` must enclose those values.
pub fn solve<S: BellmanScalar>(
    bellman: &Bellman<S>,
    ends: &Ends,
    forever: Forever,
    effort: Effort,
    near: Option<&[Interval]>,
    solve_component: ComponentSolver<S>,
) -> Result<Vec<S>, Stop> {
    let (arena, budget) = (bellman.arena, effort.budget);
    let signed = bellman.is_signed();
    let mut values = vec![S::ZERO; arena.capacity()];
    let mut positions = Vec::new();

    let successors = |state| {
        let rows = if ends.contains(state) { ArenaRows::default() } else { arena.all_rows(state) };
        rows.flat_map(|row| arena.matrix().successors(row)).copied()
    };
    let cyclic = |bellman: &Bellman<S>, states: &[_], near: Option<&[_]>, positions: &mut [_], values: &mut [S]| {
        let mut region = Subarena::new(bellman.arena, states, positions, budget)?;
        if !signed {
            settle(bellman, &mut region, forever, effort, values)?;
        }
        if region.states().is_empty() {
            return Ok(());
        }
        solve_component(&OpenComponent { bellman, region: &region, forever, signed, effort, near }, values)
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
                Some(bellman.play(state, budget, |row| until_leaving(bellman, state, row, forever, &values))?)
            };
            if let Some(value) = direct {
                values[state as usize] = value;
                return Ok(());
            }
        }
        positions.resize(arena.capacity(), 0);
        let Some(extract) = CompactComponent::new(bellman, component, &mut positions, budget)? else {
            return cyclic(bellman, component, near, &mut positions, &mut values);
        };
        let (arena, mut own) = (extract.arena(arena, budget)?, extract.select(&values));
        let near = near.map(|near| extract.select(near));
        cyclic(&extract.bellman(&arena, bellman), &extract.members, near.as_deref(), &mut positions, &mut own)?;
        component.iter().zip(own).for_each(|(&state, value)| values[state as usize] = value);
        Ok(())
    })?;
    Ok(values)
}

/// The worth of taking `row` for as long as it loops.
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

/// Takes out of `region` the states whose value is 0, 1 or infinite, which iteration would only approach.
fn settle<S: BellmanScalar>(
    bellman: &Bellman<S>,
    region: &mut Subarena,
    forever: Forever,
    effort: Effort,
    values: &mut [S],
) -> Result<(), Stop> {
    let side = forever.progress_side();
    let earns = |row| bellman.reward(row).is_some();
    let idle: S = forever.payoff();
    let hopeful = if forever == Forever::Infinity {
        region.almost_surely(side, |to| values[to as usize] != idle, |_| true, |_| false, Winning::AlmostSure)?
    } else {
        region.possibly(side, |to| values[to as usize] != idle, earns)?
    };
    region.take_out(&complement(&hopeful), |state| values[state as usize] = idle.clone());

    let best = match forever {
        Forever::Sum if bellman.has_rewards() => S::INFINITY,
        Forever::Sum => S::ONE,
        Forever::One | Forever::Infinity => S::ZERO,
    };
    let is_best = |to: StateId| values[to as usize] == best;
    let sure = if best == S::INFINITY {
        region.possibly_for_ever(side, is_best, earns)?
    } else {
        let infinite = |to: StateId| values[to as usize] == S::INFINITY;
        let winning = if effort.limits { Winning::LimitSure } else { Winning::AlmostSure };
        region.almost_surely(side, is_best, |row| !earns(row), infinite, winning)?
    };
    region.take_out(&sure, |state| values[state as usize] = best.clone());
    Ok(())
}
