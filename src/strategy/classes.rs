//! States that a player cannot tell apart: they have the same atoms, and the same actions enabled.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Condition;
use crate::game::{ActionId, Game, Move, PlayerId, StateId, complement, set_of};

pub type ClassSet = fixedbitset::FixedBitSet;

/// Blocks are numbered in the order of their first states.
#[derive(Clone)]
pub struct Partition {
    pub block_of: Vec<u32>,
    pub representatives: Vec<StateId>,
}

impl Partition {
    pub fn whole(states: usize) -> Self {
        Partition { block_of: vec![0; states], representatives: vec![0] }
    }

    /// Keeps the members of `set` apart from the others.
    pub fn split_by(&mut self, set: &ClassSet) {
        let mut halves = vec![u32::MAX; 2 * self.representatives.len()];
        self.representatives.clear();
        for (state, block) in self.block_of.iter_mut().enumerate() {
            let half = &mut halves[2 * *block as usize + usize::from(set[state])];
            if *half == u32::MAX {
                *half = self.representatives.len() as u32;
                self.representatives.push(state as StateId);
            }
            *block = *half;
        }
    }

    /// Keeps two states together only if they have the same `key`.
    pub fn split<K: Hash + Eq>(&mut self, key: impl Fn(StateId) -> K) {
        let mut blocks = FxHashMap::default();
        self.representatives.clear();
        for (state, block) in (0..).zip(&mut self.block_of) {
            *block = *blocks.entry((*block, key(state))).or_insert_with(|| {
                self.representatives.push(state);
                self.representatives.len() as u32 - 1
            });
        }
    }
}

pub struct Classes {
    /// By state of the model.
    pub class_of: Vec<u32>,
    pub count: usize,
    /// Where each atom holds.
    pub atoms: Vec<ClassSet>,
    /// Where each action is enabled, for those that are anywhere.
    pub enabled: BTreeMap<ActionId, ClassSet>,
}

impl Classes {
    /// `partition` keeps apart the states on which an atom differs. `atoms` says which of some states have each atom.
    pub fn new(
        game: &Game,
        player: PlayerId,
        mut partition: Partition,
        atoms: impl FnOnce(&[StateId]) -> Vec<ClassSet>,
    ) -> Self {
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
        partition.split(actions);
        let count = partition.representatives.len();
        let mut enabled = BTreeMap::new();
        for (class, &state) in partition.representatives.iter().enumerate() {
            for action in actions(state) {
                enabled.entry(action).or_insert_with(|| ClassSet::with_capacity(count)).insert(class);
            }
        }
        Classes { atoms: atoms(&partition.representatives), class_of: partition.block_of, count, enabled }
    }

    pub fn everything(&self) -> ClassSet {
        complement(&ClassSet::with_capacity(self.count))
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

    /// Where all of `actions` are enabled.
    pub fn enabling(&self, actions: impl Iterator<Item = ActionId>) -> ClassSet {
        let nowhere = ClassSet::with_capacity(self.count);
        actions.fold(self.everything(), |set, action| &set & self.enabled.get(&action).unwrap_or(&nowhere))
    }

    /// Where some action is enabled.
    pub fn acting(&self) -> ClassSet {
        set_of(self.count, |class| self.enabled.values().any(|set| set[class]))
    }

    /// The actions that are enabled wherever any is. If there are some, a last rule must name one.
    pub fn always_enabled(&self) -> Vec<ActionId> {
        let acting = self.acting();
        self.enabled.iter().filter(|(_, set)| **set == acting).map(|(&action, _)| action).collect()
    }
}
