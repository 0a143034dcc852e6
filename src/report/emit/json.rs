//! Strategies as JSON, for a program that interprets them. As with `check --json`, fields may be added but never
//! change.

use serde::Serialize;

use super::rules::{RuleAction, actions};
use crate::automata::Regex;
use crate::check::{NamedStrategy, Vocabulary};
use crate::number::to_float;
use crate::program::Type;
use crate::report::json::{FORMAT, StrategyRecord};
use crate::strategy::{Condition, Guard, Mode, Rule};

#[derive(Serialize)]
struct EmittedRecord<'a> {
    format: u32,
    notes: &'a [String],
    strategies: Vec<ListRecord>,
}

#[derive(Serialize)]
struct ListRecord {
    #[serde(flatten)]
    declaration: StrategyRecord,
    recall: bool,
    rules: Vec<ListedRuleRecord>,
}

#[derive(Serialize)]
struct ListedRuleRecord {
    condition: String,
    tree: GuardRecord,
    actions: Vec<RuleActionRecord>,
    /// The mode that the rule sets.
    next_mode: Option<usize>,
}

/// A node of a guard: an object whose only key says what kind it is.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum GuardRecord {
    Constant(bool),
    Atom(String),
    Mode(usize),
    Not(Box<GuardRecord>),
    And(Vec<GuardRecord>),
    Or(Vec<GuardRecord>),
    Letter(Box<GuardRecord>),
    Star(Box<GuardRecord>),
    Concat(Vec<GuardRecord>),
    Union(Vec<GuardRecord>),
    Compare { left: String, relation: String, right: String },
}

#[derive(Serialize)]
struct RuleActionRecord {
    action: String,
    probability: f64,
    /// The probability as a fraction.
    exact: String,
    command: Option<String>,
}

fn condition(words: &Vocabulary, node: &Condition) -> GuardRecord {
    let all = |operands: &[Condition]| operands.iter().map(|operand| condition(words, operand)).collect();
    match node {
        Condition::True => GuardRecord::Constant(true),
        Condition::Mode(mode) => GuardRecord::Mode(mode.index()),
        Condition::Not(operand) => GuardRecord::Not(Box::new(condition(words, operand))),
        Condition::And(operands) => GuardRecord::And(all(operands)),
        Condition::Or(operands) => GuardRecord::Or(all(operands)),
        Condition::Atom(index) => {
            let atom = words.atoms[*index];
            let observable = &words.observables[atom.observable];
            let (left, relation, right) = match &observable.comparison {
                _ if observable.value.ty == Type::Int => (&observable.text, atom.relation, atom.constant.to_string()),
                Some(written) => (&written.left, written.relation, written.right.clone()),
                None => return GuardRecord::Atom(observable.text.clone()),
            };
            GuardRecord::Compare { left: left.clone(), relation: relation.to_string(), right }
        }
    }
}

fn regex(words: &Vocabulary, node: &Regex<Condition>) -> GuardRecord {
    let all = |operands: &[Regex<Condition>]| operands.iter().map(|operand| regex(words, operand)).collect();
    match node {
        Regex::Letter(letter) => GuardRecord::Letter(Box::new(condition(words, letter))),
        Regex::Star(operand) => GuardRecord::Star(Box::new(regex(words, operand))),
        Regex::Concat(operands) => GuardRecord::Concat(all(operands)),
        Regex::Union(operands) => GuardRecord::Union(all(operands)),
    }
}

fn list(strategy: &NamedStrategy) -> ListRecord {
    let (words, rules) = (&*strategy.vocabulary, &strategy.strategy.rules);
    let action = |RuleAction { name, probability, command }| RuleActionRecord {
        action: name,
        probability: to_float(&probability),
        exact: probability.to_string(),
        command,
    };
    let rule = |(rule, (text, _)): (&Rule, (String, String))| ListedRuleRecord {
        condition: text,
        tree: match &rule.guard {
            Guard::State(guard) => condition(words, guard),
            Guard::History(guard) => regex(words, guard),
        },
        actions: actions(words, &rule.distribution).into_iter().map(action).collect(),
        next_mode: rule.next_mode.map(Mode::index),
    };
    ListRecord {
        declaration: StrategyRecord::new(strategy),
        recall: rules.iter().any(|rule| matches!(rule.guard, Guard::History(_))),
        rules: rules.iter().zip(strategy.spelled_rules()).map(rule).collect(),
    }
}

pub fn document(strategies: &[NamedStrategy], notes: &[String]) -> String {
    let record = EmittedRecord { format: FORMAT, notes, strategies: strategies.iter().map(list).collect() };
    serde_json::to_string_pretty(&record).expect("a record is valid JSON") + "\n"
}
