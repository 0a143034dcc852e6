//! Objectives turned so that more is better, their linear forms, and what each is worth by itself.

use super::TurnBasedGame;
use super::amounts::{combined, signed};
use crate::budget::Stop;
use crate::game::{Rewards, RowId, StateId, StateSet, complement};
use crate::number::{Exact, Interval, NumberId, Rational, Scalar, from_float};
use crate::solve::{self, Effort, Ending, Ends, Forever, Goal, Side};

/// The value of `goal` if `side` is Max, else its negative. The goal has no phases.
#[derive(Clone)]
pub struct MaxObjective {
    pub goal: Goal,
    pub side: Side,
    /// Whether a mean is that of almost every path, rather than the expected one.
    pub surely: bool,
}

/// A score is `offset` and the sum or the mean of `rewards`, as long as it is finite and no parity condition.
pub struct Linear {
    pub rewards: Rewards,
    pub offset: Rational,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numerics {
    Floats,
    Rationals,
}

/// What is known of a score, which may be infinite either way.
#[derive(Clone, Debug)]
pub struct SignedValue {
    pub bounds: Interval,
    pub exact: Option<Rational>,
}

impl SignedValue {
    pub fn within(bounds: Interval) -> Self {
        SignedValue { bounds, exact: None }
    }

    pub fn exactly(exact: Exact) -> Self {
        SignedValue { bounds: exact.bounds(), exact: exact.finite().cloned() }
    }

    pub fn oriented(self, side: Side) -> Self {
        if side == Side::Max {
            self
        } else {
            SignedValue { bounds: self.bounds.negated(), exact: self.exact.map(|x| -x) }
        }
    }

    /// The side that it is infinitely good for, if any.
    pub fn infinity(&self) -> Option<Side> {
        [Side::Max, Side::Min].into_iter().find(|side| self.bounds == Interval::point(side.sign() * f64::INFINITY))
    }

    /// Whether its bounds have overflowed, or are so small that they have lost their digits.
    pub fn is_beyond_floats(&self) -> bool {
        let size = self.bounds.lower.abs().max(self.bounds.upper.abs());
        !self.bounds.is_point() && !(1e-280..f64::INFINITY).contains(&size)
    }

    /// What `solve` gives, and in rationals if they are asked for or floats will not do.
    pub(super) fn in_range(
        exact: bool,
        solve: impl Fn(bool) -> Result<Vec<SignedValue>, Stop>,
    ) -> Result<Vec<SignedValue>, Stop> {
        let worths = solve(exact)?;
        if !exact && worths.iter().any(SignedValue::is_beyond_floats) { solve(true) } else { Ok(worths) }
    }

    /// A finite lower bound, if there is one.
    pub fn lower(&self) -> Option<Rational> {
        let lower = self.bounds.lower.min(f64::MAX);
        self.exact.clone().or_else(|| lower.is_finite().then(|| from_float(lower)))
    }

    pub fn upper(&self) -> Option<Rational> {
        self.clone().oriented(Side::Min).lower().map(|x| -x)
    }

    /// Whether it reaches `target`, or passes it if `strict`.
    pub fn meets(&self, target: &Rational, strict: bool) -> Option<bool> {
        if let Some(side) = self.infinity() {
            return Some(side == Side::Max);
        }
        let meets = |x: &Rational| x > target || x == target && !strict;
        let (lower, upper) = (self.lower().is_some_and(|x| meets(&x)), self.upper().is_none_or(|x| meets(&x)));
        (lower == upper).then_some(lower)
    }
}

/// Whether `row` has a reward in any of `forms`.
pub fn earns(forms: &[Linear], row: RowId) -> bool {
    forms.iter().any(|form| form.rewards.values[row as usize] != NumberId::ZERO)
}

impl MaxObjective {
    /// The sum of `rewards`, which may have either sign, or their `mean`.
    pub fn of(rewards: Rewards, mean: bool) -> Self {
        let ending = if mean { Ending::LongRun } else { Ending::Total(Ends::default(), Forever::Sum) };
        MaxObjective {
            goal: Goal { phases: Vec::new(), ending, rewards: Some(rewards) },
            side: Side::Max,
            surely: false,
        }
    }

