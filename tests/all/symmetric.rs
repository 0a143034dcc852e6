//! `symmetric`: one list for all searched members, against plain enumerations on seeded random games.

use std::rc::Rc;

use fastrand::Rng;
use nsg::{Answer, Model, Options, Value};
use serde_json::json;

use crate::scratch::{Scratch, assert_near, assert_refused, check, each};
use crate::search::lists::{List, Term, for_each_list};
use crate::search::oracle::{Game, Goal};
use crate::search::{Kind, answer, number, seeds, size};

/// Two stations share a channel, and see nothing. A message gets through if just one of them sends.
const STATIONS: &str = r#"csg
player a radio_a endplayer
player b radio_b endplayer
module radio_a [send_a] true -> true; [wait_a] true -> true; endmodule
module radio_b [send_b] true -> true; [wait_b] true -> true; endmodule
module channel
  through : bool; x : [0..2]; y : [0..3];
  [send_a,wait_b] true -> (through'=true);
  [wait_a,send_b] true -> (through'=true);
endmodule
rewards "power" [send_a] true : 1; [send_b] true : 1; endrewards
observe a : ;
observe b : ;
"#;

/// `term` over the atoms that come two later.
fn shifted(term: &Term) -> Rc<Term> {
    Rc::new(match term {
        Term::True => Term::True,
        Term::Atom(atom) => Term::Atom(atom + 2),
        Term::Not(a) => Term::Not(shifted(a)),
        Term::Letter(a) => Term::Letter(shifted(a)),
        Term::Star(a) => Term::Star(shifted(a)),
        Term::And(a, b) => Term::And(shifted(a), shifted(b)),
        Term::Or(a, b) => Term::Or(shifted(a), shifted(b)),
        Term::Then(a, b) => Term::Then(shifted(a), shifted(b)),
        Term::Either(a, b) => Term::Either(shifted(a), shifted(b)),
    })
}

/// Ann sees the first two atoms and bob the other two. Their values come from a solver that shares no code with nsg.
#[test]
fn one_list_equals_the_enumerator() {
    for mut rng in seeds(40) {
        let (kind, uniform) = (Kind { recall: rng.u8(..4) == 0, fallback: rng.u8(..3) == 0 }, rng.bool());
        let (Kind { recall, fallback }, actions) = (kind, if kind.recall { 2 } else { rng.usize(2..4) });
        let (game, bound) = (Game::random(&mut rng, 4, [actions, actions, 2], uniform), rng.usize(2..5));
        let bound = bound + usize::from(recall);
        let mut lasts = Vec::from_iter(game.last_labels(0).into_iter().filter(|own| game.last_labels(1).contains(own)));
        lasts.extend(fallback.then_some(actions));
        let mut pairs: Vec<(usize, [List; 2])> = Vec::new();
        for size in 1..=bound {
            for_each_list((2, actions, &lasts), size, recall, &mut |list| {
                let copy = list.iter().map(|(guard, action)| (shifted(guard), *action)).collect();
                pairs.push((2 * size, [list.clone(), copy]));
                true
            });
        }
        let goal = [Goal::Reach, Goal::Avoid, Goal::ReachWithin(4), Goal::CostWithin(4)][rng.usize(..4)];
        let (maximise, model) = (rng.bool(), Model::build(&game.text, &[]).unwrap());
        let coalition = format!(
            r#"observe ann : "p0", "p1"; observe bob : "p2", "p3"; <<ann,bob>>{{{}, symmetric{}{}}}"#,
            if rng.bool() { format!("size<={bound}") } else { format!("total<={}", 2 * bound + rng.usize(..2)) },
            if recall { ", recall" } else { "" },
            if fallback { ", fallback" } else { "" }
        );
        let ask = |question: &str| answer(&model, &format!("{coalition} {}", goal.text(question)), true);
        let (optimum, relation) = if maximise { ("max=?", ">") } else { ("min=?", "<") };
        let (found, context) = (ask(optimum), format!("{}\n{coalition} {}", game.text, goal.text(optimum)));
        if pairs.is_empty() {
            assert_eq!((found.value, ask(">=0").value), (Value::Nothing, Value::Bool(false)), "{context}");
            continue;
        }
        let profiles = Vec::from_iter(pairs.iter().map(|(size, lists)| (*size, Vec::from_iter(lists))));
        let (best, smallest) = game.best(&profiles, recall, goal, maximise);
        assert!((number(&found) - best).abs() < 1e-10, "{best} against {found:?}\n{context}");
        assert_eq!((size(&found), found.minimal), (smallest, Some(true)), "{context}");
        let fraction = found.exact.expect("a rational").replace('/', ".0/");
        let verdicts = ["=", ""].map(|equal| ask(&format!("{relation}{equal}{fraction}")).value);
        assert_eq!(verdicts, [true, false].map(Value::Bool), "{context}");
    }
}

/// A random game of some members against eve. Each member sees an integer, and theirs need not take the same values.
/// Play ends at `s=5` or `s=6`.
struct Team {
    model: Model,
    text: String,
    members: usize,
    /// The moves of each member, with `$` for its number.
    moves: &'static [&'static str],
}

impl Team {
    fn random(rng: &mut Rng, is_concurrent: bool) -> Self {
        let members = rng.usize(2..4);
        let seen = Vec::from_iter((0..members * 7).map(|_| rng.usize(..3)));
        let to = |state| format!("(s'={state})") + &each(members, |i| format!("&(x{i}'={})", seen[7 * i + state]));
        let mut update = |state: usize, share: usize| {
            let [next, any, end] = [(state + 1) % 5, rng.usize(..7), rng.usize(5..7)].map(to);
            format!("1/16 : {next} + {share}/16 : {any} + {}/16 : {end};\n", 15 - share)
        };
        let mut text = format!("{} global s : [0..6];\n", if is_concurrent { "csg" } else { "smg" });
        text += &each(members, |i| format!("global x{i} : [0..2] init {}; observe p{i} : x{i};\n", seen[7 * i]));
        if is_concurrent {
            text += "player eve of_eve endplayer module of_eve [e0] true -> true; [e1] true -> true; endmodule\n";
            text += &each(members, |i| {
                format!("player p{i} m{i} endplayer module m{i} [a{i}] true -> true; [b{i}] true -> true; endmodule\n")
            });
            text += "module world\n";
            for (state, bits) in (0..5).flat_map(|state| (0..2usize << members).map(move |bits| (state, bits))) {
                let joint = each(members, |i| format!(",{}{i}", ["a", "b"][bits >> (i + 1) & 1]));
                text += &format!("[e{}{joint}] s={state} -> {}", bits & 1, update(state, 11));
            }
        } else {
            for i in 0..members {
                text += &format!("player p{i} m{i}, [a{i}] endplayer module m{i}\n");
                for (label, share) in [(format!("a{i}"), 11), (String::new(), 9), (String::new(), 13)] {
                    text += &format!("[{label}] s<4 & mod(s,{members})={i} -> {}", update(i, share));
                }
                text += "endmodule\n";
            }
            text += &format!("player eve of_eve endplayer module of_eve [] s=4 -> {}", update(4, 11));
            text += &format!("[] s=4 -> {}", update(4, 9));
        }
        text += "endmodule\n";
        let moves: &[_] = if is_concurrent { &["a$", "b$"] } else { &["a$", "m$#2", "m$#3", "m$#*"] };
        Team { model: Model::build(&text, &[]).unwrap_or_else(|error| panic!("{error}")), text, members, moves }
    }

    fn coalition(&self, member: impl Fn(usize) -> String) -> String {
        format!("<<{}>>", Vec::from_iter((0..self.members).map(member)).join(","))
    }

    fn search(&self, options: &str, operator: &str) -> Answer {
        let coalition = self.coalition(|i| format!("p{i}"));
        answer(&self.model, &format!("{coalition}{{{options}, symmetric}} {operator}"), false)
    }

    /// All lists of at most `size`, which is below 4, so that each guard is one symbol.
    fn lists(&self, size: usize, has_modes: bool) -> Vec<String> {
        let guards = ["true", "x$<=0", "x$>0", "x$<=1", "x$>1", "x$=1", "x$!=1", "@0", "@1"];
        let (guards, nexts) = if has_modes { (&guards[..], &["", " then @1"][..]) } else { (&guards[..7], &[""][..]) };
        let mut all = Vec::new();
        for (action, next) in self.moves.iter().flat_map(|action| nexts.iter().map(move |next| (action, next))) {
            let Some(left) = size.checked_sub(1 + usize::from(!next.is_empty())) else { continue };
            all.push(format!("true -> {action}{next};"));
            for rest in self.lists(left, has_modes) {
                all.extend(guards.iter().map(|guard| format!("{guard} -> {action}{next}; {rest}")));
            }
        }
        all
    }

    /// The value of `operator` where each member is declared to follow its copy of a list, for each of `lists`.
    fn values(&self, lists: &[String], operator: &str) -> Vec<f64> {
        let query = |at: usize| {
            let copy = |i: usize| lists[at].replace('$', &i.to_string());
            let copies = each(self.members, |i| format!("strategy l{at}_{i} for p{i} {} endstrategy\n", copy(i)));
            format!("{copies}{}{operator};\n", self.coalition(|i| format!("p{i}=l{at}_{i}")))
        };
        let answers = self.model.check(&each(lists.len(), query), &Options::default());
        answers.unwrap_or_else(|error| panic!("{error}")).iter().map(number).collect()
    }

    #[track_caller]
    fn assert_best(&self, found: &Answer, values: impl IntoIterator<Item = f64>) {
        let best = values.into_iter().fold(0.0, f64::max);
        assert!((number(found) - best).abs() < 3e-6, "{best} against {found:?}\n{}", self.text);
    }
}

const WINNING: &str = "Pmax=? [ F s=6 ]";

/// Three rules can treat the three values of an integer in any way, so no larger list does better.
#[test]
fn integers_commands_and_any_size_equal_the_declared_lists() {
    for (mut rng, is_concurrent) in seeds(8).zip([true, false].into_iter().cycle()) {
        let team = Team::random(&mut rng, is_concurrent);
        team.assert_best(&team.search("size<=2", WINNING), team.values(&team.lists(2, false), WINNING));
        let (moves, mut tables) = (team.moves, Vec::new());
        for (a, b) in moves.iter().flat_map(|a| moves.iter().map(move |b| (a, b))) {
            tables.extend(moves.iter().map(|c| format!("x$=0 -> {a}; x$=1 -> {b}; true -> {c};")));
        }
        let values = team.values(&tables, WINNING);
        for options in ["size<=3", "unbounded"] {
            team.assert_best(&team.search(options, WINNING), values.iter().copied());
        }
    }
}

#[test]
fn modes_equal_the_declared_lists() {
    for mut rng in seeds(2) {
        let team = Team::random(&mut rng, true);
        team.assert_best(&team.search("size<=3, modes<=2", WINNING), team.values(&team.lists(3, true), WINNING));
    }
}

#[test]
fn several_objectives_equal_the_declared_lists() {
    for (mut rng, is_concurrent) in seeds(6).zip([true, false].into_iter().cycle()) {
        let team = Team::random(&mut rng, is_concurrent);
        let lists = team.lists(2, false);
        let [winning, losing] = [WINNING, "Pmax=? [ F<=2 s=5 ]"].map(|operator| team.values(&lists, operator));
        let least = losing[rng.usize(..lists.len())] * 0.9999;
        let found = team.search("size<=2", &format!("multi({WINNING}, P>={least} [ F<=2 s=5 ])"));
        team.assert_best(&found, winning.into_iter().zip(losing).filter(|own| own.1 >= least).map(|own| own.0));
    }
}

#[test]
fn limited_opponents_and_look_alike_starts_equal_the_declared_lists() {
    for (mut rng, is_concurrent) in seeds(4).zip([true, false].into_iter().cycle()) {
        let team = Team::random(&mut rng, is_concurrent);
        let (lists, members) = (team.lists(2, false), team.coalition(|i| format!("p{i}")));
        let against = format!(" against <<eve>>{{size<=1}} {WINNING}");
        team.assert_best(&team.search("size<=2", &against), team.values(&lists, &against));
        let subjective = team.values(&lists, &format!("{{subjective}} {WINNING}"));
        team.assert_best(&team.search("size<=2, subjective", WINNING), subjective);
        // As limited opponents, with eve on their side, the members try to win just as well.
        let query = format!("<<>> against {members}{{size<=2, symmetric}} Pmin=? [ F s=6 ]");
        team.assert_best(&answer(&team.model, &query, false), team.values(&lists, "Pmin=? [ F s=6 ]"));
    }
}

#[test]
fn no_coin_on_a_grid_beats_the_best_coin() {
    for mut rng in seeds(4) {
        let (team, mut lists) = (Team::random(&mut rng, true), Vec::new());
        for (guard, share) in ["true", "x$=0", "x$=1", "x$=2"].iter().flat_map(|own| (0..=8).map(move |at| (own, at))) {
            let coin = format!("{share}/8 : a$ + {}/8 : b$", 8 - share);
            lists.extend(team.moves.iter().map(|last| format!("{guard} -> {coin}; true -> {last};")));
        }
        let found = team.search("size<=2, randomised", WINNING);
        team.assert_best(&found, team.values(&lists, WINNING).into_iter().chain([number(&found)]));
        let rules = |at: usize| found.strategies[at].text.split_once('\n').unwrap().1.to_owned();
        let renamed =
            ["x", "a", "b"].iter().fold(rules(0), |text, own| text.replace(&format!("{own}0"), &format!("{own}1")));
        assert_eq!(renamed, rules(1));
    }
}

#[test]
fn a_nested_threshold_agrees_with_the_optimum_of_each_state() {
    for mut rng in seeds(4) {
        let team = Team::random(&mut rng, true);
        let coalition = team.coalition(|i| format!("p{i}")) + "{size<=2, symmetric}";
        let least = number(&team.search("size<=2", WINNING)) * 0.99;
        let claim = format!("({coalition} P>={least} [ F s=6 ]) <=> ({coalition} {WINNING}) >= {least}");
        assert_eq!(answer(&team.model, &format!("filter(forall, {claim})"), false).value, Value::Bool(true));
    }
}

#[test]
fn a_shared_coin_breaks_the_symmetry() {
    let scratch = Scratch::new(STATIONS);
    let best = |options: &str| scratch.result("m.nsg", &format!("<<a,b>>{{{options}}} Pmax=? [ X through ]"));
    assert_eq!([&best("size<=2")["value"], &best("size<=2, symmetric")["value"]], [&json!(1.0), &json!(0.0)]);
    for options in ["size<=2, randomised", "unbounded, randomised", "size<=1, fallback", "size<=4, recall, randomised"]
    {
        assert_near(&best(&format!("{options}, symmetric"))["value"], 0.5);
    }
    let text = &best("size<=2, randomised, symmetric")["strategies"][1]["text"];
    assert!(text.as_str().unwrap().contains("1/2 : send_b + 1/2 : wait_b"), "{text}");
    // Each sends with 1/4 at most, so 2 * 1/4 * 3/4 is the best.
    let thrifty = r#"<<a,b>>{size<=2, randomised, symmetric} (P>=B [ X through ] & R{"power"}<=0.5 [ C<=1 ])"#;
    let verdicts = ["0.37", "0.38"].map(|bound| scratch.result("m.nsg", &thrifty.replace('B', bound))["value"].take());
    assert_eq!(verdicts, [json!(true), json!(false)]);
}

/// The players win if both go up, or both down. The module has `b`'s commands in the other order.
#[test]
fn actions_match_by_their_position_in_the_player_blocks() {
    let model = |block: &str| {
        format!(
            "smg player a [up_a], [down_a] endplayer player b {block} endplayer module m s : [0..4];
            [up_a] s=0 -> (s'=1); [down_a] s=0 -> (s'=2);
            [down_b] s=1 | s=2 -> (s'= s=2 ? 3 : 4); [up_b] s=1 | s=2 -> (s'= s=1 ? 3 : 4); endmodule"
        )
    };
    let best = |block| Scratch::new(&model(block)).result("m.nsg", "<<a,b>>{size<=3, symmetric} Pmax=? [ F s=3 ]");
    assert_eq!(
        ["[up_b], [down_b]", "[down_b], [up_b]"].map(|block| best(block)["value"].take()),
        [json!(1.0), json!(0.0)]
    );
}

/// Each must go up and then down. They alternate, so a mode that both shared could not tell them which is next.
#[test]
fn members_who_take_turns_each_have_their_own_memory() {
    let scratch = Scratch::new(
        "smg player a [up_a], [down_a] endplayer player b [up_b], [down_b] endplayer module m s : [0..5];
        [up_a] s=0 | s=2 -> (s'= s=0 ? 1 : 5); [down_a] s=0 | s=2 -> (s'= s=2 ? 3 : 5);
        [up_b] s=1 | s=3 -> (s'= s=1 ? 2 : 5); [down_b] s=1 | s=3 -> (s'= s=3 ? 4 : 5); endmodule
        observe a : (s=0); observe b : (s=1);",
    );
    let best = |lines: &str, options: &str| {
        scratch.result("m.nsg", &format!("{lines} <<a,b>>{{{options}, symmetric}} Pmax=? [ F s=4 ]"))["value"].take()
    };
    let (blind, late) = ("observe a : ; observe b : ;", "observe a : (s=1); observe b : (s=2);");
    assert_eq!([best("", "size<=2"), best(blind, "unbounded")], [json!(1.0), json!(0.0)]);
    assert_eq!([best(blind, "size<=3, modes<=2"), best(late, "size<=10, recall")], [json!(1.0), json!(1.0)]);
    assert_near(&best(blind, "size<=2, randomised"), 1.0 / 16.0);
}

#[test]
fn no_list_fits_if_no_last_rule_suits_all_members() {
    let model = STATIONS.replace("[send_a] true -> true", "[send_a] !through -> true");
    let scratch = Scratch::new(&model.replace("[wait_b] true -> true", "[wait_b] !through -> true"));
    let ask = |options: &str, question: &str| {
        scratch.result("m.nsg --explain", &format!("<<a,b>>{{{options}, symmetric}} {question} [ F through ]"))
    };
    for options in ["size<=2", "unbounded"] {
        assert_eq!([&ask(options, "Pmax=?")["value"], &ask(options, "P>=0")["value"]], [&json!(null), &json!(false)]);
        assert!(!ask(options, "P>0").to_string().contains("true -> *"));
    }
    assert_eq!(ask("size<=1, fallback", "Pmax=?")["value"], json!(1.0));
}

#[test]
fn the_front_and_the_explanation_keep_to_one_list() {
    let scratch = Scratch::new(STATIONS);
    let result = scratch.result("m.nsg --front", "<<a,b>>{total<=4, randomised, symmetric} Pmax=? [ X through ]");
    let values = Vec::from_iter(result["front"].as_array().unwrap().iter().map(|point| point["value"].as_f64()));
    assert_eq!(values, [0.0, 0.0, 0.5].map(Some));
    let report = scratch.output("check m.nsg --explain -p", &["<<a,b>>{size<=2, symmetric} P>0 [ F through ]"]);
    assert!(report.contains("no size would do") && report.contains("one list"), "{report}");
}

#[test]
fn members_that_do_not_correspond_are_refused() {
    let query = "<<a,b>>{size<=2, symmetric} Pmax=? [ F through ]";
    for (lines, cause) in [
        ("observe a : through;", "must observe equally many things, and not 1 and 0"),
        ("observe a : through; observe b : x;", "`through` of `a` and `x` of `b` must have the same type and range"),
        ("observe a : y; observe b : x;", "`y` of `a` and `x` of `b` must have the same type and range"),
    ] {
        assert_refused(check(STATIONS, &format!("{lines} {query}"), &[]), cause);
    }
    let more = STATIONS.replace("[wait_b] true -> true;", "[wait_b] true -> true; [jam] true -> true;");
    assert_refused(check(&more, query, &[]), "the move `jam` of `b` has no counterpart among those of `a`");
    let commands = "smg player a [l] endplayer player b [r] endplayer
        module m s : [0..2]; [l] s=0 -> (s'=1); [l] s=0 -> (s'=2); [r] s=1 -> (s'=2); endmodule label \"p\" = s=2;";
    assert_refused(check(commands, &query.replace("through", "s=2"), &[]), "the move `m#1` of `a` has no counterpart");
    let sketch = format!("strategy s for a ...; endstrategy {}", query.replace("<<a", "<<a=s"));
    assert_refused(check(STATIONS, &sketch, &[]), "a sketch is unsupported under `symmetric`");
    Scratch::new(STATIONS).refuses("synth m.nsg -p", &[query], "`nsg synth` does not search with `symmetric`");
}
