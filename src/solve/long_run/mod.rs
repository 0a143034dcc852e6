//! The expected mean reward of a step.
//!
//! One side alone settles in an end component and earns its best gain there, so the value is that of a stopping problem
//! (de Alfaro 1997). With two sides, a policy of each is judged against the other's best reply, which bounds the value
//! from both sides however the policies were found.

mod gain;
mod profile;

pub use gain::Component;

use self::gain::gain;
use self::profile::Profile;
use super::bellman::{Bellman, Solver};
use super::{Arena, Effort, Ends, Forever, Side, end_components, total};
use crate::budget::Stop;
use crate::game::{Rows, StateId, set_of};
use crate::number::{Exact, NumberId, Rational};

/// Floats cannot tell a smaller chance of stopping from none.
const FLOAT_BITS: usize = 32;

pub fn solve<S: Solver>(bellman: &Bellman<S>, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    match (arena.has_choice(Side::Max), arena.has_choice(Side::Min)) {
        (true, true) => Ok(with_policy(bellman, effort)?.0),
        (_, false) => one_sided(bellman, Side::Max, effort),
        (false, true) => one_sided(bellman, Side::Min, effort),
    }
}

/// The sweeps that value iteration gets. A small arena is soon solved by elimination, if need be in rationals.
fn sweeps_for(arena: &Arena, effort: Effort) -> usize {
    effort.sweeps.min(arena.states().len().saturating_pow(2).saturating_mul(16).max(256))
}

/// The values, and for each state a group with which the first side secures them.
pub fn with_policy<S: Solver>(bellman: &Bellman<S>, effort: Effort) -> Result<(Vec<S>, Vec<u32>), Stop> {
    let arena = bellman.arena;
    let (mut profile, mut bias) = (Profile::new(arena), vec![0.0; arena.capacity()]);
    let (mut sweeps, mut has_stalled) = (16, false);
    profile.iterate_values(bellman, &mut bias, sweeps, effort.budget)?;
    let mut known = Bracket::of(bellman, &profile, effort)?;
    while !known.is_closed() && 4 * sweeps <= sweeps_for(arena, effort) {
        sweeps *= 4;
        let before = profile.clone();
        profile.iterate_values(bellman, &mut bias, sweeps, effort.budget)?;
        if profile != before {
            known.consider(bellman, &profile, effort)?;
        } else if sweeps >= 256 && !std::mem::replace(&mut has_stalled, true) {
            known.discount(bellman, sweeps, effort)?;
        }
    }
    known.discount(bellman, sweeps, effort)?;
    Ok((known.values().expect("rationals go on until they agree"), known.profile.picks))
}

/// By state, what the policies of a profile guarantee to Max and to Min.
struct Bracket<S> {
    low: Vec<S>,
    high: Vec<S>,
    profile: Profile,
}

impl<S: Solver> Bracket<S> {
    fn of(bellman: &Bellman<S>, profile: &Profile, effort: Effort) -> Result<Self, Stop> {
        let (arena, Profile { picks, replies }) = (bellman.arena, profile);
        let first_fixed =
            arena.restricted(arena.states(), effort.budget, |state, group, _| picks[state as usize] == group)?;
        let second_fixed =
            arena.restricted(arena.states(), effort.budget, |_, group, row| replies[group as usize] == row)?;
        let secured = one_sided(&bellman.on(&first_fixed), arena.first.other(), effort)?;
        let conceded = one_sided(&bellman.on(&second_fixed), arena.first, effort)?;
        let (low, high) = if arena.first == Side::Max { (secured, conceded) } else { (conceded, secured) };
        Ok(Bracket { low, high, profile: profile.clone() })
    }

    /// Changes to `profile` if that is better.
    fn consider(&mut self, bellman: &Bellman<S>, profile: &Profile, effort: Effort) -> Result<(), Stop> {
        if *profile != self.profile {
            let other = Bracket::of(bellman, profile, effort)?;
            if other.is_closed() || other.width() <= self.width() {
                *self = other;
            }
        }
        Ok(())
    }

