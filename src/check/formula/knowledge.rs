//! The operators of knowledge, as in Fagin, Halpern, Moses and Vardi, "Reasoning About Knowledge", chapter 2. Each asks
//! whether a claim holds throughout a state's block, and they differ in the partition.

use super::checker::Checker;
use crate::check::context::Checked;
use crate::check::truth::Truth;
use crate::game::{Partition, PlayerId, StateSet, everything, set_of};
use crate::program::{Formula, Knowledge};

/// Where a claim with this `truth` is known to one who sees only the block of `partition`. Unless `is_exact`, some
/// blocks are unions of the true ones: what holds throughout them is known, but they cannot refute knowledge.
fn known(truth: &Truth, partition: &Partition, is_exact: bool) -> Truth {
    let throughout = |set: &StateSet| {
        let mut doubted = StateSet::with_capacity(partition.representatives.len());
        doubted.extend(set.zeroes().map(|state| partition.block_of[state] as usize));
        set_of(set.len(), |state| !doubted[partition.block_of[state] as usize])
    };
    Truth {
        sure: throughout(&truth.sure),
        maybe: if is_exact { throughout(&truth.maybe) } else { truth.maybe.clone() },
    }
}

impl Checker<'_, '_> {
    pub(super) fn knowledge(&mut self, kind: Knowledge, group: &[PlayerId], claim: &Formula) -> Checked<Truth> {
        let (count, truth) = (self.context.state_count(), self.operand().everywhere(claim)?);
        // Without a member nothing is doubted, and nothing is told apart.
        let mut result = Truth::decided(everything(count));
        let (mut shared, mut all_exact) = (Partition::whole(count), true);
        for (index, &player) in group.iter().enumerate() {
            let (classes, is_exact) = self.classes_of(player)?;
            let (budget, class) = (&self.context.overtime, |state| classes.class_of[state as usize]);
            match kind {
                Knowledge::Mutual => {
                    let mut own = Partition::whole(count);
                    own.split(budget, class)?;
                    result = result.and(&known(&truth, &own, is_exact));
                }
                Knowledge::Common if index > 0 => shared.merge(budget, class)?,
                Knowledge::Common | Knowledge::Distributed => shared.split(budget, class)?,
            }
            all_exact &= is_exact;
        }
        Ok(match kind {
            Knowledge::Mutual => result,
            Knowledge::Common if group.is_empty() => result,
            Knowledge::Common | Knowledge::Distributed => known(&truth, &shared, all_exact),
        })
    }
}
