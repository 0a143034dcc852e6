//! Compiles the emitted Rust, runs it in every reachable state, and compares it with nsg. `NSG_SEEDS=N` runs more
//! models.
//!
//! With `NSG_EMIT_CASES=DIR`, each case that passes is saved there, with its inputs and outputs. `tests/tools` runs the
//! C and the Python on those.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::oracle::{Distribution, Expected, Oracle};
use super::random;
use crate::scratch::Scratch;

/// The draws lie evenly between 0 and 1, so the share of each action is its probability up to `1 / DRAWS`.
const DRAWS: usize = 120;

struct Case {
    model: String,
    strategy: String,
    code: String,
    oracle: Oracle,
}

/// Each line between the braces of `item`, as its first word, with the comment above it.
fn members(code: &str, item: &str) -> Vec<(String, String)> {
    let Some((_, rest)) = code.split_once(&format!("{item} {{\n")) else { return Vec::new() };
    let (mut members, mut comment) = (Vec::new(), String::new());
    for line in rest.lines().take_while(|line| *line != "}").map(str::trim).filter(|line| !line.is_empty()) {
        match line.strip_prefix("//") {
            Some(text) => comment += text,
            None => members.push((line.trim_start_matches("pub ").replace(',', ""), std::mem::take(&mut comment))),
        }
    }
    members
}

/// What the model calls a member: what its comment has in backticks, or else its own `name`.
fn origin(name: &str, comment: &str) -> String {
    comment.split('`').nth(1).unwrap_or(name).into()
}

impl Case {
    fn new(model: &str, strategy: &str) -> Self {
        let scratch = Scratch::new(model);
        let code = scratch.output("export m.nsg --emit rust -s", &[strategy]);
        Case { model: model.into(), strategy: strategy.into(), code, oracle: Oracle::new(&scratch, strategy) }
    }

    /// For each step, the number from 1 of the step before it or else 0, and then its inputs.
    fn inputs(&self) -> Vec<Vec<i64>> {
        let fields = members(&self.code, "pub struct State");
        let row = |step: &super::oracle::Step| {
            let input = |(field, comment): &(String, String)| {
                let name = origin(field.split(':').next().unwrap(), comment);
                self.oracle.input(step, &name, comment.contains("is enabled"))
            };
            [step.before.map_or(0, |before| before as i64 + 1)].into_iter().chain(fields.iter().map(input)).collect()
        };
        self.oracle.steps.iter().map(row).collect()
    }

    /// A call of `run` for this case, whose code is the module `name`.
    fn driver(&self, name: &str) -> String {
        let field = |(place, (field, _)): (usize, &(String, String))| {
            let (field, ty) = field.split_once(": ").unwrap();
            format!("{field}: _row[{}]{}, ", place + 1, if ty == "bool" { " != 0" } else { "" })
        };
        let fields: String = members(&self.code, "pub struct State").iter().enumerate().map(field).collect();
        let signature = self.code.lines().find(|line| line.starts_with("pub fn decide")).unwrap();
        let state = format!("&{name}::State {{ {fields}}}");
        let arguments = [("state", state.as_str()), ("memory", "_memory"), ("draw", "_draw")];
        let arguments = arguments.into_iter().filter(|own| signature.contains(own.0)).map(|own| own.1);
        let memory = if signature.contains("memory") { format!("{name}::Memory") } else { "()".into() };
        let call = format!("{name}::decide({})", Vec::from_iter(arguments).join(", "));
        let draws = if signature.contains("draw") { DRAWS } else { 1 };
        // An enum without variants cannot be cast.
        let number = if members(&self.code, "pub enum Action").is_empty() { "|_| 0" } else { "|own| own as usize + 1" };
        format!("run(\"{name}\", {draws}, |_row, _memory: &mut {memory}, _draw| {call}.map_or(0, {number}));")
    }

    /// Asserts that the `results` of each step, one for each draw, are as nsg decides.
    fn compare(&self, results: &[Vec<usize>]) {
        let actions = members(&self.code, "pub enum Action");
        assert_eq!(results.len(), self.oracle.steps.len());
        for ((step, results), inputs) in self.oracle.steps.iter().zip(results).zip(self.inputs()) {
            let (Expected::Named(expected) | Expected::Picked(expected)) = &step.expected;
            let mut shares = Distribution::new();
            for (variant, comment) in results.iter().filter_map(|number| Some(&actions[number.checked_sub(1)?])) {
                *shares.entry(origin(&variant.to_lowercase(), comment)).or_default() += 1.0 / results.len() as f64;
            }
            let near = |a: f64, b: f64| (a - b).abs() <= 2.5 / DRAWS as f64;
            if let Expected::Picked(_) = step.expected {
                if shares.contains_key("*") {
                    continue;
                }
                assert!(shares.values().all(|&share| near(share, 1.0 / shares.len() as f64)), "{shares:?}");
                shares = by_label(shares, &actions);
            }
            let agree = shares.keys().eq(expected.keys()) && shares.iter().all(|(own, &p)| near(p, expected[own]));
            assert!(agree, "{shares:?} is not {expected:?} at {inputs:?}\n{}\n{}", self.model, self.code);
        }
    }
}

