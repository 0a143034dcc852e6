//! Bounds on size from a table of [`Losses`] alone: which observables a good list must test, and whether any list over
//! just those that matter is good enough.
//!
//! Fix the other observables at a valuation v, and a list becomes one over the core that is no larger. If the losses
//! at v are at least λ(v) times those of one common table, every list loses at least Σλ(v) times the least loss there.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::enumerate::{Judge, Outlook};
use super::loss::{Losses, SHRINK};
use super::space::{Profile, Seat, fingerprint};
use crate::budget::{Budget, Stop};
use crate::game::set_of;
use crate::strategy::{ClassSet, Classes, Strategy};

/// Observables times classes; beyond this the bounds cost more than they save.
const MAX_KEYS: usize = 1 << 23;

/// Classes keyed by what the member sees, so that an observable can be left out of the keys by subtraction.
pub struct Views<'a> {
    seat: &'a Seat,
    /// As [`Losses::table`].
    table: &'a [f64],
    /// By observable and class.
    parts: Vec<Vec<u128>>,
    keys: Vec<u128>,
}

impl<'a> Views<'a> {
    /// `None` for a sketch, whose given rules a projection would not keep.
    pub fn new(seat: &'a Seat, table: &'a [f64]) -> Option<Self> {
        let (classes, member) = (&seat.classes, &seat.member);
        let count = member.observables.iter().max().map_or(0, |last| last + 1);
        if !member.head.is_empty() || !member.tail.is_empty() || count * classes.count > MAX_KEYS {
            return None;
        }
        let mark = |keys: &mut [u128], set: &ClassSet, key: u128| set.ones().for_each(|class| keys[class] ^= key);
        let (mut parts, mut keys) = (vec![vec![0; classes.count]; count], vec![0; classes.count]);
        for (atom, &observable) in member.observables.iter().enumerate() {
            mark(&mut parts[observable], &classes.atoms[atom], fingerprint(&(true, atom)));
            mark(&mut keys, &classes.atoms[atom], fingerprint(&(true, atom)));
        }
        classes.enabled.iter().for_each(|(action, set)| mark(&mut keys, set, fingerprint(&(false, action))));
        Some(Views { seat, table, parts, keys })
    }

    fn row(&self, class: usize) -> &[f64] {
        &self.table[class * self.seat.action_count()..][..self.seat.action_count()]
    }

    /// For each key, its classes and their summed losses.
    fn merged(&self, keys: &[u128]) -> IndexMap<u128, (Vec<usize>, Vec<f64>), FxBuildHasher> {
        let mut groups = IndexMap::<_, (Vec<usize>, Vec<f64>), _>::default();
        for class in self.seat.choosing.ones() {
            let (members, sums) = groups.entry(keys[class]).or_default();
            members.push(class);
            sums.resize(self.seat.action_count(), 0.0);
            sums.iter_mut().zip(self.row(class)).for_each(|(sum, loss)| *sum += loss);
        }
        groups
    }

    /// The least loss of a list that acts alike on classes with one key. A gap is no better than the best action.
    fn least_loss(&self, keys: &[u128]) -> f64 {
        let least = |(members, sums): (Vec<usize>, Vec<f64>)| {
            let enabled = sums.into_iter().zip(&self.seat.plays).filter(|(_, (_, enabled))| enabled[members[0]]);
            enabled.map(|(sum, _)| sum).fold(f64::MAX, f64::min)
        };
        self.merged(keys).into_values().map(least).sum()
    }

    fn without(&self, keys: &[u128], observable: usize) -> Vec<u128> {
        keys.iter().zip(&self.parts[observable]).map(|(key, part)| key ^ part).collect()
    }

    /// For each observable, the least loss of a list that does not test it.
    pub fn prices(&self, budget: &Budget) -> Result<Vec<f64>, Stop> {
        let price = |observable| budget.check().map(|()| self.least_loss(&self.without(&self.keys, observable)));
        (0..self.parts.len()).map(price).collect()
    }

    /// The same problem over the observables that matter beside `room`, if some do not.
    pub fn core(&self, room: f64, budget: &Budget) -> Result<Option<(Seat, Losses)>, Stop> {
        let (seat, mut keys, mut dropped) = (self.seat, self.keys.clone(), Vec::new());
        for observable in 0..self.parts.len() {
            budget.check()?;
            let fewer = self.without(&keys, observable);
            if self.least_loss(&fewer) <= room / 64.0 {
                keys = fewer;
                dropped.push(observable);
            }
        }
        let mut groups = self.merged(&keys);
        let fullest = groups.values().map(|(members, _)| members.len()).max().unwrap_or(0);
        // A rare group would be missing at most valuations, and make their factors 0.
        groups.retain(|_, (members, sums)| 2 * members.len() > fullest && sums.iter().any(|&sum| sum > 0.0));
        let mut factors = FxHashMap::<u128, (usize, f64)>::default();
        for (members, sums) in groups.values() {
            for &class in members {
                let (count, factor) = factors.entry(self.keys[class] ^ keys[class]).or_insert((0, f64::MAX));
                let shares = self.row(class).iter().zip(sums).filter(|(_, sum)| **sum > 0.0);
                *factor = shares.map(|(loss, sum)| loss / sum).fold(*factor, f64::min);
                *count += 1;
            }
        }
        let factor = SHRINK * factors.values().filter(|(count, _)| *count == groups.len()).map(|e| e.1).sum::<f64>();
        if fullest < 2 || factor == 0.0 {
            return Ok(None);
        }
        let projected = |set: &ClassSet| set_of(groups.len(), |group| set[groups[group].0[0]]);
        let atoms = seat.classes.atoms.iter().zip(&seat.member.observables);
        let blank = ClassSet::with_capacity(groups.len());
        let classes = Classes {
            class_of: Vec::new(),
            count: groups.len(),
            atoms: atoms
                .map(|(set, seen)| if dropped.contains(seen) { blank.clone() } else { projected(set) })
                .collect(),
            enabled: seat.classes.enabled.iter().map(|(&action, set)| (action, projected(set))).collect(),
        };
        let table = groups.values().flat_map(|(_, sums)| sums).map(|sum| sum * factor).collect();
        let core = Seat::over(seat.member.clone(), classes, seat.kind)?;
        let losses = Losses::new(&core, 0.0, table);
        Ok(Some((core, losses)))
    }
}

/// Wants every list over the core that fits `room`, and keeps those that it is shown.
pub struct CoreJudge<'a> {
    pub losses: &'a Losses,
    pub room: f64,
    pub fitting: Vec<Strategy>,
}

impl Judge for CoreJudge<'_> {
    type Finding = Vec<Strategy>;

    fn losses(&self, _: usize) -> Option<(&Losses, f64)> {
        Some((self.losses, self.room))
    }

    fn outlook(&self, _: &Profile) -> Result<Option<Outlook>, Stop> {
        Ok(Some(Outlook::default()))
    }

    fn evaluate(&self, profile: Profile) -> Result<Option<Self::Finding>, Stop> {
        Ok(Some(profile.lists))
    }

    fn accept(&mut self, lists: Self::Finding) -> Result<(), Stop> {
        self.fitting.extend(lists);
        Ok(())
    }
}
