//! The zero-reward end components of an MDP: those in which no total reward changes and no target is still awaited.
//!
//! A strategy whose totals are all finite almost surely ends up in one. Mean payoffs and parity conditions depend only
//! on what it does there (Etessami, Kwiatkowska, Vardi, Yannakakis 2008).

use crate::budget::Stop;
use crate::game::{RowId, StateId, StateSet};
use crate::multi::problem::{MaxObjective, RewardForm, TurnBasedGame};
use crate::number::NumberId;
use crate::solve::{Ending, Side, accepting_end_components};

/// End components are computed for every subset of the parity conditions, so their number must be small.
const MAX_PARITY_CONDITIONS: usize = 10;

/// The zero-reward end components that are accepting for one subset of the parity conditions. A strategy that takes all
/// of a component's rows for ever meets those conditions almost surely.
pub struct AcceptingComponents {
    /// The indices of the objectives whose conditions are met.
    pub objectives: Vec<usize>,
    pub rows: StateSet,
}

pub struct ZeroRewardComponents<'a> {
    /// The MDP with only those rows after which a zero-reward end component can still be reached almost surely.
    pub game: TurnBasedGame<'a>,
    /// One entry for each subset of the parity conditions.
    pub by_subset: Vec<AcceptingComponents>,
}

impl<'a> ZeroRewardComponents<'a> {
    /// The index of the empty subset of conditions, for which every zero-reward end component is accepting.
    pub const ALL: usize = 0;

    /// It is `None` if every strategy has an infinite cost. No maximised total may be able to become infinite.
    pub fn new(
        game: &TurnBasedGame<'a>,
        objectives: &[MaxObjective],
        forms: &[RewardForm],
    ) -> Result<Option<Self>, Stop> {
        let mut game = game.cooperative();
        let (_, zero_reward_rows) = game.end_components_of(|state, row| {
            let is_unaffected = |(objective, form): (&MaxObjective, &RewardForm)| {
                objective.is_mean()
                    || form.rewards.values[row as usize] == NumberId::ZERO && !objective.awaits_target(state)
            };
            objectives.iter().zip(forms).all(is_unaffected)
        })?;
        // The usual fixpoint for almost-sure reachability: avoid the states that cannot reach a component, and repeat.
        loop {
            game.budget.check()?;
            let reaching = game.leading_to(|row| zero_reward_rows[row as usize])?;
            let mut losing = game.reachable_states()?;
            losing.retain(|&state| !reaching[state as usize]);
            if losing.is_empty() {
                break;
            }
            let Some(subgame) = game.avoiding(losing)? else { return Ok(None) };
            game = subgame;
        }

        let conditions = parity_conditions(objectives)?;
        let idle = game.arena(&game.reachable_states()?, Side::Max, |_, row| zero_reward_rows[row as usize])?;
        let mut by_subset = Vec::new();
        for subset in 0..1usize << conditions.len() {
            game.budget.check()?;
            let chosen = conditions.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
            let (objectives, priorities): (Vec<usize>, Vec<_>) = chosen.map(|(_, (index, p))| (*index, &p[..])).unzip();
            let (_, rows) = accepting_end_components(&idle, &priorities, game.budget)?;
            by_subset.push(AcceptingComponents { objectives, rows });
        }
        Ok(Some(ZeroRewardComponents { game, by_subset }))
    }

    /// The rows of `state` that stay in an end component which is accepting for `subset`.
    pub fn rows(&self, subset: usize, state: StateId) -> impl Iterator<Item = RowId> + Clone {
        self.game.rows(state).filter(move |&row| self.by_subset[subset].rows[row as usize])
    }

    pub fn contains(&self, subset: usize, state: StateId) -> bool {
        self.rows(subset, state).next().is_some()
    }
}

/// The index and the priorities of each parity objective. One that is minimised is complemented, by shifting them.
fn parity_conditions(objectives: &[MaxObjective]) -> Result<Vec<(usize, Vec<u32>)>, Stop> {
    let condition = |(index, objective): (usize, &MaxObjective)| {
        let Ending::Parity(priorities) = &objective.goal.ending else { return None };
        Some((index, priorities.iter().map(|priority| priority + u32::from(objective.side == Side::Min)).collect()))
    };
    let conditions: Vec<_> = objectives.iter().enumerate().filter_map(condition).collect();
    if conditions.len() > MAX_PARITY_CONDITIONS {
        let limit = format!("more than {MAX_PARITY_CONDITIONS} path formulas are neither safe nor co-safe");
        return Err(Stop::Limit(limit));
    } else if !conditions.is_empty() && objectives.iter().any(MaxObjective::is_mean) {
        let limit = "a long-run mean cannot be traded against a path formula that is neither safe nor co-safe";
        return Err(Stop::Limit(limit.into()));
    }
    Ok(conditions)
}
