//! Atoms: the smallest things that a player can test.

use std::fmt;
use std::ops::RangeInclusive;

use crate::budget::{Budget, Stop};
use crate::game::{Partition, StateSet, set_of};

index_vec::define_index_type! {
    /// One of the things that a player observes: a Boolean, or an integer.
    pub struct ObservableId = u32;
}

/// How an observed value compares with a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
}

/// The test `observable relation constant`, as in `x<=3`. A Boolean observable has the values 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub observable: ObservableId,
    pub relation: Relation,
    pub constant: i64,
}

/// The value of one observable in each state, or in each class of states.
#[derive(Clone)]
pub enum ObservedValues {
    Boolean(StateSet),
    Integer(Vec<i64>),
}

impl ObservedValues {
    #[inline]
    pub fn at(&self, index: usize) -> i64 {
        match self {
            ObservedValues::Boolean(set) => set[index].into(),
            ObservedValues::Integer(values) => values[index],
        }
    }

    /// The values at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Self {
        self.of_same_type(indices.len(), |at| self.at(indices[at]))
    }

    /// Values of the same type, which are `value` of each index below `count`.
    pub fn of_same_type(&self, count: usize, value: impl Fn(usize) -> i64) -> Self {
        match self {
            ObservedValues::Boolean(_) => ObservedValues::Boolean(set_of(count, |index| value(index) != 0)),
            ObservedValues::Integer(_) => ObservedValues::Integer((0..count).map(value).collect()),
        }
    }

    /// Refines `partition`, so that states with different values lie in different blocks.
    pub fn split(&self, partition: &mut Partition, budget: &Budget) -> Result<(), Stop> {
        match self {
            ObservedValues::Boolean(set) => partition.split_by(set),
            ObservedValues::Integer(values) => partition.split(budget, |state| values[state as usize])?,
        }
        Ok(())
    }
}

impl Relation {
    /// The least range that has all values that stand in this relation to `constant`.
    pub fn range(self, constant: i64) -> RangeInclusive<i64> {
        match self {
            Relation::Less => i64::MIN..=constant.saturating_sub(1),
            Relation::AtMost => i64::MIN..=constant,
            Relation::Equal => constant..=constant,
            Relation::NotEqual => i64::MIN..=i64::MAX,
            Relation::AtLeast => constant..=i64::MAX,
            Relation::Greater => constant.saturating_add(1)..=i64::MAX,
        }
    }

    /// The relation that holds just where this one fails.
    pub fn negated(self) -> Self {
        match self {
            Relation::Less => Relation::AtLeast,
            Relation::AtMost => Relation::Greater,
            Relation::Equal => Relation::NotEqual,
            Relation::NotEqual => Relation::Equal,
            Relation::AtLeast => Relation::Less,
            Relation::Greater => Relation::AtMost,
        }
    }
}

/// Its symbol in the PRISM language.
impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Relation::Less => "<",
            Relation::AtMost => "<=",
            Relation::Equal => "=",
            Relation::NotEqual => "!=",
            Relation::AtLeast => ">=",
            Relation::Greater => ">",
        })
    }
}

impl Atom {
    /// The one atom of a Boolean observable: that it is true.
    pub fn boolean(observable: ObservableId) -> Self {
        Atom { observable, relation: Relation::Equal, constant: 1 }
    }

    /// The atoms of an integer observable that takes the `values`, which ascend. On those values, any comparison with
    /// any constant means the same as one of these. The last never holds.
    pub fn comparisons(observable: ObservableId, values: &[i64]) -> impl Iterator<Item = Self> {
        let relations = [Relation::AtMost, Relation::Greater, Relation::Equal, Relation::NotEqual];
        let with = move |&constant: &i64| relations.map(|relation| Atom { observable, relation, constant });
        values.iter().flat_map(with).chain([Atom { observable, relation: Relation::Less, constant: values[0] }])
    }

    /// Whether the atom holds in a state where its observable has this `value`.
    #[inline]
    pub fn holds(&self, value: i64) -> bool {
        match self.relation {
            Relation::Less => value < self.constant,
            Relation::AtMost => value <= self.constant,
            Relation::Equal => value == self.constant,
            Relation::NotEqual => value != self.constant,
            Relation::AtLeast => value >= self.constant,
            Relation::Greater => value > self.constant,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn the_atoms_of_an_integer_mean_all_that_a_comparison_can() {
        let (observable, values) = (ObservableId::new(0), [-2, 0, 1, 5]);
        let meaning = |atom: Atom| values.map(|value| atom.holds(value));
        let meanings: Vec<_> = Atom::comparisons(observable, &values).map(meaning).collect();
        for relation in [Less, AtMost, Equal, NotEqual, AtLeast, Greater] {
            for constant in -4..8 {
                let atom = Atom { observable, relation, constant };
                assert!(meanings.contains(&meaning(atom)), "{atom:?}");
                assert_eq!(meaning(Atom { relation: relation.negated(), ..atom }), meaning(atom).map(|holds| !holds));
            }
        }
    }
}
