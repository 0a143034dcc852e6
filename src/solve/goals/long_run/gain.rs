//! The optimal *gain*, or long-run average reward, within one maximal end component. All its states have the same,
//! since each can reach every other.

use crate::budget::Stop;
use crate::game::{RowId, Rows, StateId, StateSet, set_of, set_with};
use crate::number::{Exact, Interval, NumberId, Scalar};
use crate::solve::goals::total::TotalScalar;
use crate::solve::graph::{ComponentPositions, Subarena};
use crate::solve::numeric::elimination::{self, Equation};
use crate::solve::numeric::guess::{FloatIteration, norm};
use crate::solve::numeric::strategy_iteration::{best, equation};
use crate::solve::{Arena, Bellman, Effort, Side, strongly_connected};

/// The sweeps of value iteration before the bias is guessed.
const SWEEPS_BEFORE_GUESS: usize = 24;

/// A type of number in which long-run averages can be solved.
pub trait MeanScalar: TotalScalar {
    fn optimal_gain(component: &CommunicatingMdp<Self>) -> Result<Self, Stop>;
}

impl MeanScalar for Interval {
    fn optimal_gain(component: &CommunicatingMdp<Self>) -> Result<Self, Stop> {
        component.gain_by_iteration()
    }
}

impl MeanScalar for Exact {
    fn optimal_gain(component: &CommunicatingMdp<Self>) -> Result<Self, Stop> {
        Ok(component
            .by_policies(usize::MAX, &vec![Exact::ZERO; component.bellman.arena.capacity()])?
            .expect("rationals decide every comparison"))
    }
}

/// The number of sweeps that value iteration gets. A small arena gets few, since elimination soon solves it.
pub fn sweeps_for(arena: &Arena, effort: Effort) -> usize {
    effort.sweeps.min(arena.states().len().saturating_pow(2).saturating_mul(16).max(256))
}

/// The optimal gain for `side` of the end component with these `states`, whose rows are in `stays`. It is computed on a
/// copy. `local` is scratch space with an entry for each state.
pub fn gain<S: MeanScalar>(
    bellman: &Bellman<S>,
    side: Side,
    states: &[StateId],
    stays: &StateSet,
    local: &mut [StateId],
    effort: Effort,
) -> Result<S, Stop> {
    let arena = bellman.arena;
    let staying = |state: StateId| arena.all_rows(state).filter(|&row| stays[row as usize]);
    let mut amounts = vec![S::ZERO];
    amounts.extend(states.iter().flat_map(|&state| staying(state)).map(|row| bellman.with_reward(row, S::ZERO)));
    if amounts[1..].iter().all(|amount| *amount == amounts[1]) {
        return Ok(amounts[1].clone());
    }
    (0..).zip(states).for_each(|(index, &state)| local[state as usize] = index);
    let mut rows = Rows::new(arena.matrix().numbers().clone());
    let mut first_row = vec![0];
    for &state in states {
        effort.budget.tick(first_row.len())?;
        for row in staying(state) {
            arena.matrix().row(row).for_each(|(to, p)| rows.add(local[to as usize], p));
            rows.close();
        }
        first_row.push(rows.count());
    }
    let earned = (1..=rows.count()).map(NumberId).collect();
    let matrix = rows.into_matrix(states.len());
    let own = Arena::explore(&matrix, &[0], side.other(), false, effort.budget, |state, choices| {
        choices.group(first_row[state as usize]..first_row[state as usize + 1]);
    })?;
    S::optimal_gain(&CommunicatingMdp { bellman: Bellman::earning(&own, &earned, amounts), side, effort })
}

/// A communicating MDP: `side` alone chooses, and can get from every state to every other.
pub struct CommunicatingMdp<'a, S> {
    bellman: Bellman<'a, S>,
    side: Side,
    effort: Effort<'a>,
}

