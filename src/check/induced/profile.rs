//! A coalition with a list of rules for each member that has one.

use std::sync::Arc;

use crate::automata::Ltl;
use crate::budget::Stop;
use crate::check::answer::{WitnessStart, WorstCase};
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::{Checked, Context};
use crate::check::formula::{Checker, Collected};
use crate::check::operator;
use crate::diagnostic::{Diagnostic, Span};
use crate::evaluate::Follower;
use crate::game::{StateId, StateSet};
use crate::objective::Objective;
use crate::program::{Coalition, Declared, Formula, FormulaKind, Member, Query, Question};
use crate::solve::Side;
use crate::strategy::Strategy;

#[derive(Default)]
pub struct StrategyProfile {
    pub coalition: ResolvedCoalition,
    /// The list of each searched member, and then the best reply of the limited opponents.
    pub lists: Vec<Strategy>,
    /// What a user must be told if the lists were found for one initial state, and do worse than others in another.
    pub caveat: Option<String>,
}

/// Evaluates state formulas by `work`. Their warnings and notes are dropped, since only `nsg check` shows those.
pub fn quietly<'a, T>(context: &Context<'a>, work: impl FnOnce(&mut Checker<'a, '_>) -> Checked<T>) -> Checked<T> {
    work(&mut Checker { context: context.clone(), collected: &mut Collected::default() })
}

/// The operand of `query` as LTL, and the states in which each of its atoms holds.
pub fn operand_of(context: &Context, query: &Query) -> Checked<(Ltl, Vec<StateSet>)> {
    let path = quietly(context, |checker| checker.operand_of(&query.measure))?;
    let undecided = || Stop::Limit("a state formula of the property is undecided in some states".into());
    let atoms = path.labelling().ok_or_else(undecided)?;
    Ok((path.ltl, atoms))
}

/// What `query` measures from `roots`, before any list is fixed.
pub fn objective_of<'a>(context: &Context<'a>, query: &Query, span: Span, roots: &[StateId]) -> Checked<Objective<'a>> {
    let (ltl, atoms) = operand_of(context, query)?;
    operator::objective(context, &query.measure, (&ltl, &atoms), roots, span)
}

/// `coalition`, joined by the players of `strategies`, who follow those whatever it says of them. A limited opponent
/// stays one.
pub(super) fn with_strategies(mut coalition: Option<Coalition>, strategies: &[Arc<Declared>]) -> Option<Coalition> {
    for own in strategies {
        let Coalition { members, against, .. } = coalition.get_or_insert(Coalition::of(Vec::new(), own.span));
        let mut limited = against.iter_mut().map(|limited| &mut limited.members);
        let members = limited.find(|all| all.iter().any(|member| member.player == own.player)).unwrap_or(members);
        members.retain(|member| member.player != own.player);
        members.push(Member::following(own.clone()));
    }
    coalition
}

/// The one operator that `formula` must be.
fn only_query(formula: &Formula) -> Result<&Query, Diagnostic> {
    let is_conditional = |formula: &Formula| matches!(formula.kind, FormulaKind::Conditional(_));
    if is_conditional(formula) || matches!(&formula.kind, FormulaKind::Apply(_, sides) if is_conditional(&sides[0])) {
        let error = Diagnostic::error("a conditional probability is unsupported here").at(formula.span);
        return Err(error.help("`nsg check` computes it"));
    }
    let FormulaKind::Query(query) = &formula.kind else {
        let error = Diagnostic::error("this needs a property that is one `P`, `R` or `S` operator");
        return Err(error.at(formula.span).help("as in `<<robot=careful>> Pmax=? [ F \"goal\" ]`"));
    };
    Ok(query)
}

/// Refuses a query whose best strategy rests on beliefs. The induced MDP would let the player see the hidden state.
fn admit(context: &Context, query: &Query, span: Span) -> Result<(), Diagnostic> {
    if !operator::is_about_beliefs(context.model, query) {
        return Ok(());
    }
    let error = Diagnostic::error("an unrestricted strategy on a pomdp cannot be shown, followed or exported").at(span);
    let help = "`nsg synth` finds rules that can, and so does `<<1>>{size<=k}` before the operator";
    Err(error.note("its moves depend on its belief, and not on the state").help(help))
}

impl StrategyProfile {
    /// The coalition of `query`, written at `span`, whose searched members follow `lists`.
    pub fn new(context: &Context, query: &Query, span: Span, lists: Vec<Strategy>) -> Checked<Self> {
        admit(context, query, span)?;
        Ok(StrategyProfile { coalition: quietly(context, |checker| checker.coalition_of(query))?, lists, caveat: None })
    }

