//! Random changes to a list, mostly aimed at the examples that it gets wrong.

use std::rc::Rc;

use fastrand::Rng;

use super::edit::{Term, merged_guards, simpler_guards};
use super::examples::Examples;
use super::grow::Grower;
use super::space::Seat;
use crate::automata::Regex;
use crate::strategy::{Condition, Guard, Rule};

/// A rule, and the examples that its guard matches.
#[derive(Clone)]
pub struct Line {
    pub rule: Rc<Rule>,
    matching: Rc<[u64]>,
    /// `None` if it can never decide.
    action: Option<usize>,
}

pub struct Moves<'a> {
    pub seat: &'a Seat,
    pub examples: &'a Examples,
    /// The last rule decides what the others are about, so some runs hold it fixed.
    pub keeps_last: bool,
}

fn deciding(lines: &[Line]) -> smallvec::SmallVec<[(&[u64], usize); 16]> {
    lines.iter().filter_map(|line| Some((&line.matching[..], line.action?))).collect()
}

impl Moves<'_> {
    pub fn line(&self, rule: Rule) -> Line {
        let action = rule.actions().next().and_then(|action| self.seat.action_index(action));
        Line { matching: self.examples.matching(&rule.guard).into(), rule: Rc::new(rule), action }
    }

    /// Any number above `limit` once the cost is known to be.
    pub fn cost(&self, lines: &[Line], limit: f64) -> f64 {
        let mut sum = 0.0;
        self.examples.charges(&deciding(lines), |_, cost| {
            sum += f64::from(cost);
            sum <= limit
        });
        sum
    }

    /// Situations in which `lines` go wrong, drawn by what that costs.
    pub fn mistakes(&self, rng: &mut Rng, lines: &[Line], cost: f64) -> Vec<usize> {
        let (mut all, stride) = (Vec::new(), cost / 32.0);
        let mut until = rng.f64() * stride;
        self.examples.charges(&deciding(lines), |index, cost| {
            until -= f64::from(cost);
            while until < 0.0 && all.len() < 32 {
                all.push(index);
                until += stride;
            }
            true
        });
        all
    }

    /// Mostly one that holds `back` steps before `mistake`. Negations cost size, so they are drawn less often.
    fn literal(&self, rng: &mut Rng, mistake: Option<usize>, back: usize) -> Condition {
        let atoms = self.seat.member.observables.len();
        for _ in 0..atoms.min(1) * 8 {
            let atom = rng.usize(..atoms);
            let positive = match mistake {
                Some(index) => self.examples.held(atom, index, back),
                None => rng.bool(),
            };
            if positive {
                return Condition::Atom(atom);
            } else if rng.u8(..4) == 0 {
                return Condition::Atom(atom).under_unary();
            }
        }
        Condition::True
    }

    fn mutate_condition(&self, rng: &mut Rng, condition: &mut Condition, mistake: Option<usize>) {
        let observables = &self.seat.member.observables;
        condition.mutate(rng, &mut |rng, old| {
            // A comparison of an integer moves to a constant nearby.
            if let Some(&Condition::Atom(atom)) = old {
                let near = (atom + rng.usize(..=24)).wrapping_sub(12);
                if near != atom && observables.get(near).is_some_and(|seen| Some(seen) == observables.get(atom)) {
                    return Condition::Atom(near);
                }
            }
            self.literal(rng, mistake, 0)
        });
    }

    fn mutate_guard(&self, rng: &mut Rng, guard: &mut Guard, mistake: Option<usize>) {
        match guard {
            Guard::State(condition) => self.mutate_condition(rng, condition, mistake),
            Guard::History(regex) => regex.mutate(rng, &mut |rng, old| match old {
                Some(Regex::Letter(condition)) if rng.u8(..5) > 0 => {
                    let mut condition = condition.clone();
                    self.mutate_condition(rng, &mut condition, None);
                    Regex::Letter(condition)
                }
                _ => self.piece(rng, None, 0),
            }),
        }
    }

    fn piece(&self, rng: &mut Rng, mistake: Option<usize>, back: usize) -> Regex<Condition> {
        let letter = Regex::Letter(if rng.u8(..3) == 0 { Condition::True } else { self.literal(rng, mistake, back) });
        match (rng.u8(..6), rng.choice(0..self.seat.member.observables.len())) {
            (0, _) => letter.under_unary(),
            // "Ever since", up to some event.
            (1, Some(atom)) => Regex::Letter(Condition::Atom(atom).under_unary()).under_unary(),
            _ => letter,
        }
    }

    fn new_guard(&self, rng: &mut Rng, mistake: Option<usize>) -> Guard {
        let more = [0, 0, 1, 1, 2][rng.usize(..5)];
        if !self.seat.kind.recall {
            let first = if rng.u8(..16) == 0 { Condition::True } else { self.literal(rng, mistake, 0) };
            return Guard::State((0..more).fold(first, |all, _| all.joined(false, self.literal(rng, mistake, 0))));
        }
        let event = Regex::Letter(self.literal(rng, mistake, more));
        let start =
            if rng.u8(..8) == 0 { event } else { Regex::Letter(Condition::True).under_unary().joined(false, event) };
        Guard::History((0..more).rev().fold(start, |all, back| all.joined(false, self.piece(rng, mistake, back))))
    }

    /// Adds the best short rule for some place and action, or the best continuation of a rule or of a part of it.
    pub fn grown(&self, rng: &mut Rng, lines: &[Line], cost: f64, mistakes: &[usize]) -> Option<Vec<Line>> {
        let (seat, examples, mut lines) = (self.seat, self.examples, lines.to_vec());
        let end = lines.len() - seat.member.tail.len().max(1);
        let (at, mut stem) = (rng.usize(seat.member.head.len()..=end), Guard::always(seat.kind.recall));
        let right: Vec<usize> = examples.right_actions(*rng.choice(mistakes)?).collect();
        let mut action = rng.choice(right);
        if at < end && rng.u8(..3) > 0 {
            let old = lines.remove(at);
            action = old.action;
            match rng.u8(..4) {
                0 => {}
                1 => stem = rng.choice(simpler_guards(&old.rule.guard)).unwrap_or(stem),
                _ => stem = old.rule.guard.clone(),
            }
        }
        let gains = examples.gains(&deciding(&lines[..at]), action?, &deciding(&lines[at..]));
        let grower = Grower { examples, gains, price: cost * 0.1 * 0.01f64.powf(rng.f64()) };
        let guard = grower.grown(&stem, seat.member.observables.len(), rng)?;
        lines.insert(at, self.line(Rule::pure(guard, seat.action(action?))));
        Some(lines)
    }

    pub fn neighbour(&self, rng: &mut Rng, lines: &[Line], mistakes: &[usize]) -> Vec<Line> {
        let (seat, mut lines) = (self.seat, lines.to_vec());
        let (first, end) = (seat.member.head.len(), lines.len() - seat.member.tail.len().max(1));
        let mistake = rng.choice(mistakes).copied().filter(|_| rng.u8(..4) > 0);
        let right = mistake.and_then(|index| rng.choice(self.examples.right_actions(index).collect::<Vec<_>>()));
        let action = seat.action(right.unwrap_or_else(|| rng.usize(..seat.action_count())));
        let playing = |line: &Line, action| Line {
            rule: Rc::new(Rule::pure(line.rule.guard.clone(), action)),
            matching: line.matching.clone(),
            action: seat.action_index(action),
        };
        let at = if first < end { rng.usize(first..end) } else { first };
        match rng.u8(..if first < end { 22 } else { 5 }) {
            0 if seat.member.tail.is_empty() && !self.keeps_last => {
                lines[end] = playing(&lines[end], seat.last_actions()[rng.usize(..seat.last_actions().len())]);
            }
            0..5 => lines.insert(rng.usize(first..=end), self.line(Rule::pure(self.new_guard(rng, mistake), action))),
            5 => lines[at] = self.line(Rule::pure(self.new_guard(rng, mistake), action)),
            6 | 7 => drop(lines.remove(at)),
            8 | 9 => {
                let line = lines.remove(at);
                lines.insert(rng.usize(first..end), line);
            }
            10 => lines[at] = playing(&lines[at], action),
            20 | 21 => {
                let other = rng.usize(first..end);
                if other != at {
                    let guard = merged_guards(&lines[at].rule.guard, &lines[other].rule.guard);
                    lines[at] = self.line(Rule { guard, distribution: lines[at].rule.distribution.clone() });
                    lines.remove(other);
                }
            }
            choice => {
                let mut rule = Rule::clone(&lines[at].rule);
                self.mutate_guard(rng, &mut rule.guard, mistake);
                if choice == 11 {
                    self.mutate_guard(rng, &mut rule.guard, mistake);
                }
                let line = self.line(rule);
                if choice == 12 { lines.insert(at, line) } else { lines[at] = line }
            }
        }
        lines
    }
}
