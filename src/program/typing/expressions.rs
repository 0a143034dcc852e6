//! Type-checks expressions and state formulas. Models and properties share this code: an expression is a formula that
//! needs no model checking.

use super::scope::{Compiled, Reported, Scope, all};
use crate::diagnostic::{Diagnostic, Iteration, Span};
use crate::number::{Interval, Rational};
use crate::program::{Expr, ExprKind, ExprValue, Formula, FormulaKind, Op, Type, constants};
use crate::syntax::{self, ExprKind as Written, Infix, Name, Term};

impl<'a> Scope<'a> {
    pub fn formula(&mut self, written: &'a syntax::Expr) -> Compiled<Formula> {
        self.nested(written.span, |scope| scope.formula_of_kind(written))
    }

    /// Checks a formula that must have the type `ty`.
    pub fn typed(&mut self, written: &'a syntax::Expr, ty: Type) -> Compiled<Formula> {
        let formula = self.formula(written)?;
        self.expect(formula, ty)
    }

    /// Checks the right side of an assignment, which is a plain expression that may read primed variables.
    pub fn assigned(&mut self, written: &'a syntax::Expr, ty: Type) -> Compiled<Expr> {
        match self.typed(written, ty)?.kind {
            FormulaKind::Expr(expr) => Ok(expr),
            _ => self.fail(written.span, "only constants and variables may be used here"),
        }
    }

    /// Checks a plain expression, which reads only constants and unprimed variables.
    pub fn expr(&mut self, written: &'a syntax::Expr, ty: Type) -> Compiled<Expr> {
        let expr = self.assigned(written, ty)?;
        self.unprimed(&expr).and(Ok(expr))
    }

    pub fn unprimed(&mut self, expr: &Expr) -> Compiled<()> {
        match expr.find_leaf(|leaf| matches!(leaf, ExprKind::Primed(_))) {
            Some(primed) => self.fail(primed.span, "a primed variable can be read only on the right of an assignment"),
            None => Ok(()),
        }
    }

    pub fn require_constant(&mut self, expr: &Expr) -> Compiled<()> {
        let variable = expr.find_leaf(|leaf| matches!(leaf, ExprKind::Variable(_) | ExprKind::Primed(_)));
        let Some(variable) = variable else { return Ok(()) };
        let error = Diagnostic::error("this must be constant").at(expr.span);
        Err(self.report(error.secondary(variable.span, "but this is a variable")))
    }

    /// The value of an expression that must be constant. It is `None` if it uses a constant that was given no value.
    pub fn constant_value(&mut self, expr: &Expr) -> Compiled<Option<ExprValue>> {
        self.require_constant(expr)?;
        if expr.find_leaf(|leaf| matches!(leaf, ExprKind::Undefined)).is_some() {
            return Ok(None);
        }
        expr.evaluate(&[]).map(Some).map_err(|error| self.report(error))
    }

    pub fn constant(&mut self, written: &'a syntax::Expr, ty: Type) -> Compiled<ExprValue> {
        let expr = self.expr(written, ty)?;
        self.constant_value(&expr)?.ok_or(Reported)
    }

    pub fn integer(&mut self, written: &'a syntax::Expr) -> Compiled<i64> {
        Ok(self.constant(written, Type::Int)?.integer().expect("an integer"))
    }

    /// The value of a finite constant and, if `pow` or `log` has rounded it, bounds on its true value.
    pub fn rational(&mut self, written: &'a syntax::Expr) -> Compiled<(Rational, Option<Interval>)> {
        let value = self.constant(written, Type::Real)?;
        let Some(rational) = value.rational() else {
            return self.fail(written.span, format!("this must be finite, but is {value}"));
        };
        match value.is_rounded().then(|| value.bounds()) {
            Some(bounds) if !(bounds.upper - bounds.lower).is_finite() => {
                self.fail(written.span, "this must be finite, and `pow` or `log` rounds too much to tell")
            }
            bounds => Ok((rational, bounds)),
        }
    }

