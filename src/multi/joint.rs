//! Several objectives on one game: the product of their automata, with counted steps as part of the state.

use smallvec::SmallVec;

use super::Criterion;
use crate::budget::{Budget, Stop};
use crate::game::{Game, Rewards, RowId, StateId, set_of};
use crate::number::{NumberId, Numbers};
use crate::objective::Objective;
use crate::solve::{Ending, Ends, Forever, Goal, Side};
use crate::strategy::{Follower, apply};

/// One objective, made for one root of the model, and what is wanted of it.
pub struct Aim<'a> {
    pub objective: Objective<'a>,
    pub side: Side,
    /// As in [`Criterion`], by row of the model.
    pub per: Option<Rewards>,
    pub surely: bool,
}

pub struct Joint {
    /// The product. Its own goal says nothing, and never ends a play.
    pub board: Objective<'static>,
    pub criteria: Vec<Criterion>,
}

/// How far one objective has come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    At(StateId),
    /// With a last payoff of 1, or of 0.
    Ended(bool),
}

impl Aim<'_> {
    fn horizon(&self) -> u64 {
        self.objective.goal.phases.iter().map(|phase| u64::from(phase.steps)).sum()
    }

    /// The payoff that `I=n` pays at `time`, as the reward of one more step.
    fn last_payoff(&self, time: u64) -> Option<&Rewards> {
        let goal = &self.objective.goal;
        let Ending::Payoff(payoff) = &goal.ending else { return None };
        (time == self.horizon() && !goal.is_probability()).then_some(payoff)
    }

    fn enter(&self, state: StateId, time: u64) -> Cell {
        let (goal, mut end) = (&self.objective.goal, 0);
        let phase = goal.phases.iter().find(|phase| {
            end += u64::from(phase.steps);
            time < end
        });
        let ends = match (phase, &goal.ending) {
            (Some(phase), _) => &phase.ends,
            (None, Ending::Total(ends, _)) => ends,
            (None, Ending::Payoff(payoff)) if goal.is_probability() => {
                return Cell::Ended(payoff.values[state as usize] == NumberId::ONE);
            }
            _ => return Cell::At(state),
        };
        if ends.contains(state) { Cell::Ended(ends.one.contains(state as usize)) } else { Cell::At(state) }
    }

    /// The cell after the `choice`th row has led to the model's state `to`.
    fn step(&self, cell: Cell, time: u64, choice: usize, to: StateId) -> Cell {
        let Cell::At(state) = cell else { return cell };
        if self.last_payoff(time).is_some() {
            return Cell::Ended(false);
        }
        let game = self.objective.game();
        let successors = game.rows(state).nth(choice).map_or(&[][..], |row| game.matrix().successors(row));
        // An automaton that has made up its mind no longer follows the model.
        let next = successors.iter().copied().find(|&next| self.objective.origin(next) == to);
        self.enter(next.unwrap_or(state), time + 1)
    }
}

