//! `against`, `subjective`, `--robust` and `with`, against the product of plain enumerations.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use fastrand::Rng;
use nsg::{Model, Options};
use serde_json::Value;

use super::lists::{List, Term, declaration};
use super::oracle::{Game, Goal, Mdp, holds};
use super::{Kind, answer, lists_ending_in, lists_up_to, number, seeds, size, turn_based};
use crate::scratch::{Scratch, assert_refused};

pub fn random_goal(rng: &mut Rng) -> Goal {
    [Goal::Reach, Goal::Reach, Goal::Avoid, Goal::ReachWithin(3), Goal::CostWithin(3)][rng.usize(..5)]
}

/// A size bound with the options of a search.
#[derive(Clone, Copy)]
pub struct Braces(pub usize, pub Kind);

impl Braces {
    /// Lists with recall get two more symbols, since their last rule and a star take those.
    pub fn random(rng: &mut Rng, size: usize) -> Self {
        let kind = Kind { recall: rng.u8(..5) == 0, fallback: rng.u8(..5) == 0 };
        Braces(if kind.recall { size.min(2) + 2 } else { size }, kind)
    }

    pub fn text(self, more: &str) -> String {
        let Braces(size, Kind { recall, fallback }) = self;
        format!(
            "{{size<={size}{}{}{more}}}",
            if recall { ", recall" } else { "" },
            if fallback { ", fallback" } else { "" }
        )
    }
}

fn always() -> Rc<Term> {
    Rc::new(Term::Star(Rc::new(Term::Letter(Rc::new(Term::True)))))
}

/// `list` as one with recall, so that it can play beside others that have it.
fn with_recall(list: &List, kind: Kind) -> List {
    let guard = |own: &Rc<Term>| Rc::new(Term::Then(always(), Rc::new(Term::Letter(own.clone()))));
    list.iter().map(|(own, action)| (if kind.recall { own.clone() } else { guard(own) }, *action)).collect()
}

/// The total lists of `player`, in a model that has these `reachable` states.
pub fn total_lists(game: &Game, player: usize, Braces(bound, kind): Braces, reachable: &BTreeSet<usize>) -> Vec<List> {
    let moves = game.actions[player].len();
    let is_total = |list: &List| {
        reachable.iter().map(|&state| &game.states[state]).all(|state| {
            let decides = |(guard, action): &(Rc<Term>, usize)| {
                (if kind.recall { *guard == always() } else { holds(guard, &state.atoms) })
                    && (*action == moves || state.enables(player, *action))
            };
            (0..moves).filter(|&action| state.enables(player, action)).count() < 2 || list.iter().any(decides)
        })
    };
    let all = lists_ending_in(&game.last_labels_among(player, reachable), game, player, bound, kind);
    all.into_iter().map(|(_, list)| list).filter(is_total).map(|list| with_recall(&list, kind)).collect()
}

/// Values of MDPs, each computed once.
struct Values<'a> {
    game: &'a Game,
    maximise: bool,
    known: HashMap<(Mdp, String), f64>,
}

impl Values<'_> {
    /// The score of `lists`, which is their value if the coalition maximises, and else its negative.
    fn score(&mut self, start: usize, lists: &[&List], goal: Goal) -> f64 {
        let Values { game, maximise, known } = self;
        let known = known.entry((game.under_from(start, lists, true), format!("{goal:?}")));
        *known.or_insert_with_key(|(mdp, _)| game.value(mdp, goal, *maximise)) * if *maximise { 1.0 } else { -1.0 }
    }
}

/// A question about ann's lists, which must serve several cases.
struct Question<'a> {
    game: &'a Game,
    ann: Braces,
    /// Without these, bob is unrestricted.
    bob: Option<Braces>,
    is_subjective: bool,
    /// The initial states and the goal at each point.
    points: Vec<(Vec<usize>, Goal)>,
    maximise: bool,
}

