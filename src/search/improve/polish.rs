//! Makes lists as plain as their score allows, on floats. That leaves little for `tidy`, whose solutions are proved and
//! so far slower.

use super::estimate::{AppliedList, AppliedRule};
use super::penalties::Penalty;
use super::position::Position;
use super::space::WalkSpace;
use crate::budget::{Budget, Stop};
use crate::search::problem::{Term, is_tie};
use crate::strategy::Condition;

/// The lists with one rule or operand fewer, or with a test that is easier to read, each with its member's number.
fn plainer_lists(space: &WalkSpace, lists: &[AppliedList]) -> Vec<(usize, AppliedList)> {
    let mut all = Vec::new();
    for (index, (member, list)) in space.decisions.members.iter().zip(lists).enumerate() {
        for at in member.searched_rules(list.rules.len()).rev() {
            let (condition, mut without) = (list.rules[at].condition(), list.clone());
            without.rules.remove(at);
            all.push((index, without));
            let always = (*condition != Condition::True).then_some(Condition::True);
            for plainer in always.into_iter().chain(condition.simpler()).chain(space.splits[index].plainer(condition)) {
                let mut changed = list.clone();
                changed.rules[at] = AppliedRule::with_condition(member, &list.rules[at], plainer);
                all.push((index, changed));
            }
        }
    }
    all.retain(|(index, list)| list.is_admitted(&space.decisions.members[*index]));
    all
}

/// Moves `position` to plainer lists until none is feasible and scores as much as those that it began with.
pub fn polish(space: &WalkSpace, position: &mut Position, budget: &Budget) -> Result<(), Stop> {
    position.penalties.iter_mut().for_each(Penalty::harden);
    let (score, gap) = (position.score(), position.gap());
    let (mut candidates, mut next, mut failures) = (plainer_lists(space, position.lists()), 0, 0);
    while failures < candidates.len() {
        budget.check()?;
        let (member, list) = candidates[next % candidates.len()].clone();
        let prediction = position.advantages.predict(member, &position.lists()[member], &list);
        let mut lists = position.lists().to_vec();
        lists[member] = list;
        position.sharpen();
        // The gains of lists that tie are all 0 wherever play comes.
        let gain = prediction.gains[0];
        let may_tie = gain >= 0.0 || is_tie(score + gain / 1e3, score);
        if may_tie && position.move_to(lists, prediction.classes == 0, gap + score.abs() * 1e-8, budget)? {
            (candidates, failures) = (plainer_lists(space, position.lists()), 0);
        } else {
            (next, failures) = (next + 1, failures + 1);
        }
    }
    Ok(())
}
