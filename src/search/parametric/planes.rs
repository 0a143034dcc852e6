//! Bounds a box by cutting planes (Kelley 1960), and samples it on the way.
//!
//! The score lies below every cut, and so below every mixture of cuts. A linear program finds the point where the least
//! cut is highest, which is the next focus, and its dual gives the best mixture. That is how a box closes around an
//! optimum at which several replies tie. The program only guides: the mixture is evaluated in interval arithmetic.

use super::cuts::{CentredRange, Cutting};
use super::sweep::{AffineForms, CircuitSolver, value_at};
use crate::budget::{Budget, Stop};
use crate::number::{Interval, Scalar};
use crate::search::circuit::MINUS_INFINITY;
use crate::search::problem::ParameterBox;
use crate::search::tuning::boxes;
use crate::solve::simplex;

/// A point of the closed cube, with its estimated score.
#[derive(Clone)]
pub struct Sample {
    pub point: Vec<f64>,
    pub score: f64,
}

/// What is known of a box.
pub struct BoxBounds {
    /// A proven bound on the scores that are at least the floor.
    pub upper: f64,
    /// Whether lifting alone has put the box below the floor.
    pub is_closed_by_lifting: bool,
    /// Whether the bound tends to the score as the box shrinks. It does not where the coins can keep play going for
    /// ever.
    pub converges: bool,
    /// The best point that was tried, unless no estimate has converged.
    pub best: Option<Sample>,
}

impl BoxBounds {
    fn offer(&mut self, sample: Option<Sample>) {
        if sample.as_ref().is_some_and(|new| self.best.as_ref().is_none_or(|best| new.score > best.score)) {
            self.best = sample;
        }
    }
}

/// A mixture of cuts, less the floor. It is not negative at any point that scores at least the floor.
struct Excess {
    weight: Interval,
    /// Its greatest value on the box.
    most: f64,
    slopes: Vec<Interval>,
}

impl Excess {
    fn of<'c>(mixture: impl Iterator<Item = (f64, &'c [f64])>, parameters: usize, floor: f64) -> Self {
        let (mut weight, mut constant, mut slopes) = (Interval::ZERO, Interval::ZERO, vec![Interval::ZERO; parameters]);
        for (own, cut) in mixture.filter(|entry| entry.0 > 0.0).map(|(own, cut)| (Interval::point(own), cut)) {
            weight = weight.plus(&own);
            constant = constant.plus(&own.times(&Interval::point(cut[0]).minus(&Interval::point(floor))));
            slopes.iter_mut().zip(&cut[1..]).for_each(|(sum, &b)| *sum = sum.plus(&own.times(&Interval::point(b))));
        }
        let most = slopes.iter().fold(constant, |sum, slope| sum.plus(&Interval::point(slope.upper.max(-slope.lower))));
        Excess { weight, most: most.upper, slopes }
    }

    fn upper_score(&self, floor: f64) -> f64 {
        Interval::point(self.most).over(&self.weight).plus(&Interval::point(floor)).upper
    }

    /// Cuts off the ends of `ranges` at which it is negative. Where the score is monotone, that leaves little more than
    /// a face of the box.
    fn contract(&self, axes: &[CentredRange], ranges: &mut [[f64; 2]]) {
        for ((slope, axis), [low, high]) in self.slopes.iter().zip(axes).zip(ranges) {
            let steepness = slope.lower.max(-slope.upper);
            if 2.0 * steepness > self.most {
                let reach = Interval::ONE.minus(&Interval::point(self.most).over(&Interval::point(steepness)));
                let (centre, offset) = (Interval::point(axis.centre), reach.times(&Interval::point(axis.radius)));
                if slope.lower > 0.0 {
                    *low = low.max(centre.plus(&offset).lower).min(*high);
                } else {
                    *high = high.min(centre.minus(&offset).upper).max(*low);
                }
            }
        }
    }
}

/// The coordinates at which the least of `cuts` is highest, and the weight of each cut in the dual solution. A
/// coordinate on which no cut depends stays as in `focus`.
fn highest_point(cuts: &[Vec<f64>], focus: &[f64], budget: &Budget) -> Result<Option<[Vec<f64>; 2]>, Stop> {
    let active = Vec::from_iter((1..=focus.len()).filter(|&index| cuts.iter().any(|cut| cut[index] != 0.0)));
    // The variables are the coordinates plus 1, and last the height above the least cut at their origin.
    let at_origin = Vec::from_iter(cuts.iter().map(|cut| cut[0] - cut[1..].iter().sum::<f64>()));
    let base = at_origin.iter().copied().fold(f64::INFINITY, f64::min);
    let scale = cuts.iter().flat_map(|cut| &cut[1..]).fold(f64::MIN_POSITIVE, |most, slope| slope.abs().max(most));
    let entry = |row: usize, column: usize| match (cuts.get(row), active.get(column)) {
        (Some(cut), Some(&index)) => -cut[index] / scale,
        (Some(_), None) => 1.0,
        (None, _) => f64::from(row - cuts.len() == column),
    };
    let limit = |row: usize| at_origin.get(row).map_or(2.0, |height| ((height - base) / scale).min(1e12));
    let (rows, profit) = (cuts.len() + active.len(), |column| f64::from(column == active.len()));
    budget.spend(rows * rows * (active.len() + 1));
    let solution = simplex::maximise(rows, active.len() + 1, entry, limit, profit, 1e-13, budget)?;
    Ok(solution.map(|[primal, dual]| {
        let mut point = focus.to_vec();
        active.iter().zip(primal).for_each(|(&index, shifted)| point[index - 1] = (shifted - 1.0).clamp(-1.0, 1.0));
        [point, dual[..cuts.len()].to_vec()]
    }))
}

