//! Lists of rules and their size.

use crate::automata::Regex;
use crate::game::ActionId;
use crate::number::Rational;

/// A Boolean combination of atoms, which are numbered by whoever holds the list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Condition {
    True,
    Atom(usize),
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
    /// Distinct actions, with positive probabilities that sum to 1.
    pub play: Vec<(ActionId, Rational)>,
}

/// The first rule whose guard holds and all of whose actions are enabled decides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Strategy {
    pub rules: Vec<Rule>,
}

/// Operands and the binary operators between them.
fn joined(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.map(|size| size + 1).sum::<usize>() - 1
}

impl Condition {
    pub fn size(&self) -> usize {
        match self {
            Condition::True | Condition::Atom(_) => 1,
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
    pub fn size(&self) -> usize {
        match self {
            Guard::State(condition) => condition.size(),
            Guard::History(regex) => regex.size(),
        }
    }
}

impl Strategy {
    /// The number of symbols in all conditions, brackets aside.
    pub fn size(&self) -> usize {
        self.rules.iter().map(|rule| rule.guard.size()).sum()
    }
}
