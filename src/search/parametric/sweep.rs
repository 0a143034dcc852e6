//! Sweeps over a circuit, which give each node an affine function of the parameters, or just a constant.
//!
//! An upper bound on a cycle is guessed, and proved by one sweep that lowers every head *strictly*. Then each recurrent
//! class of the Markov chain loses score on average, so it is either impossible or scores −∞. Hence the bound holds
//! whichever fixpoint the goal means.

use crate::budget::{Budget, Stop};
use crate::search::circuit::{Circuit, Gate, HUGE, MINUS_INFINITY, Stage, Wire};
use crate::search::tuning::boxes;
use crate::solve::Anderson;

/// More than all underflows in one node can lose.
const UNDERFLOW: f64 = 1e-200;
/// A guess is given up if so many sweeps have not proved it.
const PROVING_SWEEPS: usize = 4;

/// For each node a constant, and then its slopes in coordinates that range from −1 to 1.
pub struct AffineForms {
    width: usize,
    entries: Vec<f64>,
    /// The absolute sum of each node's entries, which bounds its function.
    norms: Vec<f64>,
}

/// How one kind of sweep computes a node.
pub trait Pass {
    /// Writes the form of `node`, from the forms of its inputs. Returns a bound on the absolute sum of the terms, or
    /// infinity if the node is to get its known bound instead.
    fn form(&self, node: usize, is_cyclic: bool, forms: &AffineForms, out: &mut [f64]) -> f64;

    /// A constant that is known to bound `node`.
    fn known(&self, node: usize) -> f64;
}

/// The sweeps of one circuit.
#[derive(Clone, Copy)]
pub struct CircuitSolver<'a> {
    pub circuit: &'a Circuit,
    /// The size of the scores that matter.
    pub unit: f64,
    /// The relative margin that a bound gets at each head.
    pub margin: f64,
    pub budget: &'a Budget,
}

/// Parameter lifting on a circuit: each flip takes the better end of its range.
struct Lifting<'a> {
    circuit: &'a Circuit,
    ranges: &'a [[f64; 2]],
}

fn norm(form: &[f64]) -> f64 {
    form.iter().map(|entry| entry.abs()).sum()
}

#[inline]
pub fn value_at(form: &[f64], coordinates: &[f64]) -> f64 {
    form[0] + form[1..].iter().zip(coordinates).map(|(slope, own)| slope * own).sum::<f64>()
}

fn distance(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).sum()
}

fn set_constant(form: &mut [f64], constant: f64) {
    form.fill(0.0);
    form[0] = constant;
}

impl AffineForms {
    pub fn constants(slopes: usize, constants: impl Iterator<Item = f64>) -> Self {
        let (width, mut entries, mut norms) = (slopes + 1, Vec::new(), Vec::new());
        for constant in constants {
            entries.push(constant);
            entries.resize(entries.len() + slopes, 0.0);
            norms.push(constant.abs());
        }
        AffineForms { width, entries, norms }
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[f64] {
        &self.entries[node * self.width..][..self.width]
    }

    #[inline]
    pub fn constant(&self, node: usize) -> f64 {
        self.entries[node * self.width]
    }

    #[inline]
    pub fn norm(&self, node: usize) -> f64 {
        self.norms[node]
    }

    #[inline]
    fn set(&mut self, node: usize, form: &[f64]) {
        self.entries[node * self.width..][..self.width].iter_mut().zip(form).for_each(|(own, new)| *own = *new);
        self.norms[node] = norm(form);
    }

    /// Moves the function of `node` up or down, so that it has the `value` at some `coordinates`.
    pub fn shift_to(&mut self, node: usize, coordinates: &[f64], value: f64) {
        self.entries[node * self.width] += value - value_at(self.of(node), coordinates);
    }

    /// Writes `constant` plus the weighted sum of `inputs`, and returns a bound on the absolute sum of the terms.
    #[inline]
    pub fn sum(&self, constant: f64, inputs: &[Wire], out: &mut [f64]) -> f64 {
        set_constant(out, constant);
        inputs.iter().fold(constant.abs(), |size, &Wire { to, weight }| {
            out.iter_mut().zip(self.of(to as usize)).for_each(|(sum, entry)| *sum += weight * entry);
            size + weight * self.norms[to as usize]
        })
    }
}

impl Pass for Lifting<'_> {
    #[inline]
    fn form(&self, node: usize, _: bool, forms: &AffineForms, out: &mut [f64]) -> f64 {
        let value = |edge: &Wire| forms.entries[edge.to as usize];
        let size;
        (out[0], size) = match self.circuit.nodes.get(node) {
            (Gate::Sum(constant), inputs) => inputs.iter().fold((constant, constant.abs()), |(sum, size), edge| {
                (sum + edge.weight * value(edge), size + edge.weight * value(edge).abs())
            }),
            (Gate::Flip(parameter), inputs) => {
                let (first, second) = (value(&inputs[0]), value(&inputs[1]));
                let share = self.ranges[parameter][usize::from(first > second)];
                (share * first + (1.0 - share) * second, share * first.abs() + (1.0 - share) * second.abs())
            }
            (Gate::Reply, inputs) => (inputs.iter().map(value).fold(f64::INFINITY, f64::min), 0.0),
        };
        size
    }

