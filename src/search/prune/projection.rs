//! Lower bounds on size from a [`RegretBound`] alone: which observables a good list must test, and a smaller problem
//! over just the observables that matter, the *core*.
//!
//! Fix the other observables at a valuation v, and a list becomes one over the core that is no larger. If the regrets
//! at v are at least λ(v) times those of one common table, every list has at least Σλ(v) times the least regret of a
//! list over the core in that table. So if no list over the core stays within a limit, no list does.

use index_vec::{IndexVec, index_vec};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::regret::{ROUNDING_MARGIN, RegretBound};
use crate::budget::{Budget, Stop};
use crate::game::everything;
use crate::search::problem::{CostTable, DistributionId, SearchedMember, class_ids, fingerprint};
use crate::strategy::{Atom, ClassId, ClassSet, ObservableId};

/// With more observables times classes, these bounds cost more than they save.
const MAX_KEYS: usize = 1 << 23;
/// An observable is left out of the core while ignoring all those left out costs at most this share of the limit.
const NEGLIGIBLE_SHARE: f64 = 1.0 / 64.0;

/// For each class, the exclusive or of a fingerprint for each atom that holds and each action that is enabled. An
/// observable is taken out of a key by one more exclusive or (Zobrist hashing).
type ClassKeys = IndexVec<ClassId, u128>;

/// Merges the classes of one member that differ only in some observables.
pub struct Projector<'a> {
    member: &'a SearchedMember,
    regrets: &'a CostTable,
    /// For each observable, its part of the keys.
    parts: IndexVec<ObservableId, ClassKeys>,
    keys: ClassKeys,
}

/// Classes with one key.
#[derive(Default)]
struct MergedClass {
    classes: Vec<ClassId>,
    /// For each action, the sum of its regrets in those classes.
    regrets: IndexVec<DistributionId, f64>,
}

/// A member who observes only the core, with the regret bound for its lists.
pub struct ProjectedProblem {
    pub member: SearchedMember,
    pub bound: RegretBound,
}

impl<'a> Projector<'a> {
    /// `None` if there are too many keys, and for a sketch, whose given rules a projection would not keep.
    pub fn new(member: &'a SearchedMember, regrets: &'a CostTable) -> Option<Self> {
        let (classes, atoms) = (&member.classes, member.atoms());
        let count = atoms.iter().map(|atom| atom.observable.index() + 1).max().unwrap_or(0);
        if member.given_rules().next().is_some() || count * classes.count > MAX_KEYS {
            return None;
        }
        let mark =
            |keys: &mut ClassKeys, set: &ClassSet, key: u128| class_ids(set).for_each(|class| keys[class] ^= key);
        let mut keys = ClassKeys::from(vec![0; classes.count]);
        let mut parts = index_vec![keys.clone(); count];
        for (atom, &Atom { observable, .. }) in atoms.iter().enumerate() {
            mark(&mut parts[observable], classes.holding(atom), fingerprint(&(true, atom)));
            mark(&mut keys, classes.holding(atom), fingerprint(&(true, atom)));
        }
        classes.enabled.iter().for_each(|(action, set)| mark(&mut keys, set, fingerprint(&(false, action))));
        Some(Projector { member, regrets, parts, keys })
    }

    fn merged(&self, keys: &ClassKeys) -> IndexMap<u128, MergedClass, FxBuildHasher> {
        let mut all = IndexMap::<_, MergedClass, _>::default();
        for class in class_ids(&self.member.choosing) {
            let MergedClass { classes, regrets } = all.entry(keys[class]).or_default();
            classes.push(class);
            regrets.resize(self.member.columns().len(), 0.0);
            regrets.iter_mut().zip(&self.regrets[class]).for_each(|(sum, regret)| *sum += regret);
        }
        all
    }

    /// The least regret of a list that acts alike in classes with one key. A gap is no better than the best action.
    fn least_regret(&self, keys: &ClassKeys) -> f64 {
        let least = |MergedClass { classes, regrets }| {
            self.member.columns_in(classes[0]).map(|column| regrets[column]).fold(f64::MAX, f64::min)
        };
        self.merged(keys).into_values().map(least).sum()
    }

    fn without(&self, keys: &ClassKeys, observable: ObservableId) -> ClassKeys {
        keys.iter().zip(&self.parts[observable]).map(|(key, part)| key ^ part).collect()
    }

    /// For each observable, the least regret of a list that does not test it.
    pub fn regrets_of_ignoring(&self, budget: &Budget) -> Result<Vec<f64>, Stop> {
        let regret = |observable| budget.check().map(|()| self.least_regret(&self.without(&self.keys, observable)));
        self.parts.indices().map(regret).collect()
    }

    /// The problem over the observables whose regret is not negligible beside `max_regret`. `None` if that merges no
    /// classes, or bounds nothing.
    pub fn project(&self, max_regret: f64, budget: &Budget) -> Result<Option<ProjectedProblem>, Stop> {
        let (member, mut keys, mut dropped) = (self.member, self.keys.clone(), Vec::new());
        for observable in self.parts.indices() {
            budget.check()?;
            let fewer = self.without(&keys, observable);
            if self.least_regret(&fewer) <= max_regret * NEGLIGIBLE_SHARE {
                keys = fewer;
                dropped.push(observable);
            }
        }
        let mut core: Vec<MergedClass> = self.merged(&keys).into_values().collect();
        let fullest = core.iter().map(|merged| merged.classes.len()).max().unwrap_or(0);
        // A rare class of the core would be missing at most valuations, and make their factors 0.
        core.retain(|merged| 2 * merged.classes.len() > fullest && merged.regrets.iter().any(|&sum| sum > 0.0));
        let factor = ROUNDING_MARGIN * self.total_factor(&core, &keys);
        if fullest < 2 || factor == 0.0 {
            return Ok(None);
        }
        let representatives: Vec<ClassId> = core.iter().map(|merged| merged.classes[0]).collect();
        let mut classes = member.classes.select(&representatives, Vec::new(), &everything(core.len()), 1, budget)?;
        dropped.into_iter().for_each(|observable| classes.hide(observable));
        let member = SearchedMember::with_classes(member.spec().clone(), classes, member.kind)?;
        let regrets = core.iter().flat_map(|merged| &merged.regrets).map(|sum| sum * factor).collect();
        let bound = RegretBound::new(&member, 0.0, CostTable::new(&member, regrets));
        Ok(Some(ProjectedProblem { member, bound }))
    }

    /// Σλ(v), over the valuations v of the dropped observables at which every class of the `core` occurs.
    fn total_factor(&self, core: &[MergedClass], core_keys: &ClassKeys) -> f64 {
        // For each valuation, how many classes of the core occur at it, and its factor.
        let mut valuations = FxHashMap::<u128, (usize, f64)>::default();
        for MergedClass { classes, regrets } in core {
            for &class in classes {
                let (count, factor) = valuations.entry(self.keys[class] ^ core_keys[class]).or_insert((0, f64::MAX));
                let shares = self.regrets[class].iter().zip(regrets).filter(|(_, sum)| **sum > 0.0);
                *factor = shares.map(|(regret, sum)| regret / sum).fold(*factor, f64::min);
                *count += 1;
            }
        }
        valuations.values().filter(|(count, _)| *count == core.len()).map(|(_, factor)| factor).sum()
    }
}
