//! The problem for one objective at one root, and how lists are solved on it.

use super::constraint::{JointRefutation, ObjectiveConstraint};
use super::member::SearchedMember;
use super::parametric::ParametricProfile;
use super::profile::ListProfile;
use super::restricted::RestrictedGame;
use super::space::{SearchSpace, Sizes};
use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::number::Interval;
use crate::objective::{Allies, Objective, Order, Role};
use crate::search::tuning::{self, Tuning, bounding};
use crate::solve::{Arena, Effort, Ending, Side, Solution, Threshold, Value};
use crate::strategy::Strategy;
use crate::strategy::unroll::try_unroll;

/// Lists are sought for `members`, with all other players against them.
#[derive(Clone, Copy)]
pub struct SearchProblem<'a> {
    pub objective: &'a Objective<'a>,
    pub root: StateId,
    /// The side of the coalition.
    pub side: Side,
    pub members: &'a [SearchedMember],
    pub tuning: &'a Tuning,
    pub budget: &'a Budget,
    /// With this, the lists must serve all its cases, and `objective` only says which classes matter.
    pub verifier: Option<&'a dyn Verifier>,
    /// Only lists that meet these count. The members must have the classes that matter to any objective, and no
    /// searched coins, and there must be no verifier.
    pub constraints: &'a [ObjectiveConstraint<'a>],
    /// It is tried once, if feasible lists are slow to come.
    pub joint_refutation: Option<&'a JointRefutation<'a>>,
}

/// Knows the cases that lists must serve, which are too many to search against all at once. It keeps the worst case of
/// all lists that it is shown.
pub trait Verifier: Sync {
    /// The number of cases that it has kept.
    fn kept(&self) -> usize;

    /// The objective in which the opponents pick one of them. There must be some.
    fn worst_of_kept(&self, budget: &Budget) -> Result<Objective<'static>, Stop>;

    /// Whether `lists` meet `threshold` in all cases.
    fn meets(&self, lists: &[Strategy], threshold: &Threshold, budget: &Budget) -> Result<bool, Stop>;

    /// The value of `lists` in their worst case, as precisely as `accuracy` asks. It may be rough if a stop comes
    /// with it, or if it is no better than `floor`.
    fn value(
        &self,
        lists: &[Strategy],
        accuracy: Accuracy,
        floor: Option<&Value>,
        budget: &Budget,
    ) -> Result<(Value, Option<Stop>), Stop>;
}

/// A value is wanted exactly, or within a relative precision.
#[derive(Clone, Copy)]
pub struct Accuracy {
    pub precision: f64,
    pub exact: bool,
}

impl Accuracy {
    pub const EXACT: Accuracy = Accuracy { precision: 1e-6, exact: true };
}

/// What is asked of the lists.
pub enum Aim {
    Meet(Threshold),
    /// The best value.
    Best(Accuracy),
}

#[derive(Clone)]
pub struct Witness {
    /// One list for each searched member.
    pub lists: Vec<Strategy>,
    /// What they guarantee against all opponents.
    pub value: Value,
}

impl Witness {
    /// The same with the modes of each list in order, unless a sketch of its member has numbered them.
    pub fn with_modes_in_order(mut self, members: &[SearchedMember]) -> Self {
        let lists = self.lists.iter_mut().zip(members);
        lists.filter(|(_, member)| !member.is_given_modes()).for_each(|(list, _)| list.renumber_modes());
        self
    }

    /// `lists`, with no claim about their value.
    pub fn unsolved(lists: Vec<Strategy>) -> Self {
        Witness { lists, value: Value::within(Interval::ANY) }
    }

    /// Whether a search has solved the lists, and so claims that they are feasible.
    pub fn is_solved(&self) -> bool {
        self.value.bounds != Interval::ANY
    }
}

impl<'a> SearchProblem<'a> {
    /// The problem at the first root of `objective`.
    pub fn new(objective: &'a Objective<'a>, side: Side, members: &'a [SearchedMember], budget: &'a Budget) -> Self {
        SearchProblem {
            objective,
            root: objective.roots[0],
            side,
            members,
            tuning: &tuning::SCHEDULED,
            budget,
            verifier: None,
            constraints: &[],
            joint_refutation: None,
        }
    }

    /// The same problem at the first root of an `objective` that is made from its own, if one is given.
    pub fn on(self, objective: Option<&'a Objective<'a>>) -> Self {
        objective.map_or(self, |objective| SearchProblem { objective, root: objective.roots[0], ..self })
    }

