//! Rules as English sentences.

use crate::automata::Regex;
use crate::check::{NamedStrategy, Vocabulary};
use crate::diagnostic::listing;
use crate::game::ActionDistribution;
use crate::program::Type;
use crate::strategy::{Atom, Classes, Condition, Guard, Relation};

/// Rule number `index` of `strategy`, whose player tells apart `classes`.
pub fn sentence(strategy: &NamedStrategy, index: usize, classes: &Classes) -> String {
    let (rule, words) = (&strategy.strategy.rules[index], &*strategy.vocabulary);
    let action = match &rule.distribution {
        ActionDistribution::Action(only) => words.actions[*only].clone(),
        ActionDistribution::Coin(coin) => listing(
            coin.iter().map(|(action, chance)| format!("{} with probability {chance}", words.actions[*action])),
            "and",
        ),
        ActionDistribution::Uniform => "one of the enabled choices at random, each with equal chance".into(),
    };
    let switch = rule.next_mode.map_or(String::new(), |mode| format!(", and switch to mode {}", mode.index()));
    let (action, mut applies) = (action + &switch, classes.acting());
    let guard = match &rule.guard {
        Guard::State(Condition::True) => None,
        Guard::History(regex) if is_any_history(regex) => None,
        Guard::State(condition) => {
            applies &= classes.satisfying_in_some(condition, strategy.strategy.possible_modes());
            Some(condition_in_words(words, condition, true, false))
        }
        Guard::History(regex) => Some(history(words, regex)),
    };
    let proviso =
        if applies.is_subset(&classes.enabling(&rule.distribution)) { "" } else { ", where that is possible" };
    match (guard, index) {
        (None, 0) => format!("Always play {action}{proviso}."),
        (None, _) => format!("Otherwise, play {action}{proviso}."),
        (Some(guard), 0) => format!("If {guard}, play {action}{proviso}."),
        (Some(guard), _) => format!("Otherwise, if {guard}, play {action}{proviso}."),
    }
}

fn is_any_history(regex: &Regex<Condition>) -> bool {
    matches!(regex, Regex::Star(inner) if **inner == Regex::Letter(Condition::True))
}

/// `atom`, or its negation unless it `holds`.
fn atom_in_words(words: &Vocabulary, atom: Atom, holds: bool) -> String {
    let observable = &words.observables[atom.observable];
    let (left, relation, right) = match &observable.comparison {
        _ if observable.value.ty == Type::Int => (&observable.text, atom.relation, atom.constant.to_string()),
        Some(comparison) => (&comparison.left, comparison.relation, comparison.right.clone()),
        None => return format!("{} {}", observable.text, if holds { "holds" } else { "does not hold" }),
    };
    let verb = match if holds { relation } else { relation.negated() } {
        Relation::Less => "is below",
        Relation::AtMost => "is at most",
        Relation::Equal => "is",
        Relation::NotEqual => "is not",
        Relation::AtLeast => "is at least",
        Relation::Greater => "is above",
    };
    format!("{left} {verb} {right}")
}

/// `condition`, or its negation unless it `holds`, with negations moved in to the atoms. A list that `is_operand` of
/// another gets brackets, as English has no other way to be exact.
fn condition_in_words(words: &Vocabulary, condition: &Condition, holds: bool, is_operand: bool) -> String {
    match condition {
        Condition::True => if holds { "anything holds" } else { "the impossible holds" }.into(),
        Condition::Atom(index) => atom_in_words(words, words.atoms[*index], holds),
        Condition::Mode(mode) => format!("the mode is {}{}", if holds { "" } else { "not " }, mode.index()),
        Condition::Not(operand) => condition_in_words(words, operand, !holds, is_operand),
        Condition::And(all) | Condition::Or(all) => {
            let joint = if matches!(condition, Condition::And(_)) == holds { " and " } else { " or " };
            let text = all
                .iter()
                .map(|operand| condition_in_words(words, operand, holds, true))
                .collect::<Vec<_>>()
                .join(joint);
            if is_operand { format!("({text})") } else { text }
        }
    }
}

/// The stretches of a play that `regex` matches.
fn stretch(words: &Vocabulary, regex: &Regex<Condition>, is_operand: bool) -> String {
    let list = |all: &[Regex<Condition>], joint| {
        let text = all.iter().map(|operand| stretch(words, operand, true)).collect::<Vec<_>>().join(joint);
        if is_operand { format!("({text})") } else { text }
    };
    match regex {
        Regex::Letter(Condition::True) => "any one step".into(),
        Regex::Letter(letter) => format!("a step where {}", condition_in_words(words, letter, true, true)),
        Regex::Star(operand) => match &**operand {
            Regex::Letter(Condition::True) => "any steps".into(),
            Regex::Letter(letter) => {
                format!("any number of steps where {}", condition_in_words(words, letter, true, true))
            }
            other => format!("any number of times {}", stretch(words, other, true)),
        },
        Regex::Concat(all) => list(all, ", then "),
        Regex::Union(any) => list(any, " or "),
    }
}

/// A guard with recall as a clause, with a short form for each of the usual patterns.
fn history(words: &Vocabulary, regex: &Regex<Condition>) -> String {
    let letter = |condition| condition_in_words(words, condition, true, true);
    let general = || format!("the play so far is {}", stretch(words, regex, false));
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
                let stretches: Vec<_> = rest.iter().map(|operand| stretch(words, operand, true)).collect();
                format!("the play so far ends with {}", stretches.join(", then "))
            }
        },
        _ => general(),
    }
}
