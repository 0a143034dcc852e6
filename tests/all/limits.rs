//! Each stated limit, with its refusal. Three kinds are tested elsewhere: the limits on several objectives in `multi`,
//! those on traces in `claims`, and those on a path formula's tableau in the tests of `automata`.

use crate::scratch::{COIN, KITCHEN, Scratch, assert_refused, assert_unknown, check, each};

/// Two fair bits, drawn afresh at each step.
const NOISE: &str = "mdp module m a : bool; b : bool;
    [go] true -> 0.25 : (a'=false) & (b'=false) + 0.25 : (a'=false) & (b'=true)
               + 0.25 : (a'=true) & (b'=false) + 0.25 : (a'=true) & (b'=true); endmodule";

#[track_caller]
fn assert_limit(model: &str, properties: &str, limit: &str) {
    assert_refused(check(model, properties, &[]), limit);
}

/// `count` bits, any of which can be flipped.
fn bits(count: usize) -> String {
    format!("mdp module m {} endmodule", each(count, |i| format!("b{i} : bool; [flip{i}] true -> (b{i}'=!b{i});")))
}

#[test]
fn nesting_works_up_to_its_limit() {
    let nested = |open: &str, close: &str, depth| format!("{}heads{}", open.repeat(depth), close.repeat(depth));
    for (open, close, depth) in
        [("(", ")", 490), ("!!", "", 245), ("heads | heads & (", ")", 160), ("P>=1 [ X ", "]", 160)]
    {
        assert_eq!(check(COIN, &nested(open, close, depth), &[]).1["runs"][0]["results"][0]["value"], false, "{open}");
        assert_limit(COIN, &nested(open, close, 20_000), "more than 500 levels");
    }
    let formulas = each(2000, |i| format!("formula f{i} = !f{};", i + 1));
    assert_limit(&format!("{COIN} {formulas} formula f2000 = heads;"), "", "more than 500 levels");
}

#[test]
fn expansion_is_limited() {
    let limit = "more than 5000000 symbols";
    let doubling = each(60, |i| format!("formula f{} = f{i} | f{i};", i + 1));
    assert_limit(&format!("{COIN} formula f0 = heads; {doubling}"), "", limit);
    assert_limit(COIN, "forall(i, 1, 2000000000, heads)", limit);
    assert_limit(COIN, "forall(i, 1, 4000000, exists(j, 1, 4000000, i=j))", limit);
}

#[test]
fn numbers_are_limited() {
    assert_limit(COIN, &format!("0.{}", "1".repeat(3000)), "at most 2000 digits");
    let squares = each(40, |i| format!("const double c{} = c{i}*c{i};", i + 1));
    assert_limit(COIN, &format!("const double c0 = 0.3; {squares} c40"), "more than 65536 bits");
}

#[test]
fn the_choices_of_a_state_are_limited() {
    let module =
        |i| format!("player p{i} m{i} endplayer module m{i} [a{i}] true -> true; [b{i}] true -> true; endmodule\n");
    assert_limit(&format!("csg {}", each(70, module)), "", "more than 250000 choices");
    let module = |i| format!("module m{i} [a] true -> true; [a] true -> true; endmodule\n");
    assert_limit(&each(70, module), "", "more than 250000 choices");
    let module = |i| format!("module m{i} [a] true -> 0.5 : true + 0.5 : true; endmodule\n");
    assert_limit(&each(70, module), "", "more than 16777216 outcomes");
}

#[test]
fn synchronisation_is_limited() {
    let modules = each(5000, |i| format!("module m{i} [a] true -> true; endmodule\n"));
    let side = |from: usize| (from..from + 2500).map(|i| format!("m{i}")).collect::<Vec<_>>().join("|||");
    assert_limit(&format!("{modules} system ({}) || ({}) endsystem", side(0), side(2500)), "", "in too many ways");
}

#[test]
fn an_init_block_is_limited() {
    assert_limit(
        "module m x : int; endmodule init mod(x,2)=mod(x-1,2) & x>0 endinit",
        "",
        "more than 20000000 valuations",
    );
}

#[test]
fn countless_initial_states_soon_meet_the_limit_on_states() {
    let (variables, sum) = (each(20, |i| format!("x{i} : [0..100];")), each(20, |i| format!("x{i}+")));
    let model = format!("module m {variables} endmodule init {sum}0=1000 endinit");
    assert_refused(check(&model, "", &["--max-states", "1000"]), "more than 1000 states");
}