impl Joint {
    pub fn new(game: &Game, root: StateId, aims: &[Aim], budget: &Budget) -> Result<Self, Stop> {
        type Memory = (SmallVec<[Cell; 4]>, u64);
        let going_on = |cell: &Cell| matches!(cell, Cell::At(_));
        let last = aims.iter().map(Aim::horizon).max().unwrap_or(0);
        // The clock stops once no objective reads it.
        let timed = |cells: SmallVec<[Cell; 4]>, time: u64| {
            let read = aims.iter().zip(&cells).any(|(aim, cell)| going_on(cell) && aim.horizon() > 0);
            (cells, if read { time.min(last) } else { last })
        };
        let choice = |row: RowId| (row - game.rows(game.state_of(row)).start) as usize;
        let step = |(cells, time): &Memory, row, to| {
            let choice = choice(row);
            Ok(timed(aims.iter().zip(cells).map(|(aim, &cell)| aim.step(cell, *time, choice, to)).collect(), time + 1))
        };
        let start = (aims.iter().map(|aim| aim.enter(aim.objective.roots[0], 0)).collect(), 0);
        let endless =
            Objective::new(game, Goal { phases: Vec::new(), ending: Ending::LongRun, rewards: None }, &[root]);
        let keep = |_, (cells, _): &Memory, _| cells.iter().any(going_on);
        let (board, memories) = endless.product([(root, start)], keep, step, budget)?;

        let product = board.game();
        let criterion = |(index, aim): (usize, &Aim)| {
            let goal = &aim.objective.goal;
            let cell = |state: usize| memories[state].0[index];
            let ended = |one| set_of(memories.len(), |state| cell(state) == Cell::Ended(one));
            let ends = || Ends { zero: ended(false), one: ended(true) };
            let ending = match &goal.ending {
                Ending::Payoff(_) => Ending::Total(ends(), Forever::Sum),
                Ending::Total(_, forever) => Ending::Total(ends(), *forever),
                Ending::LongRun => Ending::LongRun,
                Ending::Parity(priorities) => {
                    let priority = |state| if let Cell::At(own) = cell(state) { priorities[own as usize] } else { 1 };
                    Ending::Parity((0..memories.len()).map(priority).collect())
                }
                Ending::IfReached(_) => unreachable!("`F0` is refused among several objectives"),
            };
            let rewards = (!goal.is_probability()).then(|| {
                let (mut values, mut numbers) = (Vec::new(), Numbers::default());
                for (state, (cells, time)) in (0..).zip(&memories) {
                    budget.tick(state as usize)?;
                    for choice in 0..product.rows(state).len() as RowId {
                        let earned = match (cells[index], aim.last_payoff(*time), &goal.rewards) {
                            (Cell::At(own), Some(payoff), _) => Some(payoff.exact(own)),
                            (Cell::At(own), _, Some(by_row)) => {
                                // Where its automaton has failed, an objective has one row for all of the model's.
                                let rows = aim.objective.game().rows(own);
                                Some(by_row.exact((rows.start + choice).min(rows.end - 1)))
                            }
                            _ => None,
                        };
                        values.push(earned.map_or(NumberId::ZERO, |earned| numbers.intern(earned.clone())));
                    }
                }
                Ok(Rewards { values, numbers })
            });
            let rewards = rewards.transpose()?;
            let rows = 0..product.matrix().row_count() as RowId;
            let per = aim.per.as_ref().map(|per| per.select(rows.map(|row| board.parent_row(row))));
            Ok(Criterion {
                goal: Goal { phases: Vec::new(), ending, rewards },
                side: aim.side,
                per,
                surely: aim.surely,
            })
        };
        let criteria = aims.iter().enumerate().map(criterion).collect::<Result<_, _>>()?;
        Ok(Joint { board, criteria })
    }

    /// The board, with play ending where all criteria are settled.
    pub fn played(&self) -> Objective<'static> {
        let settled = |state: usize| self.criteria.iter().all(|criterion| criterion.goal.ends_at(state as StateId));
        let ends = Ends { zero: set_of(self.board.game().state_count(), settled), ..Ends::default() };
        self.board.with_goal(Goal::total(ends, Forever::Sum, None))
    }

    /// What is left of it once `followers` play their lists.
    pub fn following(&self, followers: &[Follower], budget: &Budget) -> Result<Self, Stop> {
        let play = |board: &Objective| Ok(apply(board, &board.roots, followers, budget)?.objective);
        let board = play(&self.board)?;
        let thrown = followers.iter().flat_map(|follower| &follower.strategy.rules).any(|rule| rule.is_randomised());
        let carried = |rewards: &Option<Rewards>| match rewards {
            // Coins mix rows, and so their rewards. The product comes out the same each time.
            Some(_) if thrown => {
                Ok(play(&self.board.with_goal(Goal { rewards: rewards.clone(), ..self.board.goal.clone() }))?
                    .goal
                    .rewards)
            }
            _ => {
                let rows = (0..board.game().matrix().row_count() as RowId).map(|row| board.parent_row(row));
                Ok(rewards.as_ref().map(|rewards| rewards.select(rows)))
            }
        };
        let criterion = |old: &Criterion| {
            let goal = Goal { rewards: carried(&old.goal.rewards)?, ..board.lift(&old.goal) };
            Ok(Criterion { goal, per: carried(&old.per)?, ..*old })
        };
        Ok(Joint { criteria: self.criteria.iter().map(criterion).collect::<Result<_, Stop>>()?, board })
    }
}
