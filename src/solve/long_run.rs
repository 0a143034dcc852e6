//! The expected mean reward of a step.
//!
//! One side alone settles in an end component and earns its best gain there, so the value is that of a stopping problem
//! (de Alfaro 1997). Two sides take their policies from value iteration, and each policy is judged against the other's
//! best reply, which bounds the value from both sides.

use super::bellman::{Bellman, Solver};
use super::elimination::{self, Equation};
use super::policy::{best, equation};
use super::qualitative::Region;
use super::{Arena, Effort, Ends, Forever, Side, end_components, strongly_connected, total};
use crate::budget::Stop;
use crate::game::{RowId, Rows, StateId, StateSet, set_of};
use crate::number::{Exact, Interval, NumberId, Scalar};

pub fn solve<S: Solver>(bellman: &Bellman<S>, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    match (arena.has_choice(Side::Max), arena.has_choice(Side::Min)) {
        (true, true) => Ok(with_policy(bellman, effort)?.0),
        (_, false) => one_sided(bellman, Side::Max, effort),
        (false, true) => one_sided(bellman, Side::Min, effort),
    }
}

/// A row's reward and the mean of `bias` after it, in plain floats.
fn estimate<S: Solver>(bellman: &Bellman<S>, row: RowId, bias: &[f64]) -> f64 {
    let matrix = bellman.arena.matrix;
    let future: f64 = matrix.row(row).map(|(to, p)| matrix.numbers.float(p) * bias[to as usize]).sum();
    future + bellman.reward(row).map_or(0.0, |reward| reward.bounds().middle())
}

/// The values, and for each state a group with which the first side secures them.
pub fn with_policy<S: Solver>(bellman: &Bellman<S>, effort: Effort) -> Result<(Vec<S>, Vec<u32>), Stop> {
    let arena = bellman.arena;
    let mut bias = vec![0.0; arena.capacity()];
    let (mut picks, mut replies) = (vec![0; arena.capacity()], vec![0; arena.group_count()]);
    let mut sweeps = 16;
    loop {
        for _ in 0..sweeps {
            effort.budget.check()?;
            let before = bias.clone();
            let worth = |&row: &RowId| estimate(bellman, row, &before);
            for (step, &state) in arena.states().iter().enumerate() {
                effort.budget.tick(step)?;
                for group in arena.groups(state) {
                    replies[group as usize] = best(arena.first.other(), arena.rows(group).iter().copied(), worth);
                }
                let pick = best(arena.first, arena.groups(state), |&group| worth(&replies[group as usize]));
                picks[state as usize] = pick;
                // Staying put half of the time changes no policy's rank, and removes periodicity.
                bias[state as usize] = (before[state as usize] + worth(&replies[pick as usize])) / 2.0;
            }
        }
        let first_fixed =
            arena.restricted(arena.states(), effort.budget, |state, group, _| picks[state as usize] == group)?;
        let second_fixed =
            arena.restricted(arena.states(), effort.budget, |_, group, row| replies[group as usize] == row)?;
        let secured = one_sided(&bellman.on(&first_fixed), arena.first.other(), effort)?;
        let conceded = one_sided(&bellman.on(&second_fixed), arena.first, effort)?;
        let (low, high) = if arena.first == Side::Max { (secured, conceded) } else { (conceded, secured) };
        let apart = |&state: &StateId| low[state as usize].compare(&high[state as usize]).is_some_and(|o| o.is_lt());
        sweeps *= 4;
        if !arena.states().iter().any(apart) || sweeps > effort.sweeps {
            let values: Option<Vec<S>> = low.iter().zip(&high).map(|(low, high)| S::between(low, high)).collect();
            let missing = || Stop::Limit("no pair of optimal long-run strategies was found".into());
            return Ok((values.ok_or_else(missing)?, picks));
        }
    }
}

