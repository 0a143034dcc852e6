//! The part of the belief MDP that has been explored. It is exact, so that equal beliefs are recognised.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::mean::mean;
use super::pomdp::{ClassPosition, ENDS, Pomdp};
use crate::budget::{Budget, Stop};
use crate::game::{Numbering, RowId};
use crate::number::{Interval, NumberId, Numbers, Rational};

/// Beliefs are numbered as they are found. The first two are the ends of play, and have the numbers of their classes.
pub type BeliefId = u32;

/// A distribution over the states of one class. It is kept as whole weights without a common divisor: that form is
/// unique, and an update needs no fraction for each state.
pub struct Belief {
    pub class: u32,
    /// The position of each state of the support, in ascending order, and its probability, as [`mean`] takes it.
    pub support: Box<[(u32, f64)]>,
    weights: Box<[UBig]>,
}

impl PartialEq for Belief {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.weights == other.weights && self.support == other.support
    }
}

impl Eq for Belief {}

impl Hash for Belief {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.class, &self.weights).hash(hasher);
        self.support.iter().for_each(|(position, _)| position.hash(hasher));
    }
}

fn words(number: &UBig) -> usize {
    number.bit_len() / 64 + 1
}

/// The work of a greatest common divisor, or of a division, of numbers of this length.
fn gcd_work(words: usize) -> usize {
    250 * words + 4 * words * words
}

impl Belief {
    /// The belief that is proportional to `masses`, which belong to distinct states of one class and sum to `total`.
    fn new(masses: &[(ClassPosition, UBig)], total: &UBig) -> Self {
        let class = masses[0].0.class;
        if class < ENDS {
            return Belief { class, support: Box::default(), weights: Box::default() };
        }
        let divisor =
            masses.iter().fold(total.clone(), |own, (_, mass)| if own.is_one() { own } else { own.gcd(mass) });
        let weights: Box<[UBig]> = masses.iter().map(|(_, mass)| mass / &divisor).collect();
        // Longer numbers would overflow a float. What the shift drops is within `mean::UNDERFLOW`.
        let total = total / &divisor;
        let shift = total.bit_len().saturating_sub(1020);
        let float = |weight: &UBig| (weight >> shift).to_f64().value();
        let total = float(&total);
        let support = masses.iter().zip(&weights).map(|((place, _), weight)| (place.position, float(weight) / total));
        Belief { class, support: support.collect(), weights }
    }

    /// Bounds on the expectation of `scores`, which has one for each state of the class.
    pub fn mean(&self, scores: &[f64]) -> Interval {
        mean(self.support.iter().map(|&(position, probability)| (probability, scores[position as usize])))
    }

    /// The same expectation, quickly and without proof.
    #[inline]
    pub fn estimate(&self, scores: &[f64]) -> f64 {
        self.support.iter().map(|&(position, probability)| probability * scores[position as usize]).sum()
    }
}

/// What an action does in a belief.
pub struct BeliefChoice {
    pub reward: NumberId,
    transitions: Range<usize>,
}

pub struct Unfolding<'a> {
    pub pomdp: &'a Pomdp<'a>,
    beliefs: Numbering<Belief>,
    /// For each belief, its part of `choices`: one for each action, or none if it is not expanded.
    choices_of: Vec<Range<usize>>,
    choices: Vec<BeliefChoice>,
    transitions: Vec<(BeliefId, NumberId)>,
    /// The probabilities and the rewards.
    pub numbers: Numbers,
    /// An estimate of the memory in use.
    pub bytes: usize,
}

impl<'a> Unfolding<'a> {
    pub fn new(pomdp: &'a Pomdp<'a>, budget: &Budget) -> Result<Self, Stop> {
        let mut unfolding = Unfolding {
            pomdp,
            beliefs: Numbering::new(),
            choices_of: Vec::new(),
            choices: Vec::new(),
            transitions: Vec::new(),
            numbers: Numbers::default(),
            bytes: 0,
        };
        for class in 0..ENDS {
            unfolding.certainty(ClassPosition { class, position: 0 }, budget)?;
        }
        Ok(unfolding)
    }

    pub fn len(&self) -> usize {
        self.beliefs.len()
    }

    pub fn belief(&self, id: BeliefId) -> &Belief {
        &self.beliefs[id as usize]
    }

    /// One for each action, or none if the belief is not expanded.
    pub fn choices(&self, id: BeliefId) -> &[BeliefChoice] {
        &self.choices[self.choices_of[id as usize].clone()]
    }

    /// The successors, which have distinct classes, with their probabilities.
    pub fn transitions(&self, choice: &BeliefChoice) -> &[(BeliefId, NumberId)] {
        &self.transitions[choice.transitions.clone()]
    }

    /// The belief that is sure of one state.
    pub fn certainty(&mut self, place: ClassPosition, budget: &Budget) -> Result<BeliefId, Stop> {
        self.insert(Belief::new(&[(place, UBig::ONE)], &UBig::ONE), budget)
    }

