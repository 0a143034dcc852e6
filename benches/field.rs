//! Runs `nsg synth` on other people's models, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench field -- CASES.jsonl [WORD…]` takes that file's cases, or those whose name holds one of the
//! words. If `PAYNT_PYTHON` names a Python that has `paynt`, its two searches for decision trees run on each MDP too,
//! and its search for controllers on each pomdp. `NSG` names another binary to measure.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Cost, nsg, run};
use serde_json::Value;

/// The time limit of PAYNT's searches.
const PAYNT_SECONDS: &str = "20";
/// PAYNT's values come from plain value iteration, and can lie beyond the optimum. They are loosened by this share.
const PAYNT_ERROR: f64 = 1e-4;

struct Case {
    name: String,
    model: PathBuf,
    fields: Value,
}

impl Case {
    fn text(&self, name: &str) -> &str {
        self.fields[name].as_str().expect("a text field")
    }

    fn nsg(&self, verb: &str, property: &str, options: &[&str]) -> Cost {
        let mut command = nsg();
        command.arg(verb).arg(&self.model).args(["--json", "--property", property]).args(options);
        command.args(["--timeout", &self.fields["seconds"].to_string()]);
        command.args(["--const", self.text("const")].into_iter().filter(|_| !self.text("const").is_empty()));
        run(&mut command, |status| matches!(status.code(), Some(0 | 3)))
    }

    /// The property that asks for rules with PAYNT's `value`.
    fn threshold(&self, value: f64) -> String {
        let (at_least, at_most) = (value * (1.0 - PAYNT_ERROR), value * (1.0 + PAYNT_ERROR));
        let property = self.text("property");
        property.replace("max=?", &format!("max>={at_least}")).replace("min=?", &format!("min<={at_most}"))
    }

    /// What `tool` reports. A run that fails, or overruns its time threefold, reports nothing.
    fn paynt(&self, python: &Path, tool: &str) -> Value {
        let mut command = Command::new(python);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peer.py")).args([tool, PAYNT_SECONDS]);
        command.arg(&self.model).args([self.text("const"), self.text("property")]);
        run(&mut command, |_| true).output
    }
}

fn result(cost: &Cost) -> &Value {
    &cost.output["runs"][0]["results"][0]
}

/// A value with six significant digits.
fn shown(value: &Value) -> String {
    let rounded = |number: f64| format!("{number:.5e}").parse::<f64>().expect("a number").to_string();
    value.as_f64().map_or_else(|| value.as_str().unwrap_or("none").to_owned(), rounded)
}

/// The size of the best strategies, their rules, and the tests in their conditions.
fn shape(result: &Value) -> [usize; 3] {
    let strategies = result["strategies"].as_array().into_iter().flatten();
    let size = strategies.clone().filter_map(|own| own["size"].as_u64()).sum::<u64>() as usize;
    let lines = strategies.flat_map(|own| own["text"].as_str().expect("a text").lines());
    let conditions = Vec::from_iter(lines.filter_map(|line| Some(line.split_once("->")?.0.trim())));
    let tests = conditions.iter().filter(|&&own| own != "true").map(|own| own.split(['&', '|']).count());
    [size, conditions.len(), tests.sum()]
}

/// A row for one of PAYNT's searches, beside the time and the rules with which one thread of nsg reaches its value.
fn beside_paynt(case: &Case, python: &Path, tool: &str) -> String {
    let theirs = case.paynt(python, tool);
    let (Some(value), Some(seconds)) = (theirs["value"].as_f64(), theirs["seconds"].as_f64()) else {
        return format!("| {} | {tool} | no tree | | | | | | |", case.name);
    };
    let found = theirs["found"].as_f64().filter(|_| tool == "dtPAYNT").map_or(String::new(), |own| format!("{own:.1}"));
    let threshold = case.threshold(value);
    let ladder = case.nsg("synth", &threshold, &["--size", "40", "--threads", "1"]);
    let ours = match shape(result(&ladder)) {
        [_, rules, tests] if result(&ladder)["value"] == true => format!("{rules} | {tests} | {:.2}", ladder.wall),
        _ => "not reached | |".to_owned(),
    };
    let (value, nodes) = (shown(&theirs["value"]), shown(&theirs["nodes"]));
    format!("| {} | {tool} | {value} | {nodes} | {found} | {seconds:.1} | {ours} |", case.name)
}

