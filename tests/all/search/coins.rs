//! The search for the probabilities of randomised rules, and its use of Z3.

use nsg::{Model, Value};

use super::oracle::{Game, Goal};
use super::{answer, number, seeds};
use crate::scratch::{Scratch, assert_unknown, check};

/// Matching pennies, in which a match on heads always wins and a match on tails half the time. In a second round, if
/// the first is skipped by chance, it is the other way about.
const ROUNDS: &str = "csg
    const double skip;
    player me mine endplayer player you yours endplayer
    module mine [heads] true -> true; [tails] true -> true; endmodule
    module yours [high] true -> true; [low] true -> true; endmodule
    module table
      s : [0..4];
      [] s=0 -> 1-skip : (s'=1) + skip : (s'=2);
      [heads,high] s=1 | s=2 -> 1/s : (s'=3) + 1-1/s : (s'=4);
      [tails,low] s=1 | s=2 -> s/2 : (s'=3) + 1-s/2 : (s'=4);
      [heads,low] s=1 | s=2 -> (s'=4);
      [tails,high] s=1 | s=2 -> (s'=4);
    endmodule
    observe me : ;";

#[test]
fn no_point_of_a_grid_beats_the_upper_bound() {
    for mut rng in seeds(16) {
        let game = Game::random(&mut rng, 1, [2, 1, 2], true);
        let (model, goal) =
            (Model::build(&game.text, &[]).unwrap(), [Goal::Reach, Goal::Avoid, Goal::CostWithin(3)][rng.usize(..3)]);
        let found = answer(&model, &format!("<<ann>>{{size<=2, randomised}} {}", goal.text("max=?")), false);
        let (lower, upper) = found.bounds.expect("bounds");
        assert!(upper - lower <= 1e-6 * upper, "{found:?}\n{}", game.text);
        for (guard, last, twelfths) in
            ["true", "\"p0\""].into_iter().flat_map(|g| (0..22).map(move |i| (g, i % 2, 1 + i / 2)))
        {
            let rules = format!("{guard} -> {twelfths}/12 : ann0 + {}/12 : ann1; true -> ann{last};", 12 - twelfths);
            let point = answer(
                &model,
                &format!("strategy s for ann {rules} endstrategy <<ann=s>> {}", goal.text("max=?")),
                false,
            );
            assert!(point.bounds.expect("bounds").0 <= upper, "{rules} beats {found:?}\n{}", game.text);
        }
    }
}

#[test]
fn the_best_coin_is_a_small_fraction() {
    let model = Model::build(ROUNDS, &["skip=0"]).unwrap();
    let found = answer(&model, "<<me>>{size<=2, randomised} Pmax=? [ F s=3 ]", true);
    assert_eq!(found.exact.as_deref(), Some("1/3"));
    assert!(found.strategies[0].text.contains("1/3 : heads + 2/3 : tails"), "{found:?}");
    assert_eq!(answer(&model, "<<me>>{size<=2, randomised} P>1/3 [ F s=3 ]", false).value, Value::Bool(false));
    assert_eq!(answer(&model, "<<me>>{size<=2} P>0 [ F s=3 ]", false).value, Value::Bool(false));
}

/// Asserts that the optimum of `property` is proved to be `expected`, and returns the list.
fn proved(model: &str, property: &str, expected: f64) -> String {
    let found = answer(&Model::build(model, &[]).unwrap(), property, false);
    let (lower, upper) = found.bounds.expect("bounds");
    assert!((number(&found) - expected).abs() <= 1e-6 * expected && upper - lower <= 1e-6 * expected, "{found:?}");
    assert!(lower <= expected * (1.0 + 1e-14) && expected * (1.0 - 1e-14) <= upper, "{found:?}");
    found.strategies[0].text.clone()
}

/// Each of three rounds is won with probability p(1 − p²), for a coin of its own.
#[test]
fn smooth_irrational_optima_of_three_coins_are_proved() {
    let model = "mdp module m s : [0..3]; round : [0..3];
        [a] s<3 & round<3 -> (s'=s+1);
        [b] s=0 & round<3 -> (s'=3);
        [b] (s=1 | s=2) & round<3 -> (s'=0) & (round'=round+1); endmodule
      observe 1 : round;";
    for options in ["size<=4", "unbounded"] {
        proved(model, &format!("<<1>>{{{options}, randomised}} Pmax=? [ F round=3 ]"), (2.0 / 27f64.sqrt()).powi(3));
    }
}

/// The opponent picks the lesser of p² and 1 − p, which meet at the golden ratio.
#[test]
fn an_irrational_optimum_at_which_replies_tie_is_proved() {
    let model = "smg player me [a], [b] endplayer player you [left], [right] endplayer
      module m s : [0..5];
        [left] s=0 -> (s'=1); [right] s=0 -> (s'=3);
        [a] s=1 -> (s'=2); [a] s=2 -> (s'=4); [b] s=1 | s=2 -> (s'=5); [a] s=3 -> (s'=5); [b] s=3 -> (s'=4); endmodule
      observe me : ;";
    let value = (3.0 - 5f64.sqrt()) / 2.0;
    proved(model, "<<me>>{size<=3, randomised} Pmax=? [ F s=4 ]", value);
    proved(model, "<<me>>{size<=3, randomised} Pmin=? [ G s!=4 ]", 1.0 - value);
    proved(model, "<<me>>{size<=4, randomised, recall} Pmax=? [ F<=3 s=4 ]", value);
}

/// In the middle of the corridor the actions are swapped, so either alone goes round for ever.
#[test]
fn an_optimum_between_infinite_costs_is_proved() {
    let model = "mdp module m s : [0..3];
        [right] s<3 -> (s'=s=1 ? 0 : s+1); [left] s<3 -> (s'=s=1 ? 2 : max(0, s-1)); endmodule
      rewards true : 1; endrewards observe 1 : ;";
    proved(model, "<<1>>{size<=2, randomised} Rmin=? [ F s=3 ]", 6.0 + 32f64.sqrt());
    // With modes, right and left can alternate.
    proved(model, "<<1>>{size<=5, modes<=2, randomised} Rmin=? [ F s=3 ]", 3.0);
}

/// Every coin with `c` loses some plays. It cannot just be left out of a rule, which would then decide in `s=2` too.
#[test]
fn a_supremum_that_a_smaller_support_attains_is_given_with_that_support() {
    let model = "mdp module m s : [0..4];
        [a] s=0 -> (s'=1); [b] s=0 -> (s'=4); [b] s=1 -> (s'=2); [a] s=1 -> (s'=4); [c] s<2 -> (s'=4);
        [a] s=2 -> (s'=3); [b] s=2 -> (s'=4); endmodule
      observe 1 : (s=2);";
    let list = proved(model, "<<1>>{size<=3, randomised} Pmax=? [ F s=3 ]", 0.25);
    assert!(list.contains("1/2 : a + 1/2 : b;") && !list.contains(": c"), "{list}");
}

/// Any chance of leaving is taken in the end, so the value jumps where that chance is 0.
#[test]
fn a_value_that_jumps_at_probability_zero_is_found() {
    let model = "mdp module m s : [0..2];
        [a] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=2); [b] s=0 -> 3/4 : (s'=1) + 1/4 : (s'=2);
        [a] s=1 -> true; [b] s=1 -> (s'=2); endmodule
      observe 1 : ;";
    proved(model, "<<1>>{size<=3, randomised} Pmax=? [ G s!=2 ]", 0.5);
}

/// The first state needs `a` some time, and the second wants it never. So the value 1/2 is only a limit, near which
/// play waits very long.
#[test]
fn a_limit_at_which_play_would_stall_is_approached() {
    let model = "mdp module m s : [0..3];
        [a] s=0 -> 1/2 : (s'=1) + 1/2 : (s'=3); [b] s=0 -> true; [a] s=1 -> (s'=3); [b] s=1 -> (s'=2); endmodule
      observe 1 : ;";
    proved(model, "<<1>>{size<=2, randomised} Pmax=? [ F s=2 ]", 0.5);
}

/// The opponent can keep every list from escaping, but against `a` alone it must risk `y`. So the value is 1 for all
/// coins, although a box that holds that list has no bound near 1.
#[test]
fn a_value_that_the_supports_decide_needs_no_small_boxes() {
    let model = "csg player me mine endplayer player you yours endplayer
      module mine [a] true -> true; [b] true -> true; [c] true -> true; endmodule
      module yours [x] true -> true; [y] true -> true; endmodule
      module m s : [0..3];
        [a,x] s=0 -> true; [a,y] s=0 -> (s'=1); [b,x] s=0 -> (s'=1); [c,x] s=0 -> (s'=1);
        [b,y] s=0 -> 1/2 : (s'=3) + 1/2 : (s'=2); [c,y] s=0 -> 1/2 : (s'=3) + 1/2 : (s'=1);
        [a,x] s=1 -> (s'=2); [b,x] s=1 -> (s'=2); [c,x] s=1 -> 1/2 : (s'=0) + 1/2 : (s'=2);
        [b,y] s=1 -> (s'=2); [c,y] s=1 -> (s'=2); endmodule
      observe me : ;";
    proved(model, "<<me>>{size<=2, randomised} Pmin=? [ F s=2 ]", 1.0);
}

/// Every coin from 1/3 to 2/3 gives 1/4.
#[test]
fn a_flat_optimum_is_bounded_closely() {
    let model = Model::build(ROUNDS, &["skip=0.5"]).unwrap();
    assert_eq!(number(&answer(&model, "<<me>>{size<=2, randomised} Pmax=? [ F s=3 ]", false)), 0.25);
}

#[test]
fn a_tie_needs_z3_and_says_so() {
    let scratch = Scratch::new(ROUNDS);
    let tie = ["m.nsg", "-c", "skip=0.5", "-p", "<<me>>{size<=2, randomised} P>1/4 [ F s=3 ]"];
    scratch.command("check", &tie).env("PATH", "").assert().code(3).stdout(predicates::str::contains("Z3 would help"));
    if has_z3() {
        scratch.command("check", &tie).assert().code(0).stdout(predicates::str::contains("\n  false"));
    }
}

fn has_z3() -> bool {
    let has_z3 = std::process::Command::new("z3").arg("--version").output().is_ok();
    assert!(has_z3 || std::env::var_os("NSG_EXPECT_Z3").is_none(), "z3 is not on the PATH");
    has_z3
}

/// A model and the arguments for a bound that only one coin meets, whose fractions have 70 digits.
fn long_tie() -> (Scratch, [&'static str; 5]) {
    let model = ROUNDS.replace("-> 1/s : (s'=3) + 1-1/s", "-> w : (s'=3) + 1-w") + "const double w = pow(0.9, 70);";
    (Scratch::new(&model), ["m.nsg", "-c", "skip=0", "-p", "<<me>>{size<=2, randomised} P>=w/(1+2*w) [ F s=3 ]"])
}

#[test]
fn a_tie_at_a_long_fraction_is_met() {
    let (scratch, tie) = long_tie();
    let (status, report) = scratch.check(&tie);
    let expected = if has_z3() { (0, Some(true)) } else { (3, None) };
    assert_eq!((status, report["runs"][0]["results"][0]["value"].as_bool()), expected, "{report:#}");
}

#[cfg(unix)]
#[test]
fn a_z3_that_gives_no_answer_is_told_by_its_cause() {
    use std::os::unix::fs::symlink;

    let (scratch, tie) = long_tie();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/search/z3.sh"), scratch.path("z3")).unwrap();
    for (behaviour, cause) in [
        ("echo 'no libz3' >&2; exit 127", "Z3 failed (exit status: 127): no libz3"),
        ("kill -KILL $$", "Z3 failed (signal: 9"),
        (":", "Z3 ended without a reply"),
        ("echo timeout", "within 60 s"),
        ("echo 'unknown (:reason-unknown \"max. memory\")'", "Z3 could not decide it (max. memory)"),
        ("echo '(error \"bad logic\") unsat'", "Z3 reported an error: bad logic"),
        ("echo 'sat ((p_0_0_0 1.0) (p_0_0_1 (- 2.0)))'", "holds no probabilities"),
    ] {
        let mut command = scratch.command("check", &tie);
        command.env("PATH", scratch.path("")).env("BEHAVIOUR", behaviour);
        command.assert().code(3).stdout(predicates::str::contains(cause));
    }
}

#[test]
fn a_tie_in_a_large_game_is_not_put_to_z3() {
    let model = "smg player me [heads], [tails] endplayer player you [wait], [left], [right] endplayer
      module m s : [0..4]; t : [0..2000];
        [wait] t<2000 -> (t'=t+1); [left] t=2000 & s=0 -> (s'=1); [right] t=2000 & s=0 -> (s'=2);
        [heads] s=1 | s=2 -> (s'=s+2); [tails] s=1 -> (s'=4); [tails] s=2 -> 1/2 : (s'=3) + 1/2 : (s'=4); endmodule";
    assert_unknown(check(model, "<<me>>{size<=2, randomised} P>1/3 [ F s=3 ]", &[]), "on up to 2000 states");
}

#[test]
fn of_two_commands_with_one_name_the_opponents_pick_before_the_coin() {
    let text = "mdp module m s : [0..2]; [a] s=0 -> (s'=1); [a] s=0 -> (s'=2); [b] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2); endmodule";
    let property = "strategy s for 1 true -> 1/2 : a + 1/2 : b; true -> a; endstrategy <<1=s>> Pmax=? [ F s=1 ]";
    assert_eq!(number(&answer(&Model::build(text, &[]).unwrap(), property, false)), 0.25);
}
