//! A deterministic automaton for an LTL formula, built only as far as it is run.
//!
//! A co-safe formula needs just the subset construction. Any other gets a parity automaton whose states are compact
//! Safra trees (Piterman 2007), with acceptance on transitions (Redziejowski 2012). Being deterministic, it is right
//! for games as well as for MDPs.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tableau::{Clause, Tableau};
use super::{Letter, Ltl};
use crate::budget::{Budget, Stop};

/// What a run of the tableau costs in each state that holds it, with its share of the product.
const BUCHI_STATE_BYTES: usize = 400;
/// The priority of a step in which nothing happens. It is odd, and above all others.
const NEUTRAL_PRIORITY: u32 = (1 << 30) + 1;

/// A state of the Büchi automaton: obligations, and the index of the eventuality that is awaited next.
type BuchiState = (Vec<u32>, usize);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct SafraTree {
    /// Nodes are numbered by age. Node 0 is the root, and its own parent.
    parents: Vec<usize>,
    /// Each run with the deepest node that holds it.
    states: Vec<(BuchiState, usize)>,
    /// Of the step that led here.
    priority: u32,
}

struct BuchiTransition {
    clause: Clause,
    awaited: usize,
    node: usize,
}

pub struct Automaton<'a> {
    tableau: Tableau<'a>,
    co_safe: bool,
    states: IndexSet<SafraTree, FxBuildHasher>,
    steps: FxHashMap<(u32, u32), u32>,
    stored: usize,
    budget: &'a Budget,
}

impl<'a> Automaton<'a> {
    /// The formula holds whatever follows. A co-safe formula holds only on words that come here.
    pub const ACCEPT: u32 = 0;
    pub const REJECT: u32 = 1;
    pub const START: u32 = 2;

    pub fn new(formula: &Ltl, letters: Vec<Letter>, budget: &'a Budget) -> Self {
        let tableau = Tableau::new(formula, letters, budget);
        let sink = |priority| SafraTree { priority, ..SafraTree::default() };
        let start =
            SafraTree { parents: vec![0], states: vec![((vec![tableau.root], 0), 0)], priority: NEUTRAL_PRIORITY };
        let states = [sink(0), sink(1), start].into_iter().collect();
        Automaton { tableau, co_safe: formula.is_co_safe(), states, steps: FxHashMap::default(), stored: 0, budget }
    }

    /// A word is accepted if the least priority that it meets infinitely often is even.
    pub fn priority(&self, state: u32) -> u32 {
        self.states[state as usize].priority
    }

    /// The state after reading the letter numbered `letter`.
    pub fn step(&mut self, state: u32, letter: u32) -> Result<u32, Stop> {
        if state < Self::START {
            return Ok(state);
        }
        if let Some(&next) = self.steps.get(&(state, letter)) {
            return Ok(next);
        }
        self.budget.check()?;
        let tree = self.states[state as usize].clone();
        let mut transitions = Vec::new();
        for (step, ((obligations, awaited), node)) in tree.states.iter().enumerate() {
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

    fn subset(&self, transitions: Vec<BuchiTransition>) -> Result<SafraTree, Stop> {
        let clauses = transitions.into_iter().map(|next| Clause { postponed: Vec::new(), ..next.clause }).collect();
        let states = self.tableau.weakest(clauses)?.into_iter().map(|clause| ((clause.obligations, 0), 0)).collect();
        Ok(SafraTree { parents: vec![0], states, priority: NEUTRAL_PRIORITY })
    }

    fn safra(&self, mut parents: Vec<usize>, transitions: Vec<BuchiTransition>) -> SafraTree {
        // Node `old + n` is the new child of node `n`, for its runs that have just met every eventuality.
        let old = parents.len();
        parents.extend(0..old);
        let ancestors = |node: usize| std::iter::successors(Some(node), |&node| (node > 0).then(|| parents[node]));
        // An older branch has the first claim on a run, and a child before its parent.
        let seniority = |node: usize| ancestors(node).collect::<Vec<_>>().into_iter().rev().chain([usize::MAX]);
        let eventualities = &self.tableau.eventualities;
        let mut states: BTreeMap<BuchiState, usize> = BTreeMap::new();
        for BuchiTransition { clause, awaited, node } in transitions {
            let stuck = (awaited..eventualities.len()).find(|&index| clause.postponed.contains(&eventualities[index]));
            let node = if stuck.is_some() { node } else { old + node };
            let held = states.entry((clause.obligations, stuck.unwrap_or(0))).or_insert(node);
            if seniority(node).lt(seniority(*held)) {
                *held = node;
            }
        }
        let (mut own, mut alive) = (vec![false; 2 * old], vec![false; 2 * old]);
        for &node in states.values() {
            own[node] = true;
            ancestors(node).for_each(|above| alive[above] = true);
        }
        // A node whose runs have all passed to its children takes them back, and that is a success.
        let event = (0..old).find(|&node| !own[node]);
        let priority = event.map_or(NEUTRAL_PRIORITY, |node| 2 * node as u32 + if alive[node] { 2 } else { 1 });
        let holder = |node: usize| ancestors(node).filter(|&above| !own[above]).last().unwrap_or(node);
        let kept: Vec<usize> = (0..2 * old).filter(|&node| alive[node] && holder(node) == node).collect();
        let renamed = |node: usize| kept.binary_search(&node).expect("a node that is kept");
        SafraTree {
            parents: kept.iter().map(|&node| renamed(parents[node])).collect(),
            states: states.into_iter().map(|(state, node)| (state, renamed(holder(node)))).collect(),
            priority,
        }
    }
}
