//! The best test to add to a guard, found as decision-tree learners do: one histogram of gains for each observable
//! gives all its comparisons at once, so hundreds of atoms cost no more than their observables.

use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::budget::{Budget, Stop};
use crate::search::problem::{SearchedMember, Term};
use crate::strategy::{Atom, Condition, Relation};

/// One value of one observable, with the tests that compare with it.
struct Bin {
    /// In the order of [`RELATIONS`]; a value of a Boolean has only the first.
    tests: [Option<Condition>; 4],
}

const EQUAL: usize = 0;
const AT_MOST: usize = 1;
const GREATER: usize = 2;
const NOT_EQUAL: usize = 3;
/// The relations that a reader prefers come first, and win a tie. Each is the negation of its mirror image.
const RELATIONS: [Relation; 4] = [Relation::Equal, Relation::AtMost, Relation::Greater, Relation::NotEqual];

/// A class, with what a rule would gain by deciding there.
pub type Example = (u32, f64);

pub struct Splits {
    bins: Vec<Bin>,
    /// The bins of each observable that tells some classes apart, by rising value. The mode is one more.
    observables: Vec<Range<usize>>,
    /// For each class, the bin of each of those observables.
    table: Vec<u32>,
    /// For each atom of an integer that is a test, its bin and the place of its relation.
    places: FxHashMap<usize, (usize, usize)>,
}

