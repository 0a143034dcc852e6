//! Searches beyond the enumerator, with answers known by construction.

use nsg::{Model, Value};

use super::{answer, size};
use crate::scratch::Scratch;

/// In each of four rounds `bits` fair bits are drawn, and a wrong answer to `question` fails with chance 1/8.
fn quiz(bits: usize, question: &str) -> String {
    let names: Vec<String> = (0..bits).map(|bit| format!("b{bit}")).collect();
    let bit = |name: &String| {
        format!(
            "module draw_{name} {name} : bool; [ask] true -> 0.5 : ({name}'=true) + 0.5 : ({name}'=false); endmodule\n"
        )
    };
    format!(
        "smg player pupil [yes], [no] endplayer player teacher [ask], [end] endplayer
        module quiz
          round : [0..5]; asked : bool;
          [ask] !asked & round<4 -> (asked'=true);
          [yes] asked -> ({question} ? 0 : 1/8) : (round'=5) & (asked'=false) + ({question} ? 1 : 7/8) : (round'=round+1) & (asked'=false);
          [no] asked -> ({question} ? 1/8 : 0) : (round'=5) & (asked'=false) + ({question} ? 7/8 : 1) : (round'=round+1) & (asked'=false);
          [end] round>=4 -> true;
        endmodule
        {} observe pupil : {};",
        names.iter().map(bit).collect::<String>(),
        names.join(", ")
    )
}

const LONG: &str = "(b0 & (b1 | b2) | b3 & !b4 & b5 | b6 & b7)";

#[test]
fn a_list_of_size_fifteen_is_found() {
    let found = answer(&Model::build(&quiz(8, LONG), &[]).unwrap(), "<<pupil>>{size<=15} P>=1 [ F round=4 ]", false);
    assert_eq!(found.value, Value::Bool(true));
    assert!(size(&found) <= 15);
}

/// The parity of three bits needs nine leaves (Khrapchenko), and a list of size 9 has at most eight.
#[test]
fn a_bound_is_refuted_among_observables_that_do_not_matter() {
    let model = Model::build(&quiz(7, "((b0 != b1) != b2)"), &[]).unwrap();
    assert_eq!(answer(&model, "<<pupil>>{size<=9} P>=0.97 [ F round=4 ]", false).value, Value::Bool(false));
    assert_eq!(answer(&model, "<<pupil>>{size<=24} P>=0.97 [ F round=4 ]", false).value, Value::Bool(true));
}

/// The pump must run from a leak until its repair, and a filter be rinsed one step after mud.
#[test]
fn a_list_with_recall_of_size_sixteen_is_found() {
    let event =
        |number| format!("0.25 : (event'={number}) & (flooded'={number}=1 | flooded & {number}!=2) & (muddy'=event=3)");
    let model = format!(
        "csg player keeper hands endplayer player river water endplayer
        module hands [pump] true -> true; [rinse] true -> true; [rest] true -> true; endmodule
        module water event : [0..3]; flooded : bool; muddy : bool; [flow] true -> {}; endmodule
        module mill day : [0..21];
          [pump] day<20 -> (day'=flooded ? day+1 : 21);
          [rinse] day<20 -> (!flooded & muddy ? 1 : 0.9) : (day'=day+1) + (!flooded & muddy ? 0 : 0.1) : (day'=21);
          [rest] day<20 -> (!flooded & !muddy ? 1 : 0.9) : (day'=day+1) + (!flooded & !muddy ? 0 : 0.1) : (day'=21);
        endmodule
        observe keeper : (event=0), (event=1), (event=2), (event=3);",
        [0, 1, 2, 3].map(event).join(" + ")
    );
    let found = answer(&Model::build(&model, &[]).unwrap(), "<<keeper>>{size<=16, recall} P>=1 [ F day=20 ]", false);
    assert_eq!(found.value, Value::Bool(true));
}

#[test]
fn a_sketch_keeps_its_rules() {
    let sketch = "strategy s for pupil b6 & b7 -> yes; ...; b3 & !b4 & b5 -> yes; true -> no; endstrategy";
    let found = answer(
        &Model::build(&quiz(8, LONG), &[]).unwrap(),
        &format!("{sketch} <<pupil=s>>{{size<=15}} P>=1 [ F round=4 ]"),
        false,
    );
    let text = &found.strategies[0].text;
    assert!(
        text.contains("pupil\n  b6 & b7 -> yes;\n")
            && text.ends_with("  b3 & !b4 & b5 -> yes;\n  true -> no;\nendstrategy"),
        "{text}"
    );
}

#[test]
fn the_threads_do_not_change_the_answer() {
    let scratch = Scratch::new(&quiz(8, LONG));
    let properties = "<<pupil>>{size<=15} P>=0.99 [ F round=4 ]; <<pupil>>{size<=4} Pmax=? [ F round=4 ]";
    let results = ["1", "2", "5"].map(|threads| {
        let results = scratch.results(&["m.nsg", "-p", properties, "--threads", threads], 0);
        results
            .iter()
            .map(|own| ["value", "lower", "upper", "strategies"].map(|key| own[key].clone()))
            .collect::<Vec<_>>()
    });
    assert!(results[0] == results[1] && results[0] == results[2], "{results:?}");
}

#[test]
fn a_timeout_keeps_the_best_so_far_and_both_bounds() {
    let scratch = Scratch::new(&quiz(6, "(((b0 != b1) != (b2 != b3)) != (b4 != b5))"));
    let result = &scratch.results(&["m.nsg", "-p", "<<pupil>>{size<=30} Pmax=? [ F round=4 ]", "--timeout", "1"], 3)[0];
    assert_eq!((&result["status"], &result["upper"]), (&"unknown".into(), &1.0.into()));
    assert!(result["lower"].as_f64() > Some(0.77) && result["strategies"][0]["size"].as_u64() <= Some(30), "{result}");
}