    fn known(&self, _: usize) -> f64 {
        self.circuit.ceiling
    }
}

impl CircuitSolver<'_> {
    /// An upper bound on each node for all parameters within `ranges`, and whether it tends to the score as they
    /// shrink.
    pub fn lift(&self, ranges: &[[f64; 2]]) -> Result<(AffineForms, bool), Stop> {
        let Circuit { stages, start, ceiling, may_stay_at_ceiling, .. } = self.circuit;
        // From the scores at an inner point, iteration only rises. From the ceiling it would first go round every loop.
        let is_start_high = start >= ceiling && !may_stay_at_ceiling;
        let mut forms = match is_start_high && stages.iter().any(|stage| !stage.heads.is_empty()) {
            true => self.estimate(&Vec::from_iter(ranges.iter().map(|[low, high]| (low + high) / 2.0)))?,
            false => self.starting_forms(),
        };
        let is_proved = self.sweep(&Lifting { circuit: self.circuit, ranges }, &mut forms, true)?;
        let converges = is_proved && (*may_stay_at_ceiling || !self.circuit.has_end_component(ranges, self.budget)?);
        Ok((forms, converges))
    }

    /// The score of each node at `point`, without proof. It is very low in a cycle that does not converge.
    pub fn estimate(&self, point: &[f64]) -> Result<AffineForms, Stop> {
        let (ranges, mut forms) = (Vec::from_iter(point.iter().map(|&own| [own; 2])), self.starting_forms());
        self.sweep(&Lifting { circuit: self.circuit, ranges: &ranges }, &mut forms, false)?;
        Ok(forms)
    }

    fn starting_forms(&self) -> AffineForms {
        AffineForms::constants(0, std::iter::repeat_n(self.circuit.start, self.circuit.nodes.count()))
    }

    /// Computes all `forms`, which hold a guess for the cycles. If it `proves`, they are upper bounds. Returns whether
    /// every cycle has converged.
    pub fn sweep(&self, pass: &impl Pass, forms: &mut AffineForms, proves: bool) -> Result<bool, Stop> {
        let (mut is_complete, mut anderson, mut out) = (true, Anderson::default(), vec![0.0; forms.width]);
        for (index, stage) in self.circuit.stages.iter().enumerate() {
            self.budget.tick(index)?;
            let mut sweep = |forms: &mut AffineForms| self.sweep_stage(pass, stage, forms, proves, &mut out);
            if stage.heads.is_empty() {
                sweep(forms);
                continue;
            }
            let has_converged = self.iterate(stage, forms, &mut anderson, &mut sweep)?;
            let holds = if proves { (0..PROVING_SWEEPS).any(|_| sweep(forms)) } else { has_converged };
            is_complete &= has_converged && holds;
            for node in stage.nodes.clone().filter(|_| !holds) {
                set_constant(&mut out, if proves { pass.known(node) } else { MINUS_INFINITY });
                forms.set(node, &out);
            }
        }
        self.budget.check().map(|()| is_complete)
    }

    /// Computes the nodes of `stage` once, each by way of `out`. If it `proves`, it returns whether the forms that the
    /// heads had before are upper bounds, and with them all the new forms.
    fn sweep_stage(
        &self,
        pass: &impl Pass,
        stage: &Stage,
        forms: &mut AffineForms,
        proves: bool,
        out: &mut [f64],
    ) -> bool {
        let (mut heads, mut is_inductive) = (&stage.heads[..], true);
        for node in stage.nodes.clone() {
            let size = pass.form(node, !stage.heads.is_empty(), forms, out);
            let is_proved_head = heads.first() == Some(&node) && proves;
            // A NaN, which comes of an infinite input, fails these comparisons.
            if size <= HUGE && out[0] <= HUGE {
                out[0] += self.circuit.rounding * size + UNDERFLOW;
                if is_proved_head {
                    out[0] += self.margin * (norm(out) + self.unit);
                }
                if let [constant] = out {
                    *constant = constant.min(pass.known(node));
                }
            } else {
                set_constant(out, pass.known(node));
            }
            if is_proved_head {
                is_inductive &= self.confirms(out, forms.of(node), pass.known(node));
                heads = &heads[1..];
            }
            forms.set(node, out);
        }
        self.budget.spend(stage.nodes.len() * (12 + 4 * out.len()));
        is_inductive
    }

    /// Seeks a fixpoint of `sweep` at the heads of `stage`, and returns whether it has found one. Acceleration can go
    /// astray where a reply or the end of a range changes, so it starts afresh from its best guess while that helps.
    fn iterate(
        &self,
        Stage { nodes, heads }: &Stage,
        forms: &mut AffineForms,
        anderson: &mut Anderson,
        mut sweep: impl FnMut(&mut AffineForms) -> bool,
    ) -> Result<bool, Stop> {
        let (width, patience) = (forms.width, boxes::PATIENCE[usize::from(forms.width > 1)]);
        let mut best: Vec<f64> = heads.iter().flat_map(|&head| forms.of(head)).copied().collect();
        // Sweeps from a guess, replaces that by the result, and returns the greatest relative change.
        let mut improve = |guess: &mut [f64]| {
            heads.iter().zip(guess.chunks(width)).for_each(|(&head, form)| forms.set(head, form));
            sweep(forms);
            let mut most = 0.0;
            for (&head, own) in heads.iter().zip(guess.chunks_mut(width)) {
                let change = distance(own, forms.of(head)) / (forms.norm(head) + self.unit);
                most = if change <= most { most } else { change.min(f64::INFINITY) };
                own.copy_from_slice(forms.of(head));
            }
            most
        };
        let mut least = f64::INFINITY;
        for attempt in 0..boxes::ATTEMPTS {
            let (before, mut halved, mut stalled, mut last) = (least, f64::INFINITY, 0, f64::INFINITY);
            let mut guess = best.clone();
            for _ in 0..attempt * patience {
                self.budget.check()?;
                improve(&mut guess);
            }
            let outcome = anderson.iterate(&mut guess, (self.margin / 4.0, self.unit), |guess| {
                // A guess that stays as it is ends the iteration.
                if stalled <= patience && (nodes.len() < 256 || self.budget.check().is_ok()) {
                    last = improve(guess);
                    (halved, stalled) = if last < halved / 2.0 { (last, 0) } else { (halved, stalled + 1) };
                    if last < least {
                        least = last;
                        best.copy_from_slice(guess);
                    }
                }
            });
            self.budget.check()?;
            if outcome.has_converged && stalled <= patience && last <= self.margin {
                return Ok(true);
            } else if least > before / 2.0 || width > 1 && stalled > patience {
                break;
            }
        }
        improve(&mut best);
        Ok(false)
    }

    /// Whether the `old` form of a head is the `known` bound, or lies strictly above the `new` one without its margin.
    fn confirms(&self, new: &[f64], old: &[f64], known: f64) -> bool {
        if old[0] >= known && norm(&old[1..]) == 0.0 {
            return true;
        }
        // A form that was set to the known bound has no margin.
        let margin = if new[0] == known { 0.0 } else { self.margin / 2.0 * (norm(new) + self.unit) };
        let rise = new[0] - old[0] + distance(&new[1..], &old[1..]);
        rise + self.circuit.rounding * (norm(new) + norm(old)) < margin
    }
}
