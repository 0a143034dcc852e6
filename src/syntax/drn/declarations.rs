//! Declares what a DRN file has as the items of an ordinary model, so that names, types and properties need to know
//! nothing of the format.
//!
//! A label is a Boolean variable, whose name is that of the label with its quotes. Each action has a module of the same
//! name, whose k-th command stands for the k-th choice with that action in any state. A rule can so name every choice.

use std::sync::Arc;

use super::body::DrnBody;
use super::header::DrnHeader;
use super::names::identifiers;
use super::text::DrnText;
use super::valuations::ValueColumn;
use crate::diagnostic::Span;
use crate::syntax::identifiers::Identifiers;
use crate::syntax::tree::{
    Action, Branch, Command, Definition, Domain, Expr, ExprKind, Item, Module, ModuleBody, ModuleMember, Name, Rewards,
    Type, Variable,
};

pub fn items<'a>(source: DrnText<'a>, header: &DrnHeader<'a>, mut body: DrnBody<'a>) -> Vec<Item> {
    let mut items = vec![Item::ModelType(header.kind.clone())];
    declare_variables(source, header, &mut body, &mut items);
    declare_labels(&body, &mut items);
    declare_modules(header, &mut body, &mut items);
    let count = (0..body.states.rewards.count()).map(|list| body.states.rewards.range(list).len()).max().unwrap_or(0);
    let structures = reward_names(source, header, count).into_iter().map(|name| Rewards { name, items: Vec::new() });
    items.extend(structures.map(Item::Rewards));
    items.push(Item::Explicit(Arc::new(body.states)));
    items
}

fn leaf(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, span, depth: 0 }
}

/// Declares the number of the state, the variables of the valuations, and the observation of a pomdp.
fn declare_variables<'a>(source: DrnText<'a>, header: &DrnHeader<'a>, body: &mut DrnBody<'a>, items: &mut Vec<Item>) {
    let (mut taken, mut columns) = (Identifiers::default(), std::mem::take(&mut body.variables));
    let written: Vec<&str> = columns.iter().map(|column| column.name).collect();
    let mut names: Vec<Name> = (identifiers(&written, 'v', &mut taken).into_iter().zip(written))
        .map(|(text, written)| Name { text, span: source.span(written) })
        .collect();
    let integers = |values| ValueColumn { name: "", ty: Type::Int, values };
    let (count, announced) = header.states;
    names.insert(0, Name { text: taken.add("state"), span: source.span(announced) });
    columns.insert(0, integers((0..count as i32).collect()));
    if !body.observations.is_empty() {
        let name = Name { text: taken.add("observation"), span: header.kind.span };
        items.push(Item::Observables(vec![name.clone()]));
        names.push(name);
        columns.push(integers(std::mem::take(&mut body.observations)));
    }
    for (name, column) in names.into_iter().zip(&columns) {
        let end = |value: Option<&i32>| leaf(ExprKind::Integer(value.expect("a state").to_string()), name.span);
        let domain = match column.ty {
            Type::Bool => Domain::Bool,
            _ => Domain::Range(end(column.values.iter().min()), end(column.values.iter().max())),
        };
        items.push(Item::Global(Variable { name, domain, initial: None }));
    }
    body.states.values.items.reserve_exact(count as usize * columns.len());
    for state in 0..count as usize {
        body.states.values.items.extend(columns.iter().map(|column| column.values[state]));
        body.states.values.finish();
    }
}

fn declare_labels(body: &DrnBody, items: &mut Vec<Item>) {
    for (&label, &span) in &body.labels {
        let name = Name { text: format!("\"{label}\""), span };
        let value = leaf(ExprKind::Name(name.text.clone()), span);
        items.push(Item::Global(Variable { name, domain: Domain::Bool, initial: None }));
        match label {
            "init" => items.push(Item::Init(value)),
            // This built-in label is looked up as the variable.
            "deadlock" => {}
            _ => items.push(Item::Label(Definition { name: Name { text: label.into(), span }, value })),
        }
    }
}

/// Declares the modules with their commands, and gives each choice the position of its command among them all.
fn declare_modules(header: &DrnHeader, body: &mut DrnBody, items: &mut Vec<Item>) {
    let (mut taken, written) = (Identifiers::default(), Vec::from_iter(body.choice_labels.keys().copied()));
    let mut names = identifiers(&written[1..], 'a', &mut taken);
    names.insert(0, taken.add("choice"));
    let (mut first_commands, mut count) = (Vec::new(), 0);
    for (text, (label, places)) in names.into_iter().zip(&body.choice_labels) {
        let command = |&span: &Span| {
            let action =
                (!label.is_empty()).then(|| Action { name: Name { text: text.clone(), span }, direction: None });
            let guard = leaf(ExprKind::Bool(true), span);
            let branches = vec![Branch { probability: None, upper: None, assignments: Vec::new() }];
            ModuleMember::Command(Command { actions: Vec::from_iter(action), guard, branches, span })
        };
        let members = ModuleBody::Written(places.iter().map(command).collect());
        let span = places.first().copied().unwrap_or(header.kind.span);
        items.push(Item::Module(Module { name: Name { text, span }, body: members }));
        first_commands.push(count);
        count += places.len() as u32;
    }
    for (choice, &label) in body.states.choices.items.iter_mut().zip(&body.label_of_choice) {
        choice.command += first_commands[label as usize];
    }
}

/// The names of the reward structures, of which the lists of rewards have `count`. As in Storm, those that the header
/// does not name are `rew0`, `rew1` and so on.
fn reward_names<'a>(source: DrnText<'a>, header: &DrnHeader<'a>, count: usize) -> Vec<Option<Name>> {
    let named = |word: &'a str| (!word.is_empty()).then(|| Name { text: word.into(), span: source.span(word) });
    let mut names: Vec<_> = header.reward_names.into_iter().flat_map(str::split_whitespace).map(named).collect();
    if let Some(line) = header.reward_names.filter(|_| names.len() < count) {
        // Storm writes a space after each name, so a structure without a name shows only in the spaces.
        names = line.split([' ', '\t']).map(named).collect();
        while names.len() > count && names.pop_if(|name| name.is_none()).is_some() {}
    }
    let made_up = |index| Some(Name { text: format!("rew{index}"), span: header.kind.span });
    names.extend((names.len()..count).map(made_up));
    names
}