fn one_sided<S: Solver>(bellman: &Bellman<S>, side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    let (components, stays) = end_components(arena, effort.budget)?;
    let mut gains = vec![S::ZERO];
    let mut gain_of = vec![NumberId::ZERO; arena.capacity()];
    let mut local = vec![0; arena.capacity()];
    for states in &components {
        states.iter().for_each(|&state| gain_of[state as usize] = NumberId(gains.len() as u32));
        gains.push(gain(bellman, side, states, &stays, &mut local, effort)?);
    }
    // A stopping problem wants rewards that are not negative.
    let floor = S::from_exact(&Exact::from_float(gains.iter().map(|gain| gain.bounds().lower).fold(0.0, f64::min)));
    gains.iter_mut().skip(1).for_each(|gain| *gain = gain.minus(&floor));

    let sink = arena.capacity() as StateId;
    let mut rows = Rows::new(arena.matrix.numbers.clone());
    let (mut earned, mut own_rows) = (Vec::new(), vec![0..0; arena.capacity() + 1]);
    for (step, &state) in arena.states().iter().enumerate() {
        effort.budget.tick(step)?;
        let start = rows.count();
        for &row in arena.all_rows(state) {
            arena.matrix.row(row).for_each(|(to, p)| rows.add(to, p));
            rows.close();
            earned.push(NumberId::ZERO);
        }
        let gain = gain_of[state as usize];
        if gain != NumberId::ZERO {
            rows.add(sink, NumberId::ONE);
            rows.close();
            earned.push(if gains[gain.0 as usize] == S::ZERO { NumberId::ZERO } else { gain });
        }
        own_rows[state as usize] = start..rows.count();
    }
    let matrix = rows.into_matrix(arena.capacity() + 1);
    let stopping = Arena::explore(&matrix, arena.states(), side.other(), false, effort.budget, |state, choices| {
        choices.group(own_rows[state as usize].clone());
    })?;
    let ends = Ends { zero: set_of(sink as usize + 1, |state| state == sink as usize), ..Ends::default() };
    let forever = if side == Side::Max { Forever::Sum } else { Forever::Infinity };
    let mut values = total::solve(&Bellman::earning(&stopping, &earned, gains), &ends, forever, effort, None)?;
    values.pop();
    arena.states().iter().for_each(|&state| values[state as usize] = values[state as usize].plus(&floor));
    Ok(values)
}

/// The best gain of an end component, computed on a copy that is numbered by itself.
fn gain<S: Solver>(
    bellman: &Bellman<S>,
    side: Side,
    states: &[StateId],
    stays: &StateSet,
    local: &mut [StateId],
    effort: Effort,
) -> Result<S, Stop> {
    let arena = bellman.arena;
    let staying = |state: StateId| arena.all_rows(state).iter().copied().filter(|&row| stays[row as usize]);
    let mut amounts = vec![S::ZERO];
    amounts.extend(states.iter().flat_map(|&state| staying(state)).map(|row| bellman.with_reward(row, S::ZERO)));
    if amounts[1..].iter().all(|amount| *amount == amounts[1]) {
        return Ok(amounts[1].clone());
    }
    (0..).zip(states).for_each(|(index, &state)| local[state as usize] = index);
    let mut rows = Rows::new(arena.matrix.numbers.clone());
    let mut first_row = vec![0];
    for &state in states {
        effort.budget.tick(first_row.len())?;
        for row in staying(state) {
            arena.matrix.row(row).for_each(|(to, p)| rows.add(local[to as usize], p));
            rows.close();
        }
        first_row.push(rows.count());
    }
    let earned: Vec<NumberId> = (1..=rows.count()).map(NumberId).collect();
    let matrix = rows.into_matrix(states.len());
    let own = Arena::explore(&matrix, &[0], side.other(), false, effort.budget, |state, choices| {
        choices.group(first_row[state as usize]..first_row[state as usize + 1]);
    })?;
    S::gain(&Component { bellman: Bellman::earning(&own, &earned, amounts), side, effort })
}

/// An arena in which `side` alone chooses, and can get from every state to every other.
pub struct Component<'a, S> {
    bellman: Bellman<'a, S>,
    side: Side,
    effort: Effort<'a>,
}