    pub fn is_mean(&self) -> bool {
        matches!(self.goal.ending, Ending::LongRun)
    }

    pub fn is_parity(&self) -> bool {
        matches!(self.goal.ending, Ending::Parity(_))
    }

    /// Whether a play that goes on for ever among such states makes the goal's value infinite.
    pub fn is_pending(&self, state: StateId) -> bool {
        matches!(&self.goal.ending, Ending::Total(ends, Forever::Infinity) if !ends.contains(state))
    }

    pub fn linear(&self, contest: &TurnBasedGame) -> Result<Linear, Stop> {
        let game = contest.game;
        let (ends, safety) = match (&self.goal.ending, &self.goal.rewards) {
            (_, Some(rewards)) => {
                let rewards = combined(&[rewards], |amount| signed(self.side, amount[0].clone()));
                return Ok(Linear { rewards, offset: Rational::ZERO });
            }
            (Ending::Total(ends, forever), None) => (ends, *forever == Forever::One),
            // To make a parity condition unlikely is to make its opposite likely.
            _ => (&Ends::default(), self.side == Side::Min),
        };
        // Safety starts at 1 and is lost on the way; reachability starts at 0 and is earned.
        let (counted, side) = if safety { (&ends.zero, self.side.other()) } else { (&ends.one, self.side) };
        let mut rewards = Rewards::default();
        for state in game.states() {
            contest.budget.tick(state as usize)?;
            for row in game.rows(state) {
                let entering = game.matrix().row(row).filter(|&(to, _)| counted.contains(to as usize));
                let chances = entering.filter(|_| !ends.contains(state)).map(|(_, p)| game.matrix().numbers.exact(p));
                let chance = chances.cloned().reduce(|a, b| a + b);
                rewards.values.push(chance.map_or(NumberId::ZERO, |p| rewards.numbers.intern(signed(side, p))));
            }
        }
        let start = u8::from(safety != counted.contains(contest.root as usize));
        Ok(Linear { rewards, offset: signed(self.side, Rational::from(start)) })
    }

    /// Whether coming back to `state` for ever, by rows that `stays` in an end component, can make the value infinite.
    pub fn grows_at(&self, contest: &TurnBasedGame, stays: &StateSet, state: StateId) -> bool {
        let earns =
            |row: RowId| self.goal.rewards.as_ref().is_some_and(|own| own.values[row as usize] != NumberId::ZERO);
        self.is_pending(state) || contest.rows(state).any(|row| stays[row as usize] && earns(row))
    }

    /// Whether some play, with both sides helping, makes the goal's value infinite: the states of the maximal end
    /// components in which that happens.
    pub fn endless(&self, contest: &TurnBasedGame) -> Result<Vec<StateId>, Stop> {
        let (Ending::Total(..), Some(_)) = (&self.goal.ending, &self.goal.rewards) else { return Ok(Vec::new()) };
        let (mut components, stays) = contest.end_components(|_, _| true)?;
        components.retain(|states| states.iter().any(|&state| self.grows_at(contest, &stays, state)));
        Ok(components.concat())
    }

    /// What the coalition can secure from each of `roots`. An almost-sure mean needs a contest without its choices.
    pub fn worth(&self, contest: &TurnBasedGame, roots: &[StateId], exact: bool) -> Result<Vec<SignedValue>, Stop> {
        match &self.goal.rewards {
            Some(rewards) if !self.is_mean() && rewards.any_negative() => {
                sum_worth(contest, &self.linear(contest)?.rewards, roots, exact)
            }
            // Play ends in an end component, and the opponents can give each one's worst mean a chance.
            _ if self.surely => (roots.iter())
                .map(|&root| {
                    let states = contest.arena(&[root], Side::Max, |_, _| true)?.states().to_vec();
                    let all = solved(contest, &self.goal, self.side, &states, exact)?;
                    let bounds = all.iter().map(|worth| worth.bounds).reduce(|a, b| a.extreme(b, Side::Min.better()));
                    Ok(SignedValue {
                        bounds: bounds.expect("a root"),
                        exact: all.into_iter().map(|w| w.exact).min().flatten(),
                    })
                })
                .collect(),
            _ => solved(contest, &self.goal, self.side, roots, exact),
        }
    }

