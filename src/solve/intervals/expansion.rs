//! Writes an arena with intervals as one without. States keep their numbers, and new ones follow.
//!
//! Nature's corners take the place of their row wherever nature's side picks that row anyway. Elsewhere the row leads to
//! a new state, in which nature alone moves. No goal here counts steps, but for the long-run average: under that every
//! step is split in two, and earns double.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::budget::{Budget, Stop};
use crate::game::{BranchBounds, Corner, GreedyCorner, Matrix, Part, Rewards, RowId, Rows, StateId, Weight, all_picks};
use crate::number::{NarrowVec, NumberId, Rational};
use crate::solve::graph::strongly_connected;
use crate::solve::{Arena, Ending, Goal, Side};

/// The corners of a row's parts are multiplied out into at most so many rows. New states instead would cost the sparse
/// solvers far more, since they spoil the order of the states.
const MAX_COMBINED: usize = 64;

/// A row, one of its parts, and one of that part's listed corners.
pub type CornerId = (RowId, usize, usize);

/// What stands for the corners of bounds, which are too many.
pub enum StandIn<'c> {
    /// These corners, or the centre if there are none. They give nature no more than it has.
    Inner(&'c [GreedyCorner]),
    /// A relaxation around each of these corners, among which nature's opponent picks. Each gives nature no less.
    Outer(&'c [GreedyCorner]),
}

type Outcomes = SmallVec<[(StateId, NumberId); 8]>;
type Group = SmallVec<[RowId; 8]>;

pub struct ExpandedArena {
    matrix: Matrix,
    pub goal: Goal,
    groups: GroupTable,
}

#[derive(Default)]
struct GroupTable {
    of_state: Vec<Range<u32>>,
    /// Where the rows of each group start in `rows`, and then their number.
    starts: Vec<u32>,
    rows: Vec<RowId>,
}

struct ArenaWriter<'a, F> {
    arena: &'a Arena<'a>,
    goal: &'a Goal,
    stand_in: F,
    rows: Rows,
    groups: GroupTable,
    /// For each new row, the reward of the row that it stands for. The rows of new states earn nothing.
    earned: NarrowVec<NumberId>,
    /// The numbers of the polytopes' weights, by their addresses.
    weights: FxHashMap<*const Weight, NumberId>,
}

/// Whether robust Bellman steps alone cannot solve `goal`.
pub fn needs_expansion(arena: &Arena, goal: &Goal, budget: &Budget) -> Result<bool, Stop> {
    match goal.ending {
        _ if !arena.matrix().has_intervals() => return Ok(false),
        Ending::Payoff(_) => return Ok(false),
        Ending::Total(..) => {}
        _ => return Ok(true),
    }
    let has_intervals = |&state: &StateId| arena.all_rows(state).any(|row| !arena.matrix().parts(row).is_empty());
    let loops = |state| arena.successors(state).any(|to| to == state);
    if arena.states().iter().any(|state| loops(*state) && has_intervals(state)) {
        return Ok(true);
    }
    let mut is_on_a_cycle = false;
    strongly_connected(
        arena.capacity(),
        arena.roots(),
        |state| arena.successors(state),
        budget,
        |component| {
            is_on_a_cycle = is_on_a_cycle || component.len() > 1 && component.iter().any(has_intervals);
            Ok(())
        },
    )?;
    Ok(is_on_a_cycle)
}

impl ExpandedArena {
    /// `goal` must have no phases. Without a `stand_in`, all corners of some bounds are listed.
    pub fn new<'c>(
        arena: &Arena,
        goal: &Goal,
        stand_in: impl Fn(CornerId) -> Option<StandIn<'c>>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let groups = GroupTable { of_state: vec![0..0; arena.capacity()], starts: vec![0], rows: Vec::new() };
        let rows = Rows::new(arena.matrix().numbers().clone());
        let mut own = ArenaWriter {
            arena,
            goal,
            stand_in,
            rows,
            groups,
            earned: NarrowVec::default(),
            weights: FxHashMap::default(),
        };
        for (step, &state) in arena.states().iter().enumerate() {
            budget.tick(step)?;
            budget.hold(2 * own.rows.bytes(), "the game with the corners of its intervals")?;
            own.expand(state)?;
        }
        let ArenaWriter { rows, groups, earned, .. } = own;
        let mut rewards = goal.rewards.as_ref().map(|own| Rewards { values: earned, numbers: own.numbers.clone() });
        let mut ending = goal.ending.clone();
        match (&mut ending, &mut rewards) {
            (Ending::Parity(priorities), _) => {
                priorities.resize(groups.of_state.len(), priorities.iter().copied().max().unwrap_or(0));
            }
            (Ending::IfReached(target), _) => target.grow(groups.of_state.len()),
            (Ending::LongRun, Some(Rewards { values, numbers })) => {
                let doubled =
                    Vec::from_iter(numbers.ids().map(|id| numbers.intern(numbers.exact(id) * Rational::from(2))));
                *values = values.iter().map(|id| doubled[id.0 as usize]).collect();
            }
            _ => {}
        }
        let goal = Goal { phases: Vec::new(), ending, rewards };
        Ok(ExpandedArena { matrix: rows.into_matrix(groups.of_state.len()), goal, groups })
    }

    /// The arena from `roots`, with the sides of `original`.
    pub fn arena(&self, original: &Arena, roots: &[StateId], budget: &Budget) -> Result<Arena<'_>, Stop> {
        let GroupTable { of_state, starts, rows } = &self.groups;
        Arena::explore(&self.matrix, roots, original.first(), original.is_simultaneous(), budget, |state, choices| {
            for group in of_state[state as usize].clone().map(|group| group as usize) {
                choices.group(rows[starts[group] as usize..starts[group + 1] as usize].iter().copied());
            }
        })
    }
}

