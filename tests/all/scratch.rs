//! A directory in which to run `nsg` as a user would.

use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// Two steps over a bridge. Each succeeds with 9/10, or with 1/2 if the wind blows, which it cannot in a lull.
pub const BRIDGE: &str = r#"csg
player robot walker endplayer
player wind weather endplayer
module walker
  [step] x<2 -> true;
  [wait] true -> true;
endmodule
module weather
  lull : bool;
  [blow] !lull -> (lull'=true);
  [calm] true -> 0.2 : (lull'=true) + 0.8 : (lull'=false);
endmodule
module bridge
  x : [0..3];
  [step,calm] x<2 -> 0.9 : (x'=x+1) + 0.1 : (x'=3);
  [step,blow] x<2 -> 0.5 : (x'=x+1) + 0.5 : (x'=3);
endmodule
label "goal" = x=2;
label "over" = x>=2;
rewards "time" x<2 : 1; [step] true : 2; endrewards
observe robot : lull, "goal";
strategy patient for robot lull -> step; true -> wait; endstrategy
strategy rash for robot true -> step; true -> wait; endstrategy
strategy fickle for robot true -> 1/3 : step + 2/3 : wait; true -> wait; endstrategy
strategy late for robot {true}* . {lull} . {true} -> step; {true}* -> wait; endstrategy
"#;

/// Properties of `BRIDGE` whose plays all come to an end, with every kind of strategy and of bound.
pub const QUERIES: [&str; 10] = [
    r#"<<robot=patient>> Pmax=? [ F "goal" ]"#,
    r#"<<robot=fickle>> Pmax=? [ F "goal" ]"#,
    r#"<<robot=late>> Pmax=? [ F<=7 "goal" ]"#,
    r#"<<robot=rash>> Pmin=? [ G x!=3 ]"#,
    r#"<<robot>>{size<=2} Pmax=? [ !"over" U "goal" ]"#,
    r#"<<robot=fickle>> Pmin=? [ (F "goal") & (G F !lull) ]"#,
    r#"<<robot=patient>> R{"time"}min=? [ F "over" ]"#,
    r#"<<robot=fickle>> R{"time"}max=? [ C ]"#,
    r#"<<robot=late>> R{"time"}min=? [ C<=6 ]"#,
    r#"<<robot=patient>> R{"time"}max=? [ I=4 ]"#,
];

/// It holds the model as `m.nsg`.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new(model: &str) -> Self {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        scratch.write("m.nsg", model);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `words` are split at spaces, and `more` are passed as they are.
    pub fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nsg"));
        command.current_dir(&self.0).args(words.split(' ')).args(more);
        command
    }

    pub fn output(&self, words: &str, more: &[&str]) -> String {
        String::from_utf8(self.command(words, more).assert().success().get_output().stdout.clone()).unwrap()
    }

    pub fn json(&self, words: &str, more: &[&str]) -> Value {
        serde_json::from_str(&self.output(words, more)).unwrap()
    }

    /// The one result of `nsg check --json` with `words`.
    pub fn result(&self, words: &str, property: &str) -> Value {
        self.json(&format!("check --json {words} -p"), &[property])["runs"][0]["results"][0].take()
    }

    #[track_caller]
    pub fn refuses(&self, words: &str, more: &[&str], cause: &str) {
        let assert = self.command(words, more).assert().code(2);
        let message = String::from_utf8_lossy(&assert.get_output().stderr);
        assert!(message.contains(cause), "{message}");
    }
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64) {
    assert!(
        value.as_f64().is_some_and(|own| (own - expected).abs() <= 1e-6 * expected.abs()),
        "{value} is not {expected}"
    );
}
