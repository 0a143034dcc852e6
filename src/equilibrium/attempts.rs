//! Backward induction until its profile is proved.
//!
//! On a cycle the iteration may be slow, or come to rest on values that no profile attains. It then starts again from
//! what each coalition can get against the last profile, which is a step of policy iteration.

use super::induction::{Induction, SWEEPS};
use super::{GeneralSumGame, Payoff, Profile, Selection, payoffs};
use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::number::four_digits;
use crate::solve::Value;

const ATTEMPTS: usize = 8;

pub struct SubgamePerfect {
    pub profile: Profile,
    /// For each root, how each coalition fares.
    pub payoffs: Vec<Vec<Payoff>>,
    /// Why the profile is not proved to be an equilibrium, if it is not.
    pub flaw: Option<Flaw>,
}

/// What is wrong with a profile in one state.
pub struct Flaw {
    pub state: StateId,
    kind: FlawKind,
}

enum FlawKind {
    NoConvergence,
    Gain { coalition: usize, regret: f64 },
    Unattained { coalition: usize, expected: f64, attained: f64 },
}

impl Flaw {
    /// In words, with the text of the `state` and the `names` of the coalitions.
    pub fn describe(&self, state: &str, names: &[String]) -> String {
        match self.kind {
            FlawKind::NoConvergence => format!(
                "the iteration does not converge: the payoffs in ({state}) still move after {ATTEMPTS} times {SWEEPS} sweeps"
            ),
            FlawKind::Gain { coalition, regret } => format!(
                "the profile that was found is not proved to be an equilibrium: in ({state}), {} may gain {} by deviating",
                names[coalition],
                four_digits(regret)
            ),
            FlawKind::Unattained { coalition, expected, attained } => format!(
                "the iteration does not converge to an equilibrium: it promises {} a payoff of {} in ({state}), but its \
                 profile circles for ever and gives {}",
                names[coalition],
                four_digits(expected),
                four_digits(attained)
            ),
        }
    }
}

/// The size of the greatest negative reward. Payoffs of both signs can cancel, so they give no scale for an error.
fn negative_scale(game: &GeneralSumGame) -> f64 {
    let rewards = game.goals.iter().flat_map(|goal| &goal.rewards);
    rewards.flat_map(|own| own.numbers.ids().map(|id| -own.numbers.float(id))).fold(0.0, f64::max)
}

/// The best subgame-perfect equilibrium from `roots`, by `selection`. Unless it has a flaw, no coalition gains more
/// than `precision` times the size of the payoffs, in a root or in any state on a cycle.
pub fn subgame_perfect(
    game: &GeneralSumGame,
    selection: Selection,
    roots: &[StateId],
    precision: f64,
    budget: &Budget,
) -> Result<SubgamePerfect, Stop> {
    let (mut induction, floor) = (Induction::new(game, selection, budget)?, negative_scale(game));
    let states = [roots, &induction.cyclic_states()].concat();
    let is_precise = |Value { bounds, .. }: &Value| {
        bounds.is_within(precision / 8.0) || bounds.upper - bounds.lower <= floor * precision / 8.0
    };
    let mut attempts = if states.len() > roots.len() { ATTEMPTS } else { 1 };
    loop {
        let restless = induction.pass()?.map(|state| Flaw { state, kind: FlawKind::NoConvergence });
        let mut all = payoffs(game, &induction.profile, &states, is_precise, budget)?;
        let flaw_in = |(&state, payoffs): (&StateId, &Vec<Payoff>)| {
            let sizes = payoffs.iter().map(|own| own.value.bounds.middle().abs()).filter(|size| size.is_finite());
            let scale = sizes.sum::<f64>().max(floor);
            payoffs.iter().enumerate().find_map(|(coalition, own)| {
                let regret = own.regret(game.side).bounds.upper;
                let (expected, attained) = (induction.values[coalition][state as usize], own.value.bounds.middle());
                let kind = match () {
                    _ if (expected - attained).abs() > precision.max(1e-7) * scale => {
                        FlawKind::Unattained { coalition, expected, attained }
                    }
                    _ if regret > precision * scale => FlawKind::Gain { coalition, regret },
                    _ => return None,
                };
                Some(Flaw { state, kind })
            })
        };
        let flaw = restless.or_else(|| states.iter().zip(&all).find_map(flaw_in));
        attempts -= 1;
        if flaw.is_none() || attempts == 0 {
            all.truncate(roots.len());
            return Ok(SubgamePerfect { profile: induction.profile, payoffs: all, flaw });
        }
        for (&state, payoffs) in states.iter().zip(all).skip(roots.len()) {
            let values = induction.values.iter_mut().zip(payoffs);
            values.for_each(|(values, own)| values[state as usize] = own.best_response.bounds.middle());
        }
    }
}
