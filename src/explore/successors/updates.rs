//! Evaluates a command in a state: the probability of each branch, and its effect on the packed state.
//!
//! An effect is a mask of the bits that flip. Commands that fire together normally write different variables, so the
//! successor is the state XOR all their masks, and each command is evaluated once however many choices it takes part
//! in. The writes for which that fails are called *dependent*, and are applied to each successor afterwards.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::distributions::{BranchEvaluator, CommandDistribution};
use super::guards::CommandId;
use super::ranges::Ranges;
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::code::{Code, Memo, evaluation_error, variables_read};
use crate::explore::states::StateLayout;
use crate::game::{Arithmetic, Corner, UncertaintySet};
use crate::number::NumberId;
use crate::program::{Assignment, Command, Model, ModelKind};

/// A compiled assignment.
struct Write<'m> {
    code: Code,
    source: &'m Assignment,
    /// The variables whose primed values it reads.
    needs: Vec<usize>,
}

struct CompiledBranch<'m> {
    independent: Vec<Write<'m>>,
    /// The writes that depend on the other commands of a step: they read a primed variable, or write a variable that
    /// another module may write in the same step.
    dependent: Vec<Write<'m>>,
}

struct CompiledCommand {
    /// Its branches, as a range of `Updates::updates`.
    updates: Range<usize>,
    /// Where the probabilities of its branches start in `Updates::distributions`. That can depend on the state.
    distribution: Memo<usize>,
    /// That place, and its entries in `Updates::outcomes`. They are valid only if `visit` equals `Updates::visit`.
    first: usize,
    outcomes: Range<usize>,
    visit: u64,
}

/// A branch with a positive probability in the current state.
#[derive(Clone, Copy)]
pub struct BranchEffect {
    pub probability: NumberId,
    /// An index into `Updates::updates`.
    update: u32,
    pub has_dependent_writes: bool,
}

pub struct Updates<'m> {
    model: &'m Model,
    pub ranges: Ranges<'m>,
    pub layout: StateLayout,
    pub arithmetic: Arithmetic,
    /// For each command whose probabilities were rescaled, the first sum that was met.
    pub rescaled: std::collections::BTreeMap<CommandId, f64>,
    /// The place of the first probability that `pow` or `log` has rounded.
    pub rounded: Option<Span>,
    commands: Vec<CompiledCommand>,
    updates: Vec<CompiledBranch<'m>>,
    distributions: Vec<NumberId>,
    /// The polytopes of commands with intervals, and of the commands that fire together with those, by the places of
    /// their probabilities in `distributions`.
    polytopes: FxHashMap<SmallVec<[usize; 8]>, Arc<UncertaintySet>>,
    /// How many states have been entered. It stamps the results that belong to the current one.
    visit: u64,
    /// The branches of the commands that were evaluated in the current state.
    pub outcomes: Vec<BranchEffect>,
    /// For each of `outcomes`, the bits that its independent writes flip, in as many words as a state has.
    pub changes: Vec<u64>,
}

impl<'m> Updates<'m> {
    pub fn new(model: &'m Model, ranges: Ranges<'m>) -> Self {
        let count = model.variables.len();
        let synchronises = |command: &Command| model.kind == ModelKind::Csg || !command.actions.is_empty();
        let (mut writer, mut is_shared) = (vec![None; count], vec![false; count]);
        for command in model.commands.iter().filter(|command| synchronises(command)) {
            for &Assignment { variable, .. } in command.branches.iter().flat_map(|branch| &branch.assignments) {
                is_shared[variable] |= *writer[variable].get_or_insert(command.module) != command.module;
            }
        }
        let (mut commands, mut updates) = (Vec::new(), Vec::new());
        for command in &model.commands {
            let start = updates.len();
            for branch in &command.branches {
                let writes = branch.assignments.iter().map(|source| Write {
                    code: Code::new(&source.value, count),
                    source,
                    needs: variables_read([&source.value], count)
                        .iter()
                        .filter_map(|place| place.checked_sub(count))
                        .collect(),
                });
                let (dependent, independent) = writes.partition(|write| {
                    !write.needs.is_empty() || (is_shared[write.source.variable] && synchronises(command))
                });
                updates.push(CompiledBranch { independent, dependent });
            }
            let distribution = Memo::new(command.probabilities(), count);
            commands.push(CompiledCommand {
                updates: start..updates.len(),
                distribution,
                first: 0,
                outcomes: 0..0,
                visit: 0,
            });
        }
        let mut arithmetic = Arithmetic::default();
        if let Some(explicit) = &model.explicit {
            arithmetic.numbers.clone_from(&explicit.numbers);
        }
        Updates {
            model,
            layout: StateLayout::new(&ranges.stored),
            ranges,
            arithmetic,
            rescaled: Default::default(),
            rounded: None,
            commands,
            updates,
            distributions: Vec::new(),
            polytopes: FxHashMap::default(),
            visit: 0,
            outcomes: Vec::new(),
            changes: Vec::new(),
        }
    }

    pub fn enter_state(&mut self) {
        self.visit += 1;
        self.outcomes.clear();
        self.changes.clear();
    }

    /// The command's entries in `outcomes`. It is evaluated on its first use in each state.
    #[inline]
    pub fn outcomes_of(&mut self, id: CommandId, values: &[i32]) -> Result<Range<usize>, Box<Diagnostic>> {
        if self.commands[id as usize].visit != self.visit {
            self.evaluate(id, values)?;
        }
        Ok(self.commands[id as usize].outcomes.clone())
    }

