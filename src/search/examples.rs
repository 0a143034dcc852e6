//! Situations with a cost for each action, packed 64 to a word, on which a list can be tried in a microsecond.
//!
//! Without recall a situation is a class. With recall it is a step of a sampled play: a word holds one step of 64
//! plays, and `steps` words in a row follow those plays through time.

use super::space::Seat;
use crate::automata::Positions;
use crate::strategy::{Condition, Guard};

pub struct Examples {
    pub steps: usize,
    pub words: usize,
    pub atoms: Vec<Vec<u64>>,
    /// By action.
    enabled: Vec<Vec<u64>>,
    /// By action, and last for a gap: where it costs something, and how much.
    costs: Vec<(Vec<u64>, Vec<f32>)>,
}

/// What something saves in each situation.
pub struct Gains {
    /// Where that is not nothing.
    matter: Vec<u64>,
    amounts: Vec<f32>,
}

impl Gains {
    #[inline]
    pub fn sum(&self, situations: impl Iterator<Item = u64>) -> f64 {
        let of_word = |((word, matter), amounts): ((u64, &u64), &[f32; 64])| {
            let (mut bits, mut sum) = (word & matter, 0.0);
            while bits != 0 {
                sum += f64::from(amounts[bits.trailing_zeros() as usize % 64]);
                bits &= bits - 1;
            }
            sum
        };
        situations.zip(&self.matter).zip(self.amounts.as_chunks().0).map(of_word).sum()
    }
}

impl Examples {
    /// `classes` has a multiple of `64 * steps` entries, and `cost` gives that of an action in each.
    pub fn new(seat: &Seat, steps: usize, classes: &[usize], cost: impl Fn(usize, usize) -> f64) -> Self {
        let packed = |test: &dyn Fn(usize) -> bool| -> Vec<u64> {
            let word = |start: usize| (0..64).fold(0, |word, bit| word | u64::from(test(start + bit)) << bit);
            (0..classes.len()).step_by(64).map(word).collect()
        };
        let actions = &seat.plays[..seat.action_count()];
        let of_action = |action: usize| -> Vec<f32> {
            let own = |(index, &class): (usize, &usize)| {
                if actions[action].1[class] { cost(index, action) as f32 } else { 0.0 }
            };
            classes.iter().enumerate().map(own).collect()
        };
        let mut costs: Vec<Vec<f32>> = (0..actions.len()).map(of_action).collect();
        costs.push((0..classes.len()).map(|index| costs.iter().map(|own| own[index]).fold(0.0, f32::max)).collect());
        Examples {
            steps,
            words: classes.len() / 64,
            atoms: seat.classes.atoms.iter().map(|set| packed(&|index| set[classes[index]])).collect(),
            enabled: actions.iter().map(|(_, set)| packed(&|index| set[classes[index]])).collect(),
            costs: costs.into_iter().map(|costs| (packed(&|index| costs[index] > 0.0), costs)).collect(),
        }
    }

    pub fn satisfying(&self, condition: &Condition) -> Vec<u64> {
        let combine = |operands: &[Condition], operation: fn(u64, u64) -> u64| {
            let mut all = self.satisfying(&operands[0]);
            for operand in &operands[1..] {
                let mut join = |other: &[u64]| all.iter_mut().zip(other).for_each(|(a, &b)| *a = operation(*a, b));
                match operand {
                    Condition::Atom(atom) => join(&self.atoms[*atom]),
                    _ => join(&self.satisfying(operand)),
                }
            }
            all
        };
        match condition {
            Condition::True => vec![!0; self.words],
            Condition::Atom(atom) => self.atoms[*atom].clone(),
            Condition::Not(operand) => self.satisfying(operand).into_iter().map(|word| !word).collect(),
            Condition::And(operands) => combine(operands, |a, b| a & b),
            Condition::Or(operands) => combine(operands, |a, b| a | b),
        }
    }

