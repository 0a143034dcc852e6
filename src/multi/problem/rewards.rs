//! Exact arithmetic on reward structures and on vectors of values.

use dashu_base::{Abs, BitTest};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::game::{Rewards, RowId};
use crate::number::{NumberId, Numbers, Rational};
use crate::solve::Side;

/// Negates `value` for the side that minimises. Doing so twice gives the value back.
pub fn oriented(side: Side, value: Rational) -> Rational {
    if side == Side::Max { value } else { -value }
}

/// The reward structure that gives each row `combine` of its rewards in `parts`. Rewards are interned, so `combine` is
/// called only once for each distinct combination.
pub fn combined(parts: &[&Rewards], combine: impl Fn(&[&Rational]) -> Rational) -> Rewards {
    let (mut numbers, mut known) = (Numbers::default(), FxHashMap::default());
    let mut value = |row: usize| {
        let key: SmallVec<[NumberId; 4]> = parts.iter().map(|part| part.values[row]).collect();
        let rewards = || parts.iter().map(|part| part.exact(row as RowId)).collect::<Vec<_>>();
        *known.entry(key).or_insert_with(|| numbers.intern(combine(&rewards())))
    };
    let values = (0..parts[0].values.len()).map(&mut value).collect();
    Rewards { values, numbers }
}

pub fn dot<'a>(weights: &[Rational], values: impl IntoIterator<Item = &'a Rational>) -> Rational {
    weights.iter().zip(values).fold(Rational::ZERO, |sum, (weight, value)| sum + weight * value)
}

/// A unit in which `values` are of about size 1: the greatest power of two that is at most the largest absolute value,
/// or 1 if all are 0. Dividing by a power of two costs a float no precision.
pub fn unit_of<'a>(values: impl Iterator<Item = &'a Rational>) -> Rational {
    let Some(size) = values.map(|value| value.clone().abs()).max().filter(|size| !size.is_zero()) else {
        return Rational::ONE;
    };
    let power = |bits: usize| Rational::from(dashu_int::UBig::ONE << bits);
    let near = power(size.numerator().bit_len()) / power(size.denominator().bit_len());
    if near > size { near / Rational::from(2) } else { near }
}

/// The largest absolute value of a reward, or 1 if all are 0.
pub fn magnitude(rewards: &Rewards) -> Rational {
    let sizes = rewards.numbers.ids().map(|id| rewards.numbers.exact(id).clone().abs());
    // Every table of numbers starts with 0 and 1, whether or not a row has them.
    let is_used = |id: usize| id > 1 || id == 1 && rewards.values.iter().any(|own| own == NumberId::ONE);
    sizes.enumerate().filter(|&(id, _)| is_used(id)).map(|(_, size)| size).max().unwrap_or(Rational::ONE)
}
