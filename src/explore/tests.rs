//! State spaces of small models against their expected choices, and the fast evaluators against plain evaluation.

use proptest::prelude::*;

use super::code::Code;
use super::describe::bracketed;
use super::successors::{GuardIndex, Ranges};
use super::*;
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::game::{ActionId, Move, Rewards, StateId};
use crate::program::{ExprValue, Model, ModelKind};
use crate::testing::{compile, documented_models, render, seeded};

fn try_build(text: &str) -> Result<(Model, StateSpace), String> {
    let (model, _, sources) = compile(text, "")?;
    match explore(&model, 10_000, &Budget::default()) {
        Ok(space) => Ok((model, space)),
        Err(Failure::Error(error)) => Err(render(&sources, &[error])),
        Err(Failure::Stopped(stop)) => Err(stop.to_string()),
    }
}

fn build(text: &str) -> (Model, StateSpace) {
    try_build(text).unwrap_or_else(|error| panic!("{error}"))
}

/// The choices of the first state, as `[a] 1/2: x=0; 1/2: x=1`, sorted.
fn first_choices(text: &str) -> Vec<String> {
    let (model, space) = build(text);
    let matrix = space.game.matrix();
    let choice = |row| {
        let outcome = |(state, number)| format!("{}: {}", matrix.numbers().exact(number), space.describe(state));
        let mut outcomes: Vec<String> = matrix.row(row).map(outcome).collect();
        outcomes.sort();
        format!("{} {}", bracketed(&model, space.actions(row)), outcomes.join("; "))
    };
    let mut choices: Vec<String> = space.game.rows(0).map(choice).collect();
    choices.sort();
    choices
}

fn numbers(rewards: Rewards) -> Vec<String> {
    (0..rewards.values.len() as u32).map(|index| rewards.exact(index).to_string()).collect()
}

#[test]
fn the_models_of_the_manual_build_without_warnings() {
    let states = documented_models().map(|text| {
        let (model, space) = build(text);
        assert_eq!([model.warnings, space.warnings].concat(), [], "{text}");
        space.counts.states
    });
    assert_eq!(states.collect::<Vec<_>>(), [6, 12, 7, 10]);
}

