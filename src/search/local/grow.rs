//! The greedy step of local search: the best of all continuations of a guard by one or two literals. Random changes
//! seldom find one whose two parts pay only together.

use fastrand::Rng;

use super::examples::{Examples, Savings};
use crate::automata::Regex;
use crate::search::problem::BinaryOperator::{Product, Sum};
use crate::search::problem::Term;
use crate::search::tuning::annealing::GROWTH_ATOMS;
use crate::strategy::{Condition, Guard};

/// Finds the guard for one rule, at one place in a list.
pub struct GuardGrower<'a> {
    pub examples: &'a Examples,
    /// What the rule saves wherever its guard holds.
    pub savings: Savings,
    /// What each symbol must save to be worth adding.
    pub symbol_price: f64,
}

fn literal(atom: usize, positive: bool) -> Condition {
    if positive { Condition::Atom(atom) } else { Condition::Atom(atom).under_unary() }
}

impl GuardGrower<'_> {
    /// `stem` with one or two more literals, over the first `atoms` atoms.
    pub fn grown(&self, stem: &Guard, atoms: usize, rng: &mut Rng) -> Option<Guard> {
        let (atoms, matching) = (rng.choose_multiple(0..atoms, GROWTH_ATOMS), self.examples.matching(stem));
        Some(match stem {
            Guard::State(Condition::True) => Guard::State(self.best_conjunct(&matching, &atoms)?),
            Guard::State(stem) => Guard::State(stem.clone().joined(Product, self.best_conjunct(&matching, &atoms)?)),
            Guard::History(regex) => {
                let (is_fresh, delay) = (*stem == Guard::always(true), [0, 0, 0, 1, 2][rng.usize(..5)]);
                let mut parts = self.best_suffix(&matching, is_fresh, &atoms, delay)?;
                parts.extend(vec![Regex::Letter(Condition::True); delay]);
                Guard::History(parts.into_iter().fold(regex.clone(), |all, part| all.joined(Product, part)))
            }
        })
    }

    /// The best conjunct for a condition that holds in `stem`: a literal, or two joined by `&` or `|`. The saving of
    /// each follows by inclusion and exclusion from the sums over atoms and over their pairs.
    fn best_conjunct(&self, stem: &[u64], atoms: &[usize]) -> Option<Condition> {
        let holds = |atom: usize| stem.iter().zip(&self.examples.atoms[atom]).map(|(a, b)| a & b);
        let all = self.savings.sum(stem.iter().copied());
        let alone: Vec<f64> = atoms.iter().map(|&atom| self.savings.sum(holds(atom))).collect();
        let single = |index: usize, positive| if positive { alone[index] } else { all - alone[index] };
        let mut best = (f64::NEG_INFINITY, None);
        let mut offer = |saving: f64, size: usize, make: &dyn Fn() -> Condition| {
            if saving - self.symbol_price * size as f64 > best.0 {
                best = (saving - self.symbol_price * size as f64, Some(make()));
            }
        };
        for (i, &a) in atoms.iter().enumerate() {
            for p in [true, false] {
                offer(single(i, p), 1 + usize::from(!p), &|| literal(a, p));
            }
            for (j, &b) in atoms[..i].iter().enumerate() {
                let both = self.savings.sum(holds(a).zip(&self.examples.atoms[b]).map(|(a, b)| a & b));
                let pair = |operator, p, q| literal(b, q).joined(operator, literal(a, p));
                let neither = all - alone[i] - alone[j] + both;
                for (p, q, saving) in
                    [(true, true, both), (true, false, alone[i] - both), (false, true, alone[j] - both)]
                {
                    let size = 3 + usize::from(p != q);
                    offer(saving, size, &|| pair(Product, p, q));
                    offer(single(i, p) + single(j, q) - saving, size, &|| pair(Sum, p, q));
                }
                offer(neither, 4, &|| pair(Sum, true, true).under_unary());
                offer(all - both, 4, &|| pair(Product, true, true).under_unary());
            }
        }
        best.1
    }

    /// The best suffix for an expression that matches in `stem`: at most one letter, and then a letter or a starred
    /// one. The caller appends `delay` more steps. `is_fresh` says that the expression matches the empty history too.
    fn best_suffix(
        &self,
        stem: &[u64],
        is_fresh: bool,
        atoms: &[usize],
        delay: usize,
    ) -> Option<Vec<Regex<Condition>>> {
        let (examples, steps) = (self.examples, self.examples.steps);
        let literals = atoms.iter().flat_map(|&atom| [true, false].map(|positive| literal(atom, positive)));
        let tests = literals.chain([Condition::True]).map(|test| (examples.satisfying(&test), test));
        let tests: Vec<(Vec<u64>, Condition)> = tests.collect();
        // Writes to `after` where a match in `before` goes on by one letter `test`, or by any number if `repeated`.
        // `start` has the plays that match before their first step.
        let follow = |before: &[u64], start: u64, test: &[u64], repeated: bool, after: &mut Vec<u64>| {
            after.clear();
            for (before, test) in before.chunks(steps).zip(test.chunks(steps)) {
                let mut last = start;
                after.extend(before.iter().zip(test).map(|(&before, &test)| {
                    let now = last & test | if repeated { before } else { 0 };
                    last = if repeated { now } else { before };
                    now
                }));
            }
        };
        let (mut best, mut middle, mut end) = ((f64::NEG_INFINITY, None), stem.to_vec(), Vec::new());
        for first in [None].into_iter().chain(tests.iter().map(Some)) {
            let mut start = if is_fresh { !0 } else { 0 };
            if let Some((test, _)) = first {
                follow(stem, std::mem::take(&mut start), test, false, &mut middle);
            }
            for ((test, second), repeated) in tests.iter().flat_map(|test| [(test, false), (test, true)]) {
                follow(&middle, start, test, repeated, &mut end);
                let delayed = (0..end.len()).map(|word| if word % steps < delay { 0 } else { end[word - delay] });
                let size = first.map_or(0, |(_, test)| test.size() + 1) + second.size() + usize::from(repeated);
                let saving = self.savings.sum(delayed) - self.symbol_price * size as f64;
                if saving > best.0 {
                    let letter = |test: &Condition| Regex::Letter(test.clone());
                    let last = if repeated { letter(second).under_unary() } else { letter(second) };
                    best = (saving, Some(first.map(|(_, test)| letter(test)).into_iter().chain([last]).collect()));
                }
            }
        }
        best.1
    }
}
