//! What the evaluation of `A` and `E` keeps, so that a trace can be found afterwards without evaluating them again.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::budget::Stop;
use crate::check::coalition::ResolvedCoalition;
use crate::check::context::Context;
use crate::check::operator::PathFormula;
use crate::check::truth::Truth;
use crate::game::{Graph, StateSet, complement};
use crate::paths::Kripke;
use crate::program::{Coalition, Filter, Formula, FormulaKind, Query};

/// Subformulas are known by address, since the instances of a quantifier share one span. Only those of the property
/// itself are looked up, and they outlive the check.
#[derive(Default)]
pub struct Evidence {
    graph: OnceCell<Graph>,
    /// Each is undecided in the states that it was not evaluated in.
    truths: FxHashMap<usize, Truth>,
    paths: FxHashMap<usize, PathFormula>,
    queries: FxHashMap<usize, (ResolvedCoalition, PathFormula)>,
}

fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

/// Whether one path refutes `query`: it is an `A` under declared strategies, from one state and with no reply to find.
fn has_counterexamples(query: &Query) -> bool {
    let is_fixed =
        |own: &Coalition| own.is_declared() && own.against.iter().all(|own| own.is_declared()) && !own.is_subjective;
    query.is_sure() && query.coalition.as_ref().is_some_and(is_fixed)
}

/// Whether a path might show why `formula` has its value.
pub fn is_traceable(formula: &Formula) -> bool {
    match &formula.kind {
        FormulaKind::Paths { .. } => true,
        FormulaKind::Query(query) => has_counterexamples(query),
        FormulaKind::Apply(_, operands) => operands.iter().any(is_traceable),
        FormulaKind::Filter { kind: Filter::Forall | Filter::Exists, operand, .. } => is_traceable(operand),
        _ => false,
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
    pub fn having(&self, formula: &Formula, value: bool) -> StateSet {
        let truth = self.truths.get(&address(formula));
        truth.map(|truth| if value { truth.sure.clone() } else { complement(&truth.maybe) }).unwrap_or_default()
    }

    /// Keeps the operand of the `A` or `E` that `formula` is.
    pub fn record_path(&mut self, formula: &Formula, path: PathFormula) {
        self.paths.insert(address(formula), path);
    }

    pub fn path(&self, formula: &Formula) -> &PathFormula {
        &self.paths[&address(formula)]
    }

    /// Keeps the coalition and the operand of `query`, if a trace may need them.
    pub fn record_operands(&mut self, query: &Query, coalition: ResolvedCoalition, path: PathFormula) {
        if has_counterexamples(query) {
            self.queries.insert(address(query), (coalition, path));
        }
    }

    pub fn operands(&self, query: &Query) -> &(ResolvedCoalition, PathFormula) {
        &self.queries[&address(query)]
    }

    /// The game's graph, labelled with `atoms`. The graph is built on the first call.
    pub fn kripke<'k>(&'k self, context: &'k Context, atoms: &'k [StateSet]) -> Result<Kripke<'k>, Stop> {
        let graph = match self.graph.get() {
            Some(graph) => graph,
            None => {
                let graph = Graph::of(&context.space.game, &context.budget)?;
                self.graph.get_or_init(|| graph)
            }
        };
        Ok(Kripke { graph, atoms, budget: &context.budget })
    }
}
