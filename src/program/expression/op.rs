//! The operators and functions of expressions, with the parts of their meaning that need no rational arithmetic.

use crate::syntax::Infix;

/// An operator or a built-in function. `And`, `Or`, `Add`, `Mul`, `Div`, `Min` and `Max` take any number of operands.
/// `Ite` (if-then-else) takes any odd number, as in `c1 ? v1 : c2 ? v2 : v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Implies,
    Iff,
    Ite,
    Neg,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Floor,
    Ceil,
    Round,
    Pow,
    Mod,
    Log,
    /// The last case of a name such as `busy{turn}`, whose operands are the numbers in its braces. It always fails.
    Absent,
}

impl Op {
    /// The result of an arithmetic operator on two integers. It is `None` for an error, such as an overflow.
    #[inline]
    pub fn on_integers(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::Min => Some(a.min(b)),
            Op::Max => Some(a.max(b)),
            Op::Pow => a.checked_pow(b.try_into().ok()?),
            Op::Mod if b > 0 => Some(a.rem_euclid(b)),
            _ => None,
        }
    }

    /// The comparison that holds of two numbers just where this one fails: `>=` for `<`.
    pub fn negated(self) -> Op {
        match self {
            Op::Eq | Op::Iff => Op::Ne,
            Op::Ne => Op::Eq,
            Op::Lt => Op::Ge,
            Op::Le => Op::Gt,
            Op::Gt => Op::Le,
            Op::Ge => Op::Lt,
            _ => unreachable!("a comparison"),
        }
    }

    /// The comparison that means the same with its sides swapped: `>` for `<`.
    pub fn mirrored(self) -> Op {
        match self {
            Op::Lt => Op::Gt,
            Op::Le => Op::Ge,
            Op::Gt => Op::Lt,
            Op::Ge => Op::Le,
            symmetric => symmetric,
        }
    }
}

impl From<Infix> for Op {
    fn from(infix: Infix) -> Op {
        match infix {
            Infix::Implies => Op::Implies,
            Infix::Iff => Op::Iff,
            Infix::Or => Op::Or,
            Infix::And => Op::And,
            Infix::Equal => Op::Eq,
            Infix::NotEqual => Op::Ne,
            Infix::Less => Op::Lt,
            Infix::AtMost => Op::Le,
            Infix::AtLeast => Op::Ge,
            Infix::Greater => Op::Gt,
            Infix::Plus => Op::Add,
            Infix::Minus => Op::Sub,
            Infix::Times => Op::Mul,
            Infix::Divide => Op::Div,
            Infix::Power => Op::Pow,
        }
    }
}
