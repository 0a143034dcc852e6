//! A *cut* is an affine function of the parameters that bounds the score from above on a whole box.
//!
//! One sweep gives a cut that is tight near a chosen point, the *focus*. It fixes the replies that are best there, and
//! bounds each product of two parameters by the plane of McCormick's envelope that is lowest there (Mitsos, Chachuat,
//! Barton 2009). Its error falls with the square of the box's width, and vanishes at the corners.

use super::sweep::{AffineForms, CircuitSolver, Pass, value_at};
use crate::budget::Stop;
use crate::number::{Interval, Scalar};
use crate::search::circuit::{Circuit, Gate, HUGE, Wire};

/// A cut takes no score to be below this many units, since steeper slopes would drown the others in rounding errors.
const DEPTH: f64 = 1e6;
/// In choosing where to split, what a product could add anywhere weighs this much against what it adds at the focus.
const POTENTIAL_WEIGHT: f64 = 0.1;

/// A parameter is `centre + radius * t`, for a coordinate t between −1 and 1.
#[derive(Clone, Copy)]
pub struct CentredRange {
    pub centre: f64,
    pub radius: f64,
}

impl CentredRange {
    pub fn around([low, high]: [f64; 2]) -> Self {
        let centre = (low + high) / 2.0;
        let offsets = Interval::new(low, high).minus(&Interval::point(centre));
        CentredRange { centre, radius: offsets.upper.max(-offsets.lower) }
    }

    pub fn coordinate(self, parameter: f64) -> f64 {
        if self.radius > 0.0 { ((parameter - self.centre) / self.radius).clamp(-1.0, 1.0) } else { 0.0 }
    }
}

/// The sweep that makes one cut.
pub struct Cutting<'a> {
    pub solver: CircuitSolver<'a>,
    pub axes: &'a [CentredRange],
    /// The coordinates of the focus.
    pub focus: &'a [f64],
    /// The scores at the focus, and constant bounds on the whole box.
    pub estimates: &'a AffineForms,
    pub lifted: &'a AffineForms,
}

/// A plane above `factor * s * t` for all s and t between −1 and 1, as its constant and its two slopes. It is the
/// lowest at the given `s` and `t`.
#[inline]
fn envelope(factor: f64, s: f64, t: f64) -> [f64; 3] {
    // The product (1 ∓ s)(1 ± t) is never negative, whichever sign is taken and with t negated or not.
    let (size, sign) = (factor.abs(), factor.signum());
    let tilt = if s == sign * t { 0.0 } else { size.copysign(sign * t - s) };
    [size, tilt, -sign * tilt]
}

/// As [`envelope`], for `factor * s * s`: the chord or the tangent.
#[inline]
fn square_envelope(factor: f64, s: f64) -> [f64; 3] {
    if factor >= 0.0 { [factor, 0.0, 0.0] } else { [-factor * s * s, 2.0 * factor * s, 0.0] }
}

