//! Where a play without opponents may come to rest: the end components in which no sum changes any more.
//!
//! A strategy whose sums are all finite ends in one almost surely. Means and parity conditions are decided there, so a
//! weighted sum of scores is the value of a stopping problem (Etessami, Kwiatkowska, Vardi, Yannakakis 2008).

use super::TurnBasedGame;
use super::controller::{Branch, Controller};
use super::score::{Linear, MaxObjective};
use super::weighted::best_mean;
use crate::budget::Stop;
use crate::game::{Matrix, Rewards, RowId, Rows, StateId, StateSet, set_of};
use crate::number::{NumberId, Rational};
use crate::solve::{Arena, Effort, Ending, Ends, Forever, Goal, Side, end_components};

/// Each subset of them is a kind of rest.
const MAX_PARITY_CONDITIONS: usize = 10;

/// The end components in which taking all rows for ever meets some of the parity conditions.
struct Kind {
    met: Vec<usize>,
    rows: StateSet,
}

pub struct Rests<'a> {
    /// Only the rows after which play can still come to rest almost surely.
    pub contest: TurnBasedGame<'a>,
    /// The first meets no condition, and has the rows of all the others.
    kinds: Vec<Kind>,
    /// The game's rows, and then for each state one that stops.
    matrix: Matrix,
}

/// The stopping problem for one choice of weights.
pub struct Plan {
    pub goal: Goal,
    /// By state, the best kind of rest.
    kinds: Vec<usize>,
    /// By state, the row that gives the best mean.
    means: Option<Vec<RowId>>,
}

/// The rows of the maximal end components among `rows` whose least priority is even for each of `conditions`.
fn meeting(
    contest: &TurnBasedGame,
    states: &[StateId],
    mut rows: StateSet,
    conditions: &[&Vec<u32>],
) -> Result<StateSet, Stop> {
    loop {
        let (components, stays) =
            end_components(&contest.arena(states, Side::Max, |_, row| rows[row as usize])?, contest.budget)?;
        rows.clone_from(&stays);
        for (component, priorities) in components.iter().flat_map(|c| conditions.iter().map(move |p| (c, p))) {
            let least = component.iter().map(|&state| priorities[state as usize]).min().expect("a state");
            for &state in component.iter().filter(|&&state| least % 2 == 1 && priorities[state as usize] == least) {
                contest.rows(state).for_each(|row| rows.remove(row as usize));
            }
        }
        if rows == stays {
            return Ok(rows);
        }
    }
}

impl<'a> Rests<'a> {
    /// `None` if every strategy has an infinite cost. No score may be able to grow for ever.
    pub fn new(contest: &TurnBasedGame<'a>, scores: &[MaxObjective], forms: &[Linear]) -> Result<Option<Self>, Stop> {
        let (game, mut contest) = (contest.game, contest.friendly());
        let (_, quiet) = contest.end_components(|state, row| {
            let changes = |form: &Linear| form.rewards.values[row as usize] != NumberId::ZERO;
            scores.iter().zip(forms).all(|(score, form)| score.is_mean() || !changes(form) && !score.is_pending(state))
        })?;
        loop {
            contest.budget.check()?;
            let hopeful = contest.leading_to(|row| quiet[row as usize])?;
            let lost: Vec<StateId> = contest.states()?.into_iter().filter(|&state| !hopeful[state as usize]).collect();
            if lost.is_empty() {
                break;
            }
            let Some(rest) = contest.avoiding(lost)? else { return Ok(None) };
            contest = rest;
        }

        let condition = |(index, score): (usize, &MaxObjective)| {
            let Ending::Parity(priorities) = &score.goal.ending else { return None };
            Some((index, priorities.iter().map(|p| p + u32::from(score.side == Side::Min)).collect::<Vec<u32>>()))
        };
        let conditions: Vec<_> = scores.iter().enumerate().filter_map(condition).collect();
        if conditions.len() > MAX_PARITY_CONDITIONS {
            let limit = format!("more than {MAX_PARITY_CONDITIONS} path formulas are neither safe nor co-safe");
            return Err(Stop::Limit(limit));
        } else if !conditions.is_empty() && scores.iter().any(MaxObjective::is_mean) {
            let limit = "a long-run mean cannot be traded against a path formula that is neither safe nor co-safe";
            return Err(Stop::Limit(limit.into()));
        }
        let (states, mut kinds) = (contest.states()?, Vec::new());
        for subset in 0..1usize << conditions.len() {
            contest.budget.check()?;
            let chosen = conditions.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
            let (met, priorities): (Vec<usize>, Vec<_>) = chosen.map(|(_, (index, p))| (*index, p)).unzip();
            kinds.push(Kind { met, rows: meeting(&contest, &states, quiet.clone(), &priorities)? });
        }

        let mut rows = Rows::new(game.matrix().numbers.clone());
        for row in 0..game.matrix().row_count() as RowId {
            contest.budget.tick(row as usize)?;
            game.matrix().row(row).for_each(|(to, p)| rows.add(to, p));
            rows.close();
        }
        for _ in game.states() {
            rows.add(game.state_count() as StateId, NumberId::ONE);
            rows.close();
        }
        Ok(Some(Rests { contest, kinds, matrix: rows.into_matrix(game.state_count() + 1) }))
    }

