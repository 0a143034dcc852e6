//! Plays that are measured by several objectives: those of one coalition, or one for each coalition of an equilibrium.

use fastrand::Rng;

use super::estimate::Estimates;
use super::mdp::MdpSimulator;
use super::simulator::{Offer, Simulator, Transition};
use crate::budget::Budget;
use crate::check::{PlayedProfile, Step};
use crate::explore::Failure;

pub struct SeveralSimulator<'a> {
    /// One for each objective, with the words that follow the name of its estimate. The first makes the play that is
    /// shown.
    simulators: Vec<(MdpSimulator<'a>, String)>,
    /// The profile of an equilibrium. Its MDPs have the same states, so a play can go on until all are over.
    played: Option<&'a PlayedProfile<'a>>,
}

impl<'a> SeveralSimulator<'a> {
    /// Each of `simulators` comes with the text of its objective.
    pub fn of_objectives(simulators: impl Iterator<Item = (MdpSimulator<'a>, &'a str)>) -> Self {
        SeveralSimulator {
            simulators: simulators.map(|(own, text)| (own, format!("for {text}"))).collect(),
            played: None,
        }
    }

    pub fn of_profile(played: &'a PlayedProfile<'a>, rng: &mut Rng) -> Self {
        let simulators = played.mdps.iter().map(|mdp| MdpSimulator::new(mdp, played.chances.as_ref(), rng));
        let names = played.payoffs.iter().map(|coalition| format!("of {}", coalition.name()));
        SeveralSimulator { simulators: simulators.zip(names).collect(), played: Some(played) }
    }
}

impl Simulator for SeveralSimulator<'_> {
    fn step(&self) -> Result<Step, Failure> {
        self.simulators[0].0.step()
    }

    fn ending(&self) -> Option<&'static str> {
        let (shown, _) = &self.simulators[0];
        let Some(played) = self.played else { return shown.ending() };
        played
            .mdps
            .iter()
            .all(|mdp| mdp.over[shown.state as usize])
            .then_some("every payoff is settled, whatever follows")
    }

    fn offers(&self) -> Vec<Offer> {
        self.simulators[0].0.offers()
    }

    fn take(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<Transition, Failure> {
        self.simulators[0].0.take(offer, rng)
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let mut all = Estimates { runs, unfinished: 0, list: Vec::new() };
        for (simulator, name) in &self.simulators {
            let Estimates { unfinished, mut list, .. } = simulator.estimate(runs, steps, rng, budget)?;
            list.iter_mut().for_each(|estimate| estimate.of += &format!(" {name}"));
            all.list.extend(list);
            all.unfinished = all.unfinished.max(unfinished);
        }
        Ok(all)
    }
}
