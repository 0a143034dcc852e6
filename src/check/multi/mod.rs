//! Queries with several objectives: from goals and a claim to criteria on one game, and back to an answer.

mod compose;
mod contract;
mod goals;
mod natural;
mod plan;
mod set;
#[cfg(test)]
mod tests;

pub use compose::{Composition, Part};
pub use plan::{Plan, PlanMove};
pub use set::{Axis, ParetoPoint, ParetoSet};

use self::goals::{Reading, label};
use super::coalition::Team;
use super::{Checked, Checker, Number};
use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::Failure;
use crate::game::StateId;
use crate::multi::{self, Contest, Criterion, Joint, Worth, bounding};
use crate::number::Interval;
use crate::program::{self, Aim, Multi, Question, Value};
use crate::solve::{Ending, Side};
use crate::strategy::Follower;

/// One query in one state.
struct Case<'q> {
    multi: &'q Multi,
    team: &'q Team,
    reading: &'q Reading,
    /// Before and after the declared members are fixed.
    base: &'q Joint,
    joint: &'q Joint,
    /// Whether the user is shown its details.
    reported: bool,
    span: Span,
}

enum Outcome {
    Truth(bool),
    Number(Number),
    Set(ParetoSet),
}

impl From<Worth> for Number {
    fn from(worth: Worth) -> Self {
        match worth.exact {
            Some(exact) => Number::Known(Value::Real(exact)),
            None if worth.bounds.is_point() => Number::Known(Value::from_float(worth.bounds.lower)),
            None => Number::Within(worth.bounds),
        }
    }
}

/// The goals that ask for a value.
fn questions(multi: &Multi) -> Vec<usize> {
    (0..multi.goals.len()).filter(|&index| !matches!(multi.goals[index].question, Question::Threshold(..))).collect()
}

