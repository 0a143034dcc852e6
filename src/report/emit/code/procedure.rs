//! A strategy as a procedure in no particular language: a chain of tests, each with what is returned if it passes.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::facts::{Fact, Facts, MAX_HEIGHT};
use super::memory::{MODE, MemoryField, MemoryFields};
use super::term::CodeTerm;
use crate::automata::Positions;
use crate::check::{Context, NamedStrategy};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{ActionDistribution, ActionId, PlayerId, StateSet, everything, members};
use crate::number::{Rational, to_float};
use crate::program::{Op, Type};
use crate::strategy::{Condition, Guard, Mode, Relation, Rule};

/// The most actions that the code makes a fair pick from.
const MAX_PICKED: usize = 256;

/// What the function can return, besides no action.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Returned {
    Action(ActionId),
    /// The fair pick, where it is left to the caller.
    FairPick,
}

pub enum Decision {
    /// Returns the action that the term gives.
    Return(CodeTerm),
    /// Picks one of these actions, each of which comes with the term for whether it is enabled.
    Pick(Vec<(CodeTerm, CodeTerm)>),
    /// The rule decides in no reachable state, and has no code.
    Never,
}

/// The code of one rule.
pub struct RuleClause {
    pub test: CodeTerm,
    pub decision: Decision,
    /// The mode that it sets, after a term that must hold for that beside `test`.
    pub switch: Option<(CodeTerm, Mode)>,
}

pub struct Procedure<'a> {
    pub strategy: &'a NamedStrategy,
    /// One for each rule.
    pub clauses: Vec<RuleClause>,
    /// The four lists that terms index. The code has only the entries that are `used`.
    pub inputs: Vec<Fact>,
    pub definitions: Vec<(Fact, CodeTerm)>,
    pub memory: Vec<MemoryField>,
    pub actions: IndexSet<Returned>,
    pub used: Used,
}

/// What the clauses of a procedure need, directly or not.
#[derive(Default)]
pub struct Used {
    pub inputs: BTreeSet<usize>,
    pub definitions: BTreeSet<usize>,
    pub memory: BTreeSet<usize>,
    pub before: bool,
    pub draw: bool,
}

/// Some states for each mode.
type ModeStates = BTreeMap<Mode, StateSet>;

struct ClauseWriter<'a> {
    context: &'a Context<'a>,
    strategy: &'a NamedStrategy,
    player: PlayerId,
    facts: Facts<'a>,
    memory: MemoryFields,
    actions: IndexSet<Returned>,
    /// For each mode that the player may be in, the states in which the rules so far may not decide.
    open: ModeStates,
}

fn operator(relation: Relation) -> Op {
    match relation {
        Relation::Less => Op::Lt,
        Relation::AtMost => Op::Le,
        Relation::Equal => Op::Eq,
        Relation::NotEqual => Op::Ne,
        Relation::AtLeast => Op::Ge,
        Relation::Greater => Op::Gt,
    }
}

