//! Natural equilibria against the definition: all profiles of total lists, each against all deviations.

use std::collections::HashMap;
use std::rc::Rc;

use fastrand::Rng;
use nsg::{Model, Value};

use super::cases::{Braces, random_goal, total_lists};
use super::lists::{List, Term, declaration};
use super::oracle::{Game, Goal, PLAYERS};
use super::{Kind, answer, number, seeds};

const NOISE: f64 = 1e-9;

/// The game in normal form. A profile has the position of a list for each player.
struct Table {
    /// The players of each coalition.
    coalitions: Vec<Vec<usize>>,
    scores: HashMap<[usize; 3], Vec<f64>>,
    sign: f64,
}

impl Table {
    fn new(game: &Game, lists: &[Vec<List>], coalitions: Vec<Vec<usize>>, goals: &[Goal], sign: f64) -> Self {
        let (mut scores, mut known) = (HashMap::new(), HashMap::new());
        for index in 0..lists.iter().map(Vec::len).product() {
            let [a, b] = [lists[0].len(), lists[1].len()];
            let profile = [index % a, index / a % b, index / a / b];
            let chain = game.under(&[0, 1, 2].map(|player| &lists[player][profile[player]]), true);
            assert!(chain.iter().all(|(_, rows)| rows.len() == 1));
            let solve = |chain: &_| Vec::from_iter(goals.iter().map(|&goal| sign * game.value(chain, goal, true)));
            scores.insert(profile, known.entry(chain).or_insert_with_key(solve).clone());
        }
        Table { coalitions, scores, sign }
    }

    fn regrets(&self, profile: [usize; 3]) -> Vec<f64> {
        let regret = |(index, members): (usize, &Vec<usize>)| {
            let is_deviation =
                |other: &[usize; 3]| (0..3).all(|own| members.contains(&own) || other[own] == profile[own]);
            let scores = self.scores.iter().filter(|(other, _)| is_deviation(other)).map(|(_, own)| own[index]);
            scores.fold(f64::MIN, f64::max) - self.scores[&profile][index]
        };
        self.coalitions.iter().enumerate().map(regret).collect()
    }

    fn sum(&self, profile: [usize; 3]) -> f64 {
        self.sign * self.scores[&profile].iter().sum::<f64>()
    }

    /// The sums of the profiles that are stable up to `regret`, in ascending order.
    fn stable_sums(&self, regret: f64, is_allowed: impl Fn([usize; 3]) -> bool) -> Vec<f64> {
        let profiles = self.scores.keys().copied().filter(|&profile| is_allowed(profile));
        let stable = profiles.filter(|&profile| self.regrets(profile).iter().all(|&own| own <= regret + NOISE));
        let mut sums = Vec::from_iter(stable.map(|profile| self.sum(profile)));
        sums.sort_by(f64::total_cmp);
        sums
    }
}

