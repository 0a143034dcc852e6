//! Resolves a name where it is used, or explains why it is unknown.

use super::scope::{Compiled, Scope};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Expr, ExprValue, Formula, FormulaKind, Type};

impl Scope<'_> {
    /// What a name without quotes stands for: a quantifier's variable, a variable, a constant or a formula.
    pub fn lookup(&mut self, name: &str, span: Span) -> Compiled<Formula> {
        if let Some(&(_, value)) = self.context.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(Expr::literal(ExprValue::Int(value), span).into());
        }
        let target = self.context.renaming.as_ref().and_then(|renaming| renaming.get(name)).copied();
        let name = target.map_or(name, |target| &target.text);
        match self.names.get(name).copied() {
            // A renaming is simultaneous, so it does not apply again to what the new name stands for.
            Some((definition, binding)) if target.is_some() => {
                let renaming = self.context.renaming.take();
                let formula = self.expand(definition, binding, span);
                self.context.renaming = renaming;
                formula
            }
            Some((definition, binding)) => self.expand(definition, binding, span),
            None => {
                let error = Diagnostic::error(format!("unknown name `{name}`"))
                    .at(target.map_or(span, |target| target.span))
                    .label("no variable, constant or formula has this name");
                Err(self.report(match self.quoted.contains_key(name) {
                    true => error.help(format!("a label is written in quotes: `\"{name}\"`")),
                    false if matches!(name.as_bytes(), [b'A' | b'E', b'X' | b'F' | b'G']) => {
                        error.help(format!("a CTL operator is written `{} [ {} … ]`", &name[..1], &name[1..]))
                    }
                    false if matches!(name, "else" | "otherwise" | "default") => {
                        error.help("the condition that always holds is `true`")
                    }
                    false => error.suggest(name, self.candidates(&self.names)),
                }))
            }
        }
    }

    /// What a name in quotes stands for: a label, an observable or a named property.
    pub fn lookup_quoted(&mut self, name: &str, span: Span) -> Compiled<Formula> {
        let built_in = |kind| Ok(Formula { kind, ty: Type::Bool, span });
        match (name, self.quoted.get(name).copied()) {
            ("init", _) => self.in_property(span).and(built_in(FormulaKind::Initial)),
            ("deadlock", _) => self.in_property(span).and(built_in(FormulaKind::Deadlock)),
            (_, Some((definition, binding))) => self.expand(definition, binding, span),
            (_, None) => {
                let error = Diagnostic::error(format!("unknown label \"{name}\"")).at(span);
                Err(self.report(match self.names.contains_key(name) {
                    true => error.help(format!("`{name}` is no label, and is written without quotes")),
                    false => error.suggest(name, self.candidates(&self.quoted).chain(["init", "deadlock"])),
                }))
            }
        }
    }
}
