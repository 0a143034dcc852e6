//! Properties with every name resolved and every type checked.

use std::sync::Arc;

use super::{Expr, ExprKind, Op, Type};
use crate::automata::Steps;
use crate::diagnostic::Span;
use crate::game::{ActionId, PlayerId};
use crate::number::{Interval, Rational};
use crate::solve::Comparison;
use crate::strategy::{Condition, Relation, Strategy};

/// A state formula, Boolean or numeric.
#[derive(Clone, Debug)]
pub struct Formula {
    pub kind: FormulaKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum FormulaKind {
    /// A largest subformula that reads only variables and constants.
    Expr(Expr),
    /// The label `"init"`.
    Initial,
    /// The label `"deadlock"`.
    Deadlock,
    Enabled(ActionId),
    /// An operator or function, with at least one operand that is no plain expression.
    Apply(Op, Vec<Formula>),
    Query(Box<Query>),
    Conditional(Box<Conditional>),
    Multi(Box<Multi>),
    /// `comp(…)`: one formula for each of the model's subsystems.
    Comp(Vec<Formula>),
    /// `E [ path ]`, or `A [ path ]` if `all`.
    Paths {
        all: bool,
        path: Box<Path>,
    },
    Knows {
        player: PlayerId,
        claim: Box<Formula>,
    },
    /// Over all states if `states` is absent.
    Filter {
        kind: Filter,
        operand: Box<Formula>,
        states: Option<Box<Formula>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Min,
    Max,
    ArgMin,
    ArgMax,
    Count,
    Sum,
    Avg,
    First,
    Range,
    Forall,
    Exists,
    State,
    Print,
    PrintAll,
}

/// A `P`, `R` or `S` operator with its coalition.
#[derive(Clone, Debug)]
pub struct Query {
    /// Absent where no `<<…>>` is written.
    pub coalition: Option<Coalition>,
    pub measure: Measure,
    pub question: Question,
    /// If the threshold in `question` was rounded, bounds on the one that is written.
    pub rounded: Option<Interval>,
}

/// `P=? [ event || condition ]`
#[derive(Clone, Debug)]
pub struct Conditional {
    pub event: Path,
    pub condition: Path,
    pub condition_span: Span,
}

/// Several objectives for one strategy.
#[derive(Clone, Debug)]
pub struct Multi {
    pub coalition: Option<Coalition>,
    pub goals: Vec<Subquery>,
    /// What must hold of the goals that have a threshold; an atom indexes `goals`.
    pub claim: Condition,
}

#[derive(Clone, Debug)]
pub struct Subquery {
    pub aim: Quantity,
    /// Never `Question::Value`.
    pub question: Question,
    /// As it is written.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Quantity {
    Single(Measure),
    /// `R{a}/{b} [ S ]`: the ratio of two expected long-run averages.
    Ratio {
        numerator: usize,
        denominator: usize,
    },
    /// `P>=1 [ R(path){a}/{b} [ S ] ]`: the goal's threshold holds on almost every path.
    AlmostSure {
        numerator: usize,
        denominator: Option<usize>,
    },
}

#[derive(Clone, Debug)]
pub struct Coalition {
    /// Distinct players, as written.
    pub members: Vec<Member>,
    /// The braces; absent for unrestricted strategies.
    pub bounds: Option<Bounds>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub player: PlayerId,
    pub strategy: Option<Arc<Declared>>,
}

/// At least one of `size` and `total` is there, and both are at least 1.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub size: Option<usize>,
    pub total: Option<usize>,
    pub recall: bool,
    pub randomised: bool,
}

#[derive(Clone, Debug)]
pub enum Question {
    /// `=?`, on a dtmc or under a coalition whose members are all declared.
    Value,
    Min,
    Max,
    Threshold(Comparison, Rational),
}

#[derive(Clone, Debug)]
pub enum Measure {
    Probability(Path),
    /// `S [ φ ]`: the long-run share of steps in which φ holds.
    SteadyState(Formula),
    Reward {
        structure: usize,
        objective: RewardObjective,
    },
}

#[derive(Clone, Debug)]
pub enum RewardObjective {
    /// `F φ`, or another co-safe formula: earned until it is seen to hold, and infinite if it never is.
    Until(Path),
    /// `Fc φ`
    Collected(Formula),
    /// `F0 φ`
    IfReached(Formula),
    /// `C<=n`
    Cumulative(u32),
    /// `I=n`
    Instantaneous(u32),
    /// `C`
    Total,
    /// `S`
    LongRun,
}

/// An LTL formula over state formulas. `=>`, `<=>` and `?:` between paths are spelled out with the rest.
#[derive(Clone, Debug)]
pub enum Path {
    /// A largest subformula without a temporal operator. It stays as written, even `true`: under `R` each `X` costs a step.
    State(Formula),
    Not(Box<Path>),
    And(Vec<Path>),
    Or(Vec<Path>),
    Next(Box<Path>),
    Eventually(Steps, Box<Path>),
    Always(Steps, Box<Path>),
    Until(Box<Path>, Steps, Box<Path>),
    WeakUntil(Box<Path>, Steps, Box<Path>),
    Release(Box<Path>, Steps, Box<Path>),
}

/// Something that a player can see.
#[derive(Clone, Debug)]
pub struct Observable {
    /// As it is written in a condition: `damp`, `"subquery"`, `(x<y)`, `x`.
    pub text: String,
    /// A Boolean is one atom; an integer gives one for each comparison with a constant.
    pub value: Formula,
    /// The parts of `text`, if it is a comparison that can be read out in words, as in "x is at most 3".
    pub comparison: Option<SimpleComparison>,
    /// Whether `text` is put in parentheses after `!`, so that `!x<=3` is shown as `!(x<=3)`.
    pub needs_brackets: bool,
}

/// A comparison of two names or literals that is written without spaces, such as `x<=3`, `x!=-1` or `(x<y)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimpleComparison {
    pub left: String,
    pub relation: Relation,
    pub right: String,
}

