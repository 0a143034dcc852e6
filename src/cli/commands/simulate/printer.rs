//! Makes the plays of a simulation, and prints one of them or the estimates from many, as text or as JSON.

use super::prompt::{Pick, ask};
use crate::budget::Budget;
use crate::check::{CoalitionPayoff, SolvedMdp, Step};
use crate::cli::output::Console;
use crate::explore::Failure;
use crate::input::Log;
use crate::number::Interval;
use crate::report::json::{
    CheckedValueRecord, EquilibriumRecord, EstimatesRecord, SimulationRecord, StrategyRecord, StreamedPlay,
};
use crate::report::text::{play, simulation};
use crate::session::{Opponents, SimulationListener};
use crate::simulate::{Rng, Simulator};

/// The length of a single play, unless the user says otherwise. An interactive play makes at most so many forced moves
/// in a row without asking.
const STEPS: u64 = 20;
/// The steps of a play are printed in pieces of about so many bytes.
const PIECE: usize = 1 << 14;

/// The options of `nsg simulate` that say which plays are made and how they are shown.
#[derive(Clone, Copy)]
pub struct PlayOptions {
    pub seed: u64,
    pub steps: Option<u64>,
    pub runs: Option<u64>,
    pub interactive: bool,
    pub json: bool,
}

pub struct SimulationPrinter<'a> {
    options: PlayOptions,
    console: &'a mut Console,
    budget: Budget,
    /// The JSON, but for the steps of a play.
    record: SimulationRecord,
    /// The JSON of a play that has begun. It is closed at the very end, when it is known how the command has ended.
    streamed_play: Option<StreamedPlay>,
    /// Why the single play is over, if it has reached its end.
    ending: Option<&'static str>,
}

impl SimulationListener for SimulationPrinter<'_> {
    fn log(&mut self) -> &mut Log {
        &mut self.console.log
    }

    fn induced(&mut self, mdp: &SolvedMdp) {
        let followed: Vec<_> = mdp.induced.followers.iter().map(|part| part.named.clone()).collect();
        self.print_text(followed.iter().map(|own| own.text() + "\n").collect());
        self.record.strategies = Some(StrategyRecord::all(&followed));
    }

    fn evaluated(&mut self, text: Option<&str>, mdp: &SolvedMdp, extremes: Option<[Interval; 2]>) {
        self.print_text(simulation::checked_value(text, mdp, extremes));
        let checked = CheckedValueRecord::new(text, mdp, extremes);
        match text {
            Some(_) => self.record.objectives.push(checked),
            None => self.record.checked = Some(checked),
        }
    }

    fn paid(&mut self, payoffs: &[CoalitionPayoff]) {
        self.print_text(simulation::checked_payoffs(payoffs));
        self.record.equilibrium = EquilibriumRecord::new(payoffs);
    }

    fn note(&mut self, note: String) {
        self.print_text(format!("note: {note}\n"));
        self.record.notes.push(note);
    }

    fn play(
        &mut self,
        simulator: &mut dyn Simulator,
        opponents: Option<Opponents>,
        starts: usize,
        rng: &mut Rng,
    ) -> Result<(), Failure> {
        (self.record.opponents, self.record.starts) = (opponents.map(Opponents::name), Some(starts));
        let opponents = opponents.map_or(String::new(), |own| format!("{} opponents, ", own.name()));
        self.print_text(format!("{opponents}seed {}\n", self.options.seed));
        let Some(runs) = self.options.runs else { return self.play_once(simulator, rng) };
        let estimates = simulator.estimate(runs, self.options.steps, rng, &self.budget)?;
        self.print_text(simulation::estimates(&estimates));
        self.record.estimates = Some(EstimatesRecord::new(&estimates));
        Ok(())
    }
}

impl<'a> SimulationPrinter<'a> {
    pub fn new(options: PlayOptions, console: &'a mut Console, budget: Budget) -> Self {
        let record = SimulationRecord::new(options.seed, console.provenance());
        SimulationPrinter { options, console, budget, record, streamed_play: None, ending: None }
    }

    /// Prints `text`, unless the JSON takes standard output.
    fn print_text(&mut self, text: String) {
        if !self.options.json {
            self.console.print(text);
        }
    }

    /// Prints the JSON, or closes it if a play has been streamed. An error before any play prints nothing.
    pub fn finish(self, outcome: &Result<(), Failure>) {
        if !self.options.json {
            return;
        }
        let stopped = match outcome {
            Ok(()) => None,
            Err(Failure::Stopped(stop)) => Some(stop.to_string()),
            Err(Failure::Error(error)) if self.streamed_play.is_some() => Some(error.message.clone()),
            Err(Failure::Error(_)) => return,
        };
        self.console.print(match self.streamed_play {
            Some(play) => play.finish(self.ending, stopped.as_deref()),
            None => self.record.text(stopped.as_deref()),
        });
    }

    /// Makes one play, and prints it as it goes, so that a play of any length takes no memory.
    fn play_once(&mut self, simulator: &mut dyn Simulator, rng: &mut Rng) -> Result<(), Failure> {
        let mut pending = String::new();
        if self.options.json {
            let (opening, play) = self.record.begin_play();
            (pending, self.streamed_play) = (opening, Some(play));
        }
        let outcome = self.take_steps(simulator, rng, &mut pending);
        self.ending = outcome.as_ref().ok().and_then(|()| simulator.ending());
        if let (Some(ending), false) = (self.ending, self.options.json) {
            pending += &format!("    {ending}\n");
        }
        self.console.print(pending);
        outcome
    }

    /// Takes the steps of one play. Their text collects in `pending`, and the caller prints what is left there.
    fn take_steps(
        &mut self,
        simulator: &mut dyn Simulator,
        rng: &mut Rng,
        pending: &mut String,
    ) -> Result<(), Failure> {
        let PlayOptions { steps, interactive, json, .. } = self.options;
        let last = steps.unwrap_or(if interactive { u64::MAX } else { STEPS });
        let (mut previous, mut unasked) = (None::<Step>, 0);
        for index in 0.. {
            self.budget.check()?;
            let mut step = simulator.step()?;
            if !json {
                *pending += &play::arrival_line(index, &step, previous.as_ref(), "");
            }
            if interactive || pending.len() > PIECE {
                self.console.print(std::mem::take(pending));
            }
            let is_read = !self.console.is_unread && !self.console.log.has_errors();
            let goes_on = simulator.ending().is_none() && (index as u64) < last && is_read;
            let offers = if interactive && goes_on { simulator.offers() } else { Vec::new() };
            // Forced moves are made without asking. After `STEPS` of them the user is asked anyway, and so can quit.
            unasked = if offers.len() > 1 { 0 } else { (unasked + 1) % STEPS };
            let pick = match () {
                _ if !goes_on => Pick::Quit,
                _ if interactive && unasked == 0 => ask(self.console, &offers, &step.state),
                _ => Pick::Automatic,
            };
            let taken = match pick {
                Pick::Offer(offer) => Some(simulator.take(Some(offer), rng)),
                Pick::Automatic => Some(simulator.take(None, rng)),
                Pick::Quit => None,
            };
            if let Some(Ok(transition)) = &taken {
                (step.moves, step.probability) = (transition.moves.clone(), Some(transition.probability));
            }
            *pending += &match &mut self.streamed_play {
                Some(play) => play.step(&step),
                None => play::departure_line(&step, ""),
            };
            if taken.transpose()?.is_none() {
                break;
            }
            previous = Some(step);
        }
        Ok(())
    }
}
