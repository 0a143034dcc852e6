//! Observation classes: the states that a player cannot tell apart, because they agree on its atoms and on which of its
//! actions are enabled. No rule can treat two states of one class differently, so lists are evaluated on classes.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Condition;
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Game, Move, Partition, PlayerId, StateId, complement, everything};

index_vec::define_index_type! {
    /// One of a player's [`Classes`].
    pub struct ClassId = u32;
}

pub type ClassSet = fixedbitset::FixedBitSet;

pub struct Classes {
    /// The class of each state of the model.
    pub class_of: Vec<ClassId>,
    pub count: usize,
    /// For each atom, the classes in which it holds.
    pub atoms: Vec<ClassSet>,
    /// For each action that is ever enabled, the classes in which it is.
    pub enabled: BTreeMap<ActionId, ClassSet>,
}

impl Classes {
    /// `partition` keeps apart the states on which an atom differs. `atoms` says which of some states have each atom.
    pub fn new(
        game: &Game,
        player: PlayerId,
        mut partition: Partition,
        budget: &Budget,
        atoms: impl FnOnce(&[StateId]) -> Result<Vec<ClassSet>, Stop>,
    ) -> Result<Self, Stop> {
        let actions = |state| {
            let named = |row| if let Move::Named(action) = game.moves(row)[player] { Some(action) } else { None };
            let mut actions: SmallVec<[ActionId; 8]> = SmallVec::new();
            for action in game.rows(state).filter_map(named) {
                if let Err(place) = actions.binary_search(&action) {
                    actions.insert(place, action);
                }
            }
            actions
        };
        partition.split(budget, actions)?;
        let count = partition.representatives.len();
        let mut enabled = BTreeMap::new();
        for (class, &state) in partition.representatives.iter().enumerate() {
            budget.tick(class)?;
            for action in actions(state) {
                enabled.entry(action).or_insert_with(|| ClassSet::with_capacity(count)).insert(class);
            }
        }
        let class_of = partition.block_of.into_iter().map(ClassId::from_raw).collect();
        Ok(Classes { atoms: atoms(&partition.representatives)?, class_of, count, enabled })
    }

    pub fn everything(&self) -> ClassSet {
        everything(self.count)
    }

    pub fn satisfying(&self, condition: &Condition) -> ClassSet {
        match condition {
            Condition::True => self.everything(),
            Condition::Atom(atom) => self.atoms[*atom].clone(),
            Condition::Not(operand) => complement(&self.satisfying(operand)),
            Condition::And(all) => all.iter().fold(self.everything(), |set, operand| &set & &self.satisfying(operand)),
            Condition::Or(any) => {
                any.iter().fold(ClassSet::with_capacity(self.count), |set, operand| &set | &self.satisfying(operand))
            }
        }
    }

    /// The classes in which all of `actions` are enabled.
    pub fn enabling(&self, actions: impl Iterator<Item = ActionId>) -> ClassSet {
        let nowhere = ClassSet::with_capacity(self.count);
        actions.fold(self.everything(), |set, action| &set & self.enabled.get(&action).unwrap_or(&nowhere))
    }

    /// The classes in which the player has some named action.
    pub fn acting(&self) -> ClassSet {
        self.enabled.values().fold(ClassSet::with_capacity(self.count), |any, set| &any | set)
    }

    /// The actions that are enabled wherever the player has any. If there are some, a last rule must name one.
    pub fn always_enabled(&self) -> Vec<ActionId> {
        let acting = self.acting();
        self.enabled.iter().filter(|(_, set)| **set == acting).map(|(&action, _)| action).collect()
    }
}
