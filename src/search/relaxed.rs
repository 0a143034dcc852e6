//! The game in which the searched members may do anything but must move first, and how often play visits its states.

use super::space::{Seat, class_of};
use crate::budget::{Budget, Stop};
use crate::game::{Move, RowId, StateId};
use crate::number::Interval;
use crate::objective::Objective;
use crate::solve::{Arena, Side, strongly_connected};

/// Mass still circling in a component after this many sweeps is dropped.
const SWEEPS: usize = 200;

/// The most that `side` can hope for from a value within `bounds`, as a score: more is better for either side.
pub fn hope(side: Side, bounds: Interval) -> f64 {
    if side == Side::Max { bounds.upper } else { -bounds.lower }
}

/// The least that `side` is sure of, as a score.
pub fn guarantee(side: Side, bounds: Interval) -> f64 {
    -hope(side.other(), bounds)
}

pub struct Relaxed<'a> {
    /// Its goal counts no steps.
    pub objective: &'a Objective<'a>,
    pub arena: &'a Arena<'a>,
    pub values: Vec<Interval>,
    pub budget: &'a Budget,
    /// The states in topological order of their components, and where each component ends.
    order: Vec<StateId>,
    ends: Vec<u32>,
}

impl<'a> Relaxed<'a> {
    pub fn new(
        objective: &'a Objective<'a>,
        arena: &'a Arena<'a>,
        values: Vec<Interval>,
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let (mut order, mut ends) = (Vec::new(), Vec::new());
        let count = arena.states().len();
        let successors = |state| arena.successors(state);
        strongly_connected(arena.capacity(), arena.roots(), successors, budget, |part| {
            ends.push((count - order.len()) as u32);
            order.extend(part);
            Ok(())
        })?;
        order.reverse();
        ends.reverse();
        Ok(Relaxed { objective, arena, values, budget, order, ends })
    }

    pub fn side(&self) -> Side {
        self.arena.first
    }

    pub fn root(&self) -> StateId {
        self.arena.roots()[0]
    }

    /// Sources first.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[StateId]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        (0..self.ends.len()).map(move |index| &self.order[start(index)..self.ends[index] as usize])
    }

    pub fn successors(&self, row: RowId) -> impl Iterator<Item = (StateId, f64)> {
        let matrix = self.arena.matrix;
        matrix.row(row).map(|(to, p)| (to, matrix.numbers.float(p)))
    }

    /// The index of the action that `seat` takes in a group.
    pub fn action(&self, seat: &Seat, group: u32) -> Option<usize> {
        match self.objective.game().moves(self.arena.row(group, 0))[seat.member.player] {
            Move::Named(action) => seat.action_index(action),
            _ => None,
        }
    }

    /// For each of `seat`'s actions, the least `cost` of a group of `state` in which it takes it; 0 if there is none.
    pub fn costs(&self, seat: &Seat, state: StateId, cost: impl Fn(u32) -> f64, costs: &mut Vec<f64>) {
        costs.clear();
        costs.resize(seat.action_count(), f64::NAN);
        for group in self.arena.groups(state) {
            if let Some(action) = self.action(seat, group) {
                costs[action] = costs[action].min(cost(group));
            }
        }
        costs.iter_mut().filter(|cost| cost.is_nan()).for_each(|cost| *cost = 0.0);
    }

    /// By class and action of `seat`, the sum over states of `visits` times [`Self::costs`].
    pub fn table(&self, seat: &Seat, visits: &[f64], cost: impl Fn(StateId, u32) -> f64) -> Result<Vec<f64>, Stop> {
        let actions = seat.action_count();
        let (mut table, mut costs) = (vec![0.0; seat.classes.count * actions], Vec::new());
        for (step, &state) in self.arena.states().iter().filter(|&&state| visits[state as usize] > 0.0).enumerate() {
            self.budget.tick(step)?;
            let class = class_of(seat, self.objective, state);
            if seat.choosing[class] {
                self.costs(seat, state, |group| cost(state, group), &mut costs);
                let sums = table[class * actions..].iter_mut();
                sums.zip(&costs).for_each(|(sum, cost)| *sum += cost * visits[state as usize]);
            }
        }
        Ok(table)
    }

    /// The expected visits to each state, from below, where `edges` lists a state's successors and their chances.
    pub fn visits(&self, edges: impl Fn(StateId, &mut Vec<(StateId, f64)>)) -> Result<Vec<f64>, Stop> {
        let (mut visits, mut waiting) = (vec![0.0; self.arena.capacity()], vec![0.0; self.arena.capacity()]);
        waiting[self.root() as usize] = 1.0;
        let (mut all, mut starts, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = 0;
        for component in self.components() {
            let inflow: f64 = component.iter().map(|&state| waiting[state as usize]).sum();
            all.clear();
            starts.clear();
            starts.resize(component.len(), None);
            for _ in 0..SWEEPS {
                let mut moved = 0.0;
                for (&state, span) in component.iter().zip(&mut starts) {
                    let mass = std::mem::take(&mut waiting[state as usize]);
                    steps += 1;
                    self.budget.tick(steps)?;
                    if mass > 0.0 {
                        let &mut (start, end) = span.get_or_insert_with(|| {
                            own.clear();
                            edges(state, &mut own);
                            all.extend_from_slice(&own);
                            (all.len() - own.len(), all.len())
                        });
                        all[start..end].iter().for_each(|&(to, p)| waiting[to as usize] += mass * p);
                        visits[state as usize] += mass;
                        moved += mass;
                    }
                }
                if moved <= inflow * 1e-6 {
                    break;
                }
            }
        }
        Ok(visits)
    }
}

/// Takes each class's least entry among enabled actions off its others, and returns the sum of those least entries.
pub fn normalise(seat: &Seat, table: &mut [f64]) -> f64 {
    let mut base = 0.0;
    for class in seat.choosing.ones() {
        let row = &mut table[class * seat.action_count()..][..seat.action_count()];
        let enabled = |action: usize| seat.plays[action].1[class];
        let least = (0..row.len()).filter(|&action| enabled(action)).map(|action| row[action]).fold(f64::MAX, f64::min);
        (0..row.len()).for_each(|action| row[action] = if enabled(action) { row[action] - least } else { 0.0 });
        base += least;
    }
    base
}
