//! The initial states. Those of an `init` block are found by branch and prune: a region of valuations is narrowed to
//! where the block may hold, and then halved, until it is small enough to try each valuation.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::boxes::ValuationBox;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::explore::code::{Code, conjuncts, evaluation_error, variables_read};
use crate::explore::odometer::advance;
use crate::number::{Interval, Scalar};
use crate::program::{Expr, Model};

const MAX_MISSES: usize = 20_000_000;
/// How many misses each initial state makes up for, so that many states may take long to find.
const MISSES_PER_STATE: usize = 1000;
/// What an empty region counts as, in valuations that take about as long to try.
const MISSES_PER_BOX: usize = 32;
/// In a region with no more valuations than this, trying them is faster than narrowing.
const MAX_ENUMERATED: u64 = 256;
/// With more tasks than this waiting, variables are halved in their order, which soonest brings out the next states.
const MAX_PENDING: usize = 4096;

/// A region that is still to be searched.
struct PendingBox {
    bounds: ValuationBox,
    /// What is left of the block there. Absent for one valuation that is known to satisfy it.
    constraint: Option<Rc<(Expr, Code)>>,
    /// The variables take turns to be halved, and this one is next.
    next_variable: usize,
}

impl PendingBox {
    fn first(&self) -> impl Iterator<Item = i32> {
        self.bounds.0.iter().map(|range| range.0)
    }
}

/// The region whose first valuation is least leaves the heap first, so the states come out in order.
impl Ord for PendingBox {
    fn cmp(&self, other: &Self) -> Ordering {
        other.first().cmp(self.first())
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

/// Visits their valuations in lexicographic order.
pub fn initial_states(
    model: &Model,
    budget: &Budget,
    mut visit: impl FnMut(&[i32]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if let Some(error) = model.range_errors().next() {
        return Err(error.into());
    }
    let Some(block) = &model.initial else {
        return visit(&Vec::from_iter(model.variables.iter().map(|variable| variable.initial)));
    };
    let bounds = ValuationBox(model.variables.iter().map(|variable| (variable.low, variable.high)).collect());
    let constraint = Rc::new((block.clone(), Code::new(block, model.variables.len())));
    let (mut search, mut found) = (BranchAndPrune::default(), 0);
    search.pending.push(PendingBox { bounds, constraint: Some(constraint), next_variable: 0 });
    while let Some(next) = search.pending.pop() {
        if let Some(constraint) = next.constraint {
            budget.check()?;
            search.branch(next.bounds, constraint, next.next_variable)?;
        } else {
            found += 1;
            budget.tick(found)?;
            search.misses = search.misses.saturating_sub(MISSES_PER_STATE);
            visit(&Vec::from_iter(next.first()))?;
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
    fn branch(
        &mut self,
        mut bounds: ValuationBox,
        mut constraint: Rc<(Expr, Code)>,
        next_variable: usize,
    ) -> Result<(), Diagnostic> {
        if !bounds.narrow(&constraint.0, Interval::ONE) {
            self.misses += MISSES_PER_BOX;
            return Ok(());
        }
        let count = bounds.0.len();
        if let Some(pruned) = bounds.pruned(&constraint.0) {
            let code = Code::new(&pruned, count);
            constraint = Rc::new((pruned, code));
        }
        let widths = bounds.0.iter().map(|&(low, high)| u64::from(high.abs_diff(low)) + 1);
        if widths.fold(1, u64::saturating_mul) <= MAX_ENUMERATED {
            return self.try_each(&bounds, &constraint);
        }
        // Halving a variable that no open conjunct reads would only double the work.
        let open = conjuncts(&constraint.0).into_iter().filter(|conjunct| bounds.truth(conjunct).is_none());
        let read = variables_read(open, count);
        let next_variable = if self.pending.len() > MAX_PENDING { 0 } else { next_variable };
        let (earlier, later) = read.split_at(read.partition_point(|&variable| variable < next_variable));
        let mut order = later.iter().chain(earlier).copied().chain(0..count);
        let variable = order.find(|&each| bounds.0[each].0 < bounds.0[each].1).expect("a region of several valuations");
        let (low, high) = bounds.0[variable];
        let middle = low + (high.abs_diff(low) / 2) as i32;
        for half in [(low, middle), (middle + 1, high)] {
            bounds.0[variable] = half;
            self.pending.push(PendingBox {
                bounds: bounds.clone(),
                constraint: Some(constraint.clone()),
                next_variable: variable + 1,
            });
        }
        Ok(())
    }

    fn try_each(
        &mut self,
        ValuationBox(ranges): &ValuationBox,
        (constraint, code): &(Expr, Code),
    ) -> Result<(), Diagnostic> {
        let mut values = Vec::from_iter(ranges.iter().map(|range| range.0));
        let open = Vec::from_iter((0..ranges.len()).filter(|&variable| ranges[variable].0 < ranges[variable].1));
        let mut offsets = vec![0; open.len()];
        loop {
            if code.run(&values).ok_or_else(|| evaluation_error(constraint, &values))? == 0 {
                self.misses += 1;
            } else {
                let bounds = ValuationBox(values.iter().map(|&value| (value, value)).collect());
                self.pending.push(PendingBox { bounds, constraint: None, next_variable: 0 });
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
