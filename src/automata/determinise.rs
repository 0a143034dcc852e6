//! A deterministic automaton for an LTL formula, built on the fly from its tableau.
//!
//! A co-safe formula needs only the subset construction. Any other gets a parity automaton whose states are compact
//! Safra trees (Piterman 2007), with acceptance on transitions (Redziejowski 2012). Since the automaton is
//! deterministic, its product with a game or an MDP preserves values.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tableau::{Clause, Tableau};
use super::{Letter, Ltl};
use crate::budget::{Budget, Stop};

/// An estimate of the memory for one Büchi state in one Safra tree, with its share of the product with the game.
const BUCHI_STATE_BYTES: usize = 400;
/// The priority of a step in which no node of the tree succeeds or is removed. It is odd, and greater than all others.
const NEUTRAL_PRIORITY: u32 = (1 << 30) + 1;

/// A state of the Büchi automaton that results from degeneralising the tableau.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct BuchiState {
    obligations: Vec<u32>,
    /// The index of the eventuality that must be fulfilled next. A transition that gets past the last one is accepting.
    awaited: usize,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct SafraTree {
    /// The parent of each node. Nodes are numbered by age; node 0 is the root, and its own parent.
    parents: Vec<usize>,
    /// Each Büchi state in the tree, with the deepest node that holds it.
    states: Vec<(BuchiState, usize)>,
    /// The priority of the transition that led here. Keeping it in the state gives state-based acceptance.
    priority: u32,
}

/// A transition by `clause` from a Büchi state that has this `awaited` and lies in this `node` of the tree.
struct BuchiTransition {
    clause: Clause,
    awaited: usize,
    node: usize,
}

pub struct Automaton<'a> {
    tableau: Tableau<'a>,
    co_safe: bool,
    states: IndexSet<SafraTree, FxBuildHasher>,
    /// The transitions so far, from a state and a letter to the next state.
    steps: FxHashMap<(u32, u32), u32>,
    /// The number of Büchi states in all trees, for the estimate of memory.
    stored: usize,
    budget: &'a Budget,
}

impl<'a> Automaton<'a> {
    /// The accepting sink: the formula holds whatever follows. A co-safe formula holds only on the words that reach it.
    pub const ACCEPT: u32 = 0;
    /// The rejecting sink: the formula fails whatever follows.
    pub const REJECT: u32 = 1;
    pub const START: u32 = 2;

    pub fn new(formula: &Ltl, letters: Vec<Letter>, budget: &'a Budget) -> Self {
        let tableau = Tableau::new(formula, letters, budget);
        let sink = |priority| SafraTree { priority, ..SafraTree::default() };
        let initial = BuchiState { obligations: vec![tableau.root], awaited: 0 };
        let start = SafraTree { parents: vec![0], states: vec![(initial, 0)], priority: NEUTRAL_PRIORITY };
        let states = [sink(0), sink(1), start].into_iter().collect();
        Automaton { tableau, co_safe: formula.is_co_safe(), states, steps: FxHashMap::default(), stored: 0, budget }
    }

    /// The parity priority of a state. A word is accepted if the least priority that its run visits infinitely often is
    /// even.
    pub fn priority(&self, state: u32) -> u32 {
        self.states[state as usize].priority
    }

    /// The state after reading the letter numbered `letter`.
    #[inline]
    pub fn step(&mut self, state: u32, letter: u32) -> Result<u32, Stop> {
        if state < Self::START {
            return Ok(state);
        }
        self.steps.get(&(state, letter)).copied().map_or_else(|| self.new_step(state, letter), Ok)
    }

