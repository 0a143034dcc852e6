//! The search against a plain enumerator, on seeded random games.

mod any_size;
mod cases;
mod coins;
pub mod lists;
pub mod oracle;
mod scale;
mod stable;
mod turn_based;

use fastrand::Rng;
use nsg::{Answer, Model, Options, Value};

use self::lists::{List, declaration, for_each_list};
use self::oracle::{Game, Goal, PLAYERS};

/// The answer to the last property of `text`.
pub fn answer(model: &Model, text: &str, exact: bool) -> Answer {
    let mut options = Options::default();
    (options.exact, options.smallest) = (exact, exact);
    model.check(text, &options).unwrap_or_else(|error| panic!("{error}")).pop().expect("a property")
}

pub fn number(answer: &Answer) -> f64 {
    let Value::Number(number) = answer.value else { panic!("no number in {answer:?}") };
    number
}

pub fn size(answer: &Answer) -> usize {
    answer.strategies.iter().map(|strategy| strategy.size).sum()
}

/// The options of a search, besides its sizes.
#[derive(Clone, Copy, Default)]
pub struct Kind {
    pub recall: bool,
    pub fallback: bool,
}

pub fn lists_up_to(game: &Game, player: usize, bound: usize, kind: Kind) -> Vec<(usize, List)> {
    lists_ending_in(&game.last_labels(player), game, player, bound, kind)
}

/// As [`lists_up_to`], if a list that names no command may end in these `labels`.
fn lists_ending_in(labels: &[usize], game: &Game, player: usize, bound: usize, kind: Kind) -> Vec<(usize, List)> {
    let (Kind { recall, fallback }, actions, mut all) = (kind, game.actions[player].len(), Vec::new());
    let lasts = Vec::from_iter(0..actions + usize::from(fallback || actions == 0));
    for size in 1..=bound {
        for_each_list((game.atom_names().len(), actions, &lasts), size, recall, &mut |list| {
            let last = list[list.len() - 1].1;
            if last == actions || labels.contains(&last) || list.iter().any(|rule| game.is_command(player, rule.1)) {
                all.push((size, list.clone()));
            }
            true
        });
    }
    all
}

/// Compares values, verdicts at the very optimum, and smallest sizes; and declares each witness to check it again.
fn agree(rng: &mut Rng, game: &Game, members: usize, (each, total): (usize, usize), kind: Kind) {
    let recall = kind.recall;
    let lists: Vec<_> = (0..members).map(|player| lists_up_to(game, player, each, kind)).collect();
    let mut profiles: Vec<(usize, Vec<&List>)> = vec![(0, Vec::new())];
    for own in &lists {
        let longer = profiles.iter().flat_map(|(size, others)| {
            own.iter().map(move |(more, list)| (size + more, [others.clone(), vec![list]].concat()))
        });
        profiles = longer.filter(|(size, _)| *size <= total).collect();
    }
    let goal = [Goal::Reach, Goal::Reach, Goal::Avoid, Goal::ReachWithin(4), Goal::CostWithin(4)][rng.usize(..5)];
    let maximise = rng.bool();
    let (best, smallest) = game.best(&profiles, recall, goal, maximise);

    let model = Model::build(&game.text, &[]).unwrap_or_else(|error| panic!("{error}"));
    let coalition = format!(
        "<<{}>>{{size<={each}, total<={total}{}{}}}",
        PLAYERS[..members].join(","),
        if recall { ", recall" } else { "" },
        if kind.fallback { ", fallback" } else { "" }
    );
    let (optimum, relation) = if maximise { ("max=?", ">") } else { ("min=?", "<") };
    let context = format!("{}\n{coalition} {}", game.text, goal.text(optimum));
    let ask = |question: &str, exact| answer(&model, &format!("{coalition} {}", goal.text(question)), exact);

    let (lower, upper) = ask(optimum, false).bounds.expect("bounds");
    assert!(
        lower - 1e-10 <= best && best <= upper + 1e-10 && upper - lower <= 1e-6 * upper,
        "{best} in {lower}..{upper}\n{context}"
    );
    let found = ask(optimum, true);
    assert!((number(&found) - best).abs() < 1e-10, "{best} against {found:?}\n{context}");
    assert_eq!((size(&found), found.minimal), (smallest, Some(true)), "{context}");
    let fraction = found.exact.clone().expect("a rational");
    let fraction = fraction.split('/').map(|part| format!("{part}.0")).collect::<Vec<_>>().join("/");
    let met = ask(&format!("{relation}={fraction}"), true);
    assert_eq!((&met.value, size(&met)), (&Value::Bool(true), smallest), "{context}");
    assert_eq!(ask(&format!("{relation}{fraction}"), false).value, Value::Bool(false), "{context}");

    let texts: Vec<&str> = found.strategies.iter().map(|strategy| strategy.text.as_str()).collect();
    let bound: Vec<String> = found.strategies.iter().map(|own| format!("{}={}", own.player, own.name)).collect();
    let declared =
        answer(&model, &format!("{}\n<<{}>> {}", texts.join("\n"), bound.join(","), goal.text(optimum)), true);
    assert_eq!(declared.exact, found.exact, "{context}");
    for strategy in &found.strategies {
        // As a sketch it fits its own size, and no smaller one.
        let sketch = strategy.text.replacen('\n', "\n...;\n", 1);
        let fits = |size: usize| {
            let braces = format!("{{size<={size}{}}}", if recall { ", recall" } else { "" });
            answer(
                &model,
                &format!("{sketch}\n<<{}={}>>{braces} P>=0 [ F true ]", strategy.player, strategy.name),
                false,
            )
            .value
        };
        assert_eq!(fits(strategy.size), Value::Bool(true), "{context}");
        assert!(strategy.size == 1 || fits(strategy.size - 1) == Value::Bool(false), "{context}");
    }
}

