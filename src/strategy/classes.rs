//! Observation classes: the states that a player cannot tell apart, because they agree on its atoms and on which of its
//! moves are enabled. No rule can treat two states of one class differently, so lists are evaluated on classes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Atom, Condition, Mode, ObservableId, ObservedValues, Relation};
use crate::budget::{Budget, Stop};
use crate::game::{ActionDistribution, ActionId, Game, Partition, PlayerId, StateId, complement, everything, set_of};
use crate::objective::Objective;

index_vec::define_index_type! {
    /// One of a player's [`Classes`].
    pub struct ClassId = u32;
}

pub type ClassSet = FixedBitSet;

/// A player, with the command actions that its rules may name besides its labels. Both lists are in ascending order.
#[derive(Clone, Default)]
pub struct Repertoire {
    pub player: PlayerId,
    /// Those that are its moves.
    pub command_moves: Vec<ActionId>,
    /// Those that are not, but that given rules name.
    pub other_commands: Vec<ActionId>,
}

pub struct Classes {
    /// The class of each state of the model.
    pub class_of: Vec<ClassId>,
    pub count: usize,
    /// The classes of one mode. Each further mode has a copy of them all, after those of the mode before it.
    per_mode: usize,
    /// For each of the player's moves that is ever enabled, the classes in which it is.
    pub enabled: BTreeMap<ActionId, ClassSet>,
    /// The same for the command actions that are no moves, but that given rules name.
    other_commands: BTreeMap<ActionId, ClassSet>,
    /// The moves that name commands, in ascending order.
    command_moves: Vec<ActionId>,
    /// What [`Condition::Atom`] indexes.
    atoms: Vec<Atom>,
    /// The value of each observable in each class.
    values: IndexVec<ObservableId, ObservedValues>,
    /// For each atom, the classes in which it holds. An integer has four atoms for each of its values, so a set is made
    /// only when a condition needs it.
    holding: Vec<OnceLock<ClassSet>>,
}

impl Classes {
    /// The classes of a player, whose `atoms` test observables that have these `values` in the states of `game`.
    /// `partition` must already keep apart the states in which those values differ.
    pub fn new(
        game: &Game,
        Repertoire { player, command_moves, other_commands }: Repertoire,
        mut partition: Partition,
        values: &IndexVec<ObservableId, ObservedValues>,
        atoms: Vec<Atom>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let nameable = FixedBitSet::from_iter(command_moves.iter().chain(&other_commands).map(|own| own.index()));
        let actions = |state| {
            let taken = |row| {
                let row = game.player_row(player, row);
                row.label()
                    .into_iter()
                    .chain(row.commands().iter().copied().filter(|own| nameable.contains(own.index())))
            };
            let mut actions: SmallVec<[ActionId; 8]> = SmallVec::new();
            for action in game.rows(state).flat_map(taken) {
                if let Err(place) = actions.binary_search(&action) {
                    actions.insert(place, action);
                }
            }
            actions
        };
        partition.split(budget, actions)?;
        let count = partition.representatives.len();
        let mut enabled = BTreeMap::new();
        for (class, &state) in partition.representatives.iter().enumerate() {
            budget.tick(class)?;
            for action in actions(state) {
                enabled.entry(action).or_insert_with(|| ClassSet::with_capacity(count)).insert(class);
            }
        }
        let other_commands = other_commands.iter().filter_map(|command| enabled.remove_entry(command)).collect();
        let class_of = partition.block_of.into_iter().map(ClassId::from_raw).collect();
        let representatives: Vec<usize> = partition.representatives.iter().map(|&state| state as usize).collect();
        let values =
            values.iter().map(|own| budget.check().map(|()| own.select(&representatives))).collect::<Result<_, _>>()?;
        Ok(Classes {
            class_of,
            count,
            per_mode: count,
            enabled,
            other_commands,
            command_moves,
            holding: vec![OnceLock::new(); atoms.len()],
            atoms,
            values,
        })
    }

