//! Answers that would be right and still mislead, and results that a report could lose.

use serde_json::{Value, json};

use crate::scratch::{COIN, KITCHEN, Scratch, assert_near, assert_refused, assert_unknown, check};

/// The cat that always leaps gets its fish with 0.52 at least, and with 0.99 at most.
const RASH: &str = r#"<<cat=rash>> Pmax=? [ F "fish" ]"#;

/// The prize is behind one of two doors, and the guest cannot see which.
const DOORS: &str = "mdp module m prize : [1..2]; got : [0..2];
  [one] got=0 -> (got'=prize=1 ? 1 : 2); [two] got=0 -> (got'=prize=2 ? 1 : 2); [one] got>0 -> true; endmodule
init got=0 endinit observe 1 : ;";

fn first(model: &str, property: &str, options: &[&str]) -> Value {
    check(model, property, options).1["runs"][0]["results"][0].take()
}

#[test]
fn declared_strategies_lead_with_both_ends_in_every_report() {
    let scratch = Scratch::new(KITCHEN);
    for property in [RASH, r#"<<cat=rash>> Pmin=? [ F "fish" ]"#, r#"<<cat=rash>> P>=0.1 [ F "fish" ]"#] {
        let result = scratch.result("m.nsg", property);
        assert_near(&result["least"], 0.52);
        assert_near(&result["greatest"], 0.99);
        for report in ["check m.nsg -p", "check m.nsg --html - -p"] {
            assert!(scratch.output(report, &[property]).contains("from 0.52 to 0.99"), "{report} {property}");
        }
        let table = scratch.output("check m.nsg --csv - -p", &[property]);
        assert!(table.contains(",least,greatest\n") && table.ends_with(",0.52,0.99\n"), "{table}");
    }
    assert!(
        scratch
            .output("check m.nsg -p", &[&format!("1 - {RASH}")])
            .contains(&format!("  0.48\n  for {RASH}: from 0.52"))
    );
}

#[test]
fn a_plain_value_under_declared_strategies_is_a_range_unless_the_ends_agree() {
    let open = r#"<<cat=rash>> P=? [ F "fish" ]"#;
    assert_eq!(first(KITCHEN, open, &[])["range"], json!([0.52, 0.99]));
    assert_refused(check(KITCHEN, &format!("1 - {open}"), &[]), "no one number");
    let closed = r#"strategy busy for cook true -> stir; endstrategy 1 - <<cat=rash, cook=busy>> P=? [ F "fish" ]"#;
    assert_eq!(first(KITCHEN, closed, &["--exact"])["exact"], "1/100");
}

#[test]
fn a_guarantee_holds_when_it_is_pasted_back() {
    let scratch =
        Scratch::new("mdp module m x : [0..2]; [go] x=0 -> 1/3 : (x'=1) + 2/3 : (x'=2); [go] x>0 -> true; endmodule");
    let both = scratch.output("check m.nsg -p", &["<<1>>{size<=1} (P<=0.5 [ F x=1 ] & P>=0.5 [ F x=2 ])"]);
    assert!(both.contains("at most 0.3333333334") && both.contains("at least 0.6666666666"), "{both}");
    let one = "<<1>>{size<=1} P>=0.5 [ F x=2 ]";
    assert!(scratch.output("check m.nsg -p", &[one]).contains("guarantees 0.6666666666:"));
    assert_eq!(scratch.result("m.nsg", one)["guarantee"], 0.666_666_666_6);
}

#[test]
fn a_player_knows_what_its_enabled_moves_tell() {
    let model = "mdp module m card : [0..2]; [deal] card=0 -> 0.5 : (card'=1) + 0.5 : (card'=2);
        [trump] card=1 -> true; [pass] card>0 -> true; endmodule observe 1 : (card>0);";
    let result = first(model, "A [ G (card=1 => knows(1, card=1)) ]", &[]);
    assert!(result["value"] == true && result["notes"].to_string().contains("enabled"), "{result}");
    let tells =
        |model: &str| first(model, "<<1>>{size<=1} Pmax=? [ F card=1 ]", &[])["atoms"][0]["enabled_moves_tell"].take();
    let blind = model.replace("[trump] card=1", "[trump] card>0");
    assert_eq!([tells(model), tells(&blind)], [true, false]);
    assert_eq!(first(&blind, "E [ F knows(1, card=1) ]", &[])["value"], false);
}

#[test]
fn a_witness_names_the_initial_states_that_it_serves() {
    for query in ["P>=1 [ F got=1 ]", "Pmax=? [ F got=1 ]", "(P>=1 [ F got=1 ] & P<=0 [ F got=2 ])"] {
        let start = first(DOORS, &format!("<<1>>{{size<=2}} {query}"), &[])["start"].take();
        assert_eq!(
            [&start["served"]["states"][0], &start["missed"]["states"][0]],
            ["prize=1, got=0", "prize=2, got=0"]
        );
    }
    let text = Scratch::new(DOORS).output("check m.nsg -p", &["<<1>>{size<=1} P>=1 [ F got>0 ]"]);
    assert!(text.contains("it serves all 2 initial states"), "{text}");
}

