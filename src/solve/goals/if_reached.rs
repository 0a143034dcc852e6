//! Rewards that count only on plays that reach a target: `F0` (Chen, Forejt, Kwiatkowska, Parker, Simaitis 2013).
//!
//! Optimal play depends on the reward `w` collected so far. Once `w` is large, the probability `P` of being paid
//! outweighs all else, and the value is `w·P + R`, with `R` the best reward among the moves that keep `P`. Below that
//! level the game is unfolded by `w`, as far as it matters. Telling which moves keep `P` needs rationals.

use super::parity;
use super::total::{self, TotalScalar};
use crate::budget::Stop;
use crate::game::{Numbering, Rewards, RowId, Rows, StateId, StateSet, set_of};
use crate::number::{Exact, Interval, NumberId, Numbers, Rational, Scalar};
use crate::solve::numeric::bellman::BellmanScalar;
use crate::solve::{Arena, Bellman, Effort, Ends, Forever, Side};

/// The memory that a state of the unfolding takes, with its groups and its value.
const PAIR_BYTES: usize = 400;

/// The function `w·probability + reward` of the reward so far. The derived order is that for large `w`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct LinearValue {
    probability: Rational,
    reward: Rational,
}

/// The value of each state, with no reward collected so far. Bounds are tight only at the roots.
pub fn solve<S: TotalScalar>(
    arena: &Arena,
    rewards: &Rewards,
    target: &StateSet,
    effort: Effort,
) -> Result<Vec<S>, Stop> {
    let game = FinitePart::new(arena, rewards, target, effort)?;
    let asked = arena.roots().iter().filter(|&&root| game.collected[root as usize] != Interval::INFINITY).count();
    let mut values = vec![S::INFINITY; arena.capacity()];
    game.arena.states().iter().zip(game.values(asked)?).for_each(|(&state, value)| values[state as usize] = value);
    Ok(values)
}

/// Where, and up to which amount, optimal play under `F0` depends on the reward so far.
pub struct RewardMemory {
    /// The target, and the states from which Min can keep play away from it.
    pub over: StateSet,
    /// The states whose value is infinite.
    pub infinite: StateSet,
    /// From this reward so far on, only moves that keep the probability of the target are optimal.
    pub level: Rational,
}

impl RewardMemory {
    pub fn new(arena: &Arena, rewards: &Rewards, target: &StateSet, effort: Effort) -> Result<Self, Stop> {
        let game = FinitePart::new(arena, rewards, target, effort)?;
        let infinite = set_of(arena.capacity(), |state| game.collected[state] == Interval::INFINITY);
        Ok(RewardMemory { level: game.asymptote()?.level, over: game.over.zero, infinite })
    }
}

/// The part of the game in which Min can keep the expected reward finite. Each of its states is a root.
struct FinitePart<'a> {
    arena: Arena<'a>,
    rewards: &'a Rewards,
    target: &'a StateSet,
    /// Play is over in the target, and where Min can keep it away from the target.
    over: Ends,
    /// For each state, the expected reward until play is over, whether or not that is in the target.
    collected: Vec<Interval>,
    effort: Effort<'a>,
}

/// The values for large rewards so far.
struct Asymptote {
    /// The value of each state.
    lines: Vec<LinearValue>,
    /// From this reward so far on, no move is better than those that give these values.
    level: Rational,
}

/// The number, or 0 for infinity.
fn finite(value: &Exact) -> Rational {
    value.finite().cloned().unwrap_or_default()
}

impl<'a> FinitePart<'a> {
    fn new(arena: &Arena<'a>, rewards: &'a Rewards, target: &'a StateSet, effort: Effort<'a>) -> Result<Self, Stop> {
        let bounds = |ends: &Ends, rewards| {
            total::solve::<Interval>(&Bellman::new(arena, rewards), ends, Forever::Sum, effort, None)
        };
        let probability = bounds(&Ends { one: target.clone(), ..Ends::default() }, None)?;
        let zero = set_of(arena.capacity(), |state| target.contains(state) || probability[state] == Interval::ZERO);
        let over = Ends { zero, ..Ends::default() };
        // If Max can collect without bound while the target stays possible, it can also go there and be paid.
        let collected = bounds(&over, Some(rewards))?;
        let is_finite = |&state: &StateId| collected[state as usize] != Interval::INFINITY;
        let safe = |row: RowId| arena.matrix().successors(row).iter().all(is_finite);
        let roots: Vec<StateId> = arena.states().iter().copied().filter(is_finite).collect();
        let arena = arena.restricted(&roots, effort.budget, |state, group, row| {
            !over.contains(state) && if arena.first() == Side::Min { arena.rows(group).all(safe) } else { safe(row) }
        })?;
        Ok(FinitePart { arena, rewards, target, over, collected, effort })
    }

