//! Expressions compiled for fast evaluation in many states. Integers and Booleans are computed directly on machine
//! words. Whatever involves a rational is left to [`Expr::evaluate`], and its results are memoised.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::diagnostic::Diagnostic;
use crate::number::RangeIndex;
use crate::program::{Expr, ExprKind, Op, Type, table_index};

/// How many results a [`Memo`] keeps. This bounds the memory for an expression that reads most of the state.
const MAX_MEMOISED: usize = 1 << 18;

/// If an expression has more discrete parts than this for each variable that it reads, as a lookup table has, its memo
/// is keyed by those variables instead.
const PARTS_PER_VARIABLE: usize = 16;

/// The places in a valuation that `exprs` read, in ascending order. The primed copy of variable `v` has the place
/// `variables + v`.
pub fn variables_read<'e>(exprs: impl IntoIterator<Item = &'e Expr>, variables: usize) -> Vec<usize> {
    let mut places = Vec::new();
    for expr in exprs {
        expr.for_each_leaf(&mut |leaf| match leaf.kind {
            ExprKind::Variable(variable) => places.push(variable),
            ExprKind::Primed(variable) => places.push(variables + variable),
            _ => {}
        });
    }
    places.sort_unstable();
    places.dedup();
    places
}

/// Memoises a function of the values of some expressions.
///
/// These depend on the state only through their *discrete parts*: the maximal subexpressions of type `int` or `bool`.
/// The key is the values of those parts. For `(x>3 ? 0.1 : 0) + (y=0 ? 0.2 : 0)` it is two truth values, so four
/// results serve all states.
pub struct Memo<T> {
    parts: Vec<Code>,
    known: FxHashMap<SmallVec<[i64; 6]>, T>,
    /// The only result, if there are no parts.
    constant: Option<T>,
}

/// Adds the discrete parts of `expr` to `parts`, except those that repeat a recent one.
fn discrete_parts<'e>(expr: &'e Expr, parts: &mut Vec<&'e Expr>) {
    let is_same = |other: &&Expr| match (&expr.kind, &other.kind) {
        (ExprKind::Variable(own), ExprKind::Variable(other)) => own == other,
        (ExprKind::Apply(op, own), ExprKind::Apply(other_op, other)) => op == other_op && Arc::ptr_eq(own, other),
        _ => false,
    };
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Undefined | ExprKind::Uncertain(_) => {}
        ExprKind::Apply(_, operands) if expr.ty == Type::Real => {
            operands.iter().for_each(|operand| discrete_parts(operand, parts));
        }
        _ if parts.iter().rev().take(32).any(is_same) => {}
        _ => parts.push(expr),
    }
}

impl<T: Copy> Memo<T> {
    pub fn new<'e>(exprs: impl IntoIterator<Item = &'e Expr>, variables: usize) -> Self {
        let mut parts = Vec::new();
        exprs.into_iter().for_each(|expr| discrete_parts(expr, &mut parts));
        let places = variables_read(parts.iter().copied(), variables);
        let parts = if parts.len() > PARTS_PER_VARIABLE * places.len() {
            places.into_iter().map(Code::Read).collect()
        } else {
            parts.into_iter().map(|part| Code::new(part, variables)).collect()
        };
        Memo { parts, known: FxHashMap::default(), constant: None }
    }

    /// The result in the state with these `values`. `compute` is called only if it is not known yet.
    #[inline]
    pub fn get<E>(&mut self, values: &[i32], compute: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if let Some(result) = self.constant {
            return Ok(result);
        }
        // A part that fails may lie in a branch that is not taken, so failure is just one more value in the key.
        let key: SmallVec<_> = self.parts.iter().map(|part| part.run(values).map_or(i64::MAX, i64::from)).collect();
        if let Some(&result) = self.known.get(&key) {
            return Ok(result);
        }
        let result = compute()?;
        if key.is_empty() {
            self.constant = Some(result);
        } else if self.known.len() < MAX_MEMOISED {
            self.known.insert(key, result);
        }
        Ok(result)
    }
}

