//! Declared modes. Random lists on random games are compared with a direct reading of the rules, in values, exports
//! and plays. `NSG_SEEDS=N` runs more.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_refused, check, each};

const STATES: usize = 5;
/// They need not be consecutive.
const MODES: [u64; 3] = [0, 1, 5];
const HORIZON: usize = 6;

/// A command of a turn-based game. It leads to each of two states with equal chance.
struct Choice {
    /// `a` and `b` are the player's, `z` is the opponent's, and a command without a label is the player's.
    label: &'static str,
    targets: [usize; 2],
}

struct Rule {
    /// A mode that the player must be in, or must not be in.
    mode: Option<(u64, bool)>,
    /// The states below this meet its condition.
    below: usize,
    /// One label, two for a fair coin, or none for the fair pick.
    actions: &'static [&'static str],
    next_mode: Option<u64>,
}

struct Game {
    choices: Vec<Vec<Choice>>,
    rules: Vec<Rule>,
}

impl Game {
    fn random(rng: &mut Rng) -> Self {
        let labels: [&[&str]; 8] =
            [&["a", "b"], &["a", "b"], &["a", "b"], &["a"], &["b"], &["z", "z"], &[""], &["a", ""]];
        let choices = |_| {
            // The choices of one state differ in their first targets, so that none are merged.
            let (own, first) = (labels[rng.usize(..labels.len())], rng.usize(..STATES - 1));
            let second = rng.usize(..STATES);
            (first..).zip(own).map(|(first, label)| Choice { label, targets: [first, second] }).collect()
        };
        let choices = (0..STATES).map(choices).collect();
        let rule = |rng: &mut Rng| Rule {
            mode: rng.choice(MODES).zip(Some(rng.u32(..4) > 0)).filter(|_| rng.u32(..4) > 0),
            below: rng.usize(2..=STATES),
            actions: rng.choice([&["a"][..], &["b"], &["a", "b"]]).unwrap(),
            next_mode: rng.choice(MODES).filter(|_| rng.u32(..4) > 0),
        };
        let mut rules: Vec<Rule> = (0..rng.usize(1..5)).map(|_| rule(rng)).collect();
        let actions = rng.choice([&[][..], &["a"]]).unwrap();
        rules.push(Rule { mode: None, below: usize::MAX, actions, ..rule(rng) });
        Game { choices, rules }
    }

    fn text(&self) -> String {
        let command = |state, Choice { label, targets: [one, other] }: &Choice| {
            format!("[{label}] s={state} -> 1/2 : (s'={one}) + 1/2 : (s'={other});\n")
        };
        let commands = each(STATES, |state| self.choices[state].iter().map(|own| command(state, own)).collect());
        let rule = |Rule { mode, below, actions, next_mode }: &Rule| {
            let mode = mode.map_or(String::new(), |(mode, is)| format!("{}@{mode} & ", if is { "" } else { "!" }));
            let states = if *below == usize::MAX { "true".into() } else { format!("s<{below}") };
            let action = ["*", actions.first().unwrap_or(&""), "1/2 : a + 1/2 : b"][actions.len()];
            let switch = next_mode.map_or(String::new(), |mode| format!(" then @{mode}"));
            format!("{mode}{states} -> {action}{switch};\n")
        };
        format!(
            "smg player p m, [a], [b] endplayer player q [z] endplayer
            module m s : [0..{}];\n{commands}[a] false -> true; [b] false -> true; [z] false -> true; endmodule
            strategy list for p\n{}endstrategy",
            STATES - 1,
            String::from_iter(self.rules.iter().map(rule))
        )
    }

    /// Whether a command without a label is a move, as it is if it stands beside another in a reachable state.
    fn has_unlabelled_move(&self) -> bool {
        let mut reached = vec![0];
        for index in 0..STATES {
            for target in reached
                .get(index)
                .iter()
                .flat_map(|&&state| &self.choices[state])
                .flat_map(|own| own.targets)
                .collect::<Vec<_>>()
            {
                reached.extend((!reached.contains(&target)).then_some(target));
            }
        }
        reached.iter().any(|&state| self.choices[state].len() > 1 && self.has(state, ""))
    }

    fn has(&self, state: usize, label: &str) -> bool {
        self.choices[state].iter().any(|choice| choice.label == label)
    }

    /// The index of the rule that decides, and the mode after it.
    fn decide(&self, state: usize, mode: u64) -> (Option<usize>, u64) {
        let has_move =
            self.has(state, "a") || self.has(state, "b") || self.has(state, "") && self.has_unlabelled_move();
        let deciding = self.rules.iter().position(|rule| {
            let holds = state < rule.below && rule.mode.is_none_or(|(tested, is)| (tested == mode) == is);
            holds && has_move && rule.actions.iter().all(|label| self.has(state, label))
        });
        (deciding, deciding.and_then(|index| self.rules[index].next_mode).unwrap_or(mode))
    }