/// The parameter at a `coordinate` of `axis`. The ends of its `range` are met exactly.
fn parameter_at(coordinate: f64, axis: CentredRange, [low, high]: [f64; 2]) -> f64 {
    match coordinate {
        ..=-0.999_999_999 => low,
        0.999_999_999.. => high,
        _ => (axis.centre + axis.radius * coordinate).clamp(low, high),
    }
}

impl CircuitSolver<'_> {
    /// The sample at `point`, and the estimates of all nodes. No sample can score more than `upper`, so one that does
    /// has diverged.
    fn sample(&self, point: Vec<f64>, upper: f64) -> Result<(Option<Sample>, AffineForms), Stop> {
        let estimates = self.estimate(&point)?;
        let score = estimates.constant(self.circuit.root);
        let has_converged = score > MINUS_INFINITY * 1e-9 && score <= upper + 1e3 * self.margin * self.unit;
        Ok((has_converged.then_some(Sample { point, score }), estimates))
    }

    /// Bounds `region`, as far as needed to tell whether it lies below `floor`. If not, it is shrunk to a part that has
    /// all points at or above the floor, and is told where to split. It takes at most `rounds` cuts.
    pub fn bound_box(&self, region: &mut ParameterBox, floor: f64, rounds: usize) -> Result<BoxBounds, Stop> {
        let (circuit, (lifted, converges)) = (self.circuit, self.lift(&region.ranges)?);
        let lifted_root = lifted.constant(circuit.root);
        let mut bounds =
            BoxBounds { upper: lifted_root, is_closed_by_lifting: lifted_root < floor, converges, best: None };
        if bounds.is_closed_by_lifting {
            return Ok(bounds);
        }
        let axes = Vec::from_iter(region.ranges.iter().map(|&range| CentredRange::around(range)));
        let mut focus = Vec::from_iter(axes.iter().zip(&region.focus).map(|(axis, &own)| axis.coordinate(own)));
        let constants = std::iter::repeat_n(0.0, circuit.nodes.count());
        let mut forms = AffineForms::constants(axes.len(), constants);
        let (mut cuts, mut mixture, mut blame) = (Vec::new(), None, Vec::new());
        region.split = Some(region.widest());
        for round in 0..=rounds {
            let each = focus.iter().zip(&axes).zip(&region.ranges);
            region.focus = each.map(|((&own, &axis), &range)| parameter_at(own, axis, range)).collect();
            let (mut sample, mut estimates) = self.sample(region.focus.clone(), lifted_root)?;
            if sample.is_none() || !converges && round == 0 {
                // On a face play may never end, and the score may be far from that of the points nearby.
                bounds.offer(sample);
                (sample, estimates) = self.sample(axes.iter().map(|axis| axis.centre).collect(), lifted_root)?;
            }
            bounds.offer(sample);
            if rounds == 0 {
                break;
            }
            let cutting = Cutting { solver: *self, axes: &axes, focus: &focus, estimates: &estimates, lifted: &lifted };
            let is_complete = cutting.cut(&mut forms)?;
            let cut = forms.of(circuit.root);
            if !cut.iter().all(|entry| entry.is_finite()) {
                break;
            }
            // Further cuts can lower the bound no further than to the height of this one at the focus.
            let is_stuck = round > 0 && value_at(cut, &focus) - floor > boxes::STUCK_SHARE * (bounds.upper - floor);
            cuts.push(cut.to_vec());
            let next = highest_point(&cuts, &focus, self.budget)?;
            if let Some([_, weights]) = &next {
                let excess =
                    Excess::of(weights.iter().copied().zip(cuts.iter().map(|cut| &cut[..])), axes.len(), floor);
                bounds.upper = bounds.upper.min(excess.upper_score(floor));
                mixture = Some(excess);
            }
            match next {
                _ if bounds.upper < floor => return Ok(bounds),
                Some([next, _]) if !is_stuck && is_complete && round < rounds && next != focus => focus = next,
                _ => {
                    blame = cutting.blame(if bounds.upper < lifted_root { &forms } else { &lifted });
                    break;
                }
            }
        }
        let single = cuts.iter().map(|cut| Excess::of([(1.0, &cut[..])].into_iter(), axes.len(), floor));
        single.chain(mixture).filter(|own| own.most >= 0.0).for_each(|own| own.contract(&axes, &mut region.ranges));
        // Where no range is to blame, the widest is split.
        let weight = |index: usize| blame[index] + 1e-13 * self.unit * axes[index].radius;
        if let Some(worst) = (0..blame.len())
            .rev()
            .filter(|&index| axes[index].radius > boxes::ONE_OBJECTIVE.min_width)
            .max_by(|&a, &b| weight(a).total_cmp(&weight(b)))
            && blame.iter().all(|own| own.is_finite())
        {
            region.split = (region.width(worst) >= axes[worst].radius).then_some(worst);
        }
        Ok(bounds)
    }
}
