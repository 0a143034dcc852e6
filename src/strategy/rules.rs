//! Lists of rules and their size.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::automata::Regex;
use crate::game::{ActionDistribution, ActionId, Consequent, Mode};

/// A Boolean combination of atoms. An atom is given by its position in the table of atoms that comes with the list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Condition {
    True,
    Atom(usize),
    /// `@n`: the player is in this mode.
    Mode(Mode),
    Not(Box<Condition>),
    /// Two or more operands.
    And(Vec<Condition>),
    /// Two or more operands.
    Or(Vec<Condition>),
}

/// When a rule applies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Guard {
    /// Tested on the current state.
    State(Condition),
    /// Must match the whole history, current state included.
    History(Regex<Condition>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule {
    pub guard: Guard,
    pub distribution: ActionDistribution,
    /// The mode for the following steps if this rule decides; `None` keeps the mode.
    pub next_mode: Option<Mode>,
}

impl Rule {
    pub fn of(guard: Guard, Consequent { distribution, next_mode }: Consequent) -> Self {
        Rule { guard, distribution: distribution.clone(), next_mode }
    }

    pub fn new(guard: Guard, distribution: ActionDistribution) -> Self {
        Rule { guard, distribution, next_mode: None }
    }

    #[cfg(test)]
    pub fn pure(guard: Guard, action: ActionId) -> Self {
        Rule::new(guard, ActionDistribution::Action(action))
    }

    /// The same rule over other numbers of its actions. `None` if one of them has none.
    pub fn with_actions(&self, renumbered: impl Fn(ActionId) -> Option<ActionId>) -> Option<Rule> {
        let named =
            self.distribution.probabilities().map(|(action, chance)| Some((renumbered(action)?, chance.clone())));
        let named = named.collect::<Option<Vec<_>>>()?;
        let distribution = if named.is_empty() { ActionDistribution::Uniform } else { ActionDistribution::new(named) };
        Some(Rule { distribution, ..self.clone() })
    }

    pub fn consequent(&self) -> Consequent<'_> {
        Consequent { distribution: &self.distribution, next_mode: self.next_mode }
    }

    pub fn actions(&self) -> impl Iterator<Item = ActionId> + Clone {
        self.distribution.support()
    }

    /// The number of symbols in its guard, and 1 for a mode that it sets.
    pub fn size(&self) -> usize {
        self.guard.size() + self.consequent().size()
    }

    /// The modes that it tests or sets.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        let mut modes = Vec::from_iter(self.next_mode);
        if let Guard::State(condition) = &self.guard {
            condition.for_each_leaf(&mut |leaf| {
                if let Condition::Mode(mode) = leaf {
                    modes.push(*mode);
                }
            });
        }
        modes.into_iter()
    }

    pub fn is_randomised(&self) -> bool {
        self.distribution.is_randomised()
    }
}

/// The first rule whose guard holds and all of whose actions are enabled decides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Strategy {
    pub rules: Vec<Rule>,
}

/// The size of some operands together with the binary operators between them.
fn joined(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.map(|size| size + 1).sum::<usize>() - 1
}

impl Condition {
    pub fn size(&self) -> usize {
        match self {
            Condition::True | Condition::Atom(_) | Condition::Mode(_) => 1,
            Condition::Not(operand) => 1 + operand.size(),
            Condition::And(operands) | Condition::Or(operands) => joined(operands.iter().map(Condition::size)),
        }
    }
}

impl Regex<Condition> {
    pub fn size(&self) -> usize {
        match self {
            Regex::Letter(condition) => condition.size(),
            Regex::Star(operand) => 1 + operand.size(),
            Regex::Concat(operands) | Regex::Union(operands) => joined(operands.iter().map(Self::size)),
        }
    }
}

impl Guard {
    /// The guard of a last rule: `true`, or with recall `{true}*`.
    pub fn always(recall: bool) -> Self {
        if recall {
            Guard::History(Regex::Star(Box::new(Regex::Letter(Condition::True))))
        } else {
            Guard::State(Condition::True)
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Guard::State(condition) => condition.size(),
            Guard::History(regex) => regex.size(),
        }
    }
}

