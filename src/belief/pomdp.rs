//! An objective as a pomdp: its states sorted by observation, and their rows by action.

use rustc_hash::FxHashMap;

use super::mean::mean;
use crate::budget::{Budget, Stop};
use crate::game::{ActionId, Game, Matrix, PlayerId, RowId, StateId};
use crate::number::{Interval, Scalar};
use crate::objective::{MemoryKind, Objective};
use crate::solve::{self, Arena, Effort, Ending, Ends, Forever, Goal, Side};
use crate::strategy::unroll::unroll;

/// The states in which play goes on, and which the player cannot tell apart by looking.
///
/// The player may as well see that play has ended, since its moves no longer matter then. So a target need not be
/// observable. It does not see the state of an automaton or the reward so far, but it can count steps.
pub struct ObservationClass {
    pub states: Vec<StateId>,
    /// The label of each action.
    pub labels: Vec<Option<ActionId>>,
}

/// The class of a state, and its position there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassPosition {
    pub class: u32,
    pub position: u32,
}

/// The first two classes stand for the end of play, with a last payoff of 0 and of 1. They list no states.
pub const ENDS: u32 = 2;

pub struct Pomdp<'a> {
    /// Its goal is a total, without phases.
    pub objective: Objective<'a>,
    pub side: Side,
    pub classes: Vec<ObservationClass>,
    /// For each state that the roots reach.
    places: Vec<ClassPosition>,
    /// The rows of the game, with those of each state in the order of their labels.
    rows: Vec<RowId>,
}

fn label(game: &Game, row: RowId) -> Option<ActionId> {
    game.player_row(PlayerId::new(0), row).label()
}

impl<'a> Pomdp<'a> {
    /// `observations` has one for each state of the model.
    pub fn new(objective: &Objective<'a>, side: Side, observations: &[u32], budget: &Budget) -> Result<Self, Stop> {
        let objective = match objective.goal.ending {
            Ending::Total(..) if objective.goal.phases.is_empty() => objective.clone(),
            Ending::Total(..) | Ending::Payoff(_) => unroll(objective, &objective.roots, budget)?,
            _ => return Err(Stop::Limit("beliefs do not decide this kind of objective".into())),
        };
        let (game, Ending::Total(ends, _)) = (objective.game(), &objective.goal.ending) else {
            unreachable!("unrolling gives a total")
        };
        let steps = objective.memory.as_ref().filter(|memory| memory.kind == MemoryKind::StepsLeft);
        let ended = || ObservationClass { states: Vec::new(), labels: Vec::new() };
        let (mut classes, mut class_of) = (vec![ended(), ended()], FxHashMap::default());
        let mut places = vec![ClassPosition { class: 0, position: 0 }; game.state_count()];
        let mut rows: Vec<RowId> = (0..game.matrix().row_count() as RowId).collect();
        for (step, &state) in objective.coalition_game(&objective.roots, &[], side, budget)?.states().iter().enumerate()
        {
            budget.tick(step)?;
            if ends.contains(state) {
                places[state as usize].class = u32::from(ends.one.contains(state as usize));
                continue;
            }
            let own = &mut rows[game.rows(state).start as usize..game.rows(state).end as usize];
            own.sort_by_key(|&row| label(game, row));
            let (observation, labels) =
                (observations[objective.origin(state) as usize], own.iter().map(|&row| label(game, row)));
            let key = (observation, steps.map(|steps| steps.of_state[state as usize]));
            let class = *class_of.entry(key).or_insert_with(|| {
                classes.push(ObservationClass { states: Vec::new(), labels: labels.clone().collect() });
                classes.len() as u32 - 1
            });
            let ObservationClass { states, labels: offered, .. } = &mut classes[class as usize];
            if !labels.eq(offered.iter().copied()) {
                return Err(Stop::Limit("two states look alike, but offer different actions".into()));
            }
            places[state as usize] = ClassPosition { class, position: states.len() as u32 };
            states.push(state);
        }
        Ok(Pomdp { objective, side, classes, places, rows })
    }

    pub fn game(&self) -> &Game {
        self.objective.game()
    }

    pub fn matrix(&self) -> &Matrix {
        self.game().matrix()
    }

    pub fn goal(&self) -> &Goal {
        &self.objective.goal
    }

    pub fn ending(&self) -> (&Ends, Forever) {
        let Ending::Total(ends, forever) = &self.goal().ending else { unreachable!("the goal is a total") };
        (ends, *forever)
    }

    pub fn roots(&self) -> &[StateId] {
        &self.objective.roots
    }

    pub fn class(&self, class: u32) -> &ObservationClass {
        &self.classes[class as usize]
    }

    #[inline]
    pub fn place(&self, state: StateId) -> ClassPosition {
        self.places[state as usize]
    }

    /// The row that the action with this number takes in `state`.
    #[inline]
    pub fn row(&self, state: StateId, action: usize) -> RowId {
        self.rows[self.game().rows(state).start as usize + action]
    }

    /// Turns a value into a score, and back.
    pub fn score(&self, value: Interval) -> Interval {
        self.side.signed(value)
    }

    /// The score of one of the classes that stand for the end of play.
    pub fn last_payoff(&self, class: u32) -> f64 {
        self.score(Interval::point(class.into())).lower
    }

    /// Bounds on the score of taking `row`, if each state where play goes on then scores `future`.
    pub fn score_of_row(&self, row: RowId, mut future: impl FnMut(ClassPosition) -> f64) -> Interval {
        let (matrix, rewards) = (self.matrix(), self.goal().rewards.as_ref());
        let later = mean(matrix.row(row).map(|(to, probability)| {
            let place = self.place(to);
            (
                matrix.numbers().float(probability),
                if place.class < ENDS { self.last_payoff(place.class) } else { future(place) },
            )
        }));
        rewards.map_or(later, |own| later.plus(&self.score(Interval::of(&own.numbers, own.values[row as usize]))))
    }

    /// The score of each state, by class, in the MDP `game` with `goal`. That has the states of this pomdp, and they
    /// are fully observed.
    pub fn scores_in(&self, game: &Game, goal: &Goal, effort: Effort) -> Result<Vec<Vec<Interval>>, Stop> {
        let states: Vec<StateId> = self.classes.iter().flat_map(|class| &class.states).copied().collect();
        let arena = Arena::of_mdp(game, &states, self.side, goal, effort.budget)?;
        let values = solve::bounds(&arena, goal, effort)?;
        // No cut-off can stand for minus infinity.
        let is_unbounded =
            |&state: &StateId| !(values[state as usize].upper - values[state as usize].lower).is_finite();
        if self.goal().rewards.as_ref().is_some_and(|own| own.any_negative()) && arena.states().iter().any(is_unbounded)
        {
            return Err(Stop::Limit("no finite bounds were found to cut beliefs off with".into()));
        }
        let scores = |class: &ObservationClass| class.states.iter().map(|&s| self.score(values[s as usize])).collect();
        Ok(self.classes.iter().map(scores).collect())
    }
}
