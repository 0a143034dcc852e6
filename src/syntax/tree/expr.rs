//! Expressions as they are written. Models and properties share them; `program` says what may stand where.

use super::node::{Kind, Name, Node, deepest};
use crate::diagnostic::Span;

pub type Expr = Node<ExprKind>;

#[derive(Clone, Debug)]
pub enum ExprKind {
    Bool(bool),
    Integer(String),
    Decimal(String),
    /// `@n`, with its `@`.
    Mode(String),
    Name(String),
    /// `x'`
    Primed(String),
    /// A label, an observable or a named property.
    Quoted(String),
    Parenthesised(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Two or more operands of one operator, grouped to the left. `+` and `-` are not here: they mix freely, in a
    /// `Sum`.
    Infix(Infix, Vec<Expr>),
    /// Two or more terms.
    Sum(Vec<Term>),
    /// `c1 ? v1 : c2 ? v2 : v`, with the operands in that order.
    Conditional(Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// `{a,b}`, as an argument of a call.
    Players(Vec<Name>),
    Filter(Name, Vec<Expr>),
    Temporal(Temporal, Box<[Bound]>, Vec<Expr>),
    /// `E [ path ]`, or `A [ path ]` if `all`.
    Paths {
        all: bool,
        path: Box<Expr>,
    },
    Query(Box<Query>),
    /// A coalition before a query, `A [ … ]`, a call of `multi`, or a combination of queries in parentheses.
    Strategic(Box<Coalition>, Box<Expr>),
    Equilibrium(Box<Equilibrium>),
    Error,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub is_subtracted: bool,
    pub expr: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Implies,
    Iff,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    AtLeast,
    Greater,
    Plus,
    Minus,
    Times,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Next,
    Eventually,
    Always,
    Until,
    WeakUntil,
    Release,
}

/// A bound of a temporal operator, as in `F<=3`, `F[2,5]` or `F{"fuel"}<=3`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub counted: Counted,
    pub limit: Limit,
}

/// What a bound limits.
#[derive(Clone, Debug)]
pub enum Counted {
    Steps,
    /// The reward of the structure with this quoted name.
    Reward(Expr),
    /// The word in `F^{steps<=3}`.
    Word(Name),
}

#[derive(Clone, Debug)]
pub enum Limit {
    Compared(Infix, Expr),
    Interval(Expr, Expr),
}

#[derive(Clone, Debug)]
pub struct Coalition {
    /// Whether it is written `[[…]]`, and not `<<…>>`.
    pub dual: bool,
    /// There is one group, except in an equilibrium query such as `<<a:b>>`.
    pub groups: Vec<Group>,
    /// The items in the braces after it, as in `{size<=3, recall}`.
    pub options: Option<Vec<Expr>>,
    /// The coalition after `against`, which `span` does not include.
    pub against: Option<Box<Coalition>>,
    pub span: Span,
}

/// `<<a:b>>max=? (sum)`
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub coalition: Coalition,
    pub optimum: Optimum,
    pub question: Question,
    pub sum: Expr,
}