    fn resting(&self, kind: usize, state: StateId) -> impl Iterator<Item = RowId> + Clone {
        self.contest.rows(state).filter(move |&row| self.kinds[kind].rows[row as usize])
    }

    /// The stopping problem's choices. Its last state is where play has stopped.
    pub fn arena(&self) -> Result<Arena<'_>, Stop> {
        let game = self.contest.game;
        Arena::explore(&self.matrix, &[self.contest.root], Side::Max, false, self.contest.budget, |state, choices| {
            if (state as usize) < game.state_count() {
                let moving = self.contest.rows(state).filter(|&row| game.matrix().successors(row) != [state]);
                let stop = self.resting(0, state).next().map(|_| game.matrix().row_count() as RowId + state);
                moving.chain(stop).for_each(|row| choices.group([row]));
            }
        })
    }

    /// `sums` and `means` are rewards that are already weighted.
    pub fn plan(
        &self,
        mut sums: Rewards,
        means: Option<Rewards>,
        weights: &[Rational],
        exact: bool,
    ) -> Result<Plan, Stop> {
        let contest = &self.contest;
        let rests_at = |kind, state| self.resting(kind, state).next().is_some();
        let means = means.map(|rewards| {
            let states: Vec<StateId> = contest.game.states().filter(|&state| rests_at(0, state)).collect();
            let arena = contest.arena(&states, Side::Max, |_, row| self.kinds[0].rows[row as usize])?;
            let best = |exact| best_mean(&arena, &rewards, exact, Effort::new(contest.budget));
            let found = best(exact)?;
            if found.0.iter().all(|gain| gain.upper().is_some()) { Ok(found) } else { best(true) }
        });
        let (gains, means) = means.transpose()?.unzip();
        let worth = |kind: &Kind| kind.met.iter().fold(Rational::ZERO, |sum, &index| sum + &weights[index]);
        let worths: Vec<Rational> = self.kinds.iter().map(worth).collect();
        let mut kinds = Vec::new();
        for state in contest.game.states() {
            contest.budget.tick(state as usize)?;
            let kind = (0..worths.len()).filter(|&kind| rests_at(kind, state)).max_by_key(|&kind| &worths[kind]);
            let earned = kind.map(|kind| match &gains {
                Some(gains) => gains[state as usize].upper().ok_or_else(|| Stop::Limit("a mean has no bound".into())),
                None => Ok(worths[kind].clone()),
            });
            sums.values.push(earned.transpose()?.map_or(NumberId::ZERO, |earned| sums.numbers.intern(earned)));
            kinds.push(kind.unwrap_or(0));
        }
        let zero = set_of(kinds.len() + 1, |state| state == kinds.len());
        Ok(Plan { goal: Goal::total(Ends { zero, ..Ends::default() }, Forever::Sum, Some(sums)), kinds, means })
    }

    /// Follows `policy` until it stops, and then rests. The memory is the kind of rest.
    pub fn controller(&self, plan: &Plan, policy: &[Option<RowId>]) -> Result<Controller, Stop> {
        let game = self.contest.game;
        Controller::explore(&self.contest, [None], |state, rest: &Option<usize>, _| {
            let moving =
                policy[state as usize].filter(|&row| rest.is_none() && (row as usize) < game.matrix().row_count());
            let kind = rest.unwrap_or(plan.kinds[state as usize]);
            let rows: Vec<RowId> = match (moving, &plan.means) {
                (Some(row), _) => return Ok(vec![Branch::keeping(game, Rational::ONE, row, None)]),
                (None, Some(means)) => vec![means[state as usize]],
                (None, None) => self.resting(kind, state).take(if kind == 0 { 1 } else { usize::MAX }).collect(),
            };
            let chance = Rational::ONE / Rational::from(rows.len());
            Ok(rows.into_iter().map(|row| Branch::keeping(game, chance.clone(), row, Some(kind))).collect())
        })
    }
}
