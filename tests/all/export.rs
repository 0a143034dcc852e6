//! `nsg export`. Storm and Graphviz read the files in `.ci/tools`.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::scratch::{KITCHEN, QUERIES, Scratch, assert_near};

#[test]
fn the_prism_model_has_our_value_for_the_property_that_it_states() {
    let scratch = Scratch::new(KITCHEN);
    for query in QUERIES {
        scratch.output("export m.nsg -o out.prism -p", &[query]);
        let text = scratch.read("out.prism");
        let stated = text.lines().find_map(|line| line.strip_prefix("// property: ")).unwrap();
        assert_near(
            &scratch.result("out.prism", stated)["value"],
            scratch.result("m.nsg", query)["value"].as_f64().unwrap(),
        );
    }
}

#[test]
fn variables_initial_states_deadlocks_and_namesakes_survive() {
    let scratch = Scratch::new(
        "mdp module game state : [0..3];
           [a] state<2 -> (state'=state+1); [a] state=0 -> (state'=3); [] state=1 -> true; endmodule
         init state<2 endinit rewards [a] true : 2; [] true : 1/3; endrewards",
    );
    scratch.output("export m.nsg -o out.nm", &[]);
    for property in ["Rmax=? [ C<=3 ]", "Pmax=? [ F \"deadlock\" & state=3 ]"] {
        let [before, after] = ["m.nsg", "out.nm"].map(|file| scratch.result(file, property)["range"].take());
        assert!(before.is_array() && before == after, "{property}: {before} {after}");
    }
}

#[test]
fn json_has_moves_rewards_and_the_labels_of_the_property_file() {
    let scratch = Scratch::new(KITCHEN);
    scratch.write("m.props", "label \"start\" = scares=0;");
    let start = scratch.json("export m.nsg m.props -f json -s fickle", &[])["states"][0].take();
    assert_eq!(
        (&start["values"], &start["labels"]),
        (&json!({"busy": false, "fed": false, "scares": 0}), &json!(["start"]))
    );
    let choice = &start["choices"][0];
    assert_eq!(choice["moves"][0], json!({"player": "cat", "action": "1/3 : leap + 2/3 : sit", "rule": 1}));
    assert_near(&start["rewards"][0], 1.0);
    assert_near(&choice["rewards"][0], 2.0 / 3.0);
    let mut chances: Vec<_> =
        choice["outcomes"].as_array().unwrap().iter().map(|own| own["exact"].as_str().unwrap()).collect();
    chances.sort_unstable();
    assert_eq!(chances, ["1/120", "1/2", "1/40", "1/6", "3/40", "9/40"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new("mdp module m x : [0..20000]; [] true -> (x'=min(x+1, 20000)); endmodule");
    for words in ["export m.nsg -f dot", "simulate m.nsg --steps 20000"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.current_dir(scratch.path("")).args(words.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
