//! Objectives in the normal form that the algorithms use, and the value of each alone.
//!
//! An objective that is minimised is negated, so that all are maximised and the achievable set is closed downwards.
//! A probability of reachability or safety is also an expected total reward, so that weighted sums of objectives are
//! weighted sums of rewards (Forejt, Kwiatkowska, Parker 2012).

use super::rewards::{combined, dot, oriented};
use super::turn_based::TurnBasedGame;
use super::value::{Numerics, SignedValue, solve_at};
use crate::budget::Stop;
use crate::game::{Rewards, RowId, StateId, StateSet};
use crate::number::{Interval, NumberId, Rational, Scalar};
use crate::solve::{Effort, Ending, Ends, Forever, Goal, Side};

/// An objective that the coalition maximises: the value of `goal` if `side` is `Max`, and else its negative.
#[derive(Clone)]
pub struct MaxObjective {
    /// A goal without phases.
    pub goal: Goal,
    pub side: Side,
    /// Whether a mean payoff is that of almost every path, rather than the expected one.
    pub almost_sure: bool,
}

/// An objective as `offset` plus the expected total or mean of `rewards`, which are oriented. That is its value as long
/// as the value is finite. For a parity condition the rewards are all 0, and the probability of meeting it must be
/// added.
pub struct RewardForm {
    pub rewards: Rewards,
    pub offset: Rational,
}

impl RewardForm {
    /// The weighted sum of the rewards of `forms`, without their offsets.
    pub fn weighted_sum(forms: &[RewardForm], weights: &[Rational]) -> Rewards {
        let parts: Vec<&Rewards> = forms.iter().map(|form| &form.rewards).collect();
        combined(&parts, |rewards| dot(weights, rewards.iter().copied()))
    }
}

/// Whether `row` has a reward other than 0 in any of `forms`.
pub fn has_reward(forms: &[RewardForm], row: RowId) -> bool {
    forms.iter().any(|form| form.rewards.values[row as usize] != NumberId::ZERO)
}

impl MaxObjective {
    /// The expected value of `goal`.
    pub fn expected(goal: Goal) -> Self {
        MaxObjective { goal, side: Side::Max, almost_sure: false }
    }

    /// The expected total of `rewards`, which may have either sign.
    pub fn total(rewards: Rewards) -> Self {
        Self::expected(Goal::total(Ends::default(), Forever::Sum, Some(rewards)))
    }

    /// The expected mean payoff of `rewards`.
    pub fn mean(rewards: Rewards) -> Self {
        Self::expected(Goal::long_run(Some(rewards)))
    }

    pub fn is_mean(&self) -> bool {
        matches!(self.goal.ending, Ending::LongRun)
    }

    fn is_parity(&self) -> bool {
        matches!(self.goal.ending, Ending::Parity(_))
    }

    /// Whether all are mean payoffs or all have total rewards as their reward forms, as games with opponents require.
    pub fn are_of_one_kind(all: &[MaxObjective]) -> bool {
        all.iter().all(|objective| !objective.is_parity() && objective.is_mean() == all[0].is_mean())
    }

    /// Whether this is a reward until a target that `state` has not reached. Staying in such states for ever makes the
    /// goal's value infinite, whatever the rewards.
    pub fn awaits_target(&self, state: StateId) -> bool {
        matches!(&self.goal.ending, Ending::Total(ends, Forever::Infinity) if !ends.contains(state))
    }

    pub fn reward_form(&self, game: &TurnBasedGame) -> Result<RewardForm, Stop> {
        let (ends, is_safety) = match (&self.goal.ending, &self.goal.rewards) {
            (_, Some(rewards)) => {
                let rewards = combined(&[rewards], |reward| oriented(self.side, reward[0].clone()));
                return Ok(RewardForm { rewards, offset: Rational::ZERO });
            }
            (Ending::Total(ends, forever), None) => (ends, *forever == Forever::One),
            // To minimise the probability of a parity condition is to maximise that of its complement, less 1.
            _ => (&Ends::default(), self.side == Side::Min),
        };
        // Reachability starts at 0, and a row earns its probability of entering the target. Safety starts at 1, and a
        // row loses its probability of entering an unsafe state.
        let (counted, side) = if is_safety { (&ends.zero, self.side.other()) } else { (&ends.one, self.side) };
        let (whole, matrix, mut rewards) = (game.underlying(), game.matrix(), Rewards::default());
        for state in whole.states() {
            game.budget.tick(state as usize)?;
            for row in whole.rows(state) {
                let entering =
                    matrix.row(row).filter(|&(to, _)| counted.contains(to as usize) && !ends.contains(state));
                let probability = entering.map(|(_, p)| matrix.numbers().exact(p).clone()).reduce(|a, b| a + b);
                rewards.values.push(probability.map_or(NumberId::ZERO, |p| rewards.numbers.intern(oriented(side, p))));
            }
        }
        let start = u8::from(is_safety != counted.contains(game.root as usize));
        Ok(RewardForm { rewards, offset: oriented(self.side, Rational::from(start)) })
    }

    /// Whether the goal's value can become infinite by visiting `state` for ever, with the `staying` rows of its end
    /// component.
    pub fn diverges_at(&self, game: &TurnBasedGame, staying: &StateSet, state: StateId) -> bool {
        let earns =
            |row: RowId| self.goal.rewards.as_ref().is_some_and(|own| own.values[row as usize] != NumberId::ZERO);
        self.awaits_target(state) || game.rows(state).any(|row| staying[row as usize] && earns(row))
    }