/// Compares the best sum, a threshold in each direction, and a declared profile. Says whether any profile is stable.
fn agree(rng: &mut Rng) -> bool {
    let (actions, uniform) = ([2, 2, rng.usize(1..=2)], rng.bool());
    let game = Game::random(rng, 2, actions, uniform);
    let size = rng.usize(2..=3);
    let braces =
        [Braces::random(rng, size), Braces::random(rng, 2), Braces(1 + usize::from(!uniform), Kind::default())];
    let lists = Vec::from_iter((0..3).map(|player| total_lists(&game, player, braces[player], &game.reachable(&[0]))));
    if !(1..3000).contains(&lists.iter().map(Vec::len).product::<usize>()) {
        return false;
    }
    let coalitions = if rng.bool() { vec![vec![0], vec![1, 2]] } else { vec![vec![0], vec![1], vec![2]] };
    let goals = Vec::from_iter(coalitions.iter().map(|_| random_goal(rng)));
    let (maximise, regret) = (rng.bool(), [0.0, 0.0, 0.0625][rng.usize(..3)]);
    let table = Table::new(&game, &lists, coalitions, &goals, if maximise { 1.0 } else { -1.0 });

    let (model, profile) = (Model::build(&game.text, &[]).unwrap(), [0, 1, 2].map(|own| rng.usize(..lists[own].len())));
    let declare = |player: usize| {
        let written = |(guard, action): &(Rc<Term>, usize)| match &**guard {
            Term::Then(_, last) if let (Term::Letter(own), false) = (&**last, braces[player].1.recall) => {
                (own.clone(), *action)
            }
            _ => (guard.clone(), *action),
        };
        let list = &lists[player][profile[player]].iter().map(written).collect();
        let actions = [&game.actions[player][..], &["*".into()]].concat();
        declaration(&format!("given{player}"), PLAYERS[player], list, &game.atom_names(), &actions)
    };
    // The first so many players follow the lists of `profile`.
    let ask = |declared: usize, question: &str| {
        let member = |&own: &usize| {
            let given = if own < declared { format!("=given{own}") } else { String::new() };
            format!("{}{given} with {}", PLAYERS[own], braces[own].text(""))
        };
        let members =
            Vec::from_iter(table.coalitions.iter().map(|own| Vec::from_iter(own.iter().map(member)).join(", ")));
        let (sum, optimum) =
            (Vec::from_iter(goals.iter().map(|goal| goal.text(""))).join(" + "), if maximise { "max" } else { "min" });
        let declarations = String::from_iter((0..declared).map(declare));
        let text = format!("{declarations}<<{}>>{{regret<={regret}}} {optimum}{question} ({sum})", members.join(" : "));
        (answer(&model, &text, declared == 1), format!("{text}\n{}", game.text))
    };
    for declared in [0, 1, 3] {
        let sums = table.stable_sums(regret, |own| own[..declared] == profile[..declared]);
        let (found, text) = ask(declared, "=?");
        match if maximise { sums.last() } else { sums.first() } {
            None => assert_eq!(found.value, Value::Nothing, "{text}"),
            Some(best) => {
                assert!((number(&found) - best).abs() < 1e-5, "{found:?} is not {best} in {text}");
                assert!((found.payoffs.iter().sum::<f64>() - best).abs() < 1e-5, "{text}");
                assert!(found.regret.iter().all(|&own| own <= regret + NOISE), "{text}");
                for (relation, end, outward) in [(">=", sums[sums.len() - 1], 1e-4), ("<=", sums[0], -1e-4)] {
                    for (threshold, holds) in [(end - outward, true), (end + outward, false)] {
                        let (found, text) = ask(declared, &format!("{relation}{threshold:.8}"));
                        assert_eq!(found.value, Value::Bool(holds), "{text}");
                    }
                }
            }
        }
        if declared == 3 {
            let regrets = table.regrets(profile);
            assert!(
                found.regret.iter().zip(&regrets).all(|(a, b)| (a - b).abs() < 1e-5),
                "{found:?} {regrets:?} {text}"
            );
            assert_eq!(found.replies.is_empty(), regrets.iter().all(|&own| own < NOISE), "{text}");
        }
    }
    !table.stable_sums(regret, |_| true).is_empty()
}

#[test]
fn stable_profiles_are_those_of_the_definition() {
    let stable = seeds(40).filter(|rng| agree(&mut rng.clone())).count();
    assert!(stable >= 10, "only {stable} games had a stable profile");
}

/// With one atom, size 2 writes every table. The refinement over observations
/// shares only its judge with the enumeration.
#[test]
fn no_bound_is_as_good_as_one_that_every_table_fits() {
    for mut rng in seeds(20) {
        let rng = &mut rng;
        let game = Game::random(rng, 1, [2, 2, 2], true);
        let (model, sum) =
            (Model::build(&game.text, &[]).unwrap(), [(); 2].map(|()| random_goal(rng).text("")).join(" + "));
        let (optimum, regret) = (["max", "min"][rng.usize(..2)], ["", ", regret<=0.1"][rng.usize(..2)]);
        let [any, sized] = ["unbounded", "size<=2"].map(|bound| {
            answer(&model, &format!("<<ann:bob,eve>>{{{bound}{regret}}} {optimum}=? ({sum})"), true).exact
        });
        assert_eq!(any, sized, "{optimum} {sum}\n{}", game.text);
    }
}
