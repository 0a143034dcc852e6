//! Strategy iteration (Hoffman, Karp 1966): one side improves strictly against the other's best reply.
//!
//! The improving side is the one that must make progress. It starts from a policy that does, and strict improvements
//! keep that so; the other side's reply is made to leave the part too, so every chain solved has one solution.

use std::cmp::Ordering;

use super::bellman::{Bellman, BellmanScalar};
use super::elimination::{self, Equation};
use super::topological::OpenComponent;
use crate::budget::Stop;
use crate::game::{RowId, StateId, StateSet};
use crate::number::Exact;
use crate::solve::graph::Subarena;
use crate::solve::{Arena, Side};

/// What both sides do in one state: the first side's group, and the second's row in each group.
#[derive(Clone, Default)]
struct StateMoves {
    group: usize,
    replies: Vec<RowId>,
}

impl StateMoves {
    fn row(&self) -> RowId {
        self.replies[self.group]
    }
}

/// The best of `options` for `side` by `score`, the earliest among equals.
pub fn best<T>(side: Side, options: impl Iterator<Item = T>, score: impl Fn(&T) -> f64) -> T {
    let scored = options.map(|option| (score(&option) * side.sign(), option));
    scored.reduce(|a, b| if b.0 > a.0 { b } else { a }).expect("an option").1
}

/// The equation of a state that takes `row`; successors outside `region` are worth their `values`.
pub fn equation<S: BellmanScalar>(bellman: &Bellman<S>, region: &Subarena, row: RowId, values: &[S]) -> Equation<S> {
    let matrix = bellman.arena.matrix();
    let mut equation = Equation { terms: Vec::new(), exit: S::ZERO, constant: bellman.with_reward(row, S::ZERO) };
    for (to, p) in matrix.row(row) {
        let p = S::of(matrix.numbers(), p);
        match region.position(to) {
            Some(position) => equation.terms.push((position as u32, p)),
            None => {
                equation.constant = equation.constant.plus(&p.times(&values[to as usize]));
                equation.exit = equation.exit.plus(&p);
            }
        }
    }
    equation.terms.sort_unstable_by_key(|term| term.0);
    equation
}

struct StrategyIteration<'a, S> {
    part: &'a OpenComponent<'a, S>,
    arena: &'a Arena<'a>,
    /// By position in the region.
    choices: Vec<StateMoves>,
}

impl<S: BellmanScalar> StrategyIteration<'_, S> {
    fn position(&self, state: StateId) -> usize {
        self.part.region.position(state).expect("a state of the part")
    }

    /// Changes as few of `side`'s choices as needed for each state to reach, step by step, a row that is `good`.
    /// That must hold against every choice of the other side, or only against its `current` ones.
    fn repair(
        &mut self,
        side: Side,
        current: bool,
        usable: impl Fn(RowId) -> bool,
        good: impl Fn(RowId, &StateSet) -> bool,
    ) -> Result<bool, Stop> {
        let (region, arena) = (self.part.region, self.arena);
        let mut done = StateSet::with_capacity(region.capacity());
        for changing in [false, true] {
            done = region.closure(region.everything(), |state, set| {
                let position = region.position(state).expect("a state of the part");
                let choice = &mut self.choices[position];
                let fine = |row: RowId| usable(row) && good(row, set);
                let rows = |group: usize| arena.rows(arena.groups(state).start + group as u32);
                let groups = 0..choice.replies.len();
                if done[position] {
                    true
                } else if side == arena.first() {
                    let works = |&g: &usize| if current { fine(choice.replies[g]) } else { rows(g).all(fine) };
                    let found = [choice.group].into_iter().chain(groups.filter(|_| changing)).find(works);
                    found.inspect(|&group| choice.group = group).is_some()
                } else {
                    groups.filter(|&group| !current || group == choice.group).all(|group| {
                        let others = rows(group).filter(|_| changing);
                        let found = [choice.replies[group]].into_iter().chain(others).find(|&row| fine(row));
                        found.inspect(|&row| choice.replies[group] = row).is_some()
                    })
                }
            })?;
        }
        Ok(done == *region.everything())
    }

    /// Switches `side` to strictly better choices. Says whether any changed, and whether all comparisons were decided.
    fn improve(&mut self, side: Side, values: &[S]) -> Result<(bool, bool), Stop> {
        let (bellman, arena) = (self.part.bellman, self.arena);
        let (mut changed, mut decided) = (false, true);
        let mut prefers = |side: Side, new: RowId, old: RowId| {
            let order = if bellman.same(new, old) {
                Some(Ordering::Equal)
            } else {
                bellman.row(new, values).compare(&bellman.row(old, values))
            };
            decided &= order.is_some();
            order == Some(side.better())
        };
        let improver = self.part.forever.progress_side();
        for (step, &state) in self.part.region.states().iter().enumerate() {
            self.part.effort.budget.tick(step)?;
            let position = self.position(state);
            let choice = &mut self.choices[position];
            for (index, group) in arena.groups(state).enumerate() {
                // The improving side judges each of its groups by the best reply to it.
                if side != arena.first() || side == improver {
                    for row in arena.rows(group) {
                        if prefers(arena.first().other(), row, choice.replies[index]) {
                            choice.replies[index] = row;
                            changed |= side != arena.first() && (side == improver || index == choice.group);
                        }
                    }
                }
            }
            for group in (0..choice.replies.len()).filter(|_| side == arena.first()) {
                if prefers(side, choice.replies[group], choice.row()) {
                    (choice.group, changed) = (group, true);
                }
            }
        }
        Ok((changed, decided))
    }
}