#[test]
fn every_operator_shows_its_witness() {
    let scratch = Scratch::new(KITCHEN);
    let both = r#"<<cat>>{size<=2} P>=0.8 [ F "fish" ] & <<cook>>{size<=1} P<0.9 [ F "fish" ]"#;
    for report in
        ["check m.nsg -p", "check m.nsg --json -p", "check m.nsg --html - -p", "check m.nsg --save-strategies - -p"]
    {
        let output = scratch.output(report, &[both]);
        assert!(output.contains("found_cat") && output.contains("found_cook"), "{output}");
    }
    assert_eq!(scratch.result("m.nsg", both)["strategies"].as_array().unwrap().len(), 1);
    let rounded = first(KITCHEN, &both.replace("0.8", "pow(0.5,0.5)").replace("0.9", "pow(0.8,0.5)"), &[]);
    let players = [&rounded, &rounded["operators"][1]].map(|own| &own["strategies"][0]["player"]);
    assert_eq!(players, ["cat", "cook"]);
    let elsewhere = first(DOORS, "filter(state, <<1>>{size<=2} P>=1 [ F got=1 ], prize=2 & got=0)", &[]);
    assert_eq!(elsewhere["operators"][0]["start"]["state"], "prize=2, got=0");
    let printed = first(COIN, "filter(printall, 1, heads) + filter(printall, 2, !heads)", &[]);
    assert_eq!(printed["printed"].as_array().unwrap().len(), 2);
}

#[test]
fn fronts_and_pareto_sets_reach_the_files() {
    let scratch = Scratch::new(KITCHEN);
    let best = r#"<<cat>>{size<=2} Pmax=? [ F "fish" ]"#;
    let table = scratch.output("check m.nsg --front --csv - -p", &[best]);
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    let cells: Vec<_> = rows.map(|row| format!("{}@{}", &row[3], &row[10])).collect();
    assert_eq!(cells, ["0.84@", "0.0@1", "0.84@2"]);
    let saved = scratch.output("check m.nsg --front --save-strategies - -p", &[best]);
    assert!(saved.contains("strategy found_cat for cat\n  busy") && saved.contains("Found for size 1 of"), "{saved}");
    let set = r#"<<cat>>{size<=2} multi(Pmax=? [ F "fish" ], Pmin=? [ F scares>0 ])"#;
    let points = scratch.result("m.nsg", set)["value"].as_array().unwrap().len();
    let saved = scratch.output("check m.nsg --save-strategies - -p", &[set]);
    assert!(points > 1 && saved.matches("endstrategy").count() == points, "{saved}");
}

#[test]
fn a_plot_shows_its_unknown_points() {
    let scratch = Scratch::new(&format!("{COIN} rewards true : 1; endrewards"));
    let mut command =
        scratch.command("check m.nsg -c K=2,2000000000,1 --timeout 0.5 --html - -p", &["const int K; R=? [ C<=K ]"]);
    let page = String::from_utf8(command.assert().code(3).get_output().stdout.clone()).unwrap();
    assert_eq!([page.matches("<circle").count(), page.matches("class=\"bounds\"").count()], [2, 1]);
}

#[test]
fn a_timeout_under_exact_is_unknown() {
    let model = "dtmc module m x : bool; [] !x -> 0.997 : true + 0.003 : (x'=true); [] x -> true; endmodule";
    assert_unknown(check(model, "P=? [ F<=400000 x ]", &["--exact", "--timeout", "1"]), "time limit");
}

#[test]
fn what_no_float_can_hold_is_not_called_infinite_or_null() {
    assert_unknown(check(COIN, "1e300 * 1e30", &[]), "1e330, is finite");
    assert_refused(check(COIN, "0/0", &[]), "undefined");
}

#[test]
fn empty_answers_and_ignored_observations_are_pointed_out() {
    let said = |property| check(KITCHEN, property, &[]).1["diagnostics"].to_string();
    assert!(said("filter(forall, false, scares=7)").contains("no reachable state satisfies"));
    let indirect = r#"label "typo" = fed & scares=2; label "safe" = !"typo"; A [ G "safe" ]"#;
    assert!(said(indirect).contains(r#"label \"typo\" holds in no reachable state"#));
    assert_eq!(said(r#"label "unused" = false; filter(exists, "fish", "over")"#), "[]");
    let notes = |property| first(KITCHEN, property, &[])["notes"].to_string();
    assert!(notes(r#"<<cat>> Pmax=? [ F "fish" ]"#).contains("ignores its `observe` line"));
    assert_eq!([notes(r#"<<cook>> Pmin=? [ F "fish" ]"#), notes(RASH)], ["null", "null"]);
}

#[test]
fn nothing_denies_a_rounded_threshold_that_is_left_open() {
    let scratch =
        Scratch::new("mdp module m s : [0..2]; [a] s=0 -> 0.5 : (s'=1) + 0.5 : (s'=2); [b] s=0 -> (s'=2); endmodule");
    let tie = "<<1>>{size<=2} P>=pow(0.5,0.5)*pow(0.5,0.5) [ F s=1 ]";
    let result = &scratch.results(&["m.nsg", "--explain", "-p", tie], 3)[0];
    assert_eq!((&result["status"], &result["explanation"]["shortfall"]), (&json!("unknown"), &Value::Null));
    scratch.refuses("export m.nsg -f prism -p", &[tie], "too close to the best value");
    scratch.refuses("simulate m.nsg -p", &[tie], "too close to the best value");
    scratch.refuses("export m.nsg -f prism -p", &["<<1>>{size<=2} P>=pow(0.5,0.5) [ F s=1 ]"], "no strategy meets");
    assert!(scratch.output("export m.nsg -f prism -p", &["<<1>>{size<=2} P>=pow(0.2,0.5) [ F s=1 ]"]).contains("[a]"));
}
