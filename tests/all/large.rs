//! Models that are large enough for several threads, and long tables.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, check, each};

/// A walk with a wide frontier and ever new probabilities. The `late` commands are enabled only far from the start.
fn wide_walk(late: &str) -> Scratch {
    Scratch::new(&format!(
        "mdp module m x : [0..30]; y : [0..30]; z : [0..30]; w : [0..1];
          [a] x<30 -> 1/(2+x+y) : (x'=x+1) + 1-1/(2+x+y) : (y'=min(y+1, 30));
          [] z<30 -> 1/3 : (z'=z+1) + 1/3 : (z'=z+1) + 1/3 : true;
          [] z<30 & x>9 -> 2/3 : (z'=z+1) + 1/3 : true;
          {late}
        endmodule
        rewards x>y : z/7; [a] true : 1; endrewards"
    ))
}

/// The status and both outputs of `nsg`, which must not depend on the threads.
#[track_caller]
fn on_any_threads(scratch: &Scratch, words: &str, more: &[&str]) -> (i32, String) {
    let [one, others @ ..] = ["1", "2", "5"].map(|threads| {
        let output = scratch.command(words, more).env("RAYON_NUM_THREADS", threads).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text.lines().filter(|line| !line.contains("seconds")).collect::<String>())
    });
    assert!(others.iter().all(|other| *other == one), "{:.2000}", one.1);
    one
}

#[test]
fn states_have_the_same_numbers_on_any_number_of_threads() {
    let (status, text) = on_any_threads(&wide_walk("[b] x+y+z=70 -> (w'=1-w);"), "export m.nsg --format drn", &[]);
    assert!(status == 0 && text.matches("state ").count() > 30_000, "{text:.500}");
}

#[test]
fn the_first_error_and_the_first_case_of_a_warning_are_those_of_one_thread() {
    let (status, text) = on_any_threads(&wide_walk("[b] x+y+z>=60 -> (w'=x);"), "check m.nsg --json", &[]);
    assert!(status == 2 && text.contains("a shortest path") && text.contains("40 more steps"), "{text}");
    let rescaled = wide_walk("[b] x+y+z>=60 -> 0.5 : (w'=1) + 0.5+(1+x)/1e9 : true; [c] x+y+z>90 -> true;");
    let (_, text) = on_any_threads(&rescaled, "check m.nsg --json -p", &["Rmax=? [ C<=3 ]"]);
    assert!(text.contains("rescaled") && text.contains("this command is never enabled"), "{text}");
    let widened = wide_walk("[b] x+y+z>=80 & w<2 -> (w'=x);");
    assert_eq!(on_any_threads(&widened, "check m.nsg --json --widen-ranges", &[]).0, 0);
    assert_ne!(on_any_threads(&widened, "check m.nsg --json --max-states 25000", &[]).0, 0);
}

#[test]
fn labels_and_rewards_are_the_same_in_each_part_of_a_large_model() {
    let model = "dtmc module m x : [0..99999]; [] true -> (x'=min(x+1, 99999)); endmodule
        rewards true : mod(x, 300); endrewards";
    let (_, report) =
        check(model, "R=? [ F x=99900 ]; filter(count, mod(x, 7)=3); filter(max, x, mod(x, 7)=3)", &["--threads", "3"]);
    let values =
        Vec::from_iter(report["runs"][0]["results"].as_array().unwrap().iter().map(|own| own["value"].as_f64()));
    assert_eq!(values, [333.0 * 150.0 * 299.0, 14_286.0, 99_998.0].map(Some));
}

/// Conditions on `x`, `y` and `b` of all the shapes that an index takes, and some that it does not.
fn condition(random: &mut Rng) -> String {
    let mut test = || {
        let (variable, constant) = (["x", "y"][random.usize(..2)], random.i32(-1..13));
        match random.usize(..10) {
            0 => ["b", "!b", "x+y=9"][random.usize(..3)].to_owned(),
            1 => format!("!({constant}>{variable})"),
            2 => format!("{variable}{}{constant}", ["<", "<=", ">", ">=", "!="][random.usize(..5)]),
            _ => format!("{variable}={constant}"),
        }
    };
    format!("{} & {}", test(), test())
}

