//! Backward induction until its profile is proved.
//!
//! On a cycle the iteration may be slow, or come to rest on values that no profile attains. It then starts again from
//! what each coalition can get against the last profile, which is a step of policy iteration.

use super::induction::{Induction, SWEEPS};
use super::{GeneralSumGame, Payoff, Profile, Selection, payoffs};
use crate::budget::{Budget, Stop};
use crate::game::StateId;
use crate::number::four_digits;
use crate::solve::{Side, Value};

const ATTEMPTS: usize = 8;
/// The least relative distance that is allowed between a value of the iteration and the profile's payoff.
const AGREEMENT: f64 = 1e-7;
/// The share of the rewards that cancel in a payoff, by which it may be off.
const CANCELLED: f64 = 1e-9;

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
    Unattained { coalition: usize, attained: f64 },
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
            FlawKind::Unattained { coalition, attained } => format!(
                "the iteration does not converge to an equilibrium: in ({state}) its profile gives {} a payoff of {}, \
                 and not the one that it came to rest on",
                names[coalition],
                four_digits(attained)
            ),
        }
    }
}

/// What is wrong with the `payoff` of `coalition` in `state`, if anything.
fn flaw(
    induction: &Induction,
    (coalition, state): (usize, StateId),
    payoff: &Payoff,
    side: Side,
    precision: f64,
) -> Option<Flaw> {
    let ((expected, size), attained) = (induction.value(coalition, state), payoff.value.bounds.middle());
    // Where rewards of both signs cancel, the payoff alone is no scale for an error.
    let cancelled = size - expected.abs();
    let slack = if cancelled > 0.0 { cancelled * precision.min(CANCELLED) } else { 0.0 };
    let allowed = |precision: f64| if attained.is_finite() { precision * attained.abs() + slack } else { 0.0 };
    let is_attained = (expected - attained).abs() <= allowed(precision.max(AGREEMENT))
        || attained == f64::INFINITY && Induction::is_huge(expected);
    let kind = match payoff.regret(side).bounds.upper {
        _ if !is_attained => FlawKind::Unattained { coalition, attained },
        regret if regret > allowed(precision) => FlawKind::Gain { coalition, regret },
        _ => return None,
    };
    Some(Flaw { state, kind })
}

/// The best subgame-perfect equilibrium from `roots`, by `selection`. Unless it has a flaw, no coalition gains more
/// than `precision` times its payoff, in a root or in any state on a cycle.
pub fn subgame_perfect(
    game: &GeneralSumGame,
    selection: Selection,
    roots: &[StateId],
    precision: f64,
    budget: &Budget,
) -> Result<SubgamePerfect, Stop> {
    let mut induction = Induction::new(game, selection, budget)?;
    let states = [roots, &induction.cyclic_states()].concat();
    // Floats cannot make a payoff precise whose terms cancel to 0.
    let is_precise =
        |Value { bounds, .. }: &Value| bounds.is_within(precision / 8.0) || bounds.lower < 0.0 && bounds.upper > 0.0;
    let mut attempts = if states.len() > roots.len() { ATTEMPTS } else { 1 };
    loop {
        let restless = induction.pass()?.map(|state| Flaw { state, kind: FlawKind::NoConvergence });
        let mut all = payoffs(game, &induction.profile, &states, is_precise, budget)?;
        let flaw_in = |(&state, payoffs): (&StateId, &Vec<Payoff>)| {
            payoffs
                .iter()
                .enumerate()
                .find_map(|(index, own)| flaw(&induction, (index, state), own, game.side, precision))
        };
        let flaw = restless.or_else(|| states.iter().zip(&all).find_map(flaw_in));
        attempts -= 1;
        if flaw.is_none() || attempts == 0 {
            all.truncate(roots.len());
            return Ok(SubgamePerfect { profile: induction.profile, payoffs: all, flaw });
        }
        // From the worse bound, since from the better one waiting for ever would look like a gain.
        for (&state, payoffs) in states.iter().zip(all).skip(roots.len()) {
            induction.restart(state, payoffs.iter().map(|own| game.side.worse_end(own.best_response.bounds)));
        }
    }
}
