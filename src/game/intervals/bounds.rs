//! The distributions that give each branch a probability within its interval.
//!
//! Twenty branches can have a million corners, so they are not listed. The best corner for some values comes from
//! giving each branch its least probability, and filling the branches up in the order of their values (Givan, Leach,
//! Dean 2000).

use std::sync::OnceLock;

use dashu_base::Gcd;
use dashu_int::UBig;
use fixedbitset::FixedBitSet;

use crate::number::{Rational, to_float};

/// The most corners that are ever listed for one command.
pub const MAX_CORNERS: usize = 4096;

/// A probability, with its nearest float.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight {
    pub exact: Rational,
    pub float: f64,
}

impl From<Rational> for Weight {
    fn from(exact: Rational) -> Self {
        Weight { float: to_float(&exact), exact }
    }
}

/// What nature picks for one command, in words: `walker#2`, and `0.1 + 0.9` or `slip=0.1`.
#[derive(Clone, Debug)]
pub struct PickedNumbers {
    pub command: String,
    pub numbers: String,
}

/// A corner: the branches that are `full` have their greatest probability, the `pivot` has what is left, and all others
/// have their least.
#[derive(Clone, Debug, PartialEq)]
pub struct GreedyCorner {
    pub full: FixedBitSet,
    pub pivot: usize,
    pub of_pivot: Weight,
}

/// Each end of each interval is attained by some distribution, and no upper end is 0.
#[derive(Clone, Debug)]
pub struct BranchBounds {
    /// The command, as the user knows it.
    name: String,
    pub lower: Vec<Weight>,
    pub upper: Vec<Weight>,
    /// The width of each interval, and the probability that the lower ends leave over, in units of `1 / scale`.
    widths: Vec<UBig>,
    spare: UBig,
    scale: UBig,
    can_vanish: bool,
    corners: OnceLock<Option<Vec<GreedyCorner>>>,
}

impl BranchBounds {
    /// Narrows `intervals`, which must allow a distribution, to what distributions attain.
    pub fn tightened(intervals: &[[Rational; 2]]) -> Vec<[Rational; 2]> {
        let [spare, excess] = [0, 1].map(|end| intervals.iter().fold(Rational::ONE, |rest, own| rest - &own[end]));
        let tight = |[lower, upper]: &[Rational; 2]| {
            [(upper + &excess).max(lower.clone()), (lower + &spare).min(upper.clone())]
        };
        intervals.iter().map(tight).collect()
    }

    /// Takes [tightened](Self::tightened) `intervals`, none of which is just 0.
    pub fn new(name: String, intervals: &[[Rational; 2]]) -> Self {
        let common = |scale: UBig, end: &Rational| &scale / (&scale).gcd(end.denominator()) * end.denominator();
        let scale = intervals.iter().flatten().fold(UBig::ONE, common);
        let scaled = |number: Rational| (number * &scale).into_parts().0.into_parts().1;
        let ends = |end: usize| intervals.iter().map(|own| own[end].clone().into()).collect();
        BranchBounds {
            name,
            lower: ends(0),
            upper: ends(1),
            widths: intervals.iter().map(|[lower, upper]| scaled(upper - lower)).collect(),
            spare: scaled(intervals.iter().fold(Rational::ONE, |rest, own| rest - &own[0])),
            scale,
            can_vanish: intervals.iter().any(|own| own[0].is_zero()),
            corners: OnceLock::new(),
        }
    }

    #[inline]
    pub fn branch_count(&self) -> usize {
        self.lower.len()
    }

    /// Whether some distribution leaves a branch out.
    #[inline]
    pub fn can_vanish(&self) -> bool {
        self.can_vanish
    }

    /// The distribution that fills all intervals to the same share. It leaves no branch out.
    pub fn centre(&self) -> Vec<Rational> {
        let all = self.widths.iter().sum::<UBig>().max(UBig::ONE) * &self.scale;
        let share = |width: &UBig| Rational::from_parts((width * &self.spare).into(), all.clone());
        self.lower.iter().zip(&self.widths).map(|(lower, width)| &lower.exact + share(width)).collect()
    }

