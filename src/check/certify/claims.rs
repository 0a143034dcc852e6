//! Reads a property as bounds that certificates can prove, and poses each on the game that its strategies leave.
//!
//! Every state formula here is local, so evaluating it takes no solver.

use crate::automata::Steps;
use crate::certificate::{Claim, Terminals};
use crate::check::context::{Checked, Context};
use crate::check::formula::{Checker, Collected};
use crate::diagnostic::Diagnostic;
use crate::evaluate::apply;
use crate::game::{Rewards, StateId, StateSet, complement, everything, members, set_of};
use crate::number::{Exact, Rational, Scalar};
use crate::objective::Objective;
use crate::program::{
    Coalition, Filter, Formula, FormulaKind, Measure, Member, ModelKind, Op, Path, Quantity, Question, RewardObjective,
    Subquery,
};
use crate::solve::{Comparison, Ends, Forever, Goal, Side};
use crate::strategy::Condition;

/// One threshold on one objective.
pub struct CertifiableBound<'f> {
    coalition: Option<&'f Coalition>,
    /// Whether the claim is that the coalition misses the threshold. Its opponents are then the claimant.
    is_negated: bool,
    comparison: Comparison,
    threshold: &'f Rational,
    payoff: ClaimedPayoff<'f>,
    /// The states that it speaks of, unless those are the initial ones.
    states: Option<&'f Formula>,
}

/// A state formula, and the truth value that it must have.
type StateTest<'f> = (&'f Formula, bool);

enum ClaimedPayoff<'f> {
    /// 1 if `way U target` holds within the steps and else 0, or the reverse if it is `inverted`. Each of the two is a
    /// conjunction.
    Until { way: Vec<StateTest<'f>>, steps: Steps, target: Vec<StateTest<'f>>, inverted: bool },
    /// The rewards of a structure, or 1 for each step, until a target or for so many steps.
    Total { structure: Option<usize>, target: Option<&'f Formula>, steps: Option<u32>, forever: Exact },
}

/// Why a property has no certificate.
type NoCertificate = &'static str;

const OTHER_PATH: NoCertificate = "its path formula is more than one `F`, `G`, `U`, `W`, `R` or `X`";
const OTHER_FORM: NoCertificate = "it is no threshold on a probability or reward, nor a conjunction of those";
const NESTED: NoCertificate = "it has an operator within another";

/// The bounds that `formula` is the conjunction of.
pub fn bounds_of<'f>(kind: ModelKind, formula: &'f Formula) -> Result<Vec<CertifiableBound<'f>>, NoCertificate> {
    let single = |coalition: &'f Option<Coalition>, measure, question: &'f Question| {
        let Question::Threshold(comparison, threshold) = question else { return Err(OTHER_FORM) };
        admit(kind, coalition.as_ref())?;
        let (coalition, payoff) = (coalition.as_ref(), payoff_of(measure)?);
        Ok(CertifiableBound { coalition, is_negated: false, comparison: *comparison, threshold, payoff, states: None })
    };
    match &formula.kind {
        FormulaKind::Query(own) if own.rounded.is_none() => {
            Ok(vec![single(&own.coalition, &own.measure, &own.question)?])
        }
        FormulaKind::Multi(own) => {
            if own.coalition.as_ref().is_none_or(|own| own.unrestricted().next().is_some()) {
                return Err("one unrestricted strategy is to meet several objectives");
            } else if !is_conjunction(&own.claim) {
                return Err(OTHER_FORM);
            }
            let bound = |part: &'f Subquery| match &part.quantity {
                Quantity::Single(measure) => single(&own.coalition, measure, &part.question),
                _ => Err("it is about a long-run average"),
            };
            own.subqueries.iter().map(bound).collect()
        }
        FormulaKind::Apply(Op::And, operands) => Ok(operands
            .iter()
            .map(|own| bounds_of(kind, own))
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect()),
        FormulaKind::Apply(Op::Not, operands) if matches!(operands[0].kind, FormulaKind::Query(_)) => {
            Ok(bounds_of(kind, &operands[0])?
                .into_iter()
                .map(|own| CertifiableBound { is_negated: true, ..own })
                .collect())
        }
        FormulaKind::Filter { kind: Filter::Forall, operand, states: Some(states) } if states.is_local() => {
            let within = |own: CertifiableBound<'f>| {
                own.states.is_none().then_some(CertifiableBound { states: Some(states), ..own }).ok_or(NESTED)
            };
            bounds_of(kind, operand)?.into_iter().map(within).collect()
        }
        _ => Err(OTHER_FORM),
    }
}

fn is_conjunction(claim: &Condition) -> bool {
    matches!(claim, Condition::Atom(_)) || matches!(claim, Condition::And(all) if all.iter().all(is_conjunction))
}

