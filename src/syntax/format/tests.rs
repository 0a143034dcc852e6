//! The layout of every construct, and that formatting twice is the same as formatting once.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::Sources;
use crate::syntax::lexer::lex;
use FileKind::{Model, Properties};

fn attempt(kind: FileKind, text: &str) -> Result<String, Vec<Diagnostic>> {
    format(kind, Sources::default().add("file", text), text)
}

#[track_caller]
fn assert_formats(kind: FileKind, text: &str, expected: &str) {
    assert_eq!(attempt(kind, text).unwrap(), expected);
    assert_eq!(attempt(kind, expected).unwrap(), expected, "on the second run");
}

const MODEL: &str = r#"csg
player robot walker, [step] endplayer
const double p = 1-1/3;
const prob q;
formula far = x>=N-1 ? -x : max(x, 2^y)*-1;
global g : [-1..N+1] init 0;
module walker
  x : [0..3] init min(N, 1);
  damp : bool init !true;
  [step,calm] x<2 & !(y=1 | damp) -> p+q : (x'=x+1) & (damp'=x!=1) + 1-p-q : true;
  [send!] true -> (damp ? 0.5 : 1) : (x'=damp ? 1+x : 0) + damp ? 0.5 : 0 : (x'=0);
  [get?] x=0 => y=0 <=> damp -> true;
  [] true -> true;
  [] say -> [0.1,p+q] : (x'=1) + [-p+1,min(q, 1)] : true;
endmodule
say "near" : "close by";
say !damp : "dry";
say * : "any";
say walker#* : "on";
module runner = walker [ x=y, step=run ] endmodule
system "all" (walker |[step,run]| runner)/{step} ||| a {b<-c} || d endsystem
init x=0 & y=0 endinit
observables x, y endobservables
observable "near" = x<2;
rewards "time"
  [step] x=0 : x>1 ? 1 : 2;
  "near" : 1;
endrewards
observe robot : damp, "goal", (x<y);
observe 2 : ;
observe 3 : *;
observe 4 : *, (x<y), *;
strategy patient for robot
  x<=2 -> 1/2 : step + 1/2 : wait;
  ({"a"} | {!"b"})* . {true}* -> wait;
  ...;
  x=0 -> walker#3;
  x=1 -> 1/2 : walker#* + 1/4 : runner#1 + 1/4 : step;
  @0 & !@1 | (@2) -> then then @1;
  @1 -> 1/2 : walker#3 + 1/2 : walker#* then @0;
  true -> * then @2;
endstrategy
"#;

const PROPERTIES: &str = r#"model "robot.nsg";
const int K;
"safe": <<a,b=plan>>{size<=K+1, recall} P>=0.8 [ !"crash" U<=5 "goal" ];
[[*]] R{"in"}/{"time"}min=? [ S ]
<<>> P>=1 [ R(path){"a"}>=2 [ S ] ]
<<1>> (R{"a"}>=3 [ C ] & R{"b"}<=10 [ C<=K ])
multi(Pmax=? [ F[2,K] "a" ], P>=0.5 [ x=1 R (y=2) ])
<<a:b>>max=? (P [ F "a" ] + P [ X "b" ])
<<a=s:b,c>>{size<=2, regret<=0.1} min<=3 (R{"a"} [ C<=2 ] + P [ X "b" ])
filter(+, Rmin=? [ Fc x=1 ], "init") < <<a>> Pmax=? [ F<=t (x=1) ]
P=? [ F x=1 {"init"}{max} ] / 2
forall(i, 1, N, A [ G E [ F turn=i ] ])
<<a>>{size<=2, fallback} R{"r",disc=0.9}max=? [ C ]
<<a>>{unbounded, modes<=K+1} Pmax=? [ F "a" ]
R{"r"}min<=-2 [ Cdiscount=1-q ]
Tmin=? [ F "a" ] < LRAmax=? [ "b" ]
Pmax>=0.5 [ F{"r"}<=6 "a" ] & Pmin<q [ !"b" U^{rew{"r"}<K} "a" ]
say (x<y) : "behind";
say @1 : "alert";
Pmaxmin=? [ F say U x ] - R{"r"}minmax=? [ C ] - Rminmin{"r"}=? [ C<=2 ]
P=? [ F^{steps<=3} X=3 & (F-1)<R ]
"#;

#[test]
fn the_layout_of_every_construct_does_not_depend_on_how_it_was_typed() {
    for (kind, tidy) in [(Model, MODEL), (Properties, PROPERTIES)] {
        for gap in [" ", "\n", " \t "] {
            let words: Vec<&str> = lex(tidy).map(|(start, _, end)| &tidy[start..end]).collect();
            assert_formats(kind, &words.join(gap), tidy);
        }
    }
}

#[test]
fn long_statements_break_at_their_loosest_operators() {
    let tidy = "\
player everybody
  [north_east], [north_west], [south_east], [south_west], [north], [south], [east], [west], [wait],
  [rest]
endplayer
module walker
  [north_east] column<columns & row<rows
    -> 1-slip : (column'=column+1) & (row'=row+1)
     + slip/2 : (column'=column+1)
     + slip/2 : (row'=row+1);
endmodule
formula blocked = column=first_wall & row>=first_door
  | column=second_wall & row<=second_door & !second_door_is_open & !carries_the_second_key
    & !carries_the_crowbar
  | row=0;
formula cost = terrain=meadow ? cost_of_meadow
  : terrain=forest ? cost_of_forest
  : terrain=swamp ? cost_of_swamp
  : 0;
formula total = load_of_01+load_of_02+load_of_03+load_of_04+load_of_05+load_of_06+load_of_07
  + load_of_08+load_of_09;
";
    assert_formats(Model, &tidy.replace('\n', " "), tidy);
}

#[test]
fn comments_stay_with_their_code() {
    let typed = "\n\n// é\nmdp //type  \n\n\n\nmodule m\n// above\nx:bool;// one\nlonger:bool;\t// two\n\
        []x->0.5:true+ // heads\n// or\n0.5:true; // tails\n\n// last\nendmodule\n\n// end";
    let tidy = "\
// é
mdp //type

module m
  // above
  x : bool;      // one
  longer : bool; // two
  [] x
    -> 0.5 : true // heads
     // or
     + 0.5 : true; // tails

  // last
endmodule

// end
";
    assert_formats(Model, typed, tidy);
    let results = "// RESULT: 1\nP=? [ F a ] // first\n\n// RESULT: 2\nP=? [ F b ]\n";
    assert_formats(Properties, &results.replace(" [ ", "["), results);
}

#[test]
fn loops_indent_what_they_repeat() {
    let model = "csg
for i in -1..N-1 // the players
  player v{i} m{i}, n{1..i} endplayer
  module m{i}
    x{i}_a : [0..n{i}];
    for c in 1..max(i, 2)
      [go{i}_{c},stay{1..N}] x{i}_a=count(j, 1, N, y{j}) -> (x{i}_a'=c);
      // no more
    endfor
  endmodule

  strategy s{i} for v{i}
    for c in 1..N
      -c<x{turn} -> m{i}#2;
    endfor
  endstrategy
endfor
";
    let cramped = model.replace("\n    ", "\n").replace("\n  ", "\n").replace(", ", ",").replace(" -> ", "->");
    assert_formats(Model, &cramped, model);
    let properties = "for i in 1..N\n  \"p{i}\": <<v{1..i}>> P>0 [ F x{i} ]\nendfor\nP=? [ F done {x=0} ]\n";
    assert_formats(Properties, "for i in 1 .. N \"p{i}\":<<v{1..i}>>P>0[F x{i}]endfor P=?[F done{x=0}]", properties);
}

#[test]
fn the_words_for_several_agents_are_spaced() {
    let tidy = "<<voter>>{size<=4} against <<coercer>>{size<=3} Pmin=? [ F x ];
<<a with {size<=3}, b with {size<=6, recall}>> P>=0.9 [ F x ];
<<v1,v2>>{size<=4, symmetric, subjective} A [ F x ];
knows({a,b}, x) & knows_together({v{1..N}}, x) & knows_commonly({a,b}, x);
";
    let cramped = tidy.replace(" {", "{").replace("} ", "}").replace(", ", ",").replace(" <<", "<<");
    assert_formats(Properties, &cramped, tidy);
    assert_formats(Properties, &tidy.replace(',', " , ").replace(">>", " >> "), tidy);
}

#[test]
fn line_ends_are_kept_and_a_byte_order_mark_is_not() {
    assert_formats(Model, "\u{feff}// a\r\nmdp\r\n\r\nconst  N;", "// a\r\nmdp\r\n\r\nconst N;\r\n");
    assert_formats(Model, "mdp\r\r// a\rconst N;", "mdp\n\n// a\nconst N;\n");
    assert_formats(Model, " \n", "");
}

#[test]
fn a_misleading_name_does_not_matter_but_a_syntax_error_does() {
    assert_formats(Model, "P=?[F a]", "P=? [ F a ]\n");
    assert_formats(Properties, "global  x:bool;", "global x : bool;\n");
    assert_eq!(attempt(Model, "mdp const N = ;").unwrap_err()[0].message, "expected an expression, found `;`");
    assert!(attempt(Model, "modul m").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    /// `format` itself asserts that tokens and comments survive.
    #[test]
    fn a_second_run_changes_nothing_wherever_comments_stand(
        is_model: bool,
        stretch in 0..40_usize,
        gaps in prop::collection::vec(0..40_usize, 1..400),
    ) {
        let (kind, tidy) = if is_model { (Model, MODEL) } else { (Properties, PROPERTIES) };
        let mut text = String::new();
        for ((start, token, end), gap) in lex(tidy).zip(gaps.iter().cycle()) {
            text.push_str(&tidy[start..end]);
            if token == Token::Name && end - start == 1 && tidy.as_bytes()[start].is_ascii_lowercase() {
                text.push_str(&"_".repeat(stretch));
            }
            text.push_str(["\n", "\n\n\n", " // a\n", "\n// b\n", " // c\n\n// d\n\n"].get(*gap).unwrap_or(&" "));
        }
        let once = attempt(kind, &text).unwrap();
        prop_assert_eq!(attempt(kind, &once).unwrap(), once);
    }
}
