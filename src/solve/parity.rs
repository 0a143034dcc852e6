//! Parity goals when the sides move in turn.
//!
//! Where one side alone chooses, the value is the chance of reaching the states that it wins almost surely. With two,
//! those regions bound the value from both sides; where the bounds differ, Max improves a strategy until no switch
//! helps (Chatterjee, Henzinger: "Strategy Improvement and Randomized Subexponential Algorithms for Stochastic Parity
//! Games", 2006).

use std::cmp::Ordering;

use super::bellman::{Bellman, Solver};
use super::{Arena, Effort, Ends, Forever, Side, total};
use crate::budget::{Budget, Stop};
use crate::game::{Graph, RowId, StateId, StateSet, complement, set_of};
use crate::number::{Exact, Scalar};

pub fn solve<S: Solver>(arena: &Arena, priorities: &[u32], effort: Effort) -> Result<Vec<S>, Stop> {
    if !arena.has_choice(Side::Max) {
        return reach_sure_win(arena, priorities, Side::Min, effort);
    }
    let low = reach_sure_win::<S>(arena, priorities, Side::Max, effort)?;
    if !arena.has_choice(Side::Min) {
        return Ok(low);
    }
    let high = reach_sure_win::<S>(arena, priorities, Side::Min, effort)?;
    let agreed = |(low, high): (&S, &S)| S::between(low, high).filter(|_| low.compare(high) != Some(Ordering::Less));
    match low.iter().zip(&high).map(agreed).collect() {
        Some(values) => Ok(values),
        None => Ok(improve(arena, priorities, effort)?.iter().map(S::from_exact).collect()),
    }
}

/// The value if `side` wins just by reaching the states that it wins almost surely.
fn reach_sure_win<S: Solver>(arena: &Arena, priorities: &[u32], side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let mut graph = Nodes::new(
        arena,
        side,
        |state| priorities[state as usize] + u32::from(side == Side::Min),
        effort.budget,
        |_, _| false,
    )?;
    let won = graph.almost_surely(graph.edges.everywhere())?;
    let won = set_of(arena.capacity(), |state| won[state]);
    let (ends, forever) = match side {
        Side::Max => (Ends { one: won, ..Ends::default() }, Forever::Sum),
        Side::Min => (Ends { zero: won, ..Ends::default() }, Forever::One),
    };
    total::solve(&Bellman::new(arena, None), &ends, forever, effort, None)
}

fn improve(arena: &Arena, priorities: &[u32], effort: Effort) -> Result<Vec<Exact>, Stop> {
    let bellman = Bellman::<Exact>::new(arena, None);
    let max_first = arena.first == Side::Max;
    let (mut picks, mut replies) = (vec![0; arena.capacity()], vec![0; arena.group_count()]);
    arena.states().iter().for_each(|&state| picks[state as usize] = arena.groups(state).start);
    (0..).zip(&mut replies).for_each(|(group, reply)| *reply = arena.row(group, 0));
    let mut previous = Vec::new();
    loop {
        let fixed = arena.restricted(arena.states(), effort.budget, |state, group, row| {
            if max_first { picks[state as usize] == group } else { replies[group as usize] == row }
        })?;
        let values = reach_sure_win::<Exact>(&fixed, priorities, Side::Min, effort)?;
        if values == previous {
            return Ok(values);
        }
        let worth = |row: RowId| bellman.row(row, &values);
        let mut switched = false;
        for &state in arena.states() {
            effort.budget.check()?;
            for group in arena.groups(state) {
                let rows = arena.rows(group);
                let guaranteed = |group: u32| arena.rows(group).map(&worth).min();
                if max_first && guaranteed(group) > guaranteed(picks[state as usize]) {
                    (picks[state as usize], switched) = (group, true);
                }
                let reply = &mut replies[group as usize];
                if let Some(row) =
                    rows.max_by_key(|&row| worth(row)).filter(|&r| !max_first && worth(r) > worth(*reply))
                {
                    (*reply, switched) = (row, true);
                }
            }
        }
        previous = Vec::new();
        if switched {
            continue;
        }
        // No single switch helps. Max may still win outright by keeping the value, unless Min gives some of it away.
        let level = |state: StateId, row: RowId| worth(row).cmp(&values[state as usize]);
        let flat = |state: StateId, row| {
            arena.matrix.successors(row).iter().all(|&to| values[to as usize] == values[state as usize])
        };
        let mut graph = Nodes::new(
            arena,
            Side::Max,
            |state| priorities[state as usize],
            effort.budget,
            |s, row| level(s, row).is_gt(),
        )?;
        let mut losing = StateSet::with_capacity(graph.owner.len());
        for (node, &(state, row)) in (graph.first_row..).zip(&graph.rows) {
            effort.budget.tick(node)?;
            losing.set(node, level(state, row).is_le() && !flat(state, row));
        }

        let kept = complement(&graph.attractor(&graph.edges.everywhere(), losing, Owner::Rival)?);
        let won = graph.almost_surely(kept)?;
        for &state in arena.states().iter().filter(|&&s| won[s as usize] && values[s as usize] != Exact::ONE) {
            picks[state as usize] = (graph.strategy[state as usize] as usize).saturating_sub(arena.capacity()) as u32;
            for group in arena.groups(state).filter(|_| !max_first) {
                let node = graph.strategy[arena.capacity() + group as usize] as usize;
                replies[group as usize] = graph.rows[node - graph.first_row].1;
            }
        }
        previous = values;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// Wins on even priorities.
    Hero,
    Rival,
    Chance,
}

/// The arena with a node for each state, then each group, then each row.
struct Nodes<'a> {
    budget: &'a Budget,
    owner: Vec<Owner>,
    priority: Vec<u32>,
    edges: Graph,
    first_row: usize,
    rows: Vec<(StateId, RowId)>,
    /// The hero's successor at each of its nodes that was last found winning.
    strategy: Vec<u32>,
}

