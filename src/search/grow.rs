//! The best of all short continuations of a guard. Random changes seldom find one whose two parts pay only together.

use fastrand::Rng;

use super::edit::Term;
use super::examples::{Examples, Gains};
use crate::automata::Regex;
use crate::strategy::{Condition, Guard};

/// With more atoms than this, a sample of them is tried.
const ATOMS: usize = 20;

pub struct Grower<'a> {
    pub examples: &'a Examples,
    /// What the rule saves wherever its guard holds.
    pub gains: Gains,
    /// What a symbol must save.
    pub price: f64,
}

fn literal(atom: usize, positive: bool) -> Condition {
    if positive { Condition::Atom(atom) } else { Condition::Atom(atom).under_unary() }
}

impl Grower<'_> {
    /// `stem` with one or two more parts. The first `atoms` may be used.
    pub fn grown(&self, stem: &Guard, atoms: usize, rng: &mut Rng) -> Option<Guard> {
        let (atoms, matching) = (rng.choose_multiple(0..atoms, ATOMS), self.examples.matching(stem));
        Some(match stem {
            Guard::State(Condition::True) => Guard::State(self.narrowing(&matching, &atoms)?),
            Guard::State(stem) => Guard::State(stem.clone().joined(false, self.narrowing(&matching, &atoms)?)),
            Guard::History(regex) => {
                let (is_fresh, delay) = (*stem == Guard::always(true), [0, 0, 0, 1, 2][rng.usize(..5)]);
                let mut parts = self.sequel(&matching, is_fresh, &atoms, delay)?;
                parts.extend(vec![Regex::Letter(Condition::True); delay]);
                Guard::History(parts.into_iter().fold(regex.clone(), |all, part| all.joined(false, part)))
            }
        })
    }

    /// A literal, or two joined by `&` or `|`. Sums over atoms and their pairs give the gain of each.
    fn narrowing(&self, stem: &[u64], atoms: &[usize]) -> Option<Condition> {
        let holds = |atom: usize| stem.iter().zip(&self.examples.atoms[atom]).map(|(a, b)| a & b);
        let all = self.gains.sum(stem.iter().copied());
        let alone: Vec<f64> = atoms.iter().map(|&atom| self.gains.sum(holds(atom))).collect();
        let single = |index: usize, positive| if positive { alone[index] } else { all - alone[index] };
        let mut best = (f64::NEG_INFINITY, None);
        let mut offer = |gain: f64, size: usize, make: &dyn Fn() -> Condition| {
            if gain - self.price * size as f64 > best.0 {
                best = (gain - self.price * size as f64, Some(make()));
            }
        };
        for (i, &a) in atoms.iter().enumerate() {
            for p in [true, false] {
                offer(single(i, p), 1 + usize::from(!p), &|| literal(a, p));
            }
            for (j, &b) in atoms[..i].iter().enumerate() {
                let both = self.gains.sum(holds(a).zip(&self.examples.atoms[b]).map(|(a, b)| a & b));
                let pair = |or, p, q| literal(b, q).joined(or, literal(a, p));
                let neither = all - alone[i] - alone[j] + both;
                for (p, q, gain) in [(true, true, both), (true, false, alone[i] - both), (false, true, alone[j] - both)]
                {
                    let size = 3 + usize::from(p != q);
                    offer(gain, size, &|| pair(false, p, q));
                    offer(single(i, p) + single(j, q) - gain, size, &|| pair(true, p, q));
                }
                offer(neither, 4, &|| pair(true, true, true).under_unary());
                offer(all - both, 4, &|| pair(false, true, true).under_unary());
            }
        }
        best.1
    }

    /// At most one letter, then a letter or a repeated one, which `delay` more steps will follow.
    fn sequel(&self, stem: &[u64], is_fresh: bool, atoms: &[usize], delay: usize) -> Option<Vec<Regex<Condition>>> {
        let (examples, steps) = (self.examples, self.examples.steps);
        let literals = atoms.iter().flat_map(|&atom| [true, false].map(|positive| literal(atom, positive)));
        let tests = literals.chain([Condition::True]).map(|test| (examples.satisfying(&test), test));
        let tests: Vec<(Vec<u64>, Condition)> = tests.collect();
        // Where a match goes on by one letter, or by any number. Only a fresh stem matches before the first step.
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
                let gain = self.gains.sum(delayed) - self.price * size as f64;
                if gain > best.0 {
                    let letter = |test: &Condition| Regex::Letter(test.clone());
                    let last = if repeated { letter(second).under_unary() } else { letter(second) };
                    best = (gain, Some(first.map(|(_, test)| letter(test)).into_iter().chain([last]).collect()));
                }
            }
        }
        best.1
    }
}