impl Cutting<'_> {
    fn circuit(&self) -> &Circuit {
        self.solver.circuit
    }

    /// Replaces `forms` by those of the cut. Returns whether every cycle has one.
    pub fn cut(&self, forms: &mut AffineForms) -> Result<bool, Stop> {
        for &head in self.circuit().stages.iter().flat_map(|stage| &stage.heads) {
            forms.shift_to(head, self.focus, self.estimates.constant(head).clamp(-DEPTH * self.solver.unit, HUGE));
        }
        self.solver.sweep(self, forms, true)
    }

    /// Calls `visit` with each product in a flip of the parameter `own`: the other parameter, the factor and the plane.
    #[inline]
    fn products(&self, own: usize, first: &[f64], second: &[f64], mut visit: impl FnMut(usize, f64, [f64; 3])) {
        let (radius, s) = (self.axes[own].radius, self.focus[own]);
        for (other, ((first, second), &t)) in first[1..].iter().zip(&second[1..]).zip(self.focus).enumerate() {
            let factor = radius * (first - second);
            if factor != 0.0 {
                visit(other, factor, if other == own { square_envelope(factor, s) } else { envelope(factor, s, t) });
            }
        }
    }

    fn best_reply(inputs: &[Wire], score: impl Fn(usize) -> f64) -> Option<usize> {
        let scored = inputs.iter().map(|edge| (score(edge.to as usize), edge.to as usize));
        scored.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
    }

    /// For each parameter, how much of the distance between the bound in `forms` and the score is due to its range.
    /// That distance is the sum over the flips of their visits times their own errors.
    pub fn blame(&self, forms: &AffineForms) -> Vec<f64> {
        let Circuit { nodes, stages, root, parameters, .. } = self.circuit();
        let (mut blame, mut visits) = (vec![0.0; *parameters], vec![0.0; nodes.count()]);
        visits[*root] = 1.0;
        let rounds =
            stages.iter().rev().flat_map(|own| std::iter::repeat_n(own, if own.heads.is_empty() { 1 } else { 8 }));
        for node in rounds.flat_map(|stage| stage.nodes.clone().rev()) {
            let mass = std::mem::take(&mut visits[node]);
            match nodes.get(node) {
                _ if mass == 0.0 => {}
                (Gate::Sum(_), inputs) => inputs.iter().for_each(|edge| visits[edge.to as usize] += mass * edge.weight),
                (Gate::Reply, inputs) => {
                    let reply = Self::best_reply(inputs, |input| self.estimates.constant(input));
                    reply.into_iter().for_each(|reply| visits[reply] += mass);
                }
                (Gate::Flip(own), inputs) => {
                    let (CentredRange { centre, radius }, s) = (self.axes[own], self.focus[own]);
                    let ([first, second], share) = ([0, 1].map(|side| inputs[side].to as usize), centre + radius * s);
                    // A side that the focus shuts out still counts a little, since the box does not shut it out.
                    let flowing = share + POTENTIAL_WEIGHT * (centre - share);
                    visits[first] += mass * flowing;
                    visits[second] += mass * (1.0 - flowing);
                    let (first, second) = (forms.of(first), forms.of(second));
                    if forms.constant(node) == self.known(node) || first.len() == 1 {
                        blame[own] +=
                            mass * radius * (value_at(first, self.focus) - value_at(second, self.focus)).abs();
                        continue;
                    }
                    self.products(own, first, second, |other, factor, [constant, along, across]| {
                        let t = self.focus[other];
                        let error =
                            constant + along * s + across * t - factor * s * t + POTENTIAL_WEIGHT * factor.abs();
                        [own, other].into_iter().for_each(|index| blame[index] += mass * error);
                    });
                }
            }
        }
        blame
    }
}

impl Pass for Cutting<'_> {
    #[inline]
    fn form(&self, node: usize, is_cyclic: bool, forms: &AffineForms, out: &mut [f64]) -> f64 {
        let known = self.known(node);
        // Nothing is gained where lifting finds the best score of all, or next to the worst.
        if known <= -DEPTH * self.solver.unit || is_cyclic && known >= self.circuit().ceiling {
            return f64::INFINITY;
        }
        match self.circuit().nodes.get(node) {
            (Gate::Sum(constant), inputs) => forms.sum(constant.max(-DEPTH * self.solver.unit), inputs, out),
            (Gate::Reply, inputs) => {
                // On a cycle the reply must stay the same from sweep to sweep.
                let score =
                    |to| if is_cyclic { self.estimates.constant(to) } else { value_at(forms.of(to), self.focus) };
                let Some(reply) = Self::best_reply(inputs, score) else { return f64::INFINITY };
                out.copy_from_slice(forms.of(reply));
                if is_cyclic { forms.norm(reply) } else { 0.0 }
            }
            (Gate::Flip(own), inputs) => {
                let (CentredRange { centre, radius }, [a, b]) =
                    (self.axes[own], [0, 1].map(|side| inputs[side].to as usize));
                let (first, second) = (forms.of(a), forms.of(b));
                let mixed = first.iter().zip(second).map(|(first, second)| centre * first + (1.0 - centre) * second);
                out.iter_mut().zip(mixed).for_each(|(entry, mixed)| *entry = mixed);
                let (mut added, mut slope) = (0.0, radius * (first[0] - second[0]));
                self.products(own, first, second, |other, _, [constant, along, across]| {
                    (added, slope) = (added + constant, slope + along);
                    out[1 + other] += across;
                });
                out[0] += added;
                out[1 + own] += slope;
                if !is_cyclic && value_at(out, self.focus) > known {
                    return f64::INFINITY;
                }
                (centre + 3.0 * radius) * forms.norm(a) + (1.0 - centre + 3.0 * radius) * forms.norm(b)
            }
        }
    }

    #[inline]
    fn known(&self, node: usize) -> f64 {
        self.lifted.constant(node).max(-DEPTH * self.solver.unit)
    }
}
