//! Which moves a player has in each state of the state space, and the list of them from which a fair pick is made.

use std::collections::{BTreeMap, BTreeSet};

use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Game, Move, Partition, PlayerId, PlayerRow, StateId, StateSet, members, set_of};
use crate::program::Model;

pub struct EnabledMoves<'a> {
    game: &'a Game,
    player: PlayerId,
    /// The states of one block have rows with the same moves and commands.
    partition: Partition,
}

/// Whether a fair pick among the enabled `actions` is one among `rows`: each names one row at most, and each row has
/// equally many names. It has several if equal choices were merged into it.
fn is_fair(actions: &BTreeSet<ActionId>, rows: &[PlayerRow]) -> bool {
    let names: Vec<Vec<ActionId>> =
        rows.iter().map(|row| row.actions().filter(|action| actions.contains(action)).collect()).collect();
    let mut seen = BTreeSet::new();
    names.iter().all(|own| !own.is_empty() && own.len() == names[0].len() && own.iter().all(|name| seen.insert(name)))
}

impl<'a> EnabledMoves<'a> {
    pub fn new(game: &'a Game, player: PlayerId, budget: &Budget) -> Result<Self, Stop> {
        let mut partition = Partition::whole(game.state_count());
        partition.split(budget, |state| game.tags(state))?;
        Ok(EnabledMoves { game, player, partition })
    }

    fn rows(&self, state: StateId) -> impl Iterator<Item = PlayerRow<'a>> {
        let is_own = |row: &_| self.game.moves(*row)[self.player] != Move::Idle;
        self.game.rows(state).filter(is_own).map(|row| self.game.player_row(self.player, row))
    }

    /// The labels that are enabled in some state.
    pub fn labels(&self) -> BTreeSet<ActionId> {
        self.partition.representatives.iter().flat_map(|&state| self.rows(state)).filter_map(PlayerRow::label).collect()
    }

    /// The states in which `action` is enabled.
    pub fn enabling(&self, action: ActionId) -> StateSet {
        let Partition { representatives, block_of, .. } = &self.partition;
        let blocks = set_of(representatives.len(), |at| self.rows(representatives[at]).any(|row| row.takes(action)));
        set_of(block_of.len(), |state| blocks[block_of[state] as usize])
    }

    /// Actions such that, in each of `states`, a fair pick among those enabled is one among the player's choices.
    /// `None` if there are none, as where two modules both have a choice within one synchronised action.
    pub fn naming_each_choice(&self, model: &Model, states: &StateSet) -> Option<BTreeSet<ActionId>> {
        let blocks: BTreeSet<u32> = members(states).map(|state| self.partition.block_of[state as usize]).collect();
        let samples = blocks.into_iter().map(|block| self.partition.representatives[block as usize]);
        // In a concurrent step a choice is an action, however many rows it takes part in.
        let (alone, together): (Vec<_>, Vec<_>) = samples.partition(|&state| self.game.moves_alone(self.player, state));
        let mut actions: BTreeSet<ActionId> =
            together.into_iter().flat_map(|state| self.rows(state)).filter_map(PlayerRow::label).collect();

        let mut by_label = BTreeMap::<Option<ActionId>, BTreeMap<StateId, Vec<PlayerRow>>>::new();
        for &state in &alone {
            self.rows(state)
                .for_each(|row| by_label.entry(row.label()).or_default().entry(state).or_default().push(row));
        }
        let numbering = &model.command_actions;
        for (label, rows) in by_label {
            let all = || rows.values().flatten().map(|row| row.commands());
            let commands = all().flatten().copied().filter(|&own| !numbering.is_any_unlabelled(own));
            let commands = BTreeSet::from_iter(commands);
            let of_module = |module| {
                let own = (1..=numbering.count(module)).filter_map(|number| numbering.numbered(module, number));
                own.filter(|command| commands.contains(command)).collect()
            };
            // The label itself, one module's commands, the first command of each row, or else all commands.
            let candidates = [BTreeSet::from_iter(label)].into_iter().chain((0..model.modules.len()).map(of_module));
            let mut candidates =
                candidates.chain([all().filter_map(|own| own.first().copied()).collect(), commands.clone()]);
            actions.extend(candidates.find(|names| rows.values().all(|rows| is_fair(names, rows)))?);
        }
        alone.iter().all(|&state| is_fair(&actions, &Vec::from_iter(self.rows(state)))).then_some(actions)
    }
}
