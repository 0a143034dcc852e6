//! States sorted into blocks by what is known of them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{StateId, StateSet};
use crate::budget::{Budget, Stop};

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
    pub fn split_by(&mut self, set: &StateSet) {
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
    pub fn split<K: Hash + Eq>(&mut self, budget: &Budget, key: impl Fn(StateId) -> K) -> Result<(), Stop> {
        let mut blocks = FxHashMap::default();
        self.representatives.clear();
        for (state, block) in (0..).zip(&mut self.block_of) {
            budget.tick(state as usize)?;
            *block = *blocks.entry((*block, key(state))).or_insert_with(|| {
                self.representatives.push(state);
                self.representatives.len() as u32 - 1
            });
        }
        Ok(())
    }
}
