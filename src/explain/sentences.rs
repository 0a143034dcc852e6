//! Rules as English sentences, in the user's words where `say` gives some.

use crate::automata::Regex;
use crate::check::{Context, NamedStrategy, Vocabulary};
use crate::diagnostic::listing;
use crate::game::{ActionDistribution, ActionId, Consequent};
use crate::program::{Model, Type, Wording, one_line};
use crate::strategy::{Classes, Condition, Guard, Relation};

/// Puts the parts of one player's rules into words.
pub struct Phrasing<'a> {
    model: &'a Model,
    wording: &'a Wording,
    vocabulary: &'a Vocabulary,
}

/// Rule number `index` of `strategy`, whose player tells apart `classes`.
pub fn sentence(context: &Context, strategy: &NamedStrategy, index: usize, classes: &Classes) -> String {
    let (rule, words, mut applies) =
        (&strategy.strategy.rules[index], Phrasing::new(context, strategy), classes.acting());
    let clause = match &rule.guard {
        Guard::State(Condition::True) => None,
        Guard::History(regex) if is_any_history(regex) => None,
        Guard::State(condition) => {
            applies &= classes.satisfying_in_some(condition, strategy.strategy.possible_modes());
            Some(match is_negated_conjunction(condition, true) {
                true => format!("unless {}", words.condition(condition, false, false)),
                false => format!("if {}", words.condition(condition, true, false)),
            })
        }
        Guard::History(regex) => Some(format!("if {}", history(&words, regex))),
    };
    let proviso =
        if applies.is_subset(&classes.enabling(&rule.distribution)) { "" } else { ", where that is possible" };
    let (action, is_users) = words.consequent(rule.consequent());
    let (opening, joint) = match (clause, index) {
        (None, 0) => ("Always".into(), " "),
        (None, _) => ("Otherwise".into(), ", "),
        (Some(clause), 0) => (clause[..1].to_uppercase() + &clause[1..], ", "),
        (Some(clause), _) => (format!("Otherwise, {clause}"), ", "),
    };
    full_stop(format!("{opening}{}{action}{proviso}", if is_users { ": " } else { joint }))
}

/// Ends a sentence, unless the user's words do.
pub fn full_stop(sentence: String) -> String {
    if sentence.ends_with(['.', '!', '?']) { sentence } else { sentence + "." }
}

/// Whether `condition`, or its negation unless it `holds`, says that not all of some atoms hold.
fn is_negated_conjunction(condition: &Condition, holds: bool) -> bool {
    let is_leaf = |operand: &Condition| matches!(operand, Condition::Atom(_) | Condition::Mode(_));
    match condition {
        Condition::Not(operand) => is_negated_conjunction(operand, !holds),
        Condition::And(all) => !holds && all.iter().all(is_leaf),
        Condition::Or(any) => holds && any.iter().all(|own| matches!(own, Condition::Not(inner) if is_leaf(inner))),
        _ => false,
    }
}

fn is_any_history(regex: &Regex<Condition>) -> bool {
    matches!(regex, Regex::Star(inner) if **inner == Regex::Letter(Condition::True))
}

impl<'a> Phrasing<'a> {
    pub fn new(context: &Context<'a>, strategy: &'a NamedStrategy) -> Self {
        Phrasing { model: context.model, wording: &context.properties.wording, vocabulary: &strategy.vocabulary }
    }

    /// The user's words for `action` in quotes, or else its name.
    pub fn action(&self, action: ActionId) -> String {
        let name = &self.vocabulary.actions[action];
        self.wording.play(name).map_or(name.clone(), |words| format!("“{words}”"))
    }

    /// What a rule tells its player to do, and whether that begins with the user's words.
    pub fn consequent(&self, Consequent { distribution, next_mode }: Consequent) -> (String, bool) {
        let users = self.wording.play(&self.vocabulary.distribution(distribution));
        let action = match (users, distribution) {
            (Some(words), _) => words.into(),
            (_, ActionDistribution::Action(only)) => format!("play {}", self.action(*only)),
            (_, ActionDistribution::Coin(coin)) => {
                let sides = coin.iter().map(|(own, chance)| format!("{} with probability {chance}", self.action(*own)));
                format!("play {}", listing(sides, "and"))
            }
            (_, ActionDistribution::Uniform) => {
                "play one of the enabled choices at random, each with equal chance".into()
            }
        };
        let switch = next_mode.map(|mode| {
            let words = self.wording.mode(mode, true).map(|words| format!(" ({words})"));
            format!(", and switch to mode {}{}", mode.index(), words.unwrap_or_default())
        });
        (action + &switch.unwrap_or_default(), users.is_some())
    }

