//! `P`, `R` and `S` operators. Declared members are fixed first; the rest is solved as a game, or searched.

use super::coalition::Team;
use super::explain::Subject;
use super::{Checked, Checker, Given, Number};
use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::Failure;
use crate::game::StateId;
use crate::number::Interval;
use crate::objective::Objective;
use crate::program::{Measure, ModelKind, Query, Question, RewardObjective};
use crate::solve::{Effort, Ending, Side, Threshold, Value, Values};
use crate::strategy::Follower;

/// One reading of a query, asked about the roots of `objective`.
pub struct Task<'a> {
    pub team: &'a Team,
    pub side: Side,
    pub threshold: Option<&'a Threshold>,
    /// Before and after the declared members are fixed.
    pub base: &'a Objective<'a>,
    pub objective: &'a Objective<'a>,
    /// Whether the user is shown the details of the first root.
    pub reported: bool,
    pub span: Span,
}

/// By root, as far as they are known: values, or else verdicts.
pub struct Results {
    pub numbers: Vec<Number>,
    pub verdicts: Vec<Option<bool>>,
}

impl Checker<'_> {
    pub(super) fn query_values(&mut self, query: &Query, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        Ok(self.query(query, span, states)?.numbers)
    }

    pub(super) fn query_verdicts(
        &mut self,
        query: &Query,
        span: Span,
        states: &[StateId],
    ) -> Checked<Vec<Option<bool>>> {
        Ok(self.query(query, span, states)?.verdicts)
    }

    pub(super) fn team_of(&mut self, query: &Query) -> Checked<Team> {
        Ok(match (&query.coalition, &query.question) {
            (Some(coalition), _) => self.team(coalition)?,
            // As in PRISM, a bare threshold speaks of all strategies and a bare optimum of the best.
            (None, Question::Threshold(..)) => Team::default(),
            (None, _) => Team { unrestricted: (0..self.space.game.players).collect(), ..Team::default() },
        })
    }

    pub(super) fn query(&mut self, query: &Query, span: Span, states: &[StateId]) -> Checked<Results> {
        let reported = self.reports_on(span, states);
        let ((side, threshold), team) = (aim(query), self.team_of(query)?);
        if reported
            && threshold.is_none()
            && !team.declared.is_empty()
            && team.searched.len() + team.unrestricted.len() == 0
        {
            let (extreme, what) = (if side == Side::Max { "least" } else { "greatest" }, noun(&query.measure));
            self.details.reading = Some(format!("the {extreme} {what} that the opponents can bring about"));
        }
        if reported {
            let members = query.coalition.iter().flat_map(|coalition| &coalition.members);
            self.details.declared = members.filter_map(|member| member.strategy.as_deref()).map(Given::of).collect();
        }
        let is_reward = matches!(query.measure, Measure::Reward { .. });
        let blank = || Results {
            numbers: vec![
                Number::Within(if is_reward { Interval::ANY } else { Interval::UNIT });
                if threshold.is_none() { states.len() } else { 0 }
            ],
            verdicts: vec![None; if threshold.is_some() { states.len() } else { 0 }],
        };
        let claim = self.claim(&query.measure)?;
        let (readings, mut all) = (claim.readings(), Vec::new());
        for atoms in &readings {
            let mut results = blank();
            let mut solve = |checker: &mut Self| -> Result<(), Failure> {
                let mut base = checker.objective(&query.measure, &claim, atoms, states)?;
                checker.admit_negative_rewards(&mut base, span)?;
                checker.admit_strategies(query, &team, &base)?;
                if readings.len() > 1 && !is_monotone(&query.measure, &base) {
                    return Ok(());
                }
                let followers: Vec<Follower> = team.followers().collect();
                let applied = checker.follow(&base, &followers)?;
                if let Some(applied) = applied.as_ref().filter(|_| reported && team.searched.is_empty()) {
                    checker.details.gaps = checker.gaps(applied, &followers);
                }
                let objective = applied.as_ref().map_or(&base, |applied| &applied.objective);
                // Of two readings, witnesses come from the one that is harder for the coalition.
                let harder =
                    (all.len() == 1) == ((side == Side::Max) == matches!(query.measure, Measure::Reward { .. }));
                let reported = reported && (readings.len() == 1 || harder);
                let task =
                    Task { team: &team, side, threshold: threshold.as_ref(), base: &base, objective, reported, span };
                if team.searched.is_empty() {
                    checker.contest(&task, &mut results)
                } else {
                    checker.search(&task, &mut results)
                }
            };
            let outcome = solve(self);
            self.absorb(outcome)?;
            all.push(results);
        }
        let mut results = all.remove(0);
        if let Some(other) = all.pop() {
            self.details.bounds.take_if(|_| reported);
            for (number, other) in results.numbers.iter_mut().zip(other.numbers).filter(|(own, other)| *own != other) {
                *number = Number::Within(number.bounds().hull(other.bounds()));
            }
            results
                .verdicts
                .iter_mut()
                .zip(other.verdicts)
                .for_each(|(verdict, other)| *verdict = verdict.filter(|_| *verdict == other));
        }
        if reported && self.settings.explain {
            self.subject =
                Some(Subject { query: query.clone(), span, verdict: results.verdicts.first().copied().flatten() });
        }
        Ok(results)
    }

    fn admit_strategies(&self, query: &Query, team: &Team, objective: &Objective) -> Checked<()> {
        let Some(coalition) = &query.coalition else { return Ok(()) };
        let concurrent = self.model.kind == ModelKind::Csg && !team.unrestricted.is_empty();
        let thrown =
            team.declared.iter().flat_map(|(declared, _)| &declared.strategy.rules).any(|rule| rule.play.len() > 1);
        let what = match objective.goal.ending {
            Ending::LongRun if concurrent => "a long-run average",
            Ending::Parity(_) if concurrent => "LTL beyond safe and co-safe formulas",
            Ending::IfReached(_) if concurrent => "`F0`",
            Ending::IfReached(_)
                if thrown && team.bounds.is_some_and(|bounds| bounds.recall) && !team.searched.is_empty() =>
            {
                let message = "`F0` is unsupported for a search with recall beside a declared randomised strategy";
                return Err(Diagnostic::error(message).at(coalition.span).into());
            }
            _ => return Ok(()),
        };
        let error =
            Diagnostic::error(format!("{what} is unsupported for unrestricted strategies in a concurrent game"));
        Err(error.at(coalition.span).help("search for natural strategies, with `{size<=k}` after `>>`").into())
    }

    /// No member is searched for.
    fn contest(&mut self, task: &Task, results: &mut Results) -> Result<(), Failure> {
        let (objective, roots) = (task.objective, &task.objective.roots);
        let arena = objective.contest(roots, &task.team.unrestricted, task.side, &self.budget)?;
        let mut values = Values::new(&arena, &objective.goal, Effort::new(&self.budget))?;
        let stop: Option<Stop> = if let Some(threshold) = task.threshold {
            let stop;
            (results.verdicts, stop) = values.verdicts(roots, threshold);
            self.details.bounds = task.reported.then(|| values.at(roots[0]).bounds).or(self.details.bounds);
            stop
        } else {
            let (precision, exact) = (self.settings.precision / 4.0, self.settings.exact);
            let stop = values
                .refine(roots, |value| value.exact.is_some() || !exact && value.bounds.is_within(precision))
                .err();
            // A float is costly to hold as a rational, and nested operators ask about every state.
            let number =
                |value: Value| if exact || roots.len() < 1000 { value.into() } else { Number::Within(value.bounds) };
            results.numbers = roots.iter().map(|&root| number(values.at(root))).collect();
            stop
        };
        stop.map_or(Ok(()), |stop| Err(stop.into()))
    }
}

/// The coalition's side, and what it has to meet.
pub fn aim(query: &Query) -> (Side, Option<Threshold>) {
    match &query.question {
        Question::Threshold(comparison, bar) => (comparison.side(), Some(Threshold::new(*comparison, bar.clone()))),
        Question::Min => (Side::Min, None),
        Question::Max | Question::Value => (Side::Max, None),
    }
}

pub fn noun(measure: &Measure) -> &'static str {
    match measure {
        Measure::Probability(_) => "probability",
        Measure::SteadyState(_) => "long-run share",
        Measure::Reward { .. } => "expected reward",
    }
}

/// Whether the value moves one way as its state formulas hold in more states.
fn is_monotone(measure: &Measure, objective: &Objective) -> bool {
    let signed = objective.goal.rewards.as_ref().is_some_and(|rewards| rewards.any_negative());
    !signed && !matches!(measure, Measure::Reward { objective: RewardObjective::IfReached(_), .. })
}
