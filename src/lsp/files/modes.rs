//! The modes that a strategy names. A mode has no declaration, so it is no occurrence.

use std::collections::BTreeSet;

use crate::syntax::{BlockPart, Outline, Statement, Token};

/// One `@n` in a rule.
pub struct ModeUse<'a> {
    pub number: u64,
    pub rule: &'a Statement,
    /// The index of its token.
    pub index: usize,
    /// Whether it follows `then`.
    pub is_set: bool,
}

/// Each `@n` in the strategy that has `rule`, in the order of the text.
pub fn mode_uses<'a>(outline: &'a Outline, rule: &Statement) -> Vec<ModeUse<'a>> {
    let is_rule = outline.header(rule).is_some_and(|header| outline.token(header) == Token::Strategy);
    let is_sibling = |other: &&Statement| other.part == rule.part && matches!(other.part, BlockPart::Member { .. });
    let rules = outline.statements.iter().filter(|_| is_rule).filter(is_sibling);
    let tokens = rules.flat_map(|rule| rule.tokens.clone().map(move |index| (rule, index)));
    let read = |(rule, index): (_, usize)| {
        let number = outline.word(index).strip_prefix('@')?.parse().ok()?;
        Some(ModeUse { number, rule, index, is_set: outline.token(index - 1) == Token::Then })
    };
    tokens.filter_map(read).collect()
}

/// The modes to offer in `rule`: the first, those that its strategy names, and the least that is still free.
pub fn offered_modes(outline: &Outline, rule: &Statement) -> Vec<String> {
    let mut numbers: BTreeSet<u64> = mode_uses(outline, rule).iter().map(|own| own.number).chain([0]).collect();
    numbers.extend((1..).find(|number| !numbers.contains(number)));
    numbers.iter().map(|number| format!("@{number}")).collect()
}