impl Question<'_> {
    fn starts(&self, initial: &[usize]) -> BTreeSet<usize> {
        let game = self.game;
        let seen = |state: usize| {
            let state = &game.states[state];
            (&state.atoms, BTreeSet::from_iter(state.taking[0].iter().map(|own| own.0)))
        };
        let is_start =
            |&state: &usize| initial.iter().any(|&own| own == state || self.is_subjective && seen(own) == seen(state));
        game.reachable(initial).into_iter().filter(is_start).collect()
    }

    /// The best value, and the least size that attains it. `None` if ann has no list, and an error if bob has none.
    fn best(&self) -> Result<Option<(f64, usize)>, ()> {
        let (game, Braces(bound, kind)) = (self.game, self.ann);
        let (mut labels, mut cases) = (Vec::from_iter(0..game.actions[0].len()), Vec::new());
        for (initial, goal) in &self.points {
            let reachable = game.reachable(initial);
            labels.retain(|label| game.last_labels_among(0, &reachable).contains(label));
            let replies = self
                .bob
                .map_or(vec![None], |own| total_lists(game, 1, own, &reachable).into_iter().map(Some).collect());
            replies.first().ok_or(())?;
            cases.extend(
                self.starts(initial)
                    .into_iter()
                    .flat_map(|start| replies.clone().into_iter().map(move |reply| (start, reply, *goal))),
            );
        }
        let mut values = Values { game, maximise: self.maximise, known: HashMap::new() };
        let mut best = None::<(f64, usize)>;
        for (size, list) in lists_ending_in(&labels, game, 0, bound, kind) {
            let (list, floor) = (with_recall(&list, kind), best.map_or(f64::NEG_INFINITY, |best| best.0 + 1e-10));
            let mut scores = cases.iter().map(|(start, reply, goal)| {
                values.score(*start, &Vec::from_iter([&list].into_iter().chain(reply)), *goal)
            });
            let worst = scores.try_fold(f64::INFINITY, |worst, score| (score > floor).then_some(score.min(worst)));
            best = worst.map(|worst| (worst, size)).or(best);
        }
        Ok(best.map(|(score, size)| (score.abs(), size)))
    }

    /// Compares values, verdicts at the very optimum and smallest sizes, and declares the witness and the reply to check
    /// them again. `goal` is the text for all points. Says whether there was a value.
    fn agree(&self, model: &str, flags: &[&str], goal: impl Fn(&str) -> String) -> bool {
        let subjective = if self.is_subjective { ", subjective" } else { "" };
        let against = self.bob.map_or(String::new(), |own| format!(" against <<bob>>{}", own.text("")));
        let (scratch, searched) = (Scratch::new(model), format!("<<ann>>{}{against}", self.ann.text(subjective)));
        let (optimum, relation) = if self.maximise { ("max=?", ">") } else { ("min=?", "<") };
        let context = format!("{model}\n{searched} {} {flags:?}", goal(optimum));
        let run = |text: &str, more: &[&str]| scratch.check(&[&["m.nsg", "-p", text], flags, more].concat());
        let ask = |coalition: &str, question: &str, more: &[&str]| {
            let (status, mut json) = run(&format!("{coalition} {}", goal(question)), more);
            assert_eq!((status, json["runs"].as_array().unwrap().len()), (0, 1), "{json:#}\n{context}");
            json["runs"][0]["results"][0].take()
        };
        let (best, smallest) = match self.best() {
            Ok(Some(best)) => best,
            Ok(None) => return ask(&searched, optimum, &[])["value"].is_null().then_some(false).expect(&context),
            Err(()) => {
                assert_refused(run(&format!("{searched} {}", goal(optimum)), &[]), "no total list");
                return false;
            }
        };
        let rough = ask(&searched, optimum, &[]);
        let [lower, upper] = ["lower", "upper"].map(|end| rough[end].as_f64().unwrap());
        assert!(
            lower - 1e-10 <= best && best <= upper + 1e-10 && upper - lower <= 1e-6 * upper,
            "{best}: {rough}\n{context}"
        );
        let found = ask(&searched, optimum, &["--exact", "--smallest"]);
        let size = |result: &Value| result["strategies"][0]["size"].as_u64().map(|size| size as usize);
        assert!((found["value"].as_f64().unwrap() - best).abs() < 1e-10, "{best}: {found}\n{context}");
        assert_eq!(size(&found), Some(smallest), "{context}");
        let fraction = found["exact"].as_str().expect(&context).replace('/', ".0/") + ".0";
        let met = ask(&searched, &format!("{relation}={fraction}"), &["--smallest"]);
        assert_eq!((&met["value"], size(&met)), (&true.into(), Some(smallest)), "{context}");
        assert_eq!(ask(&searched, &format!("{relation}{fraction}"), &[])["value"], false, "{context}");

        let (text, braces) = (
            |field: &str| found[field][0]["text"].as_str().unwrap(),
            if self.is_subjective { "{subjective}" } else { "" },
        );
        let declared = format!("{}\n<<ann=found_ann>>{braces}", text("strategies"));
        assert_eq!(ask(&(declared.clone() + &against), optimum, &["--exact"])["exact"], found["exact"], "{context}");
        if self.bob.is_some() && self.points.len() == 1 {
            let both = format!("{}\n{declared} against <<bob=reply_bob>>", text("replies"));
            assert_eq!(ask(&both, optimum, &["--exact"])["exact"], found["exact"], "{context}");
        }
        true
    }
}

