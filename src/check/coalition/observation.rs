//! A player's observation function: its atoms, and the classes of states that they tell apart.

use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::check::answer::Vocabulary;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::Partition;
use crate::program::{Expr, ExprKind, Observable};
use crate::strategy::{Atom, Classes, ObservableId, ObservedValues, Relation, Repertoire};

/// The most values that an observed integer may take.
const MAX_VALUES: usize = 10_000;
/// The most atoms times classes. A search holds a bit for each pair, so this is 250 MB.
const MAX_BITS: usize = 1 << 31;

/// The atoms of `observable`, which has the number `id` and these `values`. An integer has the `further` ones too.
fn atoms_of(
    id: ObservableId,
    observable: &Observable,
    values: &ObservedValues,
    further: &[i64],
) -> Result<Vec<Atom>, Diagnostic> {
    let ObservedValues::Integer(values) = values else { return Ok(vec![Atom::boolean(id)]) };
    let mut distinct = Vec::from_iter(values.iter().chain(further).copied().collect::<FxHashSet<_>>());
    distinct.sort_unstable();
    if distinct.len() > MAX_VALUES {
        let (text, count) = (&observable.text, distinct.len());
        let message = format!("`{text}` takes {count} values, and an observed integer may take {MAX_VALUES}");
        let help = format!("observe some comparisons instead, such as `({text}>100)`");
        return Err(Diagnostic::error(message).at(observable.value.span).help(help));
    }
    Ok(Atom::comparisons(id, &distinct).collect())
}

pub struct Observation {
    pub classes: Classes,
    pub vocabulary: Arc<Vocabulary>,
    /// Whether some states with the same atoms differ in the player's enabled moves, and so in their class.
    pub enabled_actions_tell: bool,
}

impl Observation {
    /// What a player observes through `observables`, whose values `evaluate` gives. `span` is that of its coalition.
    /// The first few observables, if they are integers, also get the atoms for their `further_values`.
    ///
    /// The tests of a list that `is_table` are evaluated together where they compare one variable with constants. In
    /// the classes, they are then atoms of that variable.
    pub fn new(
        context: &Context,
        repertoire: Repertoire,
        observables: IndexVec<ObservableId, Observable>,
        further_values: &[Vec<i64>],
        is_table: bool,
        span: Span,
        mut evaluate: impl FnMut(&Observable) -> Checked<ObservedValues>,
    ) -> Checked<Self> {
        let (budget, mut partition) = (&context.overtime, Partition::whole(context.state_count()));
        let (mut values, mut atoms) = (IndexVec::<ObservableId, _>::new(), Vec::new());
        // For each variable that a table compares, its place in `values` and the values at which some test changes.
        let (mut variables, mut written) =
            (IndexMap::<_, (ObservableId, Vec<i64>), FxBuildHasher>::default(), Vec::new());
        let mut untabled = 0;
        for (id, observable) in observables.iter_enumerated() {
            let comparison = observable.value.expr().and_then(Expr::as_comparison).filter(|_| is_table);
            if let Some((expr, relation, constant)) = comparison
                && let ExprKind::Variable(variable) = expr.kind
            {
                let (observable, steps) = match variables.entry(variable) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new
                        .insert((values.push(ObservedValues::Integer(context.space.integers(expr, budget)?)), vec![])),
                };
                let atom = Atom { observable: *observable, relation, constant };
                steps.extend([constant, constant + 1].into_iter().filter(|&at| atom.holds(at) != atom.holds(at - 1)));
                atoms.push(atom);
                written.push(Atom::boolean(id));
                continue;
            }
            let (place, first) = (values.push(evaluate(observable)?), written.len());
            let further = further_values.get(id.index()).map_or(&[][..], Vec::as_slice);
            written.extend(atoms_of(id, observable, &values[place], further)?);
            atoms.extend(written[first..].iter().map(|&atom| Atom { observable: place, ..atom }));
            untabled += written.len() - first;
            values[place].split(&mut partition, budget)?;
        }
        for (place, mut steps) in variables.into_values() {
            steps.sort_unstable();
            partition.split(budget, |state| steps.partition_point(|&step| step <= values[place].at(state as usize)))?;
        }
        let by_atoms = partition.representatives.len();
        if untabled * by_atoms > MAX_BITS {
            let error = Diagnostic::error(format!("{untabled} atoms that tell {by_atoms} states apart are too many"));
            return Err(error.at(span).note(format!("their product may be {MAX_BITS}")).help("observe less").into());
        }
        let commands = repertoire.command_moves.iter().chain(&repertoire.other_commands);
        let commands = context.model.command_sources(commands.copied()).collect();
        let classes = Classes::new(&context.space.game, repertoire, partition, &values, atoms, budget)?;
        let actions = context.model.actions.clone();
        let vocabulary = Arc::new(Vocabulary { observables, atoms: written, actions, commands });
        Ok(Observation { enabled_actions_tell: classes.count > by_atoms, classes, vocabulary })
    }

    /// For each observable, the values that its atoms compare it with, in ascending order. A Boolean has just 1.
    pub fn values(&self) -> Vec<Vec<i64>> {
        let values = |atoms: &[Atom]| {
            atoms.iter().filter(|atom| atom.relation == Relation::Equal).map(|atom| atom.constant).collect()
        };
        self.classes.atoms().chunk_by(|a, b| a.observable == b.observable).map(values).collect()
    }
}