impl ClauseWriter<'_> {
    /// The term for whether the memory has `mode`.
    fn is_in(&self, mode: Mode) -> CodeTerm {
        let is_possible = self.open.contains_key(&mode);
        if !is_possible || self.open.len() == 1 {
            return CodeTerm::Bool(is_possible);
        }
        CodeTerm::comparison(Op::Eq, Type::Int, CodeTerm::Memory(MODE), CodeTerm::Int(mode.raw() as i32))
    }

    /// The term for `condition` in `mode`, or else in the mode that the memory has.
    fn condition(&mut self, condition: &Condition, mode: Option<Mode>) -> Result<CodeTerm, Failure> {
        let mut each = |operands: &[Condition]| -> Result<Vec<CodeTerm>, Failure> {
            operands.iter().map(|operand| self.condition(operand, mode)).collect()
        };
        Ok(match condition {
            Condition::True => CodeTerm::Bool(true),
            Condition::Mode(tested) => mode.map_or_else(|| self.is_in(*tested), |mode| CodeTerm::Bool(*tested == mode)),
            Condition::And(operands) => CodeTerm::all(each(operands)?),
            Condition::Or(operands) => CodeTerm::any(each(operands)?),
            Condition::Not(operand) => self.condition(operand, mode)?.negated(),
            Condition::Atom(index) => {
                let atom = self.strategy.vocabulary.atoms[*index];
                let observable = &self.strategy.vocabulary.observables[atom.observable];
                let value = self.facts.test(observable)?;
                match (observable.value.ty, i32::try_from(atom.constant)) {
                    (Type::Bool, _) => value,
                    (ty, Ok(constant)) => {
                        CodeTerm::comparison(operator(atom.relation), ty, value, CodeTerm::Int(constant))
                    }
                    (_, Err(_)) => CodeTerm::Bool(atom.holds(0)),
                }
            }
        })
    }

    fn action(&mut self, returned: Returned) -> CodeTerm {
        CodeTerm::Action(self.actions.insert_full(returned).0)
    }

    /// For each mode, those of its open states in which `condition` holds.
    fn holding(&mut self, condition: &Condition) -> Result<ModeStates, Failure> {
        let mut holding = ModeStates::new();
        for mode in Vec::from_iter(self.open.keys().copied()) {
            self.context.budget.check()?;
            let term = self.condition(condition, Some(mode))?;
            if term == CodeTerm::Bool(false) {
                continue;
            }
            let mut states = self.open[&mode].clone();
            for (step, state) in members(&self.open[&mode]).enumerate() {
                self.context.budget.tick(step)?;
                states.set(state as usize, self.facts.value(&term, state) == Some(1.0));
            }
            holding.insert(mode, states);
        }
        Ok(holding)
    }

    fn clause(&mut self, number: usize, rule: &Rule) -> Result<RuleClause, Failure> {
        let (holding, guard) = match &rule.guard {
            Guard::State(condition) => (self.holding(condition)?, self.condition(condition, None)?),
            Guard::History(regex) => {
                let automaton = Positions::new(regex);
                let letters = automaton.letters.iter().map(|letter| self.condition(letter, None));
                let letters = letters.collect::<Result<_, _>>()?;
                (self.open.clone(), self.memory.add(number, &automaton, letters))
            }
        };
        let depends_on_history = matches!(rule.guard, Guard::History(_)) && guard != CodeTerm::Bool(true);
        let nowhere = StateSet::with_capacity(self.context.space.game.state_count());
        let (mut applies, mut tests) = (holding.values().fold(nowhere, |any, own| &any | own), vec![guard]);
        for action in rule.actions() {
            // An action is tested only if it is disabled in some state in which it would otherwise be returned.
            let enabling = self.facts.moves.enabling(action);
            if !applies.is_subset(&enabling) {
                tests.push(self.facts.enabled(action)?);
                applies &= enabling;
            }
        }
        let test = CodeTerm::all(tests);
        if test.height() > 2 * MAX_HEIGHT {
            let name = &self.strategy.name;
            let why =
                format!("rule {number} of `{name}` cannot be emitted as code: its condition is nested too deeply");
            return Err(Diagnostic::error(why).into());
        } else if applies.is_clear() || test == CodeTerm::Bool(false) {
            return Ok(RuleClause { test: CodeTerm::Bool(false), decision: Decision::Never, switch: None });
        }
        for (mode, states) in holding.iter().filter(|_| !depends_on_history) {
            self.open.entry(*mode).and_modify(|open| open.difference_with(&(states & &applies)));
        }
        let is_pick = rule.distribution == ActionDistribution::Uniform;
        let decision =
            if is_pick { self.fair_pick(&applies)? } else { Decision::Return(self.coin(&rule.distribution)) };
        let switch = match rule.next_mode {
            Some(mode) if is_pick => Some((self.has_move(applies)?, mode)),
            next_mode => next_mode.map(|mode| (CodeTerm::Bool(true), mode)),
        };
        Ok(RuleClause { test, decision, switch: switch.filter(|(test, _)| *test != CodeTerm::Bool(false)) })
    }

    /// The term for whether the player has a move, in one of `states`. Only there does a fair pick set a mode.
    fn has_move(&mut self, mut states: StateSet) -> Result<CodeTerm, Failure> {
        let (Context { model, space, budget, .. }, player) = (self.context, self.player);
        let mut commands = space.command_moves(&model.command_actions, player, budget)?;
        // An `m#*` may do for many commands.
        commands.sort_by_key(|&command| !model.command_actions.is_any_unlabelled(command));
        let mut needed = Vec::new();
        for action in self.facts.moves.labels().into_iter().chain(commands) {
            budget.check()?;
            let enabling = self.facts.moves.enabling(action);
            needed.extend((!states.is_disjoint(&enabling)).then_some(action));
            states.difference_with(&enabling);
            if states.is_clear() {
                return Ok(CodeTerm::Bool(true));
            }
        }
        Ok(CodeTerm::any(needed.into_iter().map(|action| self.facts.enabled(action)).collect::<Result<Vec<_>, _>>()?))
    }

    /// The action in whose share of the interval from 0 to 1 the draw lies.
    fn coin(&mut self, distribution: &ActionDistribution) -> CodeTerm {
        let (mut sum, mut cases) = (Rational::ZERO, Vec::new());
        for (action, probability) in distribution.probabilities() {
            sum += probability;
            let is_drawn = CodeTerm::comparison(Op::Lt, Type::Real, CodeTerm::Draw, CodeTerm::real(to_float(&sum)));
            cases.push((is_drawn, self.action(Returned::Action(action))));
        }
        let (_, last) = cases.pop().expect("an action");
        CodeTerm::conditional(Type::Int, cases, last)
    }

    fn pick_by_caller(&mut self) -> Decision {
        Decision::Return(self.action(Returned::FairPick))
    }

    fn fair_pick(&mut self, states: &StateSet) -> Result<Decision, Failure> {
        let actions = self.facts.moves.naming_each_choice(self.context.model, states);
        let Some(actions) = actions.filter(|actions| actions.len() <= MAX_PICKED) else {
            return Ok(self.pick_by_caller());
        };
        let (numbering, mut enabled) = (&self.context.model.command_actions, Vec::new());
        for &action in &actions {
            let is_sure = states.is_subset(&self.facts.moves.enabling(action));
            let term = if is_sure { CodeTerm::Bool(true) } else { self.facts.enabled(action)? };
            // Which commands are enabled may be more than the player knows.
            if numbering.contains(action) && self.facts.is_supplied(&term) {
                return Ok(self.pick_by_caller());
            }
            enabled.push(term);
        }
        let choices = Vec::from_iter(actions.into_iter().map(|own| self.action(Returned::Action(own))).zip(enabled));
        Ok(if choices.is_empty() { Decision::Never } else { Decision::Pick(choices) })
    }
}

