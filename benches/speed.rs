//! Times whole `nsg check` processes, and prints the tables of `docs/performance.md`.
//!
//! - `cargo bench --bench speed` measures how time grows with the input, on models of our own.
//! - `cargo bench --bench speed -- CASES.jsonl` runs that file's `speed` cases.
//! - `cargo bench --bench speed -- SUITE.csv` runs each property of that file's instances beside Storm. `STORM_PYTHON`
//!   must name a Python that has `stormpy`.
//!
//! `NSG` names another binary to measure.

mod common;

use std::path::Path;
use std::process::Command;

use common::{Cost, nsg, run};
use serde_json::Value;

const RUNS: usize = 5;

/// For each command, its run of median wall time. The commands take turns, so that other load on the machine slows
/// all alike.
fn measure<const N: usize>(mut commands: [Command; N]) -> [Cost; N] {
    let mut costs = [(); N].map(|()| Vec::new());
    for _ in 0..RUNS {
        commands
            .iter_mut()
            .zip(&mut costs)
            .for_each(|(command, costs)| costs.push(run(command, |status| status.success())));
    }
    costs.map(|mut costs| {
        costs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        costs.swap_remove(RUNS / 2)
    })
}

fn check(model: &Path, options: &[&str]) -> Command {
    let mut command = nsg();
    command.arg("check").arg(model).arg("--json").args(options);
    command
}

fn cells(cost: &Cost) -> String {
    format!("{:.2} | {:.2} | {:.0}", cost.wall, cost.cpu, cost.megabytes)
}

/// Prints the tables for the `speed` cases of `file`: building, and checking beside the recorded figures of PRISM.
fn cases(file: &Path) {
    let text = std::fs::read_to_string(file).expect("a file of cases");
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).expect("a case"));
    let mut checking = String::new();
    println!("| building | states | transitions | wall s | CPU s | MB |");
    for case in cases.filter(|case| case["group"] == "speed") {
        let field = |name: &str| case[name].as_str().expect("a text field");
        let (model, constants, property) = (file.with_file_name(field("model")), field("const"), field("property"));
        let name = model.file_stem().expect("a file name").display();
        let assert_right = |value: &Value| {
            let ratio = value.as_f64().expect("a number") / case["expect"].as_f64().expect("a number");
            assert!((ratio - 1.0).abs() < 1e-4, "{name}: got {value}");
        };
        let whole = || check(&model, &["--const", constants, "--property", property]);
        let [built, checked] = measure([check(&model, &["--const", constants]), whole()]);
        assert_right(&checked.output["runs"][0]["results"][0]["value"]);
        let size = &built.output["runs"][0]["model"];
        println!("| {name} | {} | {} | {} |", size["states"], size["transitions"], cells(&built));

        let against = |recorded: &str, ours: f64| {
            case[recorded].as_f64().map_or(String::new(), |theirs| format!("{theirs} ({:.0}×)", theirs / ours))
        };
        let (time, memory) = (against("prism_seconds", checked.wall), against("prism_peak_mb", checked.megabytes));
        let symbolic = against("prism_mtbdd_seconds", checked.wall);
        checking += &format!("| {name} | {} | {time} | {memory} | {symbolic} |\n", cells(&checked));
    }
    println!("\n| checking | wall s | CPU s | MB | explicit s | explicit MB | symbolic s |\n{checking}");
}

/// Prints a row for building `model` on one thread and on two.
fn on_two_threads(name: &str, model: &Path, constants: &str) {
    let [one, two] = measure(["1", "2"].map(|threads| check(model, &["--const", constants, "--threads", threads])));
    let states = &one.output["runs"][0]["model"]["states"];
    println!("| {name} | {states} | {:.2} | {:.2} | {:.2} |", one.wall, two.wall, one.wall / two.wall);
}