/// Fails unless the members' lists are given, and all who are left see the state and move in turn.
fn admit(kind: ModelKind, coalition: Option<&Coalition>) -> Result<(), NoCertificate> {
    let members = || {
        coalition
            .into_iter()
            .flat_map(|own| [own].into_iter().chain(own.against.as_deref()))
            .flat_map(|own| &own.members)
    };
    let tests = || members().flat_map(|own| &own.strategy).flat_map(|own| &own.tests);
    let has_unrestricted = coalition.is_some_and(|own| own.unrestricted().next().is_some());
    match kind {
        _ if members().any(|own: &Member| own.bounds.is_some()) => Err("it speaks of all lists of some size"),
        _ if coalition.is_some_and(|own| own.is_subjective) => Err("it is `subjective`"),
        _ if !tests().all(|own| own.observable.value.is_local()) => Err(NESTED),
        ModelKind::Pomdp if has_unrestricted || coalition.is_none() => Err("it speaks of strategies with beliefs"),
        ModelKind::Csg if has_unrestricted => Err("it has an unrestricted member in a concurrent game"),
        _ => Ok(()),
    }
}

fn operand(path: &Path) -> Result<&Formula, NoCertificate> {
    let Path::State(formula) = path else { return Err(OTHER_PATH) };
    Some(formula).filter(|own| own.is_local()).ok_or(NESTED)
}

fn payoff_of(measure: &Measure) -> Result<ClaimedPayoff<'_>, NoCertificate> {
    let target_of = |path| match path {
        &Path::Eventually(Steps { from: 0, to: None }, ref target) => operand(target),
        _ => Err(OTHER_PATH),
    };
    let (structure, objective) = match measure {
        Measure::Probability(path) => return until_of(path, false),
        Measure::Steps(path) => {
            return Ok(ClaimedPayoff::Total {
                structure: None,
                target: Some(target_of(path)?),
                steps: None,
                forever: Exact::INFINITY,
            });
        }
        Measure::Reward { structure, objective } => (Some(*structure), objective),
        Measure::Sure(_) => return Err("it speaks of all paths"),
        Measure::RewardBounded { .. } => return Err("it has a reward bound"),
        Measure::SteadyState(_) => return Err("it is about a long-run average"),
    };
    let (target, steps, forever) = match objective {
        RewardObjective::Until(path) => (Some(target_of(path)?), None, Exact::INFINITY),
        RewardObjective::Collected(target) => {
            (Some(target.is_local().then_some(target).ok_or(NESTED)?), None, Exact::ZERO)
        }
        RewardObjective::Total => (None, None, Exact::ZERO),
        RewardObjective::Cumulative(steps) => (None, Some(*steps), Exact::ZERO),
        _ => return Err("its reward is under `F0`, `I`, `S` or a discount"),
    };
    Ok(ClaimedPayoff::Total { structure, target, steps, forever })
}

fn until_of(path: &Path, inverted: bool) -> Result<ClaimedPayoff<'_>, NoCertificate> {
    let (way, steps, target, inverts) = match path {
        Path::Not(inner) => return until_of(inner, !inverted),
        Path::Next(next) => (vec![], Steps { from: 1, to: Some(1) }, vec![(operand(next)?, true)], false),
        Path::Eventually(steps, target) => (vec![], *steps, vec![(operand(target)?, true)], false),
        Path::Always(steps, safe) => (vec![], *steps, vec![(operand(safe)?, false)], true),
        Path::Until(a, steps, b) => (vec![(operand(a)?, true)], *steps, vec![(operand(b)?, true)], false),
        Path::Release(a, steps, b) => (vec![(operand(a)?, false)], *steps, vec![(operand(b)?, false)], true),
        Path::WeakUntil(a, steps, b) => {
            let (a, b) = (operand(a)?, operand(b)?);
            (vec![(a, true), (b, false)], *steps, vec![(a, false), (b, false)], true)
        }
        Path::State(_) | Path::And(_) | Path::Or(_) => return Err(OTHER_PATH),
    };
    Ok(ClaimedPayoff::Until { way, steps, target, inverted: inverted != inverts })
}

/// A [`ClaimedPayoff`] on the model's states and rows. The fields are those of a [`Claim`].
struct EvaluatedPayoff {
    rewards: Option<Rewards>,
    phases: Vec<(u32, Terminals)>,
    last: Terminals,
    forever: Exact,
}

/// The states that pass all `tests`.
fn satisfying(checker: &mut Checker, tests: &[StateTest]) -> Checked<StateSet> {
    let mut all = everything(checker.context.state_count());
    for &(formula, wanted) in tests {
        let truth = checker.operand().everywhere(formula)?;
        if !truth.is_decided() {
            return Err(Diagnostic::error("this is undecided in some states").at(formula.span).into());
        }
        all &= if wanted { truth.sure } else { complement(&truth.sure) };
    }
    Ok(all)
}