    /// Its objective with a step counter in place of the step bound. `None` if it has none, or cannot be unrolled.
    pub fn unrolled(&self) -> Result<Option<Objective<'static>>, Stop> {
        if self.objective.goal.phases.is_empty() {
            Ok(None)
        } else {
            try_unroll(self.objective, &[self.root], self.budget)
        }
    }

    /// For each constraint, the problem of its objective alone, and its threshold.
    pub fn constraint_problems(self) -> impl Iterator<Item = (SearchProblem<'a>, &'a Threshold)> {
        self.constraints.iter().map(move |ObjectiveConstraint { objective, threshold }| {
            let alone = SearchProblem::new(objective, threshold.side, self.members, self.budget);
            (SearchProblem { tuning: self.tuning, ..alone }, threshold)
        })
    }

    /// This problem, and then those of its constraints.
    pub fn with_constraint_problems(self) -> impl Iterator<Item = SearchProblem<'a>> {
        [self].into_iter().chain(self.constraint_problems().map(|(problem, _)| problem))
    }

    /// Whether a closed `profile` meets all constraints.
    pub fn is_feasible(&self, profile: &ListProfile) -> Result<bool, Stop> {
        for (problem, threshold) in self.constraint_problems() {
            let meets = |values: &mut Solution, roots: &[StateId]| {
                problem.charge_for(values.arena());
                values.meets(roots[0], threshold)
            };
            if problem.solve(profile, &[problem.root], meets)? != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether every search applies: all choices that the lists leave are against them, any closed list counts, each has
    /// one player, and all have recall or none has. Otherwise only the enumeration and the refinement over observations
    /// do.
    pub fn is_plain(&self) -> bool {
        let is_usual = |own: &SearchedMember| {
            !own.spec().is_total && !own.is_shared() && own.kind.recall == self.members[0].kind.recall
        };
        self.objective.allies == Allies::Nobody && self.members.iter().all(is_usual)
    }

    pub fn space(&self, sizes: Sizes) -> SearchSpace<'a> {
        SearchSpace { members: self.members, sizes, tuning: self.tuning, budget: self.budget }
    }

    /// The game under `profile`, from the problem's root.
    pub fn restricted<'p>(&'p self, profile: &'p ListProfile) -> Result<RestrictedGame<'p>, Stop> {
        RestrictedGame::new(self.objective, std::slice::from_ref(&self.root), self.members, profile, self.budget)
    }

    /// Solves the game under a closed `profile` from `roots`. `read` gets the values, and the states that stand for
    /// those roots.
    pub fn solve<T>(
        &self,
        profile: &ListProfile,
        roots: &[StateId],
        read: impl FnOnce(&mut Solution, &[StateId]) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let game = RestrictedGame::new(self.objective, roots, self.members, profile, self.budget)?;
        if profile.has_coins() {
            let parametric = ParametricProfile::new(&game, self.side)?;
            return parametric.solve(&parametric.mdps[0], profile, self.budget, read);
        }
        if profile.picks_fairly() {
            let mixed = game.with_fair_picks()?;
            let arena =
                mixed.arena(game.roots(), self.side, Order::CoalitionFirst, self.budget, |_, _| Role::Opponent)?;
            return read(&mut Solution::new(&arena, &mixed.goal, Effort::new(self.budget))?, game.roots());
        }
        let arena = game.arena(self.side)?;
        read(&mut Solution::new(&arena, &game.objective().goal, Effort::new(self.budget))?, game.roots())
    }

    /// The value of closed `lists`, exactly.
    pub fn exact_value(&self, lists: &[Strategy]) -> Result<Value, Stop> {
        if let Some(verifier) = self.verifier {
            let (value, stop) = verifier.value(lists, Accuracy::EXACT, None, self.budget)?;
            return stop.map_or(Ok(value), Err);
        }
        let profile = ListProfile::of(self.members, lists.to_vec(), self.budget)?;
        self.solve(&profile, &[self.root], |values, roots| values.exactly(roots[0]))
    }

    /// Counts the [work](Arena::work) of `arena`.
    pub fn charge_for(&self, arena: &Arena) {
        self.budget.spend(arena.work());
    }

    /// The effort for a value of `arena` that serves only as a bound.
    pub fn effort_for_bound(&self, arena: &Arena) -> Effort<'a> {
        let effort = Effort::new(self.budget);
        if arena.is_simultaneous() { Effort { sweeps: bounding::SWEEPS, ..effort } } else { effort }
    }

    /// The relative error for a first look at a value, for the objectives on which a rough value is much cheaper.
    pub fn rough_slack(&self) -> Option<f64> {
        matches!(self.objective.goal.ending, Ending::IfReached(_)).then_some(bounding::ROUGH_SLACK)
    }
}

/// Whether `values`, which bound those of some lists, fail to prove that the lists miss `threshold` from `root`.
pub fn may_meet(values: &mut Solution, root: StateId, threshold: &Threshold) -> Result<bool, Stop> {
    match values.meets(root, threshold) {
        Ok(verdict) => Ok(verdict != Some(false)),
        Err(Stop::Limit(_)) => Ok(true),
        Err(stop) => Err(stop),
    }
}
