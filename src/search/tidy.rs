//! Drops from the best lists every rule, operand and unary operator that their guarantee can do without, and turns
//! a guard into `true` where that does as well.
//!
//! Each simplification is compared with the lists that tidying began with, so tolerances do not add up.

use rayon::prelude::*;

use super::judge::Judge;
use super::problem::{ListProfile, SearchSpace, SearchedMember, simpler_guards};
use crate::budget::Stop;
use crate::strategy::{Guard, Strategy};

/// The profiles that result from dropping one searched rule of `lists`, or a part or all of its guard.
fn simplifications(members: &[SearchedMember], lists: &[Strategy]) -> Vec<Vec<Strategy>> {
    let mut all = Vec::new();
    for (index, member) in members.iter().enumerate() {
        for at in member.searched_rules(lists[index].rules.len()) {
            all.push(lists.to_vec());
            all.last_mut().expect("just added")[index].rules.remove(at);
            let (own, always) = (&lists[index].rules[at].guard, Guard::always(member.kind.recall));
            let always = (*own != always && always.size() <= own.size()).then_some(always);
            for guard in always.into_iter().chain(simpler_guards(own)) {
                all.push(lists.to_vec());
                all.last_mut().expect("just added")[index].rules[at].guard = guard;
            }
        }
    }
    all.retain(|lists| members.iter().zip(lists).all(|(member, list)| member.admits(list)));
    all
}

/// Simplifies the judge's best lists until no one step keeps their guarantee. After a stop, the steps so far are kept.
pub fn tidy(judge: &mut impl Judge, SearchSpace { members, budget, .. }: SearchSpace) -> Result<(), Stop> {
    let Some(mut lists) = judge.best_lists().map(<[_]>::to_vec) else { return Ok(()) };
    let mut simplest = None;
    let outcome = loop {
        let evaluate = |simpler: Vec<Strategy>| {
            let finding = judge.evaluate_simpler(ListProfile::of(members, simpler.clone(), budget)?)?;
            Ok(finding.map(|finding| (simpler, finding)))
        };
        match simplifications(members, &lists).into_par_iter().map(evaluate).find_map_first(Result::transpose) {
            Some(Ok((simpler, finding))) => (lists, simplest) = (simpler, Some(finding)),
            Some(Err(stop)) => break Err(stop),
            None => break Ok(()),
        }
    };
    simplest.into_iter().try_for_each(|finding| judge.replace_best(finding)).and(outcome)
}