    /// The least probability of reaching the last state within `steps`.
    fn value(&self, state: usize, mode: u64, steps: usize) -> f64 {
        if state == STATES - 1 || steps == 0 {
            return f64::from(state == STATES - 1);
        }
        let (deciding, next) = self.decide(state, mode);
        let named = deciding.map_or(&[][..], |index| self.rules[index].actions);
        let taken = self.choices[state].iter().filter(|choice| named.is_empty() || named.contains(&choice.label));
        let values: Vec<f64> =
            taken.map(|own| own.targets.iter().map(|&to| self.value(to, next, steps - 1) / 2.0).sum()).collect();
        match deciding {
            Some(_) => values.iter().sum::<f64>() / values.len() as f64,
            None => values.into_iter().fold(1.0, f64::min),
        }
    }

    /// Asserts that `moves` name the rule that decides, and returns the mode after them.
    fn follow(&self, state: usize, mode: u64, moves: &Value) -> u64 {
        let (deciding, next) = self.decide(state, mode);
        let named = items(moves).iter().find_map(|own| own["rule"].as_u64());
        // Without the state space, a lone command without a label is shown as picked, be it a move or not.
        let is_lone = self.choices[state].len() == 1 && self.has(state, "");
        assert!(is_lone || named == deciding.map(|index| index as u64 + 1), "s={state} @{mode}\n{}", self.text());
        next
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn mode_of(step: &Value) -> u64 {
    step["modes"][0]["mode"].as_u64().unwrap_or(0)
}

#[test]
fn values_exports_and_plays_follow_the_rules() {
    let seeds = std::env::var("NSG_SEEDS").map_or(60, |count| count.parse().unwrap());
    let (mut switches, mut played) = (0, 0);
    for seed in 0..seeds {
        let game = Game::random(&mut Rng::with_seed(seed));
        let (text, query) = (game.text(), format!("<<p=list>> Pmax=? [ F<={HORIZON} s={} ]", STATES - 1));
        let scratch = Scratch::new(&text);
        let (status, document) = scratch.check(&["m.nsg", "-p", &query]);
        if status != 0 {
            assert_refused((status, document), "always enabled");
            continue;
        }
        let value = document["runs"][0]["results"][0]["value"].as_f64().unwrap();
        assert!((value - game.value(0, 0, HORIZON)).abs() < 1e-6, "{value}\n{text}");

        let states = &scratch.json("export m.nsg -f json -s list", &[])["states"];
        assert_eq!(mode_of(&states[0]), 0);
        for (state, choice) in items(states).iter().flat_map(|own| items(&own["choices"]).iter().map(move |c| (own, c)))
        {
            let next = game.follow(state["values"]["s"].as_u64().unwrap() as usize, mode_of(state), &choice["moves"]);
            let mut targets =
                items(&choice["outcomes"]).iter().map(|own| &states[own["to"].as_u64().unwrap() as usize]);
            assert!(targets.all(|target| mode_of(target) == next), "{state}\n{text}");
            switches += u64::from(next != mode_of(state));
        }

        for how in [&["-s", "list"][..], &["-p", "<<p=list>> Smax=? [ s=0 ]", "--opponents", "random"]] {
            let output = scratch.command("simulate m.nsg --json --seed 1 --steps 30", how).output().unwrap();
            let document: Value = serde_json::from_slice(&output.stdout).unwrap();
            let stopped = document["stopped"].as_str();
            assert!(stopped.is_none_or(|why| how[0] == "-s" && why.contains("takes the state space")), "{stopped:?}");
            for pair in items(&document["play"]["steps"]).windows(2) {
                let state = pair[0]["state"].as_str().unwrap()["s=".len()..].parse().unwrap();
                assert_eq!(game.follow(state, mode_of(&pair[0]), &pair[0]["moves"]), mode_of(&pair[1]), "{text}");
                played += 1;
            }
        }
    }
    assert!(switches > seeds / 2 && played > 20 * seeds, "only {switches} switches, and {played} steps");
}

const DIAL: &str = r#"mdp
module m
  mode : [0..3];
  [a] mode<3 -> (mode'=mode=0 ? 1 : 0);
  [then] mode<3 -> (mode'=mode>0 ? mode+1 : 0);
endmodule
strategy code for 1 @0 -> a then @1; true -> then then @1; endstrategy
"#;
const OPEN: &str = "<<1=code>> Pmax=? [ F mode=3 ]";

#[test]
fn an_explanation_tells_of_the_modes() {
    let text = Scratch::new(DIAL).output("check m.nsg --explain -p", &[OPEN]);
    for part in ["If the mode is 0, play a, and switch to mode 1.", "without it: 0 ", "mode=0  @0\n", "mode=2  @1\n"] {
        assert!(text.contains(part), "{text}");
    }
    let rule = &Scratch::new(DIAL).result("m.nsg --explain", OPEN)["explanation"]["strategies"][0]["rules"][0];
    assert_eq!((&rule["action"], &rule["next_mode"]), (&json!("a"), &json!(1)));
}

#[test]
fn an_export_has_the_mode_as_a_variable_of_its_own() {
    let scratch = Scratch::new(DIAL);
    for file in ["out.prism", "out.drn"] {
        scratch.output("export m.nsg -s code -o", &[file]);
        assert_eq!(scratch.result(file, "A [ G mode_2=min(mode, 1) ]")["value"], true, "{}", scratch.read(file));
    }
    assert!(scratch.output("export m.nsg -s code -f sta", &[]).starts_with("(mode,mode_2)\n0:(0,0)\n1:(1,1)\n"));
    assert!(scratch.output("export m.nsg -s code -f dot", &[]).contains(r"mode=1\n@1"));
}

#[test]
fn a_rule_is_dead_only_if_it_decides_in_no_mode() {
    let warnings = |rules: &str| {
        let list = format!("strategy s for 1 {rules} true -> a; endstrategy <<1=s>> Pmax=? [ F mode=3 ]");
        let output = Scratch::new(DIAL).command("check m.nsg -p", &[&list]).assert().success();
        String::from_utf8_lossy(&output.get_output().stderr).into_owned()
    };
    assert!(!warnings("@1 -> a then @2; @2 -> then; true -> a then @1;").contains("this rule"));
    for (rules, cause) in [
        ("@3 | mode=0 -> a;", "tests `@3`, which no rule sets\n"),
        ("@3 -> a;", "tests `@3`, which no rule sets, and can never decide"),
        ("@1 -> a then @1;", "never comes to a mode"),
        ("@1 -> a; @1 -> then; true -> a then @1;", "an earlier rule"),
        ("@1 & mode=3 -> a; true -> a then @1;", "no reachable state"),
    ] {
        assert!(warnings(rules).contains(cause), "{rules}\n{}", warnings(rules));
    }
}

#[test]
fn mistakes_with_modes_and_their_options_are_named() {
    let list = |rules: &str| format!("strategy s for 1 {rules} endstrategy true");
    let search = |options: &str| format!("<<1>>{{{options}}} Pmax=? [ F mode=3 ]");
    let sketch = |mode: u32, options: &str| {
        format!("strategy s for 1 @0 -> a then @{mode}; ...; endstrategy <<1=s>>{{{options}}} P>0 [ F mode=3 ]")
    };
    for (text, cause) in [
        ("Pmax=? [ F @1 ]".into(), "a mode cannot stand here"),
        (list("@0 => mode=1 -> a; true -> a;"), "a mode cannot stand here"),
        (list("true -> a then 1;"), "`true -> a then @1;`"),
        (list("true -> a @1;"), "`true -> a then @1;`"),
        (list("true -> then @1;"), "`true -> a then @1;`"),
        (list("true -> 1/2 : a then @1 + 1/2 : a;"), "one `then` at most"),
        (list("@ 1 -> a; true -> a;"), "without a space"),
        (list("true -> a then @99999999999999999999;"), "at most 65535"),
        (list("{@1} -> a; {true}* -> a;"), "with recall cannot have modes"),
        (list("{true}* -> a then @1;"), "with recall cannot have modes"),
        (search("size<=3, modes<=0"), "the least is 1"),
        (search("size<=3, modes<=17"), "the most is 16"),
        (search("size<=3, modes<=mode"), "must be constant"),
        (search("size<=3, modes<=2, recall"), "do not mix"),
        (search("modes<=2"), "needs a bound"),
        (search("size<=3, unbounded"), "takes the place of"),
        (search("unbounded, recall"), "does not combine"),
        (sketch(1, "size<=3"), "write `modes<=2`"),
        (sketch(3, "size<=3, modes<=3"), "write `modes<=4`"),
        (sketch(16, "size<=3, modes<=16"), "number its modes"),
    ] {
        assert_refused(check(DIAL, &text, &[]), cause);
    }
}

#[test]
fn a_play_without_the_state_space_stops_where_it_cannot_tell_the_mode() {
    let scratch = Scratch::new(
        "mdp module m x : [0..2]; [] x<2 -> (x'=x+1); endmodule strategy s for 1 true -> * then @1; endstrategy",
    );
    scratch.refuses("simulate m.nsg -s s", &[], "it takes the state space to tell whether this rule sets its mode");
    assert!(scratch.output("simulate m.nsg -p", &["<<1=s>> P=? [ F x=2 ]"]).contains("x=2  @0"));
}