    /// The classes of one list that is followed in all `parts`, which have the same atoms, in one mode. The states of
    /// each part come after those of the part before it. `common` gives an action of the part at a position its number
    /// in the list, and must keep the actions of one part apart.
    ///
    /// Classes that agree on all values and enabled actions become one. An action is a move if it is one in any part.
    pub fn joined(
        parts: &[&Classes],
        common: impl Fn(usize, ActionId) -> ActionId,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let first = parts[0];
        assert!(parts.iter().all(|part| part.atoms == first.atoms));
        let (mut moves, mut command_moves) = (BTreeSet::new(), BTreeSet::new());
        // The values and the enabled actions of each new class.
        let mut keys = IndexSet::<(Vec<i64>, Vec<ActionId>), FxBuildHasher>::default();
        let mut class_of = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            moves.extend(part.enabled.keys().map(|&action| common(index, action)));
            command_moves.extend(part.command_moves.iter().map(|&action| common(index, action)));
            let mut renumbered = IndexVec::<ClassId, ClassId>::new();
            for class in 0..part.per_mode {
                budget.tick(class)?;
                let enabled = part.enabled.iter().chain(&part.other_commands).filter(|(_, set)| set[class]);
                let mut actions = Vec::from_iter(enabled.map(|(&action, _)| common(index, action)));
                actions.sort_unstable();
                let values = part.values.iter().map(|own| own.at(class)).collect();
                renumbered.push(ClassId::new(keys.insert_full((values, actions)).0));
            }
            class_of.extend(part.class_of.iter().map(|&class| renumbered[class]));
        }
        let (count, mut other_commands) = (keys.len(), BTreeMap::new());
        let mut enabled = BTreeMap::from_iter(moves.iter().map(|&action| (action, ClassSet::with_capacity(count))));
        for (class, (_, actions)) in keys.iter().enumerate() {
            for &action in actions {
                let sets = if moves.contains(&action) { &mut enabled } else { &mut other_commands };
                sets.entry(action).or_insert_with(|| ClassSet::with_capacity(count)).insert(class);
            }
        }
        let values = |(at, own): (usize, &ObservedValues)| own.of_same_type(count, |class| keys[class].0[at]);
        Ok(Classes {
            class_of,
            count,
            per_mode: count,
            enabled,
            other_commands,
            command_moves: command_moves.into_iter().collect(),
            atoms: first.atoms.clone(),
            values: first.values.iter().enumerate().map(values).collect(),
            holding: vec![OnceLock::new(); first.atoms.len()],
        })
    }

    /// The same classes for another player, in whose states they are `class_of`.
    pub fn of_other_states(&self, class_of: Vec<ClassId>) -> Self {
        Classes {
            class_of,
            enabled: self.enabled.clone(),
            other_commands: self.other_commands.clone(),
            command_moves: self.command_moves.clone(),
            atoms: self.atoms.clone(),
            values: self.values.clone(),
            holding: vec![OnceLock::new(); self.atoms.len()],
            ..*self
        }
    }

    /// New classes for a search, each a copy of one of `kept`, with actions enabled only in the new classes `acting`.
    /// They come once for each of so many `modes`.
    pub fn select(
        &self,
        kept: &[ClassId],
        class_of: Vec<ClassId>,
        acting: &ClassSet,
        modes: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (per_mode, kept) = (kept.len(), Vec::from_iter(kept.iter().map(|class| class.index())).repeat(modes));
        let enabled = |(&action, set): (_, &ClassSet)| {
            (action, set_of(kept.len(), |new| set[kept[new]] && acting[new % per_mode]))
        };
        let selected = Classes {
            class_of,
            count: kept.len(),
            per_mode,
            enabled: self.enabled.iter().map(enabled).collect(),
            other_commands: self.other_commands.iter().map(enabled).collect(),
            command_moves: self.command_moves.clone(),
            atoms: self.atoms.clone(),
            values: self.values.iter().map(|own| own.select(&kept)).collect(),
            holding: vec![OnceLock::new(); self.atoms.len()],
        };
        // A search needs the set of every atom. They are made here, where the budget can stop that.
        let mut first = 0;
        for atoms in selected.atoms.chunk_by(|a, b| a.observable == b.observable) {
            selected.sweep(first..first + atoms.len(), budget)?;
            first += atoms.len();
        }
        Ok(selected)
    }

    /// Makes the sets of some `atoms` of one observable, in one pass over the classes by rising value.
    fn sweep(&self, atoms: Range<usize>, budget: &Budget) -> Result<(), Stop> {
        let values = &self.values[self.atoms[atoms.start].observable];
        let (mut classes, mut atoms) = (Vec::from_iter(0..self.count), Vec::from_iter(atoms));
        classes.sort_unstable_by_key(|&class| values.at(class));
        atoms.sort_by_key(|&atom| self.atoms[atom].constant);
        let (mut classes, mut at_most) = (classes.into_iter().peekable(), ClassSet::with_capacity(self.count));
        for same in atoms.chunk_by(|&a, &b| self.atoms[a].constant == self.atoms[b].constant) {
            budget.check()?;
            let constant = self.atoms[same[0]].constant;
            at_most.extend(std::iter::from_fn(|| classes.next_if(|&class| values.at(class) < constant)));
            let less = at_most.clone();
            at_most.extend(std::iter::from_fn(|| classes.next_if(|&class| values.at(class) == constant)));
            for &atom in same {
                self.holding[atom].get_or_init(|| match self.atoms[atom].relation {
                    Relation::Less => less.clone(),
                    Relation::AtMost => at_most.clone(),
                    Relation::Equal => &at_most ^ &less,
                    Relation::NotEqual => complement(&(&at_most ^ &less)),
                    Relation::AtLeast => complement(&less),
                    Relation::Greater => complement(&at_most),
                });
            }
        }
        Ok(())
    }

    /// Makes each atom of `observable` false in all classes, so that no condition can tell its values apart.
    pub fn hide(&mut self, observable: ObservableId) {
        for (atom, holding) in self.atoms.iter_mut().zip(&mut self.holding) {
            if atom.observable == observable {
                (*atom, *holding) =
                    (Atom { observable, relation: Relation::Less, constant: i64::MIN }, OnceLock::new());
            }
        }
    }

    pub(super) fn values(&self, observable: ObservableId) -> &ObservedValues {
        &self.values[observable]
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The classes in which atom number `index` holds.
    #[inline]
    pub fn holding(&self, index: usize) -> &ClassSet {
        self.holding[index].get_or_init(|| {
            let atom = self.atoms[index];
            set_of(self.count, |class| atom.holds(self.values[atom.observable].at(class)))
        })
    }

    pub fn everything(&self) -> ClassSet {
        everything(self.count)
    }

    /// The classes in which `condition` holds, if `in_mode` gives those in which a mode does.
    fn satisfying_with(&self, condition: &Condition, in_mode: &impl Fn(Mode) -> Range<usize>) -> ClassSet {
        let (mut set, of) = (ClassSet::with_capacity(self.count), |operand| self.satisfying_with(operand, in_mode));
        match condition {
            Condition::True => set.insert_range(..),
            Condition::Mode(mode) => set.insert_range(in_mode(*mode)),
            Condition::Atom(atom) => set.union_with(self.holding(*atom)),
            Condition::Not(operand) => set = complement(&of(operand)),
            Condition::And(all) => set = all.iter().fold(self.everything(), |set, operand| &set & &of(operand)),
            Condition::Or(any) => any.iter().for_each(|operand| set.union_with(&of(operand))),
        }
        set
    }

    /// The classes in which `condition` holds in at least one of `modes`.
    pub fn satisfying_in_some(&self, condition: &Condition, modes: impl IntoIterator<Item = Mode>) -> ClassSet {
        let nowhere = ClassSet::with_capacity(self.count);
        modes.into_iter().fold(nowhere, |set, mode| &set | &self.satisfying_in(condition, mode))
    }

    /// The classes in which `condition` holds for a player who is in `mode`.
    pub fn satisfying_in(&self, condition: &Condition, mode: Mode) -> ClassSet {
        self.satisfying_with(condition, &|tested| 0..if tested == mode { self.count } else { 0 })
    }

    /// The classes in which `condition` holds, each in its [own mode](Self::mode_of).
    pub fn satisfying(&self, condition: &Condition) -> ClassSet {
        let start = |mode: Mode| (mode.index() * self.per_mode).min(self.count);
        self.satisfying_with(condition, &|mode| start(mode)..start(mode + 1))
    }

    pub(super) fn where_enabled(&self, action: ActionId) -> Option<&ClassSet> {
        self.enabled.get(&action).or(self.other_commands.get(&action))
    }

    /// The mode that a class stands for. It is 0 unless the classes were [selected](Self::select) for several.
    #[inline]
    pub fn mode_of(&self, class: usize) -> Mode {
        Mode::new(class / self.per_mode)
    }

    /// The class of a `state` of `objective`, for `player`.
    #[inline]
    pub fn class_in(&self, objective: &Objective, player: PlayerId, state: StateId) -> ClassId {
        let mode = if self.per_mode < self.count { objective.game().mode(player, state).index() } else { 0 };
        self.class_of[objective.origin(state) as usize] + mode * self.per_mode
    }

    /// The blocks of classes that agree on the mode and on the first `atoms` atoms. Only the enabled moves tell the
    /// classes of a block apart.
    pub fn blocks(&self, atoms: usize, budget: &Budget) -> Result<Partition, Stop> {
        let mut partition = Partition::whole(self.count);
        partition.split(budget, |class| self.mode_of(class as usize))?;
        for same in self.atoms[..atoms].chunk_by(|a, b| a.observable == b.observable) {
            self.values[same[0].observable].split(&mut partition, budget)?;
        }
        Ok(partition)
    }

    /// The classes in which a rule with `distribution` can decide: all of its actions are enabled there.
    pub fn enabling(&self, distribution: &ActionDistribution) -> ClassSet {
        if *distribution == ActionDistribution::Uniform {
            return self.acting();
        }
        let nowhere = ClassSet::with_capacity(self.count);
        let enabled = |action| self.where_enabled(action).unwrap_or(&nowhere);
        distribution.support().fold(self.everything(), |set, action| &set & enabled(action))
    }

    fn union<'a>(&self, sets: impl Iterator<Item = &'a ClassSet>) -> ClassSet {
        sets.fold(ClassSet::with_capacity(self.count), |any, set| &any | set)
    }

    /// The classes in which the player has some move. Every state in which it has a choice is in one of them.
    pub fn acting(&self) -> ClassSet {
        self.union(self.enabled.values())
    }

    /// The first move that is enabled in `class`.
    pub fn first_move(&self, class: usize) -> Option<ActionId> {
        self.enabled.iter().find(|(_, own)| own[class]).map(|(&action, _)| action)
    }

    /// The moves that name commands.
    pub fn command_moves(&self) -> &[ActionId] {
        &self.command_moves
    }

    fn labels(&self) -> impl Iterator<Item = (&ActionId, &ClassSet)> {
        self.enabled.iter().filter(|(action, _)| self.command_moves.binary_search(action).is_err())
    }

    /// The classes in which the player has some labelled choice.
    pub fn labelled(&self) -> ClassSet {
        self.union(self.labels().map(|(_, set)| set))
    }

    /// The labels that are enabled wherever the player has any. If there are some, a list that names no command must
    /// end in one of them, or in the fair pick.
    pub fn always_enabled(&self) -> Vec<ActionId> {
        let labelled = self.labelled();
        self.labels().filter(|(_, set)| **set == labelled).map(|(&action, _)| action).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A class for each state, in which one integer has a value and one action is enabled. Action 1 is a command.
    fn classes(states: &[(i64, usize)]) -> Classes {
        let (count, observable) = (states.len(), ObservableId::new(0));
        let enabled = |action| (ActionId::new(action), set_of(count, |state| states[state].1 == action));
        let atoms = Vec::from_iter(Atom::comparisons(observable, &[0, 1, 2]));
        Classes {
            class_of: (0..count).map(ClassId::new).collect(),
            count,
            per_mode: count,
            enabled: states.iter().map(|state| enabled(state.1)).collect(),
            other_commands: BTreeMap::new(),
            command_moves: vec![ActionId::new(1)],
            holding: vec![OnceLock::new(); atoms.len()],
            atoms,
            values: vec![ObservedValues::Integer(states.iter().map(|state| state.0).collect())].into(),
        }
    }

    #[test]
    fn joined_classes_are_one_where_values_and_moves_agree() {
        let parts = [&classes(&[(0, 0), (1, 1)]), &classes(&[(1, 1), (0, 1), (2, 2), (0, 2)])];
        let common = |_, action: ActionId| action % 2;
        let joined = Classes::joined(&parts, common, &Budget::default()).unwrap();
        assert_eq!(joined.class_of, [0, 1, 1, 2, 3, 0].map(ClassId::new));
        let enabled = Vec::from_iter(joined.enabled.values().map(|set| Vec::from_iter(set.ones())));
        assert_eq!(enabled, [[0, 3], [1, 2]]);
        assert_eq!(joined.command_moves(), [ActionId::new(1)]);
        assert_eq!(Vec::from_iter(joined.holding(0).ones()), [0, 2], "the first atom is `x<=0`");
    }
}
