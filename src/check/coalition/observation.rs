//! A player's observation function: its atoms, and the classes of states that they tell apart.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::budget::{Budget, Stop};
use crate::check::answer::Vocabulary;
use crate::check::context::{Checked, Context};
use crate::diagnostic::{Diagnostic, Span};
use crate::game::{Partition, PlayerId, StateId, StateSet, set_of};
use crate::program::Observable;
use crate::strategy::{Atom, Classes, ObservableId};

/// The most values that an observed integer may take.
const MAX_VALUES: usize = 10_000;
/// The most atoms times classes. A search holds a bit for each pair, so this is 250 MB.
const MAX_BITS: usize = 1 << 31;

/// The value of one observable in each state.
pub enum ObservedValues {
    Boolean(StateSet),
    Integer(Vec<i64>),
}

impl ObservedValues {
    fn at(&self, state: StateId) -> i64 {
        match self {
            ObservedValues::Boolean(set) => set[state as usize].into(),
            ObservedValues::Integer(values) => values[state as usize],
        }
    }

    /// Refines `partition`, so that states with different values lie in different blocks.
    pub fn split(&self, partition: &mut Partition, budget: &Budget) -> Result<(), Stop> {
        match self {
            ObservedValues::Boolean(set) => partition.split_by(set),
            ObservedValues::Integer(values) => partition.split(budget, |state| values[state as usize])?,
        }
        Ok(())
    }

    /// The atoms of `observable`, which has these values and the number `id`.
    fn atoms(&self, id: ObservableId, observable: &Observable) -> Result<Vec<Atom>, Diagnostic> {
        let ObservedValues::Integer(values) = self else { return Ok(vec![Atom::boolean(id)]) };
        let mut distinct = Vec::from_iter(values.iter().copied().collect::<FxHashSet<_>>());
        distinct.sort_unstable();
        if distinct.len() > MAX_VALUES {
            let (text, count) = (&observable.text, distinct.len());
            let message = format!("`{text}` takes {count} values, and an observed integer may take {MAX_VALUES}");
            let help = format!("observe some comparisons instead, such as `({text}>100)`");
            return Err(Diagnostic::error(message).at(observable.value.span).help(help));
        }
        Ok(Atom::comparisons(id, &distinct).collect())
    }
}

pub struct Observation {
    pub classes: Classes,
    pub vocabulary: Arc<Vocabulary>,
    /// Whether some states with the same atoms differ in the player's enabled actions, and so in their class.
    pub enabled_actions_tell: bool,
}

impl Observation {
    /// What `player` observes through `observables`, whose values `evaluate` gives. `span` is that of its coalition.
    pub fn new(
        context: &Context,
        player: PlayerId,
        observables: IndexVec<ObservableId, Observable>,
        span: Span,
        mut evaluate: impl FnMut(&Observable) -> Checked<ObservedValues>,
    ) -> Checked<Self> {
        let (budget, mut partition) = (&context.overtime, Partition::whole(context.state_count()));
        let (mut values, mut atoms) = (IndexVec::<ObservableId, _>::new(), Vec::new());
        for (id, observable) in observables.iter_enumerated() {
            values.push(evaluate(observable)?);
            atoms.extend(values[id].atoms(id, observable)?);
            values[id].split(&mut partition, budget)?;
        }
        let by_atoms = partition.representatives.len();
        if atoms.len() * by_atoms > MAX_BITS {
            let error =
                Diagnostic::error(format!("{} atoms that tell {by_atoms} states apart are too many", atoms.len()));
            return Err(error.at(span).note(format!("their product may be {MAX_BITS}")).help("observe less").into());
        }
        let classes = Classes::new(&context.space.game, player, partition, budget, |states: &[StateId]| {
            let holding =
                |atom: &Atom| set_of(states.len(), |class| atom.holds(values[atom.observable].at(states[class])));
            atoms.iter().map(|atom| budget.check().map(|()| holding(atom))).collect()
        })?;
        let vocabulary = Arc::new(Vocabulary { observables, atoms, actions: context.model.actions.clone() });
        Ok(Observation { enabled_actions_tell: classes.count > by_atoms, classes, vocabulary })
    }
}
