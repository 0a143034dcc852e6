//! Resolves the subjects of `say` lines.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Span};
use crate::program::typing::scope::{Compiled, Scope, duplicate};
use crate::program::wording::Subject;
use crate::program::{Model, Type, Wording, one_line};
use crate::syntax::{self, ExprKind as Written, Infix, Item, Said, Say};

fn span_of(subject: &Said) -> Span {
    match subject {
        Said::Expr(written) => written.span,
        Said::Play(name) => name.span,
    }
}

/// What stands after any number of `!`, and whether that number is even.
fn without_negations(mut written: &syntax::Expr) -> (&syntax::Expr, bool) {
    let mut holds = true;
    while let Written::Not(operand) = &written.bare().kind {
        (written, holds) = (operand, !holds);
    }
    (written, holds)
}

impl<'a> Scope<'a> {
    fn say_lines(&self) -> impl Iterator<Item = &'a Say> + use<'a> {
        let items = self.trees.clone().into_iter().flat_map(|tree| &tree.items);
        items.filter_map(|item| if let Item::Say(line) = item { Some(line) } else { None })
    }

    /// The words of all `say` lines. A line in a later file replaces the subject's line in an earlier one.
    pub fn wording(&mut self, model: &Model) -> Wording {
        let (mut wording, mut places) = (Wording::default(), FxHashMap::default());
        for Say { subject, words } in self.say_lines() {
            let (span, text) = (span_of(subject), one_line(&words.text));
            let Ok((subject, meaning)) = self.subject(model, subject) else { continue };
            if let Some(first) = places.insert(subject.clone(), span).filter(|first| first.file == span.file) {
                let error = duplicate(format!("`{}` is given words twice", self.spelling(span)), first, span);
                self.report(error.help("keep one `say` line; only a later file can replace the words"));
            } else if text.is_empty() {
                let error = Diagnostic::error("there are no words between these quotes").at(words.span);
                self.report(error.help("write some, or remove the `say` line"));
            }
            wording.words.extend([subject].into_iter().chain(meaning).map(|own| (own, text.clone())));
        }
        wording
    }

    /// Warnings for the lines whose words may not go where the user thinks.
    pub fn misplaced_words(&mut self, wording: &Wording) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for line in self.say_lines() {
            let Said::Expr(written) = &line.subject else { continue };
            let (test, _) = without_negations(written);
            let warning = match &test.bare().kind {
                Written::Name(name)
                    if self.is_action(written)
                        && self.names.contains_key(name.as_str())
                        && !wording.words.contains_key(&Subject::written(name, true))
                        && wording.integer(name).is_none() =>
                {
                    Diagnostic::warning(format!("these words are for the action `{name}`, whose name is a value's too"))
                        .help(format!("give the value words as well: `say ({name}) : \"…\";`"))
                }
                Written::Bool(_) | Written::Infix(Infix::And | Infix::Or, _) if !self.is_observed(test) => {
                    Diagnostic::warning("this is no atom of any player, so its words are never used")
                        .help("give each part words of its own, or list the whole in an `observe` line")
                }
                _ => continue,
            };
            warnings.push(warning.at(written.span));
        }
        warnings
    }

    fn is_observed(&mut self, written: &'a syntax::Expr) -> bool {
        self.observed.indices().any(|player| self.atom(player, written).is_some())
    }

    fn is_action(&self, written: &syntax::Expr) -> bool {
        matches!(&written.kind, Written::Name(name) if self.actions.contains_key(name.as_str()))
    }

    /// The subject as it is written, and as it is meant if other texts can mean the same.
    fn subject(&mut self, model: &Model, subject: &'a Said) -> Compiled<(Subject, Option<Subject>)> {
        let written = match subject {
            Said::Play(name) => {
                let Some((module, number)) = name.text.split_once('#') else {
                    return Ok((Subject::Play(name.text.clone()), None));
                };
                let action = self.command(module, number, name.span)?;
                return Ok((Subject::Play(model.actions[action].clone()), None));
            }
            Said::Expr(written) if self.is_action(written) => {
                return Ok((Subject::Play(self.spelling(written.span)), None));
            }
            Said::Expr(written) => written,
        };
        let (test, holds) = without_negations(written);
        let text = self.spelling(test.bare().span);
        match &test.bare().kind {
            Written::Mode(mode) => return Ok((Subject::Mode(self.mode_number(mode, test.span)?, holds), None)),
            Written::Name(name) if !self.names.contains_key(name.as_str()) => {
                let error = self.unknown_subject(model, name).at(test.span);
                return Err(self.report(error));
            }
            _ => {}
        }
        let value = self.formula(test)?;
        let is_name = matches!(test.bare().kind, Written::Name(_) | Written::Quoted(_));
        if value.ty == Type::Bool {
            Ok((Subject::written(&text, holds), value.expr().and_then(|expr| Subject::meant(model, expr, holds))))
        } else if value.ty == Type::Int && is_name && holds {
            Ok((Subject::Integer(text), None))
        } else {
            let error = Diagnostic::error("`say` takes an atom, a negated atom, an integer variable or a play");
            Err(self.report(error.at(written.span).help("give a comparison words, as in `say x>2 : \"…\";`")))
        }
    }

    fn unknown_subject(&self, model: &Model, name: &str) -> Diagnostic {
        if self.actions.contains_key(name) {
            let error = Diagnostic::error(format!("`{name}` is an action, so it takes no `!` and no parentheses"));
            return error.help(format!("write `say {name} : \"…\";`"));
        }
        let error =
            Diagnostic::error(format!("unknown name `{name}`")).label("no action, variable or formula has this name");
        if self.quoted.contains_key(name) || self.observables.contains_key(name) {
            return error.help(format!("a label is written in quotes: `\"{name}\"`"));
        }
        error.suggest(name, self.candidates(&self.names).chain(self.unless_many_errors(model.action_labels())))
    }
}
