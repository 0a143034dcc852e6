//! Makes the plays of a simulation, and prints one of them or the estimates from many, as text or as JSON.

use serde_json::{Value as Json, json};

use super::prompt::{Pick, ask};
use crate::budget::Budget;
use crate::check::{Course, Step};
use crate::cli::output::Console;
use crate::explore::Failure;
use crate::input::Log;
use crate::number::Interval;
use crate::report::{json, play, simulation};
use crate::session::{Opponents, SimulationListener};
use crate::simulate::{Rng, World};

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
    /// The fields of the JSON that are not printed yet.
    document: Json,
    /// Whether a play has been printed, and with it the start of the JSON.
    has_streamed: bool,
}

impl SimulationListener for SimulationPrinter<'_> {
    fn log(&mut self) -> &mut Log {
        &mut self.console.log
    }

    fn induced(&mut self, induced: &Course) {
        let followed: Vec<_> = induced.stage.parts.iter().map(|part| part.spelled.clone()).collect();
        self.print_text(followed.iter().map(|own| own.text() + "\n").collect());
        self.document["strategies"] = json::strategies(&followed);
    }

    fn evaluated(&mut self, induced: &Course, extremes: Option<[Interval; 2]>) {
        self.print_text(simulation::checked(induced, extremes));
        simulation::checked_json(&mut self.document, induced, extremes);
    }

    fn note(&mut self, note: String) {
        self.print_text(format!("note: {note}\n"));
        self.document["notes"].as_array_mut().expect("a list").push(note.into());
    }

    fn play(
        &mut self,
        world: &mut dyn World,
        opponents: Opponents,
        starts: usize,
        rng: &mut Rng,
    ) -> Result<(), Failure> {
        (self.document["opponents"], self.document["starts"]) = (json!(opponents.name()), json!(starts));
        self.print_text(format!("{} opponents, seed {}\n", opponents.name(), self.options.seed));
        let Some(runs) = self.options.runs else { return self.play_once(world, rng) };
        let estimates = world.estimate(runs, self.options.steps, rng, &self.budget)?;
        self.print_text(simulation::estimates(&estimates));
        (self.document["runs"], self.document["unfinished"]) = (json!(runs), json!(estimates.unfinished));
        self.document["estimates"] = simulation::estimates_json(&estimates);
        Ok(())
    }
}

impl<'a> SimulationPrinter<'a> {
    pub fn new(options: PlayOptions, console: &'a mut Console, budget: Budget) -> Self {
        let document = json!({"format": 1, "seed": options.seed, "notes": []});
        SimulationPrinter { options, console, budget, document, has_streamed: false }
    }

    /// Prints `text`, unless the JSON takes standard output.
    fn print_text(&mut self, text: String) {
        if !self.options.json {
            self.console.print(text);
        }
    }

    /// Prints the JSON, or closes it if a play has been streamed. An error before any play prints nothing.
    pub fn finish(mut self, outcome: &Result<(), Failure>) {
        if !self.options.json {
            return;
        }
        self.document["stopped"] = match outcome {
            Ok(()) => Json::Null,
            Err(Failure::Stopped(stop)) => json!(stop.to_string()),
            Err(Failure::Error(error)) if self.has_streamed => json!(error.message),
            Err(Failure::Error(_)) => return,
        };
        let text = format!("{:#}\n", self.document);
        self.console.print(if self.has_streamed { text.replacen('{', ",", 1) } else { text });
    }

    /// Makes one play, and prints it as it goes, so that a play of any length takes no memory.
    fn play_once(&mut self, world: &mut dyn World, rng: &mut Rng) -> Result<(), Failure> {
        let mut pending = String::new();
        if self.options.json {
            let head = format!("{:#}", self.document.take());
            pending = format!("{},\n  \"play\": {{\n    \"steps\": [", head.strip_suffix("\n}").expect("an object"));
            self.has_streamed = true;
        }
        let outcome = self.take_steps(world, rng, &mut pending);
        let ending = outcome.as_ref().ok().and_then(|()| world.ending());
        pending += &match self.options.json {
            true => format!("\n    ],\n    \"loops_to\": null,\n    \"ending\": {}\n  }}", json!(ending)),
            false => ending.map_or(String::new(), |ending| format!("    {ending}\n")),
        };
        self.console.print(pending);
        outcome
    }

    /// Takes the steps of one play. Their text collects in `pending`, and the caller prints what is left there.
    fn take_steps(&mut self, world: &mut dyn World, rng: &mut Rng, pending: &mut String) -> Result<(), Failure> {
        let PlayOptions { steps, interactive, json, .. } = self.options;
        let last = steps.unwrap_or(if interactive { u64::MAX } else { STEPS });
        let (mut previous, mut unasked) = (None::<Step>, 0);
        for index in 0.. {
            self.budget.check()?;
            let mut step = world.step()?;
            if !json {
                *pending += &play::arrival_line(index, &step, previous.as_ref(), "");
            }
            if interactive || pending.len() > PIECE {
                self.console.print(std::mem::take(pending));
            }
            let is_read = !self.console.is_unread && !self.console.log.has_errors();
            let goes_on = world.ending().is_none() && (index as u64) < last && is_read;
            let offers = if interactive && goes_on { world.offers() } else { Vec::new() };
            // Forced moves are made without asking. After `STEPS` of them the user is asked anyway, and so can quit.
            unasked = if offers.len() > 1 { 0 } else { (unasked + 1) % STEPS };
            let pick = match () {
                _ if !goes_on => Pick::Quit,
                _ if interactive && unasked == 0 => ask(self.console, &offers, &step.state),
                _ => Pick::Automatic,
            };
            let taken = match pick {
                Pick::Offer(offer) => Some(world.advance(Some(offer), rng)),
                Pick::Automatic => Some(world.advance(None, rng)),
                Pick::Quit => None,
            };
            if let Some(Ok((acts, chance))) = &taken {
                (step.acts, step.chance) = (acts.clone(), Some(*chance));
            }
            *pending += &match json {
                true => format!("{}\n      {}", if index == 0 { "" } else { "," }, play::step_json(&step)),
                false => play::departure_line(&step, ""),
            };
            if taken.transpose()?.is_none() {
                break;
            }
            previous = Some(step);
        }
        Ok(())
    }
}