impl CommunicatingMdp<'_, Interval> {
    /// Relative value iteration. Where that is slow, policy iteration in floats guesses the vector that it approaches.
    fn gain_by_iteration(&self) -> Result<Interval, Stop> {
        let arena = self.bellman.arena;
        let rewards = (0..arena.matrix().row_count() as RowId).map(|row| self.bellman.with_reward(row, Interval::ZERO));
        let mut gain = rewards.reduce(Interval::hull).expect("a row");
        let mut bias = vec![Interval::ZERO; arena.capacity()];
        let (mut next_attempt, mut by_policies) = (if arena.capacity() <= 16 { 64 } else { 400 }, None::<Interval>);
        let work = 30 * (arena.capacity() + arena.matrix().transition_count());
        for sweep in 0..sweeps_for(arena, self.effort) {
            self.effort.budget.check()?;
            if sweep == SWEEPS_BEFORE_GUESS && arena.capacity() > 16 && self.guess_bias(&mut bias, &mut gain)? {
                break;
            }
            // Slow convergence means rare transitions, which do not slow down policy iteration with elimination. It
            // gets as much work as has been spent so far.
            if sweep == next_attempt {
                match by_policies {
                    None => {
                        by_policies =
                            self.by_policies(sweep * arena.capacity() + 4096, &bias)?.map(|found| gain.meet(found))
                    }
                    // If the sweeps have not even halved the bounds of policy iteration, the rest is left to rationals.
                    Some(then) if gain.upper - gain.lower > (then.upper - then.lower) / 2.0 => break,
                    Some(_) => {}
                }
                gain = by_policies.map_or(gain, |found| gain.meet(found));
                next_attempt *= 16;
            }
            let (changes, is_settled) = self.narrow(&bias, &mut gain)?;
            if is_settled {
                break;
            }
            for (own, change) in bias.iter_mut().zip(&changes) {
                *own = Interval::point(own.lower + (change.middle() - changes[0].middle()) / 2.0);
            }
            if bias.iter().any(|own| !own.lower.is_finite()) {
                break;
            }
        }
        // The rounding of a step is relative to the bias, and so swamps a rare event. Elimination keeps its digits.
        if by_policies.is_none() && !gain.is_within(1e3 * self.effort.slack) && self.effort.sweeps > SWEEPS_BEFORE_GUESS
        {
            gain = self.by_policies(work + 4096, &bias)?.map_or(gain, |found| gain.meet(found));
        }
        Ok(gain)
    }

    /// The change that one Bellman step makes to `bias` in each state. For any vector, the `gain` lies between the
    /// least and the greatest of those (Odoni 1969), and is narrowed to them. The second result says whether it is now
    /// as narrow as the effort asks or rounding allows.
    fn narrow(&self, bias: &[Interval], gain: &mut Interval) -> Result<(Vec<Interval>, bool), Stop> {
        let change = |(state, own): (StateId, &Interval)| {
            self.effort.budget.tick(state as usize)?;
            Ok(self.bellman.state(state, bias, self.effort.budget)?.minus(own))
        };
        let changes = (0..).zip(bias).map(change).collect::<Result<Vec<_>, Stop>>()?;
        *gain = gain.meet(changes.iter().copied().reduce(Interval::hull).expect("a state"));
        let noise = changes.iter().map(|change| change.upper - change.lower).fold(0.0, f64::max);
        Ok((changes, gain.is_within(self.effort.slack) || gain.upper - gain.lower <= 4.0 * noise))
    }

    /// Narrows `gain` by guesses at the bias under ever smaller margins, and says whether that has settled it. The best
    /// of them replaces `bias`.
    fn guess_bias(&self, bias: &mut Vec<Interval>, gain: &mut Interval) -> Result<bool, Stop> {
        let start = Vec::from_iter(bias.iter().map(|own| own.lower));
        let mut iteration = FloatIteration::for_bias(&self.bellman, &start, self.effort)?;
        // A margin is kept for as long as it helps much, since a smaller one makes the linear systems harder.
        let mut stop = 1e-4;
        while stop > 1e-17 {
            if !iteration.approach_bias(stop)? || !norm(&iteration.values).is_finite() {
                break;
            }
            let (guess, before) = (Vec::from_iter(iteration.values.iter().copied().map(Interval::point)), *gain);
            let (_, is_settled) = self.narrow(&guess, gain)?;
            if is_settled || gain.upper - gain.lower < (before.upper - before.lower) / 2.0 {
                *bias = guess;
            }
            if is_settled {
                return Ok(true);
            } else if gain.upper - gain.lower >= (before.upper - before.lower) / 30.0 {
                stop /= 100.0;
            }
        }
        Ok(false)
    }
}

