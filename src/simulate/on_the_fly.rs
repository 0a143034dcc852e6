//! Plays without a state space. Only the states that a play visits are ever worked out, so the model may be of any
//! size.
//!
//! Declared strategies and a saved plan make their own choices. All other choices are made uniformly at random.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use indexmap::IndexMap;

use super::estimate::{Estimates, Tally, sample};
use super::plan::SavedPlan;
use super::random::{draw, draw_index, draw_start};
use super::rule_matcher::RuleMatcher;
use super::simulator::{Offer, Simulator, Transition};
use crate::budget::Budget;
use crate::check::{PlayerMode, PlayerMove, Step, spelled_distribution};
use crate::diagnostic::Diagnostic;
use crate::explore::{Choice, Failure, Stepper, describe};
use crate::game::{ActionDistribution, Move, PlayerId};
use crate::number::to_float;
use crate::program::{Declared, ExprValue, Formula, FormulaKind, Model, ModelKind, RewardStructure, STATE_NUMBER};
use crate::strategy::Rule;

/// The length of the plays of an estimate, unless the user gives one.
const STEPS: u64 = 100;

/// The help for what needs the state space.
const BUILD: &str = "name a property with `--property` or `--only`, and it is built";

/// What all plays of one simulation share.
#[derive(Clone, Copy)]
struct PlaySetup<'a> {
    model: &'a Model,
    strategies: &'a [Arc<Declared>],
    labels: &'a [(String, Formula)],
    plan: Option<&'a SavedPlan<'a>>,
    /// The initial states that a play may start in.
    starts: &'a [Vec<i32>],
}

pub struct OnTheFlySimulator<'a> {
    setup: PlaySetup<'a>,
    stepper: Stepper<'a>,
    /// The current state, as the values of the variables.
    values: Vec<i32>,
    /// All choices of the current state, including those that the strategies rule out.
    choices: Vec<Choice>,
    /// One matcher for each strategy.
    matchers: Vec<RuleMatcher<'a>>,
    /// For each strategy, the index of the rule that decides in the current state.
    deciding: Vec<Option<usize>>,
    /// The current node of the plan. It is `None` before the first step.
    node: Option<usize>,
    /// The warnings from the plays of estimates, which run on other threads and have steppers of their own.
    warnings: Mutex<Vec<Diagnostic>>,
}

impl<'a> OnTheFlySimulator<'a> {
    /// Refuses what cannot be played without the state space.
    pub fn admit(model: &Model, strategies: &[Arc<Declared>]) -> Result<(), Diagnostic> {
        if let Some(test) = strategies.iter().flat_map(|own| &own.tests).find(|test| !test.observable.value.is_local())
        {
            return Err(Diagnostic::error("this test needs the state space")
                .at(test.observable.value.span)
                .help(BUILD));
        }
        if model.subsystems.len() > 1 {
            let error = Diagnostic::error("a game of several subsystems cannot be simulated without its state space");
            return Err(error.help(BUILD));
        }
        Ok(())
    }

    /// Begins a play in one of `starts`. The model and the strategies must have passed [`Self::admit`]. Labels that
    /// depend on other states than the current one are left out.
    pub fn new(
        model: &'a Model,
        strategies: &'a [Arc<Declared>],
        labels: &'a [(String, Formula)],
        plan: Option<&'a SavedPlan<'a>>,
        starts: &'a [Vec<i32>],
        rng: &mut Rng,
    ) -> Result<Self, Diagnostic> {
        let mut simulator = OnTheFlySimulator::unstarted(PlaySetup { model, strategies, labels, plan, starts });
        simulator.restart(rng)?;
        Ok(simulator)
    }

    fn unstarted(setup: PlaySetup<'a>) -> Self {
        OnTheFlySimulator {
            setup,
            stepper: Stepper::new(setup.model),
            values: Vec::new(),
            choices: Vec::new(),
            matchers: setup.strategies.iter().map(|own| RuleMatcher::new(&own.strategy.rules)).collect(),
            deciding: Vec::new(),
            node: None,
            warnings: Mutex::default(),
        }
    }

