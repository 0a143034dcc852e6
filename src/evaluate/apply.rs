//! Fixes lists of rules in a game.

use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, PlayerId, PlayerRow, StateId};
use crate::objective::Objective;
use crate::strategy::{Classes, Label, Machine, Mode, Rule, Strategy, Toss, mixed, product_with_machines};

/// A player with the list that it follows. The list's conditions are over the atoms of `classes`.
#[derive(Clone, Copy)]
pub struct Follower<'a> {
    pub player: PlayerId,
    pub classes: &'a Classes,
    pub strategy: &'a Strategy,
}

/// An objective on the game that some followers leave to the other players. Their coins are part of its probabilities.
pub struct Applied {
    pub objective: Objective<'static>,
    /// For each state and follower, the index of the rule that decides, or [`crate::strategy::UNDECIDED`].
    pub deciding: Vec<SmallVec<[Label; 2]>>,
    /// For each follower, the mode in which it arrives in each state. It is empty for a list that changes no mode.
    pub modes: Vec<Vec<Mode>>,
}

/// What is left of `objective`, from `roots` on, once `followers` keep to their lists.
pub fn apply(
    objective: &Objective,
    roots: &[StateId],
    followers: &[Follower],
    budget: &Budget,
) -> Result<Applied, Stop> {
    let machine = |&Follower { strategy, classes, .. }: &Follower| match strategy.changes_mode() {
        true => Machine::of_modes(&strategy.rules, classes, budget),
        false => Ok((Machine::of(&strategy.rules, classes, budget)?, Vec::new())),
    };
    let (machines, mut modes): (Vec<Machine>, Vec<Vec<Mode>>) =
        followers.iter().map(machine).collect::<Result<_, _>>()?;
    let factors: Vec<_> =
        followers.iter().zip(&machines).map(|(own, machine)| (own.player, own.classes, machine)).collect();
    let rule = |member: usize, label: Label| -> Option<&Rule> { followers[member].strategy.rules.get(label as usize) };
    let allows = |member, label, row: PlayerRow| rule(member, label).is_none_or(|rule| rule.distribution.allows(row));
    let (product, mut deciding) = product_with_machines(objective, roots, &factors, allows, budget)?;
    for (member, own) in modes.iter_mut().enumerate().filter(|(_, own)| !own.is_empty()) {
        *own = deciding.iter().map(|cells| own[cells[member] as usize / followers[member].classes.count]).collect();
    }
    for cells in &mut deciding {
        cells.iter_mut().zip(&machines).for_each(|(cell, machine)| *cell = machine.labels[*cell as usize]);
    }
    if !followers.iter().flat_map(|follower| &follower.strategy.rules).any(Rule::is_randomised) {
        return Ok(Applied { objective: product, deciding, modes });
    }
    let tosses = |state: StateId| {
        let toss = |(member, &label): (usize, &Label)| match &rule(member, label)?.distribution {
            ActionDistribution::Action(_) => None,
            ActionDistribution::Coin(coin) => Some(Toss::Coins(followers[member].player, vec![coin.clone()])),
            ActionDistribution::Uniform => Some(Toss::FairPick(followers[member].player)),
        };
        deciding[state as usize].iter().enumerate().filter_map(toss).collect::<SmallVec<[Toss; 2]>>()
    };
    let (mix, _) = mixed(&product, tosses, budget)?;
    let Applied { objective, deciding, modes } = Applied::inherited(mix, &deciding, &modes);
    Ok(Applied { objective: objective.skipping(&product), deciding, modes })
}

impl Applied {
    /// `objective`, each of whose states has the `deciding` rules and the `modes` of its parent.
    pub fn inherited(objective: Objective<'static>, deciding: &[SmallVec<[Label; 2]>], modes: &[Vec<Mode>]) -> Self {
        let parents = || objective.game().states().map(|state| objective.parent(state) as usize);
        let inherit = |own: &Vec<Mode>| parents().map_while(|parent| own.get(parent).copied()).collect();
        Applied {
            deciding: parents().map(|parent| deciding[parent].clone()).collect(),
            modes: modes.iter().map(inherit).collect(),
            objective,
        }
    }
}
