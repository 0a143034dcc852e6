//! The text `verify`, with which `nsg check MODEL -p TEXT` computes the value of the strategies that were found. With
//! several objectives it first asks for each bound by itself, and last for the value of the main objective.
//!
//! It needs no property file, so it repeats those declarations of that file which the strategies or the property use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::selection::parts;
use crate::check::Answer;
use crate::diagnostic::Span;
use crate::input::{Input, SelectedProperty};
use crate::program::{Coalition, Member, Model};
use crate::solve::Side;
use crate::syntax::{Expr, Form, Item, Observed, Query, Question, Tree};

/// A declaration of a property file.
struct Declaration<'a> {
    /// Its name, and whether that is written in quotes. An `observe` line has none.
    name: Option<(&'a str, bool)>,
    /// Whether it is repeated even if nothing names it.
    is_needed: bool,
    text: String,
}

fn declaration<'a>(tree: &Tree, item: &'a Item) -> Option<Declaration<'a>> {
    let named = |name: &'a str, is_quoted, text| Declaration { name: Some((name, is_quoted)), is_needed: false, text };
    Some(match item {
        Item::Constant(own) => {
            let value = own.value.as_ref().map_or(String::new(), |value| format!(" = {}", tree.spelling(value.span)));
            let declaration = named(&own.name.text, false, format!("const {} {}{value};", own.ty, own.name.text));
            // The same `--const` must work again, and it refuses a name that is not declared.
            Declaration { is_needed: own.value.is_none(), ..declaration }
        }
        Item::Formula(own) => {
            named(&own.name.text, false, format!("formula {} = {};", own.name.text, tree.spelling(own.value.span)))
        }
        Item::Label(own) => {
            named(&own.name.text, true, format!("label \"{}\" = {};", own.name.text, tree.spelling(own.value.span)))
        }
        Item::Strategy(own) => named(&own.name.text, false, tree.spelling(own.span)),
        Item::Property(own) => {
            let name = &own.name.as_ref()?.text;
            named(name, true, format!("\"{name}\": {};", tree.spelling(own.formula.span)))
        }
        Item::Observe(own) => {
            let item =
                |item: &Observed| if let Observed::One(one) = item { tree.spelling(one.span) } else { "*".into() };
            let items: Vec<String> = own.items.iter().map(item).collect();
            let text = format!("observe {} : {};", own.player.text, items.join(", "));
            Declaration { name: None, is_needed: true, text }
        }
        _ => return None,
    })
}

/// The letters before each `{` that may be part of a name. The state or a quantifier may put any number after them.
fn stems(text: &str) -> impl Iterator<Item = &str> {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let befores = text.match_indices('{').map(|(at, _)| &text[..at]);
    let befores = befores.filter(move |before| before.ends_with(is_letter) || before.matches('"').count() % 2 == 1);
    befores.map(move |before| &before[before.trim_end_matches(is_letter).len()..])
}