/// `shares`, with each command under its label, which its comment shows. The models hide the label `quiet`.
fn by_label(shares: Distribution, actions: &[(String, String)]) -> Distribution {
    let mut labels = Distribution::new();
    for (name, share) in shares {
        let command = actions.iter().find(|own| name.contains('#') && origin("", &own.1) == name);
        let label = command.map_or(&name[..], |(_, comment)| comment.split(['[', ']']).nth(1).unwrap());
        *labels.entry(label.replace("quiet", "")).or_default() += share;
    }
    labels
}

const RUN: &str = r#"
fn run<M: Copy + Default>(name: &str, draws: usize, decide: impl Fn(&[i32], &mut M, f64) -> usize) {
    let (mut memories, mut output) = (vec![M::default()], String::new());
    for line in std::fs::read_to_string(format!("{name}.in")).unwrap().lines() {
        let row: Vec<i32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        let mut memory = M::default();
        for draw in 0..draws {
            memory = memories[row[0] as usize];
            output += &format!("{} ", decide(&row, &mut memory, (draw as f64 + 0.5) / draws as f64));
        }
        memories.push(memory);
        output.push('\n');
    }
    std::fs::write(format!("{name}.out"), output).unwrap();
}
"#;

/// Runs all `cases` as one program, and saves them under names that begin with `prefix`.
fn check(cases: &[Case], prefix: &str) {
    let (scratch, mut modules, mut calls) = (Scratch::new(""), String::new(), String::new());
    let names = Vec::from_iter((0..cases.len()).map(|index| format!("{prefix}_{index}")));
    for (case, name) in cases.iter().zip(&names) {
        let line = |row: &Vec<i64>| Vec::from_iter(row.iter().map(i64::to_string)).join(" ") + "\n";
        scratch.write(&format!("{name}.in"), case.inputs().iter().map(line).collect::<String>());
        scratch.write(&format!("{name}.rs"), &case.code);
        writeln!(modules, "mod {name};").unwrap();
        calls += &case.driver(name);
    }
    scratch.write("main.rs", format!("{modules}{RUN}fn main() {{ {calls} }}"));
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition", "2021", "-D", "warnings", "main.rs"]);
    for command in [&mut rustc, &mut Command::new(scratch.path("main"))] {
        let output = command.current_dir(scratch.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    for (case, name) in cases.iter().zip(&names) {
        let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let results: Vec<Vec<usize>> = scratch.read(&format!("{name}.out")).lines().map(numbers).collect();
        case.compare(&results);
        if let Some(folder) = std::env::var_os("NSG_EMIT_CASES") {
            let saved =
                json!({"model": case.model, "strategy": case.strategy, "inputs": case.inputs(), "results": results});
            fs::write(Path::new(&folder).join(format!("{name}.json")), saved.to_string()).unwrap();
        }
    }
}

#[test]
fn code_decides_as_nsg_does_in_tricky_models() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/emit/models");
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    let mut cases = Vec::new();
    // Compilers refuse a comment with a mark that turns the direction of text.
    for model in paths.iter().map(|path| fs::read_to_string(path).unwrap().replace("BIDI", "\u{202e}")) {
        let names = model.split("\nstrategy ").skip(1).map(|rest| rest.split(' ').next().unwrap());
        cases.extend(names.map(|strategy| Case::new(&model, strategy)));
    }
    let count = |text: &str| cases.iter().filter(|case| case.code.contains(text)).count();
    assert_eq!((count("FairPick,"), count("guards do not tell")), (1, 0));
    check(&cases, "tricky");
}

#[test]
fn code_decides_as_nsg_does_in_random_models() {
    let seeds = std::env::var("NSG_SEEDS").map_or(32, |count| count.parse().unwrap());
    // A last rule may be one that is not allowed, and a guard may fail.
    let is_valid = |model: &String| Scratch::new(model).command("export m.nsg -s s -f dot", &[]).ok().is_ok();
    let cases: Vec<Case> = (0..seeds).map(random::model).filter(is_valid).map(|own| Case::new(&own, "s")).collect();
    assert!(cases.len() as u64 > seeds / 2, "only {} models are valid", cases.len());
    assert!(cases.iter().any(|case| case.code.contains("memory.mode = ")), "no strategy keeps a mode");
    check(&cases, "random");
}
