//! The relaxation: the game in which the searched members may do anything, but move first.
//!
//! No deterministic lists do better than its value, so that value bounds the search. What an action gives away against
//! it, times how often play comes there, says which mistakes matter.

use index_vec::IndexVec;

use super::costs::CostTable;
use super::member::{DistributionId, SearchedMember};
use super::objective::SearchProblem;
use super::profile::ListProfile;
use super::restricted::RestrictedGame;
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, Part, PlayerRow, RowId, StateId};
use crate::number::Interval;
use crate::objective::Objective;
use crate::search::tuning::bounding;
use crate::solve::{self, Arena, Effort, Side, strongly_connected};

/// When visits are counted, the probability that still circles in a component after this many sweeps is dropped.
const SWEEPS: usize = 200;

pub struct Relaxation<'a> {
    /// An objective without a step bound. If the problem has one, this is its unrolling.
    pub objective: &'a Objective<'a>,
    pub arena: &'a Arena<'a>,
    /// The value of each state.
    pub values: Vec<Interval>,
    pub budget: &'a Budget,
    /// If the game has intervals, a copy with the corners that are nature's best by `values`. Nature can do no worse, so
    /// that copy bounds all lists too.
    pinned: Option<Objective<'static>>,
    /// The states, in topological order of their strongly connected components.
    order: Vec<StateId>,
    /// For each component, the position in `order` at which it ends.
    ends: Vec<u32>,
}

impl<'a> Relaxation<'a> {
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
        let worst = |parts: &[Part]| Ok(vec![solve::best_picks(parts, &values, arena.nature())]);
        let pin = || objective.with_picks(worst, |_, _| {}, budget);
        let pinned = arena.matrix().has_intervals().then(pin).transpose()?;
        Ok(Relaxation { objective, arena, values, budget, pinned, order, ends })
    }

    /// The side of the coalition.
    pub fn side(&self) -> Side {
        self.arena.first()
    }

    pub fn root(&self) -> StateId {
        self.arena.roots()[0]
    }

    /// The strongly connected components, each before all that it leads to.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[StateId]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        (0..self.ends.len()).map(move |index| &self.order[start(index)..self.ends[index] as usize])
    }

    pub fn successors(&self, row: RowId) -> impl Iterator<Item = (StateId, f64)> {
        let matrix = self.pinned.as_ref().map_or(self.arena.matrix(), |own| own.game().matrix());
        matrix.row(row).map(|(to, p)| (to, matrix.numbers().float(p)))
    }

    /// How `member` takes part in a group of the arena.
    pub fn player_row(&self, member: &SearchedMember, group: u32) -> PlayerRow<'_> {
        self.objective.game().player_row(member.player(), self.arena.row(group, 0))
    }

    /// Writes to `costs`, for each action of `member`, the `cost` of the groups of `state` in which it takes that
    /// action, or 0 if there are none. If it moves alone, the opponents pick the costliest of them. Otherwise they
    /// differ in the moves of other members, who pick the cheapest.
    pub fn action_costs(
        &self,
        member: &SearchedMember,
        state: StateId,
        cost: impl Fn(u32) -> f64,
        costs: &mut IndexVec<DistributionId, f64>,
    ) {
        costs.clear();
        costs.resize(member.action_count(), f64::NAN);
        let pick = if self.objective.game().moves_alone(member.player(), state) { f64::max } else { f64::min };
        for group in self.arena.groups(state) {
            let cost = cost(group);
            for action in self.player_row(member, group).actions().filter_map(|action| member.deterministic(action)) {
                costs[action] = pick(costs[action], cost);
            }
        }
        costs.iter_mut().filter(|cost| cost.is_nan()).for_each(|cost| *cost = 0.0);
    }

    /// As [`Self::action_costs`], for all [columns](SearchedMember::columns). The fair pick costs the mean of the
    /// groups.
    pub fn column_costs(
        &self,
        member: &SearchedMember,
        state: StateId,
        cost: impl Fn(u32) -> f64,
        costs: &mut IndexVec<DistributionId, f64>,
    ) {
        self.action_costs(member, state, &cost, costs);
        let groups = self.arena.groups(state);
        let unsearched = |column| match &member.column(column).distribution {
            ActionDistribution::Uniform => groups.clone().map(&cost).sum::<f64>() / groups.len().max(1) as f64,
            command => {
                let allowed = groups.clone().filter(|&group| command.allows(self.player_row(member, group)));
                allowed.map(&cost).reduce(f64::max).unwrap_or(0.0)
            }
        };
        costs.extend(member.columns().skip(member.action_count()).map(unsearched));
    }

    /// Sums [`Self::column_costs`] over the states of each class, weighted by their `visits`.
    pub fn cost_table(
        &self,
        member: &SearchedMember,
        visits: &[f64],
        cost: impl Fn(StateId, u32) -> f64,
    ) -> Result<CostTable, Stop> {
        let (mut table, mut costs) = (CostTable::zeros(member), IndexVec::new());
        for (step, &state) in self.arena.states().iter().filter(|&&state| visits[state as usize] > 0.0).enumerate() {
            self.budget.tick(step)?;
            let class = member.class_of(self.objective, state);
            if member.choosing[class.index()] {
                self.column_costs(member, state, |group| cost(state, group), &mut costs);
                table[class].iter_mut().zip(&costs).for_each(|(sum, cost)| *sum += cost * visits[state as usize]);
            }
        }
        Ok(table)
    }

    /// Rough values of the states that play reaches from `roots` under a memoryless `profile`. Coins count as falling
    /// the coalition's way.
    pub fn values_under(
        &self,
        problem: &SearchProblem,
        profile: &ListProfile,
        roots: &[StateId],
    ) -> Result<Vec<Interval>, Stop> {
        let game = RestrictedGame::new(self.objective, roots, problem.members, profile, problem.budget)?;
        let mixed = (profile.picks_fairly() && !profile.has_coins()).then(|| game.with_fair_picks()).transpose()?;
        let (arena, goal) = match &mixed {
            Some(mixed) => (mixed.coalition_game(roots, &[], problem.side, problem.budget)?, &mixed.goal),
            None => (game.arena(problem.side)?, &self.objective.goal),
        };
        problem.charge_for(&arena);
        let slack = problem.rough_slack().unwrap_or(bounding::GUIDING_SLACK);
        let effort = Effort { slack, sweeps: bounding::SWEEPS, ..Effort::new(problem.budget) };
        let mut values = solve::bounds(&arena, goal, effort)?;
        values.truncate(self.arena.capacity());
        Ok(values)
    }

    /// A lower bound on the expected number of visits to each state, in the Markov chain whose transitions from a state
    /// `edges` appends to a list, as successors with their probabilities.
    pub fn visits(&self, mut edges: impl FnMut(StateId, &mut Vec<(StateId, f64)>)) -> Result<Vec<f64>, Stop> {
        let (mut visits, mut waiting) = (vec![0.0; self.arena.capacity()], vec![0.0; self.arena.capacity()]);
        waiting[self.root() as usize] = 1.0;
        // The transitions of one component, the part of them that each of its states has, and those of one state.
        let (mut all, mut spans, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = 0;
        for component in self.components() {
            let inflow: f64 = component.iter().map(|&state| waiting[state as usize]).sum();
            all.clear();
            spans.clear();
            spans.resize(component.len(), None);
            for _ in 0..SWEEPS {
                let mut moved = 0.0;
                for (&state, span) in component.iter().zip(&mut spans) {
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