/// The declarations of `trees` that `text` needs, directly or through others, each on a line.
pub fn needed_declarations(trees: &[&Tree], text: &str) -> String {
    // A later `observe` line replaces the player's earlier one.
    let mut observed = FxHashSet::default();
    let items = trees.iter().flat_map(|tree| tree.items.iter().map(move |item| (tree, item))).rev();
    let items = items.filter(|(_, item)| !matches!(item, Item::Observe(own) if !observed.insert(&own.player.text)));
    let mut all: Vec<Declaration> = items.filter_map(|(tree, item)| declaration(tree, item)).collect();
    all.reverse();
    let mut unused = FxHashMap::<_, Vec<usize>>::default();
    for (index, own) in all.iter().enumerate().filter(|(_, own)| !own.is_needed) {
        unused.entry(own.name.map(|(name, is_quoted)| (name.to_owned(), is_quoted))).or_default().push(index);
    }
    let mut open: Vec<String> = all.iter().filter(|own| own.is_needed).map(|own| own.text.clone()).collect();
    open.push(text.into());
    let mut seen_stems = FxHashSet::default();
    while let Some(text) = open.pop() {
        let tree = Tree { file: trees[0].file, text: text.as_str().into(), items: Vec::new(), form: Form::Plain };
        let names = tree.names(Span::new(tree.file, 0..text.len()));
        let mut names = Vec::from_iter(names.map(|(name, is_quoted)| (name.to_owned(), is_quoted)));
        for stem in stems(&text).filter(|&stem| seen_stems.insert(stem.to_owned())) {
            let is_numbered = |name: &str| name.split(stem).skip(1).any(|rest| rest.starts_with(char::is_numeric));
            names.extend(unused.keys().flatten().filter(|(name, _)| is_numbered(name)).cloned());
        }
        for name in names {
            for index in unused.remove(&Some(name)).unwrap_or_default() {
                all[index].is_needed = true;
                open.push(all[index].text.clone());
            }
        }
    }
    all.into_iter().filter(|own| own.is_needed).map(|own| own.text + "\n").collect()
}

/// `query`, which is written as `body`, with `max=?` or `min=?` in place of a threshold.
fn value_query(tree: &Tree, (body, query): (&Expr, &Query), side: Side) -> String {
    let Some(Question::Threshold(_, bound)) = &query.question else { return tree.spelling(body.span) };
    let (head, tail) = (Span { end: bound.span.start, ..body.span }, Span { start: bound.span.end, ..body.span });
    let [head, tail] = [head, tail].map(|own| tree.spelling(own));
    let optimum = match side {
        _ if query.optimum.is_some() => "",
        Side::Max => "max",
        Side::Min => "min",
    };
    let head = head.trim_end_matches(['<', '>', '=', ' ']);
    format!("{head}{optimum}=? {}", tail.trim_start())
}

/// `None` if `answer`, which is that to `property`, has no strategies.
pub fn verify_text(input: &Input, model: &Model, property: &SelectedProperty, answer: &Answer) -> Option<String> {
    let (synthesis, (side, _)) = (answer.details.synthesis.as_ref()?, answer.details.guarantee.as_ref()?);
    let (found, trees) = (&answer.details.strategies, input.trees(property.scope));
    let bound = |member: &Member| {
        let player = &model.players[member.player];
        let name = found.iter().find(|own| own.player == *player).map(|own| &own.name);
        Some(format!("{player}={}", name.or(member.strategy.as_ref().map(|own| &own.name))?))
    };
    let declared = |own: &Coalition| {
        Some(format!("<<{}>>", own.members.iter().map(bound).collect::<Option<Vec<_>>>()?.join(", ")))
    };
    let coalition = &synthesis.coalition;
    let braces = if coalition.is_subjective { "{subjective}" } else { "" };
    let against =
        coalition.against.as_deref().map_or(Some(String::new()), |own| Some(format!(" against {}", declared(own)?)))?;
    let (prefix, tree) = (format!("{}{braces}{against}", declared(coalition)?), trees.last()?);
    let objectives = parts(&property.written.formula).ok()?.objectives;
    let has_threshold = |query: &Query| matches!(query.question, Some(Question::Threshold(..)));
    let main = objectives.iter().find(|(_, query)| !has_threshold(query)).or(objectives.first())?;
    let mut query = format!("{prefix} {}", value_query(tree, *main, *side));
    if let Some(start) = &answer.details.start {
        query = format!("filter(state, {query}, {})", start.state.replace(", ", " & "));
    }
    let bounds = objectives.iter().filter(|(_, query)| objectives.len() > 1 && has_threshold(query));
    let bounds = bounds.map(|(body, _)| format!("{prefix} {};\n", tree.spelling(body.span)));
    let text = found.iter().map(|own| own.text() + "\n").chain(bounds).collect::<String>() + &query;
    Some(needed_declarations(&trees, &text) + &text)
}
