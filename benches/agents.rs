//! Limited opponents and symmetric coalitions on the voting example as it grows. Prints the tables of `docs/search.md`.
//!
//! `cargo bench --bench agents` runs `nsg check` three times on each case, and gives the median. `NSG` names another
//! binary to measure.

mod common;

use common::{Cost, nsg, run};
use serde_json::Value;

const MODEL: &str = include_str!("../examples/voting.nsg");
const TIMEOUT: &str = "60";

/// Every voter checks her vote, and keeps her receipt.
const CAREFUL: &str = "for i in 1..N
    strategy careful{i} for v{i}
        mismatch -> cancel{i}; true -> check{i}; true -> confirm{i}; true -> enter{i}; true -> keep{i};
    endstrategy
endfor";
/// The coercer forgives if most votes are for his candidate.
const COUNTING: &str = "strategy counting for coercer tally>N/2 -> forgive; true -> punish; endstrategy";
const ALL_FREE: &str = r#"Pmax=? [ F "misjudged" & "all_as_wished" ]"#;
/// The other voters may vote as it suits the last one.
const LAST_FREE: &str = r#"Pmax=? [ F "misjudged" & vote{N}=wish{N} ]"#;

#[derive(Clone, Copy)]
struct Election {
    voters: usize,
    candidates: usize,
}

fn result(cost: &Cost) -> &Value {
    &cost.output["runs"][0]["results"][0]
}

/// The value, or its bounds if time ran out.
fn answer(cost: &Cost) -> String {
    let shown = |name: &str| format!("{:.4}", result(cost)[name].as_f64().expect("a number"));
    if is_solved(cost) { shown("value") } else { format!("{} to {}", shown("lower"), shown("upper")) }
}

fn is_solved(cost: &Cost) -> bool {
    result(cost)["status"] == "solved"
}

fn states(cost: &Cost) -> &Value {
    &cost.output["runs"][0]["model"]["states"]
}

impl Election {
    fn check(self, property: &str) -> Cost {
        let model = tempfile::Builder::new().suffix(".nsg").tempfile().expect("a temporary file");
        let text = MODEL.replace("int N = 2", &format!("int N = {}", self.voters));
        std::fs::write(&model, text.replace("int M = 2", &format!("int M = {}", self.candidates))).expect("room");
        let mut command = nsg();
        command.arg("check").arg(model.path()).args(["--json", "--timeout", TIMEOUT, "--property", property]);
        run(&mut command, |status| matches!(status.code(), Some(0 | 3)))
    }

    /// The median run of each of `properties`. They take turns, so that other load on the machine slows all alike. One
    /// that runs out of time is not run again.
    fn medians<const COUNT: usize>(self, properties: [String; COUNT]) -> [Cost; COUNT] {
        let mut runs = [(); COUNT].map(|()| Vec::new());
        for index in (0..COUNT).cycle().take(3 * COUNT) {
            if runs[index].iter().all(is_solved) {
                runs[index].push(self.check(&properties[index]));
            }
        }
        runs.map(|mut own| {
            own.sort_by(|a, b| a.wall.total_cmp(&b.wall));
            own.swap_remove(own.len() / 2)
        })
    }

    /// What `voters` achieve if those without a strategy are unrestricted, against the best reply of `searched` or else
    /// the counting coercer. Where that is more than `searched` has, this bound has not proved its optimum.
    fn bound(self, searched: &Cost, voters: &str, goal: &str) -> String {
        let reply = &result(searched)["replies"][0];
        let (text, name) = reply["text"].as_str().zip(reply["name"].as_str()).unwrap_or((COUNTING, "counting"));
        answer(&self.check(&format!("{CAREFUL} {text} <<{voters}, coercer={name}>> {goal}")))
    }
}

/// The last voter against the coercer, each with size 6.
fn limited_coercer() {
    println!("| voters | candidates | states | value | bound | s | CPU s | MB |\n|---|---|---|---|---|---|---|---|");
    for (voters, candidates) in [(2, 2), (3, 2), (4, 2), (5, 2), (6, 2), (3, 3), (4, 3)] {
        let election = Election { voters, candidates };
        let team = String::from_iter((1..voters).map(|voter| format!("v{voter}=careful{voter}, "))) + "v{N}";
        let [cost] =
            election.medians([format!("{CAREFUL} <<{team}>>{{size<=6}} against <<coercer>>{{size<=6}} {ALL_FREE}")]);
        let (value, bound, Cost { wall, cpu, megabytes, .. }) =
            (answer(&cost), election.bound(&cost, &team, ALL_FREE), &cost);
        let states = states(&cost);
        println!("| {voters} | {candidates} | {states} | {value} | {bound} | {wall:.2} | {cpu:.2} | {megabytes:.0} |");
    }
}

/// All voters with size 6 `against` a coercer, with one list and with a list each.
fn one_list(against: &str, goal: &str) {
    println!("\n`against {against} {goal}`\n");
    println!("| voters | states | one list | bound | s | a list each | s | ratio |\n|---|---|---|---|---|---|---|---|");
    for voters in 2..=6 {
        let election = Election { voters, candidates: 2 };
        let query = |option| format!("{COUNTING} <<v{{1..N}}>>{{size<=6{option}}} against {against} {goal}");
        let [one, each] = election.medians([", symmetric", ""].map(query));
        let ratio = match [&one, &each].map(is_solved) {
            [true, true] => format!("{:.1}", each.wall / one.wall),
            [true, false] => format!("over {:.1}", each.wall / one.wall),
            [false, _] => "unknown".into(),
        };
        let (states, bound) = (states(&one), election.bound(&one, "v{1..N}", goal));
        let [one, each] = [&one, &each].map(|cost| (answer(cost), cost.wall));
        println!("| {voters} | {states} | {} | {bound} | {:.2} | {} | {:.2} | {ratio} |", one.0, one.1, each.0, each.1);
    }
}

fn main() {
    limited_coercer();
    one_list("<<coercer>>{size<=6}", ALL_FREE);
    one_list("<<coercer>>{size<=6}", LAST_FREE);
    one_list("<<coercer=counting>>", LAST_FREE);
}
