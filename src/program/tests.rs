//! The type checker on small texts: what it computes, and the cause that it gives for each refusal.

use super::*;
use crate::automata::Steps;
use crate::solve::Comparison;
use crate::testing::{compile, render};

const GAME: &str = r#"
    csg
    player robot walker endplayer
    player wind weather endplayer
    const K;
    module walker x : [0..3]; [step] x<3 -> (x'=x+1); [wait] true -> true; endmodule
    module weather damp : bool; [blow] true -> (damp'=!damp); endmodule
    label "goal" = x=3;
    rewards "time" true : 1; endrewards
    strategy eager for robot x<3 -> step; true -> wait; endstrategy"#;

/// The last property of `text`, or its rendered errors.
fn property(model: &str, text: &str) -> Result<Formula, String> {
    let (_, mut properties, sources) = compile(model, text)?;
    properties.list.pop().expect("a property").formula.map_err(|errors| render(&sources, &errors))
}

fn value(text: &str) -> Result<ExprValue, String> {
    property(GAME, text)?.expr().expect("an expression").evaluate(&[]).map_err(|error| error.message)
}

fn assert_refused<T>(result: Result<T, String>, input: &str, cause: &str) {
    let Err(error) = result else { panic!("accepted: {input}") };
    assert!(error.contains(cause), "{input}\nshould say: {cause}\n{error}");
}

#[test]
fn operators_group_and_compute_as_in_prism() {
    for (text, expected) in [
        ("-3^2", 9),
        ("2^2^3", 256),
        ("20-5-3+1", 13),
        ("mod(-1,5)", 4),
        ("round(-1.5)", -1),
        ("ceil(-7/2)", -3),
        ("floor(log(1000,10))", 3),
        ("floor(24/4/2)", 3),
        ("false ? 1 : false ? 2 : 3", 3),
        ("true ? 1 : mod(1,0)", 1),
        ("func(min,4,2,3)", 2),
    ] {
        assert_eq!(value(text), Ok(ExprValue::Int(expected)), "{text}");
    }
    for text in ["0.1+0.2=0.3", "1/0>1e300", "!(0/0=0/0)", "pow(true ? 2 : 0.5, -1)=0.5", "false => mod(1,0)=0"] {
        assert_eq!(value(text), Ok(ExprValue::Bool(true)), "{text}");
    }
}

#[test]
fn arithmetic_fails_with_its_cause() {
    for (text, cause) in [
        ("65536*65536", "overflow"),
        ("3^-1", "no integer power"),
        ("mod(3,0)", "positive divisor"),
        ("round(1e10)", "32 bits"),
        ("4294967296", "32 bits"),
        ("1e99999", "digits"),
        ("pow(1.5,30000)*pow(1.5,30000)", "65536 bits"),
    ] {
        assert_refused(value(text), text, cause);
    }
}

#[test]
fn only_rounded_numbers_are_approximate() {
    for (text, rounded) in [("pow(2,0.5)+1", true), ("log(x,2)", true), ("log(1/8,2)", false), ("pow(0.9,x)", false)] {
        assert_eq!(property(GAME, text).unwrap().expr().unwrap().approximate, rounded, "{text}");
    }
}

#[test]
fn a_bad_model_is_refused_with_its_cause() {
    let module = "module m x : [0..2]; [a] x<2 -> (x'=x+1); endmodule";
    for (text, cause) in [
        ("const count=1; formula f = cuont;", "did you mean `count`?"),
        ("const x = 1;", "`x` is declared twice"),
        ("formula f = g; formula g = f+1;", "in terms of itself"),
        ("const c = x;", "must be constant"),
        ("const double p; label \"l\" = p>0;", "--const p=0.5"),
        ("label \"init\" = true;", "built-in"),
        ("label \"l\" = P>0 [ F x=1 ];", "not in a model"),
        ("global g : [2..1];", "is empty"),
        ("module n [] true -> (x'=0); endmodule", "cannot assign `x`"),
        ("module n y : bool; [] true -> (y'=x'=1); endmodule", "only the updates of a csg"),
        ("module n [a,b] true -> true; endmodule", "only a csg has lists"),
        ("module n = m [a=b] endmodule", "must rename the variable `x`"),
        ("module n = m [x=y, x=z] endmodule", "renamed twice"),
        ("formula f = x; module n [] f>0 -> true; endmodule module o = n [f=g] endmodule", "unknown name `g`"),
        ("const N = 7; const half = N/2;", "whole, and this is 7/2"),
        ("const double N = 8; const half = N/2;", "expected an int"),
        ("const two = 2.0;", "expected an int"),
        ("const big = 65536/1*65536;", "expected an int"),
        ("module n y : [0..2]; [] true -> (y'=y*2/2); endmodule", "`/` on a variable"),
        ("hole int H in {1..3};", "`hole` of PAYNT is unsupported"),
        ("hole H either {0,1};", "make `H` a constant"),
        ("ma", "`ma` models are not supported"),
        ("observable \"o\" = x; observable \"o\" = x;", "declared twice"),
        ("module n = m [x=y] endmodule system m endsystem", "leaves out the module `n`"),
        ("system m || m endsystem", "used twice"),
        ("rewards [b] true : 1; endrewards", "no command has the action `b`"),
        ("mdp player p m endplayer", "cannot have `player` blocks"),
        ("smg player p m endplayer player q m endplayer", "listed twice"),
        ("lts module n [] true -> 1 : true; endmodule", "no probabilities"),
        ("dtmc observables x endobservables", "only a pomdp"),
        ("observe 2 : x;", "the only player is `1`"),
        ("strategy s for 1 x=0 -> a; endstrategy", "append `true -> ACTION;`"),
        ("ctmc", "`ctmc` models are not supported"),
    ] {
        assert_refused(compile(&format!("{text} {module}"), ""), text, cause);
    }
}

#[test]
fn one_run_reports_every_error() {
    let errors = compile("module m x : bool; [] one -> (x'=two); [] x+1 -> true; endmodule", "").err().unwrap();
    assert_eq!(errors.matches("error: ").count(), 3, "{errors}");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let errors = compile(&format!("module m {} endmodule", "[] unknown -> true;\n".repeat(80)), "").err().unwrap();
    assert!(errors.matches("error: ").count() == 50 && errors.contains("30 more problems"), "{errors}");
}

#[test]
fn the_type_is_inferred_where_none_is_written() {
    let kind = |text: &str| compile(text, "").unwrap().0.kind;
    assert_eq!(kind("module m [] true -> true; endmodule"), ModelKind::Lts);
    assert_eq!(kind("module m [] true -> 1 : true; endmodule"), ModelKind::Mdp);
    assert_eq!(kind("mdp observables x endobservables module m x : bool; endmodule"), ModelKind::Pomdp);
}

#[test]
fn a_bad_property_is_refused_with_its_cause() {
    for (text, cause) in [
        ("<<robot>> P=? [ F x=1 ]", "write `min=?` or `max=?`"),
        ("<<robot=eager,wind>> R=? [ C ]", "write `min=?` or `max=?`"),
        ("<<>> P=? [ F x=1 ]", "write `min=?` or `max=?`"),
        ("strategy s for robot ...; endstrategy <<robot=s>>{size<=2} P=? [ F x=1 ]", "write `min=?` or `max=?`"),
        ("<<robto>> Pmax=? [ F x=1 ]", "did you mean `robot`?"),
        ("<<robot,1>> Pmax=? [ F x=1 ]", "twice"),
        ("<<robot>> Pmax=? [ F goal ]", "in quotes"),
        ("<<robot>> P>2 [ F x=1 ]", "between 0 and 1"),
        ("<<robot>> Pmax=? [ F<=x x=1 ]", "must be constant"),
        ("<<robot>> Pmax=? [ F[3,2] x=1 ]", "no step"),
        ("<<robot>> Rmax=? [ !(F x=1) ]", "co-safe"),
        ("<<robot>> R{2}max=? [ C ]", "no reward structure 2"),
        ("<<robot>>{recall} Pmax=? [ F x=1 ]", "needs a bound"),
        ("<<robot>>{size<=3, recal} Pmax=? [ F x=1 ]", "did you mean `recall`?"),
        ("<<robot>>{size<=K} Pmax=? [ F x=1 ]", "--const K="),
        ("<<wind=eager>> Pmax=? [ F x=1 ]", "not for `wind`"),
        ("[[robot]] Pmax=? [ F x=1 ]", "goes with a threshold"),
        ("<<robot:wind>>{randomised, size<=2} max=? (P [ F x=1 ] + P [ F x=2 ])", "unsupported"),
        ("<<robot>> (Pmax=? [ F x=1 ] & P>0 [ F x=2 ])", "needs a threshold"),
        ("<<robot>> R{\"time\",disc=1}max=? [ C ]", "strictly between 0 and 1"),
        ("<<robot>> Rmax=? [ Cdiscount=0 ]", "strictly between 0 and 1"),
        ("<<robot>> Rmax=? [ Cdiscount=1/(x+2) ]", "must be constant"),
        ("<<robot>> R{disc=0.5}max=? [ Cdiscount=0.5 ]", "given twice"),
        ("<<robot>> R{1,disc=0.5,disc=0.5}max=? [ C ]", "given twice"),
        ("<<robot>> R{1,gamma=0.5}max=? [ C ]", "expected a discount"),
        ("<<robot>> R{1,disc=0.5}max=? [ F damp ]", "any objective but the total"),
        ("<<robot>> R{1,disc=0.5}/{1}max=? [ S ]", "any objective but the total"),
        ("<<robot>> Rmax=? [ Cdiscount=0.5<=3 ]", "any objective but the total"),
        ("<<robot>> Rmax=? [ C<=3discount=0.5 ]", "any objective but the total"),
        ("<<robot>> Rmax=? [ C{\"time\"}<=3 ]", "reward bound on `C`"),
        ("<<robot>> Rmax=? [ C{0.95} ]", "write `Cdiscount=0.95`"),
        ("<<robot>> Pmax=? [ C ]", "objectives of the `R` operator"),
        ("<<robot>> Pmax=? [ F<=3 ]", "needs a formula after it"),
        ("<<robot>> Tmax=? [ G damp ]", "co-safe"),
        ("<<robot>> Pmax=? [ F{\"time\"}>=3 damp ]", "reward bound is unsupported"),
        ("<<robot>> Pmax=? [ G{\"time\"}<=3 damp ]", "reward bound is unsupported"),
        ("<<robot>> Pmax=? [ F{\"time\"}<=3 G damp ]", "reward bound is unsupported"),
        ("<<robot>> Pmax=? [ X F^{rew<=3} damp ]", "reward bound is unsupported"),
        ("E [ F{\"time\"}<=3 damp ]", "reward bound is unsupported"),
        ("<<robot>> Pmax=? [ F^{rew{\"time\"}<=3,steps<=2} damp ]", "several bounds"),
        ("<<robot>> Pmax=? [ F<=2,{\"time\"}<=3 damp ]", "several bounds"),
        ("<<robot>> Pmax=? [ F^{step<=2} damp ]", "expected `steps`"),
        ("<<robot>> Pmax=? [ F{\"time\"}<0 damp ]", "no reward lies"),
        ("<<robot>> Pmax=? [ F{\"time\"}<=1e30 damp ]", "at most 2147483647"),
        ("<<robot>> Pmax=? [ F{\"tmie\"}<=1 damp ]", "did you mean `time`?"),
        ("[[robot]] Pmax>=0.5 [ F damp ]", "without `min` or `max`"),
        ("<<robot>> multi(Pmax<=0.5 [ F damp ], P>0 [ F x=1 ])", "leave out `min` or `max`"),
        ("quantile(min B, Pmax>0.5 [ F{\"time\"}<=B damp ])", "`quantile` queries are unsupported"),
        ("multilex(Pmax=? [ F damp ], Pmin=? [ F x=1 ])", "`multilex` queries are unsupported"),
        ("Pmax=? [ HOA: { \"a.hoa\", \"p\" -> damp } ]", "`HOA` automata are unsupported"),
        ("const X = 1; E [ F X-1=x ]", "write `(X)-…` for the name"),
        ("strategy s for robot true -> walker#last; endstrategy true", "as in `m#3`"),
        ("comp(true)", "one query for each subsystem"),
        ("F x=1", "path formula"),
        ("filter(count, x)", "expected a bool"),
        ("enabled(stpe)", "did you mean `step`?"),
        ("\"p\": !\"p\"", "in terms of itself"),
        ("observe robot : (x+1); knows(robot, damp)", "only Booleans and integer variables"),
        ("observe robot : knows(robot, damp); knows(robot, damp)", "no claim about other states"),
        ("observe robot : damp; <<robot=eager>> Pmax=? [ F x=1 ]", "cannot observe `(x<3)`"),
        ("strategy s for robot ...; endstrategy <<robot=s>> Pmax=? [ F x=1 ]", "needs a bound"),
        ("strategy s for robot ...; ...; endstrategy true", "one `...;` at most"),
        ("strategy s for robot true -> blow; endstrategy true", "no action of `robot`"),
        ("strategy s for robot damp -> step; {true}* -> wait; endstrategy true", "`{true}* . {damp}`"),
        ("strategy s for robot <<robot=s>> P>0 [ X damp ] -> step; true -> wait; endstrategy true", "itself"),
    ] {
        assert_refused(property(GAME, text), text, cause);
    }
}

#[test]
fn declared_members_may_ask_for_a_plain_value() {
    for operator in ["P=? [ F x=1 ]", "R=? [ C<=2 ]", "S=? [ damp ]"] {
        let formula = property(GAME, &format!("<<robot=eager>> {operator}")).unwrap();
        assert!(matches!(formula.kind, FormulaKind::Query(query) if matches!(query.question, Question::Value)));
    }
}

#[test]
fn several_objectives_on_a_pomdp_need_restricted_strategies() {
    let model = "pomdp observables x endobservables module m x : bool; [a] true -> true; endmodule";
    assert_refused(property(model, "multi(Pmax=? [ F x ], P>0 [ X x ])"), "no coalition", "{size<=k}");
    assert!(property(model, "Pmax=? [ F x ]").is_ok());
    assert!(property(model, "<<1>>{size<=1} Pmax=? [ F x ]").is_ok());
}

#[test]
fn an_error_reaches_only_the_properties_that_depend_on_it() {
    let text = r#"observe robot : damp; label "bad" = y=0; "bad"; x=0; K=1; <<robot=eager>> P>0 [ X damp ]; "goal""#;
    let (_, properties, _) = compile(GAME, text).unwrap();
    let errors: Vec<_> = properties.list.iter().map(|it| it.formula.as_ref().err().map_or(0, Vec::len)).collect();
    assert_eq!(errors, [1, 0, 1, 1, 0]);
}

#[test]
fn atoms_are_the_observe_line_or_else_all_labels() {
    let (_, properties, _) = compile(GAME, r#"label "calm" = damp; observe wind : x, (x>0 & damp);"#).unwrap();
    let texts = |player| {
        properties.observables(crate::game::PlayerId::new(player)).iter().map(|seen| &seen.text).collect::<Vec<_>>()
    };
    assert_eq!(texts(0), ["\"goal\"", "\"calm\""]);
    assert_eq!(texts(1), ["x", "(x>0 & damp)"]);
}

#[test]
fn an_atom_counts_one_however_it_is_built() {
    let strategy = |observe: &str| {
        let text = format!("{observe} strategy s for robot !(x > 0&damp) | 2>=x -> step; true -> wait; endstrategy");
        let declared = compile(GAME, &text).unwrap().1.strategies.remove(0);
        (declared.strategy.size(), declared.tests.iter().filter(|test| test.is_atom).count())
    };
    assert_eq!(strategy("observe robot : x, (x>0 & damp);"), (5, 2));
    assert_eq!(strategy("observe robot : x, damp;"), (7, 3));
    assert_eq!(strategy(""), (7, 0));
}

#[test]
fn a_test_knows_how_it_is_written() {
    for (condition, text, comparison, needs_brackets) in [
        ("damp", "damp", None, false),
        ("(x<=3)", "x<=3", Some("x <= 3"), true),
        ("2>x", "2>x", Some("2 > x"), true),
        ("x!=-1", "x!=-1", Some("x != -1"), true),
        ("x <= 3", "x <= 3", None, true),
        ("x<1+1", "x<1+1", None, true),
        ("x<min(1,2)", "x<min(1,2)", None, false),
        ("damp = true", "(damp=true)", Some("damp = true"), false),
    ] {
        let rules = format!("{condition} -> step; true -> wait;");
        let file = format!("observe robot : x, damp, (damp=true); strategy s for robot {rules} endstrategy");
        let declared = compile(GAME, &file).unwrap().1.strategies.remove(0);
        let tested = &declared.tests[0].observable;
        let parts = tested.comparison.as_ref().map(|own| format!("{} {} {}", own.left, own.relation, own.right));
        assert_eq!((&*tested.text, parts.as_deref(), tested.needs_brackets), (text, comparison, needs_brackets));
    }
}

#[test]
fn a_dual_coalition_is_the_negation_of_the_opposite_bound() {
    let formula = property(GAME, "[[robot]] P>=0.5 [ F>2 damp ]").unwrap();
    let FormulaKind::Apply(Op::Not, operands) = formula.kind else { panic!("no negation") };
    let FormulaKind::Query(query) = &operands[0].kind else { panic!("no query") };
    assert!(matches!(query.question, Question::Threshold(Comparison::Less, _)));
    assert!(matches!(query.measure, Measure::Probability(Path::Eventually(Steps { from: 3, to: None }, _))));
}

/// The query that is the property `text`.
fn query(text: &str) -> Query {
    let FormulaKind::Query(query) = property(GAME, text).unwrap().kind else { panic!("no query: {text}") };
    *query
}

#[test]
fn a_discount_has_two_spellings() {
    for operator in
        [r#"R{"time",disc=0.75}max=? [ C ]"#, "R{disc=3/4}max=? [ C ]", r#"R{"time"}max=? [Cdiscount=1-1/4]"#]
    {
        let Measure::Reward { structure: 0, objective: RewardObjective::Discounted(factor) } = query(operator).measure
        else {
            panic!("no discount: {operator}")
        };
        assert_eq!(factor.to_string(), "3/4");
    }
}

#[test]
fn a_reward_bound_is_the_greatest_whole_reward_within_it() {
    for (path, most) in [
        (r#"F{"time"}<=6 damp"#, 6),
        (r#"(F^{rew{"time"}<6} damp)"#, 5),
        (r#"F rew{"time"}<=2.5 damp"#, 2),
        (r#"x<2 U{"time"}<2.5 damp"#, 2),
        ("x<2 U{rew<=0} damp", 0),
    ] {
        let measure = query(&format!("Pmax=? [ {path} ]")).measure;
        assert!(matches!(measure, Measure::RewardBounded { structure: 0, bound, .. } if bound == most), "{path}");
    }
    let measure = query("Pmax=? [ F^{steps<4} damp ]").measure;
    assert!(matches!(measure, Measure::Probability(Path::Eventually(Steps { from: 0, to: Some(3) }, _))));
}

#[test]
fn storm_has_its_own_names_for_steps_and_long_runs() {
    for text in ["Tmin=? [ F damp ]", "T max=? [ F damp ]", "T<=7 [ F damp ]", "const T = 7; T<T [ F damp ]"] {
        assert!(matches!(query(text).measure, Measure::Steps(_)), "{text}");
    }
    for text in ["LRAmin=? [ damp ]", "Smax=? [ damp ]", "LRA>0.5 [ damp ]"] {
        assert!(matches!(query(text).measure, Measure::SteadyState(_)), "{text}");
    }
    for text in ["Rmin=? [ LRA ]", "Rmin=? [ MP ]", "const S = 1; R>S [ S ]"] {
        assert!(matches!(query(text).measure, Measure::Reward { objective: RewardObjective::LongRun, .. }), "{text}");
    }
}

#[test]
fn a_whole_quotient_is_an_int_only_where_one_is_needed() {
    for (text, expected) in [("const c = 7/2*2; c", 7), ("formula f = 8/2; const c = f+1; c", 5), ("mod(7, 8/2)", 3)] {
        assert_eq!(value(text), Ok(ExprValue::Int(expected)), "{text}");
    }
    assert_eq!(value("pow(2, -4/2)=0.25"), Ok(ExprValue::Bool(true)));
    assert_refused(value("const c = K/2; c"), "K/2", "--const K=");
}

#[test]
fn a_star_observes_every_variable_and_label() {
    let (_, properties, _) = compile(GAME, r#"label "calm" = !damp; observe robot : *, (x>0 & damp), x;"#).unwrap();
    let observables = properties.observables(crate::game::PlayerId::new(0));
    let texts: Vec<_> = observables.iter().map(|seen| &seen.text).collect();
    assert_eq!(texts, ["x", "damp", "\"goal\"", "\"calm\"", "(x>0 & damp)"]);
    assert_eq!(observables[0].value.ty, Type::Int);
}

#[test]
fn quantifiers_expand_over_their_range() {
    assert_eq!(value("forall(i, 1, 4, exists(j, 1, i, j*j>=i))"), Ok(ExprValue::Bool(true)));
    assert_eq!(value("exists(i, 1, 4, forall(j, 1, 4, j<i))"), Ok(ExprValue::Bool(false)));
    assert_eq!(value("exists(i, 1, 0, true) | !forall(i, 1, 0, false)"), Ok(ExprValue::Bool(false)));
    let FormulaKind::Paths { path, .. } = property(GAME, "A [ forall(i, 1, 3, F x=i) ]").unwrap().kind else {
        panic!("no path quantifier")
    };
    assert!(matches!(*path, Path::And(parts) if parts.len() == 3));
}
