//! LTL formulas with step bounds, in negation normal form: only atomic propositions are negated.

/// The step bound of a temporal operator: the steps `from..=to`, of which there is at least one. Without `to` there is
/// no last step, and the default is no bound at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps {
    pub from: u32,
    pub to: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    /// The index of an atomic proposition, and the truth value that it must have.
    Literal(usize, bool),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    Next(Box<Ltl>),
    Until(Box<Ltl>, Steps, Box<Ltl>),
    Release(Box<Ltl>, Steps, Box<Ltl>),
}

impl Ltl {
    pub const TRUE: Ltl = Ltl::And(Vec::new());
    pub const FALSE: Ltl = Ltl::Or(Vec::new());

    pub fn until(self, steps: Steps, target: Ltl) -> Ltl {
        Ltl::Until(Box::new(self), steps, Box::new(target))
    }

    pub fn release(self, steps: Steps, invariant: Ltl) -> Ltl {
        Ltl::Release(Box::new(self), steps, Box::new(invariant))
    }

    pub fn negated(&self) -> Ltl {
        match self {
            Ltl::Literal(atom, value) => Ltl::Literal(*atom, !value),
            Ltl::And(operands) => Ltl::Or(operands.iter().map(Ltl::negated).collect()),
            Ltl::Or(operands) => Ltl::And(operands.iter().map(Ltl::negated).collect()),
            Ltl::Next(operand) => Ltl::Next(Box::new(operand.negated())),
            Ltl::Until(left, steps, right) => left.negated().release(*steps, right.negated()),
            Ltl::Release(left, steps, right) => left.negated().until(*steps, right.negated()),
        }
    }

    /// Whether it is syntactically co-safe: every path that satisfies it has a finite prefix that already decides so.
    pub fn is_co_safe(&self) -> bool {
        match self {
            Ltl::Literal(..) => true,
            Ltl::And(operands) | Ltl::Or(operands) => operands.iter().all(Ltl::is_co_safe),
            Ltl::Next(operand) => operand.is_co_safe(),
            Ltl::Release(_, Steps { to: None, .. }, _) => false,
            Ltl::Until(left, _, right) | Ltl::Release(left, _, right) => left.is_co_safe() && right.is_co_safe(),
        }
    }
}