    /// Whether the coalition can secure `target`, or more if `strict`.
    pub fn meets(&self, contest: &TurnBasedGame, target: &Rational, strict: bool) -> Result<Option<bool>, Stop> {
        let attempt = |exact| Ok(self.worth(contest, &[contest.root], exact)?[0].meets(target, strict));
        attempt(false)?.map_or_else(|| attempt(true), |verdict| Ok(Some(verdict)))
    }
}

/// The first score that is to be large and can grow for ever.
pub fn first_unbounded(contest: &TurnBasedGame, scores: &[MaxObjective]) -> Result<Option<usize>, Stop> {
    for (index, score) in scores.iter().enumerate() {
        if score.side == Side::Max && !score.endless(contest)?.is_empty() {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn solved(
    contest: &TurnBasedGame,
    goal: &Goal,
    side: Side,
    roots: &[StateId],
    exact: bool,
) -> Result<Vec<SignedValue>, Stop> {
    let arena = contest.arena(roots, side, |state, _| !goal.ends_at(state))?;
    Ok(values(&arena, goal, roots, exact, Effort::new(contest.budget))?.into_iter().map(|w| w.oriented(side)).collect())
}

pub fn values(
    arena: &solve::Arena,
    goal: &Goal,
    states: &[StateId],
    exact: bool,
    effort: Effort,
) -> Result<Vec<SignedValue>, Stop> {
    let near = solve::bounds(arena, goal, effort)?;
    if !exact {
        return Ok(states.iter().map(|&state| SignedValue::within(near[state as usize])).collect());
    }
    let all = solve::exact(arena, goal, effort, &near)?;
    Ok(states.iter().map(|&state| SignedValue::exactly(all[state as usize].clone())).collect())
}

/// The states from which nothing more can be earned, if play gets there almost surely whatever is chosen.
pub fn stops_at(
    contest: &TurnBasedGame,
    roots: &[StateId],
    earns: impl Fn(RowId) -> bool,
) -> Result<Option<StateSet>, Stop> {
    let live = contest.leading_to(earns)?;
    let arena = contest.arena(roots, Side::Max, |state, _| live[state as usize])?;
    Ok(solve::end_components(&arena, contest.budget)?.0.is_empty().then(|| complement(&live)))
}

/// Bounds on the sum of rewards of either sign. They are wide unless the game stops or there is only one sign.
fn sum_worth(
    contest: &TurnBasedGame,
    rewards: &Rewards,
    roots: &[StateId],
    exact: bool,
) -> Result<Vec<SignedValue>, Stop> {
    let sum = |ends, rewards| Goal::total(Ends { zero: ends, ..Ends::default() }, Forever::Sum, Some(rewards));
    let part = |side| combined(&[rewards], |amount| signed(side, amount[0].clone()).max(Rational::ZERO));
    let alone =
        |contest: &TurnBasedGame, side, exact| solved(contest, &sum(StateSet::new(), part(side)), side, roots, exact);
    for side in [Side::Max, Side::Min] {
        if part(side.other()).values.iter().all(|&id| id == NumberId::ZERO) {
            return alone(contest, side, exact);
        }
    }
    if let Some(ends) = stops_at(contest, roots, |row| rewards.values[row as usize] != NumberId::ZERO)? {
        return solved(contest, &sum(ends, rewards.clone()), Side::Max, roots, exact);
    }
    // One side plays for the gains alone, and the losses go as badly for it as they can.

    let gains = alone(contest, Side::Max, false)?;
    let (least, most) = (alone(&contest.helpless(), Side::Min, false)?, alone(&contest.friendly(), Side::Min, false)?);
    let bounds = |index: usize| {
        let sum = gains[index].bounds.plus(&Interval::new(least[index].bounds.lower, most[index].bounds.upper));
        SignedValue::within(if sum.lower <= sum.upper { sum } else { Interval::ANY })
    };
    Ok((0..roots.len()).map(bounds).collect())
}