    /// A rare transition or a small difference is felt only after more steps than can be taken one by one. The best
    /// policies under a discount close enough to 1 are the best in the long run too (Liggett, Lippman 1969).
    ///
    /// Rationals go on until the bracket is closed. Bounds may be left wide, after about the work of `sweeps`.
    fn discount(&mut self, bellman: &Bellman<S>, sweeps: usize, effort: Effort) -> Result<(), Stop> {
        let (work, last) = match self.values() {
            Some(_) => (sweeps.saturating_mul(16 * bellman.arena.states().len()), FLOAT_BITS),
            None => (usize::MAX, usize::MAX),
        };
        let (mut profile, mut bits) = (self.profile.clone(), 16);
        while !self.is_closed() && bits <= last {
            let stop = Exact::Finite(Rational::ONE / Rational::from(dashu_int::UBig::ONE << bits));
            profile.iterate_discounted(bellman, &S::from_exact(&stop), work, effort.budget)?;
            self.consider(bellman, &profile, effort)?;
            bits *= 2;
        }
        Ok(())
    }

    fn ends(&self) -> impl Iterator<Item = (&S, &S)> {
        self.low.iter().zip(&self.high)
    }

    /// Whether both policies are optimal, as far as the numbers can tell.
    fn is_closed(&self) -> bool {
        !self.ends().any(|(low, high)| low.compare(high).is_some_and(|order| order.is_lt()))
    }

    fn width(&self) -> f64 {
        self.ends().map(|(low, high)| high.bounds().upper - low.bounds().lower).sum()
    }

    fn values(&self) -> Option<Vec<S>> {
        self.ends().map(|(low, high)| S::between(low, high)).collect()
    }
}

fn one_sided<S: Solver>(bellman: &Bellman<S>, side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    let (components, stays) = end_components(arena, effort.budget)?;
    let mut gains = vec![S::ZERO];
    let mut gain_of = vec![NumberId::ZERO; arena.capacity()];
    let mut local = vec![0; arena.capacity()];
    for states in &components {
        states.iter().for_each(|&state| gain_of[state as usize] = NumberId(gains.len() as u32));
        gains.push(gain(bellman, side, states, &stays, &mut local, effort)?);
    }
    // A stopping problem wants rewards that are not negative.
    let least = gains.iter().cloned().fold(S::ZERO, |least, gain| least.extreme(gain, Side::Min.better()));
    let floor = match least.bounds().lower {
        lower if lower.is_finite() => S::from_exact(&Exact::from_float(lower)),
        _ => match S::between(&least, &S::INFINITY) {
            // Below the least float, only rationals can go on.
            Some(anything) => return Ok(vec![anything; arena.capacity()]),
            None => least,
        },
    };
    gains.iter_mut().skip(1).for_each(|gain| *gain = gain.minus(&floor));

    let sink = arena.capacity() as StateId;
    let mut rows = Rows::new(arena.matrix.numbers.clone());
    let (mut earned, mut own_rows) = (Vec::new(), vec![0..0; arena.capacity() + 1]);
    for (step, &state) in arena.states().iter().enumerate() {
        effort.budget.tick(step)?;
        let start = rows.count();
        for row in arena.all_rows(state) {
            arena.matrix.row(row).for_each(|(to, p)| rows.add(to, p));
            rows.close();
            earned.push(NumberId::ZERO);
        }
        let gain = gain_of[state as usize];
        if gain != NumberId::ZERO {
            rows.add(sink, NumberId::ONE);
            rows.close();
            earned.push(if gains[gain.0 as usize] == S::ZERO { NumberId::ZERO } else { gain });
        }
        own_rows[state as usize] = start..rows.count();
    }
    let matrix = rows.into_matrix(arena.capacity() + 1);
    let stopping = Arena::explore(&matrix, arena.states(), side.other(), false, effort.budget, |state, choices| {
        choices.group(own_rows[state as usize].clone());
    })?;
    let ends = Ends { zero: set_of(sink as usize + 1, |state| state == sink as usize), ..Ends::default() };
    let forever = if side == Side::Max { Forever::Sum } else { Forever::Infinity };
    let effort = Effort { sweeps: sweeps_for(&stopping, effort), ..effort };
    let mut values = total::solve(&Bellman::earning(&stopping, &earned, gains), &ends, forever, effort, None)?;
    values.pop();
    arena.states().iter().for_each(|&state| values[state as usize] = values[state as usize].plus(&floor));
    Ok(values)
}
