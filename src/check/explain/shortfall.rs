//! Why no lists meet a threshold. Each cause is proved by solving a game that leaves out the restrictions after it.

use std::collections::BTreeMap;

use super::PATIENCE;

use crate::budget::{Budget, Stop};
use crate::check::coalition::Team;
use crate::check::stage::Cast;
use crate::check::{Checker, Found};
use crate::game::{ActionDistribution, ActionId, Move, PlayerId, StateId};
use crate::number::Interval;
use crate::objective::{Objective, Order, Role};
use crate::search::{Aim, Problem, Seat, Sizes};
use crate::solve::{Arena, Bellman, Effort, Ending, Threshold, Values};

#[derive(Clone, Debug)]
pub struct Shortfall {
    pub cause: Cause,
    /// The value of unrestricted members.
    pub unrestricted: Option<Interval>,
    /// The best value within the bound.
    pub best: Option<Interval>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// Not even unrestricted members meet the threshold.
    Game,
    /// None without coins do, whatever they see and remember.
    Coins,
    /// No lists of this kind do over these atoms, whatever their size.
    Atoms,
    /// These larger lists do.
    Size(Vec<Found>),
    Unproved,
}

/// Lets each class of states have any one action, which is all that a list without recall or coins can do.
struct Tables<'a> {
    objective: &'a Objective<'a>,
    team: &'a Team,
    threshold: &'a Threshold,
    budget: Budget,
    /// By searched member and class.
    actions: Vec<Vec<Option<ActionDistribution>>>,
}

impl<'a> Tables<'a> {
    fn class(&self, member: usize, state: StateId) -> usize {
        self.team.searched[member].1.classes.class_of[self.objective.origin(state) as usize].index()
    }

    fn arena(&self) -> Result<Arena<'a>, Stop> {
        let role = |state, player| match self.team.searched.iter().position(|(member, _)| member.player == player) {
            Some(member) => self.actions[member][self.class(member, state)].as_ref().map_or(Role::Free, Role::Follows),
            None => Role::Opponent,
        };
        self.objective.arena(&self.objective.roots, self.threshold.side, Order::CoalitionFirst, &self.budget, role)
    }

    /// The open class whose states disagree most about the best action, with its actions from the best to the worst.
    fn most_contested(&self, arena: &Arena, values: &[Interval]) -> Option<((usize, usize), Vec<ActionId>)> {
        let (bellman, sign) = (Bellman::new(arena, self.objective.goal.rewards.as_ref()), self.threshold.side.sign());
        let score = |value: Interval| (sign * value.middle()).clamp(-1e100, 1e100);
        let mut regrets = indexmap::IndexMap::<(usize, usize), BTreeMap<ActionId, f64>>::new();
        for (step, &state) in arena.states().iter().filter(|&&state| arena.groups(state).len() > 1).enumerate() {
            self.budget.tick(step).ok()?;
            for (member, (own, _)) in self.team.searched.iter().enumerate() {
                let mut least = BTreeMap::new();
                for rows in arena.groups(state).map(|group| arena.rows(group)) {
                    let Move::Named(action) = self.objective.game().moves(rows.at(0))[own.player] else { continue };
                    let sure = rows.map(|row| score(bellman.row(row, values))).fold(f64::MAX, f64::min);
                    let regret = least.entry(action).or_insert(f64::MAX);
                    *regret = (score(values[state as usize]) - sure).min(*regret);
                }
                let class = self.class(member, state);
                for (action, regret) in least.into_iter().filter(|_| self.actions[member][class].is_none()) {
                    *regrets.entry((member, class)).or_default().entry(action).or_default() += regret;
                }
            }
        }
        let conflict = |sums: &BTreeMap<ActionId, f64>| sums.values().copied().fold(f64::MAX, f64::min);
        let (place, sums) = regrets.into_iter().rev().max_by(|a, b| conflict(&a.1).total_cmp(&conflict(&b.1)))?;
        let mut actions: Vec<ActionId> = sums.keys().copied().collect();
        actions.sort_by(|a, b| sums[a].total_cmp(&sums[b]));
        Some((place, actions))
    }

    /// Whether every way to fill the tables in is proved to fail. A gap is no better than the best action.
    fn all_fail(&mut self) -> Result<bool, Stop> {
        self.budget.check()?;
        let contested = {
            let (arena, objective) = (self.arena()?, self.objective);
            let mut values = Values::new(&arena, &objective.goal, Effort::new(&self.budget))?;
            if values.meets(objective.roots[0], self.threshold)? == Some(false) {
                return Ok(true);
            }
            self.most_contested(&arena, &values.bounds)
        };
        let Some(((member, class), actions)) = contested else { return Ok(false) };
        for action in actions {
            self.actions[member][class] = Some(ActionDistribution::Action(action));
            if !self.all_fail()? {
                return Ok(false);
            }
        }
        self.actions[member][class] = None;
        Ok(true)
    }
}

/// A size at which a list without recall can do all that any can: a rule for each class, whose condition has one negated
/// atom against each other class, and a last rule.
fn ample(seat: &Seat) -> usize {
    let classes = seat.choosing.count_ones(..);
    classes * (3 * classes.saturating_sub(1)).max(1) + 1
}

