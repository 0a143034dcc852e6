//! Strategy iteration (Hoffman, Karp 1966), which for an MDP is policy iteration: one side improves strictly against
//! the other's best response.
//!
//! The improving side is the one that must make progress. It starts from a *proper* policy, which does, and strict
//! improvements keep it proper. The other side's response is made to leave the component too, so each linear system
//! that is solved has exactly one solution.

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

/// The linear equation of a state that takes `row`. Successors outside `subarena` count with their `values`.
pub fn equation<S: BellmanScalar>(bellman: &Bellman<S>, subarena: &Subarena, row: RowId, values: &[S]) -> Equation<S> {
    let matrix = bellman.arena.matrix();
    let mut equation = Equation { terms: Vec::new(), exit: S::ZERO, constant: bellman.with_reward(row, S::ZERO) };
    for (to, p) in matrix.row(row) {
        let p = S::of(matrix.numbers(), p);
        match subarena.position(to) {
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

/// Which moves of the other side a policy must make progress against.
#[derive(Clone, Copy, PartialEq)]
enum Against {
    AllMoves,
    CurrentMoves,
}

/// The outcome of one round of switches.
struct Improvement {
    changed: bool,
    /// Whether the bounds decided every comparison.
    decided: bool,
}

struct StrategyIteration<'a, S> {
    component: &'a OpenComponent<'a, S>,
    arena: &'a Arena<'a>,
    /// The current moves at each position of the component.
    choices: Vec<StateMoves>,
}

impl<S: BellmanScalar> StrategyIteration<'_, S> {
    fn position(&self, state: StateId) -> usize {
        self.component.subarena.position(state).expect("a state of the component")
    }

    /// Makes the policy of `side` proper, with as few changes as possible: from each state, `usable` rows must lead
    /// step by step to a row that passes `good(row, the states that are done)`. Says whether that could be done in all
    /// states.
    fn make_proper(
        &mut self,
        side: Side,
        against: Against,
        usable: impl Fn(RowId) -> bool,
        good: impl Fn(RowId, &StateSet) -> bool,
    ) -> Result<bool, Stop> {
        let (subarena, arena) = (self.component.subarena, self.arena);
        let current = against == Against::CurrentMoves;
        let mut done = StateSet::with_capacity(subarena.capacity());
        for changing in [false, true] {
            done = subarena.closure(subarena.everything(), |state, set| {
                let position = subarena.position(state).expect("a state of the component");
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
        Ok(done == *subarena.everything())
    }

    /// Switches `side` to strictly better moves, judged by `values`.
    fn improve(&mut self, side: Side, values: &[S]) -> Result<Improvement, Stop> {
        let (bellman, arena) = (self.component.bellman, self.arena);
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
        let improver = self.component.forever.progress_side();
        for (step, &state) in self.component.subarena.states().iter().enumerate() {
            self.component.effort.budget.tick(step)?;
            let position = self.position(state);
            let choice = &mut self.choices[position];
            for (index, group) in arena.groups(state).enumerate() {
                // The improving side judges each of its groups by the best reply to it, so those replies are updated
                // too.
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
        Ok(Improvement { changed, decided })
    }
}

/// Writes the values of the states of `component`, in which the sides move in turn, into `values`.
pub fn solve_exactly(component: &OpenComponent<Exact>, values: &mut [Exact]) -> Result<(), Stop> {
    try_solve(component, values, usize::MAX).map(drop)
}

/// Tries to solve a component in which the sides move in turn, and says whether it did. It gives up if bounds cannot
/// tell two moves apart, or after about `work` updates of a coefficient. `values` are then of no use.
pub fn try_solve<S: BellmanScalar>(component: &OpenComponent<S>, values: &mut [S], work: usize) -> Result<bool, Stop> {
    let OpenComponent { bellman, subarena, forever, effort, .. } = *component;
    let arena = bellman.arena;
    // The first policies are greedy for the seed, or else for the values so far.
    let guess = |&row: &RowId| {
        let value = |to: StateId| component.seed.map_or_else(|| values[to as usize].bounds(), |seed| seed[to as usize]);
        let future: f64 =
            arena.matrix().row(row).map(|(to, p)| arena.matrix().numbers().float(p) * value(to).middle()).sum();
        future + bellman.reward(row).map_or(0.0, |reward| reward.bounds().lower)
    };
    let mut policies =
        StrategyIteration { component, arena, choices: vec![StateMoves::default(); subarena.capacity()] };
    for (step, &state) in subarena.states().iter().enumerate() {
        effort.budget.tick(step)?;
        let reply = |group| best(arena.first().other(), arena.rows(group), guess);
        let replies: Vec<RowId> = arena.groups(state).map(reply).collect();
        let group = best(arena.first(), 0..replies.len(), |&group| guess(&replies[group]));
        let position = policies.position(state);
        policies.choices[position] = StateMoves { group, replies };
    }
    let mut infinite = StateSet::with_capacity(0);
    for to in subarena.states().iter().flat_map(|&state| arena.successors(state)) {
        if subarena.position(to).is_none() && values[to as usize] == S::INFINITY {
            infinite.grow_and_insert(to as usize);
        }
    }
    let finite = |row: RowId| !arena.matrix().successors(row).iter().any(|&to| infinite.contains(to as usize));
    let leaves = |row, set: &StateSet| subarena.touches(row, set, |_| true);
    let improver = forever.progress_side();
    let earns = |row| improver == Side::Max && !component.signed && bellman.reward(row).is_some();
    let usable = |row| improver == Side::Max || finite(row);
    let mut proper =
        policies.make_proper(improver, Against::AllMoves, usable, |row, set| earns(row) || leaves(row, set))?;
    loop {
        proper &= policies.make_proper(improver.other(), Against::CurrentMoves, finite, leaves)?;
        if !proper {
            assert!(work != usize::MAX, "graph analysis leaves only states that can make progress");
            return Ok(false);
        }
        let decided = loop {
            let mut equations =
                vec![Equation { terms: Vec::new(), exit: S::ONE, constant: S::ZERO }; subarena.capacity()];
            for (step, position) in subarena.everything().ones().enumerate() {
                effort.budget.tick(step)?;
                equations[position] = equation(bellman, subarena, policies.choices[position].row(), values);
            }
            let Some(solution) = elimination::solve(equations, work, effort.budget)? else { return Ok(false) };
            for (&state, position) in subarena.states().iter().zip(subarena.everything().ones()) {
                values[state as usize] = solution[position].clone();
            }
            if let Improvement { changed: false, decided } = policies.improve(improver.other(), values)? {
                break decided;
            }
        };
        match policies.improve(improver, values)? {
            Improvement { changed: true, .. } if decided => {}
            Improvement { changed, decided: also_decided } => return Ok(!changed && decided && also_decided),
        }
    }
}
