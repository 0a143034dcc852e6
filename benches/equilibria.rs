//! Equilibria. Prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench equilibria` searches natural equilibria of the radios example. With `-- CASES.jsonl` it also
//! runs that file's `nash` cases that have a recorded time, and natural equilibria of its models. `NSG` names another
//! binary to measure.

mod common;

use std::path::Path;

use common::{Cost, nsg, run};
use serde_json::Value;

const RADIOS: &str = include_str!("../examples/radios.nsg");

/// A model of PRISM-games' examples, its constants, what its players observe, and the query after the braces.
const NATURAL: [[&str; 5]; 6] = [
    [
        "aloha/aloha_backoff2",
        "bcmax=2,D=8,q=0.8",
        "five Booleans",
        "observe 1 : (s2=3), (s2=2), (t<4), (cd1>0), (t1=0); observe 2 : (s1=3), (s1=2), (t<4), (cd2>0), (t2=0);",
        "max=? (P[ F s1=3 & t<=D ] + P[ F s2=3 & t<=D ])",
    ],
    [
        "investors/two_investors_nash",
        "months=4,pbar=0.1",
        "four Booleans",
        "observe 1 : (v>5), (p>5), (i2=1), (r<2); observe 2 : (v>5), (p>5), (i1=1), (r<2);",
        r#"max=? (R{"profit1"}[ F "finished1" ] + R{"profit2"}[ F "finished2" ])"#,
    ],
    [
        "simple/medium_access2",
        "emax=15,q1=0.9,q2=0.4",
        "four Booleans",
        "observe 1 : c, (s1=1), (s2=1), (e1>e2); observe 2 : c, (s1=1), (s2=1), (e2>e1);",
        r#"max=? (R{"r1"}[ C<=20 ] + R{"r2"}[ C<=20 ])"#,
    ],
    [
        "robot_coordination/robot_coordination2",
        "l=6,q=0.25",
        "three Booleans",
        "observe 1 : (x1<x2), (y1<y2), (x1<y1); observe 2 : (x1<x2), (y1<y2), (x2<y2);",
        r#"min=? (R{"time1"}[ F "goal1" ] + R{"time2"}[ F "goal2" ])"#,
    ],
    [
        "robot_coordination/robot_coordination2",
        "l=6,q=0.25",
        "four Booleans",
        "observe 1 : (x1<x2), (y1<y2), (x1<y1), (x2-x1<=2); observe 2 : (x1<x2), (y1<y2), (x2<y2), (y2-y1<=2);",
        r#"max=? (P[ !"crash" U<=8 "goal1" ] + P[ !"crash" U<=8 "goal2" ])"#,
    ],
    [
        "simple/medium_access2",
        "emax=15,q1=0.9,q2=0.4",
        "an integer and a Boolean",
        "observe 1 : e1, c; observe 2 : e2, c;",
        r#"max=? (R{"r1"}[ C<=20 ] + R{"r2"}[ C<=20 ])"#,
    ],
];

fn result(cost: &Cost) -> &Value {
    &cost.output["runs"][0]["results"][0]
}

/// The run of median wall time among so many `runs`.
fn check(model: &Path, constants: &str, property: &str, runs: usize) -> Cost {
    let mut command = nsg();
    command.arg("check").arg(model).args(["--json", "--timeout", "60", "--property", property]);
    command.args(["--const", constants].iter().filter(|_| !constants.is_empty()));
    let mut costs = Vec::from_iter((0..runs).map(|_| run(&mut command, |status| matches!(status.code(), Some(0 | 3)))));
    costs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    costs.swap_remove(runs / 2)
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn name(model: &Path) -> String {
    model.file_stem().expect("a file name").display().to_string()
}

fn unrestricted(file: &Path) {
    println!(
        "| model | states | kind | value | recorded | regret | wall s | MB | recorded s |\n{}|",
        "| --- ".repeat(9)
    );
    let text = std::fs::read_to_string(file).expect("a file of cases");
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).expect("a case"));
    for case in cases.filter(|case| case["group"] == "nash" && case["prism_seconds"].is_number()) {
        let field = |name: &str| case[name].as_str().expect("a text field");
        let (model, property) =
            (file.with_file_name(field("model")), format!("{} {}", field("declarations"), field("property")));
        let cost @ Cost { wall, megabytes, .. } = &check(&model, field("const"), &property, 5);
        let regret = result(cost)["regret"].as_array().expect("a profile").iter().map(number).fold(0.0, f64::max);
        let [value, recorded, seconds] = [&result(cost)["value"], &case["expect"], &case["prism_seconds"]].map(number);
        println!(
            "| {} | {} | {} | {value:.6} | {recorded:.6} | {regret:.0e} | {wall:.3} | {megabytes:.0} | {seconds:.1} ({:.0}×) |",
            name(&model),
            case["states"],
            if property.contains("{corr") { "corr" } else { "nash" },
            seconds / wall
        );
    }
}

fn natural(model: &Path, constants: &str, [observed, observe, query]: [&str; 3]) {
    let cost @ Cost { wall, cpu, megabytes, .. } =
        &check(model, constants, &format!("{observe} <<1:2>>{{size<=5}} {query}"), 1);
    let shown = |field: &str| result(cost)[field].as_f64().map_or("?".into(), |own| format!("{own:.4}"));
    let value = if result(cost)["status"] == "solved" {
        shown("value")
    } else {
        format!("{} to {}", shown("lower"), shown("upper"))
    };
    let states = &cost.output["runs"][0]["model"]["states"];
    println!("| {} | {states} | {observed} | {value} | {wall:.1} | {cpu:.1} | {megabytes:.0} |", name(model));
}

fn main() {
    let file = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    file.iter().for_each(|file| unrestricted(Path::new(file)));
    println!("\n| model | states | each observes | best stable sum | wall s | CPU s | MB |\n{}|", "| --- ".repeat(7));
    let folder = tempfile::tempdir().expect("a temporary folder");
    let radios = folder.path().join("radios.nsg");
    std::fs::write(&radios, RADIOS.replace("int QUEUE = 2", "int QUEUE = 11")).expect("room");
    natural(&radios, "", ["four Booleans", "", r#"max=? (R{"net1"}[ C<=20 ] + R{"net2"}[ C<=20 ])"#]);
    for (file, [model, constants, observed, observe, query]) in
        file.iter().flat_map(|file| NATURAL.map(|own| (file, own)))
    {
        let model = Path::new(file).with_file_name(format!("models/prism-examples/csgs/{model}.prism"));
        natural(&model, constants, [observed, observe, query]);
    }
}