    /// Just the players of `strategies`.
    pub(super) fn of_declared(context: &Context, strategies: &[Arc<Declared>]) -> Checked<Self> {
        let Some(written) = with_strategies(None, strategies) else { return Ok(StrategyProfile::default()) };
        Ok(StrategyProfile { coalition: quietly(context, |checker| checker.coalition(&written))?, ..Self::default() })
    }

    /// The operator that `formula` is, with the players of `strategies` in its coalition, and that coalition's lists.
    /// Those that are not declared are searched for, for the first of `starts`.
    pub(super) fn of_property(
        context: &Context,
        formula: &Formula,
        strategies: &[Arc<Declared>],
        starts: &[StateId],
    ) -> Checked<(Query, Self)> {
        let query = only_query(formula)?;
        let query = Query { coalition: with_strategies(query.coalition.clone(), strategies), ..query.clone() };
        admit(context, &query, formula.span)?;
        let profile = quietly(context, |checker| {
            let coalition = checker.coalition_of(&query)?;
            if coalition.searched.is_empty() && coalition.replying().is_none() {
                let caveat = subjective_caveat(&coalition);
                return Ok(StrategyProfile { coalition, lists: Vec::new(), caveat });
            }
            let path = checker.operand_of(&query.measure)?;
            let mut answer = operator::query(context, &query, formula.span, &coalition, &path, starts)?;
            if let Some(stop) = checker.collected.stop.take().or(answer.stop.take()) {
                return Err(stop.into());
            } else if answer.by_state.verdicts.first() == Some(&None) {
                return Err(
                    Stop::Limit("the threshold is rounded, and too close to the best value to tell".into()).into()
                );
            } else if !answer.has_witness() && !coalition.searched.is_empty() {
                let mut error = Diagnostic::error("no strategy meets this property").at(formula.span);
                if let [first, _, ..] = context.initial() {
                    error = error.note(format!("in the initial state {}", context.space.describe(*first)));
                }
                let help = if query.is_sure() { "`Pmax=?` in place of `A`" } else { "`max=?` or `min=?`" };
                return Err(error.help(format!("{help} gives the best one of this size")).into());
            }
            let caveat = answer.details.start.take().and_then(|start| caveat(&query, start));
            let lists = answer.details.worst.as_ref().map_or(answer.lists(), WorstCase::with_replies);
            if coalition.replying().is_some() && answer.details.worst.is_none_or(|own| !own.is_proved) {
                return Err(Stop::Limit("the best reply of the limited opponents was not found".into()).into());
            }
            let later = (starts.len() > 1 && coalition.replying().is_some())
                .then(|| "the reply of the limited opponents is their best in the first initial state only".into());
            let caveat = caveat.or(subjective_caveat(&coalition)).or(later);
            Ok(StrategyProfile { coalition, lists, caveat })
        })?;
        Ok((query, profile))
    }

    pub fn followers(&self) -> Vec<Follower<'_>> {
        self.coalition.followers(&self.lists)
    }

    /// Whether the coalition's strategies are declared, and no list was searched for against them. Both ends of what the
    /// opponents can bring about are then in the induced MDP.
    pub fn is_declared(&self) -> bool {
        self.coalition.is_declared() && self.lists.is_empty()
    }

    /// The side that makes all the choices that the lists leave: the opponents of the coalition of `query`, or the
    /// coalition itself if it is everybody and unrestricted. `None` if two sides still choose, so that no MDP is left.
    pub fn chooser(&self, query: &Query, player_count: usize) -> Option<Side> {
        let side = query.question.side();
        match self.coalition.unrestricted.len() {
            0 => Some(side.other()),
            all if all == player_count => Some(side),
            _ => None,
        }
    }
}

fn subjective_caveat(coalition: &ResolvedCoalition) -> Option<String> {
    let caveat =
        "play starts in an initial state here, but under `subjective` a value is the worst over its look-alikes";
    (!coalition.look_alike.is_empty()).then(|| caveat.into())
}

fn caveat(query: &Query, WitnessStart { state, count, served: (served, _), .. }: WitnessStart) -> Option<String> {
    let aim = match query.question {
        _ if query.is_sure() => "succeed",
        Question::Threshold(..) => "meet the threshold",
        _ => "attain the best value",
    };
    (served < count).then(|| format!(
        "the strategies were found for the initial state {state}, and are proved to {aim} in only {served} of {count} initial states"
    ))
}
