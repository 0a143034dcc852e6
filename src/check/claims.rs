//! `A`, `E` and `knows`, and the path that shows why a claim holds or fails.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::measure::Claim;
use super::truth::Truth;
use super::{Act, Checked, Checker, Play, Step};
use crate::budget::Stop;
use crate::diagnostic::Diagnostic;
use crate::explore::Stepper;
use crate::game::{
    Graph, Move, Moves, Partition, PlayerId, StateId, StateSet, complement, everything, set_of, set_with,
};
use crate::paths::{Kripke, Walk};
use crate::program::{Filter, Formula, FormulaKind, ModelKind, Op, Path, Type};
use crate::strategy::Classes;

const MAX_TRACE_STEPS: usize = 100_000;

/// What checking a property leaves behind for its trace. Subformulas are known by address, since the instances of a
/// quantifier share one span. Only those of the property itself are looked up, and they outlive the check.
#[derive(Default)]
pub struct Evidence {
    graph: OnceCell<Graph>,
    /// Undecided wherever it was not asked.
    truths: FxHashMap<usize, Truth>,
    claims: FxHashMap<usize, Claim>,
}

fn address(formula: &Formula) -> usize {
    std::ptr::from_ref(formula).addr()
}

/// Whether a path might explain its value.
fn is_traceable(formula: &Formula) -> bool {
    match &formula.kind {
        FormulaKind::Paths { .. } => true,
        FormulaKind::Apply(_, operands) => operands.iter().any(is_traceable),
        FormulaKind::Filter { kind: Filter::Forall | Filter::Exists, operand, .. } => is_traceable(operand),
        _ => false,
    }
}

/// The state formula at which a finite path that gives `path` this `value` ends, and its value there.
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

impl Evidence {
    pub fn record(&mut self, formula: &Formula, asked: &StateSet, truth: &Truth) {
        if is_traceable(formula) {
            let truth = Truth { sure: &truth.sure & asked, maybe: &truth.maybe | &complement(asked) };
            self.truths.insert(address(formula), truth);
        }
    }

    /// Where `formula` was found to have this `value`.
    fn having(&self, formula: &Formula, value: bool) -> StateSet {
        let truth = self.truths.get(&address(formula));
        truth.map(|truth| if value { truth.sure.clone() } else { complement(&truth.maybe) }).unwrap_or_default()
    }
}