impl Component<'_, Interval> {
    /// For any vector, the gain lies between the least and the greatest change that one step makes to it (Odoni 1969).
    pub fn gain_by_iteration(&self) -> Result<Interval, Stop> {
        let arena = self.bellman.arena;
        let rewards = (0..arena.matrix.row_count() as RowId).map(|row| self.bellman.with_reward(row, Interval::ZERO));
        let mut gain = rewards.reduce(Interval::hull).expect("a row");
        let mut bias = vec![Interval::ZERO; arena.capacity()];
        let mut changes = Vec::new();
        for _ in 0..self.effort.sweeps {
            self.effort.budget.check()?;
            changes.clear();
            for (state, own) in (0..).zip(&bias) {
                self.effort.budget.tick(state as usize)?;
                changes.push(self.bellman.state(state, &bias, self.effort.budget)?.minus(own));
            }
            gain = gain.meet(changes.iter().copied().reduce(Interval::hull).expect("a state"));
            let noise = changes.iter().map(|change| change.upper - change.lower).fold(0.0, f64::max);
            if gain.is_within(self.effort.slack) || gain.upper - gain.lower <= 4.0 * noise {
                break;
            }
            for (own, change) in bias.iter_mut().zip(&changes) {
                *own = Interval::point(own.lower + (change.middle() - changes[0].middle()) / 2.0);
            }
        }
        Ok(gain)
    }
}

impl Component<'_, Exact> {
    /// Howard's policy iteration, keeping to policies with one recurrent class (Puterman 1994, section 9.5).
    pub fn gain_by_policies(&self) -> Result<Exact, Stop> {
        let (bellman, arena, budget) = (&self.bellman, self.bellman.arena, self.effort.budget);
        let states: Vec<StateId> = (0..arena.capacity() as StateId).collect();
        let mut policy: Vec<RowId> = states.iter().map(|&state| arena.all_rows(state)[0]).collect();
        let (mut positions, zeros) = (vec![0; states.len()], vec![Exact::ZERO; states.len()]);
        let mut switched = set_of(states.len(), |_| true);
        let mut anchor = 0;
        loop {
            // A recurrent class with a switched state has a better gain than before; else the old class is still there.
            let successors = |state: StateId| arena.matrix.successors(policy[state as usize]).iter().copied();
            let mut finished = StateSet::with_capacity(states.len());
            strongly_connected(states.len(), &states, successors, budget, |class| {
                let closed = class.iter().all(|&state| successors(state).all(|to| !finished[to as usize]));
                anchor = class.iter().copied().find(|&state| closed && switched[state as usize]).unwrap_or(anchor);
                finished.extend(class.iter().map(|&state| state as usize));
                Ok(())
            })?;
            let mut region = Region::new(arena, &states, &mut positions, budget)?;
            region.take_out(&set_of(states.len(), |state| state == anchor as usize), true, |_| ());
            let returns = |row, set: &StateSet| region.touches(row, set, |_| true);
            let kept = region.closure(region.everything(), |state, set| returns(policy[state as usize], set))?;
            region.closure(region.everything(), |state, set| {
                let found = || arena.all_rows(state).iter().find(|&&row| returns(row, set));
                kept[state as usize] || found().inspect(|&&row| policy[state as usize] = row).is_some()
            })?;
            // The reward and the time until play is next at the anchor.
            let earning = policy.iter().map(|&row| budget.check().map(|()| equation(bellman, &region, row, &zeros)));
            let earning = earning.collect::<Result<Vec<_>, _>>()?;
            let counting = earning.iter().map(|e| Equation { constant: Exact::ONE, ..e.clone() }).collect();
            let solve = |equations| elimination::solve(equations, usize::MAX, budget).map(Option::unwrap_or_default);
            let (reward, time) = (solve(earning)?, solve(counting)?);
            let gain = reward[anchor as usize].over(&time[anchor as usize]);
            let bias: Vec<Exact> = reward.iter().zip(&time).map(|(r, t)| r.minus(&gain.times(t))).collect();
            switched.clear();
            for (&state, current) in states.iter().zip(&mut policy) {
                budget.check()?;
                for &row in arena.all_rows(state) {
                    if row != *current
                        && bellman.row(row, &bias).cmp(&bellman.row(*current, &bias)) == self.side.better()
                    {
                        *current = row;
                        switched.insert(state as usize);
                    }
                }
            }
            if switched.is_clear() {
                return Ok(gain);
            }
        }
    }
}
