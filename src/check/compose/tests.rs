//! The assume-guarantee rule, against the product that it avoids building.

use indexmap::IndexSet;

use crate::budget::Budget;
use crate::check::{Job, Plan, Settings, check};
use crate::explore::Spaces;
use crate::game::{Game, Rewards, RowId, Rows, StateId};
use crate::input::{Input, Log};
use crate::multi::{Criterion, Numerics, TurnBasedGame};
use crate::number::{Numbers, Rational};
use crate::program::{Constants, ExprValue, Model};
use crate::solve::{Goal, Side};

/// The chance that a part's plan takes the product's `action`, and where it is once that has led to `state`.
fn follow(
    part: &Model,
    plan: &Plan,
    node: usize,
    action: &str,
    state: &[ExprValue],
) -> (Rational, Vec<(usize, Rational)>) {
    let names = part.synchronisations.iter().flat_map(|each| each.action).map(|own| &part.actions[own]);
    if !names.into_iter().any(|name| name == action) {
        return (Rational::ONE, vec![(node, Rational::ONE)]);
    }
    let Some(step) = plan.nodes[node].moves.iter().find(|step| step.actions == [action]) else {
        return Default::default();
    };
    let is_own = |index: &usize| {
        part.synchronisations
            .iter()
            .flat_map(|each| &each.ports)
            .any(|port| Some(port.0) == part.variables[*index].module)
    };
    let fits = |(next, _): &&(usize, Rational)| {
        (0..part.variables.len()).filter(is_own).all(|v| plan.nodes[*next].state[v] == state[v])
    };
    (step.probability.clone().unwrap_or(Rational::ONE), step.next.iter().filter(fits).cloned().collect())
}

#[test]
fn the_plans_of_the_parts_together_meet_the_guarantee_on_the_product() {
    let (mut log, constants, budget) = (Log::default(), Constants::default(), Budget::default());
    let input =
        Input::read(&[concat!(env!("CARGO_MANIFEST_DIR"), "/examples/heating.props").into()], &[], &mut log).unwrap();
    let model = Model::compile(&input.model, &constants).unwrap();
    let (properties, spaces) =
        (&input.scopes(&model, &constants)[0], Spaces::new(&model, true, 10_000, &budget).unwrap());
    let settings = Settings { plans: true, ..Settings::default() };
    let job = Job::new(&model, &spaces, properties, settings, budget.clone());
    let details = check(&job, properties.list[0].formula.as_ref().unwrap()).unwrap().details;
    let plans: Vec<&Plan> = details.subsystems.iter().map(|part| part.answer.details.plan.as_ref().unwrap()).collect();
    let (product, space) = spaces.whole.as_ref().unwrap();

    // What the plans leave the opponents. Each row mixes rows of the product.
    let starts = plans[0].start.iter().flat_map(|a| plans[1].start.iter().map(|b| (0, [a.0, b.0])));
    let mut states: IndexSet<(StateId, [usize; 2])> = starts.collect();
    let (initial, mut rows, mut first_row) =
        ((0..states.len() as StateId).collect(), Rows::new(Numbers::default()), vec![0]);
    let mut mixes: Vec<Vec<(RowId, Rational)>> = Vec::new();
    while let Some(&(state, nodes)) = states.get_index(first_row.len() - 1) {
        let all: Vec<RowId> = space.game.rows(state).collect();
        let is_own = space.game.moves(all[0])[0] != crate::game::Move::Idle;
        for group in all.chunks(if is_own { all.len() } else { 1 }) {
            let (mut mix, mut total) = (Vec::new(), Rational::ZERO);
            for (&row, (to, p)) in
                group.iter().flat_map(|row| space.game.matrix().row(*row).map(move |entry| (row, entry)))
            {
                let action = &product.actions[space.actions(row)[0]];
                let [(a, left), (b, right)] =
                    [0, 1].map(|j| follow(&spaces.parts[j].0, plans[j], nodes[j], action, &space.valuation(to)));
                for ((x, px), (y, py)) in left.iter().flat_map(|x| right.iter().map(move |y| (x, y))) {
                    let chance = &a * &b * px * py * space.game.matrix().numbers().exact(p);
                    total += &chance;
                    mix.push((row, chance.clone()));
                    let chance = rows.numbers.intern(chance);
                    rows.add(states.insert_full((to, [*x, *y])).0 as StateId, chance);
                }
            }
            assert_eq!(total, Rational::ONE);
            rows.close();
            mixes.push(mix);
        }
        first_row.push(rows.count());
    }
    let matrix = rows.into_matrix(states.len());
    let game = Game::without_players(initial, first_row, matrix);

    let rewards = |name: &str| {
        let structure = model.rewards.iter().position(|own| own.name.as_deref() == Some(name)).unwrap();
        let (each, mut numbers) = (space.step_rewards(structure, &Default::default()).unwrap(), Numbers::default());
        let mean =
            |mix: &Vec<(RowId, Rational)>| mix.iter().fold(Rational::ZERO, |sum, (row, p)| sum + p * each.exact(*row));
        Some(Rewards { values: mixes.iter().map(|mix| numbers.intern(mean(mix))).collect(), numbers })
    };
    let bounds = [
        ("supply", Side::Max, 0.8),
        ("gas", Side::Min, 0.75),
        ("pumping", Side::Min, 0.7),
        ("comfort", Side::Max, 0.6),
    ];
    assert_eq!(details.composed_guarantees.len(), bounds.len());
    for ((name, side, threshold), stated) in bounds.into_iter().zip(&details.composed_guarantees) {
        assert!(stated.contains(name) && stated.contains(&format!("={threshold} ")), "{stated}");
        let goal = Goal::long_run(rewards(name));
        let criterion = Criterion { goal, side, denominator: rewards("rounds"), almost_sure: true };
        for &root in game.initial() {
            let value =
                criterion.value(&TurnBasedGame::without_coalition(&game, root, &budget), Numerics::Floats).unwrap();
            assert!(value.bounds.lower >= threshold * side.sign(), "{name}: {value:?}");
        }
    }
}