    pub fn matching(&self, guard: &Guard) -> Vec<u64> {
        let positions = match guard {
            Guard::State(condition) => return self.satisfying(condition),
            Guard::History(regex) => Positions::new(regex),
        };
        let tests: Vec<Vec<u64>> = positions.letters.iter().map(|letter| self.satisfying(letter)).collect();
        let (mut now, mut next) = (vec![0; tests.len() + 1], vec![0; tests.len() + 1]);
        let any = |states: &[usize], live: &[u64]| states.iter().fold(0, |lanes, &state| lanes | live[state]);
        let step = |word: usize| {
            if word.is_multiple_of(self.steps) {
                now.fill(0);
                now[0] = !0;
            }
            next[0] = 0;
            for (position, test) in (1..).zip(&tests) {
                next[position] = test[word] & any(&positions.before[position], &now);
            }
            std::mem::swap(&mut now, &mut next);
            any(&positions.accepting, &now)
        };
        (0..self.words).map(step).collect()
    }

    /// Hands `charge` each situation in which `rules` cost something, and that cost, until it returns false.
    /// A rule is where its guard holds, and its action.
    #[inline]
    pub fn charges(&self, rules: &[(&[u64], usize)], mut charge: impl FnMut(usize, f32) -> bool) {
        const BLOCK: usize = 8;
        for start in (0..self.words).step_by(BLOCK) {
            let (block, mut open) = (start..self.words.min(start + BLOCK), [!0u64; BLOCK]);
            let mut pay = |action: usize, decided: &[u64]| {
                let (costly, costs) = &self.costs[action];
                block.clone().zip(decided).all(|(word, decided)| {
                    let mut bits = decided & costly[word];
                    while bits != 0 {
                        let index = word * 64 + bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        if !charge(index, costs[index]) {
                            return false;
                        }
                    }
                    true
                })
            };
            for &(matching, action) in rules {
                let mut decided = [0; BLOCK];
                let holds = matching[block.clone()].iter().zip(&self.enabled[action][block.clone()]);
                for ((open, decided), (matching, enabled)) in open.iter_mut().zip(&mut decided).zip(holds) {
                    *decided = *open & matching & enabled;
                    *open ^= *decided;
                }
                if !pay(action, &decided) {
                    return;
                }
            }
            if !pay(self.enabled.len(), &open) {
                return;
            }
        }
    }

    /// What a rule for `action` saves if it stands between the rules `before` and `after`.
    pub fn gains(&self, before: &[(&[u64], usize)], action: usize, after: &[(&[u64], usize)]) -> Gains {
        let mut amounts: Vec<f32> = self.costs[action].1.iter().map(|cost| -cost).collect();
        self.charges(after, |index, cost| {
            amounts[index] += cost;
            true
        });
        let matter = |(word, amounts): (usize, &[f32])| {
            let taken = before.iter().fold(0, |all, &(holds, own)| all | holds[word] & self.enabled[own][word]);
            let changes = amounts.iter().rev().fold(0, |bits, &amount| bits << 1 | u64::from(amount != 0.0));
            changes & self.enabled[action][word] & !taken
        };
        Gains { matter: amounts.chunks(64).enumerate().map(matter).collect(), amounts }
    }

    /// The actions that cost nothing in a situation.
    pub fn right_actions(&self, index: usize) -> impl Iterator<Item = usize> {
        let free =
            move |&a: &usize| self.enabled[a][index / 64] >> (index % 64) & 1 == 1 && self.costs[a].1[index] == 0.0;
        (0..self.enabled.len()).filter(free)
    }

    /// Whether `atom` held `back` steps before a situation, or at the start of its play if that is later.
    pub fn held(&self, atom: usize, index: usize, back: usize) -> bool {
        let word = index / 64;
        self.atoms[atom][word - back.min(word % self.steps)] >> (index % 64) & 1 == 1
    }

    /// What the worst actions would cost in all.
    pub fn scale(&self) -> f64 {
        self.costs[self.enabled.len()].1.iter().map(|&cost| f64::from(cost)).sum()
    }
}
