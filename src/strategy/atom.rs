//! Atoms: the smallest things that a player can test.

use std::fmt;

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

impl Relation {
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

    /// The atoms of an integer observable that takes the `values`, which ascend. On those values, any comparison with any
    /// constant means the same as one of these. The last never holds.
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