pub fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let count = std::env::var("NSG_SEEDS").map_or(count, |count| count.parse().expect("a number of seeds"));
    (0..count).map(Rng::with_seed)
}

#[test]
fn memoryless_search_equals_the_enumerator() {
    for mut rng in seeds(40) {
        let (opponents, uniform, bound) = (rng.usize(1..3), rng.bool(), rng.usize(2..6));
        let game = Game::random(&mut rng, 3, [if bound < 5 { 3 } else { 2 }, 1, opponents], uniform);
        agree(&mut rng, &game, 1, (bound, bound), Kind::default());
    }
}

#[test]
fn coalition_search_equals_the_enumerator() {
    for mut rng in seeds(20) {
        let (uniform, sizes) = (rng.bool(), (rng.usize(2..5), rng.usize(3..6)));
        let game = Game::random(&mut rng, 2, [2, 2, 2], uniform);
        agree(&mut rng, &game, 2, sizes, Kind::default());
    }
}

#[test]
fn recall_search_equals_the_enumerator() {
    for mut rng in seeds(10) {
        let (uniform, atoms, members) = (rng.bool(), rng.usize(1..3), 1 + usize::from(rng.u8(..4) == 0));
        let game = Game::random(&mut rng, atoms, [2, members, 2], uniform);
        agree(&mut rng, &game, members, (7 - atoms - (members - 1), 7), Kind { recall: true, fallback: false });
    }
}

#[test]
fn search_with_the_fair_pick_equals_the_enumerator() {
    for mut rng in seeds(20) {
        let (uniform, recall, members) = (rng.bool(), rng.u8(..4) == 0, rng.usize(1..3));
        let game = Game::random(&mut rng, 2, [2, members, 2], uniform);
        let each = 3 + usize::from(recall);
        agree(&mut rng, &game, members, (each, each + members), Kind { recall, fallback: true });
    }
}

#[test]
fn search_with_commands_equals_the_enumerator() {
    for mut rng in seeds(60) {
        let kind = Kind { recall: rng.u8(..5) == 0, fallback: rng.bool() };
        let (game, bound) = (turn_based::random(&mut rng, 2), rng.usize(2..4) + usize::from(kind.recall));
        agree(&mut rng, &game, 1, (bound, bound), kind);
    }
}

#[test]
fn declared_lists_have_the_value_of_the_definition() {
    for mut rng in seeds(30) {
        let (game, recall) = (Game::random(&mut rng, 2, [2, 2, 2], false), rng.bool());
        let (model, lists) =
            (Model::build(&game.text, &[]).unwrap(), lists_up_to(&game, 0, 6, Kind { recall, fallback: false }));
        let (_, list) = rng.choice(&lists).expect("a list");
        let text = declaration("s", "ann", list, &game.atom_names(), &game.actions[0]);
        let found = answer(&model, &format!("{text}<<ann=s>> {}", Goal::Reach.text("max=?")), true);
        assert!((number(&found) - game.value(&game.under(&[list], recall), Goal::Reach, true)).abs() < 1e-10, "{text}");
    }
}

#[test]
fn a_nested_search_decides_each_state_on_its_own() {
    for mut rng in seeds(12) {
        let game = Game::random(&mut rng, 2, [2, 1, 2], true);
        let (model, inner) = (Model::build(&game.text, &[]).unwrap(), "<<ann>>{size<=3} P>=0.3 [ F \"goal\" ]");
        let holds_from = |state: usize| {
            let moved =
                Model::build(&game.text.replacen("];\n[ann", &format!("] init {state};\n[ann"), 1), &[]).unwrap();
            answer(&moved, inner, false).value == Value::Bool(true)
        };
        let count = game.under(&[], false).iter().filter(|(state, _)| holds_from(*state)).count();
        assert_eq!(number(&answer(&model, &format!("filter(count, {inner})"), false)), count as f64, "{}", game.text);
    }
}
