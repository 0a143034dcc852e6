//! Total lists: those that never leave their player without a rule where it has two or more moves. A limited opponent
//! must follow one, since the choice in a gap would go to someone who sees the whole state.

use std::collections::BTreeSet;

use super::{ClassSet, Classes, Guard, Mode, Rule};

/// The classes in which two or more moves are enabled.
pub fn with_several_moves(classes: &Classes) -> ClassSet {
    let (mut some, mut several) = (ClassSet::with_capacity(classes.count), ClassSet::with_capacity(classes.count));
    for enabled in classes.enabled.values() {
        several.union_with(&(&some & enabled));
        some.union_with(enabled);
    }
    several
}

/// The first class that keeps `rules` from being total, with the mode in which it does. Only the modes that they set
/// count, and with recall only the rules `{true}* -> a`.
pub fn first_undecided<'r>(rules: impl Iterator<Item = &'r Rule> + Clone, classes: &Classes) -> Option<(usize, Mode)> {
    let modes = BTreeSet::from_iter(rules.clone().filter_map(|rule| rule.next_mode).chain([Mode::default()]));
    let several = with_several_moves(classes);
    modes.into_iter().find_map(|mode| {
        let mut undecided = several.clone();
        for rule in rules.clone() {
            let enabled = classes.enabling(&rule.distribution);
            match &rule.guard {
                Guard::State(condition) => {
                    undecided.difference_with(&(&enabled & &classes.satisfying_in(condition, mode)))
                }
                history if *history == Guard::always(true) => undecided.difference_with(&enabled),
                Guard::History(_) => {}
            }
        }
        Some((undecided.minimum()?, mode))
    })
}
