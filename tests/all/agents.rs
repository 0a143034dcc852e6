//! `against`, `subjective`, `with` and `--robust`, as a user meets them: their reports, and their refusals.
//! `search/cases.rs` compares their values with an enumeration.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_near, assert_refused};

/// A hider picks a hole, and knows whether it rains. The seeker sees mud, which follows the rain three times in four.
const HOLES: &str = "smg
player hider [low], [high] endplayer
player seeker [dig], [climb], [rest] endplayer
module field
  step : [0..3]; rain : bool; mud : bool; up : bool; found : bool;
  [rest] step=0 -> 3/8 : (step'=1) & (rain'=true) & (mud'=true) + 1/8 : (step'=1) & (rain'=true)
                 + 1/8 : (step'=1) & (mud'=true) + 3/8 : (step'=1);
  [low] step=1 -> (step'=2);
  [high] step=1 -> (step'=2) & (up'=true);
  [dig] step=2 -> (step'=3) & (found'=!up);
  [climb] step=2 -> (step'=3) & (found'=up);
  [rest] step=3 -> true;
endmodule
observe hider : rain;
observe seeker : mud;
strategy dry for hider rain -> high; true -> low; endstrategy
strategy digger for seeker true -> dig; endstrategy
strategy idle for seeker mud -> dig; true -> rest; endstrategy
";

/// A cart rolls along a track of length N, and must stop at its end. Each further guard is one more player.
const TRACK: &str = "smg
const int N;
player cart [roll], [stop] endplayer
for i in 1..N player guard{i} [wave{i}] endplayer endfor
module track
  x : [0..N+1]; stopped : bool; waved : bool;
  for i in 1..N [wave{i}] x=i & !waved -> 1/(2*N) : (waved'=true) & (x'=N+1) + 1-1/(2*N) : (waved'=true); endfor
  [roll] !stopped & (x=0 | x>N | waved) -> (x'=min(x+1,N+1)) & (waved'=false);
  [stop] !stopped & (x=0 | x>N | waved) -> (stopped'=true);
endmodule
label \"end\" = x=N;
label \"parked\" = stopped & x=N;
observe cart : x;
";

#[test]
fn the_best_reply_is_in_every_report() {
    let (scratch, query) = (Scratch::new(HOLES), "<<hider>>{size<=2} against <<seeker>>{size<=2} Pmin=? [ F found ]");
    let result = scratch.result("m.nsg --exact --front --explain --html out.html", query);
    assert_eq!((&result["exact"], &result["front"][0]["exact"]), (&json!("3/4"), &json!("1")));
    assert_eq!((&result["replies"][0]["player"], &result["replies"][0]["size"]), (&json!("seeker"), &json!(2)));
    assert_eq!((result["strategies"].as_array().unwrap().len(), &result["worst"]["proved"]), (1, &json!(true)));
    assert!(scratch.read("out.html").contains("reply_seeker"));
    let text = scratch.output("check m.nsg --explain -p", &[query]);
    assert!(text.contains("the opponents' best reply:\n    strategy reply_seeker for seeker"), "{text}");
    // Without its first rule the hider is predictable, and the seeker changes its reply.
    assert!(text.contains("without it: 1 (0.25 worse)"), "{text}");
    assert_near(&scratch.json("simulate m.nsg --runs 10 --json -p", &[query])["upper"], 0.75);
    let exported = scratch.output("export m.nsg -f prism -p", &[query]);
    scratch.write("out.prism", &exported);
    let stated = exported.lines().find_map(|line| line.strip_prefix("// property: ")).unwrap();
    assert_near(&scratch.result("out.prism", stated)["value"], 0.75);
}

#[test]
fn declared_rules_have_both_ends_over_the_limited_replies() {
    let scratch = Scratch::new(HOLES);
    let result = scratch.result("m.nsg", "<<hider=dry>> against <<seeker>>{size<=2} P<0.75 [ F found ]");
    assert_eq!([&result["value"], &result["least"], &result["greatest"]], [&json!(false), &json!(0.25), &json!(0.75)]);
    let both = "<<hider>>{size<=1} against <<seeker=digger>> (P<=0 [ F found ] & P>=1 [ F up ])";
    assert_eq!(scratch.result("m.nsg", both)["value"], true);
    let ladder =
        scratch.json("synth m.nsg --json -p", &["<<hider>>{size<=3} against <<seeker=digger>> Pmin=? [ F found ]"]);
    let verify = ladder["runs"][0]["results"][0]["verify"].as_str().unwrap();
    assert_eq!(scratch.result("m.nsg", verify)["value"], 0.0, "{verify}");
}

#[test]
fn a_list_is_total_in_the_modes_that_it_sets() {
    let scratch = Scratch::new(HOLES);
    let list = |rules: &str| {
        format!("strategy s for seeker {rules} endstrategy <<hider=dry>> against <<seeker=s>> Pmin=? [ F found ]")
    };
    assert_near(&scratch.result("m.nsg", &list("@0 -> dig; true -> rest;"))["value"], 0.5);
    scratch.refuses("check m.nsg -p", &[&list("@0 -> dig; true -> rest then @1;")], "is not total");
    scratch.refuses("check m.nsg -p", &[&list("{true}* . {true} -> dig; {true}* -> rest;")], "`{true}*`");
}

#[test]
fn one_list_serves_points_with_other_players_and_actions() {
    let scratch = Scratch::new(TRACK);
    let robust = |observed: &str| {
        let query = format!("{observed} <<cart>>{{size<=3}} Pmax=? [ F \"parked\" ]");
        scratch.json("check m.nsg -c N=1:3 --robust --exact --explain --html out.html --json -p", &[&query])["runs"]
            .take()
    };
    assert_eq!(robust("")[0]["results"][0]["exact"], "0", "no number is the end of every track");
    let runs = robust("observe cart : x, \"end\";");
    let result = &runs[0]["results"][0];
    assert_eq!((runs.as_array().unwrap().len(), &runs[0]["constants"]), (1, &json!({})));
    assert_eq!((&result["exact"], &result["worst"]["constants"]), (&json!("1/2"), &json!({"N": 1})));
    assert!(scratch.read("out.html").contains("swept points only"));

    let query = "observe cart : x, \"end\"; <<cart>> Pmax=? [ F \"parked\" ]";
    let ladder = scratch.json("synth m.nsg -c N=1:3 --robust --json -p", &[query])["runs"][0]["results"][0].take();
    assert_eq!((&ladder["guarantee"], &ladder["strategies"][0]["size"]), (&json!(0.5), &json!(2)));
    assert_near(&scratch.result("m.nsg -c N=1:3 --robust", ladder["verify"].as_str().unwrap())["value"], 0.5);
}

#[test]
fn a_move_of_one_point_can_be_named_at_all() {
    let commands = "mdp const int K; module m s : [0..2];
        [go] s=0 -> (s'=1); [go] s=0 & K=2 -> (s'=2); [stay] s>0 -> true; endmodule observe 1 : s;";
    let labels = "mdp const int K; module m s : [0..2];
        for i in 1..K [go{i}] s=0 -> (s'=i=K ? 1 : 2); endfor [stop] s=0 -> (s'=2); endmodule observe 1 : s;";
    for (model, size) in [(commands, 1), (labels, 2)] {
        let (scratch, words) = (Scratch::new(model), "m.nsg -c K=1,2 --robust");
        let found = scratch.result(&format!("{words} --explain"), &format!("<<1>>{{size<={size}}} Pmax=? [ F s=1 ]"));
        assert_eq!(found["value"], 1.0, "{found}");
        assert_eq!(found["explanation"]["strategies"][0]["rules"].as_array().unwrap().len(), size, "{found}");
        let declared = format!("{} <<1=found_1>> Pmax=? [ F s=1 ]", found["strategies"][0]["text"].as_str().unwrap());
        let again = scratch.json(&format!("check --json {words} -p"), &[&declared]);
        assert_eq!(
            (&again["runs"][0]["results"][0]["value"], &again["diagnostics"].to_string().contains("never decide")),
            (&json!(1.0), &false)
        );
        let limited = scratch.result(words, "<<>> against <<1>>{size<=3} Pmin=? [ F s=1 ]");
        assert_eq!(limited["atoms"][0]["player"], "1", "{limited}");
    }
}

#[test]
fn the_constants_of_properties_are_swept_beside_a_robust_sweep() {
    let query = "const int K; observe cart : \"end\"; <<cart>>{size<=K} Pmax=? [ F \"parked\" ]";
    let runs = Scratch::new(TRACK).json("check m.nsg -c N=2:3,K=1:2 --robust --json -p", &[query])["runs"].take();
    assert_eq!([&runs[0]["constants"], &runs[1]["constants"]], [&json!({"K": 1}), &json!({"K": 2})]);
    assert_eq!(runs[0]["results"][0]["value"], 0.0);
    assert_near(&runs[1]["results"][0]["value"], 9.0 / 16.0);
}

#[test]
fn a_ladder_under_subjective_is_verified_under_it() {
    let model = "mdp module m x : [0..3] init 2; [on] true -> (x'=min(x+1,3)); [back] true -> (x'=max(x-1,0)); endmodule observe 1 : ;";
    let scratch = Scratch::new(model);
    let ladder =
        scratch.json("synth m.nsg --json -p", &["<<1>>{size<=2, subjective} Tmin=? [ F x=3 ]"])["runs"][0]["results"]
            [0]
        .take();
    assert_eq!((&ladder["guarantee"], &ladder["worst"]["state"]), (&json!(3.0), &json!("x=0")));
    assert_eq!(scratch.result("m.nsg", ladder["verify"].as_str().unwrap())["value"], 3.0);
}

#[test]
fn declared_rules_that_fail_on_some_path_show_one_of_their_worst_case() {
    let last = |result: &Value| result["trace"]["steps"].as_array().unwrap().last().unwrap()["state"].to_string();
    let result = Scratch::new(HOLES).result("m.nsg", "<<hider=dry>> against <<seeker>>{size<=1} A [ G !found ]");
    assert!(result["value"] == false && last(&result).contains("found=true"), "{result}");
    let query = "strategy two for cart x=2 -> stop; true -> roll; endstrategy <<cart=two>> A [ G (stopped => x=N) ]";
    let result = Scratch::new(TRACK).result("m.nsg -c N=2:3 --robust", query);
    assert!(result["worst"]["constants"]["N"] == 3 && last(&result).contains("x=2"), "{result}");
}

#[test]
fn what_does_not_combine_is_refused_by_name() {
    let scratch = Scratch::new(HOLES);
    let (one, two) = ("Pmin=? [ F found ]", "(P<=0.5 [ F found ] & P>=0.5 [ F up ])");
    for (coalition, body, cause) in [
        ("<<hider>>{size<=2} against <<hider>>{size<=2}", one, "on both sides"),
        ("<<hider>> against <<seeker>>{size<=2}", one, "`hider` must follow a natural strategy"),
        ("<<hider=dry>> against <<seeker>>", one, "`seeker` must follow a natural strategy"),
        ("<<hider=dry>> against <<seeker=idle>>", one, "`idle` is not total"),
        ("<<hider=dry>> against <<seeker>>{size<=1, recall}", one, "no total list"),
        ("<<hider=dry>> against <<seeker>>{size<=2, subjective}", one, "before `against`"),
        ("<<hider>>{size<=2} against <<seeker>>{size<=2}", two, "several objectives are unsupported"),
        ("<<hider>>{size<=2, subjective}", two, "several objectives are unsupported"),
        ("<<hider>>{subjective}", one, "needs a bound"),
        ("<<hider with {size<=2}, seeker>>", two, "several objectives are unsupported"),
        ("<<hider with {size<=2, randomised}, seeker>>", one, "`randomised` is unsupported"),
        ("<<hider with {unbounded}, seeker>>{size<=2}", one, "`unbounded` is unsupported"),
        ("<<hider with {size<=2, subjective}>>", one, "the whole coalition"),
        ("<<hider=dry with {size<=2}>>", one, "nothing to bound"),
    ] {
        assert_refused(scratch.check(&["m.nsg", "-p", &format!("{coalition} {body}")]), cause);
    }
    scratch.refuses(
        "synth m.nsg -p",
        &[&format!("<<hider>>{{size<=2}} against <<seeker>>{{size<=2}} {one}")],
        "`against`",
    );

    let scratch = Scratch::new(TRACK);
    for (property, cause) in [
        ("A [ G x<9 ]", "one operator"),
        ("<<cart>> Pmax=? [ F \"parked\" ]", "unrestricted strategies are unsupported"),
        ("<<cart>>{size<=2} P>=1/N [ F \"parked\" ]", "the same threshold"),
        ("<<cart>>{size<=N} P>=1 [ F \"parked\" ]", "the same searched members"),
        ("<<guard{N}>>{size<=1} P>=1 [ F \"parked\" ]", "the same searched members"),
        (
            "strategy s for cart true -> 1/N : roll + 1-1/N : stop; true -> stop; endstrategy <<cart=s>> P>0 [ F x=1 ]",
            "the same rules",
        ),
        ("for i in 1..N <<cart>>{size<=1} P>=1 [ F x=i ]; endfor", "the same properties"),
    ] {
        assert_refused(scratch.check(&["m.nsg", "--robust", "-c", "N=1:2", "-p", property]), cause);
    }
}
