//! The automata against the direct semantics of LTL on lassos, and of regular expressions on words.

use proptest::prelude::*;

use super::*;
use crate::budget::{Budget, Stop};
use crate::testing::seeded;

fn letters(atoms: usize) -> Vec<Letter> {
    (0..1usize << atoms).map(|bits| Letter::with_capacity_and_blocks(atoms, [bits])).collect()
}

pub fn formulas() -> impl Strategy<Value = Ltl> {
    let steps = || {
        let bounded = (0..3u32, prop::option::of(0..3u32));
        let bounded = bounded.prop_map(|(from, more)| Steps { from, to: more.map(|more| from + more) });
        prop_oneof![3 => Just(Steps::default()), 1 => bounded]
    };
    (0..2usize, any::<bool>()).prop_map(|(atom, value)| Ltl::Literal(atom, value)).prop_recursive(4, 12, 2, move |f| {
        prop_oneof![
            (f.clone(), f.clone()).prop_map(|(a, b)| Ltl::And(vec![a, b])),
            (f.clone(), f.clone()).prop_map(|(a, b)| Ltl::Or(vec![a, b])),
            f.clone().prop_map(|a| Ltl::Next(Box::new(a))),
            (steps(), f.clone()).prop_map(|(steps, a)| Ltl::TRUE.until(steps, a)),
            (steps(), f.clone()).prop_map(|(steps, a)| Ltl::FALSE.release(steps, a)),
            (f.clone(), steps(), f.clone()).prop_map(|(a, steps, b)| a.until(steps, b)),
            (f.clone(), steps(), f).prop_map(|(a, steps, b)| a.release(steps, b)),
        ]
    })
}

/// The truth of `formula` at each position of `word`, whose last position is followed by position `back`.
pub fn truth(formula: &Ltl, word: &[u32], back: usize) -> Vec<bool> {
    let after = |at: usize| if at + 1 == word.len() { back } else { at + 1 };
    let at_each = |test: &dyn Fn(usize) -> bool| (0..word.len()).map(test).collect();
    match formula {
        Ltl::Literal(atom, value) => at_each(&|at| (word[at] >> atom & 1 == 1) == *value),
        Ltl::And(operands) => {
            let each: Vec<_> = operands.iter().map(|operand| truth(operand, word, back)).collect();
            at_each(&|at| each.iter().all(|holds| holds[at]))
        }
        Ltl::Next(operand) => {
            let holds = truth(operand, word, back);
            at_each(&|at| holds[after(at)])
        }
        Ltl::Until(left, steps, right) => {
            let (left, right) = (truth(left, word, back), truth(right, word, back));
            at_each(&|start| {
                let path = || std::iter::successors(Some(start), |&at| Some(after(at)));
                (steps.from as usize..=steps.to.unwrap_or(steps.from + word.len() as u32) as usize)
                    .any(|n| path().take(n).all(|at| left[at]) && path().nth(n).is_some_and(|at| right[at]))
            })
        }
        Ltl::Or(_) | Ltl::Release(..) => truth(&formula.negated(), word, back).iter().map(|holds| !holds).collect(),
    }
}

fn matches(regex: &Regex<u8>, word: &[u8]) -> bool {
    let splits = |from: usize| (from..=word.len()).map(|at| word.split_at(at));
    match regex {
        Regex::Letter(set) => word.len() == 1 && set >> word[0] & 1 == 1,
        Regex::Star(operand) => word.is_empty() || splits(1).any(|(a, b)| matches(operand, a) && matches(regex, b)),
        Regex::Union(operands) => operands.iter().any(|operand| matches(operand, word)),
        Regex::Concat(operands) => match operands.split_first() {
            None => word.is_empty(),
            Some((head, rest)) => splits(0).any(|(a, b)| matches(head, a) && matches(&Regex::Concat(rest.to_vec()), b)),
        },
    }
}

fn regexes() -> impl Strategy<Value = Regex<u8>> {
    (1..8u8).prop_map(Regex::Letter).prop_recursive(4, 10, 3, |r| {
        prop_oneof![
            r.clone().prop_map(|operand| Regex::Star(Box::new(operand))),
            prop::collection::vec(r.clone(), 2..4).prop_map(Regex::Concat),
            prop::collection::vec(r, 2..4).prop_map(Regex::Union),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_lasso_is_accepted_just_if_it_satisfies_the_formula(
        formula in formulas(),
        word in prop::collection::vec(0..4u32, 1..8),
        back in 0..8usize,
    ) {
        let (budget, back) = (Budget::default(), back % word.len());
        let mut automaton = Automaton::new(&formula, letters(2), &budget);
        let mut run = vec![(Automaton::START, 0)];
        let cycle = loop {
            let (state, at) = run[run.len() - 1];
            let next = (automaton.step(state, word[at]).unwrap(), if at + 1 == word.len() { back } else { at + 1 });
            match run.iter().position(|&seen| seen == next) {
                Some(start) => break &run[start..],
                None => run.push(next),
            }
        };
        let least = cycle.iter().map(|&(state, _)| automaton.priority(state)).min().unwrap();
        prop_assert_eq!(least % 2 == 0, truth(&formula, &word, back)[0]);
    }

    #[test]
    fn positions_accept_the_words_that_match(regex in regexes(), word in prop::collection::vec(0..3u8, 0..6)) {
        let positions = Positions::new(&regex);
        let end = word.iter().fold(vec![0], |now: Vec<usize>, letter| {
            let entered = |&p: &usize| positions.letters[p - 1] >> letter & 1 == 1;
            (1..positions.before.len()).filter(entered).filter(|&p| positions.before[p].iter().any(|q| now.contains(q))).collect()
        });
        prop_assert_eq!(end.iter().any(|p| positions.accepting.contains(p)), matches(&regex, &word));
    }
}

#[test]
fn a_deadline_costs_a_state_for_each_step_and_no_more() {
    let soon = Ltl::TRUE.until(Steps { from: 0, to: Some(40) }, Ltl::Literal(1, true));
    let formula = Ltl::FALSE.release(Steps::default(), Ltl::Or(vec![Ltl::Literal(0, false), soon]));
    let budget = Budget::default();
    let mut automaton = Automaton::new(&formula.negated(), letters(2), &budget);
    let (mut state, mut last) = (Automaton::START, Automaton::START);
    while state <= last {
        last = (0..4).map(|letter| automaton.step(state, letter).unwrap()).fold(last, u32::max);
        state += 1;
        assert!(last < 50);
    }
}

#[test]
fn a_formula_that_blows_up_meets_a_limit() {
    let later = |atom| Ltl::Next(Box::new(Ltl::Literal(atom, true)));
    let formula = Ltl::And((0..14).map(|pair| Ltl::Or(vec![later(2 * pair), later(2 * pair + 1)])).collect());
    let budget = Budget::default();
    let outcome = Automaton::new(&formula, letters(1), &budget).step(Automaton::START, 0);
    assert!(matches!(outcome, Err(Stop::Limit(limit)) if limit.contains("alternatives")));
    let outcome = Tableau::new(&formula, letters(1), &budget).expand_all(&vec![0; 10_000_001], 0);
    assert!(matches!(outcome, Err(Stop::Limit(limit)) if limit.contains("obligations")));
}
