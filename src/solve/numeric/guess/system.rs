//! Sparse equations of the form `x = constant + Σ p·x[successor]`.

use sprs::CsMatI;

/// The equations of a Markov chain, one for each state, or of a game, one for each row.
pub struct LinearSystem {
    pub terms: CsMatI<f64, u32>,
    pub constants: Vec<f64>,
    /// The probability of leaving the system. With the `p` of its equation it sums to 1.
    pub exits: Vec<f64>,
}

/// Builds a [`LinearSystem`], equation by equation.
pub struct SystemBuilder {
    starts: Vec<u32>,
    successors: Vec<u32>,
    probabilities: Vec<f64>,
    constants: Vec<f64>,
    exits: Vec<f64>,
    /// The terms of the equation that is not closed yet, in any order.
    pub pending: Vec<(u32, f64)>,
}

impl SystemBuilder {
    pub fn with_capacity(equations: usize, terms: usize) -> Self {
        let mut starts = Vec::with_capacity(equations + 1);
        starts.push(0);
        SystemBuilder {
            starts,
            successors: Vec::with_capacity(terms),
            probabilities: Vec::with_capacity(terms),
            constants: Vec::with_capacity(equations),
            exits: Vec::with_capacity(equations),
            pending: Vec::new(),
        }
    }

    pub fn count(&self) -> u32 {
        self.exits.len() as u32
    }

    /// Ends the current equation. A loop on the state `own` is divided out, unless nothing else is left. That sums the
    /// probabilities of leaving, since one minus that of staying would cancel.
    #[inline(always)]
    pub fn close(&mut self, mut constant: f64, mut exit: f64, own: Option<u32>) {
        if !self.pending.is_sorted_by_key(|term| term.0) {
            self.pending.sort_unstable_by_key(|term| term.0);
        }
        let (start, mut has_loop) = (self.successors.len(), false);
        for &(to, p) in &self.pending {
            if Some(to) == own {
                has_loop = true;
            } else if self.successors[start..].last() == Some(&to) {
                self.probabilities[self.successors.len() - 1] += p;
            } else {
                self.successors.push(to);
                self.probabilities.push(p);
            }
        }
        if has_loop
            && let leaving = self.probabilities[start..].iter().sum::<f64>() + exit
            && leaving > 0.0
        {
            self.probabilities[start..].iter_mut().chain([&mut constant, &mut exit]).for_each(|own| *own /= leaving);
        }
        self.pending.clear();
        self.starts.push(self.successors.len() as u32);
        self.constants.push(constant);
        self.exits.push(exit);
    }

    pub fn finish(self, states: usize) -> LinearSystem {
        let terms = CsMatI::new((self.exits.len(), states), self.starts, self.successors, self.probabilities);
        LinearSystem { terms, constants: self.constants, exits: self.exits }
    }
}

impl LinearSystem {
    #[inline(always)]
    fn entries(&self, equation: u32) -> std::ops::Range<usize> {
        let starts = self.terms.indptr().into_raw_storage();
        starts[equation as usize] as usize..starts[equation as usize + 1] as usize
    }

    #[inline(always)]
    pub fn successors(&self, equation: u32) -> &[u32] {
        &self.terms.indices()[self.entries(equation)]
    }

    #[inline(always)]
    pub fn terms_of(&self, equation: u32) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.successors(equation).iter().copied().zip(self.terms.data()[self.entries(equation)].iter().copied())
    }

    /// `Σ p·values[successor]`, added to `sum`.
    #[inline(always)]
    pub fn sum(&self, equation: u32, mut sum: f64, values: &[f64]) -> f64 {
        let (successors, probabilities) = (self.terms.indices(), self.terms.data());
        for entry in self.entries(equation) {
            sum += probabilities[entry] * values[successors[entry] as usize];
        }
        sum
    }

    #[inline(always)]
    pub fn right_side(&self, equation: u32, values: &[f64]) -> f64 {
        self.sum(equation, self.constants[equation as usize], values)
    }

    /// The work of going through it once, in rough nanoseconds.
    pub fn work(&self) -> usize {
        2 * self.terms.nnz() + 4 * self.exits.len()
    }
}