    #[cold]
    fn new_step(&mut self, state: u32, letter: u32) -> Result<u32, Stop> {
        self.budget.check()?;
        let tree = self.states[state as usize].clone();
        let mut transitions = Vec::new();
        for (step, (BuchiState { obligations, awaited }, node)) in tree.states.iter().enumerate() {
            self.budget.tick(step)?;
            let clauses = self.tableau.expand_all(obligations, letter)?;
            transitions.extend(clauses.into_iter().map(|clause| BuchiTransition {
                clause,
                awaited: *awaited,
                node: *node,
            }));
        }
        let next = if transitions.is_empty() {
            Self::REJECT
        } else if transitions.iter().any(|next| next.clause.obligations.is_empty()) {
            Self::ACCEPT
        } else {
            let tree = if self.co_safe { self.subset(transitions)? } else { self.safra(tree.parents, transitions) };
            let states = tree.states.len();
            let (index, new) = self.states.insert_full(tree);
            self.stored += if new { states } else { 0 };
            self.budget.hold(BUCHI_STATE_BYTES * self.stored, "the automaton of the path formula")?;
            index as u32
        };
        self.steps.insert((state, letter), next);
        Ok(next)
    }

    /// One step of the subset construction, as a tree with only a root.
    fn subset(&self, transitions: Vec<BuchiTransition>) -> Result<SafraTree, Stop> {
        let clauses = transitions.into_iter().map(|next| Clause { postponed: Vec::new(), ..next.clause }).collect();
        let in_root = |clause: Clause| (BuchiState { obligations: clause.obligations, awaited: 0 }, 0);
        let states = self.tableau.weakest(clauses)?.into_iter().map(in_root).collect();
        Ok(SafraTree { parents: vec![0], states, priority: NEUTRAL_PRIORITY })
    }

    /// One step of Safra's construction, on the tree whose nodes have these `parents`.
    fn safra(&self, mut parents: Vec<usize>, transitions: Vec<BuchiTransition>) -> SafraTree {
        // Node `old + n` is the new child of node `n`. It gets the states that node `n` reaches by an accepting
        // transition.
        let old = parents.len();
        parents.extend(0..old);
        let ancestors = |node: usize| std::iter::successors(Some(node), |&node| (node > 0).then(|| parents[node]));
        // Horizontal merge: a state that several nodes reach stays in the oldest branch, and there in the deepest node.
        let seniority = |node: usize| ancestors(node).collect::<Vec<_>>().into_iter().rev().chain([usize::MAX]);
        let eventualities = &self.tableau.eventualities;
        let mut states: BTreeMap<BuchiState, usize> = BTreeMap::new();
        for BuchiTransition { clause, awaited, node } in transitions {
            let stuck = (awaited..eventualities.len()).find(|&index| clause.postponed.contains(&eventualities[index]));
            let node = if stuck.is_some() { node } else { old + node };
            let held = states
                .entry(BuchiState { obligations: clause.obligations, awaited: stuck.unwrap_or(0) })
                .or_insert(node);
            if seniority(node).lt(seniority(*held)) {
                *held = node;
            }
        }
        let (mut holds_own_state, mut alive) = (vec![false; 2 * old], vec![false; 2 * old]);
        for &node in states.values() {
            holds_own_state[node] = true;
            ancestors(node).for_each(|above| alive[above] = true);
        }
        // Vertical merge: a node all of whose states are in its children takes them back, which is a success (even
        // priority). A node with no state left is removed (odd priority). The oldest node to which either happens sets
        // the priority.
        let event = (0..old).find(|&node| !holds_own_state[node]);
        let priority = event.map_or(NEUTRAL_PRIORITY, |node| 2 * node as u32 + if alive[node] { 2 } else { 1 });
        let holder = |node: usize| ancestors(node).filter(|&above| !holds_own_state[above]).last().unwrap_or(node);
        let kept: Vec<usize> = (0..2 * old).filter(|&node| alive[node] && holder(node) == node).collect();
        let renamed = |node: usize| kept.binary_search(&node).expect("a node that is kept");
        SafraTree {
            parents: kept.iter().map(|&node| renamed(parents[node])).collect(),
            states: states.into_iter().map(|(state, node)| (state, renamed(holder(node)))).collect(),
            priority,
        }
    }
}
