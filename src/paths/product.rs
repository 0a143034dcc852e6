//! The product of a graph with the tableau of an LTL formula, which is a generalised Büchi automaton (Vardi and Wolper
//! 1986). Some path satisfies the formula just if the product can reach a node with no obligation left, or a fair
//! cycle: one that postpones no eventuality for ever.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Kripke, Walk, ctl};
use crate::automata::{Clause, Ltl, Tableau, letters};
use crate::budget::{Budget, Stop};
use crate::game::{Graph, Numbering, StateId, StateSet, members, set_of, set_with};

/// Estimates of the memory for a node of the product and for a state of the tableau.
const NODE_BYTES: usize = 64;
const CLAUSE_BYTES: usize = 240;

pub struct TableauProduct {
    graph: Graph,
    /// For each node, its state of the original graph.
    origins: Vec<StateId>,
    /// The number of states of the original graph.
    state_count: usize,
    roots: StateSet,
    /// The nodes with no obligation left. They have no successors.
    finished: StateSet,
    /// The acceptance sets: for each eventuality, the nodes that do not postpone it.
    fairness: Vec<StateSet>,
}

/// The part of the tableau that has been visited, with its states numbered and its transitions cached.
struct LazyTableau<'a> {
    tableau: Tableau<'a>,
    clauses: IndexSet<Clause, FxBuildHasher>,
    steps: FxHashMap<(u32, u32), Vec<u32>>,
    bytes: usize,
}

impl LazyTableau<'_> {
    const START: u32 = 0;

    fn step(&mut self, clause: u32, letter: u32) -> Result<&[u32], Stop> {
        if !self.steps.contains_key(&(clause, letter)) {
            let next = self.tableau.expand_all(&self.clauses[clause as usize].obligations, letter)?;
            let number = |clause: Clause| {
                let bytes = CLAUSE_BYTES + 4 * (clause.obligations.len() + clause.postponed.len());
                let (index, new) = self.clauses.insert_full(clause);
                self.bytes += if new { bytes } else { 4 };
                index as u32
            };
            let next = next.into_iter().map(number).collect();
            self.steps.insert((clause, letter), next);
            self.bytes += NODE_BYTES;
        }
        Ok(&self.steps[&(clause, letter)])
    }
}

impl TableauProduct {
    /// The part of the product that can be reached from `starts`. A node is a state of the graph, with the obligations
    /// that remain after its letter has been read.
    pub fn new(kripke: &Kripke, formula: &Ltl, starts: &StateSet) -> Result<Self, Stop> {
        let (state_count, budget) = (kripke.graph.len(), kripke.budget);
        let (letters, letter_of) = letters(kripke.atoms, state_count, budget)?;
        let hold = |bytes| budget.hold(bytes, "the game with the automaton of the path formula");
        let tableau = Tableau::new(formula, letters, budget);
        let start = Clause { obligations: vec![tableau.root], postponed: Vec::new() };
        let mut automaton =
            LazyTableau { tableau, clauses: [start].into_iter().collect(), steps: FxHashMap::default(), bytes: 0 };
        let mut nodes = Numbering::<(StateId, u32)>::new();
        for (step, state) in members(starts).enumerate() {
            budget.tick(step)?;
            for &clause in automaton.step(LazyTableau::START, letter_of[state as usize])? {
                nodes.insert((state, clause), budget)?;
            }
            hold(NODE_BYTES * nodes.len() + automaton.bytes)?;
        }
        let (root_count, mut graph, mut targets) = (nodes.len(), Graph::default(), Vec::new());
        while let Some(&(state, clause)) = nodes.get(graph.len()) {
            budget.tick(graph.len())?;
            if !automaton.clauses[clause as usize].obligations.is_empty() {
                for &next in kripke.graph.successors(state) {
                    for &clause in automaton.step(clause, letter_of[next as usize])? {
                        targets.push(nodes.insert((next, clause), budget)?);
                    }
                    hold(8 * (graph.edge_count() + targets.len()) + NODE_BYTES * nodes.len() + automaton.bytes)?;
                }
            }
            graph.push(targets.drain(..));
        }
        let having = |test: &dyn Fn(&Clause) -> bool| {
            let passes: Vec<bool> = automaton.clauses.iter().map(test).collect();
            set_of(nodes.len(), |node| passes[nodes[node].1 as usize])
        };
        let eventualities = automaton.tableau.eventualities.iter();
        Ok(TableauProduct {
            graph,
            origins: nodes.iter().map(|&(state, _)| state).collect(),
            state_count,
            roots: set_of(nodes.len(), |node| node < root_count),
            finished: having(&|clause| clause.obligations.is_empty()),
            fairness: eventualities.map(|awaited| having(&|clause| !clause.postponed.contains(awaited))).collect(),
        })
    }

    /// The start states from which some path satisfies the formula.
    pub fn satisfying(&self, budget: &Budget) -> Result<StateSet, Stop> {
        let all = self.graph.everywhere();
        let good = &self.finished | &self.graph.on_fair_cycles(&self.roots, &all, &self.fairness, budget)?;
        let accepted = ctl::until(&self.graph, &all, good, None, budget)?;
        Ok(set_with(self.state_count, accepted.intersection(&self.roots).map(|node| self.origins[node])))
    }

    /// A finite path, if one satisfies the formula however it goes on, and else a lasso.
    pub fn witness(&self, budget: &Budget) -> Result<Option<Walk>, Stop> {
        let all = self.graph.everywhere();
        let mut walk = self.graph.shortest(members(&self.roots), &all, budget, |node| self.finished[node as usize])?;
        if walk.is_none() {
            walk = self.graph.lasso(&self.roots, &all, &self.fairness, budget)?;
        }
        walk.iter_mut().flat_map(|walk| &mut walk.states).for_each(|node| *node = self.origins[*node as usize]);
        Ok(walk)
    }
}
