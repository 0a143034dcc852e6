//! `nsg synth`, as a user runs it. Each guarantee is put to `nsg check`, through the text `verify`.

mod bounds;
mod ladders;
mod memory;
mod properties;
mod reports;
mod starts;

use serde_json::Value;

use crate::scratch::{Scratch, assert_near};

const CLIMBER: &str = include_str!("../../../examples/climber.prism");
const FASTEST: &str = r#"Rmin=? [ F "top" ]"#;
/// The value of `FASTEST` for the best list of each size from 1.
const FASTEST_BY_SIZE: [f64; 3] = [20.0, 577.0 / 36.0, 2237.0 / 144.0];

/// At each of 200 forks one way is a little safer, in a pattern that no short list follows. A search never ends here.
const FORKS: &str = "mdp
formula is_left = mod(7*x*x + 3*x, 23) < 11;
module m
  x : [0..201];
  [left] x<200 -> (is_left ? 0.999 : 0.99) : (x'=x+1) + (is_left ? 0.001 : 0.01) : (x'=201);
  [right] x<200 -> (is_left ? 0.99 : 0.999) : (x'=x+1) + (is_left ? 0.01 : 0.001) : (x'=201);
  [] x>=200 -> true;
endmodule";
const THROUGH: &str = "Pmax=? [ F x=200 ]";

impl Scratch {
    /// The exit status and the JSON of `nsg synth` with `words`, and then `more`.
    fn synth(&self, words: &str, more: &[&str]) -> (i32, Value) {
        let output = self.command(&format!("synth --json {words}"), more).output().unwrap();
        let document = serde_json::from_slice(&output.stdout);
        (output.status.code().unwrap(), document.unwrap_or_else(|_| panic!("{output:?}")))
    }

    /// The result for `property` on `m.nsg`, after an exit with `status`. Its guarantee is verified.
    #[track_caller]
    fn ladder(&self, options: &str, property: &str, status: i32) -> Value {
        let (own, mut document) = self.synth(&format!("m.nsg {options} -p").replace("  ", " "), &[property]);
        assert_eq!(own, status, "{document:#}");
        let result = document["runs"][0]["results"][0].take();
        if result["guarantee"] != Value::Null {
            self.verify("m.nsg", &result);
        }
        result
    }

    /// The result of a search that only a timeout ends. A busy machine gets more time for its first step.
    fn timed_out_ladder(&self, options: &str, property: &str) -> Value {
        let run = |time| self.synth(&format!("m.nsg {options} --timeout {time} -p"), &[property]);
        [1, 4, 16].into_iter().map(run).find(|(status, _)| *status == 0).unwrap().1["runs"][0]["results"][0].take()
    }

    /// Asserts that `nsg check` with `words` gives the guarantee of `result` for its text `verify`, without a search.
    #[track_caller]
    fn verify(&self, words: &str, result: &Value) {
        let text = result["verify"].as_str().unwrap();
        assert!(strategy_texts(result).iter().all(|strategy| text.contains(strategy)), "{result:#}");
        let mut document = self.json(&format!("check --json {words} -p"), &[text]);
        let again = document["runs"][0]["results"].as_array_mut().unwrap().pop().unwrap();
        assert_eq!(again["strategies"], Value::Array(Vec::new()));
        match result["guarantee"].as_f64() {
            Some(guarantee) => assert_near(&again["value"], guarantee),
            None => assert_eq!(again["value"], result["guarantee"]),
        }
    }
}

fn strategy_texts(result: &Value) -> Vec<&str> {
    result["strategies"].as_array().unwrap().iter().map(|own| own["text"].as_str().unwrap()).collect()
}

/// The size and the guarantee of each step.
fn steps(result: &Value) -> Vec<(u64, f64)> {
    let step = |own: &Value| (own["size"].as_u64().unwrap(), own["guarantee"].as_f64().unwrap());
    result["front"].as_array().unwrap().iter().map(step).collect()
}