    /// Fills up the branches in this `order`, which has all of them. Gives the position of the pivot in it, and how much
    /// that gets beyond its least probability, in units of `1 / scale`.
    #[inline]
    pub fn fill(&self, order: impl Iterator<Item = usize>) -> (usize, UBig) {
        let mut spare = self.spare.clone();
        for (position, branch) in order.enumerate() {
            if spare <= self.widths[branch] {
                return (position, spare);
            }
            spare -= &self.widths[branch];
        }
        unreachable!("the upper ends sum to at least 1")
    }

    /// The probability of a `pivot` that gets so much `spare`.
    pub fn of_pivot(&self, pivot: usize, spare: UBig) -> Rational {
        &self.lower[pivot].exact + Rational::from_parts(spare.into(), self.scale.clone())
    }

    /// As [`Self::of_pivot`], after at most four roundings.
    #[inline]
    pub fn float_of_pivot(&self, pivot: usize, spare: UBig) -> f64 {
        match (u64::try_from(&spare), u64::try_from(&self.scale)) {
            (Ok(spare), Ok(scale)) => self.lower[pivot].float + spare as f64 / scale as f64,
            _ => to_float(&self.of_pivot(pivot, spare)),
        }
    }

    /// The corner that favours the branches in this `order`, which has all of them.
    pub fn filled(&self, order: &[usize]) -> GreedyCorner {
        let ((position, spare), mut full) = (self.fill(order.iter().copied()), FixedBitSet::with_capacity(order.len()));
        full.extend(order[..position].iter().copied());
        self.corner(full, order[position], spare)
    }

    fn corner(&self, full: FixedBitSet, pivot: usize, spare: UBig) -> GreedyCorner {
        GreedyCorner { full, pivot, of_pivot: self.of_pivot(pivot, spare).into() }
    }

    /// The probability of each branch at `corner`. It may be 0.
    pub fn weights<'a>(&'a self, corner: &'a GreedyCorner) -> impl Iterator<Item = &'a Weight> + Clone {
        (0..self.branch_count()).map(move |branch| match corner.full[branch] {
            _ if branch == corner.pivot => &corner.of_pivot,
            true => &self.upper[branch],
            false => &self.lower[branch],
        })
    }

    /// All corners, unless they are more than [`MAX_CORNERS`].
    pub fn all_corners(&self) -> Option<&[GreedyCorner]> {
        self.corners.get_or_init(|| self.corners_up_to(MAX_CORNERS)).as_deref()
    }

    /// All corners, unless they are more than `limit` or take far more steps than that to find.
    pub fn corners_up_to(&self, limit: usize) -> Option<Vec<GreedyCorner>> {
        let open = Vec::from_iter((0..self.branch_count()).filter(|&branch| !self.widths[branch].is_zero()));
        if open.len() > limit {
            return None;
        } else if open.is_empty() {
            return Some(vec![self.filled(&Vec::from_iter(0..self.branch_count()))]);
        }
        let (mut corners, mut steps) = (Vec::new(), 64 * limit * open.len());
        for &pivot in &open {
            let others = Vec::from_iter(open.iter().copied().filter(|&branch| branch != pivot));
            // The branches so far that are full, the probability to give away, and the room that is left for it.
            let room: UBig = self.widths.iter().sum();
            let mut stack = vec![(0, FixedBitSet::with_capacity(self.branch_count()), self.spare.clone(), room)];
            while let Some((done, mut full, spare, room)) = stack.pop() {
                steps = steps.checked_sub(1).filter(|_| corners.len() <= limit)?;
                let Some(&branch) = others.get(done) else {
                    // A corner that has no branch strictly inside its interval counts for the first pivot only.
                    let is_inside = !spare.is_zero() && spare < self.widths[pivot];
                    corners.extend((is_inside || pivot == open[0]).then(|| self.corner(full, pivot, spare)));
                    continue;
                };
                let (width, room) = (&self.widths[branch], room - &self.widths[branch]);
                if spare <= room {
                    stack.push((done + 1, full.clone(), spare.clone(), room.clone()));
                }
                if spare >= *width {
                    full.insert(branch);
                    stack.push((done + 1, full, spare - width, room));
                }
            }
        }
        (corners.len() <= limit).then_some(corners)
    }

    pub fn describe(&self, corner: &GreedyCorner) -> PickedNumbers {
        let weights = Vec::from_iter(self.weights(corner).map(|own| own.float.to_string()));
        PickedNumbers { command: self.name.clone(), numbers: weights.join(" + ") }
    }
}
