//! Lists of rules in words that parse back.

use super::coalition::Team;
use super::{Checker, Found};
use crate::automata::Regex;
use crate::game::{ActionDistribution, PlayerId};
use crate::program::Model;
use crate::strategy::{Condition, Guard, Strategy};

/// What the name of a strategy that a search has found starts with.
pub const FOUND_PREFIX: &str = "found_";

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

pub fn spelled_play(model: &Model, distribution: &ActionDistribution) -> String {
    match distribution {
        ActionDistribution::Action(action) => model.actions[*action].clone(),
        ActionDistribution::Coin(coin) => coin
            .iter()
            .map(|(own, chance)| format!("{chance} : {}", model.actions[*own]))
            .collect::<Vec<_>>()
            .join(" + "),
    }
}

impl Checker<'_> {
    /// `list`, whose atoms are called `names`.
    pub(super) fn spelled(&self, player: PlayerId, list: &Strategy, names: &[String]) -> Found {
        let guard = |guard: &Guard| match guard {
            Guard::State(written) => condition(written, names),
            Guard::History(written) => regex(written, names),
        };
        let player = self.model.players[player].clone();
        let rules =
            list.rules.iter().map(|rule| (guard(&rule.guard), spelled_play(self.model, &rule.distribution))).collect();
        Found { name: format!("{FOUND_PREFIX}{player}"), player, size: list.size(), rules }
    }

    /// The `lists` of the searched members.
    pub(super) fn spelled_all(&self, team: &Team, lists: &[Strategy]) -> Vec<Found> {
        team.found(lists).map(|(follower, names)| self.spelled(follower.player, follower.strategy, names)).collect()
    }
}