/// `x` and `y` written as sums, which no index looks into.
fn unindexed(text: &str) -> String {
    text.replace('x', "(x+0*y)").replace("y=", "(y+0*x)=").replace("(y>", "((y+0*x)>")
}

#[test]
fn long_tables_mean_what_their_rows_say() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let rows = Vec::from_iter((0..60).map(|_| (condition(&mut random), random.usize(..2), random.usize(1..9))));
        let answers = |spelling: fn(&str) -> String| {
            let (guard, action) = (|row: usize| spelling(&rows[row].0), |row: usize| ["east", "north"][rows[row].1]);
            let items = each(60, |row| {
                format!("{} {} : {};", ["", "[east]", "[north]"][row % 3 * (row % 2)], guard(row), rows[row].2)
            });
            let half = |start: usize| each(10, |row| format!("{} | ", guard(start + row))) + "false";
            let model = format!(
                "mdp module m x : [0..11]; y : [0..11]; b : bool;
                  [east] x<11 -> 0.5 : (x'=x+1) + 0.5 : (b'=!b);
                  [north] true -> 0.6 : (y'=mod(y+1, 12)) + 0.4 : (x'=mod(x+5, 12));
                endmodule rewards {items} endrewards label \"some\" = ({}) | ({});",
                half(0),
                half(10)
            );
            let rules = |mode: fn(usize) -> &'static str| {
                each(60, |row| format!("{} -> {} {};", guard(row), action(row), mode(row)))
            };
            let properties = format!(
                "strategy s for 1 {} true -> north; endstrategy
                strategy t for 1 @1 & y>8 -> east then @0; {} true -> north; endstrategy
                Rmax=? [ C<=30 ]; filter(count, \"some\"); <<1=s>> R=? [ C<=30 ]; <<1=t>> R=? [ C<=30 ]",
                rules(|_| ""),
                rules(|row| if row % 7 == 0 { "then @1" } else { "" })
            );
            let (status, report) = check(&model, &properties, &["--exact"]);
            assert_eq!(status, 0, "{}", report["diagnostics"]);
            Value::from_iter(
                report["runs"][0]["results"].as_array().unwrap().iter().map(|own| json!([own["exact"], own["value"]])),
            )
        };
        assert_eq!(answers(str::to_owned), answers(unindexed), "seed {seed}");
    }
}

#[test]
fn a_long_queue_has_its_mean_length_and_its_rare_overflow() {
    let model = "dtmc const double p; module m n : [0..2000];
        [] true -> p : (n'=min(n+1, 2000)) + 0.3 : (n'=max(n-1, 0)) + 0.7-p : true; endmodule
        rewards true : n; endrewards";
    let value =
        |constant, property| check(model, property, &["-c", constant]).1["runs"][0]["results"][0]["value"].take();
    assert_near(&value("p=0.3", "R=? [ S ]"), 1000.0);
    assert_near(&value("p=0.29", "S=? [ n=2000 ]"), (29.0f64 / 30.0).powi(2000) / 30.0);
}

/// The first player can idle for ever, which wins nothing, so only reaching its winning region counts.
#[test]
fn idling_in_a_parity_game_gains_nothing() {
    let model = "smg player p [go], [wait] endplayer player q [calm], [gust] endplayer
        module m x : [0..40]; t : [0..2];
          [go] t=0 & x<40 -> (x'=x+1) & (t'=1);
          [wait] t=0 -> true;
          [calm] t=1 -> (t'=0);
          [gust] t=1 -> 0.9 : (t'=0) + 0.1 : (t'=2);
        endmodule";
    let (_, report) = check(model, "<<p>> Pmax=? [ (F x=40) & (G t<2) ]", &[]);
    assert_near(&report["runs"][0]["results"][0]["value"], 0.9f64.powi(40));
}