/// A compiled expression of type `int` or `bool`. A truth value is 0 or 1.
pub enum Code {
    Constant(i32),
    /// The value at this place of the valuation.
    Read(usize),
    /// Whether a variable lies in `low..=high`.
    Within {
        place: usize,
        low: i32,
        high: i32,
    },
    Not(Box<Code>),
    All(Box<[Code]>),
    Any(Box<[Code]>),
    /// Pairs of a condition and a value, and the value if no condition holds.
    Cases(Box<[(Code, Code)]>, Box<Code>),
    /// A long lookup table, of which only the rows that its index selects are evaluated.
    Table(Box<TableCode>),
    /// A comparison. Bits 0, 1 and 2 say whether it holds when the left side is less, equal and greater.
    Compare(u8, Box<[Code; 2]>),
    Binary(Op, Box<[Code; 2]>),
    /// An arithmetic operator on three or more operands, from left to right.
    Chain(Op, Box<[Code]>),
    /// An operator with a rational operand, which is evaluated exactly.
    Exact(Box<ExactCode>),
}

pub struct TableCode {
    op: Op,
    index: Arc<RangeIndex>,
    operands: Vec<Code>,
}

pub struct ExactCode {
    expr: Expr,
    results: RefCell<Memo<i32>>,
}

impl Code {
    /// Compiles `expr`, for a model with this number of `variables`.
    pub fn new(expr: &Expr, variables: usize) -> Code {
        let (op, operands) = match &expr.kind {
            ExprKind::Variable(variable) => return Code::Read(*variable),
            ExprKind::Primed(variable) => return Code::Read(variables + variable),
            ExprKind::Constant(value) => return Code::Constant(value.integer().expect("an int or a bool") as i32),
            ExprKind::Apply(Op::Absent, operands) => return Code::exact(expr, operands, variables),
            ExprKind::Apply(op, operands) if operands.iter().all(|operand| operand.ty != Type::Real) => (*op, operands),
            ExprKind::Apply(_, operands) => return Code::exact(expr, operands, variables),
            ExprKind::Undefined | ExprKind::Uncertain(_) => return Code::exact(expr, &[], variables),
        };
        if matches!(op, Op::And | Op::Or)
            && let rows = expr.chain_of(op)
            && rows.len() > operands.len()
        {
            // Brackets hide the length of a table from `Expr::table_index`.
            let operands = Vec::from_iter(rows.iter().map(|row| Code::new(row, variables)));
            return match table_index(op, &rows) {
                Some(index) => Code::Table(Box::new(TableCode { op, index: index.into(), operands })),
                None if op == Op::And => Code::All(operands.into()),
                None => Code::Any(operands.into()),
            };
        }
        let count = operands.len();
        let mut codes = operands.iter().map(|operand| Code::new(operand, variables));
        let mut next = || codes.next().expect("an operand");
        match op {
            _ if let Some(index) = &expr.table_index => {
                Code::Table(Box::new(TableCode { op, index: index.clone(), operands: codes.collect() }))
            }
            Op::Not => match next() {
                Code::Read(place) => Code::Within { place, low: 0, high: 0 },
                operand => Code::Not(Box::new(operand)),
            },
            Op::And => Code::All(codes.collect()),
            Op::Or => Code::Any(codes.collect()),
            Op::Implies => Code::Any(Box::new([Code::Not(Box::new(next())), next()])),
            Op::Ite => Code::Cases((0..count / 2).map(|_| (next(), next())).collect(), Box::new(next())),
            Op::Lt => Code::compare(0b001, next(), next()),
            Op::Eq | Op::Iff => Code::compare(0b010, next(), next()),
            Op::Le => Code::compare(0b011, next(), next()),
            Op::Gt => Code::compare(0b100, next(), next()),
            Op::Ne => Code::Not(Box::new(Code::compare(0b010, next(), next()))),
            Op::Ge => Code::compare(0b110, next(), next()),
            Op::Neg => Code::Binary(Op::Sub, Box::new([Code::Constant(0), next()])),
            Op::Floor | Op::Ceil | Op::Round => next(),
            _ if count == 2 => Code::Binary(op, Box::new([next(), next()])),
            _ => Code::Chain(op, codes.collect()),
        }
    }

