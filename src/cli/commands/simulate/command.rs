//! The options of `nsg simulate`, and the request that they make of the session.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::printer::{PlayOptions, SimulationPrinter};
use crate::budget::Budget;
use crate::cli::arguments::ScenarioArguments;
use crate::cli::output::Console;
use crate::cli::status::Status;
use crate::session::{LoadFailure, Opponents, SimulationRequest};

#[derive(Clone, Copy, ValueEnum)]
enum OpponentsArgument {
    /// Each choice that the strategies leave is equally likely
    Random,
    /// The best reply, for the property
    Worst,
}

#[derive(Args)]
pub struct SimulateArguments {
    #[command(flatten)]
    scenario: ScenarioArguments,
    /// Follow an unrestricted strategy that `nsg check --json --plans` has written to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strategy", "property", "only"])]
    plan: Option<PathBuf>,
    /// Which of the file's plans, counted from 1
    #[arg(long, value_name = "N", default_value = "1", requires = "plan", value_parser = value_parser!(u32).range(1..))]
    nth: u32,
    /// Start only in initial states with these values, as `x=1,busy=false` [default: in any, drawn at random]
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', conflicts_with = "plan")]
    initial: Vec<String>,
    /// How the other players choose [default: worst with a property, else random]
    #[arg(long)]
    opponents: Option<OpponentsArgument>,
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

impl SimulateArguments {
    pub fn run(&self, console: &mut Console) -> Status {
        let SimulateArguments { steps, runs, interactive, json, .. } = *self;
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        let options = PlayOptions { seed, steps, runs, interactive, json };
        let session = console.session(self.scenario.model.limits());
        let scenario = match session.load_scenario(self.scenario.request(), &mut console.log) {
            Ok(scenario) => scenario,
            Err(LoadFailure::Invalid) => return Status::BadInput,
            Err(LoadFailure::Stopped(stop)) => {
                SimulationPrinter::new(options, console, Budget::default()).finish(&Err(stop.into()));
                return Status::Unknown;
            }
        };
        // At a prompt, Ctrl-C is to end the process at once.
        if !interactive {
            console.catch_interrupts();
        }
        let mut printer = SimulationPrinter::new(options, console, scenario.budget.clone());
        let outcome = scenario.simulate(&self.request(seed), &mut printer);
        printer.finish(&outcome);
        console.conclude(outcome)
    }

    fn request(&self, seed: u64) -> SimulationRequest<'_> {
        let opponents = self.opponents.map(|opponents| match opponents {
            OpponentsArgument::Random => Opponents::Random,
            OpponentsArgument::Worst => Opponents::Worst,
        });
        let (plan_file, plan_number) = (self.plan.as_deref(), self.nth as usize);
        SimulationRequest { plan_file, plan_number, initial: &self.initial, opponents, seed }
    }
}
