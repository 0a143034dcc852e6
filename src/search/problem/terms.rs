//! Small edits of guards. Conditions and regular expressions have the same shape, so one trait serves both: leaves, one
//! unary operator (`!` or `*`), a product (`&` or `.`) and a sum (`|`).

use fastrand::Rng;

use self::BinaryOperator::{Product, Sum};
use crate::automata::Regex;
use crate::strategy::{Condition, Guard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOperator {
    /// Conjunction, or concatenation.
    Product,
    /// Disjunction, or union.
    Sum,
}

pub trait Term: Clone + PartialEq {
    const PRODUCT_COMMUTES: bool;

    /// Its negation, or its Kleene star.
    fn under_unary(self) -> Self;
    /// The product or the sum of two or more `operands`.
    fn combine(operator: BinaryOperator, operands: Vec<Self>) -> Self;
    fn is_sum(&self) -> bool;
    /// A leaf has no operands, and a unary operator has one.
    fn operands(&mut self) -> &mut [Self];
    /// If it is a leaf with a term inside, as a letter is, the leaves that hold a simpler term.
    fn simpler_leaves(&self) -> Vec<Self>;

    /// Its outermost operator, if it has two or more operands.
    fn operator(&self) -> BinaryOperator {
        if self.is_sum() { Sum } else { Product }
    }

    /// Its operands if it is made with `operator`, and otherwise just itself.
    fn flattened(mut self, operator: BinaryOperator) -> Vec<Self> {
        if self.operands().len() > 1 && self.operator() == operator { self.operands().to_vec() } else { vec![self] }
    }

    /// The product or the sum of two terms, without nesting where either has that operator already.
    fn joined(self, operator: BinaryOperator, other: Self) -> Self {
        let mut operands = self.flattened(operator);
        operands.extend(other.flattened(operator));
        Self::combine(operator, operands)
    }

    /// The term without its unary operator, or else without the operand at `index`.
    fn without(&mut self, index: usize) -> Self {
        let mut rest = self.operands().to_vec();
        if rest.len() > 1 {
            rest.remove(index);
        }
        if rest.len() == 1 { rest.remove(0) } else { Self::combine(self.operator(), rest) }
    }

    /// The sum of two terms, with their common factors written once: `a & b` and `a & c` give `a & (b | c)`.
    fn merged(&self, other: &Self) -> Self {
        let (mut own, mut others, mut shared) =
            (self.clone().flattened(Product), other.clone().flattened(Product), Vec::new());
        let movable = |factors: &[Self]| 0..if Self::PRODUCT_COMMUTES { factors.len() } else { 1 };
        while own.len().min(others.len()) > 1
            && let Some((a, b)) =
                movable(&own).find_map(|a| Some((a, movable(&others).find(|&b| own[a] == others[b])?)))
        {
            shared.push(own.remove(a));
            others.remove(b);
        }
        let product = |factors: Vec<Self>| factors.into_iter().reduce(|a, b| a.joined(Product, b)).expect("a factor");
        shared.push(product(own).joined(Sum, product(others)));
        product(shared)
    }

    /// The terms that result from dropping one operand or one unary operator, at any depth.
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

    /// Changes a random subterm. `leaf` makes a new leaf; if it is given an old one, it may make a similar one.
    fn mutate(&mut self, rng: &mut Rng, leaf: &mut impl FnMut(&mut Rng, Option<&Self>) -> Self) {
        let count = self.operands().len();
        if count > 0 && rng.u8(..3) > 0 {
            return self.operands()[rng.usize(..count)].mutate(rng, leaf);
        }
        *self = match (rng.u8(..8), count) {
            (0..3, 0) => leaf(rng, Some(self)),
            (0..3, _) => self.without(rng.usize(..count)),
            (3, 0) | (4, 0 | 2..) => self.clone().under_unary(),
            (3, 2..) => Self::combine(if self.is_sum() { Product } else { Sum }, self.operands().to_vec()),
            (5, _) if !Self::PRODUCT_COMMUTES => leaf(rng, None).joined(Product, self.clone()),
            (5 | 6, _) => self.clone().joined(Product, leaf(rng, None)),
            _ => self.clone().joined(Sum, leaf(rng, None)),
        };
    }
}

impl Term for Condition {
    const PRODUCT_COMMUTES: bool = true;

    fn under_unary(self) -> Self {
        Condition::Not(Box::new(self))
    }

    fn combine(operator: BinaryOperator, operands: Vec<Self>) -> Self {
        if operator == Sum { Condition::Or(operands) } else { Condition::And(operands) }
    }

    fn is_sum(&self) -> bool {
        matches!(self, Condition::Or(_))
    }

    fn operands(&mut self) -> &mut [Self] {
        match self {
            Condition::True | Condition::Atom(_) | Condition::Mode(_) => &mut [],
            Condition::Not(operand) => std::slice::from_mut(operand),
            Condition::And(operands) | Condition::Or(operands) => operands,
        }
    }

    fn simpler_leaves(&self) -> Vec<Self> {
        Vec::new()
    }
}

impl Term for Regex<Condition> {
    const PRODUCT_COMMUTES: bool = false;

    fn under_unary(self) -> Self {
        Regex::Star(Box::new(self))
    }

    fn combine(operator: BinaryOperator, operands: Vec<Self>) -> Self {
        if operator == Sum { Regex::Union(operands) } else { Regex::Concat(operands) }
    }

    fn is_sum(&self) -> bool {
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

/// A guard that holds where either of two does.
pub fn merged_guards(guard: &Guard, other: &Guard) -> Guard {
    match (guard, other) {
        (Guard::State(own), Guard::State(other)) => Guard::State(own.merged(other)),
        (Guard::History(own), Guard::History(other)) => Guard::History(own.merged(other)),
        _ => unreachable!("one list is of one kind"),
    }
}

/// The guards that result from dropping one operand or one unary operator.
pub fn simpler_guards(guard: &Guard) -> Vec<Guard> {
    match guard {
        Guard::State(condition) => condition.simpler().into_iter().map(Guard::State).collect(),
        Guard::History(regex) => regex.simpler().into_iter().map(Guard::History).collect(),
    }
}