/// Checks the one property in `file` with both tools, prints its row, and returns how many times as fast nsg is.
fn beside_storm(model: &Path, constants: &str, file: &Path) -> f64 {
    let text = std::fs::read_to_string(file).expect("a property file");
    let property = String::from_iter(text.lines().filter(|line| !line.starts_with("//")));
    let mut storm = Command::new(std::env::var_os("STORM_PYTHON").expect("STORM_PYTHON"));
    storm.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/storm.py")).arg(model).args([constants, &property]);
    let [ours, theirs] = measure([check(model, &["--const", constants, "--property", &property]), storm]);
    let [name, question] = [model, file].map(|path| path.file_stem().expect("a file name").display());

    // A filter takes one end of the range over the initial states.
    let (run, number) =
        (&ours.output["runs"][0], |own: &Value| own.as_f64().or(own.as_bool().map(f64::from)).expect("a value"));
    let value = number(&run["results"][0]["value"]);
    let agrees = |end: usize| (number(&theirs.output["range"][end]) - value).abs() <= 1e-4 * value;
    assert!(agrees(0) || agrees(1), "{name} {question}: {value} beside {}", theirs.output);
    let (seconds, states) = (number(&theirs.output["seconds"]), &run["model"]["states"]);
    let ratio = seconds / ours.wall;
    println!(
        "| {name} | {states} | {question} | {} | {seconds:.2} | {:.0} | {ratio:.1} |",
        cells(&ours),
        theirs.megabytes
    );
    ratio
}