/// A row for PAYNT's best controller, beside the size and time with which one thread of nsg reaches its value. Then a
/// row for each of the first few numbers of memory nodes that PAYNT has finished, beside nsg's proof for so many modes.
fn beside_controllers(case: &Case, python: &Path) -> [String; 2] {
    let theirs = case.paynt(python, "controller");
    let best = theirs["value"].as_f64().zip(theirs["found"].as_f64()).map(|(value, found)| {
        let ladder = case.nsg("synth", &case.threshold(value), &["--size", "40", "--threads", "1"]);
        let ours = match result(&ladder)["value"] == true {
            true => format!("{} | {:.2}", shape(result(&ladder))[0], ladder.wall),
            false => "not reached |".to_owned(),
        };
        format!("{} | {found:.2} | {ours}", shown(&theirs["value"]))
    });
    let proof = |(modes, proved): (usize, &Value)| {
        let property = format!("<<1>>{{unbounded, modes<={modes}}} {}", case.text("property"));
        let cost = case.nsg("check", &property, &["--threads", "1"]);
        let ours = if result(&cost)["status"] == "solved" { shown(&result(&cost)["value"]) } else { "unknown".into() };
        let (value, seconds) = (shown(&proved["value"]), proved["seconds"].as_f64().expect("a time"));
        format!("| {} | {modes} | {value} | {seconds:.2} | {ours} | {:.2} |\n", case.name, cost.wall)
    };
    let proofs = (1..=3).zip(theirs["proved"].as_array().into_iter().flatten()).map(proof);
    [format!("| {} | {} |\n", case.name, best.unwrap_or("none | | |".into())), proofs.collect()]
}

fn main() {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let Some(file) = arguments.next().map(PathBuf::from) else { return println!("name a file of cases") };
    let (words, text) = (Vec::from_iter(arguments), std::fs::read_to_string(&file).expect("a file of cases"));
    let case = |line| {
        let fields: Value = serde_json::from_str(line).expect("a case");
        let name = fields["id"].as_str()?.strip_prefix("field-")?.to_owned();
        let is_wanted = words.is_empty() || words.iter().any(|word| name.contains(word));
        is_wanted.then_some(Case { name, model: file.with_file_name(fields["model"].as_str()?), fields })
    };
    let cases = Vec::from_iter(text.lines().filter_map(case));

    println!("| model | states | random | optimum | target | guarantee | size | wall s | CPU s | MB |");
    for case in &cases {
        let cost = case.nsg("synth", case.text("property"), &["--size", &case.fields["size"].to_string()]);
        let (result, states) = (result(&cost), &cost.output["runs"][0]["model"]["states"]);
        let values = [&result["random"], &result["unrestricted"], &case.fields["target"], &result["guarantee"]];
        let (values, size, limit) = (values.map(shown).join(" | "), shape(result)[0], &case.fields["size"]);
        let Cost { wall, cpu, megabytes, .. } = cost;
        println!("| {} | {states} | {values} | {size} of {limit} | {wall:.1} | {cpu:.1} | {megabytes:.0} |", case.name);
    }
    let Some(python) = std::env::var_os("PAYNT_PYTHON").map(PathBuf::from) else { return };
    println!("\n| model | tool | value | nodes | found at s | ends at s | nsg: rules | tests | s |");
    for case in cases.iter().filter(|case| case.name.starts_with("mdp")) {
        ["dtPAYNT", "dtNESt"].into_iter().for_each(|tool| println!("{}", beside_paynt(case, &python, tool)));
    }
    let pomdps = cases.iter().filter(|case| case.name.starts_with("pomdp"));
    let (best, proofs): (String, String) = pomdps.map(|case| beside_controllers(case, &python).into()).unzip();
    println!("\n| model | PAYNT: value | found at s | nsg: size | s |\n{best}");
    println!("| model | memory | PAYNT: optimum | s | nsg: optimum | s |\n{proofs}");
}
