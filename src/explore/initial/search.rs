//! Enumerates the initial states. Those of an `init` block are found by branch and prune: a box of valuations is
//! narrowed to where the block may hold, and then halved, until it is small enough to try each valuation.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::boxes::ValuationBox;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::explore::code::{Code, evaluation_error, variables_read};
use crate::explore::odometer::advance;
use crate::number::{Interval, Scalar};
use crate::program::{Expr, Model, Op};

/// The search gives up after this many misses. A miss is a valuation that was tried and does not satisfy the block.
const MAX_MISSES: usize = 20_000_000;
/// How many misses are forgiven for each initial state that is found, so that a block with many states may take long.
const MISSES_PER_STATE: usize = 1000;
/// How many misses an empty box counts as. Trying that many valuations takes about as long as narrowing it.
const MISSES_PER_BOX: usize = 32;
/// In a box with no more valuations than this, trying each is faster than narrowing further.
const MAX_ENUMERATED: u64 = 256;
/// With more boxes than this waiting, variables are halved in their declared order, and not round-robin. That reaches
/// the least valuations soonest, so the heap drains.
const MAX_PENDING: usize = 4096;

/// The condition of the `init` block, as an expression for narrowing and compiled for trying valuations.
struct Constraint {
    expr: Expr,
    code: Code,
}

impl Constraint {
    fn new(expr: Expr, variables: usize) -> Rc<Self> {
        Rc::new(Constraint { code: Code::new(&expr, variables), expr })
    }
}

/// A box that is still to be searched.
struct PendingBox {
    bounds: ValuationBox,
    /// The block, simplified for this box. It is `None` if the box is one valuation that is known to satisfy the block.
    constraint: Option<Rc<Constraint>>,
    /// The variables are halved round-robin, starting with this one.
    next_to_split: usize,
}

impl PendingBox {
    fn least_valuation(&self) -> impl Iterator<Item = i32> {
        self.bounds.0.iter().map(|range| range.0)
    }
}

/// The box with the least valuation leaves the heap first, so the states come out in lexicographic order.
impl Ord for PendingBox {
    fn cmp(&self, other: &Self) -> Ordering {
        other.least_valuation().cmp(self.least_valuation())
    }
}

impl PartialOrd for PendingBox {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for PendingBox {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for PendingBox {}

#[derive(Default)]
struct BranchAndPrune {
    pending: BinaryHeap<PendingBox>,
    misses: usize,
}

/// Visits the valuations of the initial states, in lexicographic order.
pub fn initial_states(
    model: &Model,
    budget: &Budget,
    mut visit: impl FnMut(&[i32]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if let Some(error) = model.range_errors().next() {
        return Err(error.into());
    } else if let Some(explicit) = &model.explicit {
        // A caller may have narrowed the ranges, as it does to pick among the states of an `init` block.
        let ranges = || model.variables.iter().map(|variable| variable.low..=variable.high);
        let fits = |values: &Vec<i32>| ranges().zip(values).all(|(range, value)| range.contains(value));
        return explicit.initial_states(model.variables.len()).filter(fits).try_for_each(|values| visit(&values));
    }
    let Some(block) = &model.initial else {
        return visit(&Vec::from_iter(model.variables.iter().map(|variable| variable.initial)));
    };
    let bounds = ValuationBox(model.variables.iter().map(|variable| (variable.low, variable.high)).collect());
    let constraint = Constraint::new(block.clone(), model.variables.len());
    let (mut search, mut found) = (BranchAndPrune::default(), 0);
    search.pending.push(PendingBox { bounds, constraint: Some(constraint), next_to_split: 0 });
    while let Some(least) = search.pending.pop() {
        if let Some(constraint) = least.constraint {
            budget.check()?;
            search.branch(least.bounds, constraint, least.next_to_split)?;
        } else {
            found += 1;
            budget.tick(found)?;
            search.misses = search.misses.saturating_sub(MISSES_PER_STATE);
            visit(&Vec::from_iter(least.least_valuation()))?;
        }
        if search.misses > MAX_MISSES {
            let message = format!("more than {MAX_MISSES} valuations were tried in vain for the `init` block");
            let help = "bound its variables with conjuncts such as `x<=5`";
            return Err(Diagnostic::error(message).at(block.span).help(help).into());
        }
    }
    if found == 0 {
        return Err(Diagnostic::error("no state satisfies the `init` block").at(block.span).into());
    }
    Ok(())
}

impl BranchAndPrune {
    /// Narrows a box. Then it tries each valuation if few are left, and otherwise adds the two halves to the heap.
    fn branch(
        &mut self,
        mut bounds: ValuationBox,
        mut constraint: Rc<Constraint>,
        next_to_split: usize,
    ) -> Result<(), Diagnostic> {
        if !bounds.narrow(&constraint.expr, Interval::ONE) {
            self.misses += MISSES_PER_BOX;
            return Ok(());
        }
        let count = bounds.0.len();
        if let Some(pruned) = bounds.pruned(&constraint.expr) {
            constraint = Constraint::new(pruned, count);
        }
        let widths = bounds.0.iter().map(|&(low, high)| u64::from(high.abs_diff(low)) + 1);
        if widths.fold(1, u64::saturating_mul) <= MAX_ENUMERATED {
            return self.try_each(&bounds, &constraint);
        }
        // Halving a variable that no undecided conjunct reads would only double the work.
        let open = constraint.expr.chain_of(Op::And).into_iter().filter(|conjunct| bounds.truth(conjunct).is_none());
        let read = variables_read(open, count);
        let next_to_split = if self.pending.len() > MAX_PENDING { 0 } else { next_to_split };
        let (earlier, later) = read.split_at(read.partition_point(|&variable| variable < next_to_split));
        let mut order = later.iter().chain(earlier).copied().chain(0..count);
        let variable = order.find(|&each| bounds.0[each].0 < bounds.0[each].1).expect("a box of several valuations");
        let (low, high) = bounds.0[variable];
        let middle = low + (high.abs_diff(low) / 2) as i32;
        for half in [(low, middle), (middle + 1, high)] {
            bounds.0[variable] = half;
            self.pending.push(PendingBox {
                bounds: bounds.clone(),
                constraint: Some(constraint.clone()),
                next_to_split: variable + 1,
            });
        }
        Ok(())
    }

    fn try_each(&mut self, ValuationBox(ranges): &ValuationBox, constraint: &Constraint) -> Result<(), Diagnostic> {
        let mut values = Vec::from_iter(ranges.iter().map(|range| range.0));
        let open = Vec::from_iter((0..ranges.len()).filter(|&variable| ranges[variable].0 < ranges[variable].1));
        let mut offsets = vec![0; open.len()];
        loop {
            if constraint.code.run(&values).ok_or_else(|| evaluation_error(&constraint.expr, &values))? == 0 {
                self.misses += 1;
            } else {
                let bounds = ValuationBox(values.iter().map(|&value| (value, value)).collect());
                self.pending.push(PendingBox { bounds, constraint: None, next_to_split: 0 });
            }
            if !advance(&mut offsets, |place| (ranges[open[place]].1 - ranges[open[place]].0) as usize + 1) {
                return Ok(());
            }
            for (&variable, &offset) in open.iter().zip(&offsets) {
                values[variable] = ranges[variable].0 + offset as i32;
            }
        }
    }
}
