/// A regular expression whose letters are tests of type `L`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Regex<L> {
    Letter(L),
    Star(Box<Regex<L>>),
    /// Two or more, one after the other.
    Concat(Vec<Regex<L>>),
    /// Two or more alternatives.
    Union(Vec<Regex<L>>),
}
