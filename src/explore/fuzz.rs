//! A fuzz test of the whole front end. It mutates valid input and takes it from text to a state space: nothing may
//! panic, and every refusal must give a reason. `NSG_FUZZ_CASES` sets the number of cases.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::Index;

use super::{Failure, explore};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Sources};
use crate::program::{Constants, Model, Properties};
use crate::syntax::FileKind;
use crate::testing::{documented_models, render, seeded};

const MODELS: [&str; 3] = [
    r#"dtmc const N = 2; const double p = pow(1/2, N); global g : [0..N]; formula f = x+g > 1 ? 0 : mod(x+1, 3);
    module m x : [0..N]; [a] x<N -> p : (x'=f) + 1-p : (x'=floor(x/2)); [] g<N -> (g'=g+1); endmodule
    module n = m [x=y, a=b] endmodule system m {a<-b} |[b]| n / {a} endsystem init x+y<2 & g=0 endinit
    label "l" = forall(i, 0, N, x!=i | y=i); rewards "r" [b] x>0 : log(x+1, 2); true : -1; endrewards"#,
    r#"smg system "S" endsystem system "S" m || n endsystem rewards "r" [a] true : 1; endrewards
    module m x : int; [a!] x=0 -> (x'=1); [b?] x=1 -> (x'=0); endmodule module n [a?] true -> true; endmodule"#,
    r#"csg const N = 2; global turn : [1..N]; for i in 1..N const k{i} = N-i; player p{i} m{i} endplayer
    module m{i} x{i} : [0..N]; for c in 0..k{i} [a{i}_{c}] x{turn}<N -> (x{i}'=c); endfor endmodule
    observe p{i} : x{1..i}, (x{mod(i,N)+1}>0); strategy s{i} for p{i} for c in 1..i x{c}=i -> a{i}_0; endfor
    true -> a{i}_0; endstrategy label "l{i}" = count(j, 1, i, x{j}=0) < max(x{1..N}); endfor
    rewards "r" for i in 1..N [a{1..N}_0] "l{turn}" : sum(j, 1, i, product(n, 1, j, 2)); endfor endrewards"#,
];

const PROPERTIES: &str = r#"const k = 3; label "own" = true; observe 1 : "own", (k>2 & "init");
    strategy mine for 1 {"own"}* . ({!"own"} | {true}) -> 1/2 : front + 1/2 : back; ...; endstrategy
    "named": <<1=mine>>{size<=k, recall} P>=0.5 [ "own" U<=k (X "deadlock") ]
    [[1]]{total<=2} R{1}<2 [ Fc "named" ]; filter(avg, Rmax=? [ C<=2 ] / 2, knows(1, enabled(back)))
    A [ (G F "own") <=> exists(i, 1, k, F[i,4] E [ X i=2 ]) ]; Smin=? [ "own" {"init"}{max} ]
    <<*>> (R{1}/{1}>=1 [ S ] => P>=1 [ R(path){1}<=2 [ S ] ]); multi(Pmax=? [ F true ], R>1 [ I=2 ]); comp(true)
    P>pow(0.5, 0.5) [ F "own" || X "own" ]; observe 2 : *; strategy any for 1 "own" -> m#1; true -> *; endstrategy
    <<1=any>> R{1,disc=0.9}max=? [ C ]; <<1>>{size<=2, fallback} Rmin=? [ Cdiscount=1/k ]; P>0 [ F{"r"}<=k "own" ]
    strategy rota for 1 @0 & "own" -> front then @1; ...; true -> * then @0; endstrategy
    for i in 1..k label "own{i}" = i>1; "p{i}": <<1 with {size<=i}>> P>0 [ F "own{i}" ] endfor
    forall(j, 1, 2, <<p{1..j}=s{1..j}>> against <<>> P>0 [ F x{j} ] & knows_commonly({p{j..2}}, "own{j}"))
    <<1=rota>>{unbounded, modes<=k} P>0 [ X "own" ]"#;

const ODDITIES: [&str; 14] =
    ["0", "-1", "2147483647", "1e400", "1/0", "0.5", "\"", "'", "≥", "\u{feff}", "\r", "\0", "// RESULT (", "\n"];

/// Cuts a text into words and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = text.char_indices().zip(" ".chars().chain(text.chars()));
    let starts = starts.filter(|&((_, c), before)| !(is_word(c) && is_word(before))).map(|((at, _), _)| at);
    let cuts: Vec<usize> = starts.chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// One mutation: its kind, where it applies, where in the donor its material comes from, and how many pieces it covers.
type Edit = (u8, Index, Index, usize);

fn mutate(text: &str, edits: &[Edit], donor: &[&str]) -> String {
    let mut pieces = pieces(text);
    for &(kind, place, source, length) in edits {
        let (at, from) = (place.index(pieces.len()), source.index(donor.len()));
        let end = (at + length).min(pieces.len());
        // Swapping a piece for one of its own sort mostly keeps the text parsable, and so tests the later stages.
        let sort = |piece: &str| piece.chars().next().map(|c| (c.is_alphabetic(), c.is_numeric(), c.is_whitespace()));
        let alike = |piece: &&&str| sort(piece) == sort(pieces[at]);
        match kind {
            0 => pieces[at..end].fill(""),
            1 => drop(pieces.splice(at..at, pieces[at..end].to_vec())),
            2 => drop(pieces.splice(at..at, donor[from..].iter().copied().take(length))),
            3 => pieces[at] = ODDITIES[source.index(ODDITIES.len())],
            4 => pieces[at] = donor[from..].iter().find(alike).unwrap_or(&""),
            _ => pieces[at] = pieces[source.index(pieces.len())..].iter().find(alike).unwrap_or(&""),
        }
    }
    pieces.concat()
}

/// Runs the front end on a model and its properties, and returns all diagnostics.
fn digest(sources: &mut Sources, model: &str, properties: &str) -> Vec<Diagnostic> {
    let (tree, mut said) = FileKind::Model.parse(sources.add("model", model), model);
    let is_parsed = said.is_empty();
    let (properties, syntax_errors) = FileKind::Properties.parse(sources.add("properties", properties), properties);
    let (partial, doubts) = Model::analyse(&tree, &Constants::default());
    said.extend(
        doubts.into_iter().chain(
            Properties::compile_with_model_strategies(&partial, &[&properties], &Constants::default()).diagnostics,
        ),
    );
    let model = match Model::compile(&tree, &Constants::default()) {
        Ok(model) if is_parsed => model,
        other => return [said, other.err().unwrap_or_default()].concat(),
    };
    let checked = Properties::compile(&model, &[&properties], &Constants::default());
    for errors in checked.list.into_iter().filter_map(|property| property.formula.err()) {
        assert!(!errors.is_empty() || !syntax_errors.is_empty(), "a property was refused without a reason");
        said.extend(errors);
    }
    let budget = Budget::default().within(Some(Duration::from_secs(1)));
    match explore(&model, 2000, &budget) {
        Ok(space) => {
            said.extend(
                (0..model.rewards.len())
                    .filter_map(|structure| space.step_rewards(structure, &budget).err().map(Into::into)),
            );
            said.extend(
                model.labels.iter().filter_map(|(_, label)| space.satisfying(label, &budget).err().map(Into::into)),
            );
            said.extend(space.warnings);
        }
        Err(Failure::Error(error)) => said.push(error),
        Err(Failure::Stopped(_)) => {}
    }
    [said, syntax_errors].concat()
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..9_u8, any::<Index>(), any::<Index>(), 1..12_usize), 0..4)
}

proptest! {
    #![proptest_config(seeded(std::env::var("NSG_FUZZ_CASES").map_or(1500, |cases| cases.parse().expect("a number"))))]

    #[test]
    fn no_input_panics(seed in any::<Index>(), of_model in edits(), of_properties in edits()) {
        let models: Vec<&str> = documented_models().chain(MODELS).collect();
        let donor: Vec<&str> = models.iter().chain([&PROPERTIES]).flat_map(|text| pieces(text)).collect();
        let (model, properties) = (mutate(seed.get::<&str>(&models), &of_model, &donor), mutate(PROPERTIES, &of_properties, &donor));
        let mut sources = Sources::default();
        let said = digest(&mut sources, &model, &properties);
        prop_assert!(render(&sources, &said).lines().count() >= said.len());
    }
}