#[test]
fn what_all_definitions_hold_is_limited() {
    let labels = each(16, |i| format!(r#"label "l{}" = "l{i}" & "l{i}";"#, i + 1));
    let copies = each(40, |i| format!(r#"label "k{i}" = "l16";"#));
    assert_limit(COIN, &format!(r#"label "l0" = "init"; {labels} {copies}"#), "5000000 symbols in all");
}

#[test]
fn states_and_sweeps_are_limited() {
    let endless = "module m x : int; [] true -> (x'=x+1); endmodule";
    assert_refused(check(endless, "", &["--max-states", "1000"]), "more than 1000 states");
    assert_refused(check(COIN, "const K;", &["--const", "K=1:1000000"]), "more than 100000 points");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_memory_is_refused_in_any_phase() {
    let wide = each(200, |i| format!("y{i} : int;"));
    let scratch = Scratch::new(&format!("module m x : int; {wide} [] true -> (x'=x+1); endmodule"));
    scratch.write("coin.nsg", COIN);
    for (arguments, cause) in
        [("m.nsg", "the memory is full after"), ("coin.nsg -p 'forall(i, 1, 2000000, heads)'", "the memory is full")]
    {
        let script = format!(r#"ulimit -v 300000; exec "$0" check {arguments} --threads 1"#);
        let mut shell = assert_cmd::Command::new("sh");
        shell.current_dir(scratch.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_nsg")]);
        shell.assert().code(2).stderr(predicates::str::contains(cause));
    }
}

#[test]
fn products_automata_and_searches_keep_to_max_memory() {
    let late = |operator: &str| format!("{operator} [ G F (a & ({} b)) ]", "X ".repeat(30));
    let counter = "mdp module m x : [0..2]; [a] x=0 -> 0.999 : true + 0.001 : (x'=1); [b] x=0 -> 0.5 : (x'=1) + 0.5 : (x'=2); [] x>0 -> true; endmodule
        rewards [a] true : 0.001; [b] true : 5000; endrewards";
    let parity = format!("{} observe 1 : {};", bits(8), (0..8).map(|i| format!("b{i}")).collect::<Vec<_>>().join(", "));
    for (model, property, what) in [
        (NOISE, late("Pmax=?"), "the automaton of the path formula"),
        (NOISE, "Pmax=? [ (G<=1000000 a | !a) & (G F b) ]".into(), "needs more than 1 MB; `--max-memory`"),
        (NOISE, "multi(P>0 [ G<=1000000 a | !a ], P>0 [ F a ])".into(), "the game with its memory and automaton"),
        (NOISE, "E [ (G<=1000000 a | !a) & (G F b) ]".into(), "the game with the automaton of the path formula"),
        (counter, "Rmin=? [ F0 x=1 ]".into(), "for `F0`"),
        (
            &parity,
            "<<1>>{size<=12, recall} multi(P>=1 [ G F b0 & b1 & b2 ], P>=1 [ G F !b0 & b3 & b7 ])".into(),
            "the complete search",
        ),
    ] {
        assert_unknown(check(model, &property, &["--max-memory", "1"]), what);
    }
}

#[test]
fn the_automaton_of_a_strategy_is_limited() {
    let any = (0..13).map(|i| format!("{{b{i}}}")).collect::<Vec<_>>().join(" | ");
    let property =
        format!("strategy s for 1 {{true}}* . ({any}) -> flip0; {{true}}* -> flip1; endstrategy <<1=s>> P>0 [ F b0 ]");
    assert_unknown(check(&bits(13), &property, &[]), "the automaton of a strategy needs more than 2048 states");
}

#[test]
fn the_mixtures_of_a_coin_are_limited() {
    let commands = each(6, |action| each(7, |x| format!("[a{action}] true -> (x'={x});")));
    let coin = (0..6).map(|action| format!("1/6 : a{action}")).collect::<Vec<_>>().join(" + ");
    let property = format!("strategy s for 1 true -> {coin}; true -> a0; endstrategy <<1=s>> P>0 [ F x=1 ]");
    assert_unknown(
        check(&format!("mdp module m x : [0..6]; {commands} endmodule"), &property, &[]),
        "more than 100000 ways",
    );
}

#[test]
fn what_a_search_may_use_is_limited() {
    let grid = |width: usize| {
        format!(
            "mdp module m x : [0..{width}]; y : [0..5];
        [a] true -> (x'=min(x+1, {width})); [b] true -> (y'=min(y+1, 5)); endmodule observe 1 : x, y;"
        )
    };
    assert_limit(&grid(9999), "<<1>>{size<=2} P>0 [ F x=2 ]", "tell 60000 states apart are too many");
    assert_limit(&grid(10_000), "<<1>>{size<=2} P>0 [ F x=2 ]", "an observed integer may take 10000");
    assert_limit(&grid(2), "<<1>>{size<=10001} P>0 [ F x=2 ]", "up to size 10000");
    let model = format!("mdp module m x : [0..13]; {} endmodule", each(13, |i| format!("[a{i}] true -> (x'={i});")));
    assert_unknown(check(&model, "<<1>>{size<=2, randomised} P>0 [ F x=2 ]", &[]), "only among 12 actions");
}

#[test]
fn the_counted_steps_of_a_best_reply_are_limited() {
    let counted = "<<cat=sly>> Pmax=? [ F<=100000000 \"fish\" ]";
    Scratch::new(KITCHEN).refuses("simulate m.nsg -p", &[counted], "so many counted steps");
}