impl<'a> Procedure<'a> {
    pub fn new(context: &'a Context<'a>, strategy: &'a NamedStrategy) -> Result<Self, Failure> {
        let player = context.model.player(&strategy.player).expect("a player of the model");
        let (facts, states) = (Facts::new(context, player)?, everything(context.space.game.state_count()));
        let open = strategy.strategy.possible_modes().into_iter().map(|mode| (mode, states.clone())).collect();
        let mut writer = ClauseWriter {
            context,
            strategy,
            player,
            facts,
            memory: MemoryFields::new(),
            actions: IndexSet::new(),
            open,
        };
        let clauses = (1..).zip(&strategy.strategy.rules).map(|(number, rule)| writer.clause(number, rule));
        let clauses = clauses.collect::<Result<_, _>>()?;
        let ClauseWriter { facts: Facts { inputs, definitions, .. }, memory, actions, .. } = writer;
        let mut procedure =
            Procedure { strategy, clauses, inputs, definitions, memory: memory.fields, actions, used: Used::default() };
        // A mode that no code tests is not kept.
        if !procedure.find_used().memory.contains(&MODE) {
            procedure.clauses.iter_mut().for_each(|clause| clause.switch = None);
        }
        Ok(Procedure { used: procedure.find_used(), ..procedure })
    }

    fn find_used(&self) -> Used {
        let (mut used, mut pending) = (Used::default(), Vec::new());
        for RuleClause { test, decision, switch } in &self.clauses {
            pending.extend(switch.iter().map(|(test, _)| test));
            match decision {
                Decision::Return(action) => pending.extend([test, action]),
                Decision::Pick(choices) => pending.extend(choices.iter().map(|(_, own)| own).chain([&CodeTerm::Draw])),
                Decision::Never => {}
            }
        }
        while let Some(term) = pending.pop() {
            used.before |= matches!(term, CodeTerm::Before(_));
            match *term {
                CodeTerm::Input(index) => _ = used.inputs.insert(index),
                CodeTerm::Draw => used.draw = true,
                CodeTerm::Definition(index) if used.definitions.insert(index) => {
                    pending.push(&self.definitions[index].1)
                }
                CodeTerm::Memory(index) | CodeTerm::Before(index) if used.memory.insert(index) => {
                    pending.extend(&self.memory[index].update)
                }
                _ => pending.extend(term.operands()),
            }
        }
        used
    }
}
