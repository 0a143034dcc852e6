//! Small arenas written as tables, and random ones.

use proptest::prelude::*;

use crate::budget::Budget;
use crate::game::{Matrix, Rewards, RowId, Rows, StateId, StateSet, set_of};
use crate::number::tests::encloses;
use crate::number::{Exact, Interval, Numbers, Rational};
use crate::solve::{Arena, Effort, Ending, Ends, Forever, Goal, Side, bounds, exact};

/// A reward, and successors with weights.
pub type TableRow = (i32, Vec<(StateId, u64)>);

/// For each state its groups of rows.
pub struct Table {
    pub matrix: Matrix,
    pub rewards: Rewards,
    pub groups: Vec<Vec<Vec<RowId>>>,
}

impl Table {
    pub fn new(states: &[Vec<Vec<TableRow>>]) -> Self {
        Table::scaled(states, Rational::from, Rational::from)
    }

    /// The rewards and the weights stand for other numbers.
    pub fn scaled(
        states: &[Vec<Vec<TableRow>>],
        amount: impl Fn(i32) -> Rational,
        size: impl Fn(u64) -> Rational,
    ) -> Self {
        let (mut rows, mut rewards) = (Rows::new(Numbers::default()), Rewards::default());
        let mut add = |(reward, weights): &TableRow| {
            let sum = weights.iter().fold(Rational::ZERO, |sum, entry| sum + size(entry.1));
            for &(to, weight) in weights {
                let p = rows.numbers.intern(size(weight) / &sum);
                rows.add(to % states.len() as StateId, p);
            }
            rewards.values.push(rewards.numbers.intern(amount(*reward)));
            rows.close()
        };
        let groups = states.iter().map(|s| s.iter().map(|g| g.iter().map(&mut add).collect()).collect()).collect();
        Table { matrix: rows.into_matrix(states.len()), rewards, groups }
    }

    pub fn arena(&self, first: Side, simultaneous: bool) -> Arena<'_> {
        let roots: Vec<StateId> = (0..self.groups.len() as StateId).collect();
        Arena::explore(&self.matrix, &roots, first, simultaneous, &Budget::default(), |state, choices| {
            self.groups[state as usize].iter().for_each(|rows| choices.group(rows.iter().copied()));
        })
        .unwrap()
    }

    pub fn only(&self, state: usize) -> StateSet {
        set_of(self.groups.len(), |other| other == state)
    }
}

pub fn solved(arena: &Arena, goal: &Goal) -> (Vec<Interval>, Vec<Exact>) {
    let budget = Budget::default();
    let floats = bounds(arena, goal, Effort::new(&budget)).unwrap();
    let exact = exact(arena, goal, Effort::new(&budget), &floats).unwrap();
    for (floats, exact) in floats.iter().zip(&exact) {
        assert!(encloses(*floats, exact), "{floats:?} {exact}");
    }
    (floats, exact)
}

pub fn step(to: StateId) -> TableRow {
    (0, vec![(to, 1)])
}

pub fn games() -> impl Strategy<Value = Vec<Vec<Vec<TableRow>>>> {
    use proptest::collection::vec;
    let row = (prop_oneof![Just(0), 0..4], vec((0..5u32, 1..4u64), 1..3));
    vec(vec(vec(row, 1..3), 1..3), 5)
}

/// As [`games`], but the groups of a state are equally long, so that the sides can move at once.
pub fn concurrent_games() -> impl Strategy<Value = Vec<Vec<Vec<TableRow>>>> {
    use proptest::collection::vec;
    let row = (prop_oneof![Just(0), 0..4], vec((0..5u32, 1..4u64), 1..3));
    vec((1..4usize).prop_flat_map(move |width| vec(vec(row.clone(), width), 1..4)), 5)
}

/// Makes states 3 and 4 sinks, of which the second earns `last_reward`.
pub fn with_sinks(mut states: Vec<Vec<Vec<TableRow>>>, last_reward: i32) -> Table {
    states[3] = vec![vec![step(3)]];
    states[4] = vec![vec![(last_reward, vec![(4, 1)])]];
    Table::new(&states)
}

/// Reachability, safety, the reward until a target, and total reward, for a table [`with_sinks`].
pub fn total_goals(table: &Table) -> Vec<Goal> {
    let until = Ends { zero: &table.only(3) | &table.only(4), ..Ends::default() };
    vec![
        Goal::reach(table.only(4)),
        Goal::total(Ends { zero: table.only(4), ..Ends::default() }, Forever::One, None),
        Goal::total(until.clone(), Forever::Infinity, Some(table.rewards.clone())),
        Goal::total(until, Forever::Sum, Some(table.rewards.clone())),
    ]
}

/// Those, the long-run average, and a parity condition.
pub fn unbounded_goals(table: &Table, priorities: &[u8]) -> Vec<Goal> {
    let parity = Ending::Parity(priorities.iter().map(|p| u32::from(p % 4)).collect());
    let others = [(Ending::LongRun, Some(table.rewards.clone())), (parity, None)];
    let others = others.map(|(ending, rewards)| Goal { phases: Vec::new(), ending, rewards });
    [total_goals(table), others.to_vec()].concat()
}