impl Checker<'_> {
    pub(super) fn several_verdicts(
        &mut self,
        multi: &Multi,
        span: Span,
        states: &[StateId],
    ) -> Checked<Vec<Option<bool>>> {
        let outcomes = self.several(multi, &Reading::of(multi, Vec::new())?, span, states, false)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(|outcome| matches!(outcome, Outcome::Truth(true)))).collect())
    }

    pub(super) fn several_values(&mut self, multi: &Multi, span: Span, states: &[StateId]) -> Checked<Vec<Number>> {
        let free = questions(multi);
        if free.len() > 1 {
            return Err(Diagnostic::error("a Pareto set cannot be an operand")
                .at(span)
                .label("this has more than one `=?`")
                .into());
        }
        let outcomes = self.several(multi, &Reading::of(multi, free)?, span, states, false)?;
        let number =
            |outcome| if let Some(Outcome::Number(number)) = outcome { number } else { Number::Within(Interval::ANY) };
        Ok(outcomes.into_iter().map(number).collect())
    }

    /// The Pareto set, if the query or `--pareto` asks for one.
    pub(super) fn several_set(&mut self, multi: &Multi, span: Span) -> Checked<Option<ParetoSet>> {
        let free = if self.settings.pareto { goals::guarantees(multi) } else { questions(multi) };
        if self.settings.pareto && free.is_empty() {
            let error = Diagnostic::error("this query has no objective for `--pareto` to trace").at(span);
            return Err(error.note("the assumptions of `=>` keep their bounds").into());
        }
        (self.settings.pareto || free.len() > 1).then(|| self.set_of(multi, free, span)).transpose()
    }

    fn set_of(&mut self, multi: &Multi, free: Vec<usize>, span: Span) -> Checked<ParetoSet> {
        let initial = self.space.game.initial();
        if initial.len() > 1 {
            return Err(Diagnostic::error("a Pareto set needs a model with one initial state").at(span).into());
        }
        let reading = Reading::of(multi, free)?;
        Ok(match self.several(multi, &reading, span, initial, true)?.remove(0) {
            Some(Outcome::Set(set)) => set,
            _ => self.empty_set(multi, &reading),
        })
    }

    fn empty_set(&self, multi: &Multi, reading: &Reading) -> ParetoSet {
        let axis = |&index: &usize| Axis {
            label: label(self.model, &multi.goals[index], ""),
            larger: reading.sides[index] == Side::Max,
        };
        ParetoSet { axes: reading.free.iter().map(axis).collect(), points: Vec::new(), convex: false, gap: None }
    }

    fn several(
        &mut self,
        multi: &Multi,
        reading: &Reading,
        span: Span,
        states: &[StateId],
        as_set: bool,
    ) -> Checked<Vec<Option<Outcome>>> {
        self.filed(multi, span, states, |checker| checker.outcomes(multi, reading, span, states, as_set))
    }

    fn outcomes(
        &mut self,
        multi: &Multi,
        reading: &Reading,
        span: Span,
        states: &[StateId],
        as_set: bool,
    ) -> Checked<Vec<Option<Outcome>>> {
        let reported = !self.nested;
        let team = match &multi.coalition {
            Some(coalition) => self.team(coalition)?,
            // A bare threshold speaks of all strategies, and `multi(…)` of one.
            None if multi.goals[0].span == span && reading.free.is_empty() => Team::default(),
            None => self.everybody(),
        };
        let claim = |goal: &program::Goal| {
            if let Aim::Single(measure) = &goal.aim { self.claim(measure).map(Some) } else { Ok(None) }
        };
        let claims = multi.goals.iter().map(claim).collect::<Checked<Vec<_>>>()?;
        let (mut outcomes, mut serves) = (Vec::new(), vec![None; states.len()]);
        let names_start = reported && self.has_other_starts(states);
        for (index, &state) in states.iter().enumerate() {
            let mut solve = |checker: &mut Self| -> Result<Outcome, Failure> {
                checker.budget.check()?;
                let aim = |((goal, claim), &side): ((_, &Option<_>), _)| checker.aim(goal, claim.as_ref(), side, state);
                let aims =
                    multi.goals.iter().zip(&claims).zip(&reading.sides).map(aim).collect::<Result<Vec<_>, _>>()?;
                let base = Joint::new(&checker.space.game, state, &aims, &checker.budget)?;
                let followers: Vec<Follower> = team.followers().collect();
                let followed =
                    (!followers.is_empty()).then(|| base.following(&followers, &checker.budget)).transpose()?;
                let (joint, reported) = (followed.as_ref().unwrap_or(&base), reported && index == 0);
                let case = Case { multi, team: &team, reading, base: &base, joint, reported, span };
                if team.searched.is_empty() {
                    return checker.unrestricted_case(&case, as_set);
                }
                let outcome = checker.natural_case(&case, as_set)?;
                if names_start && !checker.lists.is_empty() {
                    serves[index] = checker.serves_case(&case, &outcome).ok().flatten();
                }
                Ok(outcome)
            };
            let outcome = solve(self);
            outcomes.push(self.absorb(outcome)?);
        }
        if names_start && (!self.lists.is_empty() || self.details.plan.is_some()) {
            serves[0] = outcomes[0].as_ref().map(|_| true);
            self.details.start = Some(self.start(states, &serves));
        }
        Ok(outcomes)
    }

    fn aim(
        &self,
        goal: &program::Goal,
        claim: Option<&super::measure::Claim>,
        side: Side,
        root: StateId,
    ) -> Result<multi::Aim<'_>, Failure> {
        let (numerator, denominator) = match (&goal.aim, claim) {
            (&Aim::Ratio { numerator, denominator }, _) => (numerator, Some(denominator)),
            (&Aim::AlmostSure { numerator, denominator }, _) => (numerator, denominator),
            (Aim::Single(measure), claim) => {
                let claim = claim.expect("a measure has a claim");
                let [atoms] = &claim.readings()[..] else {
                    return Err(Stop::Limit("an inner formula is undecided".into()).into());
                };
                let mut objective = self.objective(measure, claim, atoms, &[root])?;
                if matches!(objective.goal.ending, Ending::IfReached(_)) {
                    let error = Diagnostic::error("`F0` is unsupported among several objectives").at(goal.span);
                    return Err(error.help("`F` and `Fc` are supported").into());
                }
                self.admit_negative_rewards(&mut objective, goal.span)?;
                return Ok(multi::Aim { objective, side, per: None, surely: false });
            }
        };
        let per = denominator.map(|structure| self.space.step_rewards(structure, &self.budget)).transpose()?;
        if per.as_ref().is_some_and(|per| per.any_negative()) {
            return Err(Diagnostic::error("the denominator of a ratio cannot have negative rewards")
                .at(goal.span)
                .into());
        }
        let rewards = Some(self.space.step_rewards(numerator, &self.budget)?);
        let mean = crate::solve::Goal { phases: Vec::new(), ending: Ending::LongRun, rewards };
        let surely = self.pathwise || matches!(goal.aim, Aim::AlmostSure { .. });
        Ok(multi::Aim {
            objective: crate::objective::Objective::new(&self.space.game, mean, &[root]),
            side,
            per,
            surely,
        })
    }

    /// The relative precision to aim at, or 0 for exact values.
    fn fineness(&self) -> f64 {
        if self.settings.exact { 0.0 } else { self.settings.precision }
    }

    /// No member is searched for.
    fn unrestricted_case(&mut self, case: &Case, as_set: bool) -> Result<Outcome, Failure> {
        let (Joint { board, criteria }, budget) = (case.joint, self.budget.clone());
        let Some(contest) = Contest::between(board, &case.team.unrestricted, &budget)? else {
            let error = Diagnostic::error(
                "several objectives are unsupported for unrestricted strategies in a concurrent game",
            );
            return Err(error.at(case.span).help("search for natural strategies, with `{size<=k}` after `>>`").into());
        };
        if case.reported && !case.team.declared.is_empty() {
            self.describe_lists(case, &[], case.team.unrestricted.is_empty())?;
        }
        let free: Vec<&Criterion> = case.reading.free.iter().map(|&index| &criteria[index]).collect();
        let claim = bounding(criteria, &if as_set { case.reading.with_free() } else { case.reading.constraints() });
        let (outcome, witness, stop) = match free[..] {
            _ if as_set => {
                let found = multi::pareto(&contest, &claim, &free, self.fineness())?;
                let is_exact = self.settings.exact && found.gap == 0.0;
                let number = |x| match Interval::around(&x) {
                    near if !is_exact && near.is_within(1e-12) => Number::Within(near),
                    _ => Number::Known(Value::Real(x)),
                };
                let point = |vertex: multi::Vertex| ParetoPoint {
                    at: vertex.at.into_iter().map(number).collect(),
                    strategies: Vec::new(),
                    plan: vertex.witness.and_then(|witness| self.plan(case, &contest, &witness)),
                };
                let (points, gap) =
                    (found.vertices.into_iter().map(point).collect(), Some(found.gap).filter(|gap| gap.is_finite()));
                let set = ParetoSet { points, convex: found.convex, gap, ..self.empty_set(case.multi, case.reading) };
                (Outcome::Set(set), None, found.stop)
            }
            [] => match multi::decide(&contest, &claim)? {
                multi::Verdict::Met(witness) => (Outcome::Truth(true), witness, None),
                multi::Verdict::Missed(_) => (Outcome::Truth(false), None, None),
            },
            [criterion, ..] => match multi::optimum(&contest, criterion, &claim, self.fineness() / 4.0)? {
                Some(found) => (Outcome::Number(found.value.into()), found.witness, found.stop),
                None => (self.infeasible(case), None, None),
            },
        };
        self.stop = self.stop.take().or(stop);
        if case.reported {
            self.details.plan = witness.and_then(|witness| self.plan(case, &contest, &witness));
        }
        Ok(outcome)
    }

    fn infeasible(&mut self, case: &Case) -> Outcome {
        if case.reported {
            self.details.reading = Some("no strategy meets the bounds".into());
        }
        Outcome::Number(Number::Nothing)
    }
}