impl Checker<'_> {
    fn kripke<'k>(&'k self, atoms: &'k [StateSet]) -> Result<Kripke<'k>, Stop> {
        let graph = match self.evidence.graph.get() {
            Some(graph) => graph,
            None => {
                let graph = Graph::of(&self.space.game, &self.budget)?;
                self.evidence.graph.get_or_init(|| graph)
            }
        };
        Ok(Kripke { graph, atoms, budget: &self.budget })
    }

    /// `A ψ` is `!E !ψ`.
    pub(super) fn on_paths(&mut self, formula: &Formula, all: bool, path: &Path, states: &StateSet) -> Checked<Truth> {
        let claim = self.path_claim(path)?;
        let sought = if all { claim.formula.negated() } else { claim.formula.clone() };
        let holding = |atoms: &Vec<StateSet>| {
            self.kripke(atoms)?.exists(&sought, states).map(|found| if all { complement(&found) } else { found })
        };
        let sets: Result<Vec<StateSet>, Stop> = claim.readings().iter().map(holding).collect();
        self.evidence.claims.insert(address(formula), claim);
        Ok(match self.absorb(sets)? {
            Some(sets) => Truth { sure: sets[0].clone(), maybe: sets[sets.len() - 1].clone() },
            None => Truth { sure: StateSet::with_capacity(states.len()), maybe: everything(states.len()) },
        })
    }

    /// True where `claim` holds in every state that looks alike to the player, as to its strategies.
    pub(super) fn knowledge(&mut self, player: PlayerId, claim: &Formula) -> Checked<Truth> {
        let (mut partition, mut settled) = (Partition::whole(self.state_count()), true);
        for seen in self.properties.observables(player) {
            if let Some(expr) = seen.value.expr().filter(|_| seen.value.ty == Type::Int) {
                let values = self.space.integers(expr, &self.overtime)?;
                partition.split(&self.overtime, |state| values[state as usize])?;
            } else {
                // Leaving out an undecided atom can only make the player know less.
                match self.inside(|checker| checker.everywhere(&seen.value))? {
                    truth if truth.is_decided() => partition.split_by(&truth.sure),
                    _ => settled = false,
                }
            }
        }
        let by_atoms = partition.representatives.len();
        let classes = Classes::new(&self.space.game, player, partition, &self.overtime, |_| Ok(Vec::new()))?;
        if classes.count > by_atoms && settled {
            let player = &self.model.players[player];
            self.notes.insert(format!(
                "{player} knows more than its atoms tell, since it sees which of its moves are enabled"
            ));
        }
        let truth = self.inside(|checker| checker.everywhere(claim))?;
        let throughout = |set: &StateSet| {
            let mut doubted = StateSet::with_capacity(classes.count);
            doubted.extend(set.zeroes().map(|state| classes.class_of[state].index()));
            set_of(set.len(), |state| !doubted[classes.class_of[state].index()])
        };
        Ok(Truth { sure: throughout(&truth.sure), maybe: if settled { throughout(&truth.maybe) } else { truth.maybe } })
    }

    /// Adds the witness or counterexample of the property, which was found to have this `value`, if it has one.
    pub(super) fn add_trace(&mut self, formula: &Formula, value: bool) {
        if !is_traceable(formula) {
            return;
        }
        let walk = match &formula.kind {
            // The operand was asked only about the filter's states, and perhaps about undecided ones.
            FormulaKind::Filter { kind, operand, .. } if (*kind == Filter::Exists) == value && self.stop.is_none() => {
                self.walk(operand, value, &everything(self.state_count()))
            }
            _ => self.walk(formula, value, &set_with(self.state_count(), self.space.game.initial().iter().copied())),
        };
        let why_not = match walk.map(|walk| walk.map(Walk::tightened)) {
            Ok(None) => return,
            Ok(Some(walk)) if walk.steps() > MAX_TRACE_STEPS => {
                format!("it has {} steps, and the limit is {MAX_TRACE_STEPS}", walk.steps())
            }
            Ok(Some(walk)) => {
                self.details.trace = Some(self.play_along(&walk));
                return;
            }
            Err(stop) => stop.to_string(),
        };
        self.warnings.push(Diagnostic::warning(format!("no trace is shown: {why_not}")).at(formula.span));
    }

    fn play_along(&self, walk: &Walk) -> Play {
        let (model, space, game) = (self.model, self.space, &self.space.game);
        // The one choice of a dtmc mixes all enabled commands, so the game does not say which of them fired.
        let mut stepper = (model.kind == ModelKind::Dtmc).then(|| Stepper::new(model));
        let mut acts = |from: StateId, to: StateId| match &mut stepper {
            _ if space.deadlocks[from as usize] => Vec::new(),
            Some(stepper) => {
                Act::all(model, Moves::new(stepper.action_between(space, from, to).map(Move::Named).as_slice()))
            }
            None => {
                let row = game.rows(from).find(|&row| game.matrix().successors(row).contains(&to));
                Act::all(model, game.moves(row.expect("an edge of the game")))
            }
        };
        let step = |(index, &state): (usize, &StateId)| {
            let holding =
                model.labels.iter().filter(|(_, label)| space.value(label, state).is_ok_and(|is| is.is_true()));
            let deadlock = space.deadlocks[state as usize].then(|| "deadlock".to_owned());
            Step {
                state: space.describe(state),
                labels: holding.map(|(name, _)| name.clone()).chain(deadlock).collect(),
                acts: walk.states.get(index + 1).map(|&next| acts(state, next)).unwrap_or_default(),
                chance: None,
            }
        };
        let distinct = walk.states.len() - usize::from(walk.cycle.is_some());
        Play { steps: walk.states[..distinct].iter().enumerate().map(step).collect(), loops_to: walk.cycle }
    }

    /// A path that shows `formula` to have this `value` in one of `starts`.
    fn walk(&self, formula: &Formula, value: bool, starts: &StateSet) -> Result<Option<Walk>, Stop> {
        let starts = starts & &self.evidence.having(formula, value);
        match &formula.kind {
            _ if starts.is_clear() => Ok(None),
            FormulaKind::Paths { all, path } if *all != value => {
                let claim = &self.evidence.claims[&address(formula)];
                let sought = if value { claim.formula.clone() } else { claim.formula.negated() };
                // The path must do its job however the undecided states turn out.
                let readings = claim.readings();
                let atoms = &readings[if value { 0 } else { readings.len() - 1 }];
                let Some(walk) = self.kripke(atoms)?.witness(&sought, &starts)? else { return Ok(None) };
                let end = set_with(self.state_count(), [walk.end()]);
                let last = final_formula(path, value).filter(|_| walk.cycle.is_none());
                let rest = last.map(|(last, value)| self.walk(last, value, &end)).transpose()?.flatten();
                Ok(Some(rest.into_iter().fold(walk, Walk::then)))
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
                let mut walks = reasons.into_iter().map(|(operand, value)| self.walk(operand, value, &starts));
                walks.find_map(Result::transpose).transpose()
            }
            _ => Ok(None),
        }
    }
}