/// Writes the values of the states of `part`, in which the sides move in turn, into `values`.
pub fn solve_exactly(part: &OpenComponent<Exact>, values: &mut [Exact]) -> Result<(), Stop> {
    try_solve(part, values, usize::MAX).map(drop)
}

/// Solves a part in which the sides move in turn. False if bounds could not tell two choices apart, or `work` ran out.
pub fn try_solve<S: BellmanScalar>(part: &OpenComponent<S>, values: &mut [S], work: usize) -> Result<bool, Stop> {
    let OpenComponent { bellman, region, forever, effort, .. } = *part;
    let arena = bellman.arena;
    let guess = |&row: &RowId| {
        let worth = |to: StateId| part.near.map_or_else(|| values[to as usize].bounds(), |near| near[to as usize]);
        let future: f64 =
            arena.matrix().row(row).map(|(to, p)| arena.matrix().numbers().float(p) * worth(to).middle()).sum();
        future + bellman.reward(row).map_or(0.0, |reward| reward.bounds().lower)
    };
    let mut policies = StrategyIteration { part, arena, choices: vec![StateMoves::default(); region.capacity()] };
    for (step, &state) in region.states().iter().enumerate() {
        effort.budget.tick(step)?;
        let reply = |group| best(arena.first().other(), arena.rows(group), guess);
        let replies: Vec<RowId> = arena.groups(state).map(reply).collect();
        let group = best(arena.first(), 0..replies.len(), |&group| guess(&replies[group]));
        let position = policies.position(state);
        policies.choices[position] = StateMoves { group, replies };
    }
    let mut infinite = StateSet::with_capacity(0);
    for to in region.states().iter().flat_map(|&state| arena.successors(state)) {
        if region.position(to).is_none() && values[to as usize] == S::INFINITY {
            infinite.grow_and_insert(to as usize);
        }
    }
    let finite = |row: RowId| !arena.matrix().successors(row).iter().any(|&to| infinite.contains(to as usize));
    let leaves = |row, set: &StateSet| region.touches(row, set, |_| true);
    let improver = forever.progress_side();
    let earns = |row| improver == Side::Max && !part.signed && bellman.reward(row).is_some();
    let usable = |row| improver == Side::Max || finite(row);
    let mut proper = policies.repair(improver, false, usable, |row, set| earns(row) || leaves(row, set))?;
    loop {
        proper &= policies.repair(improver.other(), true, finite, leaves)?;
        if !proper {
            assert!(work != usize::MAX, "graph analysis leaves only states that can make progress");
            return Ok(false);
        }
        let decided = loop {
            let mut equations =
                vec![Equation { terms: Vec::new(), exit: S::ONE, constant: S::ZERO }; region.capacity()];
            for (step, position) in region.everything().ones().enumerate() {
                effort.budget.tick(step)?;
                equations[position] = equation(bellman, region, policies.choices[position].row(), values);
            }
            let Some(solution) = elimination::solve(equations, work, effort.budget)? else { return Ok(false) };
            for (&state, position) in region.states().iter().zip(region.everything().ones()) {
                values[state as usize] = solution[position].clone();
            }
            if let (false, decided) = policies.improve(improver.other(), values)? {
                break decided;
            }
        };
        match policies.improve(improver, values)? {
            (true, _) if decided => {}
            (changed, also_decided) => return Ok(!changed && decided && also_decided),
        }
    }
}