    /// The formula, if it can stand for a `ty`. An `int` can stand for a `double`, and a whole quotient of constants
    /// for an `int`.
    pub fn expect(&mut self, formula: Formula, ty: Type) -> Compiled<Formula> {
        match (formula.ty, ty) {
            (Type::Real, Type::Int) if let Some(int) = formula.expr().and_then(Expr::as_int) => return Ok(int.into()),
            (found, wanted) if found == wanted || (found, wanted) == (Type::Int, Type::Real) => return Ok(formula),
            _ => {}
        }
        let phrase = |ty| match ty {
            Type::Bool => "a bool",
            Type::Int => "an int",
            Type::Real => "a double",
        };
        let wanted = if ty == Type::Real { "a number" } else { phrase(ty) };
        let error = Diagnostic::error(format!("expected {wanted}, found {}", phrase(formula.ty))).at(formula.span);
        Err(self.report(match (formula.ty, ty) {
            (Type::Real, Type::Int) if let Some((span, value)) = formula.expr().and_then(Expr::fractional_quotient) => {
                let help = "`floor`, `ceil` and `round` give an int; a constant can be declared `const double`";
                error.at(span).note(format!("a quotient is an int only if it is whole, and this is {value}")).help(help)
            }
            (Type::Real, Type::Int) if formula.expr().is_some_and(|expr| expr.constant().is_some()) => error.help(
                "a constant is an int unless it is declared `const double`; `floor`, `ceil` and `round` give an int",
            ),
            (Type::Real, Type::Int) => {
                error.help("`floor`, `ceil` and `round` give an int; `/` on a variable gives a double")
            }
            (Type::Bool, _) => error.help("`condition ? 1 : 0` turns a bool into a number"),
            _ => error.help("compare it with something, as in `… > 0`"),
        }))
    }

    fn formula_of_kind(&mut self, written: &'a syntax::Expr) -> Compiled<Formula> {
        let span = written.span;
        match &written.kind {
            Written::Bool(truth) => self.literal(Ok(ExprValue::Bool(*truth)), span),
            Written::Integer(text) => self.literal(constants::integer(text), span),
            Written::Decimal(text) => self.literal(constants::decimal(text).map(ExprValue::Real), span),
            Written::Name(name) => self.operand(name, span, Self::lookup),
            Written::Quoted(name) => self.operand(name, span, Self::lookup_quoted),
            Written::Primed(name) => self.operand(name, span, Self::primed),
            Written::Parenthesised(inner) => self.formula(inner),
            Written::Not(operand) => self.operation(Op::Not, std::slice::from_ref(operand), span),
            // -2147483648 is read as one literal, because 2147483648 does not fit in 32 bits.
            Written::Negate(operand) if let Written::Integer(text) = &operand.kind => {
                self.literal(constants::integer(&format!("-{text}")), span)
            }
            Written::Negate(operand) => self.operation(Op::Neg, std::slice::from_ref(operand), span),
            Written::Infix(infix, operands) => self.operation(Op::from(*infix), operands, span),
            Written::Conditional(operands) => self.operation(Op::Ite, operands, span),
            Written::Sum(terms) => self.sum(terms, span),
            Written::Call(name, arguments) => self.call(name, arguments, span),
            Written::Filter(name, arguments) => self.filter(name, arguments, span),
            Written::Query(query) => self.query(None, query, span),
            Written::Strategic(coalition, body) if coalition.dual && compares_extreme(body) => {
                self.fail(span, "under `[[…]]`, write a threshold without `min` or `max`")
            }
            Written::Strategic(coalition, body) => self.strategic(coalition, body, span),
            Written::Paths { all, path } => self.paths(*all, path, span),
            Written::Equilibrium(equilibrium) => self.equilibrium(equilibrium, span),
            Written::Temporal(..) | Written::Mode(_) | Written::Players(_) => Err(self.report(misplaced(written))),
            Written::Error => Err(Reported),
        }
    }

    fn literal(&mut self, value: Result<ExprValue, String>, span: Span) -> Compiled<Formula> {
        value.map(|value| Expr::literal(value, span).into()).or_else(|cause| self.fail(span, cause))
    }

    fn primed(&mut self, name: &str, span: Span) -> Compiled<Formula> {
        match self.lookup(name, span)?.expr() {
            _ if self.model.is_some() => self.fail(span, "a primed variable can be read only in a model's updates"),
            Some(&Expr { kind: ExprKind::Variable(variable), ty, .. }) => {
                Ok(Expr::new(ExprKind::Primed(variable), ty, span).into())
            }
            _ => self.fail(span, format!("`{name}` is no variable, so it cannot be primed")),
        }
    }