/// A strategy or sketch as the user declared it.
#[derive(Debug)]
pub struct Declared {
    pub name: String,
    pub player: PlayerId,
    pub strategy: Strategy,
    /// What `Condition::Atom` indexes.
    pub tests: Vec<Test>,
    /// For a sketch, how many rules come before its `...;`.
    pub hole: Option<usize>,
    pub span: Span,
    pub rule_spans: Vec<Span>,
}

/// A leaf of a declared condition.
#[derive(Clone, Debug)]
pub struct Test {
    /// Parses back as this one leaf wherever an atom may stand.
    pub text: String,
    pub formula: Formula,
    /// What is tested. It is a Boolean, even where it compares an observed integer with a constant.
    pub observable: Observable,
    /// Whether it is one of the player's atoms.
    pub is_atom: bool,
}

impl Observable {
    /// An observable whose text is one name, with or without quotes.
    pub(super) fn named(text: String, value: Formula) -> Self {
        Observable { text, value, comparison: None, needs_brackets: false }
    }
}

impl Coalition {
    /// Whether it has members, and each follows a declared strategy that leaves nothing to search for.
    pub fn is_declared(&self) -> bool {
        let is_fixed = |member: &Member| member.strategy.as_ref().is_some_and(|declared| declared.hole.is_none());
        !self.members.is_empty() && self.members.iter().all(is_fixed)
    }
}

impl Formula {
    pub fn expr(&self) -> Option<&Expr> {
        match &self.kind {
            FormulaKind::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    /// Whether its value in a state can be told from that state alone.
    pub fn is_local(&self) -> bool {
        match &self.kind {
            FormulaKind::Expr(_) | FormulaKind::Initial | FormulaKind::Deadlock | FormulaKind::Enabled(_) => true,
            FormulaKind::Apply(_, operands) => operands.iter().all(Formula::is_local),
            _ => false,
        }
    }

    /// An expression with rounding as an operator on formulas, which can be undecided where an expression must fail.
    pub fn unfolded(expr: &Expr) -> Option<Formula> {
        let ExprKind::Apply(op, operands) = &expr.kind else { return None };
        let kind = || FormulaKind::Apply(*op, operands.iter().cloned().map(Formula::from).collect());
        expr.has_rounding().then(|| Formula { kind: kind(), ty: expr.ty, span: expr.span })
    }

    /// The same formula, used at another place.
    pub(super) fn at(self, span: Span) -> Formula {
        match self.kind {
            FormulaKind::Expr(expr) => Expr { span, ..expr }.into(),
            _ => Formula { span, ..self },
        }
    }
}

impl From<Expr> for Formula {
    fn from(expr: Expr) -> Self {
        Formula { ty: expr.ty, span: expr.span, kind: FormulaKind::Expr(expr) }
    }
}
