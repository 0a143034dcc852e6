//! Several objectives on one game: the product of the model with the automata of all, and with one step counter.
//!
//! Each objective arrives on a game of its own, which is the model or its product with an automaton. All those games
//! follow the model row by row, so their states can be tracked side by side. On the joint product no goal has phases,
//! and a strategy needs no memory to tell how far each objective has come.

use smallvec::SmallVec;

use super::criterion::{Criterion, Requirement};
use super::turn_based::TurnBasedGame;
use crate::budget::{Budget, Stop};
use crate::evaluate::{Follower, apply};
use crate::game::{Game, Rewards, RowId, StateId, all_picks, set_of};
use crate::number::{NumberId, Numbers, Rational};
use crate::objective::Objective;
use crate::solve::{Ending, Ends, Forever, Goal, Side};
use crate::strategy::unroll::{GoalStatus, StepCounter};

/// One objective on its own game, made for the roots of the product. The other fields are those of a [`Criterion`].
pub struct SingleObjective<'a> {
    pub objective: Objective<'a>,
    pub side: Side,
    /// The denominator of a ratio, for each row of the model.
    pub denominator: Option<Rewards>,
    pub almost_sure: bool,
}

/// Several objectives, each as a goal without phases on one shared game.
pub struct MultiObjective {
    /// The shared game. Its own goal is a placeholder that never ends a play.
    pub product: Objective<'static>,
    pub criteria: Vec<Criterion>,
}

/// How far one objective has come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ObjectiveState {
    /// It is not settled, and its own game is in this state.
    Running(StateId),
    Ended(GoalStatus),
}

/// What a state of the product holds beside the state of the model.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ProductMemory {
    pub objectives: SmallVec<[ObjectiveState; 4]>,
    /// The steps so far, as long as a running objective counts them.
    pub steps: u64,
}

/// Follows one objective's own game along the plays of the model.
struct ObjectiveTracker<'a> {
    objective: &'a Objective<'a>,
    counter: StepCounter<'a>,
}

impl ObjectiveState {
    pub fn is_running(&self) -> bool {
        matches!(self, ObjectiveState::Running(_))
    }
}

impl<'a> ObjectiveTracker<'a> {
    fn new(objective: &'a Objective<'a>) -> Self {
        ObjectiveTracker { objective, counter: StepCounter::paying_by_rewards(&objective.goal) }
    }

    fn enter(&self, state: StateId, steps: u64) -> ObjectiveState {
        match self.counter.status(state, steps) {
            GoalStatus::Running => ObjectiveState::Running(state),
            ended => ObjectiveState::Ended(ended),
        }
    }

    /// Where the objective is once `model` has taken `row` and moved to its state `to`.
    fn step(&self, from: ObjectiveState, steps: u64, (model, row): (&Game, RowId), to: StateId) -> ObjectiveState {
        let ObjectiveState::Running(state) = from else { return from };
        let game = self.objective.game();
        if std::ptr::eq(game, model) {
            return self.enter(to, steps + 1);
        }
        let choice = (row - model.rows(model.state_of(row)).start) as usize;
        let successors = game.rows(state).nth(choice).map_or(&[][..], |row| game.matrix().successors(row));
        // An automaton that has accepted or rejected no longer follows the model, and stays where it is.
        let next = successors.iter().copied().find(|&next| self.objective.origin(next) == to);
        self.enter(next.unwrap_or(state), steps + 1)
    }

