//! LTL with step bounds, in negation normal form.

/// The steps `from..=to`, which are not empty. The default is no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps {
    pub from: u32,
    pub to: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    /// An atom, and the truth value that it must have.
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

    /// Whether, by its form, every path that satisfies it shows so after finitely many steps.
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
