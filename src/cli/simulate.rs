//! `nsg simulate`.

use std::hash::{BuildHasher, RandomState};
use std::io::{IsTerminal, stdin};

use clap::{Args, ValueEnum, value_parser};
use serde_json::{Value as Json, json};

use super::Status;
use super::console::Console;
use super::subject::{self, Subject};
use crate::budget::{Budget, Stop};
use crate::check::Step;
use crate::diagnostic::Diagnostic;
use crate::explore::{Failure, describe};
use crate::program::Formula;
use crate::report::text::counted;
use crate::report::{json, play, simulation};
use crate::simulate::{Guided, Offer, Plan, Rng, Valuation, Walk, World};

/// The length of one play that nobody steers.
const STEPS: u64 = 20;
/// The steps of a play are printed in pieces of about so many bytes.
const PIECE: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Opponents {
    /// Each choice that the strategies leave is equally likely
    Random,
    /// The best reply, for the property
    Worst,
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: subject::Arguments,
    /// Follow an unrestricted strategy that `nsg check --json --plans` has written to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strategy", "property", "only"])]
    plan: Option<std::path::PathBuf>,
    /// Which of the file's plans, counted from 1
    #[arg(long, value_name = "N", default_value = "1", requires = "plan", value_parser = value_parser!(u32).range(1..))]
    nth: u32,
    /// Start only in initial states with these values, as `x=1,busy=false` [default: in any, drawn at random]
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', conflicts_with = "plan")]
    initial: Vec<String>,
    /// How the other players choose [default: worst with a property, else random]
    #[arg(long)]
    opponents: Option<Opponents>,
    /// End a play after this many steps [default: 20; with `--runs`, 100 or when the property is settled]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    steps: Option<u64>,
    /// The same seed gives the same plays [default: a new one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Estimate the property, or else each label and reward, from this many plays
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    runs: Option<u64>,
    /// Ask for each choice that the strategies leave
    #[arg(short, long, conflicts_with_all = ["runs", "json"])]
    interactive: bool,
    /// Print the result as JSON, and nothing else on standard output
    #[arg(long)]
    json: bool,
}

enum Pick {
    Offer(usize),
    Automatic,
    Quit,
}

/// An offer is picked by its number, or by actions that it alone has.
fn ask(console: &mut Console, offers: &[Offer], state: &str) -> Pick {
    console.print(simulation::offers(offers, state));
    loop {
        console.print("      pick> ");
        let mut line = String::new();
        if !stdin().read_line(&mut line).is_ok_and(|length| length > 0) {
            console.print("\n");
            return Pick::Quit;
        } else if !stdin().is_terminal() {
            console.print(format!("{}\n", line.trim()));
        }
        let words: Vec<&str> = line.split([' ', ',', '\t', '\r', '\n']).filter(|word| !word.is_empty()).collect();
        let has = |index: usize, word: &str| {
            word.parse() == Ok(index + 1) || offers[index].acts.iter().any(|act| act.action == word)
        };
        let named: Vec<usize> = (0..offers.len()).filter(|&index| words.iter().all(|word| has(index, word))).collect();
        match (&words[..], &named[..]) {
            ([], _) => return Pick::Automatic,
            (_, &[index]) => return Pick::Offer(index),
            (["q" | "quit"], _) => return Pick::Quit,
            _ => console.print(format!(
                "      type a number from 1 to {}, actions, Enter to let nsg pick, or q\n",
                offers.len()
            )),
        }
    }
}

struct Session<'a> {
    arguments: &'a Arguments,
    console: &'a mut Console,
    budget: Budget,
    rng: Rng,
    /// The fields of the JSON that are not printed yet.
    document: Json,
    /// Whether a play has been printed, and with it the start of the JSON.
    has_streamed: bool,
}

