//! How play goes for one property under fixed lists: where it is over, and what it is then worth.

use std::sync::Arc;

use super::stage::Cast;
use super::{Checker, Stage};
use crate::budget::{Budget, Stop};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{RowId, StateId, StateSet, set_of};
use crate::number::{Interval, NumberId, Scalar};
use crate::objective::Objective;
use crate::program::{Declared, Formula, Measure};
use crate::solve::{Arena, Ending, Forever, Goal, Side, strongly_connected};

pub struct Course<'a> {
    /// Its goal counts no steps.
    pub stage: Stage<'a>,
    /// The side that makes the choices that the lists leave.
    pub chooser: Side,
    /// By state, when it does its best.
    pub values: Vec<Interval>,
    /// The goal ends here, or nothing that any player could do would change the outcome.
    pub over: StateSet,
    pub is_probability: bool,
    /// What a user must be told if the lists are not as good as any from every root.
    pub caveat: Option<String>,
    /// Whether the whole coalition follows declared lists.
    pub is_declared: bool,
}

fn endless_worth(forever: Forever) -> f64 {
    match forever {
        Forever::Sum => 0.0,
        Forever::One => 1.0,
        Forever::Infinity => f64::INFINITY,
    }
}

fn earns(goal: &Goal, mut rows: impl Iterator<Item = RowId>) -> bool {
    goal.rewards.as_ref().is_some_and(|rewards| rows.any(|row| rewards.values[row as usize] != NumberId::ZERO))
}

/// The states from which every play is worth as much as one that idles for ever.
fn spent(objective: &Objective, budget: &Budget) -> Result<StateSet, Stop> {
    let (game, goal) = (objective.game(), &objective.goal);
    match &goal.ending {
        Ending::Total(ends, forever) => {
            let matters = |state: usize| match ends.payoff::<Interval>(state as StateId) {
                Some(payoff) => payoff.lower != endless_worth(*forever),
                None => *forever == Forever::Sum && earns(goal, game.rows(state as StateId)),
            };
            objective.avoiding(set_of(game.state_count(), matters), budget)
        }
        // These include the states where the automaton has settled the formula, whose loops are no steps of the model.
        Ending::Parity(priorities) => {
            let without =
                |parity| objective.avoiding(set_of(priorities.len(), |s| priorities[s] % 2 == parity), budget);
            Ok(&without(0)? | &without(1)?)
        }
        _ => Ok(StateSet::new()),
    }
}

impl<'a> Checker<'a> {
    /// For `formula`, in which the players of `strategies` follow those, from the first `starts` initial states.
    pub fn course(
        mut self,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: usize,
    ) -> Result<Course<'a>, Failure> {
        let starts = &self.space.game.initial()[..starts];
        let (query, cast) = self.cast(formula, strategies, starts)?;
        let Some(chooser) = cast.chooser(&query, self.space.game.player_count()) else {
            let name = &self.model.players[cast.team.unrestricted[0]];
            let error = Diagnostic::error(format!("`{name}` has no list of rules to follow")).at(formula.span);
            return Err(error.help("name one with `--strategy`, or search for one with `{size<=k}` after `>>`").into());
        };
        let base = self.base(&query, formula.span, starts)?;
        self.course_of(&query.measure, &base, &cast, chooser)
    }

    pub(super) fn course_of(
        &mut self,
        measure: &Measure,
        base: &Objective,
        cast: &Cast,
        chooser: Side,
    ) -> Result<Course<'a>, Failure> {
        let stepless = match base.goal.ending {
            Ending::IfReached(_) => {
                return Err(Stop::Limit(
                    "plays are not followed for `F0`, whose best reply depends on the reward so far".into(),
                )
                .into());
            }
            _ if base.goal.phases.is_empty() => None,
            _ => Some(base.stepless(&self.budget)?),
        };
        let base = stepless.as_ref().unwrap_or(base);
        let (spent, stage) = (spent(base, &self.budget)?, self.stage(base, cast)?);
        let objective = &stage.objective;
        let is_over = |state| objective.goal.ends_at(state) || spent.contains(objective.parent(state) as usize);
        let over = set_of(objective.game().state_count(), |state| is_over(state as StateId));
        Ok(Course {
            values: objective.values_for(chooser, &self.budget)?,
            stage,
            chooser,
            over,
            is_probability: matches!(measure, Measure::Probability(_)),
            caveat: cast.caveat.clone(),
            is_declared: cast.team.is_declared(),
        })
    }
}