#[test]
fn against_equals_the_product_of_two_enumerations() {
    let agree = |mut rng: Rng| {
        let (eve, uniform, larger) = (rng.usize(1..3), rng.u8(..4) == 0, rng.usize(..2));
        let (game, goal) = (&Game::random(&mut rng, 2, [2, 2 + larger, eve], uniform), random_goal(&mut rng));
        let (ann, bob) = (Braces::random(&mut rng, 3 - larger), Some(Braces::random(&mut rng, 2 + larger)));
        let question = Question {
            game,
            ann,
            bob,
            is_subjective: rng.u8(..4) == 0,
            points: vec![(vec![0], goal)],
            maximise: rng.bool(),
        };
        question.agree(&game.text, &[], |question| goal.text(question))
    };
    assert!(seeds(24).map(agree).filter(|&has_value| has_value).count() > 0);
}

#[test]
fn subjective_equals_the_enumeration_from_all_look_alike_states() {
    for mut rng in seeds(20) {
        let game = match rng.bool() {
            true => turn_based::random(&mut rng, 1),
            false => Game::random(&mut rng, 1, [2, 1, 2], true),
        };
        let (game, goal, ann) = (&game, random_goal(&mut rng), Braces::random(&mut rng, 3));
        let question =
            Question { game, ann, bob: None, is_subjective: true, points: vec![(vec![0], goal)], maximise: rng.bool() };
        assert!(question.agree(&game.text, &[], |question| goal.text(question)));
    }
}

#[test]
fn robust_equals_the_enumeration_at_all_points() {
    for mut rng in seeds(20) {
        let (uniform, has_reply, two_starts) = (rng.bool(), rng.u8(..3) == 0, rng.bool());
        let (game, goal) = (&Game::random(&mut rng, 2, [2, 2, 1], uniform), random_goal(&mut rng));
        // The points differ in their initial states, and in their step bounds.
        let goal_at = |point: usize| match goal {
            Goal::ReachWithin(_) => Goal::ReachWithin(point + 2),
            Goal::CostWithin(_) => Goal::CostWithin(point + 2),
            other => other,
        };
        let points =
            (0..3).map(|point| ((point..=point + usize::from(two_starts)).collect(), goal_at(point))).collect();
        let model = format!("{}const int K;\ninit s>=K & s<=K+{} endinit\n", game.text, u8::from(two_starts));
        let (ann, bob) = (Braces::random(&mut rng, 3), has_reply.then(|| Braces::random(&mut rng, 2)));
        let question = Question { game, ann, bob, is_subjective: rng.u8(..4) == 0, points, maximise: rng.bool() };
        question.agree(&model, &["--robust", "-c", "K=0:2"], |question| goal.text(question).replace("<=3 ", "<=K+2 "));
    }
}

#[test]
fn a_limited_opponent_with_commands_follows_only_total_lists() {
    let mut refused = 0;
    for mut rng in seeds(60) {
        let (game, goal, maximise) = (&turn_based::random(&mut rng, 2), random_goal(&mut rng), rng.bool());
        let (bound, model) = (rng.usize(1..4), Model::build(&game.text, &[]).unwrap());
        let braces = Braces::random(&mut rng, bound);
        let mut values = Values { game, maximise, known: HashMap::new() };
        let lists = total_lists(game, 0, braces, &game.reachable(&[0]));
        let worst = lists.iter().map(|list| values.score(0, &[list], goal)).reduce(f64::min).map(f64::abs);
        let query =
            format!("<<>> against <<ann>>{} {}", braces.text(""), goal.text(if maximise { "max=?" } else { "min=?" }));
        match (worst, model.check(&query, &Options::default())) {
            (Some(worst), Ok(found)) => {
                assert!((number(&found[0]) - worst).abs() <= 1e-6 * worst + 1e-10, "{worst}: {found:?}\n{}", game.text)
            }
            (None, Err(error)) if error.to_string().contains("no total list") => refused += 1,
            (worst, found) => panic!("{worst:?}: {found:?}\n{}\n{query}", game.text),
        }
    }
    assert!(refused > 0);
}

