//! Plays without a state space: only the states that a play visits are ever worked out.

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;

use super::estimate::{Tally, tallies};
use super::history::History;
use super::starts::draw_start;
use super::{Estimates, Offer, Plan, Rng, World, draw};

use crate::budget::Budget;
use crate::check::{Act, Step, spelled_play};
use crate::diagnostic::Diagnostic;
use crate::explore::{Choice, Failure, Stepper, describe};
use crate::game::{Move, PlayerId, PlayerRow};
use crate::number::to_float;
use crate::program::{Declared, ExprValue, Formula, FormulaKind, Model, RewardStructure};
use crate::strategy::Rule;

/// How far the plays of an estimate go, unless the user says.
const STEPS: u64 = 100;

const BUILD: &str = "name a property with `--property` or `--only`, and it is built";

#[derive(Clone, Copy)]
struct Setting<'a> {
    model: &'a Model,
    strategies: &'a [Arc<Declared>],
    labels: &'a [(String, Formula)],
    plan: Option<&'a Plan<'a>>,
    starts: &'a [Vec<i32>],
}

pub struct Walk<'a> {
    setting: Setting<'a>,
    stepper: Stepper<'a>,
    values: Vec<i32>,
    choices: Vec<Choice>,
    /// By strategy.
    histories: Vec<History<'a>>,
    /// By strategy, the rule that decides now.
    deciding: Vec<Option<usize>>,
    /// Where the plan is, once it has begun.
    node: Option<usize>,
    /// Those of the plays of estimates, which have steppers of their own.
    warnings: Mutex<Vec<Diagnostic>>,
}

impl<'a> Walk<'a> {
    /// Refuses what cannot be played without the state space.
    pub fn admit(model: &Model, strategies: &[Arc<Declared>]) -> Result<(), Diagnostic> {
        if let Some(test) = strategies.iter().flat_map(|own| &own.tests).find(|test| !test.formula.is_local()) {
            return Err(Diagnostic::error("this test needs the state space").at(test.formula.span).help(BUILD));
        }
        if model.subsystems.len() > 1 {
            let error = Diagnostic::error("a game of several subsystems cannot be simulated without its state space");
            return Err(error.help(BUILD));
        }
        Ok(())
    }

    /// From one of `starts`, for what [`Self::admit`] has passed. Labels that speak of other states are left out.
    pub fn new(
        model: &'a Model,
        strategies: &'a [Arc<Declared>],
        labels: &'a [(String, Formula)],
        plan: Option<&'a Plan<'a>>,
        starts: &'a [Vec<i32>],
        rng: &mut Rng,
    ) -> Result<Self, Diagnostic> {
        let mut walk = Walk::unstarted(Setting { model, strategies, labels, plan, starts });
        walk.restart(rng)?;
        Ok(walk)
    }

    fn unstarted(setting: Setting<'a>) -> Self {
        Walk {
            setting,
            stepper: Stepper::new(setting.model),
            values: Vec::new(),
            choices: Vec::new(),
            histories: setting.strategies.iter().map(|own| History::new(&own.strategy.rules)).collect(),
            deciding: Vec::new(),
            node: None,
            warnings: Mutex::default(),
        }
    }