impl ClaimedPayoff<'_> {
    fn evaluated(&self, checker: &mut Checker) -> Checked<EvaluatedPayoff> {
        let (space, count) = (checker.context.space, checker.context.state_count());
        let nowhere = || StateSet::with_capacity(count);
        match self {
            ClaimedPayoff::Until { way, steps, target, inverted } => {
                let (off, target) = (complement(&satisfying(checker, way)?), satisfying(checker, target)?);
                let ending = |fails: StateSet, holds: StateSet| match inverted {
                    false => Terminals { zero: fails, one: holds },
                    true => Terminals { zero: holds, one: fails },
                };
                let open = ending(&off & &complement(&target), target.clone());
                let mut phases = vec![(steps.from, ending(off, nowhere()))];
                let last = match steps.to.map(|to| to.checked_sub(steps.from)) {
                    None => open,
                    Some(None) => ending(everything(count), nowhere()),
                    Some(Some(length)) => {
                        phases.push((length, open));
                        ending(complement(&target), target)
                    }
                };
                Ok(EvaluatedPayoff {
                    rewards: None,
                    phases,
                    last,
                    forever: if *inverted { Exact::ONE } else { Exact::ZERO },
                })
            }
            ClaimedPayoff::Total { structure, target, steps, forever } => {
                let rewards = match structure {
                    Some(structure) => space.step_rewards(*structure, &checker.context.budget)?,
                    None => Rewards::indicator(&everything(space.game.matrix().row_count())),
                };
                let zero = match target {
                    Some(target) => satisfying(checker, &[(target, true)])?,
                    None => set_of(count, |_| steps.is_some()),
                };
                let phases = Vec::from_iter(steps.map(|steps| (steps, Terminals { zero: nowhere(), one: nowhere() })));
                Ok(EvaluatedPayoff {
                    rewards: Some(rewards),
                    phases,
                    last: Terminals { zero, one: nowhere() },
                    forever: forever.clone(),
                })
            }
        }
    }
}

impl CertifiableBound<'_> {
    /// Hands `read` the claim, and the model's state that each of its states stands for. The inner error says why there
    /// is no claim.
    pub fn pose<T>(
        &self,
        context: &Context,
        read: impl FnOnce(&Claim, &dyn Fn(StateId) -> StateId) -> T,
    ) -> Checked<Result<T, NoCertificate>> {
        let (model, checker) = (
            &context.space.game,
            &mut Checker { context: context.reported_if(false), collected: &mut Collected::default() },
        );
        let EvaluatedPayoff { rewards, mut phases, last, forever } = self.payoff.evaluated(checker)?;
        phases.retain(|phase| phase.0 > 0);
        let ended =
            phases.iter().map(|phase| &phase.1).fold(&last.zero | &last.one, |all, own| &all & &(&own.zero | &own.one));
        if !(&last.zero | &last.one).is_full() && rewards.as_ref().is_some_and(Rewards::any_negative) {
            return Ok(Err("it sums negative rewards without a step bound"));
        }
        let roots = match self.states {
            Some(states) => Vec::from_iter(members(&satisfying(checker, &[(states, true)])?)),
            None => context.initial().to_vec(),
        };
        if roots.is_empty() {
            return Ok(Err("its filter holds in no state"));
        }
        let coalition = self.coalition.map(|own| checker.coalition(own)).transpose()?.unwrap_or_default();
        // The goal only carries the rewards, and cuts the game off where play has ended.
        let whole =
            Objective::new(model, Goal::total(Ends { zero: ended, ..Ends::default() }, Forever::Sum, rewards), &roots);
        let induced = apply(&whole, &roots, &coalition.followers(&[]), &context.budget)?.objective;
        let (game, origin) = (induced.game(), |state| induced.origin(state));
        let lift = |set: &StateSet| set_of(game.state_count(), |state| set[origin(state as StateId) as usize]);
        let lifted = |own: &Terminals| Terminals { zero: lift(&own.zero), one: lift(&own.one) };
        let is_members = |state| coalition.unrestricted.iter().any(|&own| game.moves_alone(own, state as StateId));
        let claim = Claim {
            game,
            order: canonical_order(context, &induced),
            owned: set_of(game.state_count(), |state| is_members(state) != self.is_negated),
            owns_intervals: self.is_negated,
            rewards: induced.goal.rewards.as_ref(),
            phases: phases.iter().map(|(steps, own)| (*steps, lifted(own))).collect(),
            last: lifted(&last),
            forever,
            bound: self.threshold.clone(),
            is_lower: (self.comparison.side() == Side::Max) != self.is_negated,
            is_strict: self.comparison.is_strict() != self.is_negated,
        };
        Ok(Ok(read(&claim, &origin)))
    }
}

/// The states breadth first, with the roots and each state's new successors in the order of their variables' values. A
/// certificate thus does not depend on how one version of nsg numbers states.
fn canonical_order(context: &Context, induced: &Objective) -> Vec<StateId> {
    let (game, values) = (induced.game(), |&state: &StateId| context.space.values(induced.origin(state)));
    let (mut order, mut seen, mut done) = (Vec::new(), StateSet::with_capacity(game.state_count()), 0);
    let mut found = game.initial();
    loop {
        let start = order.len();
        order.extend(found.iter().filter(|&&state| !seen.put(state as usize)));
        order[start..].sort_by(|a, b| values(a).cmp(values(b)));
        let Some(&state) = order.get(done) else { return order };
        (found, done) = (game.matrix().successors_of(game.rows(state)), done + 1);
    }
}
