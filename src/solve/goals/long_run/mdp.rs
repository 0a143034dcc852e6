//! Long-run averages where one side alone chooses.
//!
//! Play ends up in an end component almost surely, and the side can earn the best gain of the one in which it stays. So
//! the value is that of an optimal stopping problem, in which stopping in a maximal end component pays its gain
//! (de Alfaro 1997).

use super::gain::{MeanScalar, gain, sweeps_for};
use crate::budget::Stop;
use crate::game::{Rows, StateId, set_of};
use crate::number::{Exact, NumberId};
use crate::solve::goals::total;
use crate::solve::{Arena, Bellman, Effort, Ends, Forever, Side, end_components};

/// The value of each state of an arena in which only `side` has choices.
pub fn mdp_means<S: MeanScalar>(bellman: &Bellman<S>, side: Side, effort: Effort) -> Result<Vec<S>, Stop> {
    let arena = bellman.arena;
    let (components, stays) = end_components(arena, effort.budget)?;
    let mut gains = vec![S::ZERO];
    let mut gain_of = vec![NumberId::ZERO; arena.capacity()];
    let mut local = vec![0; arena.capacity()];
    for states in &components {
        states.iter().for_each(|&state| gain_of[state as usize] = NumberId(gains.len() as u32));
        gains.push(gain(bellman, side, states, &stays, &mut local, effort)?);
    }
    // A total reward must not be negative, so all gains are shifted by a lower bound on them.
    let least = gains.iter().cloned().fold(S::ZERO, |least, gain| least.extreme(gain, Side::Min.better()));
    let floor = match least.bounds().lower {
        lower if lower.is_finite() => S::from_exact(&Exact::from_float(lower)),
        _ => match S::between(&least, &S::INFINITY) {
            // The gain lies below the range of floats. Intervals give up with the widest bounds, and rationals go on.
            Some(anything) => return Ok(vec![anything; arena.capacity()]),
            None => least,
        },
    };
    gains.iter_mut().skip(1).for_each(|gain| *gain = gain.minus(&floor));

    // The stopping problem has the same rows without reward, and in each state of an end component one more, which pays
    // the gain and leads to a sink.
    let sink = arena.capacity() as StateId;
    let mut rows = Rows::new(arena.matrix().numbers().clone());
    let (mut earned, mut own_rows) = (Vec::new(), vec![0..0; arena.capacity() + 1]);
    for (step, &state) in arena.states().iter().enumerate() {
        effort.budget.tick(step)?;
        let start = rows.count();
        for row in arena.all_rows(state) {
            arena.matrix().row(row).for_each(|(to, p)| rows.add(to, p));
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
    let mut values = total::solve(&Bellman::earning(&stopping, &earned.into(), gains), &ends, forever, effort, None)?;
    values.pop();
    arena.states().iter().for_each(|&state| values[state as usize] = values[state as usize].plus(&floor));
    Ok(values)
}
