//! Warm starts: which of the bounds of one arena, the parent, also hold in another, the child.
//!
//! Taking moves away from a side, or giving moves to its opponent, cannot improve the value for that side. So the
//! parent's *optimistic* bound for it (the upper one for Max) still holds in the child, while the other bound says
//! nothing. Value iteration would start from a wrong bound without noticing, so the relation between the two arenas is
//! checked here, and not taken on trust.

use super::{Arena, Side};
use crate::budget::{Budget, Stop};
use crate::game::{StateId, set_with};
use crate::number::Interval;

/// What the `bounds` of all states of `parent` prove about the same goal in `child`, or `None` if they prove nothing.
pub fn inherited(
    parent: &Arena,
    bounds: &[Interval],
    child: &Arena,
    budget: &Budget,
) -> Result<Option<Vec<Interval>>, Stop> {
    if std::ptr::eq(parent, child) {
        return Ok(Some(bounds.to_vec()));
    } else if !std::ptr::eq(parent.matrix(), child.matrix())
        || (parent.first(), parent.nature()) != (child.first(), child.nature())
    {
        return Ok(None);
    }
    let solved = set_with(parent.capacity(), parent.states().iter().copied());
    // Whether each side, the first and the second, is nowhere better off in the child.
    let (mut first_is_weaker, mut second_is_weaker) = (true, true);
    for (step, &state) in child.states().iter().enumerate() {
        budget.tick(step)?;
        if !solved[state as usize] || parent.groups(state).is_empty() != child.groups(state).is_empty() {
            return Ok(None);
        }
        first_is_weaker = first_is_weaker && can_imitate(parent, child, state);
        second_is_weaker = second_is_weaker && can_imitate(child, parent, state);
    }
    let is_weaker = |side| if side == child.first() { first_is_weaker } else { second_is_weaker };
    let valid = |bounds: &Interval| {
        let lower = if is_weaker(Side::Min) { bounds.lower } else { f64::NEG_INFINITY };
        Interval::new(lower, if is_weaker(Side::Max) { bounds.upper } else { f64::INFINITY })
    };
    Ok((first_is_weaker || second_is_weaker).then(|| bounds.iter().map(valid).collect()))
}

/// Whether, for each group of `state` in `model`, the first side has one in `imitator` that gives the second side no
/// more options. A mixed move can be imitated only in a matrix game, and with the very same groups.
fn can_imitate(imitator: &Arena, model: &Arena, state: StateId) -> bool {
    model.groups(state).all(|group| {
        let mut candidates = imitator.groups(state).map(|own| imitator.rows(own));
        if model.is_matrix_game(state) {
            imitator.is_matrix_game(state) && candidates.any(|rows| rows.eq(model.rows(group)))
        } else {
            candidates.any(|mut rows| rows.all(|row| model.rows(group).any(|other| other == row)))
        }
    })
}