impl Splits {
    pub fn new(member: &SearchedMember, budget: &Budget) -> Result<Self, Stop> {
        let (classes, atoms) = (&member.classes, member.atoms());
        let index_of: FxHashMap<Atom, usize> = atoms.iter().copied().zip(0..).collect();
        let (mut bins, mut observables, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for own in atoms.chunk_by(|a, b| a.observable == b.observable) {
            budget.check()?;
            let (start, mut column) = (bins.len(), vec![bins.len() as u32; classes.count]);
            if let [boolean] = own {
                let atom = Condition::Atom(index_of[boolean]);
                classes.holding(index_of[boolean]).ones().for_each(|class| column[class] += 1);
                bins.extend(
                    [atom.clone().under_unary(), atom].map(|test| Bin { tests: [Some(test), None, None, None] }),
                );
            }
            for equal in own.iter().filter(|atom| own.len() > 1 && atom.relation == Relation::Equal) {
                let holding = classes.holding(index_of[equal]);
                if !holding.is_clear() {
                    holding.ones().for_each(|class| column[class] = bins.len() as u32);
                    let test = |relation| index_of.get(&Atom { relation, ..*equal }).map(|&atom| Condition::Atom(atom));
                    bins.push(Bin { tests: RELATIONS.map(test) });
                }
            }
            if column.iter().all(|&bin| bin == column[0]) {
                bins.truncate(start);
            } else {
                observables.push(start..bins.len());
                columns.push(column);
            }
        }
        if member.has_modes() {
            let start = bins.len();
            let tests = |mode| [Some(Condition::Mode(mode)), None, None, Some(Condition::Mode(mode).under_unary())];
            bins.extend(member.kind.usable_modes().map(|mode| Bin { tests: tests(mode) }));
            observables.push(start..bins.len());
            columns.push((0..classes.count).map(|class| (start + classes.mode_of(class).index()) as u32).collect());
        }
        let table = (0..classes.count).flat_map(|class| columns.iter().map(move |column| column[class])).collect();
        let mut places = FxHashMap::default();
        for own in &observables {
            if bins[own.start].tests[AT_MOST].is_none() {
                continue;
            }
            for bin in own.clone() {
                for (relation, test) in bins[bin].tests.iter().enumerate() {
                    places.extend(if let Some(Condition::Atom(atom)) = test {
                        Some((*atom, (bin, relation)))
                    } else {
                        None
                    });
                }
            }
            // At the ends of the range, `=` says the same as `<=` or `>`, and `!=` as the other of these.
            let (first, last) = (own.start, own.end - 1);
            bins[first].tests[AT_MOST] = bins[first].tests[EQUAL].clone();
            bins[last - 1].tests[GREATER] = bins[last].tests[EQUAL].clone();
            bins[first].tests[NOT_EQUAL] = bins[first].tests[GREATER].clone();
            bins[last].tests[NOT_EQUAL] = bins[last - 1].tests[AT_MOST].clone();
        }
        Ok(Splits { bins, observables, table, places })
    }

    /// `condition`, with each comparison or negated comparison written in the way that a reader prefers.
    pub fn normalised(&self, mut condition: Condition) -> Condition {
        let test = |atom, is_negated: bool| {
            let &(bin, relation) = self.places.get(atom)?;
            self.bins[bin].tests[if is_negated { NOT_EQUAL - relation } else { relation }].clone()
        };
        let plain = match &condition {
            Condition::Atom(atom) => test(atom, false),
            Condition::Not(operand) => {
                if let Condition::Atom(atom) = &**operand {
                    test(atom, true)
                } else {
                    None
                }
            }
            _ => None,
        };
        plain.unwrap_or_else(|| {
            condition.operands().iter_mut().for_each(|operand| *operand = self.normalised(operand.clone()));
            condition
        })
    }

    /// The conditions that have one side of a `!=` in its place, or that are just written more plainly.
    pub fn plainer(&self, condition: &Condition) -> Vec<Condition> {
        let mut all = Vec::from_iter([self.normalised(condition.clone())].into_iter().filter(|own| own != condition));
        if let Condition::Atom(atom) = condition
            && let Some(&(bin, NOT_EQUAL)) = self.places.get(atom).filter(|_| all.is_empty())
        {
            all.extend(
                [&self.bins[bin - 1].tests[AT_MOST], &self.bins[bin].tests[GREATER]].into_iter().flatten().cloned(),
            );
        }
        let mut condition = condition.clone();
        for index in 0..condition.operands().len() {
            for operand in self.plainer(&condition.operands()[index]) {
                let mut changed = condition.clone();
                changed.operands()[index] = operand;
                all.push(changed);
            }
        }
        all
    }

    /// The number of observables, and of all their values.
    pub fn shape(&self) -> (usize, usize) {
        (self.observables.len(), self.bins.len())
    }

    fn bins_of(&self, class: usize) -> &[u32] {
        &self.table[class * self.observables.len()..][..self.observables.len()]
    }

    /// The test under which `examples` gain most, less a `price` for each symbol. It holds in the class `anchor`, if
    /// one is given. Losses count only with the weight `caution`, since further tests may still avoid them. Each
    /// observable is passed over with the chance `skipping`.
    pub fn best(
        &self,
        examples: &[Example],
        anchor: Option<usize>,
        (price, caution, skipping): (f64, f64, f64),
        rng: &mut Rng,
    ) -> Option<&Condition> {
        let (mut histogram, mut total) = (vec![0.0; self.bins.len()], 0.0);
        for &(class, gain) in examples {
            let gain = if gain < 0.0 { caution * gain } else { gain };
            total += gain;
            self.bins_of(class as usize).iter().for_each(|&bin| histogram[bin as usize] += gain);
        }
        let mut best = (f64::NEG_INFINITY, None);
        for (observable, bins) in self.observables.iter().enumerate() {
            if rng.f64() < skipping {
                continue;
            }
            let anchor = anchor.map(|class| self.bins_of(class)[observable] as usize);
            // Tests that the examples cannot tell apart win by chance.
            let (mut up_to, luck) = (0.0, 1e-9 * (rng.f64() - 0.5));
            for bin in bins.clone() {
                up_to += histogram[bin];
                let gains = [histogram[bin], up_to, total - up_to, total - histogram[bin]];
                let holds = anchor.map_or([true; 4], |own| [own == bin, own <= bin, own > bin, own != bin]);
                let noise = 1.0 + luck + 1e-10 * rng.f64();
                for ((test, gain), _) in self.bins[bin].tests.iter().zip(gains).zip(holds).filter(|own| own.1) {
                    let Some(test) = test.as_ref().filter(|_| gain != total) else { continue };
                    let net = (gain - if matches!(test, Condition::Not(_)) { price } else { 0.0 }) * noise;
                    if net > best.0 {
                        best = (net, Some(test));
                    }
                }
            }
        }
        best.1
    }

    /// A random test, which holds in the class `anchor` if one is given.
    pub fn random(&self, anchor: Option<usize>, rng: &mut Rng) -> Option<&Condition> {
        let observable = rng.choice(0..self.observables.len())?;
        let bins = self.observables[observable].clone();
        let own = anchor.map_or_else(|| rng.usize(bins.clone()), |class| self.bins_of(class)[observable] as usize);
        let (bin, relation) = match rng.u8(..4) {
            0 => (rng.usize(own..bins.end), AT_MOST),
            1 if own > bins.start => (rng.usize(bins.start..own), GREATER),
            2 if anchor.is_none() => (own, NOT_EQUAL),
            _ => (own, EQUAL),
        };
        self.bins[bin].tests[relation].as_ref().or(self.bins[own].tests[EQUAL].as_ref())
    }
}