    fn users_words(&self, leaf: &Condition, holds: bool) -> Option<&str> {
        match *leaf {
            Condition::Atom(index) => {
                let atom = self.vocabulary.atoms[index];
                self.wording.atom(self.model, &self.vocabulary.observables[atom.observable], atom, holds)
            }
            Condition::Mode(mode) => self.wording.mode(mode, holds),
            _ => None,
        }
    }

    /// An atom or a mode, or its negation unless it `holds`, and whether a reader has to negate something.
    pub fn leaf(&self, leaf: &Condition, holds: bool, is_operand: bool) -> (String, bool) {
        if let Some(words) = self.users_words(leaf, holds) {
            let is_compound =
                words.split(' ').any(|word| word.eq_ignore_ascii_case("or") || word.eq_ignore_ascii_case("and"));
            return (if is_operand && is_compound { format!("({words})") } else { words.into() }, false);
        } else if let Some(words) = self.users_words(leaf, !holds) {
            return (format!("not ({words})"), true);
        }
        let atom = match *leaf {
            Condition::Atom(index) => self.vocabulary.atoms[index],
            Condition::Mode(mode) => {
                return (format!("the mode is {}{}", if holds { "" } else { "not " }, mode.index()), !holds);
            }
            _ => return (if holds { "anything holds" } else { "the impossible holds" }.into(), !holds),
        };
        let observable = &self.vocabulary.observables[atom.observable];
        let (left, relation, right) = match &observable.comparison {
            _ if observable.value.ty == Type::Int => (&observable.text, atom.relation, atom.constant.to_string()),
            Some(comparison) => (&comparison.left, comparison.relation, comparison.right.clone()),
            None => {
                let verb = if holds { "holds" } else { "does not hold" };
                return (format!("{} {verb}", one_line(&observable.text)), !holds);
            }
        };
        let relation = if holds { relation } else { relation.negated() };
        let verb = match relation {
            Relation::Less => "is below",
            Relation::AtMost => "is at most",
            Relation::Equal => "is",
            Relation::NotEqual => "is not",
            Relation::AtLeast => "is at least",
            Relation::Greater => "is above",
        };
        let [left, right] = [left, &right].map(|side| self.wording.integer(side).unwrap_or(side));
        (format!("{left} {verb} {right}"), relation == Relation::NotEqual)
    }

    /// `condition`, or its negation unless it `holds`, with negations moved in to the atoms. A list that `is_operand` of
    /// another gets brackets, as English has no other way to be exact.
    fn condition(&self, condition: &Condition, holds: bool, is_operand: bool) -> String {
        match condition {
            Condition::Not(operand) => self.condition(operand, !holds, is_operand),
            Condition::And(all) | Condition::Or(all) => {
                let joint = if matches!(condition, Condition::And(_)) == holds { " and " } else { " or " };
                let text = Vec::from_iter(all.iter().map(|operand| self.condition(operand, holds, true))).join(joint);
                if is_operand { format!("({text})") } else { text }
            }
            leaf => self.leaf(leaf, holds, is_operand).0,
        }
    }
}

/// The stretches of a play that `regex` matches.
fn stretch(words: &Phrasing, regex: &Regex<Condition>, is_operand: bool) -> String {
    let list = |all: &[Regex<Condition>], joint| {
        let text = all.iter().map(|operand| stretch(words, operand, true)).collect::<Vec<_>>().join(joint);
        if is_operand { format!("({text})") } else { text }
    };
    match regex {
        Regex::Letter(Condition::True) => "any one step".into(),
        Regex::Letter(letter) => format!("a step where {}", words.condition(letter, true, true)),
        Regex::Star(operand) => match &**operand {
            Regex::Letter(Condition::True) => "any steps".into(),
            Regex::Letter(letter) => {
                format!("any number of steps where {}", words.condition(letter, true, true))
            }
            other => format!("any number of times {}", stretch(words, other, true)),
        },
        Regex::Concat(all) => list(all, ", then "),
        Regex::Union(any) => list(any, " or "),
    }
}

/// A guard with recall as a clause, with a short form for each of the usual patterns.
fn history(words: &Phrasing, regex: &Regex<Condition>) -> String {
    let letter = |condition| words.condition(condition, true, true);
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
