//! The order in which several threads solve the components of an arena.
//!
//! Large components are put off, and sorted into *waves*: none leads to another of its wave, so all can be solved at
//! once. A small component waits only for the last wave that it leads to. Each is still solved from the same exits as
//! on one thread, and so gets the same values.

use crate::game::StateId;

/// The waves are due once they have so many states. Their lists would otherwise grow as long as the arena.
const MOST_STATES: usize = 1 << 20;

#[derive(Default)]
pub struct Wave {
    pub large: Vec<Vec<StateId>>,
    /// The states of the small components that come after those, and the size of each.
    small: Vec<StateId>,
    sizes: Vec<u32>,
}

impl Wave {
    pub fn small(&self) -> impl Iterator<Item = &[StateId]> {
        let mut rest = &self.small[..];
        self.sizes.iter().map(move |&size| rest.split_off(..size as usize).expect("the states of each component"))
    }
}

#[derive(Default)]
pub struct Waves {
    waves: Vec<Wave>,
    /// The states in all waves.
    states: usize,
    /// For each state, how many waves it has to wait for. It is empty until there is a first.
    waiting: Vec<u8>,
}

impl Waves {
    /// Whether the waves must be [taken](Self::take) before more is put off.
    #[inline]
    pub fn are_due(&self) -> bool {
        self.states > MOST_STATES || self.waves.len() == usize::from(u8::MAX)
    }

    /// The waves so far, to be solved in their order.
    pub fn take(&mut self) -> Vec<Wave> {
        let states = self.waves.iter().flat_map(|wave| wave.large.iter().flatten().chain(&wave.small));
        states.for_each(|&state| self.waiting[state as usize] = 0);
        self.states = 0;
        std::mem::take(&mut self.waves)
    }

    /// Puts off `component` if it `is_large`, or if one of its `successors` has been put off, and says whether it did.
    /// `capacity` is above every state.
    #[inline]
    pub fn put_off<I: Iterator<Item = StateId>>(
        &mut self,
        component: &[StateId],
        is_large: bool,
        capacity: usize,
        successors: impl Fn(StateId) -> I,
    ) -> bool {
        if self.waves.is_empty() && !is_large {
            return false;
        }
        self.waiting.resize(capacity, 0);
        let of_successors = component.iter().flat_map(|&state| successors(state)).map(|to| self.waiting[to as usize]);
        let count = usize::from(of_successors.max().unwrap_or(0)) + usize::from(is_large);
        if count == 0 {
            return false;
        }
        self.waves.resize_with(self.waves.len().max(count), Wave::default);
        let wave = &mut self.waves[count - 1];
        if is_large {
            wave.large.push(component.to_vec());
        } else {
            wave.small.extend(component);
            wave.sizes.push(component.len() as u32);
        }
        self.states += component.len();
        component.iter().for_each(|&state| self.waiting[state as usize] = count as u8);
        true
    }
}