impl Course<'_> {
    pub fn root(&self) -> StateId {
        self.stage.objective.roots[0]
    }

    pub fn roots(&self) -> &[StateId] {
        &self.stage.objective.roots
    }

    fn mean(&self, values: &[Interval]) -> Interval {
        match self.roots() {
            &[root] => values[root as usize],
            roots => {
                let sum = roots.iter().fold(Interval::ZERO, |sum, &root| sum.plus(&values[root as usize]));
                sum.over(&Interval::point(roots.len() as f64))
            }
        }
    }

    /// From a root that is drawn at random.
    pub fn value(&self) -> Interval {
        self.mean(&self.values)
    }

    /// The least and the greatest value of a root.
    pub fn range(&self) -> [Interval; 2] {
        [Side::Min, Side::Max].map(|side| {
            let values = self.roots().iter().map(|&root| self.values[root as usize]);
            values.reduce(|best, value| best.extreme(value, side.better())).expect("a root")
        })
    }

    /// As [`Self::value`], the least and the greatest that the choices can bring about.
    pub fn extremes(&self, budget: &Budget) -> Result<[Interval; 2], Stop> {
        let opposite = self.mean(&self.stage.objective.values_for(self.chooser.other(), budget)?);
        Ok(if self.chooser == Side::Min { [self.value(), opposite] } else { [opposite, self.value()] })
    }

    /// What has become certain in a state where play is over.
    pub fn ending(&self, state: StateId) -> &'static str {
        let worth = match &self.stage.objective.goal.ending {
            Ending::Total(ends, forever) => {
                ends.payoff::<Interval>(state).map_or(endless_worth(*forever), |end| end.lower)
            }
            Ending::Parity(priorities) => f64::from(priorities[state as usize] % 2 == 0),
            _ => unreachable!("no other play is ever over"),
        };
        match (worth, self.is_probability) {
            (0.0, true) => "the path formula fails, whatever follows",
            (_, true) => "the path formula holds, whatever follows",
            (f64::INFINITY, _) => "the target can no longer be reached",
            _ => "nothing more is earned",
        }
    }

    /// By state, the chooser's row.
    pub fn best_rows(&self, budget: &Budget) -> Result<Vec<RowId>, Stop> {
        self.stage.objective.best_rows(self.chooser, &self.values, budget)
    }

    /// Play until it is over, through `rows` or else through all rows.
    pub fn arena(&self, rows: Option<&[RowId]>, budget: &Budget) -> Result<Arena<'_>, Stop> {
        let game = self.stage.objective.game();
        Arena::explore(game.matrix(), self.roots(), self.chooser, false, budget, |state, choices| {
            let taken =
                |row: &RowId| !self.over[state as usize] && rows.is_none_or(|rows| rows[state as usize] == *row);
            choices.group(game.rows(state).filter(taken));
        })
    }

    /// What the rest of a play is worth from each state that settles it, if every row of `arena` has its chance. Those are
    /// the states of bottom components; for a parity goal, the ones of least priority. A long-run mean counts as 0.
    pub fn fates(&self, arena: &Arena, budget: &Budget) -> Result<Vec<Option<f64>>, Stop> {
        let goal = &self.stage.objective.goal;
        let (mut fates, mut done) = (vec![None; arena.capacity()], StateSet::with_capacity(arena.capacity()));
        let successors = |state| arena.successors(state);
        strongly_connected(arena.capacity(), arena.roots(), successors, budget, |part| {
            let is_bottom = part.iter().flat_map(|&state| arena.successors(state)).all(|to| !done[to as usize]);
            done.extend(part.iter().map(|&state| state as usize));
            if !is_bottom {
                return Ok(());
            }
            let priority =
                |&state: &StateId| if let Ending::Parity(all) = &goal.ending { all[state as usize] } else { 0 };
            let least = part.iter().map(priority).min();
            let worth = match &goal.ending {
                Ending::Total(..) if earns(goal, part.iter().flat_map(|&s| arena.all_rows(s))) => f64::INFINITY,
                Ending::Total(ends, forever) => {
                    ends.payoff::<Interval>(part[0]).map_or(endless_worth(*forever), |end| end.lower)
                }
                Ending::Parity(_) if least.is_some_and(|least| least % 2 == 0) => 1.0,
                _ => 0.0,
            };
            part.iter()
                .filter(|state| Some(priority(state)) == least)
                .for_each(|&state| fates[state as usize] = Some(worth));
            Ok(())
        })?;
        Ok(fates)
    }
}