impl<'a> Nodes<'a> {
    /// A row that `wins` ends play in the hero's favour. States that the arena does not reach are lost.
    fn new(
        arena: &Arena,
        hero: Side,
        priority: impl Fn(StateId) -> u32,
        budget: &'a Budget,
        wins: impl Fn(StateId, RowId) -> bool,
    ) -> Result<Self, Stop> {
        let (first, second) =
            if hero == arena.first { (Owner::Hero, Owner::Rival) } else { (Owner::Rival, Owner::Hero) };
        let first_row = arena.capacity() + arena.group_count();
        let (mut edges, mut priorities) = (Graph::default(), vec![u32::MAX; first_row]);
        arena.states().iter().for_each(|&state| priorities[state as usize] = priority(state));
        for state in 0..arena.capacity() as StateId {
            budget.tick(state as usize)?;
            let groups = arena.groups(state).map(|group| arena.capacity() as u32 + group);
            edges.push(groups.chain((priorities[state as usize] == u32::MAX).then_some(state)));
        }
        let mut rows = Vec::new();
        // Groups are numbered in the order of the arena's states.
        for (state, group) in arena.states().iter().flat_map(|&state| arena.groups(state).map(move |own| (state, own)))
        {
            budget.tick(group as usize)?;
            let start = (first_row + rows.len()) as u32;
            edges.push(start..start + arena.rows(group).len() as u32);
            rows.extend(arena.rows(group).map(|row| (state, row)));
        }
        for (node, &(state, row)) in (first_row as u32..).zip(&rows) {
            budget.tick(node as usize)?;
            let (won, itself) = (wins(state, row), [node]);
            edges.push(if won { &itself } else { arena.matrix.successors(row) }.iter().copied());
            priorities.push(if won { 0 } else { u32::MAX });
        }
        let mut owner = vec![first; arena.capacity()];
        owner.resize(first_row, second);
        owner.resize(edges.len(), Owner::Chance);
        Ok(Nodes { strategy: vec![0; owner.len()], budget, owner, priority: priorities, edges, first_row, rows })
    }

    /// The nodes of `game` from which `side`, with luck, reaches `target`.
    fn attractor(&mut self, game: &StateSet, mut target: StateSet, side: Owner) -> Result<StateSet, Stop> {
        let (backward, mut escapes) = (self.edges.reversed(self.budget)?, vec![0; game.len()]);
        let mut stack: Vec<usize> = target.ones().collect();
        let mut steps = 0;
        while let Some(node) = stack.pop() {
            steps += 1;
            self.budget.tick(steps)?;
            for &from in backward.successors(node as u32) {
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
                } else if side == Owner::Hero {
                    self.strategy[from] = node as u32;
                }
                target.insert(from);
                stack.push(from);
            }
        }
        Ok(target)
    }

    /// Where in the subgame the hero wins with probability 1 (Hahn, Schewe, Turrini, Zhang 2016).
    /// The recursion is as deep as there are priorities.
    fn almost_surely(&mut self, mut game: StateSet) -> Result<StateSet, Stop> {
        let without = |game: &StateSet, part: StateSet| game & &complement(&part);
        while let Some(least) = game.ones().map(|node| self.priority[node]).min() {
            self.budget.check()?;
            if least == u32::MAX {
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
                let rest = without(&game, self.attractor(&game, dominant, Owner::Hero)?);
                lost = without(&rest, self.almost_surely(rest.clone())?);
            } else {
                loop {
                    let calm = without(&lost, self.attractor(&lost, &dominant & &lost, Owner::Rival)?);
                    let won = self.almost_surely(calm)?;
                    if won.is_clear() {
                        break;
                    }
                    lost = without(&lost, self.attractor(&lost, won, Owner::Hero)?);
                }
            }
            if lost.is_clear() {
                break;
            }
            game = without(&game, self.attractor(&game, lost, Owner::Rival)?);
        }
        Ok(game)
    }
}
