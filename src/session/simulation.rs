//! The task of `nsg simulate`: sets up the plays of a [`Scenario`].
//!
//! Without a property, plays follow the model's commands directly, so no state space is built. With one, they run on
//! the MDP that the strategies induce, which is solved first so that the opponents can play their best reply.

use std::path::Path;

use super::scenario::Scenario;
use crate::check::{CoalitionPayoff, PlayedProfile, RowChances, SolvedMdp};
use crate::diagnostic::{Diagnostic, Span};
use crate::explore::{Failure, Spaces, describe};
use crate::input::{Log, read};
use crate::number::Interval;
use crate::program::{Equilibrium, Formula, FormulaKind};
use crate::report::text::counted;
use crate::simulate::{MdpSimulator, OnTheFlySimulator, PartialState, Rng, SavedPlan, SeveralSimulator, Simulator};

/// How the choices that the strategies leave open are made.
#[derive(Clone, Copy, PartialEq)]
pub enum Opponents {
    /// Each choice is equally likely.
    Random,
    /// They are the opponents' best reply for the property.
    Worst,
}

impl Opponents {
    pub fn name(self) -> &'static str {
        match self {
            Opponents::Random => "random",
            Opponents::Worst => "worst",
        }
    }
}

pub struct SimulationRequest<'a> {
    /// A file of saved results, with an unrestricted strategy to follow.
    pub plan_file: Option<&'a Path>,
    /// Which of that file's plans, counted from 1.
    pub plan_number: usize,
    /// Values of variables, as `x=1`. Plays start only in initial states that have them.
    pub initial: &'a [String],
    /// The default is the worst if there is a property, and else random.
    pub opponents: Option<Opponents>,
    pub seed: u64,
}

/// Is told how a simulation is set up, and then makes the plays.
pub trait SimulationListener {
    fn log(&mut self) -> &mut Log;
    /// The strategies of the property are fixed, and the MDP that they induce is solved.
    fn induced(&mut self, mdp: &SolvedMdp);
    /// Follows [`Self::induced`]. If the whole coalition is declared, `extremes` are the least and the greatest value
    /// that the opponents can bring about. It comes once for each of several objectives, with its `text`.
    fn evaluated(&mut self, text: Option<&str>, mdp: &SolvedMdp, extremes: Option<[Interval; 2]>);
    /// Takes the place of [`Self::evaluated`] for an equilibrium.
    fn paid(&mut self, payoffs: &[CoalitionPayoff]);
    /// A sentence without which the plays could mislead.
    fn note(&mut self, note: String);
    /// All is set up. Each play starts in one of `starts` initial states. An equilibrium has no `opponents`.
    fn play(
        &mut self,
        simulator: &mut dyn Simulator,
        opponents: Option<Opponents>,
        starts: usize,
        rng: &mut Rng,
    ) -> Result<(), Failure>;
}

impl SimulationRequest<'_> {
    /// Says where plays start, for a model with several initial states. Plays start in `count` of them, of which
    /// `first` describes the first. The list `is_partial` if there were too many to enumerate.
    fn note_on_starts(&self, count: usize, first: String, is_partial: bool) -> String {
        let states = counted(count, "initial state");
        let among = match (is_partial, self.initial.is_empty()) {
            (true, _) => format!("only the first {states}"),
            (false, true) => format!("the {states}"),
            (false, false) => format!("the {states} with these values"),
        };
        match count {
            1 => format!("plays start in the initial state {first}"),
            _ => format!("each play draws its start at random from {among}; `--initial` picks among them"),
        }
    }
}

impl Scenario {
    pub fn simulate(&self, request: &SimulationRequest, listener: &mut dyn SimulationListener) -> Result<(), Failure> {
        let rng = &mut Rng::with_seed(request.seed);
        match &self.formula {
            Some(formula) => self.simulate_property(formula, request, rng, listener),
            None => self.simulate_model(request, rng, listener),
        }
    }

