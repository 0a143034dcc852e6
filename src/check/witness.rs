//! Found lists: evaluated again as declared ones, by code that shares none of the search's shortcuts, and spelled out.

use std::time::Duration;

use super::query::Task;
use super::{Checker, Found, Gap};
use crate::automata::Regex;
use crate::budget::{Budget, Stop};
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::Failure;
use crate::game::PlayerId;
use crate::number::{Interval, Scalar};
use crate::program::Model;
use crate::search::Witness;
use crate::solve::{Effort, Threshold, Values};
use crate::strategy::{Condition, Follower, Guard, Play, Strategy, apply};

/// After a timeout or an interruption, the best lists so far get this long to be confirmed.
const GRACE: Duration = Duration::from_secs(10);

pub struct Confirmed {
    pub strategies: Vec<Found>,
    pub value: Interval,
    pub gaps: Vec<Gap>,
}

fn condition(written: &Condition, names: &[String]) -> String {
    let operand = |operand: &Condition| match (written, operand) {
        (Condition::Not(_) | Condition::And(_), Condition::Or(_))
        | (Condition::Not(_) | Condition::Or(_), Condition::And(_)) => {
            format!("({})", condition(operand, names))
        }
        (Condition::Not(_), Condition::Atom(atom))
            if !names[*atom].ends_with([')', '"']) && names[*atom].contains(['<', '=', '>']) =>
        {
            format!("({})", names[*atom])
        }
        _ => condition(operand, names),
    };
    match written {
        Condition::True => "true".into(),
        Condition::Atom(atom) => names[*atom].clone(),
        Condition::Not(inner) => format!("!{}", operand(inner)),
        Condition::And(all) => all.iter().map(operand).collect::<Vec<_>>().join(" & "),
        Condition::Or(any) => any.iter().map(operand).collect::<Vec<_>>().join(" | "),
    }
}

fn regex(written: &Regex<Condition>, names: &[String]) -> String {
    let operand = |operand: &Regex<Condition>| match (written, operand) {
        (_, Regex::Letter(_)) | (Regex::Union(_), _) | (Regex::Concat(_), Regex::Star(_) | Regex::Concat(_)) => {
            regex(operand, names)
        }
        _ => format!("({})", regex(operand, names)),
    };
    match written {
        Regex::Letter(letter) => format!("{{{}}}", condition(letter, names)),
        Regex::Star(inner) => format!("{}*", operand(inner)),
        Regex::Concat(all) => all.iter().map(operand).collect::<Vec<_>>().join(" . "),
        Regex::Union(any) => any.iter().map(operand).collect::<Vec<_>>().join(" | "),
    }
}

pub fn unconfirmed(span: Span) -> Failure {
    let error = Diagnostic::error("internal error: a strategy that was found does not have the value claimed for it");
    error.at(span).note("this is a bug in nsg; please report it with the model").into()
}

pub fn spelled_play(model: &Model, play: &Play) -> String {
    let action = |action: u32| &model.actions[action as usize];
    match &play[..] {
        [(only, _)] => action(*only).clone(),
        several => {
            several.iter().map(|(own, chance)| format!("{chance} : {}", action(*own))).collect::<Vec<_>>().join(" + ")
        }
    }
}

impl Checker<'_> {
    /// The budget for confirming what was found.
    pub(super) fn grace(&self) -> Budget {
        if self.budget.check().is_ok() { self.budget.clone() } else { Budget::default().within(Some(GRACE)) }
    }

    /// `list`, whose atoms are called `names`, in words that parse back.
    pub(super) fn spelled(&self, player: PlayerId, list: &Strategy, names: &[String]) -> Found {
        let guard = |guard: &Guard| match guard {
            Guard::State(written) => condition(written, names),
            Guard::History(written) => regex(written, names),
        };
        let player = self.model.players[player].clone();
        let rules = list.rules.iter().map(|rule| (guard(&rule.guard), spelled_play(self.model, &rule.play))).collect();
        Found { name: format!("found_{player}"), player, size: list.size(), rules }
    }

    /// Fails unless `witness` has the value that the search claims, and meets `threshold`.
    pub(super) fn confirm(
        &self,
        task: &Task,
        witness: &Witness,
        threshold: Option<&Threshold>,
    ) -> Result<Confirmed, Failure> {
        match self.evaluate(task, witness, threshold) {
            // Time ran out meanwhile, so the second try has the grace period.
            Err(Failure::Stopped(Stop::Timeout | Stop::Cancelled)) => self.evaluate(task, witness, threshold),
            result => result,
        }
    }

    fn evaluate(&self, task: &Task, witness: &Witness, threshold: Option<&Threshold>) -> Result<Confirmed, Failure> {
        let budget = self.grace();
        let found = || task.team.searched.iter().zip(&witness.lists);
        let followers = found().map(|((member, sight), strategy)| Follower {
            player: member.player,
            classes: &sight.classes,
            strategy,
        });
        let followers: Vec<Follower> = task.team.followers().chain(followers).collect();
        let applied = apply(task.base, &task.base.roots[..1], &followers, &budget)?;
        let (objective, root) = (&applied.objective, applied.objective.roots[0]);
        let arena = objective.contest(&[root], &[], task.side);
        let mut values = Values::new(&arena, &objective.goal, Effort::new(&budget))?;
        let meets = threshold.map_or(Ok(Some(true)), |threshold| values.meets(root, threshold))?;
        let value = values.at(root).bounds;
        if meets != Some(true) || value.compare(&witness.value.bounds).is_some_and(|order| order.is_ne()) {
            return Err(unconfirmed(task.span));
        }
        Ok(Confirmed {
            strategies: found()
                .map(|((member, sight), list)| self.spelled(member.player, list, &sight.names))
                .collect(),
            value: value.meet(witness.value.bounds),
            gaps: self.gaps(&applied, &followers),
        })
    }
}
