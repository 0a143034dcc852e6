//! Gaps: states that play can reach, in which a follower has a real choice and none of its rules decides.

use super::Applied;
use crate::game::{Game, Mode, PlayerId, StateId};
use crate::strategy::UNDECIDED;

/// The gap of follower number `follower`, who is `player`, that is fewest steps from a root. It is a state of `model`,
/// the game that the objective was first made from, with the mode if the follower's list changes that.
pub fn nearest_gap(
    applied: &Applied,
    follower: usize,
    player: PlayerId,
    model: &Game,
) -> Option<(StateId, Option<Mode>)> {
    let Applied { objective, deciding, modes } = applied;
    let is_open = |&state: &StateId| deciding[state as usize][follower] == UNDECIDED && !objective.goal.ends_at(state);
    // A product numbers its states breadth first.
    let mut open = objective.game().states().filter(is_open);
    let state = open.find(|&state| model.choice_count(player, objective.origin(state)) > 1)?;
    Some((objective.origin(state), modes[follower].get(state as usize).copied()))
}
