//! Traces: the witness of a true `E`, or the counterexample of a false `A`, also under declared strategies.

use super::checker::Checker;
use super::evidence::is_traceable;
use crate::budget::Stop;
use crate::check::answer::{Play, PlayerMove, Step};
use crate::check::context::Context;
use crate::check::operator::counterexample;
use crate::diagnostic::Diagnostic;
use crate::explore::Stepper;
use crate::game::{Move, Moves, StateId, StateSet, everything, members, set_with};
use crate::paths::Walk;
use crate::program::{Filter, Formula, FormulaKind, ModelKind, Op, Path};

const MAX_TRACE_STEPS: usize = 100_000;

/// A path of the model, and perhaps a play under declared strategies that goes on from its end.
struct Trace {
    walk: Walk,
    sequel: Option<Play>,
}

impl Trace {
    fn steps(&self) -> usize {
        self.walk.steps() + self.sequel.as_ref().map_or(0, |play| play.steps.len() - 1)
    }
}

/// The trace of a property that `checker` has found to have this `value`, if it has one. The error is a warning that
/// says why it cannot be shown.
pub fn trace(checker: &Checker, formula: &Formula, value: bool) -> Result<Option<Play>, Diagnostic> {
    if !is_traceable(formula) {
        return Ok(None);
    }
    let (context, is_decided) = (&checker.context, checker.collected.stop.is_none());
    let found = match &formula.kind {
        // The operand was evaluated only in the filter's states, so the trace starts in one of those. After a stop that
        // is not certain: it may also have been evaluated in states that were not proved to be among them.
        FormulaKind::Filter { kind, operand, .. } if (*kind == Filter::Exists) == value && is_decided => {
            find(checker, operand, value, &everything(context.state_count()))
        }
        _ => find(checker, formula, value, &set_with(context.state_count(), context.initial().iter().copied())),
    };
    let why_not = match found.map(|found| found.map(|own| Trace { walk: own.walk.tightened(), ..own })) {
        Ok(Some(trace)) if trace.steps() > MAX_TRACE_STEPS => {
            format!("it has {} steps, and the limit is {MAX_TRACE_STEPS}", trace.steps())
        }
        Ok(trace) => return Ok(trace.map(|own| own.sequel.into_iter().fold(described(context, &own.walk), Play::then))),
        Err(stop) => stop.to_string(),
    };
    Err(Diagnostic::warning(format!("no trace is shown: {why_not}")).at(formula.span))
}

/// A finite path that gives `path` this `value` ends where some state formula is settled, as `φ` is for `F φ`. This is
/// that formula, with its value there, so that the trace can go on to show why it has it.
fn final_formula(path: &Path, value: bool) -> Option<(&Formula, bool)> {
    match (path, value) {
        (Path::State(formula), _) => Some((formula, value)),
        (Path::Not(operand), _) => final_formula(operand, !value),
        (Path::Next(last), _)
        | (Path::Eventually(_, last) | Path::Until(_, _, last), true)
        | (Path::Always(_, last) | Path::Release(_, _, last), false) => final_formula(last, value),
        _ => None,
    }
}

/// A path that shows `formula` to have this `value` in one of `starts`.
fn find(checker: &Checker, formula: &Formula, value: bool, starts: &StateSet) -> Result<Option<Trace>, Stop> {
    let (context, evidence) = (&checker.context, &checker.collected.evidence);
    let starts = starts & &evidence.having(formula, value);
    match &formula.kind {
        _ if starts.is_clear() => Ok(None),
        FormulaKind::Paths { all, path } if *all != value => {
            let operand = evidence.path(formula);
            let sought = if value { operand.ltl.clone() } else { operand.ltl.negated() };
            // The path must be a witness however the undecided states turn out.
            let labellings = operand.labellings();
            let atoms = &labellings[if value { 0 } else { labellings.len() - 1 }];
            let Some(walk) = evidence.kripke(context, atoms)?.witness(&sought, &starts)? else { return Ok(None) };
            let end = set_with(context.state_count(), [walk.end()]);
            let last = final_formula(path, value).filter(|_| walk.cycle.is_none());
            let rest = last.map(|(last, value)| find(checker, last, value, &end)).transpose()?.flatten();
            Ok(Some(match rest {
                Some(rest) => Trace { walk: walk.then(rest.walk), ..rest },
                None => Trace { walk, sequel: None },
            }))
        }
        FormulaKind::Query(query) if !value => {
            let (coalition, path) = evidence.operands(query);
            let found = counterexample(context, (coalition, &[]), path, &Vec::from_iter(members(&starts)))?;
            Ok(found.map(|(start, play)| Trace { walk: Walk::finite(vec![start]), sequel: Some(play) }))
        }
        FormulaKind::Apply(op @ (Op::Not | Op::And | Op::Or | Op::Implies), operands) => {
            // One path must be the whole reason, so it cannot stand for several operands that are all needed.
            let decisive = (*op == Op::And) != value;
            if !decisive && *op != Op::Implies && operands.iter().filter(|own| is_traceable(own)).count() > 1 {
                return Ok(None);
            }
            let mut reasons: Vec<_> = operands.iter().map(|operand| (operand, value)).collect();
            if matches!(op, Op::Not | Op::Implies) {
                reasons[0].1 = !value;
                reasons.reverse();
            }
            let mut traces = reasons.into_iter().map(|(operand, value)| find(checker, operand, value, &starts));
            traces.find_map(Result::transpose).transpose()
        }
        _ => Ok(None),
    }
}

/// `walk` with the names of its states, labels and actions.
fn described(context: &Context, walk: &Walk) -> Play {
    let (model, space, game) = (context.model, context.space, &context.space.game);
    // The one choice of a dtmc mixes all enabled commands, so the game does not say which of them fired.
    let mut stepper = (model.kind == ModelKind::Dtmc).then(|| Stepper::new(model));
    let mut moves = |from: StateId, to: StateId| match &mut stepper {
        _ if space.deadlocks[from as usize] => Vec::new(),
        Some(stepper) => {
            PlayerMove::all(model, Moves::new(stepper.action_between(space, from, to).map(Move::Named).as_slice()))
        }
        None => {
            let row = game.rows(from).find(|&row| game.matrix().successors(row).contains(&to));
            PlayerMove::all(model, game.moves(row.expect("an edge of the game")))
        }
    };
    Play::along(walk, |state, next| Step {
        moves: next.map(|next| moves(state, next)).unwrap_or_default(),
        ..Step::at(model, space, state)
    })
}
