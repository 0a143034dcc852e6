//! Loops and computed names. Random families are compared with the same model written out in full. `NSG_SEEDS=N` runs
//! more of them.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_refused, check, each};

/// A token goes round N stations, each of which may send its message.
const RING: &str = r#"smg
const int N;
global turn : [1..N];
for i in 1..N
  player p{i} station{i}, [send{i}], [pass{i}] endplayer
  module station{i}
    busy{i} : bool init true;
    [send{i}] turn=i & busy{i} -> 1/2 : (busy{i}'=false) + 1/2 : (turn'=mod(i,N)+1);
    [pass{i}] turn=i -> (turn'=mod(i,N)+1);
  endmodule
  label "idle{i}" = !busy{i};
  rewards "sent{i}" [send{i}] true : 1; endrewards
  observe p{i} : busy{i}, (turn=i);
  strategy eager{i} for p{i} true -> send{i}; true -> pass{i}; endstrategy
endfor
label "done" = count(i, 1, N, busy{i})=0;
"#;

fn results(run: &Value, field: &str) -> Value {
    run["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

/// The values of the properties, which must all be answered.
#[track_caller]
fn values(model: &str, properties: &str, options: &[&str]) -> Value {
    let (status, document) = check(model, properties, options);
    assert_eq!(status, 0, "{:?}", messages(&document));
    let values = results(&document["runs"][0], "value");
    // JSON writes a whole number in one way for an int and in another for a double.
    serde_json::from_str(&values.to_string().replace(".0,", ",").replace(".0]", "]")).unwrap()
}

fn on_ring(properties: &str) -> (i32, Value) {
    check(RING, properties, &["-c", "N=3"])
}

fn messages(document: &Value) -> Vec<&str> {
    document["diagnostics"].as_array().unwrap().iter().map(|own| own["message"].as_str().unwrap()).collect()
}

/// Writes one random game, either with families or in full. Both ways draw the same numbers.
struct Writer {
    is_folded: bool,
    players: i64,
}

/// A number, as the text of a family has it and as it is in one iteration.
#[derive(Clone)]
struct Number(String, i64);

impl Writer {
    fn number(&self, Number(text, value): &Number) -> String {
        if self.is_folded { format!("({text})") } else { format!("({value})") }
    }

    fn name(&self, stem: &str, numbers: &[&Number]) -> String {
        let part =
            |Number(text, value): &&Number| if self.is_folded { format!("{{{text}}}") } else { value.to_string() };
        stem.to_owned() + &Vec::from_iter(numbers.iter().map(part)).join("_")
    }

    /// The texts of `body` for each value of `variable`, or the one text that stands for them all.
    fn bodies(
        &self,
        rng: &mut Rng,
        variable: &str,
        values: RangeInclusive<i64>,
        body: impl Fn(&mut Rng, Number) -> String,
    ) -> Vec<String> {
        let (rng, values) = (rng.fork(), if self.is_folded { 1..=1 } else { values });
        values.map(|value| body(&mut rng.clone(), Number(variable.into(), value))).collect()
    }

    fn repeat(&self, rng: &mut Rng, variable: &str, to: &Number, body: impl Fn(&mut Rng, Number) -> String) -> String {
        let text = self.bodies(rng, variable, 1..=to.1, body).concat();
        if self.is_folded { format!("for {variable} in 1..{} {text} endfor ", to.0) } else { text }
    }

    fn list(&self, stem: &str, to: &Number) -> Vec<String> {
        match self.is_folded {
            true => vec![format!("{stem}{{1..{}}}", to.0)],
            false => (1..=to.1).map(|number| format!("{stem}{number}")).collect(),
        }
    }

    fn last(&self) -> Number {
        Number("N".into(), self.players)
    }

    /// The number of some player, which may depend on `i`.
    fn player(&self, rng: &mut Rng, Number(i, value): &Number) -> Number {
        let all = self.players;
        match rng.u32(..4) {
            0 => Number(format!("mod({i},N)+1"), value % all + 1),
            1 => Number(format!("N+1-{i}"), all + 1 - value),
            2 => Number(format!("{i}>1 ? {i}-1 : N"), if *value > 1 { value - 1 } else { all }),
            _ => Number(i.clone(), *value),
        }
    }

    /// An integer that depends on the state.
    fn term(&self, rng: &mut Rng, i: &Number, depth: usize) -> String {
        let kind = rng.usize(..if depth < 2 { 6 } else { 3 });
        let Some(&(word, operator, neutral)) =
            [("sum", "+", 0), ("product", "*", 1), ("count", "+", 0)].get(kind.wrapping_sub(3))
        else {
            return match kind {
                0 => self.number(&Number(format!("1-{}", i.0), 1 - i.1)),
                1 => self.name("x", &[&self.player(rng, i)]),
                _ if self.is_folded => "x{turn}".into(),
                _ => format!("({}x1)", each(self.players as usize, |k| format!("turn={0} ? x{0} : ", k + 1))),
            };
        };
        let (variable, to) = (format!("j{depth}"), self.player(rng, i));
        let bodies = self.bodies(rng, &variable, 2..=to.1, |rng, j| match (word, self.term(rng, &j, depth + 1)) {
            ("count", term) if self.is_folded => format!("{term}>0"),
            ("count", term) => format!("({term}>0 ? 1 : 0)"),
            (_, term) => term,
        });
        match self.is_folded {
            true => format!("{word}({variable}, 2, {}, {})", to.0, bodies[0]),
            false => format!("({neutral}{})", String::from_iter(bodies.iter().map(|body| format!("{operator}{body}")))),
        }
    }

    fn member(&self, rng: &mut Rng, i: Number) -> String {
        let [x, p, m, wait] = ["x", "p", "m", "wait"].map(|stem| self.name(stem, &[&i]));
        let (own, moves) = (self.number(&i), self.player(rng, &i));
        let moves = Number(format!("({})-1", moves.0), moves.1 - 1);
        let commands = self.repeat(rng, "c", &moves, |rng, c| {
            let (action, guard, value) = (self.name("go", &[&i, &c]), self.term(rng, &c, 0), self.term(rng, &i, 0));
            format!("[{action}] {guard}<2 -> 1/({own}+1) : ({x}'=mod({value}+1, 3)) + {own}/({own}+1) : true; ")
        });
        let rules = self
            .repeat(rng, "c", &moves, |_, c| format!("{x}<{} -> {}; ", self.number(&c), self.name("go", &[&i, &c])));
        let seen = [self.list("x", &Number(format!("{}-1", i.0), i.1 - 1)), vec![x.clone()]].concat().join(", ");
        let (goal, earned) = (self.term(rng, &i, 0), self.term(rng, &i, 0));
        let [label, strategy, rewards] = ["goal", "s", "r"].map(|stem| self.name(stem, &[&i]));
        format!(
            "player {p} {m} endplayer module {m} {x} : [0..2]; {commands} [{wait}] true -> true; endmodule \
             observe {p} : {seen}; label \"{label}\" = {goal}>0; rewards \"{rewards}\" true : {earned}; endrewards \
             strategy {strategy} for {p} {rules} true -> {wait}; endstrategy "
        )
    }

    /// The model and its properties.
    fn files(&self, rng: &mut Rng) -> (String, String) {
        let members = self.repeat(rng, "i", &self.last(), |rng, i| self.member(rng, i));
        let waits = self.list("wait", &self.last()).join(",");
        let clock = format!("module clock turn : [1..N]; [{waits}] true -> (turn'=mod(turn,N)+1); endmodule");
        let properties = self.repeat(rng, "i", &self.last(), |rng, i| {
            let other = self.player(rng, &i);
            let [p, s, name] = ["p", "s", "named"].map(|stem| self.name(stem, &[&i]));
            let (goal, rewards) = (self.name("goal", &[&other]), self.name("r", &[&other]));
            let (first, test) = (self.list("p", &i).join(","), self.term(rng, &i, 0));
            format!(
                "\"{name}\": <<{p}={s}>> R{{\"{rewards}\"}}max=? [ C<=3 ]; <<{first}>> Pmax=? [ F<=2 \"{goal}\" ]; \
                 <<{p}>>{{size<=2}} Pmax=? [ F<=2 {test}=1 ]; filter(count, knows({{{first}}}, \"{goal}\")) ;"
            )
        });
        (format!("csg const int N; {members} {clock}"), properties)
    }
}

#[test]
fn random_families_mean_what_they_do_written_out() {
    let mut sizes = Vec::new();
    for seed in 0..std::env::var("NSG_SEEDS").map_or(25, |count| count.parse().unwrap()) {
        let players = 1 + seed as i64 % 3;
        let outcome = |is_folded| {
            let (model, properties) = Writer { is_folded, players }.files(&mut Rng::with_seed(seed));
            let (scratch, constants) = (Scratch::new(&model), format!("N={players}"));
            scratch.write("p.props", &properties);
            let (status, document) = scratch.check(&["m.nsg", "p.props", "--exact", "-c", &constants]);
            assert_eq!(status, 0, "seed {seed}: {:?}\n{model}\n{properties}", messages(&document));
            let run = &document["runs"][0];
            let answers = ["name", "exact", "value", "strategies"].map(|field| results(run, field));
            (run["model"]["states"].as_u64(), answers, scratch.output("export m.nsg --format drn -c", &[&constants]))
        };
        let folded = outcome(true);
        assert_eq!(folded, outcome(false), "seed {seed}");
        sizes.extend(folded.0);
    }
    assert!(sizes.iter().any(|&states| states > 20), "{sizes:?}");
}

#[test]
fn each_point_of_a_sweep_has_its_own_properties() {
    let properties = r#"for i in 1..N
  // RESULT (i=1): 1/2
  // RESULT: 1/2^i
  "first{i}": <<p{1..N}=eager{1..N}>> Pmax=? [ F<=i "idle{i}" ]
endfor"#;
    let (status, document) = check(RING, properties, &["-c", "N=1:3", "--test"]);
    assert_eq!(
        (status, messages(&document)),
        (0, vec!["this result is not compared, since an earlier one always applies"])
    );
    let runs = document["runs"].as_array().unwrap();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| run["results"].as_array().unwrap().len())), [1, 2, 3]);
    assert_eq!(results(&runs[1], "name"), json!(["first1", "first2"]));
    assert_eq!(runs[1]["results"][1]["property"], r#"<<p1=eager1,p2=eager2>> Pmax=? [ F<=2 "idle2" ]"#);
    assert_eq!(runs[2]["results"][2]["test"], json!({ "expected": "1/2^3", "passed": true }));

    let (status, document) = check(RING, properties, &["-c", "N=1:3", "--only", "first2"]);
    assert_eq!((status, messages(&document)), (2, vec!["in `--only first2`: there is no such property"]));
    assert_eq!(Vec::from_iter(document["runs"].as_array().unwrap().iter().map(|run| &run["constants"]["N"])), [2, 3]);
}

#[test]
fn a_page_plots_each_property_at_the_points_that_have_it() {
    let (scratch, properties) = (Scratch::new(RING), "for i in 2..N i endfor <<p{1..N}>> Pmax=? [ X true ]");
    scratch.output("check m.nsg -c N=1:3 --html page.html -p", &[properties]);
    let page = scratch.read("page.html");
    let plots = page.split("<h2>").find(|section| section.starts_with("Sweep")).unwrap();
    assert_eq!(plots.matches("<svg").count(), 3);
    assert!(plots.contains("[ X true ] to &lt;&lt;p1,p2,p3&gt;&gt;"), "{plots}");
}

#[test]
fn a_quantifiers_variable_stands_in_any_name_and_for_a_player() {
    let properties = r#"forall(i, 1, N, <<i>> P>0 [ X "idle{i}" ] <=> i=1);
        sum(i, 1, N, <<p{1..i}=eager{1..i}>> R{"sent{i}"}max=? [ C<=i ]);
        count(i, 1, N, enabled(send{i}));
        count(i, 1, N, knows({p{i..N}}, busy{N}));
        exists(i, 1, N, <<*>> P>0 [ F busy{i} ]);
        <<*>> Pmax=? [ forall(i, 1, N, F !busy{i}) ];
        product(i, 1, 0, 5) + sum(i, 1, 0, 5) + sum(i, 2, 2, 0.25)"#;
    assert_eq!(values(RING, properties, &["-c", "N=3"]), json!([true, 1.75, 1, 1, true, 1, 1.25]));
}

#[test]
fn the_state_picks_a_variable_a_constant_a_formula_or_a_label() {
    let model = r#"dtmc
        for r in 1..2 for c in 9..11 const double w{r}{c} = r+c/100; endfor label "row{r}" = x=r; endfor
        formula f0 = 7; formula f1 = x+1; formula f01 = 1/0;
        module m x : [0..2]; y : [9..11] init 11; [] x<2 -> (x'=f{x}>5 ? 1 : f{x}); endmodule"#;
    let properties = r#"filter(sum, w{x}{y}, x>0); filter(count, x>0 & "row{x}"); filter(max, w2{y-1})"#;
    assert_eq!(values(model, properties, &[]), json!([3.22, 2, 2.1]));
    assert_refused(check(model, "filter(sum, w{x}{y})", &[]), "no name of this family has the number 0 and 11");
    assert_refused(check(model, r#"P=? [ F "row{x}" ]"#, &[]), "no name of this family has the number 0");
    assert_refused(check(model, "formula f2 = true; f{x}", &[]), "can name a bool or a number");
    assert_refused(check(model, "g{x}", &[]), "no name has the form `g{x}`");
}

#[test]
fn a_renaming_applies_to_the_names_that_the_state_picks() {
    let model = "dtmc module a x0 : bool init true; x1 : bool; t : [0..1]; [] t=0 & x{t} -> (t'=1); endmodule
        module b = a [ x{0..1}=y{0..1}, t=u ] endmodule
        module c = a [ x0=z1, x1=z0, t=v ] endmodule";
    assert_eq!(values(model, "P=? [ F t+u+v=3 ]", &[]), json!([1]));
}

#[test]
fn constants_that_loops_declare_can_be_given_and_can_bound_other_loops() {
    let model = "dtmc module m for j in 1..last x{j} : [0..9] init j; endfor endmodule
        const last = size{size{1}}; for i in 1..2 const size{i} = i+1; const double p{i}; endfor";
    assert_eq!(values(model, "x3; p1+p2", &["-c", "p1=0.25,p2=0.5"]), json!([3, 0.75]));
    assert_refused(check(model, "p2", &["-c", "p1=0.25"]), "the constant `p2` has no value");
}

#[test]
fn what_parsed_without_families_means_the_same() {
    let model = r#"mdp const for = 1; const in = 2; const endfor = 3; formula sum = for+in; const product = 1;
        module m count : [0..3]; done : bool; [a] true -> (count'=min(count+1, endfor)) & (done'=count>=in); endmodule
        formula start = count=1;
        system m{a<-b} endsystem
        label "set{a,b}" = done;
        rewards "r" true : 1; endrewards
        strategy s for 1{true}* -> b; endstrategy"#;
    let properties = r#"Rmax=? [ F done{start} ]; R{1}max=? [ F done{count=2}{max} ]; Pmax=? [ F{"r"}<=2 done ];
        Pmax=? [ F<=product (count=1) ]; <<1=s>> Pmax=? [ F "set{a,b}" ]; Rmax=? [ C<=sum{(start)} ];
        forall(k, 1, 2, Pmax>=1 [ F done{(count=k)} ])
        for size in 1..1 <<1>>{size<=size} Pmax=? [ X done ] endfor
        <<1 with{unbounded}>> Pmax=? [ F true{start} ]
        for i in in..endfor
          endfor+for*i
        endfor"#;
    assert_eq!(values(model, properties, &[]), json!([2, 1, 0, 1, 1, 3, true, 0, 1, 5, 6]));

    let (status, document) = check(&format!("{model} label \"{{odd}}\" = true;"), r#""{odd}""#, &[]);
    assert_eq!((status, messages(&document)), (0, vec!["this is no constant integer, so the braces stay in the name"]));
}

#[test]
fn a_range_ends_where_its_first_statement_starts() {
    let model = "mdp const A = 2; const P = 1;
        module m x : [0..2]; for i in 1..A [a{i}] true -> (x'=i); endfor for i in 1..P [b] true -> true; endfor endmodule
        rewards for i in 1..A (x=0) : i; endfor for i in -1..P
          -x<i : 1;
        endfor endrewards";
    assert_eq!(values(model, "Rmax=? [ I=0 ] for i in -2..-1 i^2 endfor (x=0)", &[]), json!([4, 4, 1, true]));
}

#[test]
fn an_error_in_a_loop_is_shown_once_and_names_the_iteration() {
    let refusal = |old: &str, new: &str| {
        let (status, document) = check(&RING.replace(old, new), "true", &["-c", "N=4"]);
        let [error] = &document["diagnostics"].as_array().unwrap()[..] else { panic!("{document:#}") };
        assert_eq!(status, 2);
        format!("{}:{} {}", error["line"], error["column"], error["message"].as_str().unwrap())
    };
    assert_eq!(refusal("!busy{i}", "!busy{2*i}"), "11:22 unknown name `busy6` (with i=3)");
    assert_eq!(refusal("!busy{i}", "i"), "11:21 expected a bool, found an int (with i=1)");
    assert_eq!(refusal("idle{i}", "idle"), "11:9 `idle` is declared twice (with i=2)");
    assert_eq!(
        refusal("idle{i}", "idle{2-i}"),
        "11:15 the number in a name must be at least 0, but this is -1 (with i=3)"
    );
    let explored = refusal("turn=i -> (turn'=mod(i,N)+1)", "turn=i -> (turn'=i+1)");
    assert!(explored.starts_with("9:") && explored.ends_with("(with i=4)"), "{explored}");

    let (_, document) = on_ring("for i in 1..2 for j in i..3 <<p{i+j}>> Pmax=? [ X true ] endfor endfor");
    assert_eq!(messages(&document), ["unknown player `p4` (with i=1, j=3)"]);
    assert_eq!(results(&document["runs"][0], "status"), json!(["solved", "solved", "error", "error", "error"]));
}

#[test]
fn a_malformed_family_is_refused_with_its_cause() {
    for (properties, cause) in [
        ("for i in 1..turn true endfor", "this must be constant"),
        ("for i in 1..0.5 true endfor", "expected an int"),
        ("const K; for i in 1..K true endfor", "the constant `K` has no value"),
        ("for i in 1..2 true", "this `for` has no `endfor`"),
        ("strategy s for p1 for i in 1..2 true -> pass1; endstrategy endfor", "this `for` has no `endfor`"),
        ("for i in 1..2 strategy s for p1 true -> pass1; endfor endstrategy", "inside a block that its loop contains"),
        ("for i in 1.. endfor", "no `endfor`"),
        ("for turn in 1..2 true endfor", "`turn` is taken"),
        ("for i in 1..2 for i in 1..2 true endfor endfor", "`i` is taken"),
        ("for i in 1..2 forall(i, 1, 2, true) endfor", "must differ from that of a loop"),
        ("formula f{turn} = 1;", "this must be constant"),
        ("formula f{1..2} = 1;", "a range of names cannot stand here"),
        ("busy{1..N}", "a range of names cannot stand here"),
        ("busy{1+}", "but the braces end"),
        ("busy{1/2}", "expected an int"),
        ("<<p{turn}>> Pmax=? [ X true ]", "this must be constant"),
        ("<<p{-1..1}>> Pmax=? [ X true ]", "at least 0"),
        ("<<p{1..2}=eager{1..3}>> Pmax=? [ X true ]", "equally long"),
        ("exists(i, 1, 2, <<p{1..i}=eager1>> P>0 [ X true ])", "equally long"),
        ("max(busy{1..0})", "an expression, found `)`"),
        ("sum(i, 1, N, busy{i})", "expected a number, found a bool"),
        ("count(i, 1, N)", "count(i, from, to, claim)"),
        ("count(busy1)", "count(i, from, to"),
    ] {
        assert_refused(on_ring(properties), cause);
    }
    assert_refused(check(RING, "true", &[]), "the constant `N` has no value");
    assert_refused(check(&RING.replace("in 1..N", "in 1:N"), "true", &[]), "a loop is written");
    assert_refused(check(&RING.replace("station{i}\n", "station {i}\n"), "true", &[]), "without a space");
}

/// What the loop would have declared, such as an `observe` line, could change any answer.
#[test]
fn no_property_is_answered_beside_a_loop_that_fails() {
    let (status, document) = on_ring("true; for i in 1..turn observe p{i} : ; endfor");
    assert_eq!((status, results(&document["runs"][0], "status")), (2, json!(["error"])));
    let (status, document) = check(RING, "", &["-c", "N=2", "-p", "for i in 1..turn true endfor", "-p", "true"]);
    assert_eq!((status, results(&document["runs"][0], "status")), (2, json!(["error", "solved"])));
}

#[test]
fn an_expansion_beyond_the_limit_is_refused() {
    let nested =
        |count, opening: fn(usize) -> String, closing: &str| each(count, opening) + "1" + &closing.repeat(count);
    for (properties, cause) in [
        ("for i in -2147483648..2147483647 endfor".to_owned(), "more than 20000000 characters"),
        (nested(30, |i| format!("for i{i} in 1..1000 "), " endfor"), "more than 20000000 characters"),
        (nested(33, |i| format!("for i{i} in 1..1 "), " endfor"), "nested more than 32 deep"),
        (nested(2000, |_| "x{".into(), "}"), "nested more than 32 deep"),
        (nested(3, |i| format!("sum(i{i}, 1, 2000000, "), ")"), "more than 5000000 symbols"),
        ("for i in 1..1000 forall(j, 1, 100000, turn>0) endfor".into(), "more than 5000000 symbols"),
        ("<<p{1..2000000000}>> P>0 [ X true ]".into(), "more than 5000000 symbols"),
    ] {
        assert_refused(on_ring(&properties), cause);
    }
}

#[test]
fn found_strategies_and_exports_have_the_expanded_names() {
    let scratch = Scratch::new(RING);
    let declarations = r#"for i in 1..N formula free{i} = !busy{i}; observe p{i} : busy{1..N}; endfor"#;
    scratch.write(
        "p.props",
        format!("{declarations} for i in 1..N <<p{{1..N}}>> P>0.2 [ F<=3 free{{turn}} & i>0 ] endfor"),
    );
    let result = scratch.json("synth m.nsg p.props -c N=2 --json --only 2", &[])["runs"][0]["results"][0].take();
    let verify = result["verify"].as_str().unwrap();
    assert!(verify.contains("observe p2 : busy1, busy2;") && verify.contains("formula free2 = !busy2;"), "{verify}");
    assert_eq!(scratch.result("m.nsg -c N=2", verify)["value"], result["guarantee"]);

    let started = "synth m.nsg -c N=2 --start eager2 --emit python -o s.py -p";
    scratch.output(started, &[r#"observe p2 : (busy{turn}); <<p2>> Pmax=? [ F<=3 "idle2" ]"#]);
    assert!(scratch.read("s.py").contains("send2"));

    scratch.output("export m.nsg -c N=2 --strategy eager2 -o plain.prism", &[]);
    assert!(!scratch.read("plain.prism").contains('{'));
    scratch.output("check plain.prism", &[]);
    assert!(scratch.output("simulate m.nsg -c N=2 --strategy eager2 --strategy eager1", &[]).contains("send1"));
}

#[test]
fn a_command_of_a_repeated_module_is_shown_as_expanded() {
    let model = "mdp\nfor i in 1..2\nmodule m{i} x{i} : [0..2];\n[] x{i}=0 -> (x{i}'=1);\n[] x{i}=0 -> (x{i}'=i);\nendmodule endfor";
    let text = Scratch::new(model).output("check m.nsg -p", &["<<1>>{size<=1} Pmax=? [ X x2=2 ]"]);
    assert!(text.contains("m2#2") && text.contains("line 5: [] x2=0 -> (x2'=2);"), "{text}");
    let declared = "for i in 1..2 strategy s{i} for 1 true -> m{i}#2; endstrategy <<1=s{i}>> Pmax=? [ X x2=2 ] endfor";
    assert_eq!(values(model, declared, &[]), json!([0, 1]));
}