impl Checker<'_> {
    /// Leaves the best lists within the bound in `cast`. `None` if the coalition had no choice to make.
    pub(super) fn shortfall(
        &self,
        base: &Objective,
        cast: &mut Cast,
        threshold: &Threshold,
    ) -> Result<Option<Shortfall>, Stop> {
        let team = &cast.team;
        let applied = self.follow(base, &team.followers().collect::<Vec<_>>())?;
        let objective = applied.as_ref().map_or(base, |applied| &applied.objective);
        let members: Vec<PlayerId> =
            team.searched.iter().map(|(member, _)| member.player).chain(team.unrestricted.iter().copied()).collect();
        if members.is_empty() {
            return Ok(None);
        }
        let (met, unrestricted) = self.unrestricted_verdict(objective, &members, threshold).unwrap_or_default();
        if team.searched.is_empty() {
            return Ok(Some(Shortfall { cause: Cause::Game, unrestricted, best: None }));
        }
        let (seats, sizes, budget) =
            (team.seats(&[objective], &self.budget)?, team.sizes(), self.budget.within(Some(PATIENCE)));
        let problem =
            Problem { objective, root: objective.roots[0], side: threshold.side, seats: &seats, budget: &budget };
        let aim = Aim::Best { precision: self.settings.precision, exact: false };
        let outcome = sizes.range(&seats).map(|_| problem.search(sizes, &aim));
        let cause =
            if met == Some(false) { Cause::Game } else { self.cause(problem, team, threshold, met == Some(true)) };
        let best = outcome.as_ref().map(|outcome| outcome.optimum.bounds);
        cast.lists = outcome.and_then(|outcome| outcome.best).map_or(Vec::new(), |witness| witness.lists);
        Ok(Some(Shortfall { cause, unrestricted, best }))
    }

    fn unrestricted_verdict(
        &self,
        objective: &Objective,
        members: &[PlayerId],
        threshold: &Threshold,
    ) -> Result<(Option<bool>, Option<Interval>), Stop> {
        let (roots, budget) = (&objective.roots, self.budget.within(Some(PATIENCE)));
        let mut arena = objective.contest(roots, members, threshold.side, &budget)?;
        // Where the concurrent game cannot be solved, members who see the opponents' move do at least as well.
        let is_bound = arena.simultaneous && !matches!(objective.goal.ending, Ending::Payoff(_) | Ending::Total(..));
        if is_bound {
            let role = |_, player| if members.contains(&player) { Role::Free } else { Role::Opponent };
            arena = objective.arena(roots, threshold.side, Order::OpponentsFirst, &budget, role)?;
        }
        let mut values = Values::new(&arena, &objective.goal, Effort { sweeps: 2000, ..Effort::new(&budget) })?;
        let met = values.verdicts(roots, threshold).0[0].filter(|&met| !met || !is_bound);
        Ok((
            met,
            Some(values.at(roots[0]).bounds).filter(|bounds| !is_bound && bounds.is_within(self.settings.precision)),
        ))
    }

    /// `is_winnable`: unrestricted members are proved to meet the threshold.
    fn cause(&self, problem: Problem, team: &Team, threshold: &Threshold, is_winnable: bool) -> Cause {
        let (objective, seats) = (problem.objective, problem.seats);
        let given = seats.iter().flat_map(|seat| seat.member.head.iter().chain(&seat.member.tail));
        let (recall, coins) =
            (seats[0].kind.recall, seats[0].kind.randomised || given.clone().any(|rule| rule.is_randomised()));
        let blank = team.searched.iter().map(|(_, sight)| vec![None; sight.classes.count]).collect();
        let mut tables =
            Tables { objective, team, threshold, budget: self.budget.within(Some(PATIENCE)), actions: blank };
        if !coins {
            let effort = Effort::new(&tables.budget);
            let met = tables
                .arena()
                .and_then(|arena| Values::new(&arena, &objective.goal, effort)?.meets(problem.root, threshold));
            if met == Ok(Some(false)) {
                return if is_winnable { Cause::Coins } else { Cause::Unproved };
            } else if !recall && tables.all_fail() == Ok(true) {
                return Cause::Atoms;
            }
        }
        let (sizes, aim, budget) = (team.sizes(), Aim::Meet(threshold.clone()), self.budget.within(Some(PATIENCE)));
        for more in [1, 2, 4, 8, 16] {
            let larger =
                Sizes { each: sizes.each.saturating_add(more), total: sizes.total.saturating_add(more * seats.len()) };
            if larger.range(seats).is_none() {
                continue;
            }
            let outcome = Problem { budget: &budget, ..problem }.search(larger, &aim);
            if let Some(witness) = outcome.best.filter(|_| outcome.satisfied) {
                return Cause::Size(self.spelled_all(team, &witness.lists));
            }
            let is_ample = seats.iter().all(|seat| ample(seat) <= larger.each)
                && seats.iter().map(ample).sum::<usize>() <= larger.total;
            // A sketch's own rules may be what fails.
            if outcome.stop.is_none() && is_ample && is_winnable && !recall && given.clone().next().is_none() {
                return Cause::Atoms;
            }
        }
        Cause::Unproved
    }
}
