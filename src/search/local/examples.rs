//! Training examples with a cost for each action, packed 64 to a word, on which a list can be tried in a microsecond.
//!
//! Without recall an example is a class. With recall it is a step of a sampled play: a word holds one step of 64 plays,
//! and `steps` words in a row follow those plays through time. A set of examples is a slice of such words.

use index_vec::IndexVec;

use crate::automata::Positions;
use crate::search::problem::{DistributionId, SearchedMember};
use crate::strategy::{ClassId, ClassSet, Condition, Guard};

pub struct Examples {
    /// The length of each play, or 1 without recall.
    pub steps: usize,
    pub words: usize,
    /// For each atom, the examples in which it holds.
    pub atoms: Vec<Vec<u64>>,
    /// How many of the [columns](SearchedMember::columns) are actions, which any rule may name.
    actions: usize,
    /// For each column, the examples in which it is enabled.
    enabled: IndexVec<DistributionId, Vec<u64>>,
    costs: IndexVec<DistributionId, ExampleCosts>,
    /// Where no rule decides, the opponents pick the worst action.
    gap_costs: ExampleCosts,
}

struct ExampleCosts {
    /// The examples whose cost is not 0.
    costly: Vec<u64>,
    amounts: Vec<f32>,
}

/// A rule as far as the examples tell: where its guard holds, and its action.
pub type RuleOnExamples<'a> = (&'a [u64], DistributionId);

/// What a new rule saves in each example, if its guard holds there.
pub struct Savings {
    /// The examples in which the rule would decide, and change the cost.
    affected: Vec<u64>,
    amounts: Vec<f32>,
}

impl Savings {
    /// What the rule saves in all, if its guard holds in the set `examples`.
    #[inline]
    pub fn sum(&self, examples: impl Iterator<Item = u64>) -> f64 {
        let of_word = |((word, affected), amounts): ((u64, &u64), &[f32; 64])| {
            let (mut bits, mut sum) = (word & affected, 0.0);
            while bits != 0 {
                sum += f64::from(amounts[bits.trailing_zeros() as usize % 64]);
                bits &= bits - 1;
            }
            sum
        };
        examples.zip(&self.affected).zip(self.amounts.as_chunks().0).map(of_word).sum()
    }
}

impl Examples {
    /// One example for each of `classes`, whose number is a multiple of `64 * steps`. `cost` takes an example's
    /// position.
    pub fn new(
        member: &SearchedMember,
        steps: usize,
        classes: &[ClassId],
        cost: impl Fn(usize, DistributionId) -> f64,
    ) -> Self {
        let packed = |test: &dyn Fn(usize) -> bool| -> Vec<u64> {
            let word = |start: usize| (0..64).fold(0, |word, bit| word | u64::from(test(start + bit)) << bit);
            (0..classes.len()).step_by(64).map(word).collect()
        };
        let within = |set: &ClassSet| packed(&|example| set[classes[example].index()]);
        let with_set = |amounts: Vec<f32>| ExampleCosts { costly: packed(&|example| amounts[example] > 0.0), amounts };
        let of_action = |action| {
            let own = |(example, class): (usize, &ClassId)| {
                if member.column(action).enabled[class.index()] { cost(example, action) as f32 } else { 0.0 }
            };
            with_set(classes.iter().enumerate().map(own).collect())
        };
        let costs: IndexVec<_, ExampleCosts> = member.columns().map(of_action).collect();
        let worst = |example: usize| costs.iter().map(|own| own.amounts[example]).fold(0.0, f32::max);
        Examples {
            steps,
            actions: member.action_count(),
            words: classes.len() / 64,
            atoms: (0..member.classes.atoms().len()).map(|atom| within(member.classes.holding(atom))).collect(),
            enabled: member.columns().map(|column| within(&member.column(column).enabled)).collect(),
            gap_costs: with_set((0..classes.len()).map(worst).collect()),
            costs,
        }
    }

    /// The examples in which `condition` holds.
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
            Condition::Mode(_) => unreachable!("lists with modes are not fitted"),
            Condition::Not(operand) => self.satisfying(operand).into_iter().map(|word| !word).collect(),
            Condition::And(operands) => combine(operands, |a, b| a & b),
            Condition::Or(operands) => combine(operands, |a, b| a | b),
        }
    }

    /// The examples in which `guard` holds. A regular expression runs its position automaton on 64 plays at once.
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

    /// Hands `visit` each example in which `rules` cost something, with that cost, until it returns false.
    #[inline]
    pub fn for_each_cost(&self, rules: &[RuleOnExamples], mut visit: impl FnMut(usize, f32) -> bool) {
        // The rules are applied to a few words at a time, which the compiler vectorises.
        const BLOCK: usize = 8;
        for start in (0..self.words).step_by(BLOCK) {
            let (block, mut undecided) = (start..self.words.min(start + BLOCK), [!0u64; BLOCK]);
            let mut visit_all = |ExampleCosts { costly, amounts }: &ExampleCosts, decided: &[u64]| {
                block.clone().zip(decided).all(|(word, decided)| {
                    let mut bits = decided & costly[word];
                    while bits != 0 {
                        let example = word * 64 + bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        if !visit(example, amounts[example]) {
                            return false;
                        }
                    }
                    true
                })
            };
            for &(matching, action) in rules {
                let mut decided = [0; BLOCK];
                let holds = matching[block.clone()].iter().zip(&self.enabled[action][block.clone()]);
                for ((undecided, decided), (matching, enabled)) in undecided.iter_mut().zip(&mut decided).zip(holds) {
                    *decided = *undecided & matching & enabled;
                    *undecided ^= *decided;
                }
                if !visit_all(&self.costs[action], &decided) {
                    return;
                }
            }
            if !visit_all(&self.gap_costs, &undecided) {
                return;
            }
        }
    }

    /// What a rule for `action` saves if it stands between the rules `before` and `after`.
    pub fn savings(&self, before: &[RuleOnExamples], action: DistributionId, after: &[RuleOnExamples]) -> Savings {
        let mut amounts: Vec<f32> = self.costs[action].amounts.iter().map(|cost| -cost).collect();
        self.for_each_cost(after, |example, cost| {
            amounts[example] += cost;
            true
        });
        let affected = |(word, amounts): (usize, &[f32])| {
            let decided = before.iter().fold(0, |all, &(holds, own)| all | holds[word] & self.enabled[own][word]);
            let changed = amounts.iter().rev().fold(0, |bits, &amount| bits << 1 | u64::from(amount != 0.0));
            changed & self.enabled[action][word] & !decided
        };
        Savings { affected: amounts.chunks(64).enumerate().map(affected).collect(), amounts }
    }

    /// The enabled actions that cost nothing in an example.
    pub fn best_actions(&self, example: usize) -> Vec<DistributionId> {
        let is_enabled = |action: DistributionId| self.enabled[action][example / 64] >> (example % 64) & 1 == 1;
        self.costs
            .indices()
            .take(self.actions)
            .filter(|&action| is_enabled(action) && self.costs[action].amounts[example] == 0.0)
            .collect()
    }

    /// Whether `atom` held `back` steps before an example, or at the start of its play if that is later.
    pub fn held(&self, atom: usize, example: usize, back: usize) -> bool {
        let word = example / 64;
        self.atoms[atom][word - back.min(word % self.steps)] >> (example % 64) & 1 == 1
    }

    /// The cost of taking the worst action in every example.
    pub fn worst_cost(&self) -> f64 {
        self.gap_costs.amounts.iter().map(|&cost| f64::from(cost)).sum()
    }
}
