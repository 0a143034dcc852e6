//! What is left of a game once some players follow lists of rules. Where no rule decides, all of the player's moves
//! stay, so they fall to whoever is against the coalition.

use smallvec::SmallVec;

use super::{Classes, Label, Machine, Rule, Strategy, Toss, mixed};
use crate::budget::{Budget, Stop};
use crate::game::{PlayerId, PlayerRow, StateId};
use crate::objective::Objective;

#[derive(Clone, Copy)]
pub struct Follower<'a> {
    pub player: PlayerId,
    pub classes: &'a Classes,
    pub strategy: &'a Strategy,
}

pub struct Applied {
    pub objective: Objective<'static>,
    /// By state, the label of each follower's machine.
    pub labels: Vec<SmallVec<[Label; 2]>>,
}

/// One cell of each of some machines.
pub type Cells = SmallVec<[u32; 2]>;

/// The product of a game with the memories of `machines`, through the rows that `allows(member, label, row)`.
pub fn with_memory(
    objective: &Objective,
    roots: &[StateId],
    machines: &[(PlayerId, &Classes, &Machine)],
    allows: impl Fn(usize, Label, PlayerRow) -> bool,
    budget: &Budget,
) -> Result<(Objective<'static>, Vec<Cells>), Stop> {
    let class = |classes: &Classes, state| classes.class_of[objective.origin(state) as usize];
    let start = |&root: &StateId| (root, machines.iter().map(|(_, classes, _)| class(classes, root).raw()).collect());
    let keep = |state: StateId, cells: &Cells, row| {
        objective.unseen.contains(state as usize)
            || machines.iter().zip(cells).enumerate().all(|(member, (&(player, _, machine), &cell))| {
                allows(member, machine.labels[cell as usize], objective.game().player_row(player, row))
            })
    };
    let step = |cells: &Cells, _, to: StateId| {
        if objective.unseen.contains(to as usize) {
            return Ok(cells.clone());
        }
        Ok(machines.iter().zip(cells).map(|((_, classes, own), &cell)| own.advance(cell, class(classes, to))).collect())
    };
    objective.product(roots.iter().map(start), keep, step, budget)
}

/// The labels of the result are the indices of the rules that decide.
pub fn apply(
    objective: &Objective,
    roots: &[StateId],
    followers: &[Follower],
    budget: &Budget,
) -> Result<Applied, Stop> {
    let meaning = |follower: &Follower| Machine::of(&follower.strategy.rules, follower.classes, budget);
    let meanings: Vec<Machine> = followers.iter().map(meaning).collect::<Result<_, _>>()?;
    let machines: Vec<_> = followers.iter().zip(&meanings).map(|(f, machine)| (f.player, f.classes, machine)).collect();
    let rule = |member: usize, label: Label| -> Option<&Rule> { followers[member].strategy.rules.get(label as usize) };
    let allows = |member, label, row| rule(member, label).is_none_or(|rule| rule.distribution.allows(row));
    let (product, mut labels) = with_memory(objective, roots, &machines, allows, budget)?;
    for cells in &mut labels {
        cells.iter_mut().zip(&meanings).for_each(|(cell, machine)| *cell = machine.labels[*cell as usize]);
    }
    if followers.iter().flat_map(|follower| &follower.strategy.rules).all(|rule| !rule.is_randomised()) {
        return Ok(Applied { objective: product, labels });
    }
    let coins = |state: StateId| {
        let toss = |(member, &label): (usize, &Label)| {
            Some(Toss {
                player: followers[member].player,
                coins: vec![rule(member, label)?.distribution.coin()?.clone()],
            })
        };
        labels[state as usize].iter().enumerate().filter_map(toss).collect()
    };
    let (mix, _) = mixed(&product, coins, budget)?;
    labels = mix.game().states().map(|state| labels[mix.parent(state) as usize].clone()).collect();
    Ok(Applied { objective: mix.skipping(&product), labels })
}
