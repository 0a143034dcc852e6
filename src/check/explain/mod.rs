//! Why an answer is what it is. This runs after the verdict is in, so it cannot change it.

mod plays;
mod shortfall;
mod words;

use std::time::Duration;

pub use self::plays::{Likeliest, Reply, Usage};
pub use self::shortfall::{Cause, Shortfall};
use self::words::Vocabulary;
use super::query::aim;
use super::stage::Cast;
use super::{Checker, Found};
use crate::budget::Stop;
use crate::diagnostic::Span;
use crate::explore::Failure;
use crate::number::{Interval, Scalar};
use crate::objective::Objective;
use crate::program::{Formula, FormulaKind, Query};
use crate::solve::{self, Effort, Side};
use crate::strategy::{Follower, apply};

/// For each search that only an explanation needs.
const PATIENCE: Duration = Duration::from_secs(5);

/// The operator that the user is told about.
pub(super) struct Subject {
    pub query: Query,
    pub span: Span,
    /// In the first initial state, if it has a threshold.
    pub verdict: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Why a threshold cannot be met.
    pub shortfall: Option<Shortfall>,
    /// Declared and found; after a shortfall, the best within the bound.
    pub strategies: Vec<Explained>,
    /// What they guarantee.
    pub value: Option<Interval>,
    pub reply: Option<Reply>,
    pub play: Option<Likeliest>,
    /// What is missing, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Explained {
    pub strategy: Found,
    pub rules: Vec<RuleFacts>,
}

#[derive(Clone, Debug)]
pub struct RuleFacts {
    pub sentence: String,
    /// Against the best reply.
    pub usage: Option<Usage>,
    /// What the lists guarantee without this rule, and how much worse that is.
    pub without: Option<(Interval, f64)>,
}

/// Negative where `other` is better for `side`.
fn loss(side: Side, value: Interval, other: Interval) -> f64 {
    match value.compare(&other) {
        Some(order) if order.is_ne() && (value.upper + other.upper).is_finite() => {
            side.sign() * value.minus(&other).shortest_decimal()
        }
        Some(order) if order.is_ne() => side.sign() * (value.upper - other.upper),
        _ => 0.0,
    }
}

impl Checker<'_> {
    pub(super) fn explanation(&mut self, formula: &Formula) -> Explanation {
        let mut explanation = Explanation::default();
        self.budget = self.overtime.clone();
        let Some(subject) = self.subject.take() else {
            let note = || "only a `P`, `R` or `S` operator with one objective is explained".into();
            explanation.notes.extend(self.details.trace.is_none().then(note));
            return explanation;
        };
        if !matches!(formula.kind, FormulaKind::Query(_)) {
            explanation.notes.push("this explains the property's first operator, by itself".into());
        }
        if let [first, _, ..] = self.space.game.initial()[..] {
            explanation.notes.push(format!("this explains the first initial state, {}", self.space.describe(first)));
        }
        match self.explain(&subject, &mut explanation) {
            Ok(()) => {}
            Err(Failure::Stopped(stop)) => explanation.notes.push(format!("not all is explained: {stop}")),
            Err(Failure::Error(error)) => explanation.notes.push(format!("not all is explained: {}", error.message)),
        }
        explanation
    }

    fn explain(&mut self, subject: &Subject, explanation: &mut Explanation) -> Result<(), Failure> {
        let (query, (side, threshold)) = (&subject.query, aim(&subject.query));
        let mut cast = Cast { lists: std::mem::take(&mut self.lists), team: self.team_of(query)?, caveat: None };
        let base = self.base(query, subject.span, &self.space.game.initial()[..1])?;
        if let Some(threshold) = threshold.filter(|_| subject.verdict == Some(false)) {
            explanation.shortfall = self.shortfall(&base, &mut cast, &threshold)?;
        }
        if cast.lists.len() < cast.team.searched.len() {
            explanation.notes.push("there is no strategy to explain".into());
            return Ok(());
        }
        self.explain_rules(&base, &cast, side, explanation)?;
        let Some(chooser) = cast.chooser(query, self.space.game.player_count()) else {
            explanation.notes.push("unrestricted members follow no rules, so no reply or play is shown".into());
            return Ok(());
        };
        let course = self.course_of(&query.measure, &base, &cast, chooser)?;
        let rows = course.best_rows(&self.budget)?;
        let chain = course.arena(Some(&rows), &self.budget)?;
        explanation.value = Some(course.value());
        explanation.reply = course.reply(&chain, side, &self.budget)?;
        explanation.play = Some(course.likeliest(&chain, side, &self.budget)?);
        for (part, explained) in explanation.strategies.iter_mut().enumerate() {
            for (rule, facts) in explained.rules.iter_mut().enumerate() {
                facts.usage = Some(course.usage(&chain, part, rule, &self.budget)?);
            }
        }
        Ok(())
    }

    fn explain_rules(
        &self,
        base: &Objective,
        cast: &Cast,
        side: Side,
        explanation: &mut Explanation,
    ) -> Result<(), Stop> {
        let named = cast.followers();
        for ((follower, atoms), part) in named.iter().zip(self.parts(cast)) {
            let words = Vocabulary { atoms, actions: &self.model.actions, classes: follower.classes };
            let facts =
                |(index, rule)| RuleFacts { sentence: words.sentence(rule, index == 0), usage: None, without: None };
            let rules = follower.strategy.rules.iter().enumerate().map(facts).collect();
            explanation.strategies.push(Explained { strategy: part.spelled, rules });
        }
        let followers: Vec<Follower> = named.iter().map(|(follower, _)| *follower).collect();
        if followers.is_empty() {
            return Ok(());
        }
        let guarantee = |followers: &[Follower]| -> Result<Interval, Stop> {
            let objective = apply(base, &base.roots, followers, &self.budget)?.objective;
            let arena = objective.contest(&objective.roots, &cast.team.unrestricted, side, &self.budget)?;
            Ok(solve::bounds(&arena, &objective.goal, Effort::new(&self.budget))?[objective.roots[0] as usize])
        };
        let value = *explanation.value.insert(guarantee(&followers)?);
        for (member, explained) in explanation.strategies.iter_mut().enumerate() {
            for (index, facts) in explained.rules.iter_mut().enumerate() {
                let (mut shorter, mut others) = (followers[member].strategy.clone(), followers.clone());
                shorter.rules.remove(index);
                others[member].strategy = &shorter;
                let without = guarantee(&others)?;
                facts.without = Some((without, loss(side, value, without)));
            }
        }
        Ok(())
    }
}
