//! The game that lists of rules induce: the product of a game with the lists' machines.
//!
//! Where no rule decides, all of the player's moves stay in the product. They then fall to whoever is against the
//! coalition, so a gap in a list can only hurt it.

use smallvec::SmallVec;

use super::{Classes, Label, Machine};
use crate::budget::{Budget, Stop};
use crate::game::{PlayerId, PlayerRow, StateId};
use crate::objective::Objective;

/// The cell that each of several machines is in.
pub type Cells = SmallVec<[u32; 2]>;

/// The product of `objective` with `machines`, as far as play reaches it from `roots`, and the cells of each of its
/// states. It keeps the rows for which `allows(machine, label, row)` holds of every machine and its current label.
pub fn product_with_machines(
    objective: &Objective,
    roots: &[StateId],
    machines: &[(PlayerId, &Classes, &Machine)],
    allows: impl Fn(usize, Label, PlayerRow) -> bool,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<Cells>), Stop> {
    let class = |&(player, classes, _): &(_, &Classes, _), state| classes.class_in(objective, player, state);
    let start = |&root: &StateId| -> (_, Cells) { (root, machines.iter().map(|own| class(own, root).raw()).collect()) };
    let keep = |state: StateId, cells: &Cells, row| {
        objective.intermediate.contains(state as usize)
            || machines.iter().zip(cells).enumerate().all(|(member, (&(player, _, machine), &cell))| {
                allows(member, machine.labels[cell as usize], objective.game().player_row(player, row))
            })
    };
    // Where the root only picks a case, the history starts after it.
    let picking = roots.first().filter(|&&root| roots.len() == 1 && objective.intermediate.contains(root as usize));
    let picks = picking.map_or(0..0, |&root| objective.game().rows(root));
    let step = |cells: &Cells, row, to: StateId| {
        if objective.intermediate.contains(to as usize) {
            return Ok(cells.clone());
        } else if picks.contains(&row) {
            return Ok(start(&to).1);
        }
        Ok(machines.iter().zip(cells).map(|(own, &cell)| own.2.advance(cell, class(own, to))).collect())
    };
    objective.product(roots.iter().map(start), keep, step, budget)
}
