//! `--test` and the `// RESULT` comments, PRISM's flags, and lists of constants.

use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_refused, check, each};

const DIE: &str = "dtmc const int SIDES = 6; const double bias;
module die face : [0..2]; [] face=0 -> bias : (face'=1) + 1-bias : (face'=2); [] face>0 -> true; endmodule";
const ONE: &str = "P=? [ F face=1 ]";

fn tested(properties: &str, options: &[&str]) -> (i32, Value) {
    check(DIE, properties, &[&["--test", "-c", "bias=1/3"], options].concat())
}

/// Asserts, for each comment of `cases` above `property`, the exit status that stands beside it.
#[track_caller]
fn assert_statuses(property: &str, options: &[&str], cases: &[(&str, i32)]) {
    for (result, status) in cases {
        let (own, json) = tested(&format!("// {result}\n{property}"), options);
        let is_compared = json["runs"][0]["results"][0]["test"].is_object();
        assert!(own == *status && is_compared == (own != 2), "{result}: exit {own}, {json}");
    }
}

#[test]
fn every_form_of_prism_is_read() {
    let passing = [
        "RESULT: 1/3",
        "RESULT: ~0.333333",
        "RESULT:3.33333E-1 (a third)",
        "RESULT: 2 / SIDES",
        "RESULT: bias by symmetry",
        "RESULT: 10000000000/30000000000",
        "RESULT: [0.3, 0.4]",
        "the known RESULT: 1/3",
        "RESULT (SIDES=6, bias=0.333333333333): 1/3",
        "RESULT (SIDES=5): 0 RESULT (SIDES=6): 1/3",
    ];
    assert_statuses(ONE, &[], &passing.map(|result| (result, 0)));
    let failing =
        ["RESULT: 0.3334", "RESULT (SIDES=6): 0", "RESULT: [0.4,1]", "RESULT: true", "RESULT: Error", "RESULT: NaN"];
    assert_statuses(ONE, &[], &failing.map(|result| (result, 1)));
    assert_statuses("P>0 [ F face=1 ]", &[], &[("RESULT: TRUE", 0), ("RESULT: bias>0", 0), ("RESULT: 1", 1)]);
    assert_statuses("0/0", &[], &[("RESULT: NaN", 0)]);
    assert_statuses("1/0", &[], &[("RESULT: Infinity", 0), ("RESULT: -Infinity", 1), ("RESULT: 1e308", 1)]);
}

#[test]
fn a_result_that_cannot_be_read_is_an_error() {
    let malformed =
        ["RESULT 1/3", "RESULT = 1/3", "RESULT:", "RESULT (SIDES): 1/3", "RESULT (SIDES=six): 1/3", "RESULT: third"];
    assert_statuses(ONE, &[], &malformed.map(|result| (result, 2)));
}

#[test]
fn integers_and_exact_values_are_compared_exactly() {
    assert_statuses("1000000 + face", &[], &[("RESULT: 1000000", 0), ("RESULT: 1000001", 1)]);
    assert_statuses(ONE, &["--exact"], &[("RESULT: 1/3", 0), ("RESULT: 0.3333333", 1), ("RESULT: ~0.3333333", 0)]);
}

#[test]
fn a_pareto_set_is_compared_point_by_point() {
    let model =
        "mdp module m s : [0..2]; [l] s=0 -> (s'=1); [r] s=0 -> 0.5 : (s'=2) + 0.5 : (s'=1); [] s>0 -> true; endmodule";
    for (points, status) in [("[(0.5,1/2), (1,0)]", 0), ("[(1,0)]", 1), ("[(1,0),(0.5,0.5),(0,1)]", 1), ("[]", 1)] {
        let properties = format!("// RESULT: {points}\nmulti(Pmax=? [ F s=1 ], Pmax=? [ F s=2 ])");
        assert_eq!(check(model, &properties, &["--test"]).0, status, "{points}");
    }
}

#[test]
fn an_expected_error_may_be_the_models() {
    let status = |model, result| check(model, &format!("// RESULT: {result}\n{ONE}"), &["--test", "-c", "bias=2"]).0;
    assert_eq!([status(DIE, "Error"), status(DIE, "Error:probability"), status(DIE, "Error:giraffe")], [0, 0, 2]);
    assert_eq!(status("dtmc const double bias; module die face : [3..1]; endmodule", "Error"), 0);
    assert_refused(check(DIE, &format!("// RESULT: Error\n{ONE}"), &["--test"]), "has no value");
}

#[test]
fn a_result_belongs_to_the_property_that_it_touches() {
    let file = "// RESULT: 0\n// P=? [ F false ]\n\n// RESULT: 1/3\n\nP=? [ F face=1 ];\nP=? [ F face=2 ]; // RESULT: 2/3\n\
        // RESULT: 1\n// always\nP=? [ F face>0 ]\n";
    for file in [file.to_owned(), file.replace('\n', "\r\n")] {
        let (status, json) = tested(&file, &[]);
        let expected = json["runs"][0]["results"].as_array().unwrap().iter().map(|own| own["test"]["expected"].clone());
        assert_eq!((status, Value::from_iter(expected)), (0, json!(["1/3", "2/3", "1"])));
    }
}

#[test]
fn what_is_not_compared_gets_a_warning() {
    for (file, warning) in [
        (format!("// RESULT (sides=6): 0\n// RESULT: 1/3\n{ONE}"), "no constant `sides`"),
        (format!("// RESULT (SIDES=4): 0\n{ONE}"), "none of its results"),
        (format!("// RESULT: 1/3\n// RESULT (SIDES=6): 0\n{ONE}"), "an earlier one always applies"),
        (format!("// RESULT: 1/3\n{ONE}\n// RESULT: 0"), "speaks of no property"),
        (format!("// RESULT: 1/3\n{ONE};\n{ONE}"), "has no `// RESULT`"),
    ] {
        let (status, json) = tested(&file, &[]);
        assert!(status == 0 && json["diagnostics"].to_string().contains(warning), "{json}");
    }
}

#[test]
fn each_of_many_results_has_its_own_value() {
    let (status, json) = tested(&each(1500, |i| format!("// RESULT: {i}*bias\n{i}/3;\n")), &[]);
    assert_eq!((status, &json["runs"][0]["results"][1499]["test"]["passed"]), (0, &json!(true)));
}

#[test]
fn prisms_flags_mean_what_they_do_there() {
    let scratch = Scratch::new(DIE);
    scratch.write("p.props", format!("// RESULT: 0\n{ONE};\n// RESULT: 2/3\nP=? [ F face=2 ];"));
    assert!(scratch.output("check m.nsg p.props -const bias=1/3 -prop 2 -exact -test", &[]).contains("2/3"));
    scratch.command("check m.nsg p.props -const bias=1/3 -test", &[]).assert().code(1);
    assert!(scratch.output("check m.nsg -const bias=0.5 -pf", &[ONE]).contains("  0.5\n"));
    scratch.refuses("check m.nsg -const bias=0.5 -p -exact", &[], "`exact`");
}

#[test]
fn a_list_is_swept_and_a_range_of_one_point_is_refused() {
    let (status, json) = check(DIE, "const int K; P<0.3 [ F<=K face=1 ]", &["-c", "bias=0.5,0.1,K=1", "--assert"]);
    let verdicts = json["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| json!([run["constants"]["bias"], run["results"][0]["value"]]));
    assert_eq!((status, Value::from_iter(verdicts)), (1, json!([[0.5, false], [0.1, true]])));
    assert_refused(check(DIE, ONE, &["-c", "bias=0.1:0.5"]), "only its first point");
}
