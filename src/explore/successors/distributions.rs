//! The probabilities of one command's branches in one state: a distribution, or the polytope that its intervals allow.

use std::sync::Arc;

use dashu_base::Abs;
use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Span};
use crate::game::{BranchBounds, Corner, PickedNumbers, UncertaintySet};
use crate::number::{Rational, to_float};
use crate::program::{Command, Expr, ExprValue, Model, TOLERANCE, UncertainConstant};

/// The most uncertain constants in one command, and the most branches of one that has both a constant and `[lo,hi]`.
const MAX_CONSTANTS: usize = 10;
const MAX_BRANCHES_WITH_BOTH: usize = 8;

type Intervals = Vec<[Rational; 2]>;

pub struct CommandDistribution {
    /// One for each branch. Under intervals, this is 0 only for a branch that is never taken.
    pub probabilities: Vec<Rational>,
    /// Its outcomes are the branches whose probability is not 0.
    pub polytope: Option<UncertaintySet>,
}

/// Evaluates the probabilities of a command.
pub struct BranchEvaluator<'a> {
    pub model: &'a Model,
    pub id: usize,
    pub values: &'a [i32],
    /// The first sum that was rescaled to 1, if that deserves a warning.
    pub rescaled: Option<f64>,
    /// The place of the first probability that was rounded.
    pub rounded: &'a mut Option<Span>,
}