impl<S: MeanScalar> CommunicatingMdp<'_, S> {
    /// About the likeliest state after `steps` steps from `start`. Floats need an anchor that is visited often, because
    /// the bias is a difference of two numbers that grow with the time to reach it.
    fn most_visited(&self, policy: &[RowId], start: StateId, steps: usize) -> Result<StateId, Stop> {
        let (matrix, mut mass) = (self.bellman.arena.matrix(), vec![0.0; policy.len()]);
        mass[start as usize] = 1.0;
        for _ in 0..steps {
            self.effort.budget.check()?;
            for (state, &row) in policy.iter().enumerate() {
                let half = mass[state] / 2.0;
                mass[state] = half;
                matrix.row(row).for_each(|(to, p)| mass[to as usize] += half * matrix.numbers().float(p));
            }
        }
        Ok(best(Side::Max, 0..policy.len() as StateId, |&state| mass[state as usize]))
    }

    /// Howard's policy iteration, keeping to policies with one recurrent class (Puterman 1994, section 9.5). It starts
    /// from the policy that is greedy for `bias`, and gives up with `None` after about `work` updates of a coefficient.
    fn by_policies(&self, mut work: usize, bias: &[S]) -> Result<Option<S>, Stop> {
        let (bellman, arena, budget) = (&self.bellman, self.bellman.arena, self.effort.budget);
        let states: Vec<StateId> = (0..arena.capacity() as StateId).collect();
        let greedy =
            |&state: &StateId| best(self.side, arena.all_rows(state), |&row| bellman.row(row, bias).bounds().middle());
        let mut policy: Vec<RowId> = states.iter().map(greedy).collect();
        let (positions, zeros) = (ComponentPositions::of(&states, states.len()), vec![S::ZERO; states.len()]);
        let mut switched = set_of(states.len(), |_| true);
        let mut anchor = 0;
        loop {
            // The anchor is a state of the recurrent class to keep. A class with a switched state has a better gain
            // than before. If there is none, the old class is still there.
            let successors = |state: StateId| arena.matrix().successors(policy[state as usize]).iter().copied();
            let mut finished = StateSet::with_capacity(states.len());
            strongly_connected(states.len(), &states, successors, budget, |class| {
                let closed = class.iter().all(|&state| successors(state).all(|to| !finished[to as usize]));
                anchor = class.iter().copied().find(|&state| closed && switched[state as usize]).unwrap_or(anchor);
                finished.extend(class.iter().map(|&state| state as usize));
                Ok(())
            })?;
            if work != usize::MAX {
                anchor = self.most_visited(&policy, anchor, states.len().min(work / (8 * states.len())))?;
            }
            // States from which the policy does not reach the anchor are redirected toward it.
            let mut subarena = Subarena::new(arena, &states, &positions, budget);
            subarena.take_out(&set_with(states.len(), [anchor]), |_| ());
            let returns = |row, set: &StateSet| subarena.touches(row, set, |_| true);
            let kept = subarena.closure(subarena.everything(), |state, set| returns(policy[state as usize], set))?;
            subarena.closure(subarena.everything(), |state, set| {
                let found = || arena.all_rows(state).find(|&row| returns(row, set));
                kept[state as usize] || found().inspect(|&row| policy[state as usize] = row).is_some()
            })?;
            // By the renewal theorem, the gain is the expected reward until play is next at the anchor, over the
            // expected time.
            let earning = policy.iter().map(|&row| budget.check().map(|()| equation(bellman, &subarena, row, &zeros)));
            let earning = earning.collect::<Result<Vec<_>, _>>()?;
            let counting = earning.iter().map(|e| Equation { constant: S::ONE, ..e.clone() }).collect();
            let Some(reward) = elimination::solve(earning, work, budget)? else { return Ok(None) };
            let Some(time) = elimination::solve(counting, work, budget)? else { return Ok(None) };
            let gain = reward[anchor as usize].over(&time[anchor as usize]);
            let bias: Vec<S> = reward.iter().zip(&time).map(|(r, t)| r.minus(&gain.times(t))).collect();
            // Where bounds cannot tell two rows apart, `doubt` keeps the greatest advantage that a switch might have.
            // No policy gains more than that over this one.
            let (better, mut doubt) = (self.side.better(), S::ZERO);
            switched.clear();
            for (&state, current) in states.iter().zip(&mut policy) {
                budget.check()?;
                for row in arena.all_rows(state) {
                    if row == *current || bellman.same(row, *current) {
                        continue;
                    }
                    let advantage = bellman.row(row, &bias).minus(&bellman.row(*current, &bias));
                    if advantage.compare(&S::ZERO) == Some(better) {
                        *current = row;
                        switched.insert(state as usize);
                    } else if advantage.compare(&S::ZERO).is_none() {
                        // Floats that have overflowed bound nothing.
                        let Interval { lower, upper } = advantage.bounds();
                        if !(upper - lower).is_finite() {
                            return Ok(None);
                        }
                        doubt = doubt.extreme(advantage, better);
                    }
                }
            }
            if switched.is_clear() {
                return Ok(Some(gain.plus(&doubt)));
            }
            let Some(left) = work.checked_sub(4 * states.len()) else { return Ok(None) };
            work = left;
        }
    }
}
