//! Rules as English sentences.

use crate::automata::Regex;
use crate::diagnostic::listing;
use crate::game::{ActionDistribution, ActionId};
use crate::strategy::{Classes, Condition, Guard, Rule};

/// Each with its words, and those of its negation. A longer symbol comes before its prefix.
const RELATIONS: [(&str, &str, &str); 6] = [
    ("<=", "is at most", "is above"),
    (">=", "is at least", "is below"),
    ("!=", "is not", "is"),
    ("<", "is below", "is at least"),
    (">", "is above", "is at most"),
    ("=", "is", "is not"),
];

pub struct Vocabulary<'a> {
    pub atoms: &'a [String],
    pub actions: &'a index_vec::IndexSlice<ActionId, [String]>,
    pub classes: &'a Classes,
}

fn is_any_history(regex: &Regex<Condition>) -> bool {
    matches!(regex, Regex::Star(inner) if **inner == Regex::Letter(Condition::True))
}

fn atom(name: &str, holds: bool) -> String {
    let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let comparison = RELATIONS.iter().find_map(|(symbol, yes, no)| {
        let (left, right) = name.trim_matches(['(', ')']).split_once(symbol)?;
        (is_word(left) && is_word(right.trim_start_matches('-')))
            .then(|| format!("{left} {} {right}", if holds { yes } else { no }))
    });
    comparison.unwrap_or_else(|| format!("{name} {}", if holds { "holds" } else { "does not hold" }))
}

impl Vocabulary<'_> {
    /// Negations are moved in to the atoms. An inner list is bracketed, as English has no other way to be exact.
    fn condition(&self, condition: &Condition, holds: bool, inner: bool) -> String {
        match condition {
            Condition::True => if holds { "anything holds" } else { "the impossible holds" }.into(),
            Condition::Atom(index) => atom(&self.atoms[*index], holds),
            Condition::Not(operand) => self.condition(operand, !holds, inner),
            Condition::And(all) | Condition::Or(all) => {
                let joint = if matches!(condition, Condition::And(_)) == holds { " and " } else { " or " };
                let text =
                    all.iter().map(|operand| self.condition(operand, holds, true)).collect::<Vec<_>>().join(joint);
                if inner { format!("({text})") } else { text }
            }
        }
    }

    /// A stretch of history.
    fn stretch(&self, regex: &Regex<Condition>, inner: bool) -> String {
        let list = |all: &[Regex<Condition>], joint| {
            let text = all.iter().map(|operand| self.stretch(operand, true)).collect::<Vec<_>>().join(joint);
            if inner { format!("({text})") } else { text }
        };
        match regex {
            Regex::Letter(Condition::True) => "any one step".into(),
            Regex::Letter(letter) => format!("a step where {}", self.condition(letter, true, true)),
            Regex::Star(operand) => match &**operand {
                Regex::Letter(Condition::True) => "any steps".into(),
                Regex::Letter(letter) => format!("any number of steps where {}", self.condition(letter, true, true)),
                other => format!("any number of times {}", self.stretch(other, true)),
            },
            Regex::Concat(all) => list(all, ", then "),
            Regex::Union(any) => list(any, " or "),
        }
    }

    fn history(&self, regex: &Regex<Condition>) -> String {
        let letter = |condition| self.condition(condition, true, true);
        let general = || format!("the play so far is {}", self.stretch(regex, false));
        match regex {
            Regex::Letter(Condition::True) => "this is the first step".into(),
            Regex::Star(operand) if let Regex::Letter(all) = &**operand => {
                format!("at every step so far {}", letter(all))
            }
            Regex::Concat(all) if is_any_history(&all[0]) => match &all[1..] {
                [Regex::Letter(now)] if *now != Condition::True => format!("{} now", letter(now)),
                [Regex::Letter(once), rest] if is_any_history(rest) => {
                    format!("at some step so far {}", letter(once))
                }
                rest => {
                    let stretches: Vec<_> = rest.iter().map(|operand| self.stretch(operand, true)).collect();
                    format!("the play so far ends with {}", stretches.join(", then "))
                }
            },
            _ => general(),
        }
    }

    pub fn sentence(&self, rule: &Rule, is_first: bool) -> String {
        let name = |action: ActionId| &self.actions[action];
        let play = match &rule.distribution {
            ActionDistribution::Action(only) => name(*only).clone(),
            ActionDistribution::Coin(coin) => listing(
                coin.iter().map(|(action, chance)| format!("{} with probability {chance}", name(*action))),
                "and",
            ),
        };
        let mut open = self.classes.acting();
        let guard = match &rule.guard {
            Guard::State(Condition::True) => None,
            Guard::History(regex) if is_any_history(regex) => None,
            Guard::State(condition) => {
                open &= self.classes.satisfying(condition);
                Some(self.condition(condition, true, false))
            }
            Guard::History(regex) => Some(self.history(regex)),
        };
        let proviso =
            if open.is_subset(&self.classes.enabling(rule.actions())) { "" } else { ", where that is possible" };
        match (guard, is_first) {
            (None, true) => format!("Always play {play}{proviso}."),
            (None, false) => format!("Otherwise, play {play}{proviso}."),
            (Some(guard), true) => format!("If {guard}, play {play}{proviso}."),
            (Some(guard), false) => format!("Otherwise, if {guard}, play {play}{proviso}."),
        }
    }
}
