//! Small changes to guards. Conditions and regular expressions have the same shape: leaves, one unary operator, and
//! two binary ones of which one lists alternatives.

use fastrand::Rng;

use crate::automata::Regex;
use crate::strategy::{Condition, Guard};

pub trait Term: Clone + PartialEq {
    /// Whether the order of operands matters where they are no alternatives.
    const ORDERED: bool;

    fn under_unary(self) -> Self;
    fn list(alternative: bool, operands: Vec<Self>) -> Self;
    fn is_alternative(&self) -> bool;
    fn operands(&mut self) -> &mut [Self];
    /// For a leaf, what it becomes when something inside it is dropped.
    fn simpler_leaves(&self) -> Vec<Self>;

    fn joined(mut self, alternative: bool, mut other: Self) -> Self {
        let spread = |term: &mut Self| {
            let alike = term.operands().len() > 1 && term.is_alternative() == alternative;
            if alike { term.operands().to_vec() } else { vec![term.clone()] }
        };
        Self::list(alternative, [spread(&mut self), spread(&mut other)].concat())
    }

    /// Without its unary operator, or else without the operand at `index`.
    fn without(&mut self, index: usize) -> Self {
        let mut rest = self.operands().to_vec();
        if rest.len() > 1 {
            rest.remove(index);
        }
        if rest.len() == 1 { rest.remove(0) } else { Self::list(self.is_alternative(), rest) }
    }

    /// Either of two terms, with what they share written once: `a & b` and `a & c` give `a & (b | c)`.
    fn merged(&self, other: &Self) -> Self {
        let factors = |mut term: Self| {
            if term.operands().len() > 1 && !term.is_alternative() { term.operands().to_vec() } else { vec![term] }
        };
        let (mut own, mut others, mut shared) = (factors(self.clone()), factors(other.clone()), Vec::new());
        let movable = |factors: &[Self]| 0..if Self::ORDERED { 1 } else { factors.len() };
        while own.len().min(others.len()) > 1
            && let Some((a, b)) =
                movable(&own).find_map(|a| Some((a, movable(&others).find(|&b| own[a] == others[b])?)))
        {
            shared.push(own.remove(a));
            others.remove(b);
        }
        let product = |factors: Vec<Self>| factors.into_iter().reduce(|a, b| a.joined(false, b)).expect("a factor");
        shared.push(product(own).joined(true, product(others)));
        product(shared)
    }

    /// Each way to drop one operand or one unary operator.
    fn simpler(&self) -> Vec<Self> {
        let (mut term, mut all) = (self.clone(), self.simpler_leaves());
        for index in 0..term.operands().len() {
            all.push(term.without(index));
            for operand in term.operands()[index].simpler() {
                let mut changed = term.clone();
                changed.operands()[index] = operand;
                all.push(changed);
            }
        }
        all
    }

    /// Changes a random subterm. `leaf` makes a new leaf, like the one that it is given if that is possible.
    fn mutate(&mut self, rng: &mut Rng, leaf: &mut impl FnMut(&mut Rng, Option<&Self>) -> Self) {
        let count = self.operands().len();
        if count > 0 && rng.u8(..3) > 0 {
            return self.operands()[rng.usize(..count)].mutate(rng, leaf);
        }
        *self = match (rng.u8(..8), count) {
            (0..3, 0) => leaf(rng, Some(self)),
            (0..3, _) => self.without(rng.usize(..count)),
            (3, 0) | (4, 0 | 2..) => self.clone().under_unary(),
            (3, 2..) => Self::list(!self.is_alternative(), self.operands().to_vec()),
            (5, _) if Self::ORDERED => leaf(rng, None).joined(false, self.clone()),
            (5 | 6, _) => self.clone().joined(false, leaf(rng, None)),
            _ => self.clone().joined(true, leaf(rng, None)),
        };
    }
}

impl Term for Condition {
    const ORDERED: bool = false;

    fn under_unary(self) -> Self {
        Condition::Not(Box::new(self))
    }

    fn list(alternative: bool, operands: Vec<Self>) -> Self {
        if alternative { Condition::Or(operands) } else { Condition::And(operands) }
    }

    fn is_alternative(&self) -> bool {
        matches!(self, Condition::Or(_))
    }

    fn operands(&mut self) -> &mut [Self] {
        match self {
            Condition::True | Condition::Atom(_) => &mut [],
            Condition::Not(operand) => std::slice::from_mut(operand),
            Condition::And(operands) | Condition::Or(operands) => operands,
        }
    }

    fn simpler_leaves(&self) -> Vec<Self> {
        Vec::new()
    }
}

impl Term for Regex<Condition> {
    const ORDERED: bool = true;

    fn under_unary(self) -> Self {
        Regex::Star(Box::new(self))
    }

    fn list(alternative: bool, operands: Vec<Self>) -> Self {
        if alternative { Regex::Union(operands) } else { Regex::Concat(operands) }
    }

    fn is_alternative(&self) -> bool {
        matches!(self, Regex::Union(_))
    }

    fn operands(&mut self) -> &mut [Self] {
        match self {
            Regex::Letter(_) => &mut [],
            Regex::Star(operand) => std::slice::from_mut(operand),
            Regex::Concat(operands) | Regex::Union(operands) => operands,
        }
    }

    fn simpler_leaves(&self) -> Vec<Self> {
        let Regex::Letter(condition) = self else { return Vec::new() };
        condition.simpler().into_iter().map(Regex::Letter).collect()
    }
}

pub fn merged_guards(guard: &Guard, other: &Guard) -> Guard {
    match (guard, other) {
        (Guard::State(own), Guard::State(other)) => Guard::State(own.merged(other)),
        (Guard::History(own), Guard::History(other)) => Guard::History(own.merged(other)),
        _ => unreachable!("one list is of one kind"),
    }
}

pub fn simpler_guards(guard: &Guard) -> Vec<Guard> {
    match guard {
        Guard::State(condition) => condition.simpler().into_iter().map(Guard::State).collect(),
        Guard::History(regex) => regex.simpler().into_iter().map(Guard::History).collect(),
    }
}
