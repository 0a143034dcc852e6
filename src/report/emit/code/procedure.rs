//! A strategy as a procedure in no particular language: a chain of tests, each with what is returned if it passes.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::facts::{Fact, Facts, MAX_HEIGHT};
use super::memory::{MemoryField, Recall};
use super::term::CodeTerm;
use crate::automata::Positions;
use crate::check::{Context, NamedStrategy};
use crate::diagnostic::Diagnostic;
use crate::explore::Failure;
use crate::game::{ActionDistribution, ActionId, StateSet, everything, members};
use crate::number::{Rational, to_float};
use crate::program::{Op, Type};
use crate::strategy::{Condition, Guard, Relation, Rule};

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

struct ClauseWriter<'a> {
    context: &'a Context<'a>,
    strategy: &'a NamedStrategy,
    facts: Facts<'a>,
    recall: Recall,
    actions: IndexSet<Returned>,
    /// The states in which the rules so far may not decide.
    open: StateSet,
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
    fn condition(&mut self, condition: &Condition) -> Result<CodeTerm, Failure> {
        let mut each = |operands: &[Condition]| -> Result<Vec<CodeTerm>, Failure> {
            operands.iter().map(|operand| self.condition(operand)).collect()
        };
        Ok(match condition {
            Condition::True => CodeTerm::Bool(true),
            Condition::Mode(_) => todo!(),
            Condition::And(operands) => CodeTerm::all(each(operands)?),
            Condition::Or(operands) => CodeTerm::any(each(operands)?),
            Condition::Not(operand) => self.condition(operand)?.negated(),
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

    fn clause(&mut self, number: usize, rule: &Rule) -> Result<RuleClause, Failure> {
        let refusal = |why| {
            Diagnostic::error(format!("rule {number} of `{}` cannot be emitted as code: {why}", self.strategy.name))
        };
        if rule.next_mode.is_some() {
            return Err(refusal("it sets a mode").into());
        }
        let too_deep = refusal("its condition is nested too deeply");
        let (mut applies, mut tests) = (self.open.clone(), Vec::new());
        match &rule.guard {
            Guard::State(condition) => {
                tests.push(self.condition(condition)?);
                for (step, state) in members(&self.open).enumerate() {
                    self.context.budget.tick(step)?;
                    applies.set(state as usize, self.facts.value(&tests[0], state) == Some(1.0));
                }
            }
            Guard::History(regex) => {
                let automaton = Positions::new(regex);
                let letters =
                    automaton.letters.iter().map(|letter| self.condition(letter)).collect::<Result<_, _>>()?;
                tests.push(self.recall.add(number, &automaton, letters));
            }
        }
        let depends_on_history = matches!(rule.guard, Guard::History(_)) && tests[0] != CodeTerm::Bool(true);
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
            return Err(too_deep.into());
        } else if applies.is_clear() || test == CodeTerm::Bool(false) {
            return Ok(RuleClause { test: CodeTerm::Bool(false), decision: Decision::Never });
        } else if !depends_on_history {
            self.open.difference_with(&applies);
        }
        let decision = match &rule.distribution {
            ActionDistribution::Uniform => self.fair_pick(&applies)?,
            given => Decision::Return(self.coin(given)),
        };
        Ok(RuleClause { test, decision })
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
        let (facts, open) = (Facts::new(context, player)?, everything(context.space.game.state_count()));
        let mut writer =
            ClauseWriter { context, strategy, facts, recall: Recall::new(), actions: IndexSet::new(), open };
        let clauses = (1..).zip(&strategy.strategy.rules).map(|(number, rule)| writer.clause(number, rule));
        let clauses = clauses.collect::<Result<_, _>>()?;
        let ClauseWriter { facts: Facts { inputs, definitions, .. }, recall, actions, .. } = writer;
        let procedure =
            Procedure { strategy, clauses, inputs, definitions, memory: recall.fields, actions, used: Used::default() };
        Ok(Procedure { used: procedure.find_used(), ..procedure })
    }

    fn find_used(&self) -> Used {
        let (mut used, mut pending) = (Used::default(), Vec::new());
        for RuleClause { test, decision } in &self.clauses {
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
                    pending.push(&self.memory[index].update)
                }
                _ => pending.extend(term.operands()),
            }
        }
        used
    }
}
