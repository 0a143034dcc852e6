//! Witnesses and fixed points against the direct semantics of LTL on lassos.

use proptest::prelude::*;

use super::product::TableauProduct;
use super::*;
use crate::automata::tests::{formulas, truth};
use crate::automata::{Ltl, Steps};
use crate::budget::Budget;
use crate::game::{Graph, StateId, members, set_of};
use crate::testing::seeded;

/// A Kripke structure: for each state, its letter and its successors.
type Table = Vec<(u32, Vec<StateId>)>;

fn tables() -> impl Strategy<Value = Table> {
    use prop::collection::{btree_set, vec};
    (1..7u32).prop_flat_map(|count| vec((0..4u32, btree_set(0..count, 1..3).prop_map(Vec::from_iter)), count as usize))
}

fn on<T>(table: &Table, work: impl FnOnce(&Kripke) -> T) -> T {
    let mut graph = Graph::default();
    table.iter().for_each(|row| graph.push(row.1.clone()));
    let atoms = [0, 1].map(|atom| set_of(table.len(), |state| table[state].0 >> atom & 1 == 1));
    work(&Kripke { graph: &graph, atoms: &atoms, budget: &Budget::default() })
}

/// All lassos that extend `prefix` by at most `more` steps.
fn lassos(table: &Table, prefix: &[StateId], more: usize) -> Vec<Walk> {
    let mut all = Vec::new();
    for &next in if more > 0 { &table[prefix[prefix.len() - 1] as usize].1[..] } else { &[] } {
        let states = [prefix, &[next]].concat();
        let cycles = (0..prefix.len()).filter(|&index| prefix[index] == next);
        all.extend(cycles.map(|cycle| Walk { states: states.clone(), cycle: Some(cycle) }));
        all.extend(lassos(table, &states, more - 1));
    }
    all
}

fn satisfies(table: &Table, lasso: &Walk, formula: &Ltl) -> bool {
    let word: Vec<u32> = lasso.states[..lasso.steps()].iter().map(|&state| table[state as usize].0).collect();
    truth(formula, &word, lasso.cycle.unwrap())[0]
}

fn replays(table: &Table, walk: &Walk) -> bool {
    let closed = walk.cycle.is_none_or(|cycle| cycle < walk.steps() && walk.states[cycle] == walk.end());
    closed && walk.states.windows(2).all(|pair| table[pair[0] as usize].1.contains(&pair[1]))
}

fn eventually(steps: Steps, atom: usize) -> Ltl {
    Ltl::TRUE.until(steps, Ltl::Literal(atom, true))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_witness_satisfies_the_formula_and_without_one_no_lasso_does(table in tables(), formula in formulas()) {
        let holds = on(&table, |kripke| kripke.exists(&formula, &kripke.graph.everywhere())).unwrap();
        for start in 0..table.len() as StateId {
            let walk = on(&table, |kripke| kripke.witness(&formula, &kripke.graph.set([start]))).unwrap();
            prop_assert_eq!(walk.is_some(), holds[start as usize]);
            let Some(walk) = walk.map(Walk::tightened) else {
                prop_assert!(!lassos(&table, &[start], 5).iter().any(|lasso| satisfies(&table, lasso, &formula)));
                continue;
            };
            prop_assert!(walk.states[0] == start && replays(&table, &walk), "{walk:?}");
            let endings = if walk.cycle.is_some() { vec![walk] } else { lassos(&table, &walk.states, 4) };
            prop_assert!(endings.iter().all(|lasso| satisfies(&table, lasso, &formula)));
        }
    }

    #[test]
    fn the_automaton_agrees_with_the_fixpoints(table in tables(), formula in formulas()) {
        on(&table, |kripke| {
            let all = kripke.graph.everywhere();
            assert_eq!(TableauProduct::new(kripke, &formula, &all).unwrap().satisfying(kripke.budget), kripke.exists(&formula, &all));
        });
    }

    #[test]
    fn a_path_to_a_target_is_a_shortest_one(table in tables()) {
        let (mut layer, mut distance) = (vec![0], None);
        for steps in 0..table.len() {
            distance = distance.or(layer.iter().any(|&state| table[state as usize].0 == 3).then_some(steps));
            layer = layer.iter().flat_map(|&state| table[state as usize].1.clone()).collect();
        }
        let formula = Ltl::TRUE.until(Steps::default(), Ltl::And(vec![Ltl::Literal(0, true), Ltl::Literal(1, true)]));
        let walk = on(&table, |kripke| kripke.witness(&formula, &kripke.graph.set([0]))).unwrap();
        prop_assert_eq!(walk.map(|walk| walk.steps()), distance);
    }
}

#[test]
fn a_fair_cycle_does_not_leave_its_component_for_a_nearer_set() {
    // From 0, atom 0 is nearest in the sink 1, which is fair too.
    let table = vec![(2, vec![1, 2]), (3, vec![1]), (0, vec![3]), (1, vec![0])];
    let often = |atom| Ltl::FALSE.release(Steps::default(), eventually(Steps::default(), atom));
    let formula = Ltl::And(vec![often(0), often(1)]);
    let walk = on(&table, |kripke| kripke.witness(&formula, &kripke.graph.set([0]))).unwrap().unwrap();
    assert!(replays(&table, &walk) && satisfies(&table, &walk, &formula), "{walk:?}");
}

#[test]
fn a_late_bound_is_reached_by_whole_rounds() {
    let ring: Table = (0..7).map(|state| (u32::from(state == 0), vec![(state + 1) % 7])).collect();
    for step in [0, 5, 100, 2_000_000_000] {
        let formula = eventually(Steps { from: step, to: Some(step) }, 0);
        let holds = on(&ring, |kripke| kripke.exists(&formula, &kripke.graph.everywhere())).unwrap();
        assert_eq!(Vec::from_iter(members(&holds)), [(7 - step % 7) % 7]);
    }
}

#[test]
fn a_lasso_is_tightened() {
    let walk = Walk { states: vec![9, 1, 2, 1, 2, 1, 2, 1], cycle: Some(3) };
    assert_eq!(walk.tightened(), Walk { states: vec![9, 1, 2, 1], cycle: Some(1) });
}
