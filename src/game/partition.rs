//! A partition of the states into blocks, which can be split and merged.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{StateId, StateSet};
use crate::budget::{Budget, Stop};

/// Blocks are numbered in the order of their first states.
#[derive(Clone)]
pub struct Partition {
    pub block_of: Vec<u32>,
    /// The first state of each block.
    pub representatives: Vec<StateId>,
}

impl Partition {
    /// The partition with one block.
    pub fn whole(states: usize) -> Self {
        Partition { block_of: vec![0; states], representatives: vec![0] }
    }

    /// Splits each block into the members of `set` and the others.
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

    /// Splits each block, so that two states stay together only if they have the same `key`.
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

    /// Merges blocks, so that any two states with the same `key` are together.
    pub fn merge<K: Hash + Eq>(&mut self, budget: &Budget, key: impl Fn(StateId) -> K) -> Result<(), Stop> {
        // A union-find forest over the blocks, with path halving.
        let mut parents = Vec::from_iter(0..self.representatives.len());
        let root = |parents: &mut [usize], mut block: usize| {
            while parents[block] != block {
                parents[block] = parents[parents[block]];
                block = parents[block];
            }
            block
        };
        let mut first_blocks = FxHashMap::default();
        for (state, &block) in (0..).zip(&self.block_of) {
            budget.tick(state as usize)?;
            let first = *first_blocks.entry(key(state)).or_insert(block);
            let [one, other] = [first, block].map(|block| root(&mut parents, block as usize));
            parents[one.max(other)] = one.min(other);
        }
        let roots = Vec::from_iter(self.block_of.iter().map(|&block| root(&mut parents, block as usize)));
        *self = Partition::whole(roots.len());
        self.split(budget, |state| roots[state as usize])
    }
}