#[derive(Clone, Debug)]
pub enum Group {
    Everybody,
    Members(Vec<Member>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub player: Name,
    pub strategy: Option<Name>,
    /// The items in the braces after `with`.
    pub options: Option<Vec<Expr>>,
}

/// A `P`, `R`, `S` or `T` operator.
#[derive(Clone, Debug)]
pub struct Query {
    pub measure: Measure,
    pub optimum: Option<Optimum>,
    /// The second optimum of `Pmaxmin`, which ranges over the probabilities that intervals allow.
    pub interval_optimum: Option<Optimum>,
    /// `=?` or a threshold. Only the terms of an equilibrium query may have neither.
    pub question: Option<Question>,
    pub objective: Objective,
    /// What follows `||` in a conditional probability.
    pub condition: Option<Expr>,
    pub filter: Option<OldFilter>,
}

#[derive(Clone, Debug)]
pub enum Measure {
    Probability,
    SteadyState,
    /// `T`
    Steps,
    /// `R(mode){a}/{b}`, with up to two structures.
    Reward {
        mode: Option<Name>,
        structures: Vec<Expr>,
        /// What else stands in the braces, as in `R{"r",disc=0.9}`.
        options: Vec<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimum {
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub enum Question {
    Value,
    Threshold(Infix, Expr),
}

#[derive(Clone, Debug)]
pub enum Objective {
    Path(Expr),
    Collected(Expr),
    IfReached(Expr),
    Cumulative(Expr),
    Instantaneous(Expr),
    Total,
    /// `Cdiscount=factor`
    Discounted(Expr),
    LongRun,
}

/// PRISM's old form of a filter, `{states}{min}{max}`, within a query's brackets.
#[derive(Clone, Debug)]
pub struct OldFilter {
    pub states: Expr,
    pub optima: Vec<Optimum>,
}

impl Expr {
    /// The expression without the parentheses around it.
    pub fn bare(&self) -> &Expr {
        match &self.kind {
            ExprKind::Parenthesised(inner) => inner.bare(),
            _ => self,
        }
    }
}

impl Coalition {
    /// The items in all its braces, and in those of the coalition that it is `against`.
    pub fn all_options(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(self).chain(self.against.as_deref()).flat_map(|coalition| {
            let members = coalition.groups.iter().flat_map(|group| match group {
                Group::Everybody => &[][..],
                Group::Members(members) => members,
            });
            members.map(|member| &member.options).chain([&coalition.options]).flatten().flatten()
        })
    }
}

impl Bound {
    /// Whether it limits a reward, and not the steps. A `rew` without a name means the first structure.
    pub fn limits_reward(&self) -> bool {
        matches!(&self.counted, Counted::Reward(_))
            || matches!(&self.counted, Counted::Word(word) if word.text == "rew")
    }
}

impl Limit {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        match self {
            Limit::Compared(_, value) => std::iter::once(value).chain(None),
            Limit::Interval(from, to) => std::iter::once(from).chain(Some(to)),
        }
    }
}

impl Measure {
    /// An `R` operator, with the items of each of its pairs of braces. The first item is the structure, unless it has
    /// the form of an option, `name=value`.
    pub fn reward(mode: Option<Name>, braces: Vec<Vec<Expr>>) -> Measure {
        let (mut structures, mut options) = (Vec::new(), Vec::new());
        for (position, item) in braces.into_iter().flat_map(|items| items.into_iter().enumerate()) {
            let is_option = position > 0 || matches!(item.kind, ExprKind::Infix(Infix::Equal, _));
            if is_option { &mut options } else { &mut structures }.push(item);
        }
        Measure::Reward { mode, structures, options }
    }
}

impl Question {
    fn threshold(&self) -> Option<&Expr> {
        if let Question::Threshold(_, threshold) = self { Some(threshold) } else { None }
    }
}

impl Query {
    pub fn options(&self) -> &[Expr] {
        match &self.measure {
            Measure::Reward { options, .. } => options,
            _ => &[],
        }
    }

    pub fn structures(&self) -> &[Expr] {
        match &self.measure {
            Measure::Reward { structures, .. } => structures,
            _ => &[],
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Expr> {
        let threshold = self.question.as_ref().and_then(Question::threshold);
        let operand = match &self.objective {
            Objective::Path(operand)
            | Objective::Collected(operand)
            | Objective::IfReached(operand)
            | Objective::Cumulative(operand)
            | Objective::Discounted(operand)
            | Objective::Instantaneous(operand) => Some(operand),
            Objective::Total | Objective::LongRun => None,
        };
        self.structures()
            .iter()
            .chain(self.options())
            .chain(threshold)
            .chain(operand)
            .chain(&self.condition)
            .chain(self.filter.as_ref().map(|filter| &filter.states))
    }
}

impl Kind for ExprKind {
    const ERROR: Self = ExprKind::Error;

    fn deepest_child(&self) -> Option<u32> {
        use ExprKind::*;
        match self {
            Bool(_) | Integer(_) | Decimal(_) | Mode(_) | Name(_) | Primed(_) | Quoted(_) | Players(_) | Error => None,
            Parenthesised(child) | Not(child) | Negate(child) | Paths { path: child, .. } => Some(child.depth),
            Infix(_, children) | Conditional(children) | Call(_, children) | Filter(_, children) => deepest(children),
            Sum(terms) => deepest(terms.iter().map(|term| &term.expr)),
            Temporal(_, bounds, children) => {
                deepest(children.iter().chain(bounds.iter().flat_map(|bound| bound.limit.values())))
            }
            Query(query) => deepest(query.parts()),
            Strategic(coalition, body) => deepest(coalition.all_options().chain([&**body])),
            Equilibrium(own) => deepest(own.coalition.all_options().chain(own.question.threshold()).chain([&own.sum])),
        }
    }
}