impl Arguments {
    pub fn run(&self, console: &mut Console) -> Status {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        let mut document = json!({"format": 1, "seed": seed, "notes": []});
        let subject = match self.subject.load(console) {
            Ok(subject) => subject,
            Err(status) => {
                if self.json && status == Status::Unknown {
                    document["stopped"] = json!(Stop::Timeout.to_string());
                    console.print(format!("{document:#}\n"));
                }
                return status;
            }
        };
        // At a prompt, Ctrl-C is to end the process at once.
        if !self.interactive {
            console.catch_interrupts();
        }
        let (budget, rng) = (subject.budget(console), Rng::with_seed(seed));
        let mut session = Session { arguments: self, console, budget, rng, document, has_streamed: false };
        let outcome = match &subject.formula {
            Some(formula) => session.for_property(&subject, formula),
            None => session.without_property(&subject),
        };
        if self.json {
            session.finish_json(&outcome);
        }
        console.conclude(outcome)
    }
}

impl Session<'_> {
    fn say(&mut self, text: String) {
        if !self.arguments.json {
            self.console.print(text);
        }
    }

    fn note(&mut self, note: String) {
        self.say(format!("note: {note}\n"));
        self.document["notes"].as_array_mut().expect("a list").push(note.into());
    }

    /// For a model that may have more initial states than the `first` of the `count` that plays start in.
    fn note_starts(&mut self, count: usize, first: String, is_partial: bool) {
        let among = match (is_partial, self.arguments.initial.is_empty()) {
            (true, _) => format!("only the first {}", counted(count, "initial state")),
            (false, true) => format!("the {}", counted(count, "initial state")),
            (false, false) => format!("the {} with these values", counted(count, "initial state")),
        };
        self.note(match count {
            1 => format!("plays start in the initial state {first}"),
            _ => format!("each play draws its start at random from {among}; `--initial` picks among them"),
        });
    }

    /// What has begun is closed, whatever the outcome. Bad input alone prints nothing.
    fn finish_json(&mut self, outcome: &Result<(), Failure>) {
        self.document["stopped"] = match outcome {
            Ok(()) => Json::Null,
            Err(Failure::Stopped(stop)) => json!(stop.to_string()),
            Err(Failure::Error(error)) if self.has_streamed => json!(error.message),
            Err(Failure::Error(_)) => return,
        };
        let text = format!("{:#}\n", self.document);
        self.console.print(if self.has_streamed { text.replacen('{', ",", 1) } else { text });
    }

    fn without_property(&mut self, subject: &Subject) -> Result<(), Failure> {
        let Subject { model, strategies, scope, .. } = subject;
        if self.arguments.opponents == Some(Opponents::Worst) {
            let error = Diagnostic::error("the worst opponents need a property to be worst for");
            return Err(error.help("name one with `--property` or `--only`").into());
        }
        let read =
            |path: &std::path::PathBuf| Plan::read(&crate::input::read(path)?, self.arguments.nth as usize, model);
        let plan = self.arguments.plan.as_ref().map(read).transpose()?;
        Walk::admit(model, strategies)?;
        let starts = match &plan {
            Some(plan) => plan.start().starts(model, &self.budget).map_err(|failure| match failure {
                Failure::Error(_) => plan.starts_elsewhere().into(),
                stop => stop,
            })?,
            None => Valuation::read(&self.arguments.initial, model)?.starts(model, &self.budget)?,
        };
        let is_narrowed = model.initial.is_some() && (plan.is_some() || !self.arguments.initial.is_empty());
        if starts.states.len() > 1 || is_narrowed {
            self.note_starts(starts.states.len(), describe(&model.variables, &starts.states[0]), starts.is_partial);
        }
        let mut walk = Walk::new(model, strategies, &scope.labels, plan.as_ref(), &starts.states, &mut self.rng)?;
        let outcome = self.play_in(&mut walk, "random", starts.states.len());
        self.console.log.diagnostics.extend(walk.into_warnings());
        if plan.as_ref().is_some_and(Plan::has_used_position) {
            self.console.warn(
                "this plan tells commands of one name apart only by their order, so the model must be the one that it \
                 was found for; a plan that is saved again does not rely on that",
            );
        }
        outcome
    }

    fn for_property(&mut self, subject: &Subject, formula: &Formula) -> Result<(), Failure> {
        let mut built = subject.explore(&self.budget, &mut self.console.log)?;
        let starts = Valuation::read(&self.arguments.initial, &built.0)?.bring_forward(&mut built.1)?;
        let course = subject.checker(&built, &self.budget).course(formula, &subject.strategies, starts)?;
        let followed: Vec<_> = course.stage.parts.iter().map(|part| part.spelled.clone()).collect();
        self.say(followed.iter().map(|own| own.text() + "\n").collect());
        self.document["strategies"] = json::strategies(&followed);
        let extremes = course.is_declared.then(|| course.extremes(&self.budget)).transpose()?;
        self.say(simulation::checked(&course, extremes));
        simulation::checked_json(&mut self.document, &course, extremes);
        course.caveat.iter().for_each(|caveat| self.note(caveat.clone()));
        if let [first, _, ..] = built.1.game.initial()[..] {
            self.note_starts(starts, built.1.describe(first), false);
        }
        let at_random = self.arguments.opponents == Some(Opponents::Random);
        let mut guided = Guided::new(&course, at_random, &mut self.rng, &self.budget)?;
        self.play_in(&mut guided, if at_random { "random" } else { "worst" }, starts)
    }

    fn play_in(&mut self, world: &mut dyn World, opponents: &str, starts: usize) -> Result<(), Failure> {
        (self.document["opponents"], self.document["starts"]) = (json!(opponents), json!(starts));
        self.say(format!("{opponents} opponents, seed {}\n", self.document["seed"]));
        let Some(runs) = self.arguments.runs else { return self.play_once(world) };
        let estimates = world.estimate(runs, self.arguments.steps, &mut self.rng, &self.budget)?;
        self.say(simulation::estimates(&estimates));
        (self.document["runs"], self.document["unfinished"]) = (json!(runs), json!(estimates.unfinished));
        self.document["estimates"] = simulation::estimates_json(&estimates);
        Ok(())
    }

    /// Prints as it goes, so that a play of any length takes no memory.
    fn play_once(&mut self, world: &mut dyn World) -> Result<(), Failure> {
        let mut pending = String::new();
        if self.arguments.json {
            let head = format!("{:#}", self.document.take());
            pending = format!("{},\n  \"play\": {{\n    \"steps\": [", head.strip_suffix("\n}").expect("an object"));
            self.has_streamed = true;
        }
        let outcome = self.steps(world, &mut pending);
        let ending = outcome.as_ref().ok().and_then(|()| world.ending());
        pending += &match self.arguments.json {
            true => format!("\n    ],\n    \"loops_to\": null,\n    \"ending\": {}\n  }}", json!(ending)),
            false => ending.map_or(String::new(), |ending| format!("    {ending}\n")),
        };
        self.console.print(pending);
        outcome
    }

    /// What is not printed in the end is left in `pending`.
    fn steps(&mut self, world: &mut dyn World, pending: &mut String) -> Result<(), Failure> {
        let Arguments { steps, interactive, json, .. } = *self.arguments;
        let last = steps.unwrap_or(if interactive { u64::MAX } else { STEPS });
        let (mut before, mut unasked) = (None::<Step>, 0);
        for index in 0.. {
            self.budget.check()?;
            let mut step = world.step()?;
            if !json {
                *pending += &play::arrival_line(index, &step, before.as_ref(), "");
            }
            if interactive || pending.len() > PIECE {
                self.console.print(std::mem::take(pending));
            }
            let is_heard = !self.console.is_unread && !self.console.log.has_errors();
            let goes_on = world.ending().is_none() && (index as u64) < last && is_heard;
            let offers = if interactive && goes_on { world.offers() } else { Vec::new() };
            // Forced moves are made without asking, but not for ever.
            unasked = if offers.len() > 1 { 0 } else { (unasked + 1) % STEPS };
            let pick = match () {
                _ if !goes_on => Pick::Quit,
                _ if interactive && unasked == 0 => ask(self.console, &offers, &step.state),
                _ => Pick::Automatic,
            };
            let left = match pick {
                Pick::Offer(offer) => Some(world.advance(Some(offer), &mut self.rng)),
                Pick::Automatic => Some(world.advance(None, &mut self.rng)),
                Pick::Quit => None,
            };
            if let Some(Ok((acts, chance))) = &left {
                (step.acts, step.chance) = (acts.clone(), Some(*chance));
            }
            *pending += &match json {
                true => format!("{}\n      {}", if index == 0 { "" } else { "," }, play::step_json(&step)),
                false => play::departure_line(&step, ""),
            };
            if left.transpose()?.is_none() {
                break;
            }
            before = Some(step);
        }
        Ok(())
    }
}