    fn sum(&mut self, terms: &'a [Term], span: Span) -> Compiled<Formula> {
        if let [Term { expr: left, .. }, Term { is_subtracted: true, expr: right }] = terms {
            let operands = all([self.formula(left), self.formula(right)])?;
            return self.apply(Op::Sub, operands, span);
        }
        let terms = all(terms.iter().map(|Term { is_subtracted, expr }| {
            let operand = self.formula(expr)?;
            if *is_subtracted { self.apply(Op::Neg, vec![operand], expr.span) } else { Ok(operand) }
        }))?;
        self.apply(Op::Add, terms, span)
    }

    fn operation(&mut self, op: Op, operands: &'a [syntax::Expr], span: Span) -> Compiled<Formula> {
        if let (
            Op::Lt | Op::Le | Op::Gt | Op::Ge,
            Written::Infix(Infix::Less | Infix::AtMost | Infix::AtLeast | Infix::Greater, _),
        ) = (op, &operands[0].kind)
        {
            return Err(self.report(Diagnostic::error("comparisons do not chain").at(span).help("write `a<x & x<b`")));
        }
        let operands = all(operands.iter().map(|operand| self.formula(operand)))?;
        self.apply(op, operands, span)
    }

    /// Checks the types of the operands of `op`, and applies it.
    pub fn apply(&mut self, op: Op, operands: Vec<Formula>, span: Span) -> Compiled<Formula> {
        let last = operands.len() - 1;
        let like = |operand: &Formula| if operand.ty == Type::Bool { Type::Bool } else { Type::Real };
        let (first, value) = (like(&operands[0]), like(&operands[last.min(1)]));
        let operands = all(operands.into_iter().enumerate().map(|(index, operand)| {
            let wanted = match op {
                Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff => Type::Bool,
                Op::Ite if index % 2 == 0 && index < last => Type::Bool,
                Op::Ite => value,
                Op::Eq | Op::Ne => first,
                Op::Mod => Type::Int,
                _ => Type::Real,
            };
            self.expect(operand, wanted)
        }))?;
        let ty = match op {
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff => Type::Bool,
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => Type::Bool,
            Op::Floor | Op::Ceil | Op::Round => Type::Int,
            Op::Div | Op::Log => Type::Real,
            _ if operands.iter().any(|operand| operand.ty == Type::Real) => Type::Real,
            _ => operands[last].ty,
        };
        Ok(match operands.iter().map(|operand| operand.expr().cloned()).collect() {
            Some(plain) => Expr::apply(op, plain, ty, span).into(),
            None => Formula { kind: FormulaKind::Apply(op, operands), ty, span },
        })
    }

    fn call(&mut self, name: &'a Name, arguments: &'a [syntax::Expr], span: Span) -> Compiled<Formula> {
        // A renaming can replace a function, but there `count` is meant to be the variable of that name.
        let name = if syntax::NUMERIC_QUANTIFIERS.contains(&name.text.as_str()) { name } else { self.renamed(name) };
        let boolean = |kind| Formula { kind, ty: Type::Bool, span };
        let usage = match (name.text.as_str(), arguments) {
            ("min", _) => return self.operation(Op::Min, arguments, span),
            ("max", _) => return self.operation(Op::Max, arguments, span),
            ("floor", [_]) => return self.operation(Op::Floor, arguments, span),
            ("ceil", [_]) => return self.operation(Op::Ceil, arguments, span),
            ("round", [_]) => return self.operation(Op::Round, arguments, span),
            ("pow", [_, _]) => return self.operation(Op::Pow, arguments, span),
            ("mod", [_, _]) => return self.operation(Op::Mod, arguments, span),
            ("log", [_, _]) => return self.operation(Op::Log, arguments, span),
            ("multi", _) => return self.multi(None, arguments, span),
            ("comp", _) => return self.composition(arguments, span),
            ("enabled", [action]) => return self.enabled(action).map(boolean),
            ("knows" | "knows_together" | "knows_commonly", [group, claim]) => {
                return self.knows(&name.text, group, claim).map(boolean);
            }
            ("forall" | "exists", [_, _, _, _]) => {
                let is_forall = name.text == "forall";
                let mut instances = self.instances(arguments, |scope, body| scope.typed(body, Type::Bool))?;
                instances.extend(instances.is_empty().then(|| Expr::literal(ExprValue::Bool(is_forall), span).into()));
                return self.apply(if is_forall { Op::And } else { Op::Or }, instances, span);
            }
            ("sum", [_, _, _, _]) => return self.fold(Op::Add, arguments, Self::formula, span),
            ("product", [_, _, _, _]) => return self.fold(Op::Mul, arguments, Self::formula, span),
            ("count", [_, _, _, _]) => return self.fold(Op::Add, arguments, Self::indicator, span),
            ("floor" | "ceil" | "round", _) => "x",
            ("pow", _) => "base, exponent",
            ("mod", _) => "i, divisor",
            ("log", _) => "x, base",
            ("enabled", _) => "action",
            ("knows", _) => "player, claim",
            ("knows_together" | "knows_commonly", _) => "{a,b}, claim",
            ("forall" | "exists" | "count", _) => "i, from, to, claim",
            ("sum" | "product", _) => "i, from, to, number",
            (unknown, _) => {
                let error = Diagnostic::error(format!("unknown function `{unknown}`")).at(name.span);
                return Err(self.report(error.suggest(unknown, syntax::FUNCTIONS.iter().copied())));
            }
        };
        let error = Diagnostic::error(format!("wrong number of arguments for `{}`", name.text)).at(span);
        Err(self.report(error.help(format!("write `{}({usage})`", name.text))))
    }