/// With one atom there are two blocks, each with an order of the moves, so size 12 is nearly always any size.
#[test]
fn an_unbounded_opponent_does_as_well_as_its_largest_lists() {
    for mut rng in seeds(20) {
        let game =
            if rng.bool() { turn_based::random(&mut rng, 1) } else { Game::random(&mut rng, 1, [2, 1, 2], false) };
        let (model, goal) = (Model::build(&game.text, &[]).unwrap(), random_goal(&mut rng).text("max=?"));
        let [any, large] = ["unbounded", "size<=12"]
            .map(|bound| answer(&model, &format!("<<>> against <<ann>>{{{bound}}} {goal}"), true));
        assert_eq!(any.exact, large.exact, "{}\n{goal}", game.text);
        let declared = answer(&model, &format!("{}\n<<>> against <<ann=reply_ann>> {goal}", any.replies[0].text), true);
        assert_eq!(declared.exact, any.exact, "{}\n{goal}", game.text);
    }
}

#[test]
fn members_with_options_of_their_own_equal_the_enumeration() {
    for mut rng in seeds(24) {
        let (uniform, larger, total) = (rng.bool(), rng.usize(..2), rng.usize(4..8));
        let (game, goal, maximise) =
            (&Game::random(&mut rng, 2, [2, 2, 2], uniform), random_goal(&mut rng), rng.bool());
        let braces = [Braces::random(&mut rng, 3 - larger), Braces::random(&mut rng, 1 + 2 * larger)];
        let [ann, bob] = [0, 1].map(|player| {
            let Braces(bound, kind) = braces[player];
            Vec::from_iter(
                lists_up_to(game, player, bound, kind).iter().map(|(size, list)| (*size, with_recall(list, kind))),
            )
        });
        let pairs = ann.iter().flat_map(|(one, a)| bob.iter().map(move |(other, b)| (one + other, vec![a, b])));
        let (best, smallest) = game.best(&Vec::from_iter(pairs.filter(|pair| pair.0 <= total)), true, goal, maximise);
        let [ann, bob] = [braces[0].text(""), braces[1].text(&format!(", total<={total}"))];
        let query = format!("<<ann with {ann}, bob>>{bob} {}", goal.text(if maximise { "max=?" } else { "min=?" }));
        let found = answer(&Model::build(&game.text, &[]).unwrap(), &query, true);
        assert!(
            (number(&found) - best).abs() < 1e-10 && size(&found) == smallest,
            "{best}, {smallest}: {found:?}\n{}",
            game.text
        );
    }
}

/// The reference here is nsg's own value of each declared list beside the unrestricted member.
#[test]
fn a_searched_member_beside_an_unrestricted_one_has_the_best_declared_list() {
    for mut rng in seeds(12) {
        let (game, goal) = (&Game::random(&mut rng, 2, [2, 2, 2], false), Goal::ReachWithin(3).text("max=?"));
        let (model, Braces(bound, kind)) = (Model::build(&game.text, &[]).unwrap(), Braces::random(&mut rng, 2));
        let actions = [&game.actions[0][..], &["*".into()]].concat();
        let value = |(_, list): &(usize, List)| {
            let declared = declaration("own", "ann", list, &game.atom_names(), &actions);
            number(&answer(&model, &format!("{declared}<<ann=own, bob>> {goal}"), false))
        };
        let best = lists_up_to(game, 0, bound, kind).iter().map(value).fold(0.0, f64::max);
        let found = answer(&model, &format!("<<ann with {}, bob>> {goal}", Braces(bound, kind).text("")), false);
        assert!((number(&found) - best).abs() <= 3e-6 * best, "{best}: {found:?}\n{}", game.text);
    }
}