impl Strategy {
    /// Numbers the modes other than `@0` in the order in which they are written.
    pub fn renumber_modes(&mut self) {
        let mut seen = IndexSet::from([Mode::default()]);
        let mut rename = |mode: &mut Mode| *mode = Mode::new(seen.insert_full(*mode).0);
        for rule in &mut self.rules {
            rule.guard.for_each_condition(&mut |condition| condition.rename_modes(&mut rename));
            rule.next_mode.iter_mut().for_each(&mut rename);
        }
    }

    /// The same list with each action renumbered. No two may get one number, and a rule with an action that gets none
    /// is left out.
    pub fn with_actions(&self, renumbered: impl Fn(ActionId) -> Option<ActionId>) -> Self {
        Strategy { rules: self.rules.iter().filter_map(|rule| rule.with_actions(&renumbered)).collect() }
    }

    /// The number of symbols in all rules, brackets and actions aside.
    pub fn size(&self) -> usize {
        self.rules.iter().map(Rule::size).sum()
    }

    /// The modes that its player may be in: the first, and those that a rule sets.
    pub fn possible_modes(&self) -> BTreeSet<Mode> {
        self.rules.iter().filter_map(|rule| rule.next_mode).chain([Mode::default()]).collect()
    }

    /// Whether some rule sets another mode than the first.
    pub fn changes_mode(&self) -> bool {
        self.rules.iter().any(|rule| rule.next_mode.is_some_and(|mode| mode != Mode::default()))
    }
}

impl Condition {
    /// Visits each `true`, atom and mode in it.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Condition)) {
        match self {
            Condition::Not(operand) => operand.for_each_leaf(visit),
            Condition::And(all) | Condition::Or(all) => all.iter().for_each(|operand| operand.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    fn rename_modes(&mut self, rename: &mut impl FnMut(&mut Mode)) {
        match self {
            Condition::Mode(mode) => rename(mode),
            Condition::Not(operand) => operand.rename_modes(rename),
            Condition::And(all) | Condition::Or(all) => all.iter_mut().for_each(|operand| operand.rename_modes(rename)),
            Condition::True | Condition::Atom(_) => {}
        }
    }

    /// The same condition with each atom renumbered.
    pub fn renamed(&self, atom: &impl Fn(usize) -> usize) -> Self {
        let all = |operands: &[Condition]| operands.iter().map(|operand| operand.renamed(atom)).collect();
        match self {
            Condition::True | Condition::Mode(_) => self.clone(),
            Condition::Atom(index) => Condition::Atom(atom(*index)),
            Condition::Not(operand) => Condition::Not(Box::new(operand.renamed(atom))),
            Condition::And(operands) => Condition::And(all(operands)),
            Condition::Or(operands) => Condition::Or(all(operands)),
        }
    }
}

impl Guard {
    /// Visits the conditions that it is made of.
    pub fn for_each_condition(&mut self, visit: &mut impl FnMut(&mut Condition)) {
        fn letters(regex: &mut Regex<Condition>, visit: &mut impl FnMut(&mut Condition)) {
            match regex {
                Regex::Letter(condition) => visit(condition),
                Regex::Star(operand) => letters(operand, visit),
                Regex::Concat(all) | Regex::Union(all) => all.iter_mut().for_each(|operand| letters(operand, visit)),
            }
        }
        match self {
            Guard::State(condition) => visit(condition),
            Guard::History(regex) => letters(regex, visit),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_counts_atoms_operators_and_modes() {
        let guard = Condition::And(vec![Condition::Atom(0), Condition::Not(Box::new(Condition::Atom(1)))]);
        let [first, last] = [guard, Condition::True].map(|own| Rule::pure(Guard::State(own), ActionId::new(0)));
        let mut strategy = Strategy { rules: vec![first, last] };
        assert_eq!(strategy.size(), 5);
        strategy.rules[1].next_mode = Some(Mode::new(1));
        assert_eq!(strategy.size(), 6);
    }
}