    /// The sum or the product, as `op` says, of what `term` makes of each instance of a quantifier's body.
    fn fold(
        &mut self,
        op: Op,
        arguments: &'a [syntax::Expr],
        term: fn(&mut Self, &'a syntax::Expr) -> Compiled<Formula>,
        span: Span,
    ) -> Compiled<Formula> {
        let mut terms = self.instances(arguments, term)?;
        let neutral = Formula::from(Expr::literal(ExprValue::Int(i64::from(op == Op::Mul)), span));
        terms.resize(terms.len().max(2), neutral);
        self.apply(op, terms, span)
    }

    /// `claim ? 1 : 0`
    fn indicator(&mut self, claim: &'a syntax::Expr) -> Compiled<Formula> {
        let [one, zero] = [1, 0].map(|value| Expr::literal(ExprValue::Int(value), claim.span).into());
        let operands = vec![self.formula(claim)?, one, zero];
        self.apply(Op::Ite, operands, claim.span)
    }

    /// Checks the body of a quantifier such as `forall(i, from, to, body)` once for each value of `i`.
    pub fn instances<T>(
        &mut self,
        arguments: &'a [syntax::Expr],
        check: impl Fn(&mut Self, &'a syntax::Expr) -> Compiled<T>,
    ) -> Compiled<Vec<T>> {
        let Written::Name(variable) = &arguments[0].kind else {
            let error = Diagnostic::error("expected a name for the quantifier's variable").at(arguments[0].span);
            let is_repeated = arguments[0].span.iteration != Iteration::NONE;
            return Err(self.report(if is_repeated {
                error.note("it must differ from that of a loop")
            } else {
                error
            }));
        };
        if let Some(&(definition, _)) = self.names.get(variable.as_str()) {
            let error = Diagnostic::error(format!("`{variable}` is taken, so a quantifier cannot bind it"));
            return Err(self.report(error.at(arguments[0].span).secondary(definition, "declared here")));
        }
        let (from, to) = (self.integer(&arguments[1]), self.integer(&arguments[2]));
        let (from, to) = (from?, to?);
        self.count_expanded((to - from + 1).max(0) as usize, arguments[1].span.to(arguments[2].span))?;
        (from..=to)
            .map(|value| {
                self.context.bound.push((variable, value));
                let instance = check(self, &arguments[3]);
                self.context.bound.pop();
                instance
            })
            .collect()
    }
}

/// Whether it is an operator such as `Pmax>=p [ … ]`.
fn compares_extreme(written: &syntax::Expr) -> bool {
    matches!(&written.bare().kind, Written::Query(query)
        if query.optimum.is_some() && matches!(query.question, Some(syntax::Question::Threshold(..))))
}

/// The error for a path formula, a group or a mode where a state formula is expected.
fn misplaced(written: &syntax::Expr) -> Diagnostic {
    match written.kind {
        Written::Players(_) => Diagnostic::error("a group of players cannot stand here")
            .at(written.span)
            .note("it is the first argument of `knows`, `knows_together` or `knows_commonly`"),
        Written::Mode(_) => Diagnostic::error("a mode cannot stand here")
            .at(written.span)
            .note("a mode is the memory of one strategy, and no part of the model's state")
            .help("test it in the condition of a rule, joined by `!`, `&` and `|`, as in `@1 & x>0 -> a;`"),
        _ => Diagnostic::error("a path formula cannot stand here")
            .at(written.span)
            .help("put it in the brackets of an operator, as in `Pmax=? [ … ]`, `A [ … ]` or `E [ … ]`"),
    }
}
