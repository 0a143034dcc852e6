//! The game in which players set their modes freely: a search's view of lists with modes.
//!
//! A player's mode is part of the state there, and each of its moves comes once for each next mode. So a list with
//! modes is a memoryless list on this game, and needs no search of its own (Andriushchenko, Češka, Junges, Katoen 2022
//! unfold the memory of a controller in the same way).

use smallvec::SmallVec;

use super::{ClassSet, Classes};
use crate::budget::{Budget, Stop};
use crate::game::{Game, Mode, ModeStep, Numbering, PlayerId, Rows, StateId};
use crate::number::NumberId;
use crate::objective::Objective;

/// A player who has `count` modes, and may set one in the classes `acting`.
pub struct ModeSetter<'a> {
    pub player: PlayerId,
    pub classes: &'a Classes,
    pub acting: &'a ClassSet,
    pub count: usize,
}

/// The mode of each player of the game.
type Modes = SmallVec<[Mode; 4]>;

/// Each way in which `setters` can go on from `modes` in `state`. The first keeps all modes.
fn next_modes(objective: &Objective, setters: &[ModeSetter], state: StateId, modes: &Modes) -> Vec<Modes> {
    let mut all = vec![modes.clone()];
    let acts = |setter: &&ModeSetter| {
        !objective.intermediate.contains(state as usize)
            && setter.acting[setter.classes.class_of[objective.origin(state) as usize].index()]
    };
    for &ModeSetter { player, count, .. } in setters.iter().filter(acts) {
        let others = (0..count).map(Mode::new).filter(|&mode| mode != modes[player.index()]);
        let changed = others.flat_map(|mode| {
            all.iter().cloned().map(move |mut next| {
                next[player.index()] = mode;
                next
            })
        });
        all.extend(Vec::from_iter(changed));
    }
    all
}

/// `objective` with the modes of `setters` in its states. Every root starts in mode 0.
pub fn with_modes(objective: &Objective, setters: &[ModeSetter], budget: &Budget) -> Result<Objective<'static>, Stop> {
    let (game, mut states) = (objective.game(), Numbering::new());
    let start = Modes::from_elem(Mode::default(), game.player_count());
    let roots = objective.roots.iter().map(|&root| states.insert((root, start.clone()), budget));
    let roots = roots.collect::<Result<_, _>>()?;
    let (mut rows, mut first_row) = (Rows::new(game.matrix().numbers().clone()), vec![0]);
    let (mut sources, mut moves) = (Vec::new(), game.moves_with_modes());
    while let Some((state, modes)) = states.get(first_row.len() - 1).cloned() {
        budget.tick(first_row.len())?;
        budget.hold(rows.bytes() + 20 * sources.len() + 80 * states.len(), "the game with its modes")?;
        let steps = |next: &Modes| modes.iter().zip(next).map(|(&from, &to)| ModeStep { from, to }).collect();
        // The mode cannot matter where play stays for ever. A product may have put that loop in the place of real
        // moves.
        let is_absorbing = game.rows(state).len() == 1 && game.matrix().successors(game.rows(state).start) == [state];
        if is_absorbing || objective.goal.ends_at(state) {
            rows.add(first_row.len() as StateId - 1, NumberId::ONE);
            rows.close();
            sources.push(game.rows(state).start);
            moves.push(game.rows(state).start, steps(&modes));
        } else {
            for next in next_modes(objective, setters, state, &modes) {
                for row in game.rows(state) {
                    rows.add_row((game.matrix(), row), |to| states.insert((to, next.clone()), budget), |_, own| own)?;
                    rows.close();
                    sources.push(row);
                    moves.push(row, steps(&next));
                }
            }
        }
        first_row.push(rows.count());
    }
    let product = Game::new(roots, first_row, rows.into_matrix(states.len()), moves.finish());
    let parents = states.into_states().into_iter().map(|(state, _)| state).collect();
    Ok(objective.carried_to(product, parents, sources))
}
