//! Writes the types and functions of a procedure in one language.

use std::collections::BTreeMap;

use pretty::RcDoc;

use super::layout::{Doc, comment, lines, render, text, wrapped};
use super::memory::MODE;
use super::printer::Printer;
use super::procedure::{Decision, Returned, RuleClause};
use super::term::CodeTerm;
use crate::program::{Model, Type};

/// `name` for a string literal in Python. An explicit model may give an action any name.
fn escaped(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() && !"\"\\".contains(c);
    name.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) }).collect()
}

impl Printer<'_> {
    /// The text of each type and function, in an order in which nothing is used before it is declared.
    pub fn items(mut self, model: &Model) -> Vec<String> {
        let procedure = self.procedure;
        let mut items = Vec::from_iter((!procedure.used.inputs.is_empty()).then(|| self.state()));
        items.extend((!procedure.used.memory.is_empty()).then(|| self.memory()));
        items.push(self.actions(model));
        let mut functions: Vec<Doc> = procedure.used.definitions.iter().map(|&index| self.definition(index)).collect();
        functions.push(self.decide());
        for (template, name) in std::mem::take(&mut self.helpers) {
            items.push(self.fill(template, &[("helper", text(name))]));
        }
        items.iter().chain(&functions).map(render).collect()
    }

    /// `item`, under a comment with `sentences` if there are any.
    fn commented(&self, sentences: &[String], item: Doc) -> Doc {
        let comment = (!sentences.is_empty()).then(|| comment(self.language.statements.comment, &sentences.join(" ")));
        lines(comment.into_iter().chain([item]))
    }

    /// The documentation of an item. Tools interpret it, so of the user's text it may hold only identifiers.
    fn doc(&self, paragraphs: &[String]) -> Doc {
        let (marker, quotes) = self.language.items.doc;
        let paragraphs: Vec<Vec<String>> = paragraphs.iter().map(|paragraph| wrapped(paragraph)).collect();
        let all = paragraphs.join(&String::new());
        let end = if all.len() > 1 && !quotes.is_empty() { RcDoc::hardline() } else { RcDoc::nil() };
        text(quotes).append(lines(all.iter().map(|line| text(marker).append(line.clone())))).append(end).append(quotes)
    }

    fn type_name(&mut self, ty: Type) -> Doc {
        self.fill(if ty == Type::Bool { self.language.items.boolean } else { self.language.items.integer }, &[])
    }

    fn state(&mut self) -> Doc {
        let (items, procedure, mut members) = (&self.language.items, self.procedure, Vec::new());
        for index in &procedure.used.inputs {
            let (input, name) = (&procedure.inputs[*index], self.names.inputs[index].clone());
            let origin = (input.is_variable() && name != input.name).then(|| format!("The variable `{}`.", input.name));
            let parts = [("name", text(name)), ("type", self.type_name(input.ty))];
            let member = self.fill(items.state_member, &parts);
            members.push(self.commented(&Vec::from_iter(origin.into_iter().chain(input.about.clone())), member));
        }
        let doc = self.doc(&["What the strategy needs to know of the current state.".into()]);
        let is_not_snake = |name: &String| name.contains("__") || name.contains(char::is_uppercase);
        let allow = items.allow_any_case.filter(|_| self.names.inputs.values().any(is_not_snake));
        let doc = lines([doc].into_iter().chain(allow.map(text)));
        self.fill(items.state, &[("doc", doc), ("members", lines(members))])
    }

    fn memory(&mut self) -> Doc {
        let (items, procedure, mut members) = (&self.language.items, self.procedure, Vec::new());
        for field in procedure.used.memory.iter().map(|&index| &procedure.memory[index]) {
            let start = self.expression(&if field.ty == Type::Bool { CodeTerm::Bool(false) } else { CodeTerm::Int(0) });
            let parts = [("name", text(&field.name)), ("type", self.type_name(field.ty)), ("value", start)];
            let member = self.fill(items.memory_member, &parts);
            members.push(self.commented(std::slice::from_ref(&field.about), member));
        }
        let doc = self.doc(&["What the strategy remembers of the states so far.".into()]);
        self.fill(items.memory, &[("doc", doc), ("members", lines(members))])
    }

    fn actions(&mut self, model: &Model) -> Doc {
        let (items, procedure, mut members) = (&self.language.items, self.procedure, Vec::new());
        let named = |returned: &Returned| if let Returned::Action(action) = *returned { Some(action) } else { None };
        let sources: BTreeMap<_, _> = model.command_sources(procedure.actions.iter().filter_map(named)).collect();
        for (index, returned) in procedure.actions.iter().enumerate() {
            let (spelled, about) = match *returned {
                Returned::Action(action) => {
                    let (name, source) = (&model.actions[action], sources.get(&action));
                    (name.as_str(), format!("`{name}`{}", source.map_or(String::new(), |own| format!(", {own}"))))
                }
                Returned::FairPick => {
                    ("*", "`*`: the caller takes any of the player's choices, with equal chance.".into())
                }
            };
            let name = &self.names.actions[index];
            let is_plain = name.to_lowercase().trim_start_matches(&format!("{}_", self.names.action)) == spelled;
            let parts = [("name", text(name)), ("text", text(escaped(spelled)))];
            let member = self.fill(items.actions_member, &parts);
            members.push(self.commented(&Vec::from_iter((!is_plain).then_some(about)), member));
        }
        let doc = self.doc(&["The actions that the strategy takes.".into()]);
        self.fill(items.actions, &[("doc", doc), ("members", lines(members))])
    }

    fn definition(&mut self, index: usize) -> Doc {
        let (fact, term) = &self.procedure.definitions[index];
        let value = self.expression(term);
        let body = self.fill(self.language.statements.last_return, &[("value", value)]);
        let parts =
            [("name", text(&self.names.definitions[&index])), ("type", self.type_name(fact.ty)), ("body", body)];
        let function = self.fill(self.language.items.definition, &parts);
        self.commented(&fact.about, function)
    }

    fn decide(&mut self) -> Doc {
        let (items, used) = (&self.language.items, &self.procedure.used);
        let needed = items.parameters.into_iter().zip([!used.inputs.is_empty(), !used.memory.is_empty(), used.draw]);
        let parameters: Vec<Doc> = needed.filter(|own| own.1).map(|(template, _)| self.fill(template, &[])).collect();
        let parameters =
            if parameters.is_empty() { text(items.no_parameters) } else { RcDoc::intersperse(parameters, ", ") };
        let body = lines(self.memory_updates().into_iter().chain(self.clauses()));
        let parts =
            [("doc", self.contract()), ("name", text(&self.names.decide)), ("parameters", parameters), ("body", body)];
        self.fill(items.decide, &parts)
    }

    /// The documentation of the strategy's function.
    fn contract(&mut self) -> Doc {
        let (strategy, used) = (self.procedure.strategy, &self.procedure.used);
        let [none, new] =
            [self.language.statements.none, self.language.items.new_memory].map(|own| render(&self.fill(own, &[])));
        let mut paragraphs = vec![
            format!("The action of player `{}` under the strategy `{}`.", strategy.player, strategy.name),
            format!(
                "The first rule whose condition holds and whose actions are enabled decides. If none does, the result \
                 is `{none}`: the player has no move, or may take any. The state must be one that the model can reach."
            ),
        ];
        paragraphs.extend((!used.memory.is_empty()).then(|| {
            format!("Start with the memory `{new}`. Call this once in every state, also where the player has no move.")
        }));
        let draw = "`draw` is a new random number, uniform from 0 up to 1, that no opponent can foresee.";
        paragraphs.extend(used.draw.then(|| draw.into()));
        self.doc(&paragraphs)
    }

    /// Sets field number `index` of the memory.
    fn assignment(&mut self, index: usize, value: &CodeTerm) -> Doc {
        let parts = [("field", self.expression(&CodeTerm::Memory(index))), ("value", self.expression(value))];
        self.fill(self.language.statements.assignment, &parts)
    }

    /// `body`, to be run only if `test` holds.
    fn guarded(&mut self, test: &CodeTerm, body: Doc) -> Doc {
        if *test == CodeTerm::Bool(true) {
            return body;
        }
        let parts = [("condition", self.expression(test)), ("body", body)];
        self.fill(self.language.statements.branch, &parts)
    }

    fn memory_updates(&mut self) -> Vec<Doc> {
        let (statements, procedure) = (&self.language.statements, self.procedure);
        let mut updates = Vec::from_iter(procedure.used.before.then(|| self.fill(statements.copy_memory, &[])));
        for &index in &procedure.used.memory {
            updates.extend(procedure.memory[index].update.as_ref().map(|value| self.assignment(index, value)));
        }
        updates.extend((!updates.is_empty()).then(RcDoc::nil));
        updates
    }

    /// The code of each rule, under a comment that has the rule.
    fn clauses(&mut self) -> Vec<Doc> {
        let (statements, procedure) = (&self.language.statements, self.procedure);
        let (mut code, mut has_returned) = (Vec::new(), false);
        for (index, (clause, (guard, action))) in
            procedure.clauses.iter().zip(procedure.strategy.spelled_rules()).enumerate()
        {
            let own = self.clause(clause);
            let remark = if own.is_none() { " never decides" } else { "" };
            code.push(comment(statements.comment, &format!("Rule {}{remark}: {guard} -> {action}", index + 1)));
            has_returned |= own.is_some() && clause.test == CodeTerm::Bool(true);
            code.extend(own);
        }
        if !has_returned {
            let none = self.fill(statements.none, &[]);
            code.push(self.fill(statements.last_return, &[("value", none)]));
        }
        code
    }

    fn clause(&mut self, RuleClause { test, decision, switch }: &RuleClause) -> Option<Doc> {
        let statements = &self.language.statements;
        let result = match decision {
            Decision::Never => return None,
            Decision::Return(action) => {
                let action = self.expression(action);
                let value = [("value", self.fill(statements.some, &[("value", action)]))];
                let is_last = *test == CodeTerm::Bool(true);
                self.fill(if is_last { statements.last_return } else { statements.early_return }, &value)
            }
            Decision::Pick(choices) => {
                let choice = |(action, enabled): &(CodeTerm, CodeTerm)| {
                    let parts = [("value", self.expression(action)), ("enabled", self.expression(enabled))];
                    self.fill(statements.choice, &parts)
                };
                let list = lines(Vec::from_iter(choices.iter().map(choice)));
                self.fill(statements.fair_pick, &[("choices", list), ("count", text(choices.len().to_string()))])
            }
        };
        let switch = switch.as_ref().map(|(test, mode)| {
            let assignment = self.assignment(MODE, &CodeTerm::Int(mode.raw() as i32));
            self.guarded(test, assignment)
        });
        Some(self.guarded(test, lines(switch.into_iter().chain([result]))))
    }
}