impl GroupTable {
    fn set<'g>(&mut self, state: StateId, groups: impl Iterator<Item = &'g [RowId]>) {
        let first = self.starts.len() as u32 - 1;
        for group in groups {
            self.rows.extend(group);
            self.starts.push(self.rows.len() as u32);
        }
        self.of_state[state as usize] = first..self.starts.len() as u32 - 1;
    }
}

impl<'c, F: Fn(CornerId) -> Option<StandIn<'c>>> ArenaWriter<'_, F> {
    fn expand(&mut self, state: StateId) -> Result<(), Stop> {
        let (arena, splits_steps) = (self.arena, matches!(self.goal.ending, Ending::LongRun));
        let is_natures_turn = match arena.nature() == arena.first() {
            true => arena.all_rows(state).len() == arena.groups(state).len(),
            false => !arena.is_simultaneous() || arena.groups(state).len() == 1,
        };
        let mut groups = SmallVec::<[Group; 4]>::new();
        for group in arena.groups(state) {
            let mut rows = Group::new();
            for row in arena.rows(group) {
                let earned = self.goal.rewards.as_ref().map_or(NumberId::ZERO, |own| own.values[row as usize]);
                let options = match arena.matrix().parts(row) {
                    [] if splits_steps => {
                        let whole = arena.matrix().row(row).collect();
                        smallvec![smallvec![(self.new_state(arena.nature(), &[whole]), NumberId::ONE)]]
                    }
                    [] => smallvec![arena.matrix().row(row).collect()],
                    parts => self.options(row, parts, is_natures_turn && !splits_steps)?,
                };
                rows.extend(options.iter().map(|outcomes| self.write(outcomes, earned)));
            }
            groups.push(rows);
        }
        let length = if is_natures_turn && arena.nature() == arena.first() { 1 } else { usize::MAX };
        self.groups.set(state, groups.iter().flat_map(|rows| rows.chunks(length)));
        Ok(())
    }

    /// The distributions that stand for `row`. They are several only if nature may pick `at_once`.
    fn options(&mut self, row: RowId, parts: &[Part], at_once: bool) -> Result<SmallVec<[Outcomes; 4]>, Stop> {
        let mut options: SmallVec<[Outcomes; 4]> = smallvec![Outcomes::new()];
        for (index, part) in parts.iter().enumerate() {
            let corners = self.corners(row, index, part)?;
            let ways = match at_once
                && (options.len().min(corners.len()) == 1 || options.len() * corners.len() <= MAX_COMBINED)
            {
                true => Vec::from_iter(corners.into_iter().map(|own| self.scaled(own, part.weight))),
                false => vec![smallvec![(self.new_state(self.arena.nature(), &corners), part.weight)]],
            };
            let joined = |own: &Outcomes, way: &Outcomes| own.iter().chain(way).copied().collect();
            options = options.iter().flat_map(|own| ways.iter().map(move |way| joined(own, way))).collect();
        }
        Ok(options)
    }

    /// The distributions among which nature picks in `part`, which has this `index` in `row`.
    fn corners(&mut self, row: RowId, index: usize, part: &Part) -> Result<Vec<Outcomes>, Stop> {
        let Some(polytope) = &part.polytope else { return Ok(vec![smallvec![(part.successors[0], NumberId::ONE)]]) };
        let mut all = Vec::new();
        for (number, corner) in polytope.corners.iter().enumerate() {
            let Some((bounds, stride)) = &polytope.bounds else {
                all.push(self.outcomes(part, corner, 0));
                continue;
            };
            let branches =
                Vec::from_iter((0..bounds.branch_count()).map(|own| self.outcomes(part, corner, own * stride)));
            match (self.stand_in)((row, index, number)) {
                Some(StandIn::Inner([])) => {
                    let centre = bounds.centre().into_iter().map(|own| self.rows.numbers.intern(own)).collect();
                    all.push(self.mixed(&branches, centre));
                }
                Some(StandIn::Inner(corners)) => all.extend(corners.iter().map(|own| self.at(bounds, own, &branches))),
                Some(StandIn::Outer(corners)) => {
                    let relaxed = Vec::from_iter(corners.iter().map(|own| self.relaxed(bounds, own, &branches)));
                    all.push(match &relaxed[..] {
                        [only] => only.clone(),
                        _ => smallvec![(self.new_state(self.arena.nature().other(), &relaxed), NumberId::ONE)],
                    });
                }
                None => {
                    let picks = all_picks(std::slice::from_ref(part), usize::MAX)?.concat();
                    let own = picks.iter().filter(|pick| pick.corner == number).flat_map(|pick| &pick.greedy);
                    all.extend(own.map(|own| self.at(bounds, own, &branches)));
                }
            }
        }
        Ok(all)
    }

    fn at(&mut self, bounds: &BranchBounds, corner: &GreedyCorner, branches: &[Outcomes]) -> Outcomes {
        let weights = bounds.weights(corner).enumerate().map(|(branch, weight)| match branch == corner.pivot {
            true => self.rows.numbers.intern(weight.exact.clone()),
            false => self.number(weight),
        });
        let weights = weights.collect();
        self.mixed(branches, weights)
    }

    /// A distribution that leads to new states, and gives nature at least as much as all of `bounds`.
    ///
    /// Each branch gets its least probability. Nature sends what `corner` adds to its pivot to any one branch that is not
    /// full there, and may do so too with what it adds to each full one. If λ is the best value of those branches, that
    /// is worth the bound which the multiplier λ gives in the dual of nature's linear program. It is tight if `corner` is
    /// optimal.
    fn relaxed(&mut self, bounds: &BranchBounds, corner: &GreedyCorner, branches: &[Outcomes]) -> Outcomes {
        let (nature, least) = (self.arena.nature(), bounds.lower.iter().map(|own| self.number(own)).collect());
        let mut outcomes = self.mixed(branches, least);
        let rest = self.new_state(nature, &Vec::from_iter(corner.full.zeroes().map(|own| branches[own].clone())));
        for (branch, weight) in
            bounds.weights(corner).enumerate().filter(|(own, weight)| **weight != bounds.lower[*own])
        {
            let target = match corner.full[branch] {
                true => self.new_state(nature, &[branches[branch].clone(), smallvec![(rest, NumberId::ONE)]]),
                false => rest,
            };
            outcomes.push((target, self.rows.numbers.intern(&weight.exact - &bounds.lower[branch].exact)));
        }
        outcomes
    }

    /// `weight` must belong to a polytope of the arena, so that its address stands for it.
    fn number(&mut self, weight: &Weight) -> NumberId {
        *self.weights.entry(weight).or_insert_with(|| self.rows.numbers.intern(weight.exact.clone()))
    }

    fn outcomes(&mut self, part: &Part, corner: &Corner, offset: usize) -> Outcomes {
        corner.outcomes.iter().map(|(own, weight)| (part.successors[own + offset], self.number(weight))).collect()
    }

    fn scaled(&mut self, mut outcomes: Outcomes, weight: NumberId) -> Outcomes {
        outcomes.iter_mut().for_each(|own| own.1 = self.rows.numbers.product(own.1, weight));
        outcomes
    }

    fn mixed(&mut self, branches: &[Outcomes], weights: Vec<NumberId>) -> Outcomes {
        let taken = branches.iter().zip(weights).filter(|own| own.1 != NumberId::ZERO);
        taken.flat_map(|(outcomes, weight)| self.scaled(outcomes.clone(), weight)).collect()
    }

    fn write(&mut self, outcomes: &Outcomes, earned: NumberId) -> RowId {
        outcomes.iter().for_each(|&(to, probability)| self.rows.add(to, probability));
        self.earned.push(earned);
        self.rows.close()
    }

    /// A state in which `side` picks among `options`.
    fn new_state(&mut self, side: Side, options: &[Outcomes]) -> StateId {
        let rows = Group::from_iter(options.iter().map(|outcomes| self.write(outcomes, NumberId::ZERO)));
        let state = self.groups.of_state.len() as StateId;
        self.groups.of_state.push(0..0);
        self.groups.set(state, rows.chunks(if side == self.arena.first() { 1 } else { usize::MAX }));
        state
    }
}