    /// The objective's goal on `product`, in whose `memories` it has the position `index`.
    fn goal_on(&self, product: &Game, memories: &[ProductMemory], index: usize, budget: &Budget) -> Result<Goal, Stop> {
        let goal = &self.objective.goal;
        let ending = match &goal.ending {
            Ending::Payoff(_) | Ending::Total(..) => {
                self.counter.ending(memories.len(), |state| match memories[state].objectives[index] {
                    ObjectiveState::Running(_) => GoalStatus::Running,
                    ObjectiveState::Ended(status) => status,
                })
            }
            Ending::LongRun => Ending::LongRun,
            Ending::Parity(priorities) => {
                let priority = |memory: &ProductMemory| match memory.objectives[index] {
                    ObjectiveState::Running(own) => priorities[own as usize],
                    ObjectiveState::Ended(_) => 1,
                };
                Ending::Parity(memories.iter().map(priority).collect())
            }
            Ending::IfReached(_) => unreachable!("`F0` is refused among several objectives"),
        };
        if goal.is_probability() {
            return Ok(Goal { phases: Vec::new(), ending, rewards: None });
        }
        let (mut values, mut numbers) = (Vec::new(), Numbers::default());
        for (state, memory) in (0..).zip(memories) {
            budget.tick(state as usize)?;
            for choice in 0..product.rows(state).len() as RowId {
                let earned = match (memory.objectives[index], self.counter.extra_reward(memory.steps), &goal.rewards) {
                    (ObjectiveState::Running(own), Some(by_state), _) => Some(by_state.exact(own)),
                    (ObjectiveState::Running(own), _, Some(by_row)) => {
                        // Where its automaton has rejected, an objective has one row in place of all of the model's.
                        let rows = self.objective.game().rows(own);
                        Some(by_row.exact((rows.start + choice).min(rows.end - 1)))
                    }
                    _ => None,
                };
                values.push(earned.map_or(NumberId::ZERO, |earned| numbers.intern(earned.clone())));
            }
        }
        Ok(Goal { phases: Vec::new(), ending, rewards: Some(Rewards { values: values.into(), numbers }) })
    }
}

impl MultiObjective {
    /// Builds the part of the product that is reachable from the state `root` of `model`.
    pub fn new(model: &Game, root: StateId, singles: &[SingleObjective], budget: &Budget) -> Result<Self, Stop> {
        Ok(MultiObjective::with_memories(model, &[root], singles, budget)?.0)
    }

    /// As [`Self::new`] from several `roots`, with what each state of the product remembers.
    pub fn with_memories(
        model: &Game,
        roots: &[StateId],
        singles: &[SingleObjective],
        budget: &Budget,
    ) -> Result<(Self, Vec<ProductMemory>), Stop> {
        let trackers: Vec<_> = singles.iter().map(|single| ObjectiveTracker::new(&single.objective)).collect();
        let horizon = trackers.iter().map(|tracker| tracker.counter.horizon()).max().unwrap_or(0);
        let step = |memory: &ProductMemory, row: RowId, to| {
            let each = trackers.iter().zip(&memory.objectives);
            let objectives: SmallVec<[ObjectiveState; 4]> =
                each.map(|(tracker, &from)| tracker.step(from, memory.steps, (model, row), to)).collect();
            // Once no running objective counts steps, the counter jumps to its end, so that it splits no more states.
            let is_counted =
                trackers.iter().zip(&objectives).any(|(tracker, at)| at.is_running() && tracker.counter.horizon() > 0);
            Ok(ProductMemory { objectives, steps: if is_counted { horizon.min(memory.steps + 1) } else { horizon } })
        };
        let starts = roots.iter().enumerate().map(|(index, &root)| {
            let objectives = trackers.iter().map(|tracker| tracker.enter(tracker.objective.roots[index], 0)).collect();
            (root, ProductMemory { objectives, steps: 0 })
        });
        let placeholder = Goal::long_run(None);
        let keep = |_, memory: &ProductMemory, _| memory.objectives.iter().any(ObjectiveState::is_running);
        let (product, memories) = Objective::new(model, placeholder, roots).product(starts, keep, step, budget)?;

        let criterion = |(index, single): (usize, &SingleObjective)| {
            let goal = trackers[index].goal_on(product.game(), &memories, index, budget)?;
            let denominator = single.denominator.as_ref().map(|rewards| lifted_rewards(&product, rewards));
            Ok(Criterion { goal, side: single.side, denominator, almost_sure: single.almost_sure })
        };
        let criteria = singles.iter().enumerate().map(criterion).collect::<Result<_, Stop>>()?;
        Ok((MultiObjective { product, criteria }, memories))
    }