    /// About all steps so far, each problem once.
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.into_inner().expect("no play has panicked");
        warnings.extend(self.stepper.warnings());
        warnings.sort_by(|a, b| (&a.message, a.span, &a.label).cmp(&(&b.message, b.span, &b.label)));
        warnings.dedup_by(|a, b| a.message == b.message);
        warnings
    }

    fn restart(&mut self, rng: &mut Rng) -> Result<(), Diagnostic> {
        self.histories.iter_mut().for_each(History::clear);
        self.node = None;
        self.enter(draw_start(self.setting.starts, rng).clone())
    }

    fn value(&self, formula: &Formula) -> Result<ExprValue, Diagnostic> {
        Ok(match &formula.kind {
            FormulaKind::Expr(expr) => {
                let in_state = |error: Diagnostic| error.note(format!("in the state {}", self.describe(&self.values)));
                expr.evaluate(&self.values).map_err(in_state)?
            }
            FormulaKind::Initial => match &self.setting.model.initial {
                Some(block) => {
                    let mut pairs = self.setting.model.variables.iter().zip(&self.values);
                    let is_in_range = pairs.all(|(variable, value)| (variable.low..=variable.high).contains(value));
                    ExprValue::Bool(is_in_range && block.evaluate(&self.values)?.is_true())
                }
                None => ExprValue::Bool(self.values == self.setting.starts[0]),
            },
            FormulaKind::Deadlock => ExprValue::Bool(self.choices[0].event.is_deadlock()),
            FormulaKind::Enabled(action) => {
                ExprValue::Bool(self.choices.iter().flat_map(|choice| choice.event.actions()).any(|own| own == *action))
            }
            FormulaKind::Apply(op, operands)
                if let Some(value) = op.lazily(operands, |operand| self.value(operand))? =>
            {
                value.widened(formula.ty)
            }
            FormulaKind::Apply(op, operands) => {
                let values: Vec<ExprValue> =
                    operands.iter().map(|operand| self.value(operand)).collect::<Result<_, _>>()?;
                op.apply(&values).map_err(|why| Diagnostic::error(why).at(formula.span))?
            }
            _ => unreachable!("only local formulas are evaluated"),
        })
    }

    fn describe(&self, values: &[i32]) -> String {
        describe(&self.setting.model.variables, values)
    }

    fn enter(&mut self, values: Vec<i32>) -> Result<(), Diagnostic> {
        self.choices = self.stepper.choices(&values)?;
        self.values = values;
        self.deciding.clear();
        for (member, own) in self.setting.strategies.iter().enumerate() {
            let tests = own.tests.iter().map(|test| Ok(self.value(&test.formula)?.is_true()));
            let tests: Vec<bool> = tests.collect::<Result<_, Diagnostic>>()?;
            let is_enabled =
                |action| self.choices.iter().any(|choice| choice.event.moves[own.player] == Move::Named(action));
            self.deciding.push(self.histories[member].read(&tests, is_enabled));
        }
        Ok(())
    }

    /// Each with its player and its index.
    fn rules(&self) -> impl Iterator<Item = (PlayerId, usize, &'a Rule)> {
        let deciding = self.setting.strategies.iter().zip(&self.deciding);
        deciding.filter_map(|(own, &index)| Some((own.player, index?, &own.strategy.rules[index?])))
    }

    /// For each offer, the choices that the coins decide between.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        let has_coin = self.rules().any(|(_, _, rule)| rule.is_randomised());
        for (index, Choice { event, .. }) in self.choices.iter().enumerate() {
            if self.rules().all(|(player, _, rule)| rule.distribution.allows(PlayerRow::new(&event.moves, player))) {
                let mut others = event.moves.to_vec();
                self.rules().for_each(|(player, ..)| others[player] = Move::Idle);
                groups.entry((others, (!has_coin).then_some(index))).or_default().push(index);
            }
        }
        groups.into_values().collect()
    }

    fn acts(&self, choice: usize, is_thrown: bool) -> Vec<Act> {
        let model = self.setting.model;
        let act = |(player, &own): (PlayerId, &Move)| {
            let act = Act::new(model, player, own)?;
            let Some((_, index, rule)) = self.rules().find(|entry| entry.0 == player) else { return Some(act) };
            let action = if is_thrown { act.action } else { spelled_play(model, &rule.distribution) };
            Some(Act { rule: Some(index + 1), action, ..act })
        };
        self.choices[choice].event.moves.iter_enumerated().filter_map(act).collect()
    }

    /// The choice that is made, once the coins have fallen.
    fn choose(&self, offer: Option<usize>, rng: &mut Rng) -> usize {
        let mut groups = self.groups();
        let mut group = groups.swap_remove(offer.unwrap_or_else(|| rng.u32(..groups.len() as u32) as usize));
        for (player, _, rule) in self.rules() {
            let (action, _) =
                draw(rule.distribution.probabilities().map(|(action, chance)| (action, to_float(chance))), 1.0, rng);
            group.retain(|&choice| self.choices[choice].event.moves[player] == Move::Named(action));
        }
        group[rng.u32(..group.len() as u32) as usize]
    }

    /// The choice that is made and the state that it leads to, which a plan then remembers.
    fn throw(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<(usize, Vec<i32>), Diagnostic> {
        let offered = self.choose(offer, rng);
        let Some(plan) = self.setting.plan else { return Ok((offered, self.outcome(offered, rng))) };
        let choice = plan.choose(&mut self.node, &self.choices, offered, rng)?;
        let next = self.outcome(choice, rng);
        self.node = self.node.map(|node| plan.after(node, &self.choices, choice, &next, rng)).transpose()?;
        Ok((choice, next))
    }

    fn outcome(&self, choice: usize, rng: &mut Rng) -> Vec<i32> {
        draw(self.choices[choice].outcomes.iter().map(|(chance, values)| (values, to_float(chance))), 1.0, rng)
            .0
            .clone()
    }

    fn labels(&self) -> impl Iterator<Item = &'a (String, Formula)> + use<'a> {
        self.setting.labels.iter().filter(|(_, formula)| formula.is_local())
    }

    fn earned(&self, structure: &RewardStructure, choice: usize) -> Result<f64, Diagnostic> {
        let (event, mut sum) = (&self.choices[choice].event, 0.0);
        for item in &structure.items {
            let share = item.actions.as_ref().map_or(1.0, |list| to_float(&event.share(self.setting.model.kind, list)));
            if share != 0.0 && item.guard.evaluate(&self.values)?.is_true() {
                sum += share * item.value.evaluate(&self.values)?.float();
            }
        }
        Ok(sum)
    }

    /// For each label whether a fresh play meets it, then for each reward structure what the play earns.
    fn run(&mut self, steps: u64, rng: &mut Rng, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let (mut seen, mut earned) = (vec![0.0; self.labels().count()], vec![0.0; self.setting.model.rewards.len()]);
        self.restart(rng)?;
        for step in 0..=steps {
            if step % 16 == 0 {
                budget.check()?;
            }
            for (seen, (_, formula)) in seen.iter_mut().zip(self.labels()).filter(|(seen, _)| **seen == 0.0) {
                *seen = f64::from(self.value(formula)?.is_true());
            }
            if step == steps || earned.is_empty() && self.ending().is_some() {
                break;
            }
            let (choice, next) = self.throw(None, rng)?;
            for (sum, structure) in earned.iter_mut().zip(&self.setting.model.rewards) {
                *sum += self.earned(structure, choice)?;
            }
            self.enter(next)?;
        }
        Ok([seen, earned].concat())
    }
}