const PAIR: &str = "mdp module m x : [0..2]; [a] x=0 -> 1/3 : (x'=1) + 2/3 : (x'=2); [b] x=0 -> (x'=1); endmodule
    module n y : [0..1]; [a] y=0 -> 1/2 : (y'=1) + 1/2 : true; [b] y=1 -> true; endmodule";

#[test]
fn modules_move_together_on_shared_actions() {
    assert_eq!(first_choices(PAIR), ["[a] 1/3: x=2, y=0; 1/3: x=2, y=1; 1/6: x=1, y=0; 1/6: x=1, y=1"]);
}

#[test]
fn a_system_block_says_what_is_shared() {
    for (system, expected) in [
        ("m ||| n", "[a][a][b]"),
        ("m |[a]| n", "[a][b]"),
        ("(m || n) / {a}", "[]"),
        ("m / {b} || n", "[][a]"),
        ("m {a<-b, b<-a} || n", "[a]"),
        ("m {a<-c} |[c]| n", "[a][b]"),
    ] {
        let choices = first_choices(&format!("{PAIR} system {system} endsystem"));
        let actions: String = choices.iter().filter_map(|choice| choice.split(' ').next()).collect();
        assert_eq!(actions, expected, "{system}");
    }
}

#[test]
fn renaming_is_simultaneous_and_reaches_into_formulas() {
    let text = "const one=1; const two=2; formula ahead = x-y;
        module m x : [0..9] init one; [a] true -> (x'=min(9, max(0, 5+ahead))); endmodule
        module n = m [x=y, y=x, one=two, a=b] endmodule";
    assert_eq!(first_choices(text), ["[a] 1: x=4, y=2", "[b] 1: x=1, y=6"]);
}

#[test]
fn equal_choices_merge_and_impossible_branches_vanish() {
    let text = "mdp module m x : [0..1];
        [a] x=0 -> 1/2 : (x'=1) + 1/2 : (x'=1) + 0 : (x'=7); [a] x=0 -> (x'=1); [a] x=0 -> true; [b] x=0 -> (x'=1);
        endmodule";
    assert_eq!(first_choices(text), ["[a] 1: x=0", "[a] 1: x=1", "[b] 1: x=1"]);
}

#[test]
fn a_chain_weighs_its_commands_and_their_rewards_equally() {
    let text = "dtmc module m x : [0..2]; [a] x=0 -> (x'=1); [b] x=0 -> (x'=1); [] x=0 -> (x'=2); endmodule
        rewards true : 10; [a] true : 1; [] true : 6; endrewards";
    assert_eq!(first_choices(text), ["[a,b] 1/3: x=2; 2/3: x=1"]);
    let (_, space) = build(text);
    assert_eq!(space.counts, Counts { states: 3, choices: 3, transitions: 5 });
    assert_eq!(numbers(space.step_rewards(0, &Budget::default()).unwrap()), ["37/3", "10", "10"]);
    assert_eq!(numbers(space.state_rewards(0, &Budget::default()).unwrap()), ["10", "10", "10"]);
    assert_eq!(space.deadlocks.ones().collect::<Vec<_>>(), [1, 2]);
    assert_eq!(space.enabled(ActionId::new(1)).ones().collect::<Vec<_>>(), [0]);
}

#[test]
fn a_choice_of_nobody_goes_to_the_owner_of_the_state() {
    let text = "smg player p endplayer player q [b] endplayer module m [a] true -> true; [b] true -> true; endmodule";
    let (_, space) = build(text);
    assert_eq!(
        [0, 1].map(|row| space.game.moves(row).as_raw_slice()),
        [0, 1].map(|action| [Move::Idle, Move::Named(ActionId::new(action))])
    );
}

const DUEL: &str = "csg player p m endplayer player q n endplayer
    module m [a] true -> true; [b] true -> true; endmodule module n [c] true -> true; [d] true -> true; endmodule";

#[test]
fn the_longest_match_fires_in_a_concurrent_game() {
    let text = format!(
        "{DUEL} module env z : [0..3]; [a] true -> (z'=1); [a,c] true -> (z'=2); [] true -> (z'=3); endmodule
        rewards [] true : 1; [c] true : 10; [c,a] true : 100; endrewards"
    );
    assert_eq!(first_choices(&text), ["[a,c] 1: z=2", "[a,d] 1: z=1", "[b,c] 1: z=3", "[b,d] 1: z=3"]);
    assert_eq!(numbers(build(&text).1.step_rewards(0, &Budget::default()).unwrap())[..4], ["111", "1", "11", "1"]);
}

#[test]
fn a_primed_variable_is_read_in_the_same_branch() {
    let text = "csg player p m endplayer
        module last z : [0..9]; [] true -> (z'=y'+x); endmodule
        module next y : [0..9]; [] true -> (y'=2*x'); endmodule
        module m x : [0..2] init 1; [a] true -> 1/4 : (x'=2) + 3/4 : true; endmodule";
    assert_eq!(first_choices(text), ["[a] 1/4: z=5, y=4, x=2; 3/4: z=3, y=2, x=1"]);
}

#[test]
fn an_init_block_selects_its_states_without_trying_all() {
    let text = "module m x : int; y : [0..1000000]; b : bool; [] true -> true; endmodule
        init x>=-1 & x<=0 & y<3 & (b & y=x+1 | y=2 & x=0 & !b) endinit";
    let (_, space) = build(text);
    let states: Vec<String> = space.game.initial().iter().map(|&state| space.describe(state)).collect();
    assert_eq!(states, ["x=-1, y=0, b=true", "x=0, y=1, b=true", "x=0, y=2, b=false"]);
}

#[test]
fn a_table_is_evaluated_by_its_few_rows_that_matter() {
    for (row, last) in [("x=K ? y : ", "0"), ("(x=K ? y : 0) + ", "y"), ("x=K & y=1 | ", "y=x"), ("x!=K & ", "y=x")] {
        let rows: String = (0..500).map(|k| row.replace('K', &(k * 7 % 500).to_string())).collect();
        let text = format!("module m x : int; y : int; endmodule formula f = {rows} {last};");
        let (_, properties, _) = compile(&text, "f").unwrap();
        let table = properties.list[0].formula.as_ref().unwrap().expr().unwrap();
        assert!(
            (-1..501).all(|x| table.table_index.as_ref().unwrap().rows_at(|variable| [x, 0][variable]).count() <= 3),
            "{row}"
        );
    }
}

#[test]
fn a_state_may_take_several_words() {
    let text = "module m x : int init -5; y : int; one : [7..7]; z : int init 2147483647;
        [] y=0 -> (x'=z) & (y'=-2147483647-1) & (z'=x); endmodule";
    assert_eq!(first_choices(text), ["[] 1: x=2147483647, y=-2147483648, one=7, z=-5"]);
}

#[test]
fn near_misses_are_rescaled_and_reported() {
    let text = "dtmc module m x : [0..2];
        [] x=0 -> 0.333333 : (x'=1) + 0.666666 : true; [] x=2 -> true; [] false -> true; endmodule";
    assert_eq!(first_choices(text), ["[] 1/3: x=1; 2/3: x=0"]);
    let warnings: Vec<String> = build(text).1.warnings.into_iter().map(|warning| warning.message).collect();
    let [rescaled, dead, deadlock] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(rescaled.contains("rescaled") && dead == "this command is never enabled" && deadlock.ends_with("x=1"));
}

#[test]
fn an_error_shows_the_state_and_a_shortest_path() {
    let text = "module m x : [0..4]; b : bool; [one] x<4 -> (x'=x+1); [two] true -> (x'=x+2); endmodule";
    let error = try_build(text).err().unwrap();
    let lines: Vec<&str> = error.lines().map(str::trim).skip_while(|line| !line.contains("in the state")).collect();
    assert!(error.contains("this gives 5") && lines[0].ends_with("x=3, b=false"), "{error}");
    assert_eq!(lines[2..5], ["x=0, b=false", "[one] x=1", "[two] x=3"]);
}

#[test]
fn a_bad_state_is_refused_with_its_cause() {
    let env = |commands: &str| format!("{DUEL} global g : [0..2]; module env z : bool; {commands} endmodule");
    let pomdp = "pomdp observables o endobservables module m o : bool; x : bool; [a] true -> (x'=true);";
    for (text, cause) in [
        (env("[] true -> 0.5 : true + 0.49 : true;"), "sum to 0.99"),
        (env("[] true -> 1/g : true;"), "inf is no probability"),
        (env("[] mod(1,g)=0 -> true;"), "positive divisor"),
        (env("[] true -> (z'=pow(0.9,g+100000)>0);"), "too many digits"),
        (env("[a] true -> true; [c] true -> true;"), "match the joint action [a,c]"),
        (env("[a,c] true -> true; [c,a] true -> true;"), "two enabled commands"),
        (env("[a,b] true -> true;"), "two actions of `p`"),
        (env("[] true -> (z'=!z');"), "cycle"),
        (env("[] true -> (g'=1); endmodule module other [a] true -> (g'=0);"), "different values"),
        (DUEL.replace("[a]", "[a,c]"), "joint action [a,d]"),
        (DUEL.replace("csg player p m endplayer player q n", "smg player p [a] endplayer player q [c]"), "two players"),
        (DUEL.replace("csg", "smg"), "none belongs to a player"),
        (format!("{pomdp} [b] x -> true; endmodule"), "only one offers [b]"),
        (format!("{pomdp} [a] true -> true; endmodule"), "offers [a] twice"),
        ("module m x : [0..3]; endmodule init x>3 endinit".to_owned(), "no state satisfies"),
        ("module m x : [0..1] init 2; endmodule".to_owned(), "outside 0..1"),
        ("module m x : [0..1]; [] true -> (x'=x+1); endmodule".to_owned(), "`--widen-ranges`"),
    ] {
        let error = try_build(&text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(error.contains(cause), "{text}\nshould say: {cause}\n{error}");
    }
}

/// Explores `text` under `--widen-ranges`, with `range` in place of each `RANGE`.
fn widened(text: &str, range: &str) -> Result<(Model, StateSpace), Failure> {
    let (mut model, ..) = compile(&text.replace("RANGE", range), "").unwrap();
    model.widens_ranges = true;
    Spaces::new(&model, true, 10_000, &Budget::default()).map(|spaces| spaces.whole.unwrap())
}

#[test]
fn a_widened_range_is_as_if_it_had_been_declared() {
    let counter = |i| format!("module m{i} x{i} : RANGE init 0; [] x{i}=0 & x{}=2 -> (x{i}'=2); endmodule ", i - 1);
    for (text, widened_count) in [
        (
            "dtmc module m x : RANGE init 1; b : bool; y : RANGE init -2;
            [a] x>-3 -> 1/2 : (x'=x-2) + 1/2 : (b'=!b); [b] x=-3 & y<300 -> (y'=y+100); [c] y=398 -> true; endmodule"
                .to_owned(),
            2,
        ),
        (
            "csg player p m endplayer module m x : RANGE init 0; [a] x<4 -> (x'=x+1); endmodule
            module n y : RANGE init 0; [a] true -> (y'=-x'); endmodule"
                .to_owned(),
            2,
        ),
        (format!("mdp const x0 = 2; {}", (1..8).map(counter).collect::<String>()), 7),
    ] {
        let [(model, space), (_, expected)] = ["[0..1]", "[-9..999]"].map(|range| widened(&text, range).unwrap());
        assert_eq!(space.counts, expected.counts, "{text}");
        assert_eq!(space.warnings.len(), expected.warnings.len() + widened_count, "{text}");
        let (mut stepper, matrix) = (Stepper::new(&model), space.game.matrix());
        for state in space.game.states() {
            let values = Vec::from_iter(space.values(state));
            assert_eq!(space.describe(state), expected.describe(state));
            for (choice, row) in stepper.choices(&values).unwrap().iter().zip(space.game.rows(state)) {
                for &next in matrix.successors(row) {
                    assert!(choice.outcomes.iter().any(|(_, to)| space.values(next).eq(to.iter().copied())));
                    assert!(model.kind != ModelKind::Dtmc || stepper.action_between(&space, state, next).is_some());
                }
            }
        }
    }
}

#[test]
fn a_counter_that_grows_for_ever_is_named() {
    let failure = widened("module m x : RANGE; [] true -> (x'=x+1); endmodule", "[0..1]").err().unwrap();
    assert!(Diagnostic::from(failure).message.contains("`x` may grow for ever"));
}

#[test]
fn single_steps_agree_with_the_state_space() {
    for text in documented_models().chain(["dtmc module m x : [0..2]; [] x<2 -> (x'=x+1); [] x=1 -> true; endmodule"]) {
        let (model, space) = build(text);
        let values = |state: StateId| space.valuation(state).iter().map(|it| it.integer().unwrap() as i32).collect();
        let (mut stepper, matrix) = (Stepper::new(&model), space.game.matrix());
        for state in space.game.states() {
            let valuation: Vec<i32> = values(state);
            let choices = stepper.choices(&valuation).unwrap();
            assert_eq!(choices.len(), space.game.rows(state).len());
            for (choice, row) in choices.iter().zip(space.game.rows(state)) {
                assert_eq!(&choice.event, space.event(row));
                for (successor, probability) in matrix.row(row) {
                    let outcomes = choice.outcomes.iter().filter(|(_, target)| *target == values(successor));
                    let sum = outcomes.fold(crate::number::Rational::ZERO, |sum, (part, _)| sum + part);
                    assert_eq!(&sum, matrix.numbers().exact(probability));
                }
            }
        }
    }
}

fn integer() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(&["x", "y", "w", "0", "1", "2", "-2", "2147483647"]).prop_map(str::to_owned);
    leaf.prop_recursive(3, 8, 2, |inner| {
        let forms =
            ["(A+B)", "(A-B+1)", "(A*B)", "-(A)", "min(A,B,1)", "mod(A,B)", "pow(A,B)", "floor(A/B)", "(A<B?A:1)"];
        (prop::sample::select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

fn condition() -> impl Strategy<Value = String> {
    let relation = prop::sample::select(&["=", "=", "!=", "<", "<=", ">", ">=", "+0.5>"]);
    let comparison = (integer(), relation, integer()).prop_map(|(a, relation, b)| format!("({a}{relation}{b})"));
    prop_oneof![4 => comparison, 1 => Just("b".to_owned())].prop_recursive(2, 6, 2, |inner| {
        let joint = prop::sample::select(&["&", "&", "& !", "|", "=>", "<=>", "!="]);
        (inner.clone(), joint, inner).prop_map(|(a, joint, b)| format!("({a}{joint}{b})"))
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn an_init_block_selects_what_plain_evaluation_does(block in condition()) {
        let text = format!("module m x : [-9..9]; y : [-2..5]; w : [0..12]; b : bool; endmodule init {block} endinit");
        let (model, ..) = compile(&text, "").unwrap();
        let all = (0..19 * 8 * 13 * 2).map(|n| vec![n / 208 - 9, n / 26 % 8 - 2, n / 2 % 13, n % 2]);
        let plain: Vec<_> = all.map(|values| (model.initial.as_ref().unwrap().evaluate(&values), values)).collect();
        let mut found = Vec::new();
        let outcome = initial_states(&model, &Budget::default(), |values| {
            found.push(values.to_vec());
            Ok(())
        });
        // A valuation on which the block fails is an error, unless it was ruled out along with others.
        if outcome.is_ok() || plain.iter().all(|(truth, _)| truth.is_ok()) {
            let holding = plain.into_iter().filter(|(truth, _)| truth.as_ref().is_ok_and(ExprValue::is_true));
            prop_assert_eq!(found, Vec::from_iter(holding.map(|(_, values)| values)));
        }
    }

    #[test]
    fn an_index_skips_no_row_that_matters(rows in prop::collection::vec((0..8usize, -9..9, 0..3), 20..40)) {
        let forms = ["x=K", "x=K", "K=x & y=J", "!(x!=K)", "y=J & x<K", "x>=K & x<K+J", "K-5>x", "x=K*J | x=y+K"];
        let condition = |&(form, k, j): &(usize, i32, i32)| {
            format!("({})", forms[form].replace('K', &k.to_string()).replace('J', &j.to_string()))
        };
        let conditions = Vec::from_iter(rows.iter().map(condition));
        let joined = |form: &str| -> String {
            conditions.iter().enumerate().map(|(row, it)| form.replace('C', it).replace('R', &row.to_string())).collect()
        };
        let tables = ["C ? R : ", "(C ? R : 0) + ", "C | ", "(C => y=1) & ", "!C & "].map(joined);
        let [first, sum, any, all, none] = &tables;
        let text = format!(
            "module m x : int; y : int; a : bool; b : bool; c : bool;
            [] true -> (x'={first} 99) & (y'={sum} 1) & (a'={any} false) & (b'={all} true) & (c'={none} true); {} endmodule",
            joined("[] C -> true;")
        );
        let (model, ..) = compile(&text, "").unwrap();
        for values in (0..75).map(|n| [n / 3 - 12, n % 3, 0, 0, 0]) {
            let holds = |&row: &i32| model.commands[row as usize + 1].guard.evaluate(&values).unwrap().is_true();
            let holding = Vec::from_iter((0..rows.len() as i32).filter(holds));
            let (first, sum, none) = (*holding.first().unwrap_or(&99), holding.iter().sum::<i32>(), holding.is_empty());
            let expected = [first, sum + 1, (!none).into(), (none || values[1] == 1).into(), none.into()];
            for (table, expected) in model.commands[0].branches[0].assignments.iter().zip(expected) {
                prop_assert_eq!(table.value.evaluate(&values).unwrap().integer(), Some(expected.into()));
                prop_assert_eq!(Code::new(&table.value, 5).run(&values), Some(expected));
            }
        }
    }

    #[test]
    fn compiled_guards_agree_with_plain_evaluation(guards in prop::collection::vec(condition(), 1..80)) {
        let commands: String = guards.iter().map(|guard| format!("[] {guard} -> true;")).collect();
        let text = format!("module m x : [-1..2]; y : [0..1]; w : [0..999]; b : bool; {commands} endmodule");
        let (mut model, ..) = compile(&text, "").unwrap();
        let valuations: Vec<[i32; 4]> = (0..48).map(|n| [n % 4 - 1, n / 4 % 2, n / 8 % 3, n / 24]).collect();
        for command in &model.commands {
            let code = Code::new(&command.guard, 4);
            for values in &valuations {
                let plain = command.guard.evaluate(values).ok().map(|value| i32::from(value.is_true()));
                prop_assert_eq!(code.run(values), plain);
            }
        }
        model.commands.retain(|command| valuations.iter().all(|values| command.guard.evaluate(values).is_ok()));
        let (mut index, mut enabled) = (GuardIndex::new(&model, &Ranges::declared(&model).stored), Vec::new());
        for values in &valuations {
            index.enabled(values, &mut enabled).unwrap();
            let plain = (0..).zip(&model.commands).filter(|(_, it)| it.guard.evaluate(values).unwrap().is_true());
            prop_assert_eq!(&enabled, &plain.map(|(id, _)| id).collect::<Vec<u32>>());
        }
    }
}