    /// The same objectives, which must all be totals, with the discount `factor`.
    pub fn discounted(&self, factor: &Rational, budget: &Budget) -> Result<Self, Stop> {
        let sink = self.product.game().state_count() as StateId;
        let criterion = |old: &Criterion| Criterion { goal: old.goal.ending_in_sink(sink), denominator: None, ..*old };
        let product = self.product.discounted(factor, budget)?.skipping(&self.product);
        Ok(MultiObjective {
            product: product.with_goal(self.product.goal.clone()),
            criteria: self.criteria.iter().map(criterion).collect(),
        })
    }

    /// The product with a goal that ends a play as soon as all criteria are settled.
    pub fn until_settled(&self) -> Objective<'static> {
        let settled = |state: usize| self.criteria.iter().all(|criterion| criterion.goal.ends_at(state as StateId));
        let ends = Ends { zero: set_of(self.product.game().state_count(), settled), ..Ends::default() };
        self.product.with_goal(Goal::total(ends, Forever::Sum, None))
    }

    /// The product as an MDP of the opponents, which is what remains once every member's strategy is fixed.
    pub fn without_coalition<'a>(&'a self, budget: &'a Budget) -> TurnBasedGame<'a> {
        TurnBasedGame::without_coalition(self.product.game(), self.product.roots[0], budget)
    }

    /// The same objectives with a row for each corner of intervals, if `clauses` need that. They do not if each is one
    /// requirement that the solver for one goal decides. The opponents must make all choices.
    pub fn with_corners_for(&self, clauses: &[Vec<Requirement>], budget: &Budget) -> Result<Option<Self>, Stop> {
        let is_plain = clauses.iter().all(|own| own.len() == 1) && !self.criteria.iter().any(Criterion::is_long_run);
        if is_plain { Ok(None) } else { self.with_corners(budget) }
    }

    /// The same objectives with a row for each corner of intervals. `None` if there are no intervals.
    pub fn with_corners(&self, budget: &Budget) -> Result<Option<Self>, Stop> {
        if !self.product.game().matrix().has_intervals() {
            return Ok(None);
        }
        let product = self.product.with_picks(|parts| all_picks(parts, usize::MAX), |_, _| {}, budget)?;
        let criterion = |old: &Criterion| {
            let denominator = old.denominator.as_ref().map(|own| lifted_rewards(&product, own));
            Criterion { goal: product.lift(&old.goal), denominator, ..*old }
        };
        Ok(Some(MultiObjective { criteria: self.criteria.iter().map(criterion).collect(), product }))
    }

    /// The same objectives on the game that is induced when `followers` play their lists.
    pub fn induced_by(&self, followers: &[Follower], budget: &Budget) -> Result<Self, Stop> {
        let induce = |product: &Objective| Ok(apply(product, &product.roots, followers, budget)?.objective);
        let induced = induce(&self.product)?;
        let mut rules = followers.iter().flat_map(|follower| &follower.strategy.rules);
        let is_randomised = rules.any(|rule| rule.is_randomised());
        let lift = |rewards: &Option<Rewards>| match rewards {
            // A randomised rule mixes rows, and their rewards with them. `apply` mixes only those of the goal, so it
            // runs once for each reward structure. It numbers the states and rows alike each time.
            Some(_) if is_randomised => {
                let goal = Goal { rewards: rewards.clone(), ..self.product.goal.clone() };
                Ok(induce(&self.product.with_goal(goal))?.goal.rewards)
            }
            _ => Ok(rewards.as_ref().map(|rewards| lifted_rewards(&induced, rewards))),
        };
        let criterion = |old: &Criterion| {
            let goal = Goal { rewards: lift(&old.goal.rewards)?, ..induced.lift(&old.goal) };
            Ok(Criterion { goal, denominator: lift(&old.denominator)?, ..*old })
        };
        let criteria = self.criteria.iter().map(criterion).collect::<Result<_, Stop>>()?;
        Ok(MultiObjective { product: induced, criteria })
    }
}

/// For each row of `derived`, the reward of the row that it copies.
fn lifted_rewards(derived: &Objective, rewards: &Rewards) -> Rewards {
    rewards.select((0..derived.game().matrix().row_count() as RowId).map(|row| derived.parent_row(row)))
}