    fn exact(expr: &Expr, operands: &[Expr], variables: usize) -> Code {
        Code::Exact(Box::new(ExactCode { expr: expr.clone(), results: RefCell::new(Memo::new(operands, variables)) }))
    }

    fn compare(orderings: u8, left: Code, right: Code) -> Code {
        if let (&Code::Read(place), &Code::Constant(bound)) = (&left, &right) {
            let strict = i32::from(orderings & 0b010 == 0);
            let low = if orderings & 0b001 != 0 { Some(i32::MIN) } else { bound.checked_add(strict) };
            let high = if orderings & 0b100 != 0 { Some(i32::MAX) } else { bound.checked_sub(strict) };
            return low.zip(high).map_or(Code::Constant(0), |(low, high)| Code::Within { place, low, high });
        }
        Code::Compare(orderings, Box::new([left, right]))
    }

    /// The value in a state, or `None` where [`Expr::evaluate`] gives an error.
    #[inline(always)]
    pub fn run(&self, values: &[i32]) -> Option<i32> {
        match *self {
            Code::Constant(value) => Some(value),
            Code::Read(place) => Some(values[place]),
            Code::Within { place, low, high } => Some(i32::from((low <= values[place]) & (values[place] <= high))),
            _ => self.run_operator(values),
        }
    }

    fn run_table(TableCode { op, index, operands }: &TableCode, values: &[i32]) -> Option<i32> {
        if *op == Op::Add {
            return index
                .rows_at(|variable| values[variable].into())
                .try_fold(0, |sum, row| op.on_integers(sum, operands[row].run(values)?));
        }
        let decisive = i32::from(*op == Op::Or);
        for row in index.rows_at(|variable| values[variable].into()) {
            match op {
                Op::Ite if operands[2 * row].run(values)? != 0 => return operands[2 * row + 1].run(values),
                Op::And | Op::Or if operands[row].run(values)? == decisive => return Some(decisive),
                _ => {}
            }
        }
        if *op == Op::Ite { operands[operands.len() - 1].run(values) } else { Some(decisive ^ 1) }
    }

    fn run_operator(&self, values: &[i32]) -> Option<i32> {
        match self {
            Code::Constant(_) | Code::Read(_) | Code::Within { .. } => self.run(values),
            Code::Not(operand) => Some(operand.run(values)? ^ 1),
            Code::All(operands) | Code::Any(operands) => {
                let decisive = i32::from(matches!(self, Code::Any(_)));
                for operand in operands {
                    if operand.run(values)? == decisive {
                        return Some(decisive);
                    }
                }
                Some(decisive ^ 1)
            }
            Code::Table(table) => Code::run_table(table, values),
            Code::Cases(cases, otherwise) => {
                for (condition, value) in cases {
                    if condition.run(values)? != 0 {
                        return value.run(values);
                    }
                }
                otherwise.run(values)
            }
            Code::Compare(orderings, sides) => {
                let ordering = sides[0].run(values)?.cmp(&sides[1].run(values)?);
                Some(i32::from(orderings >> (ordering as i32 + 1)) & 1)
            }
            Code::Binary(op, sides) => op.on_integers(sides[0].run(values)?, sides[1].run(values)?),
            Code::Chain(op, operands) => (operands[1..].iter())
                .try_fold(operands[0].run(values)?, |left, right| op.on_integers(left, right.run(values)?)),
            Code::Exact(exact) => {
                let compute =
                    || exact.expr.evaluate(values).map(|value| value.integer().expect("an int or a bool") as i32);
                exact.results.borrow_mut().get(values, compute).ok()
            }
        }
    }
}

/// The error that made the compiled form of `expr` give no result. The slow evaluator is run again to word it.
#[cold]
pub fn evaluation_error(expr: &Expr, values: &[i32]) -> Diagnostic {
    expr.evaluate(values).expect_err("the error that its code met")
}
