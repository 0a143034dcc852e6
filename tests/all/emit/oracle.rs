//! What nsg itself does in each reachable state, read from the games that it exports.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::scratch::Scratch;

/// How often a walk goes on from one state of the induced game, each time with another history.
const VISITS: usize = 2;

/// The probability of each action.
pub type Distribution = BTreeMap<String, f64>;

pub enum Expected {
    /// What a rule names. It is empty where no rule decides.
    Named(Distribution),
    /// The fair pick, by the labels of the choices.
    Picked(Distribution),
}

/// One state of a play.
pub struct Step {
    /// The index of the step before it, which is smaller.
    pub before: Option<usize>,
    /// The state as the whole game has it.
    state: Value,
    pub expected: Expected,
}

pub struct Oracle {
    player: String,
    is_concurrent: bool,
    reward_names: Vec<Value>,
    pub steps: Vec<Step>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

impl Oracle {
    /// Steps that cover every state of `m.nsg`, all of which play must reach under `strategy`.
    pub fn new(scratch: &Scratch, strategy: &str) -> Self {
        let whole = scratch.json("export m.nsg -f json", &[]);
        let induced = scratch.json("export m.nsg -f json -s", &[strategy]);
        let emitted = &scratch.json("export m.nsg --emit json -s", &[strategy])["strategies"][0];
        let mut oracle = Oracle {
            player: text(&emitted["player"]),
            is_concurrent: whole["type"] == "csg",
            reward_names: list(&whole["rewards"]).into(),
            steps: Vec::new(),
        };
        let by_values: HashMap<&Value, &Value> =
            list(&whole["states"]).iter().map(|own| (&own["values"], own)).collect();
        let mut pending: Vec<(Option<usize>, &Value)> =
            list(&induced["initial"]).iter().map(|own| (None, own)).collect();
        let remembers =
            emitted["recall"] == true || list(&emitted["rules"]).iter().any(|own| own["next_mode"].is_u64());
        let mut visits = HashMap::<&Value, usize>::new();
        while let Some((before, number)) = pending.pop() {
            let own = &induced["states"][number.as_u64().unwrap() as usize];
            let state = by_values[&own["values"]].clone();
            let expected = oracle.expected(list(&emitted["rules"]), own, &state);
            let visits = visits.entry(number).or_default();
            *visits += 1;
            if remembers && *visits <= VISITS || *visits == 1 {
                let outcomes = list(&own["choices"]).iter().flat_map(|choice| list(&choice["outcomes"]));
                pending.extend(outcomes.map(|outcome| (Some(oracle.steps.len()), &outcome["to"])));
            } else if !remembers {
                continue;
            }
            oracle.steps.push(Step { before, state, expected });
        }
        let covered: HashMap<_, _> = oracle.steps.iter().map(|step| (&step.state["values"], ())).collect();
        assert_eq!(covered.len(), by_values.len(), "{strategy} does not reach every state");
        oracle
    }

    /// The player's part in each choice of `state`.
    fn moves<'v>(&self, state: &'v Value) -> impl Iterator<Item = &'v Value> {
        let moves = list(&state["choices"]).iter().flat_map(|choice| list(&choice["moves"]));
        moves.filter(|own| own["player"].is_null() || own["player"] == self.player)
    }

    /// The label of each of the player's choices in `state`, which is empty for none.
    fn choices(&self, state: &Value) -> Vec<String> {
        let mut labels: Vec<String> = self.moves(state).map(|own| text(&own["action"]).replace("[]", "")).collect();
        if self.is_concurrent {
            labels.sort();
            labels.dedup();
        }
        labels
    }

    /// Whether the player's only choice in `step` has no label, so that it need be no move.
    pub fn is_forced(&self, step: &Step) -> bool {
        self.choices(&step.state) == [""]
    }

    fn expected(&self, rules: &[Value], induced: &Value, whole: &Value) -> Expected {
        let deciding = self.moves(induced).find_map(|own| own["rule"].as_u64());
        let actions = list(&rules[deciding.map_or(rules.len(), |number| number as usize) - 1]["actions"]);
        if actions[0]["action"] == "*" {
            let (choices, mut labels) = (self.choices(whole), Distribution::new());
            choices.iter().for_each(|label| *labels.entry(label.clone()).or_default() += 1.0 / choices.len() as f64);
            return Expected::Picked(labels);
        }
        let actions = actions.iter().filter(|_| deciding.is_some());
        Expected::Named(actions.map(|own| (text(&own["action"]), own["probability"].as_f64().unwrap())).collect())
    }

    /// The value in `step` of the input that the emitted code calls `name`, or whose comment does. A model tells that
    /// of an observable `"o"` by a label or a reward `"shows o"`.
    pub fn input(&self, step: &Step, name: &str, is_move: bool) -> i64 {
        let shown = Value::from(format!("shows {}", name.trim_matches('"')));
        match &step.state["values"][name] {
            _ if is_move => self.choices(&step.state).contains(&name.into()).into(),
            Value::Bool(truth) => (*truth).into(),
            Value::Number(number) => number.as_i64().unwrap(),
            _ => match self.reward_names.iter().position(|own| *own == shown) {
                Some(place) => step.state["rewards"][place].as_f64().unwrap() as i64,
                None => list(&step.state["labels"]).contains(&shown).into(),
            },
        }
    }
}