    /// The states of the maximal end components in which both sides together can make the goal's value infinite.
    pub fn divergent_states(&self, game: &TurnBasedGame) -> Result<Vec<StateId>, Stop> {
        let (Ending::Total(..), Some(_)) = (&self.goal.ending, &self.goal.rewards) else { return Ok(Vec::new()) };
        let (mut components, staying) = game.end_components()?;
        components.retain(|states| states.iter().any(|&state| self.diverges_at(game, &staying, state)));
        Ok(components.concat())
    }

    /// What the coalition can guarantee of this objective alone, from each of `roots`. For an almost-sure mean, the
    /// coalition must have no choice in `game`.
    pub fn values(
        &self,
        game: &TurnBasedGame,
        roots: &[StateId],
        numerics: Numerics,
    ) -> Result<Vec<SignedValue>, Stop> {
        match &self.goal.rewards {
            Some(rewards) if !self.is_mean() && rewards.any_negative() => {
                mixed_sign_totals(game, &self.reward_form(game)?.rewards, roots, numerics)
            }
            _ if self.almost_sure => roots.iter().map(|&root| self.almost_sure_mean(game, root, numerics)).collect(),
            _ => oriented_values(game, &self.goal, self.side, roots, numerics),
        }
    }

    /// The opponents can get to every reachable state with positive probability. So the mean that holds on almost every
    /// path is the least expected mean from any of those states.
    fn almost_sure_mean(&self, game: &TurnBasedGame, root: StateId, numerics: Numerics) -> Result<SignedValue, Stop> {
        let states = game.arena(&[root], Side::Max, |_, _| true)?.states().to_vec();
        let all = oriented_values(game, &self.goal, self.side, &states, numerics)?;
        let bounds = all.iter().map(|value| value.bounds).reduce(|a, b| a.extreme(b, Side::Min.better()));
        let exact = all.into_iter().map(|value| value.exact).min().flatten();
        Ok(SignedValue { bounds: bounds.expect("a root"), exact })
    }

    /// Whether the coalition can guarantee `target`, or more if `strict`; `None` if not even rationals tell.
    pub fn meets(&self, game: &TurnBasedGame, target: &Rational, strict: bool) -> Result<Option<bool>, Stop> {
        let attempt = |numerics| Ok(self.values(game, &[game.root], numerics)?[0].meets(target, strict));
        attempt(Numerics::Floats)?.map_or_else(|| attempt(Numerics::Rationals), |verdict| Ok(Some(verdict)))
    }
}

/// The index of the first objective that is a maximised total reward which can become infinite.
pub fn first_unbounded(game: &TurnBasedGame, objectives: &[MaxObjective]) -> Result<Option<usize>, Stop> {
    for (index, objective) in objectives.iter().enumerate() {
        if objective.side == Side::Max && !objective.divergent_states(game)?.is_empty() {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The oriented value of `goal` from each of `roots`, when the coalition is `side`.
fn oriented_values(
    game: &TurnBasedGame,
    goal: &Goal,
    side: Side,
    roots: &[StateId],
    numerics: Numerics,
) -> Result<Vec<SignedValue>, Stop> {
    let arena = game.arena(roots, side, |state, _| !goal.ends_at(state))?;
    let values = solve_at(&arena, goal, roots, numerics, Effort::new(game.budget))?;
    Ok(values.into_iter().map(|value| value.oriented(side)).collect())
}

/// The greatest expected total of `rewards`, which may have either sign. The bounds are wide unless the game is
/// stopping or all rewards have the same sign.
fn mixed_sign_totals(
    game: &TurnBasedGame,
    rewards: &Rewards,
    roots: &[StateId],
    numerics: Numerics,
) -> Result<Vec<SignedValue>, Stop> {
    let total = |ends, rewards| Goal::total(Ends { zero: ends, ..Ends::default() }, Forever::Sum, Some(rewards));
    // The gains are the part for `Max`, and the costs, as positive numbers, the part for `Min`.
    let part = |side| combined(&[rewards], |reward| oriented(side, reward[0].clone()).max(Rational::ZERO));
    let solve_part = |game: &TurnBasedGame, side, numerics| {
        oriented_values(game, &total(StateSet::new(), part(side)), side, roots, numerics)
    };
    for side in [Side::Max, Side::Min] {
        if part(side.other()).values.iter().all(|id| id == NumberId::ZERO) {
            return solve_part(game, side, numerics);
        }
    }
    if let Some(terminal) = game.terminal_states(roots, |row| rewards.values[row as usize] != NumberId::ZERO)? {
        return oriented_values(game, &total(terminal, rewards.clone()), Side::Max, roots, numerics);
    }
    // Either side can play for the gains alone. The costs then lie between the worst and the best of any strategies.
    let gains = solve_part(game, Side::Max, Numerics::Floats)?;
    let worst = solve_part(&game.adversarial(), Side::Min, Numerics::Floats)?;
    let best = solve_part(&game.cooperative(), Side::Min, Numerics::Floats)?;
    let bounds = |index: usize| {
        let sum = gains[index].bounds.plus(&Interval::new(worst[index].bounds.lower, best[index].bounds.upper));
        SignedValue::within(if sum.lower <= sum.upper { sum } else { Interval::ANY })
    };
    Ok((0..roots.len()).map(bounds).collect())
}