impl<'a> BranchEvaluator<'a> {
    fn command(&self) -> &'a Command {
        &self.model.commands[self.id]
    }

    /// The command as a rule would name it.
    fn name(&self) -> String {
        let module = self.command().module;
        let number = self.model.commands[..=self.id].iter().filter(|own| own.module == module).count();
        format!("{}#{number}", self.model.modules[module].name)
    }

    pub fn distribution(&mut self) -> Result<CommandDistribution, Diagnostic> {
        let (command, mut constants) = (self.command(), Vec::new());
        command.probabilities().for_each(|own| own.collect_uncertain(&mut constants));
        if !constants.is_empty() {
            return self.over_constants(&constants);
        }
        let intervals = self.intervals(&|_| unreachable!("it has no uncertain constant"))?;
        if intervals.iter().all(|[lower, upper]| lower == upper) {
            let probabilities = intervals.into_iter().map(|[only, _]| only).collect();
            return Ok(CommandDistribution { probabilities, polytope: None });
        }
        let (bounds, branches) = self.bounds(&intervals);
        let probabilities = spread(bounds.centre(), &branches, intervals.len());
        Ok(CommandDistribution { probabilities, polytope: Some(UncertaintySet::within(bounds)) })
    }

    /// The hull of the corners at all ends of the `constants`.
    fn over_constants(&mut self, constants: &[Arc<UncertainConstant>]) -> Result<CommandDistribution, Diagnostic> {
        let (command, mut corners) = (self.command(), IndexMap::<Vec<Rational>, PickedNumbers>::new());
        for point in self.extreme_points(constants)? {
            let words = constants.iter().zip(&point).map(|(own, value)| format!("{}={}", own.name, to_float(value)));
            let words = Vec::from_iter(words).join(", ");
            let value =
                |own: &UncertainConstant| point[constants.iter().take_while(|other| ***other != *own).count()].clone();
            let intervals = self.intervals(&value).map_err(|error| error.note(format!("at {words}")))?;
            let (bounds, branches) = self.bounds(&intervals);
            for corner in bounds.all_corners().expect("few branches have intervals") {
                let mut label = bounds.describe(corner);
                label.numbers = if command.has_written_intervals() {
                    format!("{} at {words}", label.numbers)
                } else {
                    words.clone()
                };
                let weights = bounds.weights(corner).map(|own| own.exact.clone()).collect();
                corners.entry(spread(weights, &branches, intervals.len())).or_insert(label);
            }
        }
        let mean = |branch: usize| {
            corners.keys().fold(Rational::ZERO, |sum, own| sum + &own[branch]) / Rational::from(corners.len())
        };
        let probabilities = Vec::from_iter((0..command.branches.len()).map(mean));
        let taken = Vec::from_iter((0..probabilities.len()).filter(|&branch| !probabilities[branch].is_zero()));
        let corner = |(all, label): (&Vec<Rational>, &PickedNumbers)| {
            Corner::new(taken.iter().map(|&own| all[own].clone()), Some(label.clone()))
        };
        let polytope =
            (corners.len() > 1).then(|| UncertaintySet::hull(corners.iter().map(corner).collect(), taken.len()));
        Ok(CommandDistribution { probabilities, polytope })
    }

    /// The values of the `constants` at which the command can have a corner. Those are the ends of their intervals. Beside
    /// `[lo,hi]`, they are also the values at which an end of each branch's interval makes a distribution.
    fn extreme_points(&mut self, constants: &[Arc<UncertainConstant>]) -> Result<Vec<Vec<Rational>>, Diagnostic> {
        let (command, count) = (self.command(), self.command().branches.len());
        if constants.len() > MAX_CONSTANTS {
            let error =
                Diagnostic::error(format!("a command may have at most {MAX_CONSTANTS} constants with intervals"));
            return Err(error.at(command.span).help("write each probability as an interval, `[lo,hi]`"));
        }
        let at_ends = |bits: usize| {
            constants.iter().enumerate().map(|(index, own)| own.ends[bits >> index & 1].clone()).collect()
        };
        let mut points: Vec<Vec<Rational>> = (0..1 << constants.len()).map(at_ends).collect();
        if !command.has_written_intervals() {
            return Ok(points);
        } else if constants.len() > 1 || count > MAX_BRANCHES_WITH_BOTH {
            let limit = format!("one constant with an interval, and {MAX_BRANCHES_WITH_BOTH} branches");
            let error =
                Diagnostic::error(format!("a command with `[lo,hi]` and such constants may have at most {limit}"));
            return Err(error.at(command.span).help("write each probability as an interval of numbers"));
        }
        let [low, high] = &constants[0].ends;
        let (at_low, at_high) = (self.written_intervals(&|_| low.clone())?, self.written_intervals(&|_| high.clone())?);
        for bits in 0..1usize << count {
            let sum = |all: &Intervals| {
                all.iter().enumerate().fold(Rational::ZERO, |sum, (index, own)| sum + &own[bits >> index & 1])
            };
            let (from, to) = (sum(&at_low) - Rational::ONE, sum(&at_high) - Rational::ONE);
            points.extend((&from * &to < Rational::ZERO).then(|| vec![low + (high - low) * &from / (&from - &to)]));
        }
        Ok(points)
    }

    /// The bounds on the branches that can be taken, and the numbers of those.
    fn bounds(&self, intervals: &Intervals) -> (BranchBounds, Vec<usize>) {
        let taken = BranchBounds::tightened(intervals).into_iter().enumerate().filter(|(_, own)| !own[1].is_zero());
        let (branches, intervals): (Vec<usize>, Intervals) = taken.unzip();
        (BranchBounds::new(self.name(), &intervals), branches)
    }

    /// The interval of each branch where the uncertain constants have this `value`. They allow a distribution.
    fn intervals(&mut self, value: &impl Fn(&UncertainConstant) -> Rational) -> Result<Intervals, Diagnostic> {
        let (command, mut intervals) = (self.command(), self.written_intervals(value)?);
        let [least, most] = [0, 1].map(|end| intervals.iter().fold(Rational::ZERO, |sum, own| sum + &own[end]));
        if least <= Rational::ONE && Rational::ONE <= most {
            return Ok(intervals);
        } else if least != most {
            let (ends, sum) = if least > Rational::ONE { ("lower", least) } else { ("upper", most) };
            let error = Diagnostic::error("the intervals of this command allow no distribution").at(command.span);
            return Err(error.label(format!("their {ends} ends sum to {}", to_float(&sum))));
        }
        let miss = to_float(&(&least - Rational::ONE).abs());
        if miss > TOLERANCE {
            let error = format!("the probabilities of this command sum to {}, not to 1", to_float(&least));
            return Err(Diagnostic::error(error).at(command.span));
        }
        let is_rounding = miss < 1e-12 && command.probabilities().any(|own| own.approximate);
        self.rescaled = self.rescaled.or((!is_rounding).then(|| to_float(&least)));
        intervals.iter_mut().flatten().for_each(|end| *end /= &least);
        Ok(intervals)
    }

    fn written_intervals(&mut self, value: &impl Fn(&UncertainConstant) -> Rational) -> Result<Intervals, Diagnostic> {
        let mut intervals = Vec::new();
        for branch in &self.command().branches {
            let lower = self.probability(&branch.probability.substituted(value))?;
            let Some(written) = &branch.upper else {
                intervals.push([lower.clone(), lower]);
                continue;
            };
            let upper = self.probability(&written.substituted(value))?;
            if upper < lower {
                let error =
                    Diagnostic::error(format!("the interval [{},{}] is empty", to_float(&lower), to_float(&upper)));
                return Err(error.at(branch.probability.span.to(written.span)).help("write the lower end first"));
            }
            intervals.push([lower, upper]);
        }
        Ok(intervals)
    }

    fn probability(&mut self, expr: &Expr) -> Result<Rational, Diagnostic> {
        let value = expr.evaluate(self.values)?;
        if value.is_rounded() {
            self.rounded.get_or_insert(expr.span);
        }
        // A rounded number that should be 0 can come out just below it.
        let value =
            if value.is_rounded() && (-1e-12..0.0).contains(&value.float()) { ExprValue::Int(0) } else { value };
        let probability = value.rational().filter(|probability| *probability >= Rational::ZERO);
        probability.ok_or_else(|| Diagnostic::error(format!("{value} is no probability")).at(expr.span))
    }
}

/// A probability for each of `count` branches, where those with these `numbers` have these `weights`.
fn spread(weights: Vec<Rational>, numbers: &[usize], count: usize) -> Vec<Rational> {
    let mut all = vec![Rational::ZERO; count];
    numbers.iter().zip(weights).for_each(|(&branch, weight)| all[branch] = weight);
    all
}