    fn asymptote(&self) -> Result<Asymptote, Stop> {
        let missed = set_of(self.arena.capacity(), |state| self.over.zero[state] && !self.target.contains(state));
        let reach = Ends { one: self.target.clone(), zero: missed };
        match self.asymptote_for(&self.exactly(&self.arena, &reach, None)?)? {
            Some(asymptote) => Ok(asymptote),
            None => Ok(self
                .asymptote_for(&self.probability_with_endless_rewards()?)?
                .expect("Min keeps this probability at a finite cost")),
        }
    }

    /// The value of each root. Bounds are made tight only for the first `asked`. The level can be very high, but play
    /// is unlikely to get that far, so a growing part of the unfolding is solved until that is enough.
    fn values<S: TotalScalar>(&self, asked: usize) -> Result<Vec<S>, Stop> {
        let (arena, asymptote) = (&self.arena, self.asymptote()?);
        let (mut pairs, mut wide) = (16 * arena.states().len(), None);
        loop {
            let [low, high] = match self.unfolded::<S>(&asymptote, pairs) {
                Err(limit @ Stop::Limit(_)) => return wide.ok_or(limit),
                ends => ends?,
            };
            let is_close =
                |(low, high): (&S, &S)| high.bounds().lower <= low.bounds().upper * (1.0 + self.effort.slack);
            wide = low.iter().zip(&high).map(|(low, high)| S::between(low, high)).collect();
            // A caller that allows much slack wants a quick answer, so the unfolding is kept small.
            let is_spent = pairs as f64 * self.effort.slack > 4.0 * arena.states().len() as f64;
            if let Some(values) = wide.take_if(|_| is_spent || low.iter().zip(&high).take(asked).all(is_close)) {
                return Ok(values);
            }
            pairs *= 4;
        }
    }

    /// The exact total reward until `ends`, or without `rewards` the probability of ending with payoff 1.
    fn exactly(&self, arena: &Arena, ends: &Ends, rewards: Option<&Rewards>) -> Result<Vec<Exact>, Stop> {
        let seed = total::solve::<Interval>(&Bellman::new(arena, rewards), ends, Forever::Sum, self.effort, None)?;
        total::solve(&Bellman::new(arena, rewards), ends, Forever::Sum, self.effort, Some(&seed))
    }

    /// The probability of reaching the target or of earning infinitely often, as a Büchi game. It is `P` even where Min
    /// could hold down the probability of the target only by paying for ever, since Max would wait and then be paid.
    fn probability_with_endless_rewards(&self) -> Result<Vec<Exact>, Stop> {
        let (arena, budget, count) = (&self.arena, self.effort.budget, self.arena.capacity() as StateId);
        // Each state has a copy that is entered by earning, with copies of its rows.
        let (mut rows, row_count) = (Rows::new(arena.matrix().numbers().clone()), arena.matrix().row_count() as RowId);
        for row in (0..row_count).chain(0..row_count) {
            budget.tick(row as usize)?;
            let shift = if self.rewards.values[row as usize] == NumberId::ZERO { 0 } else { count };
            arena.matrix().row(row).for_each(|(to, p)| rows.add(to + shift, p));
            rows.close();
        }
        let matrix = rows.into_matrix(2 * count as usize);
        let doubled = Arena::explore(&matrix, arena.states(), arena.first(), false, budget, |state, choices| {
            let (own, shift) = (state % count, state / count * row_count);
            for group in arena.groups(own).filter(|_| !self.over.contains(own)) {
                choices.group(arena.rows(group).map(|row| row + shift));
            }
        })?;
        let is_good = |state: StateId| match state % count {
            own if self.over.contains(own) => self.target.contains(own as usize),
            _ => state >= count,
        };
        let priorities: Vec<u32> = (0..2 * count).map(|state| u32::from(!is_good(state))).collect();
        let mut probabilities = parity::solve(&doubled, &priorities, self.effort)?;
        probabilities.truncate(count as usize);
        Ok(probabilities)
    }

