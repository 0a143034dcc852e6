//! Resolves a name where it is used, or explains why it is unknown.

use super::scope::{Binding, Compiled, Reported, Scope};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{Expr, ExprValue, Formula, FormulaKind, Type};
use crate::syntax::Name;

impl<'a> Scope<'a> {
    /// What a name without quotes stands for: a quantifier's variable, a variable, a constant or a formula.
    pub fn lookup(&mut self, name: &str, span: Span) -> Compiled<Formula> {
        if let Some(&(_, value)) = self.context.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(Expr::literal(ExprValue::Int(value), span).into());
        }
        let target = self.context.renaming.as_ref().and_then(|renaming| renaming.get(name)).copied();
        if let Some(target) = target
            && let Some(&(definition, binding @ Binding::Formula(_))) = self.names.get(name)
        {
            return self.replaced_formula((definition, binding), target, span);
        }
        let name = target.map_or(name, |target| &target.text);
        let formula = match self.names.get(name).copied() {
            // A renaming is simultaneous, so it does not apply again to what the new name stands for.
            Some((definition, binding)) if target.is_some() => {
                let renaming = self.context.renaming.take();
                let formula = self.expand(definition, binding, span);
                self.context.renaming = renaming;
                formula
            }
            Some((definition, binding)) => self.expand(definition, binding, span),
            None => Err(self.unknown_name(name, target.map_or(span, |target| target.span))),
        }?;
        self.admit_uncertain(formula, span)
    }

    /// What a use at `span` of the formula `old` stands for, where the module's renaming replaces it by `new`. Storm
    /// renames the module's text, and then the variables in the formulas that this text uses.
    fn replaced_formula(&mut self, old: (Span, Binding<'a>), new: &Name, span: Span) -> Compiled<Formula> {
        let (definition, binding) = if self.expansions.open > 0 {
            let warning =
                Diagnostic::warning("a formula is replaced in the module's own text, but not in other formulas")
                    .at(span)
                    .label("this stays as it is");
            self.report(warning.secondary(new.span, "replaced here").help("replace the formula that uses it too"));
            old
        } else {
            self.names.get(new.text.as_str()).copied().ok_or_else(|| self.unknown_name(&new.text, new.span))?
        };
        let formula = self.expand(definition, binding, span)?;
        self.admit_uncertain(formula, span)
    }

    fn unknown_name(&mut self, name: &str, span: Span) -> Reported {
        let error = Diagnostic::error(format!("unknown name `{name}`"))
            .at(span)
            .label("no variable, constant or formula has this name");
        self.report(match name {
            _ if self.quoted.contains_key(name) || self.observables.contains_key(name) => {
                error.help(format!("a label is written in quotes: `\"{name}\"`"))
            }
            "AX" | "AF" | "AG" | "EX" | "EF" | "EG" => {
                error.help(format!("a CTL operator is written `{} [ {} … ]`", &name[..1], &name[1..]))
            }
            "X" | "F" | "G" if self.model.is_some() => {
                error.help(format!("the operator needs a formula after it, as in `{name} \"goal\"`"))
            }
            "C" | "I" | "S" | "Cdiscount" if self.model.is_some() => {
                error.help("the objectives of the `R` operator include `C`, `C<=n`, `Cdiscount=d`, `I=n` and `S`")
            }
            "else" | "otherwise" | "default" => error.help("the condition that always holds is `true`"),
            _ => error.suggest(name, self.candidates(&self.names)),
        })
    }

    /// What a name in quotes stands for: a label, an observable or a named property.
    pub fn lookup_quoted(&mut self, name: &str, span: Span) -> Compiled<Formula> {
        let built_in = |kind| Ok(Formula { kind, ty: Type::Bool, span });
        let (label, observable) = (self.quoted.get(name), self.observables.get(name));
        let prefers_label = self.context.prefers_labels || self.model.is_none();
        match (name, if prefers_label { label.or(observable) } else { observable.or(label) }.copied()) {
            ("init", _) => self.in_property(span).and(built_in(FormulaKind::Initial)),
            // A DRN file can give this label to a state that has choices.
            ("deadlock", _) if self.names.contains_key("\"deadlock\"") => self.lookup("\"deadlock\"", span),
            ("deadlock", _) => self.in_property(span).and(built_in(FormulaKind::Deadlock)),
            (_, Some((definition, binding))) => self.expand(definition, binding, span),
            (_, None) => {
                let error = Diagnostic::error(format!("unknown label \"{name}\"")).at(span);
                Err(self.report(match self.names.contains_key(name) {
                    true => error.help(format!("`{name}` is no label, and is written without quotes")),
                    false => error.suggest(
                        name,
                        self.candidates(&self.quoted)
                            .chain(self.candidates(&self.observables))
                            .chain(["init", "deadlock"]),
                    ),
                }))
            }
        }
    }
}