    /// The warnings about all steps so far. Each problem is reported once, and the same way on any number of threads.
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings = self.warnings.into_inner().expect("no play has panicked");
        warnings.extend(self.stepper.warnings());
        warnings.sort_by(|a, b| (&a.message, a.span, &a.label).cmp(&(&b.message, b.span, &b.label)));
        warnings.dedup_by(|a, b| a.message == b.message);
        warnings
    }

    fn restart(&mut self, rng: &mut Rng) -> Result<(), Diagnostic> {
        self.matchers.iter_mut().for_each(RuleMatcher::restart);
        self.node = None;
        self.enter(draw_start(self.setup.starts, rng).clone())
    }

    /// Evaluates a formula that depends only on the current state.
    fn value(&self, formula: &Formula) -> Result<ExprValue, Diagnostic> {
        Ok(match &formula.kind {
            FormulaKind::Expr(expr) => {
                let in_state = |error: Diagnostic| error.note(format!("in the state {}", self.describe(&self.values)));
                expr.evaluate(&self.values).map_err(in_state)?
            }
            FormulaKind::Initial => match &self.setup.model.initial {
                Some(block) => {
                    let mut pairs = self.setup.model.variables.iter().zip(&self.values);
                    let is_in_range = pairs.all(|(variable, value)| (variable.low..=variable.high).contains(value));
                    ExprValue::Bool(is_in_range && block.evaluate(&self.values)?.is_true())
                }
                None => ExprValue::Bool(self.values == self.setup.starts[0]),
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
        describe(&self.setup.model.variables, values)
    }

    /// Makes `values` the current state, and finds its choices and the rules that decide there.
    fn enter(&mut self, values: Vec<i32>) -> Result<(), Diagnostic> {
        self.choices = self.stepper.choices(&values)?;
        self.values = values;
        self.deciding.clear();
        for (member, own) in self.setup.strategies.iter().enumerate() {
            let tests = own.tests.iter().map(|test| Ok(self.value(&test.observable.value)?.is_true()));
            let tests: Vec<bool> = tests.collect::<Result<_, Diagnostic>>()?;
            let rows = || self.choices.iter().map(|choice| choice.player_row(own.player));
            let is_enabled = |distribution: &ActionDistribution| {
                rows().any(|row| row.own != Move::Idle)
                    && distribution.support().all(|action| rows().any(|row| row.takes(action)))
            };
            self.deciding.push(self.matchers[member].read(&tests, is_enabled));
        }
        Ok(())
    }

    /// The rules that decide in the current state, each with its player and its index in the list.
    fn deciding_rules(&self) -> impl Iterator<Item = (PlayerId, usize, &'a Rule)> {
        let deciding = self.setup.strategies.iter().zip(&self.deciding);
        deciding.filter_map(|(own, &index)| Some((own.player, index?, &own.strategy.rules[index?])))
    }

    /// The choices that the deciding rules allow, in one group for each offer. If a rule throws a coin, a group has the
    /// choices in which the other players make the same moves, and the coins decide between them. Otherwise it has one
    /// choice.
    fn open_choices(&self) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        let has_coin = self.deciding_rules().any(|(_, _, rule)| rule.is_randomised());
        for (index, choice @ Choice { event, .. }) in self.choices.iter().enumerate() {
            if self.deciding_rules().all(|(player, _, rule)| rule.distribution.allows(choice.player_row(player))) {
                let mut others = event.moves.to_vec();
                self.deciding_rules().for_each(|(player, ..)| others[player] = Move::Idle);
                groups.entry((others, (!has_coin).then_some(index))).or_default().push(index);
            }
        }
        groups.into_values().collect()
    }

    /// The moves of `choice`, each with the rule behind it. `spell` gives the action to show for a player who follows a
    /// rule, from that rule and the action that the player takes in `choice`.
    fn moves(&self, choice: usize, spell: impl Fn(&Rule, String) -> String) -> Vec<PlayerMove> {
        let choice = &self.choices[choice];
        let described = |player: PlayerId| {
            let Some((_, index, rule)) = self.deciding_rules().find(|&(follower, ..)| follower == player) else {
                return PlayerMove::new(self.setup.model, player, choice.event.moves[player]);
            };
            let taken = PlayerMove::by_rule(self.setup.model, player, choice.player_row(player), index, rule)?;
            Some(PlayerMove { action: spell(rule, taken.action), ..taken })
        };
        choice.event.moves.indices().filter_map(described).collect()
    }

    /// Takes `offer`, or else a random one, throws the coins of the rules, and gives the index of the choice that is
    /// left.
    fn draw_choice(&self, offer: Option<usize>, rng: &mut Rng) -> usize {
        let mut groups = self.open_choices();
        let mut group = groups.swap_remove(offer.unwrap_or_else(|| draw_index(groups.len(), rng)));
        for (player, _, rule) in self.deciding_rules().filter(|own| own.2.distribution != ActionDistribution::Uniform) {
            let (action, _) = draw(
                rule.distribution.probabilities().map(|(action, probability)| (action, to_float(probability))),
                1.0,
                rng,
            );
            group.retain(|&choice| self.choices[choice].player_row(player).takes(action));
        }
        // What is left is for a fair pick, or for the opponents.
        group[draw_index(group.len(), rng)]
    }

    /// Fails if a fair pick would change a mode here, but perhaps does not decide. It does where the player has a move,
    /// and whether an unlabelled command is one can depend on all other states.
    fn require_known_modes(&self) -> Result<(), Diagnostic> {
        for ((own, matcher), &deciding) in self.setup.strategies.iter().zip(&self.matchers).zip(&self.deciding) {
            let Some(index) = deciding.filter(|_| matcher.next_mode != matcher.mode) else { continue };
            let has_label = self.choices.iter().any(|choice| choice.player_row(own.player).label().is_some());
            let needs_commands =
                self.choices.len() > 1 && !matches!(self.setup.model.kind, ModelKind::Pomdp | ModelKind::Csg);
            let is_pick = own.strategy.rules[index].distribution == ActionDistribution::Uniform;
            if is_pick && !has_label && !needs_commands && self.ending().is_none() {
                let state = self.describe(&self.values);
                return Err(Diagnostic::error("it takes the state space to tell whether this rule sets its mode")
                    .at(own.rule_spans[index])
                    .note(format!("in the state {state} the player has only commands without a label"))
                    .note("`*` decides there if one of them is a move, which depends on the other states")
                    .help(BUILD));
            }
        }
        Ok(())
    }

    /// Draws a choice and the state that it leads to, and updates the plan's memory. The state is not entered yet.
    fn draw_transition(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<(usize, Vec<i32>), Diagnostic> {
        self.require_known_modes()?;
        let offered = self.draw_choice(offer, rng);
        let Some(plan) = self.setup.plan else { return Ok((offered, self.draw_successor(offered, rng))) };
        let choice = plan.choose(&mut self.node, &self.choices, offered, rng)?;
        let next = self.draw_successor(choice, rng);
        self.node = self.node.map(|node| plan.next_node(node, &self.choices, choice, &next, rng)).transpose()?;
        Ok((choice, next))
    }

    fn draw_successor(&self, choice: usize, rng: &mut Rng) -> Vec<i32> {
        draw(
            self.choices[choice].outcomes.iter().map(|(probability, values)| (values, to_float(probability))),
            1.0,
            rng,
        )
        .0
        .clone()
    }

    fn local_labels(&self) -> impl Iterator<Item = &'a (String, Formula)> + use<'a> {
        self.setup.labels.iter().filter(|(_, formula)| formula.is_local())
    }

    /// The reward of one step by `choice`: that of the current state, and that of the transition.
    fn earned(&self, structure: &RewardStructure, choice: usize) -> Result<f64, Diagnostic> {
        if let Some(explicit) = &structure.explicit {
            return Ok(to_float(&explicit.earned(self.values[STATE_NUMBER] as usize, Some(choice))));
        }
        let (event, mut sum) = (&self.choices[choice].event, 0.0);
        for item in &structure.items {
            let share = item.actions.as_ref().map_or(1.0, |list| to_float(&event.share(self.setup.model.kind, list)));
            if share != 0.0 && item.guard.evaluate(&self.values)?.is_true() {
                sum += share * item.value.evaluate(&self.values)?.float();
            }
        }
        Ok(sum)
    }

    /// Samples a fresh play. The result has a 1 or a 0 for each label, for whether the play has met it, and then the
    /// sum of each reward structure.
    fn sample_play(&mut self, steps: u64, rng: &mut Rng, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let (mut seen, mut earned) =
            (vec![0.0; self.local_labels().count()], vec![0.0; self.setup.model.rewards.len()]);
        self.restart(rng)?;
        for step in 0..=steps {
            if step % 16 == 0 {
                budget.check()?;
            }
            for (seen, (_, formula)) in seen.iter_mut().zip(self.local_labels()).filter(|(seen, _)| **seen == 0.0) {
                *seen = f64::from(self.value(formula)?.is_true());
            }
            if step == steps || earned.is_empty() && self.ending().is_some() {
                break;
            }
            let (choice, next) = self.draw_transition(None, rng)?;
            for (sum, structure) in earned.iter_mut().zip(&self.setup.model.rewards) {
                *sum += self.earned(structure, choice)?;
            }
            self.enter(next)?;
        }
        Ok([seen, earned].concat())
    }
}

impl Simulator for OnTheFlySimulator<'_> {
    fn step(&self) -> Result<Step, Failure> {
        let changing = self.setup.strategies.iter().zip(&self.matchers).filter(|(own, _)| own.strategy.changes_mode());
        let modes = changing.map(|(own, matcher)| PlayerMode::new(self.setup.model, own.player, matcher.mode));
        let mut step = Step { state: self.describe(&self.values), modes: modes.collect(), ..Step::default() };
        for (name, formula) in self.local_labels() {
            step.labels.extend(self.value(formula)?.is_true().then(|| name.clone()));
        }
        Ok(step)
    }

    fn ending(&self) -> Option<&'static str> {
        let stays = self.choices.iter().flat_map(|choice| &choice.outcomes).all(|(_, values)| *values == self.values);
        stays.then(|| if self.choices[0].event.is_deadlock() { "a deadlock" } else { "nothing can change any more" })
    }

    fn offers(&self) -> Vec<Offer> {
        // The coins have not been thrown yet, so a randomised rule is shown with its whole distribution.
        let distribution = |rule: &Rule, taken| match rule.is_randomised() {
            true => spelled_distribution(self.setup.model, &rule.distribution),
            false => taken,
        };
        let offer = |choice| Offer {
            moves: self.moves(choice, distribution),
            example: self.describe(&self.choices[choice].outcomes[0].1),
        };
        let is_open = !self.setup.plan.is_some_and(|plan| plan.decides(self.node));
        self.open_choices().iter().filter(|_| is_open).map(|group| offer(group[0])).collect()
    }

    fn take(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<Transition, Failure> {
        let (choice, next) = self.draw_transition(offer, rng)?;
        let moves = self.moves(choice, |_, action| action);
        let probability = self.choices[choice]
            .outcomes
            .iter()
            .filter(|(_, values)| *values == next)
            .map(|(probability, _)| probability);
        let probability = to_float(&probability.fold(Default::default(), |sum, probability| sum + probability));
        self.enter(next)?;
        Ok(Transition { moves, probability })
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let (setup, steps) = (self.setup, steps.unwrap_or(STEPS));
        let width = self.local_labels().count() + setup.model.rewards.len();
        if width == 0 {
            let error = Diagnostic::error("there is nothing to estimate: the model has no label and no rewards");
            return Err(error.help("declare a label, or name a property with `--property`").into());
        }
        let warnings = &self.warnings;
        let batch = |count, rng: &mut Rng, own: &mut [Tally]| {
            let mut simulator = OnTheFlySimulator::unstarted(setup);
            for _ in 0..count {
                own.iter_mut()
                    .zip(simulator.sample_play(steps, rng, budget)?)
                    .for_each(|(tally, value)| tally.add(value));
            }
            warnings.lock().expect("no play has panicked").extend(simulator.stepper.warnings());
            Ok(())
        };
        let mut all = sample(runs, width, rng, batch)?.into_iter();
        let met = self
            .local_labels()
            .zip(all.by_ref())
            .map(|((name, _), tally)| tally.probability(format!("P [ F<={steps} \"{name}\" ]")));
        let mut list: Vec<_> = met.collect();
        for ((number, structure), tally) in (1..).zip(&setup.model.rewards).zip(all) {
            let name = structure.name.as_ref().map_or(format!("{number}"), |name| format!("\"{name}\""));
            list.push(tally.mean(format!("R{{{name}}} [ C<={steps} ]")));
        }
        Ok(Estimates { runs, unfinished: 0, list })
    }
}
