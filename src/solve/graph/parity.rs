//! Almost-sure winning in turn-based stochastic parity games, by the recursive algorithm of Hahn, Schewe, Turrini and
//! Zhang (2016), which extends Zielonka's to games with chance.

use super::{ComponentPositions, numbered_components};
use crate::budget::{Budget, Stop};
use crate::game::{Graph, RowId, StateId, StateSet, complement, set_of};
use crate::solve::{Arena, Policy, Side};

/// It is odd and the least significant, so a play that sees no other is lost.
const NO_PRIORITY: u32 = u32::MAX;

/// Who picks the successor of a node.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The player who wins if the least priority that is seen infinitely often is even.
    Even,
    Odd,
    Chance,
}

/// What taking a row means for the even player.
#[derive(Clone, Copy, PartialEq)]
pub enum RowLabel {
    Neutral,
    /// The row has priority 0, so taking it infinitely often wins.
    Accepting,
    /// Taking the row once wins.
    Winning,
    /// Taking the row once loses.
    Losing,
}

/// An arena as a graph with a node for each state, then for each group, then for each row.
pub struct ParityGraph<'a> {
    budget: &'a Budget,
    owner: Vec<Owner>,
    priority: Vec<u32>,
    edges: Graph,
    /// The group of each group node, and the row of each row node.
    groups: Vec<u32>,
    rows: Vec<RowId>,
    /// The nodes of the losing rows.
    losing: StateSet,
    /// The even player's successor at each of its nodes that was last found winning.
    strategy: Vec<u32>,
}

impl<'a> ParityGraph<'a> {
    /// The game in which `even` is the even player. A state without rows loops, and one outside the arena is lost.
    pub fn new(
        arena: &Arena,
        even: Side,
        budget: &'a Budget,
        priority: impl Fn(StateId) -> u32,
        label: impl Fn(StateId, RowId) -> RowLabel,
    ) -> Result<Self, Stop> {
        let first_row_node = arena.capacity() + arena.group_count();
        let (mut edges, mut priorities) = (Graph::default(), vec![NO_PRIORITY; first_row_node]);
        let (mut first_group_node, mut groups) = (vec![0; arena.capacity()], Vec::new());
        for &state in arena.states() {
            priorities[state as usize] = priority(state);
            first_group_node[state as usize] = (arena.capacity() + groups.len()) as u32;
            groups.extend(arena.groups(state));
        }
        for (state, first) in (0..).zip(first_group_node) {
            budget.tick(state as usize)?;
            let count = arena.groups(state).len() as u32;
            edges.push(if count == 0 { state..state + 1 } else { first..first + count });
        }
        let mut rows = Vec::new();
        for (step, &group) in groups.iter().enumerate() {
            budget.tick(step)?;
            let first = (first_row_node + rows.len()) as u32;
            edges.push(first..first + arena.rows(group).len() as u32);
            rows.extend(arena.rows(group));
        }
        let mut losing = StateSet::with_capacity(first_row_node + rows.len());
        let placed = arena.states().iter().flat_map(|&state| arena.all_rows(state).map(move |row| (state, row)));
        for (node, (state, row)) in (first_row_node as u32..).zip(placed) {
            budget.tick(node as usize)?;
            let (label, itself) = (label(state, row), [node]);
            edges.push(
                if label == RowLabel::Winning { &itself } else { arena.matrix().successors(row) }.iter().copied(),
            );
            priorities.push(if matches!(label, RowLabel::Accepting | RowLabel::Winning) { 0 } else { NO_PRIORITY });
            losing.set(node as usize, label == RowLabel::Losing);
        }
        let (first, second) = if even == arena.first() { (Owner::Even, Owner::Odd) } else { (Owner::Odd, Owner::Even) };
        let mut owner = vec![first; arena.capacity()];
        owner.resize(first_row_node, second);
        owner.resize(edges.len(), Owner::Chance);
        let strategy = vec![0; owner.len()];
        Ok(ParityGraph { budget, owner, priority: priorities, edges, groups, rows, losing, strategy })
    }

    /// The nodes from which the even player wins with probability 1. The node of a state has the number of that state.
    ///
    /// Each SCC is solved by itself, sinks first. On the whole graph, the recursion would take a pass for each layer.
    pub fn almost_surely_winning(&mut self) -> Result<StateSet, Stop> {
        let (nodes, mut strategy) = (self.owner.len(), std::mem::take(&mut self.strategy));
        let mut won = StateSet::with_capacity(nodes);
        let successors = |node: u32| self.edges.successors(node).iter().copied();
        numbered_components(nodes, (0..nodes as u32).rev(), successors, self.budget, |component, positions| {
            let is_won = |to: u32| won[to as usize];
            if let &[node] = component
                && successors(node).all(|to| to != node)
            {
                let way_out = successors(node).find(|&to| is_won(to));
                let wins =
                    way_out.is_some() && (self.owner[node as usize] == Owner::Even || successors(node).all(is_won));
                strategy[node as usize] = way_out.unwrap_or(0);
                won.set(node as usize, wins && !self.losing[node as usize]);
                return Ok(());
            }
            let mut part = self.part(component, &won, positions);
            let lost = part.attractor(&part.edges.everywhere(), part.losing.clone(), Owner::Odd)?;
            let winning = part.almost_surely(complement(&lost))?;
            let winning = || component.iter().enumerate().filter(|&(position, _)| winning[position]);
            for (position, &node) in winning().filter(|&(_, &node)| self.owner[node as usize] == Owner::Even) {
                let inside = component.get(part.strategy[position] as usize).copied();
                strategy[node as usize] =
                    inside.or_else(|| successors(node).find(|&to| is_won(to))).expect("a way out");
            }
            won.extend(winning().map(|(_, &node)| node as usize));
            Ok(())
        })?;
        self.strategy = strategy;
        Ok(won)
    }

