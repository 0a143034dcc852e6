//! The search for the best reply of the limited opponents, once the coalition's lists are fixed. Whatever their lists
//! leave open is chosen on their side.

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::check::coalition::ResolvedCoalition;
use crate::game::{Move, StateId};
use crate::objective::{Allies, Objective};
use crate::search::{Aim, SearchOutcome, SearchProblem, Witness, with_modes_of};
use crate::solve::Side;
use crate::strategy::{Embedding, worst_of};

/// Whether the labels that the searched members of `limited` take decide the row in every state of `objective`.
fn makes_all_choices(limited: &ResolvedCoalition, objective: &Objective) -> bool {
    let game = objective.game();
    let is_decided = |state: StateId| {
        let own = |row| SmallVec::<[Move; 2]>::from_iter(limited.searched_players().map(|own| game.moves(row)[own]));
        let mut moves = SmallVec::<[_; 8]>::from_iter(game.rows(state).map(own));
        moves.sort_unstable();
        moves.dedup();
        moves.len() == game.rows(state).len() && !moves.iter().flatten().any(|own| *own == Move::Unnamed)
    };
    !objective.is_sure
        && !game.matrix().has_intervals()
        && game.states().all(|state| game.rows(state).len() == 1 || is_decided(state))
}

/// Searches lists for `limited`, who are on `side` and pick the root too. `left` is what the coalition's lists leave of
/// a model, which is `alone` in its union. The search ends early with a reply that `is_enough`.
pub fn search(
    (limited, side): (&ResolvedCoalition, Side),
    (left, alone): (&Objective<'static>, &Embedding),
    aim: &Aim,
    is_enough: &mut dyn FnMut(&Witness) -> bool,
    budget: &Budget,
) -> Result<SearchOutcome, Stop> {
    let mut objective = worst_of(&[(left, alone)], budget)?;
    // Without allies all searches apply, and not only the enumeration.
    if !makes_all_choices(limited, &objective) {
        objective.allies = Allies::Everybody;
    }
    let members = limited.search_space(&objective, budget)?;
    let objective = &with_modes_of(&objective, &members, budget)?.unwrap_or(objective);
    Ok(SearchProblem::new(objective, side, &members, budget).search_until(
        None,
        (limited.sizes(), aim),
        true,
        is_enough,
    ))
}
