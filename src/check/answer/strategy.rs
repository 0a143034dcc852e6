//! A natural strategy with the names that make it readable, and its text, which parses back as a declaration.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::{IndexSlice, IndexVec};

use crate::automata::Regex;
use crate::game::{ActionDistribution, ActionId, PlayerId};
use crate::number::literal;
use crate::program::{CommandSource, Model, Observable, Type};
use crate::strategy::{Atom, Condition, Guard, ObservableId, Rule, Strategy};

/// What the name of a strategy that a search has found starts with.
pub const FOUND_PREFIX: &str = "found_";
/// The same for the reply of a limited opponent.
pub const REPLY_PREFIX: &str = "reply_";

/// What the numbers in one player's rules stand for.
#[derive(Debug)]
pub struct Vocabulary {
    /// What the player observes. Each test of a declared strategy or sketch is one more Boolean observable.
    pub observables: IndexVec<ObservableId, Observable>,
    /// What [`Condition::Atom`] indexes.
    pub atoms: Vec<Atom>,
    pub actions: IndexVec<ActionId, String>,
    /// Where the commands are written that its rules may name, by their action, such as `m#3`.
    pub commands: BTreeMap<ActionId, CommandSource>,
}

/// A strategy, found or declared, that stands without the model.
#[derive(Clone, Debug)]
pub struct NamedStrategy {
    pub player: String,
    pub name: String,
    pub strategy: Strategy,
    pub vocabulary: Arc<Vocabulary>,
}

/// Strategies are equal if they read alike.
impl PartialEq for NamedStrategy {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl NamedStrategy {
    /// Its player, in the `model` that it was declared or found for.
    pub fn player_in(&self, model: &Model) -> PlayerId {
        model.player(&self.player).expect("a player of this model")
    }

    pub fn size(&self) -> usize {
        self.strategy.size()
    }

    /// The text of each rule, left and right of its arrow.
    pub fn spelled_rules(&self) -> impl Iterator<Item = (String, String)> {
        let words = &self.vocabulary;
        self.strategy.rules.iter().map(|rule| (words.guard(&rule.guard), words.effect(rule)))
    }

    /// For each rule, what [`Vocabulary::comment`] says of it.
    pub fn comments(&self) -> impl Iterator<Item = Option<String>> {
        self.strategy.rules.iter().map(|rule| self.vocabulary.comment(&rule.distribution))
    }

    /// Its declaration, as a property file takes it.
    pub fn text(&self) -> String {
        let line = |((guard, action), comment)| match comment {
            Some(comment) => format!("  {guard} -> {action};  // {comment}\n"),
            None => format!("  {guard} -> {action};\n"),
        };
        let rules: String = self.spelled_rules().zip(self.comments()).map(line).collect();
        format!("strategy {} for {}\n{rules}endstrategy", self.name, self.player)
    }
}

fn distribution_over(actions: &IndexSlice<ActionId, [String]>, distribution: &ActionDistribution) -> String {
    match distribution {
        ActionDistribution::Action(action) => actions[*action].clone(),
        ActionDistribution::Coin(coin) => {
            let spelled = |chance| literal::exact(chance).unwrap_or_else(|| chance.to_string());
            Vec::from_iter(coin.iter().map(|(own, chance)| format!("{} : {}", spelled(chance), actions[*own])))
                .join(" + ")
        }
        ActionDistribution::Uniform => "*".into(),
    }
}

/// The text of the actions of a rule.
pub fn spelled_distribution(model: &Model, distribution: &ActionDistribution) -> String {
    distribution_over(&model.actions, distribution)
}

impl Vocabulary {
    pub fn distribution(&self, distribution: &ActionDistribution) -> String {
        distribution_over(&self.actions, distribution)
    }

    /// The text of `rule` right of its arrow: its actions, and the mode that it sets.
    fn effect(&self, rule: &Rule) -> String {
        let actions = self.distribution(&rule.distribution);
        if let Some(mode) = rule.next_mode { format!("{actions} then {mode}") } else { actions }
    }

    /// The line and text of the commands that `distribution` names, on one line. `None` if it names none.
    pub fn comment(&self, distribution: &ActionDistribution) -> Option<String> {
        let source = |action| {
            let source = self.commands.get(&action)?;
            Some(if distribution.is_randomised() {
                format!("{}, {source}", self.actions[action])
            } else {
                source.to_string()
            })
        };
        distribution.support().filter_map(source).reduce(|all, next| format!("{all}  {next}"))
    }

    fn guard(&self, guard: &Guard) -> String {
        match guard {
            Guard::State(condition) => self.condition(condition),
            Guard::History(regex) => self.regex(regex),
        }
    }

    fn atom(&self, atom: Atom) -> String {
        match &self.observables[atom.observable] {
            integer if integer.value.ty == Type::Int => format!("{}{}{}", integer.text, atom.relation, atom.constant),
            boolean => boolean.text.clone(),
        }
    }

    /// Whether a reader might misread `atom` after a `!`, as in `!x=1`.
    fn is_comparison(&self, atom: Atom) -> bool {
        let observable = &self.observables[atom.observable];
        observable.value.ty == Type::Int || observable.needs_brackets
    }

    fn condition(&self, condition: &Condition) -> String {
        let operand = |operand: &Condition| {
            let needs_brackets = match (condition, operand) {
                (Condition::Not(_) | Condition::And(_), Condition::Or(_)) => true,
                (Condition::Not(_) | Condition::Or(_), Condition::And(_)) => true,
                (Condition::Not(_), Condition::Atom(atom)) => self.is_comparison(self.atoms[*atom]),
                _ => false,
            };
            if needs_brackets { format!("({})", self.condition(operand)) } else { self.condition(operand) }
        };
        match condition {
            Condition::True => "true".into(),
            Condition::Atom(atom) => self.atom(self.atoms[*atom]),
            Condition::Mode(mode) => mode.to_string(),
            Condition::Not(inner) => format!("!{}", operand(inner)),
            Condition::And(all) => all.iter().map(operand).collect::<Vec<_>>().join(" & "),
            Condition::Or(any) => any.iter().map(operand).collect::<Vec<_>>().join(" | "),
        }
    }

    fn regex(&self, regex: &Regex<Condition>) -> String {
        let operand = |operand: &Regex<Condition>| match (regex, operand) {
            (_, Regex::Letter(_)) | (Regex::Union(_), _) | (Regex::Concat(_), Regex::Star(_) | Regex::Concat(_)) => {
                self.regex(operand)
            }
            _ => format!("({})", self.regex(operand)),
        };
        match regex {
            Regex::Letter(letter) => format!("{{{}}}", self.condition(letter)),
            Regex::Star(inner) => format!("{}*", operand(inner)),
            Regex::Concat(all) => all.iter().map(operand).collect::<Vec<_>>().join(" . "),
            Regex::Union(any) => any.iter().map(operand).collect::<Vec<_>>().join(" | "),
        }
    }
}