/// Prints the tables for the instances in `file`, whose columns are `model`, `const` and `states`. The properties of
/// each are the `.pctl` files beside its model.
fn suite(file: &Path) {
    let rows = csv::Reader::from_path(file).expect("a suite").into_deserialize::<(String, String, usize)>();
    let instances = Vec::from_iter(rows.map(|row| row.expect("an instance")));
    let mut ratios = Vec::new();
    println!("| model | states | property | wall s | CPU s | MB | Storm s | MB | ratio |");
    for (model, constants, _) in &instances {
        let model = file.with_file_name(model);
        let folder = model.parent().expect("a folder").read_dir().expect("a folder");
        let mut files = Vec::from_iter(folder.map(|entry| entry.expect("a file").path()));
        files.retain(|path| path.extension().is_some_and(|extension| extension == "pctl"));
        files.sort();
        ratios.extend(files.iter().map(|file| beside_storm(&model, constants, file)));
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\ngeometric mean {mean:.1}, least {:.1}", ratios.into_iter().fold(f64::INFINITY, f64::min));
    println!("\n| building | states | one thread, s | two, s | ratio |");
    for (model, constants, _) in instances.iter().filter(|instance| instance.2 >= 1_000_000) {
        on_two_threads(
            &Path::new(model).file_stem().expect("a file name").to_string_lossy(),
            &file.with_file_name(model),
            constants,
        );
    }
}

/// A walk on a square of about `states` cells, with two choices and four transitions in each.
fn grid(states: usize) -> String {
    format!(
        "mdp const N = {}; module walk x : [0..N]; y : [0..N];
        [east] true -> 0.9 : (x'=min(x+1, N)) + 0.1 : (y'=max(y-1, 0));
        [north] true -> 0.9 : (y'=min(y+1, N)) + 0.1 : (x'=max(x-1, 0)); endmodule",
        states.isqrt() - 1
    )
}

/// A ring of `count` states, with a command for each.
fn commands(count: usize) -> String {
    let commands: String = (0..count).map(|i| format!("[a{i}] s={i} -> (s'={});\n", (i + 1) % count)).collect();
    format!("mdp module m s : [0..{count}]; {commands} endmodule")
}

/// A model whose one guard is a sum of so many `terms`.
fn sum(terms: usize) -> String {
    format!("mdp module m s : [0..1]; [] s{} >= 0 -> (s'=1); endmodule", "+s".repeat(terms - 1))
}

/// A ring with a reward item, a disjunct and a rule for each of so many `rows`.
fn tables(rows: usize) -> String {
    let each = |row: fn(usize, usize) -> String| String::from_iter((0..rows).map(|cell| row(cell % 100, cell / 100)));
    format!(
        "mdp module m x : [0..99]; y : [0..{0}];
        [on] true -> (x'=mod(x+1, 100)) & (y'=x=99 ? mod(y+1, {0}) : y); [skip] true -> (y'=mod(y+1, {0})); endmodule
        rewards {1} endrewards label \"some\" = {2} false; strategy s for 1 {3} true -> on; endstrategy",
        rows / 100,
        each(|x, y| format!("x={x} & y={y} : {};\n", (x + y) % 7)),
        each(|x, y| format!("x={} & y={y} |\n", x + y)),
        each(|x, y| format!("x={x} & y={y} -> {};\n", if (x + y) % 50 == 49 { "skip" } else { "on" }))
    )
}

/// A fair walk over so many `states`, half of which are idle loops.
fn idle_walk(states: usize) -> String {
    format!(
        "mdp const N = {}; module m x : [0..N] init 1; aside : bool;
        [go] !aside & x>0 & x<N -> 0.5 : (x'=x-1) + 0.5 : (x'=x+1); [idle] true -> (aside'=!aside); endmodule",
        states / 2
    )
}

/// A queue with so many `states`.
fn queue(states: usize) -> String {
    format!(
        "dtmc module m n : [1..{states}];
        [] true -> 0.3 : (n'=min(n+1, {states})) + 0.3 : (n'=max(n-1, 1)) + 0.4 : true;
        endmodule rewards true : n; endrewards"
    )
}

/// Two costs on the way across a square of about so many `states`. Their Pareto curve has very many vertices.
fn two_costs(states: usize) -> String {
    format!(
        "mdp const N = {}; module m x : [0..N]; y : [0..N];
        [east] x<N -> 0.8 : (x'=x+1) + 0.2 : (y'=min(y+1, N));
        [north] y<N -> 0.8 : (y'=y+1) + 0.1 : (x'=min(x+1, N)) + 0.1 : true;
        [jump] x<N-1 & y<N-1 -> 0.5 : (x'=x+2) & (y'=y+1) + 0.5 : true; endmodule
        rewards \"risk\" true : 1 + mod(x*x + 3*y, 11); endrewards
        rewards \"fuel\" [east] true : 1; [north] true : 1 + mod(x, 5)/2; [jump] true : 3; endrewards",
        states.isqrt() - 1
    )
}

/// Prints a row for building the `model` of each size and checking any `property`, with the growth of its cost from the
/// size before.
fn scaling(name: &str, model: fn(usize) -> String, property: Option<&str>, sizes: [usize; 3]) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let costs = measure(sizes.map(|size| {
        let path = folder.path().join(format!("{size}.nsg"));
        std::fs::write(&path, model(size)).expect("a model file");
        check(&path, &property.map_or(Vec::new(), |property| vec!["--property", property]))
    }));
    for (index, (size, cost)) in sizes.iter().zip(&costs).enumerate() {
        let growth = |less: &Cost| format!("{:.1}× | {:.1}×", cost.cpu / less.cpu, cost.megabytes / less.megabytes);
        println!("| {size} {name} | {} | {} |", cells(cost), costs[..index].last().map_or("|".to_owned(), growth));
    }
}

fn main() {
    if let Some(file) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        return if file.ends_with(".csv") { suite(Path::new(&file)) } else { cases(Path::new(&file)) };
    }
    println!("| input | wall s | CPU s | MB | growth of CPU time | of memory |");
    scaling("states", grid, None, [200_000, 2_000_000, 20_000_000]);
    scaling("commands", commands, None, [5_000, 50_000, 500_000]);
    scaling("terms", sum, None, [10_000, 100_000, 1_000_000]);
    scaling("rows of each table", tables, Some(r#"<<1=s>> R=? [ F "some" & y=5 ]"#), [1_000, 10_000, 100_000]);
    scaling("states of an idle walk", idle_walk, Some("Pmax=? [ F x=N ]"), [400, 4_000, 40_000]);
    scaling("states of a queue", queue, Some("R=? [ S ]"), [2_000, 20_000, 200_000]);
    let pareto = r#"multi(R{"risk"}min=? [ F x=N & y=N ], R{"fuel"}min=? [ F x=N & y=N ])"#;
    scaling("states with two costs", two_costs, Some(pareto), [1_000, 10_000, 100_000]);
}