impl World for Walk<'_> {
    fn step(&self) -> Result<Step, Failure> {
        let mut step = Step { state: self.describe(&self.values), ..Step::default() };
        for (name, formula) in self.labels() {
            step.labels.extend(self.value(formula)?.is_true().then(|| name.clone()));
        }
        Ok(step)
    }

    fn ending(&self) -> Option<&'static str> {
        let stays = self.choices.iter().flat_map(|choice| &choice.outcomes).all(|(_, values)| *values == self.values);
        stays.then(|| if self.choices[0].event.is_deadlock() { "a deadlock" } else { "nothing can change any more" })
    }

    fn offers(&self) -> Vec<Offer> {
        let offer = |choice| Offer {
            acts: self.acts(choice, false),
            example: self.describe(&self.choices[choice].outcomes[0].1),
        };
        let is_open = !self.setting.plan.is_some_and(|plan| plan.decides(self.node));
        self.groups().iter().filter(|_| is_open).map(|group| offer(group[0])).collect()
    }

    fn advance(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<(Vec<Act>, f64), Failure> {
        let (choice, next) = self.throw(offer, rng)?;
        let acts = self.acts(choice, true);
        let chance =
            self.choices[choice].outcomes.iter().filter(|(_, values)| *values == next).map(|(chance, _)| chance);
        let chance = to_float(&chance.fold(Default::default(), |sum, chance| sum + chance));
        self.enter(next)?;
        Ok((acts, chance))
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let (setting, steps) = (self.setting, steps.unwrap_or(STEPS));
        let width = self.labels().count() + setting.model.rewards.len();
        if width == 0 {
            let error = Diagnostic::error("there is nothing to estimate: the model has no label and no rewards");
            return Err(error.help("declare a label, or name a property with `--property`").into());
        }
        let warnings = &self.warnings;
        let batch = |count, rng: &mut Rng, own: &mut [Tally]| {
            let mut walk = Walk::unstarted(setting);
            for _ in 0..count {
                own.iter_mut().zip(walk.run(steps, rng, budget)?).for_each(|(tally, value)| tally.add(value));
            }
            warnings.lock().expect("no play has panicked").extend(walk.stepper.warnings());
            Ok(())
        };
        let mut all = tallies(runs, width, rng, batch)?.into_iter();
        let met = self
            .labels()
            .zip(all.by_ref())
            .map(|((name, _), tally)| tally.probability(format!("P [ F<={steps} \"{name}\" ]")));
        let mut list: Vec<_> = met.collect();
        for ((number, structure), tally) in (1..).zip(&setting.model.rewards).zip(all) {
            let name = structure.name.as_ref().map_or(format!("{number}"), |name| format!("\"{name}\""));
            list.push(tally.mean(format!("R{{{name}}} [ C<={steps} ]")));
        }
        Ok(Estimates { runs, unfinished: 0, list })
    }
}