    fn evaluate(&mut self, id: CommandId, values: &[i32]) -> Result<(), Box<Diagnostic>> {
        let command = &mut self.commands[id as usize];
        let first = command.distribution.get(values, || {
            let mut own = BranchEvaluator {
                model: self.model,
                id: id as usize,
                values,
                rescaled: None,
                rounded: &mut self.rounded,
            };
            let CommandDistribution { probabilities, polytope } = own.distribution()?;
            if let Some(sum) = own.rescaled {
                self.rescaled.entry(id).or_insert(sum);
            }
            let start = self.distributions.len();
            self.polytopes.extend(polytope.map(|own| ([start][..].into(), own.into())));
            self.distributions.extend(probabilities.into_iter().map(|each| self.arithmetic.numbers.intern(each)));
            Ok::<_, Box<Diagnostic>>(start)
        })?;
        let start = self.outcomes.len();
        for (index, &probability) in command.updates.clone().zip(&self.distributions[first..]) {
            if probability == NumberId::ZERO {
                continue;
            }
            let (update, base) = (&self.updates[index], self.changes.len());
            self.outcomes.push(BranchEffect {
                probability,
                update: index as u32,
                has_dependent_writes: !update.dependent.is_empty(),
            });
            (0..self.layout.words).for_each(|_| self.changes.push(0));
            for write in &update.independent {
                let (field, value) = (&self.layout.fields[write.source.variable], write.value(&self.ranges, values)?);
                self.changes[base + field.word] ^= field.change(values[write.source.variable], value);
            }
        }
        (command.first, command.outcomes, command.visit) = (first, start..self.outcomes.len(), self.visit);
        Ok(())
    }

    /// What nature may do when the `fired` commands, which are evaluated, fire together. `None` if they have no intervals.
    #[inline(never)]
    pub fn polytope_of(&mut self, fired: &[CommandId]) -> Result<Option<Arc<UncertaintySet>>, Box<Diagnostic>> {
        let commands = || fired.iter().map(|&id| &self.commands[id as usize]);
        let key: SmallVec<[usize; 8]> = commands().filter(|own| own.outcomes.len() > 1).map(|own| own.first).collect();
        let alone = |first: usize| self.polytopes.get(&[first][..]);
        if let known @ Some(_) = self.polytopes.get(&key) {
            return Ok(known.cloned());
        } else if key.iter().all(|&first| alone(first).is_none()) {
            return Ok(None);
        }
        let certain = |own: &CompiledCommand| {
            let probabilities =
                self.outcomes[own.outcomes.clone()].iter().map(|own| self.arithmetic.exact(own.probability).clone());
            Arc::new(UncertaintySet::hull(vec![Corner::new(probabilities, None)], own.outcomes.len()))
        };
        let factors = Vec::from_iter(commands().map(|own| alone(own.first).cloned().unwrap_or_else(|| certain(own))));
        let product = UncertaintySet::product(&Vec::from_iter(factors.iter().map(Arc::as_ref))).ok_or_else(|| {
            let error =
                Diagnostic::error("the intervals of the commands that fire together here have too many corners");
            let last = fired.iter().map(|&id| &self.model.commands[id as usize]).rfind(|own| own.has_intervals());
            error.at(last.expect("a command with intervals").span).help("let these commands fire in steps of their own")
        })?;
        Ok(Some(self.polytopes.entry(key).or_insert(product.into()).clone()))
    }

    /// Applies the dependent writes of `outcomes` to `successor`, each after the writes whose results it reads.
    pub fn apply_dependent_writes(
        &self,
        outcomes: impl Iterator<Item = usize>,
        values: &mut [i32],
        successor: &mut [u64],
    ) -> Result<(), Box<Diagnostic>> {
        let dependent = outcomes.flat_map(|outcome| &self.updates[self.outcomes[outcome].update as usize].dependent);
        let mut writes: SmallVec<[&Write; 8]> = dependent.collect();
        let fields = &self.layout.fields;
        for done in 0..writes.len() {
            let pending = &mut writes[done..];
            let waits = |write: &Write| pending.iter().any(|other| write.needs.contains(&other.source.variable));
            let ready = pending.iter().position(|write| !waits(write)).ok_or_else(|| cycle(pending))?;
            pending.swap(0, ready);
            let (write, variable) = (pending[0], pending[0].source.variable);
            write.needs.iter().for_each(|&needed| values[fields.len() + needed] = fields[needed].read(successor));
            let (before, value) = (fields[variable].read(successor), write.value(&self.ranges, values)?);
            if let Some(other) =
                writes[..done].iter().find(|other| other.source.variable == variable && before != value)
            {
                let name = &self.model.variables[variable].name;
                let error = Diagnostic::error(format!("two modules give `{name}` different values in one step"));
                return Err(error.at(write.source.span).secondary(other.source.span, "it is assigned here too").into());
            }
            successor[fields[variable].word] ^= fields[variable].change(before, value);
        }
        Ok(())
    }
}

impl Write<'_> {
    #[inline]
    fn value(&self, ranges: &Ranges, values: &[i32]) -> Result<i32, Box<Diagnostic>> {
        let value = self.code.run(values).ok_or_else(|| evaluation_error(&self.source.value, values))?;
        ranges.admit(self.source.variable, value, self.source.span).map(|()| value)
    }
}

fn cycle(pending: &[&Write]) -> Diagnostic {
    let mut error = Diagnostic::error("these updates read primed variables in a cycle").at(pending[0].source.span);
    error.secondary.extend(pending[1..].iter().take(4).map(|write| (write.source.span, String::new())));
    error
}
