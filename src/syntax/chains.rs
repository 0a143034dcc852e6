//! Flattens long chains of one operator. Programs that generate models bracket every row of a table and every term of a
//! sum, as in `(a + (b + (c + …)))`. Flattening keeps the length of such a chain from counting as depth.

use std::mem::replace;

use super::tree::{Expr, ExprKind, Infix, Kind};

/// A chain that is nested less deeply than this keeps the grouping that its author wrote.
const FLATTENED_DEPTH: u32 = 64;

/// Which operand of a chain to replace by its own operands, if any. The parser uses this rule for brackets, and the
/// type checker for chains that run through formulas. `depths` has the depth of each operand. `nested_length` gives the
/// number of operands of one that continues the chain, and `None` for any other.
///
/// The deepest operand is merged only if it is less than twice as long as the chain, much as the digits of a binary
/// counter carry. Each of n rows is then moved O(log n) times and ends up O(log n) levels deep; merging always would
/// take quadratic time.
pub fn operand_to_merge(
    depths: impl ExactSizeIterator<Item = u32>,
    nested_length: impl FnOnce(usize) -> Option<usize>,
) -> Option<usize> {
    let length = depths.len();
    let (index, depth) = depths.enumerate().max_by_key(|&(_, depth)| depth)?;
    (depth >= FLATTENED_DEPTH && nested_length(index)? < 2 * length).then_some(index)
}

/// The operands of an associative operator or of `?:`. Anything else has none.
fn operands(kind: &ExprKind) -> Vec<&Expr> {
    match kind {
        ExprKind::Sum(terms) => terms.iter().map(|term| &term.expr).collect(),
        ExprKind::Infix(Infix::And | Infix::Or | Infix::Times, all) | ExprKind::Conditional(all) => {
            all.iter().collect()
        }
        ExprKind::Call(name, all) if matches!(name.text.as_str(), "min" | "max") => all.iter().collect(),
        _ => Vec::new(),
    }
}

/// The index of the operand of `chain` that is to be merged with it, if there is one.
fn nested_chain(chain: &Expr) -> Option<usize> {
    let own = Some(chain).filter(|chain| chain.depth > FLATTENED_DEPTH).map(|chain| operands(&chain.kind))?;
    operand_to_merge(own.iter().map(|operand| operand.depth), |index| {
        let nested = &own[index].bare().kind;
        let continues = match (&chain.kind, nested) {
            (ExprKind::Sum(_), ExprKind::Sum(_)) => true,
            (ExprKind::Infix(op, _), ExprKind::Infix(inner, _)) => op == inner,
            (ExprKind::Call(name, _), ExprKind::Call(inner, _)) => name.text == inner.text,
            (ExprKind::Conditional(_), ExprKind::Conditional(_)) => index + 2 >= own.len(),
            _ => false,
        };
        continues.then(|| operands(nested).len())
    })
}

fn take_bare(expr: &mut Expr) -> ExprKind {
    match replace(&mut expr.kind, ExprKind::Error) {
        ExprKind::Parenthesised(mut inner) => take_bare(&mut inner),
        kind => kind,
    }
}

/// Merges nested chains into `chain`, which must be complete: no operand may be appended to it later.
pub fn flatten(chain: &mut Expr) {
    while let Some(mut index) = nested_chain(chain) {
        // `c ? nested : v` is `!c ? v : nested`.
        if let ExprKind::Conditional(all) = &mut chain.kind
            && index + 2 == all.len()
        {
            let condition = &mut all[index - 1];
            let operand = Expr { kind: replace(&mut condition.kind, ExprKind::Error), ..*condition };
            (condition.kind, condition.depth) = (ExprKind::Not(Box::new(operand)), condition.depth + 1);
            all.swap(index, index + 1);
            index += 1;
        }
        match &mut chain.kind {
            ExprKind::Sum(terms) => {
                let ExprKind::Sum(mut inner) = take_bare(&mut terms[index].expr) else {
                    unreachable!("a chain of the same operator")
                };
                inner.iter_mut().for_each(|term| term.is_subtracted ^= terms[index].is_subtracted);
                terms.splice(index..=index, inner);
            }
            ExprKind::Infix(_, all) | ExprKind::Conditional(all) | ExprKind::Call(_, all) => {
                let (ExprKind::Infix(_, inner) | ExprKind::Conditional(inner) | ExprKind::Call(_, inner)) =
                    take_bare(&mut all[index])
                else {
                    unreachable!("a chain of the same operator")
                };
                all.splice(index..=index, inner);
            }
            _ => unreachable!("a chain"),
        }
        chain.depth = chain.kind.deepest_child().map_or(0, |depth| depth + 1);
    }
}