    /// The game on `component`, with two more nodes: one for its exits that are `won`, and one for the others.
    fn part(&self, component: &[u32], won: &StateSet, positions: &ComponentPositions) -> Self {
        let (count, mut edges) = (component.len() as u32, Graph::default());
        let place = |&to: &u32| positions.within(component, to).unwrap_or(count + u32::from(!won[to as usize]));
        component.iter().for_each(|&node| edges.push(self.edges.successors(node).iter().map(place)));
        (count..count + 2).for_each(|exit| edges.push([exit]));
        let nodes = || component.iter().map(|&node| node as usize);
        let is_losing = |at: usize| component.get(at).map_or(at > component.len(), |&node| self.losing[node as usize]);
        ParityGraph {
            budget: self.budget,
            owner: nodes().map(|node| self.owner[node]).chain([Owner::Chance; 2]).collect(),
            priority: nodes().map(|node| self.priority[node]).chain([0, NO_PRIORITY]).collect(),
            losing: set_of(edges.len(), is_losing),
            strategy: vec![0; edges.len()],
            edges,
            groups: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Makes `policy`, which is the even player's, win from a `state` that has been found winning and has rows.
    pub fn copy_winning_move(&self, state: StateId, policy: &mut Policy) {
        let first_row_node = self.owner.len() - self.rows.len();
        let group = |node: u32| self.groups[node as usize + self.groups.len() - first_row_node];
        if policy.is_of_first_side {
            policy.choices[state as usize] = group(self.strategy[state as usize]);
            return;
        }
        for &node in self.edges.successors(state) {
            policy.choices[group(node) as usize] = self.rows[self.strategy[node as usize] as usize - first_row_node];
        }
    }

    /// The positive attractor: the nodes of the subgame `game` from which `side` reaches `target` with positive
    /// probability.
    fn attractor(&mut self, game: &StateSet, mut target: StateSet, side: Owner) -> Result<StateSet, Stop> {
        // For each of the opponent's nodes that has been met, `escapes` counts its successors that are not attracted
        // yet.
        let (predecessors, mut escapes) = (self.edges.predecessors(self.budget)?, vec![0; game.len()]);
        let mut stack: Vec<usize> = target.ones().collect();
        let mut steps = 0;
        while let Some(node) = stack.pop() {
            steps += 1;
            self.budget.tick(steps)?;
            for &from in predecessors.of(node as u32) {
                let from = from as usize;
                if !game[from] || target[from] {
                    continue;
                }
                if self.owner[from] != side && self.owner[from] != Owner::Chance {
                    let inside = || self.edges.successors(from as u32).iter().filter(|&&to| game[to as usize]).count();
                    escapes[from] = if escapes[from] == 0 { inside() as u32 } else { escapes[from] } - 1;
                    if escapes[from] > 0 {
                        continue;
                    }
                } else if side == Owner::Even {
                    self.strategy[from] = node as u32;
                }
                target.insert(from);
                stack.push(from);
            }
        }
        Ok(target)
    }

    /// The nodes of the subgame `game` from which the even player wins with probability 1. The recursion is as deep as
    /// there are priorities.
    fn almost_surely(&mut self, mut game: StateSet) -> Result<StateSet, Stop> {
        let without = |game: &StateSet, part: StateSet| game & &complement(&part);
        while let Some(least) = game.ones().map(|node| self.priority[node]).min() {
            self.budget.check()?;
            if least == NO_PRIORITY {
                game.clear();
                break;
            }
            let dominant = set_of(game.len(), |node| game[node] && self.priority[node] == least);
            let mut lost = game.clone();
            if least % 2 == 0 {
                for node in dominant.ones() {
                    self.strategy[node] =
                        *self.edges.successors(node as u32).iter().find(|&&to| game[to as usize]).expect("a subgame");
                }
                let rest = without(&game, self.attractor(&game, dominant, Owner::Even)?);
                lost = without(&rest, self.almost_surely(rest.clone())?);
            } else {
                loop {
                    let avoiding = without(&lost, self.attractor(&lost, &dominant & &lost, Owner::Odd)?);
                    let won = self.almost_surely(avoiding)?;
                    if won.is_clear() {
                        break;
                    }
                    lost = without(&lost, self.attractor(&lost, won, Owner::Even)?);
                }
            }
            if lost.is_clear() {
                break;
            }
            game = without(&game, self.attractor(&game, lost, Owner::Odd)?);
        }
        Ok(game)
    }
}
