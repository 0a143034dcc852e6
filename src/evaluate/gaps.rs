//! Gaps: states that play can reach, in which a follower has a real choice and none of its rules decides.

use super::Applied;
use crate::game::{Game, PlayerId, StateId};
use crate::strategy::UNDECIDED;

/// The gap of follower number `follower`, who is `player`, that is fewest steps from a root. It is a state of `model`,
/// the game that the objective was first made from.
pub fn nearest_gap(applied: &Applied, follower: usize, player: PlayerId, model: &Game) -> Option<StateId> {
    let Applied { objective, deciding, .. } = applied;
    let is_open = |&state: &StateId| deciding[state as usize][follower] == UNDECIDED && !objective.goal.ends_at(state);
    // A product numbers its states breadth first.
    let open = objective.game().states().filter(is_open);
    open.map(|state| objective.origin(state)).find(|&state| model.choice_count(player, state) > 1)
}
