//! Plays under the profile of an equilibrium, which every coalition measures by its own objective.

use fastrand::Rng;

use super::estimate::Estimates;
use super::mdp::MdpSimulator;
use super::simulator::{Offer, Simulator, Transition};
use crate::budget::Budget;
use crate::check::{PlayedProfile, Step};
use crate::explore::Failure;

pub struct ProfileSimulator<'a> {
    played: &'a PlayedProfile<'a>,
    /// One for each coalition. The first makes the play that is shown.
    simulators: Vec<MdpSimulator<'a>>,
}

impl<'a> ProfileSimulator<'a> {
    pub fn new(played: &'a PlayedProfile<'a>, rng: &mut Rng) -> Self {
        let simulators = played.mdps.iter().map(|mdp| MdpSimulator::new(mdp, played.chances.as_ref(), rng)).collect();
        ProfileSimulator { played, simulators }
    }
}

impl Simulator for ProfileSimulator<'_> {
    fn step(&self) -> Result<Step, Failure> {
        self.simulators[0].step()
    }

    fn ending(&self) -> Option<&'static str> {
        let state = self.simulators[0].state as usize;
        self.played.mdps.iter().all(|mdp| mdp.over[state]).then_some("every payoff is settled, whatever follows")
    }

    fn offers(&self) -> Vec<Offer> {
        self.simulators[0].offers()
    }

    fn take(&mut self, offer: Option<usize>, rng: &mut Rng) -> Result<Transition, Failure> {
        self.simulators[0].take(offer, rng)
    }

    fn estimate(&self, runs: u64, steps: Option<u64>, rng: &mut Rng, budget: &Budget) -> Result<Estimates, Failure> {
        let mut all = Estimates { runs, unfinished: 0, list: Vec::new() };
        for (simulator, coalition) in self.simulators.iter().zip(&self.played.payoffs) {
            let Estimates { unfinished, mut list, .. } = simulator.estimate(runs, steps, rng, budget)?;
            list.iter_mut().for_each(|estimate| estimate.of += &format!(" of {}", coalition.name()));
            all.list.extend(list);
            all.unfinished = all.unfinished.max(unfinished);
        }
        Ok(all)
    }
}