    fn simulate_model(
        &self,
        request: &SimulationRequest,
        rng: &mut Rng,
        listener: &mut dyn SimulationListener,
    ) -> Result<(), Failure> {
        let Scenario { model, strategies, properties, budget, .. } = self;
        if request.opponents == Some(Opponents::Worst) {
            let error = Diagnostic::error("the worst opponents need a property to be worst for");
            return Err(error.help("name one with `--property` or `--only`").into());
        }
        let refusal = model.refuse_intervals("a simulation without a property is");
        refusal.map_err(|error| error.help("name one with `--property`, whose opponents then pick the numbers"))?;
        let plan =
            request.plan_file.map(|path| SavedPlan::read(&read(path)?, request.plan_number, model)).transpose()?;
        OnTheFlySimulator::admit(model, strategies)?;
        let starts = match &plan {
            Some(plan) => plan.start().starts(model, budget).map_err(|failure| match failure {
                Failure::Error(_) => plan.starts_elsewhere().into(),
                stop => stop,
            })?,
            None => PartialState::read(request.initial, model)?.starts(model, budget)?,
        };
        let is_narrowed = model.initial.is_some() && (plan.is_some() || !request.initial.is_empty());
        if starts.states.len() > 1 || is_narrowed {
            let first = describe(&model.variables, &starts.states[0]);
            listener.note(request.note_on_starts(starts.states.len(), first, starts.is_partial));
        }
        let mut simulator =
            OnTheFlySimulator::new(model, strategies, &properties.labels, plan.as_ref(), &starts.states, rng)?;
        let outcome = listener.play(&mut simulator, Some(Opponents::Random), starts.states.len(), rng);
        listener.log().diagnostics.extend(simulator.into_warnings());
        if plan.as_ref().is_some_and(SavedPlan::has_used_position) {
            listener.log().warn(
                "this plan tells commands of one name apart only by their order, so the model must be the one that it \
                 was found for; a plan that is saved again does not rely on that",
            );
        }
        outcome
    }

    fn simulate_property(
        &self,
        formula: &Formula,
        request: &SimulationRequest,
        rng: &mut Rng,
        listener: &mut dyn SimulationListener,
    ) -> Result<(), Failure> {
        let mut spaces = self.build(listener.log())?;
        let (model, space) = spaces.whole.as_mut().expect("the whole was asked for");
        let starts = PartialState::read(request.initial, model)?.bring_forward(space)?;
        let note_on_starts = match space.game.initial()[..] {
            [first, _, ..] => Some(request.note_on_starts(starts, space.describe(first), false)),
            _ => None,
        };
        if let FormulaKind::Equilibrium(written) = &formula.kind {
            return self.simulate_profile((&spaces, (written, formula.span)), request, rng, listener);
        }
        let (context, strategies) = (self.context(&spaces), &self.strategies);
        let (mdps, texts) = match &formula.kind {
            FormulaKind::Multi(multi) => (
                SolvedMdp::of_subqueries(&context, (multi, formula.span), strategies, starts)?,
                Vec::from_iter(multi.subqueries.iter().map(|own| own.text.as_str())),
            ),
            _ => (vec![SolvedMdp::of_property(&context, formula, strategies, starts)?], Vec::new()),
        };
        let (opponents, mut replies) =
            (request.opponents.unwrap_or(Opponents::Worst), Vec::<Option<RowChances>>::new());
        listener.induced(&mdps[0]);
        for (index, mdp) in mdps.iter().enumerate() {
            let extremes = mdp.is_declared.then(|| mdp.extremes(&self.budget)).transpose()?;
            listener.evaluated(texts.get(index).copied(), mdp, extremes);
        }
        let own_plays = (texts.len() > 1).then(|| {
            let reply = if opponents == Opponents::Worst { ", against its own worst opponents" } else { "" };
            format!("each objective has plays of its own{reply}; a single play is one of the first")
        });
        mdps[0].caveat.iter().cloned().chain(note_on_starts).chain(own_plays).for_each(|note| listener.note(note));
        for mdp in &mdps {
            let best_reply = (opponents == Opponents::Worst).then(|| mdp.best_reply(&self.budget)).transpose()?;
            replies.push(best_reply.map(|rows| rows.into_iter().map(|row| [(row, 1.0)].into()).collect()));
        }
        let simulators = mdps.iter().zip(&replies).map(|(mdp, reply)| MdpSimulator::new(mdp, reply.as_ref(), rng));
        let mut simulators = Vec::from_iter(simulators);
        if texts.is_empty() {
            return listener.play(&mut simulators[0], Some(opponents), starts, rng);
        }
        listener.play(
            &mut SeveralSimulator::of_objectives(simulators.into_iter().zip(texts)),
            Some(opponents),
            starts,
            rng,
        )
    }

    /// Plays the profile of an equilibrium, which is for the first initial state of `spaces`.
    fn simulate_profile(
        &self,
        (spaces, query): (&Spaces, (&Equilibrium, Span)),
        request: &SimulationRequest,
        rng: &mut Rng,
        listener: &mut dyn SimulationListener,
    ) -> Result<(), Failure> {
        if request.opponents.is_some() {
            let error = Diagnostic::error("an equilibrium has no opponents: every player follows its profile");
            return Err(error.at(query.1).help("remove `--opponents`").into());
        }
        let context = self.context(spaces);
        let played = PlayedProfile::new(&context, query, &self.strategies)?;
        listener.induced(&played.mdps[0]);
        listener.paid(&played.payoffs);
        if let [first, _, ..] = context.initial() {
            listener.note(request.note_on_starts(1, context.space.describe(*first), false));
        }
        played.mdps[0].caveat.iter().for_each(|note| listener.note(note.clone()));
        listener.play(&mut SeveralSimulator::of_profile(&played, rng), None, 1, rng)
    }
}