    /// The asymptote with `probability` as `P`, or `None` if the moves that keep it earn without bound.
    fn asymptote_for(&self, probability: &[Exact]) -> Result<Option<Asymptote>, Stop> {
        let (arena, rewards, budget) = (&self.arena, self.rewards, self.effort.budget);
        let probability_after = |row| finite(&Exact::expectation(arena.matrix(), row, probability));
        let reply = |group| arena.rows(group).map(&probability_after);
        let keeping = arena.restricted(arena.states(), budget, |state, group, row| {
            let own = finite(&probability[state as usize]);
            probability_after(row) == own && reply(group).all(|other| other.cmp(&own) != arena.first().other().better())
        })?;
        let (mut weighted, mut numbers) = (vec![NumberId::ZERO; rewards.values.len()], Numbers::default());
        for row in arena.states().iter().flat_map(|&state| arena.all_rows(state)) {
            budget.check()?;
            weighted[row as usize] = numbers.intern(probability_after(row) * rewards.exact(row));
        }
        let weighted = Rewards { values: weighted.into(), numbers };
        let reward = self.exactly(&keeping, &self.over, Some(&weighted))?;
        if reward.contains(&Exact::Infinite) {
            return Ok(None);
        }

        let line = |row: RowId| LinearValue {
            probability: probability_after(row),
            reward: finite(&Exact::expectation(arena.matrix(), row, &reward)) + weighted.exact(row),
        };
        let mut level = Rational::ZERO;
        // The line that `side` prefers for large `w`. `level` is raised to the last point at which another crosses it.
        let mut envelope = |side: Side, lines: Vec<LinearValue>| {
            let best = lines.iter().reduce(|a, b| if b.cmp(a) == side.better() { b } else { a }).cloned()?;
            let crossings = lines
                .iter()
                .filter(|line| line.probability != best.probability)
                .map(|line| (&line.reward - &best.reward) / (&best.probability - &line.probability));
            level = crossings.fold(level.clone(), Rational::max);
            Some(best)
        };
        for &state in arena.states() {
            budget.check()?;
            let replies = arena
                .groups(state)
                .filter_map(|group| envelope(arena.first().other(), arena.rows(group).map(line).collect()));
            let replies = replies.collect();
            envelope(arena.first(), replies);
        }
        let line = |(probability, reward)| LinearValue { probability: finite(probability), reward: finite(reward) };
        Ok(Some(Asymptote { lines: probability.iter().zip(&reward).map(line).collect(), level }))
    }

    /// A lower and an upper bound for each root. Of the pairs of a state and a reward so far, only the nearest `pairs`
    /// are expanded, and the others are cut off with bounds on their values.
    fn unfolded<S: TotalScalar>(
        &self,
        Asymptote { lines, level }: &Asymptote,
        pairs: usize,
    ) -> Result<[Vec<S>; 2], Stop> {
        let (arena, budget) = (&self.arena, self.effort.budget);
        let mut unfolded = Numbering::new();
        arena.states().iter().try_for_each(|&state| unfolded.insert((state, Rational::ZERO), budget).map(drop))?;
        let mut rows = Rows::new(arena.matrix().numbers().clone());
        let (mut payoffs, mut is_whole) = ([Rewards::default(), Rewards::default()], true);
        let mut pay = |amounts: [Rational; 2]| {
            payoffs.iter_mut().zip(amounts).for_each(|(own, amount)| own.values.push(own.numbers.intern(amount)));
        };
        // State 0 is the sink, to which a last row pays the value.
        let mut groups = vec![Vec::new()];
        while let Some((state, so_far)) = unfolded.get(groups.len() - 1).cloned() {
            budget.check()?;
            budget.hold(PAIR_BYTES * unfolded.len() + rows.bytes(), "the game with the reward so far, for `F0`,")?;
            let LinearValue { probability, reward } = &lines[state as usize];
            if self.over.contains(state) || so_far >= *level {
                let value = so_far * probability + reward;
                pay([value.clone(), value]);
            } else if groups.len() > pairs {
                // Max can play for the probability alone, and Min for the reward alone. The value never falls as `w`
                // grows.
                let most = Exact::from_float(self.collected[state as usize].upper).plus(&Exact::Finite(so_far.clone()));
                pay([so_far * probability, finite(&most.min(Exact::Finite(level * probability + reward)))]);
                is_whole = false;
            } else {
                let mut copy = |row: RowId| {
                    for (to, p) in arena.matrix().row(row) {
                        rows.add(unfolded.insert((to, &so_far + self.rewards.exact(row)), budget)? + 1, p);
                    }
                    pay([Rational::ZERO, Rational::ZERO]);
                    Ok(rows.close())
                };
                let copies = arena.groups(state).map(|group| arena.rows(group).map(&mut copy).collect());
                groups.push(copies.collect::<Result<_, Stop>>()?);
                continue;
            }
            rows.add(0, NumberId::ONE);
            groups.push(vec![vec![rows.close()]]);
        }
        budget.spend(500 * rows.count() as usize);
        let matrix = rows.into_matrix(groups.len());
        let starts: Vec<StateId> = (1..=arena.states().len() as StateId).collect();
        let game = Arena::explore(&matrix, &starts, arena.first(), false, budget, |state, choices| {
            groups[state as usize].iter().for_each(|rows| choices.group(rows.iter().copied()));
        })?;
        let sink = Ends { zero: set_of(1, |_| true), ..Ends::default() };
        // Each level of reward can add its own slack.
        let effort = Effort { slack: self.effort.slack.min(1e-10), ..self.effort };
        let solved = |payoffs| {
            let values = total::solve::<S>(&Bellman::new(&game, Some(payoffs)), &sink, Forever::Sum, effort, None);
            values.map(|values| values[1..=starts.len()].to_vec())
        };
        let low = solved(&payoffs[0])?;
        Ok([low.clone(), if is_whole { low } else { solved(&payoffs[1])? }])
    }
}