    fn insert(&mut self, belief: Belief, budget: &Budget) -> Result<BeliefId, Stop> {
        let heap = |weight| if words(weight) > 2 { 9 * words(weight) + 32 } else { 0 };
        let bytes = 200 + belief.weights.iter().map(|weight| 40 + heap(weight)).sum::<usize>();
        let id = self.beliefs.insert(belief, budget)?;
        if id as usize == self.choices_of.len() {
            self.choices_of.push(0..0);
            self.bytes += bytes;
        }
        Ok(id)
    }

    fn intern(&mut self, number: Rational) -> NumberId {
        let (known, length) = (self.numbers.ids().len(), words(number.denominator()));
        let id = self.numbers.intern(number);
        self.bytes += if id.0 as usize == known { 160 + 18 * length } else { 0 };
        id
    }

    /// Adds the choices of a belief that has none yet, and their successors.
    pub fn expand(&mut self, id: BeliefId, budget: &Budget) -> Result<(), Stop> {
        let (pomdp, first) = (self.pomdp, self.choices.len());
        let (class, total) = (pomdp.class(self.belief(id).class), self.belief(id).weights.iter().sum::<UBig>());
        for action in 0..class.labels.len() {
            let belief = self.belief(id);
            let rows = belief.support.iter().map(|&(position, _)| pomdp.row(class.states[position as usize], action));
            let rows = rows.zip(&belief.weights);
            let reward = expected_reward(pomdp, rows.clone(), &total);
            let (masses, scale) = step(pomdp, rows, budget)?;
            let (whole, start) = (&total * scale, self.transitions.len());
            for masses in masses.chunk_by(|a, b| a.0.class == b.0.class) {
                budget.check()?;
                let (mass, length) = (masses.iter().map(|(_, mass)| mass).sum::<UBig>(), words(&whole));
                budget.spend(600 + 3 * gcd_work(length) + masses.len() * (100 + 20 * length));
                let successor = self.insert(Belief::new(masses, &mass), budget)?;
                let probability = self.intern(Rational::from_parts(mass.into(), whole.clone()));
                self.transitions.push((successor, probability));
            }
            let reward = self.intern(reward);
            self.bytes += 48 + 16 * (self.transitions.len() - start);
            self.choices.push(BeliefChoice { reward, transitions: start..self.transitions.len() });
        }
        self.choices_of[id as usize] = first..self.choices.len();
        Ok(())
    }
}

/// The mean reward of `rows`, whose weights sum to `total`.
fn expected_reward<'w>(pomdp: &Pomdp, rows: impl Iterator<Item = (RowId, &'w UBig)>, total: &UBig) -> Rational {
    let Some(rewards) = &pomdp.goal().rewards else { return Rational::ZERO };
    let mut weight_of: FxHashMap<NumberId, UBig> = FxHashMap::default();
    rows.for_each(|(row, weight)| *weight_of.entry(rewards.values[row as usize]).or_default() += weight);
    let terms = weight_of.into_iter().map(|(id, weight)| rewards.numbers.exact(id) * weight);
    terms.fold(Rational::ZERO, |sum, term| sum + term) / total
}

/// The weight of each state after one step along the weighted `rows`, in order, and the factor by which these weights
/// are scaled to make them whole.
fn step<'w>(
    pomdp: &Pomdp,
    rows: impl Iterator<Item = (RowId, &'w UBig)> + Clone,
    budget: &Budget,
) -> Result<(Vec<(ClassPosition, UBig)>, UBig), Stop> {
    let (matrix, mut scale) = (pomdp.matrix(), UBig::ONE);
    let mut scaled: FxHashMap<NumberId, UBig> = FxHashMap::default();
    for (step, (_, id)) in rows.clone().flat_map(|(row, _)| matrix.row(row)).enumerate() {
        budget.tick(step)?;
        scaled.entry(id).or_insert_with(|| {
            let denominator = matrix.numbers().exact(id).denominator();
            scale *= denominator / (&scale).gcd(denominator);
            UBig::ZERO
        });
    }
    for (&id, factor) in &mut scaled {
        let probability = matrix.numbers().exact(id);
        *factor = &scale / probability.denominator() * probability.numerator().unsigned_abs();
    }
    let (mut masses, mut work) = (FxHashMap::<_, UBig>::default(), 500);
    for (step, (row, weight)) in rows.enumerate() {
        budget.tick(step)?;
        work += matrix.row(row).len() * (60 + 6 * words(weight) * words(&scale));
        matrix.row(row).for_each(|(to, id)| *masses.entry(pomdp.place(to)).or_default() += weight * &scaled[&id]);
    }
    budget.spend(work);
    let mut masses = Vec::from_iter(masses);
    masses.sort_unstable_by_key(|&(place, _)| place);
    Ok((masses, scale))
}
